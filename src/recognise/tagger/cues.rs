//! What memory and the catalogs say about a sentence. Both the intent and the slot features are made from it.

use std::ops::Range;

use super::memory::{Familiarity, Memory};
use crate::numeric::mix;
use crate::recognise::input::{Input, Lesson, Mention};

/// The feature that every mention has. It starts out positive, so that a name counts before any example shows it.
pub const LISTED: u64 = mix(100, 0);

#[derive(Debug, Default)]
pub struct Cues {
    pub words: Vec<Familiarity>,
    pub mentions: Vec<Described>,
    pub spans: Vec<SpanCue>,
    pub is_all_wording: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct Described {
    pub mention: Mention,
    /// How many of its words are not everyday wording, up to 3.
    pub distinctive: u8,
}

impl Described {
    /// Length, maximality and distinctiveness in one number.
    pub fn strength(&self) -> u64 {
        (self.mention.words().len().min(4) as u64) << 3
            | u64::from(self.distinctive) << 1
            | u64::from(self.mention.maximal)
    }
}

/// Evidence for a span as a whole, which counts only for the slots that it concerns.
#[derive(Clone, Debug)]
pub struct SpanCue {
    pub words: Range<usize>,
    pub concerns: Concern,
    pub features: [u64; 4],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Concern {
    Type(u32),
    Slot(u32),
}

impl Cues {
    pub fn read(&mut self, memory: &Memory, input: Input, own: Option<&Lesson>) {
        self.spans.clear();
        self.is_all_wording = memory.is_all_wording;
        memory.recall(input, own, &mut self.words, |found| {
            let times = u64::from(found.times.ilog2().min(4));
            let share = u64::from((4 * found.times / found.seen.max(1)).min(4));
            let (slot, length) = (u64::from(found.slot), found.words.len().min(3) as u64);
            let features = [
                mix(110, share),
                mix(111, times << 8 | share << 4 | length),
                mix(112, slot),
                mix(113, slot << 4 | share),
            ];
            self.spans.push(SpanCue { words: found.words, concerns: Concern::Slot(found.slot), features });
        });

        self.mentions.clear();
        for &mention in input.mentions {
            let distinctive = self.words[mention.words()].iter().filter(|word| !word.is_wording()).count().min(3) as u8;
            let described = Described { mention, distinctive };
            let (kind, strength) = (u64::from(mention.kind), described.strength());
            let features = [LISTED, mix(101, strength), mix(102, kind), mix(103, kind << 8 | strength)];
            self.spans.push(SpanCue { words: mention.words(), concerns: Concern::Type(mention.kind), features });
            self.mentions.push(described);
        }
    }
}
