//! The window. It reads frames and writes inputs, and is the game's only place for floats.
//!
//! ```text
//! stage ─► menu ─► scene ─► art                   what is on screen
//!   └───────┴────► shell ─► controls, sound, ui   what it is made with
//! ```
#![expect(
    clippy::disallowed_types,
    clippy::float_arithmetic,
    reason = "nothing here reaches a state"
)]

mod art;
mod controls;
mod menu;
mod scene;
mod shell;
mod sound;
mod stage;
mod ui;

use crate::rules::World;
use crate::settings::Store;
use art::Canvas;
use controls::Positions;
use macroquad::prelude::*;
use menu::{Choice, Menu};
use shell::Shell;
use stage::{Exit, Show};
use std::time::{Duration, Instant};
use truestep::tools::{Stage, is_interrupted};

const TITLE: &str = "Holdout";
/// Where nothing waits for the display, drawing faster than this only starves the match.
const SHORTEST_FRAME: Duration = Duration::from_micros(4000);

enum Screen {
    Menu(Box<Menu>),
    Stage(Box<Show>),
}

/// Opens the window at the menu.
pub(crate) fn show_menu() {
    open(None);
}

/// Opens the window on a match or a replay, and closes it when that is left.
pub(crate) fn show_stage(stage: Stage<World>) {
    open(Some(stage));
}

fn open(stage: Option<Stage<World>>) {
    let (settings, problem) = Store::open();
    let (positions, title) = Positions::connect(TITLE).unzip();
    let window = Conf {
        window_title: title.unwrap_or_else(|| TITLE.to_owned()),
        window_width: 1280,
        window_height: 720,
        high_dpi: true,
        icon: Some(art::icon()),
        ..Conf::default()
    };
    let (draw_call_vertex_capacity, draw_call_index_capacity) =
        (4 * Canvas::BATCH_QUADS + 4, 6 * Canvas::BATCH_QUADS + 6);
    let config = macroquad::conf::Conf {
        miniquad_conf: window,
        draw_call_vertex_capacity,
        draw_call_index_capacity,
        ..Default::default()
    };
    macroquad::Window::from_config(config, async {
        let mut shell = Shell::new(settings, positions);
        problem.into_iter().for_each(|problem| shell.report(problem));
        run(&mut shell, stage).await;
        shell.settings.save().unwrap_or_else(|problem| tracing::warn!("{problem}"));
    });
}

async fn run(shell: &mut Shell, stage: Option<Stage<World>>) {
    // So that the match is left, and its replay closed, before the process ends.
    prevent_quit();
    let has_menu = stage.is_none();
    let mut screen = stage.map_or_else(
        || Screen::Menu(Menu::new(shell).into()),
        |stage| Screen::Stage(Show::new(stage).into()),
    );
    let mut drawn_at = Instant::now();
    while !is_quit_requested() && !is_interrupted() {
        shell.begin_frame();
        let next = match &mut screen {
            Screen::Menu(menu) => {
                menu.draw(shell);
                match shell.interact(|context, shell| menu.show(context, shell)) {
                    Some(Choice::Show(stage)) => Some(Screen::Stage(Show::new(stage).into())),
                    Some(Choice::Quit) => break,
                    None => None,
                }
            }
            Screen::Stage(show) => {
                show.draw(shell);
                match shell.interact(|context, shell| show.show(context, shell)) {
                    Some(Exit::Watch(replay)) => Some(Screen::Stage(Show::new(replay).into())),
                    Some(Exit::Leave) if !has_menu => break,
                    Some(Exit::Leave) => Some(Screen::Menu(Menu::new(shell).into())),
                    None => None,
                }
            }
        };
        if let Some(next) = next {
            screen = next;
            shell.settings.save().unwrap_or_else(|problem| shell.report(problem));
        }
        std::thread::sleep(SHORTEST_FRAME.saturating_sub(drawn_at.elapsed()));
        drawn_at = Instant::now();
        next_frame().await;
    }
}
