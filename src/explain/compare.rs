//! One hypothesis against another.

use crate::frame::{Hypothesis, Why};

/// Smaller differences are rounding.
const NEGLIGIBLE: f32 = 1e-4;

/// What puts `winner` ahead of `other`, largest first; a negative amount speaks for `other`.
/// The amounts add up to the difference between their calibrated scores.
pub fn compare(winner: &Hypothesis, other: &Hypothesis) -> Vec<Why> {
    let calibration = |hypothesis: &Hypothesis| hypothesis.calibrated - hypothesis.score;
    let mut differences = differences(&winner.why.parts, &other.why.parts);
    differences.push(Why::leaf("calibration", calibration(winner) - calibration(other)));
    largest_first(differences)
}

fn differences(ours: &[Why], theirs: &[Why]) -> Vec<Why> {
    let mut labels: indexmap::IndexSet<&str> = ours.iter().map(|part| part.label.as_str()).collect();
    labels.extend(theirs.iter().map(|part| part.label.as_str()));
    let difference = |label: &str| {
        let (ours, theirs) = (merged(ours, label), merged(theirs, label));
        let amount = ours.amount - theirs.amount;
        let mut parts = differences(&ours.parts, &theirs.parts);
        if !parts.is_empty() {
            // One side may not unfold.
            parts.push(Why::leaf("the rest", amount - parts.iter().map(|part| part.amount).sum::<f32>()));
        }
        Why { label: label.to_owned(), amount, parts: largest_first(parts) }
    };
    labels.into_iter().map(difference).collect()
}

/// A label may occur twice, as a word may.
fn merged(parts: &[Why], label: &str) -> Why {
    let alike = parts.iter().filter(|part| part.label == label);
    let amount = alike.clone().map(|part| part.amount).sum();
    Why { label: String::new(), amount, parts: alike.flat_map(|part| part.parts.clone()).collect() }
}

fn largest_first(mut parts: Vec<Why>) -> Vec<Why> {
    parts.retain(|part| part.amount.abs() >= NEGLIGIBLE);
    parts.sort_by(|a, b| b.amount.abs().total_cmp(&a.amount.abs()));
    parts
}

#[cfg(test)]
mod tests {
    use super::*;

    fn hypothesis(parts: Vec<Why>, calibration: f32) -> Hypothesis {
        let why = Why::sum("score", parts);
        Hypothesis { score: why.amount, calibrated: why.amount + calibration, why, ..Hypothesis::default() }
    }

    #[test]
    fn differences_come_largest_first_and_add_up_to_the_lead() {
        let song = |listed| Why::sum("song", vec![Why::leaf("listed", listed), Why::leaf("popularity", 0.25)]);
        let winner = hypothesis(vec![Why::leaf("base", 2.0), song(1.0), Why::leaf("pattern", 3.0)], 0.5);
        let other = hypothesis(vec![Why::leaf("base", 2.0), song(3.0)], 0.0);
        let expected = [
            Why::leaf("pattern", 3.0),
            Why::sum("song", vec![Why::leaf("listed", -2.0)]),
            Why::leaf("calibration", 0.5),
        ];
        assert_eq!(compare(&winner, &other), expected);
    }
}
