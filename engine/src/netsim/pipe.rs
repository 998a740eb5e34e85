//! Delaying, losing and mangling datagrams as a profile says, in virtual time or in real time.

use super::Profile;
use crate::math::Rng;
use crate::net::Datagram;
use std::collections::VecDeque;
use std::ops::Range;
use std::time::Duration;

const QUEUE: Duration = Duration::from_millis(100);
const MILLION: u32 = 1_000_000;
/// Of the datagrams on a link that mangles, this share is duplicated and as many are corrupted.
const MANGLED_PPM: u32 = 20_000;

/// One peer's connection to the world, and the clock that it sees.
pub(crate) struct Line {
    pub(crate) up: Pipe,
    pub(crate) down: Pipe,
    /// Of this peer's clock, in millionths of real time.
    clock_rate: u128,
}

impl Line {
    pub(crate) fn new(profile: &Profile, seed: u64) -> Self {
        let mut rng = Rng::new(seed);
        // One seed for both, because a hold stops both directions at once.
        let holds = Rng::new(rng.next_u64());
        let [up, down] =
            [(); 2].map(|()| Pipe::new(profile.clone(), Rng::new(rng.next_u64()), holds));
        let drift = profile.drift_ppm.min(MILLION / 2);
        Self {
            up,
            down,
            clock_rate: if rng.below(2) == 0 { MILLION + drift } else { MILLION - drift }.into(),
        }
    }

    /// What this peer's clock reads.
    pub(crate) fn local_time(&self, real: Duration) -> Duration {
        Duration::from_nanos((real.as_nanos() * self.clock_rate / u128::from(MILLION)) as u64)
    }

    /// When this peer's clock reaches `local`.
    pub(crate) fn real_time(&self, local: Duration) -> Duration {
        Duration::from_nanos(
            (local.as_nanos() * u128::from(MILLION)).div_ceil(self.clock_rate) as u64
        )
    }
}

/// One direction of a line.
pub(crate) struct Pipe {
    profile: Profile,
    rng: Rng,
    hold_rng: Rng,
    /// The present or the next hold.
    hold: Range<Duration>,
    busy_until: Duration,
    /// Everything sent before this is lost.
    pub(super) dark_until: Duration,
    /// In the order of arrival.
    in_flight: VecDeque<(Duration, Datagram)>,
}

impl Pipe {
    fn new(profile: Profile, rng: Rng, hold_rng: Rng) -> Self {
        let zero = Duration::ZERO;
        Self {
            profile,
            rng,
            hold_rng,
            hold: zero..zero,
            busy_until: zero,
            dark_until: zero,
            in_flight: VecDeque::new(),
        }
    }

    pub(crate) fn send(&mut self, now: Duration, mut datagram: Datagram) {
        if now < self.dark_until || self.busy_until > now + QUEUE {
            return;
        }
        let nanos =
            datagram.wire_bytes() * 8_000_000 / u64::from(self.profile.kilobits_per_second.max(1));
        self.busy_until = self.busy_until.max(now) + Duration::from_nanos(nanos);
        if self.rng.below(MILLION) < self.profile.loss_ppm {
            return;
        }
        if self.profile.mangles && self.rng.below(MILLION) < MANGLED_PPM {
            self.launch(datagram.clone());
        }
        if self.profile.mangles && self.rng.below(MILLION) < MANGLED_PPM {
            let bit = self.rng.below(8 * datagram.bytes.len() as u32) as usize;
            datagram.bytes.get_mut(bit / 8).into_iter().for_each(|byte| *byte ^= 1 << (bit % 8));
        }
        self.launch(datagram);
    }

    fn launch(&mut self, datagram: Datagram) {
        let Profile { rtt_ms, jitter_ms, mangles, .. } = self.profile;
        let micros =
            (rtt_ms * 500 + self.rng.below(2000 * jitter_ms + 1)).saturating_sub(1000 * jitter_ms);
        let mut arrival = self.after_hold(self.busy_until) + Duration::from_micros(micros.into());
        if let Some((last, _)) = self.in_flight.back().filter(|_| !mangles) {
            arrival = arrival.max(*last);
        }
        let place = self.in_flight.partition_point(|(other, _)| *other <= arrival);
        self.in_flight.insert(place, (arrival, datagram));
    }

    fn after_hold(&mut self, time: Duration) -> Duration {
        let Profile { hold_every_ms, ref hold_ms, .. } = self.profile;
        while hold_every_ms > 0 && time >= self.hold.end {
            let mut between = |low: u32, high: u32| {
                Duration::from_millis(
                    (low + self.hold_rng.below(high.saturating_sub(low) + 1)).into(),
                )
            };
            let start = self.hold.start + between(hold_every_ms.div_ceil(2), hold_every_ms * 3 / 2);
            self.hold = start..start + between(*hold_ms.start(), *hold_ms.end());
        }
        if self.hold.contains(&time) { self.hold.end } else { time }
    }

    pub(crate) fn next_arrival(&self) -> Option<Duration> {
        self.in_flight.front().map(|(arrival, _)| *arrival)
    }

    pub(crate) fn take_arrived(&mut self, now: Duration) -> Option<Datagram> {
        self.in_flight.pop_front_if(|(arrival, _)| *arrival <= now).map(|(_, datagram)| datagram)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Sends a datagram every 10 ms for ten minutes, and returns each one's time on the way.
    fn trips_ms(profile: &Profile) -> Vec<u128> {
        let (mut pipe, mut trips) = (Line::new(profile, 1).up, Vec::new());
        for now_ms in 0..600_000_u32 {
            let now = Duration::from_millis(now_ms.into());
            if now_ms % 10 == 0 {
                pipe.send(
                    now,
                    Datagram {
                        address: ([10, 0, 0, 1], 1).into(),
                        bytes: now_ms.to_le_bytes().into(),
                    },
                );
            }
            while let Some(Datagram { bytes, .. }) = pipe.take_arrived(now) {
                trips.push(u128::from(now_ms - u32::from_le_bytes(bytes.try_into().unwrap())));
            }
        }
        trips.sort_unstable();
        trips
    }

    #[test]
    fn a_pipe_delays_loses_and_holds_as_its_profile_says() {
        let regional = trips_ms(&Profile::REGIONAL);
        assert!((59_300..59_500).contains(&regional.len()));
        assert_eq!((regional[0], regional[regional.len() - 1]), (41, 61));
        let wifi = trips_ms(&Profile::WIFI);
        let holds = wifi.iter().filter(|&&trip| trip > 140).count() / 13;
        assert!((16..=24).contains(&holds), "{holds} holds in ten minutes");
    }

    #[test]
    fn a_full_queue_drops() {
        let mut pipe = Line::new(&Profile::LAN, 1).up;
        for _ in 0..1000 {
            pipe.send(
                Duration::ZERO,
                Datagram { address: ([10, 0, 0, 1], 1).into(), bytes: vec![0; 1222] },
            );
        }
        assert_eq!(pipe.in_flight.len(), 101);
    }
}
