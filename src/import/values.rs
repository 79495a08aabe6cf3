//! Another tool's list of values with their synonyms, as a class or as a catalog.

use indexmap::IndexMap;

use super::utterance::{escaped, template};
use crate::diagnostic::{Diagnostic, Origin};
use crate::frame::Value;
use crate::grammar::{ClassKind, ClassValue};

/// A longer list is easier to keep in a catalog than in the grammar.
const LONGEST_CLASS: usize = 20;

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct ValueList {
    /// By the value in lower case.
    entries: IndexMap<String, Entry>,
    /// Every way to say a value, with that value, both in lower case.
    spoken: IndexMap<String, String>,
}

#[derive(Clone, Debug, PartialEq)]
struct Entry {
    value: Value,
    id: Option<String>,
    said: Vec<String>,
}

impl ValueList {
    /// Adds a way to say a value. Words that already have a value keep it.
    pub fn add(&mut self, said: &str, value: Value) {
        let said = said.split_whitespace().collect::<Vec<_>>().join(" ");
        let key = value.to_string().to_lowercase();
        if !said.is_empty() && !self.spoken.contains_key(&said.to_lowercase()) {
            self.spoken.insert(said.to_lowercase(), key.clone());
            self.entries.entry(key).or_insert(Entry { value, id: None, said: Vec::new() }).said.push(said);
        }
    }

    /// Adds a value that is said as it is written, or as any of its synonyms.
    pub fn add_name<'a>(&mut self, name: &'a str, synonyms: impl IntoIterator<Item = &'a str>) {
        for said in std::iter::once(name).chain(synonyms) {
            self.add(said, name.into());
        }
    }

    /// Adds a value that its author declared, and warns of any of its forms that another value has.
    pub fn declare(&mut self, name: &str, synonyms: &[&str], origin: &Origin) -> Vec<Diagnostic> {
        self.add_name(name, synonyms.iter().copied());
        let clash = |said: &&str| {
            let owner = self.spoken.get(&said.to_lowercase()).filter(|&owner| *owner != name.to_lowercase())?;
            let message = format!("`{said}` already means `{owner}`, so it is left out of `{name}`");
            Some(Diagnostic::warning(origin.clone(), message).with_help("remove it from one of the two"))
        };
        std::iter::once(&name).chain(synonyms).filter_map(clash).collect()
    }

    pub fn set_id(&mut self, name: &str, id: &str) {
        if let Some(entry) = self.entries.get_mut(&name.to_lowercase()) {
            entry.id = Some(id.to_owned());
        }
    }

    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    /// Only a catalog has ids, and only a class has values that are not names.
    pub fn suits_a_catalog(&self) -> bool {
        let is_name = |entry: &Entry| {
            entry.value.as_text().is_some_and(|name| entry.said.iter().any(|said| same_words(said, name)))
                && !entry.said.iter().any(|said| said.contains('|'))
        };
        (self.entries.len() > LONGEST_CLASS || self.has_ids()) && self.entries.values().all(is_name)
    }

    fn has_ids(&self) -> bool {
        self.entries.values().any(|entry| entry.id.is_some())
    }

    pub fn class(&self) -> ClassKind {
        let class_value = |entry: &Entry| {
            let say = match &entry.said[..] {
                [only] if !template(only).has_syntax() => only.clone(),
                several => format!("({})", several.iter().map(|said| escaped(said)).collect::<Vec<_>>().join("|")),
            };
            ClassValue { say: template(&say), value: Some(entry.value.clone()), ..ClassValue::default() }
        };
        ClassKind::Values(self.entries.values().map(class_value).collect())
    }

    /// The text of a `.tsv` file.
    pub fn catalog(&self) -> String {
        let wanted = [true, self.has_ids(), self.entries.values().any(|entry| entry.said.len() > 1)];
        let row = |fields: [&str; 3]| {
            let fields = fields.into_iter().zip(wanted).filter(|(_, wanted)| *wanted);
            fields.map(|(field, _)| field.replace(char::is_control, " ")).collect::<Vec<_>>().join("\t") + "\n"
        };
        let rows = self.entries.values().map(|entry| {
            let name = entry.value.to_string();
            let aliases: Vec<_> =
                entry.said.iter().map(String::as_str).filter(|said| !same_words(said, &name)).collect();
            row([&name, entry.id.as_deref().unwrap_or(&name), &aliases.join("|")])
        });
        std::iter::once(row(["name", "id", "aliases"])).chain(rows).collect()
    }
}

fn same_words(one: &str, other: &str) -> bool {
    one.to_lowercase().split_whitespace().eq(other.to_lowercase().split_whitespace())
}
