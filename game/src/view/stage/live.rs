//! Taking part in a match: input, pausing, the invite, results and a lost connection.

use super::feed::Feed;
use super::{Exit, name_of, network, scores};
use crate::rules::{Input, World};
use crate::view::Shell;
use crate::view::art::{Ink, Shape, palette};
use crate::view::menu::{Options, open_replay};
use crate::view::ui::{self, Pen, egui};
use macroquad::prelude::*;
use std::time::Duration;
use truestep::Seat;
use truestep::run::Match;
use truestep::session::{Closure, Status};
use truestep::view::Frame;

/// A press that has had no effect after this long was lost, and is made again.
const PRESS_PATIENCE_SECONDS: f64 = 0.7;
/// By then an election would be over, and a short outage too.
const OFFER_ALONE_AFTER: Duration = Duration::from_secs(5);

#[derive(Default)]
pub(super) struct Live {
    feed: Feed,
    is_menu_open: bool,
    options: Option<Options>,
    /// Whether this player's pause was on in the last frame, and when pause may next be pressed.
    pause: (bool, f64),
    held: Input,
    copied_until: f64,
}

impl Live {
    /// `own` is this window's seat, and where on the screen its player is drawn.
    pub(super) fn show(
        &mut self,
        context: &egui::Context,
        shell: &mut Shell,
        game: &Match<World>,
        frame: &Frame<World>,
        own: Option<(Seat, Vec2)>,
    ) -> Option<Exit> {
        let status = game.status();
        if let Status::Ended(result) = &status {
            match result {
                Ok(Closure::HostClosed) => shell.report("The host ended the match.".to_owned()),
                Err(error) => shell.report(ui::sentence(error)),
                Ok(_) => {}
            }
            return Some(Exit::Leave);
        }
        let is_free = !self.feed.is_typing() && self.options.is_none() && !shell.has_dialog();
        self.is_menu_open ^=
            is_free && (is_key_pressed(KeyCode::Escape) || shell.controls.was_pause_pressed());
        self.feed.show(context, shell, game, frame, is_free && !self.is_menu_open);
        show_footnotes(context, game);
        if frame.network.bytes_down > 0 {
            network::show_indicator(
                context,
                &mut shell.canvas,
                &frame.network,
                status == Status::Playing,
            );
        }

        let (verdict, mut wants_rematch) = (scores::verdict(frame), false);
        let is_playing = is_free && !self.is_menu_open;
        let exit = if let Some(options) = &mut self.options {
            let is_done = options.show(context, shell);
            self.options.take_if(|_| is_done);
            None
        } else if let Status::Reconnecting { waited } = status {
            show_outage(context, game, waited)
        } else if self.is_menu_open {
            self.show_menu(context, game, frame)
        } else if let Some(verdict) = &verdict {
            show_results(
                context,
                shell,
                (game, frame),
                verdict,
                own.map(|(seat, _)| (seat, &mut wants_rematch)),
            )
        } else {
            self.show_extras(context, shell, game, frame, is_playing && own.is_some());
            None
        };
        if let Some((seat, origin)) = own {
            let mut input = shell.controls.input(origin);
            input.fire &= !context.is_pointer_over_area() && verdict.is_none();
            input =
                if is_playing { input } else { Input { aim: self.held.aim, ..Input::default() } };
            (input.ready, input.pause) = (
                input.ready || wants_rematch,
                self.should_press_pause(frame.state().paused_by, seat),
            );
            self.send(game, input);
        }
        exit
    }

    fn send(&mut self, game: &Match<World>, input: Input) {
        let buttons = |it: Input| [it.fire, it.dash, it.ready, it.pause];
        if buttons(input).into_iter().zip(buttons(self.held)).any(|(now, before)| now && !before) {
            game.tap(0, input);
        }
        game.hold(0, input);
        self.held = input;
    }

    /// The match is paused for as long as this player's menu is open, or the rules allow.
    fn should_press_pause(&mut self, paused_by: Option<Seat>, own: Seat) -> bool {
        let is_mine = paused_by == Some(own);
        if self.pause.0 != is_mine {
            self.is_menu_open &= is_mine;
            self.pause = (is_mine, 0.0);
        }
        let is_due = self.is_menu_open != is_mine
            && paused_by.is_none_or(|_| is_mine)
            && get_time() >= self.pause.1;
        if is_due {
            self.pause.1 = get_time() + PRESS_PATIENCE_SECONDS;
        }
        is_due
    }

    /// What shows while nothing else does: the scores, the invite, a wait, and the crosshair.
    fn show_extras(
        &mut self,
        context: &egui::Context,
        shell: &mut Shell,
        game: &Match<World>,
        frame: &Frame<World>,
        is_aiming: bool,
    ) {
        if shell.controls.is_down(&shell.controls.keys.scores) && !self.feed.is_typing() {
            ui::panel(context, "Scores", 580.0, |ui| {
                scores::table(ui, frame, frame.state(), false)
            });
        }
        if frame.state().round == 0 {
            egui::Area::new("invite".into())
                .anchor(egui::Align2::CENTER_BOTTOM, [0.0, -8.0])
                .show(context, |ui| self.invite_row(ui, game));
        }
        if !frame.waiting_for.is_empty() {
            let names: Vec<_> =
                frame.waiting_for.iter().map(|&seat| name_of(frame, seat)).collect();
            Pen::new(context).announce(
                vec2(context.screen_rect().center().x, 64.0),
                "",
                &format!("Waiting for {}", names.join(", ")),
                palette::WARNING,
            );
        }
        if !self.feed.is_typing() {
            // Or Tab would move the keyboard to a button, and Space press it.
            context.memory_mut(|memory| memory.stop_text_input());
        }
        if is_aiming && !context.is_pointer_over_area() {
            context.set_cursor_icon(egui::CursorIcon::None);
            let (pointer, ink) =
                (Vec2::from(mouse_position()) / ui::zoom(), Ink::flat(palette::TEXT));
            shell.canvas.shape(Shape::Disc, pointer, 1.8, 0.0, ink);
            [Vec2::X, Vec2::Y, -Vec2::X, -Vec2::Y].into_iter().for_each(|arm| {
                shell.canvas.line(pointer + arm * 6.0, pointer + arm * 13.0, 2.0, ink)
            });
        }
    }

    fn invite_row(&mut self, ui: &mut egui::Ui, game: &Match<World>) {
        let Some(invite) = game.invite().cloned().or_else(|| game.room_invite()) else { return };
        ui.horizontal(|ui| {
            if ui
                .add_sized(
                    [130.0, 32.0],
                    egui::Button::new(if get_time() < self.copied_until {
                        "Copied"
                    } else {
                        "Copy invite"
                    }),
                )
                .clicked()
            {
                ui.ctx().copy_text(invite.to_string());
                self.copied_until = get_time() + 2.0;
            }
            let reach = match &invite.room {
                Some(room) => format!("Anyone who has it can join the room {room}."),
                None => format!("For the internet, forward UDP port {}.", invite.port),
            };
            ui::hint(
                ui,
                format!(
                    "{}  {}\n{reach}",
                    invite.address(),
                    invite.code.as_ref().map_or_default(|code| format!("code {code}"))
                ),
            );
        });
    }

    fn show_menu(
        &mut self,
        context: &egui::Context,
        game: &Match<World>,
        frame: &Frame<World>,
    ) -> Option<Exit> {
        ui::panel(
            context,
            if frame.state().paused_by.is_some() { "Paused" } else { "Menu" },
            580.0,
            |ui| {
                scores::table(ui, frame, frame.state(), game.invite().is_some())
                    .map(|peer| game.kick(peer));
                self.invite_row(ui, game);
                ui.columns_const(|[resume, options, leave]| {
                    self.is_menu_open =
                        !ui::default_choice(ui::wide_button(resume, "Resume")).clicked();
                    self.options =
                        ui::wide_button(options, "Options").clicked().then(Options::default);
                    ui::wide_button(leave, "Leave").clicked().then_some(Exit::Leave)
                })
            },
        )
    }
}

/// In the bottom right corner: the room's name, and why the match is not being recorded.
fn show_footnotes(context: &egui::Context, game: &Match<World>) {
    let room = game.room_invite().and_then(|invite| invite.room);
    let lines = [
        room.map(|room| (format!("Room {room}"), palette::FAINT)),
        game.recording_problem().map(|why| (format!("Not recording: {why}"), palette::WARNING)),
    ];
    let mut corner = Vec2::from(<[f32; 2]>::from(context.screen_rect().max)) - vec2(14.0, 12.0);
    for (text, colour) in lines.into_iter().flatten() {
        let font = egui::FontId::proportional(15.0);
        Pen::new(context).write(corner, egui::Align2::RIGHT_BOTTOM, &text, font, colour);
        corner.y -= 20.0;
    }
}

fn show_outage(context: &egui::Context, game: &Match<World>, waited: Duration) -> Option<Exit> {
    ui::panel(context, "Reconnecting", 480.0, |ui| {
        ui.label(format!("The host has been silent for {} s. Your seat is held while the game looks for it, or for a new host.", waited.as_secs() + 1));
        if waited >= OFFER_ALONE_AFTER
            && ui::wide_button(ui, "Continue alone, as a new match").clicked()
        {
            game.continue_alone();
        }
        ui::wide_button(ui, "Leave").clicked().then_some(Exit::Leave)
    })
}

fn show_results(
    context: &egui::Context,
    shell: &mut Shell,
    (game, frame): (&Match<World>, &Frame<World>),
    verdict: &str,
    own: Option<(Seat, &mut bool)>,
) -> Option<Exit> {
    let world = frame.final_state();
    let (is_watching, is_leaving) = ui::panel(context, verdict, 580.0, |ui| {
        scores::table(ui, frame, world, false);
        world.ticks_left(&frame.rules).into_iter().for_each(|left| {
            ui::hint(
                ui,
                format!(
                    "Back to the lobby in {}. Watching the replay leaves the match.",
                    ui::clock(left.into())
                ),
            )
        });
        ui.columns_const(|[again, watch, leave]| {
            if let Some((seat, wants_rematch)) = own {
                *wants_rematch = ui::wide_button(
                    again,
                    if frame.state().players[seat.index()].is_ready {
                        "Ready ✔"
                    } else {
                        "Play again"
                    },
                )
                .clicked();
            }
            (
                ui::wide_button(watch, "Watch replay").clicked(),
                ui::wide_button(leave, "Leave").clicked(),
            )
        })
    });
    if !is_watching {
        return is_leaving.then_some(Exit::Leave);
    }
    let replay = game
        .finish()
        .replays
        .pop()
        .ok_or("This match was not recorded.".to_owned())
        .and_then(|path| open_replay(&path));
    Some(replay.map_err(|problem| shell.report(problem)).map_or(Exit::Leave, Exit::Watch))
}
