//! A match or a replay on screen: the scene, and the interface over it.

mod feed;
mod hud;
mod live;
mod network;
mod scores;
mod top_bar;
mod viewer;

use super::Shell;
use super::art::palette;
use super::scene::Scene;
use super::ui::egui;
use crate::rules::World;
use hud::Hud;
use live::Live;
use macroquad::prelude::*;
use truestep::Seat;
use truestep::tools::Stage;
use truestep::view::Frame;

pub(super) struct Show {
    stage: Stage<World>,
    frame: Option<Frame<World>>,
    scene: Scene,
    hud: Hud,
    live: Live,
    network: network::Overlay,
}

pub(super) enum Exit {
    Leave,
    Watch(Stage<World>),
}

/// What a seat's player is called.
fn name_of(frame: &Frame<World>, seat: Seat) -> String {
    frame
        .roster
        .in_seat(seat)
        .map_or_else(|| format!("Player {}", seat.0 + 1), |member| member.name.to_string())
}

impl Show {
    pub(super) fn new(stage: Stage<World>) -> Self {
        tracing::debug!(
            "showing a {}",
            if matches!(stage, Stage::Live(_)) { "match" } else { "replay" }
        );
        Self {
            stage,
            frame: None,
            scene: Scene::default(),
            hud: Hud::default(),
            live: Live::default(),
            network: Default::default(),
        }
    }

    /// The seat of the person at this window.
    fn own_seat(&self) -> Option<Seat> {
        let Stage::Live(game) = &self.stage else { return None };
        self.frame.as_ref()?.seats.first().copied().filter(|_| game.people() > 0)
    }

    pub(super) fn draw(&mut self, shell: &mut Shell) {
        self.frame = self.stage.frame().or(self.frame.take());
        let (notices, own, settings) =
            (self.stage.take_notices(), self.own_seat(), &shell.settings.current);
        let Some(frame) = &self.frame else { return clear_background(palette::VOID) };
        self.scene.draw(&mut shell.canvas, frame, &notices, own, settings);
        shell.sound.set_mood(settings, Some(frame.state().phase));
        for notice in &notices {
            shell.sound.react(notice, own, self.scene.camera.centre);
            self.hud.react(notice, frame, own);
        }
    }

    pub(super) fn show(&mut self, context: &egui::Context, shell: &mut Shell) -> Option<Exit> {
        let own = self.own_seat();
        let Some(frame) = &self.frame else { return self.stage.is_over().then_some(Exit::Leave) };
        frame
            .roster
            .members()
            .iter()
            .for_each(|member| shell.glyphs.need(context, member.name.as_str()));
        self.hud.show(context, shell, frame, &self.scene, own);
        self.network.show(context, frame);
        match &mut self.stage {
            Stage::Live(game) => {
                let origin = own.map(|seat| {
                    (seat, self.scene.camera.screen_point(self.scene.places[seat.index()]))
                });
                self.live.show(context, shell, game, frame, origin)
            }
            Stage::Replay(playback) => {
                viewer::show(context, shell, playback, frame, &mut self.scene.watched)
            }
        }
    }
}
