//! A moment of a match, ready to draw.

use crate::sim::{Entries, Mode, Roster, Seat, Simulation, Tick};
use serde::Serialize;
use std::sync::Arc;
use std::time::Duration;

/// What one peer has measured since it joined.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct NetworkStats {
    /// The round trip to the host; on the host, to its slowest guest.
    pub rtt_ms: u32,
    /// Datagrams lost on the way here, in parts per million.
    pub loss_ppm: u32,
    /// Bytes sent, with IP and UDP headers.
    pub bytes_up: u64,
    /// Bytes received, with IP and UDP headers.
    pub bytes_down: u64,
    /// Snapshots of state received after joining. While a guest agrees with its host, it needs none.
    pub snapshots: u64,
    /// Their size.
    pub snapshot_bytes: u64,
    /// The ticks from an input's being made to its taking effect.
    pub input_delay_ticks: u32,
    /// Times that a prediction was wrong and had to be redone.
    pub corrections: u64,
    /// Ticks simulated again because of that.
    pub replayed_ticks: u64,
    /// Ticks in which this peer's players waited or were marked away.
    pub stalled_ticks: u64,
    /// Times that a guest's state differed from the host's, given the same inputs.
    pub desyncs: u64,
}

/// Everything to draw a match with. It shares the states, so it is cheap to take.
#[derive(Clone)]
#[non_exhaustive]
pub struct Frame<G: Simulation> {
    /// The match's rules.
    pub rules: Arc<G::Rules>,
    /// Who is in the match.
    pub roster: Arc<Roster>,
    /// The seats of this peer's own players.
    pub seats: Vec<Seat>,
    /// The network mode. To show it to people, use [`mode_name`](Self::mode_name).
    pub mode: Mode,
    /// Whether this is a match that nobody else can join, and so uses no network.
    pub is_offline: bool,
    /// The newest tick, which may be predicted.
    pub tick: Tick,
    /// The newest tick that can no longer change.
    pub final_tick: Tick,
    /// The entries that led to the newest tick.
    pub entries: Entries<G>,
    /// The seats that a lockstep match is waiting for.
    pub waiting_for: Vec<Seat>,
    /// Each seat's round trip to the host, in milliseconds.
    pub pings_ms: Vec<u16>,
    /// This peer's measurements.
    pub network: NetworkStats,
    /// Consecutive states, ending with that of `tick`.
    pub(crate) states: Vec<Arc<G>>,
    /// How long ago the newest tick was reached.
    pub(crate) age: Duration,
    /// How far [`past`](Self::past) lies behind the present.
    pub(crate) past_lag: Duration,
}

/// A moment between two ticks.
pub struct Blend<'a, G> {
    /// The state before.
    pub from: &'a G,
    /// The state after.
    pub to: &'a G,
    /// How far the moment lies from one to the other, from 0 to 1.
    pub share: f32,
}

impl<G> Blend<'_, G> {
    /// A point at this moment, given where it is in any state.
    pub fn point(&self, of: impl Fn(&G) -> crate::Vec2) -> [f32; 2] {
        lerp(of(self.from).to_f32(), of(self.to).to_f32(), self.share)
    }
}

pub(super) fn lerp(from: [f32; 2], to: [f32; 2], share: f32) -> [f32; 2] {
    [0, 1].map(|axis| from[axis] + (to[axis] - from[axis]) * share)
}

impl<G: Simulation> Frame<G> {
    /// `offline`, or else the name of the network mode.
    pub fn mode_name(&self) -> &'static str {
        self.mode.name_or_offline(self.is_offline)
    }

    /// The state at the newest tick.
    pub fn state(&self) -> &G {
        &self.states[self.states.len() - 1]
    }

    /// The state at the newest final tick.
    pub fn final_state(&self) -> &G {
        self.at(self.final_tick).unwrap_or(&self.states[0])
    }

    /// The moment to draw for whatever the player can hit or be hit by.
    pub fn present(&self) -> Blend<'_, G> {
        self.before_newest(self.shortfall_ticks())
    }

    /// The moment to draw teammates at. On a guest in server mode it lies between the host's
    /// states, 100 ms back, and so is never corrected. Elsewhere it is the present.
    pub fn past(&self) -> Blend<'_, G> {
        if self.past_lag.is_zero() {
            return self.present();
        }
        let lag_ticks = self.past_lag.as_secs_f32() * G::TICK_RATE as f32;
        let predicted_ticks = self.tick.since(self.final_tick) as f32;
        self.before_newest((self.shortfall_ticks() + lag_ticks).max(predicted_ticks))
    }

    /// The present, in seconds since tick 0. It never runs backwards under one host.
    pub fn seconds(&self) -> f64 {
        (self.tick.0 as f64 - f64::from(self.shortfall_ticks())).max(0.0) / f64::from(G::TICK_RATE)
    }

    pub(super) fn at(&self, tick: Tick) -> Option<&Arc<G>> {
        let back = usize::try_from(self.tick.0.checked_sub(tick.0)?).ok()?;
        self.states.iter().nth_back(back)
    }

    /// How far the present is still short of the newest tick.
    fn shortfall_ticks(&self) -> f32 {
        (1.0 - self.age.as_secs_f32() * G::TICK_RATE as f32).max(0.0)
    }

    fn before_newest(&self, ticks: f32) -> Blend<'_, G> {
        let newest = self.states.len() - 1;
        let to = newest.saturating_sub(ticks as usize);
        let share = 1.0 - ticks.fract();
        Blend { from: &self.states[to.saturating_sub(1)], to: &self.states[to], share }
    }
}
