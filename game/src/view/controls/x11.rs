//! Keys by their position, on X11.
//!
//! The window library reports a key by its symbol there, and one that is not Latin as unknown. So a
//! second connection to the X server listens to the same window, and gets the keys' own codes.

use super::Layout;
use std::collections::{BTreeMap, BTreeSet};
use std::error::Error;
use x11rb::connection::Connection;
use x11rb::protocol::Event;
use x11rb::protocol::xproto::{
    AtomEnum, ChangeWindowAttributesAux, ConnectionExt, EventMask, Keycode, PropMode, Timestamp,
    Window,
};
use x11rb::rust_connection::RustConnection;
use x11rb::wrapper::ConnectionExt as _;

/// Each row of keys that layouts change: the code of its first key, and what a US keyboard has there.
const ROWS: [(Keycode, &str); 4] =
    [(10, "1234567890-="), (24, "qwertyuiop[]"), (38, "asdfghjkl;'`"), (51, "\\zxcvbnm,./")];
/// A window manager puts a window inside a frame or two.
const MAX_WINDOW_DEPTH: u32 = 4;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

pub(in crate::view) struct Positions {
    connection: RustConnection,
    root: Window,
    /// The window's title for good, and the unique one by which it is found, until it has been.
    titles: Option<(&'static str, String)>,
    held: Held,
}

/// The keys that are down. One that is held repeats as a release and a press at the same moment.
#[derive(Default)]
struct Held {
    down: BTreeSet<char>,
    released_at: BTreeMap<char, Timestamp>,
}

impl Held {
    /// Says whether it is a new press, and not a repeat.
    fn press(&mut self, position: char, time: Timestamp) -> bool {
        self.down.insert(position) && self.released_at.get(&position) != Some(&time)
    }

    fn release(&mut self, position: char, time: Timestamp) {
        // A program that types may release a key that is up, just before it presses it.
        if self.down.remove(&position) {
            self.released_at.insert(position, time);
        }
    }
}

fn positions() -> impl Iterator<Item = (Keycode, char)> {
    ROWS.into_iter().flat_map(|(first, row)| (first..).zip(row.chars()))
}

fn position_of(code: Keycode) -> Option<char> {
    positions().find(|(known, _)| *known == code).map(|(_, position)| position)
}

impl Positions {
    /// With the title that the window must open under. It gets `title` in its first frame.
    pub(in crate::view) fn connect(title: &'static str) -> Option<(Self, String)> {
        let (connection, screen) = x11rb::connect(None)
            .inspect_err(|error| tracing::warn!("keys go by symbol, not position: {error}"))
            .ok()?;
        let setup = connection.setup();
        // The window library does not tell its window's id. No two connections have the same base.
        let unique = format!("{title} {}", setup.resource_id_base);
        let (root, titles) = (setup.roots.get(screen)?.root, Some((title, unique.clone())));
        Some((Self { connection, root, titles, held: Held::default() }, unique))
    }

    /// The keys that are down, and those that went down since the last call. It keeps `layout` up
    /// to date.
    pub(super) fn poll(&mut self, layout: &mut Layout) -> Result<[Vec<char>; 2]> {
        let (mut is_layout_stale, mut pressed) = (self.attach()?, Vec::new());
        while let Some(event) = self.connection.poll_for_event()? {
            match event {
                Event::KeyPress(key) => {
                    let position = position_of(key.detail);
                    pressed.extend(position.filter(|&it| self.held.press(it, key.time)));
                }
                Event::KeyRelease(key) => {
                    let Some(position) = position_of(key.detail) else { continue };
                    self.held.release(position, key.time);
                }
                Event::FocusOut(_) => self.held.down.clear(),
                Event::FocusIn(_) | Event::MappingNotify(_) => is_layout_stale = true,
                _ => {}
            }
        }
        if is_layout_stale {
            *layout = self.read_layout()?;
        }
        Ok([self.held.down.iter().copied().collect(), pressed])
    }

    /// Starts to listen to the window, and says whether this call did.
    fn attach(&mut self) -> Result<bool> {
        let Some((title, unique)) = &self.titles else { return Ok(false) };
        let Some(window) = self.find(self.root, unique, MAX_WINDOW_DEPTH) else { return Ok(false) };
        let events = EventMask::KEY_PRESS | EventMask::KEY_RELEASE | EventMask::FOCUS_CHANGE;
        let connection = &self.connection;
        connection.change_window_attributes(
            window,
            &ChangeWindowAttributesAux::new().event_mask(events),
        )?;
        let atom = |name: &str| -> Result<_> {
            Ok(connection.intern_atom(false, name.as_bytes())?.reply()?.atom)
        };
        for name in ["WM_NAME", "WM_ICON_NAME", "_NET_WM_NAME", "_NET_WM_ICON_NAME"] {
            let encoding = atom(if name.starts_with("_NET") { "UTF8_STRING" } else { "STRING" })?;
            connection.change_property8(
                PropMode::REPLACE,
                window,
                atom(name)?,
                encoding,
                title.as_bytes(),
            )?;
        }
        connection.flush()?;
        self.titles = None;
        Ok(true)
    }

    /// Other programs' windows may vanish during the search, so an error only means "not this one".
    fn find(&self, window: Window, title: &str, depth: u32) -> Option<Window> {
        let name =
            self.connection.get_property(false, window, AtomEnum::WM_NAME, AtomEnum::ANY, 0, 64);
        if name.ok()?.reply().ok()?.value == title.as_bytes() {
            // A window manager may have copied the title to its frame.
            let inner = self.children(window).find_map(|child| self.find(child, title, 1));
            return inner.or(Some(window));
        }
        let depth = depth.checked_sub(1)?;
        self.children(window).find_map(|child| self.find(child, title, depth))
    }

    /// From the top down, since a new window is on top.
    fn children(&self, window: Window) -> impl Iterator<Item = Window> + use<> {
        let tree = self.connection.query_tree(window).ok().and_then(|cookie| cookie.reply().ok());
        tree.into_iter().flat_map(|tree| tree.children).rev()
    }

    fn read_layout(&self) -> Result<Layout> {
        let (first, last) = (ROWS[0].0, positions().last().map_or(0, |(code, _)| code));
        let mapping = self.connection.get_keyboard_mapping(first, last - first + 1)?.reply()?;
        let typed = |(code, position): (Keycode, char)| {
            let index = usize::from(code - first) * usize::from(mapping.keysyms_per_keycode);
            Some((position, xkeysym::Keysym::new(*mapping.keysyms.get(index)?).key_char()?))
        };
        Ok(Layout(positions().filter_map(typed).collect()))
    }
}

#[test]
fn a_repeat_is_no_press_and_a_release_of_a_key_that_is_up_hides_none() {
    let mut held = Held::default();
    let mut strike = |time| {
        held.release('r', time);
        held.press('r', time)
    };
    assert_eq!([strike(100), strike(600)], [true, false]);
    held.release('r', 610);
    assert!(held.press('r', 700));
}
