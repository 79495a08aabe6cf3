//! What a sentence's words say for each slot, before any intent is chosen.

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
