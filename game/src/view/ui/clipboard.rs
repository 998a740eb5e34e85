//! The system's clipboard.
//!
//! On X11 the window library does not tell other programs which formats it offers, so Chromium pastes
//! nothing from it.

/// More than any field takes.
const MAX_PASTED_CHARS: usize = 2048;

/// On X11 it serves what was copied, for as long as it is open.
#[derive(Default)]
pub(in crate::view) struct Clipboard(Option<arboard::Clipboard>);

impl Clipboard {
    fn open(&mut self) -> Result<&mut arboard::Clipboard, arboard::Error> {
        let clipboard = self.0.take().map_or_else(arboard::Clipboard::new, Ok)?;
        Ok(self.0.insert(clipboard))
    }

    pub(in crate::view) fn copy(&mut self, text: String) -> Result<(), String> {
        let copied = self.open().and_then(|clipboard| clipboard.set_text(text));
        copied.map_err(|error| format!("Nothing was copied. {error}"))
    }

    /// Its text as one line, which is empty if it holds none.
    pub(in crate::view) fn paste(&mut self) -> String {
        let text = self.open().and_then(arboard::Clipboard::get_text).unwrap_or_default();
        let line = text.trim_matches(char::is_control).chars().take(MAX_PASTED_CHARS);
        line.map(|character| if character.is_control() { ' ' } else { character }).collect()
    }
}
