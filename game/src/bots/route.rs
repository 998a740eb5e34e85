//! The shortest way round the pillars: A* over their corners.

use crate::rules::Arena;
use truestep::collision::{Circle, Sweep};
use truestep::{Fx, Vec2, fx};

/// The first place to walk to on the way to `goal`; that itself if there is no way.
pub(super) fn next_turn(arena: &Arena, body: Circle, goal: Vec2) -> Vec2 {
    let grown = arena.pillars.iter().map(|pillar| pillar.grown(body.radius + fx!(0.4)));
    let corners = grown.flat_map(|it| {
        [it.min, it.max, Vec2::new(it.min.x, it.max.y), Vec2::new(it.max.x, it.min.y)]
    });
    let reachable = corners
        .filter(|&corner| arena.floor.contains(corner) && !corner.is_within(fx!(0.5), body.centre));
    // Each place that is not settled yet, with the best known length and first turn of a way to it.
    let mut open: Vec<(Vec2, Option<(Fx, Vec2)>)> =
        reachable.chain([goal]).map(|place| (place, None)).collect();
    let (mut here, mut length, mut first_turn) = (body.centre, Fx::ZERO, None);
    while here != goal {
        for (place, best) in &mut open {
            let through_here = length + (*place - here).length();
            if best.is_none_or(|(known, _)| through_here < known)
                && arena.first_pillar(Sweep::ray(here, *place - here)).is_none()
            {
                *best = Some((through_here, first_turn.unwrap_or(*place)));
            }
        }
        let estimates = open
            .iter()
            .enumerate()
            .filter_map(|(index, &(place, best))| Some((index, place, best?)));
        let Some((index, place, (best, turn))) =
            estimates.min_by_key(|&(_, place, (best, _))| best + (goal - place).length())
        else {
            return goal;
        };
        open.swap_remove(index);
        (here, length, first_turn) = (place, best, Some(turn));
    }
    first_turn.unwrap_or(goal)
}
