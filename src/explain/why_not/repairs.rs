//! Changes of one word after which a pattern matches. Each is tried on the machine itself, so none is a guess.

use std::cell::LazyCell;

use fastrand::Rng;
use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::wording::{placeholder, quoted};
use super::{AS_GOOD, Inquiry, Miss, unread_cost};
use crate::diagnostic::closest;
use crate::explain::probe::Probe;
use crate::recognise::single::Expected;
use crate::schema::{PatternId, TypeKind};
use crate::text::{Source, is_unspaced};
use crate::train::Sampler;

/// These bound the work for one sentence.
const MOST_WORDS: usize = 40;
const MOST_PLACES: usize = 4;
const MOST_ADDITIONS: usize = 40;
/// How many words may be a failed date or duration.
const LONGEST_VALUE: usize = 4;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Change {
    /// A number that is in range, for one that is not.
    Renumber,
    Respell,
    Swap,
    Drop,
    Insert,
    Replace,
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

impl Repair<'_> {
    /// The less a change makes up or throws away, the likelier it is what was meant.
    fn cost(&self, inquiry: &Inquiry) -> u32 {
        let is_slot = u32::from(matches!(self.expected, Some(Expected::Slot(_))));
        match self.change {
            Change::Renumber => 1,
            Change::Respell => 2,
            Change::Swap => 5,
            Change::Insert => 5 + is_slot,
            Change::Drop => {
                5 + u32::from(!inquiry.users_of(self.at).is_empty() || inquiry.said(self.at).contains(char::is_numeric))
            }
            Change::Replace => 5 + is_slot + inquiry.words.iter().filter(|word| word.overlaps(self.at)).count() as u32,
        }
    }
}

/// Tries the cheap changes first, and none that costs much more than an explanation at hand.
pub fn search(inquiry: &Inquiry, probe: &mut Probe, mut cheapest: u32) -> Vec<Miss> {
    if inquiry.words.len() > MOST_WORDS {
        return Vec::new();
    }
    probe.read(inquiry.sentence.original());
    let mut repairs = rearrangements(inquiry);
    repairs.extend(additions(inquiry, probe));
    repairs.sort_by_cached_key(|repair| repair.cost(inquiry));
    let mut helpful = Vec::<(&Repair, PatternId, u32)>::new();
    for repair in &repairs {
        // Once a change helps, all that could take its place is worth knowing.
        let is_choice = helpful.iter().any(|(other, ..)| (other.change, other.at) == (repair.change, repair.at));
        if !is_choice && repair.cost(inquiry) > cheapest.saturating_add(AS_GOOD * u32::from(helpful.is_empty())) {
            continue;
        }
        let text = splice(inquiry, repair.at, &repair.words);
        probe.read(&text);
        if let Some(found) = probe.winner(false, |intent| inquiry.wants(intent)) {
            let cost = repair.cost(inquiry) + unread_cost(&found.reading, &text);
            helpful.push((repair, found.pattern, cost));
            cheapest = cheapest.min(cost);
        }
    }
    let miss = |&(repair, pattern, cost): &(&Repair, PatternId, u32)| {
        let kind = |repair: &Repair, pattern| (repair.change, repair.at, inquiry.schema.intent_of(pattern));
        let is_alike = |other: &Repair, its| kind(other, its) == kind(repair, pattern);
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
        (Change::Drop, _) => {
            let (expected, place) = (inquiry.expected_of(pattern, repair.at), inquiry.place(repair.at));
            let folded = inquiry.sentence.slice(inquiry.sentence.span(repair.at));
            // If the word itself may stand here, it is what follows that does not fit with it.
            if expected.is_empty() || expected.contains(&&Expected::Word(folded.into())) {
                format!("it has no place for {said} {place}")
            } else {
                format!("it has no place for {said}: {place} it expects {}", inquiry.choices(&expected))
            }
        }
        (Change::Insert, Some(next)) => {
            format!("it expects {} before {}", inquiry.choices(choices), quoted(inquiry.said(next)))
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

/// What patterns expect at the furthest places, each with one of those patterns. First come those whose intents
/// have most of the words that follow.
fn promising<'a>(inquiry: &'a Inquiry, probe: &Probe) -> Vec<(Source, &'a Expected, PatternId)> {
    let (mut places, mut ranked) = (Vec::new(), IndexMap::<_, (u32, PatternId), FxBuildHasher>::default());
    for stop in &inquiry.stops {
        if places.len() == MOST_PLACES && !places.contains(&stop.at) {
            break;
        }
        let prospects = inquiry.prospects(probe, stop);
        places.extend((!prospects.is_empty() && !places.contains(&stop.at)).then_some(stop.at));
        // The word at the stop may be the one that is replaced.
        let next = inquiry.word_at(stop.at).map_or(stop.at, |word| Source { start: word.end, ..word });
        let (unread, mut familiar) = (inquiry.unread_words(stop), FxHashMap::default());
        let mut doubt = |pattern: PatternId| {
            let intent = inquiry.schema.intent_of(pattern);
            (
                unread.saturating_sub(*familiar.entry(intent).or_insert_with(|| inquiry.familiar_words(intent, next))),
                pattern,
            )
        };
        for (expected, patterns) in prospects {
            let Some(best) = patterns.into_iter().map(&mut doubt).min() else { continue };
            ranked.entry((stop.at, expected)).and_modify(|known| *known = best.min(*known)).or_insert(best);
        }
    }
    let is_slip = |at: Source, expected| inquiry.word_at(at).is_some_and(|word| is_slip(inquiry.said(word), expected));
    ranked.sort_by_cached_key(|&(at, expected), &(doubt, _)| (!is_slip(at, expected), doubt));
    ranked.into_iter().take(MOST_ADDITIONS).map(|((at, expected), (_, pattern))| (at, expected, pattern)).collect()
}

/// Each promising word or slot, put before the word that is there or in its place.
fn additions<'a>(inquiry: &'a Inquiry, probe: &mut Probe) -> Vec<Repair<'a>> {
    let (schema, engine) = (inquiry.schema, probe.engine);
    let (sampler, mut rng, mut repairs) = (LazyCell::new(|| Sampler::new(engine)), Rng::with_seed(0), Vec::new());
    for (at, expected, pattern) in promising(inquiry, probe) {
        let block = schema[pattern].block;
        let (words, out_of_range) = match *expected {
            Expected::Word(ref word) => (Some(word.to_string()), None),
            Expected::Slot(used) => match schema[used.kind].kind {
                TypeKind::Wildcard { .. } => (Some("anything".into()), None),
                TypeKind::Class { .. } | TypeKind::Catalog(_) => (probe.names(used.kind, "", &[block]).next(), None),
                _ => (sampler.say(used.kind, &schema[block], &mut rng), inquiry.out_of_range(probe, used, at)),
            },
            Expected::End => (None, None),
        };
        let Some(words) = words else { continue };
        let repair = |change, at, reason| Repair { change, at, words: words.clone(), expected: Some(expected), reason };
        match (out_of_range, inquiry.word_at(at).map(|word| Source { start: word.start.max(at.start), ..word })) {
            (Some((number, reason)), _) => repairs.push(repair(Change::Renumber, number, Some(reason))),
            (_, Some(word)) if is_slip(inquiry.said(word), expected) => {
                repairs.push(repair(Change::Respell, word, None))
            }
            (_, word) => {
                repairs.push(repair(Change::Insert, at, None));
                let is_phrase =
                    matches!(expected, Expected::Slot(used) if matches!(schema[used.kind].kind, TypeKind::BuiltIn(_)));
                let ends = inquiry.words.iter().filter(|word| word.end > at.start).take(if is_phrase {
                    LONGEST_VALUE
                } else {
                    1
                });
                let runs = ends.filter_map(|last| Some(word?.join(Source { start: last.end, ..*last })));
                repairs.extend(runs.map(|run| repair(Change::Replace, run, None)));
            }
        }
    }
    repairs
}

/// Whether a word is the expected one, mistyped. Short words are all close to each other.
fn is_slip(said: &str, expected: &Expected) -> bool {
    let Expected::Word(word) = expected else { return false };
    let [ours, theirs] = [said, word].map(|word| word.chars().count());
    ours.max(theirs) > 3
        && ours.abs_diff(theirs) <= 2
        && closest(said, [word.as_str()]).is_some()
        && said.to_lowercase() != *word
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
