//! Chinese, Japanese, Korean and other scripts that the interface's own fonts lack.
//!
//! A whole font for them takes seconds and hundreds of megabytes to load. So the few characters in use
//! are traced from Unifont's bitmaps into a small TrueType font, which the interface falls back on.
//! One that Unifont lacks too is drawn as its number, so that no two look the same.

use egui_macroquad::egui::{Context, FontData, FontDefinitions, FontId};
use std::collections::BTreeSet;
use unifont::Glyph;

const MAX_GLYPHS: usize = 4096;
const SHORTEST_REBUILD_GAP_SECONDS: f64 = 0.25;
/// Font units to a bitmap's pixel.
const PIXEL: i16 = 64;
/// The hexadecimal digits in three by five pixels. Each octal digit is one row.
const DIGITS: [u16; 16] = [
    0o75557, 0o26227, 0o71747, 0o71317, 0o55711, 0o74717, 0o74757, 0o71122, 0o75757, 0o75717,
    0o25755, 0o65656, 0o34443, 0o65556, 0o74647, 0o74644,
];

#[derive(Default)]
pub(in crate::view) struct Glyphs {
    wanted: BTreeSet<char>,
    is_stale: bool,
    rebuild_at: f64,
}

impl Glyphs {
    /// Makes sure that `text` can be drawn, from a frame or two on.
    pub(in crate::view) fn need(&mut self, context: &Context, text: &str) {
        for character in text.chars().filter(|it| !it.is_ascii()) {
            if !self.wanted.contains(&character)
                && !context.fonts(|fonts| fonts.has_glyph(&FontId::default(), character))
            {
                if self.wanted.len() == MAX_GLYPHS {
                    self.wanted.clear();
                }
                self.is_stale |= self.wanted.insert(character);
            }
        }
    }

    pub(in crate::view) fn install(&mut self, context: &Context, now: f64) {
        if self.is_stale && now >= self.rebuild_at {
            (self.is_stale, self.rebuild_at) = (false, now + SHORTEST_REBUILD_GAP_SECONDS);
            let mut fonts = FontDefinitions::default();
            fonts
                .font_data
                .insert("traced".to_owned(), FontData::from_owned(true_type(&self.wanted)).into());
            fonts.families.values_mut().for_each(|family| family.push("traced".to_owned()));
            context.set_fonts(fonts);
        }
    }
}

fn shorts(numbers: impl IntoIterator<Item = i16>) -> Vec<u8> {
    numbers.into_iter().flat_map(i16::to_be_bytes).collect()
}

fn longs(numbers: impl IntoIterator<Item = usize>) -> Vec<u8> {
    numbers.into_iter().flat_map(|number| (number as u32).to_be_bytes()).collect()
}

/// A character's code point as two rows of three hexadecimal digits.
fn numbered(character: char) -> Glyph {
    let mut rows = [0; 16];
    for place in 0..6 {
        let shape = DIGITS[(character as usize) >> (20 - 4 * place) & 15];
        for line in 0..5 {
            let pixels = shape >> (12 - 3 * line) & 7;
            rows[2 + 7 * (place / 3) + line] |= pixels << (11 - 4 * (place % 3));
        }
    }
    Glyph::Fullwidth(rows)
}

/// A glyph with one rectangle for each run of lit pixels.
fn outline(glyph: &Glyph) -> Vec<u8> {
    let mut corners = Vec::new();
    for (row, top) in (0..16).zip((-1..=14).rev()) {
        let mut left = 0;
        for run in (0..glyph.get_width())
            .map(|column| glyph.get_pixel(column, row))
            .collect::<Vec<_>>()
            .chunk_by(|a, b| a == b)
        {
            let right = left + run.len() as i16;
            corners.extend(
                [[left, top - 1], [left, top], [right, top], [right, top - 1]]
                    .into_iter()
                    .filter(|_| run[0]),
            );
            left = right;
        }
    }
    let contours = corners.len() as i16 / 4;
    let head = [contours, 0, -2 * PIXEL, 16 * PIXEL, 14 * PIXEL]
        .into_iter()
        .chain((0..contours).map(|nth| 4 * nth + 3))
        .chain([0]);
    let steps = |axis: usize| {
        shorts(corners.iter().scan(0, |last, corner| {
            Some((corner[axis] - std::mem::replace(last, corner[axis])) * PIXEL)
        }))
    };
    [shorts(head), vec![1; corners.len()], steps(0), steps(1)].concat()
}

/// The tables that a rasteriser needs, and no others. Glyph 0 is the empty one.
fn true_type(characters: &BTreeSet<char>) -> Vec<u8> {
    let numbers: Vec<_> = characters.iter().map(|&character| numbered(character)).collect();
    let bitmap =
        |(&character, number)| (character, unifont::get_glyph(character).unwrap_or(number));
    let glyphs: Vec<_> = characters.iter().zip(&numbers).map(bitmap).collect();
    let (outlines, count) = (
        glyphs.iter().map(|(_, glyph)| outline(glyph)).collect::<Vec<_>>(),
        glyphs.len() as i16 + 1,
    );
    let ends = outlines.iter().scan(0, |end, outline| {
        *end += outline.len();
        Some(*end)
    });
    let groups = glyphs
        .iter()
        .zip(1..)
        .flat_map(|(&(character, _), id)| [character as usize, character as usize, id]);
    let tables = [
        (
            b"cmap",
            [
                shorts([0, 1, 0, 4]),
                longs(
                    [12, 12 << 16, 16 + 12 * glyphs.len(), 0, glyphs.len()]
                        .into_iter()
                        .chain(groups),
                ),
            ]
            .concat(),
        ),
        (b"glyf", outlines.concat()),
        (
            b"head",
            [
                longs([1 << 16, 0, 0, 0x5f0f_3cf5]),
                shorts([0, 16 * PIXEL].into_iter().chain([0; 15]).chain([1, 0])),
            ]
            .concat(),
        ),
        (b"hhea", shorts([1, 0, 14 * PIXEL, -2 * PIXEL].into_iter().chain([0; 13]).chain([count]))),
        (
            b"hmtx",
            shorts(
                [0, 0].into_iter().chain(
                    glyphs.iter().flat_map(|(_, glyph)| [glyph.get_width() as i16 * PIXEL, 0]),
                ),
            ),
        ),
        (b"loca", longs([0, 0].into_iter().chain(ends))),
        (b"maxp", shorts([0, 0x5000, count])),
    ];
    let (mut file, mut offset) =
        (shorts([1, 0, tables.len() as i16, 0, 0, 0]), 12 + 16 * tables.len());
    for (tag, table) in &tables {
        file.extend([&tag[..], &longs([0, offset, table.len()])].concat());
        offset += table.len();
    }
    file.into_iter().chain(tables.into_iter().flat_map(|(_, table)| table)).collect()
}

#[test]
fn every_script_gets_glyphs() {
    let (context, mut glyphs, text) =
        (Context::default(), Glyphs::default(), "李雷さくら민준Дарья𞤀𞤁𠮷");
    let can_draw = || context.fonts(|fonts| fonts.has_glyphs(&FontId::default(), text));
    _ = context.run(Default::default(), |context| {
        assert!(!can_draw());
        glyphs.need(context, text);
        glyphs.install(context, 0.0);
    });
    _ = context.run(Default::default(), |_| assert!(can_draw()));
}
