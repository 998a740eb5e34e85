//! Every number of the game, in metres and seconds, with the limits that keep a match safe to run.
//!
//! These names are stored in rules files and replays, so they never change.

mod file;
mod playable;
mod schema;

use schema::sections;
use truestep::{Fx, List, State, Vec2};

sections! {
    /// What is played. It holds for a whole match.
    pub struct Rules {
        /// Before and after a match.
        lobby: LobbyRules,
        /// The players.
        player: PlayerRules,
        /// Their weapon.
        gun: GunRules,
        /// Their dash.
        dash: DashRules,
        /// Rounds against enemies.
        rounds: RoundRules,
        /// A crowd that is kept topped up during those.
        swarm: SwarmRules,
        /// What players choose between rounds.
        upgrades: UpgradeRules,
        /// Players against each other.
        versus: VersusRules,
        /// The kinds of enemy.
        enemy: List<EnemyRules, 16>,
        /// The arenas. The first is also the lobby.
        arena: List<ArenaRules, 8>,
    }

    /// The `[lobby]` section.
    pub struct LobbyRules {
        /// Whether a match starts without anyone getting ready.
        skip: bool,
        /// The wait before each round.
        countdown_seconds: Fx = 0 to 60,
        /// How long results show, or 0 for until everyone is ready.
        result_seconds: Fx = 0 to 500,
        /// The longest pause, or 0 for no limit.
        pause_seconds: Fx = 0 to 500,
    }

    /// The `[player]` section.
    pub struct PlayerRules {
        /// Health at the start, and at most.
        health: u16 = 1 to 1000,
        /// The size of the body.
        radius: Fx = 0.1 to 2,
        /// The top speed.
        speed: Fx = 0.5 to 40,
        /// The share of the way to the wanted speed that is made up in each tick.
        easing: Fx = 0.01 to 1,
        /// How long a player cannot be hurt after a hit.
        invulnerable_seconds: Fx = 0 to 60,
        /// The time in which 1 health comes back, or 0 for never.
        heal_seconds: Fx = 0 to 500,
    }

    /// The `[gun]` section.
    pub struct GunRules {
        /// The time between shots.
        reload_seconds: Fx = 0.015 to 60,
        /// A bullet's speed.
        speed: Fx = 1 to 120,
        /// How long it flies.
        life_seconds: Fx = 0.05 to 10,
        /// Its size.
        radius: Fx = 0 to 1,
        /// The health that it takes.
        damage: u16 = 1 to 1000,
        /// Bullets in each shot.
        bullets: u16 = 1 to 15,
        /// The angle between them.
        spread_degrees: Fx = 0 to 180,
        /// How many bodies a bullet passes through.
        pierce: u16 = 0 to 50,
        /// How often it bounces off walls.
        bounces: u16 = 0 to 50,
    }

    /// The `[dash]` section.
    pub struct DashRules {
        /// How long a dash lasts, during which nothing hurts, or 0 for no dash.
        seconds: Fx = 0 to 5,
        /// Its speed.
        speed: Fx = 0 to 60,
        /// The time from one to the next.
        cooldown_seconds: Fx = 0 to 60,
    }

    /// The `[rounds]` section.
    pub struct RoundRules {
        /// The number of rounds.
        count: u16 = 0 to 100,
        /// How long enemies come in the first.
        seconds: Fx = 0 to 3600,
        /// How much longer they come in each later one.
        longer_seconds: Fx = 0 to 300,
        /// The time between two enemies in the first, or 0 for none.
        spawn_seconds: Fx = 0 to 60,
        /// How much shorter that is in each later one.
        quicker_seconds: Fx = 0 to 60,
        /// The share of more enemies for each player after the first.
        more_per_player: Fx = 0 to 10,
        /// The share of more health that enemies have in each later round.
        tougher: Fx = 0 to 2,
        /// The least distance from a new enemy to a player.
        clearance: Fx = 0 to 100,
        /// Whether a round ends when its time is up, with enemies left.
        ends_on_time: bool,
        /// The health that the living regain after a round.
        heal: u16 = 0 to 1000,
    }

    /// The `[swarm]` section.
    pub struct SwarmRules {
        /// The number of enemies that is kept alive when a round starts.
        start: u16 = 0 to 60000,
        /// How much it grows in a second.
        growth: u16 = 0 to 60000,
        /// Where it stops growing.
        most: u16 = 0 to 60000,
        /// The most that appear in a second.
        spawns: u16 = 0 to 60000,
    }

    /// The `[upgrades]` section. An upgrade at 0 is not offered.
    pub struct UpgradeRules {
        /// How long a player has to choose.
        choice_seconds: Fx = 0 to 500,
        /// More damage.
        damage: u16 = 0 to 1000,
        /// The share of more speed.
        speed: Fx = 0 to 2,
        /// The share of less time between shots.
        reload: Fx = 0 to 0.9,
        /// More bullets in a shot.
        spread: u16 = 0 to 14,
        /// More bodies passed through.
        pierce: u16 = 0 to 50,
        /// More bounces.
        ricochet: u16 = 0 to 50,
    }

    /// The `[versus]` section.
    pub struct VersusRules {
        /// The kills that win, or 0 if players cannot hurt each other.
        kills: u16 = 0 to 1000,
        /// How long the dead wait.
        respawn_seconds: Fx = 0 to 60,
    }

    /// One `[[enemy]]` section.
    pub struct EnemyRules {
        /// How it is drawn.
        look: Look,
        /// Its health.
        health: u16 = 1 to 30000,
        /// More of that for each player after the first.
        health_per_player: u16 = 0 to 4000,
        /// The size of its body.
        radius: Fx = 0.1 to 2,
        /// How fast it chases.
        speed: Fx = 0 to 15,
        /// Points for killing it.
        score: u16 = 0 to 60000,
        /// The first round in which it comes.
        first_round: u16 = 0 to 100,
        /// How often it comes, against the weights of the others.
        weight: u16 = 0 to 1000,
        /// Whether one opens the last round.
        boss: bool,
        /// How long it is harmless at first.
        grow_seconds: Fx = 0 to 60,
        /// It comes no nearer than this.
        standoff: Fx = 0 to 100,
        /// It attacks from within this distance.
        range: Fx = 0 to 100,
        /// How long it warns first.
        warn_seconds: Fx = 0 to 60,
        /// The time from one attack to the next.
        cooldown_seconds: Fx = 0 to 500,
        /// The health that its lunge or shot takes.
        damage: u16 = 0 to 1000,
        /// The speed at which a lunge starts. It falls evenly to 0.
        lunge_speed: Fx = 0 to 60,
        /// How long that takes, or 0 if it does not lunge.
        lunge_seconds: Fx = 0 to 10,
        /// Shots fired at the end of an attack.
        shots: u16 = 0 to 64,
        /// Their speed.
        shot_speed: Fx = 0 to 120,
        /// Their size.
        shot_radius: Fx = 0 to 1,
        /// The angle between them.
        shot_spread_degrees: Fx = 0 to 180,
        /// How many enemies it leaves when it dies.
        splits: u16 = 0 to 8,
        /// Their kind, by its place in the file, counted from 1.
        splits_into: u16 = 0 to 16,
    }

    /// One `[[arena]]` section. Its middle is at 0, 0, and y points down.
    pub struct ArenaRules {
        /// The first round that is played in it.
        first_round: u16 = 0 to 100,
        /// Its width and height.
        size: Vec2 = 10 to 2000,
        /// What stands in it.
        pillars: List<Pillar, 32>,
    }

    /// A box that stops bodies and bullets.
    pub struct Pillar {
        /// Its middle.
        at: Vec2 = -1000 to 1000,
        /// Its width and height.
        size: Vec2 = 0.5 to 2000,
    }
}

/// An enemy's shape and colour.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, State)]
pub enum Look {
    /// An arrowhead.
    Lunger,
    /// A ring with a barrel.
    Spitter,
    /// Three cells that hang together.
    Splitter,
    /// A small dart.
    Mite,
    /// A toothed wheel.
    Boss,
}

impl schema::Setting for Look {
    fn from_toml(value: &schema::Value<'_>) -> Result<Self, schema::Misread> {
        let word =
            value.get_ref().as_str().ok_or_else(|| schema::expected(value, "a word in quotes"))?;
        let index =
            schema::choose(word, value.span(), &["lunger", "spitter", "splitter", "mite", "boss"])?;
        Ok([Self::Lunger, Self::Spitter, Self::Splitter, Self::Mite, Self::Boss][index])
    }
}

impl Rules {
    /// Whether players fight each other.
    pub fn is_versus(&self) -> bool {
        self.versus.kills > 0
    }
}
