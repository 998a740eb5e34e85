//! Turning notes into samples.

use super::score;
use std::f32::consts::TAU;
use truestep::Rng;
use truestep::view::EventId;

const MAX_VOICES: usize = 48;
/// A horde would otherwise play the same sound hundreds of times a second.
const SHORTEST_REPEAT_SECONDS: f32 = 0.045;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Wave {
    Sine,
    Square,
    Saw,
    /// Its frequency is how often it changes.
    Noise,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Note {
    pub(super) wave: Wave,
    /// At its start and at its end.
    pub(super) hertz: [f32; 2],
    pub(super) seconds: f32,
    pub(super) volume: f32,
    pub(super) delay_seconds: f32,
}

struct Voice {
    note: Note,
    /// `None` for music.
    event: Option<EventId>,
    /// Left and right.
    gains: [f32; 2],
    age_seconds: f32,
    phase: f32,
    noise: f32,
    smoothed: f32,
}

#[derive(Default)]
pub(super) struct Mixer {
    pub(super) effects_gain: f32,
    pub(super) music_gain: f32,
    pub(super) is_tense: bool,
    voices: Vec<Voice>,
    rng: Rng,
    beat: usize,
    samples_to_beat: usize,
}

impl Mixer {
    pub(super) fn play(&mut self, event: EventId, notes: &[Note], pan: f32, gain: f32) {
        for &note in notes.iter().filter(|_| gain > 0.0) {
            let is_repeat = self
                .voices
                .iter()
                .any(|voice| voice.note == note && voice.age_seconds < SHORTEST_REPEAT_SECONDS);
            if !is_repeat && self.voices.len() < MAX_VOICES {
                self.voices.push(Voice::new(
                    note,
                    Some(event),
                    [1.0 - pan, 1.0 + pan].map(|side| side.min(1.0) * gain),
                ));
            }
        }
    }

    pub(super) fn cancel(&mut self, event: EventId) {
        self.voices.retain(|voice| voice.event != Some(event));
    }

    /// Writes the next samples, one for each of `channels` in turn. Any after left and right are silent.
    pub(super) fn fill(&mut self, samples: &mut [f32], channels: usize, samples_per_second: f32) {
        samples.fill(0.0);
        for speakers in samples.chunks_mut(channels) {
            if self.samples_to_beat == 0 {
                self.voices.extend(
                    score::music(self.beat, self.is_tense)
                        .map(|note| Voice::new(note, None, [1.0; 2])),
                );
                (self.beat, self.samples_to_beat) = (
                    self.beat.wrapping_add(1),
                    (score::BEAT_SECONDS * samples_per_second) as usize,
                );
            }
            self.samples_to_beat -= 1;
            let mut sum = [0.0; 2];
            for voice in &mut self.voices {
                let sample = voice.next(&mut self.rng, samples_per_second)
                    * if voice.event.is_some() { self.effects_gain } else { self.music_gain };
                sum = [0, 1].map(|side| sum[side] + sample * voice.gains[side]);
            }
            // Loud moments are squeezed instead of clipped.
            speakers.iter_mut().zip(sum).for_each(|(sample, sum)| *sample = sum.tanh());
        }
        self.voices.retain(|voice| voice.age_seconds < voice.note.seconds);
    }
}

impl Voice {
    fn new(note: Note, event: Option<EventId>, gains: [f32; 2]) -> Self {
        Self {
            note,
            event,
            gains,
            age_seconds: -note.delay_seconds,
            phase: 0.0,
            noise: 0.0,
            smoothed: 0.0,
        }
    }

    fn next(&mut self, rng: &mut Rng, samples_per_second: f32) -> f32 {
        let Note { wave, hertz: [first, last], seconds, volume, .. } = self.note;
        self.age_seconds += 1.0 / samples_per_second;
        let left = 1.0 - (self.age_seconds / seconds).clamp(0.0, 1.0);
        self.phase += (last + (first - last) * left * left) / samples_per_second;
        if self.phase >= 1.0 {
            (self.phase, self.noise) = (self.phase.fract(), rng.below(2001) as f32 / 1000.0 - 1.0);
        }
        let raw = match wave {
            Wave::Sine => (self.phase * TAU).sin(),
            Wave::Square => (0.5 - self.phase).signum(),
            Wave::Saw => 2.0 * self.phase - 1.0,
            Wave::Noise => self.noise,
        };
        // Rounding the corners takes the edge off, and a 3 ms rise keeps a note from clicking.
        self.smoothed += (raw - self.smoothed) * 0.35;
        self.smoothed * volume * (self.age_seconds / 0.003).clamp(0.0, 1.0) * left * left
    }
}

#[test]
fn music_is_audible_within_range_and_silent_at_volume_zero() {
    for (music_gain, is_tense) in [(0.0, true), (1.0, false), (1.0, true)] {
        let (mut mixer, mut samples) =
            (Mixer { music_gain, is_tense, ..Mixer::default() }, vec![0.0; 8 * 48_000]);
        samples.chunks_mut(2048).for_each(|chunk| mixer.fill(chunk, 2, 48_000.0));
        let peak = samples.iter().fold(0.0_f32, |peak, sample| peak.max(sample.abs()));
        assert!(
            if music_gain == 0.0 { peak == 0.0 } else { (0.05..0.9).contains(&peak) },
            "{peak}"
        );
        assert!(mixer.voices.len() < 16);
    }
}
