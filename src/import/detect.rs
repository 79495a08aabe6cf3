//! Telling each file's format and language from its name and content.

use std::fmt;

use super::File;
use crate::diagnostic::{Diagnostic, Origin};
use crate::formats::tree::{self, Node};
use crate::text::Language;

const DOCUMENT_KINDS: [&str; 3] = ["yml", "yaml", "json"];
const RASA_KEYS: [&str; 8] = ["nlu", "rasa_nlu_data", "responses", "stories", "rules", "forms", "pipeline", "policies"];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Format {
    Rasa,
    Snips,
    Rhasspy,
    Alexa,
    Hassil,
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if *self == Self::Hassil { f.write_str("hassil") } else { write!(f, "{self:?}") }
    }
}

pub(super) struct Source<'a> {
    pub name: &'a str,
    pub text: &'a str,
    pub format: Format,
    pub language: Option<Language>,
    /// None unless the file is YAML or JSON.
    pub documents: Vec<Node>,
}

/// Whether a file in a folder is worth reading, going by its name.
pub fn could_be_source(name: &str) -> bool {
    let kind = extension(name);
    DOCUMENT_KINDS.contains(&&*kind) || kind == "ini" || slot_name(name).is_some()
}

/// What follows the `$` for a file under Rhasspy's `slots` folder.
pub(super) fn slot_name(file: &str) -> Option<&str> {
    file.rsplit_once("/slots/").map(|(_, name)| name).or_else(|| file.strip_prefix("slots/"))
}

/// A file's name without its folders and extension.
pub(super) fn stem(file: &str) -> &str {
    let name = file.rsplit('/').next().unwrap_or(file);
    name.rsplit_once('.').map_or(name, |(stem, _)| stem)
}

fn extension(file: &str) -> String {
    file.rsplit('/').next().and_then(|name| name.rsplit_once('.')).map_or("", |(_, kind)| kind).to_lowercase()
}

/// The files that have a known format, and the project's language or none.
pub(super) fn sources<'a>(
    files: &'a [File],
    language: Option<&Language>,
    diagnostics: &mut Vec<Diagnostic>,
) -> Vec<Source<'a>> {
    let mut sources: Vec<_> =
        files.iter().filter_map(|file| source(file).map_err(|problem| diagnostics.push(problem)).ok()).collect();
    let offered: Vec<_> = sources.iter().filter_map(|source| source.language.clone()).collect();
    let wanted = language.cloned().unwrap_or_default();
    let exact = offered.iter().find(|&offered| *offered == wanted);
    let akin = exact.or_else(|| offered.iter().find(|offered| offered.primary() == wanted.primary()));
    let chosen = akin.or(offered.first().filter(|_| language.is_none())).unwrap_or(&wanted);
    sources.retain(|source| {
        let Some(other) = source.language.as_ref().filter(|&own| own != chosen && own.tag() != chosen.primary()) else {
            return true;
        };
        let message = format!("this file is left out: it is in `{other}`, and the project is in `{chosen}`");
        let help = format!("import it into a project of its own, with `--set language={other}`");
        diagnostics.push(Diagnostic::warning(Origin::file(source.name), message).with_help(help));
        false
    });
    sources
}

fn source(file: &File) -> Result<Source<'_>, Diagnostic> {
    let (name, text) = (file.name.as_str(), file.text.trim_start_matches('\u{feff}'));
    let kind = extension(name);
    let is_document = DOCUMENT_KINDS.contains(&&*kind);
    if kind == "ini" || !is_document && (slot_name(name).is_some() || starts_with_a_section(text)) {
        return Ok(Source { name, text, format: Format::Rhasspy, language: None, documents: Vec::new() });
    }
    let unknown = || {
        Diagnostic::warning(Origin::file(name), "this file is left out: its format is not known").with_help(
            "sayso imports Rasa's YAML and JSON, Snips datasets, Rhasspy's sentences.ini, Alexa models and hassil; \
             `rasa data convert nlu` turns Rasa's old Markdown into YAML",
        )
    };
    let documents = tree::read(name, text).map_err(|error| if is_document { error } else { unknown() })?;
    let format = documents.iter().find_map(format_of).ok_or_else(unknown)?;
    let language = match format {
        Format::Alexa => Some(stem(name)).filter(|stem| is_locale(stem)),
        _ => documents.iter().find_map(|document| document.text_of("language")),
    };
    Ok(Source { name, text, format, language: language.map(Language::new), documents })
}

fn starts_with_a_section(text: &str) -> bool {
    let first = text.lines().map(str::trim).find(|line| !line.is_empty() && !line.starts_with(['#', ';']));
    first.is_some_and(|line| line.starts_with('[') && line.ends_with(']') && !line.contains(['{', '"']))
}

fn is_locale(name: &str) -> bool {
    name.split_once(['-', '_']).is_some_and(|(language, region)| language.len() == 2 && region.len() == 2)
}

fn format_of(document: &Node) -> Option<Format> {
    let has = |key: &&str| document.get(key).is_some();
    let an_intent_has = |key| document.entries_of("intents").iter().any(|(_, intent)| intent.get(key).is_some());
    if ["interactionModel", "languageModel"].iter().any(has) {
        Some(Format::Alexa)
    } else if matches!(document.text_of("type"), Some("intent" | "entity"))
        || has(&"utterances")
        || an_intent_has("utterances")
    {
        Some(Format::Snips)
    } else if an_intent_has("data")
        || ["lists", "expansion_rules", "skip_words"].iter().any(has)
        || document.get("responses").is_some_and(|all| all.get("intents").or(all.get("errors")).is_some())
    {
        Some(Format::Hassil)
    } else {
        (RASA_KEYS.iter().any(has) || !document.items_of("intents").is_empty()).then_some(Format::Rasa)
    }
}
