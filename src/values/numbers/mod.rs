//! Number words, read and spelt by CLDR's rules.

mod index;
mod search;

use std::sync::OnceLock;

use self::index::Index;
use super::rbnf::{self, RuleSet};
use crate::text::Language;

#[derive(Clone, Debug, Default)]
pub struct Numbers {
    sets: Vec<RuleSet>,
    cardinals: Index,
    ordinals: OnceLock<Index>,
}

impl Numbers {
    pub fn new(rules: &str, language: &Language) -> Self {
        let sets = rbnf::parse(rules, language);
        let is_cardinal =
            |name: &str| (name.contains("cardinal") || name.contains("numbering")) && !name.contains("year");
        Self { cardinals: Index::new(&sets, is_cardinal), sets, ordinals: OnceLock::new() }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.sets.iter().all(|set| set.rules.is_empty())
    }

    /// Gives the end and value of every cardinal in words that starts at a byte of normalised text.
    /// A number may end inside a word.
    #[inline]
    pub fn cardinals(&self, text: &str, at: usize, mut each: impl FnMut(usize, f64)) {
        search::read(&self.sets, &self.cardinals, text, at, &mut each);
    }

    /// The same for ordinals.
    pub fn ordinals(&self, text: &str, at: usize, mut each: impl FnMut(usize, f64)) {
        let index = self.ordinals.get_or_init(|| Index::new(&self.sets, |name| name.contains("ordinal")));
        search::read(&self.sets, index, text, at, &mut each);
    }

    /// A whole number in words, if the language has them.
    pub fn spell(&self, number: f64) -> Option<String> {
        self.spell_with("spellout-numbering", number)
    }

    pub fn spell_ordinal(&self, number: f64) -> Option<String> {
        self.spell_with("spellout-ordinal", number)
    }

    fn spell_with(&self, prefix: &str, number: f64) -> Option<String> {
        let set = self.sets.iter().position(|set| set.name.starts_with(prefix) && !set.name.contains("year"))?;
        let mut words = String::new();
        (number >= 0.0 && number.fract() == 0.0)
            .then(|| rbnf::spell(&self.sets, set, number as u64, 0, &mut words))??;
        Some(words)
    }
}

#[cfg(test)]
mod tests {
    use crate::text::{Language, Sentence};
    use crate::values::Locale;

    fn read(locale: &Locale, text: &str) -> Vec<f64> {
        let (sentence, mut numbers) = (Sentence::new(text, locale.language()), Vec::new());
        let text = sentence.text();
        locale.numbers().cardinals(text, 0, |end, number| numbers.extend((end == text.len()).then_some(number)));
        numbers
    }

    #[test]
    fn words_are_read_in_several_scripts() {
        for (language, text, number) in [
            ("en", "twenty-one", 21.0),
            ("en", "minus one hundred and five point two five", -105.25),
            ("en", "two million three hundred thousand and forty-one", 2_300_041.0),
            ("de", "zweihunderttausendeins", 200_001.0),
            ("de-AT", "einundzwanzig Komma fünf", 21.5),
            ("de", "eine", 1.0),
            ("fr", "quatre vingt dix-sept", 97.0),
            ("es", "treinta y una", 31.0),
            ("ru", "двадцать целых пять десятых", 20.5),
            ("zh-CN", "一百零五", 105.0),
            ("zh-TW", "兩", 2.0),
        ] {
            assert_eq!(read(&Locale::new(&Language::new(language)), text), [number], "{text}");
        }
        assert!(read(&Locale::new(&Language::default()), "twenty twenty").is_empty());
    }

    #[test]
    fn every_language_reads_what_it_spells() {
        let files = super::super::locale::SHIPPED.get_dir("cldr").unwrap().files();
        let tags = files.filter_map(|file| file.path().file_name()?.to_str()?.strip_suffix(".txt"));
        let mut unread = Vec::new();
        for tag in tags {
            let locale = Locale::new(&Language::new(tag));
            for number in (0..=130).chain([200, 365, 1000]).map(f64::from) {
                let words = locale.numbers().spell(number).filter(|words| !read(&locale, words).contains(&number));
                unread.extend(words.map(|words| format!("{tag} {number} {words}")));
            }
        }
        assert_eq!(unread, [""; 0]);
    }
}
