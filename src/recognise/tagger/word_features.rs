//! The features of each word, for slots. Training and parsing both call [`extract`].

use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::cues::Cues;
use super::scores::Role;
use crate::numeric::mix;
use crate::recognise::input::Input;

/// Stands for the words before the first and after the last.
const EDGE: u64 = 1;

/// A word's two bag features, which count for every word after it and every word before it.
pub fn bags(word: u64) -> [u64; 2] {
    [mix(1, word), mix(2, word)]
}

/// Keeps a bag's weight from growing with the sentence.
pub fn bag_scale(words: usize) -> f32 {
    1.0 / (words as f32).sqrt()
}

#[inline(always)]
pub fn extract(input: Input, cues: &Cues, mut emit: impl FnMut(usize, Role, u64)) {
    let count = input.words.len();
    let word = |at: usize| input.words.get(at).map_or(EDGE, |word| word.hash);
    let kind =
        |at: usize| cues.words.get(at).map_or(EDGE << 16, |known| known.code() << 3 | input.words[at].shape as u64);
    for at in 0..count {
        let [far_left, left, this, right, far_right] =
            [-2, -1, 0, 1, 2].map(|offset| word(at.wrapping_add_signed(offset)));
        let [left_kind, this_kind, right_kind] = [-1, 0, 1].map(|offset| kind(at.wrapping_add_signed(offset)));
        let (before, with_left, with_right, after) =
            (mix(far_left, left), mix(left, this), mix(this, right), mix(right, far_right));
        let (left_and_kind, kind_and_right) = (mix(left, this_kind), mix(this_kind, right));
        let inside = [this, left, right, far_left, far_right, before, with_left, with_right, after, this_kind];
        let open = [this, left, with_left, before, left_kind << 32 | this_kind, left_and_kind];
        let close = [this, right, with_right, after, this_kind << 32 | right_kind, kind_and_right];
        for (role, first, values) in
            [(Role::Inside, 10, &inside[..]), (Role::Open, 30, &open), (Role::Close, 50, &close)]
        {
            for (template, &value) in (first..).zip(values) {
                emit(at, role, mix(template, value));
            }
        }
        let spelling = input.spelling(at);
        for (letters, (end, _)) in spelling.char_indices().enumerate().skip(3).take(2) {
            emit(at, Role::Inside, xxh3_64_with_seed(&spelling.as_bytes()[..end], letters as u64));
        }
        for (start, _) in spelling.char_indices().rev().skip(1).take(2).filter(|(start, _)| *start > 0) {
            emit(at, Role::Inside, xxh3_64_with_seed(&spelling.as_bytes()[start..], 0));
        }
    }
    for described in cues.mentions.iter().filter(|described| described.mention.maximal) {
        let (words, kind) = (described.mention.words(), u64::from(described.mention.kind));
        let strength = kind << 8 | described.strength();
        emit(words.start, Role::Open, mix(70, strength));
        emit(words.end - 1, Role::Close, mix(71, strength));
        for at in words {
            emit(at, Role::Inside, mix(72, strength));
            emit(at, Role::Inside, mix(73, kind));
        }
    }
}
