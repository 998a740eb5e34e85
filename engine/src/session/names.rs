//! Giving everyone on a roster a name that can be seen, and told from the others.
//!
//! Two names look alike if they have the same skeleton, as Unicode Technical Standard 39 defines it.
//! That leaves out invisible characters, and maps each set of confusable ones to one of them.

use super::{MAX_ATTENDEES, MAX_PEERS};
use crate::sim::Name;
use std::collections::BTreeSet;
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;
use unicode_security::skeleton;

/// Symbols that draw as nothing, though Unicode calls them neither spaces nor ignorable: the blank
/// Braille pattern, the object replacement character and the null note head.
const BLANK_SYMBOLS: [char; 3] = ['\u{2800}', '\u{fffc}', '\u{1d159}'];

/// The looks of the names that are in use.
pub(super) struct TakenNames(BTreeSet<String>);

/// What a name looks like as it is written, and in lower case. Both count, since `Ian` looks like
/// `lan` and reads like `ian`.
fn looks(name: &Name) -> [String; 2] {
    let plain: String = name.as_str().nfkc().collect();
    let has_ink = |c: &char| !c.is_whitespace() && !BLANK_SYMBOLS.contains(c);
    [&plain, &plain.to_lowercase()].map(|text| skeleton(text).filter(has_ink).collect())
}

impl TakenNames {
    pub(super) fn new<'a>(names: impl Iterator<Item = &'a Name>) -> Self {
        Self(names.flat_map(looks).collect())
    }

    /// Takes the name that is `wanted`, or else that name with a number. Someone who comes back
    /// keeps the number that they had `before`.
    pub(super) fn claim(&mut self, wanted: &Name, before: Option<&Name>) -> Name {
        let is_visible = !looks(wanted)[0].chars().all(is_combining_mark);
        // Few fonts can put a separate accent on its letter. Composing may make a name too long.
        let composed = || wanted.as_str().nfc().collect::<String>().parse();
        let base = is_visible.then(|| composed().unwrap_or_else(|_| wanted.clone()));
        let base = base.unwrap_or_default();
        // Each other member rules out two numbers at most, one for each of its looks.
        let numbers = 2..=2 * MAX_PEERS * MAX_ATTENDEES;
        let numbered = numbers.map(|number| base.with_suffix(&format!(" ({number})")));
        let choices = std::iter::once(base.clone()).chain(numbered);
        let kept = before.and_then(|before| choices.clone().find(|name| name == before));
        let is_free = |name: &Name| looks(name).iter().all(|look| !self.0.contains(look));
        let name = kept.into_iter().chain(choices).find(is_free).unwrap_or_else(|| base.clone());
        self.0.extend(looks(&name));
        name
    }
}
