//! The cost of one rollback frame (restore, then 8 x step + save + checksum) on each stack that a
//! Rust developer would pick. ggrs's sync test drives them all, on one thread.

mod on_bevy;
mod on_rapier;
mod on_truestep;
mod plain;
mod scene;
mod sketch;

use scene::Scene;
use std::time::Instant;

const DEPTH: usize = 8;

struct Cfg<S>(S);
impl<S: Clone + Send + Sync + 'static> ggrs::Config for Cfg<S> {
    type Input = u8;
    type State = S;
    type Address = usize;
    type InputPredictor = ggrs::PredictRepeatLast;
}
fn synctest<S: Clone + Send + Sync + 'static>() -> ggrs::SyncTestSession<Cfg<S>> {
    ggrs::SessionBuilder::new()
        .with_num_players(1)
        .unwrap()
        .with_check_distance(DEPTH - 1)
        .add_player(ggrs::PlayerType::Local, 0)
        .unwrap()
        .start_synctest_session()
        .unwrap()
}

type Frame = Box<dyn FnMut()>;

fn on_ggrs<S: Clone + Send + Sync + 'static>(
    mut state: S,
    mut step: impl FnMut(&mut S) + 'static,
    sum: fn(&S) -> u64,
) -> Frame {
    let mut session = synctest::<S>();
    Box::new(move || {
        session.add_local_input(0, 0).unwrap();
        for request in session.advance_frame().expect("the stack is deterministic") {
            match request {
                ggrs::GgrsRequest::SaveGameState { cell, frame } => {
                    cell.save(frame, Some(state.clone()), Some(sum(&state).into()))
                }
                ggrs::GgrsRequest::LoadGameState { cell, .. } => state = cell.load().unwrap(),
                ggrs::GgrsRequest::AdvanceFrame { .. } => step(&mut state),
            }
        }
    })
}

type Stack = (&'static str, fn(Scene, usize) -> Frame);

/// Prints one JSON line per scene, size and stack. The stacks take turns, so drift in the machine's
/// speed hits all alike.
fn main() {
    let all: [Stack; 6] = [
        ("rapier", on_rapier::on_rapier),
        ("bevy_ggrs", on_bevy::on_bevy),
        ("plain_ggrs", plain::plain),
        ("truestep", on_truestep::on_truestep),
        ("flat_sketch", sketch::flat),
        ("copy_and_hash", sketch::copy_and_hash_only),
    ];
    for (scene, label, stacks) in [
        (Scene::Crowd, "", &all[..]),
        (Scene::Clustered, r#""scene": "clustered", "#, &all[..4]),
        (Scene::Mixed, r#""scene": "mixed", "#, &all[..4]),
    ] {
        for n in [100, 1_000, 10_000] {
            let mut runs: Vec<_> =
                stacks.iter().map(|(_, make)| (make(scene, n), Vec::new())).collect();
            for round in 0..12 {
                for (frame, times) in &mut runs {
                    for _ in 0..8 {
                        let start = Instant::now();
                        frame();
                        if round >= 4 {
                            times.push(start.elapsed().as_secs_f64() * 1e6)
                        }
                    }
                }
            }
            for ((stack, _), (_, times)) in stacks.iter().zip(&mut runs) {
                times.sort_by(f64::total_cmp);
                let median = times[times.len() / 2];
                println!(r#"{{{label}"discs": {n}, "stack": "{stack}", "frame_us": {median:.1}}}"#);
            }
        }
    }
}
