//! What the rerankers know of a hypothesis, and the weights that they start from.

use serde::{Deserialize, Serialize};

/// Declares features with the words that explanations use for them, and their weights before any training.
macro_rules! features {
    ($(#[$doc:meta])* $name:ident { $($feature:ident = $prior:literal $label:literal,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum $name { $($feature),* }

        impl $name {
            pub const ALL: &[Self] = &[$(Self::$feature),*];

            pub fn label(self) -> &'static str {
                [$($label),*][self as usize]
            }

            fn prior(self) -> f32 {
                [$($prior),*][self as usize]
            }
        }
    };
}

features! {
    /// Wang's general scores, and the other recognisers'.
    General {
        Base = 2.0 "base score",
        Domain = 3.5 "words fit the domain",
        Intent = 3.5 "words fit the intent",
        Margin = 0.5 "words speak for this intent",
        Likeness = 2.0 "means what the intent's sentences mean",
        Tagging = 0.8 "words fit these slots",
        Certainty = 0.0 "tagger has no doubt",
        SlotCounts = 0.2 "usual set of slots",
        SlotValues = 1.0 "usual kinds of value",
        SlotOrder = 0.1 "familiar order of slots",
        Wording = 0.3 "familiar wording",
        Phrasing = 1.0 "how this reading is usually put",
        Slots = 0.0 "number of slots",
        Pattern = 3.0 "whole pattern matched",
        Unexplained = -1.0 "words that no pattern explains",
        Missing = -0.7 "words of the nearest pattern are missing",
        SeriesAgrees = 0.2 "filters agree",
        SeriesContradicts = -0.5 "filters contradict",
        Bayes = 0.2 "naive Bayes agrees",
        ValuesRead = 0.5 "values could be read",
        ValuesUnread = -0.5 "values could not be read",
        Heard = 1.0 "speech recogniser's score",
        Cached = 3.0 "the gazetteer has this reading",
        NoNames = 0.0 "no name to look up",
    }
}

features! {
    /// Wang's entity-resolution features of one slot, and our additions.
    Lookup {
        Success = 0.5 "listed",
        NoMatch = -1.5 "not listed",
        Similarity = 1.0 "differs from the listed name",
        Elsewhere = -0.5 "listed as something else",
        Inside = -0.3 "part of a longer listed name",
        Length = 0.3 "too long to be listed by chance",
        Popularity = 0.15 "popularity",
        Agrees = 1.5 "fits the other slots",
        Contradicts = -1.5 "contradicts another slot",
    }
}

/// One column of a reranker.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Feature {
    General(General),
    /// How much likelier this intent is than the tagger thinks.
    Intent(u32),
    /// Has a weight that all slots share, and one for this slot.
    Lookup {
        slot: u32,
        what: Lookup,
    },
}

/// Lays features out as the indices of a weight vector.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Columns {
    pub intents: u32,
    pub slots: u32,
}

impl Columns {
    fn first_lookup(self) -> usize {
        General::ALL.len() + self.intents as usize
    }

    pub fn len(self) -> usize {
        self.first_lookup() + (1 + self.slots as usize) * Lookup::ALL.len()
    }

    /// Calls `each` with the index of every weight that a feature has.
    #[inline(always)]
    pub fn of(self, feature: Feature, mut each: impl FnMut(usize)) {
        match feature {
            Feature::General(general) => each(general as usize),
            Feature::Intent(intent) => each(General::ALL.len() + intent as usize),
            Feature::Lookup { slot, what } => {
                each(self.first_lookup() + what as usize);
                each(self.first_lookup() + (1 + slot as usize) * Lookup::ALL.len() + what as usize);
            }
        }
    }

    /// Whether a weight belongs to entity resolution, which Wang's baseline lacks.
    pub fn is_lookup(self, index: usize) -> bool {
        index >= self.first_lookup() || index == General::NoNames as usize
    }

    /// Whether a weight is one intent's or one slot's, and so has little evidence behind it.
    pub fn is_particular(self, index: usize) -> bool {
        index >= General::ALL.len() && !(self.first_lookup()..self.first_lookup() + Lookup::ALL.len()).contains(&index)
    }

    pub fn priors(self) -> Vec<f32> {
        let mut weights = vec![0.0; self.len()];
        General::ALL.iter().for_each(|&general| weights[general as usize] = general.prior());
        Lookup::ALL.iter().for_each(|&what| weights[self.first_lookup() + what as usize] = what.prior());
        weights
    }

    #[inline]
    pub fn weight(self, weights: &[f32], feature: Feature) -> f32 {
        let mut weight = 0.0;
        self.of(feature, |index| weight += weights[index]);
        weight
    }

    #[inline]
    pub fn score(self, weights: &[f32], features: &[(Feature, f32)]) -> f32 {
        features.iter().map(|&(feature, value)| self.weight(weights, feature) * value).sum()
    }
}
