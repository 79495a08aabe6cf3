//! One character without its accents and stylistic variants.

use icu_normalizer::DecomposingNormalizerBorrowed;
use icu_properties::CodePointMapData;
use icu_properties::props::GeneralCategory;

use crate::text::is_word_char;

/// Gives the letters of a key that a case-folded character stands for: none for punctuation and symbols.
#[inline]
pub fn fold_letter(written: char, mut emit: impl FnMut(char)) {
    match written {
        _ if written.is_ascii_alphanumeric() => emit(written.to_ascii_lowercase()),
        _ if written.is_ascii() => {}
        '\u{4e00}'..='\u{9fff}' => emit(written),
        _ => fold_decomposed(written, &mut emit),
    }
}

fn fold_decomposed(written: char, emit: &mut dyn FnMut(char)) {
    // Asked before decomposing, or the symbol ™ would become letters.
    if !is_word_char(written) || matches!(written, 'ʻ' | 'ʼ' | 'ʹ' | 'ʾ' | 'ʿ') {
        return;
    }
    let parts = DecomposingNormalizerBorrowed::new_nfkd().normalize_iter(std::iter::once(written));
    for part in parts.filter(|&part| is_word_char(part) && !is_optional_mark(part)) {
        match part {
            _ if part.is_ascii() => emit(part.to_ascii_lowercase()),
            'æ' => "ae".chars().for_each(&mut *emit),
            'œ' => "oe".chars().for_each(&mut *emit),
            'þ' => "th".chars().for_each(&mut *emit),
            'ø' => emit('o'),
            'ł' => emit('l'),
            'đ' | 'ð' => emit('d'),
            'ħ' => emit('h'),
            'ı' => emit('i'),
            // Katakana as hiragana: a speech recogniser may write either.
            '\u{30a1}'..='\u{30f6}' => emit(char::from_u32(part as u32 - 0x60).unwrap_or(part)),
            _ => emit(ascii_digit(part).unwrap_or(part)),
        }
    }
}

/// Marks that writers leave out. Those of Indic scripts, Thai and kana make another word, and stay.
fn is_optional_mark(mark: char) -> bool {
    matches!(mark,
        '\u{300}'..='\u{36f}' | '\u{1ab0}'..='\u{1aff}' | '\u{1dc0}'..='\u{1dff}' // Latin, Greek and Cyrillic accents
        | '\u{591}'..='\u{5c7}' | '\u{640}' | '\u{64b}'..='\u{65f}' | '\u{670}' // Hebrew and Arabic vowels
        | '\u{20d0}'..='\u{20ff}' | '\u{fe00}'..='\u{fe0f}') // keycaps and variation selectors
}

/// Unicode keeps every script's digits in runs from zero to nine.
fn ascii_digit(digit: char) -> Option<char> {
    let is_digit = |c: &char| CodePointMapData::<GeneralCategory>::new().get(*c) == GeneralCategory::DecimalNumber;
    let place = ('\0'..=digit).rev().take_while(is_digit).count().checked_sub(1)?;
    char::from_digit(place as u32 % 10, 10)
}
