//! What each event sounds like, and the music.

use super::mixer::Wave::{Noise, Saw, Sine, Square};
use super::mixer::{Note, Wave};
use crate::rules::{Happening, Look, Who};
use truestep::Seat;

/// A sixteenth note at 116 beats a minute.
pub(super) const BEAT_SECONDS: f32 = 60.0 / 116.0 / 4.0;

fn sweep(wave: Wave, hertz: [f32; 2], seconds: f32, volume: f32) -> Note {
    Note { wave, hertz, seconds, volume, delay_seconds: 0.0 }
}

/// A note this many semitones from the A at 440 Hz.
fn pitched(wave: Wave, semitones: i32, seconds: f32, volume: f32) -> Note {
    sweep(wave, [440.0 * (semitones as f32 / 12.0).exp2(); 2], seconds, volume)
}

fn tune(semitones: &[i32], gap_seconds: f32) -> Vec<Note> {
    let note = |(nth, &pitch): (usize, &i32)| Note {
        delay_seconds: nth as f32 * gap_seconds,
        ..pitched(Square, pitch, gap_seconds * 3.0, 0.16)
    };
    semitones.iter().enumerate().map(note).collect()
}

pub(super) fn effect(what: Happening, own: Option<Seat>) -> Vec<Note> {
    let loudness = |seat| if Some(seat) == own { 1.0 } else { 0.35 };
    match what {
        Happening::Shot(Who::Player(seat)) => {
            vec![sweep(Square, [980.0, 190.0], 0.1, 0.13 * loudness(seat))]
        }
        Happening::Shot(Who::Enemy(..)) => vec![sweep(Saw, [180.0, 420.0], 0.16, 0.16)],
        Happening::Spark { .. } => vec![sweep(Noise, [9000.0, 5000.0], 0.04, 0.04)],
        Happening::Hit { victim: Who::Player(seat), .. } => vec![
            sweep(Saw, [240.0, 55.0], 0.3, 0.5 * loudness(seat)),
            sweep(Noise, [2500.0, 400.0], 0.2, 0.3 * loudness(seat)),
        ],
        Happening::Hit { .. } => vec![sweep(Sine, [620.0, 260.0], 0.06, 0.2)],
        Happening::Died(Who::Enemy(_, Look::Mite)) => {
            vec![sweep(Noise, [5000.0, 900.0], 0.1, 0.12)]
        }
        Happening::Died(Who::Enemy(_, Look::Boss) | Who::Player(_)) => {
            vec![sweep(Noise, [2200.0, 90.0], 1.1, 0.6), sweep(Sine, [130.0, 28.0], 0.9, 0.7)]
        }
        Happening::Died(_) => {
            vec![sweep(Noise, [3200.0, 300.0], 0.25, 0.26), sweep(Sine, [170.0, 50.0], 0.18, 0.35)]
        }
        Happening::Spawned(seat) => vec![sweep(Sine, [260.0, 880.0], 0.25, 0.2 * loudness(seat))],
        Happening::Dashed(seat) => vec![sweep(Noise, [1200.0, 9000.0], 0.18, 0.2 * loudness(seat))],
        Happening::Warned(_) => vec![sweep(Sine, [520.0, 780.0], 0.22, 0.1)],
        Happening::Lunged(_) => vec![sweep(Noise, [4200.0, 700.0], 0.25, 0.13)],
        Happening::Upgraded(seat, _) if Some(seat) == own => tune(&[3, 7, 10, 15], 0.06),
        Happening::Upgraded(..) => Vec::new(),
        Happening::Countdown(_) => tune(&[0], 0.06),
        Happening::RoundStarted(_) => tune(&[12], 0.16),
        Happening::RoundCleared(_) => tune(&[0, 3, 7, 12], 0.1),
        Happening::Finished { won: true } => tune(&[3, 7, 10, 15, 10, 15, 19], 0.14),
        Happening::Finished { won: false } => tune(&[0, -2, -5, -9, -12], 0.22),
    }
}

/// The notes that start on a sixteenth: broken chords in A minor, with bass and drums in a fight.
pub(super) fn music(beat: usize, is_tense: bool) -> impl Iterator<Item = Note> {
    const CHORDS: [[i32; 3]; 8] = [
        [0, 3, 7],
        [-4, 0, 3],
        [3, 7, 10],
        [-2, 2, 5],
        [0, 3, 7],
        [-4, 0, 3],
        [-7, -4, 0],
        [-5, -1, 2],
    ];
    const ARPEGGIO: [usize; 8] = [0, 2, 1, 2, 3, 2, 1, 2];
    let (chord, step) = (CHORDS[beat / 16 % CHORDS.len()], beat % 16);
    let place = ARPEGGIO[if is_tense { step } else { step / 2 } % 8];
    let parts = [
        (
            is_tense || step.is_multiple_of(2),
            pitched(
                Sine,
                chord[place % 3] + 12 * (place / 3) as i32,
                if is_tense { 0.25 } else { 0.7 },
                0.16,
            ),
        ),
        (step == 0, pitched(Sine, chord[0] - 24, 2.4, 0.3)),
        (is_tense && step % 4 >= 2, pitched(Saw, chord[0] - 24, 0.16, 0.3)),
        (is_tense && step.is_multiple_of(4), sweep(Sine, [150.0, 42.0], 0.18, 0.6)),
        (is_tense && step % 8 == 4, sweep(Noise, [6000.0, 2500.0], 0.14, 0.22)),
        (is_tense && step % 4 == 2, sweep(Noise, [18000.0, 14000.0], 0.04, 0.12)),
    ];
    parts.into_iter().filter_map(|(is_due, note)| is_due.then_some(note))
}
