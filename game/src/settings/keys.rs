//! Key bindings, and the names under which they are stored.

use serde::{Deserialize, Serialize};
use std::fmt;

const PUNCTUATION: [(char, &str); 11] = [
    ('\'', "Apostrophe"),
    (',', "Comma"),
    ('-', "Minus"),
    ('.', "Period"),
    ('/', "Slash"),
    (';', "Semicolon"),
    ('=', "Equal"),
    ('[', "LeftBracket"),
    (']', "RightBracket"),
    ('\\', "Backslash"),
    ('`', "GraveAccent"),
];

const OTHER_NAMES: &str = "Kp0 Kp1 Kp2 Kp3 Kp4 Kp5 Kp6 Kp7 Kp8 Kp9 KpEnter \
    Up Down Left Right Space Enter Tab Backspace Insert Delete Home End PageUp PageDown CapsLock \
    LeftShift RightShift LeftControl RightControl LeftAlt RightAlt MouseLeft MouseRight MouseMiddle";

/// What each action is bound to.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Keys {
    pub(crate) up: Key,
    pub(crate) down: Key,
    pub(crate) left: Key,
    pub(crate) right: Key,
    pub(crate) fire: Key,
    pub(crate) dash: Key,
    pub(crate) ready: Key,
    pub(crate) pause: Key,
    pub(crate) chat: Key,
    pub(crate) scores: Key,
}

/// A key or a mouse button.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub(crate) enum Key {
    /// The key that types this character, such as `W`. An action's own default letter is the
    /// exception: nobody chose it, so it stands for its position.
    Symbol(char),
    /// The key in the place where a US keyboard has this character, such as `PositionW`.
    Position(char),
    /// One that no layout moves, by the name that the window library gives it.
    Other(String),
}

impl Default for Keys {
    fn default() -> Self {
        let [up, down, left, right, ready, pause] = ['w', 's', 'a', 'd', 'r', 'p'].map(Key::Symbol);
        let [fire, dash, chat, scores] =
            ["MouseLeft", "Space", "Enter", "Tab"].map(|name| Key::Other(name.to_owned()));
        Self { up, down, left, right, fire, dash, ready, pause, chat, scores }
    }
}

impl Keys {
    /// Each action's name and its key.
    #[cfg(feature = "window")]
    pub(crate) fn actions(&mut self) -> [(&'static str, &mut Key); 10] {
        let Self { up, down, left, right, fire, dash, ready, pause, chat, scores } = self;
        [
            ("Up", up),
            ("Fire", fire),
            ("Down", down),
            ("Dash", dash),
            ("Left", left),
            ("Ready", ready),
            ("Right", right),
            ("Pause", pause),
            ("Chat", chat),
            ("Scores", scores),
        ]
    }
}

impl fmt::Display for Key {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Symbol(digit @ '0'..='9') => write!(formatter, "Key{digit}"),
            Self::Symbol(symbol) => match PUNCTUATION.iter().find(|(known, _)| known == symbol) {
                Some((_, name)) => formatter.write_str(name),
                None => symbol.to_uppercase().fmt(formatter),
            },
            Self::Position(symbol) => write!(formatter, "Position{}", Self::Symbol(*symbol)),
            Self::Other(name) => formatter.write_str(name),
        }
    }
}

impl From<Key> for String {
    fn from(key: Key) -> Self {
        key.to_string()
    }
}

impl TryFrom<String> for Key {
    type Error = String;

    fn try_from(name: String) -> Result<Self, String> {
        let symbols = ('a'..='z').chain('0'..='9').chain(PUNCTUATION.map(|(symbol, _)| symbol));
        let typing = symbols.flat_map(|symbol| [Self::Symbol(symbol), Self::Position(symbol)]);
        let mut keys = typing.chain(OTHER_NAMES.split(' ').map(|it| Self::Other(it.to_owned())));
        keys.find(|key| key.to_string().eq_ignore_ascii_case(name.trim())).ok_or_else(|| {
            format!("{name:.32?} is not a key such as W, PositionW, Key1, Space or MouseRight")
        })
    }
}
