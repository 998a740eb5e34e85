//! A dedicated server and its guests, on loopback.

use crate::toy::{Stick, hosting};
use std::assert_matches;
use std::net::Ipv4Addr;
use std::time::Duration;
use truestep::net::Invite;
use truestep::replay::{Outcome, verify};
use truestep::run::{Match, Record, Server, ServerSetup, Setup};
use truestep::session::{Refusal, RoomChoice, SessionError, Status};
use truestep::{Mode, Simulation, State, Step, Tick};

/// A press makes the server's own step panic, and a push makes anyone's.
#[derive(Clone, State)]
struct Brittle(u32);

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
        let Stick { push, press } = step.entries[0].input();
        assert!(
            push == 0 && !(press && std::thread::current().name() == Some("room")),
            "a planted panic"
        );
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
    let (mut setup, mut choice) = (Setup::default(), RoomChoice::default());
    (setup.bind, choice.mode) = (Some(Ipv4Addr::LOCALHOST.into()), mode);
    setup.add_player(Default::default());
    let invite: Invite = format!("{}/{room}", server.invite()).parse().unwrap();
    let game = Match::join(&invite, choice, setup).unwrap();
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
fn past_the_limit_of_disk_space_recording_stops_and_the_match_goes_on() {
    let folder = tempfile::tempdir().unwrap();
    let server = serve(|setup| {
        (setup.record, setup.max_replay_bytes) = (Record::Folder(folder.path().into()), 500)
    });
    let game = enter(&server, "room", None);
    wait_for(|| game.frame().unwrap().final_tick > Tick(130));
    assert!(
        (1..=500).contains(
            &folder
                .path()
                .read_dir()
                .unwrap()
                .map(|entry| entry.unwrap().metadata().unwrap().len())
                .sum::<u64>()
        )
    );
}
