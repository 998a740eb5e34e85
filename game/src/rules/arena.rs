//! The floor, its walls and its pillars.

use super::{ArenaRules, Pillar, Rules};
use truestep::collision::{Aabb, Circle, Hit, Sweep, slide};
use truestep::{Angle, Fx, List, Seat, Vec2, fx};

impl Rules {
    /// The arena of a round. The lobby is round 0.
    pub fn arena_in(&self, round: u16) -> &ArenaRules {
        self.arena
            .iter()
            .rfind(|arena| arena.first_round <= round && round > 0)
            .unwrap_or(&self.arena[0])
    }
}

/// An arena as boxes.
#[derive(Clone, Debug)]
pub struct Arena {
    /// Where bodies may be.
    pub floor: Aabb,
    /// What stands on it.
    pub pillars: List<Aabb, 32>,
}

impl Arena {
    /// The arena of a round.
    pub fn new(rules: &Rules, round: u16) -> Self {
        let ArenaRules { size, pillars, .. } = rules.arena_in(round);
        // Halved by bits: a division costs more than the rest of this, on every tick.
        let half = |size: Vec2| {
            Vec2::new(Fx::from_bits(size.x.to_bits() / 2), Fx::from_bits(size.y.to_bits() / 2))
        };
        let pillars =
            pillars.iter().map(|&Pillar { at, size }| Aabb::around(at, half(size))).collect();
        Self { floor: Aabb::around(Vec2::ZERO, half(*size)), pillars }
    }

    /// Where a body ends up after trying to move.
    pub fn slide(&self, body: Circle, motion: Vec2) -> Vec2 {
        self.floor.grown(-body.radius).nearest(slide(body, motion, &self.pillars))
    }

    /// The first pillar on a path.
    pub fn first_pillar(&self, path: Sweep) -> Option<(Hit, Aabb)> {
        let bounds = path.bounds();
        let near = self.pillars.iter().filter(|pillar| pillar.touches(bounds));
        near.filter_map(|&pillar| Some((path.against_box(pillar)?, pillar)))
            .min_by_key(|(hit, _)| hit.time)
    }

    /// The first pillar or outer wall on a path.
    pub fn first_wall(&self, path: Sweep) -> Option<Hit> {
        let (start, end) = (path.body.centre, path.at(Fx::ONE));
        let excess = end - self.floor.grown(-path.body.radius).nearest(end);
        let leave = |excess: Fx, motion: Fx, normal| {
            (excess != Fx::ZERO)
                .then(|| Hit { time: (Fx::ONE - excess / motion).clamp(Fx::ZERO, Fx::ONE), normal })
        };
        let across = leave(excess.x, (end - start).x, Vec2::new(-excess.x.signum(), Fx::ZERO));
        let down = leave(excess.y, (end - start).y, Vec2::new(Fx::ZERO, -excess.y.signum()));
        [self.first_pillar(path).map(|(hit, _)| hit), across, down]
            .into_iter()
            .flatten()
            .min_by_key(|hit| hit.time)
    }

    /// Where a seat's player comes in: on a ring around the middle.
    pub(super) fn start_of(&self, seat: Seat, radius: Fx) -> Vec2 {
        // Opposite each other first.
        let eighths = u16::from(seat.0.reverse_bits() >> 5);
        let spot = (Angle::HALF_TURN + Angle(eighths << 13)).direction() * fx!(2);
        self.slide(Circle::new(spot, radius), Vec2::ZERO)
    }

    /// The point of the floor at these shares, from -1 to 1, of the way from the middle to the walls.
    pub(super) fn spot(&self, shares: Vec2, radius: Fx) -> Vec2 {
        let spot = Vec2::new(self.floor.max.x * shares.x, self.floor.max.y * shares.y);
        self.slide(Circle::new(spot, radius), Vec2::ZERO)
    }
}
