//! Other tools' files as a project's: text in, text out, and a note for all that could not come along.

mod alexa;
mod detect;
mod draft;
mod hassil;
mod layout;
mod rasa;
mod rhasspy;
mod snips;
mod utterance;
mod values;
mod write;

pub use detect::{Format, could_be_source};

use self::detect::Source;
use self::draft::Draft;
use crate::diagnostic::Diagnostic;
use crate::text::{Language, composed};

/// A file to convert, or one to write. Its name has `/` between folders.
#[derive(Clone, Debug, PartialEq)]
pub struct File {
    pub name: String,
    pub text: String,
}

impl File {
    /// Rasa's JSON stays as it is, because it has offsets into its texts.
    fn composed(&self) -> Self {
        let text = if self.text.contains("rasa_nlu_data") { self.text.clone() } else { composed(&self.text).into() };
        Self { name: self.name.clone(), text }
    }
}

/// The project that the files are for.
pub struct Target<'a> {
    /// The name of the new domain and of its files.
    pub name: &'a str,
    /// The project's language, if it has one yet.
    pub language: Option<Language>,
    /// Whether the project has a file. New catalogs take names that are free.
    pub exists: &'a dyn Fn(&str) -> bool,
}

#[derive(Debug, Default)]
pub struct Conversion {
    pub formats: Vec<Format>,
    /// Named relative to the project.
    pub files: Vec<File>,
    /// Errors for files that could not be read, and warnings for what was changed or left out.
    pub diagnostics: Vec<Diagnostic>,
}

/// Converts files, whatever their formats. Those of one format make one domain.
pub fn convert(files: &[File], target: &Target) -> Conversion {
    let mut conversion = Conversion::default();
    let files: Vec<File> = files.iter().map(File::composed).collect();
    let sources = detect::sources(&files, target.language.as_ref(), &mut conversion.diagnostics);
    let mut formats: Vec<_> = sources.iter().map(|source| source.format).collect();
    formats.sort();
    formats.dedup();
    for &format in &formats {
        let sources: Vec<&Source> = sources.iter().filter(|source| source.format == format).collect();
        let name = match formats.len() {
            1 => utterance::safe_name(target.name),
            _ => utterance::safe_name(&format!("{}_{}", target.name, format.to_string().to_lowercase())),
        };
        let earlier: Vec<_> = conversion.files.iter().map(|file| file.name.clone()).collect();
        let exists = |file: &str| earlier.iter().any(|name| name == file) || (target.exists)(file);
        let target = Target { name: &name, language: target.language.clone(), exists: &exists };
        let read = match format {
            Format::Rasa => rasa::read,
            Format::Snips => snips::read,
            Format::Rhasspy => rhasspy::read,
            Format::Alexa => alexa::read,
            Format::Hassil => {
                hassil::convert(&sources, &name, &mut conversion);
                continue;
            }
        };
        let mut draft = Draft::new(&target);
        draft.language = draft.language.or_else(|| sources.iter().find_map(|source| source.language.clone()));
        read(&sources, &mut draft);
        draft.finish(&mut conversion);
    }
    conversion.diagnostics.sort();
    conversion.diagnostics.dedup();
    Conversion { formats, ..conversion }
}
