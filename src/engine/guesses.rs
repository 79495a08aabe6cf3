//! Runs the statistical recognisers, and makes candidates of what they propose.

use smallvec::SmallVec;

use super::candidate::{Candidate, Tier};
use super::describe::{self, Evidence, WordSets, bits};
use super::guard::Guard;
use super::odds::Odds;
use super::pool::{self, Beam, Pool, Proposal};
use super::{Engine, Recognisers, Scratch, Text, lesson_key};
use crate::recognise::input::{Input, Tagged, each_leaf};
use crate::recognise::labels;
use crate::recognise::mood::Mood;
use crate::resolve::{Lexicon, Resolver};
use crate::text::Words;

/// A word could be a name if a reading with this share of the best one's probability has it in a slot.
const NAME_LIKE: f32 = 0.05;
/// Names are corrected only in frames whose log-probability is this near the best.
const NEAR_BEAM: f32 = 6.0;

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
    let (Text { lattice, words, mentions, .. }, encoded) = (&mut texts[transcript], encoded.take());
    words.read(&lattice.sentence);
    let Some(recognisers) = recognisers.filter(|_| !words.is_empty()) else {
        return candidates[first..].iter_mut().for_each(|candidate| describe::without_statistics(lexicon, candidate));
    };
    labels::mention(lexicon, lattice, words, mentions);
    recognisers.synonyms.stand_in(words);
    let vectors = encoded.or_else(|| engine.encode(&lattice.sentence, words));
    let input = Input { sentence: &lattice.sentence, words, mentions, vectors: vectors.as_ref() };
    recognisers.series.sift(input, sifted);
    recognisers.bayes.vote(input, ballot);
    let mut tagging = recognisers.tagger.read(input, tagger);
    let odds = Odds::new(lexicon, tagging.margins());

    let mut pool = Pool { lexicon, input, tagging: &mut tagging, proposals: Vec::with_capacity(8) };
    for (index, candidate) in candidates.iter().enumerate().skip(first).filter(|(_, known)| known.refusal.is_none()) {
        pool.add_match(index, candidate.reading.intent.0, labels::tagged(&candidate.reading, words));
    }
    let beam = beam(engine, recognisers, input, &candidates[first..]);
    let is_decided = beam == pool::RIVALS;
    pool.add_guesses(beam, &odds, recognisers, sifted, ballot);
    let mut proposals = pool.proposals;
    let prior = |proposal: &Proposal| odds.intents[proposal.intent as usize] + proposal.probability.max(1e-9).ln();
    proposals.sort_by(|a, b| prior(b).total_cmp(&prior(a)));

    let (knows_outside, mood) = (recognisers.knows_outside, &Mood::of(lexicon.locale, input.sentence, words));
    let evidence = Evidence { lexicon, input, odds: &odds, sifted, ballot, tagging: &tagging, knows_outside, mood };
    let described = describe(&proposals, words, &evidence, recognisers, candidates);
    // Correcting names is the costly part, and cannot help if the likeliest frame's words are all listed somewhere.
    let corrects = !is_decided
        && !candidates[first..].iter().any(Candidate::needs_no_correction)
        && proposals.first().is_some_and(|first| first.slots.is_empty() || has_unlisted(first, input));
    for (proposal, (index, sets)) in proposals.iter().zip(described) {
        let candidate = &mut candidates[index];
        if proposal.matched.is_none() {
            let near = corrects && prior(proposal) > prior(&proposals[0]) - NEAR_BEAM;
            candidate.resolution = Resolver { lexicon, lattice, words, near }.resolve(&mut candidate.reading);
            let sets = WordSets { name_like: name_like(proposal, &proposals), ..sets };
            let (machine, Recognisers { moods, synonyms, topics, .. }) = (&engine.compiled.machine, recognisers);
            Guard { machine, moods, synonyms, topics, lexicon, sentence: &lattice.sentence, words, mood, sets }
                .judge(candidate);
        }
        if let entries @ [_, ..] = engine.compiled.gazetteer.readings(lattice.sentence.text()) {
            candidate.recall(entries, lexicon.schema, &lattice.sentence);
        }
        describe::after_resolving(lexicon, candidate, words, mentions);
    }
}

fn beam(engine: &Engine, recognisers: &Recognisers, input: Input, matches: &[Candidate]) -> Beam {
    let schema = engine.schema();
    if matches.iter().any(|candidate| candidate.tier() < Tier::Open) && !recognisers.has_example(input.words) {
        pool::RIVALS
    } else if schema.readers_in_use.iter().any(|&kind| schema[kind].kind.is_listed())
        || !engine.compiled.gazetteer.readings(input.sentence.text()).is_empty()
    {
        pool::WIDE
    } else {
        pool::NARROW
    }
}

/// Gives each proposal a candidate with the recognisers' evidence, and tells which.
fn describe(
    proposals: &[Proposal],
    words: &Words,
    evidence: &Evidence,
    recognisers: &Recognisers,
    candidates: &mut Vec<Candidate>,
) -> SmallVec<[(usize, WordSets); 8]> {
    let describe = |Proposal { intent, slots, sources, probability, matched }: &Proposal| {
        let index = matched.unwrap_or_else(|| {
            candidates.push(Candidate { reading: labels::reading(*intent, slots, words), ..Candidate::default() });
            candidates.len() - 1
        });
        let candidate = &mut candidates[index];
        candidate.sources = *sources;
        candidate.is_taught =
            !recognisers.taught.is_empty() && recognisers.taught.contains(&lesson_key(words, *intent, slots));
        (index, evidence.before_resolving(candidate, slots, *probability))
    };
    proposals.iter().map(describe).collect()
}

fn has_unlisted(proposal: &Proposal, input: Input) -> bool {
    let is_listed = |slot: &Tagged| input.mentions.iter().any(|mention| mention.words() == slot.words);
    let mut has_unlisted = false;
    each_leaf(&proposal.slots, |slot| has_unlisted |= !is_listed(slot));
    has_unlisted
}

/// The words that this or another likely reading of its intent has in a slot.
fn name_like(proposal: &Proposal, all: &[Proposal]) -> u64 {
    let is_rival =
        |rival: &&Proposal| rival.intent == proposal.intent && rival.probability > NAME_LIKE * proposal.probability;
    all.iter().filter(is_rival).flat_map(|rival| &rival.slots).fold(0, |all, slot| all | bits(slot.words.clone()))
}
