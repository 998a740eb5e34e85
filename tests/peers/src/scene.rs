//! What is simulated. Each disc keeps a heading at 0.05 units a tick, bounces off the walls of a
//! square of side 2*sqrt(N), and is pushed out of the discs that it overlaps.

use fixed::types::I16F16 as Fx;

#[derive(Clone, Copy, PartialEq)]
pub enum Scene {
    /// N discs of diameter 1, spread evenly.
    Crowd,
    /// The same discs, in four squares at five times the density.
    Clustered,
    /// Diameters from 0.4 to 1, and every twentieth disc is a bullet instead: a point that moves 1.5
    /// units a tick, and turns back from the first disc on its path.
    Mixed,
}

#[derive(Clone, Copy, Hash, bevy::prelude::Component)]
pub struct Disc {
    pub x: Fx,
    pub y: Fx,
    pub vx: Fx,
    pub vy: Fx,
}

/// A bullet has no radius.
#[derive(Clone, Copy, Hash, bevy::prelude::Component)]
pub struct Body {
    pub disc: Disc,
    pub radius: Fx,
}

pub fn side(n: usize) -> usize {
    ((n as f64).sqrt() * 2.0).ceil() as usize
}

impl Scene {
    pub fn discs(self, n: usize) -> Vec<Disc> {
        self.bodies(n).iter().map(|body| body.disc).collect()
    }

    pub fn bodies(self, n: usize) -> Vec<Body> {
        let mut seed = 7u64;
        let mut unit = move || {
            seed = seed.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
            (seed >> 40) as f64 / (1u64 << 24) as f64
        };
        let span = side(n) as f64 - 1.0;
        (0..n)
            .map(|i| {
                let (a, mut x, mut y) = (unit() * std::f64::consts::TAU, unit(), unit());
                if self == Self::Clustered {
                    let gather =
                        |at: f64, half: usize| 0.14 + 0.5 * half as f64 + at / 20f64.sqrt();
                    (x, y) = (gather(x, i % 2), gather(y, i / 2 % 2));
                }
                let (radius, speed) = match self {
                    Self::Mixed if i % 20 == 0 => (0.0, 1.5),
                    Self::Mixed => (0.2 + 0.3 * unit(), 0.05),
                    _ => (0.5, 0.05),
                };
                let [x, y, vx, vy, radius] =
                    [0.5 + x * span, 0.5 + y * span, a.cos() * speed, a.sin() * speed, radius]
                        .map(Fx::from_num);
                Body { disc: Disc { x, y, vx, vy }, radius }
            })
            .collect()
    }
}
