//! The interface's theme, and the widgets that its screens share.

mod clipboard;
mod glyphs;
mod pen;
mod typing;

pub(super) use clipboard::Clipboard;
pub(super) use egui_macroquad::egui;
pub(super) use glyphs::Glyphs;
pub(super) use pen::Pen;
pub(super) use typing::Typing;

use super::art::palette;
use egui::{Align2, Color32, Context, FontId, Response, RichText, Stroke, TextStyle, Ui};
use macroquad::color::Color;
use macroquad::window::{screen_dpi_scale, screen_height, screen_width};

/// The points that the window library's unit of scrolling is worth. That unit is a notch of the wheel
/// on X11, a 120th of one on Windows, and a point on macOS.
const POINTS_PER_SCROLL_UNIT: f32 = cfg_select! {
    windows => 0.5,
    target_os = "macos" => 1.0,
    _ => 60.0,
};

pub(super) fn colour(of: Color) -> Color32 {
    let [red, green, blue, alpha] = of.into();
    Color32::from_rgba_unmultiplied(red, green, blue, alpha)
}

pub(super) fn apply_theme(context: &Context) {
    context.set_theme(egui::Theme::Dark);
    // Tab, Ctrl and + belong to the game.
    context.options_mut(|options| options.zoom_with_keyboard = false);
    // A second pass would see a frame's key presses again.
    context.options_mut(|options| options.max_passes = std::num::NonZeroUsize::MIN);
    // The bindings divide every system's unit by 90.
    context.options_mut(|options| options.line_scroll_speed = 90.0 * POINTS_PER_SCROLL_UNIT);
    context.style_mut(|style| {
        style.text_styles = [
            (TextStyle::Heading, FontId::monospace(26.0)),
            (TextStyle::Body, FontId::proportional(18.0)),
            (TextStyle::Button, FontId::proportional(18.0)),
            (TextStyle::Monospace, FontId::monospace(15.0)),
            (TextStyle::Small, FontId::proportional(15.0)),
        ]
        .into();
        let (spacing, visuals) = (&mut style.spacing, &mut style.visuals);
        (spacing.item_spacing, spacing.button_padding) =
            (egui::vec2(10.0, 10.0), egui::vec2(14.0, 6.0));
        (spacing.interact_size.y, spacing.slider_width, spacing.icon_width) = (30.0, 200.0, 20.0);
        style.interaction.selectable_labels = false;
        (visuals.window_fill, visuals.extreme_bg_color) =
            (colour(palette::PANEL), colour(palette::VOID));
        visuals.selection = egui::style::Selection {
            bg_fill: colour(palette::mix(palette::PANEL, palette::ACCENT, 0.35)),
            stroke: Stroke::new(1.5_f32, Color32::WHITE),
        };
        visuals.slider_trailing_fill = true;
        let widgets = &mut visuals.widgets;
        for (widget, light, edge) in [
            (&mut widgets.noninteractive, 0.0, palette::mix(palette::PANEL, palette::WALL, 0.4)),
            (&mut widgets.inactive, 0.16, palette::mix(palette::PANEL, palette::WALL, 0.55)),
            (&mut widgets.hovered, 0.35, palette::ACCENT),
            (&mut widgets.active, 0.5, palette::ACCENT),
            (&mut widgets.open, 0.35, palette::ACCENT),
        ] {
            let fill = colour(palette::mix(palette::PANEL, palette::WALL, light));
            (widget.bg_fill, widget.weak_bg_fill, widget.corner_radius) = (fill, fill, 4.into());
            (widget.bg_stroke, widget.fg_stroke) =
                (Stroke::new(1.0_f32, colour(edge)), Stroke::new(1.5_f32, colour(palette::TEXT)));
        }
    });
}

/// The window's points to one of the interface's, which lays itself out in at least 1024 by 640.
pub(super) fn zoom() -> f32 {
    let fit = (screen_width() / 1024.0).min(screen_height() / 640.0);
    // In steps, since each size draws its letters anew.
    ((fit.min(1.0).max(fit / 1.125) * 16.0).floor() / 16.0).max(0.25)
}

pub(super) fn fit_to_window(context: &Context) {
    context.set_pixels_per_point(zoom() * screen_dpi_scale());
}

pub(super) fn frame() -> egui::Frame {
    let edge = Stroke::new(1.0_f32, colour(palette::mix(palette::PANEL, palette::WALL, 0.7)));
    egui::Frame::new()
        .fill(colour(palette::PANEL.with_alpha(0.96)))
        .stroke(edge)
        .corner_radius(8)
        .inner_margin(20)
}

/// A box of this width in the middle of the window.
pub(super) fn panel<T>(
    context: &Context,
    title: &str,
    width: f32,
    contents: impl FnOnce(&mut Ui) -> T,
) -> T {
    let area = egui::Area::new(egui::Id::new(title)).anchor(Align2::CENTER_CENTER, [0.0, 0.0]);
    area.show(context, |ui| frame().show(ui, |ui| titled(ui, title, width, contents)).inner).inner
}

fn titled<T>(ui: &mut Ui, title: &str, width: f32, contents: impl FnOnce(&mut Ui) -> T) -> T {
    ui.set_width(width);
    ui.vertical_centered(|ui| {
        ui.heading(RichText::new(title.to_uppercase()).color(colour(palette::ACCENT)))
    });
    ui.add_space(4.0);
    contents(ui)
}

/// Shows a message over everything else, and says whether it has been dismissed.
pub(super) fn dialog(context: &Context, title: &str, text: &str) -> bool {
    let response = egui::Modal::new("dialog".into()).frame(frame()).show(context, |ui| {
        titled(ui, title, 520.0, |ui| {
            ui.label(text);
            default_choice(wide_button(ui, "OK")).clicked()
        })
    });
    response.inner || response.should_close()
}

/// An error as a sentence.
pub(super) fn sentence(error: impl ToString) -> String {
    let mut text = error.to_string();
    text.get_mut(..1).into_iter().for_each(str::make_ascii_uppercase);
    format!("{}.", text.trim_end_matches('.')).replace("?.", "?")
}

pub(super) fn wide_button(ui: &mut Ui, label: &str) -> Response {
    ui.add_sized([ui.available_width(), 40.0], egui::Button::new(RichText::new(label).size(20.0)))
}

/// Gives a widget the keyboard when nothing has it, so that Enter does the likely thing.
pub(super) fn default_choice(response: Response) -> Response {
    if response.ctx.memory(|memory| memory.focused().is_none()) {
        response.request_focus();
    }
    response
}

pub(super) fn hint(ui: &mut Ui, text: impl Into<String>) {
    ui.label(RichText::new(text).small().color(colour(palette::FAINT)));
}

/// Minutes and seconds.
pub(super) fn clock(ticks: u64) -> String {
    let seconds = ticks.div_ceil(crate::rules::TICK_RATE as u64);
    format!("{}:{:02}", seconds / 60, seconds % 60)
}
