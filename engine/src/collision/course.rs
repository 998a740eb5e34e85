//! A disc's motion among walls, cut into strides.
//!
//! A long motion leaps over strides by conservative advancement (Mirtich, 1996). A box lies wholly
//! behind the line that touches its nearest point, so a disc may safely move as far as that line.

use super::{Aabb, Circle};
use crate::math::{Fx, Vec2};

/// Leaving a wall may round a disc this many 65,536ths too far from it.
const CONTACT_SLACK_BITS: i64 = 2;
/// Enough leaps to close in on a wall, round its corners and pass it, with a wide margin.
const LEAPS_PER_WALL: usize = 64;

/// A motion in equal strides.
#[derive(Clone, Copy)]
pub(super) struct Course {
    pub(super) motion: Vec2,
    pub(super) strides: i32,
}

fn bits(vector: Vec2) -> [i64; 2] {
    [vector.x, vector.y].map(|part| part.to_bits().into())
}

impl Course {
    /// The motion of the strides from `first` up to `end`. Its rounding does not add up.
    #[inline]
    fn span(self, first: i32, end: i32) -> Vec2 {
        let due = |whole: Fx, stride: i32| {
            Fx::from_bits(
                (i64::from(whole.to_bits()) * i64::from(stride) / i64::from(self.strides)) as i32,
            )
        };
        let [x, y] = [self.motion.x, self.motion.y].map(|it| due(it, end) - due(it, first));
        Vec2::new(x, y)
    }

    /// Where the disc is after one stride, in which it leaves each wall in turn.
    #[inline]
    pub(super) fn stride(self, mut body: Circle, stride: i32, walls: &[Aabb]) -> Vec2 {
        body.centre += self.span(stride, stride + 1);
        for &wall in walls {
            body.centre += body.escape_from(wall).unwrap_or_default();
        }
        body.centre
    }

    /// Where the disc is after every stride. It takes only those that are near a corner or a
    /// first contact, and leaps over the rest.
    pub(super) fn leap_along(self, mut body: Circle, walls: &[Aabb]) -> Vec2 {
        // A point that is on a wall has no direction away from it.
        body.radius = body.radius.max(Fx::from_bits(2 * CONTACT_SLACK_BITS as i32));
        let (mut taken, mut earlier_centre) = (0, None);
        for _ in 0..=walls.len() {
            // A disc that is wedged between corners would use up every leap, and get nowhere.
            if earlier_centre.replace(body.centre) == Some(body.centre) {
                break;
            }
            for _ in 0..LEAPS_PER_WALL {
                if taken == self.strides {
                    return body.centre;
                }
                body.centre = self.stride(body, taken, walls);
                taken += 1;
                let free = self.along_faces(body, walls);
                let clear = walls.iter().map(|&wall| free.clear_strides(body, wall));
                let leap = clear.fold(i128::from(self.strides - taken), i128::min) as i32;
                body.centre += free.span(taken, taken + leap);
                taken += leap;
            }
        }
        body.centre
    }

    /// This course without the parts that push into a face on which the disc rests.
    fn along_faces(mut self, body: Circle, walls: &[Aabb]) -> Self {
        for &wall in walls {
            let (outward, motion) = (bits(body.centre - wall.nearest(body.centre)), self.motion);
            match resting_axis(outward, body.radius) {
                Some(0) if outward[0] * bits(motion)[0] < 0 => self.motion.x = Fx::ZERO,
                Some(1) if outward[1] * bits(motion)[1] < 0 => self.motion.y = Fx::ZERO,
                _ => {}
            }
        }
        self
    }

    /// How many strides the disc can take before it meets `wall`, or slides off the end of its face.
    fn clear_strides(self, body: Circle, wall: Aabb) -> i128 {
        let (outward, motion) = (bits(body.centre - wall.nearest(body.centre)), bits(self.motion));
        let strides_for = |distance: i128, rate: i128| {
            if rate > 0 { distance.max(0) * i128::from(self.strides) / rate } else { i128::MAX }
        };
        if outward == [0, 0] {
            return 0;
        } else if let Some(axis) = resting_axis(outward, body.radius).filter(|&it| motion[it] == 0)
        {
            let along = 1 - axis;
            let end = if motion[along] > 0 { wall.max } else { wall.min };
            let rest_of_face = (bits(end)[along] - bits(body.centre)[along]).abs();
            return strides_for(rest_of_face.into(), motion[along].abs().into());
        }
        let dot = |[x, y]: [i64; 2]| i128::from(x * outward[0]) + i128::from(y * outward[1]);
        let distance = dot(outward).isqrt();
        // Both sides are multiplied by the distance, since `outward` is not a unit vector.
        strides_for((distance - i128::from(body.radius.to_bits())) * distance, -dot(motion))
    }
}

/// The axis, 0 or 1, across the face on which a disc rests, given its offset from the wall.
fn resting_axis(outward: [i64; 2], radius: Fx) -> Option<usize> {
    let reach = i64::from(radius.to_bits()) + CONTACT_SLACK_BITS;
    (0..2).find(|&axis| outward[1 - axis] == 0 && (1..=reach).contains(&outward[axis].abs()))
}
