//! A small recurrent network that turns a pretrained model's vectors into scores for slots and intents.

mod gru;
mod layer;
mod learn;

use fastrand::Rng;
use serde::{Deserialize, Serialize};

use self::gru::{Batch, Gru, Trace, UNITS};
use self::layer::Layer;
pub use self::learn::Trainer;
use crate::numeric::matrix::Matrix;
use crate::numeric::{lanes, log_sum_exp, logit};
use crate::recognise::vectors::Vectors;

/// The pretrained vectors are narrowed to this many dimensions first, which halves the work.
const NARROW: usize = 128;
/// How much the network counts in an intent's margin.
const INTENT_SHARE: f32 = 0.4;
/// Brings log-odds to the scale of the classifier's margins.
const MARGIN_PER_LOGIT: f32 = 0.25;
const WIDEST_MARGIN: f32 = 1.5;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Network {
    narrow: Layer,
    directions: [Gru; 2],
    slots: Layer,
    intents: Layer,
}

#[derive(Debug, Default)]
pub struct Pass {
    batch: Batch,
    input: Matrix,
    narrowed: Matrix,
    traces: [Trace; 2],
    /// For each word, the states of both directions.
    states: Matrix,
    /// For each sentence, the highest value of each state.
    peaks: Matrix,
    /// For each word, a row of the word scores.
    slots: Matrix,
    /// For each sentence, the logit of each class.
    intents: Matrix,
}

impl Pass {
    /// Mixes the network's view of the sentence that was last read into a classifier's margins.
    pub fn adjust(&self, margins: &mut [f32]) {
        let logits = &self.intents.row(0)[..margins.len()];
        let total = log_sum_exp(logits.iter().copied());
        for (margin, own) in margins.iter_mut().zip(logits) {
            let own = (logit((own - total).exp()) * MARGIN_PER_LOGIT).clamp(-WIDEST_MARGIN, WIDEST_MARGIN);
            *margin += INTENT_SHARE * (own - *margin);
        }
    }
}

impl Network {
    fn random(inputs: usize, slot_scores: usize, classes: usize, rng: &mut Rng) -> Self {
        Self {
            narrow: Layer::random(inputs, NARROW, 1.0, rng),
            directions: [false, true].map(|backwards| Gru::random(NARROW, backwards, rng)),
            slots: Layer::random(2 * UNITS, slot_scores, 0.0, rng),
            intents: Layer::random(2 * UNITS, classes, 0.0, rng),
        }
    }

    /// Scores the intents of one sentence.
    pub fn read(&self, vectors: &Vectors, pass: &mut Pass) {
        self.run(&[vectors], pass, |_, _| {});
    }

    /// Scores the words that were last read.
    pub fn score_words<'a>(&self, pass: &'a mut Pass) -> &'a Matrix {
        self.slots.apply(&pass.states, &mut pass.slots);
        &pass.slots
    }

    /// The sentences are in order of falling length. `disturb` may drop values, while training.
    fn run(&self, sentences: &[&Vectors], pass: &mut Pass, mut disturb: impl FnMut(Stage, &mut Matrix)) {
        let Pass { batch, input, narrowed, traces, states, peaks, intents, .. } = pass;
        batch.arrange(sentences.iter().map(|vectors| vectors.words.height()));
        input.reset(batch.words(), self.narrow.weights.height());
        let spread = (input.width() as f32).sqrt();
        for (sentence, vectors) in sentences.iter().enumerate() {
            for (word, row) in batch.rows(sentence).enumerate() {
                lanes::add_scaled(input.row_mut(row), vectors.words.row(word), spread);
            }
        }
        disturb(Stage::Input, input);
        self.narrow.apply(input, narrowed);
        self.directions.iter().zip(traces.iter_mut()).for_each(|(gru, trace)| gru.run(batch, narrowed, trace));
        states.reset(0, 2 * UNITS);
        (0..batch.words()).for_each(|row| traces.iter().for_each(|trace| states.push(trace.states.row(row))));
        peaks.repeat(batch.sentences(), &[-1.0; 2 * UNITS]);
        for sentence in 0..batch.sentences() {
            batch.rows(sentence).for_each(|row| lanes::zip(peaks.row_mut(sentence), states.row(row), lanes::larger));
        }
        disturb(Stage::States, states);
        disturb(Stage::Peaks, peaks);
        self.intents.apply(peaks, intents);
    }
}

#[derive(Clone, Copy)]
enum Stage {
    Input,
    States,
    Peaks,
}
