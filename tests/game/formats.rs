//! The examples in the docs, against real bytes and real code.

use holdout::rules::World;
use std::assert_matches;
use std::time::Duration;
use truestep::net::Datagram;
use truestep::replay::{Cursor, Outcome, clip, verify};
use truestep::session::{Destination, Hosting, Options, Session};
use truestep::{Simulation, State, Step, Tick};

pub fn blocks(page: &str, language: &str) -> Vec<String> {
    let text = std::fs::read_to_string(format!("docs/{page}.md")).unwrap();
    text.split(&format!("```{language}\n"))
        .skip(1)
        .map(|rest| rest.split("```").next().unwrap().to_owned())
        .collect()
}

/// Hex bytes, `..` for any byte, `00*9` for nine, and `'text'` for text. A `#` starts a comment.
fn pattern(block: &str) -> Vec<Option<u8>> {
    let word = |word: &str| {
        let (byte, count) = word.split_once('*').unwrap_or((word, "1"));
        vec![(byte != "..").then(|| u8::from_str_radix(byte, 16).unwrap()); count.parse().unwrap()]
    };
    let pieces =
        block.lines().flat_map(|line| line.split('#').next().unwrap().split('\'').enumerate());
    pieces
        .flat_map(|(nth, piece)| {
            if nth % 2 == 1 {
                piece.bytes().map(Some).collect()
            } else {
                piece.split_whitespace().flat_map(word).collect::<Vec<_>>()
            }
        })
        .collect()
}

fn exact(block: &str) -> Vec<u8> {
    pattern(block).into_iter().map(Option::unwrap).collect()
}

#[derive(Clone, State)]
struct Tally {
    total: u8,
}

impl Simulation for Tally {
    const NAME: &str = "tally";
    const SEATS: usize = 1;
    type Rules = ();
    type Input = u8;
    type Event = ();
    type Scratch = ();

    fn new((): &(), _: u64) -> Self {
        Self { total: 0 }
    }

    fn step(&mut self, step: &mut Step<'_, Self>) {
        self.total += step.entries[0].input();
    }
}

#[test]
fn the_protocols_knock_is_what_a_guest_sends_and_gets_the_cookie_shown() {
    let [knock, cookie] = &blocks("protocol", "hex")[..] else {
        panic!("the page has two examples")
    };
    let (now, address, player) =
        (Duration::ZERO, "127.0.0.1:1".parse().unwrap(), Options::player(Default::default()));
    let mut guest =
        Session::<Tally>::join(now, Destination::new([address], None), player.clone()).unwrap();
    guest.update(now, &mut truestep::RandomInputs::new(0));
    let (sent, knock) = (guest.transmit().next().unwrap().bytes, exact(knock));
    // All but the random token, and the hash that covers it.
    assert_eq!((sent.len(), sent[0], &sent[9..156]), (knock.len(), knock[0], &knock[9..156]));

    let mut host = Session::<Tally>::host(now, Hosting::new((), 0), player).unwrap();
    host.receive(now, &Datagram { address, bytes: knock });
    let (reply, cookie) =
        (host.transmit().next().expect("the hash is right").bytes, pattern(cookie));
    assert!(
        reply.len() == cookie.len()
            && reply
                .iter()
                .zip(cookie)
                .all(|(byte, shown)| shown.is_none_or(|shown| shown == *byte)),
        "{reply:02x?}"
    );
}

#[test]
fn the_replay_shown_verifies_and_is_what_this_build_writes() {
    let replay = exact(&blocks("replay-format", "hex")[0]);
    let verdict = verify::<Tally>(&replay[..]).unwrap();
    assert_matches!((verdict.outcome, verdict.last_good_tick), (Outcome::Ok, Tick(9)));
    assert_eq!(clip(Cursor::<Tally, _>::new(&replay[..]).unwrap(), None).unwrap(), replay);
}

#[test]
fn the_tutorials_code_is_the_starters() {
    let squeezed = |text: &str| text.split_whitespace().collect::<String>();
    let source = ["main", "bot", "view"]
        .map(|name| {
            squeezed(&std::fs::read_to_string(format!("docs/starter/src/{name}.rs")).unwrap())
        })
        .concat();
    let quoted = blocks("tutorial", "rust");
    assert!(quoted.len() >= 4);
    quoted.iter().for_each(|block| assert!(source.contains(&squeezed(block)), "{block}"));
}

#[test]
fn the_rules_page_has_a_file_that_plays() {
    let rules =
        <World as truestep::tools::Game>::parse_rules(&blocks("rules-files", "toml")[0]).unwrap();
    assert!(
        holdout::bots::BotMatch::new(rules, 1, 1)
            .play_until(300, |world| world.phase.is_result() && world.players[0].kills > 0)
    );
}
