//! Patterns whose own words all match, but whose rules do not allow it.

use std::borrow::Cow;

use super::wording::{either, quoted};
use super::{Inquiry, Miss, unread_cost};
use crate::Name;
use crate::explain::probe::{Found, Probe};
use crate::frame::Value;
use crate::resolve::{Fault, allows};
use crate::schema::{Block, Meaning};
use crate::text::Source;

pub fn broken(inquiry: &Inquiry, probe: &Probe, matches: &[Found]) -> Vec<Miss> {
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
        if refused.is_some() || probe.allows(block, named.into()) {
            return;
        }
        let entity = probe.lexicon.bearers(named.kind, named.shelf, named.name).next();
        let attribute = |key: &str| probe.lexicon.attribute(named.shelf, entity?, key);
        refused = broken_rule(block, attribute, true).map(|(key, rule)| {
            let (said, value) = (quoted(inquiry.said(filler.source)), attribute(key).map(|value| value.to_string()));
            (filler.source, format!("{said} has {key}={}, but this pattern {rule}", value.unwrap_or_default()))
        });
    });
    refused
}

fn refused_context(probe: &Probe, block: &Block) -> String {
    let given = |key: &str| probe.lexicon.request.context.get(key).map(Cow::Borrowed);
    match broken_rule(block, given, true).or_else(|| broken_rule(block, given, false)) {
        Some((key, rule)) => match given(key) {
            Some(value) => format!("the words match, but the context has {key}={value}, and this pattern {rule}"),
            None if block.requires[key].is_empty() => {
                format!("the words match, but the context has no `{key}`, which this pattern needs")
            }
            None => format!("the words match, but the context has no `{key}`, and this pattern {rule}"),
        },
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
    let listed = |values: &[Value]| format!("{key}={}", either(values.iter().map(Value::to_string)));
    let needs = block.requires.get(key).map(|values| match values[..] {
        [] => format!("needs some `{key}`"),
        _ => format!("needs {}", listed(values)),
    });
    let excludes = block.excludes.get(key).map(|values| match values[..] {
        [] => format!("allows no `{key}`"),
        _ => format!("excludes {}", listed(values)),
    });
    Some((key, needs.into_iter().chain(excludes).collect::<Vec<_>>().join(" and ")))
}
