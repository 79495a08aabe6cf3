//! What a sentence's words say for each slot, before any intent is chosen.

use crate::numeric::lanes;
use crate::numeric::matrix::Matrix;

/// The part that a word plays in a segment.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Open,
    Inside,
    Close,
}

impl Role {
    pub const ALL: [Self; 3] = [Self::Open, Self::Inside, Self::Close];
}

/// A score (or its gradient) for each word, role and column.
#[derive(Clone, Debug, Default)]
pub struct WordScores {
    words: usize,
    width: usize,
    cells: Vec<f32>,
}

impl WordScores {
    #[inline(always)]
    pub fn reset(&mut self, words: usize, width: usize) {
        (self.words, self.width) = (words, width);
        self.cells.clear();
        self.cells.resize(words * Role::ALL.len() * width, 0.0);
    }

    /// Adds scores that have one row for each word, with the roles side by side.
    #[inline(always)]
    pub fn add(&mut self, scores: &Matrix, scale: f32) {
        for (word, cells) in self.cells.chunks_mut(Role::ALL.len() * self.width).enumerate() {
            lanes::add_scaled(cells, scores.row(word), scale);
        }
    }

    /// The reverse of [`Self::add`].
    pub fn copy_to(&self, scores: &mut Matrix) {
        for (word, cells) in self.cells.chunks(Role::ALL.len() * self.width).enumerate() {
            scores.row_mut(word)[..cells.len()].copy_from_slice(cells);
        }
    }

    pub fn words(&self) -> usize {
        self.words
    }

    pub fn width(&self) -> usize {
        self.width
    }

    #[inline(always)]
    pub fn row(&self, word: usize, role: Role) -> &[f32] {
        &self.cells[(word * Role::ALL.len() + role as usize) * self.width..][..self.width]
    }

    #[inline(always)]
    pub fn row_mut(&mut self, word: usize, role: Role) -> &mut [f32] {
        &mut self.cells[(word * Role::ALL.len() + role as usize) * self.width..][..self.width]
    }
}
