//! What is written over the arena: name tags, prompts and announcements.

use super::{name_of, top_bar};
use crate::rules::{Arena, Event, Happening, Phase, Rules, TICK_RATE, Upgrade, Who, World, ticks};
use crate::settings::Keys;
use crate::view::Shell;
use crate::view::art::{Ink, palette};
use crate::view::controls::Controls;
use crate::view::scene::{Scene, point};
use crate::view::ui::{self, Pen, egui};
use egui::{Align2, FontId};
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
        top_bar::show(&pen, canvas, frame, own.or(scene.watched), size);

        let spot = size * vec2(0.5, 0.25);
        self.banner.take_if(|(.., at)| get_time() > *at + BANNER_SECONDS);
        if let Some((title, detail, colour)) = prompt(frame, own, &shell.controls)
            .filter(|_| self.banner.is_none() || frame.state().paused_by.is_some())
        {
            shell.glyphs.need(context, &detail);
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
fn prompt(
    frame: &Frame<World>,
    own: Option<Seat>,
    Controls { keys, layout, .. }: &Controls,
) -> Option<(String, String, Color)> {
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
                    format!("Press {} when you are ready", layout.label(&keys.ready))
                }
            });
            (format!("{ready}/{active} READY"), detail.unwrap_or_default(), palette::ACCENT)
        }
        (_, Phase::Countdown, Some(_)) if world.round == 0 => {
            let Keys { up, left, down, right, fire, dash, .. } = keys;
            let [up, left, down, right, fire, dash] =
                [up, left, down, right, fire, dash].map(|key| layout.label(key));
            let help =
                format!("Move: {up} {left} {down} {right}     Fire: {fire}     Dash: {dash}");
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
