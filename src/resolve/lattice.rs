//! One sentence, and the lookups made in it so far.

use std::ops::Range;

use smallvec::SmallVec;

use crate::catalog::{NameId, Near, Spelling};
use crate::schema::{Shelf, TypeId};
use crate::text::{Sentence, Span, is_unspaced};
use crate::values::{Locale, Read};

/// Reading into an existing value reuses its buffers.
#[derive(Clone, Debug, Default)]
pub struct Lattice {
    pub sentence: Sentence,
    /// Made when the first name is looked up.
    pub(super) spelling: Spelling,
    is_spelt: bool,
    /// The names that start at the latest places asked about, as ranges of `names`.
    pub(super) name_lookups: Vec<(Shelf, usize, Range<usize>)>,
    /// Each with its end, and its class if it is in a list.
    pub(super) names: Vec<(usize, NameId, Option<TypeId>)>,
    /// One place, and the numbers that start there.
    pub(super) numbers: (usize, SmallVec<[Number; 4]>),
    pub(super) reads: Vec<Read>,
    pub(super) near: Vec<(Shelf, Span, SmallVec<[Near; 4]>)>,
}

/// Its end, its value, and whether it is in words.
pub type Number = (usize, f64, bool);

/// What a type read in some words; cheap to copy.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Said {
    Name {
        kind: TypeId,
        shelf: Shelf,
        name: NameId,
    },
    Number {
        value: f64,
        in_words: bool,
    },
    /// An index into the lattice's built-in values.
    Read(usize),
    /// What a regular expression matched.
    Text,
}

impl Lattice {
    pub fn read(&mut self, text: &str, locale: &Locale) {
        self.sentence.read(text, locale.language());
        self.restart();
    }

    /// Becomes another sentence without some of its words.
    pub fn read_without(&mut self, other: &Sentence, dropped: &[Span]) {
        self.sentence.read_without(other, dropped);
        self.restart();
    }

    /// Drops the spaces between Chinese, Japanese or Korean characters.
    pub fn close_gaps(&mut self) {
        let (text, is_cjk) = (self.sentence.text(), |c: char| is_unspaced(c) || matches!(c, '\u{ac00}'..='\u{d7af}'));
        let gaps = text
            .match_indices(' ')
            .filter(|(at, _)| text[..*at].ends_with(is_cjk) && text[at + 1..].starts_with(is_cjk));
        let gaps: Vec<Span> = gaps.map(|(at, _)| Span::new(at, at + 1)).collect();
        if !gaps.is_empty() {
            self.read_without(&self.sentence.clone(), &gaps);
        }
    }

    fn restart(&mut self) {
        self.is_spelt = false;
        self.name_lookups.clear();
        self.names.clear();
        self.numbers.0 = usize::MAX;
        self.reads.clear();
        self.near.clear();
    }

    #[inline]
    pub fn spell(&mut self, locale: &Locale) -> &Spelling {
        if !std::mem::replace(&mut self.is_spelt, true) {
            self.spelling.read(&self.sentence, locale);
        }
        &self.spelling
    }
}
