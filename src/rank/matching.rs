//! Maps a domain's scores back to the distribution that they had before it gained catalogs.

use serde::{Deserialize, Serialize};

/// With fewer scores than this, their distribution is mostly chance.
const FEWEST_SCORES: usize = 30;
const MOST_SCORES: usize = 2000;

/// A strictly increasing map.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub enum Matching {
    #[default]
    Identity,
    YeoJohnson {
        from: Gaussianised,
        to: Gaussianised,
    },
    /// Wang's comparison: a small network with positive weights, as a sum of ramps.
    Regression {
        offset: f32,
        ramps: Vec<(f32, f32)>,
    },
}

/// A Yeo-Johnson transform, with the mean and deviation of its results.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Gaussianised {
    lambda: f64,
    mean: f64,
    deviation: f64,
}

impl Matching {
    /// Each pair is one hypothesis's score with entity resolution and without.
    pub fn yeo_johnson(pairs: &[(f32, f32)]) -> Self {
        let sample = |side: fn(&(f32, f32)) -> f32| -> Vec<f64> {
            pairs.iter().step_by(pairs.len().div_ceil(MOST_SCORES).max(1)).map(|pair| side(pair).into()).collect()
        };
        match (Gaussianised::fit(&sample(|pair| pair.0)), Gaussianised::fit(&sample(|pair| pair.1))) {
            (Some(from), Some(to)) => Self::YeoJohnson { from, to },
            _ => Self::Identity,
        }
    }

    pub fn regression(pairs: &[(f32, f32)]) -> Self {
        const KNEES: [f32; 7] = [-9.0, -6.0, -3.0, 0.0, 3.0, 6.0, 9.0];
        if pairs.len() < FEWEST_SCORES {
            return Self::Identity;
        }
        let mut start = [0.0; KNEES.len() + 1];
        start[1..].fill(0.5);
        let weights = super::descent::fit(
            &start,
            |_| 0.01,
            pairs,
            |&(score, target), weights, slopes| {
                let units = KNEES.iter().zip(&weights[1..]).map(|(&knee, weight)| weight.exp() * ramp(score, knee));
                let error = weights[0] + units.clone().sum::<f32>() - target;
                slopes[0] += error;
                slopes[1..].iter_mut().zip(units).for_each(|(slope, unit)| *slope += error * unit);
            },
        );
        Self::Regression {
            offset: weights[0],
            ramps: KNEES.into_iter().zip(weights[1..].iter().map(|weight| weight.exp())).collect(),
        }
    }

    pub fn apply(&self, score: f32) -> f32 {
        match self {
            Self::Identity => score,
            Self::YeoJohnson { from, to } => {
                let standard = (transform(score.into(), from.lambda) - from.mean) / from.deviation;
                invert(standard * to.deviation + to.mean, to.lambda) as f32
            }
            Self::Regression { offset, ramps } => {
                offset + ramps.iter().map(|&(knee, height)| height * ramp(score, knee)).sum::<f32>()
            }
        }
    }

    /// The score that [`Self::apply`] maps to `calibrated`.
    pub fn undo(&self, calibrated: f32) -> f32 {
        let (mut low, mut high) = (-1e3f32, 1e3f32);
        for _ in 0..if matches!(self, Self::Identity) { return calibrated } else { 26 } {
            let middle = low.midpoint(high);
            *(if self.apply(middle) < calibrated { &mut low } else { &mut high }) = middle;
        }
        low
    }
}

/// A sigmoid that never flattens out.
fn ramp(score: f32, knee: f32) -> f32 {
    ((score - knee) / 2.0).asinh()
}

impl Gaussianised {
    /// Maximum likelihood by golden-section search. Only with λ in 0..=2 is the inverse defined everywhere.
    fn fit(scores: &[f64]) -> Option<Self> {
        if scores.len() < FEWEST_SCORES {
            return None;
        }
        let count = scores.len() as f64;
        let stretch: f64 = scores.iter().map(|score| score.signum() * score.abs().ln_1p()).sum();
        let at = |lambda: f64| {
            let transformed: Vec<f64> = scores.iter().map(|&score| transform(score, lambda)).collect();
            let mean = transformed.iter().sum::<f64>() / count;
            let deviation = (transformed.iter().map(|value| (value - mean).powi(2)).sum::<f64>() / count).sqrt();
            Self { lambda, mean, deviation }
        };
        let likelihood = |fitted: Self| (fitted.lambda - 1.0) * stretch - count * fitted.deviation.ln();
        let (mut low, mut high) = (0.0, 2.0);
        while high - low > 0.005 {
            let step = 0.382 * (high - low);
            if likelihood(at(low + step)) < likelihood(at(high - step)) { low += step } else { high -= step }
        }
        Some(at(f64::midpoint(low, high))).filter(|fitted| fitted.deviation > 1e-3)
    }
}

fn transform(x: f64, lambda: f64) -> f64 {
    let power = if x < 0.0 { 2.0 - lambda } else { lambda };
    let log = x.abs().ln_1p();
    (if power < 1e-9 { log } else { (power * log).exp_m1() / power }).copysign(x)
}

fn invert(y: f64, lambda: f64) -> f64 {
    let power = if y < 0.0 { 2.0 - lambda } else { lambda };
    let log = if power < 1e-9 { y.abs() } else { (power * y.abs()).ln_1p() / power };
    log.min(80.0).exp_m1().copysign(y)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn the_transform_has_the_published_form_and_limits() {
        assert!((transform(3.0, 0.5) - 2.0).abs() < 1e-12);
        assert!((transform(-3.0, 1.5) + 2.0).abs() < 1e-12);
        assert!((transform(3.0, 0.0) - 4f64.ln()).abs() < 1e-12);
        assert!((transform(-3.0, 2.0) + 4f64.ln()).abs() < 1e-12);
    }

    #[test]
    fn stretched_scores_are_brought_back() {
        let mut rng = fastrand::Rng::with_seed(1);
        let baseline = (0..2000).map(|_| (0..12).map(|_| f64::from(rng.f32())).sum::<f64>() - 6.0);
        let pairs: Vec<_> = baseline.map(|score| (invert(3.0 * score + 1.0, 0.7) as f32, score as f32)).collect();
        for matching in [Matching::yeo_johnson(&pairs), Matching::regression(&pairs)] {
            let error =
                pairs.iter().map(|&(score, target)| (matching.apply(score) - target).abs()).sum::<f32>() / 2000.0;
            assert!(error < 0.15, "{matching:?}: {error}");
        }
    }

    proptest! {
        #![proptest_config(crate::testing::seeded(48))]

        #[test]
        fn matching_keeps_the_order_of_any_scores(pairs in prop::collection::vec((-9f32..9.0, -9f32..9.0), 0..80), score in -60f32..60.0) {
            let matching = Matching::yeo_johnson(&pairs);
            prop_assert!(matching.apply(score) < matching.apply(score + 0.5));
            prop_assert!((matching.undo(matching.apply(score)) - score).abs() < 0.01);
        }
    }
}
