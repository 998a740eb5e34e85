//! What enemies are, and what they decide to do.

use super::hitbox::Hitbox;
use super::time::{count_down, short_ticks, stride};
use super::{Context, EnemyRules, Happening, Rules, SEATS, Who, World};
use truestep::collision::{Circle, Sweep};
use truestep::{Angle, Fx, List, State, Vec2, fx};

/// A chasing enemy looks for the nearest player once in this many ticks. That is cheap, and it keeps
/// a wrong guess at a player's input from moving every enemy.
const THINK_TICKS: u32 = 8;

/// What an enemy is doing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, State)]
pub enum Action {
    /// Moving toward a player, until it can attack.
    Chase,
    /// Appearing, and harmless.
    Grow,
    /// Near enough, and waiting until it can attack.
    Hold,
    /// About to attack along its heading.
    Warn,
    /// Hurting what it touches.
    Lunge,
}

/// A direction in 256ths of a turn. It is coarse, so that it seldom changes in a snapshot.
#[derive(Clone, Copy, Debug, PartialEq, Eq, State)]
pub struct Heading(pub u8);

impl From<Angle> for Heading {
    fn from(angle: Angle) -> Self {
        Self((angle.0.wrapping_add(128) >> 8) as u8)
    }
}

impl From<Heading> for Angle {
    #[inline]
    fn from(heading: Heading) -> Self {
        Self(u16::from(heading.0) << 8)
    }
}

/// One enemy.
#[derive(Clone, Copy, Debug, PartialEq, Eq, State)]
#[state(row)]
pub struct Enemy {
    /// Its number in the order of spawning, or one made from its parent's.
    pub id: u32,
    /// Its place in [`Rules::enemy`].
    pub kind: u8,
    /// Where it is.
    pub position: Vec2,
    /// Where it faces.
    pub heading: Heading,
    /// What it has left.
    pub health: u16,
    /// What it is doing.
    pub action: Action,
    /// Ticks left of that; while it chases or holds, until it may attack.
    pub timer: u16,
}

impl Enemy {
    /// The most enemies alive. No more appear beyond that.
    pub const MOST: usize = 1 << 16;
}

impl EnemyRules {
    /// How far a lunge goes.
    pub fn lunge_length(&self) -> Fx {
        self.lunge_speed * self.lunge_seconds / 2
    }
}

impl World {
    /// The rules of the enemy in a row.
    #[inline]
    pub fn kind_of<'a>(&self, row: usize, rules: &'a Rules) -> &'a EnemyRules {
        &rules.enemy[usize::from(self.enemies.kind[row])]
    }

    /// The body of the enemy in a row.
    #[inline]
    pub fn enemy_body(&self, row: usize, rules: &Rules) -> Circle {
        Circle::new(self.enemies.position[row], self.kind_of(row, rules).radius)
    }

    pub(super) fn direct_enemies(&mut self, context: &mut Context<'_>) {
        let prey: List<Vec2, SEATS> = self.fighters().map(|(_, player)| player.position).collect();
        // Listed first and without a branch, since which ones are due cannot be predicted.
        let mut due = std::mem::take(&mut context.scratch.rows);
        due.resize(self.enemies.len(), 0);
        let (enemies, mut count) = (&mut *self.enemies, 0);
        for (row, ((id, action), timer)) in
            enemies.id.iter().zip(&*enemies.action).zip(&mut *enemies.timer).enumerate()
        {
            count_down(timer);
            due[count] = row;
            count += usize::from(
                !matches!(action, Action::Chase | Action::Hold)
                    | id.wrapping_add(self.clock).is_multiple_of(THINK_TICKS),
            );
        }
        due[..count].iter().for_each(|&row| self.act(row, &prey, context));
        context.scratch.rows = due;
    }

    fn act(&mut self, row: usize, prey: &[Vec2], context: &mut Context<'_>) {
        let (mut enemy, kind) = (self.enemies.row(row), self.kind_of(row, context.rules));
        let who = Who::Enemy(enemy.id, kind.look);
        match enemy.action {
            Action::Chase | Action::Hold => {
                let offsets = prey.iter().map(|&player| player - enemy.position);
                let Some(offset) = offsets.min_by_key(|offset| offset.length_squared()) else {
                    return self.enemies.action[row] = Action::Hold;
                };
                enemy.heading = Angle::of(offset).into();
                let is_within = |distance: Fx| offset.length_squared() < distance.squared();
                // Wider than a shot, which would otherwise clip the same corner for ever.
                let sight = Sweep {
                    body: Circle::new(enemy.position, kind.shot_radius + fx!(0.09)),
                    motion: offset,
                };
                let can_see = || context.arena.first_pillar(sight).is_none();
                enemy.action = if is_within(kind.standoff) && can_see() {
                    Action::Hold
                } else {
                    Action::Chase
                };
                if enemy.timer == 0 && is_within(kind.range) && can_see() {
                    (enemy.action, enemy.timer) = (Action::Warn, short_ticks(kind.warn_seconds));
                    context
                        .events
                        .push(Happening::Warned(who).at(enemy.position, enemy.heading.into()));
                }
            }
            Action::Lunge if enemy.timer > 0 => {
                let body = Circle::new(enemy.position, kind.radius);
                let speed = kind.lunge_speed
                    * Fx::ratio(enemy.timer.into(), short_ticks(kind.lunge_seconds).into())
                        .min(Fx::ONE);
                enemy.position = context
                    .arena
                    .slide(body, stride(Angle::from(enemy.heading).direction() * speed));
                let path = Sweep { body, motion: enemy.position - body.centre };
                self.strike(
                    &Hitbox {
                        path,
                        owner: None,
                        damage: kind.damage,
                        victims: u16::MAX,
                        spares_touching: false,
                    },
                    context,
                );
            }
            Action::Grow | Action::Warn if enemy.timer > 0 => return,
            Action::Grow => enemy.action = Action::Chase,
            Action::Warn if kind.lunge_seconds > Fx::ZERO => {
                (enemy.action, enemy.timer) = (Action::Lunge, short_ticks(kind.lunge_seconds));
                context
                    .events
                    .push(Happening::Lunged(who).at(enemy.position, enemy.heading.into()));
            }
            Action::Warn | Action::Lunge => {
                self.fire_enemy_shots(
                    (enemy.id, kind),
                    enemy.position,
                    enemy.heading.into(),
                    context,
                );
                (enemy.action, enemy.timer) = (Action::Chase, short_ticks(kind.cooldown_seconds));
            }
        }
        self.enemies.set(row, enemy);
    }
}
