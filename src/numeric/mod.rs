//! Arithmetic and storage that the statistical parts share.

pub mod lanes;
pub mod matrix;
pub mod pod;
mod product;
mod rows;

pub use rows::{Row, Rows, RowsBuilder};

/// Joins two hashes or small numbers into a feature. The order matters.
#[inline(always)]
pub const fn mix(first: u64, second: u64) -> u64 {
    let product = (first ^ 0x9e37_79b9_7f4a_7c15) as u128 * (second ^ 0xd6e8_feb8_6659_fd93) as u128;
    (product >> 64) as u64 ^ product as u64
}

pub fn sigmoid(x: f32) -> f32 {
    1.0 / (1.0 + (-x).exp())
}

/// The reverse of [`sigmoid`], kept finite.
pub fn logit(probability: f32) -> f32 {
    let probability = probability.clamp(1e-5, 1.0 - 1e-4);
    (probability / (1.0 - probability)).ln()
}

pub fn log_sum_exp(values: impl Iterator<Item = f32> + Clone) -> f32 {
    let peak = values.clone().fold(f32::MIN, f32::max);
    peak + values.map(|value| (value - peak).exp()).sum::<f32>().ln()
}
