//! Shapes at rest.

use crate::math::{Fx, Vec2};

/// A disc.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, crate::State)]
pub struct Circle {
    /// Its middle.
    pub centre: Vec2,
    /// Its radius, which is not negative.
    pub radius: Fx,
}

impl Circle {
    /// A disc from its middle and radius.
    #[inline]
    pub const fn new(centre: Vec2, radius: Fx) -> Self {
        Self { centre, radius }
    }

    /// Whether the two overlap. Touching is not overlapping.
    #[inline]
    pub fn overlaps(self, other: Self) -> bool {
        self.centre.is_within(self.radius + other.radius, other.centre)
    }

    /// The shortest move that takes this disc out of `solid`, or `None` if it is outside.
    #[inline]
    pub fn escape_from(self, solid: Aabb) -> Option<Vec2> {
        let outward = self.centre - solid.nearest(self.centre);
        if outward != Vec2::ZERO {
            let overlaps = outward.length_squared() < self.radius.squared();
            return overlaps.then(|| outward.with_length(self.radius) - outward);
        }
        // From dead centre both ways are as short, and a mirrored scene would not agree on one.
        let exit = |at: Fx, low: Fx, high: Fx| {
            let (back, on) = (at - low + self.radius, high - at + self.radius);
            if back < on || (back == on && at > Fx::ZERO) { -back } else { on }
        };
        let x = exit(self.centre.x, solid.min.x, solid.max.x);
        let y = exit(self.centre.y, solid.min.y, solid.max.y);
        let shortest =
            if x.abs() < y.abs() { Vec2::new(x, Fx::ZERO) } else { Vec2::new(Fx::ZERO, y) };
        (shortest != Vec2::ZERO).then_some(shortest)
    }
}

/// A box with its sides along the axes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, crate::State)]
pub struct Aabb {
    /// The corner with the smaller coordinates.
    pub min: Vec2,
    /// The corner with the larger coordinates.
    pub max: Vec2,
}

impl Aabb {
    /// A box from its middle and half its size.
    #[inline]
    pub fn around(centre: Vec2, half_size: Vec2) -> Self {
        Self::spanning(centre - half_size, centre + half_size)
    }

    /// The smallest box that holds both points.
    #[inline]
    pub fn spanning(a: Vec2, b: Vec2) -> Self {
        Self { min: a.min(b), max: a.max(b) }
    }

    /// The smallest box that holds every point, or the origin if there is none.
    #[inline(always)]
    pub fn enclosing(points: &[Vec2]) -> Self {
        let first = points.first().copied().unwrap_or_default();
        let [mut left, mut top, mut right, mut bottom] =
            [first.x, first.y, first.x, first.y].map(Fx::to_bits);
        for &[x, y] in bytemuck::cast_slice::<_, [i32; 2]>(points) {
            (left, top, right, bottom) = (left.min(x), top.min(y), right.max(x), bottom.max(y));
        }
        Self { min: bytemuck::cast([left, top]), max: bytemuck::cast([right, bottom]) }
    }

    /// The box with each side moved out by `margin`, or in if that is negative.
    #[inline]
    pub fn grown(self, margin: Fx) -> Self {
        Self { min: self.min - Vec2::splat(margin), max: self.max + Vec2::splat(margin) }
    }

    /// The same box in another place.
    #[inline]
    pub fn moved(self, by: Vec2) -> Self {
        Self { min: self.min + by, max: self.max + by }
    }

    /// Whether the point is inside or on the edge.
    #[inline]
    pub fn contains(self, point: Vec2) -> bool {
        self.touches(Self { min: point, max: point })
    }

    /// Whether the two share any point, if only an edge.
    #[inline]
    pub fn touches(self, other: Self) -> bool {
        (self.min.x <= other.max.x)
            & (other.min.x <= self.max.x)
            & (self.min.y <= other.max.y)
            & (other.min.y <= self.max.y)
    }

    /// The point of the box that is nearest to `point`.
    #[inline]
    pub fn nearest(self, point: Vec2) -> Vec2 {
        point.max(self.min).min(self.max)
    }

    /// The shortest move that takes this box out of `solid`, or `None` if they at most touch.
    pub fn escape_from(self, solid: Self) -> Option<Vec2> {
        let half_size = (self.max - self.min) / 2;
        let centre = (self.min + self.max) / 2;
        let swollen = Self { min: solid.min - half_size, max: solid.max + half_size };
        Circle::new(centre, Fx::ZERO).escape_from(swollen)
    }
}
