//! The order among several readings: hassil's, with places in it for what catalogs know.

use std::cmp::Reverse;

use serde::{Deserialize, Serialize};

use super::program::top_items;
use super::skipping::Skipper;
use super::walk::{Accepted, Filled, Trail};
use crate::grammar::Syntax;
use crate::resolve::{Lattice, Lexicon, Said};
use crate::schema::{Node, PatternId, Schema, Shelf, TypeKind};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct PatternFacts {
    pub skip_list: usize,
    pub opens_with_wildcard: bool,
    pub ends_with_wildcard: bool,
    custom: bool,
    hassil: bool,
    /// Its place among all patterns, when nothing about the sentence decides.
    place: u32,
}

/// Lower comes first. The fields are the rules, in the order in which they apply.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Precedence {
    pub built_in: bool,
    /// The length of a listed `name` slot.
    name: Reverse<u32>,
    wildcards: u32,
    /// The longest name from a catalog. A title beats the words of a pattern, which could be said in any sentence.
    title: Reverse<u32>,
    literals: Reverse<u32>,
    wildcard_text: u32,
    popularity: Reverse<u32>,
    place: u32,
}

impl PatternFacts {
    pub fn of(schema: &Schema) -> Vec<Self> {
        let is_wildcard = |node: &Node| matches!(node, Node::Slot(used) if matches!(schema[used.kind].kind, TypeKind::Wildcard { .. }));
        let skip_lists: Vec<usize> = (0..schema.domains.len()).map(|domain| Skipper::list_of(schema, domain)).collect();
        let mut facts: Vec<Self> = schema
            .patterns
            .iter()
            .map(|pattern| {
                let (block, items) = (&schema[pattern.block], top_items(&pattern.root));
                let hassil = pattern.template.syntax == Syntax::Hassil;
                Self {
                    skip_list: skip_lists[schema[block.intent].domain.index()],
                    opens_with_wildcard: hassil && items.first().is_some_and(is_wildcard),
                    ends_with_wildcard: hassil && items.last().is_some_and(is_wildcard),
                    custom: block.custom,
                    hassil,
                    place: 0,
                }
            })
            .collect();
        let mut order: Vec<PatternId> = PatternId::all(schema).collect();
        order.sort_by_cached_key(|&id| {
            let pattern = &schema[id];
            let has_wildcard = count(&pattern.root, &is_wildcard) > 0;
            let pieces =
                has_wildcard.then(|| count(&pattern.root, &|node| matches!(node, Node::Text(text) if text != " ")));
            (&schema[schema[pattern.block].intent].name, pattern.block, Reverse(pieces))
        });
        (0..).zip(order).for_each(|(place, id)| facts[id.index()].place = place);
        facts
    }
}

fn count(node: &Node, wanted: &dyn Fn(&Node) -> bool) -> usize {
    usize::from(wanted(node)) + node.children().iter().map(|child| count(child, wanted)).sum::<usize>()
}

impl Precedence {
    pub(super) fn of(
        facts: &PatternFacts,
        found: &Accepted,
        trail: &Trail,
        lexicon: Lexicon,
        lattice: &Lattice,
    ) -> Self {
        let letters = |text: &str| text.bytes().filter(|&byte| byte != b' ' && byte & 0xc0 != 0x80).count() as u32;
        let (mut name, mut title, mut wildcards, mut wildcard_text, mut popularity) = (0, 0, 0, 0, 0.0f32);
        let mut literals = letters(lattice.sentence.text());
        trail.for_each_leaf(found.trail, &mut |step| {
            let words = lattice.sentence.slice(step.span);
            let length = || words.chars().count() as u32;
            match step.filled {
                Filled::Said(Said::Number { in_words: true, .. }) => return,
                Filled::Said(Said::Name { kind, shelf, name: id }) => {
                    // "kitchen fan" is the room's fan, even beside a device called Kitchenfan.
                    let is_as_listed = |entity| !lexicon.catalog(shelf).is_split(entity, id, words);
                    if lexicon.schema[step.used.slot] == "name" && lexicon.bearers(kind, shelf, id).any(is_as_listed) {
                        name = name.max(length());
                    }
                    if !matches!(shelf, Shelf::List(_)) && (!facts.hassil || kind != step.used.kind) {
                        title = title.max(length());
                        let first = lexicon.bearers(kind, shelf, id).next();
                        popularity =
                            popularity.max(first.map_or(0.0, |entity| lexicon.catalog(shelf).popularity(entity)));
                    }
                }
                Filled::Anything | Filled::Misspelt => {
                    (wildcards, wildcard_text) = (wildcards + 1, wildcard_text + length())
                }
                _ => {}
            }
            literals -= letters(words);
        });
        Self {
            built_in: !facts.custom,
            name: Reverse(name),
            wildcards,
            // Beside unlisted words, a short title is as likely there by chance.
            title: Reverse(if wildcards == 0 { title } else { 0 }),
            literals: Reverse(literals),
            wildcard_text,
            popularity: Reverse(popularity.to_bits()),
            place: facts.place,
        }
    }

    /// Why this one comes after `winner`, in words.
    pub fn reason_after(&self, winner: &Self) -> &'static str {
        let rules = [
            (self.built_in != winner.built_in, "a custom sentence comes first"),
            (self.name != winner.name, "a longer `name` comes first"),
            (self.wildcards != winner.wildcards, "fewer wildcards come first"),
            (self.title != winner.title, "a longer listed name comes first"),
            (self.literals != winner.literals, "a pattern with more of the words comes first"),
            (self.wildcard_text != winner.wildcard_text, "less wildcard text comes first"),
            (self.popularity != winner.popularity, "a more popular name comes first"),
        ];
        rules.into_iter().find(|(differs, _)| *differs).map_or("an equal pattern comes first", |(_, reason)| reason)
    }

    /// Whether both read the same words as a name, and only popularity or the patterns' order tells them apart.
    pub fn is_close_to(&self, other: &Self) -> bool {
        self.title.0 > 0 && Self { popularity: other.popularity, place: other.place, ..*self } == *other
    }
}
