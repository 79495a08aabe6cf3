use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{Slot, Why};
use crate::Name;
use crate::diagnostic::Origin;

/// What a sentence means. "Not understood" is a result too, with no intent.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Parse {
    pub text: String,
    pub domain: Option<Name>,
    pub intent: Option<Name>,
    /// The probability that this whole answer is right; with no intent, that refusing is.
    pub confidence: f32,
    pub sources: Sources,
    pub slots: Vec<Slot>,
    /// The sentence's further commands, in order.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub then: Vec<Parse>,
    /// Every reading in rank order, if an explanation was asked for.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub hypotheses: Option<Vec<Hypothesis>>,
    /// Which of the intent's blocks the frame obeys; it selects the reply.
    #[serde(skip)]
    pub block: Option<usize>,
}

impl Parse {
    /// Whether the frame came from statistics alone, with no pattern that matched the whole sentence.
    pub fn is_guess(&self) -> bool {
        self.intent.is_some() && !self.sources.contains(Sources::SINGLE)
    }
}

/// One reading of a sentence, with the reasons for its place.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Hypothesis {
    pub domain: Name,
    pub intent: Name,
    pub slots: Vec<Slot>,
    pub sources: Sources,
    /// From its domain's reranker.
    pub score: f32,
    /// The score on a scale that all domains share.
    pub calibrated: f32,
    pub confidence: f32,
    pub why: Why,
    /// The pattern that matched the whole sentence.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub pattern: Option<Origin>,
    /// Why it may not be the answer, whatever its score.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub refused: Option<String>,
    /// What the recognisers did on the way: words skipped, names corrected, filters fired, words' votes.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
    /// The speech recogniser's alternative that it reads, where that is not the sentence itself.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub text: Option<String>,
    /// As [`Parse::block`].
    #[serde(skip)]
    pub block: Option<usize>,
}

bitflags::bitflags! {
    /// The recognisers that proposed a frame.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Sources: u8 {
        const SINGLE = 1;
        const SERIES = 2;
        const BAYES = 4;
        const TAGGER = 8;
    }
}

impl Sources {
    const NAMED: [(Self, &str); 4] =
        [(Self::SINGLE, "single"), (Self::SERIES, "series"), (Self::BAYES, "bayes"), (Self::TAGGER, "tagger")];

    pub fn names(self) -> impl Iterator<Item = &'static str> {
        Self::NAMED.into_iter().filter(move |(source, _)| self.contains(*source)).map(|(_, name)| name)
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::NAMED.into_iter().find(|(_, known)| *known == name).map(|(source, _)| source)
    }
}

impl Serialize for Sources {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.names())
    }
}

impl<'de> Deserialize<'de> for Sources {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Ok(Vec::<Name>::deserialize(deserializer)?.iter().filter_map(|name| Self::named(name)).collect())
    }
}
