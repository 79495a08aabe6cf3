//! The features of a whole sentence, for its intent. Training and parsing share them.

use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::cues::Cues;
use crate::numeric::mix;
use crate::recognise::input::Input;
use crate::text::Shape;

/// How far apart two words may be and still count as a pair.
const PAIR_WINDOW: usize = 8;
const EDGE: u64 = 1;
/// Longer words are seldom real, and their ends say nothing new.
const LONGEST_SPELLING: usize = 32;

/// Features are scaled to unit length in blocks, so that the many letter features do not drown the words.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Block {
    Words,
    Letters,
    Mentions,
}

/// The feature under which the sum of a word's [`letters`] is stored, for the words that training saw.
pub fn whole_spelling(word: u64) -> u64 {
    mix(300, word)
}

pub fn unigram(word: u64) -> u64 {
    mix(301, word)
}

/// The indices of the words that count for the intent.
pub fn telling_words<'a>(input: Input<'a>) -> impl Iterator<Item = usize> + Clone + 'a {
    (0..input.words.len()).filter(move |&at| input.words[at].shape != Shape::Mark)
}

/// Gives each feature of [`Block::Words`], with the word that it ends at.
#[inline(always)]
pub fn words(input: Input, mut emit: impl FnMut(usize, u64)) {
    let (mut before_last, mut last, mut last_at) = (EDGE, EDGE, None);
    for at in telling_words(input) {
        let word = input.words[at].hash;
        emit(at, unigram(word));
        emit(at, mix(302, mix(last, word)));
        if before_last != EDGE {
            emit(at, mix(303, mix(before_last, word)));
        }
        (before_last, last, last_at) = (last, word, Some(at));
    }
    if let Some(at) = last_at {
        emit(at, mix(302, mix(last, EDGE)));
    }
}

/// Gives each feature of [`Block::Letters`] for one word: its runs of two to five letters, the word's edges included.
pub fn letters(spelling: &str, mut emit: impl FnMut(u64)) {
    let mut bounds = smallvec::SmallVec::<[usize; LONGEST_SPELLING + 3]>::from_slice(&[0]);
    bounds.extend(spelling.char_indices().map(|(at, _)| at).chain([spelling.len()]).take(LONGEST_SPELLING));
    bounds.push(bounds[bounds.len() - 1]);
    for length in 2..=5 {
        for (first, run) in bounds.windows(length + 1).enumerate() {
            let edges = u64::from(first == 0) | u64::from(first + length + 1 == bounds.len()) << 1;
            emit(xxh3_64_with_seed(&spelling.as_bytes()[run[0]..run[length]], 304 + edges));
        }
    }
}

/// Gives each feature of [`Block::Mentions`], with the word that it begins at.
#[inline(always)]
pub fn mentions(input: Input, cues: &Cues, mut emit: impl FnMut(usize, u64)) {
    let word = |at: usize| input.words.get(at).map_or(EDGE, |word| word.hash);
    // Where slots exist, their ever-changing values make pairs mostly noise.
    for at in telling_words(input).filter(|_| cues.is_all_wording) {
        for other in
            (at + 1..input.words.len()).take(PAIR_WINDOW).filter(|&other| input.words[other].shape != Shape::Mark)
        {
            emit(at, mix(314, mix(word(at).min(word(other)), word(at).max(word(other)))));
        }
    }
    for described in cues.mentions.iter().filter(|described| described.mention.maximal) {
        let (words, kind) = (described.mention.words(), u64::from(described.mention.kind));
        let (before, after) = (word(words.start.wrapping_sub(1)), word(words.end));
        emit(words.start, mix(310, kind << 8 | described.strength()));
        if described.distinctive > 0 {
            emit(words.start, mix(mix(311, kind), before));
            emit(words.start, mix(mix(312, kind), after));
            emit(words.start, mix(mix(313, kind), mix(before, after)));
        }
    }
}
