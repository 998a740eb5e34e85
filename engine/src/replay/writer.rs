//! Turning a match into replay bytes.

use super::format::{Chain, MAGIC, Record};
use super::{Ending, FORMAT_VERSION, FinalTick, Header, Item, Opening};
use crate::coding::Encoder;
use crate::sim::{EntryCoder, Layout, Roster, Simulation, Tick};
use crate::state::{Image, checksum};
use std::marker::PhantomData;

/// Writes a replay into memory. Take the bytes as they come, and append them to a file.
///
/// Ticks become bytes once a second, so a killed process loses no more than that.
pub struct Writer<G> {
    bytes: Vec<u8>,
    chain: Chain,
    layout: Layout,
    seats: Vec<EntryCoder>,
    /// The ticks that are not yet in a record, and their number.
    pending: (Encoder, u8),
    game: PhantomData<G>,
}

impl<G: Simulation> Writer<G> {
    /// Starts a replay. Open a [`segment`](Self::segment) next.
    pub fn new(header: &Header, rules: &G::Rules) -> Self {
        let layout = Layout::of::<G::Input>();
        let header = Header { input: layout.clone(), ..header.clone() };
        let mut writer = Self {
            bytes: [&MAGIC[..], &FORMAT_VERSION.to_le_bytes()].concat(),
            chain: Chain::default(),
            layout,
            seats: Vec::new(),
            pending: (Encoder::new(), 0),
            game: PhantomData,
        };
        let json = serde_json::to_string(&header).expect("a header serialises");
        writer.record(&Record::Header { json: &json });
        writer.record(&Record::Rules { image: &Image::of(rules).to_bytes() });
        writer
    }

    /// Opens a segment with the state at `tick`. The ticks after it follow in order.
    pub fn segment(&mut self, opening: Opening, tick: Tick, state: &G) {
        let image = &Image::of(state).to_bytes();
        self.record(&Record::Segment { opening, tick, checksum: checksum(state), image });
        self.seats = vec![EntryCoder::new(&self.layout); G::SEATS];
    }

    /// Notes who is in the match from here on.
    pub fn roster(&mut self, roster: &Roster) {
        self.record(&Record::Roster { roster: roster.clone() });
    }

    /// Adds the next tick.
    pub fn tick(&mut self, settled: &FinalTick<G>) {
        if let Some(delta) = &settled.edit {
            self.record(&Record::Edit { delta });
        }
        let (encoder, count) = &mut self.pending;
        for (seat, &entry) in self.seats.iter_mut().zip(&settled.entries) {
            seat.code(encoder, entry).expect("an input fits its own layout");
        }
        settled.check.code::<G>(encoder, settled.tick);
        *count += 1;
        if settled.tick.0.is_multiple_of(G::TICK_RATE.into()) {
            self.flush_ticks();
        }
    }

    /// Adds something that was read from another replay.
    pub fn item(&mut self, item: &Item<G>) {
        match item {
            Item::Segment { opening, tick, state } => self.segment(*opening, *tick, state),
            Item::Tick(settled) => self.tick(settled),
            Item::Roster(roster) => self.roster(roster),
        }
    }

    /// The bytes written since the last call.
    pub fn take_bytes(&mut self) -> Vec<u8> {
        std::mem::take(&mut self.bytes)
    }

    /// Closes the replay, and returns the bytes not yet taken.
    pub fn finish(mut self, ending: Ending) -> Vec<u8> {
        self.record(&Record::End { ending });
        self.bytes
    }

    fn record(&mut self, record: &Record<'_>) {
        self.flush_ticks();
        self.chain.write(record, &mut self.bytes);
    }

    fn flush_ticks(&mut self) {
        if self.pending.1 > 0 {
            let (encoder, count) = std::mem::replace(&mut self.pending, (Encoder::new(), 0));
            self.chain.write(&Record::Ticks { count, coded: &encoder.finish() }, &mut self.bytes);
        }
    }
}
