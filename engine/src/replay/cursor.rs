//! Resimulating a replay one tick at a time.

use super::reader::Place;
use super::{Ending, FinalTick, Item, Opening, Reader, ReplayError, Writer};
use crate::sim::{Check, Roster, Simulation, Stepper, Tick, apply_edit};
use std::io::{Read, Seek};
use std::sync::Arc;

/// A position in a replay, with the state that this build computes there.
pub struct Cursor<G: Simulation, R> {
    reader: Reader<G, R>,
    stepper: Stepper<G>,
    progress: Progress<G>,
}

#[derive(Clone)]
struct Progress<G: Simulation> {
    tick: Tick,
    last: Option<FinalTick<G>>,
    roster: Arc<Roster>,
}

/// A position to come back to.
pub(crate) struct Bookmark<G: Simulation> {
    place: Place<G>,
    state: G,
    progress: Progress<G>,
}

impl<G: Simulation> Bookmark<G> {
    pub(crate) fn tick(&self) -> Tick {
        self.progress.tick
    }
}

impl<G: Simulation, R: Read> Cursor<G, R> {
    /// Opens a replay at its first tick.
    pub fn new(source: R) -> Result<Self, ReplayError> {
        let mut reader = Reader::<G, R>::new(source)?;
        let Some(Item::Segment { tick, state, .. }) = reader.next_item()? else {
            return Err(ReplayError::Damaged("it has no first state".to_owned()));
        };
        let stepper = Stepper::resume(state, reader.rules().clone());
        Ok(Self {
            reader,
            stepper,
            progress: Progress { tick, last: None, roster: Arc::default() },
        })
    }

    /// The reader underneath, which knows the header, the rules and the ending.
    pub fn reader(&self) -> &Reader<G, R> {
        &self.reader
    }

    /// The current tick.
    pub fn tick(&self) -> Tick {
        self.progress.tick
    }

    /// The state at the current tick.
    pub fn state(&self) -> &G {
        &self.stepper.state
    }

    /// Who was in the match.
    pub fn roster(&self) -> &Arc<Roster> {
        &self.progress.roster
    }

    /// The record of the current tick, or `None` where a segment opens.
    pub fn record(&self) -> Option<&FinalTick<G>> {
        self.progress.last.as_ref()
    }

    /// Whether the state is the one that the host had. It costs a checksum.
    pub fn agrees(&self) -> bool {
        self.record().is_none_or(|record| {
            record.check == Check::of::<G>(record.tick, self.stepper.checksum(), &record.entries)
        })
    }

    /// Moves to the next tick that the replay holds, and returns its events; `None` at the end.
    pub fn advance(&mut self) -> Result<Option<&[G::Event]>, ReplayError> {
        loop {
            match self.reader.next_item()? {
                None => return Ok(None),
                Some(Item::Roster(roster)) => self.progress.roster = Arc::new(roster),
                Some(Item::Segment { tick, state, .. }) => {
                    self.stepper.state = state;
                    (self.progress.tick, self.progress.last) = (tick, None);
                    return Ok(Some(&[]));
                }
                Some(Item::Tick(record)) => {
                    if let Some(delta) = &record.edit {
                        apply_edit(&mut self.stepper.state, delta, &self.stepper.rules)?;
                    }
                    self.progress.tick = record.tick;
                    return Ok(Some(self.stepper.step(&self.progress.last.insert(record).entries)));
                }
            }
        }
    }

    /// Moves forward to `tick`, whether or not the states on the way agree with the host's.
    pub fn advance_to(&mut self, tick: Tick) -> Result<(), ReplayError> {
        while self.tick() < tick && self.advance()?.is_some() {}
        (self.tick() == tick).ok_or(ReplayError::NoSuchTick(tick))
    }

    pub(crate) fn bookmark(&self) -> Bookmark<G> {
        let (state, progress) = (self.state().clone(), self.progress.clone());
        Bookmark { place: self.reader.place(), state, progress }
    }
}

impl<G: Simulation, R: Read + Seek> Cursor<G, R> {
    pub(crate) fn return_to(&mut self, bookmark: &Bookmark<G>) -> Result<(), ReplayError> {
        self.reader.return_to(&bookmark.place)?;
        self.stepper.state.copy_from(&bookmark.state);
        self.progress = bookmark.progress.clone();
        Ok(())
    }
}

/// The stretch from the cursor's tick to `last`, or to the end, as a replay of its own.
///
/// The host's checks are copied, not recomputed, so a clip cannot hide a desync.
pub fn clip<G: Simulation, R: Read>(
    cursor: Cursor<G, R>,
    last: Option<Tick>,
) -> Result<Vec<u8>, ReplayError> {
    let Cursor { mut reader, stepper, progress: Progress { mut tick, roster, .. } } = cursor;
    let mut writer = Writer::new(reader.header(), reader.rules());
    writer.segment(Opening::Start, tick, &stepper.state);
    if !roster.members().is_empty() {
        writer.roster(&roster);
    }
    while last.is_none_or(|last| tick < last) {
        let item = match (reader.next_item(), last) {
            (Ok(Some(item)), _) => item,
            (Ok(None) | Err(ReplayError::CutShort), None) => break,
            (Ok(None), Some(last)) => return Err(ReplayError::NoSuchTick(last)),
            (Err(error), _) => return Err(error),
        };
        if let Item::Segment { tick: next, .. } | Item::Tick(FinalTick { tick: next, .. }) = item {
            tick = next;
        }
        if last.is_none_or(|last| tick <= last) {
            writer.item(&item);
        }
    }
    Ok(writer.finish(Ending::Closed))
}
