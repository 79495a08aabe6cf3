//! The rerankers' losses over one sentence's hypotheses, with their slopes by each score.

use crate::numeric::{log_sum_exp, sigmoid};

/// How a hypothesis compares with the right answer.
#[derive(Clone, Copy, Debug)]
pub struct Verdict {
    /// Zero if it is right.
    pub semer: f32,
    /// The share of its slots that no catalog has.
    pub unmatched: f32,
}

/// The weights of Wang's three terms.
#[derive(Clone, Copy, Debug)]
pub struct Terms {
    pub semer: f32,
    pub cross_entropy: f32,
    pub no_match: f32,
}

impl Terms {
    pub const WANG: Self = Self { semer: 0.01, cross_entropy: 0.9, no_match: 0.1 };
    pub const WITHOUT_NO_MATCH: Self = Self { no_match: 0.0, ..Self::WANG };
}

fn softplus(x: f32) -> f32 {
    x.max(0.0) + (-x.abs()).exp().ln_1p()
}

/// Wang's loss over one domain's hypotheses. Adds to `slopes`.
pub fn wang(scores: &[f32], verdicts: &[Verdict], terms: Terms, slopes: &mut [f32]) -> f32 {
    let total = log_sum_exp(scores.iter().copied());
    let cost = |score: f32, verdict: &Verdict| {
        terms.semer * verdict.semer + terms.cross_entropy * softplus(if verdict.semer == 0.0 { -score } else { score })
    };
    let expected: f32 =
        scores.iter().zip(verdicts).map(|(&score, verdict)| (score - total).exp() * cost(score, verdict)).sum();
    for ((&score, verdict), slope) in scores.iter().zip(verdicts).zip(slopes.iter_mut()) {
        let error = sigmoid(score) - f32::from(verdict.semer == 0.0);
        *slope += (score - total).exp() * (cost(score, verdict) - expected + terms.cross_entropy * error);
    }
    let Some(best) = (0..scores.len()).max_by(|&a, &b| scores[a].total_cmp(&scores[b])) else { return 0.0 };
    let penalty = terms.no_match * verdicts[best].unmatched;
    slopes[best] += penalty * sigmoid(scores[best]);
    expected + penalty * softplus(scores[best])
}

/// The negative log-probability of the right hypotheses, where "none of these" competes with a score of zero.
pub fn listwise(scores: &[f32], verdicts: &[Verdict], slopes: &mut [f32]) -> f32 {
    let all = log_sum_exp(scores.iter().copied().chain([0.0]));
    let right = scores.iter().zip(verdicts).filter(|(_, verdict)| verdict.semer == 0.0).map(|(&score, _)| score);
    let right = if right.clone().next().is_some() { log_sum_exp(right) } else { 0.0 };
    for ((&score, verdict), slope) in scores.iter().zip(verdicts).zip(slopes) {
        *slope += (score - all).exp() - if verdict.semer == 0.0 { (score - right).exp() } else { 0.0 };
    }
    all - right
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn wangs_loss_matches_a_case_worked_by_hand() {
        // p = (½, ½) and r = (½, ½): S = ¼, C = ln 2, N = ½ ln 2.
        let verdicts = [Verdict { semer: 0.0, unmatched: 0.5 }, Verdict { semer: 0.5, unmatched: 0.5 }];
        let loss = wang(&[0.0, 0.0], &verdicts, Terms::WANG, &mut [0.0; 2]);
        assert!((loss - (0.0025 + 0.95 * 2f32.ln())).abs() < 1e-6);
    }

    proptest! {
        #![proptest_config(crate::testing::seeded(200))]

        #[test]
        fn slopes_match_finite_differences(rows in prop::collection::vec((-40..40i32, 0..3u8, 0..3u8), 1..6), term in 0..4usize) {
            // Scores are kept apart, because the best hypothesis changes where two meet.
            let scores: Vec<f32> = rows.iter().enumerate().map(|(i, row)| row.0 as f32 / 8.0 + i as f32 / 48.0).collect();
            let verdicts: Vec<_> = rows.iter().map(|row| Verdict { semer: f32::from(row.1) / 2.0, unmatched: f32::from(row.2) / 2.0 }).collect();
            let only = |index: usize| f32::from(term == index);
            let terms = Terms { semer: only(0), cross_entropy: only(1), no_match: only(2) };
            let loss = |scores: &[f32], slopes: &mut [f32]| match term {
                3 => listwise(scores, &verdicts, slopes),
                _ => wang(scores, &verdicts, terms, slopes),
            };
            let mut slopes = vec![0.0; scores.len()];
            loss(&scores, &mut slopes);
            for (index, slope) in slopes.iter().enumerate() {
                let at = |step: f32| {
                    let mut moved = scores.clone();
                    moved[index] += step;
                    loss(&moved, &mut [0.0; 6])
                };
                prop_assert!(((at(0.01) - at(-0.01)) / 0.02 - slope).abs() < 2e-3);
            }
        }
    }
}
