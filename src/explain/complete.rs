//! What a half-typed sentence may become.

use std::cmp::Reverse;

use indexmap::IndexSet;

use super::probe::Probe;
use crate::catalog::EntityId;
use crate::engine::{Engine, LONGEST_SENTENCE};
use crate::recognise::single::{Expected, Stop};
use crate::resolve::{Request, allows};
use crate::schema::{BlockId, PatternId, Shelf, TypeId};
use crate::text::{fold, is_unspaced};

/// Stands for the word that is not typed yet, so that the machine goes on to where it begins.
const UNTYPED: char = '\u{fffc}';
/// How many names are looked at for a slot; its pattern's rules may turn most of them down.
const MOST_NAMES: usize = 400;

/// The typed text with its last word or name finished, or with a next one added; the likeliest first.
pub fn complete(engine: &Engine, typed: &str, limit: usize) -> Vec<String> {
    if typed.len() > LONGEST_SENTENCE {
        return Vec::new();
    }
    let request = Request::default();
    let mut probe = Probe::new(engine, &request);
    let is_between_words = typed.chars().next_back().is_none_or(|last| last.is_whitespace() || is_unspaced(last));
    probe.read(&if is_between_words { format!("{typed}{UNTYPED}") } else { typed.to_owned() });
    let stops = probe.stops();
    let mut offers = Vec::new();
    for stop in &stops {
        let Some((head, begun)) = typed.split_at_checked(stop.at.start as usize) else { continue };
        if begun.is_empty() && !is_between_words {
            continue;
        }
        // Names that go on from several words back are as good as a word that begins here.
        let understood = stop.understood as usize + begun.len();
        let endings = endings(&probe, stop, begun, limit).into_iter();
        offers.extend(endings.map(|(ending, patterns)| (understood, begun.len(), patterns, format!("{head}{ending}"))));
    }
    offers.sort_by_key(|&(understood, begun, patterns, _)| Reverse((understood, begun, patterns)));
    // A wildcard lets anything follow, which is worth offering only when nothing else does.
    let best = offers.first().map_or(0, |&(understood, ..)| understood);
    let lines = offers.into_iter().filter(|&(understood, ..)| 2 * understood >= best).map(|(.., line)| line);
    let lines: IndexSet<String> = lines.filter(|line| line != typed).collect();
    lines.into_iter().take(limit).collect()
}

/// The words and names that may stand at a stop and start with `begun`, each with how many patterns want it.
fn endings(probe: &Probe, stop: &Stop, begun: &str, limit: usize) -> Vec<(String, usize)> {
    let (schema, mut endings) = (probe.lexicon.schema, Vec::new());
    let folded = fold(begun, &schema.language);
    let alive = |patterns: &[PatternId]| -> Vec<BlockId> {
        patterns.iter().filter(|&&pattern| probe.reaches(pattern, stop)).map(|&pattern| schema[pattern].block).collect()
    };
    for (expected, patterns) in stop.expected.iter() {
        match expected {
            Expected::Word(word) if word.starts_with(&folded) => {
                endings.push((word.to_string(), alive(patterns).len()))
            }
            Expected::Slot(used) => {
                let blocks = alive(patterns);
                let names =
                    schema.readers(&used.kind).iter().flat_map(|&kind| names(probe, kind, begun, &blocks, limit));
                endings.extend(names.map(|name| (name, blocks.len())));
            }
            _ => {}
        }
    }
    endings.retain(|&(_, patterns)| patterns > 0);
    endings
}

/// The names of a type that start with `begun` and that one of the blocks allows, the most popular first.
fn names(probe: &Probe, kind: TypeId, begun: &str, blocks: &[BlockId], limit: usize) -> Vec<String> {
    let (lexicon, schema) = (probe.lexicon, probe.lexicon.schema);
    let Some(shelf) = lexicon.shelves(kind).next() else { return Vec::new() };
    let catalog = lexicon.catalog(shelf);
    let mut entities = match shelf {
        Shelf::List(_) if begun.is_empty() => (0..catalog.len() as u32).map(EntityId).collect(),
        _ => catalog.complete(begun, lexicon.locale, MOST_NAMES),
    };
    if let Shelf::List(list) = shelf {
        entities.retain(|entity| schema.lists[list as usize].entries[entity.0 as usize].kind == kind);
    }
    let is_allowed = |&entity: &EntityId| {
        blocks.iter().any(|&block| allows(&schema[block], |key| lexicon.attribute(shelf, entity, key), true))
    };
    // Catalogs ignore spaces, but a space that was typed ends a word.
    let words = begun.split(' ').count();
    let names = entities.into_iter().take(MOST_NAMES).filter(is_allowed).map(|entity| catalog.spelling(entity));
    names.filter(|name| name.split([' ', '-']).count() >= words).take(limit).collect()
}
