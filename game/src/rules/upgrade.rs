//! Choosing an upgrade between rounds, by shooting it.

use super::hitbox::Hitbox;
use super::time::ticks;
use super::{Arena, Context, Happening, Phase, Player, UpgradeRules, World};
use truestep::collision::Circle;
use truestep::{Angle, Fx, List, Seat, State, Vec2, fx};

/// Pickups cannot be hit at first, so that a trigger still held from the round takes none.
pub const PICKUP_GROW_SECONDS: Fx = fx!(1);

/// What can be chosen. They stack.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, State)]
pub enum Upgrade {
    /// Bullets take more health.
    Damage,
    /// The player moves faster.
    Speed,
    /// There is less time between shots.
    Reload,
    /// A shot has more bullets.
    Spread,
    /// Bullets pass through bodies.
    Pierce,
    /// Bullets bounce off walls.
    Ricochet,
}

impl Upgrade {
    /// Every upgrade.
    pub const ALL: [Self; 6] =
        [Self::Damage, Self::Speed, Self::Reload, Self::Spread, Self::Pierce, Self::Ricochet];

    fn is_offered(self, rules: &UpgradeRules) -> bool {
        match self {
            Self::Damage => rules.damage > 0,
            Self::Speed => rules.speed > Fx::ZERO,
            Self::Reload => rules.reload > Fx::ZERO,
            Self::Spread => rules.spread > 0,
            Self::Pierce => rules.pierce > 0,
            Self::Ricochet => rules.ricochet > 0,
        }
    }
}

/// How often a player has taken each [`Upgrade`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, State)]
#[expect(missing_docs, reason = "each is named after its upgrade")]
pub struct Upgrades {
    pub damage: u8,
    pub speed: u8,
    pub reload: u8,
    pub spread: u8,
    pub pierce: u8,
    pub ricochet: u8,
}

impl Upgrades {
    /// How often one was taken.
    pub fn count(mut self, upgrade: Upgrade) -> u8 {
        *self.count_mut(upgrade)
    }

    fn count_mut(&mut self, upgrade: Upgrade) -> &mut u8 {
        match upgrade {
            Upgrade::Damage => &mut self.damage,
            Upgrade::Speed => &mut self.speed,
            Upgrade::Reload => &mut self.reload,
            Upgrade::Spread => &mut self.spread,
            Upgrade::Pierce => &mut self.pierce,
            Upgrade::Ricochet => &mut self.ricochet,
        }
    }
}

impl Player {
    /// Their own pickups, which only they see and hit.
    pub fn pickups(&self, arena: &Arena) -> impl Iterator<Item = (Upgrade, Circle)> {
        self.offers.into_iter().zip(-1..).filter_map(|(offer, place)| {
            let body = Circle::new(Vec2::new(fx!(3.5) * place, Fx::ZERO), fx!(0.7));
            offer.map(|upgrade| (upgrade, Circle { centre: arena.slide(body, Vec2::ZERO), ..body }))
        })
    }

    /// Whether they have yet to choose.
    pub fn is_choosing(&self) -> bool {
        self.offers.iter().any(Option::is_some)
    }
}

impl World {
    pub(super) fn offer_upgrades(&mut self, rules: &UpgradeRules) {
        for seat in Self::seats() {
            let mut rng = self.rng_for(1 << 32 | u64::from(self.round) << 8 | u64::from(seat.0));
            let player = &mut self.players[seat.index()];
            let mut left: List<_, 6> = Upgrade::ALL
                .into_iter()
                .filter(|upgrade| upgrade.is_offered(rules) && player.is_here())
                .collect();
            player.offers =
                player.offers.map(|_| left.swap_pop(rng.below(left.len() as u32) as usize));
        }
    }

    /// Says whether a bullet was spent on one of its owner's pickups.
    pub(super) fn take_pickup(&mut self, hitbox: &Hitbox, context: &mut Context<'_>) -> bool {
        let is_open =
            self.phase == Phase::Upgrade && self.phase_ticks >= ticks(PICKUP_GROW_SECONDS);
        let Some(seat) = hitbox.owner.filter(|_| is_open) else { return false };
        let pickups = self.players[seat.index()].pickups(&context.arena);
        let hits = pickups.filter_map(|(upgrade, body)| {
            Some((hitbox.path.against_circle(body)?.time, upgrade, body.centre))
        });
        hits.min_by_key(|(time, ..)| *time)
            .map(|(_, upgrade, at)| self.grant(seat, upgrade, at, context))
            .is_some()
    }

    /// Chooses for those who have not.
    pub(super) fn close_offers(&mut self, context: &mut Context<'_>) {
        for seat in Self::seats() {
            if let Player { offers: [Some(upgrade), ..], position, .. } = self.players[seat.index()]
            {
                self.grant(seat, upgrade, position, context);
            }
        }
    }

    fn grant(&mut self, seat: Seat, upgrade: Upgrade, at: Vec2, context: &mut Context<'_>) {
        let player = &mut self.players[seat.index()];
        let count = player.upgrades.count_mut(upgrade);
        (*count, player.offers) = (count.saturating_add(1), [None; 3]);
        context.events.push(Happening::Upgraded(seat, upgrade).at(at, Angle::ZERO));
    }
}
