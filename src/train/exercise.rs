//! Sentences prepared for learning: examples, and samples of the grammar.

use fastrand::Rng;
use rayon::prelude::*;
use xxhash_rust::xxh3::xxh3_64;

use super::roughen::{rename, roughen};
use super::sample::Sampler;
use crate::engine::Engine;
use crate::frame::{Context, LabelledSentence};
use crate::numeric::mix;
use crate::recognise::input::{Input, Lesson, Mention, Tagged};
use crate::recognise::labels;
use crate::recognise::vectors::Vectors;
use crate::resolve::{Lattice, Lexicon, Request};
use crate::schema::{IntentId, Reading};
use crate::text::{Sentence, Words};

/// One sentence in this many is read with most names hidden, or the model would trust the catalogs blindly.
const HIDE_EVERY: u64 = 8;
const HIDDEN_SHARE: f32 = 0.7;
/// However many sentences an intent's patterns allow, it gets between these many samples.
const SAMPLES: (usize, usize) = (60, 400);
const RENAME_EVERY: usize = 12;
const SAMPLES_A_PATTERN: usize = 15;
const MOST_SAMPLES: usize = 20_000;

pub struct Exercise {
    pub sentence: Sentence,
    pub words: Words,
    mentions: Vec<Mention>,
    pub vectors: Option<Vectors>,
    /// `None`: out of scope.
    pub reading: Option<Reading>,
    slots: Vec<Tagged>,
    pub context: Context,
    pub sampled: bool,
    pub hidden: Option<(u64, f32)>,
    /// Decides its fold. Copies of one sentence share it, so that none is judged by a model that saw it.
    pub lot: usize,
}

impl Exercise {
    fn new(
        engine: &Engine,
        labelled: &LabelledSentence,
        may_hide: bool,
        (lattice, request): &mut (Lattice, Request),
    ) -> Option<Self> {
        lattice.read(&labelled.text, engine.locale());
        let (words, lot) = (Words::new(&lattice.sentence), xxh3_64(lattice.sentence.text().as_bytes()));
        let reading = engine.schema().reading(labelled, &lattice.sentence);
        if words.is_empty()
            || labelled.text.len() > crate::engine::LONGEST_SENTENCE
            || reading.is_none() && labelled.frame.is_some()
        {
            return None;
        }
        let hidden = (may_hide && !engine.catalogs().is_empty() && mix(lot, 1).is_multiple_of(HIDE_EVERY))
            .then_some((lot, HIDDEN_SHARE));
        let mut mentions = Vec::new();
        labels::mention(Lexicon { hidden, ..engine.lexicon(request) }, lattice, &words, &mut mentions);
        let slots = reading.as_ref().map(|reading| labels::tagged(reading, &words)).unwrap_or_default();
        let (sentence, lot) = (lattice.sentence.clone(), (lot >> 33) as usize);
        Some(Self {
            sentence,
            words,
            mentions,
            vectors: None,
            reading,
            slots,
            context: Context::new(),
            sampled: false,
            hidden,
            lot,
        })
    }

    pub fn lesson(&self) -> Lesson<'_> {
        let input = Input {
            sentence: &self.sentence,
            words: &self.words,
            mentions: &self.mentions,
            vectors: self.vectors.as_ref(),
        };
        Lesson {
            input,
            intent: self.reading.as_ref().map(|reading| reading.intent.0),
            slots: &self.slots,
            sampled: self.sampled,
        }
    }
}

/// Adds a pretrained model's vectors, once for all folds. `None` if it was cancelled.
pub fn encode(engine: &Engine, exercises: &mut [Exercise], cancelled: &(dyn Fn() -> bool + Sync)) -> Option<()> {
    exercises.par_iter_mut().try_for_each(|exercise| {
        (!cancelled()).then(|| exercise.vectors = engine.encode(&exercise.sentence, &exercise.words))
    })
}

pub fn from_examples(engine: &Engine, examples: &[LabelledSentence], may_hide: bool) -> Vec<Exercise> {
    examples
        .par_iter()
        .map_init(Default::default, |buffers, example| Exercise::new(engine, example, may_hide, buffers))
        .flatten_iter()
        .collect()
}

/// Half of the samples are roughened.
pub fn from_grammar(engine: &Engine) -> Vec<Exercise> {
    let (schema, sampler) = (engine.schema(), Sampler::new(engine));
    let wanted = |intent: IntentId| match sampler.patterns(intent) {
        0 => 0,
        patterns => (patterns * SAMPLES_A_PATTERN).clamp(SAMPLES.0, SAMPLES.1),
    };
    let thinning = schema.top_level().map(wanted).sum::<usize>().div_ceil(MOST_SAMPLES).max(1);
    let sample = |intent: IntentId| {
        let (mut rng, mut buffers) = (Rng::with_seed(xxh3_64(schema[intent].name.as_bytes())), Default::default());
        let exercises = (0..wanted(intent).div_ceil(thinning)).filter_map(|round| {
            let mut draft = sampler.draft(intent, &mut rng)?;
            if round % 2 == 1 {
                roughen(&mut draft.pieces, engine, &mut rng);
            }
            let is_renamed = round % RENAME_EVERY == 0
                && rename(&mut draft.pieces, engine, sampler.made_up_word(&mut rng), &mut rng);
            let exercise = Exercise::new(engine, &sampler.write(&draft), true, &mut buffers)?;
            Some(Exercise {
                context: draft.context,
                sampled: true,
                hidden: exercise.hidden.or(is_renamed.then_some((0, 0.0))),
                ..exercise
            })
        });
        exercises.collect::<Vec<_>>()
    };
    schema.top_level().collect::<Vec<_>>().into_par_iter().flat_map_iter(sample).collect()
}
