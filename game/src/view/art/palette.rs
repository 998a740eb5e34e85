//! Every colour, and who gets which shape.

use super::Shape;
use crate::rules::{Look, Upgrade, Who};
use macroquad::color::Color;
use truestep::Seat;

pub(in crate::view) const VOID: Color = Color::from_hex(0x05070d);
pub(in crate::view) const FLOOR: Color = Color::from_hex(0x0c1220);
pub(in crate::view) const PANEL: Color = Color::from_hex(0x111a2e);
pub(in crate::view) const GRID: Color = Color::from_hex(0x17223a);
pub(in crate::view) const WALL: Color = Color::from_hex(0x4f74d9);
pub(in crate::view) const TEXT: Color = Color::from_hex(0xe6eefc);
pub(in crate::view) const FAINT: Color = Color::from_hex(0x8c9cbd);
pub(in crate::view) const ACCENT: Color = Color::from_hex(0x35e0f2);
pub(in crate::view) const GOOD: Color = Color::from_hex(0x7df05a);
pub(in crate::view) const WARNING: Color = Color::from_hex(0xffc93d);
pub(in crate::view) const DANGER: Color = Color::from_hex(0xff4560);

/// A seat's colour and hull. Either alone tells players apart.
pub(in crate::view) fn of_seat(seat: Seat) -> (Color, Shape) {
    let colours = [0x35e0f2, 0x7df05a, 0xf4ec6a, 0xa68bff, 0xf0f4ff, 0x4d8dff, 0x2fe6ab, 0xffb3d9];
    let hulls = [
        Shape::Round,
        Shape::Delta,
        Shape::Block,
        Shape::Star,
        Shape::Hexagon,
        Shape::Cross,
        Shape::Kite,
        Shape::Claw,
    ];
    (Color::from_hex(colours[seat.index() % 8]), hulls[seat.index() % 8])
}

pub(in crate::view) fn of_look(look: Look) -> (Color, Shape) {
    match look {
        Look::Lunger => (DANGER, Shape::Lunger),
        Look::Spitter => (Color::from_hex(0xff9433), Shape::Spitter),
        Look::Splitter => (Color::from_hex(0xf046c8), Shape::Splitter),
        Look::Mite => (Color::from_hex(0xff5c8a), Shape::Mite),
        Look::Boss => (Color::from_hex(0xff3b30), Shape::Boss),
    }
}

pub(in crate::view) fn of(who: Who) -> Color {
    match who {
        Who::Player(seat) => of_seat(seat).0,
        Who::Enemy(_, look) => of_look(look).0,
    }
}

pub(in crate::view) fn icon(upgrade: Upgrade) -> Shape {
    match upgrade {
        Upgrade::Damage => Shape::Damage,
        Upgrade::Speed => Shape::Speed,
        Upgrade::Reload => Shape::Reload,
        Upgrade::Spread => Shape::Spread,
        Upgrade::Pierce => Shape::Pierce,
        Upgrade::Ricochet => Shape::Ricochet,
    }
}

pub(in crate::view) fn mix(from: Color, to: Color, share: f32) -> Color {
    Color::from_vec(from.to_vec().lerp(to.to_vec(), share.clamp(0.0, 1.0)))
}
