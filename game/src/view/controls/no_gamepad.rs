//! What a build without the `gamepad` feature has in its place.

#[derive(Default)]
pub(super) struct Gamepads;

impl Gamepads {
    pub(super) fn read(&mut self) -> super::Pad {
        super::Pad::default()
    }
}
