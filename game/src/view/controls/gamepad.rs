//! Twin-stick control from any connected pad.

use super::Pad;
use gilrs::{Axis, Button, GamepadId, Gilrs};
use macroquad::math::vec2;

pub(super) struct Gamepads {
    /// `None` where the system has no pad support, which is no error.
    system: Option<Gilrs>,
    last_used: Option<GamepadId>,
}

impl Default for Gamepads {
    fn default() -> Self {
        Self { system: Gilrs::new().ok(), last_used: None }
    }
}

impl Gamepads {
    pub(super) fn read(&mut self) -> Pad {
        let Some(system) = &mut self.system else { return Pad::default() };
        self.last_used = std::iter::from_fn(|| system.next_event())
            .last()
            .map(|event| event.id)
            .or(self.last_used);
        let Some(pad) = self.last_used.and_then(|id| system.connected_gamepad(id)) else {
            return Pad::default();
        };
        let any = |buttons: &[Button]| buttons.iter().any(|&button| pad.is_pressed(button));
        Pad {
            movement: vec2(pad.value(Axis::LeftStickX), -pad.value(Axis::LeftStickY)),
            aim: vec2(pad.value(Axis::RightStickX), -pad.value(Axis::RightStickY)),
            fire: any(&[Button::RightTrigger, Button::RightTrigger2]),
            dash: any(&[Button::LeftTrigger, Button::LeftTrigger2]),
            ready: any(&[Button::South]),
            pause: any(&[Button::Start]),
        }
    }
}
