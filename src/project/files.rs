//! Which files a project has, and what each is for.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use include_dir::{Dir, include_dir};
use walkdir::WalkDir;

use super::Settings;
use super::reading::{decode, read_bytes};
use crate::Name;
use crate::diagnostic::{Diagnostic, Origin};
use crate::text::composed;

pub const SETTINGS: &str = "sayso.ron";
/// The folders that may hold a project's files.
pub const FOLDERS: [&str; 8] =
    ["grammars", "catalogs", "languages", "custom_sentences", "sentences", "lists", "rules", "responses"];
const LAYOUT_INDEX: &str = "intents.yaml";

static DEMO: [(&str, Dir); 2] = [
    ("grammars", include_dir!("$CARGO_MANIFEST_DIR/grammars")),
    ("catalogs", include_dir!("$CARGO_MANIFEST_DIR/catalogs")),
];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Role {
    Settings,
    Ron,
    Hassil,
    /// Part of the layout that Home Assistant's authors keep.
    Layout,
    Examples,
    Dev,
    Cases,
    Gazetteer,
    Catalog,
    Language,
    /// It looks as if it were meant for us, but its name says nothing that we know.
    Stray,
}

#[derive(Clone, Debug)]
pub struct Files {
    root: Option<PathBuf>,
    overlays: BTreeMap<Name, Arc<str>>,
}

impl Files {
    pub fn new(root: Option<PathBuf>) -> Self {
        Self { root, overlays: BTreeMap::new() }
    }

    pub fn root(&self) -> Option<&Path> {
        self.root.as_deref()
    }

    pub fn overlay(&mut self, file: &str, text: Option<String>) {
        match text {
            Some(text) => self.overlays.insert(file.into(), text.into()),
            None => self.overlays.remove(file),
        };
    }

    pub fn has_overlays(&self) -> bool {
        !self.overlays.is_empty()
    }

    pub fn exists(&self, file: &str) -> bool {
        self.overlays.contains_key(file) || self.root.as_ref().is_some_and(|root| root.join(file).exists())
    }

    /// Sorted by path.
    pub fn list(&self, settings: &Settings) -> Vec<(Name, Role)> {
        let has_layout = self.exists(LAYOUT_INDEX);
        let mut files: Vec<Name> = self.overlays.keys().cloned().collect();
        files.extend([SETTINGS, LAYOUT_INDEX].into_iter().filter(|file| self.exists(file)).map(Name::from));
        match &self.root {
            Some(root) => {
                let is_visible = |entry: &walkdir::DirEntry| {
                    !entry.file_name().as_encoded_bytes().starts_with(b".")
                        && !entry.file_name().as_encoded_bytes().starts_with(b"~$")
                };
                for folder in &FOLDERS[..if has_layout { FOLDERS.len() } else { 4 }] {
                    // A file that cannot be looked at is listed, so that reading it tells why.
                    let paths = WalkDir::new(root.join(folder))
                        .follow_links(true)
                        .into_iter()
                        .filter_entry(is_visible)
                        .filter_map(|entry| match entry {
                            Ok(entry) => entry.file_type().is_file().then(|| entry.into_path()),
                            Err(error) => error.path().map(Path::to_owned),
                        });
                    files.extend(paths.filter_map(|path| {
                        Some(Name::from(
                            path.strip_prefix(root).ok()?.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/"),
                        ))
                    }));
                }
            }
            None => files.extend(DEMO.iter().flat_map(|(folder, dir)| {
                dir.files().map(move |file| Name::from(format!("{folder}/{}", file.path().display())))
            })),
        }
        files.sort();
        files.dedup();
        let language = settings.language.clone().unwrap_or_default();
        files.into_iter().filter_map(|file| Some((file.clone(), role(&file, language.tag())?))).collect()
    }

    pub fn bytes(&self, file: &str) -> Result<Cow<'_, [u8]>, Diagnostic> {
        let embedded =
            || DEMO.iter().find_map(|(folder, dir)| dir.get_file(file.strip_prefix(folder)?.strip_prefix('/')?));
        match (self.overlays.get(file), &self.root) {
            (Some(text), _) => Ok(text.as_bytes().into()),
            (None, Some(root)) => read_bytes(&root.join(file), file).map(Cow::Owned),
            (None, None) => embedded()
                .map(|file| file.contents().into())
                .ok_or_else(|| Diagnostic::error(Origin::file(file), "the demo has no such file")),
        }
    }

    /// With its accents composed. Labelled sentences are composed later, together with their offsets.
    pub fn text(&self, file: &str) -> Result<String, Diagnostic> {
        let text = decode(file, self.bytes(file)?.into_owned())?;
        let is_labelled = matches!(role(file, ""), Some(Role::Examples | Role::Dev | Role::Cases | Role::Gazetteer));
        Ok(if is_labelled { text } else { composed(text).into_owned() })
    }

    /// Where a file is on disk, unless it is built in or some text stands in for it.
    pub fn path(&self, file: &str) -> Option<PathBuf> {
        Some(self.root.as_ref().filter(|_| !self.overlays.contains_key(file))?.join(file))
    }
}

fn role(file: &str, language: &str) -> Option<Role> {
    let lower = file.to_lowercase();
    let (folder, rest) = file.split_once('/').unwrap_or(("", file));
    let is_ours = rest.split_once('/').is_none_or(|(tag, _)| tag == language);
    Some(match (folder, lower.rsplit_once('.')?.1) {
        _ if file == SETTINGS => Role::Settings,
        _ if file == LAYOUT_INDEX => Role::Layout,
        ("grammars", "ron") => Role::Ron,
        ("grammars", "yaml" | "yml" | "json") => Role::Hassil,
        ("custom_sentences", "yaml" | "yml") if is_ours => Role::Hassil,
        ("grammars", "jsonl") => match lower.rsplit(['.', '/']).nth(1) {
            Some("examples") => Role::Examples,
            Some("dev") => Role::Dev,
            Some("gazetteer") => Role::Gazetteer,
            Some("cases") => Role::Cases,
            _ => Role::Stray,
        },
        ("catalogs", "tsv" | "csv" | "jsonl") => Role::Catalog,
        ("catalogs", "xlsx" | "xls" | "ods" | "json") => Role::Stray,
        ("languages", "ron" | "txt") => Role::Language,
        ("sentences" | "lists" | "rules" | "responses", "yaml") if is_ours => Role::Layout,
        _ => return None,
    })
}
