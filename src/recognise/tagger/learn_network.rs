//! Trains the [`Network`], with a CRF of its own that judges its word scores.

use std::cmp::Reverse;

use fastrand::Rng;

use super::Syllabus;
use super::crf::{self, Crf};
use super::exercise::Exercise;
use super::network::{Network, Trainer};
use super::scores::Role;
use crate::numeric::lanes::vectorised;
use crate::recognise::input::Lesson;

/// Small sets get more epochs and smaller batches, to show about this many sentences.
const SHOWINGS: usize = 30_000;
const FEWEST_EPOCHS: usize = 8;
const MOST_EPOCHS: usize = 20;
const LARGEST_BATCH: usize = 32;
const RATE: f32 = 0.002;

/// `exercises` has a place for each lesson, and `width` is that of the word scores. `None` if it was told to stop.
pub fn learn(
    lessons: &[Lesson],
    exercises: &[Option<Exercise>],
    width: usize,
    crf: &mut Crf,
    syllabus: &Syllabus,
) -> Option<Network> {
    let mut rows: Vec<_> = (lessons.iter().zip(exercises))
        .filter_map(|(lesson, exercise)| Some((lesson.input.vectors?, syllabus.class(lesson), exercise)))
        .collect();
    let dimensions = rows.first().map_or(0, |(vectors, ..)| vectors.sentence.len());
    rows.retain(|(vectors, ..)| vectors.words.height() > 0);
    let mut trainer = Trainer::new(dimensions, Role::ALL.len() * width, syllabus.classes());
    let size = (rows.len() / 64).clamp(4, LARGEST_BATCH);
    let epochs = (SHOWINGS / rows.len().max(1)).clamp(FEWEST_EPOCHS, MOST_EPOCHS);
    let batches = rows.len().div_ceil(size);
    let (mut rng, mut workspace) = (Rng::with_seed(1), crf::Workspace::default());
    for epoch in 0..epochs {
        rng.shuffle(&mut rows);
        for (done, batch) in (epoch * batches + 1..).zip(rows.chunks_mut(size)) {
            if (syllabus.cancelled)() {
                return None;
            }
            batch.sort_by_key(|(vectors, ..)| Reverse(vectors.words.height()));
            let sentences: Vec<_> = batch.iter().map(|&(vectors, class, _)| (vectors, class)).collect();
            let progress = done as f32 / (epochs * batches) as f32;
            // It rises for a twentieth of the time, and falls for the last two thirds.
            let rate = RATE * (20.0 * progress).min(1.5 * (1.02 - progress)).min(1.0);
            trainer.step(&sentences, rate, |sentence, scores| {
                let has_slopes = batch[sentence].2.as_ref().is_some_and(|exercise| {
                    workspace.scores.reset(scores.height(), width);
                    workspace.scores.add(scores, 1.0);
                    vectorised(
                        #[inline(always)]
                        || crf.step(exercise, crf::rate(progress), &mut rng, &mut workspace),
                    )
                });
                scores.cells_mut().fill(0.0);
                if has_slopes {
                    workspace.scores.copy_to(scores);
                }
            });
        }
    }
    Some(trainer.network)
}
