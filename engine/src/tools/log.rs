//! Standard error, which a real-time command never waits for.
//!
//! `tracing-appender` has such a queue too, but when it is full at exit it prints to standard output.
//! That would spoil `--json`, or hang on the same stuck pipe.

use std::backtrace::{Backtrace, BacktraceStatus};
use std::fmt::Display;
use std::io::{self, Write};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};
use std::time::Duration;

/// A few megabytes, so that a reader that only pauses loses nothing.
const MAX_WAITING_LINES: usize = 16_384;
/// How long an ending program waits for its log to be read.
const FLUSH_PATIENCE_MS: u32 = 2000;

static QUEUE: OnceLock<SyncSender<Vec<u8>>> = OnceLock::new();
static UNWRITTEN_LINES: AtomicU64 = AtomicU64::new(0);
static DROPPED_LINES: AtomicU64 = AtomicU64::new(0);

/// Standard error. Each write is a whole line, which is kept or dropped as one.
pub(super) struct Log;

impl Write for Log {
    fn write(&mut self, line: &[u8]) -> io::Result<usize> {
        match QUEUE.get() {
            None => _ = io::stderr().write_all(line),
            Some(queue) => {
                UNWRITTEN_LINES.fetch_add(1, Ordering::Relaxed);
                if queue.try_send(line.to_vec()).is_err() {
                    UNWRITTEN_LINES.fetch_sub(1, Ordering::Relaxed);
                    DROPPED_LINES.fetch_add(1, Ordering::Relaxed);
                }
            }
        }
        Ok(line.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

pub(super) fn write_line(text: impl Display) {
    _ = Log.write_all(format!("{text}\n").as_bytes());
}

/// From here on, lines wait in a queue, and are dropped and counted when that is full.
pub(super) fn stop_blocking() {
    let (queue, lines) = sync_channel(MAX_WAITING_LINES);
    if std::thread::Builder::new().name("log".to_owned()).spawn(|| drain(lines)).is_ok() {
        _ = QUEUE.set(queue);
        // The usual hook writes to standard error itself.
        std::panic::set_hook(Box::new(|panic| {
            let backtrace = Some(Backtrace::capture())
                .filter(|backtrace| backtrace.status() == BacktraceStatus::Captured);
            let backtrace = backtrace.map_or_default(|backtrace| format!("\n{backtrace}"));
            tracing::error!("{panic}{backtrace}");
        }));
    }
}

fn drain(lines: Receiver<Vec<u8>>) {
    for line in lines {
        _ = io::stderr().write_all(&line);
        if UNWRITTEN_LINES.load(Ordering::Relaxed) == 1
            && let lines @ 1.. = DROPPED_LINES.swap(0, Ordering::Relaxed)
        {
            tracing::warn!(lines, "part of the log was dropped, because nothing read it in time");
        }
        UNWRITTEN_LINES.fetch_sub(1, Ordering::Relaxed);
    }
}

/// Waits a moment for the queue to empty.
pub(super) fn flush() {
    (0..FLUSH_PATIENCE_MS)
        .take_while(|_| UNWRITTEN_LINES.load(Ordering::Relaxed) > 0)
        .for_each(|_| std::thread::sleep(Duration::from_millis(1)));
}
