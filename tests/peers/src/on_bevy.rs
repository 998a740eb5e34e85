//! bevy_ggrs, running the plain step over components.

use crate::plain::{MixedStep, PlainStep, Rules};
use crate::scene::{Scene, side};
use crate::{Cfg, Frame, synctest};
use bevy::{ecs::component::Mutable, prelude::*, time::TimeUpdateStrategy};
use bevy_ggrs::{LocalInputs, RollbackFrameCount, prelude::*};

pub fn on_bevy(scene: Scene, n: usize) -> Frame {
    match scene {
        Scene::Mixed => frame::<MixedStep>(scene.bodies(n)),
        _ => frame::<PlainStep>(scene.discs(n)),
    }
}

fn frame<R: Rules<Thing: Component<Mutability = Mutable>>>(things: Vec<R::Thing>) -> Frame {
    let n = things.len();
    let mut app = App::new();
    app.add_plugins(MinimalPlugins)
        .insert_resource(TimeUpdateStrategy::ManualDuration(std::time::Duration::from_secs_f64(
            1.0 / 60.0,
        )))
        .insert_resource(Session::SyncTest(synctest::<u8>()))
        .add_plugins(GgrsPlugin::<Cfg<u8>>::default())
        .rollback_component_with_copy::<R::Thing>()
        .checksum_component_with_hash::<R::Thing>()
        .add_systems(ReadInputs, |mut c: Commands| {
            c.insert_resource(LocalInputs::<Cfg<u8>>([(0, 0u8)].into_iter().collect()))
        })
        .add_systems(Startup, move |mut c: Commands| {
            things.iter().copied().for_each(|d| {
                c.spawn((d, Rollback));
            })
        })
        .add_systems(
            GgrsSchedule,
            move |mut q: Query<&mut R::Thing>,
                  mut step: Local<R>,
                  mut all: Local<Vec<R::Thing>>| {
                all.clear();
                all.extend(q.iter().copied());
                step.run(&mut all, side(n));
                q.iter_mut().zip(all.iter()).for_each(|(mut d, new)| *d = *new);
            },
        );
    Box::new(move || {
        let before = app.world().resource::<RollbackFrameCount>().0;
        while app.world().resource::<RollbackFrameCount>().0 == before {
            app.update()
        }
    })
}
