//! A template with its rules and types looked up.

use serde::{Deserialize, Serialize};

use super::{RuleId, SlotId, TypeId};
use crate::Name;

/// Templates join characters, not words: a space is a literal like any other.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Node {
    /// Folded and never empty, with no two spaces in a row.
    Text(Name),
    /// With no items it matches the empty text.
    Sequence(Vec<Node>),
    /// `[a]` is a choice whose last branch is an empty sequence.
    Choice(Vec<Node>),
    /// All of them, with a space implied on both sides of each.
    AnyOrder(Vec<Node>),
    /// Once or more, with a space implied between rounds. `[a]+` is an optional repetition of `a`.
    Repeat(Box<Node>),
    /// Rules never refer to themselves, and refer only to rules with smaller ids.
    Rule(RuleId),
    Slot(SlotUse),
}

/// `{type:slot}`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct SlotUse {
    pub kind: TypeId,
    pub slot: SlotId,
    /// hassil's `{@list}`: matched, but left out of the frame.
    pub capture: bool,
}

impl Node {
    pub const EMPTY: Self = Self::Sequence(Vec::new());

    pub fn is_empty(&self) -> bool {
        matches!(self, Self::Sequence(items) if items.is_empty())
    }

    /// The nodes directly inside this one; a rule's body is not among them.
    pub fn children(&self) -> &[Node] {
        match self {
            Self::Sequence(items) | Self::Choice(items) | Self::AnyOrder(items) => items,
            Self::Repeat(item) => std::slice::from_ref(item),
            Self::Text(_) | Self::Rule(_) | Self::Slot(_) => &[],
        }
    }
}
