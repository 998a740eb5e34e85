//! The scoreboard, which is also the heart of the results.

use super::name_of;
use crate::rules::{Phase, World};
use crate::view::art::palette;
use crate::view::ui::{self, egui};
use egui::RichText;
use truestep::PeerId;
use truestep::view::Frame;

/// Lists the players of `world`, best first, and returns the peer whose "Kick" was clicked.
pub(super) fn table(
    ui: &mut egui::Ui,
    frame: &Frame<World>,
    world: &World,
    can_kick: bool,
) -> Option<PeerId> {
    let mut players: Vec<_> =
        World::seats().zip(&world.players).filter(|(_, player)| player.is_here()).collect();
    players.sort_by_key(|(_, player)| std::cmp::Reverse(player.score));
    let (roster, mut kicked) = (&frame.roster, None);
    let mut offer_kick = |ui: &mut egui::Ui, peer: Option<PeerId>| {
        kicked = peer
            .filter(|&peer| can_kick && peer != roster.host() && ui.small_button("Kick").clicked())
            .or(kicked);
        ui.end_row();
    };
    ui.spacing_mut().interact_size.y = 22.0;
    let rows = |ui: &mut egui::Ui| {
        ui.allocate_space([if can_kick { 240.0 } else { 290.0 }, 0.0].into());
        ["Score", "Kills", "Deaths", "Ping"].into_iter().for_each(|title| ui::hint(ui, title));
        ui.end_row();
        for (seat, player) in players {
            let member = roster.in_seat(seat);
            let name =
                format!("{}{}", name_of(frame, seat), if player.is_ready { " ✔" } else { "" });
            ui.add(
                egui::Label::new(RichText::new(name).color(ui::colour(palette::of_seat(seat).0)))
                    .truncate(),
            );
            [player.score, player.kills, player.deaths]
                .into_iter()
                .for_each(|number| _ = ui.label(number.to_string()));
            ui.label(match (member, frame.pings_ms.get(seat.index())) {
                (Some(member), _) if !member.connected => "lost".to_owned(),
                _ if frame.network.bytes_down == 0 => String::new(),
                (Some(member), _) if member.peer == roster.host() => "host".to_owned(),
                (_, ping) => ping.map_or_default(|ping| format!("{ping} ms")),
            });
            offer_kick(ui, member.map(|member| member.peer));
        }
        for spectator in roster.members().iter().filter(|member| member.seat.is_none()) {
            [spectator.name.as_str(), "watching", "", "", ""]
                .into_iter()
                .for_each(|text| ui::hint(ui, text));
            offer_kick(ui, Some(spectator.peer));
        }
    };
    egui::ScrollArea::vertical().max_height(280.0).min_scrolled_height(280.0).show(ui, |ui| {
        egui::Grid::new("scores").min_col_width(56.0).spacing([12.0, 6.0]).show(ui, rows)
    });
    kicked
}

/// The title of the results, once the end of the match is final.
pub(super) fn verdict(frame: &Frame<World>) -> Option<String> {
    let world = frame.final_state();
    let best = World::seats().max_by_key(|seat| world.players[seat.index()].kills)?;
    match world.phase {
        // A moment to see how it ended, and to let go of the trigger.
        _ if world.phase_ticks < 60 => None,
        Phase::Won if frame.rules.is_versus() => Some(format!("{} wins", name_of(frame, best))),
        Phase::Won => Some("You held out".to_owned()),
        Phase::Lost => Some(format!("Overrun in round {}", world.round)),
        _ => None,
    }
}
