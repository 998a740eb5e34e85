//! Chat, which the host relays to everyone.

use serde::{Deserialize, Serialize};
use truestep::session::{Catalog, Message, Sender};

/// One line of text.
#[derive(Serialize, Deserialize)]
pub(crate) struct Chat(pub(crate) String);

impl Chat {
    pub(crate) const MAX_CHARS: usize = 160;

    /// The host refuses any other line, and guests drop one that a host sends all the same.
    pub(crate) fn is_acceptable(&self) -> bool {
        (1..=Self::MAX_CHARS).contains(&self.0.chars().count())
            && !self.0.contains(char::is_control)
    }
}

impl Message for Chat {
    const NAME: &str = "chat";
    const SENDER: Sender = Sender::Anyone;
    const ECHO: bool = true;
}

pub(crate) fn catalog() -> Catalog {
    Catalog::default().with_inspected(|_, _, chat: &Chat| chat.is_acceptable())
}
