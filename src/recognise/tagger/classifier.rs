//! Scores every intent: a linear model over TF-IDF features.

use serde::{Deserialize, Serialize};

use super::cues::Cues;
use super::intent_features::{self, Block};
use crate::numeric::Rows;
use crate::numeric::lanes::{self, vectorised};
use crate::numeric::matrix::Matrix;
use crate::recognise::input::Input;

const MENTION_WEIGHT: f32 = 0.5;
/// For the same block where it holds pairs of words.
const PAIR_WEIGHT: f32 = 0.9;
/// Keeps a lone mention from weighing as much as many.
const MENTION_FLOOR: f32 = 50.0;

/// Brings squared IDF weights into the range that rows can store.
pub(super) const SQUARE_SCALE: f32 = 1.0 / 128.0;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Classifier {
    /// One for each intent, then one for "out of scope".
    pub(super) classes: usize,
    /// Weights times IDF. The column after the classes holds the squared IDF, from which a block's length follows.
    pub(super) rows: Rows,
    pub(super) bias: Vec<f32>,
    /// The squared IDF, scaled, that stands in for a feature that has no row.
    pub(super) unknown_square: f32,
    /// The weights of a pretrained model's two sentence vectors, a row for each dimension.
    pub(super) dense: Matrix,
}

#[derive(Debug, Default)]
pub struct Scratch {
    /// For each class; above zero speaks for it.
    pub margins: Vec<f32>,
    sums: Vec<f32>,
    /// What each block's sums were multiplied by.
    scales: [f32; 3],
}

/// What a block's features are multiplied by, given the sum of their squares.
pub(super) fn block_scale(block: Block, squares: f32, has_pairs: bool) -> f32 {
    match block {
        Block::Words => 1.0 / squares.max(1.0).sqrt(),
        Block::Letters => 1.0 / squares.max(1.0).sqrt(),
        Block::Mentions if has_pairs => PAIR_WEIGHT / (squares + MENTION_FLOOR).sqrt(),
        Block::Mentions => MENTION_WEIGHT / (squares + MENTION_FLOOR).sqrt(),
    }
}

impl Classifier {
    pub fn score(&self, input: Input, cues: &Cues, scratch: &mut Scratch) {
        let Scratch { margins, sums, scales } = scratch;
        margins.clone_from(&self.bias);
        sums.resize(self.rows.width(), 0.0);
        vectorised(
            #[inline(always)]
            || {
                for block in [Block::Words, Block::Letters, Block::Mentions] {
                    sums.fill(0.0);
                    self.features(
                        block,
                        input,
                        cues,
                        #[inline(always)]
                        |_, row| match row {
                            Some(row) => self.rows.add_row(row, 1.0, sums),
                            None => sums[self.classes] += self.unknown_square,
                        },
                    );
                    scales[block as usize] = block_scale(block, sums[self.classes] / SQUARE_SCALE, cues.is_all_wording);
                    lanes::add_scaled(margins, sums, scales[block as usize]);
                }
                let dense = input.vectors.iter().flat_map(|vectors| vectors.sentence.iter().chain(&vectors.wording));
                for (row, &value) in dense.enumerate() {
                    lanes::add_scaled(margins, self.dense.row(row), value);
                }
            },
        );
        margins.truncate(self.classes);
    }

    /// What each word gave to a class's margin in the sentence that was last scored.
    pub fn votes(&self, class: usize, input: Input, cues: &Cues, scratch: &Scratch) -> Vec<f32> {
        let (mut votes, mut sums) = (vec![0.0; input.words.len()], vec![0.0; self.rows.width()]);
        for block in [Block::Words, Block::Letters, Block::Mentions] {
            self.features(block, input, cues, |word, row| {
                row.into_iter().for_each(|row| self.rows.add_row(row, scratch.scales[block as usize], &mut sums));
                votes[word] += std::mem::take(&mut sums[class]);
            });
        }
        votes
    }

    #[inline(always)]
    fn features(
        &self,
        block: Block,
        input: Input,
        cues: &Cues,
        mut each: impl FnMut(usize, Option<crate::numeric::Row>),
    ) {
        match block {
            Block::Words => intent_features::words(
                input,
                #[inline(always)]
                |word, feature| each(word, self.rows.find(feature)),
            ),
            Block::Mentions => intent_features::mentions(
                input,
                cues,
                #[inline(always)]
                |word, feature| each(word, self.rows.find(feature)),
            ),
            Block::Letters => {
                for word in intent_features::telling_words(input) {
                    match self.rows.find(intent_features::whole_spelling(input.words[word].hash)) {
                        None => intent_features::letters(input.spelling(word), |feature| {
                            each(word, self.rows.find(feature))
                        }),
                        known => each(word, known),
                    }
                }
            }
        }
    }
}
