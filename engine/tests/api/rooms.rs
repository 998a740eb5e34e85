//! A dedicated server and its guests, on loopback.

use crate::toy::{Drift, Stick, hosting};
use std::assert_matches;
use std::net::Ipv4Addr;
use std::time::Duration;
use truestep::net::Invite;
use truestep::replay::{Outcome, verify};
use truestep::run::{Match, Record, Server, ServerSetup, Setup};
use truestep::session::{Closure, Refusal, RoomChoice, SessionError, Status};
use truestep::{Mode, Simulation, State, Step, Tick};

/// A press makes the server's own step panic, and a push makes anyone's.
#[derive(Clone, State)]
struct Brittle(u32);

/// The input that makes the server's own step hang instead.
const HANG: Stick = Stick { push: -1, press: true };

impl Simulation for Brittle {
    const NAME: &str = "brittle";
    const SEATS: usize = 2;
    type Rules = u16;
    type Input = Stick;
    type Event = ();
    type Scratch = ();

    fn new(_: &u16, _: u64) -> Self {
        Self(0)
    }

    fn step(&mut self, step: &mut Step<'_, Self>) {
        self.0 += 1;
        let is_server = std::thread::current().name() == Some("room");
        match step.entries[0].input() {
            HANG if is_server => std::thread::sleep(Duration::from_hours(1)),
            HANG => {}
            Stick { push, press } => assert!(push == 0 && !(press && is_server), "a planted panic"),
        }
    }
}

fn serve(adjust: impl FnOnce(&mut ServerSetup<Brittle>)) -> Server {
    let mut setup = ServerSetup::new(hosting(Mode::Server));
    (setup.bind, setup.port) = (Some(Ipv4Addr::LOCALHOST.into()), 0);
    adjust(&mut setup);
    Server::start(setup).unwrap()
}

#[track_caller]
fn wait_for(condition: impl Fn() -> bool) {
    assert!(
        (0..2000).any(|_| condition() || (std::thread::sleep(Duration::from_millis(10)), false).1),
        "it did not happen in 20 s"
    );
}

fn enter(server: &Server, room: &str, mode: Option<Mode>) -> Match<Brittle> {
    let mut choice = RoomChoice::default();
    choice.mode = mode;
    join(&format!("{}/{room}", server.invite()), choice)
}

fn join(invite: &str, choice: RoomChoice) -> Match<Brittle> {
    let mut setup = Setup::default();
    setup.bind = Some(Ipv4Addr::LOCALHOST.into());
    setup.add_player(Default::default());
    let game = Match::join(&invite.parse::<Invite>().unwrap(), choice, setup).unwrap();
    wait_for(|| game.status() != Status::Joining);
    game
}

fn refused(refusal: Refusal) -> Status {
    Status::Ended(Err(SessionError::Refused(refusal)))
}

#[test]
fn each_room_has_its_own_mode_and_replay_and_closes_when_empty() {
    let folder = tempfile::tempdir().unwrap();
    let server = serve(|setup| setup.record = Record::Folder(folder.path().into()));
    let games = [("a", Some(Mode::Rollback)), ("b", Some(Mode::Lockstep)), ("A", None)]
        .map(|(room, mode)| enter(&server, room, mode));
    assert_eq!(
        games.each_ref().map(|game| game.frame().unwrap().mode),
        [Mode::Rollback, Mode::Lockstep, Mode::Rollback]
    );
    assert_eq!(server.rooms(), 2);
    drop(games);
    wait_for(|| server.rooms() == 0);
    drop(server);
    let outcomes = folder.path().read_dir().unwrap().map(|entry| {
        verify::<Brittle>(&std::fs::read(entry.unwrap().path()).unwrap()[..]).unwrap().outcome
    });
    assert_matches!(outcomes.collect::<Vec<_>>()[..], [Outcome::Ok, Outcome::Ok]);
}

#[test]
fn a_room_that_panics_ends_alone() {
    let server = serve(|_| {});
    let [doomed, other] = ["doomed", "other"].map(|room| enter(&server, room, None));
    doomed.hold(0, Stick { push: 0, press: true });
    wait_for(|| doomed.is_over());
    assert_eq!(doomed.status(), refused(Refusal::Crashed));
    let then = other.frame().unwrap().final_tick;
    wait_for(|| other.frame().unwrap().final_tick > then + 30);
    assert!(server.is_healthy());
    #[cfg(feature = "monitoring")]
    assert!(server.metrics().contains("truestep_rooms_crashed_total 1"));
    assert_eq!(enter(&server, "doomed", None).status(), Status::Playing);
}

#[test]
fn a_match_that_panics_keeps_its_replay_and_one_of_the_fatal_step() {
    let (folder, mut setup) = (tempfile::tempdir().unwrap(), Setup::<Brittle>::default());
    setup.record = Record::Folder(folder.path().into());
    setup.add_player(Default::default());
    let game = Match::offline(hosting(Mode::Server), setup).unwrap();
    wait_for(|| game.frame().is_some_and(|frame| frame.tick > Tick(5)));
    game.hold(0, Stick { push: 1, press: false });
    wait_for(|| game.is_over());

    let summary = game.finish();
    assert_eq!(summary.result, Err(SessionError::Panicked));
    let judge = |path| verify::<Brittle>(&std::fs::read(path).unwrap()[..]).unwrap();
    let [whole, fatal] = [&summary.replays[0], &summary.replays[1]].map(judge);
    assert_matches!(whole.outcome, Outcome::Ok);
    assert_matches!(fatal.outcome, Outcome::Panicked(tick) if tick == whole.last_good_tick + 1);
}

#[test]
fn a_full_server_opens_no_more_rooms_and_still_fills_those_it_has() {
    for (rooms, per_address, refusal) in
        [(1, 9, Refusal::ServerFull), (9, 1, Refusal::TooManyRooms)]
    {
        let server =
            serve(|setup| (setup.max_rooms, setup.max_rooms_per_address) = (rooms, per_address));
        let games = ["one", "two", "one"].map(|room| enter(&server, room, None));
        assert_eq!(
            games.each_ref().map(Match::status),
            [Status::Playing, refused(refusal), Status::Playing]
        );
    }
}

#[test]
fn at_the_limit_of_disk_space_a_replay_is_closed_and_with_room_another_starts() {
    let folder = tempfile::tempdir().unwrap();
    let (filler, limit_bytes) = (folder.path().join("filler"), 20_000);
    std::fs::write(&filler, [0; 19_500]).unwrap();
    let server = serve(|setup| {
        (setup.record, setup.max_replay_bytes) = (Record::Folder(folder.path().into()), limit_bytes)
    });
    let files = || folder.path().read_dir().unwrap().map(|entry| entry.unwrap().path());
    let game = enter(&server, "room", None);
    wait_for(|| server.recording_problem().is_some());
    #[cfg(feature = "monitoring")]
    assert!(server.metrics().contains("truestep_recording_stopped 1"));
    assert!(files().map(|path| path.metadata().unwrap().len()).sum::<u64>() <= limit_bytes);

    std::fs::remove_file(filler).unwrap();
    wait_for(|| files().count() == 2 && server.recording_problem().is_none());
    assert_eq!(game.status(), Status::Playing);
    drop(server);
    let verdicts =
        files().map(|path| verify::<Brittle>(&std::fs::read(path).unwrap()[..]).unwrap());
    assert_matches!(
        verdicts.map(|it| it.outcome).collect::<Vec<_>>()[..],
        [Outcome::Ok, Outcome::Ok]
    );
}

#[test]
fn a_room_that_stops_ticking_makes_the_server_unhealthy_and_does_not_keep_it_from_stopping() {
    let server = serve(|_| {});
    let [stuck, other] = ["stuck", "other"].map(|room| enter(&server, room, None));
    assert!(server.is_healthy());
    stuck.hold(0, HANG);
    wait_for(|| !server.is_healthy());
    assert_eq!(other.status(), Status::Playing);
    drop(server);
    assert_eq!(other.finish().result, Ok(Closure::HostClosed));
}

#[test]
fn a_guest_gets_the_room_that_it_asked_for_or_is_told_why_not() {
    let server = serve(|setup| setup.rule_sets = [("five".into(), 5), ("six".into(), 6)].into());
    let bare = format!("{}/{}/", server.invite().address(), server.invite().code.as_ref().unwrap());
    let ask = |room: &str, mode, rule_set: &str, must_exist| {
        let mut choice = RoomChoice::default();
        (choice.mode, choice.rule_set, choice.must_exist) =
            (mode, rule_set.parse().ok(), must_exist);
        join(&format!("{bare}/{room}"), choice)
    };
    let first = ask("a", None, "", false);
    let plays = refused(Refusal::OtherMatch { rules: "five".into(), mode: Mode::Server });
    assert_eq!(ask("a", None, "six", false).status(), plays);
    assert_eq!(ask("a", Some(Mode::Lockstep), "", false).status(), plays);
    assert_eq!(ask("b", None, "", true).status(), refused(Refusal::NoSuchRoom));
    let second = ask("a", Some(Mode::Server), "five", true);
    assert_eq!((second.status(), server.rooms_opened()), (Status::Playing, 1));
    assert_eq!([&first, &second].map(Match::opened_room), [true, false]);
    assert_eq!(first.room_invite().unwrap().to_string(), format!("{}/a", server.invite()));

    let mut setup = Setup::<Brittle>::default();
    (setup.bind, setup.port) = (Some(Ipv4Addr::LOCALHOST.into()), Some(0));
    let host = Match::host(hosting(Mode::Server), setup).unwrap();
    let lost = join(&format!("{}/a", host.invite().unwrap()), RoomChoice::default());
    assert_eq!(lost.status(), refused(Refusal::NoRooms));
}

/// Only Linux gives its loopback adapter more than one address.
#[cfg(target_os = "linux")]
#[test]
fn a_host_answers_from_the_address_that_was_called() {
    use truestep::session::{Destination, Session};
    for bind in [None, Some(Ipv4Addr::UNSPECIFIED.into())] {
        let (server, mut setup) = (serve(|setup| setup.bind = bind), Setup::<Brittle>::default());
        (setup.bind, setup.port) = (bind, Some(0));
        let host = Match::host(hosting(Mode::Server), setup).unwrap();
        for invite in [server.invite(), host.invite().unwrap()] {
            // Like a router, a connected socket drops what comes from any other address.
            let socket = std::net::UdpSocket::bind("127.0.0.1:0").unwrap();
            let address = ([127, 0, 0, 2], invite.port).into();
            socket.connect(address).unwrap();
            socket.set_read_timeout(Some(Duration::from_secs(10))).unwrap();
            let (now, destination) =
                (Duration::ZERO, Destination::new([address], invite.code.clone()));
            let mut guest =
                Session::<Brittle>::join(now, destination, crate::toy::player()).unwrap();
            while guest.status(now) == Status::Joining {
                guest.update(now, &mut crate::toy::idle());
                guest.transmit().for_each(|datagram| _ = socket.send(&datagram.bytes).unwrap());
                let mut bytes = vec![0; 2000];
                let length = socket.recv(&mut bytes).expect("the answer comes from 127.0.0.2");
                bytes.truncate(length);
                guest.receive(now, &truestep::net::Datagram { address, bytes });
            }
            assert!(guest.peer().is_some());
        }
    }
}

#[test]
fn taps_that_come_before_one_tick_all_count() {
    let mut setup = Setup::<Drift>::default();
    setup.add_player(Default::default());
    let game = Match::offline(hosting(Mode::Server), setup).unwrap();
    wait_for(|| game.frame().is_some_and(|frame| frame.tick > Tick(5)));
    (0..3).for_each(|_| game.tap(0, Stick { push: 0, press: true }));
    let then = game.frame().unwrap().tick;
    wait_for(|| game.frame().unwrap().tick > then + 20);
    assert_eq!(game.frame().unwrap().state().walkers[0].presses, 3);
}
