//! A dedicated server's life, as an operator and Agones see it.
#![cfg(unix)]

use crate::process::{HEADLESS, PROGRAM, Process, User, sleep_ms};
use std::io::{Read, Write};
use std::net::{TcpListener, TcpStream};
use std::time::Duration;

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
fn it_tells_agones_of_its_whole_life_once_the_sidecar_is_up() {
    let (user, port) =
        (User::new(), TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port());
    let words =
        "serve --bind 127.0.0.1 --port 0 --open --no-record --max-rooms 9 --json".split(' ');
    let mut server = Process::start(
        user.command(PROGRAM).args(words).env("AGONES_SDK_HTTP_PORT", port.to_string()),
    );
    let invite = server.invite();
    sleep_ms(600);
    let (sidecar, mut health_reports) = (tiny_http::Server::http(("127.0.0.1", port)).unwrap(), 0);
    let mut next_call = || loop {
        let mut request =
            sidecar.recv_timeout(Duration::from_secs(20)).unwrap().expect("the server calls");
        let call = format!("{} {} ", request.method(), request.url())
            + &std::io::read_to_string(request.as_reader()).unwrap();
        request.respond(tiny_http::Response::from_string("{}")).unwrap();
        if call != "POST /health {}" {
            return call;
        }
        health_reports += 1;
        assert!(health_reports < 100);
    };
    let count =
        |rooms| format!(r#"PATCH /v1beta1/counters/rooms {{"count":"{rooms}","capacity":"9"}}"#);
    assert_eq!([next_call(), next_call()], ["POST /ready {}".to_owned(), count(0)]);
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
