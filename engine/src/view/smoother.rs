//! Drawing between ticks, and hiding corrections.

use super::frame::{Frame, lerp};
use crate::math::Vec2;
use crate::sim::{Simulation, Tick};
use std::collections::HashMap;
use std::hash::Hash;
use std::sync::Arc;

/// The spring's rate, a second. An error is all but gone after 5 / rate.
const GENTLE_RATE: f32 = 14.0;
const QUICK_RATE: f32 = 50.0;

/// Places things for drawing: between ticks, and with corrections absorbed.
///
/// The state adopts a correction at once. What is drawn keeps the old place and is pulled to the
/// new one by a critically damped spring; past `transition_distance` the pull is quick and plain
/// to see, because gliding that far would show something untrue for too long.
pub struct Smoother<G, K> {
    /// An error larger than this ends in about a tenth of a second. The default is 0.5.
    pub transition_distance: f32,
    /// Something that moves farther than this in one tick jumps. The default is 4.
    pub teleport_distance: f32,
    seen: Option<Seen<G, K>>,
    springs: HashMap<K, Spring>,
}

/// The newest state at the last call.
struct Seen<G, K> {
    tick: Tick,
    state: Arc<G>,
    things: Vec<(K, Vec2)>,
    seconds: f64,
}

#[derive(Default)]
struct Spring {
    offset: [f32; 2],
    velocity: [f32; 2],
    is_quick: bool,
}

impl Spring {
    /// The exact solution, so the path is the same at any frame rate. Returns false once at rest.
    fn relax(&mut self, seconds: f32) -> bool {
        let rate = if self.is_quick { QUICK_RATE } else { GENTLE_RATE };
        let decay = (-rate * seconds).exp();
        for (offset, velocity) in self.offset.iter_mut().zip(&mut self.velocity) {
            let pull = (*velocity + rate * *offset) * seconds;
            (*offset, *velocity) = ((*offset + pull) * decay, (*velocity - rate * pull) * decay);
        }
        length(self.offset) > 1e-3
    }
}

fn length([x, y]: [f32; 2]) -> f32 {
    (x * x + y * y).sqrt()
}

impl<G, K> Default for Smoother<G, K> {
    fn default() -> Self {
        Self {
            transition_distance: 0.5,
            teleport_distance: 4.0,
            seen: None,
            springs: HashMap::new(),
        }
    }
}

/// For each thing in `new`, its place in `old` if it is there.
fn matched<K: Copy + Eq + Hash>(new: &[(K, Vec2)], old: &[(K, Vec2)]) -> Vec<Option<Vec2>> {
    // Nearly everything keeps its row, so only the rest is looked up.
    let in_place = |row: usize| {
        Some(old.get(row).filter(|(id, _)| Some(*id) == new.get(row).map(|it| it.0))?.1)
    };
    let moved = old.iter().enumerate().filter(|&(row, _)| in_place(row).is_none());
    let moved: HashMap<K, Vec2> = moved.map(|(_, &thing)| thing).collect();
    let find =
        |(row, (id, _)): (usize, &(K, Vec2))| in_place(row).or_else(|| moved.get(id).copied());
    new.iter().enumerate().map(find).collect()
}

impl<G: Simulation, K: Copy + Eq + Hash> Smoother<G, K> {
    /// Where to draw each thing now. Call it once for each drawn frame.
    ///
    /// `things` lists a state's things, each with an id and a position. The result follows the
    /// order that it gives for [`Frame::state`].
    pub fn place<'a, I>(
        &mut self,
        frame: &'a Frame<G>,
        things: impl Fn(&'a G) -> I,
    ) -> Vec<[f32; 2]>
    where
        I: IntoIterator<Item = (K, Vec2)>,
    {
        let list = |state| things(state).into_iter().collect::<Vec<_>>();
        if let Some(seen) = self.seen.take() {
            let elapsed = (frame.seconds() - seen.seconds).abs() as f32;
            self.springs.retain(|_, spring| spring.relax(elapsed));
            if let Some(revised) = frame.at(seen.tick).filter(|it| !Arc::ptr_eq(it, &seen.state)) {
                self.absorb(&seen.things, &list(revised));
            }
        }

        let blend = frame.present();
        let (from, to) = (list(blend.from), list(frame.state()));
        let place = |(&(id, to), from): (&(K, Vec2), Option<Vec2>)| {
            let from = from.filter(|&from| length((to - from).to_f32()) <= self.teleport_distance);
            let [x, y] = lerp(from.unwrap_or(to).to_f32(), to.to_f32(), blend.share);
            let [dx, dy] = self.springs.get(&id).map_or([0.0; 2], |spring| spring.offset);
            [x + dx, y + dy]
        };
        let places = to.iter().zip(matched(&to, &from)).map(place).collect();
        let (tick, seconds) = (frame.tick, frame.seconds());
        self.seen =
            frame.at(tick).map(|state| Seen { tick, state: state.clone(), things: to, seconds });
        places
    }

    fn absorb(&mut self, shown: &[(K, Vec2)], revised: &[(K, Vec2)]) {
        for (&(id, right), wrong) in revised.iter().zip(matched(revised, shown)) {
            let Some(error) = wrong.filter(|&wrong| wrong != right).map(|wrong| wrong - right)
            else {
                continue;
            };
            let spring = self.springs.entry(id).or_default();
            spring.offset = [0, 1].map(|axis| spring.offset[axis] + error.to_f32()[axis]);
            spring.is_quick |= length(spring.offset) > self.transition_distance;
            if length(spring.offset) > self.teleport_distance {
                self.springs.remove(&id);
            }
        }
    }
}
