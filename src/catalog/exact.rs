//! Names that the words are, once both are folded.

use std::ops::Range;

use fst::raw::{Node, Transition};
use fst::{IntoStreamer, Streamer};
use smallvec::SmallVec;

use super::fold::{DIGIT_GAP, IN_DIGITS};
use super::sketch::BEGINNING;
use super::{Catalog, EntityId, NameId, Spelling};
use crate::text::{Sentence, Span, is_word_char};
use crate::values::Locale;

pub(super) type Key = SmallVec<[u8; 64]>;

/// A place in the fst. Its names have the ids from `first` on.
#[derive(Clone, Copy)]
pub(super) struct Cursor<'a> {
    keys: &'a fst::raw::Fst<bytes::Bytes>,
    node: Node<'a>,
    first: u64,
}

impl Cursor<'_> {
    #[inline(always)]
    pub fn step(self, byte: u8) -> Option<Self> {
        let transition = self.node.transition(self.node.find_input(byte)?);
        Some(Self { node: self.keys.node(transition.addr), first: self.first + transition.out.value(), ..self })
    }

    fn past_any_gap(self) -> impl Iterator<Item = Self> {
        std::iter::once(self).chain(self.step(DIGIT_GAP))
    }

    fn walk(self, bytes: &[u8]) -> Option<Self> {
        bytes.iter().try_fold(self, |cursor, &byte| cursor.step(byte))
    }

    #[inline(always)]
    pub fn name(self) -> Option<NameId> {
        self.node.is_final().then(|| NameId((self.first + self.node.final_output().value()) as u32))
    }
}

impl Catalog {
    fn root(&self) -> Cursor<'_> {
        Cursor { keys: &self.0.keys, node: self.0.keys.root(), first: 0 }
    }

    /// Where these pieces of a key lead, if some name is just those letters; otherwise perhaps nowhere.
    pub(super) fn walk(&self, pieces: &[&[u8]]) -> Option<Cursor<'_>> {
        let (mut beginning, mut length) = ([0; BEGINNING], 0);
        for (place, letter) in beginning.iter_mut().zip(pieces.iter().copied().flatten()) {
            (*place, length) = (*letter, length + 1);
        }
        let root = self.0.sketches.may_begin(&beginning[..length]).then(|| self.root())?;
        pieces.iter().try_fold(root, |cursor, piece| cursor.walk(piece))
    }

    /// The keys of some names. They are read side by side, so that their waits for memory overlap.
    pub(super) fn keys_of(&self, names: &[NameId]) -> SmallVec<[Key; 1]> {
        let fst = &self.0.keys;
        let mut keys: SmallVec<[Key; 1]> = names.iter().map(|_| Key::new()).collect();
        let root = fst.root().addr();
        let mut walks: SmallVec<[_; 8]> =
            keys.iter_mut().zip(names).map(|(key, name)| (key, root, u64::from(name.0))).collect();
        while !walks.is_empty() {
            walks.retain(|(key, place, rank)| {
                let Some(transition) = towards(&fst.node(*place), *rank) else { return false };
                key.push(transition.inp);
                (*place, *rank) = (transition.addr, *rank - transition.out.value());
                true
            });
            // Fetches every next node at once.
            std::hint::black_box(walks.iter().fold(0, |bits, (_, place, _)| bits | fst.as_bytes()[*place]));
        }
        drop(walks);
        keys
    }

    /// Gives every name that starts at a byte of the sentence's normalised text, with the byte where it ends.
    /// A name may end inside a word.
    pub fn names_at(&self, spelling: &Spelling, at: usize, mut each: impl FnMut(usize, NameId)) {
        let text = spelling.text();
        let is_symbol = |c: char| !is_word_char(c) && !matches!(c, ' ' | '&');
        let symbols = |from: usize| text[from..].find(|c| !is_symbol(c)).unwrap_or(text.len() - from);
        let leading = symbols(at);
        let mut cursor = (leading > 0).then(|| self.root());
        for end in at..at + leading {
            cursor = cursor.and_then(|cursor| cursor.step(text.as_bytes()[end]));
            cursor.and_then(Cursor::name).into_iter().for_each(|name| each(end + 1, name));
        }
        // A hyphen joins words or is a minus sign; it opens no name.
        if text[at + leading..].starts_with(' ') || text[at..].starts_with(['-', '_']) {
            return;
        }
        self.search(spelling, spelling.place(at), &mut |letters, name| {
            let Some(end) = spelling.end_of(letters) else { return };
            each(end, name);
            // Brackets and quotes close a name, and so do symbols that it was listed with.
            let trailing = symbols(end);
            if trailing > 0
                && !text[end + trailing..].starts_with(is_word_char)
                && self.may_end_with(name, &text[end..end + trailing])
            {
                each(end + trailing, name);
            }
        });
    }

    fn may_end_with(&self, name: NameId, symbols: &str) -> bool {
        symbols.ends_with([')', ']', '"', '\'', '”', '»', '“'])
            || self.bearers(name).take(4).any(|entity| self.spelling(entity).ends_with(symbols))
    }

    /// Gives every name that starts at a place in the letters, with the place where it ends.
    fn search(&self, spelling: &Spelling, start: usize, each: &mut dyn FnMut(usize, NameId)) {
        let may_be_respelt =
            spelling.numbers_from(start).first().is_some_and(|it| it.letters.start <= start + BEGINNING);
        if may_be_respelt || self.0.sketches.may_begin(&spelling.letters()[start..]) {
            self.follow(self.root(), spelling, start, each);
        }
    }

    /// Walks the letters from `start`, and branches wherever a number could be listed in its other spelling.
    fn follow(&self, mut cursor: Cursor, spelling: &Spelling, start: usize, each: &mut dyn FnMut(usize, NameId)) {
        let letters = spelling.letters();
        let (mut numbers, mut has_digits) = (spelling.numbers_from(start), false);
        for place in start..letters.len() {
            // A gap goes with the number after it, since words need none.
            while let [number, later @ ..] = numbers
                && number.letters.start <= place + usize::from(letters[place] == DIGIT_GAP)
            {
                for branch in cursor.past_any_gap().filter_map(|cursor| cursor.walk(&number.other_spelling)) {
                    branch.name().into_iter().for_each(|name| each(number.letters.end, name));
                    let next = number.letters.end + usize::from(letters.get(number.letters.end) == Some(&DIGIT_GAP));
                    branch.past_any_gap().for_each(|branch| self.follow(branch, spelling, next, each));
                }
                numbers = later;
            }
            let Some(next) = cursor.step(letters[place]) else { return };
            cursor = next;
            has_digits |= letters[place].is_ascii_digit();
            if let Some(name) = cursor.name() {
                each(place + 1, name);
            }
            if let Some(name) = has_digits.then(|| cursor.step(IN_DIGITS)?.name()).flatten() {
                each(place + 1, name);
            }
        }
    }

    /// The names that are exactly these words; one that is spelt the same way comes first.
    pub fn names_of(&self, spelling: &Spelling, span: Span) -> SmallVec<[NameId; 2]> {
        let (letters, mut names) = (spelling.letters_of(span), SmallVec::new());
        names.extend(
            self.walk(&[&spelling.letters()[letters.clone()]]).filter(|_| !letters.is_empty()).and_then(Cursor::name),
        );
        let mut add = |name, is_whole: bool| names.extend((is_whole && !names.contains(&name)).then_some(name));
        if letters.is_empty() {
            self.names_at(spelling, span.start as usize, |end, name| add(name, end == span.end as usize));
        } else {
            self.search(spelling, letters.start, &mut |end, name| add(name, end == letters.end));
        }
        names
    }

    /// The ids of the names that begin with these letters.
    pub(super) fn beginning_with(&self, letters: &[u8]) -> Range<usize> {
        let (mut cursor, mut end) = (self.root(), self.0.keys.len() as u64);
        for &letter in letters {
            let (Some(index), Some(next)) = (cursor.node.find_input(letter), cursor.step(letter)) else { return 0..0 };
            if index + 1 < cursor.node.len() {
                end = cursor.first + cursor.node.transition(index + 1).out.value();
            }
            cursor = next;
        }
        cursor.first as usize..end as usize
    }

    /// The most popular entities whose names begin with the typed text.
    pub fn complete(&self, typed: &str, locale: &Locale, limit: usize) -> Vec<EntityId> {
        const MOST_CONSIDERED: usize = 2000;
        let spelling = Spelling::new(&Sentence::new(typed, locale.language()), locale);
        let mut stream = self.0.keys.range().ge(spelling.letters()).into_stream();
        let mut entities = Vec::new();
        while let Some((_, name)) =
            stream.next().filter(|(key, _)| key.starts_with(spelling.letters()) && entities.len() < MOST_CONSIDERED)
        {
            let name = NameId(name.value() as u32);
            entities.extend(self.bearers(name).find(|&entity| self.own_name(entity) == name));
        }
        entities.sort_by(|&a, &b| self.popularity(b).total_cmp(&self.popularity(a)));
        entities.truncate(limit);
        entities
    }
}

/// The way on to the name that has this rank among those below a node, unless it ends here.
#[inline(always)]
fn towards(node: &Node, rank: u64) -> Option<Transition> {
    if node.is_empty() || rank == 0 && node.is_final() {
        return None;
    }
    let (mut low, mut high) = (0, node.len());
    while high - low > 1 {
        let middle = low.midpoint(high);
        (low, high) = if node.transition(middle).out.value() <= rank { (middle, high) } else { (low, middle) };
    }
    Some(node.transition(low))
}
