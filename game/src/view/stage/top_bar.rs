//! The bar along the top: the round, the boss, and one player's health, upgrades and score.

use crate::rules::{Phase, Upgrade, World, ticks};
use crate::view::art::{Canvas, Ink, Shape, palette};
use crate::view::ui::{self, Pen, egui};
use egui::{Align2, FontId};
use macroquad::prelude::*;
use truestep::Seat;
use truestep::view::Frame;

pub(super) fn show(
    pen: &Pen,
    canvas: &mut Canvas,
    frame: &Frame<World>,
    seat: Option<Seat>,
    size: Vec2,
) {
    canvas.rectangle(Vec2::ZERO, vec2(size.x, 46.0), Ink::flat(palette::VOID.with_alpha(0.75)));
    show_progress(pen, canvas, frame, size);
    if let Some(seat) = seat {
        show_player(pen, canvas, frame, seat, size);
    }
}

fn show_progress(pen: &Pen, canvas: &mut Canvas, frame: &Frame<World>, size: Vec2) {
    let (world, rules) = (frame.state(), &*frame.rules);
    let time = match world.ticks_left(rules).filter(|_| world.phase == Phase::Fight) {
        Some(0) => format!("   {} LEFT", world.enemies.len()),
        Some(left) if rules.swarm.most > 0 => {
            format!("   {}   {} ENEMIES", ui::clock(left.into()), world.enemies.len())
        }
        left => left.map_or_default(|left| format!("   {}", ui::clock(left.into()))),
    };
    let stage = match (world.round, rules.rounds.count) {
        (0, _) => if rules.lobby.skip { "" } else { "LOBBY" }.to_owned(),
        (_, 0) => format!(
            "FIRST TO {}   BEST {}",
            rules.versus.kills,
            world.players.iter().map(|player| player.kills).max().unwrap_or(0)
        ),
        (_, 1) => "SURVIVE".to_owned(),
        (round, count) => format!("ROUND {round}/{count}"),
    };
    pen.write(
        vec2(size.x / 2.0, 23.0),
        Align2::CENTER_CENTER,
        &(stage + &time),
        FontId::monospace(20.0),
        palette::TEXT,
    );
    if let Some(row) =
        (0..world.enemies.len().min(1000)).find(|&row| world.kind_of(row, rules).boss)
    {
        let share = f32::from(world.enemies.health[row])
            / f32::from(world.full_health(world.kind_of(row, rules), rules));
        bar(canvas, vec2(size.x / 2.0 - 200.0, 40.0), vec2(400.0, 6.0), share, palette::DANGER);
    }
}

fn bar(canvas: &mut Canvas, corner: Vec2, size: Vec2, share: f32, colour: Color) {
    canvas.rectangle(corner, corner + size, Ink::flat(palette::GRID));
    if share > 0.0 {
        canvas.rectangle(corner, corner + size * vec2(share.min(1.0), 1.0), Ink::flat(colour));
    }
}

fn show_player(pen: &Pen, canvas: &mut Canvas, frame: &Frame<World>, seat: Seat, size: Vec2) {
    let (player, rules, (colour, hull)) =
        (&frame.state().players[seat.index()], &*frame.rules, palette::of_seat(seat));
    canvas.shape(hull, vec2(26.0, 23.0), 12.0, 0.0, Ink::outline(colour, 0.2));
    let (health, most) = (f32::from(player.health), f32::from(rules.player.health));
    let (cells, tint) = (
        if most <= 10.0 { most } else { 1.0 },
        if health * 4.0 <= most { palette::DANGER } else { colour },
    );
    for cell in (0..cells as u8).map(f32::from) {
        bar(
            canvas,
            vec2(50.0 + cell * 150.0 / cells, 12.0),
            vec2(150.0 / cells - 4.0, 14.0),
            health / most * cells - cell - 0.001,
            tint,
        );
    }
    let dash = 1.0
        - f32::from(player.dash_cooldown_ticks) / ticks(rules.dash.cooldown_seconds).max(1) as f32;
    bar(
        canvas,
        vec2(50.0, 31.0),
        vec2(146.0, 4.0),
        dash,
        if dash >= 1.0 { palette::TEXT } else { palette::FAINT.with_alpha(0.5) },
    );
    let taken = Upgrade::ALL
        .into_iter()
        .map(|upgrade| (upgrade, player.upgrades.count(upgrade)))
        .filter(|(_, count)| *count > 0);
    for (nth, (upgrade, count)) in taken.enumerate() {
        let at = vec2(224.0 + 30.0 * nth as f32, 21.0);
        canvas.shape(
            palette::icon(upgrade),
            at,
            13.0,
            0.0,
            Ink { glow: 0.0, ..Ink::outline(colour, 0.08) },
        );
        (0..count.min(5)).for_each(|pip| {
            canvas.shape(
                Shape::Disc,
                at + vec2(5.0 * f32::from(pip) - 2.5 * f32::from(count.min(5) - 1), 18.0),
                1.8,
                0.0,
                Ink::flat(colour),
            )
        });
    }
    let score = if rules.is_versus() {
        format!("{} KILLS", player.kills)
    } else {
        format!("{:06}", player.score)
    };
    pen.write(
        vec2(size.x - 130.0, 23.0),
        Align2::RIGHT_CENTER,
        &score,
        FontId::monospace(20.0),
        colour,
    );
}
