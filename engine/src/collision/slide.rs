//! Moving a body among walls.

use super::course::Course;
use super::{Aabb, Circle};
use crate::math::{Fx, Vec2};

/// Up to this many strides are taken one by one. Stored replays depend on the number.
const MAX_PLAIN_STRIDES: i32 = 256;

/// Where `body` ends up when it moves by `motion` and slides along any `walls` that it meets.
///
/// It moves in strides shorter than its radius and leaves each wall in turn, so it never passes
/// through one. A long motion skips the strides in which nothing changes, so its cost follows the
/// number of walls and not the distance.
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
    let strides = (longest_axis.to_bits() / longest_stride.to_bits()).min(i32::MAX - 2) + 1;
    let course = Course { motion, strides };
    if strides > MAX_PLAIN_STRIDES {
        return course.leap_along(body, walls);
    }
    for stride in 0..strides {
        body.centre = course.stride(body, stride, walls);
    }
    body.centre
}

/// How a box got on in [`slide_box`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Slid {
    /// How far it moved.
    pub motion: Vec2,
    /// On each axis, 1 or -1 against the motion if a wall cut that short, and otherwise 0.
    pub normal: Vec2,
}

/// Moves a box along x and then along y, each as far as the `walls` let it.
///
/// It never passes through a wall, and ends exactly flush with one that stops it. A wall that it
/// overlaps already does not stop it.
///
/// ```
/// use truestep::collision::{Aabb, slide_box};
/// use truestep::{Fx, vec2};
/// let floor = Aabb::spanning(vec2!(-9, -1), vec2!(9, 0));
/// let hero = Aabb::around(vec2!(0, 3), vec2!(0.5, 1));
/// let slid = slide_box(hero, vec2!(1, -50), [floor]);
/// assert_eq!(slid.motion, vec2!(1, -2));
/// let is_grounded = slid.normal.y > Fx::ZERO;
/// assert!(is_grounded);
/// ```
pub fn slide_box<W>(body: Aabb, motion: Vec2, walls: W) -> Slid
where
    W: IntoIterator<Item = Aabb, IntoIter: Clone>,
{
    let turned =
        |Aabb { min, max }| Aabb { min: Vec2::new(min.y, min.x), max: Vec2::new(max.y, max.x) };
    let walls = walls.into_iter();
    let x = room_along_x(body, motion.x, walls.clone());
    let y = room_along_x(turned(body.moved(Vec2::new(x, Fx::ZERO))), motion.y, walls.map(turned));
    Slid {
        motion: Vec2::new(x, y),
        normal: Vec2::new((x - motion.x).signum(), (y - motion.y).signum()),
    }
}

fn room_along_x(body: Aabb, wanted: Fx, walls: impl Iterator<Item = Aabb>) -> Fx {
    let level = walls.filter(|wall| wall.min.y < body.max.y && body.min.y < wall.max.y);
    level.fold(wanted, |allowed, wall| {
        if wall.min.x >= body.max.x && allowed > Fx::ZERO {
            allowed.min(wall.min.x - body.max.x)
        } else if wall.max.x <= body.min.x {
            allowed.max(wall.max.x - body.min.x)
        } else {
            allowed
        }
    })
}
