//! The first screen: solo play in one click, and the way to everything else.

use super::{Choice, Options, Outcome, Page, Step, host, join, replays, rules_choice};
use crate::rules::World;
use crate::view::Shell;
use crate::view::ui::{self, egui};
use truestep::net::Invite;
use truestep::run::Match;
use truestep::tools::{Game, Stage};

pub(super) fn show(context: &egui::Context, shell: &mut Shell) -> Outcome {
    // An invite that is pasted here needs only one more click.
    let pasted = context.input(|input| {
        input.events.iter().find_map(|event| {
            if let egui::Event::Paste(text) = event { Some(text.clone()) } else { None }
        })
    });
    let focused = context.memory(|memory| memory.focused());
    let is_in_field = focused.is_some_and(|id| egui::TextEdit::load_state(context, id).is_some());
    // The name of a rules file would pass for that of a host.
    let is_for_field = |text: &str| {
        is_in_field && !text.parse::<Invite>().is_ok_and(|it| it.fingerprint.is_some())
    };
    if let Some(text) = pasted.filter(|text| !is_for_field(text) && !shell.has_dialog()) {
        text.parse::<Invite>().map_err(|why| ui::sentence(format!("that is no invite: {why}")))?;
        return Ok(Some(Step::Open(Page::Join(join::Form::new(text.trim()).into()))));
    }
    let area = egui::Area::new("home".into())
        .pivot(egui::Align2::CENTER_TOP)
        .fixed_pos(context.screen_rect().center() - egui::vec2(0.0, 160.0));
    let column = |ui: &mut egui::Ui| {
        ui.set_width(360.0);
        let settings = &mut shell.settings.current;
        let is_solo = ui::default_choice(ui::wide_button(ui, "Play solo")).clicked();
        rules_choice(ui, &mut settings.rules, true);
        ui.add(egui::Slider::new(&mut settings.bots, 0..=7).text("bots"));
        ui.add_space(6.0);
        let pages: [(&str, &dyn Fn() -> Page); 4] = [
            ("Host a match", &|| Page::Host(host::Form::default())),
            ("Join a match", &|| Page::Join(join::Form::new(&settings.address).into())),
            ("Replays", &|| Page::Replays(replays::List::read())),
            ("Options", &|| Page::Options(Options::default())),
        ];
        let page = pages
            .map(|(label, page)| ui::wide_button(ui, label).clicked().then(page))
            .into_iter()
            .flatten()
            .next();
        match (is_solo, ui::wide_button(ui, "Quit").clicked()) {
            (true, _) => play_solo(shell).map(Some),
            (_, true) => Ok(Some(Step::Choose(Choice::Quit))),
            _ => Ok(page.map(Step::Open)),
        }
    };
    area.show(context, |ui| ui::frame().show(ui, column).inner).inner
}

fn play_solo(shell: &Shell) -> Result<Step, String> {
    let settings = &shell.settings.current;
    let mut hosting = host::hosting(settings)?;
    World::adapt_for_offline(&mut hosting.rules);
    // A duel needs an opponent.
    let bots = settings.bots.max(hosting.rules.is_versus().into());
    let setup = truestep::tools::setup(std::slice::from_ref(&settings.name), bots.into());
    Ok(Step::Choose(Choice::Show(Stage::Live(
        Match::offline(hosting, setup).map_err(ui::sentence)?,
    ))))
}
