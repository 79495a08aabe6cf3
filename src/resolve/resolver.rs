//! Resolves one reading: reads its slots, chooses their entities together, and checks the block's rules.

use std::borrow::Cow;

use smallvec::SmallVec;

use super::entities::{Wish, allows};
use super::fit::Typed;
use super::{Agreement, Evidence, Fault, Fit, Fitter, Lattice, Lexicon, Outcome, Resolution};
use crate::schema::outline::slot_bit;
use crate::schema::{Block, BlockId, Filler, Meaning, Reading, TypeId, TypeKind};
use crate::text::{Sentence, Word, is_unspaced};

/// How many of the blocks that fit a guess best are tried.
const MOST_BLOCKS: usize = 24;

type Kinds = SmallVec<[TypeId; 4]>;

pub struct Resolver<'a> {
    pub lexicon: Lexicon<'a>,
    pub lattice: &'a mut Lattice,
    /// Needed only for guesses.
    pub words: &'a [Word],
    /// Whether names may be corrected.
    pub near: bool,
}

impl Resolver<'_> {
    pub fn resolve(&mut self, reading: &mut Reading) -> Resolution {
        let mut resolution = Resolution::default();
        if self.lexicon.enables(reading.intent) {
            self.frame(reading, &mut resolution);
        } else {
            resolution.fault = Some(Fault::Disabled);
        }
        resolution
    }

    /// Whether every name that is not listed as it stands comes near to one. It stops at the first that does not.
    pub fn can_correct(&mut self, reading: &Reading) -> bool {
        let (lexicon, block) = (self.lexicon, reading.block.map(|block| &self.lexicon.schema[block]));
        reading.fillers.iter().all(|filler| match &filler.meaning {
            Meaning::Frame(nested) => self.can_correct(nested),
            Meaning::Unlisted => {
                let (kinds, span) = (self.kinds(reading, block, filler), self.lattice.sentence.span(filler.source));
                let mut readers = kinds.iter().flat_map(|kind| lexicon.schema.readers(kind));
                readers.any(|&kind| !lexicon.read_near(kind, self.lattice, span).is_empty())
            }
            _ => true,
        })
    }

    fn frame(&mut self, reading: &mut Reading, resolution: &mut Resolution) {
        let intent = &self.lexicon.schema[reading.intent];
        if reading.block.is_some() || intent.blocks.is_empty() {
            return self.within(reading, Fit::default(), resolution);
        }
        let mut fault = Fault::Slots;
        let mut chosen: Option<(i32, Reading, Resolution)> = None;
        for (rank, (worth, block, fit)) in self.fitting_blocks(reading).into_iter().take(MOST_BLOCKS).enumerate() {
            if chosen.as_ref().is_some_and(|(best, ..)| worth < *best) {
                break;
            }
            let (mut trial, mut outcome) = (Reading { block: Some(block), ..reading.clone() }, resolution.clone());
            self.within(&mut trial, fit, &mut outcome);
            let is_stray = |filler: &&Filler| filler.meaning == Meaning::Unlisted && !fit.admits_any_text(filler.slot);
            outcome.fault =
                outcome.fault.or(trial.fillers.iter().find(is_stray).map(|filler| Fault::Unlisted(filler.slot)));
            let fixed = |reading: &Reading| reading.block.map(|block| &self.lexicon.schema[block].fixed);
            match (outcome.fault, &mut chosen) {
                (Some(found), _) => fault = if rank == 0 { found } else { fault },
                (None, Some((_, first, outcome))) => outcome.undecided |= fixed(first) != fixed(&trial),
                (None, None) => {
                    outcome.fit = Some(outcome.fit.map_or(fit, |inner| inner.join(fit)));
                    chosen = Some((worth, trial, outcome));
                }
            }
        }
        match chosen {
            Some((_, trial, outcome)) => (*reading, *resolution) = (trial, outcome),
            None => {
                self.within(reading, Fit::default(), resolution);
                // Examples may show sets of slots that no pattern has, and many of them show unlisted names too.
                let is_lifted = match fault {
                    Fault::Slots => intent.examples > 0 && !self.repeats_a_slot(reading),
                    Fault::Unlisted(_) => intent.is_well_taught(),
                    _ => false,
                };
                resolution.fault = resolution.fault.or((!is_lifted).then_some(fault));
            }
        }
    }

    /// Whether a slot that takes one value has several.
    fn repeats_a_slot(&self, reading: &Reading) -> bool {
        reading.fillers.iter().enumerate().any(|(index, filler)| {
            reading.fillers[..index].iter().any(|earlier| earlier.slot == filler.slot)
                && self.lexicon.schema[reading.intent].slot(filler.slot).is_none_or(|slot| !slot.many)
        })
    }

    /// Best first.
    fn fitting_blocks(&mut self, reading: &Reading) -> Vec<(i32, BlockId, Fit)> {
        let schema = self.lexicon.schema;
        let intent = &schema[reading.intent];
        if self.repeats_a_slot(reading) {
            return Vec::new();
        }
        // A dialog asks for these.
        let optional =
            intent.slots.iter().filter(|slot| slot.ask.is_some()).fold(0, |bits, slot| bits | slot_bit(slot.slot));
        let unsuited = self.unsuited(reading);
        let mut fitter =
            Fitter::new(schema, self.lexicon.locale, reading, &self.lattice.sentence, self.words, unsuited);
        let mut blocks = Vec::new();
        for &block in &intent.blocks {
            let fits: SmallVec<[_; 8]> =
                schema[block].patterns.iter().filter_map(|&pattern| fitter.fit(pattern, optional)).collect();
            let best = fits
                .into_iter()
                .max_by_key(|&fit| fitter.worth(fit))
                .or(schema[block].patterns.is_empty().then(Default::default));
            blocks.extend(best.map(|fit| (fitter.worth(fit), block, fit)));
        }
        blocks.sort_by_key(|&(worth, block, _)| (-worth, block));
        blocks
    }

    /// For each slot that some of its types can read as it stands: the others.
    fn unsuited(&mut self, reading: &Reading) -> Typed {
        let (lexicon, mut unsuited) = (self.lexicon, Typed::new());
        for filler in reading.fillers.iter().filter(|filler| filler.meaning == Meaning::Unread) {
            let (mut kinds, span) = (self.kinds(reading, None, filler), self.lattice.sentence.span(filler.source));
            kinds.retain(|kind| !matches!(lexicon.schema[*kind].kind, TypeKind::Wildcard { .. }));
            let count = kinds.len();
            kinds.retain(|kind| count == 1 || span.is_empty() || lexicon.read(*kind, self.lattice, span).is_none());
            unsuited.extend(kinds.iter().filter(|_| kinds.len() < count).map(|&kind| (filler.slot, kind)));
        }
        unsuited
    }

    /// Resolves a reading whose block, if it has one, is known. A guess prefers the types of the pattern that it fits.
    fn within(&mut self, reading: &mut Reading, fit: Fit, resolution: &mut Resolution) {
        let lexicon = self.lexicon;
        let block = reading.block.map(|block| &lexicon.schema[block]);
        let fail = |fault: Fault, resolution: &mut Resolution| resolution.fault = resolution.fault.or(Some(fault));
        let mut outcomes = SmallVec::<[(Option<TypeId>, Outcome); 6]>::new();
        for index in 0..reading.fillers.len() {
            let mut kinds = match reading.fillers[index].meaning {
                Meaning::Unread | Meaning::Unlisted => self.kinds(reading, block, &reading.fillers[index]),
                _ => Kinds::new(),
            };
            kinds.sort_by_key(|&kind| !fit.may_use(kind));
            let filler = &mut reading.fillers[index];
            let outcome = self.read(filler, &kinds);
            let is_open = || kinds.iter().any(|&kind| matches!(lexicon.schema[kind].kind, TypeKind::Wildcard { .. }));
            // Where patterns define a slot, a few examples do not open it to any words.
            let intent = &lexicon.schema[reading.intent];
            let is_learned = !intent.is_held_to_patterns();
            let in_examples = || is_learned && intent.slot(filler.slot).is_some_and(|slot| slot.in_examples);
            let is_ranged = || {
                kinds.iter().all(|&kind| matches!(lexicon.schema[kind].kind, TypeKind::Range(_) | TypeKind::Regex(_)))
            };
            match outcome.1 {
                Outcome::Unreadable if is_ranged() || !in_examples() => fail(Fault::Value(filler.slot), resolution),
                Outcome::NoMatch if !is_open() && (block.is_some() || !in_examples()) => {
                    fail(Fault::Unlisted(filler.slot), resolution)
                }
                _ => {}
            }
            outcomes.push(outcome);
        }
        for (index, (kind, outcome)) in outcomes.into_iter().enumerate() {
            let wishes = self.wishes(reading, index);
            let (sentence, filler) = (&self.lattice.sentence, &mut reading.fillers[index]);
            let mut evidence = Evidence {
                slot: filler.slot,
                kind,
                outcome,
                similarity: 0.0,
                popularity: 0.0,
                agreement: Agreement::Unknown,
            };
            match &mut filler.meaning {
                Meaning::Frame(nested) => {
                    self.frame(nested, resolution);
                    continue;
                }
                Meaning::Named(named) => {
                    match (
                        lexicon.choose(named, &sentence.original()[filler.source.range()], block, &wishes),
                        reading.block,
                    ) {
                        (Some(agreement), _) => evidence.agreement = agreement,
                        (None, block) => fail(block.map_or(Fault::Unlisted(filler.slot), Fault::Context), resolution),
                    }
                    evidence.similarity = named.similarity;
                    evidence.popularity =
                        named.entity.map_or(0.0, |entity| lexicon.catalog(named.shelf).popularity(entity));
                }
                _ => {}
            }
            resolution.slots.push(evidence);
        }
        let Some((id, block)) = reading.block.zip(block) else { return };
        let given = |key: &str| lexicon.request.context.get(key).map(Cow::Borrowed);
        if !allows(block, given, true) || !allows(block, |key| lexicon.context(reading, key), false) {
            fail(Fault::Context(id), resolution);
        }
        if !block.keywords.is_empty()
            && !block.keywords.iter().any(|keyword| has_words(&self.lattice.sentence, keyword))
        {
            fail(Fault::Keywords(id), resolution);
        }
    }

    /// The types that may read a slot: the block's, or else any of the intent's.
    fn kinds(&self, reading: &Reading, block: Option<&Block>, filler: &Filler) -> Kinds {
        let uses =
            block.into_iter().flat_map(|block| &block.uses).filter(|used| used.slot == filler.slot && !used.capture);
        let mut kinds: Kinds = uses.map(|used| used.kind).collect();
        if kinds.is_empty() {
            kinds.extend(
                self.lexicon.schema[reading.intent]
                    .slot(filler.slot)
                    .into_iter()
                    .flat_map(|slot| slot.types.iter().copied()),
            );
        }
        kinds.retain(|kind| !matches!(self.lexicon.schema[*kind].kind, TypeKind::Frame(_)));
        kinds
    }

    fn read(&mut self, filler: &mut Filler, kinds: &[TypeId]) -> (Option<TypeId>, Outcome) {
        let (lexicon, schema) = (self.lexicon, self.lexicon.schema);
        let mut readers = kinds.iter().flat_map(|kind| schema.readers(kind)).copied();
        if matches!(filler.meaning, Meaning::Unread | Meaning::Unlisted) {
            let span = self.lattice.sentence.span(filler.source);
            let mut meaning =
                readers.clone().filter(|_| !span.is_empty()).find_map(|kind| lexicon.read(kind, self.lattice, span));
            if meaning.is_none() && self.near && !span.is_empty() {
                let near =
                    readers.clone().filter_map(|kind| lexicon.read_near(kind, self.lattice, span).into_iter().next());
                meaning = near.reduce(|a, b| if b.similarity > a.similarity { b } else { a }).map(Meaning::Named);
            }
            let is_listed = readers.clone().any(|kind| schema[kind].kind.is_listed());
            filler.meaning = meaning.unwrap_or(if is_listed { Meaning::Unlisted } else { Meaning::Text });
        }
        let takes_any =
            || kinds.is_empty() || kinds.iter().any(|&kind| matches!(schema[kind].kind, TypeKind::Wildcard { .. }));
        let outcome = match filler.meaning {
            Meaning::Named(_) => Outcome::Listed,
            Meaning::Value { .. } => Outcome::Value,
            Meaning::Unlisted => Outcome::NoMatch,
            _ if takes_any() => Outcome::Free,
            _ => Outcome::Unreadable,
        };
        (filler.meaning.kind().or_else(|| readers.next()), outcome)
    }

    /// What the other slots want of one slot's entity.
    fn wishes<'w>(&self, reading: &Reading, index: usize) -> SmallVec<[Wish<'w>; 1]>
    where
        Self: 'w,
    {
        let (lexicon, schema, filler) = (self.lexicon, self.lexicon.schema, &reading.fillers[index]);
        let mut wishes = SmallVec::<[Wish; 1]>::new();
        let Meaning::Named(named) = &filler.meaning else { return wishes };
        let declared = schema[reading.intent].slot(filler.slot).map_or(&[][..], |slot| &slot.narrowed_by);
        for other in reading.fillers.iter().filter(|other| other.slot != filler.slot && other.frame().is_none()) {
            let column =
                declared.iter().find(|(slot, _)| *slot == other.slot).map_or(&schema[other.slot], |(_, column)| column);
            if !lexicon.has_column(named.shelf, column) {
                continue;
            }
            let said = &self.lattice.sentence.original()[other.source.range()];
            let place = wishes.iter().position(|(known, _)| known == column).unwrap_or_else(|| {
                wishes.push((column, SmallVec::new()));
                wishes.len() - 1
            });
            let values = &mut wishes[place].1;
            values.push(said.into());
            match &other.meaning {
                Meaning::Value { value, .. } => values.push(value.to_string().into()),
                Meaning::Named(other) => {
                    for entity in lexicon.bearers(other.kind, other.shelf, other.name).take(2) {
                        values.push(lexicon.value(other.shelf, entity, said).to_string().into());
                        values.extend(
                            matches!(other.shelf, crate::schema::Shelf::Catalog(_))
                                .then(|| lexicon.catalog(other.shelf).id(entity)),
                        );
                    }
                    values.dedup();
                }
                _ => {}
            }
        }
        wishes
    }
}

fn has_words(sentence: &Sentence, words: &str) -> bool {
    let is_edge = |at: usize| sentence.is_boundary(at) || words.starts_with(is_unspaced);
    sentence.text().match_indices(words).any(|(at, _)| is_edge(at) && is_edge(at + words.len()))
}
