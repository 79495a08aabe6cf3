//! Text that can be cut and joined, and remembers where each letter came from.

use std::ops::Range;

use crate::frame::Slot;
use crate::text::{Language, Sentence, Shape, Span, Words, is_unspaced};

/// It is indexed by code point, as slots are.
#[derive(Clone, Debug, Default)]
pub(crate) struct Wording {
    /// Each with its place in what was said just now. Words of an earlier turn have none.
    letters: Vec<(char, Option<usize>)>,
}

impl Wording {
    pub fn new(text: &str) -> Self {
        Self { letters: text.chars().zip((0..).map(Some)).collect() }
    }

    /// A text with other words in place of some ranges, which are in order. Each new word stands for its whole range.
    pub fn swapped(text: &str, swaps: &[(Range<usize>, String)]) -> Self {
        let mut wording = Self::new(text);
        for (gone, words) in swaps.iter().rev() {
            let ends = [gone.start, gone.end - 1].map(Some).into_iter().cycle();
            wording.letters.splice(gone.clone(), words.chars().zip(ends));
        }
        wording
    }

    pub fn remembered(text: &str) -> Self {
        Self { letters: text.chars().map(|letter| (letter, None)).collect() }
    }

    pub fn len(&self) -> usize {
        self.letters.len()
    }

    pub fn is_empty(&self) -> bool {
        self.letters.is_empty()
    }

    pub fn text(&self) -> String {
        self.letters.iter().map(|(letter, _)| letter).collect()
    }

    pub fn sentence(&self, language: &Language) -> Sentence {
        Sentence::new(&self.text(), language)
    }

    /// A part, without spaces or commas at its ends. Offsets past the end mean the end.
    pub fn part(&self, range: Range<usize>) -> Self {
        let mut letters = self.letters.get(range.start..range.end.min(self.len())).unwrap_or_default();
        let is_gap = |letter: &char| letter.is_whitespace() || matches!(letter, ',' | ';' | '，');
        while let [(first, _), rest @ ..] = letters
            && is_gap(first)
        {
            letters = rest;
        }
        while let [rest @ .., (last, _)] = letters
            && is_gap(last)
        {
            letters = rest;
        }
        Self { letters: letters.to_vec() }
    }

    /// Puts other words in place of a range, and tells where they are now.
    pub fn with(&self, range: Range<usize>, words: &Self) -> (Self, Range<usize>) {
        let mut joined = self.part(0..range.start);
        joined.push(words);
        let end = joined.len();
        joined.push(&self.part(range.end..self.len()));
        (joined, end - words.len()..end)
    }

    fn push(&mut self, words: &Self) {
        if let (Some(&(last, _)), Some(&(next, _))) = (self.letters.last(), words.letters.first())
            && !(is_unspaced(last) && is_unspaced(next) || last == '\'')
        {
            self.letters.push((' ', None));
        }
        self.letters.extend(&words.letters);
    }

    /// Where its words are, without the punctuation.
    pub fn words(&self, language: &Language) -> Vec<Range<usize>> {
        let sentence = self.sentence(language);
        let words = Words::new(&sentence);
        let spoken = words.iter().filter(|word| word.shape != Shape::Mark || !word.span.is_empty());
        spoken.map(|word| sentence.code_points(word.source)).collect()
    }

    /// Where a part stands in what was said just now. `None` if it is all remembered.
    pub fn origin(&self, part: Range<usize>) -> Option<Range<usize>> {
        let places = self.letters.get(part)?.iter().filter_map(|(_, place)| *place);
        Some(places.clone().min()?..places.max()? + 1)
    }

    /// Makes the slots of a frame of these words count in the sentence that they were cut from.
    pub fn restore_places(&self, slots: &mut [Slot]) {
        for slot in slots {
            (slot.start, slot.end) = place(slot).and_then(|at| self.origin(at)).map(|at| (at.start, at.end)).unzip();
            slot.frame.iter_mut().for_each(|frame| self.restore_places(&mut frame.slots));
        }
    }
}

/// The code points of a slot's words.
pub(crate) fn place(slot: &Slot) -> Option<Range<usize>> {
    Some(slot.start?..slot.end?)
}

pub(crate) fn place_of_span(sentence: &Sentence, span: Span) -> Range<usize> {
    sentence.code_points(sentence.source(span))
}

pub(crate) fn covers(outer: &Range<usize>, inner: &Range<usize>) -> bool {
    outer.start <= inner.start && inner.end <= outer.end
}

/// The slots at every depth that hold no frame.
pub(crate) fn leaves(slots: &[Slot]) -> Vec<&Slot> {
    slots.iter().flat_map(|slot| slot.frame.as_ref().map_or_else(|| vec![slot], |frame| leaves(&frame.slots))).collect()
}
