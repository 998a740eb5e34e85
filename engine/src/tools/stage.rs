//! What a window shows.

use super::{Game, Windows};
use crate::sim::Simulation;
use crate::view::{Frame, Notice, Playback};
use anyhow::{Context, Result, anyhow, ensure};
use std::sync::atomic::{AtomicU32, Ordering};

static SIGNALS: AtomicU32 = AtomicU32::new(0);

/// Whether Ctrl-C or a termination signal has asked the program to end.
pub fn is_interrupted() -> bool {
    SIGNALS.load(Ordering::Relaxed) > 0
}

pub(super) fn interrupt_after(seconds: u64) {
    std::thread::spawn(move || {
        std::thread::sleep(std::time::Duration::from_secs(seconds));
        SIGNALS.fetch_add(1, Ordering::Relaxed)
    });
}

/// From here on, signals are counted instead of killing the process. The third still does.
#[cfg(feature = "tools")]
pub(super) fn catch_signals() -> &'static AtomicU32 {
    _ = ctrlc::set_handler(|| {
        if SIGNALS.fetch_add(1, Ordering::Relaxed) >= 2 {
            std::process::exit(2);
        }
    });
    &SIGNALS
}

/// A live match or a replay. A window that uses only these methods shows both.
pub enum Stage<G: Simulation> {
    /// A match, offline or in any mode.
    #[cfg(feature = "net")]
    Live(crate::run::Match<G>),
    /// A replay.
    Replay(Box<Playback<G>>),
}

impl<G: Simulation> Stage<G> {
    /// What to draw now, unless the match is still being joined.
    pub fn frame(&mut self) -> Option<Frame<G>> {
        match self {
            #[cfg(feature = "net")]
            Self::Live(game) => game.frame(),
            Self::Replay(playback) => Some(playback.frame()),
        }
    }

    /// The news of events since the last call.
    pub fn take_notices(&mut self) -> Vec<Notice<G::Event>> {
        match self {
            #[cfg(feature = "net")]
            Self::Live(game) => game.take_notices(),
            Self::Replay(playback) => playback.take_notices(),
        }
    }

    /// Sets the input of one of this machine's players, counted from 0. A replay ignores it.
    #[cfg(feature = "net")]
    pub fn hold(&self, player: usize, input: G::Input) {
        if let Self::Live(game) = self {
            game.hold(player, input);
        }
    }

    /// See [`Match::tap`](crate::run::Match::tap). A replay ignores it.
    #[cfg(feature = "net")]
    pub fn tap(&self, player: usize, input: G::Input) {
        if let Self::Live(game) = self {
            game.tap(player, input);
        }
    }

    /// Whether the window should close: the match has ended, or the program was interrupted.
    pub fn is_over(&self) -> bool {
        match self {
            #[cfg(feature = "net")]
            Self::Live(game) if game.is_over() => true,
            _ => is_interrupted(),
        }
    }
}

const REMEDY: &str = "To play or host without a window, add --headless";

/// The game's windows, if this build has them and this machine can show them.
pub(super) fn require<G: Game>(windows: Option<Windows<G>>) -> Result<Windows<G>> {
    let windows = windows.with_context(|| format!("this build has no window. {REMEDY}"))?;
    let needs_x11 = cfg!(all(unix, not(target_os = "macos")));
    ensure!(
        !needs_x11 || std::env::var_os("DISPLAY").is_some_and(|name| !name.is_empty()),
        "there is no display to open a window on. {REMEDY}"
    );
    Ok(windows)
}

/// Shows a window. Window libraries panic when they find no display or no graphics driver.
pub(super) fn open(window: impl FnOnce()) -> Result<()> {
    #[cfg(feature = "tools")]
    catch_signals();
    let usual_hook = std::panic::take_hook();
    std::panic::set_hook(Box::new(|panic| {
        let place = panic.location().map_or_default(ToString::to_string);
        tracing::error!(place, "{}", panic.payload_as_str().unwrap_or_default());
    }));
    let result = std::panic::catch_unwind(std::panic::AssertUnwindSafe(window));
    std::panic::set_hook(usual_hook);
    result.map_err(|_| {
        anyhow!("the window failed. Check the display and its OpenGL driver. {REMEDY}")
    })
}
