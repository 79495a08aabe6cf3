//! Candidates as results and hypotheses.

use super::candidate::{Candidate, Refusal};
use super::ranking::Decision;
use super::rewording::Rewording;
use super::{Ranker, Scratch, Text};
use crate::frame::{Hypothesis, Parse, Slot, Value, Why};
use crate::rank::{Feature, General};
use crate::resolve::{Fault, Lexicon};
use crate::schema::{Block, Schema};
use crate::text::{Sentence, Source};

pub fn parse(lexicon: Lexicon, text: &str, decision: &Decision, scratch: &Scratch) -> Parse {
    let source = |candidate: &Candidate| &scratch.texts[candidate.transcript];
    let winner = scratch.candidates.first().filter(|_| decision.answers);
    let mut parse = Parse {
        text: winner.map_or(text, |winner| source(winner).as_said()).to_owned(),
        confidence: decision.confidence,
        ..Parse::default()
    };
    if let Some(winner) = winner {
        let intent = &lexicon.schema[winner.reading.intent];
        (parse.domain, parse.intent) = (Some(lexicon.schema[intent.domain].name.clone()), Some(intent.name.clone()));
        (parse.sources, parse.slots, parse.block) =
            (winner.sources, slots(lexicon, winner, source(winner)), block(lexicon.schema, winner));
    }
    if lexicon.request.explain {
        // The others share what the first leaves, but none is likelier than its score says.
        let first = scratch.candidates.first().map_or(0.0, |first| first.calibrated);
        let odds = |candidate: &Candidate| (candidate.calibrated - first).exp();
        let others: f32 = scratch.candidates.iter().skip(1).map(odds).sum();
        let unit = decision.first.min((1.0 - decision.first) / others.max(f32::MIN_POSITIVE));
        let hypotheses = scratch.candidates.iter().enumerate().map(|(rank, candidate)| Hypothesis {
            confidence: if rank == 0 { decision.first } else { unit * odds(candidate) },
            text: Some(source(candidate).as_said())
                .filter(|said| *said != text && candidate.transcript > 0)
                .map(str::to_owned),
            ..hypothesis(lexicon, candidate, source(candidate), decision.ranker)
        });
        parse.hypotheses = Some(hypotheses.collect());
    }
    parse
}

fn block(schema: &Schema, candidate: &Candidate) -> Option<usize> {
    schema[candidate.reading.intent].blocks.iter().position(|&block| Some(block) == candidate.reading.block)
}

fn slots(lexicon: Lexicon, candidate: &Candidate, text: &Text) -> Vec<Slot> {
    let mut slots = lexicon.slots(&candidate.reading, &text.lattice.sentence);
    text.rewording.iter().for_each(|rewording| rewording.restore(&mut slots));
    let filters = candidate.filters.iter().filter(|_| candidate.pattern.is_none());
    for (name, value) in
        filters.flat_map(|&filter| &lexicon.schema[candidate.reading.intent].filters[filter as usize].slots)
    {
        Slot::add_unsaid(&mut slots, name, || Some(value.clone()));
    }
    slots
}

fn hypothesis(lexicon: Lexicon, candidate: &Candidate, text: &Text, ranker: Option<&Ranker>) -> Hypothesis {
    let (schema, sentence, slots) = (lexicon.schema, &text.lattice.sentence, slots(lexicon, candidate, text));
    let intent = &schema[candidate.reading.intent];
    let mut notes = candidate.notes.clone();
    notes.extend(text.rewording.iter().flat_map(Rewording::notes));
    note_corrections(&slots, &mut notes);
    notes.extend(candidate.is_taught.then(|| "an example has this sentence with this reading".to_owned()));
    let unranked =
        || Why::sum("score", vec![Why::leaf(General::Pattern.label(), f32::from(candidate.refusal.is_none()))]);
    let why = ranker.map_or_else(unranked, |ranker| why(schema, candidate, sentence, ranker));
    Hypothesis {
        domain: schema[intent.domain].name.clone(),
        intent: intent.name.clone(),
        sources: candidate.sources,
        score: why.amount,
        calibrated: if ranker.is_some() { candidate.calibrated } else { why.amount },
        pattern: candidate.pattern.map(|(pattern, _)| schema[pattern].template.origin.clone()),
        refused: candidate.refusal.map(|refusal| refusal_in_words(schema, refusal, sentence)),
        block: block(schema, candidate),
        slots,
        notes,
        why,
        ..Hypothesis::default()
    }
}

fn note_corrections(slots: &[Slot], notes: &mut Vec<String>) {
    for slot in slots {
        if let Some((said, _)) = slot.text.as_ref().zip(slot.entity.as_ref().filter(|entity| entity.similarity < 1.0)) {
            notes.push(format!("corrected \"{said}\" to \"{}\"", slot.value));
        }
        slot.frame.iter().for_each(|frame| note_corrections(&frame.slots, notes));
    }
}

/// Each slot's lookups are grouped, and the classifier's margin unfolds into its words' votes.
fn why(schema: &Schema, candidate: &Candidate, sentence: &Sentence, ranker: &Ranker) -> Why {
    let domain = schema[candidate.reading.intent].domain.index();
    let (mut parts, mut names) = (Vec::new(), indexmap::IndexMap::<u32, Vec<Why>>::new());
    for &(feature, value) in &candidate.features {
        let part = ranker.rerankers.part(domain, feature, value);
        match feature {
            Feature::Lookup { slot, .. } => names.entry(slot).or_default().push(part),
            Feature::General(General::Margin) if !candidate.votes.is_empty() => {
                let vote = |&(word, vote): &(Source, f32)| {
                    Why::leaf(format!("\"{}\"", &sentence.original()[word.range()]), part.amount / value * vote)
                };
                let mut votes: Vec<Why> = candidate.votes.iter().map(vote).collect();
                votes.push(Why::leaf(
                    if candidate.outlook.likeness == 0.0 { "before any word" } else { "the encoder" },
                    part.amount - votes.iter().map(|vote| vote.amount).sum::<f32>(),
                ));
                parts.push(Why::sum(part.label, votes));
            }
            _ => parts.push(part),
        }
    }
    parts.extend(names.into_iter().map(|(slot, lookups)| Why::sum(schema.slots[slot as usize].as_str(), lookups)));
    parts.extend(candidate.demotion.map(|(amount, reason)| Why::leaf(reason, amount)));
    parts.sort_by(|a, b| b.amount.abs().total_cmp(&a.amount.abs()));
    Why::sum("score", parts)
}

fn refusal_in_words(schema: &Schema, refusal: Refusal, sentence: &Sentence) -> String {
    let words = |source: Source| &sentence.original()[source.range()];
    match refusal {
        Refusal::Negated(negation) => {
            format!("\"{}\" negates it, and no pattern or example of this intent has that", words(negation))
        }
        Refusal::Asked(opening) => {
            format!("\"{}\" makes it a question, and no pattern or example of this intent is one", words(opening))
        }
        Refusal::Unexplained(word) => format!("no pattern of this intent explains \"{}\"", words(word)),
        Refusal::Swallows => "its open slots take words that another reading explains better".into(),
        Refusal::Vague => "the words do not say clearly enough what is meant".into(),
        Refusal::Fault(Fault::Disabled) => "the request does not enable this intent".into(),
        Refusal::Fault(Fault::Slots) => "no pattern of this intent has this set of slots".into(),
        Refusal::Fault(Fault::Value(slot)) => format!("the words are no value of `{}`", schema[slot]),
        Refusal::Fault(Fault::Unlisted(slot)) => format!("the name in `{}` is not listed", schema[slot]),
        Refusal::Fault(Fault::Keywords(block)) => {
            format!("it needs one of the words {}", schema[block].keywords.join(", "))
        }
        Refusal::Fault(Fault::Context(block)) => format!("it applies only where {}", context_rules(&schema[block])),
    }
}

fn context_rules(block: &Block) -> String {
    let rule = |verb: &str, key: &str, values: &[Value]| match values {
        [] => format!("`{key}` {verb} given"),
        _ => format!("`{key}` {verb} {}", values.iter().map(Value::to_string).collect::<Vec<_>>().join(" or ")),
    };
    let required = block.requires.iter().map(|(key, values)| rule("is", key, values));
    required
        .chain(block.excludes.iter().map(|(key, values)| rule("is not", key, values)))
        .collect::<Vec<_>>()
        .join(" and ")
}
