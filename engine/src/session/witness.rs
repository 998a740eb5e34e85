//! What the simulator's referee may ask of a session.

use super::directory::Term;
use super::wire::MatchId;
use super::{Sabotage, Session};
use crate::sim::{Simulation, Tick};
use crate::state::Checksum;
use std::net::SocketAddr;

/// Names one host's time in charge of one match. Peers that share it must agree on its ticks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Lineage(MatchId, Term);

impl Lineage {
    pub(crate) fn term_number(self) -> u64 {
        self.1.number
    }
}

impl<G: Simulation> Session<G> {
    pub(crate) fn sabotage(&mut self, sabotage: Sabotage<G>) {
        if let Some(replica) = &mut self.replica {
            replica.sabotage = Some(sabotage);
        }
    }

    pub(crate) fn lineage(&self) -> Option<Lineage> {
        self.replica
            .as_ref()
            .map(|replica| Lineage(replica.charter.match_id, replica.directory.term()))
    }

    /// Whether this peer is looking for a host at `address`.
    pub(crate) fn is_calling(&self, address: SocketAddr) -> bool {
        self.search.as_ref().is_some_and(|search| search.calls(address))
    }

    /// Whether this peer, at `address`, is fit to host and has a majority among `others` to say so.
    pub(crate) fn could_be_elected_by<'a>(
        &self,
        address: SocketAddr,
        others: impl Iterator<Item = &'a Self>,
    ) -> bool {
        let Some(ours) = self.replica.as_ref().filter(|replica| replica.is_fit_to_host()) else {
            return false;
        };
        let is_voter = |other: &&Self| {
            let key = other.local.options.identity.public();
            ours.directory.electorate().any(|contact| contact.key == key)
                && other.replica.as_ref().is_some_and(|theirs| theirs.would_follow(ours.claim()))
                && other.is_calling(address)
        };
        2 * (1 + others.filter(is_voter).count()) > ours.directory.electorate().count()
    }

    /// This peer's checksum at a recent final tick, and who made the tick final.
    pub(crate) fn testimony(&self, tick: Tick) -> Option<(Lineage, Checksum)> {
        let replica = self.replica.as_ref()?;
        let term = replica.directory.term_of(tick)?;
        Some((Lineage(replica.charter.match_id, term), *replica.checksums.get(tick)?))
    }

    /// The number of values in the queues that time or peers could make grow.
    pub(crate) fn queued(&self) -> u64 {
        self.replica.as_ref().map_or(0, |replica| {
            let (log, timeline) = (&replica.log, &replica.timeline);
            let entries = log
                .seats
                .iter()
                .map(|seat| seat.last_tick().since(seat.before()))
                .max()
                .unwrap_or(0);
            entries
                + timeline.present_tick().since(timeline.oldest_tick())
                + replica.directory.contacts.len() as u64
        })
    }
}
