//! Rapier with one solver iteration, cloned for each save. It solves real contacts, so it does more.

use crate::scene::{Body, Scene, side};
use crate::{Frame, on_ggrs};
use rapier2d::prelude::*;

pub fn on_rapier(scene: Scene, n: usize) -> Frame {
    type World = (IslandManager, BroadPhaseBvh, NarrowPhase, RigidBodySet, ColliderSet);
    let mut w = PhysicsWorld::new();
    w.gravity = Vector::ZERO;
    w.integration_parameters.num_solver_iterations = 1;
    let s = side(n) as f32;
    for (x, y, hx, hy) in [
        (s / 2., -1., s, 1.),
        (s / 2., s + 1., s, 1.),
        (-1., s / 2., 1., s),
        (s + 1., s / 2., 1., s),
    ] {
        w.insert(
            RigidBodyBuilder::fixed().translation(Vector::new(x, y)),
            ColliderBuilder::cuboid(hx, hy).restitution(1.0),
        );
    }
    for Body { disc: d, radius } in scene.bodies(n) {
        w.insert(
            RigidBodyBuilder::dynamic()
                .lock_rotations()
                .ccd_enabled(radius == 0)
                .translation(Vector::new(d.x.to_num(), d.y.to_num()))
                .linvel(Vector::new(d.vx.to_num(), d.vy.to_num()) * 60.0),
            ColliderBuilder::ball(radius.to_num::<f32>().max(0.02)).friction(0.0).restitution(1.0),
        );
    }
    let state: World = (
        w.islands.clone(),
        w.broad_phase.clone(),
        w.narrow_phase.clone(),
        w.bodies.clone(),
        w.colliders.clone(),
    );
    fn swap(w: &mut PhysicsWorld, s: &mut World) {
        use std::mem::swap;
        swap(&mut w.islands, &mut s.0);
        swap(&mut w.broad_phase, &mut s.1);
        swap(&mut w.narrow_phase, &mut s.2);
        swap(&mut w.bodies, &mut s.3);
        swap(&mut w.colliders, &mut s.4);
    }
    on_ggrs(
        state,
        move |s| {
            swap(&mut w, s);
            w.step();
            swap(&mut w, s)
        },
        |s| {
            s.3.iter().fold(0u64, |h, (_, b)| {
                h.rotate_left(5)
                    ^ u64::from(b.translation().x.to_bits())
                    ^ u64::from(b.translation().y.to_bits()) << 32
            })
        },
    )
}
