//! Making sure that the release of a mouse button reaches the window.
//!
//! X11 and macOS do so by themselves. On Windows a release outside would go to another window, and
//! the button would stay down here, so the pointer is kept inside for as long as a button is down.

#[derive(Default)]
pub(super) struct Capture {
    is_on: bool,
}

impl Capture {
    pub(super) fn set(&mut self, is_any_button_down: bool) {
        if cfg!(windows) && self.is_on != is_any_button_down {
            self.is_on = is_any_button_down;
            // The function of this name in macroquad would also make positions relative.
            macroquad::miniquad::window::set_cursor_grab(self.is_on);
        }
    }
}
