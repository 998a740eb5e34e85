//! Choosing a successor among guests that have lost their host.
//!
//! Every such guest calls every other. One that a majority has reached stands, and each votes for
//! the greatest claim that it hears: the latest term, then the longest log, then the lowest id. A
//! vote brings the final ticks that the candidate lacks, and counts once it has them.

use super::call::Call;
use crate::net::{Arrival, ConnectionId, Datagram};
use crate::session::MAX_PEERS;
use crate::session::local::Local;
use crate::session::replica::Replica;
use crate::session::wire::{
    Claim, Offence, Request, Talk, ToGuest, ToHost, Vote, read_ticks, write_ticks,
};
use crate::sim::{PeerId, Simulation, Tick};
use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

/// How long to wait for a guest that has not been heard from, before voting and before winning.
const VOTE_AFTER: Duration = Duration::from_millis(800);
const WIN_AFTER: Duration = Duration::from_millis(1200);
/// A claim or a vote lapses this long after it was last repeated.
const LEASE: Duration = Duration::from_millis(600);
/// A guest that changes its mind abstains for this long, so that its old vote has lapsed.
const ABSTENTION: Duration = Duration::from_secs(1);
const MAX_EDIT_BYTES: usize = 1 << 20;

pub(super) struct Election {
    started: Duration,
    callers: Vec<Caller>,
    choice: Option<PeerId>,
    abstains_until: Duration,
}

struct Caller {
    arrival: Arrival,
    /// The claim of a caller that votes for us, and when it last did.
    vote: Option<(Claim, Duration)>,
    edits: BTreeMap<Tick, Arc<[u8]>>,
}

impl Election {
    pub(super) fn new(now: Duration) -> Self {
        Self { started: now, callers: Vec::new(), choice: None, abstains_until: now }
    }

    pub(super) fn add_caller<G: Simulation>(&mut self, arrival: Arrival, replica: &Replica<G>) {
        let resume = Request::of(&arrival).and_then(|request| request.resume);
        self.callers.retain(|caller| caller.arrival.key != arrival.key);
        if resume.is_some_and(|it| it.match_id == replica.charter.match_id)
            && self.callers.len() < MAX_PEERS
        {
            self.callers.push(Caller { arrival, vote: None, edits: BTreeMap::new() });
        }
    }

    pub(super) fn receive<G: Simulation>(
        &mut self,
        now: Duration,
        (id, datagram): (ConnectionId, &Datagram),
        replica: &mut Replica<G>,
    ) {
        self.callers.retain_mut(|caller| {
            let is_theirs = caller.arrival.id == id && caller.arrival.link.receive(now, datagram);
            !is_theirs || caller.listen(now, replica).is_ok()
        });
    }

    /// Stands and votes. Returns the guests to admit if this peer has won.
    pub(super) fn update<G: Simulation>(
        &mut self,
        now: Duration,
        calls: &mut [Call],
        replica: &Replica<G>,
        local: &mut Local<G>,
    ) -> Option<Vec<Arrival>> {
        self.callers.retain(|caller| caller.arrival.link.silence(now) < 5 * LEASE);
        let directory = &replica.directory;
        let electorate = directory.electorate().count();
        let survivors =
            directory.electorate().filter(|it| it.peer != directory.roster.host()).count();
        let with_us = |callers: &[Caller], counts: &dyn Fn(&Caller) -> bool| {
            let is_elector =
                |it: &&Caller| directory.electorate().any(|one| one.key == it.arrival.key);
            1 + callers.iter().filter(is_elector).filter(|caller| counts(caller)).count()
        };
        let is_reached =
            2 * with_us(&self.callers, &|it| it.arrival.link.silence(now) < LEASE) > electorate;
        let own_claim = (replica.is_fit_to_host() && is_reached).then(|| replica.claim());

        let mut claims: Vec<_> =
            own_claim.map(|claim| (claim, Reverse(replica.peer))).into_iter().collect();
        claims.extend(calls.iter_mut().filter_map(|call| {
            let peer = call.peer?;
            let line = call.open_line().filter(|line| line.link.silence(now) < LEASE)?;
            line.claim
                .filter(|claim| replica.would_follow(*claim))
                .map(|claim| (claim, Reverse(peer)))
        }));
        if claims.len() >= survivors || now >= self.started + VOTE_AFTER {
            self.choose(now, claims.iter().max().map(|(_, Reverse(peer))| *peer));
        }
        let choice = self.choice.filter(|_| now >= self.abstains_until);
        for call in calls {
            let is_chosen = call.peer.is_some() && call.peer == choice;
            vote(call, is_chosen, replica);
        }
        for Caller { arrival, .. } in &mut self.callers {
            arrival.link.tell(&ToGuest::Candidacy(own_claim));
            arrival.link.flush(now, &mut local.outbox);
        }

        let is_valid = |it: &Caller| {
            it.vote.is_some_and(|(claim, at)| claim <= replica.claim() && now < at + LEASE)
        };
        let votes = with_us(&self.callers, &is_valid);
        let is_decided =
            2 * votes > electorate && (votes >= survivors || now >= self.started + WIN_AFTER);
        (choice == Some(replica.peer) && is_decided)
            .then(|| self.callers.drain(..).map(|it| it.arrival).collect())
    }

    fn choose(&mut self, now: Duration, best: Option<PeerId>) {
        if std::mem::replace(&mut self.choice, best).is_some_and(|earlier| Some(earlier) != best) {
            self.abstains_until = now + ABSTENTION;
        }
    }
}

fn vote<G: Simulation>(call: &mut Call, is_chosen: bool, replica: &Replica<G>) {
    let Some(line) = call.open_line() else { return };
    let vote = line.claim.filter(|_| is_chosen).map(|theirs| {
        let after = theirs.final_tick;
        let (count, bytes) = if theirs < replica.claim() {
            write_ticks(&replica.log, after)
        } else {
            (0, Vec::new())
        };
        if count > 0 && !std::mem::replace(&mut line.has_our_edits, true) {
            for (&tick, delta) in replica.log.edits.range(after + 1..) {
                line.link.tell_reliably(&ToHost::Edit { tick, delta: delta.to_vec() });
            }
        }
        Vote { claim: replica.claim(), tail: (after, count, bytes) }
    });
    line.link.tell(&ToHost::Ballot(vote));
}

impl Caller {
    fn listen<G: Simulation>(
        &mut self,
        now: Duration,
        replica: &mut Replica<G>,
    ) -> Result<(), Offence> {
        while let Some(message) = self.arrival.link.hear()? {
            match message {
                ToHost::Ballot(None) => self.vote = None,
                ToHost::Ballot(Some(Vote { claim, tail: (after, count, bytes) })) => {
                    self.vote = Some((claim, now));
                    if claim.term == replica.directory.term() && count > 0 {
                        let mut tail = read_ticks::<G>(after, count, &bytes)?;
                        tail.edits = self.edits.clone();
                        replica.extend_from(&tail);
                    }
                }
                ToHost::Edit { tick, delta } => {
                    self.edits.insert(tick, delta.into());
                    let bytes: usize = self.edits.values().map(|delta| delta.len() + 256).sum();
                    (bytes <= MAX_EDIT_BYTES).ok_or_else(Offence::malformed)?;
                }
                _ => {}
            }
        }
        Ok(())
    }
}
