//! Running sessions for real: the socket, the clock, the threads and the user's files.
//!
//! A [`Match`] runs one session on a thread of its own, so a dragged or hidden window never stalls
//! it. A [`Server`] runs many on one port.
#![expect(clippy::disallowed_types, reason = "this is where the clock is read")]

mod addresses;
mod folders;
mod handle;
mod inputs;
mod keys;
mod lease;
mod recording;
mod refusals;
mod report;
mod runner;
mod server;
mod setup;
mod socket;
mod waiter;

pub use folders::Folders;
pub use handle::{Match, Summary};
pub use recording::Record;
pub use server::{MakeBot, Server, ServerSetup};
pub use setup::Setup;

use crate::session::SessionError;
use std::io;
use std::path::PathBuf;

/// Why a match or a server could not start.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum StartError {
    /// Another program has the port.
    #[error("UDP port {0} is in use. Close the program that has it, or choose another port")]
    PortInUse(u16),
    /// The socket could not be opened.
    #[error("cannot listen on {address}: {cause}. Choose another address or port")]
    Socket {
        /// What was asked for.
        address: String,
        /// What the system said.
        cause: io::Error,
    },
    /// The host's name has no address.
    #[error("no address was found for \"{0}\". Check its spelling and your connection")]
    UnknownHost(String),
    /// A file that was to be written is there already.
    #[error("{} exists already. Choose another name, or move it away", .0.display())]
    FileExists(PathBuf),
    /// A file could not be made.
    #[error("cannot write {}: {cause}", .path.display())]
    File {
        /// The file.
        path: PathBuf,
        /// What the system said.
        cause: io::Error,
    },
    /// A key file is there, but holds no key. It is left as it is.
    #[error(
        "the key in {} cannot be read, as {cause}. Restore the file, or delete it to get a new key, which no earlier invite names",
        .path.display()
    )]
    Key {
        /// The file.
        path: PathBuf,
        /// What is wrong with it.
        cause: io::Error,
    },
    /// The system gave no thread.
    #[error("cannot start a thread: {0}")]
    Thread(io::Error),
    /// The session refused its settings.
    #[error(transparent)]
    Session(#[from] SessionError),
}
