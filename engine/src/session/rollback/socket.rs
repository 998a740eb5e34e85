//! The socket in which ggrs's protocol ends.

use crate::sim::Seat;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

const MAGIC: u16 = 1;

/// ggrs's message body, whose fields are private. The variants are in its order.
#[derive(Serialize, Deserialize)]
enum Body {
    SyncRequest(u32),
    SyncReply(u32),
    Input {
        /// For each player, whether they left and at which frame.
        statuses: Vec<(bool, i32)>,
        disconnect: bool,
        start_frame: i32,
        ack_frame: i32,
        bytes: Vec<u8>,
    },
    InputAck(i32),
    QualityReport(i16, u128),
    QualityReply(u128),
    ChecksumReport(u128, i32),
    KeepAlive,
}

fn encode(value: &impl Serialize) -> Vec<u8> {
    bincode::serialize(value).expect("writing to memory succeeds")
}

fn convert<T: DeserializeOwned>(twin: &impl Serialize) -> T {
    bincode::deserialize(&encode(twin)).expect("the pinned ggrs has this message format")
}

#[derive(Clone)]
pub(super) struct LogSocket {
    players: usize,
    shared: Arc<Mutex<Shared>>,
}

#[derive(Default)]
struct Shared {
    inbox: Vec<(Seat, ggrs::Message)>,
    is_deaf: bool,
}

impl LogSocket {
    pub(super) fn new(players: usize) -> Self {
        Self { players, shared: Arc::default() }
    }

    fn shared(&self) -> MutexGuard<'_, Shared> {
        self.shared.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Once the session runs, nothing that it sends needs an answer.
    pub(super) fn stop_listening(&self) {
        self.shared().is_deaf = true;
    }

    /// Gives ggrs a seat's input for one frame, coded against that of the frame before.
    pub(super) fn feed<I: Serialize>(&self, seat: Seat, frame: i32, previous: &I, input: &I) {
        let mut delta = encode(&(0_u16, input));
        let (length, bytes) = delta.split_at_mut(2);
        length.copy_from_slice(&(bytes.len() as u16).to_le_bytes());
        // Before frame 0 it assumes zeros.
        if frame > 0 {
            bytes.iter_mut().zip(encode(previous)).for_each(|(new, old)| *new ^= old);
        }
        let (statuses, bytes) = (vec![(false, -1); self.players], bitfield_rle::encode(delta));
        // Acknowledging everything keeps it from giving up on a peer that never does.
        let ack_frame = i32::MAX;
        self.post(
            seat,
            &Body::Input { statuses, disconnect: false, start_frame: frame, ack_frame, bytes },
        );
    }

    fn post(&self, seat: Seat, body: &Body) {
        self.shared().inbox.push((seat, convert(&(MAGIC, body))));
    }
}

impl ggrs::NonBlockingSocket<Seat> for LogSocket {
    fn send_to(&mut self, message: &ggrs::Message, seat: &Seat) {
        if !self.shared().is_deaf
            && let (_, Body::SyncRequest(nonce)) = convert::<(u16, Body)>(message)
        {
            self.post(*seat, &Body::SyncReply(nonce));
        }
    }

    fn receive_all_messages(&mut self) -> Vec<(Seat, ggrs::Message)> {
        std::mem::take(&mut self.shared().inbox)
    }
}
