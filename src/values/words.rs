//! The small words of a language, which carry grammar more than meaning.

use serde::Deserialize;

use crate::text::{Language, Sentence};

/// The contents of `languages/<tag>/words.ron`, normalised as sentences are.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename = "Words")]
pub struct SmallWords {
    /// What "&" is read as.
    pub and: Option<String>,
    /// These may be dropped from the start of a name, or added to it.
    pub articles: Vec<String>,
    /// Phrases that turn a command into its opposite.
    pub negations: Vec<String>,
    /// Words that a guess may leave unexplained.
    pub fillers: Vec<String>,
}

impl SmallWords {
    /// Adds a project's own words.
    pub(super) fn extend(&mut self, other: Self, language: &Language) {
        let normalise = |phrase: String| Sentence::new(&phrase, language).text().to_owned();
        self.and = other.and.map(normalise).or(self.and.take());
        self.articles.extend(other.articles.into_iter().map(normalise));
        self.negations.extend(other.negations.into_iter().map(normalise));
        self.fillers
            .extend(other.fillers.iter().flat_map(|line| line.split_whitespace()).map(|word| normalise(word.into())));
    }
}
