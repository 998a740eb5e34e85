//! Enemies, and the warnings before their attacks.

use super::effects::Effects;
use crate::rules::{Action, Enemy, EnemyRules, Look, Who, World, ticks};
use crate::view::art::{Canvas, Ink, Shape, palette};
use macroquad::prelude::*;
use truestep::view::Frame;
use truestep::{Angle, Fx};

/// With more enemies than this, they go without glow and health bars.
const CROWD: usize = 500;

/// How much of a timed action is over, from 0 to 1.
fn progress(enemy: &Enemy, seconds: Fx) -> f32 {
    (1.0 - f32::from(enemy.timer) / ticks(seconds).max(1) as f32).max(0.0)
}

pub(super) fn draw(
    canvas: &mut Canvas,
    frame: &Frame<World>,
    places: &[[f32; 2]],
    effects: &Effects,
) {
    let (world, rules, [near, far]) = (frame.state(), &*frame.rules, canvas.visible());
    let rows = places.iter().map(|&place| Vec2::from(place)).enumerate();
    let within = |margin: f32| {
        rows.clone().filter(move |(_, place)| {
            place.cmpgt(near - margin).all() && place.cmplt(far + margin).all()
        })
    };
    for (row, place) in within(12.0).filter(|&(row, _)| world.enemies.action[row] == Action::Warn) {
        draw_warning(canvas, &world.enemies.row(row), world.kind_of(row, rules), place);
    }
    let is_crowd = places.len() > CROWD;
    for (row, place) in within(3.0) {
        let (enemy, kind) = (world.enemies.row(row), world.kind_of(row, rules));
        let ((mut colour, shape), radius) = (palette::of_look(kind.look), kind.radius.to_f32());
        let beat = frame.seconds() as f32 * 7.0 + f32::from(enemy.id as u8);
        let mut radians = Angle::from(enemy.heading).to_radians();
        let mut size = vec2(1.0 + 0.06 * beat.sin(), 1.0 - 0.06 * beat.sin());
        let mut fill = 0.22 + if is_crowd { 0.06 * (enemy.id % 4) as f32 } else { 0.0 };
        match enemy.action {
            Action::Grow => {
                let grown = progress(&enemy, kind.grow_seconds);
                canvas.shape(
                    Shape::Disc,
                    place,
                    radius * (3.0 - 2.0 * grown),
                    0.0,
                    Ink::ring(colour.with_alpha(0.7 * grown), 0.07),
                );
                (size, colour) = (Vec2::splat(grown), colour.with_alpha(0.3 + 0.7 * grown));
            }
            Action::Warn => {
                let charge = progress(&enemy, kind.warn_seconds);
                (size, fill, colour) = (
                    vec2(1.0 - 0.2 * charge, 1.0 + 0.2 * charge),
                    0.3 + 0.7 * charge,
                    palette::mix(colour, palette::WARNING, charge),
                );
            }
            Action::Lunge => {
                let (speed, back) =
                    (1.0 - progress(&enemy, kind.lunge_seconds), -Vec2::from_angle(radians));
                let tail = vec2(kind.lunge_speed.to_f32() * speed * 0.06, radius * 1.2);
                canvas.stretched(
                    Shape::Shard,
                    place + back * tail.x * 0.7,
                    tail,
                    back.to_angle(),
                    Ink::light(colour.with_alpha(0.35)),
                );
                (size, fill) = (vec2(1.0 + 0.4 * speed, 1.0 - 0.15 * speed), 1.0);
            }
            Action::Chase | Action::Hold => {}
        }
        if matches!(kind.look, Look::Splitter | Look::Boss) {
            (radians, size) = (beat * 0.15, Vec2::splat(size.min_element()));
        }
        let flash =
            effects.flash(Who::Enemy(enemy.id, kind.look)) * if kind.boss { 0.3 } else { 1.0 };
        let mut ink = Ink {
            fill: fill.max(flash),
            ..Ink::outline(palette::mix(colour, WHITE, flash), 0.075 / radius)
        };
        ink.glow *= f32::from(u8::from(!is_crowd));
        canvas.stretched(shape, place, size * radius * 1.1, radians, ink);

        let share = if is_crowd || kind.boss {
            1.0
        } else {
            f32::from(enemy.health) / f32::from(world.full_health(kind, rules))
        };
        if share < 1.0 {
            let left = place - vec2(radius, radius + 0.3);
            canvas.rectangle(left, left + vec2(2.0 * radius, 0.07), Ink::flat(palette::GRID));
            canvas.rectangle(left, left + vec2(2.0 * radius * share, 0.07), Ink::flat(colour));
        }
    }
}

/// Shows exactly the strip that a lunge will sweep, filling up until it starts, or where shots will go.
fn draw_warning(canvas: &mut Canvas, enemy: &Enemy, kind: &EnemyRules, place: Vec2) {
    let (charge, radius, colour) =
        (progress(enemy, kind.warn_seconds), kind.radius.to_f32(), palette::of_look(kind.look).0);
    let (radians, length) = (Angle::from(enemy.heading).to_radians(), kind.lunge_length().to_f32());
    let direction = Vec2::from_angle(radians);
    if length > 0.0 {
        canvas.line(
            place,
            place + direction * length,
            2.0 * radius,
            Ink::light(colour.with_alpha(0.1)),
        );
        canvas.line(
            place,
            place + direction * length * charge,
            2.0 * radius,
            Ink::light(colour.with_alpha(0.14)),
        );
        for along in
            (1..=(length / (radius * 2.5)) as u32).take(12).map(|nth| nth as f32 * radius * 2.5)
        {
            let alpha = if along < length * charge { 0.7 } else { 0.2 };
            canvas.shape(
                Shape::Chevron,
                place + direction * (along - radius / 2.0),
                radius * 0.7,
                radians,
                Ink { glow: 0.0, ..Ink::light(colour.with_alpha(alpha)) },
            );
        }
        return;
    }
    for nth in 0..kind.shots {
        let offset = (f32::from(nth) - f32::from(kind.shots - 1) / 2.0)
            * kind.shot_spread_degrees.to_f32().to_radians();
        canvas.line(
            place,
            place + Vec2::from_angle(radians + offset) * (1.0 + 3.0 * charge),
            0.06,
            Ink::light(colour.with_alpha(0.2 + 0.4 * charge)),
        );
    }
}
