//! The small words of a language, which carry grammar more than meaning.

use rustc_hash::{FxHashMap, FxHashSet};
use serde::Deserialize;

use crate::text::{Language, Sentence, hash_word};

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
    /// Phrases that open a question, and those of them that open a polite command instead.
    pub questions: Vec<String>,
    pub requests: Vec<String>,
    /// Words that make a sentence a report or a condition, and the endings of verbs that do.
    pub statements: Vec<String>,
    pub past: Vec<String>,
    /// Phrases after which a verb is what the speaker will do, and no command.
    pub intentions: Vec<String>,
    /// Words that give what follows them a role of its own, as "from" and "by" do.
    pub roles: Vec<String>,
    /// Words that may make a number a change, and not a goal.
    pub changes: Vec<String>,
    /// Verbs and question words that say little by themselves, so that a guess may lack or swap them.
    pub light: Vec<String>,
    /// Words that a guess may leave unexplained.
    pub fillers: Vec<String>,
    /// Each is a line of phrases that mean the same, between commas, and not normalised.
    pub synonyms: Vec<String>,
    #[serde(skip)]
    filler_hashes: FxHashSet<u64>,
    #[serde(skip)]
    light_hashes: FxHashSet<u64>,
    /// For each single word of `synonyms`, the other single words on its lines.
    #[serde(skip)]
    others: FxHashMap<u64, Vec<String>>,
}

impl SmallWords {
    /// Adds a project's own words.
    pub(super) fn extend(&mut self, other: Self, language: &Language) {
        let normalise = |phrase: String| Sentence::new(&phrase, language).text().to_owned();
        self.and = other.and.map(normalise).or(self.and.take());
        self.articles.extend(other.articles.into_iter().map(normalise));
        self.negations.extend(other.negations.into_iter().map(normalise));
        self.questions.extend(other.questions.into_iter().map(normalise));
        self.requests.extend(other.requests.into_iter().map(normalise));
        self.statements.extend(other.statements.into_iter().map(normalise));
        self.past.extend(other.past.into_iter().map(normalise));
        self.intentions.extend(other.intentions.into_iter().map(normalise));
        self.roles.extend(other.roles.into_iter().map(normalise));
        self.changes.extend(other.changes.into_iter().map(normalise));
        self.light.extend(other.light.into_iter().map(normalise));
        for line in &other.synonyms {
            let phrases = line.split(',').map(|phrase| normalise(phrase.into()));
            let words: Vec<String> = phrases.filter(|phrase| !phrase.is_empty() && !phrase.contains(' ')).collect();
            for word in &words {
                let others = words.iter().filter(|other| *other != word).cloned();
                self.others.entry(hash_word(word)).or_default().extend(others);
            }
        }
        self.synonyms.splice(..0, other.synonyms);
        self.fillers
            .extend(other.fillers.iter().flat_map(|line| line.split_whitespace()).map(|word| normalise(word.into())));
        self.light_hashes = self.light.iter().map(|word| hash_word(word)).collect();
        self.filler_hashes = self.fillers.iter().map(|word| hash_word(word)).collect();
    }

    pub fn is_article(&self, word: &str) -> bool {
        self.articles.iter().any(|article| article == word)
    }

    /// The single words that mean the same.
    pub fn words_for(&self, word: &str) -> impl Iterator<Item = &str> {
        self.others.get(&hash_word(word)).into_iter().flatten().map(String::as_str)
    }

    /// Takes the word's [`hash_word`].
    pub fn is_light(&self, word: u64) -> bool {
        self.light_hashes.contains(&word)
    }

    /// Takes the word's [`hash_word`].
    pub fn is_filler(&self, word: u64) -> bool {
        self.filler_hashes.contains(&word)
    }
}
