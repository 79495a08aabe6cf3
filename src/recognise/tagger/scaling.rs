//! Brings a pretrained model's two sentence vectors to the scale of the classifier's other features.

use crate::numeric::lanes;
use crate::numeric::matrix::Matrix;
use crate::recognise::input::Lesson;
use crate::recognise::vectors::Vectors;

/// The lengths of the two vectors, beside blocks of length one.
const SENTENCE_WEIGHT: f32 = 1.4;
const WORDING_WEIGHT: f32 = 1.0;
/// Keeps a few nearly equal sentences from being pulled far apart.
const LEAST_SPREAD: f32 = 0.3;

/// For each dimension: what is taken from it, and what the rest is multiplied by.
pub struct Scaling(Vec<(f32, f32)>);

impl Scaling {
    /// Inner layers put all sentences close together, so their vectors count from the lessons' mean.
    pub fn new(lessons: &[Lesson]) -> Self {
        let all = || lessons.iter().filter_map(|lesson| lesson.input.vectors);
        let Some(first) = all().next() else { return Self(Vec::new()) };
        let mut mean = vec![0.0; first.wording.len()];
        all().for_each(|vectors| lanes::add_scaled(&mut mean, &vectors.wording, 1.0 / lessons.len() as f32));
        let spread = (1.0 - lanes::dot(&mean, &mean)).sqrt().max(LEAST_SPREAD);
        let sentence = first.sentence.iter().map(|_| (0.0, SENTENCE_WEIGHT));
        Self(sentence.chain(mean.iter().map(|&mean| (mean, WORDING_WEIGHT / spread))).collect())
    }

    pub fn dimensions(&self) -> usize {
        self.0.len()
    }

    pub fn apply(&self, vectors: &Vectors) -> impl Iterator<Item = f32> {
        let values = vectors.sentence.iter().chain(&vectors.wording);
        values.zip(&self.0).map(|(value, (mean, scale))| (value - mean) * scale)
    }

    /// Turns weights that were learned for scaled vectors, and the bias, into those for the vectors as they come.
    pub fn absorb(&self, learned: &[f32], bias: &mut [f32]) -> Matrix {
        let mut weights = Matrix::zeros(self.dimensions(), bias.len());
        for (row, (learned, &(mean, scale))) in learned.chunks(bias.len()).zip(&self.0).enumerate() {
            lanes::add_scaled(weights.row_mut(row), learned, scale);
            lanes::add_scaled(bias, learned, -mean * scale);
        }
        weights
    }
}
