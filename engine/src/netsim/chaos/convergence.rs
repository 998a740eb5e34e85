//! The demand that ends a scenario: everyone plays on together.

use super::{Director, STEP_MS};
use crate::netsim::Node;
use crate::session::Status;
use crate::sim::{Entry, Simulation};

const CONVERGENCE_MS: u64 = 30_000;

impl<G: Simulation> Director<'_, G> {
    /// With the network healed, everyone who can must end up playing under one host.
    pub(super) fn converge(&mut self) -> Result<(), String> {
        let measured = self.report.clone();
        self.wait(self.healed_at.saturating_sub(self.network.now()).as_millis() as u64);
        let mut result = self.await_unity();
        if result.is_err() && self.help_the_stranded() {
            result = self.await_unity();
        }
        self.report = measured;
        result
    }

    fn await_unity(&mut self) -> Result<(), String> {
        let mut result = Ok(());
        for _ in 0..CONVERGENCE_MS / STEP_MS {
            let before = self.host().and_then(|host| self.network.session(host).last_final());
            self.wait(STEP_MS);
            result = self.unity().and_then(|host| {
                (self.network.session(host).last_final() != before)
                    .ok_or("the match stands still".to_owned())
            });
            if result.is_ok() || self.people.is_empty() {
                return Ok(());
            }
        }
        result
    }

    /// The host, if everyone is playing under it and agrees with it.
    fn unity(&self) -> Result<Node, String> {
        let host = self.host().ok_or("nobody hosts")?;
        let truth = self.network.frame(host);
        for &node in self.people.keys() {
            let (session, status) = (self.network.session(node), self.network.status(node));
            if status != Status::Playing
                || session.lineage() != self.network.session(host).lineage()
            {
                return Err(format!("{node:?} is {status:?}, and not with the host {host:?}"));
            }
            let frame = self.network.frame(node);
            let is_current = truth.final_tick.since(frame.final_tick) < u64::from(G::TICK_RATE);
            let is_heard = frame
                .seats
                .iter()
                .all(|seat| matches!(truth.entries[seat.index()], Entry::Input(_)));
            if !(is_current && is_heard && self.network.referee.agrees(node)) {
                return Err(format!("{node:?} is behind, away or in disagreement"));
            }
        }
        Ok(host)
    }

    /// Does what people would, for those whom the engine does not promise to bring back: a minority
    /// with no host continues alone, and whoever lacks the host's address asks for an invite.
    pub(super) fn help_the_stranded(&mut self) -> bool {
        let orphans: Vec<Node> = self.network.nodes();
        let is_hostless = self.host().is_none();
        if is_hostless {
            let could_win = |&candidate: &Node| {
                let address = self.network.destination(candidate).addresses[0];
                let voters = orphans.iter().map(|&node| self.network.session(node));
                self.network.session(candidate).could_be_elected_by(address, voters)
            };
            if orphans.iter().any(could_win) {
                return false;
            }
            orphans
                .iter()
                .any(|&node| self.network.act(node, |session, now| session.continue_alone(now)));
        }
        let Some(host) = self.host() else { return false };
        let (address, lineage) =
            (self.network.destination(host).addresses[0], self.network.session(host).lineage());
        let is_stranded = |node: &Node| {
            let session = self.network.session(*node);
            (session.lineage() != lineage || self.network.status(*node) != Status::Playing)
                && (is_hostless || !session.is_calling(address))
        };
        let stranded: Vec<Node> = orphans.into_iter().filter(is_stranded).collect();
        for &node in &stranded {
            self.remove(node).into_iter().for_each(|options| self.join(options));
        }
        is_hostless || !stranded.is_empty()
    }
}
