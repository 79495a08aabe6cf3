//! Hypotheses for sentences that their recognisers never saw, and the ranker that learns from them.

use fastrand::Rng;
use rayon::prelude::*;

use super::exercise::Exercise;
use super::invent;
use crate::engine::{Candidate, Engine, Ranker, Recognisers, Scratch};
use crate::rank::{Confidence, Contest, Judged, Outcome, Ranking, Rerankers, Truth, Verdict};
use crate::resolve::{Lexicon, Request};
use crate::schema::{IntentId, Reading, Schema};

/// How much a sample of the grammar counts beside an example.
const SAMPLE_WEIGHT: f32 = 0.3;
/// One held-out sentence in this many also gives an invented one that is out of scope.
const INVENT_EVERY: usize = 4;
/// The share of made-up ones that keep the small words of a real one.
const HOLLOWED: f32 = 0.4;
const INVENTED_WEIGHT: f32 = 0.3;
/// Real sentences that are out of scope teach more: this many of them halve that weight.
const OUTWEIGHING: f32 = 10.0;
/// The share of sentences that are expected to be out of scope.
const OUT_OF_SCOPE: f32 = 0.15;

pub struct Held {
    candidates: Vec<Candidate>,
    /// `None`: out of scope.
    right: Option<Reading>,
    weight: f32,
    kind: Kind,
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Plain,
    /// Its names were hidden, so its answer may be past knowing.
    Hidden,
    Invented,
}

pub fn hold(engine: &Engine, recognisers: &Recognisers, exercises: &[&Exercise]) -> Vec<Held> {
    let schema = engine.schema();
    let judge = |scratch: &mut Scratch, (index, exercise): (usize, &&Exercise)| {
        let mut request = Request { context: exercise.context.clone(), ..Request::default() };
        let mut propose = |text: &str, request: &Request| {
            scratch.encoded = exercise.vectors.as_ref().filter(|_| text == exercise.sentence.original()).cloned();
            engine.propose(
                Lexicon { hidden: exercise.hidden, ..engine.lexicon(request) },
                Some(recognisers),
                text,
                (0, 0.0),
                scratch,
            );
            std::mem::take(&mut scratch.candidates)
        };
        let (text, weight) = (exercise.sentence.original(), if exercise.sampled { SAMPLE_WEIGHT } else { 1.0 });
        let kind = if exercise.hidden.is_some() { Kind::Hidden } else { Kind::Plain };
        let own = Held { candidates: propose(text, &request), right: exercise.reading.clone(), weight, kind };
        let invented = exercise.reading.as_ref().filter(|_| index % INVENT_EVERY == 0).map(|reading| {
            let mut rng = Rng::with_seed(exercise.lot as u64);
            let domain = schema[reading.intent].domain;
            let is_foreign = |intent: IntentId| {
                schema[intent].domain != domain || schema.domains.len() < 3 && intent != reading.intent
            };
            let candidates = if rng.bool() && !exercise.sampled && schema.top_level().any(is_foreign) {
                // To a project without its domain, a real sentence is as off-topic ones are.
                request.intents = Some(
                    schema
                        .top_level()
                        .filter(|&intent| is_foreign(intent))
                        .map(|intent| schema[intent].name.clone())
                        .collect(),
                );
                propose(text, &request)
            } else if rng.f32() < HOLLOWED {
                propose(&invent::hollowed(exercise, engine.locale(), &mut rng), &request)
            } else {
                let others: Vec<&Exercise> = (0..8).filter_map(|_| rng.choice(exercises).copied()).collect();
                propose(&invent::nonsense(&others, engine.locale(), &mut rng), &request)
            };
            Held { candidates, right: None, weight: weight * INVENTED_WEIGHT, kind: Kind::Invented }
        });
        std::iter::once(own).chain(invented)
    };
    exercises
        .par_iter()
        .enumerate()
        .map_init(Scratch::default, judge)
        .flatten_iter()
        .filter(|held| !held.candidates.is_empty())
        .collect()
}

pub fn ranker(schema: &Schema, mut held: Vec<Held>, ranking: Ranking) -> Ranker {
    let contests: Vec<Contest> =
        held.iter().filter(|held| held.kind != Kind::Invented).map(|held| contest(schema, held)).collect();
    let rerankers = Rerankers::train(Ranker::columns(schema), schema.domains.len(), &contests, ranking);
    let ranker = Ranker { rerankers, confidence: Confidence::default() };
    let real = held.iter().filter(|held| held.right.is_none() && held.kind != Kind::Invented).count();
    let of_invented = OUTWEIGHING / (OUTWEIGHING + real as f32);
    let outcome = |held: &mut Held| {
        ranker.rank(schema, &mut held.candidates, false);
        let first = &held.candidates[0];
        let truth = match &held.right {
            // Patterns and rules decide these without asking.
            None if first.pattern.is_some() || first.refusal.is_some() => return None,
            None => Truth::OutOfScope,
            Some(right) if first.reading.same_labels(right) => Truth::Right,
            Some(_) => Truth::Wrong,
        };
        (held.kind != Kind::Hidden).then(|| Outcome {
            outlook: Ranker::outlook(schema, &held.candidates),
            truth,
            weight: held.weight * if held.kind == Kind::Invented { of_invented } else { 1.0 },
        })
    };
    let outcomes: Vec<Outcome> = held.par_iter_mut().filter_map(outcome).collect();
    Ranker { confidence: Confidence::train(&outcomes, OUT_OF_SCOPE), ..ranker }
}

fn contest(schema: &Schema, held: &Held) -> Contest {
    let judged = |candidate: &Candidate| Judged {
        domain: schema[candidate.reading.intent].domain.index(),
        features: candidate.features.clone(),
        verdict: Verdict {
            semer: held.right.as_ref().map_or(1.0, |right| candidate.reading.semer(right)),
            unmatched: candidate.unmatched(),
        },
    };
    let mut entries: Vec<Judged> =
        held.candidates.iter().filter(|candidate| !candidate.features.is_empty()).map(judged).collect();
    entries.sort_by_key(|entry| entry.domain);
    Contest { entries, weight: held.weight }
}
