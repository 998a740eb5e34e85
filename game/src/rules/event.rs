//! What a step tells the view.

use super::{Look, Upgrade};
use std::hash::{Hash, Hasher};
use truestep::view::Notice;
use truestep::{Angle, Seat, Vec2};

/// Something to show or play.
#[derive(Clone, Copy, Debug)]
pub struct Event {
    /// What happened. It alone tells one event from another across a rollback.
    pub what: Happening,
    /// Where.
    pub at: Vec2,
    /// Which way it was going, if any.
    pub heading: Angle,
}

impl Event {
    /// Whether to announce it now. What settles a round waits until it is final.
    pub fn is_due(notice: &Notice<Self>) -> bool {
        match notice.event.what {
            Happening::RoundCleared(_) | Happening::Finished { .. } => notice.is_final(),
            _ => notice.is_new(),
        }
    }
}

impl Hash for Event {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.what.hash(hasher);
    }
}

/// Something that can hurt or be hurt.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Who {
    /// The player in this seat.
    Player(Seat),
    /// The enemy with this id.
    Enemy(u32, Look),
}

/// The kinds of [`Event`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Happening {
    /// A gun was fired.
    Shot(Who),
    /// A bullet struck a wall.
    Spark {
        /// The bullet's id.
        bullet: u32,
    },
    /// Something lost health.
    Hit {
        /// Who did.
        victim: Who,
        /// The player who did it, or `None` for an enemy.
        by: Option<Seat>,
    },
    /// It lost its last.
    Died(Who),
    /// A player came into the arena, or back to life.
    Spawned(Seat),
    /// A player dashed.
    Dashed(Seat),
    /// An enemy is about to attack.
    Warned(Who),
    /// It lunged.
    Lunged(Who),
    /// A player took an upgrade.
    Upgraded(Seat, Upgrade),
    /// The countdown has this many seconds left.
    Countdown(u32),
    /// This round began.
    RoundStarted(u16),
    /// This round was survived.
    RoundCleared(u16),
    /// The match is over.
    Finished {
        /// False if every player died.
        won: bool,
    },
}

impl Happening {
    pub(super) fn at(self, at: Vec2, heading: Angle) -> Event {
        Event { what: self, at, heading }
    }

    pub(super) fn everywhere(self) -> Event {
        self.at(Vec2::ZERO, Angle::ZERO)
    }
}
