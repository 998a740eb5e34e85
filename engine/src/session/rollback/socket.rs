//! The socket in which ggrs's protocol ends.

use crate::sim::Seat;
use crate::sync::lock;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use std::sync::{Arc, Mutex};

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
    // Not `bincode::serialize`, which goes through the value twice.
    let mut bytes = Vec::with_capacity(128);
    bincode::serialize_into(&mut bytes, value).expect("writing to memory succeeds");
    bytes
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

    /// Once the session runs, nothing that it sends needs an answer.
    pub(super) fn stop_listening(&self) {
        lock(&self.shared).is_deaf = true;
    }

    /// Gives ggrs a seat's input for one frame, coded against `previous`, the bytes of the one before.
    pub(super) fn feed(
        &self,
        seat: Seat,
        frame: i32,
        previous: &mut Vec<u8>,
        input: &impl Serialize,
    ) {
        let input = encode(input);
        let mut delta = [&(input.len() as u16).to_le_bytes(), &input[..]].concat();
        delta[2..].iter_mut().zip(&*previous).for_each(|(new, old)| *new ^= old);
        *previous = input;
        let (statuses, bytes) = (vec![(false, -1); self.players], bitfield_rle::encode(delta));
        // Acknowledging everything keeps it from giving up on a peer that never does.
        let ack_frame = i32::MAX;
        self.post(
            seat,
            &Body::Input { statuses, disconnect: false, start_frame: frame, ack_frame, bytes },
        );
    }

    fn post(&self, seat: Seat, body: &Body) {
        lock(&self.shared).inbox.push((seat, convert(&(MAGIC, body))));
    }
}

impl ggrs::NonBlockingSocket<Seat> for LogSocket {
    fn send_to(&mut self, message: &ggrs::Message, seat: &Seat) {
        if !lock(&self.shared).is_deaf
            && let (_, Body::SyncRequest(nonce)) = convert::<(u16, Body)>(message)
        {
            self.post(*seat, &Body::SyncReply(nonce));
        }
    }

    fn receive_all_messages(&mut self) -> Vec<(Seat, ggrs::Message)> {
        std::mem::take(&mut lock(&self.shared).inbox)
    }
}
