//! Trains the [`Labeller`] by Adagrad, with features dropped at random.

use fastrand::Rng;

use super::adagrad::{Census, Weights};
use super::crf::{self, Crf};
use super::cues::Cues;
use super::exercise::{self, Exercise};
use super::labeller::{Labeller, add_bags, bag_order};
use super::memory::Memory;
use super::network::Network;
use super::scores::{Role, WordScores};
use super::unfold::Unfolder;
use super::{Syllabus, learn_network, word_features};
use crate::numeric::lanes::{self, padded, vectorised};
use crate::recognise::input::Lesson;

/// A feature needs one more sighting for every so many words of training text.
const WORDS_A_SIGHTING: f32 = 20000.0;
/// Small sets get more epochs, to reach about this many steps.
const STEPS: usize = 40000;
const FEWEST_EPOCHS: usize = 8;
const MOST_EPOCHS: usize = 30;
const DROPOUT: f32 = 0.3;
/// Smaller weights are left out of the model.
const LEAST_WEIGHT: f32 = 0.05;

struct Learner {
    weights: Weights,
    width: usize,
    bag: Vec<f32>,
    kept: Vec<(u16, Role, u32)>,
    kept_bags: Vec<[bool; 2]>,
}

/// Lessons with vectors also train a network. Returns `None` if it was told to stop.
pub fn learn(lessons: &[Lesson], memory: &Memory, syllabus: &Syllabus) -> Option<(Labeller, Option<Network>)> {
    let mut unfolder = Unfolder::new(lessons);
    let mut crf = Crf::new((0..syllabus.intents).map(|intent| unfolder.unfold(intent, syllabus.types)));
    let (mut census, mut cues) = (Census::default(), Cues::default());
    let prepare = |lesson: &Lesson| {
        let layout = Some(&crf.layouts[lesson.intent? as usize]).filter(|layout| layout.has_slots())?;
        cues.read(memory, lesson.input, Some(lesson));
        exercise::prepare(lesson, &cues, layout, &unfolder, &mut census, &mut crf.cue_weights)
    };
    let exercises: Vec<_> = lessons.iter().map(prepare).collect();
    let width = padded(unfolder.columns());
    let words: usize = exercises.iter().flatten().map(|exercise| exercise.bags.len()).sum();
    let weights = census.into_weights(width, (words as f32 / WORDS_A_SIGHTING) as u32 + 1);
    let mut learner = Learner { weights, width, bag: Vec::new(), kept: Vec::new(), kept_bags: Vec::new() };

    // Features and network learn apart and are then averaged: together, the features leave it nothing to learn.
    let (mut network, mut share) = (None, 1.0);
    if lessons.iter().any(|lesson| lesson.input.vectors.is_some()) {
        let mut second = crf.forgetful();
        network = Some(learn_network::learn(lessons, &exercises, width, &mut second, syllabus)?);
        learner.train(&exercises, &mut crf, syllabus)?;
        crf.average(&second);
        share -= Labeller::NETWORK_SHARE;
    } else {
        learner.train(&exercises, &mut crf, syllabus)?;
    }
    crf.finish();
    let rows = learner.weights.freeze(share * (1.0 - DROPOUT), share * LEAST_WEIGHT);
    Some((Labeller { tags: unfolder.tags, layouts: crf.layouts, rows, cue_weights: crf.cue_weights.freeze() }, network))
}

impl Learner {
    fn train(&mut self, exercises: &[Option<Exercise>], crf: &mut Crf, syllabus: &Syllabus) -> Option<()> {
        let mut exercises: Vec<_> = exercises.iter().flatten().collect();
        let epochs = (STEPS / exercises.len().max(1)).clamp(FEWEST_EPOCHS, MOST_EPOCHS);
        let (mut rng, mut workspace) = (Rng::with_seed(1), crf::Workspace::default());
        for epoch in 0..epochs {
            rng.shuffle(&mut exercises);
            let rate = crf::rate(epoch as f32 / epochs as f32);
            for batch in exercises.chunks(1024) {
                if (syllabus.cancelled)() {
                    return None;
                }
                vectorised(
                    #[inline(always)]
                    || {
                        for exercise in batch {
                            self.score(exercise, &mut rng, &mut workspace.scores);
                            if crf.step(exercise, rate, &mut rng, &mut workspace) {
                                self.descend(exercise, rate, &workspace);
                            }
                        }
                    },
                );
            }
        }
        Some(())
    }

    #[inline(always)]
    fn score(&mut self, exercise: &Exercise, rng: &mut Rng, scores: &mut WordScores) {
        let Self { weights, bag, kept, kept_bags, .. } = self;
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
            weights.add(row, 1.0, scores.row_mut(word.into(), role));
        }
        kept_bags.clear();
        kept_bags.extend(exercise.bags.iter().map(|_| [rng.u8(..) >= dropped, rng.u8(..) >= dropped]));
        add_bags(
            scores,
            bag,
            #[inline(always)]
            |word, side, scale, sums| {
                if kept_bags[word][side] {
                    weights.add(exercise.bags[word][side], scale, sums);
                }
            },
        );
    }

    #[inline(always)]
    fn descend(&mut self, exercise: &Exercise, rate: f32, workspace: &crf::Workspace) {
        let Self { weights, bag, kept, kept_bags, .. } = self;
        let (crf::Workspace { scores: gradient, unsettled, .. }, words) = (workspace, exercise.bags.len());
        for &(word, role, row) in kept.iter().filter(|(word, role, _)| unsettled[usize::from(*word)][*role as usize]) {
            weights.descend(row, gradient.row(word.into(), role), rate);
        }
        let scale = word_features::bag_scale(words);
        for side in [0, 1] {
            bag.fill(0.0);
            for word in bag_order(side, words).rev() {
                if kept_bags[word][side] {
                    weights.descend(exercise.bags[word][side], bag, rate);
                }
                lanes::add_scaled(bag, gradient.row(word, Role::Inside), scale);
            }
        }
    }
}
