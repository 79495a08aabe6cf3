//! A sentence cut into words, for the recognisers that count them.

use std::ops::{Deref, Range};

use super::sentence::continues_word;
use super::{Sentence, Source, Span};

/// How a word was written.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Shape {
    Lower,
    Capitalised,
    Digits,
    /// Letters and digits together, as in "5pm".
    Mixed,
    /// Punctuation or a symbol.
    Mark,
}

/// A run of letters and digits, one character of a script without spaces, or one mark.
#[derive(Clone, Copy, Debug)]
pub struct Word {
    /// Empty for punctuation that normalisation dropped.
    pub span: Span,
    pub source: Source,
    /// [`hash_word`] of the normalised spelling.
    pub hash: u64,
    pub shape: Shape,
}

/// The words of a sentence in order, its punctuation included.
#[derive(Clone, Debug, Default)]
pub struct Words(Vec<Word>);

/// A hash that is the same on every machine, so that built models may store it.
pub const fn hash_word(word: &str) -> u64 {
    xxhash_rust::const_xxh3::xxh3_64(word.as_bytes())
}

impl Words {
    pub fn new(sentence: &Sentence) -> Self {
        let mut words = Self::default();
        words.read(sentence);
        words
    }

    pub fn read(&mut self, sentence: &Sentence) {
        self.0.clear();
        let text = sentence.text();
        let mut letters = text.char_indices().peekable();
        while let Some((start, mut last)) = letters.next() {
            if last == ' ' {
                continue;
            }
            while let Some((_, next)) = letters.next_if(|&(_, next)| continues_word(last, next)) {
                last = next;
            }
            let span = Span::new(start, letters.peek().map_or(text.len(), |&(at, _)| at));
            let source = sentence.source(span);
            self.push_dropped_marks(sentence, source.start as usize);
            let hash = xxhash_rust::xxh3::xxh3_64(sentence.slice(span).as_bytes());
            self.0.push(Word { span, source, hash, shape: shape(&sentence.original()[source.range()]) });
        }
        self.push_dropped_marks(sentence, sentence.original().len());
    }

    fn push_dropped_marks(&mut self, sentence: &Sentence, until: usize) {
        let (from, at) = self.0.last().map_or((0, 0), |word| (word.source.end as usize, word.span.end as usize));
        let gap = sentence.original().get(from..until).unwrap_or_default();
        for (offset, mark) in gap.match_indices(|c: char| !c.is_whitespace()) {
            let source = Source::new(from + offset, from + offset + mark.len());
            self.0.push(Word { span: Span::new(at, at), source, hash: hash_word(mark), shape: Shape::Mark });
        }
    }

    /// Lets words count as others, wherever hashes are compared.
    pub fn rehash(&mut self, other: impl Fn(u64) -> Option<u64>) {
        self.0.iter_mut().for_each(|word| word.hash = other(word.hash).unwrap_or(word.hash));
    }

    /// The indices of the words that a part of the original text touches.
    pub fn touching(&self, source: Source) -> Range<usize> {
        let start = self.0.partition_point(|word| word.source.end <= source.start);
        start..self.0.partition_point(|word| word.source.start < source.end).max(start)
    }

    /// The part of the original text that holds these words, of which there is at least one.
    pub fn source(&self, words: Range<usize>) -> Source {
        self.0[words.start].source.join(self.0[words.end - 1].source)
    }
}

impl Deref for Words {
    type Target = [Word];

    fn deref(&self) -> &[Word] {
        &self.0
    }
}

fn shape(written: &str) -> Shape {
    match (written.contains(char::is_alphabetic), written.contains(|c: char| c.is_ascii_digit())) {
        (true, true) => Shape::Mixed,
        (false, true) => Shape::Digits,
        (false, false) => Shape::Mark,
        (true, false) if written.starts_with(char::is_uppercase) => Shape::Capitalised,
        (true, false) => Shape::Lower,
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::text::Language;

    #[test]
    fn marks_and_ideographs_are_words_of_their_own() {
        let sentence = Sentence::new("Hi, I'm 打开 a. m.", &Language::default());
        let written: Vec<_> = Words::new(&sentence).iter().map(|w| &sentence.original()[w.source.range()]).collect();
        assert_eq!(written, ["Hi", ",", "I", "'", "m", "打", "开", "a", ".", "m", "."]);
    }

    proptest! {
        #![proptest_config(crate::testing::seeded(512))]

        #[test]
        fn words_stay_in_order_and_inside_any_text(text in "(\\PC|[ .,\u{301}ßİŉ]){0,24}") {
            let sentence = Sentence::new(&text, &Language::default());
            let words = Words::new(&sentence);
            prop_assert!(words.is_sorted_by_key(|word| word.source.start));
            for word in words.iter() {
                prop_assert!(text.get(word.source.range()).is_some());
                prop_assert!(word.span.is_empty() || sentence.span(word.source).contains(word.span));
            }
        }
    }
}
