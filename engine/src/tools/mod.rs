//! A command line for any game: `play`, `host`, `join`, `serve`, `watch`, `verify`, `inspect`,
//! `diff`, `clip`, `sim` and more. Implement [`Game`], and call [`main`].

mod files;
#[cfg(feature = "tools")]
mod live;
mod log;
mod output;
mod replays;
mod self_test;
mod stage;

#[cfg(feature = "tools")]
pub use live::{invitation, random_seed, setup};
pub use stage::{Stage, is_interrupted};

use crate::sim::{Controller, Name, RandomInputs, Simulation};
use crate::state::State;
use anyhow::{Context, anyhow};
use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};
use output::{Exit, Output};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::process::ExitCode;

/// What the command line needs to know of a game. Everything has a default.
pub trait Game: Simulation {
    /// One line that opens the help.
    const ABOUT: &'static str = "A game on the Truestep engine";
    /// The built-in rule sets, each a lower-case name and its text. The first is the default.
    const RULE_SETS: &'static [(&'static str, &'static str)] = &[("default", "")];
    /// How many people the window has controls for, with `--local-players`.
    const LOCAL_PLAYERS: usize = 1;
    /// The replays that `verify` checks when given none, each a name and its bytes.
    const REPLAYS: &'static [(&'static str, &'static [u8])] = &[];

    /// Reads a built-in rule set, or the file given to `--rules`. The default is all zeros.
    ///
    /// Only new matches come this way, so it may refuse rules that old replays still hold.
    fn parse_rules(text: &str) -> Result<Self::Rules, String> {
        text.is_empty().then(State::zero).ok_or_else(|| "this game reads no rules files".to_owned())
    }

    /// Changes the rules for a match that nobody can join: to skip a lobby, say.
    fn adapt_for_offline(_rules: &mut Self::Rules) {}

    /// A player for `--headless`, `--bots` and `sim`. The same seed must give the same play.
    fn bot(seed: u64) -> Box<dyn Controller<Self>> {
        Box::new(RandomInputs::new(seed))
    }

    /// What the user is called without `--name`.
    fn player_name() -> Name {
        Name::default()
    }

    /// Whether an event gets a mark on a replay's timeline.
    fn is_mark(_event: &Self::Event) -> bool {
        false
    }

    /// The game's message types.
    #[cfg(feature = "net")]
    fn messages() -> crate::session::Catalog {
        crate::session::Catalog::default()
    }
}

/// What opens a game's window. Each returns when the window has closed.
pub struct Windows<G: Game> {
    /// Shows a match or a replay.
    pub stage: fn(Stage<G>),
    /// Shows a menu, when no command is given. Without one, that means `play`.
    pub menu: Option<fn()>,
}

/// Runs the command line. `window` shows a match or a replay until [`Stage::is_over`].
pub fn main<G: Game>(window: fn(Stage<G>)) -> ExitCode {
    main_with(Some(Windows { stage: window, menu: None }))
}

/// Runs the command line of a game that has a menu, or of a build that has no window.
pub fn main_with<G: Game>(windows: Option<Windows<G>>) -> ExitCode {
    let mut command = command::<G>();
    let matches = command.try_get_matches_from_mut(std::env::args_os());
    let cli = match matches.and_then(|matches| Cli::from_arg_matches(&matches)) {
        Ok(cli) => cli,
        Err(help_or_error) => return output::print_usage(&help_or_error).into(),
    };
    let output = Output::start(&cli.output);
    let run = || match cli.command {
        Some(Command::Replays(command)) => command.run::<G>(&output, windows),
        #[cfg(feature = "tools")]
        Some(Command::Live(command)) => command.run::<G>(&output, windows),
        Some(Command::Rules { name }) => {
            built_in::<G>(name.as_deref().unwrap_or(G::RULE_SETS[0].0)).map(|(name, text)| {
                output.finish(text.trim_end(), serde_json::json!({ "name": name, "text": text }))
            })
        }
        Some(Command::Completions { shell }) => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut command, G::NAME, &mut script);
            let script = String::from_utf8_lossy_owned(script);
            Ok(output.finish(&script, serde_json::json!({ "script": script })))
        }
        None => open_default(&output, windows),
    };
    let result = catch_unwind(AssertUnwindSafe(run)).unwrap_or_else(|_| {
        Err(anyhow!("the program crashed. Please report it, with the message above"))
    });
    let exit = result.unwrap_or_else(|error| output.fail(&error));
    output.close(exit).into()
}

fn open_default<G: Game>(output: &Output, windows: Option<Windows<G>>) -> anyhow::Result<Exit> {
    match stage::require(windows)? {
        Windows { menu: Some(menu), .. } => {
            log::stop_blocking();
            stage::open(menu).map(|()| output.finish("", serde_json::json!({})))
        }
        #[cfg(feature = "tools")]
        windows => live::Command::parse_from([G::NAME, "play"]).run(output, Some(windows)),
        #[cfg(not(feature = "tools"))]
        _ => Err(anyhow!("this build only reads replays. See --help")),
    }
}

#[derive(Parser)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    output: output::Flags,
}

#[derive(Subcommand)]
enum Command {
    #[cfg(feature = "tools")]
    #[command(flatten)]
    Live(Box<live::Command>),
    #[command(flatten)]
    Replays(replays::Command),
    /// Print a built-in rule set, to copy and change
    #[command(after_help = "rules > mine.toml")]
    Rules {
        /// Its name
        name: Option<String>,
    },
    /// Print a shell's completion script
    #[command(after_help = "completions bash > ~/.local/share/bash-completion/completions/GAME")]
    Completions {
        #[arg(ignore_case = true)]
        shell: clap_complete::Shell,
    },
}

/// The parser, with the game's name in its examples and in the server's environment variables.
fn command<G: Game>() -> clap::Command {
    let variable = |flag: &str| format!("{}_{flag}", G::NAME).to_uppercase().replace('-', "_");
    let with_variable = |arg: clap::Arg| {
        let name = arg.get_long().map(variable);
        name.into_iter().fold(arg, |arg, name| arg.env(name).hide_env_values(true))
    };
    let root = Cli::command().name(G::NAME).about(G::ABOUT).long_about(None).version(format!(
        "{} ({})",
        G::VERSION,
        crate::replay::Platform::current()
    ));
    root.mut_arg("log_format", with_variable).mut_subcommands(|command| {
        let example =
            command.get_after_help().map_or_default(ToString::to_string).replace("GAME", G::NAME);
        let command = command.after_help(format!("Example:\n  {} {example}", G::NAME));
        if command.get_name() == "serve" { command.mut_args(with_variable) } else { command }
    })
}

fn built_in<G: Game>(name: &str) -> anyhow::Result<(&'static str, &'static str)> {
    G::RULE_SETS
        .iter()
        .copied()
        .find(|(known, _)| known.eq_ignore_ascii_case(name.trim()))
        .with_context(|| {
            let names: Vec<_> = G::RULE_SETS.iter().map(|(name, _)| *name).collect();
            format!(
                "there is no rule set called {name:?}. The built-in ones are {}",
                names.join(", ")
            )
        })
}

/// Rules that cannot be used, with the reason and the remedy.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct RulesError(String);

/// A built-in rule set by its name, or else a rules file by its path: its title, and its rules.
pub fn load_rules<G: Game>(name_or_path: &str) -> Result<(String, G::Rules), RulesError> {
    load_rules_at::<G>(Path::new(name_or_path))
}

fn load_rules_at<G: Game>(name_or_path: &Path) -> Result<(String, G::Rules), RulesError> {
    let load = || {
        let trimmed = name_or_path.to_str().filter(|_| !name_or_path.exists()).map(str::trim);
        let path = trimmed.map_or(name_or_path, Path::new);
        let (title, text) = match built_in::<G>(&path.to_string_lossy()) {
            Ok((name, text)) => (name.to_owned(), text.to_owned()),
            Err(error) if path.extension().is_none() && !path.exists() => return Err(error),
            Err(_) => (title_of_file::<G>(path), files::read_text(path, 1 << 20)?),
        };
        let rules =
            G::parse_rules(&text).and_then(|rules| G::validate_rules(&rules).map(|()| rules));
        Ok((title, rules.map_err(|why| anyhow!("{}: {why}", files::shown(path)))?))
    };
    load().map_err(|error: anyhow::Error| RulesError(format!("{error:#}")))
}

/// A file is never titled as a built-in rule set, or a guest who asks for that one would get it.
fn title_of_file<G: Game>(path: &Path) -> String {
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    if built_in::<G>(&stem).is_ok() { format!("{stem} (file)") } else { stem.into_owned() }
}
