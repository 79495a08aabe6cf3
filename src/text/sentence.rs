//! The normalised form of a sentence, which every matcher reads.

use std::ops::Range;

use icu_casemap::CaseMapper;
use icu_normalizer::ComposingNormalizerBorrowed;
use icu_properties::CodePointMapData;
use icu_properties::props::{GeneralCategory, GeneralCategoryGroup};

use super::{Language, Source, Span};

/// A sentence in NFC and folded case, with single spaces and no punctuation at the edges of words.
///
/// Accents stay. Reading into an existing value reuses its buffers.
#[derive(Clone, Debug, Default)]
pub struct Sentence {
    original: String,
    text: String,
    /// For each byte of `text`, where its character came from.
    sources: Vec<Source>,
    letters: Vec<(char, Source)>,
}

impl Sentence {
    pub fn new(original: &str, language: &Language) -> Self {
        let mut sentence = Self::default();
        sentence.read(original, language);
        sentence
    }

    pub fn read(&mut self, original: &str, language: &Language) {
        self.original.clear();
        self.original.push_str(original);
        self.text.clear();
        self.sources.clear();
        let mut letters = std::mem::take(&mut self.letters);
        letters.clear();
        fold_letters(original, language, |letter, source| letters.push((letter, source)));
        let mut next = 0;
        while let Some(&(letter, source)) = letters.get(next) {
            let marks = letters[next..].iter().take_while(|(letter, _)| is_edge_mark(*letter)).count();
            if marks == 0 {
                self.push(letter, source);
            } else if keeps_marks(&letters, next..next + marks) {
                letters[next..next + marks].iter().for_each(|&(mark, source)| self.push(mark, source));
            }
            next += marks.max(1);
        }
        self.trim_end();
        self.letters = letters;
    }

    /// Becomes `other` without the given spans, which are in order and do not overlap.
    pub fn read_without(&mut self, other: &Self, dropped: &[Span]) {
        self.original.clone_from(&other.original);
        self.text.clear();
        self.sources.clear();
        let mut dropped = dropped.iter().peekable();
        for (at, letter) in other.text.char_indices() {
            while dropped.next_if(|span| span.end as usize <= at).is_some() {}
            if dropped.peek().is_none_or(|span| at < span.start as usize) {
                self.push(letter, other.sources[at]);
            }
        }
        self.trim_end();
    }

    fn push(&mut self, letter: char, source: Source) {
        if letter != ' ' || !(self.text.is_empty() || self.text.ends_with(' ')) {
            self.text.push(letter);
            self.sources.resize(self.text.len(), source);
        }
    }

    fn trim_end(&mut self) {
        self.text.truncate(self.text.trim_end_matches(' ').len());
        self.sources.truncate(self.text.len());
    }

    pub fn original(&self) -> &str {
        &self.original
    }

    /// The normalised text.
    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn slice(&self, span: Span) -> &str {
        &self.text[span.range()]
    }

    /// Where a span of the normalised text came from.
    pub fn source(&self, span: Span) -> Source {
        match &self.sources[span.range()] {
            [] => {
                let at = self.sources.get(span.start as usize).map_or(self.original.len(), |s| s.start as usize);
                Source::new(at, at)
            }
            [only] => *only,
            [first, .., last] => first.join(*last),
        }
    }

    /// What became of a part of the original text, without spaces at its ends.
    pub fn span(&self, source: Source) -> Span {
        let start = self.sources.partition_point(|s| s.end <= source.start);
        let end = self.sources.partition_point(|s| s.start < source.end).max(start);
        let trimmed = self.text[start..end].trim_start_matches(' ');
        let start = end - trimmed.len();
        Span::new(start, start + trimmed.trim_end_matches(' ').len())
    }

    /// A part of the original text, in code points, as results and labelled files count.
    pub fn code_points(&self, source: Source) -> Range<usize> {
        let start = self.original[..source.start as usize].chars().count();
        start..start + self.original[source.range()].chars().count()
    }

    /// The reverse of [`Self::code_points`]; offsets past the end mean the end.
    pub fn source_of_code_points(&self, code_points: Range<usize>) -> Source {
        let byte = |n: usize| self.original.char_indices().nth(n).map_or(self.original.len(), |(at, _)| at);
        Source::new(byte(code_points.start), byte(code_points.end))
    }

    /// Whether a word may begin or end at this byte of the normalised text.
    pub fn is_boundary(&self, at: usize) -> bool {
        let Some((before, after)) = self.text.split_at_checked(at) else { return false };
        match (before.chars().next_back(), after.chars().next()) {
            (Some(before), Some(after)) => !continues_word(before, after),
            _ => true,
        }
    }
}

/// Text in NFC and folded case, as in a [`Sentence`], but with its punctuation and every space kept.
pub fn fold(text: &str, language: &Language) -> String {
    let mut folded = String::with_capacity(text.len());
    fold_letters(text, language, |letter, _| folded.push(letter));
    folded
}

/// Letters, digits and the marks that combine with them.
pub fn is_word_char(c: char) -> bool {
    // The standard library's table is slow for ideographs.
    matches!(c, '\u{4e00}'..='\u{9fff}') || c.is_alphanumeric() || is_combining(c)
}

/// Whether a character belongs to a script that is written without spaces between words.
pub fn is_unspaced(c: char) -> bool {
    matches!(c,
        '\u{0e00}'..='\u{0fff}' | '\u{1000}'..='\u{109f}' | '\u{1780}'..='\u{17ff}' // Thai to Tibetan, Myanmar, Khmer
        | '\u{3005}' | '\u{3007}' | '\u{3040}'..='\u{30ff}' | '\u{ff66}'..='\u{ff9f}' // kana
        | '\u{3400}'..='\u{9fff}' | '\u{f900}'..='\u{faff}' | '\u{20000}'..='\u{323af}') // ideographs
}

pub fn continues_word(before: char, after: char) -> bool {
    let joins = |c: char| is_word_char(c) && !is_unspaced(c);
    joins(before) && joins(after) || is_combining(after)
}

fn is_combining(c: char) -> bool {
    c >= '\u{300}' && GeneralCategoryGroup::Mark.contains(CodePointMapData::<GeneralCategory>::new().get(c))
}

fn fold_letters(text: &str, language: &Language, mut emit: impl FnMut(char, Source)) {
    let dotless = language.has_dotless_i();
    let plain = |c: char| match c {
        '’' => '\'',
        _ if c.is_whitespace() => ' ',
        _ => c.to_ascii_lowercase(),
    };
    if text.is_ascii() && !dotless {
        return text.bytes().enumerate().for_each(|(at, byte)| emit(plain(byte.into()), Source::new(at, at + 1)));
    }
    let mut emit_folded = |c: char, source: Source| match c {
        'I' if dotless => emit('ı', source),
        'İ' => emit('i', source),
        '\u{feff}' | '\u{200b}' | '\u{ad}' => {}
        _ if c.is_ascii() || is_unspaced(c) => emit(plain(c), source),
        _ => CaseMapper::new().fold_string(c.encode_utf8(&mut [0; 4])).chars().for_each(|c| emit(plain(c), source)),
    };
    let nfc = ComposingNormalizerBorrowed::new_nfc();
    if nfc.is_normalized(text) {
        return text.char_indices().for_each(|(at, c)| emit_folded(c, Source::new(at, at + c.len_utf8())));
    }
    // A letter composes only with the marks or Hangul vowels and finals after it, so each cluster keeps its offsets.
    let attaches = |c: char| is_combining(c) || matches!(c, '\u{1160}'..='\u{11ff}');
    let mut start = 0;
    for end in text.char_indices().filter(|&(_, c)| !attaches(c)).map(|(at, _)| at).chain([text.len()]) {
        nfc.normalize(&text[start..end]).chars().for_each(|c| emit_folded(c, Source::new(start, end)));
        start = end;
    }
}

fn is_edge_mark(c: char) -> bool {
    matches!(c, '.' | ',' | '?' | '!' | ';' | ':') || !c.is_ascii() && "¿¡؟。，？！；：…—–―".contains(c)
}

/// Marks stay between two word characters ("20.5"), and so does the last dot of an initialism ("a.c.").
fn keeps_marks(letters: &[(char, Source)], marks: Range<usize>) -> bool {
    let before = |distance: usize| marks.start.checked_sub(distance).map(|at| letters[at].0);
    let ends_initialism = marks.len() == 1
        && letters[marks.start].0 == '.'
        && before(2) == Some('.')
        && before(1).is_some_and(char::is_alphabetic)
        && before(3).is_some_and(char::is_alphabetic);
    ends_initialism || before(1).is_some_and(is_word_char) && letters.get(marks.end).is_some_and(|l| is_word_char(l.0))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn normalised(text: &str, language: &str) -> String {
        Sentence::new(text, &Language::new(language)).text().to_owned()
    }

    #[test]
    fn punctuation_goes_only_at_the_edges_of_words() {
        assert_eq!(
            normalised(" ¿Set  the A.C. to 20.5, Mr. Smith’s way? ", "en"),
            "set the a.c. to 20.5 mr smith's way"
        );
    }

    #[test]
    fn case_folds_by_the_language() {
        assert_eq!(normalised("STRASSE Straße МОСКВА", "de"), "strasse strasse москва");
        assert_eq!(normalised("IŞIK İzmir", "tr"), "ışık izmir");
    }

    #[test]
    fn spans_lead_back_to_the_original() {
        let sentence = Sentence::new("🙂 CAFE\u{301}, tea", &Language::default());
        assert_eq!(sentence.text(), "🙂 café tea");
        let source = sentence.source(Span::new(5, 10));
        assert_eq!(sentence.code_points(source), 2..7);
        assert_eq!(sentence.slice(sentence.span(source)), "café");
    }
}
