//! What the game remembers of its user, in `settings.toml`.

mod keys;

#[cfg(feature = "window")]
pub(crate) use keys::Key;
pub(crate) use keys::Keys;

use crate::rules::World;
use crate::text::line_at;
use serde::{Deserialize, Serialize};
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
#[cfg(feature = "window")]
use toml_edit::{DocumentMut, Item};
use truestep::run::Folders;
use truestep::{Mode, Name};

const MAX_FILE_BYTES: u64 = 64 << 10;

/// A key that the file lacks has its default, so files outlive new options.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Settings {
    pub(crate) name: Name,
    /// The last one joined, without its code.
    pub(crate) address: String,
    /// The name of a rule set, or the path of a rules file.
    pub(crate) rules: String,
    #[serde(deserialize_with = "mode_in_any_case")]
    pub(crate) mode: Mode,
    #[serde(deserialize_with = "up_to::<7, _>")]
    pub(crate) bots: u8,
    #[serde(deserialize_with = "up_to::<100, _>")]
    pub(crate) effects_volume: u8,
    #[serde(deserialize_with = "up_to::<100, _>")]
    pub(crate) music_volume: u8,
    pub(crate) fullscreen: bool,
    pub(crate) shake: bool,
    /// In server mode, draws teammates in the present instead of between snapshots.
    pub(crate) predict_teammates: bool,
    pub(crate) keys: Keys,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            name: Name::default(),
            address: String::new(),
            rules: "coop".to_owned(),
            mode: Mode::default(),
            bots: 0,
            effects_volume: 70,
            music_volume: 40,
            fullscreen: false,
            shake: true,
            predict_teammates: false,
            keys: Keys::default(),
        }
    }
}

fn mode_in_any_case<'de, D: serde::Deserializer<'de>>(from: D) -> Result<Mode, D::Error> {
    Mode::deserialize(serde::de::value::StringDeserializer::new(
        String::deserialize(from)?.trim().to_lowercase(),
    ))
}

/// A whole number, which an editor may have written as `2.0`.
#[expect(clippy::disallowed_types, reason = "settings never reach the simulation")]
fn up_to<'de, const MOST: u8, D: serde::Deserializer<'de>>(from: D) -> Result<u8, D::Error> {
    let number = f64::deserialize(from).ok();
    (0..=MOST).find(|&whole| Some(whole.into()) == number).ok_or_else(|| {
        let problem = format!("expected a whole number from 0 to {MOST}, without quotes");
        serde::de::Error::custom(problem)
    })
}

/// The settings, and the file that they are kept in.
pub(crate) struct Store {
    pub(crate) current: Settings,
    /// The file and what it holds. It is `None` for one that must not be written over.
    #[cfg_attr(not(feature = "window"), expect(dead_code, reason = "only the window saves"))]
    saved: Option<(PathBuf, Settings)>,
}

impl Store {
    /// The user's settings, or else the defaults and what is wrong with the file.
    pub(crate) fn open() -> (Self, Option<String>) {
        let unsaved = || (Self { current: Settings::default(), saved: None }, None);
        Folders::of::<World>()
            .map_or_else(unsaved, |folders| Self::at(folders.config.join("settings.toml")))
    }

    fn at(path: PathBuf) -> (Self, Option<String>) {
        match read(&path) {
            Ok((_, current)) => (Self { saved: Some((path, current.clone())), current }, None),
            Err(why) => {
                let problem = format!(
                    "The settings in {} cannot be read ({why}). The file is left as it is, and the defaults are used. Correct or delete it to save settings again.",
                    path.display()
                );
                (Self { current: Settings::default(), saved: None }, Some(problem))
            }
        }
    }

    /// Writes the settings that have changed. After a failure it tries no more.
    ///
    /// The rest of the file is kept as it is now, with its comments and whatever an editor or another
    /// copy of the game has changed meanwhile.
    #[cfg(feature = "window")]
    pub(crate) fn save(&mut self) -> Result<(), String> {
        let Some((path, saved)) = self.saved.take_if(|(_, saved)| *saved != self.current) else {
            return Ok(());
        };
        let write = || -> Result<(), Box<dyn std::error::Error>> {
            let (before, after) = (toml::to_string(&saved)?, toml::to_string(&self.current)?);
            let (text, _) = read(&path)?;
            let mut file: DocumentMut = if text.is_empty() { &after } else { &text }.parse()?;
            let [before, after] = [before.parse::<DocumentMut>()?, after.parse()?];
            copy_changes(before.as_item(), after.as_item(), file.as_item_mut());
            // A link to the file stays a link.
            let path = path.canonicalize().unwrap_or(path.clone());
            path.parent().map(std::fs::create_dir_all).transpose()?;
            // Through another file, so that a crash leaves the old settings whole.
            let draft = path.with_extension(format!("{}.new", std::process::id()));
            let mut output = File::create(&draft)?;
            io::Write::write_all(&mut output, file.to_string().as_bytes())
                .and_then(|()| output.sync_all())
                .and_then(|()| std::fs::rename(&draft, &path))
                .inspect_err(|_| _ = std::fs::remove_file(&draft))?;
            Ok(())
        };
        write().map_err(|error| {
            format!("The settings cannot be saved to {}: {error}.", path.display())
        })?;
        self.saved = Some((path, self.current.clone()));
        Ok(())
    }
}

/// The file's text and its settings. A file that is not there is an empty one.
fn read(path: &Path) -> Result<(String, Settings), String> {
    let text = match File::open(path).and_then(|it| io::read_to_string(it.take(MAX_FILE_BYTES + 1)))
    {
        Ok(text) if text.len() as u64 > MAX_FILE_BYTES => {
            Err("it is larger than 64 KiB".to_owned())
        }
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(String::new()),
        text => text.map_err(|error| error.to_string()),
    }?;
    let settings = toml::from_str(&text).map_err(|error| {
        let line = line_at(&text, error.span().unwrap_or_default().start);
        format!("line {line}: {}", error.message().replace(char::is_control, "?"))
    })?;
    Ok((text, settings))
}

#[cfg(feature = "window")]
fn copy_changes(before: &Item, after: &Item, file: &mut Item) {
    for (key, new) in after.as_table().into_iter().flatten() {
        if new.to_string() == before[key].to_string() {
            continue;
        } else if new.is_table() {
            copy_changes(&before[key], new, &mut file[key]);
        } else if let Some(mut value) = new.as_value().cloned() {
            let old = &mut file[key];
            old.as_value().inspect(|old| *value.decor_mut() = old.decor().clone());
            *old = value.into();
        }
    }
}

#[cfg(all(test, feature = "window"))]
mod tests {
    use super::*;

    fn stored(text: &str) -> (tempfile::TempDir, PathBuf) {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("settings.toml");
        std::fs::write(&path, text).unwrap();
        (folder, path)
    }

    #[test]
    fn a_file_as_an_editor_saves_it_reads_as_a_clean_one_and_survives_saving() {
        let (_folder, path) =
            stored("\u{feff}name\t= \" 李雷 \"\r\nmode = 'Rollback '\r\nbots = 2.0  \r\n");
        let (mut store, problem) = Store::at(path.clone());
        let expected = Settings {
            name: "李雷".parse().unwrap(),
            mode: Mode::Rollback,
            bots: 2,
            ..Settings::default()
        };
        assert_eq!((&store.current, problem), (&expected, None));
        store.current.shake = false;
        store.save().unwrap();
        assert_eq!(Store::at(path).0.current, Settings { shake: false, ..expected });
    }

    #[test]
    fn every_key_that_a_release_has_written_still_reads() {
        let (_folder, path) = stored(include_str!("../../../tests/game/stored/settings.toml"));
        let (Store { current, .. }, problem) = Store::at(path);
        assert_eq!(
            (problem, current.mode, current.keys.dash.to_string()),
            (None, Mode::Lockstep, "MouseRight".to_owned())
        );
    }

    #[test]
    fn saving_keeps_comments_and_what_another_copy_has_saved() {
        let (_folder, path) = stored("# Mine.\nbots = 2 # A pair.\n");
        let [mut first, mut second] = [(); 2].map(|()| Store::at(path.clone()).0);
        (first.current.bots, first.current.keys.dash) = (3, Key::Position('e'));
        (second.current.shake, second.current.keys.fire) = (false, Key::Position(';'));
        first.save().and(second.save()).unwrap();
        let keys = Keys { dash: Key::Position('e'), fire: Key::Position(';'), ..Keys::default() };
        let (text, settings) = read(&path).unwrap();
        assert_eq!(settings, Settings { bots: 3, shake: false, keys, ..Settings::default() });
        assert!(text.starts_with("# Mine.\nbots = 3 # A pair.\n"), "{text}");
    }

    #[test]
    fn a_damaged_file_is_reported_and_kept() {
        for (text, cause) in [
            ("name = \"Ada\"\nshaek = true", "line 2: unknown field"),
            ("bots = 9", "from 0 to 7"),
            ("\nbots = '2'", "line 2: expected a whole number from 0 to 7, without quotes"),
            ("name = ", "line 1"),
        ] {
            let (_folder, path) = stored(text);
            let (mut store, problem) = Store::at(path.clone());
            assert!(problem.as_ref().is_some_and(|problem| problem.contains(cause)), "{problem:?}");
            store.current.shake = false;
            store.save().unwrap();
            assert_eq!(std::fs::read_to_string(path).unwrap(), text);
        }
    }
}
