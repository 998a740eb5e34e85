//! Telling a replay that is still being written from one whose writer has died.
//!
//! The system forgets a process's hold on a file when the process ends, however it ends.

use std::fs::File;
use std::path::Path;

/// Marks a file as being recorded, for as long as it is open.
#[cfg(feature = "net")]
pub(crate) fn mark_as_recording(file: &File) {
    // A lock on Windows would keep readers out, and there an open file is mark enough.
    if !cfg!(windows) {
        _ = file.lock();
    }
}

/// Whether a running process is still recording into this file.
pub(crate) fn is_being_recorded(path: &Path) -> bool {
    // Opening a pipe for a second time would wait for a writer.
    path.is_file()
        && cfg_select! {
            windows => {{
                use std::os::windows::fs::OpenOptionsExt;
                const FILE_SHARE_READ_AND_DELETE: u32 = 1 | 4;
                const ERROR_SHARING_VIOLATION: i32 = 32;
                let file = File::options().read(true).share_mode(FILE_SHARE_READ_AND_DELETE).open(path);
                file.is_err_and(|error| error.raw_os_error() == Some(ERROR_SHARING_VIOLATION))
            }}
            _ => {{
                let attempt = File::open(path).map(|file| file.try_lock_shared());
                matches!(attempt, Ok(Err(std::fs::TryLockError::WouldBlock)))
            }}
        }
}
