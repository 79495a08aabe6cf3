//! Between readings, whose slots are parts of the text, and tagged slots, which are ranges of words.

use super::input::{Mention, Tag, Tagged};
use crate::resolve::{Lattice, Lexicon};
use crate::schema::{Filler, IntentId, Meaning, Reading, SlotId};
use crate::text::Words;

/// A slot that shares a word with the one before it is left out.
pub fn tagged(reading: &Reading, words: &Words) -> Vec<Tagged> {
    let mut slots = Vec::<Tagged>::with_capacity(reading.fillers.len());
    for filler in &reading.fillers {
        let range = words.touching(filler.source);
        if !range.is_empty() && slots.last().is_none_or(|last| last.words.end <= range.start) {
            let frame = filler.frame().map(|frame| frame.intent.0);
            let tag = Tag { slot: filler.slot.0, frame, role: filler.role.clone(), group: filler.group.clone() };
            slots.push(Tagged {
                tag,
                words: range,
                slots: filler.frame().map(|frame| tagged(frame, words)).unwrap_or_default(),
            });
        }
    }
    slots
}

pub fn reading(intent: u32, slots: &[Tagged], words: &Words) -> Reading {
    let filler = |Tagged { tag, words: range, slots }: &Tagged| Filler {
        slot: SlotId(tag.slot),
        source: words.source(range.clone()),
        meaning: tag.frame.map_or(Meaning::Unread, |frame| Meaning::Frame(Box::new(reading(frame, slots, words)))),
        role: tag.role.clone(),
        group: tag.group.clone(),
    };
    Reading::new(IntentId(intent), slots.iter().map(filler).collect())
}

/// Spots the names and values among a sentence's words.
pub fn mention(lexicon: Lexicon, lattice: &mut Lattice, words: &Words, mentions: &mut Vec<Mention>) {
    mentions.clear();
    lexicon.spot(lattice, words, |kind, words| {
        mentions.push(Mention { start: words.start as u32, end: words.end as u32, kind: kind.0, maximal: false })
    });
    Mention::arrange(mentions);
}
