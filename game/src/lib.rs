//! Holdout: a top-down arena shooter for 1 to 8 players, on the Truestep engine.
//!
//! The program is the product. This library is how its tests and benchmarks reach the game, and
//! may change in any release.

pub mod bots;
#[cfg(feature = "net")]
mod chat;
mod cli;
pub mod rules;
#[cfg(feature = "net")]
mod settings;
mod text;
#[cfg(feature = "window")]
mod view;

/// Runs the command line.
pub fn main() -> std::process::ExitCode {
    let windows = cfg_select! {
        feature = "window" => {
            Some(truestep::tools::Windows { stage: view::show_stage, menu: Some(view::show_menu) })
        }
        _ => None,
    };
    truestep::tools::main_with::<rules::World>(windows)
}
