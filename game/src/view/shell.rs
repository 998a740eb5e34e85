//! What every screen shares: the canvas, the devices, the settings and the dialog.

use super::art::Canvas;
use super::controls::{Controls, Positions};
use super::sound::Sound;
use super::ui::{self, Clipboard, Glyphs, Typing, egui};
use crate::settings::Store;
use macroquad::input::utils::{register_input_subscriber, repeat_all_miniquad_input};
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
    clipboard: Clipboard,
    /// Names this reader of the window library's events.
    subscriber: usize,
    is_input_method_on: bool,
}

impl Shell {
    pub(super) fn new(settings: Store, positions: Option<Positions>) -> Self {
        egui_macroquad::cfg(ui::apply_theme);
        let (clipboard, glyphs, problems) = Default::default();
        Self {
            canvas: Canvas::new(),
            controls: Controls::new(positions),
            sound: Sound::open(),
            glyphs,
            settings,
            problems,
            is_fullscreen: false,
            clipboard,
            subscriber: register_input_subscriber(),
            is_input_method_on: true,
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
        self.controls.poll(&self.settings.current.keys);
        self.sound.keep_open();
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
            self.supply_typing(context);
            let had_dialog = self.has_dialog();
            result = screen(context, self);
            if let Some(problem) = self.problems.front().filter(|_| had_dialog) {
                self.glyphs.need(context, problem);
                if ui::dialog(context, "Holdout", problem) {
                    self.problems.pop_front();
                }
            }
            self.glyphs.install(context, get_time());
            self.serve_requests(context);
        });
        self.canvas.flush();
        egui_macroquad::draw();
        result
    }

    fn supply_typing(&mut self, context: &egui::Context) {
        let mut typing = Typing::new(&self.controls.layout);
        repeat_all_miniquad_input(&mut typing, self.subscriber);
        for event in &mut typing.events {
            if let egui::Event::Paste(text) = event {
                *text = self.clipboard.paste();
            }
            if let egui::Event::Text(text) | egui::Event::Paste(text) = event {
                self.glyphs.need(context, text);
            }
        }
        context.input_mut(|input| {
            input.events.retain(|event| !Typing::replaces(event));
            input.events.extend(typing.events);
        });
    }

    /// Does what the interface asks of the system.
    fn serve_requests(&mut self, context: &egui::Context) {
        for command in context.output_mut(|output| std::mem::take(&mut output.commands)) {
            if let egui::OutputCommand::CopyText(text) = command {
                self.clipboard.copy(text).unwrap_or_else(|problem| self.report(problem));
            }
        }
        // On Windows an input method that is on swallows the keys that move the player.
        let is_typing = context.output(|output| output.ime.is_some());
        if std::mem::replace(&mut self.is_input_method_on, is_typing) != is_typing {
            miniquad::window::set_ime_enabled(is_typing);
        }
    }
}
