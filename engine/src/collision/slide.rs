//! Moving a body among walls.

use super::{Aabb, Circle};
use crate::math::{Fx, Vec2};

const MAX_STRIDES: i32 = 256;

/// Where `body` ends up when it moves by `motion` and slides along any `walls` that it meets.
///
/// It moves in strides shorter than its radius and leaves each wall in turn, so it never passes
/// through one. One call takes at most 256 strides, and drops any motion beyond them.
///
/// ```
/// use truestep::collision::{Aabb, Circle, slide};
/// use truestep::{fx, vec2};
/// let wall = Aabb::spanning(vec2!(2, -10), vec2!(3, 10));
/// let end = slide(Circle::new(vec2!(0, 0), fx!(0.5)), vec2!(8, 4), &[wall]);
/// assert_eq!(end, vec2!(1.5, 4));
/// ```
#[inline]
pub fn slide(body: Circle, motion: Vec2, walls: &[Aabb]) -> Vec2 {
    let path = super::Sweep { body, motion }.bounds();
    if walls.iter().any(|wall| wall.touches(path)) {
        stride_along(body, motion, walls)
    } else {
        body.centre + motion
    }
}

fn stride_along(mut body: Circle, motion: Vec2, walls: &[Aabb]) -> Vec2 {
    let longest_stride = (body.radius / 2).max(Fx::EPSILON);
    let longest_axis = motion.x.abs().max(motion.y.abs());
    let strides = (longest_axis.to_bits() / longest_stride.to_bits()).saturating_add(1);
    let mut travelled = Vec2::ZERO;
    for stride in 1..=strides.min(MAX_STRIDES) {
        let part = |whole: Fx| whole.mul_div(Fx::from_bits(stride), Fx::from_bits(strides));
        let due = Vec2::new(part(motion.x), part(motion.y));
        body.centre += due - travelled;
        travelled = due;
        for &wall in walls {
            body.centre += body.escape_from(wall).unwrap_or_default();
        }
    }
    body.centre
}
