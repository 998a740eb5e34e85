//! Joining a match, or opening a room on a server.

use super::host::{optional, port};
use super::{
    Choice, Outcome, Page, Step, back_or, form, mode_choice, name_row, rules_choice, text_field,
};
use crate::rules::World;
use crate::view::Shell;
use crate::view::ui::{self, egui};
use std::thread::JoinHandle;
use truestep::net::{Code, Invite, RoomName};
use truestep::run::{Match, StartError};
use truestep::session::{RoomChoice, Status};
use truestep::tools::{Stage, setup};
use truestep::{Mode, Name};

#[derive(Default)]
pub(super) struct Form {
    invite: String,
    port: String,
    code: String,
    is_spectating: bool,
    /// The rule set and mode of a room to open.
    room: Option<(String, Mode)>,
    attempt: Option<(Invite, Attempt)>,
}

enum Attempt {
    /// Looking a name up can take seconds, so it has a thread.
    Resolving(JoinHandle<Result<Match<World>, StartError>>),
    Joining(Match<World>),
}

impl Form {
    pub(super) fn new(invite: &str) -> Self {
        Self { invite: invite.to_owned(), ..Self::default() }
    }

    pub(super) fn show(
        &mut self,
        context: &egui::Context,
        shell: &mut Shell,
        name: &mut String,
    ) -> Outcome {
        if let Some((invite, attempt)) = self.attempt.take() {
            return self.wait(context, invite, attempt);
        }
        let mut is_entered = false;
        let (is_back, join) = ui::panel(context, "Join a match", 600.0, |ui| {
            form(ui, |ui| {
                name_row(ui, name, shell);
                ui.label("Invite");
                let mut field =
                    text_field(&mut self.invite, "Paste an invite, or type an address").show(ui);
                is_entered = field.response.lost_focus()
                    && ui.input(|input| input.key_pressed(egui::Key::Enter));
                if !shell.has_dialog() && ui::default_choice(field.response.clone()).gained_focus()
                {
                    // Selected, so that a paste replaces the last address.
                    field.state.cursor.set_char_range(Some(egui::text::CCursorRange::two(
                        egui::text::CCursor::new(0),
                        field.galley.end().ccursor,
                    )));
                    field.state.store(context, field.response.id);
                }
                ui.end_row();
                for (label, text) in [("Port", &mut self.port), ("Code", &mut self.code)] {
                    ui.label(label);
                    ui.add(text_field(text, "If the invite lacks it"));
                    ui.end_row();
                }
            });
            let mut opens_room = self.room.is_some();
            ui.horizontal(|ui| {
                (
                    ui.checkbox(&mut self.is_spectating, "Only watch"),
                    ui.checkbox(&mut opens_room, "Open a new room on this server"),
                )
            });
            self.room = opens_room
                .then(|| self.room.take().unwrap_or_else(|| ("coop".to_owned(), Mode::default())));
            if let Some((rules, mode)) = &mut self.room {
                rules_choice(ui, rules, false);
                mode_choice(ui, mode);
            }
            back_or(ui, "Join")
        });
        if join.clicked() || is_entered {
            self.start(shell, name)?;
        }
        Ok(is_back.then_some(Step::Open(Page::Home)))
    }

    fn start(&mut self, shell: &mut Shell, name: &str) -> Result<(), String> {
        let (name, mut invite) = (
            name.parse::<Name>().map_err(ui::sentence)?,
            self.invite.parse::<Invite>().map_err(ui::sentence)?,
        );
        invite.port = port(&self.port)?.unwrap_or(invite.port);
        invite.code = optional::<Code>(&self.code, ui::sentence)?.or(invite.code);
        let mut room = RoomChoice::default();
        room.must_exist = self.room.is_none();
        if let Some((rules, mode)) = &self.room {
            (invite.room, room.rule_set, room.mode) =
                (Some(RoomName::generate()), rules.parse().ok(), Some(*mode));
        }
        let mut setup = setup::<World>(&[], 0);
        if self.is_spectating {
            setup.add_spectator(name)
        } else {
            setup.add_player(name)
        }
        shell.settings.current.address = invite.address();
        let destination = invite.clone();
        self.attempt = Some((
            invite,
            Attempt::Resolving(std::thread::spawn(move || Match::join(&destination, room, setup))),
        ));
        Ok(())
    }

    fn wait(&mut self, context: &egui::Context, invite: Invite, attempt: Attempt) -> Outcome {
        let failure = |error: &dyn std::fmt::Display| {
            ui::sentence(format!("cannot join {}: {error}", invite.address()))
        };
        let attempt = match attempt {
            Attempt::Resolving(thread) if thread.is_finished() => Attempt::Joining(
                thread
                    .join()
                    .map_err(|_| failure(&"it crashed"))?
                    .map_err(|error| failure(&error))?,
            ),
            Attempt::Joining(game) => match game.status() {
                Status::Joining => Attempt::Joining(game),
                Status::Ended(Err(error)) => return Err(failure(&error)),
                _ => return Ok(Some(Step::Choose(Choice::Show(Stage::Live(game))))),
            },
            resolving @ Attempt::Resolving(_) => resolving,
        };
        let is_cancelled = ui::panel(context, "Joining", 420.0, |ui| {
            ui.horizontal(|ui| (ui.spinner(), ui.label(invite.address())));
            ui::wide_button(ui, "Cancel").clicked()
        });
        self.attempt = (!is_cancelled).then_some((invite, attempt));
        Ok(None)
    }
}
