//! Feng's series of machines: small filters that fire on their words wherever those occur.
//!
//! It ignores word order, so it is robust and incomplete.

use std::collections::BTreeMap;
use std::ops::Range;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::input::{Input, Lesson, Tagged};
use super::items::{Item, Paths};
use crate::text::Shape;

/// A word becomes a filter if this share of the sentences with it have one intent.
const PECULIAR: f32 = 0.9;
const FEWEST_SIGHTINGS: u32 = 3;
/// How many derived filters an author's filter is worth.
const AUTHORED: u32 = 3;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Series {
    /// By the hash of their first word.
    phrases: FxHashMap<u64, Vec<PhraseFilter>>,
    /// By intent and type: the path that a value of that type usually has.
    types: FxHashMap<(u32, u32), u32>,
    paths: Paths,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct PhraseFilter {
    pub words: Vec<u64>,
    pub intent: u32,
    /// Its index among the intent's filters, if an author wrote it.
    pub authored: Option<u32>,
}

/// A filter that fired on an intent's words.
#[derive(Clone, Debug)]
pub struct Firing {
    pub words: Range<usize>,
    pub intent: u32,
    pub authored: Option<u32>,
}

impl Firing {
    pub fn votes(&self) -> u32 {
        if self.authored.is_some() { AUTHORED } else { 1 }
    }
}

/// What the filters found in one sentence.
#[derive(Debug, Default)]
pub struct Sifted {
    pub firings: Vec<Firing>,
    /// The intent with the most votes, and the items that its type filters found.
    pub intent: Option<u32>,
    items: Vec<Item>,
}

impl Series {
    pub fn derive(lessons: &[Lesson], authored: Vec<PhraseFilter>) -> Self {
        let mut series = Self::default();
        let (mut words, mut types) = (FxHashMap::<u64, Tally>::default(), BTreeMap::<(u32, u32), Tally>::new());
        for lesson in lessons {
            let items = series.paths.flatten(lesson.slots);
            for (at, word) in lesson.input.words.iter().enumerate().filter(|(_, word)| word.shape != Shape::Mark) {
                let is_wording = !items.iter().any(|item| item.words.contains(&at));
                words.entry(word.hash).or_default().add(lesson.intent.filter(|_| is_wording));
            }
            let Some(intent) = lesson.intent else { continue };
            for mention in lesson.input.longest_mentions() {
                let path = items.iter().find(|item| item.words == mention.words()).map(|item| item.path);
                types.entry((intent, mention.kind)).or_default().add(path);
            }
        }
        series.types = types.into_iter().filter_map(|(key, tally)| Some((key, tally.leader(0.5, 1)?))).collect();
        let derived = words.into_iter().filter_map(|(word, tally)| {
            Some(PhraseFilter { words: vec![word], intent: tally.leader(PECULIAR, FEWEST_SIGHTINGS)?, authored: None })
        });
        for filter in authored.into_iter().chain(derived).filter(|filter| !filter.words.is_empty()) {
            series.phrases.entry(filter.words[0]).or_default().push(filter);
        }
        series
    }

    pub fn sift(&self, input: Input, sifted: &mut Sifted) {
        sifted.firings.clear();
        for (start, word) in input.words.iter().enumerate() {
            for filter in
                self.phrases.get(&word.hash).into_iter().flatten().filter(|filter| input.has_at(start, &filter.words))
            {
                sifted.firings.push(Firing {
                    words: start..start + filter.words.len(),
                    intent: filter.intent,
                    authored: filter.authored,
                });
            }
        }
        sifted.intent =
            sifted.firings.iter().map(|firing| firing.intent).rev().max_by_key(|&intent| sifted.votes(intent));
        sifted.items.clear();
        let Some(intent) = sifted.intent else { return };
        for mention in input.longest_mentions() {
            let is_free = sifted.items.last().is_none_or(|last| last.words.end <= mention.words().start);
            if let Some(&path) = self.types.get(&(intent, mention.kind)).filter(|_| is_free) {
                sifted.items.push(Item { path, words: mention.words() });
            }
        }
    }

    /// The slots of [`Sifted::intent`].
    pub fn slots(&self, sifted: &Sifted) -> Vec<Tagged> {
        self.paths.restore(&sifted.items)
    }
}

impl Sifted {
    pub fn votes(&self, intent: u32) -> u32 {
        self.firings.iter().filter(|firing| firing.intent == intent).map(Firing::votes).sum()
    }

    /// Whether these words, as a slot of the intent, would cut through a value that a filter found.
    pub fn contradicts(&self, intent: u32, words: &Range<usize>) -> bool {
        let cuts = |at: usize, item: &Item| item.words.start < at && at < item.words.end;
        self.intent == Some(intent) && self.items.iter().any(|item| cuts(words.start, item) || cuts(words.end, item))
    }
}

/// How often each outcome was seen; `None` counts against all of them.
#[derive(Default)]
struct Tally {
    total: u32,
    outcomes: BTreeMap<u32, u32>,
}

impl Tally {
    fn add(&mut self, outcome: Option<u32>) {
        self.total += 1;
        outcome.into_iter().for_each(|outcome| *self.outcomes.entry(outcome).or_default() += 1);
    }

    fn leader(&self, share: f32, fewest: u32) -> Option<u32> {
        let (&outcome, &times) = self.outcomes.iter().max_by_key(|(_, times)| **times)?;
        (times >= fewest && times as f32 >= share * self.total as f32).then_some(outcome)
    }
}
