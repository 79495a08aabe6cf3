//! Trains the [`Labeller`] by Adagrad, with features dropped at random.

use std::ops::Range;

use fastrand::Rng;
use smallvec::SmallVec;

use super::adagrad::{Census, Scalars, Weights};
use super::chart::{Chart, Pass};
use super::cues::{Cues, LISTED};
use super::labeller::{Labeller, add_bags, bag_order, concerned};
use super::layout::{Kind, LONGEST_SLOT, Layout, Segment};
use super::marginals::Marginals;
use super::memory::Memory;
use super::scores::{Role, WordScores};
use super::unfold::{self, ANY_SLOT, GAP, Unfolder};
use super::{Syllabus, word_features};
use crate::numeric::lanes::{self, bounded_exp, padded, vectorised};
use crate::recognise::input::Lesson;

const LISTED_START: f32 = 1.0;
/// A feature needs one more sighting for every so many words of training text.
const WORDS_A_SIGHTING: f32 = 20000.0;
/// Small sets get more epochs, to reach about this many steps.
const STEPS: usize = 40000;
const FEWEST_EPOCHS: usize = 8;
const MOST_EPOCHS: usize = 30;
const RATE: f32 = 0.2;
const RATE_DECAY: f32 = 0.7;
const DROPOUT: f32 = 0.3;
/// Smaller weights are left out of the model.
const LEAST_WEIGHT: f32 = 0.05;
const MARGIN: f32 = 1.0;
const CUE_DROPOUT: f32 = 0.1;
/// A sentence that is this close to certain takes no step.
const NEGLIGIBLE_LOSS: f32 = 0.01;
const FACTOR_RATE: f32 = 0.5;
const CUE_RATE: f32 = 1.5;

/// Gradients smaller than this are not worth a step.
const SETTLED: f32 = 0.004;

/// A lesson with its features looked up.
struct Exercise {
    intent: usize,
    weight: f32,
    reading: Vec<Segment>,
    /// The word and role (as a row of the word scores), and the row of the weights.
    features: Vec<(u16, Role, u32)>,
    bags: Vec<[u32; 2]>,
    cues: Vec<Cue>,
}

struct Cue {
    words: Range<usize>,
    nodes: SmallVec<[u16; 4]>,
    places: [u32; 4],
}

struct Learner {
    layouts: Vec<Layout>,
    /// For each layout and factor, the scalars that make it up.
    factors: Vec<Vec<Option<[u32; 3]>>>,
    factor_weights: Scalars,
    cue_weights: Scalars,
    weights: Weights,
    width: usize,
}

#[derive(Default)]
struct Workspace {
    scores: WordScores,
    bag: Vec<f32>,
    chart: Chart,
    pass: Pass,
    marginals: Marginals,
    kept: Vec<(u16, Role, u32)>,
    kept_bags: Vec<[bool; 2]>,
    kept_cues: Vec<bool>,
    inside: Vec<f32>,
    unsettled: Vec<[bool; 3]>,
}

/// Returns `None` if it was told to stop.
pub fn learn(lessons: &[Lesson], memory: &Memory, syllabus: &Syllabus) -> Option<Labeller> {
    let mut unfolder = Unfolder::new(lessons);
    let (layouts, factor_features): (Vec<_>, Vec<_>) =
        (0..syllabus.intents).map(|intent| unfolder.unfold(intent, syllabus.types)).unzip();
    let mut factor_weights = Scalars::default();
    let mut place = |features: [u64; 3]| features.map(|feature| factor_weights.place(feature, 0.0));
    let factors =
        factor_features.into_iter().map(|all| all.into_iter().map(|one| one.map(&mut place)).collect()).collect();
    let mut cue_weights = Scalars::default();
    cue_weights.place(LISTED, LISTED_START);

    let (mut census, mut cues) = (Census::default(), Cues::default());
    let mut exercises = Vec::new();
    for lesson in lessons {
        let Some(layout) = lesson.intent.map(|intent| &layouts[intent as usize]).filter(|layout| layout.has_slots())
        else {
            continue;
        };
        cues.read(memory, lesson.input, Some(lesson));
        exercises.extend(prepare(lesson, &cues, layout, &unfolder, &mut census, &mut cue_weights));
    }
    let width = padded(unfolder.columns());
    let words: usize = exercises.iter().map(|exercise| exercise.bags.len()).sum();
    let weights = census.into_weights(width, (words as f32 / WORDS_A_SIGHTING) as u32 + 1);
    let mut learner = Learner { layouts, factors, factor_weights, cue_weights, weights, width };

    let epochs = (STEPS / exercises.len().max(1)).clamp(FEWEST_EPOCHS, MOST_EPOCHS);
    let (mut rng, mut workspace) = (Rng::with_seed(1), Workspace::default());
    for epoch in 0..epochs {
        rng.shuffle(&mut exercises);
        let rate = RATE * (1.0 - RATE_DECAY * epoch as f32 / epochs as f32);
        for batch in exercises.chunks(1024) {
            if (syllabus.cancelled)() {
                return None;
            }
            vectorised(
                #[inline(always)]
                || {
                    for exercise in batch {
                        learner.forward(exercise, &mut rng, &mut workspace);
                        learner.backward(exercise, rate * exercise.weight, &mut workspace);
                    }
                },
            );
        }
    }
    (0..learner.layouts.len()).for_each(|intent| learner.refresh_factors(intent));
    let rows = learner.weights.freeze(1.0 - DROPOUT, LEAST_WEIGHT);
    Some(Labeller { tags: unfolder.tags, layouts: learner.layouts, rows, cue_weights: learner.cue_weights.freeze() })
}

fn prepare(
    lesson: &Lesson,
    cues: &Cues,
    layout: &Layout,
    unfolder: &Unfolder,
    census: &mut Census,
    cue_weights: &mut Scalars,
) -> Option<Exercise> {
    let words = lesson.input.words;
    let reading =
        unfold::segments(layout, &unfolder.tags, lesson.slots, words.len()).filter(|reading| !reading.is_empty())?;
    let mut columns = vec![SmallVec::<[u16; 8]>::from_slice(&[GAP, ANY_SLOT]); words.len()];
    let mut all_columns = SmallVec::<[u16; 16]>::new();
    for segment in &reading {
        let own = &layout.nodes[segment.node as usize].columns;
        all_columns
            .extend(own.iter().filter(|column| !all_columns.contains(column)).copied().collect::<SmallVec<[_; 4]>>());
        for word in &mut columns[segment.start as usize..segment.end as usize] {
            word.extend(own.iter().copied().filter(|&column| column > ANY_SLOT));
        }
    }
    let mut features = Vec::with_capacity(28 * words.len());
    word_features::extract(lesson.input, cues, |word, role, feature| {
        features.push((word as u16, role, census.note(feature, &columns[word])));
    });
    let bags =
        words.iter().map(|word| word_features::bags(word.hash).map(|bag| census.note(bag, &all_columns))).collect();
    let cues = cues.spans.iter().filter(|cue| cue.words.len() <= LONGEST_SLOT).filter_map(|cue| {
        let nodes: SmallVec<_> = concerned(layout, &unfolder.tags, cue.concerns).map(|node| node as u16).collect();
        let places = (!nodes.is_empty()).then(|| cue.features.map(|feature| cue_weights.place(feature, 0.0)))?;
        Some(Cue { words: cue.words.clone(), nodes, places })
    });
    Some(Exercise { intent: lesson.intent? as usize, weight: 1.0, reading, features, bags, cues: cues.collect() })
}

impl Learner {
    #[inline(always)]
    fn refresh_factors(&mut self, intent: usize) {
        let (factors, places) = (&mut self.layouts[intent].factors, &self.factors[intent]);
        factors.clear();
        factors.extend(places.iter().map(|places| places.map_or(f32::MIN, |places| self.factor_weights.sum(&places))));
        lanes::map(factors, |weight| if weight == f32::MIN { 0.0 } else { bounded_exp(weight) });
    }

    #[inline(always)]
    fn forward(&mut self, exercise: &Exercise, rng: &mut Rng, workspace: &mut Workspace) {
        let Workspace { scores, bag, chart, pass, kept, kept_bags, kept_cues, .. } = workspace;
        let dropped = (DROPOUT * 256.0) as u8;
        scores.reset(exercise.bags.len(), self.width);
        kept.clear();
        kept.resize(exercise.features.len(), (0, Role::Open, 0));
        let mut count = 0;
        for features in exercise.features.chunks(8) {
            for (feature, chance) in features.iter().zip(rng.u64(..).to_le_bytes()) {
                kept[count] = *feature;
                count += usize::from(chance >= dropped);
            }
        }
        kept.truncate(count);
        for &(word, role, row) in kept.iter() {
            self.weights.add(row, 1.0, scores.row_mut(word.into(), role));
        }
        kept_bags.clear();
        kept_bags.extend(exercise.bags.iter().map(|_| [rng.u8(..) >= dropped, rng.u8(..) >= dropped]));
        add_bags(
            scores,
            bag,
            #[inline(always)]
            |word, side, scale, sums| {
                if kept_bags[word][side] {
                    self.weights.add(exercise.bags[word][side], scale, sums);
                }
            },
        );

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
        let cue_drop = CUE_DROPOUT;
        kept_cues.extend(exercise.cues.iter().map(|_| rng.f32() >= cue_drop));
        for (cue, _) in exercise.cues.iter().zip(kept_cues.iter()).filter(|(_, kept)| **kept) {
            let (row, factor) = (chart.span_row(cue.words.clone()), bounded_exp(self.cue_weights.sum(&cue.places)));
            cue.nodes.iter().for_each(|&node| chart.spans.row_mut(row)[usize::from(node)] *= factor);
        }
        chart.sum(layout, pass);
    }

    #[inline(always)]
    fn backward(&mut self, exercise: &Exercise, rate: f32, workspace: &mut Workspace) {
        let Workspace { scores: gradient, bag, chart, pass, marginals, kept, kept_bags, kept_cues, inside, unsettled } =
            workspace;
        let layout = &self.layouts[exercise.intent];
        if chart.weight(layout, &exercise.reading) > (1.0 - NEGLIGIBLE_LOSS) * pass.total {
            return;
        }
        marginals.compute(layout, chart, pass);
        marginals.subtract(layout, chart, &exercise.reading);
        // Weights far outside the chart's range give no usable counts.
        if !marginals.factors.iter().all(|slope| slope.abs() < 1e4) {
            return;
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
        gradient.reset(words, self.width);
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
        for &(word, role, row) in kept.iter().filter(|(word, role, _)| unsettled[usize::from(*word)][*role as usize]) {
            self.weights.descend(row, gradient.row(word.into(), role), rate);
        }
        let scale = word_features::bag_scale(words);
        for side in 0..2 {
            bag.fill(0.0);
            for word in bag_order(side, words).rev() {
                if kept_bags[word][side] {
                    self.weights.descend(exercise.bags[word][side], bag, rate);
                }
                lanes::add_scaled(bag, gradient.row(word, Role::Inside), scale);
            }
        }
    }
}
