//! How far said letters are from a listed name: an edit distance in which the usual slips cost less.

use smallvec::SmallVec;

pub type Letters = SmallVec<[char; 48]>;

/// The cost of an ordinary edit.
pub const EDIT: u32 = 10;
const SWAP: u32 = 7;
const DOUBLED: u32 = 5;
const ALIKE: u32 = 8;
const DROPPED: u32 = 9;
/// "Apollo 11" is no slip for "Apollo 13".
const DIGIT: u32 = 100;

/// The cost of the cheapest edits that turn `listed` into `said`.
pub fn distance(said: &[char], listed: &[char]) -> u32 {
    // What both share at their ends costs nothing; one letter of it stays, to tell doubled letters.
    let shared = |pairs: &mut dyn Iterator<Item = (&char, &char)>| pairs.take_while(|(a, b)| a == b).count();
    let head = shared(&mut said.iter().zip(listed)).saturating_sub(1);
    let (said, listed) = (&said[head..], &listed[head..]);
    let tail = shared(&mut said.iter().rev().zip(listed.iter().rev())).saturating_sub(1);
    let (said, listed) = (&said[..said.len() - tail], &listed[..listed.len() - tail]);

    let extra = |letters: &[char], at: usize, usual: u32| match letters[at] {
        letter if letter.is_ascii_digit() => DIGIT,
        letter if at > 0 && letters[at - 1] == letter => DOUBLED,
        letter if is_vowel(letter) || letter == 'h' => ALIKE,
        _ => usual,
    };
    let mut rows = [(); 3].map(|()| SmallVec::<[u32; 64]>::from_elem(0, listed.len() + 1));
    (0..listed.len()).for_each(|j| rows[1][j + 1] = rows[1][j] + extra(listed, j, DROPPED));
    for (i, &a) in said.iter().enumerate() {
        let [older, last, row] = &mut rows;
        let added = extra(said, i, EDIT);
        row[0] = last[0] + added;
        for (j, &b) in listed.iter().enumerate() {
            let mut cost =
                (last[j] + substitution(a, b)).min(last[j + 1] + added).min(row[j] + extra(listed, j, DROPPED));
            if i > 0 && j > 0 && (a, said[i - 1]) == (listed[j - 1], b) && !a.is_ascii_digit() {
                cost = cost.min(older[j - 1] + SWAP);
            }
            row[j + 1] = cost;
        }
        rows.rotate_left(1);
    }
    rows[1][listed.len()]
}

fn substitution(a: char, b: char) -> u32 {
    match (a.min(b), a.max(b)) {
        _ if a == b => 0,
        _ if a.is_ascii_digit() || b.is_ascii_digit() => DIGIT,
        _ if is_vowel(a) && is_vowel(b) => ALIKE,
        ('c', 'k' | 's' | 'z')
        | ('s', 'z')
        | ('k', 'q')
        | ('f' | 'b', 'v')
        | ('v', 'w')
        | ('g', 'j')
        | ('m', 'n')
        | ('d', 't')
        | ('b', 'p') => ALIKE,
        _ => EDIT,
    }
}

fn is_vowel(letter: char) -> bool {
    matches!(letter, 'a' | 'e' | 'i' | 'o' | 'u' | 'y')
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::testing::seeded(512))]

        #[test]
        fn the_cost_lies_between_the_cheapest_and_dearest_edits(said in "[abeж]{0,8}", listed in "[abeж]{0,8}") {
            let edits = rapidfuzz::distance::osa::distance(said.chars(), listed.chars()) as u32;
            let cost = distance(&said.chars().collect::<Letters>(), &listed.chars().collect::<Letters>());
            prop_assert!((edits * DOUBLED..=edits * EDIT).contains(&cost), "{cost} for {edits} edits");
        }
    }
}
