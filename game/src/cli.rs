//! What the engine's command line needs to know of Holdout.

use crate::bots::Bot;
use crate::rules::{Event, Happening, Rules, Who, World};
use truestep::tools::Game;
use truestep::{Controller, Fx};

macro_rules! replays {
    ($($name:literal),*) => { &[$(($name, include_bytes!(concat!("../../replays/", $name, ".replay")))),*] };
}

impl Game for World {
    const ABOUT: &str =
        "A top-down arena shooter for 1 to 8 players. With no command, it opens the menu";
    const RULE_SETS: &[(&str, &str)] = &[
        ("coop", include_str!("../rules/coop.toml")),
        ("horde", include_str!("../rules/horde.toml")),
        ("versus", include_str!("../rules/versus.toml")),
    ];
    /// The first plays behind the menu.
    const REPLAYS: &[(&str, &[u8])] = replays!(
        "coop-server",
        "coop-server-windows",
        "coop-server-gap",
        "coop-server-fork",
        "coop-rollback",
        "coop-lockstep",
        "horde-server",
        "horde-rollback",
        "horde-lockstep",
        "versus-server",
        "versus-rollback",
        "versus-lockstep"
    );

    fn parse_rules(text: &str) -> Result<Rules, String> {
        Rules::parse_playable(text)
    }

    /// Nobody else is waited for, and nobody waits.
    fn adapt_for_offline(rules: &mut Rules) {
        (rules.lobby.skip, rules.lobby.pause_seconds, rules.lobby.result_seconds) =
            (true, Fx::ZERO, Fx::ZERO);
    }

    fn bot(seed: u64) -> Box<dyn Controller<Self>> {
        Box::new(Bot::new(seed))
    }

    fn is_mark(event: &Event) -> bool {
        matches!(
            event.what,
            Happening::RoundStarted(_)
                | Happening::Died(Who::Player(_))
                | Happening::Finished { .. }
        )
    }

    #[cfg(feature = "net")]
    fn player_name() -> truestep::Name {
        let (settings, problem) = crate::settings::Store::open();
        problem.inspect(|problem| tracing::warn!("{problem}"));
        settings.current.name
    }

    #[cfg(feature = "net")]
    fn messages() -> truestep::session::Catalog {
        crate::chat::catalog()
    }
}
