//! What part of the arena the window shows.

use super::point;
use crate::rules::Arena;
use macroquad::prelude::*;

/// The metres that fit in a window when the arena does not.
const WIDEST_VIEW: Vec2 = vec2(44.0, 25.0);
/// The share of the window's height that the bars above and below take.
const BARS_SHARE: f32 = 0.13;

pub(in crate::view) struct Camera {
    pub(in crate::view) centre: Vec2,
    /// Points to a metre.
    pub(in crate::view) scale: f32,
}

impl Default for Camera {
    fn default() -> Self {
        Self { centre: Vec2::ZERO, scale: 32.0 }
    }
}

fn window() -> Vec2 {
    vec2(screen_width(), screen_height()).max(Vec2::ONE)
}

impl Camera {
    pub(super) fn follow(&mut self, arena: &Arena, target: Option<Vec2>) {
        let (size, room) =
            (point(arena.floor.max) * 2.0 + 0.4, window() * vec2(1.0, 1.0 - BARS_SHARE));
        self.scale = if size.cmple(WIDEST_VIEW).all() {
            (room / size).min_element()
        } else {
            (window() / WIDEST_VIEW).min_element()
        };
        let slack = ((size - room / self.scale) / 2.0).max(Vec2::ZERO);
        let wanted = target.unwrap_or(self.centre);
        self.centre =
            wanted.lerp(self.centre, (-8.0 * get_frame_time()).exp()).clamp(-slack, slack);
    }

    pub(in crate::view) fn screen_point(&self, place: Vec2) -> Vec2 {
        (place - self.centre) * self.scale + window() / 2.0
    }
}
