//! The title, in bent tubes of light.

use super::{Canvas, Ink, Shape, palette};
use macroquad::prelude::*;

type Letter = &'static [&'static [[i8; 2]]];

/// On a grid 4 wide and 6 tall.
const O: Letter = &[&[[1, 0], [3, 0], [4, 1], [4, 5], [3, 6], [1, 6], [0, 5], [0, 1], [1, 0]]];
const LETTERS: [Letter; 7] = [
    &[&[[0, 0], [0, 6]], &[[4, 0], [4, 6]], &[[0, 3], [4, 3]]],
    O,
    &[&[[0, 0], [0, 6], [4, 6]]],
    &[&[[0, 0], [2, 0], [4, 2], [4, 5], [3, 6], [0, 6], [0, 0]]],
    O,
    &[&[[0, 0], [0, 5], [1, 6], [3, 6], [4, 5], [4, 0]]],
    &[&[[0, 0], [4, 0]], &[[2, 0], [2, 6]]],
];

pub(in crate::view) fn draw_logo(canvas: &mut Canvas, centre: Vec2, height: f32) {
    let unit = height / 6.0;
    for (width, alpha, whiteness) in
        [(1.3, 0.08, 0.0), (0.9, 0.14, 0.0), (0.56, 1.0, 0.0), (0.2, 1.0, 0.85)]
    {
        for (index, letter) in LETTERS.iter().enumerate() {
            let colour = if index < 4 { palette::ACCENT } else { palette::DANGER };
            let ink = Ink::flat(palette::mix(
                palette::VOID,
                palette::mix(colour, WHITE, whiteness),
                alpha,
            ));
            let place = |[x, y]: [i8; 2]| {
                centre
                    + vec2(
                        index as f32 * 6.0 - 20.0 + f32::from(x) + 0.15 * f32::from(3 - y),
                        f32::from(y - 3),
                    ) * unit
            };
            for path in *letter {
                path.windows(2).for_each(|ends| {
                    canvas.line(place(ends[0]), place(ends[1]), width * unit, ink)
                });
                path.iter().for_each(|&corner| {
                    canvas.shape(Shape::Disc, place(corner), width * unit / 2.0, 0.0, ink)
                });
            }
        }
    }
}

/// The window's icon: the first player's ring.
pub(in crate::view) fn icon() -> miniquad::conf::Icon {
    fn pixels<const BYTES: usize>() -> [u8; BYTES] {
        let side = (BYTES / 4).isqrt();
        std::array::from_fn(|index| {
            let radius = (vec2((index / 4 % side) as f32, (index / 4 / side) as f32) + 0.5
                - side as f32 / 2.0)
                .length()
                / side as f32
                * 2.0;
            let colour =
                if (0.3..0.7).contains(&radius) { palette::PANEL } else { palette::ACCENT };
            <[u8; 4]>::from(colour.with_alpha(((1.0 - radius) * side as f32 / 2.0).clamp(0.0, 1.0)))
                [index % 4]
        })
    }
    miniquad::conf::Icon { small: pixels(), medium: pixels(), big: pixels() }
}
