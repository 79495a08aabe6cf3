//! Cuts text into the runs that are split into pieces, cleaned as the model's tokenizer cleans them.

use icu_normalizer::DecomposingNormalizerBorrowed;
use icu_properties::CodePointMapData;
use icu_properties::props::{GeneralCategory, GeneralCategoryGroup};
use serde::Deserialize;
use spm_precompiled::Precompiled;
use unicode_segmentation::UnicodeSegmentation;

use crate::text::Source;

/// SentencePiece's sign for the start of a word.
const WORD_START: char = '▁';

/// Cleaned text without spaces.
#[derive(Default)]
pub struct Run {
    pub text: String,
    /// For each byte of `text`, where its character came from.
    pub sources: Vec<Source>,
}

impl Run {
    fn push(&mut self, letter: char, source: Source) {
        self.text.push(letter);
        self.sources.resize(self.text.len(), source);
    }

    fn finish(&mut self, each: &mut impl FnMut(&Self)) {
        if !self.text.is_empty() {
            each(self);
        }
        self.text.clear();
        self.sources.clear();
    }
}

#[derive(Deserialize)]
pub struct BertRules {
    lowercase: bool,
    strip_accents: Option<bool>,
    handle_chinese_chars: bool,
}

pub enum Normaliser {
    Bert(BertRules),
    SentencePiece(Precompiled),
}

impl Normaliser {
    pub fn runs(&self, text: &str, mut each: impl FnMut(&Run)) {
        let mut run = Run::default();
        match self {
            Self::Bert(rules) => rules.runs(text, &mut run, &mut each),
            Self::SentencePiece(map) => mapped_runs(map, text, &mut run, &mut each),
        }
        run.finish(&mut each);
    }
}

impl BertRules {
    fn runs(&self, text: &str, run: &mut Run, each: &mut impl FnMut(&Run)) {
        let category = |letter| CodePointMapData::<GeneralCategory>::new().get(letter);
        for (at, written) in text.char_indices() {
            let source = Source::new(at, at + written.len_utf8());
            let mut push = |letter: char| {
                let alone = letter.is_ascii_punctuation()
                    || GeneralCategoryGroup::Punctuation.contains(category(letter))
                    || self.handle_chinese_chars && is_ideograph(letter);
                if alone || letter.is_whitespace() {
                    run.finish(each);
                }
                match letter {
                    _ if letter.is_whitespace() => {}
                    _ if self.lowercase => letter.to_lowercase().for_each(|letter| run.push(letter, source)),
                    _ => run.push(letter, source),
                }
                if alone {
                    run.finish(each);
                }
            };
            match category(written) {
                _ if matches!(written, ' '..='~' | '\t' | '\n' | '\r') => push(written),
                GeneralCategory::Control | GeneralCategory::Format | GeneralCategory::PrivateUse => {}
                _ if written == char::REPLACEMENT_CHARACTER => {}
                _ if self.strip_accents.unwrap_or(self.lowercase) => DecomposingNormalizerBorrowed::new_nfd()
                    .normalize_iter(std::iter::once(written))
                    .filter(|&part| category(part) != GeneralCategory::NonspacingMark)
                    .for_each(push),
                _ => push(written),
            }
        }
    }
}

/// The blocks that BERT counts as Chinese.
fn is_ideograph(letter: char) -> bool {
    matches!(u32::from(letter), 0x3400..=0x4DBF | 0x4E00..=0x9FFF | 0xF900..=0xFAFF | 0x20000..=0x2A6DF
        | 0x2A700..=0x2B81F | 0x2B920..=0x2CEAF | 0x2F800..=0x2FA1F)
}

fn mapped_runs(map: &Precompiled, text: &str, run: &mut Run, each: &mut impl FnMut(&Run)) {
    for (at, grapheme) in text.grapheme_indices(true) {
        let source = Source::new(at, at + grapheme.len());
        let mut push = |letter: char| {
            if letter.is_whitespace() || letter == WORD_START {
                run.finish(each);
            }
            if !letter.is_whitespace() {
                if run.text.is_empty() && letter != WORD_START {
                    run.push(WORD_START, source);
                }
                run.push(letter, source);
            }
        };
        // The reference maps only short graphemes as a whole.
        match Some(grapheme).filter(|grapheme| grapheme.len() < 6).and_then(|grapheme| map.transform(grapheme)) {
            Some(mapped) => mapped.chars().for_each(push),
            None => {
                for part in grapheme.split_inclusive(|_| true) {
                    map.transform(part).unwrap_or(part).chars().for_each(&mut push);
                }
            }
        }
    }
}
