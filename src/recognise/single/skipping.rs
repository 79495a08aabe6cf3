//! Skip words, dropped as hassil drops them.

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::order::PatternFacts;
use crate::schema::Schema;
use crate::text::{Sentence, Span};

type Spans = SmallVec<[Span; 2]>;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Skipper {
    /// The distinct lists of phrases.
    lists: Vec<Phrases>,
    by_domain: Vec<usize>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Phrases {
    /// Longest first.
    phrases: Vec<String>,
    /// A bit for each phrase's first byte; many bytes share a bit.
    openings: u64,
}

/// A sentence without some of its skip words, and the patterns that are tried on it.
#[derive(Debug)]
pub(super) struct Variant {
    pub dropped: Spans,
    /// Each is a domain's list, and whether the pattern begins and whether it ends with a wildcard.
    suited: SmallVec<[(usize, bool, bool); 4]>,
}

impl Variant {
    pub fn suits(&self, pattern: &PatternFacts) -> bool {
        self.suited.contains(&(pattern.skip_list, pattern.opens_with_wildcard, pattern.ends_with_wildcard))
    }
}

impl Skipper {
    pub fn new(schema: &Schema) -> Self {
        let mut skipper = Self::default();
        for (index, domain) in schema.domains.iter().enumerate() {
            skipper.by_domain.push(Self::list_of(schema, index));
            let openings = domain.skip.iter().fold(0, |bits, phrase| bits | 1 << (phrase.as_bytes()[0] % 64));
            let is_first = skipper.by_domain[index] == index;
            skipper.lists.push(Phrases {
                phrases: if is_first { domain.skip.clone() } else { Vec::new() },
                openings: if is_first { openings } else { 0 },
            });
        }
        skipper
    }

    /// The first domain with the same skip words.
    pub fn list_of(schema: &Schema, domain: usize) -> usize {
        schema.domains.iter().position(|other| other.skip == schema.domains[domain].skip).unwrap_or(domain)
    }

    pub fn find(&self, domain: usize, sentence: &Sentence) -> Spans {
        self.lists[self.by_domain[domain]].find(sentence)
    }

    pub fn variants(&self, sentence: &Sentence, variants: &mut Vec<Variant>) {
        variants.clear();
        for (list, phrases) in self.lists.iter().enumerate().filter(|(_, phrases)| phrases.openings != 0) {
            let all = phrases.find(sentence);
            if all.is_empty() {
                continue;
            }
            // A wildcard at an edge keeps the skip words that it could hold.
            let is_blank = |from: u32, to: u32| sentence.slice(Span { start: from, end: to }).trim().is_empty();
            let leading = (0..all.len())
                .take_while(|&at| is_blank(at.checked_sub(1).map_or(0, |before| all[before].end), all[at].start))
                .count();
            let end = sentence.text().len() as u32;
            let trailing = (0..all.len())
                .rev()
                .take_while(|&at| is_blank(all[at].end, all.get(at + 1).map_or(end, |after| after.start)))
                .count();
            for (dropped, opens, ends) in
                [(&all[..], false, false), (&all[..leading], false, true), (&all[all.len() - trailing..], true, false)]
            {
                match variants.iter_mut().find(|known| *known.dropped == *dropped) {
                    _ if dropped.is_empty() => {}
                    Some(known) => known.suited.push((list, opens, ends)),
                    None => variants
                        .push(Variant { dropped: dropped.into(), suited: [(list, opens, ends)].into_iter().collect() }),
                }
            }
        }
    }
}

impl Phrases {
    fn find(&self, sentence: &Sentence) -> Spans {
        let (text, mut spans, mut at) = (sentence.text().as_bytes(), Spans::new(), 0);
        while let Some(&byte) = text.get(at) {
            let is_inside_word = at > 0 && byte.is_ascii_alphabetic() && text[at - 1].is_ascii_alphabetic();
            let is_here = |phrase: &&String| {
                phrase.as_bytes()[0] == byte
                    && text[at..].starts_with(phrase.as_bytes())
                    && sentence.is_boundary(at)
                    && sentence.is_boundary(at + phrase.len())
            };
            let found = (self.openings >> (byte % 64) & 1 == 1 && !is_inside_word)
                .then(|| self.phrases.iter().find(is_here))
                .flatten();
            spans.extend(found.map(|phrase| Span::new(at, at + phrase.len())));
            at += found.map_or(1, String::len);
        }
        spans
    }
}
