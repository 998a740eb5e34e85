//! Rules files as people write them.

use holdout::bots::BotMatch;
use holdout::rules::{Rules, World};
use truestep::tools::Game;
use truestep::{Rng, fx};

const COOP: &str = World::RULE_SETS[0].1;

/// The error for `coop` with one line changed, and that line's number.
fn refusal(old: &str, new: &str) -> (String, usize) {
    let line = COOP[..COOP.find(old).unwrap()].matches('\n').count() + 1;
    (Rules::parse(&COOP.replacen(old, new, 1)).unwrap_err(), line)
}

#[test]
fn a_mistake_is_refused_with_its_line_and_the_fix() {
    for (old, new, advice) in [
        ("speed = 6.25", "sped = 6.25", "`sped` is not known here. Did you mean `speed`?"),
        ("[dash]", "[dahs]", "Did you mean `dash`?"),
        ("speed = 6.25", "speed = 625", "`player.speed` must be from 0.5 to 40"),
        ("speed = 6.25", "speed = 1e99", "`player.speed` must be from 0.5 to 40"),
        ("speed = 6.25", "speed = nan", "`player.speed` must be from 0.5 to 40"),
        ("speed = 6.25", "speed = \"6.25\"", "a decimal number, without quotes"),
        ("health = 5", "health\u{a0}= 5", "no-break"),
        ("health = 9", "health = -9", "`enemy.health` must be from 1 to 30000"),
        ("health = 5", "health = 5.5", "a whole number"),
        ("look = \"mite\"", "look = \"might\"", "Use one of: lunger"),
        ("splits_into = 4", "splits_into = 3", "further down"),
        (
            "[player]\nhealth = 5",
            "[player]",
            "`player.health` is missing. It must be from 1 to 1000",
        ),
        ("size = [7, 1]", "size = [7]", "two numbers"),
        ("count = 10", "count = 0", "`versus.kills`"),
    ] {
        let (error, line) = refusal(old, new);
        assert!(error.starts_with(&format!("line {line}: ")) && error.contains(advice), "{error}");
    }
    assert!(Rules::parse("").unwrap_err().contains("is missing"));
}

/// The manual's example, with each of these texts replaced.
fn example(changes: &[(&str, &str)]) -> String {
    let text = crate::formats::blocks("rules-files", "toml").remove(0);
    changes.iter().fold(text, |text, (old, new)| {
        assert!(text.contains(old), "{old}");
        text.replacen(old, new, 1)
    })
}

const NO_WEIGHT: (&str, &str) = ("weight = 1\n", "");
const NO_SECONDS: (&str, &str) = ("\nseconds = 30", "");
const NO_TRICKLE: (&str, &str) = ("spawn_seconds = 0.5", "");
const BOSS: (&str, &str) = ("range = 3", "range = 3\nboss = true");
const PILLAR: &str = "{ at = [0, -5], size = [8, 1] }";

#[test]
fn a_new_match_is_refused_on_rules_that_leave_nothing_to_play_and_their_replays_are_not() {
    let halves = "{ at = [-5.3, 0], size = [10, 20] }, { at = [5.3, 0], size = [10, 20] }";
    for (changes, advice) in [
        (&[NO_WEIGHT][..], "`enemy.weight` is missing. It must be above 0"),
        (&[NO_SECONDS], "`rounds.seconds` is missing. It must be above 0"),
        (&[NO_SECONDS, BOSS, ("count = 1", "count = 1\nends_on_time = true")], "`rounds.seconds`"),
        (&[NO_TRICKLE], "`rounds.spawn_seconds` is missing"),
        (&[("spawn_seconds = 0.5", "spawn_seconds = 31")], "below `rounds.seconds`"),
        (&[("weight = 1", "weight = 1\nfirst_round = 2")], "`enemy.first_round` must be at most"),
        (&[NO_TRICKLE, ("[gun]", "[swarm]\nstart = 9\nmost = 9\n[gun]")], "`swarm.spawns`"),
        (&[(PILLAR, "{ at = [0, 0], size = [20, 20] }")], "`arena.pillars` must leave"),
        (&[(PILLAR, halves)], "`arena.pillars` must leave"),
    ] {
        let error = World::parse_rules(&example(changes)).unwrap_err();
        assert!(error.starts_with("line ") && error.contains(advice), "{error}");
        assert_eq!(Rules::parse(&example(changes)).unwrap().validate(), Ok(()));
    }
}

#[test]
fn odd_rules_under_which_an_enemy_comes_are_played() {
    for changes in [
        &[NO_WEIGHT, NO_SECONDS, NO_TRICKLE, BOSS][..],
        &[NO_SECONDS, ("count = 1", "count = 2\nlonger_seconds = 5")],
        &[("count = 1", "count = 2"), ("weight = 1", "weight = 1\nfirst_round = 2")],
        &[NO_TRICKLE, ("[gun]", "[swarm]\ngrowth = 1\nmost = 9\nspawns = 1\n[gun]")],
        &[(PILLAR, "{ at = [0, 0], size = [18, 18] }")],
    ] {
        let rules = World::parse_rules(&example(changes)).unwrap();
        assert!(BotMatch::new(rules, 1, 1).play_until(60, |world| !world.enemies.is_empty()));
    }
}

#[test]
fn a_file_as_an_editor_saves_it_reads_as_a_clean_one() {
    let clean = Rules::parse(COOP).unwrap();
    let untidy = COOP
        .replace(" = ", "\t=\t")
        .replace("\t5\n", "\t5.0\n")
        .replace("[gun]", "[Gun]")
        .replace("\"boss\"", "' BOSS'")
        .replace('\n', "  \r\n");
    assert_eq!(Rules::parse(&format!("\u{feff}{untidy}")), Ok(clean.clone()));
    assert_eq!((clean.player.speed, clean.rounds.quicker_seconds), (fx!(6.25), fx!(0.15)));
    // Just either side of halfway between two steps, where a float would see one number.
    let speed =
        |digits| Rules::parse(&COOP.replace("6.25", digits)).unwrap().player.speed.to_bits();
    assert_eq!(
        [speed("1.0000076293945312499999"), speed("1.0000076293945312500001")],
        [65_536, 65_537]
    );
}

#[test]
fn whatever_is_accepted_can_be_played() {
    const EXTREMES: [&str; 14] = [
        "0", "0.015", "0.1", "1", "2", "8", "15", "50", "60", "120", "500", "1000", "2000", "30000",
    ];
    let mut rng = Rng::new(1);
    for round in 0..60 {
        let mut lines: Vec<String> = World::RULE_SETS[round % 3]
            .1
            .replace("10000", "300")
            .lines()
            .map(str::to_owned)
            .collect();
        for _ in 0..300 {
            let (index, mut changed) = (rng.below(lines.len() as u32) as usize, lines.clone());
            let Some((key, _)) = lines[index].split_once(" = ").filter(|(key, _)| *key != "most")
            else {
                continue;
            };
            let [x, y] = [(); 2].map(|()| EXTREMES[rng.below(14) as usize]);
            changed[index] =
                if key == "size" { format!("size = [{x}, {y}]") } else { format!("{key} = {x}") };
            lines = if Rules::parse(&changed.join("\n")).is_ok() { changed } else { lines };
        }
        let mut rules = Rules::parse(&lines.join("\n")).unwrap();
        (rules.lobby.skip, rules.lobby.countdown_seconds) = (true, fx!(0));
        let mut bots = BotMatch::new(rules, 3, 1);
        bots.play_until(6, |_| false);
        assert_eq!(truestep::Simulation::validate(&bots.game.state, &bots.game.rules), Ok(()));
    }
}
