//! One direction of a gated recurrent layer, over several sentences at once.

use std::ops::Range;

use fastrand::Rng;
use serde::{Deserialize, Serialize};

use super::layer::{Adam, Layer};
use crate::numeric::lanes::{self, bounded_exp, vectorised};
use crate::numeric::matrix::Matrix;

pub const UNITS: usize = 96;

/// Where sentences lie in a matrix: all first words, then all second words, and so on. Longer sentences come first.
#[derive(Debug, Default)]
pub struct Batch {
    /// The rows of each position.
    steps: Vec<Range<usize>>,
}

impl Batch {
    pub fn arrange(&mut self, lengths: impl Iterator<Item = usize> + Clone) {
        self.steps.clear();
        for word in 0..lengths.clone().next().unwrap_or(0) {
            let start = self.words();
            self.steps.push(start..start + lengths.clone().take_while(|&length| length > word).count());
        }
    }

    pub fn sentences(&self) -> usize {
        self.steps.first().map_or(0, Range::len)
    }

    pub fn words(&self) -> usize {
        self.steps.last().map_or(0, |rows| rows.end)
    }

    /// The rows of a sentence's words.
    pub fn rows(&self, sentence: usize) -> impl Iterator<Item = usize> {
        self.steps.iter().map_while(move |rows| rows.clone().nth(sentence))
    }

    /// Each position's rows in reading order, with those of the position that is read before it.
    fn walk(&self, backwards: bool) -> impl DoubleEndedIterator<Item = (Range<usize>, Range<usize>)> {
        (0..self.steps.len()).map(move |step| {
            let (at, before) = match backwards {
                true => (self.steps.len() - 1 - step, self.steps.len() - step),
                false => (step, step.wrapping_sub(1)),
            };
            (self.steps[at].clone(), self.steps.get(before).cloned().unwrap_or_default())
        })
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Gru {
    backwards: bool,
    from_input: Layer,
    from_state: Layer,
}

/// What a pass worked out, with a row for each word.
#[derive(Debug, Default)]
pub struct Trace {
    pub states: Matrix,
    before: Matrix,
    /// The reset gate, the keep gate and the proposed state.
    gates: Matrix,
    recalled: Matrix,
}

#[derive(Default)]
pub struct Trainer {
    /// The slopes of [`Trace::states`], for the caller to fill.
    pub slopes: Matrix,
    carried: Matrix,
    turned: Matrix,
    adams: [Adam; 2],
}

#[inline(always)]
fn sigmoid(x: f32) -> f32 {
    1.0 / (1.0 + bounded_exp(-x))
}

#[inline(always)]
fn thirds(row: &mut [f32]) -> [&mut [f32]; 3] {
    let (first, rest) = row.split_at_mut(UNITS);
    let (second, third) = rest.split_at_mut(UNITS);
    [first, second, &mut third[..UNITS]]
}

impl Gru {
    pub fn random(inputs: usize, backwards: bool, rng: &mut Rng) -> Self {
        let [from_input, from_state] = [inputs, UNITS].map(|inputs| Layer::random(inputs, 3 * UNITS, 0.6, rng));
        Self { backwards, from_input, from_state }
    }

    pub fn run(&self, batch: &Batch, input: &Matrix, trace: &mut Trace) {
        let Trace { states, before, gates, recalled } = trace;
        self.from_input.apply(input, gates);
        recalled.repeat(batch.words(), &self.from_state.bias);
        states.reset(batch.words(), UNITS);
        before.reset(batch.words(), UNITS);
        for (rows, earlier) in batch.walk(self.backwards) {
            rows.clone()
                .zip(earlier.clone())
                .for_each(|(row, from)| before.row_mut(row).copy_from_slice(states.row(from)));
            let begun = rows.start..rows.end.min(rows.start + earlier.len());
            self.from_state.weights.multiply(before.rows(begun.clone()), recalled.rows_mut(begun));
            vectorised(
                #[inline(always)]
                || {
                    for row in rows {
                        let (gates, recalled, state) = (gates.row_mut(row), recalled.row(row), states.row_mut(row));
                        lanes::zip(&mut gates[..2 * UNITS], recalled, |input, recalled| sigmoid(input + recalled));
                        let [reset, keep, proposed] = thirds(gates);
                        lanes::zip2(proposed, reset, &recalled[2 * UNITS..], |input, reset, recalled| {
                            2.0 * sigmoid(2.0 * (input + reset * recalled)) - 1.0
                        });
                        state.copy_from_slice(before.row(row));
                        lanes::zip2(state, keep, proposed, |before, keep, proposed| {
                            proposed + keep * (before - proposed)
                        });
                    }
                },
            );
        }
    }

    /// Takes a step against `trainer.slopes`, and adds to the slopes of the input. It uses up the trace.
    pub fn learn(
        &mut self,
        batch: &Batch,
        (input, input_slopes): (&Matrix, &mut Matrix),
        trace: &mut Trace,
        trainer: &mut Trainer,
        rate: f32,
    ) {
        let (Trace { before, gates, recalled, .. }, Trainer { slopes, carried, turned, adams }) = (trace, trainer);
        self.from_state.weights.transpose_into(turned);
        for (rows, earlier) in batch.walk(self.backwards).rev() {
            carried.reset(rows.len(), UNITS);
            vectorised(
                #[inline(always)]
                || {
                    for row in rows.clone() {
                        let [reset, keep, proposed] = thirds(gates.row_mut(row));
                        let [for_reset, for_keep, for_proposed] = thirds(recalled.row_mut(row));
                        let (slope, before) = (&slopes.row(row)[..UNITS], &before.row(row)[..UNITS]);
                        let carried = &mut carried.row_mut(row - rows.start)[..UNITS];
                        for unit in 0..UNITS {
                            let (opened, kept, new) = (reset[unit], keep[unit], proposed[unit]);
                            carried[unit] = slope[unit] * kept;
                            proposed[unit] = slope[unit] * (1.0 - kept) * (1.0 - new * new);
                            keep[unit] = slope[unit] * (before[unit] - new) * kept * (1.0 - kept);
                            reset[unit] = proposed[unit] * for_proposed[unit] * opened * (1.0 - opened);
                            (for_reset[unit], for_keep[unit]) = (reset[unit], keep[unit]);
                            for_proposed[unit] = proposed[unit] * opened;
                        }
                    }
                },
            );
            turned.multiply(recalled.rows(rows.clone()), carried.cells_mut());
            lanes::add(slopes.rows_mut(earlier), carried.cells());
        }
        self.from_input.pass_back(gates, input_slopes);
        adams[0].descend(&mut self.from_input, input, gates, rate);
        adams[1].descend(&mut self.from_state, before, recalled, rate);
    }
}
