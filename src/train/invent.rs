//! Text that no grammar lists: made-up words, nonsense, and matches of regular expressions.

use fastrand::Rng;
use regex_syntax::hir::{Class, Hir, HirKind};

use super::exercise::Exercise;
use crate::text::{Word, continues_word, is_unspaced};
use crate::values::Locale;

/// Letters of the given text in a new order, so that it looks like the project's script.
pub fn word(letters: &[char], rng: &mut Rng) -> String {
    let length = if letters.first().is_some_and(|&letter| is_unspaced(letter)) { 2..4 } else { 3..9 };
    let word: String =
        (0..rng.usize(length)).map(|_| rng.choice(letters).copied().unwrap_or_else(|| rng.lowercase())).collect();
    // A combining mark begins no word.
    word.trim_start_matches(|letter| continues_word(' ', letter)).to_owned()
}

/// A sentence that is out of scope: small words, unknown words, and a few stray ones from other sentences.
pub fn nonsense(others: &[&Exercise], locale: &Locale, rng: &mut Rng) -> String {
    let letters: Vec<char> =
        others.iter().flat_map(|other| other.sentence.text().chars()).filter(|letter| letter.is_alphabetic()).collect();
    let (known, small) = (rng.f32() * 0.5, rng.f32() * 0.5);
    let words = (0..rng.usize(1..10)).map(|_| {
        let other = rng.choice(others).and_then(|other| Some(other.sentence.slice(rng.choice(&other.words[..])?.span)));
        let filler = rng.choice(&locale.words().fillers).map(String::as_str);
        let draw = rng.f32();
        let chosen = if draw < known { other } else { filler.filter(|_| draw < known + small) };
        chosen.map_or_else(|| word(&letters, rng), str::to_owned)
    });
    words.collect::<Vec<_>>().join(" ")
}

/// A sentence that is out of scope, but built as a real one is: only its small words are left.
pub fn hollowed(Exercise { sentence, words, .. }: &Exercise, locale: &Locale, rng: &mut Rng) -> String {
    let letters: Vec<char> = sentence.text().chars().filter(|letter| letter.is_alphabetic()).collect();
    let mut hollow = |said: &Word| match locale.words().is_filler(said.hash) {
        true => sentence.slice(said.span).to_owned(),
        false => word(&letters, rng),
    };
    let mut text: Vec<String> = words.iter().map(&mut hollow).collect();
    text.extend(words.iter().all(|said| locale.words().is_filler(said.hash)).then(|| word(&letters, rng)));
    text.join(" ")
}

pub fn regex_match(source: &str, rng: &mut Rng) -> Option<String> {
    fn write(hir: &Hir, rng: &mut Rng, out: &mut String) {
        match hir.kind() {
            HirKind::Literal(literal) => out.push_str(&String::from_utf8_lossy(&literal.0)),
            HirKind::Class(Class::Unicode(class)) => {
                let is_plain = |letter: &char| letter.is_alphanumeric();
                let members = class.ranges().iter().flat_map(|range| range.start()..=range.end());
                let ascii: Vec<char> = members.clone().take_while(char::is_ascii).filter(is_plain).collect();
                out.extend(rng.choice(ascii).or_else(|| members.take(64).last()));
            }
            HirKind::Repetition(repetition) => {
                let most = repetition.max.unwrap_or(u32::MAX).min(repetition.min.saturating_add(3));
                (0..rng.u32(repetition.min..=most).min(64)).for_each(|_| write(&repetition.sub, rng, out));
            }
            HirKind::Capture(capture) => write(&capture.sub, rng, out),
            HirKind::Concat(parts) => parts.iter().for_each(|part| write(part, rng, out)),
            HirKind::Alternation(branches) => write(&branches[rng.usize(..branches.len())], rng, out),
            HirKind::Empty | HirKind::Look(_) | HirKind::Class(Class::Bytes(_)) => {}
        }
    }
    let mut text = String::new();
    write(&regex_syntax::parse(source).ok()?, rng, &mut text);
    Some(text).filter(|text| !text.trim().is_empty())
}
