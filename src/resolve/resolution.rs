//! What resolving a reading found out.

use smallvec::SmallVec;

use crate::schema::{BlockId, Filler, Reading, SlotId, TypeId};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Resolution {
    /// How the reading breaks the grammar, if it does.
    pub fault: Option<Fault>,
    /// The words fit blocks with different fixed slots equally well.
    pub undecided: bool,
    /// For a guess, how it fits the nearest pattern.
    pub fit: Option<super::Fit>,
    /// One for each filler that holds no frame, at every depth, in text order.
    pub slots: SmallVec<[Evidence; 4]>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    /// The request does not enable the intent.
    Disabled,
    /// No pattern has this set of slots.
    Slots,
    /// The words are no value of the slot, such as a number outside its range.
    Value(SlotId),
    /// The slot takes only listed names, and the words are none.
    Unlisted(SlotId),
    /// The block's `requires` or `excludes` rules it out.
    Context(BlockId),
    /// None of the block's keywords is in the sentence.
    Keywords(BlockId),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Evidence {
    pub slot: SlotId,
    /// The type that read the words, or else the first that could have.
    pub kind: Option<TypeId>,
    pub outcome: Outcome,
    /// Zero unless it is `Listed`.
    pub similarity: f32,
    /// Of the entity, as its catalog gives it.
    pub popularity: f32,
    pub agreement: Agreement,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    /// The slot takes any text and has nothing to look it up in.
    Free,
    /// A range, regex or built-in read it.
    Value,
    /// The slot has such a type, which could not read it.
    Unreadable,
    /// Wang's success: a catalog or class has it.
    Listed,
    /// Wang's no match: none of the slot's catalogs and classes has it.
    NoMatch,
}

/// Whether the entity goes with the slots that narrow it. An empty attribute is never evidence.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Agreement {
    Contradicts,
    Unknown,
    Agrees,
}

impl Evidence {
    /// Whether the words are a listed name or a value, and not just text.
    pub fn is_known(&self) -> bool {
        matches!(self.outcome, Outcome::Listed | Outcome::Value)
    }
}

impl Resolution {
    /// Each filler of the reading that holds no frame, with what was found for it.
    pub fn of<'a>(&'a self, reading: &'a Reading) -> impl Iterator<Item = (&'a Filler, &'a Evidence)> {
        let mut leaves = SmallVec::<[&Filler; 8]>::new();
        reading.for_each_leaf(&mut |filler| leaves.push(filler));
        leaves.into_iter().zip(&self.slots)
    }

    pub fn obeys(&self) -> bool {
        self.fault.is_none()
    }

    /// Whether no slot holds mere text.
    pub fn all_known(&self) -> bool {
        self.slots.iter().all(Evidence::is_known)
    }

    /// Whether every name is listed and none contradicts another.
    pub fn all_resolve(&self) -> bool {
        self.slots.iter().all(|slot| slot.outcome != Outcome::NoMatch && slot.agreement != Agreement::Contradicts)
    }
}
