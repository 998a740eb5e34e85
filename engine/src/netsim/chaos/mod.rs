//! Playing a scenario: starting its people, letting time pass, and tallying what they measured.

mod convergence;
mod faults;

use super::{Faults, Network, Node, Profile, Report, Scenario, Violation};
use crate::math::Rng;
use crate::session::{Hosting, Options, Status};
use crate::sim::{Controller, Name, Simulation, Turn};
use crate::view::Certainty;
use std::collections::BTreeMap;
use std::time::Duration;

const STEP_MS: u64 = 100;
/// How long people go without a host before they continue alone.
const PATIENCE: Duration = Duration::from_secs(6);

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
}
