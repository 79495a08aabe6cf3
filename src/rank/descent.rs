//! Adam with a pull towards the starting weights, which is all that the small models here need.

use fastrand::Rng;

/// Enough steps for a few dozen weights to settle, however few rows there are.
const STEPS: usize = 600;
const RATE: f32 = 0.08;

/// Minimises the rows' summed loss plus `pull(i) / 2` times each weight's squared distance from `start`.
///
/// `add_slopes` adds one row's gradient. An infinite pull keeps a weight as it is.
pub fn fit<Row>(
    start: &[f32],
    pull: impl Fn(usize) -> f32,
    rows: &[Row],
    mut add_slopes: impl FnMut(&Row, &[f32], &mut [f32]),
) -> Vec<f32> {
    let mut weights = start.to_vec();
    if rows.is_empty() {
        return weights;
    }
    let free: Vec<(usize, f32)> =
        (0..start.len()).map(|i| (i, pull(i) / rows.len() as f32)).filter(|(_, pull)| pull.is_finite()).collect();
    let mut order: Vec<&Row> = rows.iter().collect();
    Rng::with_seed(3).shuffle(&mut order);
    let batch = (rows.len() / 40).clamp(16, 256).min(rows.len());
    let mut stream = order.iter().cycle();
    let (mut slopes, mut moments) = (vec![0.0; start.len()], vec![(0.0f32, 0.0f32); start.len()]);
    for step in 1..=STEPS {
        slopes.fill(0.0);
        stream.by_ref().take(batch).for_each(|row| add_slopes(row, &weights, &mut slopes));
        let warmth = (1.0 - 0.99f32.powi(step as i32)).sqrt() / (1.0 - 0.9f32.powi(step as i32));
        let rate = RATE * warmth * (1.0 - step as f32 / STEPS as f32).powi(2);
        for &(index, pull) in &free {
            let slope = slopes[index] / batch as f32 + pull * (weights[index] - start[index]);
            let (mean, square) = &mut moments[index];
            (*mean, *square) = (0.9 * *mean + 0.1 * slope, 0.99 * *square + 0.01 * slope * slope);
            weights[index] -= rate * *mean / (square.sqrt() + 1e-3);
        }
    }
    weights
}

/// A logistic regression over a fixed list of inputs.
#[derive(Clone, Debug, Default, serde::Serialize, serde::Deserialize)]
pub struct Logistic(pub Vec<f32>);

/// Inputs, the outcome, and how much the row counts.
pub type Observation<const N: usize> = ([f32; N], bool, f32);

impl Logistic {
    pub fn fit<const N: usize>(prior: [f32; N], pull: f32, rows: &[Observation<N>]) -> Self {
        Self(fit(
            &prior,
            |_| pull,
            rows,
            |(inputs, outcome, weight), weights, slopes| {
                let error = weight * (probability(weights, inputs) - f32::from(*outcome));
                slopes.iter_mut().zip(inputs).for_each(|(slope, input)| *slope += error * input);
            },
        ))
    }

    pub fn probability(&self, inputs: &[f32]) -> f32 {
        probability(&self.0, inputs)
    }
}

fn probability(weights: &[f32], inputs: &[f32]) -> f32 {
    crate::numeric::sigmoid(weights.iter().zip(inputs).map(|(weight, input)| weight * input).sum())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn logistic_regression_recovers_the_odds_that_made_its_data() {
        let mut rng = Rng::with_seed(1);
        let mut draw = || {
            let inputs = [1.0, 4.0 * rng.f32() - 2.0];
            (inputs, rng.f32() < probability(&[-1.0, 2.0], &inputs), 1.0)
        };
        let rows: Vec<_> = (0..20_000).map(|_| draw()).collect();
        let Logistic(weights) = Logistic::fit([0.0; 2], 0.1, &rows);
        assert!((weights[0] + 1.0).abs() < 0.1 && (weights[1] - 2.0).abs() < 0.1, "{weights:?}");
    }
}
