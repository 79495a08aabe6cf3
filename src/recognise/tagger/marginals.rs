//! How often the model expects each part of a reading: the backward half of the chart, for training.

use super::chart::{Chart, Pass, negligible_to_zero};
use super::layout::{Kind, LONGEST_SLOT, Layout, Segment};
use crate::numeric::lanes;
use crate::numeric::matrix::Matrix;

/// Expected counts. Once the right reading is subtracted, they are the gradient of its negative log-probability.
#[derive(Default)]
pub struct Marginals {
    /// By word: the node begins there.
    pub open: Matrix,
    /// By word: the node ends there.
    pub close: Matrix,
    /// In the rows of [`Chart::spans`].
    pub spans: Matrix,
    /// In the places of [`Layout::factors`].
    pub factors: Vec<f32>,
    /// The weight of all ways on from a node's beginning, and from its end.
    after_entering: Matrix,
    after_leaving: Vec<f32>,
    work: Vec<f32>,
}

impl Marginals {
    #[inline(always)]
    pub fn compute(&mut self, layout: &Layout, chart: &Chart, pass: &Pass) {
        let (words, width, factors) = (chart.words, layout.nodes.len(), &layout.factors);
        self.open.reset(words, width);
        self.close.reset(words, width);
        self.spans.reset(words * words.min(LONGEST_SLOT), width);
        self.after_entering.reset(words, width);
        self.factors.clear();
        self.factors.resize(factors.len(), 0.0);
        self.work.resize(width, 0.0);
        self.after_leaving.clear();
        self.after_leaving.resize(width, 0.0);
        for end in (1..=words).rev() {
            let (word, left) = (end - 1, pass.left.row(end));
            for group in &layout.groups {
                let beyond = match group.parent {
                    Some(parent) => self.after_leaving[parent as usize] * chart.close.row(word)[parent as usize],
                    None => f32::from(end == words) / pass.total,
                };
                lanes::add_scaled(&mut self.after_leaving[group.nodes()], &factors[group.at_end()], beyond);
                lanes::add_scaled(&mut self.factors[group.at_end()], &left[group.nodes()], beyond);
            }
            lanes::zip2(self.close.row_mut(word), left, &self.after_leaving, |_, before, after| before * after);

            lanes::zip2(&mut self.work, &self.after_leaving, chart.close.row(word), |_, after, close| after * close);
            for start in Chart::starts(end).rev() {
                let row = chart.span_row(start..end);
                lanes::zip(&mut self.work, chart.inside.row(start), |weight, inside| {
                    negligible_to_zero(weight * inside)
                });
                let span = self.spans.row_mut(row);
                lanes::zip2(span, &self.work, chart.spans.row(row), |_, weight, factor| weight * factor);
                lanes::add(self.after_entering.row_mut(start), span);
                lanes::zip(span, pass.entered.row(start), |after, before| after * before);
            }

            let (after_entering, entered, left) =
                (self.after_entering.row_mut(word), pass.entered.row(word), pass.left.row(word));
            for group in layout.groups.iter().rev() {
                let ahead = &mut self.work[group.nodes()];
                lanes::zip2(ahead, &after_entering[group.nodes()], &chart.open.row(word)[group.nodes()], |_, a, b| {
                    a * b
                });
                for sibling in 0..group.count {
                    self.after_leaving[group.first + sibling] = lanes::dot(ahead, &factors[group.after(sibling)]);
                    lanes::add_scaled(&mut self.factors[group.after(sibling)], ahead, left[group.first + sibling]);
                }
                let begun = group.parent.map_or(f32::from(word == 0), |parent| entered[parent as usize]);
                lanes::add_scaled(&mut self.factors[group.at_start()], ahead, begun);
                if let Some(parent) = group.parent {
                    after_entering[parent as usize] = lanes::dot(ahead, &factors[group.at_start()]);
                }
            }
            lanes::zip2(self.open.row_mut(word), entered, after_entering, |_, before, after| before * after);
        }
        lanes::zip(&mut self.factors, factors, |count, factor| count * factor);
        for end in 1..=words {
            for start in Chart::starts(end) {
                lanes::add(&mut self.factors[layout.length(end - start)], self.spans.row(chart.span_row(start..end)));
            }
        }
    }

    pub fn subtract(&mut self, layout: &Layout, chart: &Chart, reading: &[Segment]) {
        for segment in reading {
            let (node, words) = (segment.node as usize, segment.words());
            self.open.row_mut(words.start)[node] -= 1.0;
            self.close.row_mut(words.end - 1)[node] -= 1.0;
            if layout.nodes[node].kind != Kind::Frame {
                self.factors[layout.length(words.len())][node] -= 1.0;
                self.spans.row_mut(chart.span_row(words))[node] -= 1.0;
            }
        }
        layout.transitions(reading, |factor| self.factors[factor] -= 1.0);
    }
}
