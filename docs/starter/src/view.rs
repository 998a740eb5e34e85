//! The window. It reads frames and sets inputs.
#![expect(clippy::float_arithmetic, reason = "drawing never reaches the state")]

use crate::{Coins, FIELD, Input, RADIUS, WALL};
use macroquad::prelude::{KeyCode::*, *};
use truestep::{tools::Stage, view::Smoother};

const COLOURS: [Color; 4] = [SKYBLUE, PINK, LIME, VIOLET];

pub async fn show(mut stage: Stage<Coins>) {
    let (mut smoother, mut news) = (Smoother::default(), String::new());
    // So that closing the window leaves the match, and closes its replay.
    prevent_quit();
    while !stage.is_over() && !is_quit_requested() {
        for (player, keys) in [[A, D, W, S], [Left, Right, Up, Down]].into_iter().enumerate() {
            let [left, right, up, down] = keys.map(|key| i8::from(is_key_down(key)));
            stage.hold(player, Input { x: right - left, y: down - up });
        }
        for notice in stage.take_notices().iter().filter(|notice| notice.is_final()) {
            news = format!("Player {} has {}", notice.event.seat.0 + 1, notice.event.score);
        }
        if let Stage::Replay(playback) = &mut stage {
            playback.paused ^= is_key_pressed(Space);
            if is_key_pressed(Left) {
                playback.seek(playback.tick() - 250);
            }
            if is_key_pressed(Right) {
                playback.seek(playback.tick() + 250);
            }
        }
        clear_background(BLACK);
        if let Some(frame) = stage.frame() {
            let scale = (screen_width() / 17.0).min(screen_height() / 11.0);
            let on_screen =
                |at| vec2(screen_width(), screen_height()) / 2.0 + Vec2::from(at) * scale;
            let disc = |at: Vec2, colour| draw_circle(at.x, at.y, RADIUS.to_f32() * scale, colour);
            for (area, colour) in [(FIELD, DARKGRAY), (WALL, LIGHTGRAY)] {
                let [min, max] = [area.min, area.max].map(|corner| on_screen(corner.to_f32()));
                draw_rectangle(min.x, min.y, max.x - min.x, max.y - min.y, colour);
            }
            disc(on_screen(frame.state().coin.to_f32()), GOLD);

            let runners = |state: &Coins| {
                let seats = state.runners.into_iter().enumerate();
                seats.filter_map(|(seat, runner)| Some((seat, runner?.position)))
            };
            for ((seat, _), place) in runners(frame.state()).zip(smoother.place(&frame, runners)) {
                disc(on_screen(place), COLOURS[seat]);
            }
            draw_text(&news, 16.0, 32.0, 32.0, WHITE);
        }
        next_frame().await;
    }
}
