//! Keeping the mouse's events while a button is down outside the window.
//!
//! X11 and macOS do so by themselves. On Windows the release would go to another window, and the
//! button would stay down here.

#[derive(Default)]
pub(super) struct Capture(#[cfg(windows)] Option<winsafe::guard::ReleaseCaptureGuard>);

impl Capture {
    pub(super) fn set(&mut self, is_any_button_down: bool) {
        cfg_select! {
            windows => {
                let capture = || Some(winsafe::HWND::GetActiveWindow()?.SetCapture());
                self.0 = is_any_button_down.then(|| self.0.take().or_else(capture)).flatten();
            }
            _ => {
                _ = is_any_button_down;
            }
        }
    }
}
