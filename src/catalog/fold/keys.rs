//! The keys under which a listed name is found.

use super::spelling::ampersand;
use super::{Spelling, fold_letter};
use crate::text::{self, Sentence};
use crate::values::Locale;

/// Ends a key whose number words became digits. Said digits reach it; said number words have the plain key.
pub const IN_DIGITS: u8 = 1;
/// Ends the key of a name without its bracketed suffix, which only the forgiving layers look at.
pub const SHORTENED: u8 = 2;

const ROMAN: [&str; 19] = [
    "II", "III", "IV", "V", "VI", "VII", "VIII", "IX", "X", "XI", "XII", "XIII", "XIV", "XV", "XVI", "XVII", "XVIII",
    "XIX", "XX",
];

/// Folds listed names one after another, in the same buffers.
pub struct KeyMaker<'a> {
    locale: &'a Locale,
    sentence: Sentence,
    spelling: Spelling,
    key: Vec<u8>,
}

impl<'a> KeyMaker<'a> {
    pub fn new(locale: &'a Locale) -> Self {
        Self { locale, sentence: Sentence::default(), spelling: Spelling::default(), key: Vec::new() }
    }

    /// Folds a name and returns its own key. That of a name with no letter or digit is its symbols.
    pub fn read(&mut self, name: &str) -> &[u8] {
        self.sentence.read(name, self.locale.language());
        self.spelling.read(&self.sentence, self.locale);
        if !self.spelling.letters().is_empty() {
            return self.spelling.letters();
        }
        self.key = symbols(name, self.locale);
        &self.key
    }

    /// The words of the name last read.
    pub fn words(&self) -> impl Iterator<Item = &[u8]> {
        let letters = self.spelling.letters();
        self.spelling.words(0..letters.len()).map(|word| &letters[word])
    }

    /// Gives the further keys of `name`, which was the last read.
    pub fn variants(&mut self, name: &str, mut emit: impl FnMut(&[u8])) {
        self.key.clear();
        if self.spelling.write_in_digits(0..self.spelling.letters().len(), &mut self.key) {
            self.key.push(IN_DIGITS);
            emit(&self.key);
        }
        let mut respell = |text: &str, mark: Option<u8>| {
            self.sentence.read(text, self.locale.language());
            self.spelling.read_letters(self.sentence.text(), self.locale);
            self.spelling.letters().clone_into(&mut self.key);
            if !self.key.is_empty() {
                self.key.extend(mark);
                emit(&self.key);
            }
        };
        if name.contains('&') {
            respell(&name.replace('&', " "), None);
        }
        if let Some(text) = with_roman_as_digits(name) {
            respell(&text, None);
        }
        if self.locale.language().primary() == "de" && name.contains(['ä', 'ö', 'ü', 'Ä', 'Ö', 'Ü']) {
            respell(&name.to_lowercase().replace('ä', "ae").replace('ö', "oe").replace('ü', "ue"), None);
        }
        if let Some(short) = without_brackets(name) {
            respell(short, Some(SHORTENED));
        }
    }

    /// About how many characters of a key one listed character gives.
    pub fn letters_in(&self, written: char) -> usize {
        let mut count = 0;
        match written {
            '&' => count = ampersand(self.locale).chars().count(),
            'ß' => count = 2,
            _ => written.to_lowercase().for_each(|letter| fold_letter(letter, |_| count += 1)),
        }
        count
    }
}

/// Whether two listed texts are one name but for case, accents and punctuation.
pub fn same_name(a: &str, b: &str) -> bool {
    let key = |name: &str| {
        let mut key = smallvec::SmallVec::<[char; 64]>::new();
        name.chars().flat_map(char::to_lowercase).for_each(|letter| fold_letter(letter, |letter| key.push(letter)));
        key
    };
    let differ_at_once = matches!((a.as_bytes(), b.as_bytes()), ([a, ..], [b, ..])
        if a.is_ascii_alphanumeric() && b.is_ascii_alphanumeric() && !a.eq_ignore_ascii_case(b));
    a == b || !differ_at_once && key(a) == key(b)
}

/// The key of a name that has only symbols.
fn symbols(name: &str, locale: &Locale) -> Vec<u8> {
    let mut key = text::fold(name, locale.language());
    key.retain(|symbol| symbol != ' ' && symbol != '\u{fe0f}' && !symbol.is_control());
    key.into_bytes()
}

/// "Help!" for "Help! (Live) [Remastered]"; `None` for a name that does not end in brackets.
fn without_brackets(name: &str) -> Option<&str> {
    let shorten = |name: &str| {
        let open = match name.chars().next_back()? {
            ')' => '(',
            ']' => '[',
            '）' => '（',
            '】' => '【',
            _ => return None,
        };
        Some(name[..name.rfind(open)?].trim_end().len()).filter(|&end| end > 0)
    };
    std::iter::successors(shorten(name), |&end| shorten(&name[..end])).last().map(|end| &name[..end])
}

/// "Rocky 2" for "Rocky II". A single letter is more often an initial than a numeral, and stays.
fn with_roman_as_digits(name: &str) -> Option<String> {
    let value = |word: &str| {
        let word = word.trim_end_matches([':', ',', '.', ')']);
        ROMAN.iter().position(|&numeral| word.len() > 1 && numeral == word).map(|index| index + 2)
    };
    let may_hold_numeral =
        name.as_bytes().windows(3).any(|three| matches!(three, [b' ', b'I' | b'V' | b'X', b'I' | b'V' | b'X']));
    let respell = |word: &str| value(word).map_or_else(|| word.to_owned(), |value| value.to_string());
    (may_hold_numeral && name.split(' ').any(|word| value(word).is_some()))
        .then(|| name.split(' ').map(respell).collect::<Vec<_>>().join(" "))
}
