//! Patterns whose own words all match, but not their rules or their names.

use std::borrow::Cow;

use super::wording::{either, quoted};
use super::{A_WORD, Inquiry, Miss, unread_cost};
use crate::Name;
use crate::catalog::Query;
use crate::explain::probe::{Found, Probe};
use crate::frame::Value;
use crate::resolve::{Fault, Said, allows};
use crate::schema::{Block, Filler, Meaning, SlotId, TypeId};
use crate::text::{Source, hash_word};

/// Each needs a search for close names.
const MOST_UNLISTED: usize = 6;
const MOST_SUGGESTED: usize = 3;
/// A name this similar to a listed one is a slip, however many words it has.
const A_SLIP: f32 = 0.7;

pub fn broken_rules(inquiry: &Inquiry, probe: &Probe, matches: &[Found]) -> Vec<Miss> {
    let (schema, whole) = (inquiry.schema, inquiry.words.iter().copied().reduce(Source::join).unwrap_or_default());
    let miss = |found: &Found| {
        let (cost, at, reason) = match found.fault? {
            Fault::Context(block) => match refused_name(inquiry, probe, found, &schema[block]) {
                Some((at, reason)) => (2, at, reason),
                None => (0, whole, refused_context(probe, &schema[block])),
            },
            Fault::Keywords(block) => {
                let keywords = either(schema[block].keywords.iter().map(|word| quoted(word)));
                (1, whole, format!("the words match, but one of them must be {keywords}"))
            }
            Fault::Disabled => (0, whole, "the words match, but the request does not enable this intent".to_owned()),
            _ => return None,
        };
        let cost = cost + unread_cost(&found.reading, inquiry.sentence.original());
        Some(Miss { cost, pattern: found.pattern, at, reason, would_match: None })
    };
    matches.iter().filter_map(miss).collect()
}

fn refused_name(inquiry: &Inquiry, probe: &Probe, found: &Found, block: &Block) -> Option<(Source, String)> {
    let mut refused = None;
    found.reading.for_each_leaf(&mut |filler| {
        let Meaning::Named(named) = &filler.meaning else { return };
        if refused.is_some()
            || probe.allows(block, Said::Name { kind: named.kind, shelf: named.shelf, name: named.name })
        {
            return;
        }
        let entity = probe.lexicon.bearers(named.kind, named.shelf, named.name).next();
        let attribute = |key: &str| probe.lexicon.attribute(named.shelf, entity?, key);
        refused = broken_rule(block, attribute, true).map(|(key, rule)| {
            let (said, value) = (quoted(inquiry.said(filler.source)), attribute(key).map(|value| value.to_string()));
            (filler.source, format!("the {key} of {said} is {}, but this pattern {rule}", value.unwrap_or_default()))
        });
    });
    refused
}

fn refused_context(probe: &Probe, block: &Block) -> String {
    let given = |key: &str| probe.lexicon.request.context.get(key).map(Cow::Borrowed);
    match broken_rule(block, given, true).or_else(|| broken_rule(block, given, false)) {
        Some((key, rule)) => {
            let context = given(key).map_or(format!("no {key}"), |value| format!("{key}={value}"));
            format!("the words match, but the context has {context}, and this pattern {rule}")
        }
        None => "the words match, but this pattern's context rules exclude these names".to_owned(),
    }
}

/// The key of the first rule that the values break, and that rule in words.
fn broken_rule<'b, 'v>(
    block: &'b Block,
    value: impl Fn(&str) -> Option<Cow<'v, Value>>,
    may_lack: bool,
) -> Option<(&'b Name, String)> {
    let mut keys = block.requires.keys().chain(block.excludes.keys());
    let key = keys.find(|&key| match value(key) {
        Some(_) => !allows(block, |asked| value(asked).filter(|_| asked == key), true),
        None => !may_lack && block.requires.contains_key(key),
    })?;
    let listed = |values: &[Value]| either(values.iter().map(Value::to_string));
    let needs = block.requires.get(key).map(|values| match values[..] {
        [] => "needs one".to_owned(),
        _ => format!("needs {}", listed(values)),
    });
    let excludes = block.excludes.get(key).map(|values| match values[..] {
        [] => "allows none".to_owned(),
        _ => format!("excludes {}", listed(values)),
    });
    Some((key, needs.into_iter().chain(excludes).collect::<Vec<_>>().join(" and ")))
}

/// Patterns that would match if one name were listed.
pub fn unlisted_names(inquiry: &Inquiry, probe: &mut Probe) -> Vec<Miss> {
    let mut matches = probe.matches(true, |intent| inquiry.wants(intent));
    let unread = |found: &Found| unread_cost(&found.reading, inquiry.sentence.original());
    matches.sort_by_cached_key(unread);
    let (mut misses, mut searched) = (Vec::new(), Vec::<((TypeId, Source), Vec<(Said, f32)>)>::new());
    for found in &matches {
        let block = &inquiry.schema[inquiry.schema[found.pattern].block];
        let Some(Fault::Unlisted(slot)) = found.fault else { continue };
        let Some((filler, kind)) = unlisted(inquiry, probe, found, slot) else { continue };
        let known = searched.iter().position(|(key, _)| *key == (kind, filler.source));
        if known.is_none() && searched.len() == MOST_UNLISTED {
            continue;
        }
        searched.extend(known.is_none().then(|| ((kind, filler.source), close_names(probe, kind, filler.source))));
        let close =
            searched[known.unwrap_or(searched.len() - 1)].1.iter().filter(|(name, _)| probe.allows(block, *name));
        let close: Vec<_> =
            close.filter_map(|&(name, similarity)| Some((spelling(probe, name)?, similarity))).collect();
        let mut reason =
            format!("{} is not listed in {{{}}}", quoted(inquiry.said(filler.source)), inquiry.schema[kind].name);
        if !close.is_empty() {
            reason +=
                &format!("; did you mean {}?", either(close.iter().take(MOST_SUGGESTED).map(|(name, _)| quoted(name))));
        }
        let (words, familiar) = count_words(inquiry, filler.source);
        let cost = match close.first() {
            Some((_, similarity)) if *similarity >= A_SLIP => {
                unread(found).saturating_sub(A_WORD * words) + 2 + 2 * familiar.min(2)
            }
            // Words that patterns have are more likely out of place than part of a name.
            _ => unread(found) + 3 * familiar - u32::from(!close.is_empty()),
        };
        misses.push(Miss { cost, pattern: found.pattern, at: filler.source, reason, would_match: None });
    }
    misses
}

/// The slot's words and the list that lacks them, if nothing else is wrong with the match.
fn unlisted<'f>(inquiry: &Inquiry, probe: &Probe, found: &'f Found, slot: SlotId) -> Option<(&'f Filler, TypeId)> {
    let (schema, mut leaves) = (inquiry.schema, Vec::new());
    let block = &schema[schema[found.pattern].block];
    found.reading.for_each_leaf(&mut |filler| leaves.push(filler));
    let is_allowed = |filler: &&Filler| match &filler.meaning {
        Meaning::Named(named) => {
            probe.allows(block, Said::Name { kind: named.kind, shelf: named.shelf, name: named.name })
        }
        _ => true,
    };
    let filler = leaves.iter().find(|filler| filler.slot == slot && filler.meaning == Meaning::Unlisted)?;
    let mut uses = block.uses.iter().chain(schema.blocks.iter().flat_map(|block| &block.uses));
    let used = uses.find(|used| used.slot == slot && schema[used.kind].kind.is_listed())?;
    leaves.iter().all(is_allowed).then_some((filler, used.kind))
}

fn close_names(probe: &Probe, kind: TypeId, source: Source) -> Vec<(Said, f32)> {
    let (lexicon, lattice) = (probe.lexicon, &probe.lattice);
    let spelling = crate::catalog::Spelling::new(&lattice.sentence, lexicon.locale);
    let query = Query::new(&spelling, lattice.sentence.span(source), lexicon.locale).lenient();
    let near = lexicon
        .shelves(kind)
        .flat_map(|shelf| lexicon.catalog(shelf).near(&query).into_iter().map(move |near| (shelf, near)));
    near.map(|(shelf, near)| (Said::Name { kind, shelf, name: near.name }, near.similarity)).collect()
}

fn spelling(probe: &Probe, said: Said) -> Option<String> {
    let Said::Name { kind, shelf, name } = said else { return None };
    Some(probe.lexicon.catalog(shelf).spelling(probe.lexicon.bearers(kind, shelf, name).next()?))
}

/// How many words a part of the sentence has, and how many of them are words of patterns.
fn count_words(inquiry: &Inquiry, source: Source) -> (u32, u32) {
    let (sentence, words) = (&inquiry.sentence, inquiry.words.iter().filter(|word| word.overlaps(source)));
    let is_familiar =
        |word: &&Source| inquiry.schema.outline().word(hash_word(sentence.slice(sentence.span(**word)))).is_some();
    (words.clone().count() as u32, words.filter(is_familiar).count() as u32)
}
