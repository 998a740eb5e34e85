//! Players, and their pickups.

use super::effects::Effects;
use super::point;
use crate::rules::{Arena, PICKUP_GROW_SECONDS, SEATS, Who, World, ticks};
use crate::view::art::{Canvas, Ink, Shape, palette};
use macroquad::prelude::*;
use truestep::Seat;
use truestep::view::Frame;

pub(super) fn draw(
    canvas: &mut Canvas,
    frame: &Frame<World>,
    places: &[Vec2; SEATS],
    own: Option<Seat>,
    effects: &Effects,
) {
    let (rules, seconds) = (&*frame.rules, frame.seconds() as f32);
    let radius = rules.player.radius.to_f32();
    for ((seat, player), &place) in
        World::seats().zip(&frame.state().players).zip(places).filter(|((_, it), _)| it.is_here())
    {
        let ((colour, hull), radians) = (palette::of_seat(seat), player.aim().to_radians());
        if !player.is_fighting() {
            canvas.shape(hull, place, radius, radians, Ink::ring(colour.with_alpha(0.3), 0.15));
            continue;
        }
        let is_blinking = player.invulnerable_ticks % 12 >= 6;
        let (flash, colour) = (
            effects.flash(Who::Player(seat)),
            colour.with_alpha(if is_blinking { 0.35 } else { 1.0 }),
        );
        let (aim, velocity) = (Vec2::from_angle(radians), point(player.velocity));
        let thrust =
            vec2(velocity.length() * (0.055 + 0.008 * (seconds * 50.0).sin()), radius * 0.9);
        canvas.stretched(
            Shape::Shard,
            place - velocity.normalize_or_zero() * (radius * 0.6 + thrust.x * 0.7),
            thrust,
            (-velocity).to_angle(),
            Ink::light(colour.with_alpha(0.3)),
        );
        if own == Some(seat) {
            let is_dash_ready = player.dash_cooldown_ticks == 0;
            canvas.shape(
                Shape::Disc,
                place,
                radius * 1.75,
                0.0,
                Ink::ring(colour.with_alpha(if is_dash_ready { 0.5 } else { 0.15 }), 0.05),
            );
        }
        let recoil = (player.reload_ticks.to_f32() / 15.0).clamp(0.0, 1.0).powi(3) * 0.3;
        canvas.line(
            place,
            place + aim * radius * (1.7 - recoil),
            radius * 0.42,
            Ink::flat(palette::mix(colour, WHITE.with_alpha(colour.a), 0.5)),
        );
        let fill = if player.dash_ticks > 0 { 1.0 } else { flash.max(0.28) };
        canvas.shape(
            hull,
            place,
            radius,
            radians,
            Ink { fill, glow: 0.7, ..Ink::outline(palette::mix(colour, WHITE, flash), 0.2) },
        );

        let (most, corner) = (rules.player.health, place + vec2(-0.5, radius + 0.42));
        let pips = if most <= 10 { most } else { 1 };
        for pip in 0..pips {
            let (width, share) = (
                1.0 / f32::from(pips),
                f32::from(player.health) / f32::from(most) * f32::from(pips) - f32::from(pip),
            );
            let left = corner + vec2(f32::from(pip) * width + 0.02, 0.0);
            canvas.rectangle(left, left + vec2(width - 0.04, 0.08), Ink::flat(palette::GRID));
            if share > 0.01 {
                canvas.rectangle(
                    left,
                    left + vec2((width - 0.04) * share.min(1.0), 0.08),
                    Ink::flat(colour.with_alpha(0.9)),
                );
            }
        }
    }
}

pub(super) fn draw_pickups(canvas: &mut Canvas, frame: &Frame<World>, arena: &Arena, seat: Seat) {
    let (world, seconds) = (frame.state(), frame.seconds() as f32);
    let grown = (world.phase_ticks as f32 / ticks(PICKUP_GROW_SECONDS) as f32).min(1.0);
    let colour = palette::of_seat(seat).0.with_alpha(if grown < 1.0 { 0.4 } else { 1.0 });
    for (upgrade, body) in world.players[seat.index()].pickups(arena) {
        let (place, radius) = (point(body.centre), body.radius.to_f32() * grown.sqrt());
        let ripple = seconds.fract();
        canvas.shape(
            Shape::Disc,
            place,
            radius * (1.1 + 0.6 * ripple),
            0.0,
            Ink::ring(colour.with_alpha(0.4 * (1.0 - ripple)), 0.04),
        );
        canvas.shape(
            palette::icon(upgrade),
            place,
            radius * 1.1,
            0.08 * (seconds * 2.0 + place.x).sin(),
            Ink::outline(colour, 0.08),
        );
    }
}
