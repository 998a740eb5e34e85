//! Setting up a match for others to join.

use super::{
    Choice, Outcome, Page, Step, back_or, form, mode_choice, name_row, rules_choice, text_field,
};
use crate::rules::World;
use crate::settings::Settings;
use crate::view::Shell;
use crate::view::ui::{self, egui};
use truestep::Name;
use truestep::net::{Code, DEFAULT_PORT};
use truestep::run::Match;
use truestep::session::Hosting;
use truestep::tools::{Stage, load_rules, random_seed, setup};

#[derive(Default)]
pub(super) struct Form {
    address: String,
    port: String,
    code: String,
    bots: usize,
}

pub(super) fn hosting(settings: &Settings) -> Result<Hosting<World>, String> {
    let (title, rules) = load_rules::<World>(&settings.rules)
        .map_err(|error| format!("The rules cannot be used: {error}"))?;
    let mut hosting = Hosting::new(rules, random_seed());
    hosting.title = title;
    Ok(hosting)
}

/// The value in a field, or `None` if it is left empty.
pub(super) fn optional<T: std::str::FromStr>(
    text: &str,
    advice: impl FnOnce(T::Err) -> String,
) -> Result<Option<T>, String> {
    Some(text.trim()).filter(|text| !text.is_empty()).map(str::parse).transpose().map_err(advice)
}

pub(super) fn port(text: &str) -> Result<Option<u16>, String> {
    optional(text, |_| "The port must be a number up to 65535.".to_owned())
}

impl Form {
    pub(super) fn show(
        &mut self,
        context: &egui::Context,
        shell: &mut Shell,
        name: &mut String,
    ) -> Outcome {
        let (is_back, start) = ui::panel(context, "Host a match", 600.0, |ui| {
            form(ui, |ui| {
                name_row(ui, name, shell);
                ui.label("Rules");
                rules_choice(ui, &mut shell.settings.current.rules, true);
                ui.end_row();
                ui.label("Mode");
                mode_choice(ui, &mut shell.settings.current.mode);
                ui.end_row();
                ui.label("Bots");
                ui.add(egui::Slider::new(&mut self.bots, 0..=6));
                ui.end_row();
                let default_port = DEFAULT_PORT.to_string();
                for (label, text, hint) in [
                    ("Address", &mut self.address, "All of this machine's"),
                    ("Port", &mut self.port, &default_port),
                    ("Code", &mut self.code, "A new one"),
                ] {
                    ui.label(label);
                    ui.add(text_field(text, hint));
                    ui.end_row();
                }
            });
            back_or(ui, "Start hosting")
        });
        if ui::default_choice(start).clicked() {
            self.start(&shell.settings.current, name).map(Some)
        } else {
            Ok(is_back.then_some(Step::Open(Page::Home)))
        }
    }

    fn start(&self, settings: &Settings, name: &str) -> Result<Step, String> {
        let mut hosting = hosting(settings)?;
        (hosting.mode, hosting.code) =
            (settings.mode, optional::<Code>(&self.code, ui::sentence)?.or(hosting.code));
        let mut setup = setup(&[name.parse::<Name>().map_err(ui::sentence)?], self.bots);
        setup.bind = optional(&self.address, |_| {
            "The address must be one of this machine's IP addresses. Leave it empty to use them all.".to_owned()
        })?;
        setup.port = port(&self.port)?;
        Ok(Step::Choose(Choice::Show(Stage::Live(
            Match::host(hosting, setup).map_err(ui::sentence)?,
        ))))
    }
}
