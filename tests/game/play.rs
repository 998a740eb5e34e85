//! The rules of play, a story each.

use crate::rules;
use holdout::bots::BotMatch;
use holdout::rules::{
    Action, Aim, Enemy, Happening, Heading, Input, Phase, Player, Rules, Upgrade, Who, World,
};
use truestep::{Angle, Entry, Fx, Seat, Stepper, Vec2, fx, vec2};

const LUNGER: u8 = 0;
const SPITTER: u8 = 1;
const SPLITTER: u8 = 2;

/// A match whose entries are set by hand, and stay until they are set again.
struct Table {
    game: Stepper<World>,
    entries: [Entry<Input>; 8],
    heard: Vec<Happening>,
}

impl Table {
    fn lobby(rules: Rules, players: usize) -> Self {
        let mut table =
            Self { game: Stepper::new(rules, 1), entries: [Entry::Empty; 8], heard: Vec::new() };
        (0..players).for_each(|seat| table.join(seat));
        table
    }

    /// In round 1, with no enemies but those that the story adds, and the first player in the middle.
    fn fight(mut rules: Rules, players: usize) -> Self {
        (rules.lobby.skip, rules.rounds.spawn_seconds) = (true, Fx::ZERO);
        let mut table = Self::lobby(rules, players);
        table.wait_for(Phase::Fight);
        table.game.state.players.iter_mut().for_each(|player| player.invulnerable_ticks = 0);
        table.player(0).position = Vec2::ZERO;
        table
    }

    fn join(&mut self, seat: usize) {
        self.entries[seat] = Entry::Joined;
        self.run(1);
        self.entries[seat] = Entry::Input(Input::default());
    }

    fn run(&mut self, ticks: u32) {
        (0..ticks).for_each(|_| {
            self.heard.extend(self.game.step(&self.entries).iter().map(|event| event.what))
        });
    }

    fn hold(&mut self, seat: usize, input: Input, ticks: u32) {
        self.entries[seat] = Entry::Input(input);
        self.run(ticks);
        self.entries[seat] = Entry::Input(Input::default());
        self.run(1);
    }

    /// Returns the ticks that it took.
    #[track_caller]
    fn wait_for(&mut self, phase: Phase) -> u32 {
        (0..5000)
            .find(|_| self.game.state.phase == phase || (self.run(1), false).1)
            .expect("the phase comes")
    }

    fn player(&mut self, seat: usize) -> &mut Player {
        &mut self.game.state.players[seat]
    }

    /// An enemy that stays where it is for this many ticks.
    fn add(&mut self, kind: u8, position: Vec2, timer: u16) {
        let (id, health) =
            (self.game.state.enemies.len() as u32, self.game.rules.enemy[usize::from(kind)].health);
        self.game.state.enemies.push(Enemy {
            id,
            kind,
            position,
            heading: Heading(0),
            health,
            action: Action::Grow,
            timer,
        });
    }

    fn count(&self, matches: impl Fn(&Happening) -> bool) -> usize {
        self.heard.iter().filter(|what| matches(what)).count()
    }
}

const IDLE: Input = Input {
    move_x: 0,
    move_y: 0,
    aim: Aim(0),
    fire: false,
    dash: false,
    ready: false,
    pause: false,
};
const FIRE: Input = Input { fire: true, ..IDLE };
const READY: Input = Input { ready: true, ..IDLE };
const PAUSE: Input = Input { pause: true, ..IDLE };

#[test]
fn a_match_starts_when_all_are_ready_or_the_last_unready_one_leaves() {
    let mut table = Table::lobby(rules("coop"), 3);
    (0..2).for_each(|seat| table.hold(seat, READY, 30));
    table.run(600);
    assert_eq!((table.game.state.phase, table.game.state.readiness()), (Phase::Lobby, (2, 3)));
    table.entries[2] = Entry::Empty;
    assert_eq!(table.wait_for(Phase::Fight), 181);
}

#[test]
fn no_input_moves_faster_than_the_top_speed_and_walls_are_slid_along() {
    for (move_x, move_y) in [(16, 0), (16, 16), (-128, 127)] {
        let mut table = Table::fight(rules("coop"), 1);
        table.entries[0] = Entry::Input(Input { move_x, move_y, ..IDLE });
        table.run(45);
        assert!((table.player(0).velocity.length() - fx!(6.25)).abs() < fx!(0.001));
    }
    let mut table = Table::fight(rules("coop"), 1);
    table.hold(0, Input { move_x: 8, move_y: 16, ..IDLE }, 400);
    assert_eq!(table.player(0).position, vec2!(13.6, 7.6));
}

#[test]
fn one_press_is_one_bullet_and_holding_fires_four_a_second() {
    for (ticks, shots) in [(1, 1), (15, 1), (16, 2), (600, 40)] {
        let mut table = Table::lobby(rules("coop"), 1);
        table.hold(0, FIRE, ticks);
        assert_eq!(table.count(|what| matches!(what, Happening::Shot(_))), shots);
    }
}

#[test]
fn a_bullet_is_spent_on_the_first_thing_on_its_path_and_never_on_a_friend() {
    for hundredths in 0..63 {
        let mut table = Table::fight(rules("coop"), 2);
        table.player(1).position = vec2!(2, 0);
        // Grazed, so that no tick ends inside it.
        table.add(LUNGER, vec2!(7, 0), 999);
        table.add(LUNGER, Vec2::new(fx!(5) + Fx::ratio(hundredths, 100), fx!(0.49)), 999);
        table.hold(0, FIRE, 1);
        table.run(30);
        assert_eq!(
            (&table.game.state.enemies.health[..], table.game.state.players[1].health),
            (&[2, 1][..], 5)
        );
    }
}

#[test]
fn spread_pierce_and_ricochet_do_what_they_say() {
    let shoot = |upgrade: fn(&mut Player), places: &[Vec2]| {
        let mut table = Table::fight(rules("coop"), 1);
        upgrade(table.player(0));
        places.iter().for_each(|&place| table.add(LUNGER, place, 999));
        table.hold(0, FIRE, 1);
        table.run(100);
        table.game.state.enemies.health.to_vec()
    };
    assert_eq!(
        shoot(|it| it.upgrades.pierce = 1, &[vec2!(3, 0), vec2!(5, 0), vec2!(7, 0)]),
        [1, 1, 2]
    );
    assert_eq!(
        shoot(
            |it| it.upgrades.spread = 2,
            &[vec2!(10, 1.2), vec2!(10, 0), vec2!(10, -1.2), vec2!(10, 2.4)]
        ),
        [1, 1, 1, 2]
    );
    assert_eq!(
        [shoot(|it| it.upgrades.ricochet = 1, &[vec2!(-5, 0)]), shoot(|_| {}, &[vec2!(-5, 0)])],
        [[1], [2]]
    );
}

#[test]
fn a_lunger_warns_for_half_a_second_then_lunges_eight_metres_and_hurts_once() {
    for is_dodged in [false, true] {
        let mut table = Table::fight(rules("coop"), 1);
        table.add(LUNGER, vec2!(5, 0), 1);
        while table.game.state.enemies.action[0] != Action::Warn {
            table.run(1);
        }
        let start = table.game.state.enemies.position[0];
        table.hold(0, Input { move_y: 16 * i8::from(is_dodged), ..IDLE }, 28);
        assert_eq!((table.game.state.enemies.action[0], table.player(0).health), (Action::Warn, 5));
        table.run(41);
        assert!((start.x - table.game.state.enemies.position[0].x - fx!(8)).abs() < fx!(0.3));
        // Touching hurts nobody while it cools down.
        table.run(200);
        assert_eq!(table.player(0).health, 4 + u16::from(is_dodged));
    }
}

#[test]
fn a_chaser_walks_round_a_pillar_and_a_spitter_shoots_from_afar() {
    for (kind, start) in [(LUNGER, vec2!(13, 3.5)), (SPITTER, vec2!(13, 3.5))] {
        let mut table = Table::fight(rules("coop"), 1);
        table.player(0).position = vec2!(3, 3.5);
        table.add(kind, start, 1);
        table.run(500);
        assert!(table.game.state.players[0].health < 5, "{:?}", table.game.state.enemies);
        assert_eq!(
            table.count(|what| matches!(what, Happening::Shot(Who::Enemy(..)))) > 0,
            kind == SPITTER
        );
    }
}

#[test]
fn a_death_counts_once_and_a_splitter_leaves_three() {
    let mut table = Table::fight(rules("coop"), 2);
    table.player(1).position = Vec2::ZERO;
    table.add(SPLITTER, vec2!(1, 0), 999);
    table.game.state.enemies.health[0] = 1;
    table.entries[..2].fill(Entry::Input(FIRE));
    table.run(1);
    assert_eq!(
        (table.player(0).kills + table.player(1).kills, &table.game.state.enemies.kind[..]),
        (1, &[3; 3][..])
    );
}

#[test]
fn a_dash_is_quick_and_nothing_hurts_during_it() {
    let mut table = Table::fight(rules("coop"), 1);
    table.add(LUNGER, vec2!(2, 0), 30);
    (table.game.state.enemies.action[0], table.game.state.enemies.heading[0]) =
        (Action::Lunge, Angle::HALF_TURN.into());
    table.hold(0, Input { dash: true, ..IDLE }, 60);
    assert_eq!(
        (table.player(0).health, table.count(|what| matches!(what, Happening::Dashed(_)))),
        (5, 1)
    );
    assert!(table.player(0).position.x > fx!(3));
}

#[test]
fn after_a_round_the_dead_return_and_each_player_gets_one_upgrade() {
    let mut table = Table::fight(rules("coop"), 2);
    (table.player(1).health, table.player(1).upgrades.damage) = (0, 7);
    assert_eq!(table.wait_for(Phase::Upgrade), 600);
    assert_eq!((table.player(1).health, table.player(1).upgrades.damage), (1, 7));
    let offers = table.player(0).offers.map(Option::unwrap);
    table.player(0).position = vec2!(2, 0);
    table.run(60);
    table.hold(0, FIRE, 60);
    assert_eq!(
        Upgrade::ALL.map(|it| table.player(0).upgrades.count(it)),
        Upgrade::ALL.map(|it| u8::from(it == offers[2]))
    );
    assert!(table.player(1).is_choosing());
    assert_eq!(table.wait_for(Phase::Countdown), 900 - 121);
    assert_eq!(
        (
            table.count(|what| matches!(what, Happening::Upgraded(Seat(1), _))),
            table.game.state.round
        ),
        (1, 2)
    );
}

#[test]
fn a_wipe_leads_to_the_results_and_back_to_the_lobby() {
    let mut table = Table::fight(rules("coop"), 1);
    (table.player(0).health, table.player(0).score) = (0, 50);
    table.wait_for(Phase::Lost);
    assert_eq!((table.player(0).score, table.wait_for(Phase::Lobby)), (50, 1200));
    assert_eq!((table.player(0).score, table.player(0).health, table.game.state.round), (0, 5, 0));
}

#[test]
fn rejoining_heals_nobody_in_any_seat() {
    for seat in [1, 5] {
        let mut table = Table::fight(rules("coop"), 2);
        table.player(1).health = 2;
        table.entries[1] = Entry::Empty;
        table.run(5);
        [seat, 6].into_iter().for_each(|seat| table.join(seat));
        assert_eq!([table.player(seat).health, table.player(6).health], [2, 5]);
    }
}

#[test]
fn a_pause_ends_when_its_owner_resumes_or_leaves_or_after_a_minute() {
    type Ending = fn(&mut Table);
    let endings: [Ending; 3] =
        [|it| it.hold(1, PAUSE, 1), |it| it.entries[1] = Entry::Empty, |it| it.run(3600)];
    for ending in endings {
        let mut table = Table::fight(rules("coop"), 2);
        table.hold(1, PAUSE, 10);
        let clock = table.game.state.clock;
        table.hold(0, PAUSE, 10);
        assert_eq!((table.game.state.paused_by, table.game.state.clock), (Some(Seat(1)), clock));
        ending(&mut table);
        table.run(1);
        assert!(table.game.state.paused_by.is_none() && table.game.state.clock > clock);
    }
}

#[test]
fn a_player_who_is_away_keeps_everything_and_is_left_alone() {
    let mut table = Table::fight(rules("coop"), 2);
    (table.entries[0], table.player(1).position, table.player(1).invulnerable_ticks) =
        (Entry::Away, vec2!(-12, 0), 999);
    table.add(LUNGER, vec2!(2, 0), 90);
    let before = *table.player(0);
    table.run(500);
    assert_eq!(Player { away_ticks: 0, ..*table.player(0) }, before);
}

#[test]
fn in_versus_players_hurt_each_other_respawn_after_two_seconds_and_win_at_fifteen() {
    let mut table = Table::fight(rules("versus"), 2);
    for kills in [1, 15] {
        *table.player(1) =
            Player { position: vec2!(1, 0), health: 1, invulnerable_ticks: 0, ..*table.player(1) };
        table.player(0).kills = kills - 1;
        table.hold(0, FIRE, 1);
        table.run(118);
        assert_eq!((table.player(0).kills, table.player(1).health), (kills, 0));
        table.run(1);
        assert_eq!(
            (table.player(1).health, table.game.state.phase),
            if kills == 1 { (5, Phase::Fight) } else { (0, Phase::Won) }
        );
    }
}

#[test]
fn enemies_never_appear_on_a_player_and_four_bots_win_some_matches_and_finish_all() {
    let wins = (0..16).filter(|&seed| {
        let mut bots = BotMatch::new(rules("coop"), 4, seed);
        let is_over = bots.play_until(600, |world| {
            let newest = world.enemies.iter().filter(|enemy| {
                enemy.id == world.enemies_spawned
                    && (enemy.action, enemy.timer, enemy.kind) == (Action::Grow, 24, LUNGER)
            });
            assert!(newest.into_iter().all(|enemy| {
                world.fighters().all(|(_, it)| !it.position.is_within(fx!(4), enemy.position))
            }));
            world.phase.is_result()
        });
        assert!(is_over);
        bots.game.state.phase == Phase::Won
    });
    assert!((3..=13).contains(&wins.count()));
}

#[test]
fn the_horde_is_two_thousand_strong_within_ten_seconds() {
    let mut bots = BotMatch::new(rules("horde"), 4, 1);
    assert!(bots.play_until(10, |world| world.enemies.len() >= 2000));
}
