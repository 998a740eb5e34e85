//! Hosts and guests over UDP.

use crate::process::{HEADLESS, Process, User, in_every_mode, sleep_ms};

fn join(user: &User, invite: &str, name: &str, seconds: u32) -> Process {
    user.start(&format!(
        "join {invite} {HEADLESS} --name {name} --record {name}.replay --seconds {seconds} --json"
    ))
}

/// Each replay verifies, and has the first one's entries and state at every tick that they share.
#[track_caller]
fn assert_agreement(user: &User, names: &[&str]) {
    for name in names {
        assert_eq!(user.json(&format!("verify {name}.replay"))["replays"][0]["status"], "ok");
        let comparison = user.json(&format!("diff {}.replay {name}.replay", names[0]));
        assert!(
            comparison["tick"].as_u64().unwrap() > comparison["first_tick"].as_u64().unwrap() + 60,
            "{comparison}"
        );
    }
}

#[test]
fn four_play_while_one_joins_late_and_one_is_killed_and_comes_back() {
    in_every_mode(|mode| {
        let user = User::new();
        let mut host = user.start(&format!(
            "host {HEADLESS} --mode {mode} --record host.replay --seconds 11 --json"
        ));
        let invite = host.invite();
        let early = join(&user, &invite, "early", 9);
        host.expect("seats=[1]");
        let doomed = join(&user, &invite, "doomed", 60);
        host.expect("seats=[2]");
        sleep_ms(2500);
        let late = join(&user, &invite, "late", 5);
        host.expect("seats=[3]");
        drop(doomed);
        let back = join(&user, &invite, "back", 4);
        for (process, seat) in [(back, 2), (late, 3), (early, 1), (host, 0)] {
            let result = process.end().result();
            assert!(
                result["seat"] == seat
                    && result["desyncs"] == 0
                    && result["bytes_down"].as_u64() > Some(0),
                "{result}"
            );
        }
        assert_agreement(&user, &["host", "early", "late", "back"]);

        let cut_short = user.run("verify doomed.replay --json");
        assert!(
            cut_short.status == Some(1) && cut_short.json()["replays"][0]["status"] == "damaged"
        );
        assert!(cut_short.json()["replays"][0]["ticks"].as_u64() >= Some(60));
    });
}

#[test]
fn when_the_host_is_killed_the_guests_play_on() {
    in_every_mode(|mode| {
        let user = User::new();
        let mut host = user.start(&format!("host {HEADLESS} --mode {mode} --no-record --json"));
        let (invite, names) = (host.invite(), ["a", "b", "c"]);
        let guests = names.map(|name| join(&user, &invite, name, 9));
        host.expect("seats=[3]");
        sleep_ms(1500);
        drop(host);
        assert!(
            guests
                .map(|guest| guest.end().result()["ticks"].as_u64().unwrap())
                .iter()
                .all(|&ticks| ticks > 300)
        );
        assert_agreement(&user, &names);
        assert!(
            names.iter().all(|name| user.json(&format!("inspect {name}.replay"))["gaps"]
                == serde_json::json!([]))
        );
    });
}

#[test]
fn what_cannot_be_joined_or_hosted_says_why() {
    let user = User::new();
    let mut host =
        user.start(&format!("host {HEADLESS} --bots 7 --code Open-Sesame --no-record --json"));
    let invite = host.invite();
    let (address, silent) =
        (invite.split('/').next().unwrap(), std::net::UdpSocket::bind("127.0.0.1:0").unwrap());
    let cases = [
        (format!("join {address} --code wrong {HEADLESS}"), "code is wrong"),
        (format!("join {address} {HEADLESS}"), "needs an invite code"),
        (format!("join {address} --code opensesame {HEADLESS}"), "is full"),
        (format!("join {invite} --room friday {HEADLESS}"), "has no rooms"),
        (format!("join {invite} --spectate --mode lockstep {HEADLESS}"), "coop in server mode"),
        (format!("join {} {HEADLESS}", silent.local_addr().unwrap()), "no host answered"),
        (
            format!(
                "host --headless --bind 127.0.0.1 --port {}",
                address.split(':').nth(1).unwrap()
            ),
            "is in use",
        ),
    ];
    cases
        .map(|(words, cause)| (user.start(&words), cause))
        .into_iter()
        .for_each(|(process, cause)| process.end().assert_refused(cause));
    host.expect("reason=wrong_code");
    assert!(
        user.json(&format!("join {invite} {HEADLESS} --spectate --seconds 2 --no-record"))["seat"]
            .is_null()
    );
}

#[test]
fn a_flood_of_junk_does_not_stop_a_match() {
    let user = User::new();
    let mut host = user.start(&format!("host {HEADLESS} --no-record --seconds 7 --json"));
    let invite = host.invite();
    let guest = join(&user, &invite, "guest", 5);
    host.expect("seats=[1]");
    let resident_kb = || {
        let status =
            std::fs::read_to_string(format!("/proc/{}/status", host.id())).unwrap_or_default();
        status
            .split("RssAnon:")
            .nth(1)
            .and_then(|rest| rest.split_whitespace().next()?.parse::<u64>().ok())
            .unwrap_or(0)
    };
    let (socket, mut rng) =
        (std::net::UdpSocket::bind("127.0.0.1:0").unwrap(), truestep::Rng::new(1));
    socket.connect(invite.split('/').next().unwrap()).unwrap();
    let second = |_| {
        for nth in 0..20_000 {
            let mut junk = rng.next_u64().to_le_bytes().repeat(1 + nth % 150);
            junk[0] = b"TUD"[nth % 3];
            _ = socket.send(&junk);
            sleep_ms(if nth % 200 == 0 { 8 } else { 0 });
        }
        resident_kb()
    };
    let memory_kb: Vec<u64> = (0..4).map(second).collect();
    let (guest, host) = (guest.end().result(), host.end().result());
    println!("{memory_kb:?} kB\n{host}\n{guest}");
    assert!(
        host["ticks"].as_u64() > Some(380)
            && guest["ticks"].as_u64() > Some(270)
            && memory_kb[3] < memory_kb[1] + 2048
    );
}

#[cfg(unix)]
#[test]
fn a_write_that_fails_leaves_a_whole_replay_or_none_and_the_match_goes_on() {
    let user = User::new();
    let limited =
        |blocks, words| user.shell(&format!("trap '' XFSZ; ulimit -f {blocks}; holdout {words}"));
    let ended = limited(4, "play --headless --bots 7 --seconds 5 --record full.replay --json");
    assert!(
        ended.log.contains("recording has stopped") && ended.result()["ticks"].as_u64() > Some(250),
        "{ended:?}"
    );
    assert_eq!(user.json("verify full.replay")["replays"][0]["status"], "ok");

    let ended = limited(0, "play --headless --seconds 1 --record none.replay --json");
    assert_eq!(ended.result()["replays"], serde_json::json!([]));
    limited(0, "clip full.replay --out none.replay").assert_refused("cannot write");
    assert!(!user.path("none.replay").exists());
}

#[test]
fn a_replay_is_being_recorded_until_its_process_dies() {
    let user = User::new();
    let game = user.start("play --headless --record live.replay");
    let finding = || user.run("verify live.replay --json");
    assert!(
        (0..300)
            .any(|_| (sleep_ms(100), finding()).1.json()["replays"][0]["ticks"].as_u64() > Some(0))
    );
    assert_eq!(finding().result()["replays"][0]["status"], "recording");
    assert_eq!(user.json("inspect live.replay")["recording"], true);
    drop(game);
    assert_eq!(finding().json()["replays"][0]["status"], "damaged");
    for words in ["verify live.replay", "inspect live.replay", "inspect live.replay --tick 1"] {
        assert_eq!(user.run(words).status, Some(1), "{words}");
    }
}
