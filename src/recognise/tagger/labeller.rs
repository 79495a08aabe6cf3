//! Finds the likeliest ways to label a sentence's slots, given its intent.

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::chart::{Chart, Pass};
use super::cues::{Concern, Cues};
use super::layout::{Kind, LONGEST_SLOT, Layout};
use super::nbest::NBest;
use super::scores::{Role, WordScores};
use super::{unfold, word_features};
use crate::numeric::lanes::{self, bounded_exp, vectorised};
use crate::numeric::matrix::Matrix;
use crate::numeric::{Row, Rows};
use crate::recognise::input::{Input, Tag, Tagged};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Labeller {
    pub(super) tags: Vec<Tag>,
    /// By intent.
    pub(super) layouts: Vec<Layout>,
    pub(super) rows: Rows,
    pub(super) cue_weights: FxHashMap<u64, f32>,
}

#[derive(Debug, Default)]
pub struct Scratch {
    pub(super) scores: WordScores,
    cue_factors: Vec<f32>,
    features: Vec<(u32, Role, u64)>,
    found: Vec<(u32, Role, Row)>,
    bag: Vec<f32>,
    chart: Chart,
    all: Pass,
    best: Pass,
    nbest: NBest,
}

impl Labeller {
    /// Where there is a network, its word scores count this much and the features' the rest.
    pub const NETWORK_SHARE: f32 = 0.5;

    pub fn has_slots(&self, intent: u32) -> bool {
        self.layouts.get(intent as usize).is_some_and(Layout::has_slots)
    }

    /// Scores the words, once for all intents.
    pub fn read(&self, input: Input, cues: &Cues, network_scores: Option<&Matrix>, scratch: &mut Scratch) {
        let Scratch { scores, cue_factors, features, found, bag, .. } = scratch;
        features.clear();
        word_features::extract(input, cues, |word, role, feature| features.push((word as u32, role, feature)));
        // Finding all rows before adding any lets the processor wait for many cache misses at once.
        found.clear();
        found.extend(features.iter().filter_map(|&(word, role, feature)| Some((word, role, self.rows.find(feature)?))));
        vectorised(
            #[inline(always)]
            || {
                scores.reset(input.words.len(), self.rows.width());
                if let Some(network_scores) = network_scores {
                    scores.add(network_scores, Self::NETWORK_SHARE);
                }
                for &(word, role, row) in found.iter() {
                    self.rows.add_row(row, 1.0, scores.row_mut(word as usize, role));
                }
                add_bags(
                    scores,
                    bag,
                    #[inline(always)]
                    |word, side, scale, sums| {
                        self.rows.add(word_features::bags(input.words[word].hash)[side], scale, sums);
                    },
                );
            },
        );
        let weight = |feature: &u64| self.cue_weights.get(feature).copied().unwrap_or_default();
        cue_factors.clear();
        cue_factors.extend(cues.spans.iter().map(|cue| bounded_exp(cue.features.iter().map(weight).sum())));
    }

    /// Sums over an intent's readings of the sentence that was [read](Self::read).
    pub fn weigh(&self, intent: u32, cues: &Cues, scratch: &mut Scratch) {
        let Scratch { scores, cue_factors, chart, all, .. } = scratch;
        let layout = &self.layouts[intent as usize];
        vectorised(
            #[inline(always)]
            || {
                chart.fill(layout, scores);
                for (cue, factor) in
                    cues.spans.iter().zip(cue_factors.iter()).filter(|(cue, _)| cue.words.len() <= LONGEST_SLOT)
                {
                    let row = chart.span_row(cue.words.clone());
                    concerned(layout, &self.tags, cue.concerns)
                        .for_each(|node| chart.spans.row_mut(row)[node] *= factor);
                }
                chart.sum(layout, all);
            },
        );
    }

    /// Gives the [weighed](Self::weigh) intent's readings with their probabilities, best first, while `each` wants
    /// more and they have at least `beam` times the best one's.
    pub fn readings(
        &self,
        intent: u32,
        beam: f32,
        scratch: &mut Scratch,
        mut each: impl FnMut(Vec<Tagged>, f32) -> bool,
    ) {
        let Scratch { chart, all, best, nbest, .. } = scratch;
        let layout = &self.layouts[intent as usize];
        vectorised(
            #[inline(always)]
            || chart.best(layout, best),
        );
        nbest.start(layout, chart, best, best.total * beam.min(0.99));
        while let Some((segments, weight)) = nbest.next(layout, chart, best) {
            if !each(unfold::slots(layout, &self.tags, segments), (weight / all.total).min(1.0)) {
                break;
            }
        }
    }

    /// The probability of one reading of the [weighed](Self::weigh) intent; zero if the layout cannot hold it.
    pub fn probability(&self, intent: u32, slots: &[Tagged], scratch: &Scratch) -> f32 {
        let layout = &self.layouts[intent as usize];
        let segments = unfold::segments(layout, &self.tags, slots, scratch.chart.words);
        segments.map_or(0.0, |segments| (scratch.chart.weight(layout, &segments) / scratch.all.total).min(1.0))
    }
}

/// The plain slots of a layout that a cue counts for.
#[inline(always)]
pub(super) fn concerned<'a>(layout: &'a Layout, tags: &'a [Tag], concern: Concern) -> impl Iterator<Item = usize> + 'a {
    let counts = move |(_, node): &(usize, &super::layout::Node)| {
        node.kind == Kind::Slot
            && match concern {
                Concern::Type(kind) => node.types.contains(&kind),
                Concern::Slot(slot) => tags[node.tag as usize].slot == slot,
            }
    };
    layout.nodes.iter().enumerate().filter(counts).map(|(index, _)| index)
}

/// The words in the order in which one of the two bags fills.
#[inline(always)]
pub(super) fn bag_order(side: usize, words: usize) -> impl DoubleEndedIterator<Item = usize> {
    (0..words).map(move |step| if side == 0 { step } else { words - 1 - step })
}

/// Adds to each word the bag of the words before it (side 0) and of those after it (side 1).
#[inline(always)]
pub(super) fn add_bags(
    scores: &mut WordScores,
    bag: &mut Vec<f32>,
    mut add: impl FnMut(usize, usize, f32, &mut [f32]),
) {
    let scale = word_features::bag_scale(scores.words());
    for side in 0..2 {
        bag.clear();
        bag.resize(scores.width(), 0.0);
        for word in bag_order(side, scores.words()) {
            lanes::add(scores.row_mut(word, Role::Inside), bag);
            add(word, side, scale, bag);
        }
    }
}
