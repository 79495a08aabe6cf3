//! The CRF in training: the weights that do not depend on the words, and the slopes of the word scores.

use fastrand::Rng;

use super::adagrad::Scalars;
use super::chart::{Chart, Pass};
use super::cues::LISTED;
use super::exercise::Exercise;
use super::layout::{Kind, Layout};
use super::marginals::Marginals;
use super::scores::{Role, WordScores};
use crate::numeric::lanes::{self, bounded_exp};

const LISTED_START: f32 = 1.0;
const RATE: f32 = 0.2;
const RATE_DECAY: f32 = 0.7;
const MARGIN: f32 = 1.0;
const CUE_DROPOUT: f32 = 0.1;
/// A sentence that is this close to certain takes no step.
const NEGLIGIBLE_LOSS: f32 = 0.01;
const FACTOR_RATE: f32 = 0.5;
const CUE_RATE: f32 = 1.5;
/// Gradients smaller than this are not worth a step.
const SETTLED: f32 = 0.004;

#[derive(Clone)]
pub struct Crf {
    pub layouts: Vec<Layout>,
    /// For each layout and factor, the scalars that make it up.
    factors: Vec<Vec<Option<[u32; 3]>>>,
    factor_weights: Scalars,
    pub cue_weights: Scalars,
    heeds_memory: bool,
}

#[derive(Default)]
pub struct Workspace {
    /// The word scores, which [`Crf::step`] replaces by their slopes.
    pub scores: WordScores,
    /// For each word and role, whether it has any slope.
    pub unsettled: Vec<[bool; 3]>,
    chart: Chart,
    pass: Pass,
    marginals: Marginals,
    kept_cues: Vec<bool>,
    inside: Vec<f32>,
}

/// The size of a step, when this share of the training is done.
pub fn rate(progress: f32) -> f32 {
    RATE * (1.0 - RATE_DECAY * progress)
}

impl Crf {
    /// Takes each intent's layout with the features of its factors.
    pub fn new(unfolded: impl Iterator<Item = (Layout, Vec<Option<[u64; 3]>>)>) -> Self {
        let (layouts, factor_features): (Vec<_>, Vec<_>) = unfolded.unzip();
        let mut factor_weights = Scalars::default();
        let mut place = |features: [u64; 3]| features.map(|feature| factor_weights.place(feature, 0.0));
        let factors =
            factor_features.into_iter().map(|all| all.into_iter().map(|one| one.map(&mut place)).collect()).collect();
        let mut cue_weights = Scalars::default();
        cue_weights.place(LISTED, LISTED_START);
        Self { layouts, factors, factor_weights, cue_weights, heeds_memory: true }
    }

    /// A copy that ignores which slots a phrase filled before, so that it makes other mistakes than this one.
    pub fn forgetful(&self) -> Self {
        Self { heeds_memory: false, ..self.clone() }
    }

    /// Moves halfway to the weights of another that began as a copy of this one.
    pub fn average(&mut self, other: &Self) {
        self.factor_weights.average(&other.factor_weights);
        self.cue_weights.average(&other.cue_weights);
    }

    /// Writes the weights into the layouts.
    pub fn finish(&mut self) {
        (0..self.layouts.len()).for_each(|intent| self.refresh_factors(intent));
    }

    /// Learns from an exercise whose word scores are in the workspace. Tells whether their slopes are there now.
    #[inline(always)]
    pub fn step(&mut self, exercise: &Exercise, rate: f32, rng: &mut Rng, workspace: &mut Workspace) -> bool {
        self.forward(exercise, rng, workspace);
        self.backward(exercise, rate, workspace)
    }

    #[inline(always)]
    fn refresh_factors(&mut self, intent: usize) {
        let (factors, places) = (&mut self.layouts[intent].factors, &self.factors[intent]);
        factors.clear();
        factors.extend(places.iter().map(|places| places.map_or(f32::MIN, |places| self.factor_weights.sum(&places))));
        lanes::map(factors, |weight| if weight == f32::MIN { 0.0 } else { bounded_exp(weight) });
    }

    #[inline(always)]
    fn forward(&mut self, exercise: &Exercise, rng: &mut Rng, workspace: &mut Workspace) {
        let Workspace { scores, chart, pass, kept_cues, .. } = workspace;
        self.refresh_factors(exercise.intent);
        let layout = &self.layouts[exercise.intent];
        chart.fill(layout, scores);
        // Asking the right reading to win by a margin on every word makes it sturdier.
        let margin = (-MARGIN).exp();
        for segment in exercise.reading.iter().filter(|segment| layout.nodes[segment.node as usize].kind != Kind::Frame)
        {
            (segment.start..segment.end)
                .for_each(|word| chart.inside.row_mut(word as usize)[segment.node as usize] *= margin);
        }
        kept_cues.clear();
        kept_cues
            .extend(exercise.cues.iter().map(|cue| rng.f32() >= CUE_DROPOUT && (self.heeds_memory || !cue.recalled)));
        for (cue, _) in exercise.cues.iter().zip(kept_cues.iter()).filter(|(_, kept)| **kept) {
            let (row, factor) = (chart.span_row(cue.words.clone()), bounded_exp(self.cue_weights.sum(&cue.places)));
            cue.nodes.iter().for_each(|&node| chart.spans.row_mut(row)[usize::from(node)] *= factor);
        }
        chart.sum(layout, pass);
    }

    #[inline(always)]
    fn backward(&mut self, exercise: &Exercise, rate: f32, workspace: &mut Workspace) -> bool {
        let Workspace { scores: gradient, chart, pass, marginals, kept_cues, inside, unsettled } = workspace;
        let layout = &self.layouts[exercise.intent];
        if chart.weight(layout, &exercise.reading) > (1.0 - NEGLIGIBLE_LOSS) * pass.total {
            return false;
        }
        marginals.compute(layout, chart, pass);
        marginals.subtract(layout, chart, &exercise.reading);
        // Weights far outside the chart's range give no usable counts.
        if !marginals.factors.iter().all(|slope| slope.abs() < 1e4) {
            return false;
        }
        let scalar_rate = rate * FACTOR_RATE;
        for (places, &slope) in self.factors[exercise.intent].iter().zip(&marginals.factors) {
            if let Some(places) = places.filter(|_| slope.abs() > SETTLED) {
                self.factor_weights.descend(&places, slope, scalar_rate);
            }
        }
        for (cue, _) in exercise.cues.iter().zip(kept_cues.iter()).filter(|(_, kept)| **kept) {
            let slopes = marginals.spans.row(chart.span_row(cue.words.clone()));
            self.cue_weights.descend(
                &cue.places,
                cue.nodes.iter().map(|&node| slopes[usize::from(node)]).sum(),
                rate * CUE_RATE,
            );
        }

        let words = chart.words;
        gradient.reset(words, gradient.width());
        inside.clear();
        inside.resize(layout.nodes.len(), 0.0);
        unsettled.clear();
        unsettled.resize(words, [false; 3]);
        for (word, unsettled) in unsettled.iter_mut().enumerate() {
            let (open, close) = (marginals.open.row(word), marginals.close.row(word));
            lanes::add(inside, open);
            for (role, slopes) in [(Role::Open, open), (Role::Inside, &inside[..]), (Role::Close, close)] {
                let columns = gradient.row_mut(word, role);
                for (node, slope) in layout.nodes.iter().zip(slopes).filter(|(_, slope)| slope.abs() > SETTLED) {
                    node.columns.iter().for_each(|&column| columns[usize::from(column)] += slope);
                    unsettled[role as usize] = true;
                }
            }
            lanes::add_scaled(inside, close, -1.0);
        }
        true
    }
}
