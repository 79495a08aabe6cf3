//! A finished weight matrix: one row for each hashed feature, dense or sparse as suits it, in 16 bits.

use serde::{Deserialize, Serialize};

use super::{lanes, pod};

/// Weights are stored in steps of this size, which allows ±32.
const STEP: f32 = 1.0 / 1024.0;
/// The length that marks a row with every column.
const DENSE: u64 = 0xff;
const OFFSET_SHIFT: u32 = 8;
const CHECK_SHIFT: u32 = 38;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Rows {
    width: usize,
    /// Open addressing. From the top: 26 bits of the feature, the row's offset, its length. Zero is empty.
    #[serde(with = "pod")]
    slots: Vec<u64>,
    /// A dense row's weights, or a sparse row's pairs of column and weight.
    #[serde(with = "pod")]
    cells: Vec<i16>,
}

/// A row that was found, ready to be added.
#[derive(Clone, Copy, Debug)]
pub struct Row(u64);

impl Rows {
    pub fn width(&self) -> usize {
        self.width
    }

    #[inline(always)]
    pub fn find(&self, feature: u64) -> Option<Row> {
        let mut at = home(feature, self.slots.len());
        loop {
            let slot = *self.slots.get(at)?;
            if slot == 0 {
                return None;
            }
            if slot >> CHECK_SHIFT == feature >> CHECK_SHIFT {
                return Some(Row(slot));
            }
            at += 1;
        }
    }

    #[inline(always)]
    pub fn add_row(&self, Row(slot): Row, scale: f32, sums: &mut [f32]) {
        let cells = &self.cells[(slot << (64 - CHECK_SHIFT) >> (64 - CHECK_SHIFT + OFFSET_SHIFT)) as usize..];
        let scale = scale * STEP;
        match slot & DENSE {
            DENSE => lanes::zip(sums, &cells[..self.width], |sum, weight| sum + scale * f32::from(weight)),
            length => {
                for &[column, weight] in cells[..2 * length as usize].as_chunks().0 {
                    sums[column as u16 as usize] += scale * f32::from(weight);
                }
            }
        }
    }

    /// Adds a feature's row to `sums`, and tells whether it has one.
    #[inline(always)]
    pub fn add(&self, feature: u64, scale: f32, sums: &mut [f32]) -> bool {
        let Some(row) = self.find(feature) else { return false };
        self.add_row(row, scale, sums);
        true
    }
}

#[inline(always)]
fn home(feature: u64, slots: usize) -> usize {
    ((u64::from(feature as u32) * slots.saturating_sub(RowsBuilder::OVERFLOW) as u64) >> 32) as usize
}

pub struct RowsBuilder {
    rows: Rows,
    placed: Vec<(u64, u64)>,
    kept: Vec<[i16; 2]>,
}

impl RowsBuilder {
    /// Larger weights are cut to this.
    pub const LARGEST: f32 = i16::MAX as f32 * STEP;
    /// Probes run on past the last home slot instead of wrapping round.
    const OVERFLOW: usize = 256;

    /// `width` is a multiple of [`lanes::LANES`].
    pub fn new(width: usize) -> Self {
        Self { rows: Rows { width, ..Rows::default() }, placed: Vec::new(), kept: Vec::new() }
    }

    /// Adds a row, without the weights that are smaller than `least`. Earlier rows are found sooner.
    pub fn push(&mut self, feature: u64, weights: impl IntoIterator<Item = (usize, f32)>, least: f32) {
        let Rows { width, cells, .. } = &mut self.rows;
        self.kept.clear();
        let large = weights.into_iter().filter(|(_, weight)| weight.abs() >= least.max(STEP));
        self.kept.extend(large.map(|(column, weight)| [column as i16, (weight / STEP).round() as i16]));
        let offset = cells.len();
        let length = match self.kept.len() {
            0 => return,
            length if length < (*width / 4).min(DENSE as usize) => {
                cells.extend(self.kept.as_flattened());
                length as u64
            }
            _ => {
                cells.resize(offset + *width, 0);
                self.kept.iter().for_each(|&[column, weight]| cells[offset + column as u16 as usize] = weight);
                DENSE
            }
        };
        self.placed.push((feature, feature >> CHECK_SHIFT << CHECK_SHIFT | (offset as u64) << OFFSET_SHIFT | length));
    }

    pub fn finish(mut self) -> Rows {
        let mut slots = vec![0; self.placed.len() * 8 / 5 + Self::OVERFLOW];
        for (feature, slot) in self.placed {
            let from = home(feature, slots.len());
            if let Some(free) = slots[from..].iter_mut().find(|slot| **slot == 0) {
                *free = slot;
            }
        }
        self.rows.slots = slots;
        self.rows
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::numeric::mix;

    #[test]
    fn dense_and_sparse_rows_give_their_weights_back() {
        let weights =
            |row: usize| (0..row % 16 + 1).map(move |column| (column, (row % 7 + column) as f32 / -4.0 - 1.0));
        let mut builder = RowsBuilder::new(16);
        (0..5000).for_each(|row| builder.push(mix(1, row as u64), weights(row), 0.0));
        let rows = builder.finish();
        for row in 0..5000 {
            let (mut sums, mut expected) = ([0.0; 16], [0.0; 16]);
            weights(row).for_each(|(column, weight)| expected[column] = 2.0 * weight);
            assert!(rows.add(mix(1, row as u64), 2.0, &mut sums));
            assert_eq!(sums, expected);
            assert!(rows.find(mix(2, row as u64)).is_none());
        }
    }
}
