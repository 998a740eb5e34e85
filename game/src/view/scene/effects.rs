//! Particles, ground marks, flashes and shake. Each belongs to an event, and goes if that is cancelled.

use super::point;
use crate::rules::{ArenaRules, Event, Happening, Look, Rules, SEATS, Who};
use crate::view::art::{Canvas, Ink, Shape, palette};
use macroquad::prelude::*;
use macroquad::rand::gen_range;
use std::collections::{HashMap, VecDeque};
use std::f32::consts::{PI, TAU};
use truestep::Seat;
use truestep::view::{Certainty, EventId, Notice};

const MAX_PARTICLES: usize = 1500;
const MAX_MARKS: usize = 160;
const MARK_SECONDS: f32 = 25.0;
const FLASH_SECONDS: f32 = 0.12;

#[derive(Default)]
pub(super) struct Effects {
    particles: VecDeque<Particle>,
    marks: VecDeque<Particle>,
    /// The seconds for which each is still lit.
    flashes: HashMap<Who, f32>,
    /// From 0 to 1.
    trauma: f32,
    arena: Option<ArenaRules>,
}

#[derive(Clone, Copy)]
struct Particle {
    event: EventId,
    shape: Shape,
    ink: Ink,
    place: Vec2,
    velocity: Vec2,
    radians: f32,
    /// At its start and at its end.
    radii: [f32; 2],
    age: f32,
    life: f32,
}

impl Effects {
    pub(super) fn advance(&mut self, seconds: f32, arena: &ArenaRules) {
        // A seek, or another floor.
        if !(0.0..2.0).contains(&seconds) || self.arena.as_ref() != Some(arena) {
            *self = Self { arena: Some(arena.clone()), ..Self::default() };
        }
        let drag = (-5.0 * seconds).exp();
        for list in [&mut self.particles, &mut self.marks] {
            list.retain_mut(|it| {
                (it.place, it.velocity, it.age) =
                    (it.place + it.velocity * seconds, it.velocity * drag, it.age + seconds);
                it.age < it.life
            });
        }
        self.flashes.retain(|_, left| {
            *left -= seconds;
            *left > 0.0
        });
        self.trauma =
            if seconds > 0.0 { (self.trauma - 1.6 * seconds).max(0.0) } else { self.trauma * 0.9 };
    }

    pub(super) fn shake(&self) -> Vec2 {
        Vec2::from_angle(gen_range(0.0, TAU)) * self.trauma * self.trauma * 0.45
    }

    /// How white something is from a hit, from 0 to 1.
    pub(super) fn flash(&self, who: Who) -> f32 {
        self.flashes.get(&who).map_or(0.0, |left| left / FLASH_SECONDS)
    }

    pub(super) fn react(
        &mut self,
        notice: &Notice<Event>,
        players: &[Vec2; SEATS],
        own: Option<Seat>,
        rules: &Rules,
    ) {
        if notice.certainty == Certainty::Cancelled {
            [&mut self.particles, &mut self.marks]
                .into_iter()
                .for_each(|list| list.retain(|it| it.event != notice.id));
        }
        if !notice.is_new() {
            return;
        }
        let Event { what, at, heading } = notice.event;
        // Teammates are drawn a little in the past, and their effects go with them.
        let from = |who: Who| Particle {
            event: notice.id,
            shape: Shape::Shard,
            ink: Ink::light(palette::of(who)),
            place: if let Who::Player(seat) = who { players[seat.index()] } else { point(at) },
            velocity: Vec2::ZERO,
            radians: heading.to_radians(),
            radii: [0.13, 0.02],
            age: 0.0,
            life: 0.4,
        };
        let is_own = |who| own.map(Who::Player) == Some(who);
        match what {
            Happening::Shot(who) => {
                let source = from(who);
                let place = source.place
                    + Vec2::from_angle(source.radians)
                        * (rules.player.radius.to_f32() * 1.7 + 0.15);
                self.add(Particle {
                    shape: Shape::Splat,
                    place,
                    radii: [0.38, 0.1],
                    life: 0.07,
                    ..source
                });
                self.trauma = self.trauma.max(if is_own(who) { 0.2 } else { 0.0 });
            }
            Happening::Spark { .. } => {
                let source = Particle {
                    ink: Ink::light(palette::mix(palette::WALL, WHITE, 0.5)),
                    life: 0.25,
                    ..from(Who::Enemy(0, Look::Mite))
                };
                self.burst(Particle { radii: [0.09, 0.01], ..source }, 3, 1.2, 6.0);
            }
            Happening::Hit { victim, .. } => {
                self.flashes.insert(victim, FLASH_SECONDS);
                self.burst(
                    from(victim),
                    if matches!(victim, Who::Enemy(_, Look::Mite)) { 0 } else { 4 },
                    0.7,
                    9.0,
                );
                self.trauma = self.trauma.max(if is_own(victim) { 0.85 } else { 0.0 });
            }
            Happening::Died(who) => self.explode(from(who), who),
            Happening::Spawned(seat) => self.ring(from(Who::Player(seat)), [2.0, 0.4], 0.4),
            Happening::Dashed(seat) => {
                let source = from(Who::Player(seat));
                self.ring(source, [0.4, 1.2], 0.25);
                self.burst(Particle { radians: source.radians + PI, ..source }, 8, 0.5, 7.0);
            }
            Happening::Lunged(who @ Who::Enemy(_, Look::Boss)) => {
                self.ring(from(who), [1.5, 4.0], 0.4);
                self.trauma = self.trauma.max(0.55);
            }
            Happening::Upgraded(seat, upgrade) => {
                let source = from(Who::Player(seat));
                self.ring(source, [0.4, 2.2], 0.5);
                let ink = Ink::outline(source.ink.colour, 0.08);
                self.add(Particle {
                    shape: palette::icon(upgrade),
                    ink,
                    velocity: vec2(0.0, -8.0),
                    radians: 0.0,
                    radii: [0.6, 0.45],
                    life: 1.2,
                    ..source
                });
            }
            _ => {}
        }
    }

    fn explode(&mut self, source: Particle, who: Who) {
        let (size, pieces, trauma) = match who {
            Who::Enemy(_, Look::Mite) => (0.4, 3, 0.0),
            Who::Enemy(_, Look::Boss) => (4.0, 120, 1.0),
            Who::Enemy(..) => (1.0, 12, 0.3),
            Who::Player(_) => (2.0, 40, 0.7),
        };
        self.burst(
            Particle { radii: [0.2, 0.03], life: 0.35 + 0.2 * size, ..source },
            pieces,
            PI,
            5.0 + 5.0 * size,
        );
        self.ring(source, [0.3 * size, 1.3 * size], 0.15 + 0.12 * size);
        self.trauma = self.trauma.max(trauma);
        self.marks.retain_back(MAX_MARKS - 1);
        let (ink, radii) =
            (Ink::flat(source.ink.colour.with_alpha(0.11)), [gen_range(0.6, 0.9) * size; 2]);
        self.marks.push_back(Particle {
            shape: Shape::Splat,
            ink,
            radians: gen_range(0.0, TAU),
            radii,
            life: MARK_SECONDS,
            ..source
        });
    }

    fn burst(&mut self, like: Particle, count: u32, spread_radians: f32, speed: f32) {
        for _ in 0..count {
            let radians = like.radians + gen_range(-spread_radians, spread_radians);
            self.add(Particle {
                velocity: Vec2::from_angle(radians) * speed * gen_range(0.3, 1.0),
                radians,
                life: like.life * gen_range(0.6, 1.2),
                ink: Ink { glow: 0.0, ..like.ink },
                ..like
            });
        }
    }

    fn ring(&mut self, like: Particle, radii: [f32; 2], life: f32) {
        self.add(Particle {
            shape: Shape::Disc,
            ink: Ink::ring(like.ink.colour, 0.08),
            radii,
            life,
            ..like
        });
    }

    fn add(&mut self, particle: Particle) {
        self.particles.retain_back(MAX_PARTICLES - 1);
        self.particles.push_back(particle);
    }

    pub(super) fn draw_marks(&self, canvas: &mut Canvas) {
        self.marks.iter().for_each(|mark| mark.draw(canvas));
    }

    pub(super) fn draw_particles(&self, canvas: &mut Canvas) {
        self.particles.iter().for_each(|particle| particle.draw(canvas));
    }
}

impl Particle {
    fn draw(&self, canvas: &mut Canvas) {
        let (share, colour) = (self.age / self.life, self.ink.colour);
        let radius = self.radii[0].lerp(self.radii[1], share * (2.0 - share));
        canvas.shape(
            self.shape,
            self.place,
            radius,
            self.radians,
            Ink { colour: colour.with_alpha(colour.a * (1.0 - share * share)), ..self.ink },
        );
    }
}
