//! The commands that read replays.

mod diff;
mod inspect;
mod status;
mod verify;

use super::output::{Exit, Output};
use super::{Game, Stage, Windows, files, stage};
use crate::replay::clip;
use crate::sim::Tick;
use crate::view::Playback;
use anyhow::{Context, Result, ensure};
use serde_json::json;
use std::path::PathBuf;

#[derive(clap::Subcommand)]
pub(super) enum Command {
    /// Play a replay in the window
    #[command(after_help = "watch match.replay")]
    Watch {
        file: PathBuf,
        /// Close the window after this long
        #[arg(long, value_name = "N")]
        seconds: Option<u64>,
    },
    /// Resimulate replays and check every tick
    #[command(after_help = "verify replays/ match.replay")]
    Verify {
        /// Files or folders [default: the built-in replays]
        paths: Vec<PathBuf>,
    },
    /// Describe a replay, or dump its state at a tick
    #[command(after_help = "inspect match.replay --tick 600 --out here.json")]
    Inspect {
        file: PathBuf,
        /// Dump the state after this many steps
        #[arg(long, value_name = "T")]
        tick: Option<u64>,
        /// Write the dump to this file, for `diff`
        #[arg(long, value_name = "DUMP", requires = "tick")]
        out: Option<PathBuf>,
    },
    /// Name the first tick and the fields in which two replays or state dumps differ
    #[command(after_help = "diff there.json match.replay")]
    Diff { a: PathBuf, b: PathBuf },
    /// Cut a stretch of a replay into a replay of its own
    #[command(after_help = "clip match.replay --from 600 --to 1200 --out highlight.replay")]
    Clip {
        file: PathBuf,
        /// The first tick [default: the replay's first]
        #[arg(long, value_name = "T")]
        from: Option<u64>,
        /// The last tick [default: the replay's last]
        #[arg(long, value_name = "T")]
        to: Option<u64>,
        /// The new replay
        #[arg(long, value_name = "FILE")]
        out: PathBuf,
    },
}

impl Command {
    pub(super) fn run<G: Game>(self, output: &Output, windows: Option<Windows<G>>) -> Result<Exit> {
        match self {
            Self::Watch { file, seconds } => {
                let playback = Playback::open(&file, G::is_mark)
                    .with_context(|| format!("cannot play {}", files::shown(&file)))?;
                let window = stage::require(windows)?.stage;
                seconds.into_iter().for_each(stage::interrupt_after);
                stage::open(|| window(Stage::Replay(Box::new(playback))))?;
                Ok(output.finish("", json!({})))
            }
            Self::Verify { paths } => verify::run::<G>(&paths, output),
            Self::Inspect { file, tick, out } => {
                inspect::run::<G>(&file, tick.map(Tick), out.as_deref(), output)
            }
            Self::Diff { a, b } => diff::run::<G>([&a, &b], output),
            Self::Clip { file, from, to, out } => {
                let mut cursor = files::cursor::<G>(&file)?;
                let first = from.map_or(cursor.tick(), Tick);
                ensure!(
                    to.is_none_or(|to| Tick(to) >= first),
                    "the clip would end before its first tick, {first}"
                );
                let bytes = cursor.advance_to(first).and_then(|()| clip(cursor, to.map(Tick)));
                let bytes = bytes.with_context(|| format!("cannot cut {}", files::shown(&file)))?;
                files::write_new(&out, &bytes)?;
                let path = files::shown(&out);
                Ok(output.finish(
                    format!("Wrote {path}, from tick {first}."),
                    json!({ "path": path, "first_tick": first, "bytes": bytes.len() }),
                ))
            }
        }
    }
}
