//! The guest's side: joining chunks and applying deltas.

use super::{Baselines, CHUNK_BYTES, MAX_CHUNKS};
use crate::session::wire::{Chunk, Offence, Receipt, Snapshot};
use crate::sim::Tick;
use crate::state::{Checksum, Image};
use std::sync::Arc;

/// The host's exact state at a tick.
pub(in crate::session) struct Received {
    pub(in crate::session) tick: Tick,
    pub(in crate::session) checksum: Checksum,
    pub(in crate::session) image: Arc<Image>,
    pub(in crate::session) coded_bytes: u64,
}

#[derive(Default)]
pub(in crate::session) struct SnapshotReceiver {
    kept: Baselines,
    newest: Option<Tick>,
    assembly: Option<Assembly>,
    owes_receipt: bool,
}

struct Assembly {
    tick: Tick,
    chunks: Vec<Option<Vec<u8>>>,
    missing: usize,
}

impl SnapshotReceiver {
    /// Takes in a chunk. One of a snapshot that is no newer than the last is ignored.
    pub(in crate::session) fn receive(&mut self, chunk: Chunk) -> Result<(), Offence> {
        let Chunk { tick, index, count, bytes } = chunk;
        let (index, count) = (usize::from(index), usize::from(count));
        if index >= count || count > MAX_CHUNKS || bytes.len() > CHUNK_BYTES {
            return Err(Offence::malformed());
        }
        self.owes_receipt = true;
        if Some(tick) <= self.newest || self.assembly.as_ref().is_some_and(|it| tick < it.tick) {
            return Ok(());
        }
        self.assembly.take_if(|assembly| assembly.tick != tick);
        let assembly = self.assembly.get_or_insert_with(|| Assembly {
            tick,
            chunks: vec![None; count],
            missing: count,
        });
        if assembly.chunks.get_mut(index).ok_or_else(Offence::malformed)?.replace(bytes).is_none() {
            assembly.missing -= 1;
        }
        Ok(())
    }

    /// Decodes the snapshot whose chunks are all here. Asking once a tick bounds the work.
    pub(in crate::session) fn take(&mut self) -> Result<Option<Received>, Offence> {
        let Some(Assembly { tick, chunks, .. }) = self.assembly.take_if(|it| it.missing == 0)
        else {
            return Ok(None);
        };
        let bytes: Vec<u8> = chunks.into_iter().flatten().flatten().collect();
        let Snapshot { baseline_age_ticks, checksum, delta } =
            postcard::from_bytes(&bytes).map_err(|_| Offence::malformed())?;
        let baseline = match baseline_age_ticks {
            0 => Some(Arc::default()),
            age => self.kept.settle_on(tick - age),
        };
        let Some(baseline) = baseline else {
            // The next receipt asks for a full one.
            (self.kept, self.newest) = (Baselines::default(), None);
            return Ok(None);
        };
        let unreadable = |error| Offence(format!("its snapshot is unreadable: {error}"));
        let image = Arc::new(Image::from_delta(&baseline, delta).map_err(unreadable)?);
        self.kept.push(tick, image.clone());
        self.newest = Some(tick);
        Ok(Some(Received { tick, checksum, image, coded_bytes: bytes.len() as u64 }))
    }

    pub(in crate::session) fn take_receipt(&mut self) -> Option<Receipt> {
        let bits = |eight: &[Option<Vec<u8>>]| {
            eight.iter().rev().fold(0, |bits, it| bits << 1 | u8::from(it.is_some()))
        };
        std::mem::take(&mut self.owes_receipt).then(|| Receipt {
            newest: self.newest,
            partial: self
                .assembly
                .as_ref()
                .map(|it| (it.tick, it.chunks.chunks(8).map(bits).collect())),
        })
    }
}
