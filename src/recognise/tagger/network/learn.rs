//! Trains the [`Network`] on a batch at a time. The slopes for slots come from the CRF.

use fastrand::Rng;

use super::gru::{self, UNITS};
use super::layer::Adam;
use super::{Network, Pass, Stage};
use crate::numeric::lanes::{self, vectorised};
use crate::numeric::log_sum_exp;
use crate::numeric::matrix::Matrix;
use crate::recognise::vectors::Vectors;

/// For each [`Stage`].
const DROPOUT: [f32; 3] = [0.15, 0.3, 0.3];
const WORD_DROPOUT: f32 = 0.05;
/// The share of the target that is spread over all classes.
const SMOOTHING: f32 = 0.05;
/// A sentence has one intent and many words, whose slopes would drown it.
const INTENT_WEIGHT: f32 = 3.0;
/// The first layer has the most inputs, so equal steps would move it furthest.
const NARROW_RATE: f32 = 0.25;

pub struct Trainer {
    pub network: Network,
    classes: usize,
    rng: Rng,
    pass: Pass,
    /// For each [`Stage`], what dropout multiplied its values by.
    masks: [Vec<f32>; 3],
    scores: Matrix,
    state_slopes: Matrix,
    peak_slopes: Matrix,
    narrowed_slopes: Matrix,
    directions: [gru::Trainer; 2],
    adams: [Adam; 3],
}

impl Trainer {
    pub fn new(inputs: usize, slot_scores: usize, classes: usize) -> Self {
        let mut rng = Rng::with_seed(3);
        Self {
            network: Network::random(inputs, slot_scores, classes, &mut rng),
            classes,
            rng,
            pass: Pass::default(),
            masks: Default::default(),
            scores: Matrix::default(),
            state_slopes: Matrix::default(),
            peak_slopes: Matrix::default(),
            narrowed_slopes: Matrix::default(),
            directions: Default::default(),
            adams: Default::default(),
        }
    }

    /// Takes one step. The sentences come with their classes, in order of falling length, and none is empty.
    /// `judge` replaces the word scores of the sentence with that index by their slopes.
    pub fn step(&mut self, sentences: &[(&Vectors, usize)], rate: f32, mut judge: impl FnMut(usize, &mut Matrix)) {
        let Self { network, rng, pass, masks, scores, .. } = self;
        let vectors: Vec<_> = sentences.iter().map(|(vectors, _)| *vectors).collect();
        network.run(&vectors, pass, |stage, values| {
            let share = DROPOUT[stage as usize];
            drop_out(values, share, &mut masks[stage as usize], rng);
            if matches!(stage, Stage::Input) {
                for row in (0..values.height()).filter(|_| rng.f32() < WORD_DROPOUT) {
                    values.row_mut(row).fill(0.0);
                }
            }
        });
        network.score_words(pass);
        for (sentence, &(_, class)) in sentences.iter().enumerate() {
            scores.reset(0, pass.slots.width());
            pass.batch.rows(sentence).for_each(|row| scores.push(pass.slots.row(row)));
            judge(sentence, scores);
            for (word, row) in pass.batch.rows(sentence).enumerate() {
                pass.slots.row_mut(row).copy_from_slice(scores.row(word));
            }
            let logits = &mut pass.intents.row_mut(sentence)[..self.classes];
            let total = log_sum_exp(logits.iter().copied());
            for (other, logit) in logits.iter_mut().enumerate() {
                let target = f32::from(other == class) * (1.0 - SMOOTHING) + SMOOTHING / self.classes as f32;
                *logit = INTENT_WEIGHT * ((*logit - total).exp() - target);
            }
        }
        self.descend(rate);
    }

    /// The pass holds slopes in the place of its scores.
    fn descend(&mut self, rate: f32) {
        let Self { network, pass, masks, state_slopes, peak_slopes, narrowed_slopes, directions, adams, .. } = self;
        state_slopes.reset(pass.batch.words(), 2 * UNITS);
        network.slots.pass_back(&pass.slots, state_slopes);
        lanes::zip(state_slopes.cells_mut(), &masks[Stage::States as usize], |slope, mask| slope * mask);
        peak_slopes.reset(pass.batch.sentences(), 2 * UNITS);
        network.intents.pass_back(&pass.intents, peak_slopes);
        lanes::zip(peak_slopes.cells_mut(), &masks[Stage::Peaks as usize], |slope, mask| slope * mask);
        adams[0].descend(&mut network.slots, &pass.states, &pass.slots, rate);
        adams[1].descend(&mut network.intents, &pass.peaks, &pass.intents, rate);

        narrowed_slopes.reset(pass.batch.words(), pass.narrowed.width());
        for (side, (trainer, trace)) in directions.iter_mut().zip(&mut pass.traces).enumerate() {
            trainer.slopes.reset(pass.batch.words(), UNITS);
            for sentence in 0..pass.batch.sentences() {
                // A peak's slope goes to the word that made it.
                let mut peaks = [-1.0; UNITS];
                pass.batch.rows(sentence).for_each(|row| lanes::zip(&mut peaks, trace.states.row(row), lanes::larger));
                for row in pass.batch.rows(sentence) {
                    let slopes = trainer.slopes.row_mut(row);
                    slopes.copy_from_slice(&peak_slopes.row(sentence)[side * UNITS..][..UNITS]);
                    lanes::zip2(
                        slopes,
                        trace.states.row(row),
                        &peaks,
                        |slope, state, peak| if state < peak { 0.0 } else { slope },
                    );
                    lanes::add(slopes, &state_slopes.row(row)[side * UNITS..]);
                }
            }
            network.directions[side].learn(&pass.batch, (&pass.narrowed, narrowed_slopes), trace, trainer, rate);
        }
        adams[2].descend(&mut network.narrow, &pass.input, narrowed_slopes, rate * NARROW_RATE);
    }
}

fn drop_out(values: &mut Matrix, share: f32, mask: &mut Vec<f32>, rng: &mut Rng) {
    let (threshold, boost) = ((share * 256.0) as u8, 1.0 / (1.0 - share));
    let mut chances = vec![0; values.cells().len()];
    rng.fill(&mut chances);
    mask.resize(chances.len(), 0.0);
    vectorised(
        #[inline(always)]
        || {
            lanes::zip(mask, &chances, |_, chance| if chance < threshold { 0.0 } else { boost });
            lanes::zip(values.cells_mut(), mask, |value, mask| value * mask);
        },
    );
}
