//! Trains the [`Classifier`]: one support vector machine for each class, all at once, by dual coordinate descent.

use std::ops::Range;

use fastrand::Rng;
use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::Syllabus;
use super::classifier::{Classifier, SQUARE_SCALE, block_scale};
use super::cues::Cues;
use super::intent_features::{self, Block};
use super::memory::Memory;
use super::scaling::Scaling;
use crate::numeric::RowsBuilder;
use crate::numeric::lanes::{self, padded, vectorised};
use crate::recognise::input::Lesson;

/// Below one, so that rare features do not take over.
const IDF_POWER: f32 = 0.7;
const COST: f32 = 2.0;
/// Smaller weights are left out of the model.
const LEAST_WEIGHT: f32 = 0.1;
const EPOCHS: usize = 6;
/// A sentence counts this many times for its own intent.
const OWN_CLASS_COST: f32 = 2.0;

/// With more weights than this, the rarest features are left out.
const MOST_WEIGHTS: usize = 48 << 20;
/// The margin of an intent that no sentence shows.
const NEVER: f32 = -8.0;

#[derive(Default)]
struct Vocabulary {
    /// Each feature, with the number of sentences that have it and the last of them.
    features: IndexMap<u64, (u32, u32), FxBuildHasher>,
    /// Each word, with its letter features and how often it occurs.
    spellings: IndexMap<u64, (Vec<u32>, u32), FxBuildHasher>,
}

impl Vocabulary {
    fn id(features: &mut IndexMap<u64, (u32, u32), FxBuildHasher>, feature: u64) -> u32 {
        let entry = features.entry(feature);
        let id = entry.index() as u32;
        entry.or_insert((0, u32::MAX));
        id
    }

    /// Appends a sentence's features, and returns where each block's are.
    fn note(
        &mut self,
        sentence: u32,
        lesson: &Lesson,
        cues: &Cues,
        entries: &mut Vec<(u32, f32)>,
    ) -> [Range<usize>; 3] {
        let (input, first) = (lesson.input, entries.len());
        intent_features::words(input, |_, feature| entries.push((Self::id(&mut self.features, feature), 0.0)));
        let letters = entries.len();
        for word in intent_features::telling_words(input) {
            let (ids, seen) = self.spellings.entry(input.words[word].hash).or_default();
            if *seen == 0 {
                intent_features::letters(input.spelling(word), |feature| {
                    ids.push(Self::id(&mut self.features, feature))
                });
            }
            *seen += 1;
            entries.extend(ids.iter().map(|&id| (id, 0.0)));
        }
        let mentions = entries.len();
        intent_features::mentions(input, cues, |_, feature| entries.push((Self::id(&mut self.features, feature), 0.0)));
        for (id, _) in &entries[first..] {
            let (sentences, last) = &mut self.features[*id as usize];
            *sentences += u32::from(std::mem::replace(last, sentence) != sentence);
        }
        [first..letters, letters..mentions, mentions..entries.len()]
    }
}

struct Problem {
    /// Rows of the weights with their values, for all sentences.
    entries: Vec<(u32, f32)>,
    sentences: Vec<Point>,
    width: usize,
    classes: usize,
}

struct Point {
    entries: Range<usize>,
    class: usize,
    squared_length: f32,
    /// The SVM's C: how much an error here costs.
    cost: f32,
    /// The dual variables that are not zero.
    duals: Vec<(u16, f32)>,
}

/// Returns `None` if it was told to stop.
pub fn learn(lessons: &[Lesson], memory: &Memory, syllabus: &Syllabus) -> Option<Classifier> {
    let classes = syllabus.classes();
    let width = padded(classes + 1);
    let (mut vocabulary, mut cues, mut entries) = (Vocabulary::default(), Cues::default(), Vec::new());
    let mut blocks = Vec::new();
    for (index, lesson) in lessons.iter().enumerate() {
        cues.read(memory, lesson.input, Some(lesson));
        blocks.push(vocabulary.note(index as u32, lesson, &cues, &mut entries));
    }
    let power = IDF_POWER;
    let idf = |sentences: u32| (((1 + lessons.len()) as f32 / (1 + sentences) as f32).ln() + 1.0).powf(power);
    let idfs: Vec<f32> = vocabulary.features.values().map(|(sentences, _)| idf(*sentences)).collect();
    // Row 0 is the bias. Common features come first, where they share cache lines.
    let mut order: Vec<usize> = (0..idfs.len()).collect();
    order.sort_by(|&a, &b| idfs[a].total_cmp(&idfs[b]));
    order.truncate(MOST_WEIGHTS / width);
    let mut row_of = vec![None; idfs.len()];
    order.iter().zip(1..).for_each(|(&id, row)| row_of[id] = Some(row));

    let mut problem = Problem { entries: Vec::with_capacity(entries.len()), sentences: Vec::new(), width, classes };
    let mut merged = Vec::new();
    // The rows of a pretrained model's vectors come last.
    let (sparse_rows, scaling) = (order.len() + 1, Scaling::new(lessons));
    for (lesson, blocks) in lessons.iter().zip(blocks) {
        merged.clear();
        merged.push((0, 1.0));
        for (block, range) in [Block::Words, Block::Letters, Block::Mentions].into_iter().zip(blocks) {
            let ids = entries[range].iter().map(|(id, _)| *id as usize);
            let scale = block_scale(block, ids.clone().map(|id| idfs[id] * idfs[id]).sum(), memory.is_all_wording);
            merged.extend(ids.filter_map(|id| Some((row_of[id]?, idfs[id] * scale))));
        }
        merged.sort_unstable_by_key(|(row, _)| *row);
        let first = problem.entries.len();
        problem
            .entries
            .extend(merged.chunk_by(|a, b| a.0 == b.0).map(|same| (same[0].0, same[0].1 * same.len() as f32)));
        let vector = lesson.input.vectors.iter().flat_map(|vectors| scaling.apply(vectors));
        problem.entries.extend((sparse_rows as u32..).zip(vector));
        problem.sentences.push(Point {
            entries: first..problem.entries.len(),
            class: syllabus.class(lesson),
            squared_length: problem.entries[first..].iter().map(|(_, value)| value * value).sum(),
            cost: COST,
            duals: Vec::new(),
        });
    }
    drop(entries);
    let mut weights = problem.solve(sparse_rows + scaling.dimensions(), syllabus)?;
    let (sparse, dense) = weights.split_at_mut(sparse_rows * width);
    let dense = scaling.absorb(dense, &mut sparse[..width]);

    let scaled = |id: usize, sums: &mut [f32]| {
        if let Some(row) = row_of[id] {
            lanes::add_scaled(sums, &weights[row as usize * width..][..width], idfs[id]);
        }
        sums[classes] += idfs[id] * idfs[id] * SQUARE_SCALE;
    };
    let (mut rows, mut sums) = (RowsBuilder::new(width), vec![0.0; width]);
    let mut push = |feature: u64, sums: &mut [f32], least: f32| {
        rows.push(
            feature,
            sums.iter().copied().enumerate().filter(|(class, weight)| *class == classes || weight.abs() >= least),
            0.0,
        );
        sums.fill(0.0);
    };
    for (word, (ids, _)) in vocabulary.spellings.iter().filter(|(_, (_, seen))| *seen > 1) {
        ids.iter().for_each(|&id| scaled(id as usize, &mut sums));
        if sums.iter().all(|sum| sum.abs() < RowsBuilder::LARGEST) {
            push(intent_features::whole_spelling(*word), &mut sums, 0.0);
        }
        sums.fill(0.0);
    }
    for &id in &order {
        scaled(id, &mut sums);
        push(*vocabulary.features.get_index(id)?.0, &mut sums, LEAST_WEIGHT);
    }
    let mut bias = vec![NEVER; width];
    problem.sentences.iter().for_each(|point| bias[point.class] = weights[point.class]);
    let unknown_square = idf(0).powi(2) * SQUARE_SCALE;
    Some(Classifier { classes, rows: rows.finish(), bias, unknown_square, dense })
}

impl Problem {
    /// Minimises the squared hinge loss of each class against the rest.
    fn solve(&mut self, rows: usize, syllabus: &Syllabus) -> Option<Vec<f32>> {
        let (width, mut rng) = (self.width, Rng::with_seed(2));
        let mut weights = vec![0.0; rows * width];
        let (mut margins, mut duals, mut steps) = (vec![0.0; width], vec![0.0; width], vec![0.0; width]);
        let mut moved = Vec::new();
        for _ in 0..EPOCHS {
            rng.shuffle(&mut self.sentences);
            for batch in self.sentences.chunks_mut(4096) {
                if (syllabus.cancelled)() {
                    return None;
                }
                vectorised(
                    #[inline(always)]
                    || {
                        for point in batch {
                            let entries = &self.entries[point.entries.clone()];
                            margins.fill(0.0);
                            for &(row, value) in entries {
                                lanes::add_scaled(&mut margins, &weights[row as usize * width..][..width], value);
                            }
                            point.duals.drain(..).for_each(|(class, dual)| duals[usize::from(class)] = dual);
                            moved.clear();
                            for class in 0..self.classes {
                                let (sign, cost) = if class == point.class {
                                    (1.0, point.cost * OWN_CLASS_COST)
                                } else {
                                    (-1.0, point.cost)
                                };
                                let (old, ridge) = (std::mem::take(&mut duals[class]), 0.5 / cost);
                                let slope = sign * margins[class] - 1.0 + ridge * old;
                                let new = (old - slope / (point.squared_length + ridge)).max(0.0);
                                steps[class] = sign * (new - old);
                                moved.extend((new != old).then_some(class));
                                point.duals.extend((new > 0.0).then_some((class as u16, new)));
                            }
                            for &(row, value) in entries.iter().filter(|_| !moved.is_empty()) {
                                let row = &mut weights[row as usize * width..][..width];
                                if moved.len() * lanes::LANES < width {
                                    moved.iter().for_each(|&class| row[class] += value * steps[class]);
                                } else {
                                    lanes::add_scaled(row, &steps, value);
                                }
                            }
                        }
                    },
                );
            }
        }
        Some(weights)
    }
}
