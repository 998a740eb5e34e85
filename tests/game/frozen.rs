//! What users have stored: the replays in `replays/`, and the rules files in `stored/`.
//! Neither is ever changed.

use holdout::rules::{Happening, Upgrade, Who, World};
use std::assert_matches;
use std::collections::BTreeSet;
use truestep::replay::{Cursor, Ending, Item, Opening, Outcome, Reader, Writer, verify};
use truestep::session::sync_test;
use truestep::tools::Game;
use truestep::{Mode, Turn};

#[test]
fn they_verify_are_all_built_in_and_cover_every_rule_set_mode_enemy_and_upgrade() {
    let stored = std::fs::read_dir("replays")
        .unwrap()
        .filter(|entry| entry.as_ref().unwrap().path().extension().unwrap() == "replay");
    assert_eq!(stored.count(), World::REPLAYS.len());
    let mut seen = BTreeSet::new();
    for &(name, bytes) in World::REPLAYS {
        let mut cursor = Cursor::<World, _>::new(bytes).unwrap();
        seen.insert(format!(
            "{} {}",
            cursor.reader().header().title,
            cursor.reader().header().mode
        ));
        while let Some(events) = cursor.advance().unwrap() {
            seen.extend(events.iter().filter_map(|event| match event.what {
                Happening::Died(Who::Enemy(_, look)) => Some(format!("{look:?}")),
                Happening::Upgraded(_, upgrade) => Some(format!("{upgrade:?}")),
                Happening::RoundStarted(10) => Some("Last".to_owned()),
                Happening::Dashed(_) => Some("Dash".to_owned()),
                _ => None,
            }));
            assert!(cursor.agrees(), "{name} diverges at tick {}", cursor.tick());
        }
    }
    let matches = World::RULE_SETS
        .iter()
        .flat_map(|(name, _)| Mode::ALL.map(|mode| format!("{name} {mode}")));
    let things =
        ["Lunger", "Spitter", "Splitter", "Mite", "Boss", "Last", "Dash"].map(str::to_owned);
    assert_eq!(
        seen,
        matches.chain(things).chain(Upgrade::ALL.map(|it| format!("{it:?}"))).collect()
    );
}

#[test]
fn they_hold_every_kind_of_record() {
    let (mut gaps, mut edits, mut forks) = (0, 0, 0);
    for &(_, bytes) in World::REPLAYS {
        let mut reader = Reader::<World, _>::new(bytes).unwrap();
        while let Some(item) = reader.next_item().unwrap() {
            gaps += u32::from(matches!(item, Item::Segment { opening: Opening::Gap, .. }));
            edits += u32::from(matches!(item, Item::Tick(tick) if tick.edit.is_some()));
        }
        forks += u32::from(matches!(reader.ending(), Some(Ending::Forked(_))));
    }
    assert!(gaps > 0 && edits > 0 && forks > 0);
}

#[test]
fn stored_rules_files_mean_what_they_did_when_the_replays_were_recorded() {
    for &(_, bytes) in World::REPLAYS {
        let reader = Reader::<World, _>::new(bytes).unwrap();
        let path = format!("tests/game/stored/{}.toml", reader.header().title);
        assert_eq!(crate::rules(&path), *reader.rules(), "{path}");
    }
}

#[test]
fn a_changed_rule_would_be_noticed() {
    let mut reader = Reader::<World, _>::new(World::REPLAYS[0].1).unwrap();
    let mut rules = reader.rules().clone();
    rules.player.speed += truestep::fx!(0.001);
    let mut writer = Writer::new(reader.header(), &rules);
    std::iter::from_fn(|| reader.next_item().unwrap()).for_each(|item| writer.item(&item));
    assert_matches!(
        verify::<World>(&writer.take_bytes()[..]).unwrap().outcome,
        Outcome::Diverged(_)
    );
}

#[test]
fn the_sync_test_passes_on_every_rule_set() {
    for (name, _) in World::RULE_SETS {
        // Quick rounds, to reach every enemy, upgrade and arena.
        let mut rules = crate::rules(name);
        (rules.lobby.skip, rules.lobby.countdown_seconds, rules.player.health, rules.swarm.most) =
            (true, truestep::fx!(0), 1000, rules.swarm.most / 50);
        (rules.rounds.seconds, rules.rounds.longer_seconds) = (truestep::fx!(2), truestep::fx!(0));
        let (mut bots, mut last_round) = ([0, 1, 2, 3, 4, 5, 6, 7].map(World::bot), 0);
        let mut controller = |turn: &Turn<'_, World>| {
            last_round = turn.state.round.max(last_round);
            bots[turn.player].input(turn)
        };
        assert_eq!(
            sync_test::<World>(
                &rules,
                1,
                if *name == "coop" { 4000 } else { 400 },
                &mut controller
            ),
            Ok(()),
            "{name}"
        );
        assert_eq!(last_round, rules.rounds.count.max(1));
    }
}
