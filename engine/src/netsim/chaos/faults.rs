//! What befalls the people in a scenario.

use super::Director;
use crate::math::Rng;
use crate::netsim::{Direction, Faults, Node};
use crate::sim::Simulation;
use crate::state::flip_random_bit;
use Fault::{Blackout, Corrupt, Crash, Freeze, Join, Leave, Move};
use std::time::Duration;

/// Longer than a link's timeout, so that some outages cost the link.
const LONGEST_OUTAGE_MS: u32 = 15_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Fault {
    Join,
    Leave,
    Crash,
    Freeze,
    Blackout,
    Move,
    Corrupt,
}

/// Each is listed as often as it should happen.
const CHURN: &[Fault] = &[Join, Join, Join, Leave, Leave];
const CHAOS: &[Fault] =
    &[Join, Join, Join, Leave, Leave, Crash, Crash, Freeze, Blackout, Blackout, Move, Corrupt];

impl<G: Simulation> Director<'_, G> {
    pub(super) fn strike(&mut self) {
        let (is_chaos, host) = (self.scenario.faults == Faults::Chaos, self.host());
        let fault = self.pick(if is_chaos { CHAOS } else { CHURN });
        if fault == Join {
            let options = self
                .waiting
                .pop()
                .or_else(|| (self.people.len() < self.players).then(|| self.newcomer()));
            return options.into_iter().for_each(|options| self.join(options));
        }
        // The host gets more than its share, and a dedicated one is spared what would end the match.
        let mut victims: Vec<Node> =
            self.people.keys().copied().filter(|&node| Some(node) != host).collect();
        let has_heirs = victims.iter().any(|&node| self.network.session(node).peer().is_some());
        let may_lose_host = has_heirs && !self.scenario.hosting.is_dedicated;
        victims.extend(
            host.filter(|_| is_chaos && may_lose_host)
                .into_iter()
                .cycle()
                .take(victims.len().div_ceil(3)),
        );
        if victims.is_empty() || (host.is_none() && matches!(fault, Leave | Crash)) {
            return;
        }
        let victim = self.pick(&victims);
        let longest_ms = self.pick(&[500, 3000, LONGEST_OUTAGE_MS]);
        let outage = Duration::from_millis(self.rng.below(longest_ms).into());
        tracing::debug!(at = ?self.network.now(), ?victim, ?fault, ?outage, "fault");
        match fault {
            Leave => self.network.act(victim, |session, now| session.leave(now)),
            Crash => {
                let options = self.remove(victim);
                self.waiting.extend(options);
            }
            Freeze => self.network.freeze(victim, outage),
            Blackout => {
                let direction = self.pick(&[Direction::Up, Direction::Down, Direction::Both]);
                self.network.blackout(victim, direction, outage);
            }
            Move => self.network.move_address(victim),
            Corrupt => self.corrupt(victim),
            Join => unreachable!("it has no victim"),
        }
        self.healed_at = self.healed_at.max(self.network.now() + outage);
    }

    fn corrupt(&mut self, victim: Node) {
        let (mut rng, session) = (Rng::new(self.rng.next_u64()), self.network.session(victim));
        if session.peer().is_some() && !session.is_host() {
            let rules = self.network.frame(victim).rules;
            self.network.corrupt(victim, move |state| {
                flip_random_bit(state, &mut rng, |it| it.validate(&rules).is_ok())
            });
        }
    }
}
