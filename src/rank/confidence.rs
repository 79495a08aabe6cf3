//! Turns the ranked scores of all domains into probabilities: that the sentence is in scope, and that the winner is right.

use serde::{Deserialize, Serialize};

use super::descent::{Logistic, Observation};
use crate::numeric::logit;

/// The threshold for refusing lies between these, where it costs one right answer in so many.
const MOST_DOUBT: (f32, f32) = (1.5, 12.0);
const RIGHT_FOR_EACH_REFUSED: usize = 400;
/// The threshold where there are too few examples to set it by, and no patterns to hold a guess to.
const MOST_DOUBT_OF_FEW: f32 = 0.45;
/// How many sentences' worth of evidence the starting weights count for.
const RIGHTNESS_PULL: f32 = 10.0;
const SCOPE_PULL: f32 = 1.0;

/// What is known of a sentence and its best hypothesis, once all are ranked.
#[derive(Clone, Copy, Debug, Default)]
pub struct Outlook {
    pub calibrated: f32,
    /// The winner's share of the softmax over all calibrated scores, with "none of these" at zero.
    pub share: f32,
    /// The same for all hypotheses with the winner's intent.
    pub intent_share: f32,
    /// The winner matches a whole pattern, and its names are listed.
    pub settled: bool,
    /// The classifier's margin for the winner's intent, and for the best other intent.
    pub margin: f32,
    pub rival_margin: f32,
    /// The same for "out of scope", where sentences taught it that.
    pub outside_margin: Option<f32>,
    /// The log-probability of the winner's slots, given its intent.
    pub tagging: f32,
    /// Among the words outside the winner's slots: the share never seen at all, and the share never seen with its intent.
    pub unknown: f32,
    pub foreign: f32,
    /// How many of those words are meaningful and were seen with its intent.
    pub anchors: u32,
    /// The share of the words that the winner's slots hold without their being listed.
    pub unlisted: f32,
    pub words: usize,
    /// With a pretrained model: how much more than usual the sentence is like those of the winner's intent.
    pub likeness: f32,
}

impl Outlook {
    fn for_rightness(&self) -> [f32; 7] {
        let share = logit(self.share);
        [
            1.0,
            share,
            self.settled.into(),
            logit(self.intent_share) / 4.0,
            self.margin,
            self.tagging.max(-4.0),
            share.max(0.0),
        ]
    }

    fn for_scope(&self) -> [f32; 12] {
        let outside = self.outside_margin.map_or(0.0, |margin| margin + 1.0);
        let length = (self.words.max(1) as f32 / 7.0).ln();
        let (rival, calibrated) = (self.rival_margin.max(-1.5) + 1.0, self.calibrated.clamp(-8.0, 8.0) / 4.0);
        [
            1.0,
            self.margin,
            rival,
            outside,
            self.unknown,
            self.foreign,
            self.unlisted,
            length,
            calibrated,
            self.margin.min(0.0),
            self.likeness * 4.0,
            1.0 / (1 + self.anchors * self.anchors) as f32,
        ]
    }
}

/// A ranked sentence whose answer is known.
#[derive(Clone, Copy, Debug)]
pub struct Outcome {
    pub outlook: Outlook,
    pub truth: Truth,
    pub weight: f32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Truth {
    Right,
    Wrong,
    OutOfScope,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Confidence {
    right: Logistic,
    in_scope: Logistic,
    /// A guess is refused above this [`Self::doubt`].
    most_doubt: f32,
}

impl Confidence {
    /// `out_of_scope` is the share of such sentences to expect, whatever their share among `outcomes`.
    pub fn train(outcomes: &[Outcome], out_of_scope: f32) -> Self {
        let (outside, inside): (Vec<&Outcome>, Vec<_>) =
            outcomes.iter().partition(|outcome| outcome.truth == Truth::OutOfScope);
        let rows: Vec<Observation<_>> =
            inside.iter().map(|row| (row.outlook.for_rightness(), row.truth == Truth::Right, row.weight)).collect();
        let right = Logistic::fit([0.0, 1.0, 0.5, 0.0, 0.0, 0.0, 0.0], RIGHTNESS_PULL, &rows);

        let total = |rows: &[&Outcome]| rows.iter().map(|row| row.weight).sum::<f32>().max(1.0);
        let rebalance = out_of_scope / (1.0 - out_of_scope) * total(&inside) / total(&outside);
        let row = |row: &Outcome, inside: bool| {
            (row.outlook.for_scope(), inside, row.weight * if inside { 1.0 } else { rebalance })
        };
        let rows: Vec<_> = inside
            .iter()
            .map(|outcome| row(outcome, true))
            .chain(outside.iter().map(|outcome| row(outcome, false)))
            .collect();
        let in_scope =
            Logistic::fit([3.0, 3.0, 0.0, -2.0, -2.0, -2.0, -1.0, 0.0, 0.0, 0.0, 1.5, 0.0], SCOPE_PULL, &rows);
        let confidence = Self { right, in_scope, most_doubt: MOST_DOUBT.0 };
        let right_guesses = inside.iter().filter(|row| row.truth == Truth::Right && row.weight >= 1.0);
        let mut doubts: Vec<f32> = right_guesses.map(|row| confidence.doubt(&row.outlook)).collect();
        doubts.sort_by(|a, b| b.total_cmp(a));
        let bearable =
            doubts.get(doubts.len() / RIGHT_FOR_EACH_REFUSED).filter(|_| doubts.len() >= 3 * RIGHT_FOR_EACH_REFUSED);
        Self {
            most_doubt: bearable.map_or(MOST_DOUBT_OF_FEW, |doubt| doubt.clamp(MOST_DOUBT.0, MOST_DOUBT.1)),
            ..confidence
        }
    }

    /// The odds of the sentence being out of scope, against its having the winner's intent.
    fn doubt(&self, outlook: &Outlook) -> f32 {
        let in_scope = self.in_scope(outlook);
        (1.0 - in_scope) / (in_scope * outlook.intent_share).max(f32::MIN_POSITIVE)
    }

    /// A guess that has passed the guard of its patterns may be in more doubt.
    pub fn accepts(&self, outlook: &Outlook, is_guarded: bool) -> bool {
        self.doubt(outlook) <= if is_guarded { self.most_doubt.max(MOST_DOUBT.0) } else { self.most_doubt }
    }

    /// The probability that the winner is right, if the sentence is in scope.
    pub fn right(&self, outlook: &Outlook) -> f32 {
        self.right.probability(&outlook.for_rightness())
    }

    pub fn in_scope(&self, outlook: &Outlook) -> f32 {
        self.in_scope.probability(&outlook.for_scope())
    }
}
