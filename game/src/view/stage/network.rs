//! The connection indicator, and the figures behind it on F3.

use crate::rules::World;
use crate::view::art::{Canvas, Ink, palette};
use crate::view::ui::{self, Pen, egui};
use egui::{Align2, FontId};
use macroquad::prelude::*;
use truestep::view::{Frame, NetworkStats};

#[derive(Default)]
pub(super) struct Overlay {
    is_open: bool,
    /// When the current second began, the totals then, and the frames drawn since.
    sample: (f64, NetworkStats, u32),
    /// The last second's frames, bytes up, bytes down, corrections and replayed ticks.
    rates: [f64; 5],
}

impl Overlay {
    pub(super) fn show(&mut self, context: &egui::Context, frame: &Frame<World>) {
        self.is_open ^= is_key_pressed(KeyCode::F3);
        let (now, (began, then, frames)) = (frame.network, &mut self.sample);
        *frames += 1;
        if get_time() >= *began + 1.0 {
            let totals =
                |it: &NetworkStats| [it.bytes_up, it.bytes_down, it.corrections, it.replayed_ticks];
            let growth = |index: usize| {
                if index == 0 {
                    u64::from(*frames)
                } else {
                    totals(&now)[index - 1].saturating_sub(totals(then)[index - 1])
                }
            };
            self.rates = std::array::from_fn(|index| growth(index) as f64 / (get_time() - *began));
            self.sample = (get_time(), now, 0);
            tracing::debug!(
                frames_per_second = self.rates[0].round(),
                enemies = frame.state().enemies.len(),
                "drawing"
            );
        }
        if self.is_open {
            let [frames, up, down, corrections, replayed] = self.rates;
            let rows = [
                ("mode", frame.mode_name().to_owned()),
                ("tick", format!("{} +{}", frame.final_tick, frame.tick.since(frame.final_tick))),
                ("round trip", format!("{} ms", now.rtt_ms)),
                ("loss", format!("{:.1}%", f64::from(now.loss_ppm) / 1e4)),
                ("up", format!("{:.1} kB/s", up / 1e3)),
                ("down", format!("{:.1} kB/s", down / 1e3)),
                ("input delay", format!("{} ticks", now.input_delay_ticks)),
                ("corrections", format!("{corrections:.0}/s")),
                ("replayed", format!("{replayed:.0} ticks/s")),
                ("stalled", format!("{} ticks", now.stalled_ticks)),
                ("desyncs", now.desyncs.to_string()),
                ("drawing", format!("{frames:.0} fps")),
            ];
            let text = rows.map(|(name, value)| format!("{name:<12}{value:>13}")).join("\n");
            egui::Area::new("network".into())
                .anchor(Align2::RIGHT_TOP, [-10.0, 54.0])
                .interactable(false)
                .show(context, |ui| {
                    egui::Frame::new()
                        .fill(ui::colour(palette::VOID.with_alpha(0.85)))
                        .inner_margin(10)
                        .show(ui, |ui| {
                            ui.add(egui::Label::new(egui::RichText::new(text).monospace()).extend())
                        });
                });
        }
    }
}

/// Bars and the round trip, in the top right corner.
pub(super) fn show_indicator(
    context: &egui::Context,
    canvas: &mut Canvas,
    stats: &NetworkStats,
    is_connected: bool,
) {
    let right = context.screen_rect().right();
    // A percent of loss feels like about 15 ms more.
    let (lit, colour) = match stats.rtt_ms + stats.loss_ppm / 667 {
        _ if !is_connected => (0, palette::DANGER),
        ..70 => (4, palette::GOOD),
        70..150 => (3, palette::GOOD),
        150..280 => (2, palette::WARNING),
        _ => (1, palette::DANGER),
    };
    for bar in 0..4_u8 {
        let foot = vec2(right - 38.0 + 7.0 * f32::from(bar), 32.0);
        canvas.rectangle(
            foot - vec2(0.0, 6.0 + 4.0 * f32::from(bar)),
            foot + vec2(4.0, 0.0),
            Ink::flat(if bar < lit { colour } else { palette::GRID }),
        );
    }
    let text = if is_connected { format!("{} ms", stats.rtt_ms) } else { "lost".to_owned() };
    Pen::new(context).write(
        vec2(right - 46.0, 24.0),
        Align2::RIGHT_CENTER,
        &text,
        FontId::monospace(14.0),
        colour,
    );
}
