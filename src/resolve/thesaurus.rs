//! Wang's semantic similarity: finds "sofa lamp" for "couch lamp" among few names, by a pretrained model's vectors.

use std::sync::{Arc, Mutex, PoisonError};

use rustc_hash::FxHashMap;

use crate::Name;
use crate::catalog::{Catalog, EntityId, Near, Spelling};
use crate::numeric::lanes;
use crate::recognise::vectors::Encode;
use crate::text::{Language, Sentence, Span, Words};
use crate::values::Locale;

/// Among more names, some word is always near by chance.
const MOST_NAMES: usize = 200;
const LONGEST_NAME: usize = 4;
const MOST_REMEMBERED: usize = 8192;
/// How much nearer than the next word a synonym must be. Members of one family, such as weekdays, are all near.
const LEAD: f32 = 0.12;
/// Below that of a name with a slip in it.
const SIMILARITY: f32 = 0.75;

pub struct Thesaurus {
    pub encoder: Arc<dyn Encode>,
    vectors: Mutex<FxHashMap<Name, Arc<[f32]>>>,
}

impl Thesaurus {
    pub fn new(encoder: Arc<dyn Encode>) -> Self {
        Self { encoder, vectors: Mutex::default() }
    }

    /// Of a word or a name on its own.
    pub(crate) fn vector(&self, word: &str) -> Arc<[f32]> {
        let vectors = || self.vectors.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(known) = vectors().get(word) {
            return known.clone();
        }
        let sentence = Sentence::new(word, &Language::default());
        let vector: Arc<[f32]> = self.encoder.encode(&sentence, &Words::default()).sentence.into();
        let mut vectors = vectors();
        if vectors.len() >= MOST_REMEMBERED {
            vectors.clear();
        }
        vectors.insert(word.into(), vector.clone());
        vector
    }

    /// The name that these normalised words become when one of them gives way to a synonym.
    pub(super) fn near(&self, said: &str, catalog: &Catalog, locale: &Locale) -> Option<Near> {
        let mut words: Vec<&str> = said.split(' ').collect();
        if catalog.len() > MOST_NAMES || words.len() > LONGEST_NAME {
            return None;
        }
        let names = (0..catalog.len() as u32).map(|entity| catalog.spelling(EntityId(entity)).to_lowercase());
        let names: Vec<String> = names.collect();
        let mut listed: Vec<&str> = names.iter().flat_map(|name| name.split(' ')).collect();
        listed.sort_unstable();
        listed.dedup();
        let mut unlisted = words.iter_mut().filter(|word| listed.binary_search(word).is_err());
        let (Some(word), None) = (unlisted.next(), unlisted.next()) else { return None };
        *word = self.synonym(word, &listed)?;
        let sentence = Sentence::new(&words.join(" "), locale.language());
        let names = catalog.names_of(&Spelling::new(&sentence, locale), Span::new(0, sentence.text().len()));
        Some(Near { name: *names.first()?, similarity: SIMILARITY })
    }

    fn synonym<'a>(&self, word: &str, listed: &[&'a str]) -> Option<&'a str> {
        let own = self.vector(word);
        let mut ranked: Vec<_> = listed.iter().map(|&other| (lanes::dot(&own, &self.vector(other)), other)).collect();
        ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
        let [(cosine, best), (runner_up, _), ..] = ranked[..] else { return None };
        let is_near = cosine >= self.encoder.thresholds().synonym && cosine - runner_up >= LEAD;
        (is_near && !look_opposed(word, best) && !word.contains(char::is_numeric)).then_some(best)
    }
}

/// Opposites are as near as synonyms, and often differ only in how they begin: "upstairs", "downstairs".
fn look_opposed(a: &str, b: &str) -> bool {
    a.chars().rev().zip(b.chars().rev()).take_while(|(a, b)| a == b).count() >= 4
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::catalog::Table;
    use crate::recognise::vectors::{Thresholds, Vectors};
    use crate::text::Word;

    /// Words of one family have the same vector.
    struct Families;

    impl Encode for Families {
        fn encode(&self, sentence: &Sentence, _: &[Word]) -> Vectors {
            let families = ["sofa couch", "red blue green", "upstairs downstairs", "lamp", "desk", "", "", ""];
            let sentence = families.map(|family| f32::from(family.split(' ').any(|word| word == sentence.text())));
            Vectors { sentence: sentence.into(), ..Vectors::default() }
        }

        fn thresholds(&self) -> Thresholds {
            Thresholds { synonym: 0.8, topic: 0.8, paraphrase: 0.8 }
        }
    }

    #[test]
    fn a_synonym_is_found_but_no_sibling_or_opposite() {
        let locale = Locale::new(&Language::default());
        let table = Table::read("lamp.tsv", "name\nSofa Lamp\nRed Lamp\nBlue Lamp\nUpstairs Lamp\n").0;
        let (catalog, thesaurus) = (Catalog::new("lamp", &table, &locale), Thesaurus::new(Arc::new(Families)));
        let find = |said| {
            let near = thesaurus.near(said, &catalog, &locale)?;
            Some(catalog.spelling(catalog.bearers(near.name).next()?))
        };
        assert_eq!(find("couch lamp").as_deref(), Some("Sofa Lamp"));
        assert_eq!(["couch", "desk lamp", "green lamp", "downstairs lamp"].map(find), [None, None, None, None]);
    }
}
