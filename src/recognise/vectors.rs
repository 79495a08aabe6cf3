//! What a pretrained model says about a sentence.

use crate::numeric::matrix::Matrix;
use crate::text::{Sentence, Word};

#[derive(Clone, Debug, Default)]
pub struct Vectors {
    /// A row for each word.
    pub words: Matrix,
    /// Of length one, so that the product of two is their cosine.
    pub sentence: Vec<f32>,
    /// The same from the layer that the words come from, which keeps more of how a thing is said. It may be empty.
    pub wording: Vec<f32>,
}

/// The least cosines at which a model's vectors may mean the same.
#[derive(Clone, Copy, Debug)]
pub struct Thresholds {
    /// Between two words, each encoded alone.
    pub synonym: f32,
    /// Between a word and the words for what an intent is about.
    pub topic: f32,
    /// Between a sentence and the typical ones of an intent.
    pub paraphrase: f32,
}

/// A pretrained model. A tagger must be read with the one that it was trained with.
pub trait Encode: Send + Sync {
    fn encode(&self, sentence: &Sentence, words: &[Word]) -> Vectors;

    fn thresholds(&self) -> Thresholds;
}
