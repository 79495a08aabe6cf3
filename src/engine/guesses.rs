//! Cooperation: the series, naive Bayes and the tagger add their frames to the machine's, and equal frames merge.

use smallvec::SmallVec;

use super::candidate::{Candidate, Tier};
use super::describe::{Evidence, Odds, Wording, bits};
use super::{Engine, Recognisers, Scratch, Text, guard, lesson_key, sentence_key};
use crate::frame::Sources;
use crate::numeric::log_sum_exp;
use crate::recognise::input::{Input, Tagged, visit};
use crate::recognise::labels;
use crate::recognise::tagger::Tagging;
use crate::resolve::{Lexicon, Resolver};
use crate::schema::{IntentId, TypeId};

/// Turns the classifier's margins into log-odds.
const SHARPNESS: f32 = 5.0;
/// A word could be a name if a reading with this share of the best one's probability has it in a slot.
const NAME_LIKE: f32 = 0.05;
const MOST_INTENTS: usize = 5;
const READINGS_AN_INTENT: usize = 5;

/// The series' and naive Bayes's frames are dropped if the tagger gives them less.
const LEAST_PROBABILITY: f32 = 1e-5;
/// Names are corrected only in frames whose log-probability is this near the best.
const NEAR_BEAM: f32 = 6.0;

/// How far behind the best a guess may be.
struct Beam {
    /// In log-probability.
    intents: f32,
    /// As a share of the intent's best reading.
    readings: f32,
}

/// Listed names can overturn long odds. Without them, little can.
const WIDE: Beam = Beam { intents: 4.5, readings: 0.002 };
const NARROW: Beam = Beam { intents: 3.0, readings: 0.01 };
/// No guess can win against a whole pattern; the closest are kept to show what else was considered.
const RIVALS: Beam = Beam { intents: 1.5, readings: 0.1 };

/// A frame that some recogniser proposed.
struct Proposal {
    intent: u32,
    slots: Vec<Tagged>,
    sources: Sources,
    /// The tagger's probability of the slots, given the intent.
    probability: f32,
    /// The machine's candidate with these labels.
    matched: Option<usize>,
}

/// Describes the machine's candidates, which start at `first`, and adds the guesses.
pub fn propose(
    engine: &Engine,
    lexicon: Lexicon,
    recognisers: Option<&Recognisers>,
    transcript: usize,
    first: usize,
    scratch: &mut Scratch,
) {
    let Scratch { texts, tagger, sifted, ballot, candidates, encoded, .. } = scratch;
    let (machine, encoded) = (&engine.compiled.machine, encoded.take());
    let Text { lattice, words, mentions } = &mut texts[transcript];
    words.read(&lattice.sentence);
    let Some(recognisers) = recognisers.filter(|_| !words.is_empty()) else {
        return candidates[first..]
            .iter_mut()
            .for_each(|candidate| super::describe::without_statistics(lexicon, candidate));
    };
    labels::mention(lexicon, lattice, words, mentions);
    let allowed = lexicon.request.recognisers;
    let vectors = encoded.or_else(|| engine.encode(&lattice.sentence, words));
    let input = Input { sentence: &lattice.sentence, words, mentions, vectors: vectors.as_ref() };
    recognisers.series.sift(input, sifted);
    recognisers.bayes.vote(input, ballot);
    let mut tagging = recognisers.tagger.read(input, tagger);
    let odds = odds(lexicon, tagging.margins());

    let mut pool = Vec::with_capacity(8);
    for (index, candidate) in
        candidates.iter().enumerate().skip(first).filter(|(_, candidate)| candidate.refusal.is_none())
    {
        let (intent, slots) = (candidate.reading.intent.0, labels::tagged(&candidate.reading, words));
        pool.push(Proposal {
            intent,
            probability: tagging.probability(intent, &slots),
            slots,
            sources: Sources::SINGLE,
            matched: Some(index),
        });
    }
    let has_names = lexicon.schema.readers_in_use.iter().any(|&kind| lexicon.schema[kind].kind.is_listed());
    let is_example = || recognisers.taught.contains(&sentence_key(words));
    let is_settled = candidates[first..].iter().any(|candidate| candidate.tier() <= Tier::Settled) && !is_example();
    let beam = match has_names || !engine.compiled.gazetteer.readings(lattice.sentence.text()).is_empty() {
        _ if is_settled => RIVALS,
        true => WIDE,
        false => NARROW,
    };
    let plausible = plausible(&odds.intents, beam.intents, |intent| {
        sifted.firings.iter().any(|firing| firing.intent == intent && firing.authored.is_some())
    });
    // Without the tagger, the other two speak for themselves.
    let others = [(Sources::SERIES, sifted.intent), (Sources::BAYES, ballot.intent)]
        .map(|(source, intent)| intent.filter(|_| allowed.contains(source)));
    let intents: SmallVec<[u32; 8]> =
        if allowed.contains(Sources::TAGGER) { plausible } else { others.into_iter().flatten().collect() };
    for intent in intents {
        if allowed.contains(Sources::TAGGER) {
            let mut count = 0;
            tagging.readings(intent, beam.readings, |slots, probability| {
                join(&mut pool, Proposal { intent, slots, sources: Sources::TAGGER, probability, matched: None });
                count += 1;
                count < READINGS_AN_INTENT
            });
            if !is_settled {
                propose_listed(lexicon, input, intent, &mut tagging, &mut pool);
            }
        }
        let series = (others[0] == Some(intent)).then(|| (Sources::SERIES, recognisers.series.slots(sifted)));
        let bayes = (others[1] == Some(intent)).then(|| {
            (
                Sources::BAYES,
                recognisers
                    .bayes
                    .slots(ballot, |words| allowed.contains(Sources::SERIES) && sifted.contradicts(intent, words)),
            )
        });
        for (sources, slots) in series.into_iter().chain(bayes) {
            if join_known(&mut pool, intent, &slots, sources) {
                continue;
            }
            let probability = tagging.probability(intent, &slots);
            if probability > LEAST_PROBABILITY || !allowed.contains(Sources::TAGGER) {
                pool.push(Proposal { intent, slots, sources, probability, matched: None });
            }
        }
    }
    let prior = |proposal: &Proposal| odds.intents[proposal.intent as usize] + proposal.probability.max(1e-9).ln();
    pool.sort_by(|a, b| prior(b).total_cmp(&prior(a)));

    let evidence = Evidence {
        lexicon,
        input,
        odds: &odds,
        sifted,
        ballot,
        tagging: &tagging,
        knows_outside: recognisers.knows_outside,
    };
    let mut described = SmallVec::<[_; 8]>::new();
    for proposal in &pool {
        let index = proposal.matched.unwrap_or_else(|| {
            candidates.push(Candidate {
                reading: labels::reading(proposal.intent, &proposal.slots, words),
                ..Candidate::default()
            });
            candidates.len() - 1
        });
        let candidate = &mut candidates[index];
        candidate.sources = proposal.sources;
        candidate.is_taught = !recognisers.taught.is_empty()
            && recognisers.taught.contains(&lesson_key(words, proposal.intent, &proposal.slots));
        described.push((index, evidence.before_resolving(candidate, &proposal.slots, proposal.probability)));
    }
    let has_unlisted = |proposal: &Proposal| {
        let is_listed = |slot: &Tagged| mentions.iter().any(|mention| mention.words() == slot.words);
        let mut has_unlisted = false;
        visit(&proposal.slots, &mut |slot| has_unlisted |= slot.tag.frame.is_none() && !is_listed(slot));
        has_unlisted
    };
    // Correcting names is the costly part, and cannot help if the likeliest frame's words are all listed somewhere.
    let corrects = !candidates[first..].iter().any(Candidate::needs_no_correction)
        && pool.first().is_some_and(|first| first.slots.is_empty() || has_unlisted(first));
    for (proposal, (index, wording)) in pool.iter().zip(described) {
        let candidate = &mut candidates[index];
        if proposal.matched.is_none() {
            let near = corrects && prior(proposal) > prior(&pool[0]) - NEAR_BEAM;
            candidate.resolution = Resolver { lexicon, lattice, words, near }.resolve(&mut candidate.reading);
            let rivals = pool.iter().filter(|rival| {
                rival.intent == proposal.intent && rival.probability > NAME_LIKE * proposal.probability
            });
            let name_like = rivals.flat_map(|rival| &rival.slots).fold(0, |all, slot| all | bits(slot.words.clone()));
            candidate.refusal =
                guard::refusal(machine, lexicon, &lattice.sentence, words, candidate, Wording { name_like, ..wording });
        }
        if let entries @ [_, ..] = engine.compiled.gazetteer.readings(lattice.sentence.text()) {
            candidate.recall(entries, lexicon.schema, &lattice.sentence);
        }
        super::describe::after_resolving(lexicon, candidate, words, mentions);
    }
}

fn odds(lexicon: Lexicon, margins: &[f32]) -> Odds {
    let schema = lexicon.schema;
    let logit = |intent: IntentId| {
        if schema[intent].top_level && lexicon.enables(intent) {
            SHARPNESS * margins[intent.index()]
        } else {
            f32::MIN / 2.0
        }
    };
    let mut intents: Vec<f32> = IntentId::all(schema).map(logit).collect();
    let peak = intents.iter().copied().fold(f32::MIN, f32::max);
    // Most intents are too far behind to add anything to a sum.
    let counts = |logit: &f32| *logit > peak - 12.0;
    let total = log_sum_exp(intents.iter().copied().filter(counts));
    let mut domains: SmallVec<[f32; 32]> = SmallVec::from_elem(0.0, schema.domains.len());
    for (intent, logit) in schema.intents.iter().zip(&mut intents) {
        domains[intent.domain.index()] += if counts(logit) { (*logit - total).exp() } else { 0.0 };
        *logit -= total;
    }
    Odds { intents, domains }
}

/// The likeliest intents, and those that an author's filter speaks for.
fn plausible(odds: &[f32], beam: f32, is_filtered: impl Fn(u32) -> bool) -> SmallVec<[u32; 8]> {
    let best = odds.iter().copied().fold(f32::MIN, f32::max);
    let is_plausible = |&intent: &u32| odds[intent as usize] > best - beam || is_filtered(intent);
    let mut intents: SmallVec<[u32; 8]> =
        (0..odds.len() as u32).filter(|&intent| odds[intent as usize] > -1e6).filter(is_plausible).collect();
    intents.sort_by(|&a, &b| odds[b as usize].total_cmp(&odds[a as usize]));
    intents.truncate(MOST_INTENTS);
    intents
}

/// Puts each long listed name into the intent's best reading, in every slot that takes it.
fn propose_listed(lexicon: Lexicon, input: Input, intent: u32, tagging: &mut Tagging, pool: &mut Vec<Proposal>) {
    const MOST_NAMES: usize = 6;
    let schema = lexicon.schema;
    let is_name = |kind: u32| schema[TypeId(kind)].kind.is_listed();
    let mut names =
        input.longest_mentions().filter(|mention| is_name(mention.kind) && mention.words().len() > 1).peekable();
    let Some(best) = names
        .peek()
        .and_then(|_| pool.iter().position(|known| known.intent == intent && known.sources.contains(Sources::TAGGER)))
    else {
        return;
    };
    for mention in names.take(MOST_NAMES) {
        let words = mention.words();
        let takes = |slot: &&crate::schema::IntentSlot| {
            slot.types.iter().any(|kind| schema.readers(kind).contains(&TypeId(mention.kind)))
        };
        for slot in schema[IntentId(intent)].slots.iter().filter(takes) {
            let overlaps = |other: &Tagged| other.words.start < words.end && words.start < other.words.end;
            if pool[best].slots.iter().any(|other| overlaps(other) && other.tag.frame.is_some()) {
                continue;
            }
            let mut slots: Vec<Tagged> = pool[best].slots.iter().filter(|other| !overlaps(other)).cloned().collect();
            let tag = crate::recognise::input::Tag { slot: slot.slot.0, ..Default::default() };
            slots.insert(
                slots.partition_point(|other| other.words.start < words.start),
                Tagged { tag, words: words.clone(), slots: Vec::new() },
            );
            if !join_known(pool, intent, &slots, Sources::empty()) {
                pool.push(Proposal {
                    intent,
                    probability: tagging.probability(intent, &slots),
                    slots,
                    sources: Sources::SERIES,
                    matched: None,
                });
            }
        }
    }
}

fn join(pool: &mut Vec<Proposal>, proposal: Proposal) {
    if !join_known(pool, proposal.intent, &proposal.slots, proposal.sources) {
        pool.push(proposal);
    }
}

/// Credits the sources to the frames with these labels, if there are any.
fn join_known(pool: &mut [Proposal], intent: u32, slots: &[Tagged], sources: Sources) -> bool {
    let same = pool.iter_mut().filter(|known| known.intent == intent && known.slots == slots);
    same.map(|known| known.sources |= sources).count() > 0
}
