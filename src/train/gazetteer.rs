//! Selects Wang's gazetteer from a usage log.

use std::collections::{BTreeMap, BTreeSet};

use serde::Deserialize;

use crate::engine::{Candidate, Engine, Scratch};
use crate::frame::Value;
use crate::rank::Cached;
use crate::resolve::{Outcome, Request};
use crate::text::Sentence;

/// One line of a usage log.
#[derive(Clone, Debug, Deserialize)]
pub struct Usage {
    text: String,
    user: Value,
    /// The user interrupted, or said it again.
    friction: bool,
    /// The user stayed with the result.
    engaged: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct Selection {
    /// A sentence counts if more users than this said it.
    pub users: usize,
    /// How many standard deviations from the mean its friction and its engagement must be.
    pub deviations: (f64, f64),
}

#[derive(Default)]
struct Tally {
    users: BTreeSet<String>,
    times: usize,
    friction: usize,
    engaged: usize,
}

/// The entries of each selected sentence, the most said first. `engine` has the catalogs.
pub fn select_gazetteer(engine: &Engine, log: &[Usage], selection: Selection) -> impl Iterator<Item = Vec<Cached>> {
    let mut tallies = BTreeMap::<String, Tally>::new();
    for usage in log {
        let tally = tallies.entry(Sentence::new(&usage.text, &engine.schema().language).text().to_owned()).or_default();
        tally.users.extend((tally.users.len() <= selection.users).then(|| usage.user.to_string()));
        (tally.times, tally.friction, tally.engaged) =
            (tally.times + 1, tally.friction + usize::from(usage.friction), tally.engaged + usize::from(usage.engaged));
    }
    let mut common: Vec<(String, Tally)> =
        tallies.into_iter().filter(|(_, tally)| tally.users.len() > selection.users).collect();
    common.sort_by_key(|(_, tally)| std::cmp::Reverse(tally.times));
    let standardised = |count: fn(&Tally) -> usize| {
        let rates: Vec<f64> = common.iter().map(|(_, tally)| count(tally) as f64 / tally.times as f64).collect();
        let mean = rates.iter().sum::<f64>() / rates.len() as f64;
        let deviation = (rates.iter().map(|rate| (rate - mean).powi(2)).sum::<f64>() / rates.len() as f64).sqrt();
        rates.into_iter().map(move |rate| (rate - mean) / deviation.max(1e-9))
    };
    let standings: Vec<(f64, f64)> =
        standardised(|tally| tally.friction).zip(standardised(|tally| tally.engaged)).collect();
    let (request, mut scratch) = (Request { always_answer: true, ..Request::default() }, Scratch::default());
    let entries = move |((text, _), (friction, engagement)): ((String, Tally), (f64, f64))| {
        let (low, high) = selection.deviations;
        let (outperforms, underperforms) =
            (friction <= -low && engagement >= high, friction >= low && engagement <= -high);
        if !(outperforms || underperforms) {
            return None;
        }
        engine.parse_command(&text, &request, &mut scratch);
        let is_kept = |(rank, candidate): &(usize, &Candidate)| match (rank, outperforms) {
            (0, true) => resolves(candidate),
            (0, false) => candidate.unmatched() > 0.0,
            (_, outperforms) => !outperforms && resolves(candidate),
        };
        let sentence = Sentence::new(&text, &engine.schema().language);
        let kept = scratch
            .candidates
            .iter()
            .enumerate()
            .filter(is_kept)
            .map(|(_, candidate)| candidate.to_cached(engine.schema(), &sentence));
        Some(kept.collect::<Vec<_>>()).filter(|entries| !entries.is_empty())
    };
    common.into_iter().zip(standings).filter_map(entries)
}

fn resolves(candidate: &Candidate) -> bool {
    candidate.resolution.all_resolve() && candidate.resolution.slots.iter().any(|slot| slot.outcome == Outcome::Listed)
}
