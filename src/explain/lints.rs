//! What is legal in a grammar but probably not meant. Each pattern is tried on random sentences of its own.

use std::collections::BTreeMap;

use fastrand::Rng;
use rayon::prelude::*;

use super::probe::{Found, Probe};
use crate::diagnostic::{Diagnostic, Origin};
use crate::engine::Engine;
use crate::resolve::Request;
use crate::schema::{IntentId, Meaning, PatternId, Reading, Schema, Shelf, TypeId};
use crate::text::Source;
use crate::train::Sampler;

/// How many sentences every pattern is tried on, and how many one that keeps losing is.
const FEWEST_SAMPLES: usize = 6;
const MOST_SAMPLES: usize = 300;

/// How a pattern fared on its own sentences.
#[derive(Default)]
struct Record {
    has_won: bool,
    /// The shortest sentence that went to another pattern.
    loss: Option<(String, PatternId)>,
    clashes: Vec<Clash>,
}

/// A sentence that patterns of two intents accept.
struct Clash {
    sentence: String,
    first: PatternId,
    second: PatternId,
}

/// Warnings about unused rules and classes, patterns that never win, and intents that accept the same sentence.
/// The same grammar always gives the same ones.
pub fn lints(engine: &Engine) -> Vec<Diagnostic> {
    let (schema, sampler) = (engine.schema(), Sampler::new(engine));
    let patterns: Vec<_> = PatternId::all(schema).filter(|&id| schema[schema.intent_of(id)].top_level).collect();
    let records: Vec<_> = patterns.into_par_iter().map(|id| (id, try_out(engine, &sampler, id))).collect();
    let mut warnings: Vec<_> =
        unused(schema).chain(losers(schema, &records)).chain(clashes(schema, &records)).collect();
    warnings.sort();
    warnings.dedup();
    warnings
}

fn unused(schema: &Schema) -> impl Iterator<Item = Diagnostic> {
    schema.domains.iter().flat_map(|domain| &domain.unused).map(|(name, origin)| {
        let what = if name.starts_with('<') { "rule" } else { "class" };
        Diagnostic::warning(origin.clone(), format!("the {what} `{name}` is never used"))
            .with_help("use it in a pattern, or remove it")
    })
}

fn try_out(engine: &Engine, sampler: &Sampler, pattern: PatternId) -> Record {
    let (schema, mut record, mut rng) = (engine.schema(), Record::default(), Rng::with_seed(pattern.0.into()));
    for round in 0..MOST_SAMPLES {
        let is_settled = round >= FEWEST_SAMPLES && (record.has_won || record.loss.is_none());
        let Some((sample, context)) = sampler.sample_pattern(pattern, &mut rng).filter(|_| !is_settled) else { break };
        let request = Request { context, ..Request::default() };
        let mut probe = Probe::new(engine, &request);
        probe.read(&sample.text);
        let mut matches = probe.matches(false, |_| true);
        matches.retain(|found| found.fault.is_none());
        let Some(own) = matches.iter().find(|found| found.pattern == pattern) else { continue };
        let first = &matches[0];
        if first.pattern == pattern || is_left_to_examples(schema, first, own) {
            record.has_won = true;
        } else if record.loss.as_ref().is_none_or(|(shortest, _)| sample.text.len() < shortest.len()) {
            record.loss = Some((shown(schema, &sample.text, &own.reading), first.pattern));
        }
        let seconds = matches.iter().filter(|second| is_clash(schema, first, second));
        let clash = |second: &Found| Clash {
            sentence: shown(schema, &sample.text, &first.reading),
            first: first.pattern,
            second: second.pattern,
        };
        record.clashes.extend(seconds.map(clash));
    }
    record
}

/// A sample with `{slot}` in place of the made-up words that wildcards took.
fn shown(schema: &Schema, text: &str, reading: &Reading) -> String {
    let (mut shown, mut copied) = (String::new(), 0);
    reading.for_each_leaf(&mut |filler| {
        if matches!(filler.meaning, Meaning::Text | Meaning::Unlisted) {
            shown += &format!(
                "{}{{{}}}",
                &text[copied.min(filler.source.start as usize)..filler.source.start as usize],
                schema[filler.slot]
            );
            copied = filler.source.end as usize;
        }
    });
    shown + &text[copied..]
}

/// Between such intents the trained ranker decides, not the order of patterns.
fn is_left_to_examples(schema: &Schema, a: &Found, b: &Found) -> bool {
    a.reading.intent != b.reading.intent && [a, b].iter().all(|found| schema[found.reading.intent].is_well_taught())
}

/// Grammars are meant to lean on wildcards and custom sentences, and a name in two catalogs is no fault of theirs.
fn is_clash(schema: &Schema, first: &Found, second: &Found) -> bool {
    let is_custom = |found: &Found| schema[schema[found.pattern].block].custom;
    first.reading.intent != second.reading.intent
        && is_custom(first) == is_custom(second)
        && !is_left_to_examples(schema, first, second)
        && open_slots(&first.reading) == open_slots(&second.reading)
}

/// The words that wildcards and catalogs took, each with its catalog.
fn open_slots(reading: &Reading) -> Vec<(Source, Option<TypeId>)> {
    let mut slots = Vec::new();
    reading.for_each_leaf(&mut |filler| match &filler.meaning {
        Meaning::Text | Meaning::Unlisted => slots.push((filler.source, None)),
        Meaning::Named(named) if matches!(named.shelf, Shelf::Catalog(_)) => {
            slots.push((filler.source, Some(named.kind)))
        }
        _ => {}
    });
    slots
}

fn warning(schema: &Schema, pattern: PatternId, message: String) -> Diagnostic {
    let template = &schema[pattern].template;
    Diagnostic::warning(template.origin.clone(), message).with_width(template.text.chars().count())
}

fn losers(schema: &Schema, records: &[(PatternId, Record)]) -> Vec<Diagnostic> {
    // One line of a file may compile to several patterns.
    let mut by_place = BTreeMap::<&Origin, Vec<&(PatternId, Record)>>::new();
    records.iter().for_each(|record| by_place.entry(&schema[record.0].template.origin).or_default().push(record));
    let loser = |records: Vec<&(PatternId, Record)>| {
        let (pattern, record) = records.first()?;
        let (sentence, winner) = record.loss.as_ref()?;
        let (intent, place) = (schema.intent_of(*winner), &schema[*winner].template.origin);
        let whose = if intent == schema.intent_of(*pattern) {
            "the same intent".into()
        } else {
            format!("`{}`", schema[intent].name)
        };
        let message = format!("this pattern never wins: \"{sentence}\" goes to a pattern of {whose} at {place}");
        let help =
            format!("other patterns took each of {MOST_SAMPLES} random sentences of it; remove it, or narrow them");
        let always_loses = records.iter().all(|(_, record)| !record.has_won && record.loss.is_some());
        always_loses.then(|| warning(schema, *pattern, message).with_help(help))
    };
    by_place.into_values().filter_map(loser).collect()
}

/// One warning for each pair of intents, with its shortest sentence.
fn clashes(schema: &Schema, records: &[(PatternId, Record)]) -> Vec<Diagnostic> {
    let mut by_pair = BTreeMap::<(IntentId, IntentId), &Clash>::new();
    for clash in records.iter().flat_map(|(_, record)| &record.clashes) {
        let (first, second) = (schema.intent_of(clash.first), schema.intent_of(clash.second));
        let shortest = by_pair.entry((first.min(second), first.max(second))).or_insert(clash);
        *shortest = std::cmp::min_by_key(*shortest, clash, |clash| clash.sentence.len());
    }
    let report = |Clash { sentence, first, second }: &Clash| {
        let [winner, loser] = [first, second].map(|&pattern| &schema[schema.intent_of(pattern)].name);
        let place = &schema[*first].template.origin;
        warning(schema, *second, format!("`{loser}` and `{winner}` both accept \"{sentence}\"")).with_help(format!(
            "`{winner}` gets it, by the pattern at {place}; change one of the two, or give it a context rule"
        ))
    };
    by_pair.into_values().map(report).collect()
}
