//! The product of two matrices, tuned for the few rows that a sentence has.

use std::cell::RefCell;

use pulp::{Simd, WithSimd};

use super::matrix::{STRIP, View};

#[derive(Clone, Copy)]
pub struct Right<'a, T> {
    pub cells: &'a [T],
    /// For each column, what its cells are multiplied by.
    pub steps: Option<&'a [f32]>,
    pub width: usize,
    pub row_stride: usize,
    pub strip_stride: usize,
}

struct Product<'a, T> {
    left: View<'a>,
    right: Right<'a, T>,
    sums: &'a mut [f32],
    tiles: &'a mut Vec<f32>,
}

pub fn multiply<T: Copy + Into<f32>>(left: View, right: Right<T>, sums: &mut [f32]) {
    thread_local!(static TILES: RefCell<Vec<f32>> = const { RefCell::new(Vec::new()) });
    if !left.shape.contains(&0) {
        debug_assert!(right.width.is_multiple_of(STRIP) && right.cells.len() == left.shape[1] * right.width);
        TILES.with_borrow_mut(|tiles| pulp::Arch::new().dispatch(Product { left, right, sums, tiles }));
    }
}

/// Evaluates `$work` with `$constant` equal to a tile's height.
macro_rules! with_constant {
    ($constant:ident = $height:expr, $work:expr) => {
        with_constant!($constant = $height, $work; 1 2 3 4 5 6 7 8 9 10 11 12)
    };
    ($constant:ident = $height:expr, $work:expr; $($value:literal)*) => {
        match $height {
            $($value => { const $constant: usize = $value; $work })*
            _ => unreachable!(),
        }
    };
}

impl<T: Copy + Into<f32>> WithSimd for Product<'_, T> {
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
            with_constant!(HEIGHT = rows.len(), fill_tile::<HEIGHT>(left, rows.start, tile));
        }
        for column in (0..right.width).step_by(2 * S::F32_LANES) {
            let cells = &right.cells[column / STRIP * right.strip_stride + column % STRIP..];
            let strip = Right { cells, steps: right.steps.map(|steps| &steps[column..]), ..right };
            for rows in (0..count).map(bounds) {
                let tile = &tiles[rows.start * depth..rows.end * depth];
                let sums = &mut sums[rows.start * right.width + column..];
                with_constant!(HEIGHT = rows.len(), add_tile::<S, T, HEIGHT>(simd, tile, strip, sums));
            }
        }
    }
}

/// Copies some rows of the left side, column by column.
fn fill_tile<const HEIGHT: usize>(left: View, first: usize, tile: &mut [f32]) {
    let (columns, [row_stride, column_stride]) = (tile.as_chunks_mut::<HEIGHT>().0, left.strides);
    if row_stride == 1 {
        for (column, cells) in columns.iter_mut().enumerate() {
            cells.copy_from_slice(&left.cells[column * column_stride + first..][..HEIGHT]);
        }
    } else {
        let rows: [_; HEIGHT] = std::array::from_fn(|row| &left.cells[(first + row) * row_stride..][..columns.len()]);
        columns
            .iter_mut()
            .enumerate()
            .for_each(|(column, cells)| *cells = std::array::from_fn(|row| rows[row][column]));
    }
}

#[inline(always)]
fn add_tile<S: Simd, T: Copy + Into<f32>, const HEIGHT: usize>(
    simd: S,
    tile: &[f32],
    strip: Right<T>,
    sums: &mut [f32],
) {
    let zeros = [simd.splat_f32s(0.0); 2];
    let mut totals = [zeros; HEIGHT];
    for (step, factors) in tile.as_chunks::<HEIGHT>().0.iter().enumerate() {
        let (mut weights, stored) = (zeros, &strip.cells[step * strip.row_stride..][..2 * S::F32_LANES]);
        for (weight, stored) in bytemuck::cast_slice_mut::<_, f32>(&mut weights).iter_mut().zip(stored) {
            *weight = (*stored).into();
        }
        for row in 0..HEIGHT {
            let factor = simd.splat_f32s(factors[row]);
            totals[row][0] = simd.mul_add_e_f32s(factor, weights[0], totals[row][0]);
            totals[row][1] = simd.mul_add_e_f32s(factor, weights[1], totals[row][1]);
        }
    }
    let ones = [simd.splat_f32s(1.0); 2];
    let steps = strip.steps.map_or(&ones[..], |steps| S::as_simd_f32s(steps).0);
    for (row, totals) in totals.into_iter().enumerate() {
        let sums = S::as_mut_simd_f32s(&mut sums[row * strip.width..][..2 * S::F32_LANES]).0;
        sums[0] = simd.mul_add_e_f32s(steps[0], totals[0], sums[0]);
        sums[1] = simd.mul_add_e_f32s(steps[1], totals[1], sums[1]);
    }
}
