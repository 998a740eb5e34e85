//! From keys, the mouse and a gamepad to an input.

#[cfg_attr(not(any(feature = "gamepad", windows, target_os = "macos")), path = "no_gamepad.rs")]
mod gamepad;
mod layout;
#[cfg_attr(not(target_os = "linux"), path = "no_x11.rs")]
mod x11;

pub(super) use layout::Layout;
pub(super) use x11::Positions;

use crate::rules::{Aim, Input};
use crate::settings::{Key, Keys};
use macroquad::prelude::*;
use std::f32::consts::TAU;

const MOUSE_BUTTONS: [MouseButton; 3] =
    [MouseButton::Left, MouseButton::Right, MouseButton::Middle];

/// Sticks from -1 to 1 with y down, and buttons that are held.
#[derive(Clone, Copy, Default)]
struct Pad {
    movement: Vec2,
    aim: Vec2,
    fire: bool,
    dash: bool,
    ready: bool,
    pause: bool,
}

#[derive(Default)]
pub(super) struct Controls {
    pub(super) layout: Layout,
    /// The key of each action, on that layout.
    pub(super) keys: Keys,
    positions: Option<Positions>,
    gamepads: gamepad::Gamepads,
    /// Now, and in the frame before.
    pad: [Pad; 2],
    down: Vec<Key>,
    pressed: Vec<Key>,
    aim: Aim,
    /// Where the mouse lay when the pad last aimed. It takes over again by moving.
    resting_mouse: Option<Vec2>,
}

fn named(keys: impl IntoIterator<Item = KeyCode>, is_on: fn(MouseButton) -> bool) -> Vec<Key> {
    let buttons = MOUSE_BUTTONS
        .into_iter()
        .filter(|&button| is_on(button))
        .map(|button| format!("Mouse{button:?}"));
    keys.into_iter()
        .map(|key| format!("{key:?}"))
        .chain(buttons)
        .filter_map(|name| name.try_into().ok())
        .collect()
}

impl Controls {
    pub(super) fn new(positions: Option<Positions>) -> Self {
        Self { positions, ..Self::default() }
    }

    /// Reads the devices. Call it once a frame.
    pub(super) fn poll(&mut self, stored: &Keys) {
        self.pad = [self.gamepads.read(), self.pad[0]];
        // Windows would give a release outside the window to another, and the button would stay down
        // here. macroquad undoes this in each frame, and its own grab makes positions relative.
        if cfg!(windows) && MOUSE_BUTTONS.into_iter().any(is_mouse_button_down) {
            macroquad::miniquad::window::set_cursor_grab(true);
        }
        let mut keys = [
            named(get_keys_down(), is_mouse_button_down),
            named(get_keys_pressed(), is_mouse_button_pressed),
        ];
        if let Some(Ok(positions)) = self.positions.as_mut().map(|it| it.poll(&mut self.layout)) {
            for (keys, positions) in keys.iter_mut().zip(positions) {
                keys.retain(|key| matches!(key, Key::Other(_)));
                keys.extend(positions.into_iter().map(Key::Position));
            }
        }
        [self.down, self.pressed] =
            keys.map(|keys| keys.iter().map(|key| self.layout.locate(key)).collect());
        self.keys = self.layout.bind(stored);
    }

    pub(super) fn is_down(&self, key: &Key) -> bool {
        self.down.contains(&self.layout.locate(key)) || self.was_pressed(key)
    }

    pub(super) fn was_pressed(&self, key: &Key) -> bool {
        self.pressed.contains(&self.layout.locate(key))
    }

    pub(super) fn any_pressed(&self) -> Option<&Key> {
        self.pressed.first()
    }

    pub(super) fn was_pause_pressed(&self) -> bool {
        self.was_pressed(&self.keys.pause) || self.pad[0].pause && !self.pad[1].pause
    }

    /// The input for a player who is drawn at `origin` on the screen.
    pub(super) fn input(&mut self, origin: Vec2) -> Input {
        let (pad, mouse) = (self.pad[0], Vec2::from(mouse_position()));
        let is_pad_aiming = pad.aim.length() > 0.35;
        self.resting_mouse = self
            .resting_mouse
            .filter(|&resting| resting == mouse)
            .or(is_pad_aiming.then_some(mouse));
        let pointing = if is_pad_aiming {
            Some(pad.aim)
        } else {
            self.resting_mouse.is_none().then_some(mouse - origin)
        };
        self.aim = pointing.map_or(self.aim, |it| {
            Aim((it.to_angle() / TAU * 4096.0).round().rem_euclid(4096.0) as u16)
        });

        let keys = &self.keys;
        let held = |key, arrow| f32::from(u8::from(self.is_down(key) || is_key_down(arrow)));
        let keyed = vec2(
            held(&keys.right, KeyCode::Right) - held(&keys.left, KeyCode::Left),
            held(&keys.down, KeyCode::Down) - held(&keys.up, KeyCode::Up),
        );
        let movement =
            if keyed == Vec2::ZERO && pad.movement.length() > 0.2 { pad.movement } else { keyed }
                * f32::from(Input::FULL_TILT);
        Input {
            move_x: movement.x.round() as i8,
            move_y: movement.y.round() as i8,
            aim: self.aim,
            fire: self.is_down(&keys.fire) || pad.fire || pad.aim.length() > 0.8,
            dash: self.is_down(&keys.dash) || pad.dash,
            ready: self.is_down(&keys.ready) || pad.ready,
            pause: false,
        }
    }
}
