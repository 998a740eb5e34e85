//! Carrying a state from the host to a guest: whole, or as a delta against one that it confirmed.
//!
//! A snapshot that fits a datagram is sent once, because the next will do as well. A larger one has
//! its chunks confirmed and resent singly, and nothing supersedes it, or it might never arrive. That
//! also lowers the rate by itself when snapshots do not fit the link.

mod pace;
mod receiver;
mod sender;

pub(super) use receiver::{Received, SnapshotReceiver};
pub(super) use sender::{Portrait, SnapshotSender};

use crate::sim::Tick;
use crate::state::Image;
use std::collections::VecDeque;
use std::sync::Arc;

const CHUNK_BYTES: usize = 1024;
/// A receipt has a bit for each, and must fit a datagram.
const MAX_CHUNKS: usize = 8192;

/// Recent images that may become a baseline, oldest first.
#[derive(Default)]
struct Baselines(VecDeque<(Tick, Arc<Image>)>);

impl Baselines {
    const MAX_COUNT: usize = 64;
    const MAX_BYTES: usize = 8 << 20;

    /// When there are too many, it keeps the oldest, which is in use, and the newest.
    fn push(&mut self, tick: Tick, image: Arc<Image>) {
        let most = (Self::MAX_BYTES / image.size_bytes().max(1)).clamp(2, Self::MAX_COUNT);
        while self.0.len() >= most {
            self.0.remove(1);
        }
        self.0.push_back((tick, image));
    }

    /// The image at `tick`. Older ones are of no more use.
    fn settle_on(&mut self, tick: Tick) -> Option<Arc<Image>> {
        let index = self.0.iter().position(|(kept, _)| *kept == tick)?;
        self.0.drain(..index);
        Some(self.0[0].1.clone())
    }
}
