//! Chat, and notices of who came and went.

use crate::chat::Chat;
use crate::rules::World;
use crate::view::Shell;
use crate::view::art::palette;
use crate::view::ui::{self, egui};
use macroquad::prelude::*;
use std::collections::VecDeque;
use std::sync::Arc;
use truestep::run::Match;
use truestep::session::To;
use truestep::view::Frame;
use truestep::{Member, Roster};

const MAX_LINES: usize = 8;
const LINE_SECONDS: f64 = 10.0;

#[derive(Default)]
pub(super) struct Feed {
    lines: VecDeque<Line>,
    roster: Option<Arc<Roster>>,
    /// What is being typed.
    draft: Option<String>,
}

struct Line {
    name: String,
    colour: Color,
    text: String,
    is_chat: bool,
    came_at: f64,
}

impl Feed {
    pub(super) fn is_typing(&self) -> bool {
        self.draft.is_some()
    }

    fn add(&mut self, who: &Member, text: &str, is_chat: bool) {
        self.lines.retain_back(MAX_LINES - 1);
        let colour = who.seat.map_or(palette::FAINT, |seat| palette::of_seat(seat).0);
        self.lines.push_back(Line {
            name: who.name.to_string(),
            colour,
            text: text.to_owned(),
            is_chat,
            came_at: get_time(),
        });
    }

    fn note_changes(&mut self, old: &Roster, new: &Roster) {
        let find = |roster: &Roster, who: &Member| {
            roster.members().iter().find(|it| it.peer == who.peer && it.name == who.name).cloned()
        };
        old.members()
            .iter()
            .filter(|who| find(new, who).is_none())
            .for_each(|who| self.add(who, "left", false));
        for who in new.members() {
            match find(old, who) {
                None => self.add(who, "joined", false),
                Some(was) if was.connected != who.connected => self.add(
                    who,
                    if who.connected { "is back" } else { "lost the connection" },
                    false,
                ),
                Some(_) => {}
            }
        }
        new.members()
            .iter()
            .find(|who| who.peer == new.host() && old.host() != new.host())
            .into_iter()
            .for_each(|who| self.add(who, "is now the host", false));
    }

    pub(super) fn show(
        &mut self,
        context: &egui::Context,
        shell: &mut Shell,
        game: &Match<World>,
        frame: &Frame<World>,
        may_open: bool,
    ) {
        if let Some(old) =
            self.roster.replace(frame.roster.clone()).filter(|old| *old != frame.roster)
        {
            self.note_changes(&old, &frame.roster);
        }
        for (peer, chat) in
            game.take_messages::<Chat>().into_iter().filter(|(_, chat)| chat.is_acceptable())
        {
            shell.glyphs.need(context, &chat.0);
            frame
                .roster
                .members()
                .iter()
                .find(|who| who.peer == peer)
                .into_iter()
                .for_each(|who| self.add(who, &chat.0, true));
        }
        let area = egui::Area::new("feed".into())
            .anchor(egui::Align2::LEFT_BOTTOM, [14.0, -12.0])
            .interactable(self.is_typing());
        area.show(context, |ui| {
            ui.set_width(440.0);
            ui.spacing_mut().item_spacing = [6.0, 2.0].into();
            ui.spacing_mut().interact_size.y = 20.0;
            for line in self
                .lines
                .iter()
                .filter(|line| self.is_typing() || get_time() < line.came_at + LINE_SECONDS)
            {
                let text = |text: &str, colour| {
                    egui::RichText::new(text)
                        .size(16.0)
                        .color(ui::colour(colour))
                        .background_color(ui::colour(palette::VOID.with_alpha(0.6)))
                };
                ui.horizontal_wrapped(|ui| {
                    ui.label(text(
                        &format!("{}{}", line.name, if line.is_chat { ":" } else { "" }),
                        line.colour,
                    ));
                    ui.label(text(
                        &line.text,
                        if line.is_chat { palette::TEXT } else { palette::FAINT },
                    ));
                });
            }
            if let Some(draft) = &mut self.draft {
                ui.add(
                    egui::TextEdit::singleline(draft)
                        .char_limit(Chat::MAX_CHARS)
                        .desired_width(440.0)
                        .margin(6.0),
                )
                .request_focus();
            }
        });
        if !self.is_typing() {
            self.draft = (may_open && shell.controls.was_pressed(&shell.controls.keys.chat))
                .then(String::new);
        } else if is_key_pressed(KeyCode::Escape) {
            self.draft = None;
        } else if let Some(draft) = self
            .draft
            .take_if(|_| is_key_pressed(KeyCode::Enter) || is_key_pressed(KeyCode::KpEnter))
        {
            let chat = Chat(draft.replace(char::is_control, " ").trim().to_owned());
            // One that cannot go now stays in the field.
            self.draft =
                (chat.is_acceptable() && game.send(To::All, &chat).is_err()).then_some(draft);
        }
    }
}
