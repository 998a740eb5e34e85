//! Bullets in flight.

use super::hitbox::Hitbox;
use super::time::count_down;
use super::{Context, Happening, World};
use truestep::collision::{Circle, Sweep};
use truestep::{Angle, Fx, Seat, State, Vec2, fx};

/// A bouncing bullet restarts this far off the wall, so that rounding cannot leave it inside.
const CLEARANCE: Fx = fx!(0.01);

/// One bullet.
#[derive(Clone, Copy, Debug, PartialEq, Eq, State)]
#[state(row)]
pub struct Bullet {
    /// Made from its owner and their own count, so a misprediction elsewhere leaves it alone.
    pub id: u32,
    /// The player who fired it, or `None` for an enemy.
    pub owner: Option<Seat>,
    /// Where it is.
    pub position: Vec2,
    /// How far it flies in a tick.
    pub stride: Vec2,
    /// Its size.
    pub radius: Fx,
    /// How long it has left.
    pub ticks_left: u16,
    /// The health that it takes.
    pub damage: u16,
    /// How many more bodies it passes through.
    pub pierce: u16,
    /// How many more times it bounces.
    pub bounces: u16,
    /// Whether it has passed through a body, and so may be inside one that it has hurt already.
    pub has_pierced: bool,
}

impl Bullet {
    /// The most bullets in flight. No more are fired beyond that.
    pub const MOST: usize = 2048;
}

impl World {
    pub(super) fn fly_bullets(&mut self, context: &mut Context<'_>) {
        let mut bullets = std::mem::take(&mut self.bullets);
        bullets.retain(|bullet| self.fly(bullet, context));
        self.bullets = bullets;
    }

    /// Says whether the bullet flies on.
    fn fly(&mut self, bullet: &mut Bullet, context: &mut Context<'_>) -> bool {
        let mut path =
            Sweep { body: Circle::new(bullet.position, bullet.radius), motion: bullet.stride };
        let wall = context.arena.first_wall(path);
        path.motion *= wall.map_or(Fx::ONE, |wall| wall.time);
        let hitbox = Hitbox {
            path,
            owner: bullet.owner,
            damage: bullet.damage,
            victims: bullet.pierce.saturating_add(1),
            spares_touching: bullet.has_pierced,
        };
        let hits = self.strike(&hitbox, context);
        if hits > bullet.pierce || self.take_pickup(&hitbox, context) {
            return false;
        }
        (bullet.position, bullet.pierce) = (path.at(Fx::ONE), bullet.pierce - hits);
        bullet.has_pierced |= hits > 0;
        if let Some(wall) = wall {
            context.events.push(
                Happening::Spark { bullet: bullet.id }.at(bullet.position, Angle::of(wall.normal)),
            );
            let Some(bounces) = bullet.bounces.checked_sub(1) else { return false };
            (bullet.bounces, bullet.stride) = (bounces, bullet.stride.reflect(wall.normal));
            bullet.position += wall.normal * CLEARANCE;
        }
        !count_down(&mut bullet.ticks_left)
    }
}
