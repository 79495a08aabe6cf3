//! Dense matrices.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::product::{Right, multiply};

/// The right side of a product has a multiple of this many columns.
pub const STRIP: usize = 32;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Matrix {
    width: usize,
    #[serde(with = "super::pod")]
    cells: Vec<f32>,
}

impl Matrix {
    pub fn zeros(height: usize, width: usize) -> Self {
        Self { width, cells: vec![0.0; height * width] }
    }

    /// Becomes all zeros, reusing its buffer.
    #[inline(always)]
    pub fn reset(&mut self, height: usize, width: usize) {
        self.width = width;
        self.cells.clear();
        self.cells.resize(height * width, 0.0);
    }

    /// Becomes `height` copies of a row.
    pub fn repeat(&mut self, height: usize, row: &[f32]) {
        self.reset(0, row.len());
        (0..height).for_each(|_| self.push(row));
    }

    pub fn push(&mut self, row: &[f32]) {
        self.cells.extend_from_slice(row);
    }

    pub fn width(&self) -> usize {
        self.width
    }

    pub fn height(&self) -> usize {
        self.cells.len().checked_div(self.width).unwrap_or(0)
    }

    pub fn cells(&self) -> &[f32] {
        &self.cells
    }

    pub fn cells_mut(&mut self) -> &mut [f32] {
        &mut self.cells
    }

    #[inline(always)]
    pub fn row(&self, row: usize) -> &[f32] {
        &self.cells[row * self.width..][..self.width]
    }

    #[inline(always)]
    pub fn row_mut(&mut self, row: usize) -> &mut [f32] {
        &mut self.cells[row * self.width..][..self.width]
    }

    pub fn rows_mut(&mut self, rows: Range<usize>) -> &mut [f32] {
        &mut self.cells[rows.start * self.width..rows.end * self.width]
    }

    pub fn view(&self) -> View<'_> {
        self.rows(0..self.height())
    }

    pub fn rows(&self, rows: Range<usize>) -> View<'_> {
        View {
            cells: &self.cells[rows.start * self.width..],
            shape: [rows.len(), self.width],
            strides: [self.width, 1],
        }
    }

    pub fn transpose_into(&self, target: &mut Self) {
        let height = self.height();
        target.reset(self.width, height);
        // Several rows at once, so that each write fills more of a cache line.
        let whole = height - height % 8;
        for first in (0..whole).step_by(8) {
            let rows: [_; 8] = std::array::from_fn(|row| self.row(first + row));
            for (column, cells) in target.cells.chunks_exact_mut(height).enumerate() {
                cells[first..first + 8].copy_from_slice(&rows.map(|row| row[column]));
            }
        }
        for row in whole..height {
            target.cells[row..].iter_mut().step_by(height).zip(self.row(row)).for_each(|(to, from)| *to = *from);
        }
    }

    /// Adds `left` times this matrix to `sums`, which has a row of this width for each row of `left`.
    pub fn multiply(&self, left: View, sums: &mut [f32]) {
        let Self { width, ref cells } = *self;
        multiply(left, Right { cells, steps: None, width, row_stride: width, strip_stride: STRIP }, sums);
    }
}

/// The left side of a product.
#[derive(Clone, Copy)]
pub struct View<'a> {
    pub(super) cells: &'a [f32],
    pub(super) shape: [usize; 2],
    /// One of them is 1.
    pub(super) strides: [usize; 2],
}

impl View<'_> {
    pub fn transposed(self) -> Self {
        Self { shape: [self.shape[1], self.shape[0]], strides: [self.strides[1], self.strides[0]], ..self }
    }
}

/// A finished matrix that outgrows the caches: in 16 bits, and in the order in which a product reads it.
#[derive(Clone, Debug)]
#[cfg(any(feature = "encoder", test))]
pub struct Strips {
    /// For each column, what its cells are multiplied by.
    steps: Vec<f32>,
    cells: Vec<i16>,
}

#[cfg(any(feature = "encoder", test))]
impl Strips {
    /// `columns` holds one column after the other.
    pub fn from_columns(columns: &[f32], height: usize) -> Self {
        let (mut cells, mut steps) = (vec![0; columns.len()], Vec::new());
        for (index, column) in columns.chunks_exact(height).enumerate() {
            let step =
                column.iter().fold(1e-9, |peak, cell| super::lanes::larger(peak, cell.abs())) / f32::from(i16::MAX);
            steps.push(step);
            let strip = &mut cells[index / STRIP * STRIP * height..].as_chunks_mut::<STRIP>().0;
            for (row, cell) in strip.iter_mut().zip(column) {
                row[index % STRIP] = (cell / step + 0.5f32.copysign(*cell)) as i16;
            }
        }
        Self { steps, cells }
    }

    /// As [`Matrix::multiply`].
    pub fn multiply(&self, left: View, sums: &mut [f32]) {
        let (cells, steps, width) = (&self.cells, Some(&self.steps[..]), self.steps.len());
        multiply(left, Right { cells, steps, width, row_stride: STRIP, strip_stride: STRIP * left.shape[1] }, sums);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_form_of_the_product_agrees_with_the_definition() {
        let mut rng = fastrand::Rng::with_seed(1);
        for height in 0..30 {
            let [mut left, mut right, mut expected] =
                [(height, 7), (7, 64), (height, 64)].map(|(height, width)| Matrix::zeros(height, width));
            left.cells.iter_mut().chain(&mut right.cells).for_each(|cell| *cell = rng.i8(..).into());
            for (at, cell) in expected.cells.iter_mut().enumerate() {
                *cell = (0..7).map(|step| left.row(at / 64)[step] * right.row(step)[at % 64]).sum::<f32>() * 2.0;
            }
            let (mut sums, mut turned) = (Matrix::zeros(height, 64), Matrix::default());
            left.transpose_into(&mut turned);
            right.multiply(turned.view().transposed(), sums.cells_mut());
            right.transpose_into(&mut turned);
            Strips::from_columns(turned.cells(), 7).multiply(left.view(), sums.cells_mut());
            assert!(sums.cells.iter().zip(&expected.cells).all(|(sum, expected)| (sum - expected).abs() < 2.0));
        }
    }
}
