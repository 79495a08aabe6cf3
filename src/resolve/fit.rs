//! How well a guess fits each pattern of its intent, in words and slots but not in their order.

use smallvec::SmallVec;

use crate::schema::outline::{Outline, Phrase, slot_bit};
use crate::schema::{PatternId, Reading, Schema, SlotId, TypeId, TypeKind};
use crate::text::{Sentence, Shape, Word, hash_word};
use crate::values::{Locale, SmallWords};

/// The best way through a pattern.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Fit {
    /// A bit for each of the sentence's first 64 words that it has.
    pub explained: u64,
    /// How many of its meaningful words the sentence lacks.
    pub missing: u32,
    /// Whether it lacks any word at all.
    pub is_partial: bool,
    /// Whether it lacks a filler that is no article, such as the "on" of "lights on".
    pub lacks_link: bool,
    /// Whether it lacks a word that makes a number a change, such as the "up" of "volume up 5".
    pub lacks_change: bool,
    /// Whether it lacks the first word that says much, which is mostly the verb, and whether it has reached one.
    pub lacks_opening: bool,
    is_opened: bool,
    /// The guess's slots that it has, and how many others it needs.
    slots: u64,
    strays: u32,
    /// The slots in which it takes any text.
    open: u64,
    /// The types that it gives those slots. Many types share bits, so this can only rule one out.
    kinds: u64,
}

impl Fit {
    /// Whether it has a wildcard among the guess's slots.
    pub fn has_open_slot(self) -> bool {
        self.open != 0
    }

    /// Words that are not listed need the pattern's own wording around them.
    pub(super) fn admits_any_text(self, slot: SlotId) -> bool {
        self.open & slot_bit(slot) != 0 && self.missing == 0
    }

    /// Patterns may read one slot differently: "up 5" as 5, and "down 5" as -5.
    pub(super) fn may_use(self, kind: TypeId) -> bool {
        self.kinds & kind_bit(kind) != 0
    }

    /// The fit of a frame together with that of a frame inside it.
    pub(super) fn join(self, other: Self) -> Self {
        Self { explained: self.explained | other.explained, missing: self.missing + other.missing, ..other }
    }
}

fn kind_bit(kind: TypeId) -> u64 {
    1 << (kind.0 % 64)
}

/// Slots, each with one of its types.
pub type Typed = SmallVec<[(SlotId, TypeId); 4]>;

/// One guess's words, ready for any number of patterns.
pub struct Fitter<'a> {
    schema: &'a Schema,
    outline: &'a Outline,
    /// By the outline's word: where the sentence has it outside all slots.
    places: Vec<u64>,
    small: &'a SmallWords,
    meaningful: u64,
    slots: u64,
    /// The types that cannot read a slot's words, where another can.
    unsuited: Typed,
    rules: Vec<Option<Fit>>,
}

impl<'a> Fitter<'a> {
    pub fn new(
        schema: &'a Schema,
        locale: &'a Locale,
        reading: &Reading,
        sentence: &Sentence,
        words: &[Word],
        unsuited: Typed,
    ) -> Self {
        let outline = schema.outline();
        let (mut places, mut meaningful, small) = (vec![0; outline.words().len()], 0, locale.words());
        for (index, word) in words.iter().enumerate().take(64) {
            let is_free = !reading.fillers.iter().any(|filler| filler.source.overlaps(word.source));
            let own = |word: u64| {
                outline.word(word).filter(|known| outline.words()[known.0 as usize].intents.contains(&reading.intent))
            };
            let akin = || {
                outline.akin(sentence.slice(word.span), reading.intent).filter(|_| outline.word(word.hash).is_none())
            };
            if let Some(known) = is_free.then(|| own(word.hash).or_else(akin)).flatten() {
                // An intent that has two words for one thing may have either in any of its patterns.
                let others =
                    small.words_for(&outline.words()[known.0 as usize].text).filter_map(|it| own(hash_word(it)));
                others.chain([known]).for_each(|word| places[word.0 as usize] |= 1 << index);
                let is_filler = small.is_filler(outline.words()[known.0 as usize].hash);
                meaningful |= u64::from(!is_filler && word.shape != Shape::Mark) << index;
            }
        }
        let slots = reading.fillers.iter().fold(0, |slots, filler| slots | slot_bit(filler.slot));
        Self { schema, outline, places, small, meaningful, slots, unsuited, rules: vec![None; schema.rules.len()] }
    }

    /// `None` if the pattern cannot have exactly the guess's slots. Those in `optional` may be left out.
    pub fn fit(&mut self, pattern: PatternId, optional: u64) -> Option<Fit> {
        let pattern = self.outline.pattern(pattern);
        if pattern.must & !(self.slots | optional) != 0 || self.slots & !pattern.may != 0 {
            return None;
        }
        let fit = self.phrase(&pattern.phrase);
        (fit.slots == self.slots && fit.strays <= (optional & !self.slots).count_ones()).then_some(fit)
    }

    /// Higher is better.
    pub fn worth(&self, fit: Fit) -> i32 {
        let words = 8 * (fit.explained & self.meaningful).count_ones() + fit.explained.count_ones();
        (words + 64 * fit.slots.count_ones()) as i32
            - (4 * fit.missing + 2 * u32::from(fit.lacks_opening) + u32::from(fit.is_partial) + 256 * fit.strays) as i32
    }

    fn phrase(&mut self, phrase: &Phrase) -> Fit {
        match phrase {
            Phrase::Word(word) => {
                let (explained, word) = (self.places[word.0 as usize], &self.outline.words()[word.0 as usize]);
                let is_meaningful = !self.small.is_filler(word.hash);
                let is_opened = is_meaningful && !self.small.is_light(word.hash);
                Fit {
                    explained,
                    missing: u32::from(explained == 0 && is_meaningful),
                    lacks_opening: is_opened && explained == 0,
                    is_opened,
                    is_partial: explained == 0,
                    lacks_link: explained == 0 && !is_meaningful && !self.small.is_article(&word.text),
                    lacks_change: explained == 0
                        && is_meaningful
                        && self.small.changes.iter().any(|it| word.text == it),
                    ..Fit::default()
                }
            }
            Phrase::Slot(used) if used.capture => Fit::default(),
            Phrase::Slot(used) => {
                let is_suited = !self.unsuited.contains(&(used.slot, used.kind));
                let slots = if is_suited { slot_bit(used.slot) & self.slots } else { 0 };
                let open = if matches!(self.schema[used.kind].kind, TypeKind::Wildcard { .. }) { slots } else { 0 };
                Fit {
                    slots,
                    open,
                    kinds: kind_bit(used.kind),
                    is_opened: true,
                    strays: u32::from(slots == 0),
                    ..Fit::default()
                }
            }
            Phrase::All(items) => items.iter().fold(Fit::default(), |all, item| {
                let item = self.phrase(item);
                Fit {
                    explained: all.explained | item.explained,
                    missing: all.missing + item.missing,
                    is_partial: all.is_partial || item.is_partial,
                    lacks_link: all.lacks_link || item.lacks_link,
                    lacks_change: all.lacks_change || item.lacks_change,
                    lacks_opening: if all.is_opened { all.lacks_opening } else { item.lacks_opening },
                    is_opened: all.is_opened || item.is_opened,
                    slots: all.slots | item.slots,
                    open: all.open | item.open,
                    kinds: all.kinds | item.kinds,
                    strays: all.strays + item.strays,
                }
            }),
            Phrase::Any(items) => {
                let mut best = (i32::MIN, Fit::default());
                for item in items {
                    let fit = self.phrase(item);
                    best = std::cmp::max_by_key((self.worth(fit), fit), best, |(worth, _)| *worth);
                }
                best.1
            }
            Phrase::Repeat(item) => match &**item {
                // Each round may take another branch.
                Phrase::Any(items) => items.iter().fold(self.phrase(item), |all, item| {
                    let item = self.phrase(item);
                    if item.strays + item.missing > 0 {
                        all
                    } else {
                        Fit {
                            explained: all.explained | item.explained,
                            slots: all.slots | item.slots,
                            kinds: all.kinds | item.kinds,
                            ..all
                        }
                    }
                }),
                item => self.phrase(item),
            },
            Phrase::Rule(rule) => self.rules[rule.index()].unwrap_or_else(|| {
                let fit = self.phrase(self.outline.rule(*rule));
                *self.rules[rule.index()].insert(fit)
            }),
        }
    }
}
