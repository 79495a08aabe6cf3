//! Whether a sentence negates, asks or joins, and how each intent's own sentences use such small words.

use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use super::input::{Lesson, is_outside};
use crate::numeric::mix;
use crate::text::{Sentence, Source, Span, Word};
use crate::values::{Cue, Locale};

/// An intent asks, or joins, if an example does or this share of its samples. Roughened ones do so by chance.
const USUAL: f32 = 0.05;
const MOST_LEADING: usize = 4;

#[derive(Clone, Debug, Default)]
pub struct Mood {
    /// Each negation, with the word that it starts at.
    pub negations: Vec<(usize, Source)>,
    /// The words that it opens with, if they make it a question.
    pub question: Option<Source>,
    /// The words that it opens with, if they only make a command polite.
    pub request: Option<Source>,
}

impl Mood {
    pub fn of(locale: &Locale, sentence: &Sentence, words: &[Word]) -> Self {
        let find = |phrases: &[String], word: &Word| {
            let start = word.span.start as usize;
            let rest = &sentence.text()[start..];
            let is_here = |phrase: &&String| {
                rest.as_bytes().first() == phrase.as_bytes().first()
                    && rest.starts_with(phrase.as_str())
                    && sentence.is_boundary(start + phrase.len())
            };
            let phrase = phrases.iter().find(is_here).filter(|_| !word.span.is_empty())?;
            Some(sentence.source(Span::new(start, start + phrase.len())))
        };
        let small = locale.words();
        let negations = words.iter().enumerate().filter_map(|(at, word)| Some((at, find(&small.negations, word)?)));
        // "Ok, so is it locked" opens with "is".
        let fillers = words.iter().take_while(|word| word.span.is_empty() || small.is_filler(word.hash)).count();
        let mut openings = words.iter().take(fillers.min(MOST_LEADING) + 1);
        let opening = openings.find_map(|word| match find(&small.requests, word) {
            None => Some((Some(find(&small.questions, word)?), None)),
            request => Some((None, request)),
        });
        let (question, request) = opening.unwrap_or_default();
        Self { negations: negations.collect(), question, request }
    }
}

/// What each intent's examples and samples show.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Moods {
    /// An intent mixed with each word of its negated sentences.
    negated: FxHashSet<u64>,
    /// The same for the words of its examples that could make a statement.
    stated: FxHashSet<u64>,
    /// An intent mixed with a slot, and with each small word that usually comes before it.
    leads: FxHashSet<u64>,
    negating: FxHashMap<u32, Negating>,
    asking: FxHashSet<u32>,
    /// Those of which most sentences are questions.
    informing: FxHashSet<u32>,
    joining: FxHashSet<u32>,
}

/// How many of an intent's sentences are negated.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub enum Negating {
    #[default]
    Seldom,
    Sometimes,
    Often,
}

/// Of one intent's sentences.
#[derive(Clone, Copy, Default)]
struct Counts {
    all: f32,
    asked: f32,
    negated: f32,
    /// In these two, a single example is enough to make it usual.
    questions: f32,
    joined: f32,
}

impl Moods {
    pub fn learn(lessons: &[Lesson], locale: &Locale) -> Self {
        let (mut moods, mut counts) = (Self::default(), FxHashMap::<u32, Counts>::default());
        for (Lesson { input, slots, sampled, .. }, intent) in lessons.iter().filter_map(|it| Some((it, it.intent?))) {
            let mood = Mood::of(locale, input.sentence, input.words);
            let Counts { all, asked, questions, joined, negated } = counts.entry(intent).or_default();
            if mood.negations.iter().any(|(at, _)| is_outside(slots, *at)) {
                *negated += 1.0;
                moods.negated.extend(input.words.iter().map(|word| mix(intent.into(), word.hash)));
            }
            let is_stating =
                |at: &usize| !sampled && locale.words().statements.iter().any(|word| word == input.spelling(*at));
            moods
                .stated
                .extend((0..input.words.len()).filter(is_stating).map(|at| mix(intent.into(), input.words[at].hash)));
            let joins = !locale.phrasebook().find(Cue::And, input.sentence.text()).is_empty();
            let weight = if *sampled { 1.0 } else { lessons.len() as f32 };
            *all += 1.0;
            *asked += f32::from(mood.question.is_some());
            *questions += weight * f32::from(mood.question.is_some());
            *joined += weight * f32::from(joins);
        }
        let those = |kind: fn(&Counts) -> f32, share: f32| {
            counts.iter().filter(|(_, counts)| kind(counts) >= share * counts.all).map(|(&intent, _)| intent).collect()
        };
        let negating = |Counts { all, negated, .. }: Counts| match negated / all {
            _ if negated < 3.0 => Negating::Seldom,
            0.1.. => Negating::Often,
            0.02.. => Negating::Sometimes,
            _ => Negating::Seldom,
        };
        let negating = counts.iter().map(|(&intent, &counts)| (intent, negating(counts))).collect();
        Self {
            leads: leads(lessons, locale),
            negating,
            asking: those(|it| it.questions, USUAL),
            informing: those(|it| it.asked, 0.5),
            joining: those(|it| it.joined, USUAL),
            ..moods
        }
    }

    /// Whether a negated sentence of the intent has this word.
    pub fn is_negated_with(&self, intent: u32, word: u64) -> bool {
        self.negated.contains(&mix(intent.into(), word))
    }

    pub fn states_with(&self, intent: u32, word: u64) -> bool {
        self.stated.contains(&mix(intent.into(), word))
    }

    pub fn leads(&self, intent: u32, slot: u32, word: u64) -> bool {
        self.leads.contains(&mix(mix(intent.into(), slot.into()), word))
    }

    pub fn negates(&self, intent: u32) -> Negating {
        self.negating.get(&intent).copied().unwrap_or_default()
    }

    pub fn asks(&self, intent: u32) -> bool {
        self.asking.contains(&intent)
    }

    /// Whether it is there to answer, and not to act.
    pub fn informs(&self, intent: u32) -> bool {
        self.informing.contains(&intent)
    }

    /// Whether one of its commands may have a conjunction in it.
    pub fn joins(&self, intent: u32) -> bool {
        self.joining.contains(&intent)
    }
}

fn leads(lessons: &[Lesson], locale: &Locale) -> FxHashSet<u64> {
    let mut counts = FxHashMap::<u64, (f32, FxHashMap<u64, f32>)>::default();
    for (Lesson { input, slots, .. }, intent) in lessons.iter().filter_map(|it| Some((it, it.intent?))) {
        for slot in *slots {
            let (all, leads) = counts.entry(mix(intent.into(), slot.tag.slot.into())).or_default();
            let before = input.words[..slot.words.start].iter().rev().take(2);
            before
                .take_while(|word| locale.words().is_filler(word.hash))
                .for_each(|word| *leads.entry(word.hash).or_default() += 1.0);
            *all += 1.0;
        }
    }
    let usual = counts.iter().flat_map(|(&slot, (all, leads))| {
        leads.iter().filter(move |(_, times)| **times >= USUAL * all).map(move |(&word, _)| mix(slot, word))
    });
    usual.collect()
}
