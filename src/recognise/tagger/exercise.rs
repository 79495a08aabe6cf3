//! A lesson in the form in which the CRF learns from it.

use std::ops::Range;

use smallvec::SmallVec;

use super::adagrad::{Census, Scalars};
use super::cues::{Concern, Cues};
use super::labeller::concerned;
use super::layout::{LONGEST_SLOT, Layout, Segment};
use super::scores::Role;
use super::unfold::{self, ANY_SLOT, GAP, Unfolder};
use super::word_features;
use crate::recognise::input::Lesson;

/// A lesson with its features looked up.
pub struct Exercise {
    pub intent: usize,
    pub reading: Vec<Segment>,
    /// The word and role (as a row of the word scores), and the row of the weights.
    pub features: Vec<(u16, Role, u32)>,
    pub bags: Vec<[u32; 2]>,
    pub cues: Vec<Cue>,
}

pub struct Cue {
    pub words: Range<usize>,
    pub nodes: SmallVec<[u16; 4]>,
    /// It comes from the other sentences, not from a catalog or type.
    pub recalled: bool,
    pub places: [u32; 4],
}

pub fn prepare(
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
        Some(Cue { words: cue.words.clone(), nodes, recalled: matches!(cue.concerns, Concern::Slot(_)), places })
    });
    Some(Exercise { intent: lesson.intent? as usize, reading, features, bags, cues: cues.collect() })
}
