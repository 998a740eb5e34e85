//! What is written over the arena: the round, health, name tags and announcements.

use super::name_of;
use crate::rules::{Arena, Event, Happening, Phase, Rules, TICK_RATE, Upgrade, Who, World, ticks};
use crate::settings::Keys;
use crate::view::Shell;
use crate::view::art::{Canvas, Ink, Shape, palette};
use crate::view::scene::{Scene, point};
use crate::view::ui::{self, egui};
use egui::{Align2, FontId, Painter, pos2};
use macroquad::prelude::*;
use truestep::Seat;
use truestep::view::{Frame, Notice};

const BANNER_SECONDS: f64 = 1.6;
const HURT_SECONDS: f64 = 0.4;

#[derive(Default)]
pub(super) struct Hud {
    /// An announcement, and when it was made.
    banner: Option<(String, Color, f64)>,
    hurt_at: Option<f64>,
}

/// Writes over the scene, in the interface's points.
pub(super) struct Pen(Painter);

impl Pen {
    pub(super) fn new(context: &egui::Context) -> Self {
        Self(context.layer_painter(egui::LayerId::background()))
    }

    pub(super) fn write(&self, at: Vec2, anchor: Align2, text: &str, font: FontId, colour: Color) {
        for (offset, colour) in [(1.5, palette::VOID.with_alpha(colour.a * 0.8)), (0.0, colour)] {
            self.0.text(
                pos2(at.x + offset, at.y + offset),
                anchor,
                text,
                font.clone(),
                ui::colour(colour),
            );
        }
    }

    /// A large line with a small one under it.
    pub(super) fn announce(&self, at: Vec2, title: &str, detail: &str, colour: Color) {
        self.write(at, Align2::CENTER_BOTTOM, title, FontId::monospace(38.0), colour);
        self.write(
            at + vec2(0.0, 4.0),
            Align2::CENTER_TOP,
            detail,
            FontId::proportional(20.0),
            palette::TEXT.with_alpha(colour.a),
        );
    }
}

fn describe(upgrade: Upgrade, rules: &Rules) -> (&'static str, String) {
    let (upgrades, percent) = (&rules.upgrades, |share: truestep::Fx| (share * 100).round());
    match upgrade {
        Upgrade::Damage => ("Damage", format!("+{} a bullet", upgrades.damage)),
        Upgrade::Speed => ("Speed", format!("+{}%", percent(upgrades.speed))),
        Upgrade::Reload => ("Rapid fire", format!("-{}% reload", percent(upgrades.reload))),
        Upgrade::Spread => ("Spread", format!("+{} a shot", upgrades.spread)),
        Upgrade::Pierce => ("Pierce", format!("+{} enemy", upgrades.pierce)),
        Upgrade::Ricochet => ("Ricochet", format!("+{} bounce", upgrades.ricochet)),
    }
}

impl Hud {
    pub(super) fn react(
        &mut self,
        notice: &Notice<Event>,
        frame: &Frame<World>,
        own: Option<Seat>,
    ) {
        let (what, rounds) = (notice.event.what, frame.rules.rounds.count);
        let (text, colour) = match what {
            _ if !Event::is_due(notice) => return,
            Happening::Hit { victim: Who::Player(seat), .. } if Some(seat) == own => {
                return self.hurt_at = Some(get_time());
            }
            Happening::RoundStarted(_) if rounds <= 1 => {
                (if rounds == 0 { "FIGHT" } else { "HOLD OUT" }.to_owned(), palette::ACCENT)
            }
            Happening::RoundStarted(round) if round == rounds => {
                ("FINAL ROUND".to_owned(), palette::DANGER)
            }
            Happening::RoundStarted(round) => (format!("ROUND {round}"), palette::ACCENT),
            Happening::RoundCleared(_) => ("ROUND CLEARED".to_owned(), palette::GOOD),
            _ => return,
        };
        self.banner = Some((text, colour, get_time()));
    }

    pub(super) fn show(
        &mut self,
        context: &egui::Context,
        shell: &mut Shell,
        frame: &Frame<World>,
        scene: &Scene,
        own: Option<Seat>,
    ) {
        let (pen, size, canvas) = (
            Pen::new(context),
            vec2(screen_width(), screen_height()) / ui::zoom(),
            &mut shell.canvas,
        );
        canvas.look_at(size / 2.0, ui::zoom());
        let hurt = self.hurt_at.map_or(0.0, |at| 1.0 - (get_time() - at) / HURT_SECONDS) as f32;
        for width in [8.0, 20.0, 36.0, 56.0].into_iter().filter(|_| hurt > 0.0) {
            canvas.border(
                Vec2::ZERO,
                size,
                width,
                Ink::light(palette::DANGER.with_alpha(0.1 * hurt)),
            );
        }
        label_things(&pen, frame, scene, own.or(scene.watched));
        canvas.rectangle(Vec2::ZERO, vec2(size.x, 46.0), Ink::flat(palette::VOID.with_alpha(0.75)));
        show_progress(&pen, canvas, frame, size);
        own.or(scene.watched)
            .into_iter()
            .for_each(|seat| show_player(&pen, canvas, frame, seat, size));

        let spot = size * vec2(0.5, 0.25);
        self.banner.take_if(|(.., at)| get_time() > *at + BANNER_SECONDS);
        if let Some((title, detail, colour)) = prompt(frame, own, &shell.settings.current.keys)
            .filter(|_| self.banner.is_none() || frame.state().paused_by.is_some())
        {
            pen.announce(spot, &title, &detail, colour);
        } else if let Some((text, colour, at)) = &self.banner {
            pen.announce(
                spot,
                text,
                "",
                colour.with_alpha((((at + BANNER_SECONDS - get_time()) * 3.0) as f32).min(1.0)),
            );
        }
    }
}

/// What the player is waiting for, or is being waited for to do.
fn prompt(frame: &Frame<World>, own: Option<Seat>, keys: &Keys) -> Option<(String, String, Color)> {
    let (world, rules) = (frame.state(), &*frame.rules);
    let (me, seconds_left) = (
        own.map(|seat| &world.players[seat.index()]),
        world.ticks_left(rules).unwrap_or(0).div_ceil(TICK_RATE as u32),
    );
    let (ready, active) = world.readiness();
    Some(match (world.paused_by, world.phase, me) {
        (Some(_), ..) if world.paused_by == own => return None,
        (Some(seat), ..) => {
            let left = ticks(rules.lobby.pause_seconds)
                .checked_sub(world.pause_ticks)
                .map(|left| format!(", for {} at most", ui::clock(left.into())));
            (
                "PAUSED".to_owned(),
                format!("by {}{}", name_of(frame, seat), left.unwrap_or_default()),
                palette::WARNING,
            )
        }
        (_, Phase::Lobby, me) if !rules.lobby.skip => {
            let detail = me.map(|me| {
                if me.is_ready {
                    "Waiting for the others".to_owned()
                } else {
                    format!("Press {} when you are ready", keys.ready.0)
                }
            });
            (format!("{ready}/{active} READY"), detail.unwrap_or_default(), palette::ACCENT)
        }
        (_, Phase::Countdown, Some(_)) if world.round == 0 => {
            let Keys { up, left, down, right, fire, dash, .. } = keys;
            let help = format!(
                "Move: {} {} {} {}     Fire: {}     Dash: {}",
                up.0, left.0, down.0, right.0, fire.0, dash.0
            );
            (seconds_left.max(1).to_string(), help, palette::ACCENT)
        }
        (_, Phase::Countdown, _) => {
            (seconds_left.max(1).to_string(), "Get ready".to_owned(), palette::ACCENT)
        }
        (_, Phase::Upgrade, Some(me)) if me.is_choosing() => (
            "SHOOT AN UPGRADE".to_owned(),
            format!("One is chosen for you in {seconds_left} s"),
            palette::GOOD,
        ),
        (_, Phase::Upgrade, _) => {
            (String::new(), "Upgrades are being chosen".to_owned(), palette::GOOD)
        }
        (_, Phase::Fight, Some(me)) if me.health == 0 && me.is_here() => (
            "YOU ARE DOWN".to_owned(),
            if rules.is_versus() { "Back in a moment" } else { "You return when the round ends" }
                .to_owned(),
            palette::DANGER,
        ),
        _ => return None,
    })
}

fn label_things(pen: &Pen, frame: &Frame<World>, scene: &Scene, own: Option<Seat>) {
    let (world, rules) = (frame.state(), &*frame.rules);
    let on_screen = |place: Vec2| scene.camera.screen_point(place) / ui::zoom();
    for (seat, player) in World::seats().zip(&world.players).filter(|(_, player)| player.is_here())
    {
        let note = if !player.is_active() {
            " (away)"
        } else if player.is_ready {
            " ✔"
        } else {
            ""
        };
        let colour =
            palette::of_seat(seat).0.with_alpha(if player.is_fighting() { 0.9 } else { 0.4 });
        let above = scene.places[seat.index()] - vec2(0.0, rules.player.radius.to_f32() + 0.35);
        pen.write(
            on_screen(above),
            Align2::CENTER_BOTTOM,
            &format!("{}{note}", name_of(frame, seat)),
            FontId::proportional(16.0),
            colour,
        );
    }
    let arena = Arena::new(rules, world.round);
    for (upgrade, body) in
        own.into_iter().flat_map(|seat| world.players[seat.index()].pickups(&arena))
    {
        let ((title, effect), below) =
            (describe(upgrade, rules), on_screen(point(body.centre) + vec2(0.0, 1.0)));
        pen.write(below, Align2::CENTER_TOP, title, FontId::proportional(19.0), palette::TEXT);
        pen.write(
            below + vec2(0.0, 22.0),
            Align2::CENTER_TOP,
            &effect,
            FontId::proportional(15.0),
            palette::FAINT,
        );
    }
}

fn show_progress(pen: &Pen, canvas: &mut Canvas, frame: &Frame<World>, size: Vec2) {
    let (world, rules) = (frame.state(), &*frame.rules);
    let time = match world.ticks_left(rules).filter(|_| world.phase == Phase::Fight) {
        Some(0) => format!("   {} LEFT", world.enemies.len()),
        Some(left) if rules.swarm.most > 0 => {
            format!("   {}   {} ENEMIES", ui::clock(left.into()), world.enemies.len())
        }
        left => left.map(|left| format!("   {}", ui::clock(left.into()))).unwrap_or_default(),
    };
    let stage = match (world.round, rules.rounds.count) {
        (0, _) => if rules.lobby.skip { "" } else { "LOBBY" }.to_owned(),
        (_, 0) => format!(
            "FIRST TO {}   BEST {}",
            rules.versus.kills,
            world.players.iter().map(|player| player.kills).max().unwrap_or(0)
        ),
        (_, 1) => "SURVIVE".to_owned(),
        (round, count) => format!("ROUND {round}/{count}"),
    };
    pen.write(
        vec2(size.x / 2.0, 23.0),
        Align2::CENTER_CENTER,
        &(stage + &time),
        FontId::monospace(20.0),
        palette::TEXT,
    );
    if let Some(row) =
        (0..world.enemies.len().min(1000)).find(|&row| world.kind_of(row, rules).boss)
    {
        let share = f32::from(world.enemies.health[row])
            / f32::from(world.full_health(world.kind_of(row, rules), rules));
        bar(canvas, vec2(size.x / 2.0 - 200.0, 40.0), vec2(400.0, 6.0), share, palette::DANGER);
    }
}

fn bar(canvas: &mut Canvas, corner: Vec2, size: Vec2, share: f32, colour: Color) {
    canvas.rectangle(corner, corner + size, Ink::flat(palette::GRID));
    if share > 0.0 {
        canvas.rectangle(corner, corner + size * vec2(share.min(1.0), 1.0), Ink::flat(colour));
    }
}

fn show_player(pen: &Pen, canvas: &mut Canvas, frame: &Frame<World>, seat: Seat, size: Vec2) {
    let (player, rules, (colour, hull)) =
        (&frame.state().players[seat.index()], &*frame.rules, palette::of_seat(seat));
    canvas.shape(hull, vec2(26.0, 23.0), 12.0, 0.0, Ink::outline(colour, 0.2));
    let (health, most) = (f32::from(player.health), f32::from(rules.player.health));
    let (cells, tint) = (
        if most <= 10.0 { most } else { 1.0 },
        if health * 4.0 <= most { palette::DANGER } else { colour },
    );
    for cell in (0..cells as u8).map(f32::from) {
        bar(
            canvas,
            vec2(50.0 + cell * 150.0 / cells, 12.0),
            vec2(150.0 / cells - 4.0, 14.0),
            health / most * cells - cell - 0.001,
            tint,
        );
    }
    let dash = 1.0
        - f32::from(player.dash_cooldown_ticks) / ticks(rules.dash.cooldown_seconds).max(1) as f32;
    bar(
        canvas,
        vec2(50.0, 31.0),
        vec2(146.0, 4.0),
        dash,
        if dash >= 1.0 { palette::TEXT } else { palette::FAINT.with_alpha(0.5) },
    );
    let taken = Upgrade::ALL
        .into_iter()
        .map(|upgrade| (upgrade, player.upgrades.count(upgrade)))
        .filter(|(_, count)| *count > 0);
    for (nth, (upgrade, count)) in taken.enumerate() {
        let at = vec2(224.0 + 30.0 * nth as f32, 21.0);
        canvas.shape(
            palette::icon(upgrade),
            at,
            13.0,
            0.0,
            Ink { glow: 0.0, ..Ink::outline(colour, 0.08) },
        );
        (0..count.min(5)).for_each(|pip| {
            canvas.shape(
                Shape::Disc,
                at + vec2(5.0 * f32::from(pip) - 2.5 * f32::from(count.min(5) - 1), 18.0),
                1.8,
                0.0,
                Ink::flat(colour),
            )
        });
    }
    let score = if rules.is_versus() {
        format!("{} KILLS", player.kills)
    } else {
        format!("{:06}", player.score)
    };
    pen.write(
        vec2(size.x - 130.0, 23.0),
        Align2::RIGHT_CENTER,
        &score,
        FontId::monospace(20.0),
        colour,
    );
}
