//! Air hockey for two: a whole game on the engine, with every mode and tool.
//!
//! `cargo run -p truestep --example air_hockey -- play --local-players 2`, or `host --mode rollback`,
//! `join INVITE`, `watch FILE`. The first player at a keyboard has WASD, and the second the arrows.

use truestep::collision::{Aabb, Circle};
use truestep::tools::{self, Game};
use truestep::{Fx, Simulation, State, Step, Vec2, fx, vec2};

const HALF_TABLE: Vec2 = vec2!(8, 4.5);
const HALF_GOAL: Fx = fx!(1.6);
/// Of the two mallets, and the puck.
const RADII: [Fx; 3] = [fx!(0.6), fx!(0.6), fx!(0.35)];

#[derive(Clone, Copy, State)]
struct Body {
    position: Vec2,
    velocity: Vec2,
}

#[derive(Clone, State)]
struct Hockey {
    bodies: [Body; 3],
    goals: [u32; 2],
}

impl Simulation for Hockey {
    const NAME: &str = "air-hockey";
    const SEATS: usize = 2;
    type Rules = ();
    type Input = [i8; 2];
    type Event = ();
    type Scratch = ();

    fn new((): &(), _seed: u64) -> Self {
        let at = |position| Body { position, velocity: Vec2::ZERO };
        Self { bodies: [vec2!(-6, 0), vec2!(6, 0), Vec2::ZERO].map(at), goals: [0; 2] }
    }

    fn step(&mut self, step: &mut Step<'_, Self>) {
        let [mallets @ .., puck] = &mut self.bodies;
        for ((mallet, entry), side) in mallets.iter_mut().zip(step.entries).zip([-1, 1]) {
            let [x, y] = entry.input().map(|key| Fx::from_int(key.into()));
            let wanted = Vec2::new(x, y).with_length(fx!(0.16));
            let corner = Vec2::new(HALF_TABLE.x * side, HALF_TABLE.y);
            let half = Aabb::spanning(Vec2::new(Fx::ZERO, -HALF_TABLE.y), corner);
            mallet.velocity = mallet.velocity.lerp(wanted, fx!(0.2));
            mallet.position = half.grown(-RADII[0]).nearest(mallet.position + mallet.velocity);

            if Circle::new(mallet.position, RADII[0]).overlaps(Circle::new(puck.position, RADII[2]))
            {
                let normal = (puck.position - mallet.position).normalize();
                let closing = (mallet.velocity - puck.velocity).dot(normal).narrow();
                puck.velocity += normal * closing.max(Fx::ZERO) * 2;
                puck.position = mallet.position + normal * (RADII[0] + RADII[2]);
            }
        }
        puck.velocity = (puck.velocity * fx!(0.995)).clamp_length(fx!(0.4));
        let free = puck.position + puck.velocity;
        puck.position = Aabb::around(Vec2::ZERO, HALF_TABLE).grown(-RADII[2]).nearest(free);
        puck.velocity = puck.velocity.reflect((puck.position - free).normalize());
        if free.x != puck.position.x && free.y.abs() < HALF_GOAL {
            let scorer = &mut self.goals[usize::from(free.x < Fx::ZERO)];
            *scorer = scorer.saturating_add(1);
            *self = Self { goals: self.goals, ..Self::new(&(), 0) };
        }
    }
}

impl Game for Hockey {
    const LOCAL_PLAYERS: usize = 2;
}

fn main() -> std::process::ExitCode {
    tools::main::<Hockey>(|stage| macroquad::Window::new("Air hockey", view::show(stage)))
}

#[expect(clippy::float_arithmetic, reason = "drawing never reaches the state")]
mod view {
    use super::{HALF_GOAL, HALF_TABLE, Hockey, RADII};
    use macroquad::prelude::{KeyCode::*, *};
    use truestep::{tools::Stage, view::Smoother};

    pub async fn show(mut stage: Stage<Hockey>) {
        let mut smoother = Smoother::default();
        prevent_quit();
        while !stage.is_over() && !is_quit_requested() {
            for (player, keys) in [[A, D, W, S], [Left, Right, Up, Down]].into_iter().enumerate() {
                let [left, right, up, down] = keys.map(|key| i8::from(is_key_down(key)));
                stage.hold(player, [right - left, down - up]);
            }
            clear_background(BLACK);
            if let Some(frame) = stage.frame() {
                let scale = (screen_width() / 17.0).min(screen_height() / 12.0);
                let middle = vec2(screen_width(), screen_height()) / 2.0;
                let half = Vec2::from(HALF_TABLE.to_f32()) * scale;
                let (corner, mouth) = (middle - half, HALF_GOAL.to_f32() * scale);
                draw_rectangle(corner.x, corner.y, 2.0 * half.x, 2.0 * half.y, DARKBLUE);
                for x in [corner.x, middle.x, middle.x + half.x] {
                    draw_line(x, middle.y - mouth, x, middle.y + mouth, 4.0, LIGHTGRAY);
                }
                let places =
                    smoother.place(&frame, |it| (0..3).zip(it.bodies.map(|it| it.position)));
                for ((place, radius), colour) in places.iter().zip(RADII).zip([GOLD, PINK, WHITE]) {
                    let at = middle + Vec2::from(*place) * scale;
                    draw_poly(at.x, at.y, 48, radius.to_f32() * scale, 0.0, colour);
                }
                let [left, right] = frame.final_state().goals;
                draw_text(
                    format!("{left} : {right}"),
                    middle.x - 44.0,
                    corner.y - 16.0,
                    40.0,
                    WHITE,
                );
            }
            next_frame().await;
        }
    }
}
