//! The commands that need no network.

use crate::process::{HEADLESS, User};
use holdout::rules::World;
use truestep::replay::{Ending, Item, Reader, Writer};
use truestep::{Entry, Tick};

fn with_replay() -> User {
    let user = User::new();
    user.json("sim --players 2 --seconds 12 --record good.replay");
    user
}

#[test]
fn a_changed_input_is_reported_at_its_tick_with_commands_that_find_it() {
    let user = with_replay();
    let good = std::fs::read(user.path("good.replay")).unwrap();
    let mut reader = Reader::<World, _>::new(&good[..]).unwrap();
    let mut writer = Writer::new(reader.header(), reader.rules());
    while let Some(mut item) = reader.next_item().unwrap() {
        if let Item::Tick(settled) = &mut item
            && let (Tick(400), Entry::Input(input)) = (settled.tick, &mut settled.entries[1])
        {
            input.aim.0 ^= 1;
        }
        writer.item(&item);
    }
    std::fs::write(user.path("bad.replay"), writer.finish(Ending::Closed)).unwrap();

    let finding = &user.run("verify bad.replay --json").json()["replays"][0];
    assert!(
        finding["status"] == "diverged"
            && finding["ticks"] == 399
            && finding["first_bad_tick"] == 400
    );
    let ended = user.run("verify bad.replay");
    let commands: Vec<_> =
        ended.out.lines().filter_map(|line| line.trim().strip_prefix("holdout ")).collect();
    assert!(ended.status == Some(1) && commands.len() == 2, "{ended:?}");
    // The good one stands in for what the recording machine computes.
    user.json(&commands[0].replace("bad.replay", "good.replay"));
    let difference = user.run(commands[1]);
    assert!(
        difference.status == Some(1) && difference.out.contains("players[1].held.aim: "),
        "{difference:?}"
    );
    assert_eq!(user.run("diff good.replay bad.replay --json").json()["tick"], 400);
}

#[test]
fn a_clip_has_the_states_of_its_source() {
    let user = with_replay();
    user.json("clip good.replay --from 300 --to 500 --out clip.replay");
    let [whole, clip] =
        ["good", "clip"].map(|name| user.json(&format!("inspect {name}.replay --tick 450")));
    assert!(
        clip["first_tick"] == 300 && clip["ticks"] == 500 && clip["state_bytes"].as_u64() > Some(0)
    );
    assert_eq!((&whole["checksum"], &whole["state"]), (&clip["checksum"], &clip["state"]));
}

#[test]
fn what_cannot_be_done_is_refused_with_its_cause_and_nothing_is_overwritten() {
    let user = with_replay();
    std::fs::write(user.path("notes.txt"), "precious").unwrap();
    std::fs::write(user.path("typo.toml"), user.run("rules coop").out.replace("easing", "esaing"))
        .unwrap();
    for (words, cause) in [
        ("", "--headless"),
        ("play", "--headless"),
        ("watch good.replay", "--headless"),
        ("play --headless --seconds 0 --record notes.txt", "exists already"),
        ("clip good.replay --out notes.txt", "exists already"),
        ("inspect good.replay --tick 1 --out notes.txt", "exists already"),
        ("inspect good.replay --tick 99999", "does not hold tick 99999"),
        ("inspect notes.txt", "not a replay"),
        ("diff notes.txt good.replay", "neither a replay nor a state dump"),
        ("sim --rules chess", "coop, horde, versus"),
        ("sim --rules typo.toml", "Did you mean `easing`?"),
        ("sim --players 9", "8 seats"),
    ] {
        user.run(words).assert_refused(cause);
    }
    assert_eq!(std::fs::read_to_string(user.path("notes.txt")).unwrap(), "precious");
    let missing = user.run("verify good.replay missing.replay --json");
    assert!(missing.status == Some(2) && missing.json()["replays"][1]["status"] == "unreadable");
}

#[test]
fn a_printed_rule_set_plays_as_the_built_in_one_and_a_replay_carries_a_changed_one() {
    let user = User::new();
    let text = user.run("rules Versus").out;
    std::fs::write(user.path("same.toml"), &text).unwrap();
    std::fs::write(user.path("mine.toml"), text.replace("health = 5", "health = 9")).unwrap();
    let [built_in, same, mine] = ["versus", "same.toml", "mine.toml --record mine.replay"]
        .map(|rules| user.json(&format!("sim --seconds 2 --rules {rules}"))["checksum"].clone());
    assert!(built_in == same && built_in != mine);
    std::fs::remove_file(user.path("mine.toml")).unwrap();
    assert_eq!(user.json("inspect mine.replay --tick 100")["state"]["players"][1]["health"], 9);
}

#[cfg(unix)]
#[test]
fn one_seed_gives_the_same_bytes_even_if_the_process_is_paused() {
    let user = User::new();
    let words = "sim --chaos --runs 3 --seconds 30 --json --record";
    let (first, paused) =
        (user.run(&format!("{words} a.replay")), user.start(&format!("{words} b.replay")));
    for signal in ["STOP", "CONT"] {
        crate::process::sleep_ms(if signal == "STOP" { 200 } else { 1500 });
        paused.signal(signal);
    }
    assert_eq!(first.result()["failures"], serde_json::json!([]));
    assert_eq!(first.out, paused.end().out);
    assert_eq!(
        std::fs::read(user.path("a.replay")).unwrap(),
        std::fs::read(user.path("b.replay")).unwrap()
    );
}

#[test]
fn every_command_has_an_example_and_a_completion() {
    let user = User::new();
    let completions = user.run("completions bash").out;
    for command in [
        "play",
        "host",
        "join",
        "serve",
        "sim",
        "sync-test",
        "watch",
        "verify",
        "inspect",
        "diff",
        "clip",
        "rules",
        "completions",
    ] {
        assert!(
            user.run(&format!("{command} --help"))
                .out
                .contains(&format!("Example:\n  holdout {command}")),
            "{command}"
        );
        assert!(completions.contains(&format!("holdout,{command})")), "{command}");
    }
}

#[test]
fn a_seed_also_seeds_the_bots() {
    let user = User::new();
    for name in ["a", "b"] {
        user.json(&format!("play --headless --bots 2 --seed 1 --seconds 1 --record {name}.replay"));
    }
    assert_eq!(user.json("diff a.replay b.replay")["same"], true);
}

#[test]
fn only_a_match_that_nobody_can_join_is_called_offline() {
    let user = User::new();
    let mode_of = |file: &str| user.json(&format!("inspect {file}"))["mode"].clone();
    let mut server =
        user.start("serve --bind 127.0.0.1 --port 0 --seconds 3 --record room.replay --json");
    let invite = server.invite();
    [
        "play --headless --record solo.replay".to_owned(),
        format!("host {HEADLESS} --record host.replay"),
        format!("join {invite} {HEADLESS} --record guest.replay"),
    ]
    .map(|words| user.start(&format!("{words} --seconds 1 --json")))
    .into_iter()
    .chain([server])
    .for_each(|process| _ = process.end().result());
    user.json("clip solo.replay --from 1 --to 5 --out clip.replay");
    assert_eq!(
        ["solo", "clip", "host", "guest", "room"].map(|name| mode_of(&format!("{name}.replay"))),
        ["offline", "offline", "server", "server", "server"]
    );
}

#[cfg(target_os = "linux")]
#[test]
fn a_result_that_cannot_be_written_is_an_error_and_a_closed_pipe_is_none() {
    let user = with_replay();
    for words in ["rules coop", "verify good.replay --json", "sim --seconds 1", "--help"] {
        user.shell(&format!("holdout {words} >/dev/full")).assert_refused("standard output");
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let mut command = user.command(crate::process::PROGRAM);
        let ended = command.args(words.split(' ')).stdout(writer).output().unwrap();
        assert!(ended.status.success() && ended.stderr.is_empty(), "{ended:?}");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_rules_file_may_have_any_name_that_the_system_allows() {
    let user = User::new();
    let script = r#"name=$(printf 'caf\351.toml'); holdout rules versus >"$name"
        holdout sim --seconds 1 --rules "$name" --json"#;
    assert_eq!(user.shell(script).result(), user.json("sim --seconds 1 --rules versus"));
}

#[test]
fn no_error_repeats_a_code() {
    let (user, code) = (User::new(), "hush".repeat(20));
    for words in ["serve --code ", "host --code ", "join --code ", "join localhost/", "join x:y/"] {
        let ended = user.run(&format!("{words}{code}"));
        assert!(ended.status == Some(2) && !ended.log.contains("hush"), "{ended:?}");
    }
}
