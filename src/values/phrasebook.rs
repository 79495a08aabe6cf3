//! What a dialog listens for and says in one language: the contents of `languages/<tag>/dialog.ron`.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::shipped;
use crate::diagnostic::Diagnostic;
use crate::formats::ron::from_str;
use crate::text::{Language, Sentence, Span, is_unspaced, is_word_char};

/// A kind of phrase that a dialog listens for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Cue {
    Yes,
    No,
    Dont,
    Cancel,
    Polite,
    Wait,
    Puzzled,
    Remark,
    By,
    And,
    Also,
    Instead,
    It,
    Them,
    Last,
    Am,
    Pm,
    Padding,
}

/// A stock template.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Stock {
    Unknown,
    Partly,
    Again,
    GiveUp,
    Cancelled,
    Dropped,
    Waiting,
    Done,
    Choose,
    Confirm,
    Doubt,
    Clash,
    List,
    Kind,
    Day,
    Week,
    Month,
    Time,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename = "Dialog")]
pub struct Phrasebook {
    /// Normalised as sentences are.
    hear: BTreeMap<Cue, Vec<String>>,
    pub say: BTreeMap<Stock, String>,
    /// The words that bring in a column's value, such as "by" for `artist`.
    pub columns: BTreeMap<String, String>,
    pub months: Vec<String>,
    /// From Monday on.
    pub weekdays: Vec<String>,
    /// The singular and plural of day, hour, minute and second.
    pub units: Vec<(String, String)>,
}

impl Phrasebook {
    /// A language with no shipped file starts from English, but for its word for "and".
    /// `own` is a project's file and its text.
    pub(super) fn new(language: &Language, and: Option<&str>, own: Option<(&str, &str)>) -> (Self, Vec<Diagnostic>) {
        let native = shipped("{}/dialog.ron", language);
        let base = native.or_else(|| shipped("en/dialog.ron", &Language::default()));
        let conjunction = and.filter(|_| native.is_none()).map(|and| {
            Ok(Self { hear: [Cue::And, Cue::Also].map(|cue| (cue, vec![and.to_owned()])).into(), ..Self::default() })
        });
        let (base, own) = (base.map(|text| from_str("dialog.ron", text)), own.map(|(file, text)| from_str(file, text)));
        let (mut book, mut diagnostics) = (Self::default(), Vec::new());
        for layer in [base, conjunction, own].into_iter().flatten() {
            match layer {
                Ok(other) => book.replace(other, language),
                Err(error) => diagnostics.push(error),
            }
        }
        (book, diagnostics)
    }

    fn replace(&mut self, other: Self, language: &Language) {
        for (cue, phrases) in other.hear {
            let phrases = phrases.iter().map(|phrase| Sentence::new(phrase, language).text().to_owned());
            self.hear.insert(cue, phrases.filter(|phrase| !phrase.is_empty()).collect());
        }
        self.say.extend(other.say);
        self.columns.extend(other.columns);
        fn unless_empty<T>(new: Vec<T>, old: &mut Vec<T>) {
            if !new.is_empty() {
                *old = new;
            }
        }
        unless_empty(other.months, &mut self.months);
        unless_empty(other.weekdays, &mut self.weekdays);
        unless_empty(other.units, &mut self.units);
    }

    pub fn phrases(&self, cue: Cue) -> &[String] {
        self.hear.get(&cue).map_or(&[], Vec::as_slice)
    }

    /// Where normalised text has such phrases, in order. Of those that overlap, the first and longest counts.
    pub fn find(&self, cue: Cue, text: &str) -> Vec<Span> {
        let mut found = Vec::new();
        for phrase in self.phrases(cue).iter().filter(|phrase| text.contains(phrase.as_str())) {
            let spans = text.match_indices(phrase.as_str()).map(|(at, _)| Span::new(at, at + phrase.len()));
            found.extend(spans.filter(|&span| stands_alone(text, span)));
        }
        found.sort_by_key(|span| (span.start, std::cmp::Reverse(span.end)));
        found.dedup_by(|later, earlier| later.overlaps(*earlier));
        found
    }

    /// The longest of these phrases that a part of normalised text starts with or, `from_end`, ends with.
    pub fn at_edge(&self, cues: &[Cue], text: &str, part: Span, from_end: bool) -> Option<(Cue, Span)> {
        let phrases = cues.iter().flat_map(|&cue| self.phrases(cue).iter().map(move |phrase| (cue, phrase)));
        let placed = phrases.filter(|(_, phrase)| phrase.len() <= part.len()).filter_map(|(cue, phrase)| {
            let start = if from_end { part.end as usize - phrase.len() } else { part.start as usize };
            let span = Span::new(start, start + phrase.len());
            (text.get(span.range()) == Some(phrase) && stands_alone(text, span)).then_some((cue, span))
        });
        placed.min_by_key(|(_, span)| std::cmp::Reverse(span.len()))
    }
}

/// "It" is not in "it's", nor "and" in "rock-and-roll", but "-la" is in "éteins-la".
fn stands_alone(text: &str, span: Span) -> bool {
    let (before, phrase, after) = (&text[..span.start as usize], &text[span.range()], &text[span.end as usize..]);
    let needs_space = |letter: char| is_word_char(letter) && !is_unspaced(letter);
    (before.is_empty() || before.ends_with(' ') || !phrase.starts_with(needs_space))
        && (after.is_empty() || after.starts_with(' ') || !phrase.ends_with(needs_space))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_shipped_language_has_every_entry() {
        let english = Phrasebook::new(&Language::default(), None, None).0;
        for tag in ["en", "de", "fr", "es"] {
            let (book, diagnostics) = Phrasebook::new(&Language::new(tag), None, None);
            assert_eq!(diagnostics, []);
            assert!(book.hear.keys().eq(english.hear.keys()) && book.say.keys().eq(english.say.keys()), "{tag}");
            assert_eq!((book.months.len(), book.weekdays.len(), book.units.len()), (12, 7, 4));
        }
    }

    #[test]
    fn the_longest_whole_phrase_is_found() {
        let text = "sand and then rock-and-roll";
        assert_eq!(Phrasebook::new(&Language::default(), None, None).0.find(Cue::And, text), [Span::new(5, 13)]);
    }
}
