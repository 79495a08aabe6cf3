//! Weights in training. A common feature has a weight in every column, a rare one only in those that it was seen with.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::numeric::{Rows, RowsBuilder, lanes};

/// Damps the first steps of a weight whose gradients are tiny.
const DAMPING: f32 = 0.1;

/// Collects features, and the columns that each was seen with.
#[derive(Default)]
pub struct Census {
    ids: FxHashMap<u64, u32>,
    features: Vec<Counted>,
}

struct Counted {
    feature: u64,
    seen: u32,
    columns: SmallVec<[u16; 8]>,
}

impl Census {
    /// Returns the feature's row.
    #[inline]
    pub fn note(&mut self, feature: u64, columns: &[u16]) -> u32 {
        let id = *self.ids.entry(feature).or_insert_with(|| {
            self.features.push(Counted { feature, seen: 0, columns: SmallVec::new() });
            self.features.len() as u32 - 1
        });
        let counted = &mut self.features[id as usize];
        counted.seen += 1;
        for column in columns {
            if !counted.columns.contains(column) {
                counted.columns.push(*column);
            }
        }
        id
    }

    /// Features seen at least `common` times get all `width` columns.
    pub fn into_weights(self, width: usize, common: u32) -> Weights {
        let mut weights = Weights { width, damping: DAMPING, ..Weights::default() };
        for counted in self.features {
            let dense = counted.seen >= common;
            let length = if dense { width } else { counted.columns.len() };
            weights.rows.push(Place {
                cells: weights.cells.len() as u32,
                columns: weights.columns.len() as u32,
                length: length as u16,
                dense,
            });
            weights.cells.resize(weights.cells.len() + length, 0.0);
            weights.cells.resize(weights.cells.len() + length, weights.damping);
            weights.columns.extend(counted.columns.into_iter().filter(|_| !dense));
            weights.features.push((counted.feature, counted.seen));
        }
        weights
    }
}

#[derive(Clone, Copy)]
struct Place {
    cells: u32,
    columns: u32,
    length: u16,
    dense: bool,
}

#[derive(Default)]
pub struct Weights {
    width: usize,
    damping: f32,
    rows: Vec<Place>,
    features: Vec<(u64, u32)>,
    /// For each row its weights, then the sums of their squared gradients.
    cells: Vec<f32>,
    columns: Vec<u16>,
}

impl Weights {
    #[inline(always)]
    pub fn add(&self, row: u32, scale: f32, sums: &mut [f32]) {
        let place = self.rows[row as usize];
        let weights = &self.cells[place.cells as usize..][..place.length.into()];
        if place.dense {
            return lanes::add_scaled(sums, weights, scale);
        }
        for (weight, &column) in weights.iter().zip(&self.columns[place.columns as usize..]) {
            sums[usize::from(column)] += scale * weight;
        }
    }

    #[inline(always)]
    pub fn descend(&mut self, row: u32, gradient: &[f32], rate: f32) {
        let place = self.rows[row as usize];
        let length = usize::from(place.length);
        let (weights, squares) = self.cells[place.cells as usize..][..2 * length].split_at_mut(length);
        if place.dense {
            lanes::zip(squares, gradient, |squares, slope| squares + slope * slope);
            return lanes::zip2(weights, gradient, squares, |weight, slope, squares| {
                stepped(weight, slope, squares, rate)
            });
        }
        for ((weight, squares), &column) in weights.iter_mut().zip(squares).zip(&self.columns[place.columns as usize..])
        {
            let slope = gradient[usize::from(column)];
            *squares += slope * slope;
            *weight = stepped(*weight, slope, *squares, rate);
        }
    }

    /// Drops the weights that are smaller than `least`.
    pub fn freeze(&self, scale: f32, least: f32) -> Rows {
        let mut order: Vec<_> = self.features.iter().zip(&self.rows).collect();
        order.sort_by_key(|((_, seen), _)| std::cmp::Reverse(*seen));
        let mut builder = RowsBuilder::new(self.width);
        for (&(feature, _), place) in order {
            let column =
                |index: usize| if place.dense { index } else { self.columns[place.columns as usize + index].into() };
            let weights = self.cells[place.cells as usize..][..place.length.into()].iter().enumerate();
            builder.push(feature, weights.map(|(index, weight)| (column(index), weight * scale)), least);
        }
        builder.finish()
    }
}

/// Weights that stand alone, in no row.
#[derive(Clone, Default)]
pub struct Scalars {
    ids: FxHashMap<u64, u32>,
    cells: Vec<(f32, f32)>,
}

impl Scalars {
    /// The place of a feature's weight, which is `initial` if the feature is new.
    pub fn place(&mut self, feature: u64, initial: f32) -> u32 {
        *self.ids.entry(feature).or_insert_with(|| {
            self.cells.push((initial, DAMPING));
            self.cells.len() as u32 - 1
        })
    }

    #[inline(always)]
    pub fn sum(&self, places: &[u32]) -> f32 {
        places.iter().map(|&place| self.cells[place as usize].0).sum()
    }

    #[inline(always)]
    pub fn descend(&mut self, places: &[u32], slope: f32, rate: f32) {
        for &place in places {
            let (weight, squares) = &mut self.cells[place as usize];
            *squares += slope * slope;
            *weight = stepped(*weight, slope, *squares, rate);
        }
    }

    /// Moves halfway to the weights of another with the same features.
    pub fn average(&mut self, other: &Self) {
        self.cells.iter_mut().zip(&other.cells).for_each(|((weight, _), (other, _))| *weight = weight.midpoint(*other));
    }

    pub fn freeze(&self) -> FxHashMap<u64, f32> {
        self.ids.iter().map(|(&feature, &place)| (feature, self.cells[place as usize].0)).collect()
    }
}

#[inline(always)]
fn stepped(weight: f32, slope: f32, squares: f32, rate: f32) -> f32 {
    weight - rate * slope / squares.sqrt()
}
