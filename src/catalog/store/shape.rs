//! A listed spelling as steps over its folded key, so that its letters are stored once.
//!
//! "Pink Floyd" over `pinkfloyd` is two bytes, and most names share their steps with many others.

/// The low bits of a step count characters of the key, or bytes that follow it. A copy of 0 takes all that is left.
const COUNT: u8 = 0x1f;
const CAPITAL: u8 = 0x20;
const AFTER_SPACE: u8 = 0x40;
const SKIP: u8 = 0x80;
const LITERAL: u8 = 0xa0;

/// Appends the steps that turn `key` into `listed`. Any two texts will do; unrelated ones only take more room.
///
/// `letters` gives the characters of the key that one listed character became.
pub fn write_shape(listed: &str, key: &str, mut letters: impl FnMut(char) -> usize, out: &mut Vec<u8>) {
    let mut key = key.chars();
    // Where the last step is, while the next character may extend it.
    let mut open: Option<usize> = None;
    let mut listed = listed.chars().peekable();
    while let Some(mut written) = listed.next() {
        let next = key.clone().next();
        let copies = |written: char| next.is_some_and(|next| next == written || capital(next) == written);
        let mut step = 0;
        if let Some(after) = listed.next_if(|&after| written == ' ' && copies(after)) {
            (written, step) = (after, AFTER_SPACE);
        }
        if copies(written) {
            step |= if key.next() == Some(written) { 0 } else { CAPITAL };
            match open.filter(|&at| step == 0 && out[at] < SKIP && out[at] & COUNT < COUNT) {
                Some(at) => out[at] += 1,
                None => {
                    open = Some(out.len());
                    out.push(step | 1);
                }
            }
            continue;
        }
        let size = written.len_utf8() as u8;
        match open.filter(|&at| out[at] >= LITERAL && (out[at] & COUNT) + size <= COUNT) {
            Some(at) => out[at] += size,
            None => {
                open = Some(out.len());
                out.push(LITERAL | size);
            }
        }
        out.extend(written.encode_utf8(&mut [0; 4]).bytes());
        let skipped = key.by_ref().take(letters(written).min(COUNT.into())).count() as u8;
        if skipped > 0 {
            open = None;
            out.push(SKIP | skipped);
        }
    }
    if let Some(at) = open.filter(|&at| out[at] < SKIP && key.next().is_none()) {
        out[at] &= !COUNT;
    }
}

pub fn apply_shape(mut steps: &[u8], key: &str) -> String {
    let mut listed = String::with_capacity(key.len() + steps.len());
    let mut key = key.chars();
    while let Some(&step) = steps.split_off_first() {
        let count = usize::from(step & COUNT);
        if step >= LITERAL {
            listed.push_str(&String::from_utf8_lossy(steps.split_off(..count).unwrap_or_default()));
        } else if step >= SKIP {
            key.by_ref().take(count).for_each(drop);
        } else {
            listed.extend((step & AFTER_SPACE != 0).then_some(' '));
            listed.extend(key.next().map(|first| if step & CAPITAL == 0 { first } else { capital(first) }));
            listed.extend(key.by_ref().take(count.wrapping_sub(1)));
        }
    }
    listed
}

/// How many spaces and marks the listed spelling has between its letters, at most.
pub fn gaps_in_shape(mut steps: &[u8]) -> usize {
    let mut gaps = 0;
    while let Some(&step) = steps.split_off_first() {
        gaps += usize::from(step >= LITERAL || step < SKIP && step & AFTER_SPACE != 0);
        steps = steps.get(if step >= LITERAL { usize::from(step & COUNT) } else { 0 }..).unwrap_or_default();
    }
    gaps
}

fn capital(letter: char) -> char {
    if letter.is_ascii() { letter.to_ascii_uppercase() } else { letter.to_uppercase().next().unwrap_or(letter) }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn shape(listed: &str, key: &str) -> Vec<u8> {
        let mut steps = Vec::new();
        write_shape(listed, key, |written| written.is_alphanumeric().into(), &mut steps);
        steps
    }

    #[test]
    fn plain_words_take_a_byte_each() {
        assert_eq!(shape("Pink Floyd", "pinkfloyd").len(), 2);
        assert_eq!(shape("Pink Floyd", "pinkfloyd"), shape("Иван Грозный", "ивангрозный"));
    }

    proptest! {
        #![proptest_config(crate::testing::seeded(512))]

        #[test]
        fn any_spelling_comes_back(listed in "[abAB é–ßЖ]{0,60}|a{70}|[–!]{40}", other in "[abж]{0,40}") {
            for key in [listed.to_lowercase().replace(' ', ""), other] {
                prop_assert_eq!(&apply_shape(&shape(&listed, &key), &key), &listed);
            }
        }
    }
}
