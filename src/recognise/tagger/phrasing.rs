//! How likely a reading's intent and slots are to be put in just these words.
//!
//! A model that writes sentences errs otherwise than one that labels them, so each corrects the other.
//! Wording and values are chains of word pairs, smoothed as Witten and Bell do.

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::numeric::mix;
use crate::recognise::input::{Input, Lesson, Tagged};
use crate::text::Shape;

const EDGE: u64 = 1;
/// The contexts that every word, every word of wording, and every word of a value has.
const ANYWHERE: u64 = 2;
const WORDING: u64 = 3;
const VALUE: u64 = 4;

/// What a word, and a slot or an end, that no lesson has is given.
const NEW_WORD: f32 = 2e-4;
const NEW_MARK: f32 = 0.02;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Phrasing {
    /// Logarithms. For a token in a context: its probability there, a word's against its probability anywhere.
    /// For a context: the share that it leaves to the next wider one.
    weights: FxHashMap<u32, f32>,
}

/// A word, a slot or an end, with its contexts from the widest to the narrowest.
struct Token {
    token: u64,
    is_word: bool,
    contexts: [u64; 3],
}

#[derive(Default)]
struct Counts {
    /// By context: how many tokens came in it, and how many different ones.
    contexts: FxHashMap<u64, (f32, f32)>,
    tokens: FxHashMap<u64, f32>,
}

impl Counts {
    fn add(&mut self, context: u64, token: u64) {
        let count = self.tokens.entry(mix(context, token)).or_default();
        let (all, different) = self.contexts.entry(context).or_default();
        (*all, *different, *count) = (*all + 1.0, *different + f32::from(*count == 0.0), *count + 1.0);
    }

    /// For a token that was added in this context.
    fn smoothed(&self, wider: f32, context: u64, token: u64) -> f32 {
        let (all, different) = self.contexts[&context];
        (self.tokens[&mix(context, token)] + different * wider) / (all + different)
    }
}

impl Phrasing {
    pub fn new(lessons: &[Lesson]) -> Self {
        let tokens = |mut each: &mut dyn FnMut(Token)| {
            for (lesson, intent) in lessons.iter().filter_map(|lesson| Some((lesson, lesson.intent?))) {
                frame(intent, lesson.slots, 0..lesson.input.words.len(), lesson.input, &mut each);
            }
        };
        let (mut counts, mut weights) = (Counts::default(), FxHashMap::default());
        tokens(&mut |Token { token, is_word, contexts }| {
            contexts.into_iter().chain(is_word.then_some(ANYWHERE)).for_each(|context| counts.add(context, token));
        });
        tokens(&mut |Token { token, is_word, contexts }| {
            let usual = if is_word { counts.smoothed(NEW_WORD, ANYWHERE, token) } else { 1.0 };
            let mut probability = if is_word { usual } else { NEW_MARK };
            for context in contexts {
                let (all, different) = counts.contexts[&context];
                probability = counts.smoothed(probability, context, token);
                weights.entry(key(context, token)).or_insert_with(|| (probability / usual).ln());
                weights.entry(key(context, 0)).or_insert_with(|| (different / (all + different)).ln());
            }
        });
        Self { weights }
    }

    /// The log-probability of the words under the reading, against that under none.
    pub fn surplus(&self, intent: u32, slots: &[Tagged], input: Input) -> f32 {
        let mut surplus = 0.0;
        let mut add = |Token { token, is_word, contexts }| {
            for context in contexts.into_iter().rev() {
                match self.weights.get(&key(context, token)) {
                    Some(weight) => return surplus += weight,
                    None => surplus += self.weights.get(&key(context, 0)).unwrap_or(&0.0),
                }
            }
            surplus += if is_word { 0.0 } else { NEW_MARK.ln() };
        };
        frame(intent, slots, 0..input.words.len(), input, &mut add);
        surplus
    }
}

fn key(context: u64, token: u64) -> u32 {
    (mix(context, token) >> 32) as u32
}

fn frame(intent: u32, slots: &[Tagged], words: std::ops::Range<usize>, input: Input, each: &mut impl FnMut(Token)) {
    let (mut wording, mut at) = (Chain::new(WORDING, intent), words.start);
    for slot in slots {
        wording.words(at..slot.words.start, input, each);
        each(wording.next(mix(VALUE, slot.tag.slot.into()), false));
        match slot.tag.frame {
            Some(inner) => frame(inner, &slot.slots, slot.words.clone(), input, each),
            None => {
                let mut value = Chain::new(VALUE, slot.tag.slot);
                value.words(slot.words.clone(), input, each);
                each(value.next(EDGE, false));
            }
        }
        at = slot.words.end;
    }
    wording.words(at..words.end, input, each);
    each(wording.next(EDGE, false));
}

struct Chain {
    kind: u64,
    owner: u64,
    last: u64,
}

impl Chain {
    fn new(kind: u64, owner: u32) -> Self {
        Self { kind, owner: mix(kind, owner.into()), last: EDGE }
    }

    fn next(&mut self, token: u64, is_word: bool) -> Token {
        let last = std::mem::replace(&mut self.last, token);
        Token { token, is_word, contexts: [self.kind, self.owner, mix(self.owner, last)] }
    }

    fn words(&mut self, words: std::ops::Range<usize>, input: Input, each: &mut impl FnMut(Token)) {
        for word in input.words[words].iter().filter(|word| word.shape != Shape::Mark) {
            // Numbers of one length are alike.
            each(self.next(if word.shape == Shape::Digits { VALUE + word.span.len() as u64 } else { word.hash }, true));
        }
    }
}
