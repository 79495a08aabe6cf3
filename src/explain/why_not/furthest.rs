//! The patterns that get furthest, and what they wanted there.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{A_WORD, Inquiry, Miss, wording};
use crate::explain::probe::Probe;
use crate::recognise::single::{Expected, Stop};
use crate::schema::{IntentId, PatternId, SlotUse, TypeKind};
use crate::text::{Source, Span};

/// A stop says less than a change that is known to help.
const STOPPED: u32 = 2 * A_WORD;
const MOST_INTENTS: usize = 8;

impl Inquiry<'_> {
    /// What the wanted patterns that reach a stop expect there, each with those patterns.
    pub fn prospects<'s>(&self, probe: &Probe, stop: &'s Stop) -> Vec<(&'s Expected, Vec<PatternId>)> {
        let mut verdicts = vec![None; self.schema.blocks.len()];
        let mut is_alive = |&pattern: &PatternId| {
            let verdict = &mut verdicts[self.schema[pattern].block.index()];
            *verdict
                .get_or_insert_with(|| self.concerns(self.schema.intent_of(pattern)) && probe.reaches(pattern, stop))
        };
        let is_at_end = self.word_at(stop.at).is_none();
        let open = stop.expected.iter().filter(|(expected, _)| !is_at_end || *expected != Expected::End);
        let alive =
            open.map(|(expected, patterns)| (expected, patterns.iter().copied().filter(&mut is_alive).collect()));
        alive.filter(|(_, patterns): &(_, Vec<_>)| !patterns.is_empty()).collect()
    }

    /// Whether an intent is wanted, or fills a slot of one that is.
    fn concerns(&self, intent: IntentId) -> bool {
        let schema = self.schema;
        let holds = |outer: IntentId| {
            schema[outer].slots.iter().any(|slot| schema.frames_of(slot).any(|inner| inner == intent))
        };
        self.wants(intent)
            || !schema[intent].top_level && schema.top_level().any(|outer| self.wants(outer) && holds(outer))
    }

    /// Everything that one pattern expects at a place.
    pub fn expected_of(&self, pattern: PatternId, at: Source) -> Vec<&Expected> {
        let here = self.stops.iter().filter(|stop| stop.at.start == at.start).flat_map(|stop| stop.expected.iter());
        here.filter(|(_, patterns)| patterns.binary_search(&pattern).is_ok()).map(|(expected, _)| expected).collect()
    }

    /// The words at a place and why a slot refuses them, if they are a number and the slot is a range.
    pub fn out_of_range(&self, probe: &mut Probe, used: SlotUse, at: Source) -> Option<(Source, String)> {
        let TypeKind::Range(range) = &self.schema[used.kind].kind else { return None };
        let start = self.sentence.span(Source { end: self.word_at(at)?.end, ..at }).start as usize;
        let numbers = probe.lexicon.numbers_at(&mut probe.lattice, start);
        let &(end, number, in_words) = numbers.iter().max_by_key(|(end, ..)| *end)?;
        let is_read = range.value_of(number).is_some() && if in_words { range.words } else { range.digits };
        let source = self.sentence.source(Span::new(start, end));
        let (slot, range) = (wording::placeholder(self.schema, used), wording::range(range));
        (!is_read && self.sentence.is_boundary(end))
            .then(|| (source, format!("{} is out of range: {slot} goes {range}", wording::quoted(self.said(source)))))
    }

    /// About how many words a path that ends at a stop has not understood.
    pub fn unread_words(&self, stop: &Stop) -> u32 {
        let length = self.sentence.text().len() as u32;
        (self.words.len() as u32 * length.saturating_sub(stop.understood)).div_ceil(length)
    }

    /// How many of the words from a place on are in some pattern of an intent.
    pub fn familiar_words(&self, intent: IntentId, at: Source) -> u32 {
        self.words.iter().filter(|&&word| word.end > at.start && self.users_of(word).contains(&intent)).count() as u32
    }
}

/// For the few intents that get furthest, the pattern that does.
pub fn stops(inquiry: &Inquiry, probe: &mut Probe) -> Vec<Miss> {
    let schema = inquiry.schema;
    let (mut misses, mut intents) = (Vec::new(), FxHashSet::default());
    for stop in &inquiry.stops {
        if intents.len() >= MOST_INTENTS {
            break;
        }
        let (unread, prospects) = (inquiry.unread_words(stop), inquiry.prospects(probe, stop));
        let mut by_intent = FxHashMap::<IntentId, (PatternId, Vec<&Expected>)>::default();
        for (next, patterns) in &prospects {
            for &pattern in patterns {
                let (first, expected) = by_intent.entry(schema.intent_of(pattern)).or_insert((pattern, Vec::new()));
                *first = pattern.min(*first);
                expected.extend((expected.last() != Some(next)).then_some(*next));
            }
        }
        let mut new: Vec<_> = by_intent.into_iter().filter(|(intent, _)| intents.insert(*intent)).collect();
        new.sort_unstable_by_key(|(_, (first, _))| *first);
        for (intent, (pattern, expected)) in new {
            let cost = STOPPED + A_WORD * unread - inquiry.familiar_words(intent, stop.at).min(unread);
            let out_of_range = expected.iter().find_map(|expected| match expected {
                Expected::Slot(used) => inquiry.out_of_range(probe, *used, stop.at),
                _ => None,
            });
            let (at, reason) =
                out_of_range.unwrap_or_else(|| (inquiry.blame(stop.at), inquiry.expectation(&expected, stop.at)));
            misses.push(Miss { cost, pattern, at, reason, would_match: None });
        }
    }
    misses
}
