//! Rasa's training data, in YAML or in its older JSON.

mod entities;
mod markup;
mod responses;

use std::path::Path;

use self::entities::Entities;
use super::detect::Source;
use super::draft::Draft;
use super::utterance::Utterance;
use crate::diagnostic::Origin;
use crate::formats::tree::Node;
use crate::frame::{Label, Value};

/// What Rasa answers when it does not understand.
const FALLBACK: &str = "nlu_fallback";

struct Reader<'a, 'd> {
    draft: &'a mut Draft<'d>,
    entities: Entities,
    /// Whether the files are tests, which nothing is learned from.
    reads_tests: bool,
}

pub(super) fn read(sources: &[&Source], draft: &mut Draft) {
    let (tests, lessons): (Vec<&Source>, Vec<&Source>) = sources.iter().partition(|source| is_test(source, sources));
    let documents: Vec<&Node> = lessons.iter().flat_map(|source| &source.documents).collect();
    let mut reader = Reader { draft, entities: Entities::default(), reads_tests: false };
    documents.iter().for_each(|document| reader.document(document));
    documents.iter().for_each(|document| reader.leave_out_unlearned(document));
    reader.entities.bind(draft);
    responses::read(&documents, draft);
    for test in tests {
        let mut reader = Reader { draft, entities: Entities::default(), reads_tests: true };
        test.documents.iter().for_each(|document| reader.document(document));
        let help = "`sayso test` runs its examples as cases, and the rest is left out";
        draft.warn(&Origin::file(test.name), "nothing is learned from this file, since it is in tests/", help);
    }
}

/// Whether a file is in a `tests` folder beside the bot's other files. The whole bot may lie in such a folder, too.
fn is_test(source: &Source, sources: &[&Source]) -> bool {
    let mut folders = Path::new(source.name).ancestors().filter(|folder| folder.ends_with("tests"));
    folders.any(|tests| {
        let is_beside =
            |file: &Path| !file.starts_with(tests) && tests.parent().is_some_and(|bot| file.starts_with(bot));
        sources.iter().any(|other| is_beside(Path::new(other.name)))
    })
}

impl Reader<'_, '_> {
    fn document(&mut self, document: &Node) {
        for (key, section) in document.entries().iter().filter(|(_, section)| !section.is_empty()) {
            match key.text() {
                "nlu" if section.items().is_empty() => self.leave_out(key, "`nlu` must be a list"),
                "nlu" => section.items().iter().for_each(|item| self.item(item)),
                "rasa_nlu_data" => self.json(section),
                "version" | "language" | "responses" | "rules" | "intents" | "entities" => {}
                "stories" | "forms" | "actions" | "slots" | "policies" | "session_config" => {
                    self.leave_out(key, "stories, forms and actions still need Rasa; `ask` makes a slot required");
                }
                _ => self.leave_out(key, "sayso has no use for it"),
            }
        }
    }

    fn leave_out(&mut self, key: &Node, help: &str) {
        self.draft.warn(&key.origin, format!("`{}` is left out", key.text()), help);
    }

    /// What `domain.yml` declares and no example shows, such as Duckling's entities.
    fn leave_out_unlearned(&mut self, document: &Node) {
        let names =
            |key| document.items_of(key).iter().map(|item| item.entries().first().map_or(item, |(name, _)| name));
        for name in names("intents") {
            if !self
                .draft
                .intent_names()
                .any(|known| known == name.text() || known.split('/').next() == Some(name.text()))
            {
                self.leave_out(name, "the intent has no examples");
            }
        }
        for name in names("entities") {
            if !self.entities.has(name.text()) {
                self.leave_out(name, "no example labels the entity; patterns may use built-in types such as `{time}`");
            }
        }
    }

    fn item(&mut self, item: &Node) {
        let kinds = ["intent", "synonym", "lookup", "regex"];
        let Some((kind, name)) = kinds.into_iter().find_map(|kind| Some((kind, item.text_of(kind)?))) else {
            let help = "an item names an `intent`, a `synonym`, a `lookup` or a `regex`";
            return self.draft.warn(&item.origin, "this item is left out", help);
        };
        self.leave_out_others(item, &[kind, "examples"]);
        let examples = item.get("examples").map(|examples| self.examples(examples)).unwrap_or_default();
        if examples.is_empty() {
            self.draft.warn(&item.origin, format!("the {kind} `{name}` is left out"), "it has no `examples`");
        }
        for (origin, example) in examples {
            match kind {
                "intent" => {
                    let utterance = markup::read(example, &origin, self.draft);
                    self.add_example(name, utterance);
                }
                "synonym" => self.entities.add_synonym(name, example, &item.origin),
                "lookup" => self.entities.add_lookup(name, example, &item.origin),
                _ => self.entities.add_regex(name, example, &origin),
            }
        }
    }

    fn leave_out_others(&mut self, item: &Node, known: &[&str]) {
        for (key, _) in item.entries().iter().filter(|(key, _)| !known.contains(&key.text())) {
            self.leave_out(key, "sayso has no use for it");
        }
    }

    /// From a block of `- ` lines, or a list of `text`s or of strings.
    fn examples<'n>(&mut self, examples: &'n Node) -> Vec<(Origin, &'n str)> {
        let mut found = Vec::new();
        for (origin, line) in examples.lines() {
            match line.strip_prefix('-') {
                Some(example) => found.push((origin, example.trim())),
                None if line.starts_with('#') => {}
                None => self.draft.warn(&origin, "this line is left out, as in Rasa", "an example starts with `- `"),
            }
        }
        for item in examples.items() {
            self.leave_out_others(item, &["text"]);
            let text = item.get("text").unwrap_or(item);
            if text.text().is_empty() {
                self.draft.warn(&item.origin, "this example is left out: it is not text", "write `examples: |`");
            }
            found.push((text.origin.clone(), text.text()));
        }
        found.retain(|(_, example)| !example.is_empty());
        found
    }

    fn add_example(&mut self, intent: &str, utterance: Utterance) {
        let intent = Some(intent).filter(|&intent| intent != FALLBACK);
        if self.reads_tests {
            return self.draft.add_case(intent, utterance);
        }
        if let Some(intent) = intent {
            self.draft.intent(intent);
            self.entities.add_uses(intent, &utterance);
        }
        self.draft.add_example(intent, utterance);
    }

    fn json(&mut self, data: &Node) {
        self.leave_out_others(data, &["common_examples", "entity_synonyms", "lookup_tables", "regex_features"]);
        for example in data.items_of("common_examples") {
            match example.text_of("intent").zip(example.get("text")) {
                Some((intent, text)) => {
                    let text = text.exact_text().to_owned();
                    let entities = example.items_of("entities").iter();
                    let labels = entities.filter_map(|entity| self.json_label(entity, &text)).collect();
                    self.add_example(intent, Utterance { text, labels });
                }
                None => self.draft.warn(&example.origin, "this example is left out", "it needs `text` and `intent`"),
            }
        }
        for item in data.items_of("entity_synonyms") {
            for synonym in item.items_of("synonyms") {
                self.entities.add_synonym(item.text_of("value").unwrap_or_default(), synonym.text(), &item.origin);
            }
        }
        for item in data.items_of("lookup_tables") {
            let values = item.get("elements").map_or(&[][..], Node::items);
            if values.is_empty() {
                self.draft.warn(&item.origin, "this lookup table is left out", "put its values in catalogs/");
            }
            for value in values {
                self.entities.add_lookup(item.text_of("name").unwrap_or_default(), value.text(), &item.origin);
            }
        }
        for item in data.items_of("regex_features") {
            let [name, pattern] = ["name", "pattern"].map(|key| item.text_of(key).unwrap_or_default());
            self.entities.add_regex(name, pattern, &item.origin);
        }
    }

    fn json_label(&mut self, entity: &Node, text: &str) -> Option<Label> {
        let offset = |key| entity.text_of(key)?.parse::<usize>().ok();
        let place =
            offset("start").zip(offset("end")).filter(|&(start, end)| start < end && end <= text.chars().count());
        let Some((name, (start, end))) = entity.text_of("entity").zip(place) else {
            self.draft.warn(&entity.origin, "this entity is left out", "it needs `entity`, and a place in the text");
            return None;
        };
        let [role, group] = ["role", "group"].map(|key| entity.text_of(key).map(Into::into));
        let value = entity.text_of("value").map(Value::from);
        Some(Label { name: name.into(), start, end, value, role, group, frame: None })
    }
}
