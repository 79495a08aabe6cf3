//! What examples add to a schema: domains, intents, slots, nested frames and synonyms.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::Linker;
use crate::Name;
use crate::frame::{LabelledFrame, LabelledSentence, Value};
use crate::schema::{Domain, DomainId, Intent, IntentId, SlotId, TypeId, TypeKind};
use crate::text::Sentence;
use crate::values::BuiltIn;

/// The domain of examples that name none, unless a grammar has their intent.
const DEFAULT_DOMAIN: &str = "default";
const VALUES_LOOKED_AT: usize = 40;

#[derive(Default)]
struct Lessons {
    intents: FxHashMap<Name, Vec<IntentId>>,
    /// By slot name, since a synonym holds in every intent of the domain.
    synonyms: FxHashMap<(DomainId, SlotId), BTreeMap<Name, Value>>,
    /// The words of each slot's first examples.
    values: FxHashMap<SlotId, Vec<String>>,
}

impl Linker<'_> {
    pub(super) fn learn<'e>(&mut self, examples: impl Iterator<Item = (Option<&'e Name>, &'e LabelledSentence)>) {
        let mut lessons = Lessons::default();
        for intent in IntentId::all(&self.schema) {
            lessons.intents.entry(self.schema[intent].name.clone()).or_default().push(intent);
        }
        // Whole sentences come first, so that a nested frame finds the intent of its name in any domain.
        let examples = examples.filter_map(|(domain, example)| {
            let frame = example.frame.as_ref()?;
            Some((self.top_level_intent(domain, &frame.intent, &mut lessons), frame, example.text.as_str()))
        });
        for (intent, frame, text) in examples.collect::<Vec<_>>() {
            self.learn_frame(intent, frame, text, &mut lessons);
        }
        self.add_hints(&lessons);
        for intent in &mut self.schema.intents {
            for slot in &mut intent.slots {
                slot.synonyms =
                    lessons.synonyms.get(&(intent.domain, slot.slot)).into_iter().flatten().map(owned).collect();
            }
        }
    }

    /// With many examples the words themselves say enough, and spotting would only cost time.
    fn add_hints(&mut self, lessons: &Lessons) {
        let (now, locale) = (jiff::ZonedDateTime::default(), self.locale);
        let built_ins: Vec<_> = TypeId::all(&self.schema)
            .filter_map(|kind| match self.schema[kind].kind {
                TypeKind::BuiltIn(built_in) => Some((kind, built_in)),
                _ => None,
            })
            .collect();
        let reads = |built_in: BuiltIn, words: &String| {
            let (sentence, mut is_read) = (Sentence::new(words, locale.language()), false);
            locale.read(built_in, sentence.text(), 0, &now, &mut |end, _| is_read |= end == sentence.text().len());
            is_read
        };
        let hints = |slot: SlotId| -> Vec<TypeId> {
            let values = lessons.values.get(&slot).map_or(&[][..], Vec::as_slice);
            let is_usual = |built_in| values.iter().filter(|words| reads(built_in, words)).count() * 8 > values.len();
            built_ins.iter().filter(|(_, built_in)| is_usual(*built_in)).map(|(kind, _)| *kind).collect()
        };
        let (intents, mut known) = (self.schema.intents.iter_mut(), FxHashMap::default());
        for slot in intents.filter(|intent| !intent.is_well_taught()).flat_map(|intent| &mut intent.slots) {
            slot.hints = known.entry(slot.slot).or_insert_with(|| hints(slot.slot)).clone();
        }
    }

    fn top_level_intent(&mut self, domain: Option<&Name>, name: &Name, lessons: &mut Lessons) -> IntentId {
        let in_domain =
            |intent: &IntentId| domain.is_none_or(|name| self.schema[self.schema[*intent].domain].name == *name);
        let known = lessons.intents.get(name).into_iter().flatten().copied().find(in_domain);
        let intent = known.unwrap_or_else(|| {
            let domain = self.domain_or_new(domain.map_or(DEFAULT_DOMAIN, Name::as_str));
            self.new_intent(domain, name, lessons)
        });
        self.schema[intent].top_level = true;
        intent
    }

    fn nested_intent(&mut self, domain: DomainId, name: &Name, lessons: &mut Lessons) -> IntentId {
        let named = lessons.intents.get(name).into_iter().flatten().copied();
        let known = named.min_by_key(|&intent| self.schema[intent].domain != domain);
        known.unwrap_or_else(|| self.new_intent(domain, name, lessons))
    }

    fn new_intent(&mut self, domain: DomainId, name: &Name, lessons: &mut Lessons) -> IntentId {
        let intent = self.add_intent(Intent { name: name.clone(), domain, ..Intent::default() });
        lessons.intents.entry(name.clone()).or_default().push(intent);
        intent
    }

    fn domain_or_new(&mut self, name: &str) -> DomainId {
        self.schema.domain_named(name).unwrap_or_else(|| {
            self.schema.domains.push(Domain { name: name.into(), ..Domain::default() });
            DomainId::new(self.schema.domains.len() - 1)
        })
    }

    fn learn_frame(&mut self, intent: IntentId, frame: &LabelledFrame, text: &str, lessons: &mut Lessons) {
        self.schema[intent].examples += 1;
        let domain = self.schema[intent].domain;
        for (index, label) in frame.slots.iter().enumerate() {
            let kind = label.frame.as_ref().map(|nested| {
                let nested_intent = self.nested_intent(domain, &nested.intent, lessons);
                self.learn_frame(nested_intent, nested, text, lessons);
                self.frame_type(nested_intent)
            });
            let id = self.slot_id(&label.name);
            let slot = self.intent_slot(intent, id, kind);
            slot.in_examples = true;
            slot.many = slot.many || frame.slots[..index].iter().any(|earlier| earlier.name == label.name);
            let words = || -> String { text.chars().take(label.end).skip(label.start).collect() };
            let values = lessons.values.entry(id).or_default();
            values.extend((kind.is_none() && values.len() < VALUES_LOOKED_AT).then(words));
            if let (Some(value), None) = (&label.value, kind) {
                let words = words();
                if value.as_text() != Some(&words) {
                    let words = Sentence::new(&words, &self.schema.language).text().into();
                    lessons.synonyms.entry((domain, id)).or_default().insert(words, value.clone());
                }
            }
        }
    }
}

fn owned((words, value): (&Name, &Value)) -> (Name, Value) {
    (words.clone(), value.clone())
}
