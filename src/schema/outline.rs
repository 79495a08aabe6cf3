//! The patterns over whole words and without their order, for judging sentences that none of them matches.

use std::borrow::Cow;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::spell::Speller;
use super::{IntentId, Node, PatternId, RuleId, Schema, SlotId, SlotUse};
use crate::Name;
use crate::text::{continues_word, hash_word};

/// A word built of more pieces than give this many spellings is left in pieces.
const MAX_SPELLINGS: usize = 2000;

#[derive(Clone, Debug, Default)]
pub struct Outline {
    rules: Vec<Phrase>,
    patterns: Vec<PatternOutline>,
    words: Vec<PatternWord>,
    by_hash: FxHashMap<u64, WordId>,
    /// Each intent's words, by their first byte.
    by_opening: FxHashMap<(IntentId, u8), Vec<WordId>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct WordId(pub u32);

#[derive(Clone, Debug)]
pub enum Phrase {
    Word(WordId),
    Slot(SlotUse),
    All(Vec<Phrase>),
    Any(Vec<Phrase>),
    Repeat(Box<Phrase>),
    Rule(RuleId),
}

#[derive(Clone, Debug)]
pub struct PatternOutline {
    pub phrase: Phrase,
    /// Slots that every sentence of it fills, and that some do, as sums of [`slot_bit`].
    pub must: u64,
    pub may: u64,
}

#[derive(Clone, Debug)]
pub struct PatternWord {
    pub text: Name,
    pub hash: u64,
    /// Those whose patterns have it, ascending.
    pub intents: SmallVec<[IntentId; 4]>,
}

/// Slots share bits when there are many, so a set of these can only rule things out.
pub fn slot_bit(slot: SlotId) -> u64 {
    1 << (slot.0 % 64)
}

impl Schema {
    /// Made on first use: sentences that match a pattern never need it.
    pub fn outline(&self) -> &Outline {
        self.outline.get_or_init(|| Builder { schema: self, edges: Vec::new(), outline: Outline::default() }.build())
    }
}

impl Outline {
    pub fn pattern(&self, pattern: PatternId) -> &PatternOutline {
        &self.patterns[pattern.index()]
    }

    pub fn rule(&self, rule: RuleId) -> &Phrase {
        &self.rules[rule.index()]
    }

    /// Indexed by [`WordId`].
    pub fn words(&self) -> &[PatternWord] {
        &self.words
    }

    pub fn word(&self, hash: u64) -> Option<WordId> {
        self.by_hash.get(&hash).copied()
    }

    /// The intent's word of which this one is another ending, or a slip of one letter.
    pub fn akin(&self, said: &str, intent: IntentId) -> Option<WordId> {
        let length = said.chars().count();
        let is_akin = |word: &PatternWord| {
            let stem = word.text.chars().zip(said.chars()).take_while(|(a, b)| a == b).count();
            let own = word.text.chars().count();
            let is_slip = || {
                stem > 0
                    && own >= 5
                    && own.abs_diff(length) <= 1
                    && rapidfuzz::distance::osa::distance(word.text.chars(), said.chars()) == 1
            };
            stem >= 4 && own - stem <= 1 && length - stem <= 3 || is_slip()
        };
        let words = self.by_opening.get(&(intent, *said.as_bytes().first()?)).filter(|_| length >= 4)?;
        words.iter().copied().find(|word| is_akin(&self.words[word.0 as usize]))
    }

    /// The slots that a phrase must fill, and that it may.
    fn slots(&self, phrase: &Phrase) -> (u64, u64) {
        let over = |items: &[Phrase], must: fn(u64, u64) -> u64| {
            items.iter().map(|item| self.slots(item)).reduce(|a, b| (must(a.0, b.0), a.1 | b.1)).unwrap_or_default()
        };
        match phrase {
            Phrase::Slot(used) if !used.capture => (slot_bit(used.slot), slot_bit(used.slot)),
            Phrase::Word(_) | Phrase::Slot(_) => (0, 0),
            Phrase::All(items) => over(items, |a, b| a | b),
            Phrase::Any(items) => over(items, |a, b| a & b),
            Phrase::Repeat(item) => self.slots(item),
            Phrase::Rule(rule) => self.slots(self.rule(*rule)),
        }
    }
}

/// Whether a node can be empty, and whether it can begin or end in the middle of a word.
#[derive(Clone, Copy, Default)]
struct Edges {
    empty: bool,
    joins_left: bool,
    joins_right: bool,
}

struct Builder<'a> {
    schema: &'a Schema,
    /// Of each rule.
    edges: Vec<Edges>,
    outline: Outline,
}

impl Builder<'_> {
    fn build(mut self) -> Outline {
        for rule in &self.schema.rules {
            self.edges.push(self.edges(&rule.body));
            let phrase = self.phrase(&rule.body);
            self.outline.rules.push(phrase);
        }
        let mut credited = vec![None; self.schema.rules.len()];
        for pattern in &self.schema.patterns {
            let phrase = self.phrase(&pattern.root);
            let Outline { rules, words, .. } = &mut self.outline;
            credit(&phrase, self.schema[pattern.block].intent, rules, words, &mut credited);
            let (must, may) = self.outline.slots(&phrase);
            self.outline.patterns.push(PatternOutline { phrase, must, may });
        }
        let Outline { words, by_opening, .. } = &mut self.outline;
        for (word, id) in words.iter().zip(0..) {
            for &intent in &word.intents {
                by_opening.entry((intent, word.text.as_bytes()[0])).or_default().push(WordId(id));
            }
        }
        self.outline
    }

    fn edges(&self, node: &Node) -> Edges {
        match node {
            Node::Text(text) => {
                Edges { empty: false, joins_left: text.starts_with(joins), joins_right: text.ends_with(joins) }
            }
            Node::Sequence(items) => items.iter().fold(Edges { empty: true, ..Edges::default() }, |all, item| {
                let item = self.edges(item);
                Edges {
                    empty: all.empty && item.empty,
                    joins_left: all.joins_left || all.empty && item.joins_left,
                    joins_right: item.joins_right || item.empty && all.joins_right,
                }
            }),
            Node::Choice(items) => items.iter().map(|item| self.edges(item)).fold(Edges::default(), |a, b| Edges {
                empty: a.empty || b.empty,
                joins_left: a.joins_left || b.joins_left,
                joins_right: a.joins_right || b.joins_right,
            }),
            Node::Rule(rule) => self.edges[rule.index()],
            Node::AnyOrder(_) | Node::Repeat(_) | Node::Slot(_) => Edges::default(),
        }
    }

    fn phrase(&mut self, node: &Node) -> Phrase {
        match node {
            Node::Text(text) => all(self.words(text)),
            Node::Sequence(items) => self.sequence(items),
            Node::Choice(items) => Phrase::Any(items.iter().map(|item| self.phrase(item)).collect()),
            Node::AnyOrder(items) => all(items.iter().map(|item| self.phrase(item)).collect()),
            Node::Repeat(item) => Phrase::Repeat(Box::new(self.phrase(item))),
            Node::Rule(rule) => Phrase::Rule(*rule),
            Node::Slot(used) => Phrase::Slot(*used),
        }
    }

    /// Items that may join inside a word, as in `(de|in)crease`, are spelt out together.
    fn sequence(&mut self, items: &[Node]) -> Phrase {
        let mut pieces: Vec<Cow<Node>> = Vec::new();
        for item in items {
            match item {
                Node::Text(text) => {
                    pieces.extend(split_words(text).map(|piece| Cow::Owned(Node::Text(piece.into()))));
                }
                other => pieces.push(Cow::Borrowed(other)),
            }
        }
        let edges: Vec<_> = pieces.iter().map(|piece| self.edges(piece)).collect();
        let mut is_joined_ahead = vec![false; pieces.len() + 1];
        for (index, piece) in edges.iter().enumerate().rev() {
            is_joined_ahead[index] = piece.joins_left || piece.empty && is_joined_ahead[index + 1];
        }
        let (mut phrases, mut start, mut is_open) = (Vec::new(), 0, false);
        for (index, piece) in edges.iter().enumerate() {
            is_open = piece.joins_right || piece.empty && is_open;
            if is_open && is_joined_ahead[index + 1] {
                continue;
            }
            let run = &pieces[start..=index];
            match (run.len() > 1).then(|| self.spelt_out(run.iter().map(|piece| &**piece))).flatten() {
                Some(phrase) => phrases.push(phrase),
                None => phrases.extend(run.iter().map(|piece| self.phrase(piece))),
            }
            (start, is_open) = (index + 1, false);
        }
        all(phrases)
    }

    fn spelt_out<'n>(&mut self, run: impl Iterator<Item = &'n Node>) -> Option<Phrase> {
        // Templates hold no line breaks, so a pair of them can enclose a slot's number.
        let mut slots = Vec::new();
        let slot = &mut |used| {
            slots.push(used);
            Some(format!("\n{}\n", slots.len() - 1))
        };
        let texts = Speller { schema: self.schema, limit: MAX_SPELLINGS, slot }.sequence(run).ok()?;
        let mut branches = Vec::new();
        for text in &texts {
            let mut phrases = Vec::new();
            for (index, part) in text.split('\n').enumerate() {
                match index % 2 {
                    0 => phrases.extend(self.words(part)),
                    _ => phrases.push(Phrase::Slot(slots[part.parse::<usize>().ok()?])),
                }
            }
            branches.push(all(phrases));
        }
        Some(Phrase::Any(branches))
    }

    fn words(&mut self, text: &str) -> Vec<Phrase> {
        let Outline { words, by_hash, .. } = &mut self.outline;
        let intern = |word: &str| {
            Phrase::Word(*by_hash.entry(hash_word(word)).or_insert_with(|| {
                words.push(PatternWord { text: word.into(), hash: hash_word(word), intents: SmallVec::new() });
                WordId(words.len() as u32 - 1)
            }))
        };
        split_words(text).filter(|word| *word != " ").map(intern).collect()
    }
}

fn joins(c: char) -> bool {
    continues_word(c, 'a')
}

/// Words as `text::Words` cuts them, and the spaces between them.
fn split_words(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let mut last = text.chars().next()?;
        let mut letters = text.char_indices().skip(1);
        let end = letters.find(|&(_, next)| !continues_word(std::mem::replace(&mut last, next), next));
        let word;
        (word, text) = text.split_at(end.map_or(text.len(), |(at, _)| at));
        Some(word)
    })
}

fn all(mut phrases: Vec<Phrase>) -> Phrase {
    phrases.retain(|phrase| !matches!(phrase, Phrase::All(items) if items.is_empty()));
    if phrases.len() == 1 { phrases.swap_remove(0) } else { Phrase::All(phrases) }
}

/// Notes that the intent has the phrase's words. `credited` holds the last intent that each rule was visited for.
fn credit(
    phrase: &Phrase,
    intent: IntentId,
    rules: &[Phrase],
    words: &mut [PatternWord],
    credited: &mut [Option<IntentId>],
) {
    let inner = match phrase {
        Phrase::All(items) | Phrase::Any(items) => items,
        Phrase::Repeat(item) => std::slice::from_ref(&**item),
        Phrase::Rule(rule) if credited[rule.index()].replace(intent) != Some(intent) => {
            std::slice::from_ref(&rules[rule.index()])
        }
        Phrase::Word(word) if words[word.0 as usize].intents.last() != Some(&intent) => {
            return words[word.0 as usize].intents.push(intent);
        }
        _ => return,
    };
    inner.iter().for_each(|item| credit(item, intent, rules, words, credited));
}
