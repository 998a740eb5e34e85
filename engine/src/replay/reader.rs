//! Reading a replay from start to end, in constant memory.

use super::format::{Chain, MAGIC, Record, read_array};
use super::{Ending, FORMAT_VERSION, FinalTick, Header, Opening, ReplayError};
use crate::coding::Decoder;
use crate::sim::{
    Check, Entries, Entry, EntryCoder, Rejected, Roster, Simulation, Tick, decode_rules,
    decode_state,
};
use crate::state::{Image, MAX_VALUES, count_numbers};
use std::collections::VecDeque;
use std::io::{Read, Seek, SeekFrom};
use std::sync::Arc;

/// The lists and tables in a file's states may hold this many numbers, however small the file is.
/// Zeros count here, so it is more than the most that one state may store.
const FREE_NUMBERS: u64 = 4 * MAX_VALUES as u64;
/// They may hold this many more for each byte of the file.
const NUMBERS_PER_BYTE: u64 = 64;

/// One thing that a replay holds.
#[non_exhaustive]
pub enum Item<G: Simulation> {
    /// A state to carry on from.
    Segment {
        /// Why it is there.
        opening: Opening,
        /// Its tick.
        tick: Tick,
        /// The state.
        state: G,
    },
    /// The next tick.
    Tick(FinalTick<G>),
    /// Who is in the match from here on.
    Roster(Roster),
}

/// Reads a replay's items in order, without simulating them. Give it a buffered source.
pub struct Reader<G: Simulation, R> {
    source: R,
    header: Header,
    rules: G::Rules,
    place: Place<G>,
}

/// Everything that reading on from one point of a file depends on.
#[derive(Clone)]
pub(super) struct Place<G: Simulation> {
    offset: u64,
    chain: Chain,
    unpacked_numbers: u64,
    /// The last tick decoded, once a segment has opened.
    tick: Option<Tick>,
    seats: Vec<EntryCoder>,
    edit: Option<Arc<[u8]>>,
    decoded: VecDeque<FinalTick<G>>,
    ending: Option<Ending>,
}

fn damaged(why: &str) -> ReplayError {
    ReplayError::Damaged(why.to_owned())
}

/// The body passed its hash, so a later version must have written it.
fn parse(body: &[u8]) -> Result<Record<'_>, ReplayError> {
    postcard::from_bytes(body)
        .map_err(|_| ReplayError::NeedsNewer("it holds a new kind of record".to_owned()))
}

impl<G: Simulation, R: Read> Reader<G, R> {
    /// Reads the header and the rules.
    pub fn new(mut source: R) -> Result<Self, ReplayError> {
        let opening: [u8; 10] = read_array(&mut source).map_err(|error| match error {
            ReplayError::CutShort => ReplayError::NotAReplay,
            other => other,
        })?;
        let [magic @ .., low, high] = opening;
        let format = u16::from_le_bytes([low, high]);
        if magic != *MAGIC || format == 0 {
            return Err(ReplayError::NotAReplay);
        } else if format > FORMAT_VERSION {
            let why = format!("it is in replay format {format}, and this reads {FORMAT_VERSION}");
            return Err(ReplayError::NeedsNewer(why));
        }
        let mut place = Place {
            offset: opening.len() as u64,
            chain: Chain::default(),
            unpacked_numbers: 0,
            tick: None,
            seats: Vec::new(),
            edit: None,
            decoded: VecDeque::new(),
            ending: None,
        };
        let header = match parse(&place.next_body(&mut source)?)? {
            Record::Header { json } => Header::parse::<G>(json)?,
            _ => return Err(damaged("it has no header")),
        };
        let rules = match parse(&place.next_body(&mut source)?)? {
            Record::Rules { image } => decode_rules::<G>(image)?,
            _ => return Err(damaged("it has no rules")),
        };
        Ok(Self { source, header, rules, place })
    }

    /// What the replay says about itself.
    pub fn header(&self) -> &Header {
        &self.header
    }

    /// The rules that were played.
    pub fn rules(&self) -> &G::Rules {
        &self.rules
    }

    /// Why the replay ends, once it has been read that far.
    pub fn ending(&self) -> Option<Ending> {
        self.place.ending
    }

    /// The next item, or `None` at the proper end. After an error, read no further.
    pub fn next_item(&mut self) -> Result<Option<Item<G>>, ReplayError> {
        loop {
            if let Some(settled) = self.place.decoded.pop_front() {
                return Ok(Some(Item::Tick(settled)));
            } else if self.place.ending.is_some() {
                return Ok(None);
            }
            match parse(&self.place.next_body(&mut self.source)?)? {
                Record::Segment { opening, tick, checksum, image } => {
                    if self.place.tick > Some(tick) {
                        return Err(damaged("a segment goes back in time"));
                    }
                    let image = Image::from_bytes(image).map_err(Rejected::from)?;
                    let state = decode_state(&image, checksum, &self.rules)?;
                    self.charge(&state)?;
                    self.place.tick = Some(tick);
                    self.place.seats = vec![EntryCoder::new(&self.header.input); G::SEATS];
                    return Ok(Some(Item::Segment { opening, tick, state }));
                }
                Record::Ticks { count, coded } => self.place.decode_ticks(count, coded)?,
                Record::Roster { roster } => return Ok(Some(Item::Roster(roster))),
                Record::Edit { delta } => self.place.edit = Some(delta.into()),
                Record::End { ending } => {
                    self.require_end_of_file()?;
                    self.place.ending = Some(ending);
                }
                Record::Header { .. } | Record::Rules { .. } => {
                    return Err(damaged("it has a second header"));
                }
            }
        }
    }

    fn require_end_of_file(&mut self) -> Result<(), ReplayError> {
        match read_array::<1>(&mut self.source) {
            Err(ReplayError::CutShort) => Ok(()),
            Err(error) => Err(error),
            Ok(_) => Err(damaged("more bytes follow its end, as when two files are joined")),
        }
    }

    /// Counts a state against the file's size, so that a small file is a short job. The numbers
    /// that every state of the game has are free, since the file did not choose them.
    fn charge(&mut self, state: &G) -> Result<(), ReplayError> {
        let [held, fixed] = [state, &G::zero()].map(|state| count_numbers(state, |_| true));
        self.place.unpacked_numbers += held.saturating_sub(fixed);
        let fits =
            self.place.unpacked_numbers <= FREE_NUMBERS + self.place.offset * NUMBERS_PER_BYTE;
        fits.ok_or_else(|| damaged("its states unpack to an impossible size"))
    }

    pub(super) fn place(&self) -> Place<G> {
        self.place.clone()
    }
}

impl<G: Simulation, R: Read + Seek> Reader<G, R> {
    pub(super) fn return_to(&mut self, place: &Place<G>) -> Result<(), ReplayError> {
        self.source.seek(SeekFrom::Start(place.offset))?;
        self.place = place.clone();
        Ok(())
    }
}

impl<G: Simulation> Place<G> {
    fn next_body(&mut self, source: &mut impl Read) -> Result<Vec<u8>, ReplayError> {
        let body = self.chain.read(source)?;
        self.offset += body.len() as u64 + 8;
        Ok(body)
    }

    fn decode_ticks(&mut self, count: u8, coded: &[u8]) -> Result<(), ReplayError> {
        let before = self.tick.ok_or_else(|| damaged("it has ticks but no state"))?;
        // Each tick's check takes two bytes, so a small file cannot ask for a long simulation.
        if coded.len() + 16 < 2 * usize::from(count) {
            return Err(damaged("it claims more ticks than it holds"));
        }
        let mut decoder = Decoder::new(coded);
        for tick in before.through(before + count.into()) {
            let entries = self.seats.iter_mut().map(|seat| seat.code(&mut decoder, Entry::Empty));
            let entries: Entries<G> = entries.collect::<Result<_, _>>().map_err(Rejected::from)?;
            let check = Check::default().code::<G>(&mut decoder, tick);
            self.decoded.push_back(FinalTick { tick, entries, check, edit: self.edit.take() });
            self.tick = Some(tick);
        }
        Ok(())
    }
}
