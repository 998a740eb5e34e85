//! The screens outside a match.

mod home;
mod host;
mod join;
mod options;
mod replays;

pub(super) use options::Options;
pub(super) use replays::open_replay;

use super::Shell;
use super::art::{Ink, draw_logo, palette};
use super::scene::Scene;
use super::ui::{self, egui};
use crate::rules::World;
use egui::{Context, Ui};
use macroquad::prelude::*;
use truestep::tools::{Game, Stage};
use truestep::view::Playback;
use truestep::{Mode, Name, Tick};

/// Where the match behind the menu starts: late enough to be lively.
const BACKDROP_TICK: Tick = Tick(60 * 150);

pub(super) struct Menu {
    page: Page,
    /// As typed, so it may not be a name yet.
    name: String,
    backdrop: Option<Playback<World>>,
    scene: Scene,
}

enum Page {
    Home,
    Host(host::Form),
    Join(Box<join::Form>),
    Replays(replays::List),
    Options(Options),
}

/// What the user has decided on.
pub(super) enum Choice {
    Show(Stage<World>),
    Quit,
}

/// What a page asks for, or the message of a dialog.
type Outcome = Result<Option<Step>, String>;

enum Step {
    Open(Page),
    Choose(Choice),
}

impl Menu {
    pub(super) fn new(shell: &Shell) -> Self {
        tracing::debug!("showing the menu");
        let backdrop = World::REPLAYS
            .first()
            .and_then(|&(_, bytes)| Playback::from_bytes(bytes.into(), |_| false).ok());
        Self {
            page: Page::Home,
            name: shell.settings.current.name.to_string(),
            backdrop,
            scene: Scene::default(),
        }
    }

    pub(super) fn draw(&mut self, shell: &mut Shell) {
        clear_background(palette::VOID);
        if let Some(playback) = &mut self.backdrop {
            if playback.is_at_end() || playback.tick() < BACKDROP_TICK {
                playback.seek(BACKDROP_TICK);
            }
            let calm = crate::settings::Settings { shake: false, ..shell.settings.current.clone() };
            self.scene.draw(
                &mut shell.canvas,
                &playback.frame(),
                &playback.take_notices(),
                None,
                &calm,
            );
        }
        shell.canvas.look_at(Vec2::ZERO, ui::zoom());
        let [near, far] = shell.canvas.visible();
        shell.canvas.rectangle(near, far, Ink::flat(palette::VOID.with_alpha(0.62)));
        if matches!(self.page, Page::Home) {
            draw_logo(&mut shell.canvas, vec2(0.0, -238.0), 80.0);
        }
        shell.sound.set_mood(&shell.settings.current, None);
    }

    pub(super) fn show(&mut self, context: &Context, shell: &mut Shell) -> Option<Choice> {
        shell.glyphs.need(context, &self.name);
        let is_leaving = is_key_pressed(KeyCode::Escape) && !shell.has_dialog();
        let outcome = match &mut self.page {
            Page::Options(options) => {
                Ok(options.show(context, shell).then_some(Step::Open(Page::Home)))
            }
            _ if is_leaving => Ok(Some(Step::Open(Page::Home))),
            Page::Home => home::show(context, shell),
            Page::Host(form) => form.show(context, shell, &mut self.name),
            Page::Join(form) => form.show(context, shell, &mut self.name),
            Page::Replays(list) => list.show(context, shell),
        };
        match outcome {
            Ok(Some(Step::Choose(choice))) => return Some(choice),
            Ok(Some(Step::Open(page))) => self.page = page,
            Ok(None) => {}
            Err(problem) => shell.report(problem),
        }
        None
    }
}

/// A row with the name's field. A valid name is remembered as it is typed.
fn name_row(ui: &mut Ui, typed: &mut String, shell: &mut Shell) {
    ui.label("Name");
    ui.add(text_field(typed, "").char_limit(Name::MAX_CHARS));
    typed.parse().into_iter().for_each(|name| shell.settings.current.name = name);
    ui.end_row();
}

fn text_field<'a>(text: &'a mut String, hint: &str) -> egui::TextEdit<'a> {
    let hint = egui::RichText::new(hint).color(ui::colour(palette::FAINT.with_alpha(0.6)));
    egui::TextEdit::singleline(text)
        .hint_text(hint)
        .char_limit(1024)
        .desired_width(f32::INFINITY)
        .margin(6.0)
}

/// A choice of the built-in rule sets, or of a file too, with a line on the one that is chosen.
fn rules_choice(ui: &mut Ui, chosen: &mut String, allows_file: bool) {
    let about = [
        "Ten rounds against enemies, together.",
        "Three minutes against ten thousand.",
        "Everyone for themselves, to 15 kills.",
    ];
    let built_in =
        World::RULE_SETS.iter().position(|(name, _)| name.eq_ignore_ascii_case(chosen.trim()));
    ui.vertical(|ui| {
        ui.horizontal(|ui| {
            for (index, (name, _)) in World::RULE_SETS.iter().enumerate() {
                if ui
                    .selectable_label(
                        built_in == Some(index),
                        ui::sentence(name).trim_end_matches('.'),
                    )
                    .clicked()
                {
                    (*name).clone_into(chosen);
                }
            }
            if allows_file
                && ui.selectable_label(built_in.is_none(), "File").clicked()
                && built_in.is_some()
            {
                chosen.clear();
            }
        });
        match built_in {
            Some(index) => ui::hint(ui, about[index]),
            None => _ = ui.add(text_field(chosen, "The path of a rules file")),
        }
    });
}

fn mode_choice(ui: &mut Ui, chosen: &mut Mode) {
    ui.vertical(|ui| {
        ui.horizontal(|ui| {
            Mode::ALL.into_iter().for_each(|mode| {
                _ = ui.selectable_value(chosen, mode, ui::sentence(mode).trim_end_matches('.'))
            })
        });
        ui::hint(
            ui,
            match chosen {
                Mode::Server => "The usual choice: a bad connection bothers only its owner.",
                Mode::Rollback => "For duels on good connections: nobody has the host's edge.",
                Mode::Lockstep => {
                    "For one building, or slow machines: a delay, and no corrections."
                }
            },
        );
    });
}

/// The two buttons under a form: whether to go back, and whether to go on.
fn back_or(ui: &mut Ui, label: &str) -> (bool, egui::Response) {
    ui.add_space(4.0);
    ui.horizontal(|ui| {
        (
            ui.add_sized([120.0, 40.0], egui::Button::new("Back")).clicked(),
            ui::wide_button(ui, label),
        )
    })
    .inner
}

fn form(ui: &mut Ui, rows: impl FnOnce(&mut Ui)) {
    egui::Grid::new("form").num_columns(2).min_col_width(80.0).spacing([16.0, 12.0]).show(ui, rows);
}
