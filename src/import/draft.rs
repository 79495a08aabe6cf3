//! What an importer has made so far, and the files that it comes to.

use indexmap::{IndexMap, IndexSet};

use super::utterance::{Utterance, safe_name, slot_reference, template};
use super::values::ValueList;
use super::{Conversion, File, Target, write};
use crate::Name;
use crate::diagnostic::{Diagnostic, Origin};
use crate::formats::labelled;
use crate::frame::{LabelledSentence, Value};
use crate::grammar::{Block, Class, ClassKind, Definitions, Domain, Intent, SlotOptions, Syntax};
use crate::text::Language;

/// A list with one of these names would hide the built-in type.
const BUILT_IN: [&str; 7] = ["number", "ordinal", "percent", "duration", "date", "time", "text"];

pub(super) struct Draft<'a> {
    target: &'a Target<'a>,
    pub language: Option<Language>,
    pub definitions: Definitions,
    pub diagnostics: Vec<Diagnostic>,
    intents: IndexMap<Name, Intent>,
    patterns: IndexSet<(Name, String)>,
    examples: Vec<LabelledSentence>,
    cases: Vec<LabelledSentence>,
    catalogs: IndexMap<Name, String>,
}

/// What fills a slot: any of some types, the most exact first.
#[derive(Clone, Debug)]
pub(super) struct SlotType {
    pub names: Vec<Name>,
    /// A value need not be listed.
    pub open: bool,
}

impl SlotType {
    pub fn built_in(names: &[&str]) -> Self {
        Self { names: names.iter().map(|&name| name.into()).collect(), open: false }
    }
}

impl<'a> Draft<'a> {
    pub fn new(target: &'a Target<'a>) -> Self {
        let (definitions, diagnostics, intents, patterns, examples, cases, catalogs) = Default::default();
        Self {
            target,
            language: target.language.clone(),
            definitions,
            diagnostics,
            intents,
            patterns,
            examples,
            cases,
            catalogs,
        }
    }

    pub fn warn(&mut self, origin: &Origin, message: impl Into<String>, help: impl Into<String>) {
        self.diagnostics.push(Diagnostic::warning(origin.clone(), message).with_help(help));
    }

    /// Brings the intent into being if it is new.
    pub fn intent(&mut self, name: &str) -> &mut Intent {
        self.intents.entry(name.into()).or_insert_with(|| Intent { name: name.into(), ..Intent::default() })
    }

    pub fn has_intent(&self, name: &str) -> bool {
        self.intents.contains_key(name)
    }

    pub fn intent_names(&self) -> impl Iterator<Item = &Name> {
        self.intents.keys()
    }

    pub fn slot(&mut self, intent: &str, slot: &str) -> &mut SlotOptions {
        self.intent(intent).slots.entry(slot.into()).or_default()
    }

    pub fn add_pattern(&mut self, intent: &str, pattern: &str, fixed: IndexMap<Name, Value>) {
        let pattern = pattern.split_whitespace().collect::<Vec<_>>().join(" ");
        if pattern.is_empty() || !self.patterns.insert((intent.into(), pattern.to_lowercase())) {
            return;
        }
        let blocks = &mut self.intent(intent).blocks;
        match blocks.iter_mut().find(|block| block.fixed == fixed) {
            Some(block) => block.patterns.push(template(&pattern)),
            None => blocks.push(Block { patterns: vec![template(&pattern)], fixed, ..Block::default() }),
        }
    }

    /// How a pattern names a slot. A choice of types gets a rule.
    pub fn reference(&mut self, kind: &SlotType, slot: &str) -> String {
        let references: Vec<_> = kind.names.iter().map(|name| slot_reference(name, slot, kind.open)).collect();
        if let [only] = &references[..] {
            return only.clone();
        }
        let choice = format!("({})", references.join("|"));
        let rule = self.definitions.rules.entry(slot.into()).or_insert_with(|| template(&choice));
        if rule.text == choice { format!("<{slot}>") } else { choice }
    }

    /// With no intent, the sentence is out of scope.
    pub fn add_example(&mut self, intent: Option<&str>, utterance: Utterance) {
        let domain = intent.map(|_| self.target.name.into());
        self.examples.push(LabelledSentence { domain, ..utterance.labelled(intent) });
    }

    /// A sentence to test with, and never to learn from.
    pub fn add_case(&mut self, intent: Option<&str>, utterance: Utterance) {
        self.cases.push(utterance.labelled(intent));
    }

    /// Gives the name that the class got.
    pub fn add_class(&mut self, wanted: &str, kind: ClassKind) -> Name {
        let name = self.free_name(wanted, false);
        self.definitions.classes.insert(name.clone(), Class { origin: Origin::default(), kind });
        name
    }

    /// Gives the name of the class or catalog that the list became.
    pub fn add_list(&mut self, wanted: &str, list: &ValueList) -> Name {
        if !list.suits_a_catalog() {
            return self.add_class(wanted, list.class());
        }
        let name = self.free_name(wanted, true);
        self.catalogs.insert(name.clone(), list.catalog());
        name
    }

    /// A type for values that another tool listed, or any text if it listed none.
    pub fn list_type(&mut self, wanted: &str, list: &ValueList, open: bool) -> SlotType {
        if list.is_empty() {
            return SlotType::built_in(&["text"]);
        }
        SlotType { names: vec![self.add_list(wanted, list)], open }
    }

    fn free_name(&self, wanted: &str, is_catalog: bool) -> Name {
        let wanted = safe_name(wanted);
        let wanted = if BUILT_IN.contains(&wanted.as_str()) { format!("{wanted}_values").into() } else { wanted };
        let is_free = |name: &Name| {
            let has_file = |kind: &&str| (self.target.exists)(&format!("catalogs/{name}.{kind}"));
            !(self.definitions.classes.contains_key(name)
                || self.catalogs.keys().any(|taken| taken.eq_ignore_ascii_case(name))
                || is_catalog && ["tsv", "csv", "jsonl"].iter().any(has_file))
        };
        let numbered = (2..).map(|number| Name::from(format!("{wanted}_{number}")));
        std::iter::once(wanted.clone()).chain(numbered).find(is_free).unwrap_or_default()
    }

    pub fn finish(mut self, conversion: &mut Conversion) {
        conversion.diagnostics.append(&mut self.diagnostics);
        let name = self.target.name;
        let intents: Vec<_> = self.intents.into_values().collect();
        if intents.is_empty() && self.definitions == Definitions::default() && self.catalogs.is_empty() {
            return;
        }
        let domain = Domain {
            name: name.into(),
            language: self.language,
            definitions: self.definitions,
            intents,
            ..Domain::default()
        };
        let mut add = |name: String, text: String| conversion.files.push(File { name, text });
        add(format!("grammars/{name}.ron"), write::domain(&domain, Syntax::Sayso));
        for (kind, sentences) in [("examples", self.examples), ("cases", self.cases)] {
            if !sentences.is_empty() {
                let lines = sentences.iter().map(|sentence| labelled::write(sentence) + "\n");
                add(format!("grammars/{name}.{kind}.jsonl"), lines.collect());
            }
        }
        for (catalog, text) in self.catalogs {
            add(format!("catalogs/{catalog}.tsv"), text);
        }
    }
}
