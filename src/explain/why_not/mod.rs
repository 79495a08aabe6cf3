//! Why no pattern matches a sentence.
//!
//! Four searches offer explanations, and the one that blames least of the sentence wins: patterns that match but for
//! a rule, or but for a name, or after a change of one word, and the patterns that get furthest.

mod furthest;
mod names;
mod repairs;
mod rules;
mod wording;

use std::ops::Range;

use rustc_hash::FxHashSet;
use serde::Serialize;

use super::probe::Probe;
use crate::Name;
use crate::diagnostic::Origin;
use crate::engine::{Engine, LONGEST_SENTENCE};
use crate::recognise::single::Stop;
use crate::resolve::Request;
use crate::schema::{IntentId, Meaning, PatternId, Reading, Schema};
use crate::text::{Sentence, Source, Span, hash_word, is_unspaced};

const MOST_MISSES: usize = 3;
/// The cost of each word that an explanation leaves unread.
const A_WORD: u32 = 4;
/// An explanation that costs this much more than the best is still told.
const AS_GOOD: u32 = 2;

/// A pattern that nearly matches.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct NearMiss {
    pub intent: Name,
    pub pattern: Option<Origin>,
    pub reason: String,
    /// The words at fault, in code points. Where the sentence ends too soon, its last word.
    pub at: Option<Range<usize>>,
    /// A sentence close to this one that the pattern does match.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub would_match: Option<String>,
}

struct Miss {
    cost: u32,
    pattern: PatternId,
    at: Source,
    reason: String,
    would_match: Option<String>,
}

/// One sentence, and what the searches share.
struct Inquiry<'a> {
    schema: &'a Schema,
    sentence: Sentence,
    /// What stands between spaces; in scripts without them, each character.
    words: Vec<Source>,
    /// The intents that were asked about; all of them if none was.
    wanted: Vec<bool>,
    stops: Vec<Stop>,
}

/// The nearest patterns, nearest first and one for each intent; of the named intent alone, if one is named.
/// There are none if a pattern matches.
pub fn why_not(engine: &Engine, text: &str, intent: Option<&str>, request: &Request) -> Vec<NearMiss> {
    let schema = engine.schema();
    let wanted: Vec<bool> = schema.intents.iter().map(|one| intent.is_none_or(|name| one.name == name)).collect();
    if let Some((intent, reason)) = intent.and_then(|name| Some((name.into(), without_patterns(schema, name)?))) {
        return vec![NearMiss { intent, pattern: None, reason, at: None, would_match: None }];
    }
    let mut probe = Probe::new(engine, request);
    probe.read(if text.len() > LONGEST_SENTENCE { "" } else { text });
    let matches = probe.matches(false, |intent| wanted[intent.index()]);
    let sentence = probe.lattice.sentence.clone();
    if sentence.text().is_empty() || matches.iter().any(|found| found.fault.is_none()) {
        return Vec::new();
    }
    let inquiry = Inquiry { schema, words: words(&sentence), sentence, wanted, stops: probe.stops() };
    let mut misses = rules::broken(&inquiry, &probe, &matches);
    misses.extend(furthest::stops(&inquiry, &mut probe));
    let cheapest = |misses: &[Miss]| misses.iter().map(|miss| miss.cost).min().unwrap_or(u32::MAX);
    // A probe of its own, since it reads other sentences.
    misses.extend(repairs::search(&inquiry, &mut Probe::new(engine, request), cheapest(&misses)));
    misses.extend(names::unlisted(&inquiry, &mut probe, cheapest(&misses)));
    inquiry.nearest(misses)
}

fn without_patterns(schema: &Schema, name: &str) -> Option<String> {
    let named: Vec<_> = schema.intents.iter().filter(|intent| intent.name == name).collect();
    let mut blocks = named.iter().flat_map(|intent| &intent.blocks);
    let reason = match () {
        _ if named.is_empty() => "there is no such intent",
        _ if named.iter().all(|intent| !intent.top_level) => "it only fills the slots of other intents",
        _ if blocks.all(|&block| schema[block].patterns.is_empty()) => "it has no patterns, only examples",
        _ => return None,
    };
    Some(reason.to_owned())
}

fn words(sentence: &Sentence) -> Vec<Source> {
    let (mut spans, mut is_open) = (Vec::<Span>::new(), false);
    for (at, letter) in sentence.text().char_indices() {
        let span = Span::new(at, at + letter.len_utf8());
        match spans.last_mut() {
            _ if letter == ' ' => {}
            Some(last) if is_open && !is_unspaced(letter) => *last = last.join(span),
            _ => spans.push(span),
        }
        is_open = letter != ' ' && !is_unspaced(letter);
    }
    spans.into_iter().map(|span| sentence.source(span)).collect()
}

impl Inquiry<'_> {
    fn wants(&self, intent: IntentId) -> bool {
        self.wanted[intent.index()]
    }

    fn said(&self, source: Source) -> &str {
        &self.sentence.original()[source.range()]
    }

    /// The intents whose patterns have a word.
    fn users_of(&self, word: Source) -> &[IntentId] {
        let outline = self.schema.outline();
        let known = outline.word(hash_word(self.sentence.slice(self.sentence.span(word))));
        known.map_or(&[], |word| &outline.words()[word.0 as usize].intents)
    }

    /// The first word that ends after a place.
    fn word_at(&self, at: Source) -> Option<Source> {
        self.words.iter().copied().find(|word| word.end > at.start)
    }

    /// The word at a place, or the last one.
    fn blame(&self, at: Source) -> Source {
        self.word_at(at).or(self.words.last().copied()).unwrap_or(at)
    }

    fn nearest(&self, mut misses: Vec<Miss>) -> Vec<NearMiss> {
        // Of two equal explanations, the later has more of the sentence behind it.
        misses.sort_by_key(|miss| (miss.cost, std::cmp::Reverse(miss.at.start)));
        let (limit, mut intents) = (misses.first().map_or(0, |best| best.cost + AS_GOOD), FxHashSet::default());
        misses.retain(|miss| miss.cost <= limit && intents.insert(self.schema.intent_of(miss.pattern)));
        let present = |miss: Miss| NearMiss {
            intent: self.schema[self.schema.intent_of(miss.pattern)].name.clone(),
            pattern: Some(self.schema[miss.pattern].template.origin.clone()),
            reason: miss.reason,
            at: Some(self.sentence.code_points(miss.at)),
            would_match: miss.would_match,
        };
        misses.into_iter().take(MOST_MISSES).map(present).collect()
    }
}

/// What it costs that wildcards and unlisted names take words without reading them.
fn unread_cost(reading: &Reading, text: &str) -> u32 {
    let mut cost = 0;
    reading.for_each_leaf(&mut |filler| {
        if matches!(filler.meaning, Meaning::Text | Meaning::Unlisted) {
            let words = &text[filler.source.range()];
            cost += A_WORD * words.split_whitespace().count().max(words.matches(is_unspaced).count()) as u32;
        }
    });
    cost
}
