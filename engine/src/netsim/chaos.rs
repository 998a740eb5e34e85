//! Playing a scenario: what its people do and what befalls them, and then the demand to converge.

use super::{Direction, Faults, Network, Node, Profile, Report, Scenario, Violation};
use crate::math::Rng;
use crate::session::{Hosting, Options, Status};
use crate::sim::{Controller, Entry, Name, Simulation, Turn};
use crate::state::flip_random_bit;
use crate::view::Certainty;
use std::collections::BTreeMap;
use std::time::Duration;

const STEP_MS: u64 = 100;
/// Longer than a link's timeout, so that some outages cost the link.
const LONGEST_OUTAGE_MS: u32 = 15_000;
/// How long people go without a host before they continue alone.
const PATIENCE: Duration = Duration::from_secs(6);
const CONVERGENCE_MS: u64 = 30_000;

pub(super) struct Director<'a, G: Simulation> {
    scenario: &'a Scenario<G>,
    bot: &'a dyn Fn(u64) -> Box<dyn Controller<G>>,
    rng: Rng,
    network: Network<G>,
    players: usize,
    /// What each running process was started with.
    people: BTreeMap<Node, Options>,
    /// Those who crashed or were turned away, and will try again.
    waiting: Vec<Options>,
    healed_at: Duration,
    report: Report,
}

impl<'a, G: Simulation> Director<'a, G> {
    pub(super) fn new(
        scenario: &'a Scenario<G>,
        seed: u64,
        bot: &'a dyn Fn(u64) -> Box<dyn Controller<G>>,
    ) -> Self {
        let mut rng = Rng::new(seed);
        let (most, network) = (G::SEATS.min(8) as u32, Network::new(rng.next_u64()));
        let players =
            scenario.players.unwrap_or_else(|| (most - rng.below(most.saturating_sub(1))) as usize);
        let (people, waiting, report) = (BTreeMap::new(), Vec::new(), Report::default());
        let mut director = Self {
            scenario,
            bot,
            rng,
            network,
            players,
            people,
            waiting,
            healed_at: Duration::ZERO,
            report,
        };
        let (options, controller) = (director.newcomer(), director.controller());
        let host = director.network.host(
            Hosting { seed, ..scenario.hosting.clone() },
            options.clone(),
            controller,
        );
        director.people.insert(host, options);
        for _ in 1..players {
            let options = director.newcomer();
            director.join(options);
        }
        director
    }

    pub(super) fn play(mut self) -> Report {
        let mut hosted_at = Duration::ZERO;
        for _ in 0..self.scenario.seconds * 1000 / STEP_MS {
            // About one fault every three seconds.
            if self.scenario.faults != Faults::None && self.rng.below(30) == 0 {
                self.strike();
            }
            self.wait(STEP_MS);
            let is_impatient = self.network.now() > hosted_at.max(self.healed_at) + PATIENCE;
            if self.host().is_some() || is_impatient && self.help_the_stranded() {
                hosted_at = self.network.now();
            }
            if self.network.violation().is_some() {
                break;
            }
        }
        self.measure();
        if self.network.violation().is_none()
            && let Err(problem) = self.converge()
        {
            self.network.referee.object(Violation::Progress(problem));
        }
        let host = self.host();
        for node in self.network.nodes() {
            self.network.act(node, |session, now| session.leave(now));
        }
        self.network.run_for_ms(1100);
        for node in self.network.nodes() {
            let replay = self.network.remove(node).pop();
            self.report.replay.extend(replay.filter(|_| Some(node) == host).unwrap_or_default());
        }
        Report { violation: self.network.violation().cloned(), ..self.report }
    }

    fn newcomer(&self) -> Options {
        let name = Name::of_bot(self.people.len() + 1);
        Options {
            input_delay_ticks: self.scenario.input_delay_ticks,
            record: self.scenario.record,
            reconnect_patience: Duration::from_secs(3600),
            ..Options::player(name)
        }
    }

    fn controller(&mut self) -> impl Controller<G> + use<G> {
        let mut bot = (self.bot)(self.rng.next_u64());
        move |turn: &Turn<'_, G>| bot.input(turn)
    }

    /// The host whose invite people have: the one of the latest term.
    fn host(&self) -> Option<Node> {
        let hosts =
            self.people.keys().copied().filter(|&node| self.network.session(node).is_host());
        hosts.max_by_key(|&node| {
            self.network.session(node).lineage().map(|lineage| lineage.term_number())
        })
    }

    fn join(&mut self, options: Options) {
        let Some(host) = self.host() else { return self.waiting.push(options) };
        let mut link = self.scenario.link.clone().unwrap_or_else(|| self.pick(Profile::ALL));
        if self.scenario.faults == Faults::Chaos && self.rng.below(4) == 0 {
            link.drift_ppm = 10_000;
        }
        let controller = self.controller();
        self.people.insert(self.network.join(host, &link, options.clone(), controller), options);
    }

    fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.rng.below(choices.len() as u32) as usize].clone()
    }

    fn strike(&mut self) {
        let (is_chaos, host) = (self.scenario.faults == Faults::Chaos, self.host());
        let kind = self.rng.below(if is_chaos { 12 } else { 5 });
        if kind < 3 {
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
        if victims.is_empty() || (host.is_none() && kind < 7) {
            return;
        }
        let victim = self.pick(&victims);
        let longest_ms = self.pick(&[500, 3000, LONGEST_OUTAGE_MS]);
        let outage = Duration::from_millis(self.rng.below(longest_ms).into());
        tracing::debug!(at = ?self.network.now(), ?victim, kind, ?outage, "fault");
        match kind {
            3 | 4 => self.network.act(victim, |session, now| session.leave(now)),
            5 | 6 => {
                let options = self.remove(victim);
                self.waiting.extend(options);
            }
            7 => self.network.freeze(victim, outage),
            8 | 9 => {
                let direction = self.pick(&[Direction::Up, Direction::Down, Direction::Both]);
                self.network.blackout(victim, direction, outage);
            }
            10 => self.network.move_address(victim),
            _ => self.corrupt(victim),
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

    fn remove(&mut self, node: Node) -> Option<Options> {
        self.tally(node);
        self.network.remove(node);
        self.people.remove(&node)
    }

    /// Lets time pass, and clears away the processes that have ended.
    fn wait(&mut self, milliseconds: u64) {
        self.network.run_for_ms(milliseconds);
        for node in self.network.nodes() {
            for notice in self.network.take_notices(node) {
                self.report.confirmed_events += u64::from(notice.certainty == Certainty::Confirmed);
                self.report.cancelled_events += u64::from(notice.certainty == Certainty::Cancelled);
            }
            if let (Status::Ended(result), None) =
                (self.network.status(node), self.network.session(node).next_wake())
            {
                tracing::debug!(at = ?self.network.now(), ?node, ?result, "ended");
                let options = self.remove(node);
                match result {
                    Err(error) if self.scenario.faults == Faults::None => {
                        self.network.referee.object(Violation::Progress(error.to_string()))
                    }
                    Err(_) => self.waiting.extend(options),
                    Ok(_) => {}
                }
            }
        }
    }

    fn tally(&mut self, node: Node) {
        let (session, report) = (self.network.session(node), &mut self.report);
        let stats = session.stats();
        report.stalled_ticks += stats.stalled_ticks;
        report.corrections += stats.corrections;
        if !session.is_host() {
            report.desyncs += stats.desyncs;
            report.guest_bytes_up = report.guest_bytes_up.max(stats.bytes_up);
            report.guest_bytes_down = report.guest_bytes_down.max(stats.bytes_down);
        }
    }

    fn measure(&mut self) {
        for node in self.network.nodes() {
            self.tally(node);
            self.report.input_delay_ticks = self
                .report
                .input_delay_ticks
                .max(self.network.session(node).stats().input_delay_ticks);
        }
        (self.report.ticks, self.report.checksum) = self
            .host()
            .and_then(|host| self.network.session(host).last_final())
            .unwrap_or_default();
    }

    /// With the network healed, everyone who can must end up playing under one host.
    fn converge(&mut self) -> Result<(), String> {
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
                    .then_some(())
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
    fn help_the_stranded(&mut self) -> bool {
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
