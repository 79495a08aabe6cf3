//! Snips NLU datasets, in JSON or as YAML documents.

use indexmap::{IndexMap, IndexSet};

use super::detect::Source;
use super::draft::{Draft, SlotType};
use super::utterance::{Utterance, escaped, safe_name};
use super::values::ValueList;
use crate::diagnostic::Origin;
use crate::formats::tree::Node;
use crate::frame::Label;

/// An intent with more utterances than this is a corpus to learn from, and too long to keep as patterns.
const MOST_PATTERNS: usize = 50;

enum Chunk<'a> {
    Text(&'a str),
    /// YAML may leave the words to be drawn from the entity.
    Slot {
        name: &'a str,
        entity: &'a str,
        words: Option<&'a str>,
    },
}

struct Entity {
    origin: Origin,
    values: ValueList,
    is_extensible: bool,
    uses_synonyms: bool,
}

#[derive(Default)]
struct Dataset<'a> {
    intents: IndexMap<&'a str, Vec<Vec<Chunk<'a>>>>,
    entities: IndexMap<&'a str, Entity>,
}

pub(super) fn read(sources: &[&Source], draft: &mut Draft) {
    let documents = || sources.iter().flat_map(|source| &source.documents);
    let mut dataset = Dataset::default();
    // Entities come first, so that the words in utterances do not displace their synonyms.
    for document in documents() {
        for (name, entity) in members(document, "entities", "entity", "values") {
            dataset.add_entity(name, entity, draft);
        }
    }
    for document in documents() {
        let intents = members(document, "intents", "intent", "utterances");
        if intents.is_empty() && members(document, "entities", "entity", "values").is_empty() {
            draft.warn(&document.origin, "this is left out", "it needs a `name`, and the `type` intent or entity");
        }
        for (name, intent) in intents {
            dataset.add_intent(name, intent, draft);
        }
    }
    let types = dataset.entities.iter().map(|(&name, entity)| (name, slot_type(name, entity, draft))).collect();
    for (intent, utterances) in &dataset.intents {
        write_intent(intent, utterances, &types, draft);
    }
}

/// The intents or entities of a JSON dataset, or the one that a YAML document is.
fn members<'a>(document: &'a Node, section: &str, kind: &str, own_key: &str) -> Vec<(&'a str, &'a Node)> {
    let is_one = document.text_of("type").map_or(document.get(own_key).is_some(), |given| given == kind);
    let own = document.text_of("name").filter(|_| is_one).map(|name| (name, document));
    document.entries_of(section).iter().map(|(name, member)| (name.text(), member)).chain(own).collect()
}

impl<'a> Dataset<'a> {
    fn entity(&mut self, name: &'a str, origin: &Origin) -> &mut Entity {
        let (origin, values) = (origin.clone(), ValueList::default());
        self.entities.entry(name).or_insert(Entity { origin, values, is_extensible: true, uses_synonyms: true })
    }

    fn add_entity(&mut self, name: &'a str, written: &'a Node, draft: &mut Draft) {
        let entity = self.entity(name, &written.origin);
        entity.is_extensible = written.flag("automatically_extensible").unwrap_or(true);
        entity.uses_synonyms = written.flag("use_synonyms").unwrap_or(true);
        for row in written.items_of("values").iter().chain(written.items_of("data")) {
            let forms = row.get("value").into_iter().chain(row.items_of("synonyms")).chain(row.one_or_more());
            let forms: Vec<_> = forms.flat_map(|form| forms_of(form, draft)).collect();
            match forms.split_first() {
                Some((value, synonyms)) if entity.uses_synonyms => {
                    draft.diagnostics.extend(entity.values.declare(value, synonyms, &row.origin));
                }
                Some(_) => forms.iter().for_each(|form| entity.values.add_name(form, [])),
                None => draft.warn(&row.origin, "this value is left out", "write text, or a list of synonyms"),
            }
        }
        let strictness = written.get("matching_strictness");
        if let Some(given) = strictness.filter(|given| given.text().parse().is_ok_and(|share: f64| share < 1.0)) {
            let message = format!("the `matching_strictness` of `{name}` is left out");
            draft.warn(&given.origin, message, "sayso weighs partial and misspelt names itself");
        }
    }

    fn add_intent(&mut self, name: &'a str, written: &'a Node, draft: &mut Draft) {
        let slots = written.items_of("slots").iter();
        let mut entities: IndexMap<_, _> =
            slots.filter_map(|slot| slot.text_of("name").zip(slot.text_of("entity"))).collect();
        let mut utterances = Vec::new();
        for utterance in written.items_of("utterances") {
            let chunks = match utterance.get("data") {
                Some(data) => Some(data.items().iter().map(json_chunk).collect()),
                None => yaml_chunks(utterance.text()),
            };
            match chunks.filter(|chunks: &Vec<_>| !chunks.is_empty()) {
                Some(chunks) => utterances.push((&utterance.origin, chunks)),
                None => {
                    let help = "write `[slot]` or `[slot:entity](words)`, and quote a line that starts with `[`";
                    draft.warn(&utterance.origin, "this utterance is left out: it cannot be read", help);
                }
            }
        }
        // `[slot:entity]` in one utterance holds for all of them.
        for chunk in utterances.iter().flat_map(|(_, chunks)| chunks) {
            if let Chunk::Slot { name, entity, .. } = chunk
                && !entity.is_empty()
            {
                entities.entry(name).or_insert(entity);
            }
        }
        if utterances.is_empty() {
            draft.warn(&written.origin, format!("the intent `{name}` is left out"), "it has no `utterances`");
        }
        for (origin, mut chunks) in utterances {
            for chunk in &mut chunks {
                let Chunk::Slot { name, entity, words } = chunk else { continue };
                if entity.is_empty() {
                    *entity = entities.get(name).unwrap_or(name);
                }
                self.entity(entity, origin).values.add_name(words.unwrap_or_default(), []);
            }
            self.intents.entry(name).or_default().push(chunks);
        }
    }
}

/// Backslashes escape nothing in plain YAML, but people write them before `true` and `[`.
fn forms_of<'a>(form: &'a Node, draft: &mut Draft) -> Vec<&'a str> {
    let Some(meant) = form.text().strip_prefix('\\') else {
        return Some(form.text()).filter(|text| !text.is_empty()).into_iter().collect();
    };
    draft.warn(&form.origin, format!("`{}` is read as `{meant}`", form.text()), "Snips kept the backslash");
    match meant.strip_prefix('[').and_then(|list| list.strip_suffix(']')) {
        Some(list) => list.split(',').map(str::trim).collect(),
        None => vec![meant],
    }
}

fn json_chunk(chunk: &Node) -> Chunk<'_> {
    let text = chunk.get("text").map_or("", Node::exact_text);
    let entity = chunk.text_of("entity");
    match chunk.text_of("slot_name").or(entity) {
        Some(name) => Chunk::Slot { name, entity: entity.unwrap_or_default(), words: Some(text) },
        None => Chunk::Text(text),
    }
}

fn yaml_chunks(mut rest: &str) -> Option<Vec<Chunk<'_>>> {
    let mut chunks = Vec::new();
    while let Some((before, inside)) = rest.split_once('[') {
        let (slot, after) = inside.split_once(']')?;
        let (name, entity) = slot.split_once(':').unwrap_or((slot, ""));
        let (words, after) = match after.strip_prefix('(') {
            Some(inside) => inside.split_once(')').map(|(words, after)| (Some(words), after))?,
            None => (None, after),
        };
        let name = Some(name.trim()).filter(|name| !name.is_empty())?;
        chunks.push(Chunk::Text(before.trim_end_matches('\\')));
        chunks.push(Chunk::Slot { name, entity: entity.trim(), words });
        rest = after;
    }
    chunks.extend((!rest.is_empty()).then_some(Chunk::Text(rest)));
    Some(chunks)
}

fn slot_type(name: &str, entity: &Entity, draft: &mut Draft) -> SlotType {
    let (names, loss): (&[&str], _) = match name.strip_prefix("snips/") {
        Some("number") => (&["number"], None),
        Some("ordinal") => (&["ordinal"], None),
        Some("percentage") => (&["percent"], None),
        Some("duration") => (&["duration"], None),
        Some("date") => (&["date"], None),
        Some("time") => (&["time"], None),
        Some("datetime" | "datePeriod" | "timePeriod") => {
            (&["date", "time", "text"], Some("a date or a time; both together, or a period, stay text"))
        }
        Some("temperature" | "amountOfMoney") => (&["number", "text"], Some("a number; with a unit it stays text")),
        Some(list) => {
            let help = "Snips supplied its names: add your own to a catalog, and use it as `{catalog*:slot}`";
            draft.warn(&entity.origin, format!("`{name}` takes any text"), help);
            return draft.list_type(list, &entity.values, true);
        }
        None => {
            if entity.values.is_empty() {
                draft.warn(&entity.origin, format!("`{name}` has no values, so it takes any text"), "add a class");
            }
            return draft.list_type(name, &entity.values, entity.is_extensible);
        }
    };
    if let Some(loss) = loss {
        draft.warn(&entity.origin, format!("`{name}` becomes {loss}"), "give each part a slot of its own in a pattern");
    }
    SlotType::built_in(names)
}

fn write_intent(intent: &str, utterances: &[Vec<Chunk>], types: &IndexMap<&str, SlotType>, draft: &mut Draft) {
    draft.intent(intent);
    let (mut slots, mut in_patterns) = (IndexMap::new(), IndexSet::new());
    for chunks in utterances {
        let (mut pattern, mut example, mut is_whole) = (String::new(), Utterance::default(), true);
        let mut names = Vec::new();
        for chunk in chunks {
            match *chunk {
                Chunk::Text(text) => {
                    pattern += &escaped(text);
                    example.text += text;
                }
                Chunk::Slot { name, entity, words } => {
                    let name = safe_name(name);
                    pattern += &draft.reference(&types[entity], &name);
                    example.push_labelled(words.unwrap_or_default(), Label { name: name.clone(), ..Label::default() });
                    is_whole &= words.is_some();
                    slots.entry(name.clone()).or_insert(entity);
                    names.push(name);
                }
            }
        }
        let is_pattern = !is_whole || utterances.len() <= MOST_PATTERNS;
        if is_whole && !(is_pattern && names.is_empty()) {
            draft.add_example(Some(intent), example);
        }
        if is_pattern {
            draft.add_pattern(intent, &pattern, IndexMap::new());
            in_patterns.extend(names);
        }
    }
    for (slot, entity) in slots.into_iter().filter(|(slot, _)| !in_patterns.contains(slot)) {
        draft.slot(intent, &slot).type_name = types[entity].names.first().cloned();
    }
}
