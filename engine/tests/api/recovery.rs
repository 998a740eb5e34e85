//! Outages, crashes, and the loss of the host, in every mode.

use crate::toy::{Drift, Stick, agrees, finish, hosting, idle, party, player};
use std::assert_matches;
use std::time::Duration;
use truestep::netsim::{Direction, Network, Node, Profile};
use truestep::replay::{Ending, Item, Opening, Reader};
use truestep::session::{Attendee, Closure, Options, Refusal, SessionError, Status};
use truestep::{Entry, Mode, RandomInputs, Seat, Turn};

fn in_every_mode<const N: usize>(story: impl Fn(Network<Drift>, [Node; N])) {
    for mode in Mode::ALL {
        println!("{mode}");
        let (network, nodes) = party(hosting(mode), &Profile::REGIONAL);
        story(network, nodes);
    }
}

/// The host among `nodes`, if it is the only one and it is hearing from all of them.
fn united(network: &Network<Drift>, nodes: &[Node]) -> Option<Node> {
    let [host] = nodes
        .iter()
        .copied()
        .filter(|&node| network.session(node).is_host())
        .collect::<Vec<_>>()[..]
    else {
        return None;
    };
    let is_heard = |node| {
        network
            .frame(node)
            .seats
            .iter()
            .all(|seat| matches!(network.frame(host).entries[seat.index()], Entry::Input(_)))
    };
    nodes
        .iter()
        .all(|&node| network.status(node) == Status::Playing && is_heard(node))
        .then_some(host)
}

/// How many segments a replay has, and how it ends.
fn shape(replay: &[u8]) -> (usize, Option<Ending>) {
    let mut reader = Reader::<Drift, _>::new(replay).unwrap();
    let items = std::iter::from_fn(|| reader.next_item().unwrap());
    (
        items
            .filter(|item| {
                matches!(item, Item::Segment { opening: Opening::Start | Opening::Gap, .. })
            })
            .count(),
        reader.ending(),
    )
}

#[test]
fn an_outage_a_freeze_or_a_new_address_needs_no_action_and_hurts_nobody_else() {
    type Fault = fn(&mut Network<Drift>, Node);
    const TEN_SECONDS: Duration = Duration::from_secs(10);
    let faults: [Fault; 5] = [
        |network, node| network.blackout(node, Direction::Both, TEN_SECONDS),
        |network, node| network.blackout(node, Direction::Up, TEN_SECONDS),
        |network, node| network.blackout(node, Direction::Down, TEN_SECONDS),
        |network, node| network.freeze(node, 4 * TEN_SECONDS),
        Network::move_address,
    ];
    for fault in faults {
        in_every_mode(|mut network, nodes @ [host, other, victim]| {
            let before = network.frame(victim);
            fault(&mut network, victim);
            network.run_for_ms(43_000);
            assert_eq!(united(&network, &nodes), Some(host));
            let (after, seat) = (network.frame(victim), before.seats[0].index());
            assert!(
                after.seats == before.seats
                    && after.state().walkers[seat].presses > before.state().walkers[seat].presses
            );
            let allowed_ticks = if after.mode == Mode::Lockstep { 200 } else { 0 };
            assert!(network.session(other).stats().stalled_ticks <= allowed_ticks);
            finish(network);
        });
    }
}

#[test]
fn a_host_whose_address_changes_keeps_its_guests() {
    in_every_mode(|mut network, nodes @ [host, _, _]| {
        network.move_address(host);
        network.run_for_ms(5000);
        assert_eq!(united(&network, &nodes), Some(host));
        finish(network);
    });
}

#[test]
fn a_crashed_player_has_the_seat_for_a_minute_and_nobody_else_does() {
    in_every_mode(|mut network, [host]| {
        let options = player();
        let presser = |turn: &Turn<'_, Drift>| Stick { push: 0, press: turn.tick.0 % 20 < 10 };
        let first = network.join(host, &Profile::REGIONAL, options.clone(), presser);
        network.run_for_ms(3000);
        network.remove(first);
        network.run_for_ms(55_000);
        let presses = network.frame(host).state().walkers[1].presses;
        let stranger = network.join(host, &Profile::REGIONAL, player(), idle());
        let second = network.join(host, &Profile::REGIONAL, options, idle());
        network.run_for_ms(2000);
        assert_eq!(
            [second, stranger].map(|node| network.frame(node).seats),
            [[Seat(1)], [Seat(2)]]
        );
        assert!(presses > 3 && network.frame(second).state().walkers[1].presses == presses);

        network.remove(second);
        network.run_for_ms(75_000);
        assert_eq!(network.frame(host).entries[1], Entry::Empty);
        finish(network);
    });
}

#[test]
fn when_the_host_quits_or_dies_the_match_goes_on_with_unbroken_replays() {
    for is_polite in [true, false] {
        in_every_mode(|mut network, [host, guests @ ..]: [Node; 4]| {
            let before = network.frame(host);
            if is_polite {
                network.act(host, |session, now| session.leave(now))
            } else {
                drop(network.remove(host))
            }
            network
                .run_until(3000, |network| united(network, &guests).is_some())
                .expect("they play on within 3 s");
            network.run_for_ms(2000);
            let after = network.frame(guests[0]);
            assert!(
                after.final_tick > before.tick + 100
                    && (1..4).all(|seat| after.state().walkers[seat].presses
                        >= before.final_state().walkers[seat].presses)
            );
            assert!(finish(network).iter().all(
                |replays| replays.len() == 1 && shape(&replays[0]) == (1, Some(Ending::Closed))
            ));
        });
    }
}

#[test]
fn a_minority_waits_and_may_then_continue_alone() {
    in_every_mode(|mut network, [host, guest]| {
        network.remove(host);
        network.run_for_ms(20_000);
        assert_matches!(network.status(guest), Status::Reconnecting { waited } if waited.as_secs() >= 18);
        assert!(network.act(guest, |session, now| session.continue_alone(now)));
        network.run_for_ms(1000);
        assert_eq!(united(&network, &[guest]), Some(guest));
        assert_eq!(finish(network)[0].len(), 2);
    });
}

#[test]
fn a_guest_that_reaches_nobody_gets_a_message_and_a_whole_replay() {
    in_every_mode(|mut network, [host, _, _, _, cut_off]| {
        network.blackout(cut_off, Direction::Both, Duration::from_secs(600));
        network.remove(host);
        network.run_for_ms(65_000);
        assert_eq!(network.status(cut_off), Status::Ended(Err(SessionError::Lost)));
        assert_eq!(shape(&network.remove(cut_off)[0]), (1, Some(Ending::Closed)));
        finish(network);
    });
}

#[test]
fn a_superseded_host_marks_the_fork_and_rejoins() {
    in_every_mode(|mut network, nodes @ [old, _, _]| {
        network.blackout(old, Direction::Both, Duration::from_secs(6));
        network.run_for_ms(10_000);
        assert!(united(&network, &nodes).is_some_and(|host| host != old));
        assert_eq!(network.frame(old).seats, [Seat(0)]);
        let endings: Vec<_> = finish(network)[0].iter().map(|replay| shape(replay).1).collect();
        assert_matches!(endings[..], [Some(Ending::Forked(_)), Some(Ending::Closed)]);
    });
}

#[test]
fn a_guest_whose_later_host_dies_settles_for_the_earlier_one() {
    in_every_mode(|mut network, nodes @ [old, _, _]| {
        network.freeze(old, Duration::from_secs(14));
        network.run_for_ms(13_000);
        let successor = united(&network, &nodes[1..]).unwrap();
        network.remove(successor);
        // The old host's datagrams are stale, so it has no majority when it wakes.
        network.blackout(old, Direction::Both, Duration::from_secs(3));
        network.run_for_ms(9000);
        assert_eq!(united(&network, &network.nodes()), Some(old));
        finish(network);
    });
}

#[test]
fn a_dedicated_server_never_migrates() {
    for is_polite in [true, false] {
        let (mut network, mut hosting) = (Network::<Drift>::new(1), hosting(Mode::Server));
        hosting.is_dedicated = true;
        let server = network.host(hosting, Options::new([]), idle());
        let guests = [1, 2, 3]
            .map(|seed| network.join(server, &Profile::LAN, player(), RandomInputs::new(seed)));
        network.run_for_ms(1000);
        if is_polite {
            network.act(server, |session, now| session.leave(now))
        } else {
            drop(network.remove(server))
        }
        network.run_for_ms(65_000);
        let expected = Status::Ended(if is_polite {
            Ok(Closure::HostClosed)
        } else {
            Err(SessionError::Lost)
        });
        assert!(guests.iter().all(|&guest| network.status(guest) == expected));
    }
}

#[test]
fn a_second_copy_with_the_same_key_replaces_the_first() {
    let (mut network, [host]) = party::<Drift, 1>(hosting(Mode::Server), &Profile::LAN);
    let options = Options::new([Attendee::Player(Default::default())]);
    let [first, second] = [(); 2].map(|()| {
        let node = network.join(host, &Profile::LAN, options.clone(), idle());
        network.run_for_ms(1000);
        node
    });
    assert_eq!(
        [first, second].map(|node| network.status(node)),
        [Status::Ended(Err(Refusal::Replaced.into())), Status::Playing]
    );
}

#[test]
fn a_clock_that_drifts_one_percent_stalls_nobody() {
    for (mode, seed) in Mode::ALL.into_iter().flat_map(|mode| [(mode, 1), (mode, 2)]) {
        let (mut link, mut hosting) = (Profile::lossless(60), hosting(mode));
        (link.drift_ppm, hosting.seed) = (10_000, seed);
        let (mut network, nodes @ [host, guest, _]) = party::<Drift, 3>(hosting, &link);
        let stalls = |network: &Network<Drift>| {
            nodes.map(|node| network.session(node).stats().stalled_ticks)
        };
        let before = stalls(&network);
        network.run_for_ms(60_000);
        assert_eq!(stalls(&network), before, "{mode}");
        assert!(agrees(&mut network, host, guest));
    }
}
