//! Which of a speech recogniser's transcripts are read, and what each counts for.

use smallvec::SmallVec;

use super::LONGEST_SENTENCE;
use crate::recognise::mood::Mood;
use crate::text::{Sentence, Words};
use crate::values::Locale;

const MOST_TRANSCRIPTS: usize = 16;

/// The sentence comes first. One that drops a negation of a likelier one is left empty: the refusal must stand.
pub fn to_read<'a>(
    text: &'a str,
    alternatives: &'a [(String, f32)],
    locale: &Locale,
) -> impl Iterator<Item = (&'a str, f32)> {
    let mut all: SmallVec<[_; 2]> = scored(text, alternatives).take(MOST_TRANSCRIPTS).collect();
    if all.len() > 1 {
        let negations = |text: &str| {
            let sentence = Sentence::new(if text.len() > LONGEST_SENTENCE { "" } else { text }, locale.language());
            Mood::of(locale, &sentence, &Words::new(&sentence)).negations.len()
        };
        let counts: Vec<_> = all.iter().map(|(text, heard)| (negations(text), *heard)).collect();
        for ((text, heard), (own, _)) in all.iter_mut().zip(&counts) {
            if counts.iter().any(|(negations, other)| negations > own && other > heard) {
                *text = "";
            }
        }
    }
    all.into_iter()
}

/// The sentence and its alternatives, each with the logarithm of its score against the best.
fn scored<'a>(text: &'a str, alternatives: &'a [(String, f32)]) -> impl Iterator<Item = (&'a str, f32)> {
    let are_probabilities = alternatives.iter().all(|(_, score)| (0.0..=1.0).contains(score));
    let log = move |score: f32| if are_probabilities { score.max(1e-6).ln() } else { score };
    let best = alternatives.iter().map(|(_, score)| log(*score)).fold(f32::MIN, f32::max);
    let own = alternatives.iter().find(|(other, _)| other == text).map(|(_, score)| log(*score));
    // A sentence with no score of its own is the recogniser's first choice.
    let top = if own.is_none() && are_probabilities { best + 0.1 } else { best };
    let others = alternatives
        .iter()
        .filter(move |(other, _)| other != text)
        .map(move |(other, score)| (other.as_str(), (log(*score) - top).max(-20.0)));
    std::iter::once((text, own.map_or(0.0, |own| (own - top).max(-20.0)))).chain(others)
}
