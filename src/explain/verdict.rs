//! All there is to say about one sentence.

use serde::Serialize;

use super::{NearMiss, compare, why_not};
use crate::engine::{Engine, Scratch};
use crate::frame::{Hypothesis, Parse, Why};
use crate::resolve::Request;

#[derive(Clone, Debug, Serialize)]
pub struct Verdict {
    /// Without its hypotheses.
    pub result: Parse,
    /// Absent if the sentence is not understood.
    pub winner: Option<Hypothesis>,
    /// The best other reading; of the intent that was asked about, if one was.
    pub rival: Option<Hypothesis>,
    /// What puts the winner ahead of the rival.
    pub differences: Vec<Why>,
    /// Why no pattern matches; of the intent that was asked about, if one was.
    pub near_misses: Vec<NearMiss>,
}

/// Why a sentence means what it does, and not the runner-up or the intent `not`.
pub fn why(engine: &Engine, text: &str, not: Option<&str>, request: &Request, scratch: &mut Scratch) -> Verdict {
    let mut result = engine.parse(text, &Request { explain: true, ..request.clone() }, scratch);
    let mut hypotheses = result.hypotheses.take().unwrap_or_default().into_iter();
    let winner = result.intent.as_ref().and_then(|_| hypotheses.next());
    let rival = hypotheses.find(|other| not.is_none_or(|intent| other.intent == intent));
    let differences = winner.as_ref().zip(rival.as_ref()).map(|(winner, rival)| compare(winner, rival));
    let asked_about = match not {
        Some(intent) if result.intent.as_deref() != Some(intent) => &rival,
        _ => &winner,
    };
    let is_matched = asked_about.as_ref().is_some_and(|reading| reading.pattern.is_some() && reading.refused.is_none());
    // No one pattern is meant to match several commands.
    let near_misses = if is_matched || not.is_none() && !result.then.is_empty() {
        Vec::new()
    } else {
        why_not(engine, text, not, request)
    };
    Verdict { result, winner, rival, differences: differences.unwrap_or_default(), near_misses }
}
