//! A candidate's features, for the rerankers and for the confidence.

use super::candidate::Candidate;
use super::odds::Odds;
use crate::frame::Sources;
use crate::rank::{Feature, General, Lookup, Outlook};
use crate::recognise::bayes::Ballot;
use crate::recognise::input::{Input, Mention, Tagged, visit};
use crate::recognise::mood::Mood;
use crate::recognise::series::Sifted;
use crate::recognise::tagger::Tagging;
use crate::resolve::{Agreement, Lexicon, Outcome};
use crate::schema::TypeId;
use crate::text::{Shape, Words};

/// No probability counts as less than `e` to this power.
const FLOOR: f32 = -12.0;
/// About the cosine between a new sentence and the typical ones of its intent.
pub const USUAL_LIKENESS: f32 = 0.65;

/// What the statistical recognisers made of one sentence.
pub struct Evidence<'a> {
    pub lexicon: Lexicon<'a>,
    pub input: Input<'a>,
    pub odds: &'a Odds,
    pub sifted: &'a Sifted,
    pub ballot: &'a Ballot,
    pub tagging: &'a Tagging<'a>,
    pub knows_outside: bool,
    pub mood: &'a Mood,
}

/// Sets of a sentence's first 64 words.
#[derive(Clone, Copy, Debug, Default)]
pub struct WordSets {
    /// In no slot, and no punctuation.
    pub free: u64,
    /// Training never saw them with the intent.
    pub foreign: u64,
    /// They stand where the intent has names.
    pub name_like: u64,
    /// They are a listed name or a value.
    pub named: u64,
    /// Only where the guard needs it: the word outside slots that speaks most for the intent, negations apart.
    pub telling: Option<usize>,
    /// The negations whose clause has little of what speaks for the intent.
    pub asides: u64,
    /// The language's fillers.
    pub small: u64,
}

impl WordSets {
    /// The index of the first word that is no filler. It may be past the last word.
    pub fn first_meaningful(&self) -> usize {
        self.small.trailing_ones() as usize
    }

    /// In no slot, meaningful, and seen with the intent.
    pub fn anchors(&self) -> u64 {
        self.free & !self.foreign & !self.small
    }
}

impl Evidence<'_> {
    pub fn before_resolving(&self, candidate: &mut Candidate, slots: &[Tagged], probability: f32) -> WordSets {
        let (intent, margins) = (candidate.reading.intent, self.tagging.margins());
        let domain = self.odds.domains[self.lexicon.schema[intent].domain.index()].ln().max(FLOOR);
        let (margin, tagging, usual) =
            (margins[intent.index()], probability.ln().max(FLOOR), self.tagging.usualness(intent.0, slots));
        let (mut count, mut contradictions, mut in_slots) = (0.0, 0.0, 0u64);
        visit(slots, &mut |slot| {
            count += 1.0;
            contradictions += f32::from(self.sifted.contradicts(intent.0, &slot.words));
            in_slots |= if slot.tag.frame.is_none() { bits(slot.words.clone()) } else { 0 };
        });
        let allowed = self.lexicon.request.recognisers;
        let likeness = self.tagging.likeness(intent.0).map_or(0.0, |cosine| cosine - USUAL_LIKENESS);
        let of_tagger = [
            (General::Domain, domain),
            (General::Intent, (self.odds.intents[intent.index()] - domain).clamp(FLOOR, 0.0)),
            (General::Margin, margin.clamp(-2.0, 1.5)),
            (General::Likeness, likeness),
            (General::Tagging, tagging),
            (General::Certainty, probability),
            (General::Phrasing, (self.tagging.surplus(intent.0, slots) / 5.0).clamp(FLOOR, -FLOOR)),
            (General::SlotCounts, usual.counts.max(FLOOR)),
            (General::SlotValues, usual.values.max(FLOOR)),
            (General::SlotOrder, (usual.order as f32).ln_1p()),
            (General::Wording, (usual.wording as f32).ln_1p()),
        ];
        let of_others = [
            (General::Slots, count),
            (General::SeriesAgrees, (self.sifted.votes(intent.0) as f32).ln_1p()),
            (General::SeriesContradicts, contradictions),
            (General::Bayes, self.ballot.share(intent.0) + f32::from(candidate.sources.contains(Sources::BAYES)) / 2.0),
        ];
        candidate.features.reserve(32);
        let general = of_tagger.into_iter().filter(|_| allowed.contains(Sources::TAGGER)).chain(of_others);
        candidate.features.extend(
            general.filter(|(_, value)| *value != 0.0).map(|(general, value)| (Feature::General(general), value)),
        );
        candidate.filters.extend(
            self.sifted.firings.iter().filter(|firing| firing.intent == intent.0).filter_map(|firing| firing.authored),
        );

        let (mut sets, mut unknown, mut words) = (WordSets::default(), 0u64, 0);
        for at in (0..self.input.words.len().min(64)).filter(|&at| self.input.words[at].shape != Shape::Mark) {
            let (is_known, is_familiar) = self.tagging.knows(at, intent.0);
            sets.free |= 1 << at & !in_slots;
            sets.foreign |= u64::from(!is_familiar) << at;
            unknown |= u64::from(!is_known) << at;
            sets.small |= u64::from(self.lexicon.locale.words().is_filler(self.input.words[at].hash)) << at;
            words += 1;
        }
        sets.named = self.input.mentions.iter().fold(0, |all, mention| all | bits(mention.words()));
        if !self.mood.negations.is_empty() || sets.anchors() == 0 && slots.is_empty() {
            self.weigh_words(intent.0, &mut sets);
        }
        let share = |set: u64| (set & sets.free).count_ones() as f32 / sets.free.count_ones().max(1) as f32;
        let is_rival = |(other, _): &(usize, &f32)| *other != intent.index() && self.odds.allows(*other);
        candidate.outlook = Outlook {
            margin,
            rival_margin: margins.iter().enumerate().filter(is_rival).map(|(_, margin)| *margin).fold(-2.0, f32::max),
            outside_margin: margins.last().copied().filter(|_| self.knows_outside),
            tagging,
            unknown: share(unknown),
            foreign: share(sets.foreign),
            anchors: sets.anchors().count_ones(),
            words: words.max(1),
            likeness,
            ..Outlook::default()
        };
        if self.lexicon.request.explain {
            self.explain(candidate);
        }
        sets
    }

    fn weigh_words(&self, intent: u32, sets: &mut WordSets) {
        let (words, negations) = (self.input.words, &self.mood.negations);
        let mut votes = self.tagging.votes(intent);
        for (vote, word) in votes.iter_mut().zip(words) {
            *vote = if negations.iter().any(|(_, said)| said.overlaps(word.source)) { 0.0 } else { vote.max(0.0) };
        }
        let free = (0..votes.len().min(64)).filter(|&at| sets.free >> at & 1 == 1 && votes[at] > 0.0);
        sets.telling = free.max_by(|&a, &b| votes[a].total_cmp(&votes[b]));
        for &(at, _) in negations {
            // Punctuation that normalising dropped ends a clause.
            let clause = votes[at..].iter().zip(&words[at..]).take_while(|(_, word)| !word.span.is_empty());
            let is_aside = clause.map(|(vote, _)| vote).sum::<f32>() < votes.iter().sum::<f32>() / 2.0;
            sets.asides |= if is_aside { bits(at..at + 1) } else { 0 };
        }
    }

    fn explain(&self, candidate: &mut Candidate) {
        let (intent, Input { sentence, words, .. }) = (candidate.reading.intent, self.input);
        let votes = words.iter().zip(self.tagging.votes(intent.0)).filter(|(word, _)| word.shape != Shape::Mark);
        candidate.votes = votes.map(|(word, vote)| (word.source, vote)).collect();
        for firing in self.sifted.firings.iter().filter(|firing| firing.intent == intent.0) {
            let said =
                &sentence.original()[words[firing.words.start].source.join(words[firing.words.end - 1].source).range()];
            let place = firing
                .authored
                .map(|filter| format!(" ({})", self.lexicon.schema[intent].filters[filter as usize].origin));
            candidate.notes.push(format!("a filter fired on \"{said}\"{}", place.unwrap_or_default()));
        }
    }
}

pub fn bits(words: std::ops::Range<usize>) -> u64 {
    let below = |count: usize| 1u64.unbounded_shl(count.min(64) as u32).wrapping_sub(1);
    below(words.end) & !below(words.start)
}

/// For an engine with no model, where only the machine proposes.
pub fn without_statistics(lexicon: Lexicon, candidate: &mut Candidate) {
    after_resolving(lexicon, candidate, &Words::default(), &[]);
}

pub fn after_resolving(lexicon: Lexicon, candidate: &mut Candidate, words: &Words, mentions: &[Mention]) {
    let Candidate { reading, resolution, features, outlook, .. } = candidate;
    let (mut read, mut unread, mut names, mut unlisted_words) = (0.0, 0.0, 0, 0);
    for (filler, evidence) in resolution.of(reading) {
        let range = words.touching(filler.source);
        let mut add = |what: Lookup, value: f32| {
            features.extend((value != 0.0).then_some((Feature::Lookup { slot: evidence.slot.0, what }, value)))
        };
        let names_here = || mentions.iter().filter(|mention| lexicon.schema[TypeId(mention.kind)].kind.is_listed());
        match evidence.outcome {
            Outcome::Value => read += 1.0,
            Outcome::Unreadable => unread += 1.0,
            Outcome::Free => {}
            Outcome::NoMatch => {
                add(Lookup::NoMatch, 1.0);
                add(Lookup::Elsewhere, names_here().any(|mention| mention.words() == range).into());
            }
            Outcome::Listed => {
                add(Lookup::Success, 1.0);
                add(
                    Lookup::Similarity,
                    if evidence.similarity < 1.0 { 5.0 * (evidence.similarity - 1.0) - 0.3 } else { 0.0 },
                );
                add(Lookup::Length, filler.source.len().min(32) as f32 / 8.0);
                add(Lookup::Popularity, evidence.popularity.max(0.0).ln_1p() / 3.0);
                add(Lookup::Agrees, (evidence.agreement == Agreement::Agrees).into());
                add(Lookup::Contradicts, (evidence.agreement == Agreement::Contradicts).into());
            }
        }
        if matches!(evidence.outcome, Outcome::Listed | Outcome::NoMatch) {
            names += 1;
            let holds = |mention: &Mention| {
                mention.words() != range && mention.words().start <= range.start && range.end <= mention.words().end
            };
            add(Lookup::Inside, names_here().any(holds).into());
        }
        unlisted_words += if evidence.is_known() { 0 } else { range.len() };
    }
    outlook.unlisted = unlisted_words as f32 / words.len().max(1) as f32;
    outlook.words = outlook.words.max(1);
    let general = [
        (General::Base, 1.0),
        // Open slots can swallow any sentence, so a match with an unlisted name must win on its wording.
        (General::Pattern, (candidate.pattern.is_some() && resolution.all_resolve()).into()),
        (General::Unexplained, candidate.unexplained.into()),
        (
            General::Missing,
            resolution.fit.map_or(0.0, |fit| fit.missing.min(4) as f32 + f32::from(fit.lacks_link) / 2.0),
        ),
        (General::ValuesRead, read),
        (General::ValuesUnread, unread),
        (General::NoNames, (names == 0).into()),
    ];
    features.extend(
        general
            .into_iter()
            .filter(|(_, value)| *value != 0.0)
            .map(|(general, value)| (Feature::General(general), value)),
    );
    features.push((Feature::Intent(reading.intent.0), 1.0));
}
