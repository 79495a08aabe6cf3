//! A sentence folded as names are, with the way back to its text.

use std::io::Write;
use std::ops::Range;

use smallvec::SmallVec;

use super::fold_letter;
use crate::text::{Sentence, Span, is_word_char};
use crate::values::Locale;

/// Stands for whatever parts two numbers, so that "1.5" and "1 5" are not "15".
pub const DIGIT_GAP: u8 = b'.';

/// A sentence as catalogs read it. Make it once, and ask any number of catalogs.
///
/// Reading into an existing value reuses its buffers.
#[derive(Clone, Debug, Default)]
pub struct Spelling {
    text: String,
    /// The key of the whole text, in UTF-8.
    letters: Vec<u8>,
    /// For each byte of `text` and its end, how many bytes of `letters` came before.
    places: Vec<u32>,
    /// For each byte of `letters`, where its character ends in `text`; 0 if that character has more bytes to give.
    ends: Vec<u32>,
    /// In order of their start.
    numbers: Vec<Number>,
    /// The runs of letters between spaces and marks, as ranges of `letters`.
    words: Vec<Span>,
}

/// A number, which may be listed in digits though it was said in words, or the other way round.
#[derive(Clone, Debug)]
pub struct Number {
    /// Of the spelling's letters.
    pub letters: Range<usize>,
    pub other_spelling: SmallVec<[u8; 16]>,
    /// False for digits, and for the "twenty" of "twenty one".
    pub is_longest: bool,
}

impl Spelling {
    pub fn new(sentence: &Sentence, locale: &Locale) -> Self {
        let mut spelling = Self::default();
        spelling.read(sentence, locale);
        spelling
    }

    pub fn read(&mut self, sentence: &Sentence, locale: &Locale) {
        self.read_letters(sentence.text(), locale);
        self.read_numbers(sentence, locale);
    }

    pub(super) fn read_letters(&mut self, text: &str, locale: &Locale) {
        let Self { letters, places, ends, words, .. } = self;
        text.clone_into(&mut self.text);
        letters.clear();
        places.clear();
        ends.clear();
        words.clear();
        self.numbers.clear();
        let mut in_word = false;
        for (at, written) in text.char_indices() {
            if in_word && written.is_ascii_lowercase() {
                places.push(letters.len() as u32);
                letters.push(written as u8);
                ends.push(at as u32 + 1);
                continue;
            }
            let word_end = letters.len();
            if !in_word && letters.last().is_some_and(u8::is_ascii_digit) && parts_numbers(&text[at..]) {
                letters.push(DIGIT_GAP);
            }
            let start = letters.len();
            let mut push = |letter: char| letters.extend(letter.encode_utf8(&mut [0; 4]).bytes());
            match written {
                '&' => ampersand(locale).chars().for_each(|letter| fold_letter(letter, &mut push)),
                _ => fold_letter(written, push),
            }
            let end = at + written.len_utf8();
            places.resize(end, start as u32);
            ends.resize(letters.len(), 0);
            if let Some(last) = words.last_mut().filter(|_| in_word) {
                last.end = word_end as u32;
            }
            let gave_letters = letters.len() > start;
            if gave_letters && (!in_word || written == '&') {
                words.push(Span::new(start, letters.len()));
            }
            // An accent with no composed form gives no letter, but belongs to the one before it.
            let is_letter = gave_letters || in_word && is_word_char(written);
            if let Some(last) = ends.last_mut().filter(|_| is_letter) {
                *last = end as u32;
            }
            in_word = is_letter && written != '&' || in_word && written == '\'';
        }
        places.push(letters.len() as u32);
        if let Some(last) = words.last_mut().filter(|_| in_word) {
            last.end = letters.len() as u32;
        }
    }

    fn read_numbers(&mut self, sentence: &Sentence, locale: &Locale) {
        let text = sentence.text();
        let mut after_letter = false;
        for (at, written) in text.char_indices() {
            let inside_word = after_letter && written.is_ascii();
            after_letter = written.is_ascii_alphanumeric();
            if written.is_ascii_digit() && !inside_word {
                self.read_digits(at, locale);
            }
            if inside_word || written.is_ascii() && !written.is_ascii_alphabetic() || !sentence.is_boundary(at) {
                continue;
            }
            let first = self.numbers.len();
            locale.numbers().cardinals(text, at, |end, value| {
                let letters = self.places[at] as usize..self.places[end] as usize;
                let is_whole_word = sentence.is_boundary(end) && !text[end..].starts_with('\'');
                if !is_whole_word || letters.is_empty() || !(0.0..1e15).contains(&value) {
                    return;
                }
                let mut digits = [0; 24];
                let mut room = &mut digits[..];
                let written =
                    if value.fract() == 0.0 { write!(room, "{}", value as u64) } else { write!(room, "{value}") };
                let length = 24 - room.len();
                let digits = SmallVec::from_slice(&digits[..length]);
                let is_new =
                    self.numbers[first..].iter().all(|old| old.letters != letters || old.other_spelling != digits);
                if written.is_ok() && is_new {
                    self.numbers.push(Number { letters, other_spelling: digits, is_longest: false });
                }
            });
            let longest = self.numbers[first..].iter().map(|number| number.letters.end).max();
            self.numbers[first..].iter_mut().for_each(|number| number.is_longest = Some(number.letters.end) == longest);
        }
    }

    fn read_digits(&mut self, at: usize, locale: &Locale) {
        let digits = self.text[at..].split(|c: char| !c.is_ascii_digit()).next().unwrap_or_default();
        let is_plain = digits.len() == 1 || digits.len() <= 3 && !digits.starts_with('0');
        if let Some(words) = digits.parse().ok().filter(|_| is_plain).and_then(|number| locale.numbers().spell(number))
        {
            let (start, mut other_spelling) = (self.place(at), SmallVec::new());
            words.chars().for_each(|letter| {
                fold_letter(letter, |letter| other_spelling.extend(letter.encode_utf8(&mut [0; 4]).bytes()))
            });
            self.numbers.push(Number { letters: start..start + digits.len(), other_spelling, is_longest: false });
        }
    }

    pub(in crate::catalog) fn text(&self) -> &str {
        &self.text
    }

    pub(in crate::catalog) fn letters(&self) -> &[u8] {
        &self.letters
    }

    /// How many bytes of letters lie before a byte of the text.
    pub(in crate::catalog) fn place(&self, at: usize) -> usize {
        self.places[at] as usize
    }

    /// The letters of a part of the text.
    pub(in crate::catalog) fn letters_of(&self, span: Span) -> Range<usize> {
        let (start, end) = (self.place(span.start as usize), self.place(span.end as usize));
        start..end - usize::from(self.letters[start..end].last() == Some(&DIGIT_GAP))
    }

    /// Where the text ends that gave the first `count` bytes of letters, unless that is inside a character.
    pub(in crate::catalog) fn end_of(&self, count: usize) -> Option<usize> {
        Some(self.ends[count - 1] as usize).filter(|&end| end > 0)
    }

    /// The number words that start at or after a place in the letters.
    pub(in crate::catalog) fn numbers_from(&self, place: usize) -> &[Number] {
        &self.numbers[self.numbers.partition_point(|number| number.letters.start < place)..]
    }

    /// The words that lie in a range of the letters, cut to it.
    pub(in crate::catalog) fn words(&self, letters: Range<usize>) -> impl Iterator<Item = Range<usize>> + Clone {
        let first = self.words.partition_point(|word| word.end as usize <= letters.start);
        let words = self.words[first..].iter().take_while(move |word| (word.start as usize) < letters.end);
        words.map(move |word| letters.start.max(word.start as usize)..letters.end.min(word.end as usize))
    }

    /// Appends a range of the letters with its number words as digits. False if it has none.
    pub(in crate::catalog) fn write_in_digits(&self, letters: Range<usize>, out: &mut Vec<u8>) -> bool {
        let append = |out: &mut Vec<u8>, piece: &[u8]| {
            let gap = out.last().is_some_and(u8::is_ascii_digit) && piece.first().is_some_and(u8::is_ascii_digit);
            out.extend(gap.then_some(DIGIT_GAP));
            out.extend(piece);
        };
        let mut next = letters.start;
        for number in self.numbers_from(letters.start) {
            if number.is_longest && number.letters.start >= next && number.letters.end <= letters.end {
                append(out, &self.letters[next..number.letters.start]);
                append(out, &number.other_spelling);
                next = number.letters.end;
            }
        }
        append(out, &self.letters[next..letters.end]);
        next > letters.start
    }
}

/// The word that "&" is read as.
pub(super) fn ampersand(locale: &Locale) -> &str {
    locale.words().and.as_deref().unwrap_or("and")
}

/// Whether digits after a gap are a new number. Exactly three continue the last, as in "10,000" and "10 000".
fn parts_numbers(rest: &str) -> bool {
    !matches!(rest.bytes().take(4).take_while(u8::is_ascii_digit).count(), 0 | 3)
}
