//! Where the user's keyboard has each character, and so which key a binding means.

use crate::settings::{Key, Keys};
use std::collections::BTreeMap;

/// The character that each key types, by the character that a US keyboard has there. Without an
/// entry, a key types that one.
#[derive(Default)]
pub(in crate::view) struct Layout(pub(super) BTreeMap<char, char>);

impl Layout {
    /// The position of the key that types a character, or else its position on a US keyboard.
    pub(in crate::view) fn position_of(&self, symbol: char) -> char {
        self.0.iter().find(|(_, typed)| **typed == symbol).map_or(symbol, |(&position, _)| position)
    }

    /// The same key, as a position if layouts move it.
    pub(super) fn locate(&self, key: &Key) -> Key {
        match key {
            Key::Symbol(symbol) => Key::Position(self.position_of(*symbol)),
            other => other.clone(),
        }
    }

    /// The key of each action. A default letter stands for its position, so that WASD is one cluster
    /// on any keyboard, unless the player has chosen the key that is there for something else.
    pub(super) fn bind(&self, stored: &Keys) -> Keys {
        let (mut keys, mut defaults) = (stored.clone(), Keys::default());
        let pairs = keys.actions().into_iter().zip(defaults.actions());
        let (unchanged, chosen): (Vec<_>, Vec<_>) =
            pairs.map(|((_, key), (_, default))| (key, default)).partition(|(a, b)| a == b);
        let mut taken = Vec::new();
        for (key, _) in chosen {
            *key = self.locate(key);
            taken.push(key.clone());
        }
        for (key, _) in unchanged {
            let usual = Self::default().locate(key);
            *key = if taken.contains(&usual) { self.locate(key) } else { usual };
        }
        keys
    }

    /// What is printed on a key.
    pub(in crate::view) fn label(&self, key: &Key) -> String {
        match key {
            Key::Position(at) => Key::Symbol(*self.0.get(at).unwrap_or(at)).to_string(),
            other => other.to_string(),
        }
    }
}

#[test]
fn default_keys_are_positions_and_chosen_ones_stay_the_keys_that_were_chosen() {
    let french = Layout([('w', 'z'), ('z', 'w'), ('a', 'q'), ('q', 'a')].into());
    let bound = |text: &str| {
        let Keys { up, left, dash, .. } = french.bind(&toml::from_str(text).unwrap());
        [up, left, dash].map(|key| french.label(&key))
    };
    assert_eq!(bound("up = 'W'\nleft = 'A'"), ["Z", "Q", "Space"]);
    assert_eq!(bound("up = 'Z'\nleft = 'Q'\ndash = 'A'"), ["Z", "Q", "A"]);
    assert_eq!(bound("up = 'W'\ndash = 'Z'"), ["W", "Q", "Z"]);
    assert_eq!(bound("dash = 'positionQ'"), ["Z", "Q", "A"]);
}
