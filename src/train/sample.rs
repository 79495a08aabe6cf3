//! Random sentences of a grammar, with their labels.

use std::borrow::Cow;

use fastrand::Rng;

use super::invent;
use crate::catalog::{EntityId, cell_values};
use crate::engine::Engine;
use crate::frame::{Context, Label, LabelledFrame, LabelledSentence};
use crate::grammar::Fractions;
use crate::resolve::{Lexicon, Request, allows};
use crate::schema::{Block, IntentId, Node, PatternId, Shelf, SlotUse, TypeId, TypeKind};
use crate::text::is_word_char;

const ATTEMPTS: usize = 20;
const DEEPEST_FRAME: usize = 5;
/// Nobody says longer sentences, and they would take long to learn from.
const MOST_PIECES: usize = 80;
const LONGEST_TEXT: usize = 1000;

pub struct Sampler<'a> {
    engine: &'a Engine,
    request: Request,
    /// By intent.
    patterns: Vec<Vec<PatternId>>,
    /// By type: a class's values.
    members: Vec<Vec<EntityId>>,
    letters: Vec<char>,
}

/// A sample before it is written out.
pub(super) struct Draft {
    intent: IntentId,
    pub pieces: Vec<Piece>,
    /// What its block needs of the caller.
    pub context: Context,
}

pub(super) enum Piece {
    Text(String),
    Slot(SlotUse, String),
    Frame(SlotUse, IntentId, Vec<Piece>),
}

impl<'a> Sampler<'a> {
    pub fn new(engine: &'a Engine) -> Self {
        let schema = engine.schema();
        let patterns = schema
            .intents
            .iter()
            .map(|intent| intent.blocks.iter().flat_map(|&block| schema[block].patterns.clone()).collect());
        let mut members = vec![Vec::new(); schema.types.len()];
        for list in &schema.lists {
            (0..).zip(&list.entries).for_each(|(entity, entry)| members[entry.kind.index()].push(EntityId(entity)));
        }
        let letters = schema
            .outline()
            .words()
            .iter()
            .take(200)
            .flat_map(|word| word.text.chars())
            .filter(|letter| letter.is_alphabetic())
            .collect();
        Self { engine, request: Request::default(), patterns: patterns.collect(), members, letters }
    }

    /// How many patterns an intent has.
    pub fn patterns(&self, intent: IntentId) -> usize {
        self.patterns[intent.index()].len()
    }

    /// `None` if the intent has no pattern that can be filled.
    pub fn sample(&self, intent: IntentId, rng: &mut Rng) -> Option<LabelledSentence> {
        self.draft(intent, rng).map(|draft| self.write(&draft))
    }

    /// A sentence of one pattern, with the context in which it applies.
    pub fn sample_pattern(&self, pattern: PatternId, rng: &mut Rng) -> Option<(LabelledSentence, Context)> {
        let draft = (0..ATTEMPTS).find_map(|_| self.draft_pattern(pattern, 0, rng))?;
        Some((self.write(&draft), draft.context))
    }

    /// Words for a slot of this type that a block's rules allow.
    pub(crate) fn say(&self, kind: TypeId, block: &Block, rng: &mut Rng) -> Option<String> {
        match self.engine.schema()[kind].kind {
            TypeKind::Frame(intent) => self.sample(intent, rng).map(|sample| sample.text),
            _ => self.words(kind, block, rng).map(|(words, _)| words),
        }
    }

    pub(super) fn draft(&self, intent: IntentId, rng: &mut Rng) -> Option<Draft> {
        (0..ATTEMPTS).find_map(|_| self.draft_pattern(*rng.choice(&self.patterns[intent.index()])?, 0, rng))
    }

    pub(super) fn made_up_word(&self, rng: &mut Rng) -> String {
        invent::word(&self.letters, rng)
    }

    fn lexicon(&self) -> Lexicon<'_> {
        self.engine.lexicon(&self.request)
    }

    fn draft_pattern(&self, pattern: PatternId, depth: usize, rng: &mut Rng) -> Option<Draft> {
        let schema = self.engine.schema();
        let block = &schema[schema[pattern].block];
        let mut draft =
            Draft { intent: block.intent, pieces: vec![Piece::Text(String::new())], context: Context::new() };
        self.expand(&schema[pattern].root, &mut draft.pieces, depth, rng)?;
        push_text(&mut draft.pieces, "");
        for (key, allowed) in &block.requires {
            draft.context.insert(key.clone(), allowed.first().cloned().unwrap_or_else(|| "here".into()));
        }
        self.fill(&mut draft, block, rng)?;
        let mut texts =
            draft.pieces.iter().filter_map(|piece| if let Piece::Text(text) = piece { Some(text) } else { None });
        let has_keyword =
            block.keywords.is_empty() || texts.any(|text| block.keywords.iter().any(|keyword| text.contains(keyword)));
        has_keyword.then_some(draft)
    }

    fn expand(&self, node: &Node, pieces: &mut Vec<Piece>, depth: usize, rng: &mut Rng) -> Option<()> {
        let schema = self.engine.schema();
        let space = if schema.domains.iter().any(|domain| domain.ignore_whitespace) { "" } else { " " };
        let spaced = |items: Vec<&Node>, pieces: &mut Vec<Piece>, rng: &mut Rng| {
            items.into_iter().try_for_each(|item| {
                push_text(pieces, space);
                self.expand(item, pieces, depth, rng).map(|()| push_text(pieces, space))
            })
        };
        if pieces.len() > MOST_PIECES || matches!(pieces.last(), Some(Piece::Text(text)) if text.len() > LONGEST_TEXT) {
            return None;
        }
        match node {
            Node::Text(text) => push_text(pieces, text),
            Node::Sequence(items) => items.iter().try_for_each(|item| self.expand(item, pieces, depth, rng))?,
            Node::Choice(items) => {
                // An optional part is left out half of the time, however many branches it has.
                let item =
                    items.last().filter(|last| last.is_empty() && rng.u8(..3) == 0).or_else(|| rng.choice(items));
                self.expand(item?, pieces, depth, rng)?;
            }
            Node::AnyOrder(items) => {
                let mut items: Vec<&Node> = items.iter().collect();
                rng.shuffle(&mut items);
                spaced(items, pieces, rng)?;
            }
            Node::Repeat(item) => spaced(vec![item; [1, 1, 2, 3][rng.usize(..4)]], pieces, rng)?,
            Node::Rule(rule) => self.expand(&schema[*rule].body, pieces, depth, rng)?,
            Node::Slot(used) => pieces.push(match schema[used.kind].kind {
                TypeKind::Frame(intent) if depth < DEEPEST_FRAME => Piece::Frame(
                    *used,
                    intent,
                    self.draft_pattern(*rng.choice(&self.patterns[intent.index()])?, depth + 1, rng)?.pieces,
                ),
                _ => Piece::Slot(*used, String::new()),
            }),
        }
        Some(())
    }

    /// Gives each slot words. An entity also fills the slots that narrow it, so that the names go together.
    fn fill(&self, draft: &mut Draft, block: &Block, rng: &mut Rng) -> Option<()> {
        let (schema, lexicon) = (self.engine.schema(), self.lexicon());
        let mut slots: Vec<(SlotUse, &mut String)> = draft
            .pieces
            .iter_mut()
            .filter_map(|piece| if let Piece::Slot(used, words) = piece { Some((*used, words)) } else { None })
            .collect();
        let columns =
            |kind: TypeId| {
                schema
                    .readers(&kind)
                    .iter()
                    .map(|&kind| {
                        if let TypeKind::Catalog(catalog) = schema[kind].kind {
                            schema[catalog].columns.len()
                        } else {
                            0
                        }
                    })
                    .max()
            };
        slots.sort_by_key(|(used, _)| std::cmp::Reverse(columns(used.kind)));
        for index in 0..slots.len() {
            let used = slots[index].0;
            if !slots[index].1.is_empty() {
                continue;
            }
            let (words, entity) = self.words(used.kind, block, rng)?;
            *slots[index].1 = words;
            let Some((shelf, entity)) = entity else { continue };
            draft.context.retain(|key, _| lexicon.attribute(shelf, entity, key).is_none());
            let declared = schema[block.intent].slot(used.slot).map_or(&[][..], |slot| &slot.narrowed_by);
            for (other, words) in slots.iter_mut().filter(|(other, words)| {
                words.is_empty()
                    && schema.readers(&other.kind).iter().any(|&kind| matches!(schema[kind].kind, TypeKind::Catalog(_)))
            }) {
                let column = declared
                    .iter()
                    .find(|(slot, _)| *slot == other.slot)
                    .map_or(&schema[other.slot], |(_, column)| column);
                let value = lexicon
                    .attribute(shelf, entity, column)
                    .and_then(|value| Cow::into_owned(value).into_list().into_iter().next());
                **words = value.map(|value| cell_values(&value.to_string()).collect()).unwrap_or_default();
            }
        }
        Some(())
    }

    fn words(&self, kind: TypeId, block: &Block, rng: &mut Rng) -> Option<(String, Option<(Shelf, EntityId)>)> {
        let (schema, locale, lexicon) = (self.engine.schema(), self.engine.locale(), self.lexicon());
        let words = match &schema[kind].kind {
            TypeKind::Class { .. } | TypeKind::Catalog(_) => {
                let shelf = lexicon.shelves(kind).next()?;
                let catalog = lexicon.catalog(shelf);
                let mut draw = || match shelf {
                    Shelf::List(_) => rng.choice(&self.members[kind.index()]).copied(),
                    _ => rng.choice(0..catalog.len() as u32).map(EntityId),
                };
                let entity = (0..4 * ATTEMPTS)
                    .filter_map(|_| draw())
                    .find(|&entity| allows(block, |key| lexicon.attribute(shelf, entity, key), true))?;
                let others = match shelf {
                    Shelf::List(list) => schema.lists[list as usize].other_spellings(entity.0),
                    _ => &[],
                };
                let other = others.get(rng.usize(..=others.len())).map(|(_, words)| words.to_string());
                return Some((other.unwrap_or_else(|| catalog.spelling(entity)), Some((shelf, entity))));
            }
            TypeKind::Wildcard { listed } => {
                match rng.choice(listed).filter(|_| rng.u8(..4) > 0).and_then(|&kind| self.words(kind, block, rng)) {
                    Some(listed) => return Some(listed),
                    None => {
                        let mut word = |place: usize| match rng
                            .choice(&locale.words().fillers)
                            .filter(|_| place % 2 == 1 && rng.bool())
                        {
                            Some(filler) => filler.clone(),
                            None => self.made_up_word(rng),
                        };
                        let words: Vec<String> = (0..5).map(&mut word).collect();
                        words[..[1, 1, 2, 3, 3, 5][rng.usize(..6)]].join(" ")
                    }
                }
            }
            TypeKind::Range(range) => {
                let steps = range.to.saturating_sub(range.from) / range.step;
                let number = (range.from + range.step * rng.i64(0..=steps)) as f64
                    + if range.fractions == Some(Fractions::Halves) && rng.u8(..4) == 0 { 0.5 } else { 0.0 };
                let spelt =
                    locale.numbers().spell(number).filter(|_| range.words && (!range.digits || rng.u8(..3) == 0));
                spelt.or_else(|| range.digits.then(|| number.to_string()))?
            }
            TypeKind::Regex(regex) => invent::regex_match(&regex.source, rng)?,
            TypeKind::BuiltIn(built_in) => locale.sample(*built_in, rng),
            TypeKind::Frame(_) => return None,
        };
        Some((words, None)).filter(|(words, _)| !words.is_empty())
    }

    pub(super) fn write(&self, draft: &Draft) -> LabelledSentence {
        let (schema, mut text) = (self.engine.schema(), String::new());
        let frame = self.write_frame(draft.intent, &draft.pieces, &mut text);
        text.truncate(text.trim_end().len());
        LabelledSentence { text, domain: Some(schema[schema[draft.intent].domain].name.clone()), frame: Some(frame) }
    }

    fn write_frame(&self, intent: IntentId, pieces: &[Piece], text: &mut String) -> LabelledFrame {
        let schema = self.engine.schema();
        let append = |text: &mut String, words: &str| {
            for letter in words.chars() {
                text.extend((letter != ' ' || text.ends_with(|last| last != ' ')).then_some(letter));
            }
        };
        let mut slots = Vec::new();
        for piece in pieces {
            let before = text.len();
            let (used, frame) = match piece {
                Piece::Text(words) => {
                    append(text, words);
                    continue;
                }
                Piece::Slot(used, words) => (used, (append(text, words), None).1),
                Piece::Frame(used, inner, pieces) => (used, Some(self.write_frame(*inner, pieces, text))),
            };
            // Punctuation at the ends of a name is not said.
            let words = &text[before..];
            let trimmed = Some(words.trim_end_matches([' ', '.', ',', '!', '?', ':']))
                .filter(|words| words.contains(is_word_char))
                .unwrap_or(words.trim_end());
            let end = text[..before + trimmed.len()].chars().count();
            let start = end - trimmed.trim_start().chars().count();
            slots.extend((!used.capture && start < end).then(|| Label {
                name: schema[used.slot].clone(),
                start,
                end,
                frame,
                ..Label::default()
            }));
        }
        LabelledFrame { intent: schema[intent].name.clone(), slots }
    }
}

fn push_text(pieces: &mut Vec<Piece>, text: &str) {
    match pieces.last_mut() {
        Some(Piece::Text(last)) => last.push_str(text),
        _ => pieces.push(Piece::Text(text.to_owned())),
    }
}
