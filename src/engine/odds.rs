//! The classifier's margins as the odds of intents and domains.

use smallvec::SmallVec;

use crate::numeric::log_sum_exp;
use crate::resolve::Lexicon;
use crate::schema::IntentId;

/// Turns margins into log-odds.
const SHARPNESS: f32 = 5.0;
const MOST_INTENTS: usize = 5;

pub struct Odds {
    /// Log-probabilities.
    pub intents: Vec<f32>,
    /// Probabilities.
    pub domains: SmallVec<[f32; 32]>,
}

impl Odds {
    pub fn new(lexicon: Lexicon, margins: &[f32]) -> Self {
        let schema = lexicon.schema;
        let logit = |intent: IntentId| {
            if schema[intent].top_level && lexicon.enables(intent) {
                SHARPNESS * margins[intent.index()]
            } else {
                f32::MIN / 2.0
            }
        };
        let mut intents: Vec<f32> = IntentId::all(schema).map(logit).collect();
        let peak = intents.iter().copied().fold(f32::MIN, f32::max);
        // Most intents are too far behind to add anything to a sum.
        let counts = |logit: &f32| *logit > peak - 12.0;
        let total = log_sum_exp(intents.iter().copied().filter(counts));
        let mut domains: SmallVec<[f32; 32]> = SmallVec::from_elem(0.0, schema.domains.len());
        for (intent, logit) in schema.intents.iter().zip(&mut intents) {
            domains[intent.domain.index()] += if counts(logit) { (*logit - total).exp() } else { 0.0 };
            *logit -= total;
        }
        Self { intents, domains }
    }

    /// Whether a sentence can have this intent at all, under the request.
    pub fn allows(&self, intent: usize) -> bool {
        self.intents.get(intent).is_some_and(|odds| *odds > -1e6)
    }

    /// The intents within `beam` of the likeliest, and those that an author's filter speaks for.
    pub fn plausible(&self, beam: f32, is_filtered: impl Fn(u32) -> bool) -> SmallVec<[u32; 8]> {
        let odds = &self.intents;
        let best = odds.iter().copied().fold(f32::MIN, f32::max);
        let is_plausible = |&intent: &u32| odds[intent as usize] > best - beam || is_filtered(intent);
        let mut intents: SmallVec<[u32; 8]> =
            (0..odds.len() as u32).filter(|&intent| self.allows(intent as usize)).filter(is_plausible).collect();
        intents.sort_by(|&a, &b| odds[b as usize].total_cmp(&odds[a as usize]));
        intents.truncate(MOST_INTENTS);
        intents
    }
}
