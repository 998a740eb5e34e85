//! The controls of a replay: speed, steps, a timeline, and what each player is pressing.

use super::{Exit, name_of, scores};
use crate::rules::{Happening, Input, Who, World};
use crate::settings::Key;
use crate::view::Shell;
use crate::view::art::palette;
use crate::view::ui::{self, egui};
use egui::{Align2, FontId, Rect, Sense, Stroke, Ui, pos2, vec2};
use macroquad::input::{KeyCode, is_key_pressed};
use truestep::view::{Frame, Playback};
use truestep::{Angle, Entry, Seat, Tick};

const LEAP_TICKS: u64 = 300;

pub(super) fn show(
    context: &egui::Context,
    shell: &Shell,
    playback: &mut Playback<World>,
    frame: &Frame<World>,
    watched: &mut Option<Seat>,
) -> Option<Exit> {
    // The keys below are the viewer's own, and must not also press a button.
    context.memory_mut(|memory| memory.stop_text_input());
    let verdict = scores::verdict(frame);
    if verdict.is_some() || shell.controls.is_down(&shell.controls.keys.scores) {
        ui::panel(context, verdict.as_deref().unwrap_or("Scores"), 580.0, |ui| {
            scores::table(ui, frame, frame.state(), false)
        });
    }
    egui::Area::new("inputs".into()).anchor(Align2::LEFT_TOP, [8.0, 54.0]).show(context, |ui| {
        ui.spacing_mut().item_spacing.y = 4.0;
        for (seat, entry) in
            World::seats().zip(&frame.entries).filter(|(_, entry)| **entry != Entry::Empty)
        {
            if show_input(ui, (seat, &name_of(frame, seat)), entry.input(), *watched == Some(seat))
                .clicked()
            {
                *watched = Some(seat).filter(|&seat| *watched != Some(seat));
            }
        }
    });
    let bar = egui::Frame::new()
        .fill(ui::colour(palette::VOID.with_alpha(0.85)))
        .inner_margin(egui::Margin::symmetric(12, 8));
    let is_leaving = egui::TopBottomPanel::bottom("viewer")
        .frame(bar)
        .show_separator_line(false)
        .show(context, |ui| {
            ui.horizontal(|ui| {
                ui.spacing_mut().button_padding.x = 8.0;
                ui.spacing_mut().item_spacing.x = 6.0;
                let is_leaving = button(ui, "Close", "Esc", is_key_pressed(KeyCode::Escape));
                show_transport(ui, shell, playback);
                show_timeline(ui, playback);
                is_leaving
            })
        });
    is_leaving.inner.inner.then_some(Exit::Leave)
}

fn button(ui: &mut Ui, label: &str, tip: &str, is_keyed: bool) -> bool {
    ui.add(egui::Button::new(label).min_size(vec2(34.0, 0.0))).on_hover_text(tip).clicked()
        || is_keyed
}

fn show_transport(ui: &mut Ui, shell: &Shell, playback: &mut Playback<World>) {
    let (tick, speed) = (playback.tick(), playback.speed());
    let [comma, full_stop] = [',', '.'].map(|it| shell.controls.was_pressed(&Key::Symbol(it)));
    let back = button(ui, "⏮", "One tick back (comma). Left goes back 5 s", comma);
    playback.paused ^= button(
        ui,
        if playback.paused { "▶" } else { "⏸" },
        "Play or pause (Space)",
        is_key_pressed(KeyCode::Space),
    );
    let forward = button(ui, "⏭", "One tick on (full stop). Right goes on 5 s", full_stop);
    playback.paused |= back || forward;
    let seeks = [
        (back, tick - 1),
        (forward, tick + 1),
        (is_key_pressed(KeyCode::Left), tick - LEAP_TICKS),
        (is_key_pressed(KeyCode::Right), tick + LEAP_TICKS),
    ];
    seeks.into_iter().filter(|(is_asked, _)| *is_asked).for_each(|(_, tick)| playback.seek(tick));

    let slower = button(ui, "−", "Slower (Down)", is_key_pressed(KeyCode::Down));
    ui.monospace(format!("{speed:>4}x"));
    let faster = button(ui, "+", "Faster (Up)", is_key_pressed(KeyCode::Up));
    playback.set_speed(speed * f32::from(i8::from(faster) - i8::from(slower)).exp2());
    let (first, last) = (playback.first_tick(), playback.survey().last_tick);
    ui.monospace(format!(
        "{:>5}/{}  tick {:<6}",
        ui::clock(tick.since(first)),
        ui::clock(last.since(first)),
        tick.0
    ));
}

fn show_timeline(ui: &mut Ui, playback: &mut Playback<World>) {
    let (response, painter) =
        ui.allocate_painter(vec2(ui.available_width(), 32.0), Sense::click_and_drag());
    let (track, survey, first) =
        (response.rect.shrink2(vec2(8.0, 13.0)), playback.survey(), playback.first_tick());
    let length = survey.last_tick.since(first).max(1) as f32;
    let x_of = |tick: Tick| track.left() + track.width() * tick.since(first) as f32 / length;
    painter.rect_filled(track, 3, ui::colour(palette::GRID));
    painter.rect_filled(track.with_max_x(x_of(playback.tick())), 3, ui::colour(palette::WALL));
    for (tick, event) in &survey.marks {
        let (x, stroke) = (x_of(*tick), Stroke::new(1.5_f32, ui::colour(palette::TEXT)));
        match event.what {
            Happening::Died(who @ Who::Player(_)) => {
                _ = painter.circle_filled(
                    pos2(x, track.bottom() + 7.0),
                    3.0,
                    ui::colour(palette::of(who)),
                )
            }
            Happening::RoundStarted(round) => {
                painter.vline(x, track.top() - 10.0..=track.bottom(), stroke);
                painter.text(
                    pos2(x + 3.0, track.top()),
                    Align2::LEFT_BOTTOM,
                    round,
                    FontId::monospace(11.0),
                    ui::colour(palette::FAINT),
                );
            }
            _ => _ = painter.vline(x, track.top() - 10.0..=track.bottom() + 10.0, stroke),
        }
    }
    painter.circle_filled(
        pos2(x_of(playback.tick()), track.center().y),
        7.0,
        ui::colour(palette::ACCENT),
    );
    let diverged = survey.diverged_at.map(|tick| {
        format!("From tick {tick} this is not what the host saw. `holdout verify` explains it.")
    });
    if let Some(warning) = diverged.or(survey
        .problem
        .as_ref()
        .map(|problem| format!("The replay stops at tick {}, as {problem}.", survey.last_tick)))
    {
        let corner = response.rect.right_top() - vec2(0.0, 14.0);
        ui.ctx().layer_painter(egui::LayerId::background()).text(
            corner,
            Align2::RIGHT_BOTTOM,
            warning,
            FontId::proportional(16.0),
            ui::colour(palette::WARNING),
        );
    }
    drop(survey);
    if let Some(pointer) = response.interact_pointer_pos() {
        playback.seek(Tick(
            first.0 + ((pointer.x - track.left()) / track.width() * length).max(0.0) as u64,
        ));
    }
}

/// A stick for the movement, a needle for the aim, and a lamp for each button. A click follows the player.
fn show_input(
    ui: &mut Ui,
    (seat, name): (Seat, &str),
    input: Input,
    is_watched: bool,
) -> egui::Response {
    let (response, painter) = ui.allocate_painter(vec2(184.0, 38.0), Sense::click());
    let (area, colour, dim) = (
        response.rect,
        ui::colour(palette::of_seat(seat).0),
        ui::colour(palette::FAINT.with_alpha(0.4)),
    );
    let edge = Stroke::new(
        1.0_f32,
        if is_watched || response.hovered() { colour } else { egui::Color32::TRANSPARENT },
    );
    painter.rect(
        area,
        4,
        ui::colour(palette::VOID.with_alpha(0.75)),
        edge,
        egui::StrokeKind::Inside,
    );
    let hub = area.left_center() + vec2(20.0, 0.0);
    painter.circle_stroke(hub, 14.0, Stroke::new(1.0_f32, dim));
    painter.line_segment(
        [hub, hub + egui::Vec2::angled(Angle::from(input.aim).to_radians()) * 16.0],
        Stroke::new(1.5_f32, ui::colour(palette::TEXT)),
    );
    painter.circle_filled(hub + egui::Vec2::from(input.movement().to_f32()) * 10.0, 4.0, colour);
    painter.with_clip_rect(Rect::from_min_max(area.min, area.max - vec2(4.0, 0.0))).text(
        area.min + vec2(42.0, 2.0),
        Align2::LEFT_TOP,
        name,
        FontId::proportional(15.0),
        colour,
    );
    let mut corner = area.min + vec2(42.0, 22.0);
    for (label, is_held) in
        [("fire", input.fire), ("dash", input.dash), ("ready", input.ready), ("pause", input.pause)]
    {
        let light = if is_held { ui::colour(palette::TEXT) } else { dim };
        corner.x = painter
            .text(corner, Align2::LEFT_TOP, label, FontId::proportional(13.0), light)
            .right()
            + 7.0;
    }
    response
}
