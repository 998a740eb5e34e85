//! Synthesised effects and music. Without a sound card there is silence, and no error.

mod mixer;
mod score;

use crate::rules::{Event, Phase};
use crate::settings::Settings;
use mixer::Mixer;
use std::any::Any;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use truestep::Seat;
use truestep::view::{Certainty, Notice};

/// Whether this build can make any.
pub(super) const HAS_SOUND: bool = cfg!(any(feature = "sound", windows, target_os = "macos"));

pub(super) struct Sound {
    mixer: Arc<Mutex<Mixer>>,
    _device: Option<Box<dyn Any>>,
}

fn lock(mixer: &Mutex<Mixer>) -> MutexGuard<'_, Mixer> {
    mixer.lock().unwrap_or_else(PoisonError::into_inner)
}

#[cfg(any(feature = "sound", windows, target_os = "macos"))]
fn open_device(
    mut fill: impl FnMut(&mut [f32], usize, f32) + Send + 'static,
) -> Option<Box<dyn Any>> {
    use cpal::traits::{DeviceTrait, HostTrait, StreamTrait};
    let device = cpal::default_host().default_output_device()?;
    let note = |error| tracing::debug!("there is no sound: {error}");
    let format = device.default_output_config().map_err(note).ok()?.config();
    let (channels, rate) = (format.channels.into(), format.sample_rate as f32);
    let stream = device.build_output_stream(
        format,
        move |samples, _| fill(samples, channels, rate),
        note,
        None,
    );
    let stream = stream.and_then(|stream| stream.play().map(|()| stream));
    Some(Box::new(stream.map_err(note).ok()?))
}

#[cfg(not(any(feature = "sound", windows, target_os = "macos")))]
fn open_device(_: impl FnMut(&mut [f32], usize, f32) + Send + 'static) -> Option<Box<dyn Any>> {
    None
}

impl Sound {
    pub(super) fn open() -> Self {
        let mixer = Arc::<Mutex<Mixer>>::default();
        let shared = mixer.clone();
        Self {
            mixer,
            _device: open_device(move |samples, channels, rate| {
                lock(&shared).fill(samples, channels, rate)
            }),
        }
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
