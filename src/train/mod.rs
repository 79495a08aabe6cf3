//! From a grammar and its examples to a model: sampling, cross-fitting, reranking and calibration.

mod contests;
mod exercise;
mod gazetteer;
mod invent;
mod roughen;
mod sample;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use self::contests::Held;
use self::exercise::Exercise;
pub use self::gazetteer::{Selection, Usage, select_gazetteer};
pub use self::sample::Sampler;
use crate::engine::{Engine, Model, Recognisers, lesson_key, sentence_key};
use crate::frame::LabelledSentence;
use crate::rank::Ranking;
use crate::recognise::bayes::{Bayes, Estimate};
use crate::recognise::input::Lesson;
use crate::recognise::mood::Moods;
use crate::recognise::series::{PhraseFilter, Series};
use crate::recognise::synonyms::Synonyms;
use crate::recognise::tagger::{Syllabus, Tagger};
use crate::recognise::topics::{Subjects, Topics};
use crate::resolve::Lexicon;
use crate::schema::{IntentId, Schema, SlotId, TypeKind};
use crate::text::{Sentence, Words, hash_word};

/// The rerankers learn little more from more held-out sentences than this, and each fold costs a whole tagger.
const ENOUGH_HELD_OUT: usize = 4000;
const FOLDS: usize = 5;
/// A fold's recognisers learn from at most this many sentences.
const MOST_LESSONS_A_FOLD: usize = 60_000;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Options {
    pub ranking: Ranking,
    pub bayes: Estimate,
}

/// The sentences of a project.
#[derive(Clone, Debug, Default)]
pub struct Corpus {
    pub examples: Vec<LabelledSentence>,
    /// Only the rerankers and the confidence learn from these.
    pub dev: Vec<LabelledSentence>,
}

/// The same inputs give the same model, at any number of threads. `None` if it was cancelled.
pub fn train(
    engine: &Engine,
    corpus: &Corpus,
    options: Options,
    cancelled: &(dyn Fn() -> bool + Sync),
) -> Option<Model> {
    let mut exercises = exercise::from_examples(engine, &corpus.examples, true);
    exercises.extend(exercise::from_grammar(engine));
    let mut dev = exercise::from_examples(engine, &corpus.dev, false);
    exercise::encode(engine, &mut exercises, cancelled)?;
    exercise::encode(engine, &mut dev, cancelled)?;
    let folds =
        (ENOUGH_HELD_OUT.saturating_sub(dev.len() / 2) * FOLDS).div_ceil(exercises.len().max(1)).clamp(1, FOLDS);
    let share = FOLDS.max(exercises.len() / ENOUGH_HELD_OUT);
    let learn = |exercises: Vec<&Exercise>| recognisers(engine, &exercises, options, cancelled);
    let cross_fit = |fold: usize| {
        let (held_out, seen): (Vec<&Exercise>, Vec<_>) =
            exercises.iter().partition(|exercise| exercise.lot % share == fold);
        let step = seen.len().div_ceil(MOST_LESSONS_A_FOLD).max(1);
        Some(contests::hold(engine, &learn(seen.into_iter().step_by(step).collect())?, &held_out))
    };
    let (whole, held) = rayon::join(
        || learn(exercises.iter().collect()),
        || (0..folds).into_par_iter().map(cross_fit).collect::<Option<Vec<_>>>(),
    );
    let mut recognisers = whole?;
    let mut held: Vec<Held> = held?.into_iter().flatten().collect();
    held.extend(contests::hold(engine, &recognisers, &dev.iter().collect::<Vec<_>>()));
    if !engine.schema().patterns.is_empty() {
        let examples = exercises.iter().map(Exercise::lesson).filter(|lesson| !lesson.sampled);
        let keys = |Lesson { input, intent, slots, .. }: Lesson| {
            Some([lesson_key(input.words, intent?, slots), sentence_key(input.words)])
        };
        recognisers.taught = examples.filter_map(keys).flatten().collect();
    }
    let ranker = contests::ranker(engine.schema(), held, options.ranking);
    (!cancelled()).then_some(Model { recognisers, ranker })
}

fn recognisers(
    engine: &Engine,
    exercises: &[&Exercise],
    options: Options,
    cancelled: &(dyn Fn() -> bool + Sync),
) -> Option<Recognisers> {
    let schema = engine.schema();
    let lessons: Vec<Lesson> = exercises.iter().map(|exercise| exercise.lesson()).collect();
    let types = |intent: u32, slot: u32| {
        let types = schema[IntentId(intent)]
            .slot(SlotId(slot))
            .into_iter()
            .flat_map(|slot| slot.types.iter().chain(&slot.hints));
        let mut kinds: SmallVec<[u32; 2]> =
            types.flat_map(|kind| schema.readers(kind)).map(|&kind| Lexicon::spotted_kind(schema, kind).0).collect();
        kinds.dedup();
        kinds
    };
    let small_words: Vec<u64> = engine.locale().words().fillers.iter().map(|word| hash_word(word)).collect();
    let syllabus =
        Syllabus { intents: schema.intents.len() as u32, types: &types, small_words: &small_words, cancelled };
    let feng = || {
        (Series::derive(&lessons, authored_filters(schema)), Bayes::train(&lessons, syllabus.intents, options.bayes))
    };
    let (tagger, (series, bayes)) = rayon::join(|| Tagger::train(&lessons, &syllabus), feng);
    let knows_outside = lessons.iter().any(|lesson| lesson.intent.is_none());
    let moods = Moods::learn(&lessons, engine.locale());
    Some(Recognisers {
        tagger: tagger?,
        series,
        bayes,
        moods,
        knows_outside,
        taught: Default::default(),
        synonyms: synonyms(engine, &lessons),
        topics: topics(engine, &lessons).unwrap_or_default(),
    })
}

fn synonyms(engine: &Engine, lessons: &[Lesson]) -> Synonyms {
    let schema = engine.schema();
    let is_held = |intent: u32| schema[IntentId(intent)].is_held_to_patterns();
    let is_class = |intent: u32, slot: u32| {
        let mut kinds = schema[IntentId(intent)].slot(SlotId(slot)).into_iter().flat_map(|slot| &slot.types);
        kinds.any(|&kind| matches!(schema[kind].kind, TypeKind::Class { .. }))
    };
    Synonyms::learn(&engine.locale().words().synonyms, &schema.language, lessons, is_held, is_class)
}

fn topics(engine: &Engine, lessons: &[Lesson]) -> Option<Topics> {
    let (schema, thesaurus) = (engine.schema(), engine.thesaurus()?);
    let is_held = |lesson: &Lesson| lesson.intent.is_some_and(|intent| schema[IntentId(intent)].is_held_to_patterns());
    let kin = |intent: u32| {
        let is_kin = |other: &IntentId| other.0 == intent || schema.share_a_subject(*other, IntentId(intent));
        schema.top_level().filter(is_kin).map(|other| other.0).collect()
    };
    let is_listed = |intent: u32, slot: u32| {
        schema[IntentId(intent)].slot(SlotId(slot)).is_some_and(|slot| schema.takes_names(slot))
    };
    let (small, vector) = (engine.locale().words(), |text: &str| thesaurus.vector(text));
    let lessons: Vec<Lesson> = lessons.iter().copied().filter(is_held).collect();
    Some(Topics::learn(&lessons, &Subjects { small, vector: &vector, kin: &kin, is_listed: &is_listed }))
}

fn authored_filters(schema: &Schema) -> Vec<PhraseFilter> {
    let mut filters = Vec::new();
    for intent in schema.top_level() {
        for (index, filter) in (0..).zip(&schema[intent].filters) {
            let words = |phrase: &String| {
                Words::new(&Sentence::new(phrase, &schema.language)).iter().map(|word| word.hash).collect()
            };
            filters.extend(filter.phrases.iter().map(|phrase| PhraseFilter {
                words: words(phrase),
                intent: intent.0,
                authored: Some(index),
            }));
        }
    }
    filters
}
