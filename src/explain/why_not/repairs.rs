//! Changes of one word after which a pattern matches. Each is tried on the machine itself, so none is a guess.

use std::cell::LazyCell;

use fastrand::Rng;

use super::wording::{placeholder, quoted};
use super::{Inquiry, Miss, unread_cost};
use crate::diagnostic::closest;
use crate::explain::probe::Probe;
use crate::recognise::single::Expected;
use crate::schema::{PatternId, TypeKind};
use crate::text::{Source, is_unspaced};
use crate::train::Sampler;

/// These bound the work for one sentence.
const MOST_WORDS: usize = 40;
const MOST_PLACES: usize = 3;
const MOST_TRIALS: usize = 160;

/// A change's cost is its value.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Change {
    Renumber = 1,
    Respell = 2,
    Swap = 3,
    Drop = 5,
    Insert = 6,
    Replace = 7,
}

struct Repair<'a> {
    change: Change,
    /// The words that go.
    at: Source,
    /// What comes in their place, and what it is an instance of.
    words: String,
    expected: Option<&'a Expected>,
    /// Replaces the usual wording.
    reason: Option<String>,
}

pub fn search(inquiry: &Inquiry, probe: &mut Probe) -> Vec<Miss> {
    if inquiry.words.len() > MOST_WORDS {
        return Vec::new();
    }
    let mut repairs = rearrangements(inquiry);
    repairs.extend(additions(inquiry, probe));
    let mut helpful = Vec::new();
    for repair in repairs.iter().take(MOST_TRIALS) {
        let text = splice(inquiry, repair.at, &repair.words);
        probe.read(&text);
        let found =
            probe.matches(false, |intent| inquiry.wants(intent)).into_iter().find(|found| found.fault.is_none());
        helpful.extend(
            found.map(|found| (repair, found.pattern, repair.change as u32 + unread_cost(&found.reading, &text))),
        );
    }
    let miss = |&(repair, pattern, cost): &(&Repair, PatternId, u32)| {
        let is_alike =
            |other: &Repair, its: PatternId| (other.change, other.at, its) == (repair.change, repair.at, pattern);
        let alike = helpful.iter().filter(|(other, its, _)| is_alike(other, *its));
        let choices: Vec<_> = alike.filter_map(|(other, ..)| other.expected).collect();
        let shown = match repair.expected {
            Some(Expected::Slot(used)) => &placeholder(inquiry.schema, *used),
            _ => &repair.words,
        };
        Miss {
            cost,
            pattern,
            at: if repair.at.is_empty() { inquiry.blame(repair.at) } else { repair.at },
            reason: repair.reason.clone().unwrap_or_else(|| reason(inquiry, repair, pattern, &choices)),
            would_match: repair.reason.is_none().then(|| splice(inquiry, repair.at, shown)),
        }
    };
    helpful.iter().map(miss).collect()
}

fn reason(inquiry: &Inquiry, repair: &Repair, pattern: PatternId, choices: &[&Expected]) -> String {
    let said = quoted(inquiry.said(repair.at));
    match (repair.change, inquiry.word_at(repair.at)) {
        (Change::Swap, _) => format!("{said} is the wrong way round: it expects {}", quoted(&repair.words)),
        (Change::Drop, _) => match inquiry.expected_of(pattern, repair.at) {
            expected if expected.is_empty() => format!("it has no place for {said} {}", inquiry.place(repair.at)),
            expected => format!(
                "it has no place for {said}: {} it expects {}",
                inquiry.place(repair.at),
                inquiry.choices(&expected)
            ),
        },
        (Change::Insert, Some(next)) => {
            format!("{} is missing before {}", inquiry.choices(choices), quoted(inquiry.said(next)))
        }
        _ => inquiry.expectation(choices, repair.at),
    }
}

/// The sentence without each word, and with each pair of neighbours swapped.
fn rearrangements<'a>(inquiry: &Inquiry) -> Vec<Repair<'a>> {
    let repair = |change, at, words| Repair { change, at, words, expected: None, reason: None };
    let swaps = inquiry.words.windows(2).map(|pair| {
        let words = spaced([inquiry.said(pair[1]), inquiry.said(pair[0])]);
        repair(Change::Swap, pair[0].join(pair[1]), words)
    });
    swaps.chain(inquiry.words.iter().map(|&word| repair(Change::Drop, word, String::new()))).collect()
}

/// What the patterns expect at the furthest places, put before the word that is there or in its place.
fn additions<'a>(inquiry: &'a Inquiry, probe: &mut Probe) -> Vec<Repair<'a>> {
    let (schema, engine) = (inquiry.schema, probe.engine);
    let (sampler, mut rng) = (LazyCell::new(|| Sampler::new(engine)), Rng::with_seed(0));
    let (mut repairs, mut places, mut tried) = (Vec::new(), Vec::new(), rustc_hash::FxHashSet::default());
    for stop in &inquiry.stops {
        if repairs.len() >= MOST_TRIALS || places.len() == MOST_PLACES && !places.contains(&stop.at) {
            break;
        }
        let mut prospects = inquiry.prospects(probe, stop);
        prospects.sort_by_key(|(_, patterns)| std::cmp::Reverse(patterns.len()));
        places.extend((!prospects.is_empty() && !places.contains(&stop.at)).then_some(stop.at));
        let word = inquiry.word_at(stop.at).map(|word| Source { start: word.start.max(stop.at.start), ..word });
        for (expected, patterns) in prospects.into_iter().filter(|(expected, _)| tried.insert((stop.at, *expected))) {
            let (words, out_of_range) = match *expected {
                Expected::Word(ref word) => (Some(word.to_string()), None),
                // Any words at all would mend the sentence.
                Expected::Slot(used) if matches!(schema[used.kind].kind, TypeKind::Wildcard { .. }) => {
                    (Some("x".into()), None)
                }
                Expected::Slot(used) => (
                    sampler.say(used.kind, &schema[schema[patterns[0]].block], &mut rng),
                    inquiry.out_of_range(probe, used, stop.at),
                ),
                Expected::End => (None, None),
            };
            let Some(words) = words else { continue };
            let repair =
                |change, at, reason| Repair { change, at, words: words.clone(), expected: Some(expected), reason };
            let is_slip = |word: Source| matches!(expected, Expected::Word(_)) && is_slip(inquiry.said(word), &words);
            match (out_of_range, word) {
                (Some((number, reason)), _) => repairs.push(repair(Change::Renumber, number, Some(reason))),
                (_, Some(word)) if is_slip(word) => repairs.push(repair(Change::Respell, word, None)),
                _ => {
                    repairs.push(repair(Change::Insert, stop.at, None));
                    repairs.extend(word.map(|word| repair(Change::Replace, word, None)));
                }
            }
        }
    }
    repairs.sort_by_key(|repair| repair.change as u32 >= Change::Insert as u32);
    repairs
}

/// Short words are all close to each other.
fn is_slip(said: &str, word: &str) -> bool {
    said.chars().count().max(word.chars().count()) > 3 && closest(said, [word]).is_some()
}

fn splice(inquiry: &Inquiry, at: Source, words: &str) -> String {
    let text = inquiry.sentence.original();
    spaced([&text[..at.start as usize], words, &text[at.end as usize..]])
}

/// Joins pieces with single spaces, but for scripts and marks that take none.
fn spaced<const N: usize>(pieces: [&str; N]) -> String {
    pieces.into_iter().map(str::trim).filter(|piece| !piece.is_empty()).fold(String::new(), |text, piece| {
        let is_joined = text.is_empty()
            || text.ends_with(is_unspaced)
            || piece.starts_with(is_unspaced)
            || piece.starts_with(['?', '!', '.', ',']);
        text + if is_joined { "" } else { " " } + piece
    })
}
