//! The stream to the sound device. It ends when headphones are plugged in or pulled out, and must
//! then be built again.

use std::any::Any;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

const RETRY_SECONDS: f64 = 1.0;

/// It plays until it is dropped.
type Stream = Box<dyn Any>;

pub(super) struct Device {
    stream: Option<Stream>,
    /// The stream's own thread sets it.
    is_lost: Arc<AtomicBool>,
    /// ALSA complains on standard error at every attempt, so a machine that never had sound gets one.
    is_worth_retrying: bool,
    open_at: f64,
}

impl Device {
    pub(super) fn new() -> Self {
        let is_worth_retrying = !cfg!(target_os = "linux");
        Self { stream: None, is_lost: Arc::new(true.into()), is_worth_retrying, open_at: 0.0 }
    }

    /// `open` is given the flag to set when its stream has ended.
    pub(super) fn keep_open(
        &mut self,
        now: f64,
        open: impl FnOnce(Arc<AtomicBool>) -> Option<Stream>,
    ) {
        if self.is_lost.load(Ordering::Relaxed) && now >= self.open_at {
            (self.stream, self.is_lost, self.open_at) = (None, Arc::default(), now + RETRY_SECONDS);
            self.stream = open(self.is_lost.clone());
            self.is_worth_retrying |= self.stream.is_some();
            self.is_lost
                .fetch_or(self.stream.is_none() && self.is_worth_retrying, Ordering::Relaxed);
        }
    }
}

/// Starts a stream to the default device. `fill` gets the samples, the channels and the rate.
#[cfg(any(feature = "sound", windows, target_os = "macos"))]
pub(super) fn open(
    mut fill: impl FnMut(&mut [f32], usize, f32) + Send + 'static,
    is_lost: Arc<AtomicBool>,
) -> Option<Stream> {
    use cpal::ErrorKind::{DeviceNotAvailable, StreamInvalidated};
    use cpal::traits::{DeviceTrait, HostTrait, StreamTrait};
    let device = cpal::default_host().default_output_device()?;
    let note = |error: cpal::Error| tracing::debug!("there is no sound: {error}");
    let format = device.default_output_config().map_err(note).ok()?.config();
    let (channels, rate) = (format.channels.into(), format.sample_rate as f32);
    let on_error = move |error: cpal::Error| {
        let is_fatal = matches!(error.kind(), StreamInvalidated | DeviceNotAvailable);
        is_lost.fetch_or(is_fatal, Ordering::Relaxed);
        note(error);
    };
    let play = move |samples: &mut [f32], _: &_| fill(samples, channels, rate);
    let stream = device.build_output_stream(format, play, on_error, None);
    let stream = stream.and_then(|stream| stream.play().map(|()| stream));
    Some(Box::new(stream.map_err(note).ok()?))
}

#[cfg(not(any(feature = "sound", windows, target_os = "macos")))]
pub(super) fn open(
    _: impl FnMut(&mut [f32], usize, f32) + Send + 'static,
    _: Arc<AtomicBool>,
) -> Option<Stream> {
    None
}

#[test]
fn a_lost_stream_is_built_again_as_soon_as_there_is_a_device() {
    let (mut device, mut attempts) = (Device::new(), Vec::new());
    for frame in 0..100 {
        let now = f64::from(frame) / 10.0;
        device.keep_open(now, |is_lost| {
            attempts.push((frame, is_lost));
            (!(30..50).contains(&frame)).then(|| Box::new(()) as Stream)
        });
        attempts[0].1.store(frame >= 29, Ordering::Relaxed);
    }
    assert_eq!(attempts.iter().map(|(frame, _)| *frame).collect::<Vec<_>>(), [0, 30, 40, 50]);
}
