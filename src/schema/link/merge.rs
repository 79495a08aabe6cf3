//! The files of one domain as one. Lists are appended; otherwise a later file wins.

use indexmap::IndexMap;

use crate::Name;
use crate::diagnostic::Diagnostic;
use crate::grammar::{Class, ClassKind, Definitions, Domain, Intent, Syntax, Template};
use crate::text::Language;

#[derive(Default)]
pub(super) struct MergedDomain<'a> {
    pub files: Vec<&'a Domain>,
    pub definitions: MergedDefinitions<'a>,
    /// Frames among them, in order of first mention.
    pub intents: IndexMap<&'a str, MergedIntent<'a>>,
}

#[derive(Default)]
pub(super) struct MergedDefinitions<'a> {
    pub rules: IndexMap<&'a str, &'a Template>,
    /// Several parts are always lists of values.
    pub classes: IndexMap<&'a str, Vec<&'a Class>>,
}

#[derive(Default)]
pub(super) struct MergedIntent<'a> {
    pub parts: Vec<&'a Intent>,
    pub top_level: bool,
}

pub(super) fn merge<'a>(
    files: impl IntoIterator<Item = &'a Domain>,
    language: &Language,
    diagnostics: &mut Vec<Diagnostic>,
) -> Vec<MergedDomain<'a>> {
    let mut domains = IndexMap::<&str, MergedDomain>::new();
    for file in files {
        if let Some(foreign) = file.language.as_ref().filter(|own| !are_akin(own, language)) {
            let message = format!("this file is in `{foreign}`, but the project is in `{language}`");
            let help = "a project has one language: move the file to a project of its own";
            diagnostics.push(Diagnostic::error(file.origin.clone(), message).with_help(help));
            continue;
        }
        let domain = domains.entry(&file.name).or_default();
        domain.files.push(file);
        domain.definitions.add(&file.definitions, diagnostics);
        for (intents, top_level) in [(&file.intents, true), (&file.frames, false)] {
            for intent in intents {
                let merged = domain.intents.entry(&intent.name).or_default();
                merged.parts.push(intent);
                merged.top_level |= top_level;
            }
        }
    }
    domains.into_values().collect()
}

/// `de` goes with `de-CH`, but `zh-CN` does not go with `zh-TW`.
fn are_akin(a: &Language, b: &Language) -> bool {
    a.fallbacks().any(|tag| tag == b.tag()) || b.fallbacks().any(|tag| tag == a.tag())
}

impl<'a> MergedDefinitions<'a> {
    pub fn add(&mut self, definitions: &'a Definitions, diagnostics: &mut Vec<Diagnostic>) {
        for (name, rule) in &definitions.rules {
            // Replacing a built-in rule is how hassil's users extend it; in RON it is more likely a clash.
            let replaced = self.rules.insert(name, rule);
            if let Some(earlier) = replaced.filter(|old| old.syntax == Syntax::Sayso && old.text != rule.text) {
                let message = format!("this `<{name}>` replaces the one at {}", earlier.origin);
                diagnostics.push(Diagnostic::warning(rule.origin.clone(), message).with_help("rename one of them"));
            }
        }
        for (name, class) in &definitions.classes {
            let parts = self.classes.entry(name).or_default();
            let has_values = |class: &Class| matches!(class.kind, ClassKind::Values(_));
            parts.retain(|earlier| has_values(earlier) && has_values(class));
            parts.push(class);
        }
    }
}

impl MergedDomain<'_> {
    pub fn response(&self, intent: &str, key: Option<&Name>) -> Option<&String> {
        let key = key.map_or("default", Name::as_str);
        self.files.iter().rev().find_map(|file| file.responses.get(intent)?.get(key))
    }
}
