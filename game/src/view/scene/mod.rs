//! The arena and everything in it, from a frame.

mod camera;
mod effects;
mod enemies;
mod floor;
mod players;

pub(super) use camera::Camera;

use super::art::{Canvas, Ink, Shape, palette};
use crate::rules::{Arena, Event, SEATS, World, ticks};
use crate::settings::Settings;
use effects::Effects;
use macroquad::prelude::*;
use truestep::Seat;
use truestep::view::{Frame, Notice, Smoother};

/// A teammate's bullet takes this long to move from their drawn muzzle onto its true path.
const MUZZLE_BLEND_TICKS: f32 = 10.0;

#[derive(Default)]
pub(super) struct Scene {
    pub(super) camera: Camera,
    /// Whom the camera follows when this window has no living player.
    pub(super) watched: Option<Seat>,
    /// Where each player was last drawn.
    pub(super) places: [Vec2; SEATS],
    effects: Effects,
    players: Smoother<World, Seat>,
    enemies: Smoother<World, u32>,
    bullets: Smoother<World, u32>,
    /// The match's time at the last frame. Effects follow it, and so pause and speed up with a replay.
    seconds: f64,
}

pub(super) fn point(of: truestep::Vec2) -> Vec2 {
    of.to_f32().into()
}

impl Scene {
    /// `own` is the seat of the person at this window.
    pub(super) fn draw(
        &mut self,
        canvas: &mut Canvas,
        frame: &Frame<World>,
        notices: &[Notice<Event>],
        own: Option<Seat>,
        settings: &Settings,
    ) {
        let (world, rules) = (frame.state(), &*frame.rules);
        let elapsed =
            (frame.seconds() - std::mem::replace(&mut self.seconds, frame.seconds())) as f32;
        let arena = Arena::new(rules, world.round);
        self.effects.advance(elapsed, rules.arena_in(world.round));

        let present = self.players.place(frame, |world| {
            std::array::from_fn::<_, SEATS, _>(|index| {
                (Seat(index as u8), world.players[index].position)
            })
        });
        let is_predicted =
            |seat| rules.is_versus() || settings.predict_teammates || frame.seats.contains(&seat);
        let past = frame.past();
        for (seat, &present) in World::seats().zip(&present) {
            let [from, to] = [past.from, past.to].map(|world| &world.players[seat.index()]);
            let has_past = from.is_here()
                && to.is_here()
                && from.position.is_within(truestep::fx!(2), to.position);
            let is_late = !is_predicted(seat) && has_past && frame.mode == truestep::Mode::Server;
            self.places[seat.index()] = if is_late {
                past.point(|world| world.players[seat.index()].position)
            } else {
                present
            }
            .into();
        }
        notices.iter().for_each(|notice| self.effects.react(notice, &self.places, own, rules));

        let alive = |seat: &Seat| world.players[seat.index()].is_fighting();
        let followed = own
            .filter(alive)
            .or(self.watched.filter(alive))
            .or(world.fighters().map(|(seat, _)| seat).next());
        self.camera.follow(&arena, followed.map(|seat| self.places[seat.index()]));
        let shake = if settings.shake { self.effects.shake() } else { Vec2::ZERO };
        canvas.look_at(self.camera.centre + shake, self.camera.scale);

        floor::draw_floor(canvas, &arena);
        self.effects.draw_marks(canvas);
        let enemies = self.enemies.place(frame, |world| {
            world.enemies.id.iter().copied().zip(world.enemies.position.iter().copied())
        });
        enemies::draw(canvas, frame, &enemies, &self.effects);
        floor::draw_walls(canvas, &arena);
        own.or(self.watched)
            .or(followed)
            .into_iter()
            .for_each(|seat| players::draw_pickups(canvas, frame, &arena, seat));
        self.draw_bullets(canvas, frame, &present);
        players::draw(canvas, frame, &self.places, own, &self.effects);
        self.effects.draw_particles(canvas);
    }

    fn draw_bullets(&mut self, canvas: &mut Canvas, frame: &Frame<World>, owners: &[[f32; 2]]) {
        let places = self
            .bullets
            .place(frame, |world| world.bullets.iter().map(|bullet| (bullet.id, bullet.position)));
        for (bullet, place) in frame.state().bullets.iter().zip(places) {
            let (place, stride, radius) =
                (Vec2::from(place), point(bullet.stride), bullet.radius.to_f32().max(0.08));
            let Some(owner) = bullet.owner else {
                let throb =
                    1.15 + 0.15 * (self.seconds as f32 * 18.0 + bullet.id as u8 as f32).sin();
                canvas.shape(
                    Shape::Disc,
                    place,
                    radius * throb,
                    0.0,
                    Ink { glow: 1.0, cover: 1.0, ..Ink::light(Color::from_hex(0xff7a26)) },
                );
                canvas.shape(
                    Shape::Disc,
                    place,
                    radius * 0.6,
                    0.0,
                    Ink::flat(Color::from_hex(0xfff0c9)),
                );
                continue;
            };
            let age_ticks =
                ticks(frame.rules.gun.life_seconds).saturating_sub(bullet.ticks_left.into()) as f32;
            let lag = self.places[owner.index()] - Vec2::from(owners[owner.index()]);
            let place = place + lag * (1.0 - age_ticks / MUZZLE_BLEND_TICKS).max(0.0);
            let (colour, tail) =
                (palette::of_seat(owner).0, stride * (age_ticks - 1.0).clamp(0.0, 1.2));
            canvas.stretched(
                Shape::Shard,
                place - tail * 0.7,
                vec2(tail.length() + radius, radius * 1.6),
                (-stride).to_angle(),
                Ink::light(colour.with_alpha(0.55)),
            );
            canvas.stretched(
                Shape::Disc,
                place,
                vec2(radius * 2.2, radius),
                stride.to_angle(),
                Ink::light(palette::mix(colour, WHITE, 0.55)),
            );
        }
    }
}
