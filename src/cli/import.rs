//! `sayso import`: reads another tool's files, and writes what they become into the project.

use std::collections::HashSet;
use std::fmt::Display;
use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::options::ProjectOptions;
use super::{Outcome, report};
use crate::diagnostic::{Diagnostic, Origin};
use crate::import::{self, File, Target};
use crate::project::{Project, create_files, read_text};
use crate::text::{Language, printable};

/// Names that every project of some tool has, and that so say nothing about this one.
const USUAL_NAMES: [&str; 14] = [
    "nlu",
    "data",
    "domain",
    "config",
    "dataset",
    "sentences",
    "slots",
    "intents",
    "profiles",
    "models",
    "custom",
    "interactionModels",
    "skill-package",
    "custom_sentences",
];
/// Folders of other people's packages.
const SKIPPED_FOLDERS: [&str; 4] = ["node_modules", "venv", "site-packages", "target"];

#[derive(clap::Args)]
pub struct Args {
    /// Files or folders of Rasa, Snips, Rhasspy, Alexa or hassil
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// The name of the new domain and its files [default: that of the first path]
    #[arg(long)]
    name: Option<String>,
}

impl Args {
    pub fn run(self, options: &ProjectOptions) -> Outcome {
        let root = options.project.clone().unwrap_or_else(|| ".".into());
        let mut diagnostics = Vec::new();
        let sources = read(&self.paths, &mut diagnostics);
        fs::create_dir_all(&root).map_err(|cause| failure(&root, "create", cause))?;
        let target = Target {
            name: &self.name.unwrap_or_else(|| domain_name(&self.paths[0])),
            language: language(options.configure(Project::open(&root)?)?),
            exists: &|file| root.join(file).exists(),
        };
        let conversion = import::convert(&sources, &target);
        write(&root, &conversion.files)?;
        diagnostics.extend(conversion.diagnostics);
        let is_whole = report::tell_of_others(&diagnostics);
        if conversion.files.is_empty() {
            let error = Diagnostic::error(Origin::file(shown(&self.paths[0])), "there is nothing here to import");
            return Err(error.with_help("name the files of Rasa, Snips, Rhasspy, Alexa or hassil").into());
        }
        for file in &conversion.files {
            report::note(&format!("wrote {}", printable(&shown(&root.join(&file.name)))));
        }
        let formats: Vec<_> = conversion.formats.iter().map(ToString::to_string).collect();
        report::note(&format!("imported from {}; next, run `sayso check`", formats.join(" and ")));
        Ok(is_whole)
    }
}

/// A project without grammars or a setting has no language yet.
fn language(mut project: Project) -> Option<Language> {
    let has_grammars = project.files().iter().any(|file| file.starts_with("grammars/"));
    project.settings().0.language.or_else(|| has_grammars.then(|| project.load().engine.schema().language.clone()))
}

/// The files named, those in the folders named, and the slots that belong to a Rhasspy file.
fn read(paths: &[PathBuf], diagnostics: &mut Vec<Diagnostic>) -> Vec<File> {
    let is_ini = |path: &&PathBuf| path.extension().is_some_and(|kind| kind == "ini");
    let slots: Vec<_> =
        paths.iter().filter(is_ini).map(|ini| ini.with_file_name("slots")).filter(|slots| slots.is_dir()).collect();
    let is_wanted = |entry: &walkdir::DirEntry| {
        let name = entry.file_name().to_string_lossy();
        entry.depth() == 0
            || !(name.starts_with('.') || entry.file_type().is_dir() && SKIPPED_FOLDERS.contains(&&*name))
    };
    let (mut files, mut seen) = (Vec::new(), HashSet::new());
    for path in paths.iter().chain(&slots) {
        for entry in WalkDir::new(path).follow_links(true).sort_by_file_name().into_iter().filter_entry(is_wanted) {
            let entry = match entry {
                Ok(entry) => entry,
                Err(error) => {
                    let cause = error.io_error().map_or(error.to_string(), io::Error::to_string);
                    diagnostics.push(failure(error.path().unwrap_or(path), "read", cause));
                    continue;
                }
            };
            let name = shown(entry.path());
            let is_source = entry.file_type().is_file() && (entry.depth() == 0 || import::could_be_source(&name));
            if is_source && seen.insert(fs::canonicalize(entry.path()).unwrap_or_else(|_| entry.path().into())) {
                match read_text(entry.path()) {
                    Ok(text) => files.push(File { name, text }),
                    Err(error) => diagnostics.push(error),
                }
            }
        }
    }
    files
}

fn shown(path: &Path) -> String {
    path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}

fn failure(path: &Path, verb: &str, cause: impl Display) -> Diagnostic {
    Diagnostic::error(Origin::file(shown(path)), format!("cannot {verb} it: {cause}"))
}

/// The nearest name along the path that is neither a usual one nor a language's.
fn domain_name(path: &Path) -> String {
    let path = fs::canonicalize(path).unwrap_or_else(|_| path.into());
    let is_language = |name: &str| name.split(['-', '_']).all(|part| part.len() == 2);
    let mut names = path.ancestors().filter_map(|place| place.file_stem()?.to_str());
    names.find(|name| !USUAL_NAMES.contains(name) && !is_language(name)).unwrap_or("imported").into()
}

/// Catalogs come first: the grammars that need them are what stops a second try.
fn write(root: &Path, files: &[File]) -> Result<(), Diagnostic> {
    let mut files: Vec<_> = files.iter().map(|file| (root.join(&file.name), &file.text)).collect();
    files.sort();
    let remedy = "choose another name with `--name`, or remove the file";
    create_files(&files).map_err(|failure| report::not_created(failure, remedy))
}
