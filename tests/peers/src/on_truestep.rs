//! The same scenes on Truestep's public API.

use crate::scene::{Scene, side};
use crate::{Frame, on_ggrs};
use bytemuck::{cast, cast_slice, cast_slice_mut};
use truestep::collision::{Circle, Crowd, Grid, Sweep};
use truestep::{Fx, State, Table, Vec2, fx, state, vectorized};

#[derive(Clone, Copy, State)]
#[state(row)]
struct Disc {
    position: Vec2,
    velocity: Vec2,
    radius: Fx,
}

#[derive(Clone, Copy, State)]
#[state(row)]
struct Mover {
    position: Vec2,
    velocity: Vec2,
}

type Movers = Table<Mover, 100_000>;

#[derive(Clone, State)]
struct Mixed {
    discs: Table<Disc, 100_000>,
    bullets: Movers,
}

fn advance(positions: &mut [Vec2], velocities: &mut [Vec2], pushes: &[Vec2], side: Fx) {
    let (low, high) = (fx!(0.5), side - fx!(0.5));
    let axes =
        cast_slice_mut::<_, Fx>(positions).iter_mut().zip(cast_slice_mut::<_, Fx>(velocities));
    vectorized(
        #[inline(always)]
        || {
            for ((at, speed), &push) in axes.zip(cast_slice::<_, Fx>(pushes)) {
                let next = *at + *speed + push;
                *speed = if next < low {
                    speed.abs()
                } else if next > high {
                    -speed.abs()
                } else {
                    *speed
                };
                *at = next.max(low).min(high);
            }
        },
    );
}

/// How far a bullet goes besides its velocity, which is reversed if it hits.
fn rebound(position: Vec2, velocity: &mut Vec2, discs: &DiscColumns, grid: &Grid) -> Vec2 {
    let (path, mut first) = (Sweep::ray(position, *velocity), Fx::MAX);
    grid.for_each_in(path.bounds().grown(fx!(0.5)), |index| {
        let hit = path.against_circle(Circle::new(discs.position[index], discs.radius[index]));
        first = hit.filter(|hit| hit.time > Fx::ZERO).map_or(first, |hit| hit.time.min(first));
    });
    if first == Fx::MAX {
        return Vec2::ZERO;
    }
    *velocity = -*velocity;
    path.motion * first + path.motion
}

pub fn on_truestep(scene: Scene, n: usize) -> Frame {
    let (side, mut crowd) = (Fx::from_int(side(n) as i32), Crowd::default());
    let mut world = Mixed::zero();
    for body in scene.bodies(n) {
        let [position, velocity] =
            cast([body.disc.x, body.disc.y, body.disc.vx, body.disc.vy].map(|it| it.to_bits()));
        match Fx::from_bits(body.radius.to_bits()) {
            radius if scene == Scene::Mixed && radius > Fx::ZERO => {
                world.discs.push(Disc { position, velocity, radius })
            }
            _ => world.bullets.push(Mover { position, velocity }),
        };
    }
    if scene != Scene::Mixed {
        let step = move |discs: &mut Movers| {
            let MoverColumns { position, velocity } = &mut **discs;
            let pushes = crowd.separate(position, |_| fx!(0.5));
            advance(position, velocity, pushes, side);
        };
        return on_ggrs(world.bullets, step, |discs| state::checksum(discs).0);
    }
    let (mut grid, mut rebounds) = (Grid::default(), Vec::new());
    let step = move |Mixed { discs, bullets }: &mut Mixed| {
        grid.rebuild(&discs.position, fx!(2));
        let MoverColumns { position, velocity } = &mut **bullets;
        rebounds.clear();
        rebounds.extend(
            position
                .iter()
                .zip(&mut **velocity)
                .map(|(&at, velocity)| rebound(at, velocity, discs, &grid)),
        );
        advance(position, velocity, &rebounds, side);
        let DiscColumns { position, velocity, radius } = &mut **discs;
        let pushes = crowd.separate(position, |index| radius[index]);
        advance(position, velocity, pushes, side);
    };
    on_ggrs(world, step, |world| state::checksum(world).0)
}
