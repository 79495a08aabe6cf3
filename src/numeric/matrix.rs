//! Dense matrices and their product, tuned for the few rows that a sentence has.

use std::cell::RefCell;
use std::ops::Range;

use pulp::{Simd, WithSimd};
use serde::{Deserialize, Serialize};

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
        for row in 0..height {
            target.cells[row..].iter_mut().step_by(height).zip(self.row(row)).for_each(|(to, from)| *to = *from);
        }
    }

    /// Adds `left` times this matrix to `sums`, which has a row of this width for each row of `left`.
    pub fn multiply(&self, left: View, sums: &mut [f32]) {
        let right = Right { cells: &self.cells, width: self.width, row_stride: self.width, strip_stride: STRIP };
        multiply(left, right, sums);
    }
}

/// The left side of a product.
#[derive(Clone, Copy)]
pub struct View<'a> {
    cells: &'a [f32],
    shape: [usize; 2],
    strides: [usize; 2],
}

impl View<'_> {
    pub fn transposed(self) -> Self {
        Self { shape: [self.shape[1], self.shape[0]], strides: [self.strides[1], self.strides[0]], ..self }
    }
}

/// A matrix that is stored in the order in which a product reads it, which matters once it outgrows the caches.
#[derive(Clone, Debug)]
pub struct Strips {
    width: usize,
    cells: Vec<f32>,
}

impl Strips {
    /// `columns` holds one column after the other.
    pub fn from_columns(columns: &[f32], height: usize) -> Self {
        let mut cells = Vec::with_capacity(columns.len());
        for strip in columns.chunks_exact(STRIP * height) {
            (0..height).for_each(|row| cells.extend((0..STRIP).map(|column| strip[column * height + row])));
        }
        Self { width: columns.len() / height, cells }
    }

    /// As [`Matrix::multiply`].
    pub fn multiply(&self, left: View, sums: &mut [f32]) {
        let strip_stride = STRIP * left.shape[1];
        multiply(left, Right { cells: &self.cells, width: self.width, row_stride: STRIP, strip_stride }, sums);
    }
}

#[derive(Clone, Copy)]
struct Right<'a> {
    cells: &'a [f32],
    width: usize,
    row_stride: usize,
    strip_stride: usize,
}

struct Product<'a> {
    left: View<'a>,
    right: Right<'a>,
    sums: &'a mut [f32],
    tiles: &'a mut Vec<f32>,
}

fn multiply(left: View, right: Right, sums: &mut [f32]) {
    thread_local!(static TILES: RefCell<Vec<f32>> = const { RefCell::new(Vec::new()) });
    debug_assert!(right.width.is_multiple_of(STRIP) && right.cells.len() == left.shape[1] * right.width);
    if !left.shape.contains(&0) {
        TILES.with_borrow_mut(|tiles| pulp::Arch::new().dispatch(Product { left, right, sums, tiles }));
    }
}

impl WithSimd for Product<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let Self { left, right, sums, tiles } = self;
        let [height, depth] = left.shape;
        // A tile's sums stay in registers, two for each row.
        let count = height.div_ceil(if S::REGISTER_COUNT >= 32 { 12 } else { 6 });
        let bounds = |tile: usize| tile * height / count..(tile + 1) * height / count;
        tiles.resize(tiles.len().max(height * depth), 0.0);
        for rows in (0..count).map(bounds) {
            let tile = &mut tiles[rows.start * depth..rows.end * depth];
            for (step, cells) in tile.chunks_exact_mut(rows.len()).enumerate() {
                let source = &left.cells[rows.start * left.strides[0] + step * left.strides[1]..];
                cells.iter_mut().enumerate().for_each(|(row, cell)| *cell = source[row * left.strides[0]]);
            }
        }
        for column in (0..right.width).step_by(2 * S::F32_LANES) {
            let strip = Right { cells: &right.cells[column / STRIP * right.strip_stride + column % STRIP..], ..right };
            for rows in (0..count).map(bounds) {
                let tile = &tiles[rows.start * depth..rows.end * depth];
                let sums = &mut sums[rows.start * right.width + column..];
                macro_rules! by_height {
                    ($($height:literal)*) => {
                        match rows.len() {
                            $($height => add_tile::<S, $height>(simd, tile, strip, sums),)*
                            _ => add_tile::<S, 12>(simd, tile, strip, sums),
                        }
                    };
                }
                by_height!(1 2 3 4 5 6 7 8 9 10 11);
            }
        }
    }
}

#[inline(always)]
fn add_tile<S: Simd, const HEIGHT: usize>(simd: S, tile: &[f32], strip: Right, sums: &mut [f32]) {
    let mut totals = [[simd.splat_f32s(0.0); 2]; HEIGHT];
    for (step, factors) in tile.as_chunks::<HEIGHT>().0.iter().enumerate() {
        let weights = S::as_simd_f32s(&strip.cells[step * strip.row_stride..][..2 * S::F32_LANES]).0;
        for row in 0..HEIGHT {
            let factor = simd.splat_f32s(factors[row]);
            totals[row][0] = simd.mul_add_e_f32s(factor, weights[0], totals[row][0]);
            totals[row][1] = simd.mul_add_e_f32s(factor, weights[1], totals[row][1]);
        }
    }
    for (row, totals) in totals.into_iter().enumerate() {
        let sums = S::as_mut_simd_f32s(&mut sums[row * strip.width..][..2 * S::F32_LANES]).0;
        sums[0] = simd.add_f32s(sums[0], totals[0]);
        sums[1] = simd.add_f32s(sums[1], totals[1]);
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
            assert_eq!(sums, expected);
        }
    }
}
