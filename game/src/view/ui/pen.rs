//! Writing over the scene.

use super::egui::{self, Align2, FontId, Painter, pos2};
use crate::view::art::palette;
use macroquad::prelude::*;

/// Its places are in the interface's points.
pub(in crate::view) struct Pen(Painter);

impl Pen {
    pub(in crate::view) fn new(context: &egui::Context) -> Self {
        Self(context.layer_painter(egui::LayerId::background()))
    }

    pub(in crate::view) fn write(
        &self,
        at: Vec2,
        anchor: Align2,
        text: &str,
        font: FontId,
        colour: Color,
    ) {
        for (offset, colour) in [(1.5, palette::VOID.with_alpha(colour.a * 0.8)), (0.0, colour)] {
            self.0.text(
                pos2(at.x + offset, at.y + offset),
                anchor,
                text,
                font.clone(),
                super::colour(colour),
            );
        }
    }

    /// A large line with a small one under it.
    pub(in crate::view) fn announce(&self, at: Vec2, title: &str, detail: &str, colour: Color) {
        self.write(at, Align2::CENTER_BOTTOM, title, FontId::monospace(38.0), colour);
        self.write(
            at + vec2(0.0, 4.0),
            Align2::CENTER_TOP,
            detail,
            FontId::proportional(20.0),
            palette::TEXT.with_alpha(colour.a),
        );
    }
}
