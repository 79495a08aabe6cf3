//! A reading on its way through the engine.

use smallvec::SmallVec;

use crate::frame::Sources;
use crate::rank::{Feature, General, Outlook};
use crate::recognise::single::Precedence;
use crate::resolve::{Agreement, Evidence, Fault, Outcome, Resolution};
use crate::schema::{Filler, PatternId, Reading};
use crate::text::Source;

#[derive(Clone, Debug, Default)]
pub struct Candidate {
    pub reading: Reading,
    pub resolution: Resolution,
    pub sources: Sources,
    pub pattern: Option<(PatternId, Precedence)>,
    pub transcript: usize,
    /// It is a reading of the sentence with synonyms put in, and so a guess even if it has a pattern.
    pub is_reworded: bool,
    /// The indices of the intent's own filters that fired.
    pub filters: SmallVec<[u32; 2]>,
    pub features: Vec<(Feature, f32)>,
    /// All but what only ranking can tell.
    pub outlook: Outlook,
    /// An example gives this very sentence this reading.
    pub is_taught: bool,
    /// It has a pattern's meaningful words and no others, or a pretrained model finds that it means the same.
    pub is_paraphrase: bool,
    /// It passes over words that its intent does not know.
    pub is_loose: bool,
    /// How many meaningful words its nearest pattern lacks.
    pub unexplained: u8,
    pub refusal: Option<Refusal>,
    pub score: f32,
    pub calibrated: f32,
    /// What it lost so as to stay behind a reading that must come first, and why.
    pub demotion: Option<(f32, &'static str)>,
    /// Kept only for an explanation.
    pub notes: Vec<String>,
    pub votes: Vec<(Source, f32)>,
}

/// Why a reading may not be the answer.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Refusal {
    Fault(Fault),
    Negated(Source),
    /// It is a question, and the intent has none.
    Asked(Source),
    Unexplained(Source),
    /// No word speaks for the intent, or for one of its variants over another.
    Vague,
    /// A pattern fits only because its open slots take any words.
    Swallows,
}

/// No reading is outranked by one of a later tier.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Tier {
    Taught,
    Custom,
    /// A whole pattern, with every name as listed.
    Settled,
    Corrected,
    /// Guesses, and patterns with names that are not listed or do not go together.
    Open,
    Refused,
    Disabled,
}

impl Candidate {
    pub fn new(reading: Reading, resolution: Resolution, sources: Sources) -> Self {
        Self { refusal: resolution.fault.map(Refusal::Fault), reading, resolution, sources, ..Self::default() }
    }

    pub fn leaves(&self) -> impl Iterator<Item = (&Filler, &Evidence)> {
        self.resolution.of(&self.reading)
    }

    pub fn tier(&self) -> Tier {
        match (self.refusal, self.pattern) {
            (Some(Refusal::Fault(Fault::Disabled)), _) => Tier::Disabled,
            (Some(_), _) => Tier::Refused,
            _ if self.is_taught => Tier::Taught,
            (_, Some((_, precedence))) if self.resolution.all_resolve() => match precedence.built_in {
                _ if self.similarity() < 1.0 => Tier::Corrected,
                true => Tier::Settled,
                false => Tier::Custom,
            },
            _ => Tier::Open,
        }
    }

    /// Whether a pattern has every word as it stands, so that none is misspelt, even if a context rule then failed.
    pub fn needs_no_correction(&self) -> bool {
        self.tier() <= Tier::Settled || self.pattern.is_some() && self.refusal.is_some() && self.resolution.all_known()
    }

    /// Of its least similar name.
    pub fn similarity(&self) -> f32 {
        self.resolution
            .slots
            .iter()
            .filter(|slot| slot.outcome == Outcome::Listed)
            .map(|slot| slot.similarity)
            .fold(1.0, f32::min)
    }

    pub fn has_a_value(&self) -> bool {
        self.resolution.slots.iter().any(|slot| slot.outcome == Outcome::Value)
    }

    pub fn agreements(&self) -> usize {
        self.resolution.slots.iter().filter(|slot| slot.agreement == Agreement::Agrees).count()
    }

    /// The share of its slots that no catalog has.
    pub fn unmatched(&self) -> f32 {
        let slots = &self.resolution.slots;
        slots.iter().filter(|slot| slot.outcome == Outcome::NoMatch).count() as f32 / slots.len().max(1) as f32
    }

    pub(super) fn heard_as(&mut self, transcript: usize, heard: f32) {
        self.transcript = transcript;
        if heard != 0.0 {
            self.features.push((Feature::General(General::Heard), heard));
        }
    }
}
