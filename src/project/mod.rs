//! A project's files, what is built from them, and watching them.

mod bundle;
mod files;
#[cfg(feature = "encoder")]
mod hub;
#[cfg(feature = "watch")]
mod live;
mod load;
mod mapped;
mod pretrained;
mod reading;
mod settings;
mod sources;
mod store;
mod writing;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use self::files::{Files, Role};
#[cfg(feature = "encoder")]
pub use self::hub::Hub;
#[cfg(feature = "watch")]
pub use self::live::{Live, Snapshot};
pub use self::load::{Loaded, Training};
#[cfg(feature = "cli")]
pub(crate) use self::reading::read_text;
pub use self::settings::{EncoderUse, Settings};
#[cfg(feature = "cli")]
pub(crate) use self::writing::create_files;
pub use self::writing::replace_file;
use crate::Name;
use crate::diagnostic::{Diagnostic, Origin};
use crate::engine::Engine;
use crate::eval::Case;
use crate::train::Corpus;

/// Hears what a long build is doing, and an empty text when it is done.
pub type Progress = Arc<dyn Fn(&str) + Send + Sync>;

/// A folder of grammars, examples and catalogs.
#[derive(Clone)]
pub struct Project {
    files: Files,
    overrides: BTreeMap<String, String>,
    progress: Progress,
    memory: load::Memory,
    /// Why a built file could not be kept.
    pub(crate) store_failure: Arc<OnceLock<Diagnostic>>,
}

impl Project {
    pub fn open(folder: impl Into<PathBuf>) -> Result<Self, Diagnostic> {
        let folder = folder.into();
        if !folder.is_dir() {
            let error = Diagnostic::error(Origin::file(folder.display().to_string()), "there is no such folder");
            return Err(error.with_help("start a project there with `sayso init`"));
        }
        Ok(Self::of(Files::new(Some(folder))))
    }

    /// The project that is built into the library.
    pub fn demo() -> Self {
        Self::of(Files::new(None))
    }

    /// The current folder if it holds a project, and otherwise the demo.
    pub fn here() -> Self {
        let is_project =
            Path::new("grammars").is_dir() || Path::new("intents.yaml").is_file() && Path::new("sentences").is_dir();
        Self::of(Files::new(is_project.then(|| ".".into())))
    }

    fn of(files: Files) -> Self {
        let (overrides, memory, store_failure) = Default::default();
        Self { files, overrides, progress: Arc::new(|_| {}), memory, store_failure }
    }

    /// Overrides a setting of `sayso.ron`.
    pub fn set(&mut self, key: &str, value: &str) -> Result<(), String> {
        Settings::default().set(key, value)?;
        self.overrides.insert(key.to_owned(), value.to_owned());
        Ok(())
    }

    pub fn on_progress(&mut self, progress: Progress) {
        self.progress = progress;
    }

    /// `None` for the demo.
    pub fn root(&self) -> Option<&Path> {
        self.files.root()
    }

    /// The paths of its files within the project, sorted.
    pub fn files(&self) -> Vec<Name> {
        self.files.list(&self.settings().0).into_iter().map(|(file, _)| file).collect()
    }

    pub fn read(&self, file: &str) -> Result<String, Diagnostic> {
        self.files.text(file)
    }

    /// Lets some text stand in for a file, or with `None` goes back to the file.
    pub fn overlay(&mut self, file: &str, text: Option<String>) {
        self.files.overlay(file, text);
    }

    /// With an error in `sayso.ron`, the defaults apply.
    pub fn settings(&self) -> (Settings, Option<Diagnostic>) {
        let read = || {
            crate::formats::ron::from_str::<Settings>(
                files::SETTINGS,
                &self.read(files::SETTINGS).map(|text| if text.trim().is_empty() { "()".into() } else { text })?,
            )
        };
        let (mut settings, error) = match self.files.exists(files::SETTINGS).then(read) {
            Some(Err(error)) => (Settings::default(), Some(error)),
            Some(Ok(settings)) => (settings, None),
            None => Default::default(),
        };
        for (key, value) in &self.overrides {
            settings.set(key, value).expect("`Project::set` has tried it");
        }
        (settings, error)
    }

    /// Builds what is stale, training included. Files with errors are left out and reported.
    pub fn engine(&mut self) -> (Engine, Vec<Diagnostic>) {
        let Loaded { engine, mut diagnostics, training, .. } = self.load();
        let (trained, more) = training.run(&|| false);
        diagnostics.extend(more);
        (trained.unwrap_or(engine), diagnostics)
    }

    /// The examples and dev sentences. [`Self::load`] reports their errors.
    pub fn corpus(&mut self) -> Corpus {
        let settings = self.settings().0;
        self.memory.sources.read(&self.files, &self.files.list(&settings), &settings).corpus()
    }

    /// The expected results in `grammars/*.cases.jsonl`.
    pub fn cases(&self) -> (Vec<Case>, Vec<Diagnostic>) {
        let (mut cases, mut diagnostics) = (Vec::new(), Vec::new());
        for (file, _) in self.files.list(&self.settings().0).into_iter().filter(|(_, role)| *role == Role::Cases) {
            let (more, errors) =
                self.read(&file).map_or_else(|error| (Vec::new(), vec![error]), |text| Case::read(&file, &text));
            cases.extend(more);
            diagnostics.extend(errors);
        }
        (cases, diagnostics)
    }
}
