//! Cooperation: the series, naive Bayes and the tagger add their frames to the machine's, and equal frames merge.

use smallvec::SmallVec;

use super::Recognisers;
use super::odds::Odds;
use crate::frame::Sources;
use crate::recognise::bayes::Ballot;
use crate::recognise::input::{Input, Mention, Tag, Tagged};
use crate::recognise::series::Sifted;
use crate::recognise::tagger::Tagging;
use crate::resolve::Lexicon;
use crate::schema::{IntentId, SlotId, TypeId};
use crate::text::overlap;

const READINGS_AN_INTENT: usize = 5;
const MOST_NAMES: usize = 6;
/// The series' and naive Bayes's frames are dropped if the tagger gives them less.
const LEAST_PROBABILITY: f32 = 1e-5;

/// How far behind the best a guess may be.
#[derive(PartialEq)]
pub struct Beam {
    /// In log-probability.
    intents: f32,
    /// As a share of the intent's best reading.
    readings: f32,
}

/// Listed names can overturn long odds. Without them, little can.
pub const WIDE: Beam = Beam { intents: 4.5, readings: 0.002 };
pub const NARROW: Beam = Beam { intents: 3.0, readings: 0.01 };
/// No guess can win against a whole pattern; the closest are kept to show what else was considered.
pub const RIVALS: Beam = Beam { intents: 1.5, readings: 0.1 };

/// A frame that some recogniser proposed.
pub struct Proposal {
    pub intent: u32,
    pub slots: Vec<Tagged>,
    pub sources: Sources,
    /// The tagger's probability of the slots, given the intent.
    pub probability: f32,
    /// The machine's candidate with these labels.
    pub matched: Option<usize>,
}

pub struct Pool<'a, 't> {
    pub lexicon: Lexicon<'a>,
    pub input: Input<'a>,
    pub tagging: &'a mut Tagging<'t>,
    pub proposals: Vec<Proposal>,
}

impl Pool<'_, '_> {
    pub fn add_match(&mut self, candidate: usize, intent: u32, slots: Vec<Tagged>) {
        let probability = self.tagging.probability(intent, &slots);
        self.proposals.push(Proposal {
            intent,
            slots,
            sources: Sources::SINGLE,
            probability,
            matched: Some(candidate),
        });
    }

    pub fn add_guesses(
        &mut self,
        beam: Beam,
        odds: &Odds,
        recognisers: &Recognisers,
        sifted: &Sifted,
        ballot: &mut Ballot,
    ) {
        let allowed = self.lexicon.request.recognisers;
        let has_tagger = allowed.contains(Sources::TAGGER);
        let series = sifted.intent.filter(|_| allowed.contains(Sources::SERIES));
        let bayes = ballot.intent.filter(|_| allowed.contains(Sources::BAYES));
        let is_filtered =
            |intent| sifted.firings.iter().any(|firing| firing.intent == intent && firing.authored.is_some());
        // Without the tagger, the other two speak for themselves.
        let intents: SmallVec<[u32; 8]> = if has_tagger {
            odds.plausible(beam.intents, is_filtered)
        } else {
            series.into_iter().chain(bayes).collect()
        };
        let least = if has_tagger { LEAST_PROBABILITY } else { 0.0 };
        for intent in intents {
            if has_tagger {
                self.add_readings(intent, &beam);
            }
            if series == Some(intent) {
                self.add(intent, recognisers.series.slots(sifted), Sources::SERIES, least);
            }
            if bayes == Some(intent) {
                let is_contradicted =
                    |words: &_| allowed.contains(Sources::SERIES) && sifted.contradicts(intent, words);
                self.add(intent, recognisers.bayes.slots(ballot, is_contradicted), Sources::BAYES, least);
            }
        }
    }

    fn add_readings(&mut self, intent: u32, beam: &Beam) {
        let (proposals, mut count) = (&mut self.proposals, 0);
        self.tagging.readings(intent, beam.readings, |slots, probability| {
            if !credit(proposals, intent, &slots, Sources::TAGGER) {
                proposals.push(Proposal { intent, slots, sources: Sources::TAGGER, probability, matched: None });
            }
            count += 1;
            count < READINGS_AN_INTENT
        });
        let best = proposals.iter().position(|known| known.intent == intent && known.sources.contains(Sources::TAGGER));
        if let Some(best) = best.filter(|_| *beam != RIVALS) {
            self.add_long_names(best);
            if self.lexicon.schema[IntentId(intent)].is_held_to_patterns() {
                self.add_only_what_is_listed(best);
            }
        }
    }

    /// Puts each long listed name into a reading, in every slot that takes it.
    fn add_long_names(&mut self, reading: usize) {
        let (input, intent) = (self.input, self.proposals[reading].intent);
        let schema = self.lexicon.schema;
        let is_long_name =
            |mention: &&Mention| schema[TypeId(mention.kind)].kind.is_listed() && mention.words().len() > 1;
        for mention in input.longest_mentions().filter(is_long_name).take(MOST_NAMES) {
            for slot in self.takers(intent, mention) {
                if let Some(slots) = with_name(&self.proposals[reading].slots, slot, mention) {
                    self.add_unheard(intent, slots);
                }
            }
        }
    }

    /// A tagger that knows only a grammar takes every new word for a name. This frees them, for the guard to judge.
    fn add_only_what_is_listed(&mut self, reading: usize) {
        let (input, Proposal { intent, slots, .. }) = (self.input, &self.proposals[reading]);
        let intent = *intent;
        let is_listed = |slot: &&Tagged| {
            let fills = |mention: &Mention| {
                mention.words() == slot.words && self.takers(intent, mention).contains(&SlotId(slot.tag.slot))
            };
            slot.tag.frame.is_some() || input.mentions.iter().any(fills)
        };
        let mut slots: Vec<Tagged> = slots.iter().filter(is_listed).cloned().collect();
        self.add_unheard(intent, slots.clone());
        for mention in input.longest_mentions().take(MOST_NAMES) {
            let is_open = |slot: &SlotId| {
                slots.iter().all(|other| other.tag.slot != slot.0 && !overlap(&other.words, &mention.words()))
            };
            let slot = self.takers(intent, mention).into_iter().find(is_open);
            slots = slot.and_then(|slot| with_name(&slots, slot, mention)).unwrap_or(slots);
        }
        self.add_unheard(intent, slots);
    }

    /// The intent's slots that a mention could fill.
    fn takers(&self, intent: u32, mention: &Mention) -> SmallVec<[SlotId; 4]> {
        let schema = self.lexicon.schema;
        let takes = |kinds: &[_]| {
            let mut readers = kinds.iter().flat_map(|kind| schema.readers(kind));
            readers.any(|&kind| Lexicon::spotted_kind(schema, kind).0 == mention.kind)
        };
        schema[IntentId(intent)].slots.iter().filter(|slot| takes(&slot.types)).map(|slot| slot.slot).collect()
    }

    /// For frames that spotting suggests, which count as the series' unless another recogniser has them.
    fn add_unheard(&mut self, intent: u32, slots: Vec<Tagged>) {
        if !credit(&mut self.proposals, intent, &slots, Sources::empty()) {
            self.add(intent, slots, Sources::SERIES, 0.0);
        }
    }

    fn add(&mut self, intent: u32, slots: Vec<Tagged>, sources: Sources, least_probability: f32) {
        if credit(&mut self.proposals, intent, &slots, sources) {
            return;
        }
        let probability = self.tagging.probability(intent, &slots);
        if probability >= least_probability {
            self.proposals.push(Proposal { intent, slots, sources, probability, matched: None });
        }
    }
}

/// Credits the sources to the frames with these labels, if there are any.
fn credit(proposals: &mut [Proposal], intent: u32, slots: &[Tagged], sources: Sources) -> bool {
    let same = proposals.iter_mut().filter(|known| known.intent == intent && known.slots == slots);
    same.map(|known| known.sources |= sources).count() > 0
}

/// The slots with a name in place of those that it overlaps. `None` if one of them holds a frame.
fn with_name(slots: &[Tagged], slot: SlotId, mention: &Mention) -> Option<Vec<Tagged>> {
    if slots.iter().any(|other| overlap(&other.words, &mention.words()) && other.tag.frame.is_some()) {
        return None;
    }
    let mut slots: Vec<Tagged> =
        slots.iter().filter(|other| !overlap(&other.words, &mention.words())).cloned().collect();
    let name = Tagged { tag: Tag { slot: slot.0, ..Tag::default() }, words: mention.words(), slots: Vec::new() };
    slots.insert(slots.partition_point(|other| other.words.start < name.words.start), name);
    Some(slots)
}
