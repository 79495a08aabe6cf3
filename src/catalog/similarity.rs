//! How far said letters are from a listed name: an edit distance in which the usual slips cost less.

use smallvec::SmallVec;

type Letters = SmallVec<[char; 48]>;

/// The cost of an ordinary edit.
pub const EDIT: u32 = 10;
const SWAP: u32 = 7;
const DOUBLED: u32 = 5;
const ALIKE: u32 = 8;
const DROPPED: u32 = 9;
/// "Apollo 11" is no slip for "Apollo 13".
const DIGIT: u32 = 100;

/// The cost of putting one ASCII character for another.
static SUBSTITUTIONS: [[u8; 128]; 128] = {
    let (mut costs, mut pair) = ([[0; 128]; 128], 0);
    while pair < 128 * 128 {
        costs[pair / 128][pair % 128] = substitution((pair / 128) as u8 as char, (pair % 128) as u8 as char) as u8;
        pair += 1;
    }
    costs
};

pub fn letters(key: &[u8]) -> Letters {
    if key.is_ascii() {
        key.iter().copied().map(char::from).collect()
    } else {
        String::from_utf8_lossy(key).chars().collect()
    }
}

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
    let width = listed.len() + 1;
    let mut cells = SmallVec::<[u32; 128]>::from_elem(0, 4 * width);
    let (dropped, rows) = cells.split_at_mut(width);
    let (mut older, rows) = rows.split_at_mut(width);
    let (mut last, mut row) = rows.split_at_mut(width);
    for j in 0..listed.len() {
        dropped[j] = extra(listed, j, DROPPED);
        last[j + 1] = last[j] + dropped[j];
    }
    for (i, &a) in said.iter().enumerate() {
        let (added, substitutions) = (extra(said, i, EDIT), SUBSTITUTIONS.get(a as usize).map_or(&[][..], |row| row));
        let swappable = i.checked_sub(1).filter(|_| !a.is_ascii_digit()).map(|before| [a, said[before]]);
        let (mut cost, mut before) = (last[0] + added, '\0');
        row[0] = cost;
        for (j, &b) in listed.iter().enumerate() {
            let changed = substitutions.get(b as usize).map_or_else(|| substitution(a, b), |&cost| cost.into());
            cost = (last[j] + changed).min(last[j + 1] + added).min(cost + dropped[j]);
            if swappable == Some([before, b]) && j > 0 {
                cost = cost.min(older[j - 1] + SWAP);
            }
            (row[j + 1], before) = (cost, b);
        }
        (older, last, row) = (last, row, older);
    }
    last[listed.len()]
}

const fn substitution(a: char, b: char) -> u32 {
    match if a < b { (a, b) } else { (b, a) } {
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

const fn is_vowel(letter: char) -> bool {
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
