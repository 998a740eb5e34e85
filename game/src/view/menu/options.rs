//! Volumes, display and key bindings.

use crate::settings::Keys;
use crate::view::ui::{self, egui};
use crate::view::{Shell, sound};
use macroquad::input::{KeyCode, is_key_pressed};

#[derive(Default)]
pub(in crate::view) struct Options {
    /// The action that gets the next key.
    rebinding: Option<usize>,
    /// The click or key that was bound must not also press the button under it.
    is_settling: bool,
}

impl Options {
    /// Says whether the user is done.
    pub(in crate::view) fn show(&mut self, context: &egui::Context, shell: &mut Shell) -> bool {
        let is_escaping = is_key_pressed(KeyCode::Escape)
            && !shell.has_dialog()
            && self.rebinding.take().is_none();
        let (settings, mut keys) = (&mut shell.settings.current, shell.controls.keys.clone());
        let bound = keys.actions();
        if let Some((index, key)) = self.rebinding.zip(shell.controls.any_pressed()) {
            // An action that had this key gets the old one, so none is ever left without.
            let (stored, old) = (settings.keys.actions(), bound[index].1.clone());
            for (nth, ((_, stored), (_, bound))) in stored.into_iter().zip(&bound).enumerate() {
                if nth == index {
                    *stored = key.clone();
                } else if *bound == key {
                    *stored = old.clone();
                }
            }
            (self.rebinding, self.is_settling) = (None, true);
        }
        let is_deaf = self.is_settling;
        self.is_settling &= context.input(|input| input.pointer.any_down());
        let is_done = ui::panel(context, "Options", 560.0, |ui| {
            ui.spacing_mut().item_spacing.y = 6.0;
            ui.add_enabled_ui(sound::HAS_SOUND, |ui| {
                ui.add(egui::Slider::new(&mut settings.effects_volume, 0..=100).text("Effects"));
                ui.add(egui::Slider::new(&mut settings.music_volume, 0..=100).text(
                    if sound::HAS_SOUND { "Music" } else { "Music (this build has no sound)" },
                ));
            });
            ui.horizontal(|ui| {
                (
                    ui.checkbox(&mut settings.fullscreen, "Full screen (F11)"),
                    ui.checkbox(&mut settings.shake, "Camera shake"),
                )
            });
            ui.checkbox(
                &mut settings.predict_teammates,
                "Predict teammates in server mode: fresher, but jumpier",
            );
            ui.separator();
            egui::Grid::new("keys").min_col_width(70.0).spacing([24.0, 6.0]).show(ui, |ui| {
                for (index, (label, key)) in bound.into_iter().enumerate() {
                    ui.label(label);
                    let name = shell.controls.layout.label(key);
                    shell.glyphs.need(context, &name);
                    let text = if self.rebinding == Some(index) { "Press a key" } else { &name };
                    if ui
                        .add_sized(
                            [160.0, 30.0],
                            egui::Button::new(text).selected(self.rebinding == Some(index)),
                        )
                        .clicked()
                        && !is_deaf
                    {
                        self.rebinding = Some(index);
                    }
                    if index % 2 == 1 {
                        ui.end_row();
                    }
                }
            });
            ui::hint(ui, "The arrows also move, and Esc also pauses. F3 shows the network.");
            ui.horizontal(|ui| {
                if ui.add_sized([160.0, 40.0], egui::Button::new("Reset keys")).clicked() {
                    settings.keys = Keys::default();
                }
                ui::wide_button(ui, "Done").clicked()
            })
            .inner
        });
        is_done && !is_deaf || is_escaping
    }
}
