//! What the training sentences say about words and phrases: how common they are, and which slots they filled.
//!
//! While training, a sentence is looked up without its own share, or the model would learn that all is known.

use std::ops::Range;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use crate::numeric::mix;
use crate::recognise::input::{Input, Lesson, is_outside, visit};
use crate::text::Word;

const LONGEST_PHRASE: usize = 6;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Memory {
    /// Every word, every slot value of the examples, and every beginning of such a value.
    phrases: FxHashMap<u64, Phrase>,
    /// No lesson has a slot, so every word is wording.
    pub is_all_wording: bool,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
struct Phrase {
    seen: u32,
    /// For a word: how often it stood in no slot.
    outside: u32,
    /// A word that the language uses to hold sentences together.
    small: bool,
    /// For a word: the intents that it was seen with, in order.
    intents: SmallVec<[u16; 8]>,
    /// How often it was the whole of each slot.
    fills: SmallVec<[(u32, u32); 1]>,
}

/// How familiar a word is, and whether as a part of names or of the wording around them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Familiarity {
    /// 0: never seen, 1: once or twice, 2: often.
    pub seen: u8,
    /// 0: only in slots, 1: mostly, 2: mostly outside, 3: only outside.
    pub outside: u8,
    pub small: bool,
}

impl Familiarity {
    pub fn code(self) -> u64 {
        u64::from(self.seen) | u64::from(self.outside) << 2 | u64::from(self.small) << 4
    }

    /// Whether finding this word in a catalog is likely to be chance.
    pub fn is_wording(self) -> bool {
        self.small || self.outside >= 2
    }
}

/// A phrase of the sentence that has filled a slot before.
pub struct Recollection {
    pub words: Range<usize>,
    pub slot: u32,
    pub times: u32,
    /// How often the phrase occurred at all.
    pub seen: u32,
}

impl Memory {
    pub fn new(lessons: &[Lesson], small_words: &[u64]) -> Self {
        let mut phrases = FxHashMap::<u64, Phrase>::default();
        small_words.iter().for_each(|&word| phrases.entry(word).or_default().small = true);
        for lesson in lessons.iter().filter(|lesson| !lesson.sampled) {
            visit(lesson.slots, &mut |slot| {
                if slot.tag.frame.is_some() || slot.words.len() > LONGEST_PHRASE {
                    return;
                }
                for (length, key) in phrase_keys(&lesson.input.words[slot.words.clone()]) {
                    let fills = &mut phrases.entry(key).or_default().fills;
                    match fills.iter_mut().find(|(known, _)| *known == slot.tag.slot) {
                        _ if length < slot.words.len() => {}
                        Some((_, times)) => *times += 1,
                        None => fills.push((slot.tag.slot, 1)),
                    }
                }
            });
        }
        for lesson in lessons {
            for (start, word) in lesson.input.words.iter().enumerate() {
                let outside = is_outside(lesson.slots, start);
                if lesson.sampled && !outside {
                    continue;
                }
                let known = phrases.entry(word.hash).or_default();
                known.outside += u32::from(outside);
                if let Some(intent) = lesson.intent
                    && let Err(at) = known.intents.binary_search(&(intent as u16))
                {
                    known.intents.insert(at, intent as u16);
                }
                for (_, key) in phrase_keys(&lesson.input.words[start..]) {
                    let Some(phrase) = phrases.get_mut(&key) else { break };
                    phrase.seen += 1;
                }
            }
        }
        Self { phrases, is_all_wording: lessons.iter().all(|lesson| lesson.slots.is_empty()) }
    }

    pub fn is_familiar(&self, word: u64, intent: u32) -> bool {
        self.phrases
            .get(&word)
            .is_some_and(|known| known.small || known.intents.binary_search(&(intent as u16)).is_ok())
    }

    /// `own` is the lesson that `input` belongs to, while training.
    #[inline]
    pub fn recall(
        &self,
        input: Input,
        own: Option<&Lesson>,
        words: &mut Vec<Familiarity>,
        mut found: impl FnMut(Recollection),
    ) {
        words.clear();
        words.resize(input.words.len(), Familiarity::default());
        for (start, familiarity) in words.iter_mut().enumerate() {
            let own_outside = own.is_some_and(|own| is_outside(own.slots, start));
            let counted = own_outside || own.is_some_and(|own| !own.sampled);
            for (length, key) in phrase_keys(&input.words[start..]) {
                let Some(phrase) = self.phrases.get(&key) else { break };
                let seen = phrase.seen.saturating_sub(counted.into());
                if length == 1 {
                    let outside = match phrase.outside.saturating_sub(own_outside.into()) {
                        0 => 0,
                        outside if outside >= seen => 3,
                        outside => 1 + u8::from(2 * outside >= seen),
                    };
                    *familiarity =
                        Familiarity { seen: u8::from(seen > 0) + u8::from(seen > 2), outside, small: phrase.small };
                }
                for &(slot, mut times) in &phrase.fills {
                    let words = start..start + length;
                    if let Some(own) = own.filter(|own| !own.sampled) {
                        visit(own.slots, &mut |own| {
                            times -= u32::from(times > 0 && own.tag.slot == slot && own.words == words)
                        });
                    }
                    if times > 0 {
                        found(Recollection { words, slot, times, seen });
                    }
                }
            }
        }
    }
}

/// The length and key of each phrase that begins these words.
fn phrase_keys(words: &[Word]) -> impl Iterator<Item = (usize, u64)> {
    words.iter().take(LONGEST_PHRASE).enumerate().scan(0, |key, (index, word)| {
        *key = if index == 0 { word.hash } else { mix(*key, word.hash) };
        Some((index + 1, *key))
    })
}
