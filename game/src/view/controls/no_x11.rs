//! Stands in for `x11` on Windows and macOS, where the window library reports positions itself.

pub(in crate::view) enum Positions {}

impl Positions {
    pub(in crate::view) fn connect(_: &'static str) -> Option<(Self, String)> {
        None
    }

    pub(super) fn poll(&mut self, _: &mut super::Layout) -> Result<[Vec<char>; 2], String> {
        match *self {}
    }
}
