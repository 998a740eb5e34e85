//! Where a guest stands in time, against the host. This is where the three modes differ.

use crate::net::Quality;
use crate::session::clock::{Delay, TICK, fine_ticks, rollback_window_ticks, ticks_in_ms};
use crate::sim::{Mode, Simulation};
use std::time::Duration;

/// How far behind the host's newest state teammates and spectated matches are drawn.
pub(super) const INTERPOLATION: Duration = Duration::from_millis(100);
/// A slower link is treated as this slow, which bounds the prediction.
const MAX_RTT: Duration = Duration::from_secs(2);

/// Leads are in fine ticks, from the host's clock as the quickest packets show it.
pub(super) struct Stance {
    /// Of the tick shown.
    pub(super) lead: i64,
    /// Of the first tick for which an input sent now is sure to be in time.
    pub(super) safe_lead: i64,
    pub(super) input_delay_ticks: u64,
    /// How far the guest's players may go past the ticks that the host has decided.
    pub(super) horizon_ticks: u64,
}

impl Stance {
    pub(super) fn of_spectator<G: Simulation>() -> Self {
        Self {
            lead: -fine_ticks::<G>(INTERPOLATION),
            safe_lead: 0,
            input_delay_ticks: 0,
            horizon_ticks: 0,
        }
    }

    pub(super) fn of_player<G: Simulation>(
        mode: Mode,
        quality: Quality,
        delay: &mut Delay,
        chosen: Option<u64>,
    ) -> Self {
        let fine = |time: Duration| fine_ticks::<G>(time.min(MAX_RTT));
        let (rtt, jitter) = (fine(quality.rtt), fine(quality.jitter()));
        // The spare tick covers a lost packet, whose input comes with the next.
        let safe_lead = rtt + TICK * 5 / 4 + if quality.loss_ppm > 50_000 { TICK } else { 0 };
        let (lead, input_delay_ticks, horizon_ticks) = match mode {
            Mode::Server => {
                let chosen = chosen.unwrap_or(0);
                let lead = (safe_lead - chosen as i64 * TICK).max(0);
                (lead, chosen, (lead / TICK) as u64 + ticks_in_ms::<G>(500))
            }
            Mode::Rollback => {
                delay.follow_for_rollback::<G>((quality.rtt / 2 + quality.jitter()).min(MAX_RTT));
                (
                    fine(quality.fastest_rtt) / 2,
                    chosen.unwrap_or(delay.0),
                    rollback_window_ticks::<G>(),
                )
            }
            Mode::Lockstep => {
                let behind = jitter + TICK;
                delay.follow(behind + safe_lead - TICK / 2);
                (-behind, delay.0.max(chosen.unwrap_or(0)), 4)
            }
        };
        Self { lead, safe_lead, input_delay_ticks, horizon_ticks }
    }
}
