//! One language's data: what is shipped, and what a project adds.

use include_dir::{Dir, include_dir};
use serde::{Deserialize, Serialize};

use super::{BuiltIn, Moment, Numbers, Phrasebook, Phrases, Read, SmallWords};
use crate::Name;
use crate::diagnostic::{Diagnostic, Origin};
use crate::text::Language;

pub(super) static SHIPPED: Dir = include_dir!("$CARGO_MANIFEST_DIR/languages");

/// Tags whose data CLDR keeps under another.
const PARENTS: [(&str, &str); 4] = [("zh-TW", "zh-Hant"), ("zh-HK", "zh-Hant"), ("zh-MO", "zh-Hant"), ("nb", "no")];

/// A file from a project's `languages/<tag>/`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct LanguageFile {
    pub file: Name,
    pub text: String,
}

pub struct Locale {
    language: Language,
    numbers: Numbers,
    phrases: Phrases,
    words: SmallWords,
    phrasebook: Phrasebook,
    own_files: Vec<LanguageFile>,
}

/// The shipped file for the language or its nearest parent. `{}` in the path stands for the tag.
pub fn shipped(path: &str, language: &Language) -> Option<&'static str> {
    let parent = |tag| PARENTS.iter().find(|(child, _)| *child == tag).map_or(tag, |(_, parent)| *parent);
    language.fallbacks().find_map(|tag| SHIPPED.get_file(path.replace("{}", parent(tag))))?.contents_utf8()
}

impl Locale {
    pub fn new(language: &Language) -> Self {
        Self::with_files(language, Vec::new()).0
    }

    pub fn with_files(language: &Language, own_files: Vec<LanguageFile>) -> (Self, Vec<Diagnostic>) {
        let own = |name: &str| find(&own_files, name);
        let rules = own("numbers.txt").map(|(_, text)| text).or_else(|| shipped("cldr/{}.txt", language));
        let (phrases, mut diagnostics) = Phrases::new(language, own("values.ron"));
        let mut words = SmallWords::default();
        for (file, text) in
            shipped("{}/words.ron", language).map(|text| ("words.ron", text)).into_iter().chain(own("words.ron"))
        {
            match crate::formats::ron::from_str(file, text) {
                Ok(more) => words.extend(more, language),
                Err(error) => diagnostics.push(error),
            }
        }
        let (phrasebook, errors) = Phrasebook::new(language, words.and.as_deref(), own("dialog.ron"));
        diagnostics.extend(errors);
        let numbers = Numbers::new(rules.unwrap_or_default(), language);
        if let Some((file, _)) = own("numbers.txt").filter(|(_, text)| numbers.is_empty() && !text.trim().is_empty()) {
            let warning = Diagnostic::warning(Origin::file(file), "it has no rules, so only digits are read");
            diagnostics.push(warning.with_help("start with `%spellout-numbering:`, then lines such as `0: zero;`"));
        }
        (Self { language: language.clone(), numbers, phrases, words, phrasebook, own_files }, diagnostics)
    }

    pub fn language(&self) -> &Language {
        &self.language
    }

    pub fn numbers(&self) -> &Numbers {
        &self.numbers
    }

    pub fn words(&self) -> &SmallWords {
        &self.words
    }

    pub fn phrasebook(&self) -> &Phrasebook {
        &self.phrasebook
    }

    pub fn own_files(&self) -> &[LanguageFile] {
        &self.own_files
    }

    /// The path and text of the project's own file of this name.
    pub fn own_file(&self, name: &str) -> Option<(&str, &str)> {
        find(&self.own_files, name)
    }

    /// Gives the end and value of every reading that starts at a byte of normalised text.
    pub fn read(
        &self,
        kind: BuiltIn,
        text: &str,
        at: usize,
        now: &jiff::ZonedDateTime,
        each: &mut dyn FnMut(usize, Read),
    ) {
        self.phrases.read(kind, &self.numbers, text, at, now, each);
    }

    /// Reads a time together with its date and the words around it.
    pub(crate) fn settle(&self, moment: Moment, text: &str, now: &jiff::ZonedDateTime) {
        self.phrases.settle(moment, &self.numbers, text, now);
    }

    /// One of the ways to say a value of this kind.
    pub fn sample(&self, kind: BuiltIn, rng: &mut fastrand::Rng) -> String {
        self.phrases.sample(kind, &self.numbers, rng)
    }
}

fn find<'a>(files: &'a [LanguageFile], name: &str) -> Option<(&'a str, &'a str)> {
    let own = files.iter().find(|own| own.file.rsplit('/').next() == Some(name))?;
    Some((&own.file, &own.text))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_shipped_language_has_negations_and_a_conjunction() {
        for tag in SHIPPED.dirs().filter_map(|folder| folder.path().to_str()).filter(|&tag| tag != "cldr") {
            let (locale, errors) = Locale::with_files(&Language::new(tag), Vec::new());
            let words = locale.words();
            assert_eq!(errors, []);
            assert!(words.and.is_some() && !words.negations.is_empty(), "{tag}");
            assert!(words.negations.iter().all(|word| !word.is_empty() && !words.fillers.contains(word)), "{tag}");
        }
    }
}
