//! One hassil document, in YAML or JSON, as a domain.

use indexmap::IndexMap;

use crate::Name;
use crate::diagnostic::{Diagnostic, Origin, closest};
use crate::formats::tree::{self, Node};
use crate::frame::Value;
use crate::grammar::{
    Block, Class, ClassKind, ClassValue, Definitions, Domain, Fractions, Intent, NumberRange, Syntax, Template,
};
use crate::text::Language;

const DOCUMENT_KEYS: [&str; 7] =
    ["language", "settings", "skip_words", "expansion_rules", "lists", "intents", "responses"];
const BLOCK_KEYS: [&str; 9] = [
    "sentences",
    "slots",
    "requires_context",
    "excludes_context",
    "required_keywords",
    "response",
    "metadata",
    "lists",
    "expansion_rules",
];

/// There is no domain if the file is not well formed. Other errors leave out only the part that has them.
///
/// Home Assistant ships its sentences as JSON and users write theirs in YAML, so those in YAML count as custom.
pub fn read(file: &str, text: &str) -> (Option<Domain>, Vec<Diagnostic>) {
    let mut reader = Reader { custom: !file.to_ascii_lowercase().ends_with(".json"), diagnostics: Vec::new() };
    let domain = reader.root(file, text).map(|root| reader.domain(&root));
    (domain, reader.diagnostics)
}

pub(super) struct Reader {
    pub custom: bool,
    pub diagnostics: Vec<Diagnostic>,
}

impl Reader {
    pub fn error(&mut self, node: &Node, message: impl Into<String>, help: &str) {
        self.diagnostics.push(Diagnostic::error(node.origin.clone(), message).with_help(help));
    }

    pub fn root(&mut self, file: &str, text: &str) -> Option<Node> {
        let mut documents = tree::read(file, text).map_err(|error| self.diagnostics.push(error)).ok()?;
        match &documents[..] {
            [root] if root.is_map() => return documents.pop(),
            [] => self.diagnostics.push(
                Diagnostic::error(Origin::line(file, 1), "the file is empty")
                    .with_help("give it `intents`, or remove it"),
            ),
            [root] => self.error(
                root,
                "this is not a hassil document",
                "its top level has keys such as `language` and `intents`",
            ),
            [_, second, ..] => {
                self.error(second, "a second document starts here", "give each document a file of its own")
            }
        }
        None
    }

    pub fn domain(&mut self, root: &Node) -> Domain {
        self.check_keys(root, &DOCUMENT_KEYS);
        if root.get("nlu").or(root.get("interactionModel")).is_some() {
            self.error(root, "this file belongs to another tool", "convert it with `sayso import`");
        }
        let responses = |(intent, keyed): &(Node, Node)| {
            (
                intent.text().into(),
                keyed.entries().iter().map(|(key, text)| (key.text().into(), text.exact_text().to_owned())).collect(),
            )
        };
        Domain {
            name: super::DOMAIN.into(),
            origin: root.origin.clone(),
            language: root.text_of("language").map(Language::new),
            skip: root.items_of("skip_words").iter().map(|phrase| phrase.text().to_owned()).collect(),
            ignore_whitespace: root.get("settings").and_then(|settings| settings.flag("ignore_whitespace"))
                == Some(true),
            definitions: self.definitions(root),
            intents: self.map(root, "intents").iter().map(|(name, intent)| self.intent(name, intent)).collect(),
            responses: root
                .get("responses")
                .map_or(&[][..], |all| all.entries_of("intents"))
                .iter()
                .map(responses)
                .collect(),
            ..Domain::default()
        }
    }

    /// hassil ignores keys that it does not know, which hides slips.
    fn check_keys(&mut self, map: &Node, known: &[&str]) {
        for (key, _) in map.entries().iter().filter(|(key, _)| !known.contains(&key.text())) {
            let warning = Diagnostic::warning(key.origin.clone(), format!("the key `{}` is ignored", key.text()));
            self.diagnostics.extend(
                closest(key.text(), known.iter().copied())
                    .map(|meant| warning.with_help(format!("did you mean `{meant}`?"))),
            );
        }
    }

    fn map<'n>(&mut self, parent: &'n Node, key: &str) -> &'n [(Node, Node)] {
        if let Some(other) = parent.get(key).filter(|node| !node.is_map() && !node.is_empty()) {
            self.error(other, format!("`{key}` must be a map"), "write each entry as `name: …`");
        }
        parent.entries_of(key)
    }

    fn intent(&mut self, name: &Node, intent: &Node) -> Intent {
        if intent.get("data").is_none_or(|data| !data.is_list()) {
            self.error(
                name,
                format!("`{}` has no list called `data`", name.text()),
                "put its blocks under `data:`, each starting with `- sentences:`",
            );
        }
        let blocks = intent.items_of("data").iter().filter_map(|block| self.block(block)).collect();
        Intent { name: name.text().into(), origin: name.origin.clone(), blocks, ..Intent::default() }
    }

    pub fn block(&mut self, written: &Node) -> Option<Block> {
        self.check_keys(written, &BLOCK_KEYS);
        if written.get("sentences").is_none() {
            self.error(written, "this block has no `sentences`", "list its templates under `sentences:`");
        }
        let mut block = Block {
            patterns: written.items_of("sentences").iter().filter_map(|sentence| self.template(sentence)).collect(),
            fixed: self.map(written, "slots").iter().map(|(name, value)| (name.text().into(), value.value())).collect(),
            keywords: written.items_of("required_keywords").iter().map(|word| word.text().to_owned()).collect(),
            definitions: self.definitions(written),
            response: written.text_of("response").map(Name::from),
            custom: self.custom,
            ..Block::default()
        };
        let allowed = |rule: &Node| {
            if rule.is_map() { rule.get("value").map(Node::value).unwrap_or_default() } else { rule.value() }
                .into_list()
        };
        for (key, rule) in self.map(written, "requires_context") {
            block.requires.insert(key.text().into(), allowed(rule));
            match rule.get("slot").map(Node::value) {
                Some(Value::Bool(true)) => block.from_context.insert(key.text().into(), key.text().into()),
                Some(Value::Text(slot)) => block.from_context.insert(slot, key.text().into()),
                _ => None,
            };
        }
        let excluded =
            self.map(written, "excludes_context").iter().map(|(key, rule)| (key.text().into(), allowed(rule)));
        block.excludes = excluded.filter(|(_, values)| !values.is_empty()).collect();
        (!block.patterns.is_empty()).then_some(block)
    }

    fn template(&mut self, node: &Node) -> Option<Template> {
        if node.is_list() || node.is_map() {
            self.error(
                node,
                "this must be text",
                "put quotes around a template that starts with `[` or `{`, or holds `: `",
            );
            return None;
        }
        let origin = Origin { column: node.origin.column + u32::from(node.is_quoted()), ..node.origin.clone() };
        Some(Template { text: node.exact_text().into(), origin, syntax: Syntax::Hassil, escapes: Vec::new() })
    }

    fn definitions(&mut self, parent: &Node) -> Definitions {
        let rules = self
            .map(parent, "expansion_rules")
            .iter()
            .filter_map(|(name, body)| Some((name.text().into(), self.template(body)?)))
            .collect();
        let class = |(name, list): &(Node, Node)| {
            Some((name.text().into(), Class { origin: name.origin.clone(), kind: self.class(name, list)? }))
        };
        let lists = parent.entries_of("lists");
        Definitions { rules, classes: lists.iter().filter_map(class).collect::<IndexMap<_, _>>() }
    }

    fn class(&mut self, name: &Node, list: &Node) -> Option<ClassKind> {
        if let Some(values) = list.get("values") {
            return Some(ClassKind::Values(
                values.one_or_more().iter().filter_map(|value| self.class_value(value)).collect(),
            ));
        }
        if list.flag("wildcard") == Some(true) {
            let catalogs = list.items_of("catalogs").iter().map(|catalog| catalog.text().into()).collect();
            return Some(ClassKind::Wildcard { catalogs });
        }
        let Some(range) = list.get("range") else {
            self.error(
                name,
                format!("the list `{}` has no values", name.text()),
                "give it `values`, `range` or `wildcard: true`",
            );
            return None;
        };
        let mut number = |key: &str, default: Option<f64>| {
            let number = range.text_of(key).map_or(default, |text| text.parse().ok());
            if number.is_none() {
                self.error(
                    range.get(key).unwrap_or(name),
                    format!("the range `{}` needs a number for `{key}`", name.text()),
                    "write it as in `from: 0` and `to: 100`",
                );
            }
            number
        };
        let (from, to, step, multiplier) =
            (number("from", None), number("to", None), number("step", Some(1.0)), number("multiplier", Some(1.0)));
        let fractions = match range.text_of("fractions") {
            None => None,
            Some("halves") => Some(Fractions::Halves),
            Some("tenths") => Some(Fractions::Tenths),
            Some(other) => {
                self.error(name, format!("there are no fractions called `{other}`"), "write `halves` or `tenths`");
                return None;
            }
        };
        let (digits, words) = (range.flag("digits") != Some(false), range.flag("words") != Some(false));
        Some(ClassKind::Range(NumberRange {
            from: from? as i64,
            to: to? as i64,
            step: step? as i64,
            multiplier: multiplier?,
            fractions,
            digits,
            words,
        }))
    }

    fn class_value(&mut self, value: &Node) -> Option<ClassValue> {
        if !value.is_map() {
            return Some(ClassValue { say: self.template(value)?, ..ClassValue::default() });
        }
        let Some(say) = value.get("in") else {
            self.error(value, "this value has no `in`", "give the words as `in:` and the slot's value as `out:`");
            return None;
        };
        let context =
            value.entries_of("context").iter().map(|(key, value)| (key.text().into(), value.value())).collect();
        Some(ClassValue {
            say: self.template(say)?,
            value: value.get("out").map(Node::value).filter(|out| *out != Value::Null),
            context,
        })
    }
}
