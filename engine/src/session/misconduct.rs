//! Making a session say what no honest one would, for tests and fuzzing.

use super::{Role, Session};
use crate::net::Link;
use crate::sim::Simulation;

impl<G: Simulation> Session<G> {
    /// Sends any bytes over each of this peer's links, properly sealed. By `layer` modulo 3 they
    /// are an unreliable message, a reliable one, or a packet of the stream beneath.
    pub fn misbehave(&mut self, layer: u8, bytes: &[u8]) {
        let links: Vec<&mut Link> = match &mut self.role {
            Role::Host(host) => host.links().collect(),
            Role::Guest(guest) => vec![&mut guest.link],
            Role::Seeking | Role::Ended(_) => Vec::new(),
        };
        let bytes = &bytes[..bytes.len().min(1000)];
        for link in links {
            match layer % 3 {
                0 => link.send_unreliable(bytes.to_vec()),
                1 => link.send_reliable(bytes),
                _ => link.send_packet(bytes.to_vec()),
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::net::encode;
    use crate::netsim::{Network, Node, Profile};
    use crate::session::host::Host;
    use crate::session::replica::Replica;
    use crate::session::wire::{Acks, ToHost, Upstream};
    use crate::session::{Hosting, Options, Refusal, Role, SessionError, Status};
    use crate::sim::toy::Sum;
    use crate::sim::{Entry, Layout, Mode, Tick, Turn};
    use crate::{Rng, State};

    fn player() -> Options {
        Options::player(Default::default())
    }

    /// A host that always plays 1, and a guest that always plays 2.
    fn pair(mode: Mode, first_tick: Tick) -> (Network<Sum>, [Node; 2]) {
        let mut network = Network::new(1);
        let host = network.host(
            Hosting { mode, ..Hosting::new((), 0) },
            Options { record: false, ..player() },
            |_: &Turn<'_, Sum>| 1,
        );
        network.act(host, |session, now| {
            let old = session.replica.take().unwrap();
            let replica =
                session.replica.insert(Replica::new(old.charter, (), first_tick, Sum::zero()));
            (replica.peer, replica.directory) = (old.peer, old.directory);
            session.role = Role::Host(Box::new(Host::new(now, replica, false)));
        });
        let guest = network.join(host, &Profile::LAN, player(), |_: &Turn<'_, Sum>| 2);
        network.run_for_ms(1000);
        (network, [host, guest])
    }

    #[test]
    fn a_match_that_has_run_for_years_still_takes_joiners() {
        for (mode, first_tick) in Mode::ALL
            .into_iter()
            .flat_map(|mode| [(mode, Tick((1 << 31) - 90)), (mode, Tick((1 << 32) - 90))])
        {
            let (mut network, [_, guest]) = pair(mode, first_tick);
            network.run_for_ms(2000);
            let frame = network.frame(guest);
            assert!(
                frame.final_tick > first_tick + 150
                    && frame.entries[..] == [Entry::Input(1), Entry::Input(2)],
                "{mode}"
            );
            network.remove(guest);
            assert_eq!(network.violation(), None);
        }
    }

    #[test]
    fn a_guest_cannot_play_another_seat_rewrite_the_past_or_run_faster() {
        for mode in Mode::ALL {
            let (mut network, [host, guest]) = pair(mode, Tick(0));
            let before = network.frame(host);
            for round in 0..120 {
                // Inputs for two seats, from long ago to far ahead.
                let (acks, inputs_after) = (Acks::all_at::<Sum>(Tick(1)), Tick(round % 2 * 100));
                let packet = Upstream::<Sum> {
                    acks,
                    wants_state: false,
                    inputs_after,
                    inputs: vec![vec![2; 150], vec![200; 150]],
                };
                network.act(guest, |session, _| {
                    session.misbehave(0, &encode(&ToHost::Play(packet.write(&Layout::of::<u8>()))))
                });
                network.run_for_ms(10);
            }
            let after = network.frame(host);
            let ticks = after.final_tick.since(before.final_tick);
            assert!(
                ticks <= 80
                    && u64::from(after.final_state().total - before.final_state().total)
                        == 3 * ticks,
                "{mode}"
            );
        }
    }

    #[test]
    fn whoever_sends_junk_is_dropped_with_a_reason_and_the_other_side_lives() {
        let mut rng = Rng::new(1);
        for round in 0..120 {
            let (mut network, nodes @ [host, guest]) = pair(Mode::ALL[round % 3], Tick(0));
            let (liar, layer) = (round / 3 % 2, (round / 6) as u8);
            for _ in 0..200 {
                let mut junk: Vec<u8> =
                    (0..=rng.below(40)).map(|_| (rng.below(256) >> rng.below(8)) as u8).collect();
                // Any kind of message but a goodbye.
                junk[0] = [0, 1, 3, 4, 5, 6, 7, 8][rng.below(8) as usize];
                network.act(nodes[liar], |session, _| session.misbehave(layer, &junk));
                network.run_for_ms(2);
            }
            network.run_for_ms(1500);
            match (liar, network.status(guest)) {
                (0, Status::Ended(Err(SessionError::BadHost(_))))
                | (1, Status::Ended(Err(SessionError::Refused(Refusal::Misbehaved(_))))) => {}
                (_, status) => panic!("round {round}: {status:?}"),
            }
            assert!(network.frame(host).final_tick > Tick(100));
        }
    }
}
