//! The floor, the walls and the pillars.

use super::point;
use crate::rules::Arena;
use crate::view::art::{Canvas, Ink, palette};
use macroquad::prelude::*;

const GRID_METRES: f32 = 2.0;

pub(super) fn draw_floor(canvas: &mut Canvas, arena: &Arena) {
    // Clearing is far cheaper than filling on a software renderer.
    clear_background(palette::FLOOR);
    let [near, far] = canvas.visible();
    let (min, max) = (point(arena.floor.min).max(near), point(arena.floor.max).min(far));
    let lines = |from: f32, to: f32| {
        ((from / GRID_METRES).ceil() as i32..=(to / GRID_METRES).floor() as i32)
            .map(|line| line as f32 * GRID_METRES)
    };
    lines(min.x, max.x)
        .for_each(|x| canvas.rectangle(vec2(x, min.y), vec2(x, max.y), Ink::flat(palette::GRID)));
    lines(min.y, max.y)
        .for_each(|y| canvas.rectangle(vec2(min.x, y), vec2(max.x, y), Ink::flat(palette::GRID)));
    let dot = Ink::flat(palette::mix(palette::GRID, palette::WALL, 0.3));
    for crossing in lines(min.x, max.x).flat_map(|x| lines(min.y, max.y).map(move |y| vec2(x, y))) {
        [vec2(0.1, 0.0), vec2(0.0, 0.1)]
            .into_iter()
            .for_each(|arm| canvas.rectangle(crossing - arm, crossing + arm, dot));
    }
    for pillar in &arena.pillars {
        let shadow = vec2(0.18, 0.28);
        canvas.rectangle(
            point(pillar.min) + shadow,
            point(pillar.max) + shadow,
            Ink::flat(palette::VOID.with_alpha(0.6)),
        );
    }
}

pub(super) fn draw_walls(canvas: &mut Canvas, arena: &Arena) {
    let (min, max) = (point(arena.floor.min), point(arena.floor.max));
    let outside =
        canvas.visible().map(|corner| corner.abs().max_element()).into_iter().fold(1.0, f32::max);
    canvas.border(min - outside, max + outside, outside, Ink::flat(palette::VOID));
    glowing_edge(canvas, min - 0.08, max + 0.08, 0.08);
    for pillar in &arena.pillars {
        let (min, max) = (point(pillar.min), point(pillar.max));
        canvas.rectangle(min, max, Ink::flat(palette::PANEL));
        canvas.border(
            min + 0.24,
            max - 0.24,
            0.03,
            Ink::flat(palette::mix(palette::PANEL, palette::WALL, 0.3)),
        );
        glowing_edge(canvas, min, max, 0.06);
    }
}

fn glowing_edge(canvas: &mut Canvas, min: Vec2, max: Vec2, width: f32) {
    for spread in [0.04, 0.1, 0.18] {
        canvas.border(
            min - spread,
            max + spread,
            width + 2.0 * spread,
            Ink::light(palette::WALL.with_alpha(0.06)),
        );
    }
    canvas.border(min, max, width, Ink::flat(palette::WALL));
}
