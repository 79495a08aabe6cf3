//! Puts candidates in order, and decides whether the first is the answer.

use std::cmp::{Ordering, Reverse};

use smallvec::SmallVec;

use super::Ranker;
use super::candidate::{Candidate, Refusal, Tier};
use crate::numeric::log_sum_exp;
use crate::rank::Outlook;
use crate::resolve::Fault;
use crate::schema::Schema;

/// How far a reading stays behind one that a rule puts first, and behind one that is only more popular.
const CLEAR_GAP: f32 = 4.0;
const CLOSE_GAP: f32 = 0.5;
/// A lead in the classifier's margin.
const CLEARLY_BETTER: f32 = 0.3;
/// How often a synonym has the sense that was meant.
const SAME_SENSE: f32 = 0.9;
/// The scope check learns from samples of the grammar, so it doubts any other wording too much.
const PARAPHRASE_IN_SCOPE: f32 = 0.8;

pub struct Decision<'a> {
    /// Whether the first candidate is the answer.
    pub answers: bool,
    pub confidence: f32,
    /// The probability that the first candidate is right.
    pub first: f32,
    pub ranker: Option<&'a Ranker>,
}

/// With the machine alone, the first match in its order wins.
pub fn decide_exactly(candidates: &mut [Candidate]) -> Decision<'static> {
    candidates.sort_by_key(|candidate| (candidate.tier().max(Tier::Settled), candidate.transcript));
    let answers = candidates.first().is_some_and(|first| first.refusal.is_none());
    Decision { answers, confidence: 1.0, first: answers.into(), ranker: None }
}

impl Ranker {
    /// Sorts the candidates, and leaves their calibrated scores in that order.
    pub(crate) fn rank(&self, schema: &Schema, candidates: &mut [Candidate], always_answer: bool) {
        let domain = |candidate: &Candidate| schema[candidate.reading.intent].domain.index();
        for candidate in candidates.iter_mut() {
            candidate.score = self.rerankers.score(domain(candidate), &candidate.features);
            candidate.calibrated = self.rerankers.matching(domain(candidate)).apply(candidate.score);
        }
        if always_answer {
            refuse_swallowers(candidates);
        }
        let hold_behind = |candidate: &mut Candidate, limit: f32, reason: &'static str| {
            if candidate.calibrated > limit {
                let score = self.rerankers.matching(domain(candidate)).undo(limit);
                let (earlier, reason) = candidate.demotion.unwrap_or((0.0, reason));
                candidate.demotion = Some((earlier + score - candidate.score, reason));
                (candidate.score, candidate.calibrated) = (score, limit);
            }
        };
        let mut order: SmallVec<[usize; 16]> = (0..candidates.len()).collect();
        order.sort_by(|&a, &b| {
            let (a, b) = (&candidates[a], &candidates[b]);
            a.tier().cmp(&b.tier()).then_with(|| by_rule(a, b)).then(b.calibrated.total_cmp(&a.calibrated))
        });
        let (mut leader, mut limit, mut lowest) = (order.first().copied().unwrap_or_default(), f32::MAX, f32::MAX);
        let mut reason = "";
        for &index in order.iter().skip(1) {
            let (first, candidate) = (&candidates[leader], &candidates[index]);
            lowest = lowest.min(first.calibrated);
            if candidate.tier() != first.tier() {
                (limit, reason) = (
                    (candidates[order[0]].calibrated - CLEAR_GAP).min(lowest - CLOSE_GAP),
                    reason_behind(candidate.tier(), first.tier()),
                );
                leader = index;
            } else if let Some((gap, reason)) = self.gap_between(schema, first, candidate) {
                let limit = first.calibrated - gap;
                hold_behind(&mut candidates[index], limit, reason);
            }
            hold_behind(&mut candidates[index], limit, reason);
            lowest = lowest.min(candidates[index].calibrated);
        }
        candidates.sort_by(|a, b| b.calibrated.total_cmp(&a.calibrated));
    }

    /// Between whole patterns the machine's order holds, unless examples can tell them apart.
    fn gap_between(&self, schema: &Schema, first: &Candidate, later: &Candidate) -> Option<(f32, &'static str)> {
        let ((_, winner), (_, loser)) = first.pattern.zip(later.pattern)?;
        let is_taught = |candidate: &Candidate| schema[candidate.reading.intent].is_well_taught();
        let is_open = first.tier() == Tier::Open && first.resolution.slots.len() != later.resolution.slots.len();
        Some(match () {
            _ if first.transcript != later.transcript || is_open || is_taught(first) && is_taught(later) => {
                return None;
            }
            _ if first.similarity() != later.similarity() => {
                (CLOSE_GAP + 20.0 * (first.similarity() - later.similarity()), "a name needs more correction")
            }
            _ if first.agreements() != later.agreements() => (CLEAR_GAP, "names that go together come first"),
            _ => (if winner.is_close_to(&loser) { CLOSE_GAP } else { CLEAR_GAP }, loser.reason_after(&winner)),
        })
    }

    /// For ranked candidates, of which there is at least one.
    pub(crate) fn outlook(schema: &Schema, candidates: &[Candidate]) -> Outlook {
        let first = &candidates[0];
        // A tagger that learned from samples knows no better than the pattern that they came from.
        let is_by_the_book = first.tier() <= Tier::Settled
            && candidates.get(1).is_none_or(|second| second.calibrated <= first.calibrated - CLEAR_GAP + CLOSE_GAP)
            && first.resolution.all_known()
            && schema[first.reading.intent].is_held_to_patterns();
        let calibrated = if is_by_the_book { first.calibrated.max(CLEAR_GAP) } else { first.calibrated };
        let none = (first.calibrated - calibrated).min(first.calibrated - 1.0);
        let rivals = candidates.iter().filter(|rival| rival.refusal.is_some() == first.refusal.is_some());
        let total = log_sum_exp(rivals.clone().map(|rival| rival.calibrated).chain([none]));
        let share = |candidate: &Candidate| (candidate.calibrated - total).exp();
        Outlook {
            calibrated: first.calibrated,
            share: share(first),
            intent_share: rivals.filter(|rival| rival.reading.intent == first.reading.intent).map(share).sum(),
            settled: first.tier() <= Tier::Settled,
            margin: if is_by_the_book { first.outlook.margin.max(0.5) } else { first.outlook.margin },
            tagging: if is_by_the_book { 0.0 } else { first.outlook.tagging },
            ..first.outlook
        }
    }

    pub(super) fn decide(&self, schema: &Schema, candidates: &[Candidate], always_answer: bool) -> Decision<'_> {
        let Some(first) = candidates.first().filter(|first| first.tier() != Tier::Disabled) else {
            return Decision { answers: false, confidence: 1.0, first: 0.0, ranker: Some(self) };
        };
        let outlook = Self::outlook(schema, candidates);
        let is_sure = always_answer || first.refusal.is_none() && (first.pattern.is_some() || first.is_taught);
        let in_scope = if is_sure { 1.0 } else { self.confidence.in_scope(&outlook) };
        let is_paraphrase = first.is_paraphrase && first.refusal.is_none();
        let in_scope = if is_paraphrase { in_scope.max(PARAPHRASE_IN_SCOPE) } else { in_scope };
        let right = in_scope * self.confidence.right(&outlook) * if first.is_reworded { SAME_SENSE } else { 1.0 };
        // What is negated, asked about or half said is not done, and nor is the next best thing.
        let is_second_best = candidates.iter().any(|rival| {
            matches!(rival.refusal, Some(Refusal::Negated(_) | Refusal::Asked(_) | Refusal::Vague))
                && rival.outlook.margin > first.outlook.margin + CLEARLY_BETTER
        });
        let is_guarded = schema[first.reading.intent].is_held_to_patterns();
        let is_accepted = first.refusal.is_none()
            && !is_second_best
            && (is_paraphrase || self.confidence.accepts(&outlook, is_guarded));
        let answers = is_sure || is_accepted;
        // A rule's refusal is evidence that the statistics do not have.
        let refusing = if first.refusal.is_some() { 1.0 - in_scope / 2.0 } else { 1.0 - in_scope };
        Decision {
            answers,
            confidence: if answers { right } else { refusing },
            first: if answers || first.refusal.is_none() { right } else { right / 2.0 },
            ranker: Some(self),
        }
    }
}

/// Where no guess is turned down for its wording, a pattern whose open slots took unlisted words has no claim before it.
fn refuse_swallowers(candidates: &mut [Candidate]) {
    let is_loosely_worded = |guess: &&Candidate| {
        matches!(
            guess.refusal,
            Some(Refusal::Vague | Refusal::Unexplained(_) | Refusal::Fault(Fault::Slots | Fault::Unlisted(_)))
        )
    };
    let best = candidates.iter().filter(is_loosely_worded).map(|guess| guess.calibrated).fold(f32::MIN, f32::max);
    let is_open = |candidate: &&mut Candidate| candidate.pattern.is_some() && candidate.tier() == Tier::Open;
    for candidate in candidates.iter_mut().filter(is_open).filter(|candidate| candidate.calibrated < best) {
        candidate.refusal = Some(Refusal::Swallows);
    }
}

/// Whole patterns come before guesses, in the machine's order but for what resolving found.
fn by_rule(a: &Candidate, b: &Candidate) -> Ordering {
    let key = |candidate: &Candidate| {
        let precedence = candidate.pattern.map(|(_, precedence)| precedence);
        (
            precedence.is_none(),
            precedence.map(|precedence| {
                (
                    candidate.transcript,
                    Reverse(candidate.similarity().to_bits()),
                    Reverse(candidate.agreements()),
                    precedence,
                )
            }),
        )
    };
    key(a).cmp(&key(b))
}

fn reason_behind(tier: Tier, earlier: Tier) -> &'static str {
    match (tier, earlier) {
        (Tier::Refused | Tier::Disabled, _) => "refused",
        (_, Tier::Taught) => "an example says otherwise",
        (Tier::Settled, _) => "a custom sentence comes first",
        (Tier::Corrected, _) => "a pattern that needs no correction comes first",
        _ => "a whole pattern with listed names comes first",
    }
}
