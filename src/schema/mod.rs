//! A project's grammars and examples, linked: every name is looked up and every part has an id.

mod ids;
mod labelled;
mod link;
mod node;
pub mod outline;
mod reading;
mod spell;
mod types;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

pub use ids::{BlockId, CatalogId, DomainId, IntentId, PatternId, RuleId, SlotId, TypeId};
pub use node::{Node, SlotUse};
pub use reading::{Filler, Meaning, Named, Reading, Shelf};
pub use types::{EntryValue, List, ListEntry, RegexType, Type, TypeKind};

use crate::Name;
use crate::diagnostic::Origin;
use crate::frame::Value;
use crate::grammar::Template;
use crate::text::Language;

/// Index it with any id: `schema[intent].name`. It holds only what linked without error.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Schema {
    pub language: Language,
    pub domains: Vec<Domain>,
    pub intents: Vec<Intent>,
    pub blocks: Vec<Block>,
    /// Within an intent, in the order written.
    pub patterns: Vec<Pattern>,
    pub rules: Vec<Rule>,
    pub types: Vec<Type>,
    pub slots: Vec<Name>,
    pub catalogs: Vec<CatalogHeader>,
    pub lists: Vec<List>,
    /// The types that read some slot, and so are worth looking for in a sentence.
    pub readers_in_use: Vec<TypeId>,
    #[serde(skip)]
    outline: std::sync::OnceLock<outline::Outline>,
}

/// All that linking knows of a catalog, so that its rows may change under a schema.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct CatalogHeader {
    pub name: Name,
    /// The attribute columns.
    pub columns: Vec<Name>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Domain {
    pub name: Name,
    pub origin: Origin,
    /// Normalised as sentences are, longest first.
    pub skip: Vec<String>,
    pub ignore_whitespace: bool,
    /// Rules and classes that nothing refers to, written as a template would: `<rule>`, `{class}`.
    pub unused: Vec<(Name, Origin)>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Intent {
    pub name: Name,
    pub domain: DomainId,
    pub origin: Origin,
    /// Whether it can be the meaning of a whole sentence. If not, it only fills slots.
    pub top_level: bool,
    /// The slots that words may fill, those with options first.
    pub slots: Vec<IntentSlot>,
    pub blocks: Vec<BlockId>,
    pub filters: Vec<Filter>,
    pub reply: Option<Template>,
    pub confirm: bool,
    /// How many examples have it, at any depth.
    pub examples: usize,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct IntentSlot {
    pub slot: SlotId,
    /// What fills it in any of the intent's patterns or examples, frames included. With none it takes any text.
    pub types: Vec<TypeId>,
    /// Built-in types that read some of its examples. They help to find the slot, but do not give it its value.
    pub hints: Vec<TypeId>,
    /// The question for it, which makes it required in a dialog.
    pub ask: Option<Template>,
    /// Filling it again adds a value. Otherwise the later one stands.
    pub many: bool,
    /// Other slots, each with the column (or context key) of this slot's entities that it must agree with.
    /// A slot with the name of a column narrows by it without being listed here.
    pub narrowed_by: Vec<(SlotId, Name)>,
    /// Whether some example fills it.
    pub in_examples: bool,
    /// The values that examples give to other words, by normalised words, sorted.
    pub synonyms: Vec<(Name, Value)>,
}

/// Patterns that share fixed slots and context rules.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Block {
    pub intent: IntentId,
    pub patterns: Vec<PatternId>,
    /// Every `{type:slot}` of its patterns and their rules, once.
    pub uses: Vec<SlotUse>,
    pub fixed: IndexMap<Name, Value>,
    /// Context keys that must be present, with the values allowed; none listed allows any.
    pub requires: IndexMap<Name, Vec<Value>>,
    pub excludes: IndexMap<Name, Vec<Value>>,
    /// Slot to context key.
    pub from_context: IndexMap<Name, Name>,
    /// Normalised. If there are any, one of them must be a word of the sentence.
    pub keywords: Vec<String>,
    /// Its own reply, or its hassil response. Without one, the intent's applies.
    pub reply: Option<Template>,
    pub custom: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Pattern {
    pub block: BlockId,
    pub template: Template,
    pub root: Node,
}

/// A rule as one scope sees it. A block that hides something which the rule uses gets a rule of its own.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Rule {
    pub name: Name,
    pub origin: Origin,
    pub body: Node,
}

/// Phrases that speak for an intent wherever they occur.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Filter {
    pub origin: Origin,
    /// Normalised.
    pub phrases: Vec<String>,
    pub slots: IndexMap<Name, Value>,
}

impl Schema {
    pub fn domain_named(&self, name: &str) -> Option<DomainId> {
        DomainId::all(self).find(|&domain| self[domain].name == name)
    }

    /// The intent of that name in the given domain, or else in the first domain that has one.
    pub fn intent_named(&self, domain: Option<&str>, name: &str) -> Option<IntentId> {
        let mut named = IntentId::all(self).filter(|&intent| self[intent].name == name);
        let in_domain = |intent: &IntentId| Some(self[self[*intent].domain].name.as_str()) == domain;
        named.clone().find(in_domain).or_else(|| named.next())
    }

    pub fn intent_of(&self, pattern: PatternId) -> IntentId {
        self[self[pattern].block].intent
    }

    pub fn slot_named(&self, name: &str) -> Option<SlotId> {
        SlotId::all(self).find(|&slot| self[slot] == name)
    }

    /// The intents that a whole sentence can have.
    pub fn top_level(&self) -> impl Iterator<Item = IntentId> + Clone {
        IntentId::all(self).filter(|&intent| self[intent].top_level)
    }

    /// The types that read a slot of this type: a wildcard's listed types, or else the type itself.
    pub fn readers<'a>(&'a self, kind: &'a TypeId) -> &'a [TypeId] {
        match &self[*kind].kind {
            TypeKind::Wildcard { listed } => listed,
            _ => std::slice::from_ref(kind),
        }
    }

    /// A catalog's attribute columns, or the context keys of a class's values.
    pub fn columns(&self, kind: TypeId) -> Vec<&str> {
        match self[kind].kind {
            TypeKind::Catalog(catalog) => self[catalog].columns.iter().map(Name::as_str).collect(),
            TypeKind::Class { list: Some(list) } => {
                self.lists[list as usize].contexts.iter().flat_map(|context| context.keys()).map(Name::as_str).collect()
            }
            _ => Vec::new(),
        }
    }

    /// The one kind of thing that an intent is about, if its context rules name only one: a key and its value.
    fn subject(&self, intent: IntentId) -> Option<(&Name, &Value)> {
        let rules = self[intent].blocks.iter().flat_map(|&block| &self[block].requires);
        let mut kinds = rules.flat_map(|(key, values)| values.iter().map(move |value| (key, value)));
        kinds.next().filter(|first| kinds.all(|other| other == *first))
    }

    pub fn share_a_subject(&self, one: IntentId, other: IntentId) -> bool {
        self.subject(one).is_some_and(|subject| self.subject(other) == Some(subject))
    }

    /// The intents whose patterns have a word, if all have this intent's subject. Otherwise none.
    pub fn siblings_with(&self, word: u64, intent: IntentId) -> &[IntentId] {
        let outline = self.outline();
        let intents = outline.word(word).map_or(&[][..], |word| &outline.words()[word.0 as usize].intents);
        if intents.iter().all(|&other| self.share_a_subject(other, intent)) { intents } else { &[] }
    }

    /// Whether a class or a catalog lists words for a slot.
    pub fn takes_names(&self, slot: &IntentSlot) -> bool {
        slot.types.iter().flat_map(|kind| self.readers(kind)).any(|&kind| self[kind].kind.is_listed())
    }

    /// The frames that may fill a slot.
    pub fn frames_of<'a>(&'a self, slot: &'a IntentSlot) -> impl Iterator<Item = IntentId> + Clone + 'a {
        slot.types.iter().filter_map(|&kind| match self[kind].kind {
            TypeKind::Frame(intent) => Some(intent),
            _ => None,
        })
    }
}

impl Intent {
    /// Whether its examples show enough real wording to be trusted over its patterns.
    pub fn is_well_taught(&self) -> bool {
        self.examples >= 30
    }

    /// Whether a guess at it must keep to its patterns' words and names.
    pub fn is_held_to_patterns(&self) -> bool {
        !self.blocks.is_empty() && !self.is_well_taught()
    }

    pub fn slot(&self, slot: SlotId) -> Option<&IntentSlot> {
        self.slots.iter().find(|known| known.slot == slot)
    }
}
