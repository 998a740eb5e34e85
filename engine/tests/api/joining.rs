//! Getting in, and each way of being turned away.

use crate::toy::{Drift, agrees, finish, hosting, idle, party, player};
use std::time::Duration;
use truestep::net::{Datagram, DialError, Identity};
use truestep::netsim::{Network, Node, Profile};
use truestep::session::{Attendee, Destination, Options, Refusal, Session, SessionError, Status};
use truestep::{Entry, Mode, Rng, Seat, Simulation, State, Step};

fn refusal(network: &mut Network<Drift>, guest: Node) -> SessionError {
    network
        .run_until(5000, |network| matches!(network.status(guest), Status::Ended(_)))
        .expect("it ends within 5 s");
    let Status::Ended(Err(error)) = network.status(guest) else { panic!("it ended well") };
    error
}

#[test]
fn each_failure_has_its_own_message_within_five_seconds() {
    let (mut network, [host]) = party::<Drift, 1>(hosting(Mode::Server), &Profile::REGIONAL);
    type Mistake = fn(&mut Destination);
    let cases: [(Mistake, DialError); 4] = [
        (|it| it.code = "wrong".parse().ok(), DialError::WrongCode),
        (|it| it.code = None, DialError::NeedsCode),
        (|it| it.addresses[0].set_port(9), DialError::NoAnswer),
        (|it| it.fingerprint = Some(Identity::generate().fingerprint()), DialError::WrongHost),
    ];
    for (mistake, expected) in cases {
        let mut destination = network.destination(host);
        mistake(&mut destination);
        let guest = network.dial(destination, &Profile::REGIONAL, player(), idle());
        assert_eq!(refusal(&mut network, guest), expected.into());
    }
    let eight = Options::new(vec![Attendee::Player(Default::default()); 8]);
    let guest = network.join(host, &Profile::REGIONAL, eight, idle());
    assert_eq!(refusal(&mut network, guest), Refusal::Full.into());
}

#[test]
fn guessing_codes_is_slowed_and_a_kicked_guest_stays_out() {
    let (mut network, [host]) = party::<Drift, 1>(hosting(Mode::Server), &Profile::LAN);
    let options = player();
    let guest = network.join(host, &Profile::LAN, options.clone(), idle());
    network.run_for_ms(500);
    let peer = network.session(guest).peer().unwrap();
    assert!(network.act(host, |session, now| session.kick(now, peer)));
    let again = network.join(host, &Profile::LAN, options, idle());
    assert_eq!(
        [guest, again].map(|node| refusal(&mut network, node)),
        [(); 2].map(|()| Refusal::Kicked.into())
    );

    let mut host = Session::<Drift>::host(Duration::ZERO, hosting(Mode::Server), player()).unwrap();
    let answers: Vec<_> = (0..8).map(|_| shake_hands::<_, Drift>(&mut host, "guess").1).collect();
    assert_eq!(answers[..5], [(); 5].map(|()| DialError::WrongCode.into()));
    assert_eq!(answers[5..], [(); 3].map(|()| DialError::TooManyGuesses.into()));
}

#[test]
fn everyone_on_a_roster_can_be_seen_and_told_apart() {
    let names = [
        ("Ada", "Ada"),
        ("Ada", "Ada (2)"),
        ("\u{410}da", "\u{410}da (3)"),
        ("A\u{200b}da", "A\u{200b}da (4)"),
        ("ＡＤＡ", "ＡＤＡ (5)"),
        ("Ada\u{2800}(2)", "Ada\u{2800}(2) (2)"),
        ("Ian", "Ian"),
        ("lan", "lan (2)"),
        ("\u{3164}", "Player (2)"),
        ("\u{2800}\u{200d}\u{301}", "Player (3)"),
        ("Zoë", "Zoë"),
        ("Zoe\u{308}", "Zoë (2)"),
        ("Zoe", "Zoe"),
        ("李雷", "李雷"),
        ("李蕾", "李蕾"),
        ("می\u{200c}رود", "می\u{200c}رود"),
        ("abcdefghijklmnopqrstuvwx", "abcdefghijklmnopqrstuvwx"),
        ("abcdefghijklmnopqrstuvwx", "abcdefghijklmnopqrst (2)"),
    ];
    let (mut network, [host]) = party::<Drift, 1>(hosting(Mode::Server), &Profile::LAN);
    let options = names.map(|(name, _)| Options::new([Attendee::Spectator(name.parse().unwrap())]));
    let join = |network: &mut Network<Drift>, nth: usize| {
        let guest = network.join(host, &Profile::LAN, options[nth].clone(), idle());
        network.run_for_ms(300);
        guest
    };
    let listed = |network: &Network<Drift>| {
        let roster = network.frame(host).roster;
        roster.members()[1..].iter().map(|it| it.name.to_string()).collect::<Vec<_>>()
    };
    let guests: Vec<_> = (0..names.len()).map(|nth| join(&mut network, nth)).collect();
    assert_eq!(listed(&network), names.map(|(_, shown)| shown));

    // One who comes back does not turn into another who has left meanwhile.
    network.act(guests[0], |session, now| session.leave(now));
    network.run_for_ms(500);
    join(&mut network, 1);
    assert_eq!(listed(&network).last().unwrap(), "Ada (2)");
}

/// Carries datagrams by hand until the guest gives up. Returns what it sent, and why.
fn shake_hands<H: Simulation, G: Simulation>(
    host: &mut Session<H>,
    code: &str,
) -> (Vec<Datagram>, SessionError) {
    let (now, mut sent) = (Duration::ZERO, Vec::new());
    let mut guest = Session::<G>::join(
        now,
        Destination::new(["10.0.0.1:1".parse().unwrap()], code.parse().ok()),
        player(),
    )
    .unwrap();
    for round in 0..20 {
        let now = Duration::from_millis(20 * round);
        guest.update(now, &mut idle());
        for request in guest.transmit().collect::<Vec<_>>() {
            host.receive(Duration::ZERO, &request);
            for reply in host.transmit() {
                assert!(
                    reply.bytes.len() <= request.bytes.len(),
                    "a stranger got more than it sent"
                );
                guest.receive(now, &reply);
            }
            sent.push(request);
        }
    }
    let Status::Ended(Err(error)) = guest.status(now) else { panic!("it is still trying") };
    (sent, error)
}

#[derive(Clone, State)]
struct Release<const VERSION: u32>(u8);

impl<const VERSION: u32> Simulation for Release<VERSION> {
    const NAME: &str = "release";
    const VERSION: u32 = VERSION;
    const SEATS: usize = 2;
    type Rules = u16;
    type Input = ();
    type Event = ();
    type Scratch = ();
    fn new(_: &u16, _: u64) -> Self {
        Self(0)
    }
    fn step(&mut self, _: &mut Step<'_, Self>) {}
}

#[test]
fn a_version_refusal_says_who_must_update() {
    let host =
        &mut Session::<Release<2>>::host(Duration::ZERO, hosting(Mode::Server), player()).unwrap();
    assert_eq!(shake_hands::<_, Release<1>>(host, "x").1, DialError::GuestMustUpdate.into());
    assert_eq!(shake_hands::<_, Release<3>>(host, "x").1, DialError::HostMustUpdate.into());
    assert_eq!(shake_hands::<_, Drift>(host, "x").1, DialError::OtherGame.into());
}

#[test]
fn strangers_cost_no_memory_and_cannot_disturb_a_match() {
    let mut lone = Session::<Drift>::host(Duration::ZERO, hosting(Mode::Server), player()).unwrap();
    let (greetings, _) = shake_hands::<_, Drift>(&mut lone, "x");
    let mut rng = Rng::new(1);
    let mut stranger = |nth: usize| {
        let mut bytes = greetings[nth % greetings.len()].bytes.clone();
        if nth % 4 == 3 {
            bytes = (0..rng.below(1300))
                .map(|place| if place == 0 { b"TUD"[nth % 3] } else { rng.below(256) as u8 })
                .collect();
        }
        Datagram {
            address: (std::net::Ipv4Addr::from_bits(0x0b00_0000 + nth as u32), 7).into(),
            bytes,
        }
    };
    let memory = allocation_counter::measure(|| {
        for nth in 0..20_000 {
            lone.receive(Duration::ZERO, &stranger(nth));
            lone.transmit().for_each(drop);
        }
    });
    assert_eq!(memory.bytes_current, 0);

    let (mut network, [host, guest]) = party::<Drift, 2>(hosting(Mode::Rollback), &Profile::LAN);
    for nth in 0..4000 {
        network.inject([host, guest][nth / 4 % 2], stranger(nth));
        network.run_for_ms(1);
    }
    assert!(agrees(&mut network, host, guest));
    assert_eq!(network.session(guest).stats().stalled_ticks, 0);
    finish(network);
}

#[test]
fn recorded_traffic_shows_nothing_and_cannot_be_played_again() {
    let (hosting, address) = (hosting::<Drift>(Mode::Server), "10.0.0.1:1".parse().unwrap());
    let options = Options::player("Wilhelmina".parse().unwrap());
    let mut guest = Session::<Drift>::join(
        Duration::ZERO,
        Destination::new([address], hosting.code.clone()),
        options,
    )
    .unwrap();
    let (mut host, mut tape) =
        (Session::host(Duration::ZERO, hosting, player()).unwrap(), Vec::new());
    for now in (0..200).map(|round| Duration::from_millis(10 * round)) {
        guest.update(now, &mut idle());
        host.update(now, &mut idle());
        tape.extend(guest.transmit().inspect(|datagram| host.receive(now, datagram)));
        host.transmit().for_each(|datagram| guest.receive(now, &datagram));
    }
    assert_eq!(host.roster().unwrap().members()[1].name.as_str(), "Wilhelmina");
    assert!(!tape.iter().any(|datagram| datagram.bytes.windows(6).any(|word| word == b"Wilhel")));
    // If any of it were taken, the guest would count as heard from, at the thief's address.
    for now in (200..1500).map(|round| Duration::from_millis(10 * round)) {
        let stolen = &tape[now.as_millis() as usize / 10 % tape.len()];
        host.receive(
            now,
            &Datagram { address: "10.6.6.6:6".parse().unwrap(), bytes: stolen.bytes.clone() },
        );
        host.update(now, &mut idle());
        assert!(
            host.transmit()
                .all(|datagram| datagram.address == address || datagram.bytes[0] == b'T')
        );
    }
    assert_eq!(
        host.roster().unwrap().members().iter().map(|it| it.connected).collect::<Vec<_>>(),
        [true, false]
    );
}

#[test]
fn spectators_and_shared_machines_join_in_every_mode_and_stall_nobody() {
    for mode in Mode::ALL {
        let (mut network, nodes) = party::<Drift, 3>(hosting(mode), &Profile::REGIONAL);
        let stalls = |network: &Network<Drift>| {
            nodes.map(|node| network.session(node).stats().stalled_ticks)
        };
        let before = stalls(&network);
        let pair = network.join(
            nodes[0],
            &Profile::REGIONAL,
            Options::new(vec![Attendee::Player(Default::default()); 2]),
            idle(),
        );
        let watcher = network.join(
            nodes[0],
            &Profile::REGIONAL,
            Options::new([Attendee::Spectator(Default::default())]),
            idle(),
        );
        network.run_for_ms(2500);
        assert!(
            stalls(&network).iter().zip(before).all(|(after, before)| after - before <= 2),
            "{mode}"
        );
        assert_eq!(
            (network.frame(pair).seats, network.frame(watcher).seats),
            (vec![Seat(3), Seat(4)], vec![])
        );
        let seen = network.frame(watcher);
        assert!(
            seen.tick == seen.final_tick
                && matches!(seen.entries[4], Entry::Input(_))
                && seen.entries[5] == Entry::Empty
        );
        assert!(agrees(&mut network, nodes[0], watcher));
        finish(network);
    }
}
