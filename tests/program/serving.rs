//! A dedicated server's life, as an operator and Agones see it.
#![cfg(unix)]

use crate::process::{HEADLESS, PROGRAM, Process, User, sleep_ms};
use std::cell::Cell;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream, UdpSocket};
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::process::Stdio;
use std::time::Duration;
use truestep::session::{Destination, Options, Session};

const SERVE: &str = "serve --bind 127.0.0.1 --port 0 --no-record --json";

fn get(address: &str, path: &str) -> String {
    let (mut stream, mut response) = (TcpStream::connect(address).unwrap(), String::new());
    write!(stream, "GET {path} HTTP/1.0\r\n\r\n").unwrap();
    stream.read_to_string(&mut response).unwrap();
    response
}

#[test]
fn after_sigterm_it_admits_nobody_lets_matches_finish_and_closes_every_replay() {
    let user = User::new();
    let settings = [
        ("BIND", "127.0.0.1"),
        ("PORT", "0"),
        ("CODE", "hush-hush"),
        ("METRICS_PORT", "0"),
        ("GRACE_SECONDS", "4"),
        ("REPLAY_FOLDER", "kept"),
        ("LOG_FORMAT", "json"),
    ];
    let mut server = Process::start(
        user.command(PROGRAM)
            .args(["serve", "--json", "--verbose"])
            .envs(settings.map(|(name, value)| (format!("HOLDOUT_{name}"), value))),
    );
    let monitor = server.expect("\"address\":\"").split('"').next().unwrap().to_owned();
    let address = server.invite().split('/').next().unwrap().to_owned();
    let join = |room, more| {
        user.start(&format!(
            "join {address} --code hush-hush --room {room} {HEADLESS} --no-record --json {more}"
        ))
    };
    let (brief, endless) =
        (join("secret-a", "--seconds 3 --rules versus --mode rollback"), join("secret-b", ""));
    (0..2).for_each(|_| drop(server.expect("a guest joined")));
    let metrics = get(&monitor, "/metrics");
    assert!(
        monitor.starts_with("127.0.0.1:")
            && metrics.contains("truestep_rooms 2")
            && get(&monitor, "/health").contains("200 OK")
    );

    server.signal("TERM");
    server.expect("admitting nobody new");
    join("secret-a", "").end().assert_refused("shutting down");
    assert!(
        brief.end().result()["ticks"].as_u64() > Some(120)
            && endless.end().result()["ticks"].as_u64() > Some(200)
    );
    let ended = server.end();
    assert_eq!(ended.result()["rooms_opened"], 2);
    assert!(
        ![&ended.log, &metrics].iter().any(|text| text.contains("hush") || text.contains("secret")),
        "{ended:?}"
    );
    assert_eq!(user.json("verify kept")["replays"].as_array().unwrap().len(), 2);
}

#[test]
fn a_player_whose_game_restarts_after_sigterm_takes_the_seat_back() {
    let (user, stranger) = (User::new(), User::new());
    let mut server = user.start(&format!("{SERVE} --open"));
    let join = format!("join {} {HEADLESS} --no-record --json", server.invite());
    let crashing = user.start(&join);
    server.expect("a guest joined");
    server.signal("TERM");
    server.expect("admitting nobody new");
    drop(crashing);
    stranger.run(&join).assert_refused("shutting down");
    assert_eq!(user.run(&format!("{join} --seconds 1")).result()["seat"], 0);
    server.end().result();
}

#[test]
fn rooms_say_what_happened_and_each_refusal_is_counted_and_logged() {
    let user = User::new();
    std::fs::write(user.path("coop.toml"), user.run("rules versus").out).unwrap();
    let mut server =
        user.start(&format!("{SERVE} --code hush --metrics-port 0 --bots 6 --rules coop.toml"));
    let (monitor, invite) = (server.expect("address="), server.invite());
    let address = invite.split('/').next().unwrap();
    let join =
        |more: &str| user.start(&format!("join {address} {HEADLESS} --no-record --json {more}"));
    let mut first = join("--code hush --room a");
    first.expect("so you have opened it");
    assert_eq!(first.invite(), format!("\"{}/a\"", invite.replace("YOUR-CODE", "hush")));
    let mut second = join("--code hush --room a --mode server");
    second.expect("which was open already");
    for (more, cause) in [
        ("--code hush --room a --rules coop", "plays coop (file) in server mode"),
        ("--code hush --room a", "is full"),
        ("--code wrong", "code is wrong"),
        ("--code worse", "code is wrong"),
        ("", "needs an invite code"),
    ] {
        join(more).end().assert_refused(cause);
    }
    greet_as_another_game(address, 50);

    let counts =
        [("other_match", 1), ("full", 1), ("wrong_code", 2), ("no_code", 1), ("wrong_version", 50)];
    let metrics = get(&monitor, "/metrics");
    for (reason, count) in counts {
        let line = format!("truestep_refusals_total{{reason=\"{reason}\"}} {count}\n");
        assert!(metrics.contains(&line), "{line}{metrics}");
    }
    let manual = std::fs::read_to_string("docs/hosting.md").unwrap();
    for line in metrics.lines().filter(|line| line.starts_with("truestep_")) {
        let name = line.split(['{', ' ']).next().unwrap();
        assert!(name.contains("lateness") || manual.contains(&format!("`{name}`")), "{name}");
    }
    let opened = [first, second]
        .map(|guest| (guest.signal("TERM"), guest.end()).1.result()["opened_room"].clone());
    assert_eq!(opened, [true, false]);
    server.signal("TERM");
    let log = server.end().log;
    assert!(counts.iter().all(|(reason, _)| log.contains(&format!("reason={reason}"))), "{log}");
    assert!(log.matches("wrong_version").count() <= 3, "{log}");
}

/// Knocks as that many guests of another game, and waits for each answer.
fn greet_as_another_game(address: &str, guests: usize) {
    #[derive(Clone, truestep::State)]
    struct Other;
    impl truestep::Simulation for Other {
        const NAME: &str = "other";
        const SEATS: usize = 1;
        type Rules = ();
        type Input = ();
        type Event = ();
        type Scratch = ();
        fn new((): &(), _: u64) -> Self {
            Self
        }
        fn step(&mut self, _: &mut truestep::Step<'_, Self>) {}
    }
    let (socket, now) = (UdpSocket::bind("127.0.0.1:0").unwrap(), Duration::ZERO);
    socket.set_read_timeout(Some(Duration::from_secs(20))).unwrap();
    for _ in 0..guests {
        let destination = Destination::new(address.parse().ok(), None);
        let mut guest =
            Session::<Other>::join(now, destination, Options::player(Default::default())).unwrap();
        guest.update(now, &mut truestep::RandomInputs::new(0));
        let knock = guest.transmit().next().unwrap();
        // A guest repeats itself, and is still one guest.
        for _ in 0..2 {
            socket.send_to(&knock.bytes, knock.address).unwrap();
            socket.recv(&mut [0; 200]).unwrap();
        }
    }
}

#[test]
fn a_log_that_nobody_reads_stops_no_match() {
    let (user, (log, _unread)) = (User::new(), UnixStream::pair().unwrap());
    log.set_nonblocking(true).unwrap();
    while (&log).write(b".").is_ok() {}
    log.set_nonblocking(false).unwrap();
    let mut command = user.command(PROGRAM);
    command.args(SERVE.replace("--json", "--open --seconds 6").split(' '));
    let mut server = command.stdout(Stdio::piped()).stderr(OwnedFd::from(log)).spawn().unwrap();
    let lines = BufReader::new(server.stdout.take().unwrap()).lines().map_while(Result::ok);
    let invite =
        lines.filter_map(|line| Some(line.split_once("holdout join ")?.1.to_owned())).next();
    let guest =
        user.run(&format!("join {} {HEADLESS} --no-record --seconds 3 --json", invite.unwrap()));
    assert!(server.wait().unwrap().success() && guest.result()["ticks"].as_u64() > Some(100));
}

#[test]
fn a_variable_that_is_false_is_a_flag_not_given() {
    let user = User::new();
    let serve = |variables: &str| {
        user.shell(&format!("export {variables}; holdout serve --bind 127.0.0.1 --port 0 --code x --record a.replay --seconds 0 --json"))
    };
    serve("HOLDOUT_OPEN=false HOLDOUT_NO_RECORD=0").result();
    serve("HOLDOUT_OPEN=TRUE").assert_refused("--code cannot be used with --open");
    serve("HOLDOUT_NO_RECORD=yes").assert_refused("--no-record");
}

#[test]
fn it_tells_agones_of_its_whole_life_once_the_sidecar_is_up() {
    let (user, port) =
        (User::new(), TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port());
    let words = SERVE.split(' ').chain(["--open", "--max-rooms=9", "--allocation-seconds=1"]);
    let mut server = Process::start(
        user.command(PROGRAM).args(words).env("AGONES_SDK_HTTP_PORT", port.to_string()),
    );
    let invite = server.invite();
    sleep_ms(600);
    let (sidecar, mut health_reports) = (tiny_http::Server::http(("127.0.0.1", port)).unwrap(), 0);
    let state = Cell::new("Ready");
    let mut next_call = || loop {
        let mut request =
            sidecar.recv_timeout(Duration::from_secs(20)).unwrap().expect("the server calls");
        let call = format!("{} {} ", request.method(), request.url())
            + &std::io::read_to_string(request.as_reader()).unwrap();
        let record = format!(r#"{{"status":{{"state":"{}"}}}}"#, state.get());
        request.respond(tiny_http::Response::from_string(record)).unwrap();
        match call.trim() {
            "POST /health {}" => {}
            "GET /gameserver" => continue,
            _ => return call,
        }
        health_reports += 1;
        assert!(health_reports < 100);
    };
    let count =
        |rooms| format!(r#"PATCH /v1beta1/counters/rooms {{"count":"{rooms}","capacity":"9"}}"#);
    assert_eq!([next_call(), next_call()], ["POST /ready {}".to_owned(), count(0)]);
    // A matchmaker allocates it, and nobody comes.
    state.set("Allocated");
    assert_eq!([next_call(), next_call()], ["POST /ready {}".to_owned(), count(0)]);
    state.set("Ready");
    let guest = user.start(&format!("join {invite} {HEADLESS} --no-record --json"));
    assert_eq!([next_call(), next_call()], ["POST /allocate {}".to_owned(), count(1)]);
    guest.signal("TERM");
    assert_eq!([next_call(), next_call()], ["POST /ready {}".to_owned(), count(0)]);
    server.signal("TERM");
    assert_eq!(next_call(), "POST /shutdown {}");
    let ended = server.end();
    assert!(
        ended.status == Some(0) && ended.log.contains("retrying") && health_reports >= 3,
        "{ended:?}"
    );
}
