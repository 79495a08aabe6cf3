//! Loops over slices whose length is a multiple of [`LANES`], shaped so that they compile to vector instructions.
//!
//! Sums are taken in a fixed order, so every instruction set gives the same bits.

pub const LANES: usize = 8;

/// Written out, because `array::from_fn` is not always inlined, and then loses the wider instructions.
macro_rules! each_lane {
    ($lane:ident => $value:expr) => { each_lane!($lane => $value; 0 1 2 3 4 5 6 7) };
    ($lane:ident => $value:expr; $($index:literal)*) => { [$({ let $lane = $index; $value }),*] };
}

pub const fn padded(length: usize) -> usize {
    length.next_multiple_of(LANES)
}

/// Runs `work` with the widest vector instructions that this processor has. Only inlined code gains.
#[inline(always)]
pub fn vectorised<R>(work: impl FnOnce() -> R) -> R {
    pulp::Arch::new().dispatch(work)
}

#[inline(always)]
pub fn map(target: &mut [f32], f: impl Fn(f32) -> f32) {
    for target in target.as_chunks_mut().0 {
        let before: [f32; LANES] = *target;
        *target = each_lane!(i => f(before[i]));
    }
}

#[inline(always)]
pub fn zip<A: Copy>(target: &mut [f32], a: &[A], f: impl Fn(f32, A) -> f32) {
    let (target, a) = (target.as_chunks_mut::<LANES>().0, a.as_chunks::<LANES>().0);
    for chunk in 0..target.len().min(a.len()) {
        let (before, a) = (target[chunk], a[chunk]);
        target[chunk] = each_lane!(i => f(before[i], a[i]));
    }
}

#[inline(always)]
pub fn zip2(target: &mut [f32], a: &[f32], b: &[f32], f: impl Fn(f32, f32, f32) -> f32) {
    let (target, a, b) = (target.as_chunks_mut::<LANES>().0, a.as_chunks::<LANES>().0, b.as_chunks::<LANES>().0);
    for chunk in 0..target.len().min(a.len()).min(b.len()) {
        let (before, a, b) = (target[chunk], a[chunk], b[chunk]);
        target[chunk] = each_lane!(i => f(before[i], a[i], b[i]));
    }
}

#[inline(always)]
pub fn add(target: &mut [f32], source: &[f32]) {
    zip(target, source, |sum, value| sum + value);
}

#[inline(always)]
pub fn add_scaled(target: &mut [f32], source: &[f32], scale: f32) {
    zip(target, source, |sum, value| sum + scale * value);
}

/// Combines the products of two slices with `join`, starting from zero.
#[inline(always)]
pub fn fold_products(a: &[f32], b: &[f32], join: impl Fn(f32, f32) -> f32 + Copy) -> f32 {
    let (mut lanes, a, b) = ([0.0; LANES], a.as_chunks::<LANES>().0, b.as_chunks::<LANES>().0);
    for chunk in 0..a.len().min(b.len()) {
        lanes = each_lane!(i => join(lanes[i], a[chunk][i] * b[chunk][i]));
    }
    let half = [join(lanes[0], lanes[4]), join(lanes[1], lanes[5]), join(lanes[2], lanes[6]), join(lanes[3], lanes[7])];
    join(join(half[0], half[2]), join(half[1], half[3]))
}

#[inline(always)]
pub fn dot(a: &[f32], b: &[f32]) -> f32 {
    fold_products(a, b, |sum, product| sum + product)
}

/// Scales a vector to length one, unless it is zero.
#[inline(always)]
pub fn normalise(vector: &mut [f32]) {
    let factor = dot(vector, vector).max(1e-20).sqrt().recip();
    map(vector, |value| value * factor);
}

/// `f32::max` without its care for NaN, which costs three instructions.
#[inline(always)]
pub fn larger(a: f32, b: f32) -> f32 {
    if a > b { a } else { b }
}

/// e^x to five digits, with `x` held to ±20 so that a few factors can be multiplied without overflow.
#[inline(always)]
pub fn bounded_exp(x: f32) -> f32 {
    // Adding 1.5·2²³ rounds to an integer and leaves that integer in the low bits.
    const ROUND: f32 = 12_582_912.0;
    let power = -larger(-larger(x, -20.0), -20.0) * std::f32::consts::LOG2_E;
    let shifted = power + ROUND;
    let r = (power - (shifted - ROUND)) * std::f32::consts::LN_2;
    let series = 1.0 + r * (1.0 + r * (0.5 + r * (1.0 / 6.0 + r * (1.0 / 24.0 + r * (1.0 / 120.0)))));
    f32::from_bits(series.to_bits().wrapping_add(shifted.to_bits() << 23))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_quick_exponential_is_close_to_the_real_one() {
        for x in (-200..=200).map(|tenths| tenths as f32 / 10.0) {
            assert!((bounded_exp(x) / x.exp() - 1.0).abs() < 2e-5, "{x}");
        }
        assert_eq!(bounded_exp(1e9), bounded_exp(20.0));
    }
}
