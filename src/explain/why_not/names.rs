//! Patterns that would match if one name were listed.

use rustc_hash::FxHashMap;

use super::wording::{either, quoted};
use super::{A_WORD, AS_GOOD, Inquiry, Miss, unread_cost};
use crate::catalog::Query;
use crate::explain::probe::{Found, Probe};
use crate::resolve::{Fault, Said};
use crate::schema::{BlockId, Meaning, TypeId};
use crate::text::Source;

/// How many runs of words are searched for.
const MOST_SEARCHED: usize = 3;
const MOST_SUGGESTED: usize = 3;
/// Words this similar to a listed name are a slip, however many they are.
const A_SLIP: f32 = 0.75;
/// Less similar names are not worth suggesting.
const A_RESEMBLANCE: f32 = 0.5;

/// Searching for close names is dear, so it is left out where the result could not rival an explanation at hand.
pub fn unlisted(inquiry: &Inquiry, probe: &mut Probe, mut cheapest: u32) -> Vec<Miss> {
    let mut matches = probe.matches(true, |intent| inquiry.wants(intent));
    let unread = |found: &Found| unread_cost(&found.reading, inquiry.sentence.original());
    matches.sort_by_cached_key(unread);
    let (mut misses, mut searched, mut told) = (Vec::new(), FxHashMap::default(), Vec::new());
    for found in &matches {
        let Some((source, kind)) = stranger(inquiry, probe, found) else { continue };
        let block = inquiry.schema[found.pattern].block;
        let words = inquiry.words.iter().filter(|word| word.overlaps(source));
        // Words that patterns have are more likely out of place than part of a name.
        let familiar = words.clone().filter(|&&word| !inquiry.users_of(word).is_empty()).count() as u32;
        let as_stranger = unread(found) + 3 * familiar;
        let as_slip = (as_stranger + 3).saturating_sub(A_WORD * words.count() as u32);
        let is_too_many = searched.len() == MOST_SEARCHED && !searched.contains_key(&(kind, source));
        if as_slip > cheapest.saturating_add(AS_GOOD) || is_too_many || told.contains(&(block, source)) {
            continue;
        }
        told.push((block, source));
        let near = searched.entry((kind, source)).or_insert_with(|| near(probe, kind, source));
        let close = close_names(inquiry, probe, near, (kind, source), block);
        let cost =
            if close.first().is_some_and(|(_, similarity)| *similarity >= A_SLIP) { as_slip } else { as_stranger };
        let (said, list) = (quoted(inquiry.said(source)), &inquiry.schema[kind].name);
        let reason = format!("{said} is not listed in {{{list}}}{}", hint(probe, &close, kind, block));
        cheapest = cheapest.min(cost);
        misses.push(Miss { cost, pattern: found.pattern, at: source, reason, would_match: None });
    }
    misses
}

/// The words that are not listed and the list that lacks them, if nothing else is wrong with the match's names.
fn stranger(inquiry: &Inquiry, probe: &Probe, found: &Found) -> Option<(Source, TypeId)> {
    let Some(Fault::Unlisted(slot)) = found.fault else { return None };
    let schema = inquiry.schema;
    let (block, mut unlisted, mut are_allowed) = (&schema[schema[found.pattern].block], Vec::new(), true);
    found.reading.for_each_leaf(&mut |filler| match &filler.meaning {
        Meaning::Named(named) => are_allowed &= probe.allows(block, named.into()),
        Meaning::Unlisted => unlisted.push(filler.source),
        _ => {}
    });
    let blocks = found.nested.iter().chain([&found.pattern]).map(|&pattern| &schema[schema[pattern].block]);
    let mut uses = blocks.flat_map(|block| &block.uses);
    let used = uses.find(|used| used.slot == slot && schema[used.kind].kind.is_listed())?;
    (are_allowed && unlisted.len() == 1).then(|| (unlisted[0], used.kind))
}

fn near(probe: &mut Probe, kind: TypeId, source: Source) -> Vec<(Said, f32)> {
    let (lexicon, span, mut found) = (probe.lexicon, probe.lattice.sentence.span(source), Vec::new());
    let query = Query::new(probe.lattice.spell(lexicon.locale), span, lexicon.locale).lenient();
    for shelf in lexicon.shelves(kind) {
        let near = lexicon.catalog(shelf).near(&query).into_iter().filter(|near| near.similarity >= A_RESEMBLANCE);
        found.extend(near.map(|near| (Said::Name { kind, shelf, name: near.name }, near.similarity)));
    }
    found
}

/// The names that a block allows and that begin with the words or are near to them, the most similar first.
fn close_names(
    inquiry: &Inquiry,
    probe: &Probe,
    near: &[(Said, f32)],
    (kind, source): (TypeId, Source),
    block: BlockId,
) -> Vec<(String, f32)> {
    let spelling = |said: Said| {
        let Said::Name { kind, shelf, name } = said else { return None };
        Some(probe.lexicon.catalog(shelf).spelling(probe.lexicon.bearers(kind, shelf, name).next()?))
    };
    let allowed = near.iter().filter(|(name, _)| probe.allows(&inquiry.schema[block], *name));
    let mut close: Vec<_> = allowed.filter_map(|&(name, similarity)| Some((spelling(name)?, similarity))).collect();
    let (begun, blocks) = (format!("{} ", inquiry.said(source)), [block]);
    close.extend(probe.names(kind, &begun, &blocks).take(MOST_SUGGESTED).map(|longer| (longer, A_SLIP)));
    close.sort_by(|a, b| b.1.total_cmp(&a.1));
    close
}

/// The closest names, or else some that show what the list is for.
fn hint(probe: &Probe, close: &[(String, f32)], kind: TypeId, block: BlockId) -> String {
    if !close.is_empty() {
        return format!("; did you mean {}?", either(close.iter().take(MOST_SUGGESTED).map(|(name, _)| quoted(name))));
    }
    let examples: Vec<_> = probe.names(kind, "", &[block]).take(2).map(|name| quoted(&name)).collect();
    if examples.is_empty() {
        ", which has nothing for this pattern".to_owned()
    } else {
        format!(", which has the likes of {}", examples.join(" and "))
    }
}
