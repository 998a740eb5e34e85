//! The host's side: choosing the baseline, cutting into chunks, and resending them.

use super::pace::{Pace, QUEUEING};
use super::{Baselines, CHUNK_BYTES};
use crate::net::{Link, encode};
use crate::session::wire::{Chunk, Receipt, Snapshot, Talk, ToGuest};
use crate::sim::Tick;
use crate::state::{Checksum, Image, State};
use std::sync::Arc;
use std::time::Duration;

/// The host's state at one tick, coded at most once for each baseline however many guests need it.
pub(in crate::session) struct Portrait {
    tick: Tick,
    checksum: Checksum,
    image: Arc<Image>,
    codings: Vec<(Option<Tick>, Arc<[u8]>)>,
}

impl Portrait {
    pub(in crate::session) fn of(tick: Tick, checksum: Checksum, state: &impl State) -> Self {
        Self { tick, checksum, image: Arc::new(Image::of(state)), codings: Vec::new() }
    }

    pub(in crate::session) fn tick(&self) -> Tick {
        self.tick
    }

    fn coded(&mut self, baseline: Option<&(Tick, Arc<Image>)>) -> Arc<[u8]> {
        let baseline_tick = baseline.map(|(tick, _)| *tick);
        if let Some((_, bytes)) = self.codings.iter().find(|(tick, _)| *tick == baseline_tick) {
            return bytes.clone();
        }
        let delta =
            &baseline.map_or_else(|| self.image.to_bytes(), |(_, old)| self.image.to_delta(old));
        let baseline_age_ticks = baseline_tick.map_or(0, |tick| self.tick.since(tick));
        let bytes: Arc<[u8]> =
            encode(&Snapshot { baseline_age_ticks, checksum: self.checksum, delta }).into();
        self.codings.push((baseline_tick, bytes.clone()));
        bytes
    }
}

pub(in crate::session) struct SnapshotSender {
    sent: Baselines,
    confirmed: Option<(Tick, Arc<Image>)>,
    last_tick: Option<Tick>,
    transfer: Option<Transfer>,
    pace: Pace,
}

struct Transfer {
    tick: Tick,
    bytes: Arc<[u8]>,
    /// When each chunk is next due, or `None` once it has arrived.
    due: Vec<Option<Duration>>,
    must_arrive: bool,
}

impl SnapshotSender {
    pub(in crate::session) fn new() -> Self {
        Self {
            sent: Baselines::default(),
            confirmed: None,
            last_tick: None,
            transfer: None,
            pace: Pace::new(),
        }
    }

    /// Whether a snapshot of `tick` could start now.
    pub(in crate::session) fn is_ready_for(&self, tick: Tick) -> bool {
        self.transfer.is_none() && self.last_tick < Some(tick)
    }

    pub(in crate::session) fn start(&mut self, portrait: &mut Portrait, must_arrive: bool) {
        let bytes = portrait.coded(self.confirmed.as_ref());
        let due = vec![Some(Duration::ZERO); bytes.len().div_ceil(CHUNK_BYTES)];
        let must_arrive = must_arrive || due.len() > 1;
        self.sent.push(portrait.tick, portrait.image.clone());
        self.last_tick = Some(portrait.tick);
        self.transfer = Some(Transfer { tick: portrait.tick, bytes, due, must_arrive });
    }

    pub(in crate::session) fn confirm(&mut self, receipt: &Receipt) {
        match receipt.newest {
            Some(tick) => {
                self.transfer.take_if(|transfer| transfer.tick <= tick);
                if let Some(image) = self.sent.settle_on(tick) {
                    self.confirmed = Some((tick, image));
                }
            }
            // It has lost the baseline, so the delta under way is of no use to it.
            None if receipt.partial.is_none() && self.confirmed.take().is_some() => {
                self.transfer = None
            }
            None => {}
        }
        if let (Some(transfer), Some((tick, bits))) = (&mut self.transfer, &receipt.partial)
            && transfer.tick == *tick
        {
            for (index, due) in transfer.due.iter_mut().enumerate() {
                due.take_if(|_| {
                    bits.get(index / 8).is_some_and(|byte| byte >> (index % 8) & 1 == 1)
                });
            }
            // Only the receipt for the whole ends the transfer, so something must keep asking.
            if transfer.due.iter().all(Option::is_none) {
                transfer.due[0] = Some(Duration::ZERO);
            }
        }
    }

    /// Queues the chunks that are due, as fast as the link has shown that it can take them.
    pub(in crate::session) fn pump(
        &mut self,
        now: Duration,
        tick_length: Duration,
        link: &mut Link,
    ) {
        let Some(transfer) = &mut self.transfer else { return };
        let quality = link.quality();
        let rtt =
            if quality.is_measured { quality.rtt.max(quality.latest_rtt) } else { 8 * QUEUEING };
        let count = transfer.due.len() as u16;
        self.pace.begin_tick(now, &quality);
        let pieces = transfer.bytes.chunks(CHUNK_BYTES).zip(&mut transfer.due).zip(0..);
        for ((bytes, due), index) in
            pieces.filter(|((_, due), _)| due.is_some_and(|due| due <= now))
        {
            if !self.pace.admit(bytes.len(), now + tick_length, &quality) {
                return;
            } else if *due != Some(Duration::ZERO) {
                self.pace.note_loss(now, &quality);
            }
            link.tell(&ToGuest::Chunk(Chunk {
                tick: transfer.tick,
                index,
                count,
                bytes: bytes.to_vec(),
            }));
            *due = Some(now + rtt + QUEUEING);
        }
        self.transfer.take_if(|transfer| !transfer.must_arrive);
    }
}
