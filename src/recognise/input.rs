//! What the statistical recognisers read and learn from. Intents, slots and types are plain numbers here.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::vectors::Vectors;
use crate::Name;
use crate::text::{Sentence, Word};

#[derive(Clone, Copy)]
pub struct Input<'a> {
    pub sentence: &'a Sentence,
    pub words: &'a [Word],
    /// In order of their start, and then longest first.
    pub mentions: &'a [Mention],
    /// Only with a pretrained model.
    pub vectors: Option<&'a Vectors>,
}

impl<'a> Input<'a> {
    pub fn spelling(&self, word: usize) -> &'a str {
        self.sentence.slice(self.words[word].span)
    }

    /// Whether the words with these hashes begin at `start`.
    pub fn has_at(&self, start: usize, phrase: &[u64]) -> bool {
        self.words[start..].iter().map(|word| &word.hash).take(phrase.len()).eq(phrase)
    }

    /// The mentions that no longer one contains.
    pub fn longest_mentions(&self) -> impl Iterator<Item = &Mention> {
        self.mentions.iter().filter(|mention| mention.maximal)
    }
}

/// Words that are a listed name or a value of some type. Which one they are is never a feature.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Mention {
    pub start: u32,
    pub end: u32,
    pub kind: u32,
    /// No longer mention contains it.
    pub maximal: bool,
}

impl Mention {
    /// Sorts mentions, drops repeats, and marks the maximal ones.
    pub fn arrange(mentions: &mut Vec<Self>) {
        mentions.sort_unstable_by_key(|mention| (mention.start, std::cmp::Reverse(mention.end), mention.kind));
        mentions.dedup();
        let mut furthest = 0..0;
        for mention in mentions {
            if mention.words().end > furthest.end {
                furthest = mention.words();
            }
            mention.maximal = mention.words() == furthest;
        }
    }

    pub fn words(&self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

/// Everything that is said of a slot but its place.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Tag {
    pub slot: u32,
    /// The intent of the frame that it holds.
    pub frame: Option<u32>,
    pub role: Option<Name>,
    pub group: Option<Name>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Tagged {
    pub tag: Tag,
    pub words: Range<usize>,
    /// The slots of its frame, in order.
    pub slots: Vec<Tagged>,
}

/// A sentence to learn from.
#[derive(Clone, Copy)]
pub struct Lesson<'a> {
    pub input: Input<'a>,
    /// `None`: out of scope.
    pub intent: Option<u32>,
    /// In order, without overlaps.
    pub slots: &'a [Tagged],
    /// Drawn from the grammar, so its names are arbitrary and it counts for less than an example.
    pub sampled: bool,
}

/// Calls `each` for every slot at any depth, parents first.
pub fn visit<'a>(slots: &'a [Tagged], each: &mut impl FnMut(&'a Tagged)) {
    for slot in slots {
        each(slot);
        visit(&slot.slots, each);
    }
}

/// Calls `each` for every slot that holds no frame.
pub fn each_leaf(slots: &[Tagged], mut each: impl FnMut(&Tagged)) {
    visit(slots, &mut |slot| {
        if slot.tag.frame.is_none() {
            each(slot);
        }
    });
}

/// Whether a word is in no slot, or only in ones that hold frames.
pub fn is_outside(slots: &[Tagged], word: usize) -> bool {
    let holder = slots.iter().find(|slot| slot.words.contains(&word));
    holder.is_none_or(|slot| slot.tag.frame.is_some() && is_outside(&slot.slots, word))
}
