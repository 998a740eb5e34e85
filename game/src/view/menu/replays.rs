//! The list of recorded matches.

use super::{Choice, Outcome, Page, Step};
use crate::rules::World;
use crate::view::Shell;
use crate::view::ui::{self, egui};
use std::fs::File;
use std::io::BufReader;
use std::path::{Path, PathBuf};
use truestep::replay::{EXTENSION, Reader};
use truestep::run::Folders;
use truestep::tools::{Game, Stage};
use truestep::view::Playback;

const ROW_HEIGHT: f32 = 32.0;

pub(super) struct List {
    folder: Option<PathBuf>,
    /// Newest first, each with its label once it has been on screen.
    files: Vec<(PathBuf, Option<String>)>,
}

pub(in crate::view) fn open_replay(path: &Path) -> Result<Stage<World>, String> {
    let playback = Playback::open(path, World::is_mark)
        .map_err(|error| ui::sentence(format!("cannot play {}: {error}", path.display())))?;
    Ok(Stage::Replay(Box::new(playback)))
}

fn label(path: &Path) -> String {
    let reader =
        File::open(path).ok().and_then(|file| Reader::<World, _>::new(BufReader::new(file)).ok());
    let about = reader.map_or("unreadable".to_owned(), |reader| {
        format!("{:.20}, {}", reader.header().title, reader.header().mode_name())
    });
    format!("{:<28.28} {about}", path.file_stem().unwrap_or_default().to_string_lossy())
}

impl List {
    pub(super) fn read() -> Self {
        let folder = Folders::of::<World>().map(|folders| folders.replays);
        let entries = folder
            .iter()
            .flat_map(|folder| folder.read_dir())
            .flatten()
            .flatten()
            .map(|entry| entry.path());
        let mut paths: Vec<_> = entries
            .filter(|path| path.extension().is_some_and(|it| it.eq_ignore_ascii_case(EXTENSION)))
            .collect();
        paths.sort_by_cached_key(|path| {
            std::cmp::Reverse(path.metadata().and_then(|it| it.modified()).ok())
        });
        Self { folder, files: paths.into_iter().map(|path| (path, None)).collect() }
    }

    pub(super) fn show(&mut self, context: &egui::Context, shell: &mut Shell) -> Outcome {
        let mut chosen = None;
        let is_back = ui::panel(context, "Replays", 600.0, |ui| {
            let rows = egui::ScrollArea::vertical()
                .max_height(380.0)
                .min_scrolled_height(380.0)
                .auto_shrink(false);
            rows.show_rows(ui, ROW_HEIGHT, self.files.len() + World::REPLAYS.len(), |ui, shown| {
                for row in shown {
                    let built_in = row.checked_sub(self.files.len()).map(|nth| World::REPLAYS[nth]);
                    let text = match built_in {
                        Some((name, _)) => format!("{name:<28} built in"),
                        None => {
                            let (path, known) = &mut self.files[row];
                            known.get_or_insert_with(|| label(path)).clone()
                        }
                    };
                    shell.glyphs.need(context, &text);
                    if ui
                        .add(
                            egui::Button::new(egui::RichText::new(text).monospace())
                                .min_size([ui.available_width(), ROW_HEIGHT].into()),
                        )
                        .clicked()
                    {
                        let from_bytes = |(_, bytes): (_, &[u8])| {
                            Playback::from_bytes(bytes.into(), World::is_mark)
                                .map(|it| Stage::Replay(it.into()))
                                .map_err(ui::sentence)
                        };
                        chosen = Some(
                            built_in.map_or_else(|| open_replay(&self.files[row].0), from_bytes),
                        );
                    }
                }
            });
            self.folder.iter().for_each(|folder| {
                ui::hint(ui, format!("Every match is recorded into {}", folder.display()))
            });
            ui::wide_button(ui, "Back").clicked()
        });
        Ok(chosen
            .transpose()?
            .map(|stage| Step::Choose(Choice::Show(stage)))
            .or(is_back.then_some(Step::Open(Page::Home))))
    }
}
