//! A frame as recognisers propose it: ids and offsets, cheap to make and compare.

use super::{BlockId, CatalogId, IntentId, SlotId, TypeId};
use crate::Name;
use crate::catalog::{EntityId, NameId};
use crate::frame::Value;
use crate::text::Source;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Reading {
    pub intent: IntentId,
    /// In text order.
    pub fillers: Vec<Filler>,
    /// The block whose pattern matched, or the one that `Lexicon::resolve` found for a guess.
    pub block: Option<BlockId>,
}

/// Words that fill a slot.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Filler {
    pub slot: SlotId,
    pub source: Source,
    pub meaning: Meaning,
    pub role: Option<Name>,
    pub group: Option<Name>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Meaning {
    /// A recogniser has marked the words, and `Lexicon::resolve` will read them.
    #[default]
    Unread,
    /// The words themselves, as from a wildcard.
    Text,
    /// The words themselves, though the slot has catalogs or classes: none of them has a match.
    Unlisted,
    /// A number, date or regex match.
    Value {
        kind: TypeId,
        value: Value,
        alternatives: Vec<Value>,
    },
    Named(Named),
    Frame(Box<Reading>),
}

/// A name in a catalog or class. Several entities may bear it.
#[derive(Clone, Debug, PartialEq)]
pub struct Named {
    /// A class or catalog.
    pub kind: TypeId,
    pub shelf: Shelf,
    pub name: NameId,
    /// 1 if the words are the name after folding.
    pub similarity: f32,
    /// Chosen by `Lexicon::resolve`: `None` before that, and where the other slots contradict every bearer.
    pub entity: Option<EntityId>,
    /// Other entities that fit as well.
    pub ties: Vec<EntityId>,
}

/// The index that a [`NameId`] or [`EntityId`] belongs to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Shelf {
    Catalog(CatalogId),
    /// An index into `Schema::lists`.
    List(u32),
    /// An index into `Request::entities`.
    Added(u32),
}

impl Reading {
    pub fn new(intent: IntentId, fillers: Vec<Filler>) -> Self {
        Self { intent, fillers, block: None }
    }

    /// Whether both give the same words to the same slots at every depth, whatever those words were read as.
    pub fn same_labels(&self, other: &Self) -> bool {
        self.intent == other.intent
            && self.fillers.len() == other.fillers.len()
            && self.fillers.iter().zip(&other.fillers).all(|(a, b)| a.same_label(b))
    }

    /// Visits the fillers at every depth that hold no frame, in text order.
    pub fn for_each_leaf<'a>(&'a self, visit: &mut impl FnMut(&'a Filler)) {
        for filler in &self.fillers {
            match filler.frame() {
                Some(nested) => nested.for_each_leaf(visit),
                None => visit(filler),
            }
        }
    }

    /// Wang's SemER against the right reading, with the intent counted as a slot.
    pub fn semer(&self, right: &Self) -> f32 {
        if self.same_labels(right) {
            return 0.0;
        }
        let lacks = |reading: &Self, filler: &Filler| !reading.fillers.iter().any(|other| other.same_label(filler));
        let missed = right.fillers.iter().filter(|filler| lacks(self, filler)).count();
        let spurious = self.fillers.iter().filter(|filler| lacks(right, filler)).count();
        (missed.max(spurious) + usize::from(self.intent != right.intent)).max(1) as f32
            / (right.fillers.len() + 1) as f32
    }
}

impl Filler {
    fn same_label(&self, other: &Self) -> bool {
        (self.slot, self.source, &self.role, &self.group) == (other.slot, other.source, &other.role, &other.group)
            && match (self.frame(), other.frame()) {
                (Some(a), Some(b)) => a.same_labels(b),
                (a, b) => a.is_none() && b.is_none(),
            }
    }

    pub fn new(slot: SlotId, source: Source, meaning: Meaning) -> Self {
        Self { slot, source, meaning, role: None, group: None }
    }

    pub fn frame(&self) -> Option<&Reading> {
        match &self.meaning {
            Meaning::Frame(reading) => Some(reading),
            _ => None,
        }
    }
}

impl Meaning {
    /// The type that read the words.
    pub fn kind(&self) -> Option<TypeId> {
        match self {
            Self::Value { kind, .. } | Self::Named(Named { kind, .. }) => Some(*kind),
            _ => None,
        }
    }
}

impl Named {
    pub fn new(kind: TypeId, shelf: Shelf, name: NameId, similarity: f32) -> Self {
        Self { kind, shelf, name, similarity, entity: None, ties: Vec::new() }
    }
}
