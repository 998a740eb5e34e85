//! Synthesised effects and music. Without a sound card there is silence, and no error.

mod device;
mod mixer;
mod score;

use crate::rules::{Event, Phase};
use crate::settings::Settings;
use device::Device;
use mixer::Mixer;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use truestep::Seat;
use truestep::view::{Certainty, Notice};

/// Whether this build can make any.
pub(super) const HAS_SOUND: bool = cfg!(any(feature = "sound", windows, target_os = "macos"));

pub(super) struct Sound {
    mixer: Arc<Mutex<Mixer>>,
    device: Device,
}

fn lock(mixer: &Mutex<Mixer>) -> MutexGuard<'_, Mixer> {
    mixer.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Sound {
    pub(super) fn open() -> Self {
        Self { mixer: Arc::default(), device: Device::new() }
    }

    /// Opens the sound device, and opens it again if it has been lost. Call it once a frame.
    pub(super) fn keep_open(&mut self) {
        self.device.keep_open(macroquad::time::get_time(), |is_lost| {
            let mixer = self.mixer.clone();
            device::open(
                move |samples, channels, rate| lock(&mixer).fill(samples, channels, rate),
                is_lost,
            )
        });
    }

    /// Sets the volumes, and the music for this phase or for the menu.
    pub(super) fn set_mood(&self, settings: &Settings, phase: Option<Phase>) {
        let mut mixer = lock(&self.mixer);
        // Squared, because the ear hears ratios.
        [mixer.effects_gain, mixer.music_gain] = [settings.effects_volume, settings.music_volume]
            .map(|percent| (f32::from(percent) / 100.0).powi(2));
        mixer.is_tense = phase == Some(Phase::Fight);
    }

    /// Plays an event once, as heard from `ear`, and cuts it off if it is cancelled.
    pub(super) fn react(
        &self,
        notice: &Notice<Event>,
        own: Option<Seat>,
        ear: macroquad::math::Vec2,
    ) {
        let mut mixer = lock(&self.mixer);
        if notice.certainty == Certainty::Cancelled {
            mixer.cancel(notice.id);
        } else if Event::is_due(notice) {
            let offset = if notice.event.at == truestep::Vec2::ZERO {
                Default::default()
            } else {
                super::scene::point(notice.event.at) - ear
            };
            let (pan, gain) = (
                (offset.x / 20.0).clamp(-0.8, 0.8),
                (2.0 - offset.length() / 16.0).clamp(0.0, 1.0),
            );
            mixer.play(notice.id, &score::effect(notice.event.what, own), pan, gain);
        }
    }
}
