//! Results go to standard output, and everything else to standard error.

use super::log::{self, Log};
use serde_json::{Value, json};
use std::fmt::Display;
use std::io::{self, IsTerminal, Write};
use std::process::ExitCode;
use std::sync::atomic::{AtomicBool, Ordering};
use tracing::Level;
use tracing_subscriber::{
    Layer, filter::Targets, fmt, layer::SubscriberExt, util::SubscriberInitExt,
};

#[derive(clap::Args)]
#[command(next_help_heading = "Output")]
pub(super) struct Flags {
    /// Print one JSON object on standard output
    #[arg(long, global = true)]
    json: bool,
    /// Log more to standard error
    #[arg(long, short, global = true)]
    verbose: bool,
    /// How logs are written
    #[arg(long, global = true, value_enum, ignore_case = true, default_value = "text")]
    log_format: LogFormat,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum LogFormat {
    Text,
    Json,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Exit {
    Done,
    /// A check found a difference or damage.
    Found,
    /// The job could not be done.
    Failed,
}

impl From<Exit> for ExitCode {
    fn from(exit: Exit) -> Self {
        Self::from(exit as u8)
    }
}

pub(super) struct Output {
    pub(super) is_json: bool,
    #[cfg(feature = "tools")]
    pub(super) is_verbose: bool,
    /// Whether something that was meant for standard output is missing there.
    has_failed: AtomicBool,
}

impl Output {
    pub(super) fn start(flags: &Flags) -> Self {
        let level = if flags.verbose { Level::DEBUG } else { Level::INFO };
        let filter = Targets::new().with_default(level).with_target("ggrs", Level::ERROR);
        let lines = fmt::layer().with_writer(|| Log).with_target(false);
        let lines =
            if flags.log_format == LogFormat::Json { lines.json().boxed() } else { lines.boxed() };
        // The game may have set its own up.
        _ = tracing_subscriber::registry().with(lines).with(filter).try_init();
        Self {
            is_json: flags.json,
            #[cfg(feature = "tools")]
            is_verbose: flags.verbose,
            has_failed: false.into(),
        }
    }

    /// Tells the user something that is not the result.
    #[cfg(feature = "tools")]
    pub(super) fn tell(&self, text: impl Display) {
        if self.is_json { log::write_line(text) } else { self.print(text) }
    }

    /// Prints the result.
    pub(super) fn finish(&self, text: impl Display, object: Value) -> Exit {
        let text = if self.is_json { object.to_string() } else { text.to_string() };
        if !text.is_empty() {
            self.print(text.trim_end());
        }
        Exit::Done
    }

    pub(super) fn fail(&self, error: &anyhow::Error) -> Exit {
        self.fail_with(&format!("{error:#}"), json!({}))
    }

    /// Prints why the job could not be done, with what there is of a result.
    pub(super) fn fail_with(&self, error: &str, mut object: Value) -> Exit {
        let shown = error.replace(|c: char| c.is_control() && c != '\n', "?");
        log::write_line(format_args!("error: {shown}"));
        object["error"] = error.into();
        self.finish("", object);
        Exit::Failed
    }

    /// Sends out the rest of the log, and gives the status with which the program ends.
    pub(super) fn close(&self, exit: Exit) -> Exit {
        log::flush();
        if self.has_failed.load(Ordering::Relaxed) { Exit::Failed } else { exit }
    }

    fn print(&self, text: impl Display) {
        let exit = judge_write(writeln!(io::stdout(), "{text}"));
        self.has_failed.fetch_or(exit == Exit::Failed, Ordering::Relaxed);
    }
}

/// Prints the help or version that was asked for, or what is wrong with the flags.
pub(super) fn print_usage(usage: &clap::Error) -> Exit {
    let written = usage.print();
    if usage.use_stderr() { Exit::Failed } else { judge_write(written) }
}

/// Reports a failed write to standard output. A closed pipe is the reader's choice, and no error.
fn judge_write(written: io::Result<()>) -> Exit {
    match written.and_then(|()| io::stdout().flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            log::write_line(format_args!("error: cannot write to standard output: {error}"));
            Exit::Failed
        }
        _ => Exit::Done,
    }
}

/// A bar on standard error, if that is a terminal and there is more than one thing to do.
pub(super) fn progress_bar(total: u64) -> indicatif::ProgressBar {
    let is_wanted = total > 1 && io::stderr().is_terminal();
    let bar = if is_wanted {
        indicatif::ProgressBar::new(total)
    } else {
        indicatif::ProgressBar::hidden()
    };
    bar.with_finish(indicatif::ProgressFinish::AndClear)
}
