//! Shapes in motion: however fast they go, they hit what is on their path.

use super::{Aabb, Circle};
use crate::math::{Fx, Vec2};

/// A disc moving along a straight line. With no radius it is a ray.
///
/// ```
/// use truestep::collision::{Circle, Sweep};
/// use truestep::{fx, vec2};
/// let ray = Sweep::ray(vec2!(0, 0), vec2!(100, 0));
/// let hit = ray.against_circle(Circle::new(vec2!(51, 0), fx!(1))).unwrap();
/// assert_eq!((hit.time, hit.normal), (fx!(0.5), vec2!(-1, 0)));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Sweep {
    /// The disc at the start.
    pub body: Circle,
    /// How far it moves.
    pub motion: Vec2,
}

/// The first contact of a [`Sweep`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Hit {
    /// The share of the motion before contact, from 0 to 1, rounded down.
    pub time: Fx,
    /// The unit normal of the surface, facing the mover. It is zero for one that starts deep inside.
    pub normal: Vec2,
}

impl Sweep {
    /// A point moving from `origin` by `motion`.
    pub const fn ray(origin: Vec2, motion: Vec2) -> Self {
        Self { body: Circle::new(origin, Fx::ZERO), motion }
    }

    /// Where the centre is after `time`, a share of the motion.
    #[inline]
    pub fn at(self, time: Fx) -> Vec2 {
        self.body.centre + self.motion * time
    }

    /// A box around the whole path.
    #[inline]
    pub fn bounds(self) -> Aabb {
        Aabb::spanning(self.body.centre, self.body.centre + self.motion).grown(self.body.radius)
    }

    /// The first contact with a disc. Starting inside it is a hit at time 0.
    pub fn against_circle(self, target: Circle) -> Option<Hit> {
        let offset = self.body.centre - target.centre;
        let reach = self.body.radius + target.radius;
        // The smaller root of a t^2 - 2 b t + c = 0.
        let a = i128::from(self.motion.length_squared().to_bits());
        let b = -i128::from(offset.dot(self.motion).to_bits());
        let c = i128::from((offset.length_squared() - reach.squared()).to_bits());
        let time = if c < 0 {
            Fx::ZERO
        } else {
            let discriminant = b * b - a * c;
            if b <= 0 || discriminant < 0 {
                return None;
            }
            let travelled = b - discriminant.isqrt();
            if travelled > a {
                return None;
            }
            Fx::from_bits(((travelled << 16) / a) as i32)
        };
        Some(Hit { time, normal: (offset + self.motion * time).normalize() })
    }

    /// The first contact with a box. Starting inside it is a hit at time 0.
    pub fn against_box(self, target: Aabb) -> Option<Hit> {
        if !self.bounds().touches(target) {
            return None;
        }
        let Circle { centre, radius } = self.body;
        let outward = centre - target.nearest(centre);
        if outward.length_squared() < radius.squared() {
            return Some(Hit { time: Fx::ZERO, normal: outward.normalize() });
        }
        // The box grown by a disc is a wide box, a tall box and four round corners.
        let margins = [Vec2::new(radius, Fx::ZERO), Vec2::new(Fx::ZERO, radius)];
        let sides = margins
            .into_iter()
            .filter_map(|by| self.enter(Aabb { min: target.min - by, max: target.max + by }));
        let Aabb { min, max } = target;
        let corners = [min, max, Vec2::new(min.x, max.y), Vec2::new(max.x, min.y)]
            .into_iter()
            .filter_map(|corner| self.against_circle(Circle::new(corner, Fx::ZERO)));
        sides.chain(corners).min_by_key(|hit| hit.time)
    }

    /// When the centre enters a box: the latest entry into the bands of its two axes.
    fn enter(self, target: Aabb) -> Option<Hit> {
        const END: i64 = 1 << 32;
        let band = |from: Fx, step: Fx, low: Fx, high: Fx| {
            let time = |edge: Fx| {
                (i64::from((edge - from).to_bits()) * END).checked_div(step.to_bits().into())
            };
            match (time(low), time(high)) {
                (Some(a), Some(b)) => Some((a.min(b), a.max(b))),
                _ => (low < from && from < high).then_some((i64::MIN, i64::MAX)),
            }
        };
        let (Vec2 { x, y }, motion) = (self.body.centre, self.motion);
        let (enter_x, leave_x) = band(x, motion.x, target.min.x, target.max.x)?;
        let (enter_y, leave_y) = band(y, motion.y, target.min.y, target.max.y)?;
        let (enter, leave) = (enter_x.max(enter_y), leave_x.min(leave_y));
        let normal = match enter {
            ..0 => Vec2::ZERO,
            _ if enter_x > enter_y => Vec2::new(-motion.x.signum(), Fx::ZERO),
            _ => Vec2::new(Fx::ZERO, -motion.y.signum()),
        };
        let hit = Hit { time: Fx::from_bits((enter.clamp(0, END) >> 16) as i32), normal };
        (enter <= leave && enter <= END && leave > 0).then_some(hit)
    }
}
