//! A server's key and a player's identity stay what they were.

use crate::process::{HEADLESS, Process, User};
use truestep::net::Invite;

const SERVE: &str = "serve --bind 127.0.0.1 --port 0 --open --no-record --json";

fn fingerprint(process: &mut Process) -> String {
    process.invite().parse::<Invite>().unwrap().fingerprint.unwrap().to_string()
}

fn visit(user: &User, invite: &str) {
    user.json(&format!("join {invite} {HEADLESS} --no-record --seconds 1"));
}

#[test]
fn a_server_has_one_key_of_its_own_whatever_else_runs() {
    let user = User::new();
    let mut game = user.start(&format!("host {HEADLESS} --no-record --json"));
    let (players, mut first) = (fingerprint(&mut game), user.start(SERVE));
    let servers = fingerprint(&mut first);
    drop(game);
    let mut second = user.start(SERVE);
    let invite = second.invite();
    assert!(servers != players && invite.ends_with(&servers));
    visit(&user, &invite);
}

#[test]
fn a_key_as_an_editor_saves_it_is_the_same_and_a_damaged_one_is_reported_and_kept() {
    let (user, serve) = (User::new(), format!("{SERVE} --key-file my.key"));
    let original = fingerprint(&mut user.start(&serve));
    let text = std::fs::read_to_string(user.path("my.key")).unwrap();
    std::fs::write(user.path("my.key"), format!("\u{feff}{} \r\n\n", text.to_lowercase())).unwrap();
    assert_eq!(fingerprint(&mut user.start(&serve)), original);
    let other_first = if text.starts_with('7') { "8" } else { "7" };
    for damaged in ["", &text[..32], &format!("{other_first}{}", &text[1..])] {
        std::fs::write(user.path("my.key"), damaged).unwrap();
        user.run(&serve).assert_refused("my.key cannot be read, as it is damaged");
        assert_eq!(std::fs::read_to_string(user.path("my.key")).unwrap(), damaged);
    }
}

/// The tests' own folders are those of Linux.
#[cfg(target_os = "linux")]
#[test]
fn invites_to_the_first_releases_servers_still_work_for_their_own_user() {
    let (user, key) = (User::new(), include_bytes!("../game/stored/identity-1.key"));
    let first = user.path("holdout/identity-1.key");
    let second = truestep::net::Identity::generate();
    std::fs::create_dir(user.path("holdout")).unwrap();
    std::fs::write(user.path("holdout/identity-2.key"), second.secret()).unwrap();
    std::fs::write(&first, &key[..20]).unwrap();
    user.run(SERVE).assert_refused("identity-1.key cannot be read");

    std::fs::write(&first, [&key[..], b"\r\n"].concat()).unwrap();
    let mut server = user.start(SERVE);
    let invite = server.invite();
    assert!(invite.ends_with("HS70TJQ48E9S70D7"), "{invite}");
    visit(&user, &invite);
    visit(&user, &invite.replace("HS70TJQ48E9S70D7", &second.fingerprint().to_string()));
    let mut host = user.start(&format!("host {HEADLESS} --no-record --json"));
    assert_eq!(fingerprint(&mut host), "HS70TJQ48E9S70D7");
}

#[test]
fn each_of_two_copies_comes_back_from_a_crash_to_its_own_seat() {
    let (owner, user) = (User::new(), User::new());
    let mut host = owner.start(&format!("host {HEADLESS} --no-record --json"));
    let invite = host.invite();
    let mut join = |name: &str, more: &str| {
        let words = format!("join {invite} {HEADLESS} --no-record --json --name {name} {more}");
        let copy = user.start(&words);
        (copy, host.expect("seats="))
    };
    let seats = |copies: [(Process, String); 2]| copies.map(|(_, seats)| seats);
    assert_eq!(seats([join("Ada", ""), join("Bo", "")]), ["[1]", "[2]"]);
    // Both have crashed, and the second comes back first, while another match is being played.
    let mut elsewhere = user.start(&format!("host {HEADLESS} --no-record --json"));
    elsewhere.invite();
    let (bo, ada) = (join("Bo", ""), join("Ada", "--seconds 1"));
    assert_eq!([bo.1.as_str(), ada.1.as_str()], ["[2]", "[1]"]);
    ada.0.end().result();
    drop(bo);
    // One has left and one has crashed. The first must not take the second's place.
    assert_eq!(seats([join("Ada", ""), join("Bo", "")]), ["[1]", "[2]"]);
}
