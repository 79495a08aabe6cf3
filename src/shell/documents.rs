//! The project's files as the shell holds them. An unsaved text stands in for its file in the engine.

use std::collections::BTreeMap;
use std::io::ErrorKind;
use std::path::PathBuf;

use crate::Name;
use crate::diagnostic::{Diagnostic, Origin};
use crate::project::{Live, Project, replace_file};

pub struct Documents {
    project: Project,
    pub live: Live,
    unsaved: BTreeMap<Name, Unsaved>,
}

struct Unsaved {
    /// The file as it was when the edits began; `None` if there was none.
    base: Option<String>,
    text: String,
}

impl Documents {
    pub fn new(project: Project) -> Self {
        Self { live: Live::start(project.clone(), || {}), project, unsaved: BTreeMap::new() }
    }

    pub fn files(&self) -> Vec<Name> {
        let mut files: Vec<_> = self.project.files().into_iter().chain(self.unsaved()).collect();
        files.sort();
        files.dedup();
        files
    }

    pub fn unsaved(&self) -> Vec<Name> {
        self.unsaved.keys().cloned().collect()
    }

    pub fn is_unsaved(&self, file: &str) -> bool {
        self.unsaved.contains_key(file)
    }

    pub fn path(&self, file: &str) -> Result<PathBuf, Diagnostic> {
        self.project.root().map(|root| root.join(file)).ok_or_else(|| {
            Diagnostic::error(Origin::file(file), "the built-in demo has no folder")
                .with_help("run `sayso init` for a project of your own")
        })
    }

    /// The file as it is stored, if there is one.
    fn stored(&self, file: &str) -> Result<Option<String>, Diagnostic> {
        let exists = match self.path(file) {
            Ok(path) => !path.symlink_metadata().is_err_and(|error| error.kind() == ErrorKind::NotFound),
            Err(_) => self.project.files().iter().any(|known| known == file),
        };
        exists.then(|| self.project.read(file)).transpose()
    }

    /// With any unsaved edits. A file that does not exist is empty.
    pub fn text(&self, file: &str) -> Result<String, Diagnostic> {
        match self.unsaved.get(file) {
            Some(unsaved) => Ok(unsaved.text.clone()),
            None => Ok(self.stored(file)?.unwrap_or_default()),
        }
    }

    /// `seen` is the text that the user changed into `text`. It counts only for the first edit since a save.
    pub fn edit(&mut self, file: &Name, seen: &str, text: String) {
        let base = match self.unsaved.remove(file) {
            Some(unsaved) => unsaved.base,
            None => (!seen.is_empty()).then(|| seen.to_owned()),
        };
        if base.as_deref().unwrap_or_default() == text {
            return self.live.overlay(file, None);
        }
        self.live.overlay(file, Some(text.clone()));
        self.unsaved.insert(file.clone(), Unsaved { base, text });
    }

    /// Changes a file, and saves it unless that would save other edits too. Says whether it was saved.
    pub fn change(
        &mut self,
        file: &Name,
        change: impl FnOnce(&str) -> Result<String, Diagnostic>,
    ) -> Result<bool, Diagnostic> {
        let saves = !self.is_unsaved(file) && self.project.root().is_some();
        let seen = self.text(file)?;
        self.edit(file, &seen, change(&seen)?);
        if saves {
            self.save(file)?;
        }
        Ok(saves)
    }

    pub fn save(&mut self, file: &Name) -> Result<(), Diagnostic> {
        let Some(unsaved) = self.unsaved.get(file) else { return Ok(()) };
        let path = self.path(file)?;
        let stored = self.stored(file)?.filter(|text| !text.is_empty());
        if stored != unsaved.base && stored.as_ref() != Some(&unsaved.text) {
            return Err(Diagnostic::error(Origin::file(file.clone()), "changed on disk, so it was not overwritten")
                .with_help(":revert drops your edits and loads it"));
        }
        replace_file(path, &unsaved.text)
            .map_err(|error| Diagnostic::error(Origin::file(file.clone()), format!("cannot be saved: {error}")))?;
        self.revert(file);
        Ok(())
    }

    pub fn revert(&mut self, file: &Name) {
        self.unsaved.remove(file);
        self.live.overlay(file, None);
    }
}
