//! Sums over every way to lay a [`Layout`] on a sentence: a semi-Markov CRF with nested segments.
//!
//! Everything is a multiplier, not a logarithm. Each word is rescaled as it is passed, so any length is safe.

use std::ops::Range;

use super::layout::{Kind, LONGEST_SLOT, Layout, Segment};
use super::scores::{Role, WordScores};
use crate::numeric::lanes::{self, bounded_exp, larger};
use crate::numeric::matrix::Matrix;

/// The weight of all ways (or of the best way) to get as far as each node's beginning and end.
#[derive(Clone, Debug, Default)]
pub struct Pass {
    /// By the node's first word; includes its opening.
    pub entered: Matrix,
    /// By the boundary after the node's last word; includes its closing.
    pub left: Matrix,
    pub total: f32,
}

#[derive(Clone, Debug, Default)]
pub struct Chart {
    pub words: usize,
    pub open: Matrix,
    /// For a leaf, includes the frames around it.
    pub inside: Matrix,
    pub close: Matrix,
    /// For each span of words, the factor of its length and of what is known about it as a whole.
    pub spans: Matrix,
    /// Each segment that is still open, by its first word.
    running: Matrix,
}

impl Chart {
    /// The row of [`Self::spans`] for these words.
    #[inline(always)]
    pub fn span_row(&self, words: Range<usize>) -> usize {
        (words.end - 1) * self.words.min(LONGEST_SLOT) + words.len() - 1
    }

    /// The first words of the segments that may end at a boundary.
    #[inline(always)]
    pub fn starts(end: usize) -> Range<usize> {
        end.saturating_sub(LONGEST_SLOT)..end
    }

    #[inline(always)]
    pub fn fill(&mut self, layout: &Layout, scores: &WordScores) {
        let (words, width) = (scores.words(), layout.nodes.len());
        self.words = words;
        for (role, grid) in
            [(Role::Open, &mut self.open), (Role::Inside, &mut self.inside), (Role::Close, &mut self.close)]
        {
            grid.reset(words, width);
            for word in 0..words {
                let (columns, row) = (scores.row(word, role), grid.row_mut(word));
                for group in &layout.groups {
                    let around =
                        group.parent.filter(|_| role == Role::Inside).map_or(0.0, |parent| row[parent as usize]);
                    for (cell, node) in row[group.nodes()].iter_mut().zip(&layout.nodes[group.first..][..group.count]) {
                        *cell = node.columns.iter().fold(around, |sum, &column| sum + columns[usize::from(column)]);
                    }
                }
            }
            lanes::map(grid.cells_mut(), bounded_exp);
        }
        self.spans.reset(words * words.min(LONGEST_SLOT), width);
        for end in 1..=words {
            for start in Self::starts(end) {
                let row = self.span_row(start..end);
                lanes::zip(self.spans.row_mut(row), &layout.factors[layout.length(end - start)], |_, factor| factor);
            }
        }
    }

    /// Sums over all readings. This also rescales the words, so it runs once, before anything else.
    #[inline(always)]
    pub fn sum(&mut self, layout: &Layout, pass: &mut Pass) {
        self.forward(layout, pass, true, |a, b| a + b);
    }

    /// Finds the weight of the best reading, on the scale that [`Self::sum`] left.
    #[inline(always)]
    pub fn best(&mut self, layout: &Layout, pass: &mut Pass) {
        self.forward(layout, pass, false, larger);
    }

    #[inline(always)]
    fn forward(&mut self, layout: &Layout, pass: &mut Pass, rescale: bool, join: impl Fn(f32, f32) -> f32 + Copy) {
        let (words, width, factors) = (self.words, layout.nodes.len(), &layout.factors);
        pass.entered.reset(words, width);
        pass.left.reset(words + 1, width);
        self.running.reset(words, width);
        let mut carried = 1.0;
        for word in 0..words {
            let (entered, left) = (pass.entered.row_mut(word), pass.left.row(word));
            for group in &layout.groups {
                let begun = group.parent.map_or(f32::from(word == 0), |parent| entered[parent as usize]);
                let children = &mut entered[group.nodes()];
                lanes::zip(children, &factors[group.at_start()], |_, factor| begun * factor);
                for (sibling, &before) in left[group.first..][..group.count].iter().enumerate() {
                    lanes::zip(children, &factors[group.after(sibling)], |sum, factor| join(sum, before * factor));
                }
                lanes::zip(children, &self.open.row(word)[group.nodes()], |sum, open| sum * open);
            }
            lanes::zip(self.running.row_mut(word), entered, |_, entered| entered / carried);

            let left = pass.left.row_mut(word + 1);
            for start in Self::starts(word + 1) {
                let span = self.spans.row(self.span_row(start..word + 1));
                let running = self.running.row_mut(start);
                lanes::zip(running, self.inside.row(word), |weight, inside| {
                    negligible_to_zero(weight * carried * inside)
                });
                lanes::zip2(left, running, span, |sum, weight, span| join(sum, weight * span));
            }
            if rescale {
                carried = 1.0 / lanes::dot(left, self.close.row(word)).max(f32::MIN_POSITIVE);
                lanes::map(self.inside.row_mut(word), |inside| inside * carried);
            }
            lanes::zip(left, self.close.row(word), |sum, close| sum * carried * close);
            for group in layout.groups.iter().rev() {
                let ended = lanes::fold_products(&left[group.nodes()], &factors[group.at_end()], join);
                match group.parent {
                    Some(parent) => left[parent as usize] = ended * self.close.row(word)[parent as usize],
                    None => pass.total = ended,
                }
            }
        }
    }

    /// The weight of one reading, on the scale that [`Self::sum`] left.
    pub fn weight(&self, layout: &Layout, reading: &[Segment]) -> f32 {
        let mut weight = 1.0;
        layout.transitions(reading, |factor| weight *= f64::from(layout.factors[factor]));
        for segment in reading {
            let (node, words) = (segment.node as usize, segment.words());
            weight *= f64::from(self.open.row(words.start)[node] * self.close.row(words.end - 1)[node]);
            if layout.nodes[node].kind != Kind::Frame {
                weight *= f64::from(self.spans.row(self.span_row(words.clone()))[node]);
                words.for_each(|word| weight *= f64::from(self.inside.row(word)[node]));
            }
        }
        weight as f32
    }

    /// Calls `each` with the first word and weight of every segment of a leaf that ends at `end`, shortest first.
    #[inline(always)]
    pub fn segments_ending(&self, layout: &Layout, node: usize, end: usize, mut each: impl FnMut(usize, f32)) {
        let longest = if layout.nodes[node].kind == Kind::Gap { 1 } else { LONGEST_SLOT };
        let mut weight = self.close.row(end - 1)[node];
        for start in Self::starts(end).rev().take(longest) {
            weight *= self.inside.row(start)[node];
            each(start, weight * self.spans.row(self.span_row(start..end))[node]);
        }
    }
}

/// Keeps weights out of the denormal range, where some processors are a hundred times slower, and finite.
#[inline(always)]
pub fn negligible_to_zero(weight: f32) -> f32 {
    if weight > 1e-28 { -larger(-weight, -1e28) } else { 0.0 }
}
