//! Everything that training makes.

use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use crate::numeric::mix;
use crate::rank::{Columns, Confidence, Ranking, Rerankers};
use crate::recognise::bayes::Bayes;
use crate::recognise::input::{Tagged, visit};
use crate::recognise::mood::Moods;
use crate::recognise::series::Series;
use crate::recognise::synonyms::Synonyms;
use crate::recognise::tagger::Tagger;
use crate::recognise::topics::Topics;
use crate::schema::Schema;
use crate::text::{Shape, Word};

/// It knows the schema's ids, but none of the catalogs' names.
#[derive(Debug, Serialize, Deserialize)]
pub struct Model {
    pub(crate) recognisers: Recognisers,
    pub(crate) ranker: Ranker,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Recognisers {
    pub tagger: Tagger,
    pub series: Series,
    pub bayes: Bayes,
    pub moods: Moods,
    pub synonyms: Synonyms,
    /// Empty without a pretrained model.
    pub topics: Topics,
    /// Whether examples taught the tagger what is out of scope.
    pub knows_outside: bool,
    /// The [`lesson_key`] and [`sentence_key`] of each example, where there are patterns for examples to overrule.
    pub taught: FxHashSet<u64>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Ranker {
    pub rerankers: Rerankers,
    pub confidence: Confidence,
}

impl Recognisers {
    pub fn can_reword(&self) -> bool {
        self.synonyms.has_any() || self.topics.intents().next().is_some()
    }

    pub fn has_example(&self, words: &[Word]) -> bool {
        !self.taught.is_empty() && self.taught.contains(&sentence_key(words))
    }
}

impl Ranker {
    pub fn columns(schema: &Schema) -> Columns {
        Columns { intents: schema.intents.len() as u32, slots: schema.slots.len() as u32 }
    }

    /// The weights that training starts from.
    pub fn untrained(schema: &Schema) -> Self {
        let rerankers = Rerankers::train(Self::columns(schema), schema.domains.len(), &[], Ranking::default());
        Self { rerankers, confidence: Confidence::train(&[], 0.1) }
    }
}

/// Identifies a sentence together with its reading.
pub fn lesson_key(words: &[Word], intent: u32, slots: &[Tagged]) -> u64 {
    let counts = |word: &&Word| word.shape != Shape::Mark;
    let mut key = words.iter().filter(counts).fold(intent.into(), |key, word| mix(key, word.hash));
    visit(slots, &mut |slot| {
        let [start, end] =
            [slot.words.start, slot.words.end].map(|at| words[..at].iter().filter(counts).count() as u64);
        key = mix(mix(key, slot.tag.slot.into()), start << 32 | end);
    });
    key
}

/// Identifies a sentence, whatever its reading.
pub fn sentence_key(words: &[Word]) -> u64 {
    lesson_key(words, u32::MAX, &[])
}
