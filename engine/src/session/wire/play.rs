//! The two packets of a running match. Each repeats whatever is not acknowledged, so nothing in
//! play waits for a retransmission. They are range-coded, and each layout is written once.

use super::Offence;
use crate::coding::{Coder, Decoder, Differences, Encoder, Magnitudes, Odds};
use crate::net::MAX_UNRELIABLE_BYTES;
use crate::session::queue::TickQueue;
use crate::session::replica::{Log, Seal};
use crate::sim::{Entry, EntryCoder, Layout, MAX_SEATS, Seat, Simulation, Tick};
use crate::state::List;

/// The most ticks of one seat in one packet.
const MAX_RUN_TICKS: u64 = 255;
const USUAL_RUN_TICKS: usize = 16;

/// How much of the log a guest holds, or where a packet's part of it starts or ends.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(in crate::session) struct Acks {
    pub(in crate::session) sealed: Tick,
    /// By seat, and never before `sealed`.
    pub(in crate::session) seats: List<Tick, MAX_SEATS>,
}

impl Acks {
    pub(in crate::session) fn all_at<G: Simulation>(tick: Tick) -> Self {
        Self { sealed: tick, seats: std::iter::repeat_n(tick, G::SEATS).collect() }
    }

    pub(in crate::session) fn of<G: Simulation>(log: &Log<G>) -> Self {
        Self {
            sealed: log.sealed_tick(),
            seats: log.seats.iter().map(TickQueue::last_tick).collect(),
        }
    }

    pub(in crate::session) fn combine(
        &self,
        other: &Self,
        pick: impl Fn(Tick, Tick) -> Tick,
    ) -> Self {
        let seats = self.seats.iter().zip(&other.seats).map(|(&a, &b)| pick(a, b)).collect();
        Self { sealed: pick(self.sealed, other.sealed), seats }
    }
}

/// Codes ticks as small steps from one another.
#[derive(Default)]
struct Ticks {
    steps: Magnitudes,
    unchanged: Odds,
}

impl Ticks {
    fn whole(coder: &mut impl Coder, tick: Tick) -> Result<Tick, Offence> {
        let bits = coder.short(tick.0.bit_width().div_ceil(3), 4) * 3;
        Tick::try_from(coder.raw(tick.0, bits)).map_err(|_| Offence::malformed())
    }

    fn near(&mut self, coder: &mut impl Coder, base: Tick, tick: Tick) -> Result<Tick, Offence> {
        if coder.bit(&mut self.unchanged, tick == base) {
            return Ok(base);
        }
        let is_later = coder.short((tick > base).into(), 1) == 1;
        let distance = tick.0.abs_diff(base.0);
        // Nearly every step fits in a byte.
        if coder.short((distance > 255).into(), 1) == 1 {
            return Self::whole(coder, tick);
        }
        let distance = self.steps.code(coder, distance, 8);
        Ok(if is_later { base + distance } else { base - distance })
    }

    fn acks(&mut self, coder: &mut impl Coder, base: Tick, acks: &Acks) -> Result<Acks, Offence> {
        let sealed = self.near(coder, base, acks.sealed)?;
        let mut previous = sealed;
        let is_level = coder.short(acks.seats.iter().all(|&tick| tick == sealed).into(), 1) == 1;
        let code = |&tick: &Tick| {
            if !is_level {
                previous = self.near(coder, previous, tick)?;
            }
            (previous >= sealed).then_some(previous).ok_or_else(Offence::malformed)
        };
        Ok(Acks { sealed, seats: acks.seats.iter().map(code).collect::<Result<_, _>>()? })
    }
}

/// Writes with the longest runs that fit a datagram.
fn fitted(write: impl Fn(&mut Encoder, u64)) -> Vec<u8> {
    let attempts = (0..8).map(|halvings| {
        let mut encoder = Encoder::new();
        write(&mut encoder, MAX_RUN_TICKS >> halvings);
        encoder.finish()
    });
    attempts.into_iter().find(|bytes| bytes.len() + 4 <= MAX_UNRELIABLE_BYTES).unwrap_or_default()
}

/// What both ends of one link know, and so need not be sent.
pub(in crate::session) struct Context<'a, G: Simulation> {
    pub(in crate::session) layout: &'a Layout,
    pub(in crate::session) log: &'a Log<G>,
    /// The stream starts after this tick, so the guest has no entry for it.
    pub(in crate::session) origin: Tick,
    /// An input that the guest itself sent.
    pub(in crate::session) sent: &'a dyn Fn(Seat, Tick) -> Option<G::Input>,
    pub(in crate::session) own_seats: &'a [Seat],
}

/// A stretch of the log, as read: each seat's entries in turn, and then the seals.
pub(in crate::session) struct Stretch<G: Simulation> {
    entries: Vec<(Seat, Tick, Entry<G::Input>)>,
    seals: Vec<(Tick, Seal)>,
}

impl<G: Simulation> Stretch<G> {
    /// Adds whatever continues `log`, up to `limit`.
    pub(in crate::session) fn append_to(&self, log: &mut Log<G>, limit: Tick) {
        for &(seat, tick, entry) in self.entries.iter().filter(|(_, tick, _)| *tick <= limit) {
            log.seats[seat.index()].offer(tick, entry);
        }
        let complete = log.complete_tick();
        for &(tick, seal) in self.seals.iter().filter(|(tick, _)| *tick <= complete) {
            log.seals.offer(tick, seal);
        }
    }
}

impl<G: Simulation> Context<'_, G> {
    /// ```text
    /// for each seat, each tick:  [as the guest sent it?]  entry, against the one before
    /// any edits?  then for each sealed tick:  check  [edited?]
    /// ```
    /// It gives `None` if the stretch follows an entry that the reader does not have.
    fn code(
        &self,
        coder: &mut impl Coder,
        after: &Acks,
        through: &Acks,
    ) -> Result<Option<Stretch<G>>, Offence> {
        let (mut entries, mut as_sent) = (EntryCoder::new(self.layout), Odds::default());
        let mut stretch = Stretch {
            entries: Vec::with_capacity(G::SEATS * USUAL_RUN_TICKS),
            seals: Vec::with_capacity(USUAL_RUN_TICKS),
        };
        for (seat, (&after, &through)) in
            Seat::all(G::SEATS).zip(after.seats.iter().zip(&through.seats))
        {
            let previous =
                if after == self.origin { Some(Entry::Empty) } else { self.log.entry(seat, after) };
            let Some(mut previous) = previous else { return Ok(None) };

            entries.follow(previous);
            for tick in after.through(through) {
                let logged = self.log.entry(seat, tick);
                let is_own = self.own_seats.contains(&seat);
                let sent = is_own.then(|| (self.sent)(seat, tick)).flatten().map(Entry::Input);
                if is_own && coder.bit(&mut as_sent, sent.is_some() && sent == logged) {
                    previous = logged.or(sent).ok_or_else(Offence::malformed)?;
                    entries.follow(previous);
                } else {
                    previous = entries.code(coder, logged.unwrap_or_default())?;
                }
                stretch.entries.push((seat, tick, previous));
            }
        }
        let sealed = after.sealed.through(through.sealed);
        let seal = |tick| self.log.seals.get(tick).copied().unwrap_or_default();
        let any_edits = coder.short(sealed.clone().any(|tick| seal(tick).edited).into(), 1) == 1;
        for tick in sealed {
            let check = seal(tick).check.code::<G>(coder, tick);
            let edited = any_edits && coder.short(seal(tick).edited.into(), 1) == 1;
            stretch.seals.push((tick, Seal { check, edited }));
        }
        Ok(Some(stretch))
    }
}

/// From the host.
#[derive(Clone, Debug, Default)]
pub(in crate::session) struct Downstream {
    /// The host's clock, which has just reached this tick.
    pub(in crate::session) clock: Tick,
    /// How many ticks of real time that clock has stood still for.
    pub(in crate::session) slipped_ticks: u64,
    /// The newest tick for which the host has the guest's inputs.
    pub(in crate::session) inputs_received: Tick,
    /// A bit for each seat that a lockstep match is waiting for.
    pub(in crate::session) waiting_for: u32,
    pub(in crate::session) after: Acks,
    pub(in crate::session) through: Acks,
}

impl Downstream {
    /// ```text
    /// clock  slipped  inputs received  waiting for  stretch's start  stretch's end  stretch
    /// ```
    fn code(&self, coder: &mut impl Coder) -> Result<Self, Offence> {
        let mut ticks = Ticks::default();
        let clock = Ticks::whole(coder, self.clock)?;
        let slipped_ticks = ticks.near(coder, Tick(0), Tick(self.slipped_ticks))?.0;
        let inputs_received = ticks.near(coder, clock, self.inputs_received)?;
        let waiting_for = Differences::default().code(coder, 0, self.waiting_for.into(), 32) as u32;
        let after = ticks.acks(coder, clock, &self.after)?;
        let through = ticks.acks(coder, clock, &self.through)?;
        let longest = after.combine(&through, |after, through| Tick(through.since(after)));
        if longest.seats.iter().chain([&longest.sealed]).any(|length| length.0 > MAX_RUN_TICKS) {
            return Err(Offence::malformed());
        }
        Ok(Self { clock, slipped_ticks, inputs_received, waiting_for, after, through })
    }

    pub(in crate::session) fn write<G: Simulation>(&self, context: &Context<'_, G>) -> Vec<u8> {
        fitted(|encoder, run_ticks| {
            let through =
                self.through.combine(&self.after, |through, after| through.min(after + run_ticks));
            let packet = Self { through, ..self.clone() };
            let header = packet.code(encoder).expect("our own packet is well formed");
            context.code(encoder, &header.after, &header.through).expect("and so is our log");
        })
    }

    /// Without a context, only the header is read.
    pub(in crate::session) fn read<G: Simulation>(
        bytes: &[u8],
        context: Option<&Context<'_, G>>,
    ) -> Result<(Self, Option<Stretch<G>>), Offence> {
        let (mut decoder, blank) = (Decoder::new(bytes), Acks::all_at::<G>(Tick(0)));
        let header =
            Self { after: blank.clone(), through: blank, ..Self::default() }.code(&mut decoder)?;
        let stretch =
            context.map(|context| context.code(&mut decoder, &header.after, &header.through));
        Ok((header, stretch.transpose()?.flatten()))
    }
}

/// From a guest.
#[derive(Clone, Debug)]
pub(in crate::session) struct Upstream<G: Simulation> {
    pub(in crate::session) acks: Acks,
    /// Whether its state has disagreed with the host's lately.
    pub(in crate::session) wants_state: bool,
    /// The inputs are those of the ticks after this one.
    pub(in crate::session) inputs_after: Tick,
    /// The same number for each of its seats. Which seats those are is the host's knowledge alone.
    pub(in crate::session) inputs: Vec<Vec<G::Input>>,
}

impl<G: Simulation> Upstream<G> {
    /// ```text
    /// newest sealed tick  each seat's newest entry  wants state?  first input's tick  count  inputs
    /// ```
    fn code(
        &self,
        coder: &mut impl Coder,
        layout: &Layout,
        run_ticks: u64,
    ) -> Result<Self, Offence> {
        let mut ticks = Ticks::default();
        let sealed = Ticks::whole(coder, self.acks.sealed)?;
        let acks = ticks.acks(coder, sealed, &self.acks)?;
        let wants_state = coder.short(self.wants_state.into(), 1) == 1;
        let inputs_after = ticks.near(coder, sealed, self.inputs_after)?;
        let count = self.inputs.first().map_or(0, |inputs| inputs.len() as u64).min(run_ticks);
        let count = ticks.steps.code(coder, count, 8) as usize;
        let mut entries = EntryCoder::new(layout);
        let mut code_seat = |inputs: &Vec<G::Input>| {
            let entry = |index| inputs.get(index).copied().map_or(Entry::Empty, Entry::Input);
            (0..count).map(|index| Ok(entries.code(coder, entry(index))?.input())).collect()
        };
        let inputs = self.inputs.iter().map(&mut code_seat).collect::<Result<_, Offence>>()?;
        Ok(Self { acks, wants_state, inputs_after, inputs })
    }

    pub(in crate::session) fn write(&self, layout: &Layout) -> Vec<u8> {
        fitted(|encoder, run_ticks| _ = self.code(encoder, layout, run_ticks))
    }

    pub(in crate::session) fn read(
        bytes: &[u8],
        layout: &Layout,
        seats: usize,
    ) -> Result<Self, Offence> {
        let (acks, inputs) = (Acks::all_at::<G>(Tick(0)), vec![Vec::new(); seats]);
        Self { acks, wants_state: false, inputs_after: Tick(0), inputs }.code(
            &mut Decoder::new(bytes),
            layout,
            0,
        )
    }
}

fn code_ticks<G: Simulation>(
    coder: &mut impl Coder,
    log: &Log<G>,
    after: Tick,
    through: Tick,
) -> Result<Option<Stretch<G>>, Offence> {
    let layout = &Layout::of::<G::Input>();
    let context = Context { layout, log, origin: after, sent: &|_, _| None, own_seats: &[] };
    context.code(coder, &Acks::all_at::<G>(after), &Acks::all_at::<G>(through))
}

/// As many of the final ticks after `after` as fit a vote: their number and their bytes.
pub(in crate::session) fn write_ticks<G: Simulation>(log: &Log<G>, after: Tick) -> (u8, Vec<u8>) {
    let mut count = log.sealed_tick().since(after).min(MAX_RUN_TICKS);
    loop {
        let mut encoder = Encoder::new();
        code_ticks(&mut encoder, log, after, after + count).expect("our own log is well formed");
        let bytes = encoder.finish();
        if bytes.len() + 64 <= MAX_UNRELIABLE_BYTES {
            return (count as u8, bytes);
        }
        count /= 2;
    }
}

/// Reads what `write_ticks` wrote, as a log of its own.
pub(in crate::session) fn read_ticks<G: Simulation>(
    after: Tick,
    count: u8,
    bytes: &[u8],
) -> Result<Log<G>, Offence> {
    let (mut log, through) = (Log::after(after), after + count.into());
    if let Some(stretch) = code_ticks(&mut Decoder::new(bytes), &log, after, through)? {
        stretch.append_to(&mut log, through);
    }
    Ok(log)
}
