//! What a half-typed sentence may become.

use std::cmp::Reverse;

use indexmap::IndexSet;

use super::probe::Probe;
use crate::engine::{Engine, LONGEST_SENTENCE};
use crate::recognise::single::{Expected, Stop};
use crate::resolve::Request;
use crate::schema::{BlockId, PatternId};
use crate::text::{fold, is_unspaced};

/// Stands for the word that is not typed yet, so that the machine goes on to where it begins.
const UNTYPED: char = '\u{fffc}';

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
        for (ending, rank, patterns) in endings(&probe, stop, begun, limit) {
            // Slots take turns, so that one catalog does not crowd out the rest.
            offers.push((understood, (begun.len(), Reverse(rank), patterns), format!("{head}{ending}")));
        }
    }
    offers.sort_by_key(|&(understood, merit, _)| Reverse((understood, merit)));
    // A wildcard lets anything follow, which is worth offering only when nothing else does.
    let best = offers.first().map_or(0, |&(understood, ..)| understood);
    let lines = offers.into_iter().filter(|&(understood, ..)| 2 * understood >= best).map(|(.., line)| line);
    let lines: IndexSet<String> = lines.filter(|line| line != typed).collect();
    lines.into_iter().take(limit).collect()
}

/// The words and names that may stand at a stop and start with `begun`, each with its rank among those of its slot
/// and the number of patterns that want it.
fn endings(probe: &Probe, stop: &Stop, begun: &str, limit: usize) -> Vec<(String, usize, usize)> {
    let (schema, mut endings) = (probe.lexicon.schema, Vec::new());
    let folded = fold(begun, &schema.language);
    let alive = |patterns: &[PatternId]| -> Vec<BlockId> {
        patterns.iter().filter(|&&pattern| probe.reaches(pattern, stop)).map(|&pattern| schema[pattern].block).collect()
    };
    for (expected, patterns) in stop.expected.iter() {
        match expected {
            Expected::Word(word) if word.starts_with(&folded) => {
                endings.push((word.to_string(), 0, alive(patterns).len()))
            }
            Expected::Slot(used) => {
                let blocks = alive(patterns);
                for &kind in schema.readers(&used.kind) {
                    let names = probe.names(kind, begun, &blocks).take(limit).enumerate();
                    endings.extend(names.map(|(rank, name)| (name, rank, blocks.len())));
                }
            }
            _ => {}
        }
    }
    endings.retain(|&(.., patterns)| patterns > 0);
    endings
}
