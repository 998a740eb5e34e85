//! What every screen shares: the canvas, the devices, the settings and the dialog.

use super::art::Canvas;
use super::controls::Controls;
use super::sound::Sound;
use super::ui::{self, Glyphs, egui};
use crate::settings::Store;
use macroquad::prelude::*;
use std::collections::VecDeque;

pub(super) struct Shell {
    pub(super) canvas: Canvas,
    pub(super) controls: Controls,
    pub(super) sound: Sound,
    pub(super) glyphs: Glyphs,
    pub(super) settings: Store,
    problems: VecDeque<String>,
    is_fullscreen: bool,
}

impl Shell {
    pub(super) fn new(settings: Store) -> Self {
        egui_macroquad::cfg(ui::apply_theme);
        let (controls, glyphs, problems) = Default::default();
        Self {
            canvas: Canvas::new(),
            controls,
            sound: Sound::open(),
            glyphs,
            settings,
            problems,
            is_fullscreen: false,
        }
    }

    /// Shows a failure in a dialog.
    pub(super) fn report(&mut self, problem: String) {
        self.problems.push_back(problem);
    }

    pub(super) fn has_dialog(&self) -> bool {
        !self.problems.is_empty()
    }

    pub(super) fn begin_frame(&mut self) {
        self.controls.poll();
        // The library keeps typed characters until they are read, and the interface has its own.
        while get_char_pressed().is_some() {}
        let wanted = &mut self.settings.current.fullscreen;
        *wanted ^= is_key_pressed(KeyCode::F11);
        if std::mem::replace(&mut self.is_fullscreen, *wanted) != *wanted {
            set_fullscreen(*wanted);
        }
    }

    /// Runs a screen's interface, and draws it over the canvas.
    pub(super) fn interact<T>(
        &mut self,
        mut screen: impl FnMut(&egui::Context, &mut Self) -> Option<T>,
    ) -> Option<T> {
        let mut result = None;
        egui_macroquad::cfg(ui::fit_to_window);
        egui_macroquad::ui(|context| {
            context.input_mut(|input| input.events.retain(|event| !is_shortcut_letter(event)));
            for event in context.input(|input| input.events.clone()) {
                if let egui::Event::Text(typed) = event {
                    self.glyphs.need(context, &typed);
                }
            }
            let had_dialog = self.has_dialog();
            result = screen(context, self);
            if let Some(problem) = self.problems.front().filter(|_| had_dialog) {
                self.glyphs.need(context, problem);
                if ui::dialog(context, "Holdout", problem) {
                    self.problems.pop_front();
                }
            }
            self.glyphs.install(context, get_time());
        });
        self.canvas.flush();
        egui_macroquad::draw();
        result
    }
}

/// On X11 the letter of Ctrl+V also arrives as typed text, and would spoil every paste.
fn is_shortcut_letter(event: &egui::Event) -> bool {
    let is_held =
        |keys: [KeyCode; 2]| keys.into_iter().any(|key| is_key_down(key) || is_key_released(key));
    let is_letter = matches!(event, egui::Event::Text(text) if matches!(text.as_bytes(), [letter] if letter.is_ascii_alphabetic()));
    is_letter && is_held([KeyCode::LeftControl, KeyCode::RightControl])
}
