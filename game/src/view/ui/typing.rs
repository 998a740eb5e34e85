//! Turning the keyboard into the interface's events.
//!
//! The library's own translation goes wrong in three ways. On X11 it types the letter of a shortcut.
//! On Windows, where AltGr arrives as Ctrl and Alt, it takes AltGr's characters for shortcuts. And it
//! knows no shortcut on a layout that is not Latin.

use super::egui::{Event, Key, Modifiers};
use crate::view::controls::Layout;
use macroquad::miniquad::{EventHandler, KeyCode, KeyMods};

/// Collects one frame's events. A paste has no text yet.
pub(in crate::view) struct Typing<'a> {
    layout: &'a Layout,
    /// On X11, a key's character comes just before the key.
    last_character: Option<char>,
    pub(in crate::view) events: Vec<Event>,
}

fn modifiers(KeyMods { shift, ctrl, alt, logo }: KeyMods) -> Modifiers {
    let is_alt_gr = ctrl && alt;
    let (ctrl, alt, mac_cmd) =
        (ctrl && !is_alt_gr, alt && !is_alt_gr, logo && cfg!(target_os = "macos"));
    Modifiers {
        alt,
        ctrl,
        shift,
        mac_cmd,
        command: if cfg!(target_os = "macos") { logo } else { ctrl },
    }
}

impl<'a> Typing<'a> {
    pub(in crate::view) fn new(layout: &'a Layout) -> Self {
        Self { layout, last_character: None, events: Vec::new() }
    }

    /// Whether an event is of a kind that these replace.
    pub(in crate::view) fn replaces(event: &Event) -> bool {
        matches!(event, Event::Text(_) | Event::Key { .. } | Event::Copy | Event::Cut)
    }

    fn key(&mut self, code: KeyCode, mods: KeyMods, pressed: bool) {
        let (modifiers, character) = (modifiers(mods), self.last_character.take());
        let name = match (code, character) {
            (KeyCode::Unknown, Some(typed)) => self.layout.position_of(typed).to_string(),
            (KeyCode::KpEnter, _) => "Enter".to_owned(),
            _ => format!("{code:?}"),
        };
        self.events.extend(Key::from_name(&name).map(|key| match key {
            Key::C if pressed && modifiers.command => Event::Copy,
            Key::X if pressed && modifiers.command => Event::Cut,
            Key::V if pressed && modifiers.command => Event::Paste(String::new()),
            _ => Event::Key { key, physical_key: None, pressed, repeat: false, modifiers },
        }));
    }
}

impl EventHandler for Typing<'_> {
    fn update(&mut self) {}

    fn draw(&mut self) {}

    fn char_event(&mut self, character: char, mods: KeyMods, _: bool) {
        self.last_character = character.to_lowercase().next();
        let Modifiers { ctrl, command, .. } = modifiers(mods);
        // macOS sends its arrows and function keys as characters for private use.
        let is_text = !character.is_control() && !('\u{e000}'..='\u{f8ff}').contains(&character);
        if is_text && !ctrl && !command {
            self.events.push(Event::Text(character.into()));
        }
    }

    fn key_down_event(&mut self, code: KeyCode, mods: KeyMods, _: bool) {
        self.key(code, mods, true);
    }

    fn key_up_event(&mut self, code: KeyCode, mods: KeyMods) {
        self.key(code, mods, false);
    }
}

#[test]
fn alt_gr_types_its_character_and_ctrl_types_nothing() {
    let (layout, ctrl) = (Layout::default(), KeyMods { ctrl: true, ..KeyMods::default() });
    let strike = |character, mods| {
        let mut typing = Typing::new(&layout);
        typing.char_event(character, mods, false);
        typing.key_down_event(KeyCode::V, mods, false);
        typing.events.retain(|event| !matches!(event, Event::Key { .. }));
        typing.events
    };
    assert_eq!(strike('@', KeyMods { alt: true, ..ctrl }), [Event::Text("@".to_owned())]);
    let command = KeyMods { logo: true, ..ctrl };
    assert_eq!(strike('v', command), [Event::Paste(String::new())]);
}
