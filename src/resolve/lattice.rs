//! The names and values in a sentence, spotted once for every recogniser.

use std::ops::Range;

use crate::schema::{Meaning, TypeId};
use crate::text::Span;

/// Words that a type reads exactly.
#[derive(Clone, Debug, PartialEq)]
pub struct Spot {
    pub kind: TypeId,
    pub span: Span,
    /// Indices into the sentence's `Words`.
    pub words: Range<usize>,
    /// `Named` or `Value`.
    pub meaning: Meaning,
}

/// One sentence's spots, and the lookups made for it so far. Reuse it: `Lexicon::spot` and `clear` start a sentence.
#[derive(Clone, Debug, Default)]
pub struct Lattice {
    pub(super) spots: Vec<Spot>,
}

impl Lattice {
    pub fn clear(&mut self) {
        self.spots.clear();
    }

    /// In order of their start.
    pub fn spots(&self) -> &[Spot] {
        &self.spots
    }
}
