//! Asks the single machine about sentences, without ranking what it finds.

use std::cell::RefCell;

use crate::catalog::EntityId;
use crate::engine::Engine;
use crate::recognise::single::{self, Stop};
use crate::resolve::{Fault, Lattice, Lexicon, Request, Resolver, Said, allows};
use crate::schema::{Block, BlockId, IntentId, Named, PatternId, Reading, Shelf, TypeId};

/// A name that very many entities bear is judged by the first of them.
const MOST_BEARERS: usize = 64;
/// How many names are looked at for a slot; its pattern's rules may turn most of them down.
const MOST_NAMES: usize = 400;

thread_local! {
    /// Explanations are asked for on each keystroke, and the automaton's states are dear to find again.
    static SCRATCH: RefCell<single::Scratch> = RefCell::default();
}

pub struct Probe<'a> {
    pub engine: &'a Engine,
    pub lexicon: Lexicon<'a>,
    /// The latest sentence.
    pub lattice: Lattice,
    /// Whether misspelt names are corrected.
    pub corrects: bool,
}

/// A pattern whose words match a whole sentence.
pub struct Found {
    pub pattern: PatternId,
    /// Those of the frames in its slots.
    pub nested: Vec<PatternId>,
    pub reading: Reading,
    pub fault: Option<Fault>,
}

impl From<&Named> for Said {
    fn from(named: &Named) -> Self {
        Self::Name { kind: named.kind, shelf: named.shelf, name: named.name }
    }
}

impl<'a> Probe<'a> {
    pub fn new(engine: &'a Engine, request: &'a Request) -> Self {
        Self { engine, lexicon: engine.lexicon(request), lattice: Lattice::default(), corrects: false }
    }

    pub fn read(&mut self, text: &str) {
        self.lattice.read(text, self.lexicon.locale);
    }

    /// The matches of the wanted intents, best first. With `loose`, those in which some name is not listed.
    pub fn matches(&mut self, loose: bool, is_wanted: impl Fn(IntentId) -> bool) -> Vec<Found> {
        self.with_matches(loose, is_wanted, |matches| matches.collect())
    }

    /// The best of those that break no rule.
    pub fn winner(&mut self, loose: bool, is_wanted: impl Fn(IntentId) -> bool) -> Option<Found> {
        self.with_matches(loose, is_wanted, |mut matches| Iterator::find(&mut matches, |found| found.fault.is_none()))
    }

    fn with_matches<T>(
        &mut self,
        loose: bool,
        is_wanted: impl Fn(IntentId) -> bool,
        choose: impl FnOnce(&mut dyn Iterator<Item = Found>) -> T,
    ) -> T {
        let (lexicon, lattice) = (self.lexicon, &mut self.lattice);
        SCRATCH.with_borrow_mut(|scratch| {
            self.engine.compiled().machine.run(lexicon, lattice, loose, scratch);
            let wanted = scratch.matches.iter().filter(|found| is_wanted(lexicon.schema.intent_of(found.pattern)));
            choose(&mut wanted.map(|found| {
                let mut reading = scratch.reading(found, lexicon, lattice);
                let fault = Resolver { lexicon, lattice, words: &[], near: self.corrects }.resolve(&mut reading).fault;
                Found { pattern: found.pattern, nested: scratch.nested_patterns(found), reading, fault }
            }))
        })
    }

    pub fn stops(&mut self) -> Vec<Stop> {
        SCRATCH
            .with_borrow_mut(|scratch| self.engine.compiled().machine.stops(self.lexicon, &mut self.lattice, scratch))
    }

    /// The names of a class or catalog that start with `begun` and that one of the blocks allows, popular ones first.
    pub fn names(&self, kind: TypeId, begun: &str, blocks: &[BlockId]) -> impl Iterator<Item = String> {
        let (lexicon, schema) = (self.lexicon, self.lexicon.schema);
        // Catalogs ignore spaces, but a space that was typed ends a word.
        let words = begun.split(' ').count();
        let names = lexicon.shelves(kind).flat_map(move |shelf| {
            let catalog = lexicon.catalog(shelf);
            let is_member = move |entity: &EntityId| match shelf {
                Shelf::List(list) => schema.lists[list as usize].entries[entity.0 as usize].kind == kind,
                _ => true,
            };
            let mut entities = match begun {
                "" => (0..catalog.len() as u32).map(EntityId).filter(is_member).take(MOST_NAMES).collect(),
                _ => catalog.complete(begun, lexicon.locale, MOST_NAMES),
            };
            entities.sort_by(|&a, &b| catalog.popularity(b).total_cmp(&catalog.popularity(a)));
            let is_allowed = move |&entity: &EntityId| {
                blocks.iter().any(|&block| allows(&schema[block], |key| lexicon.attribute(shelf, entity, key), true))
            };
            entities.into_iter().filter(is_member).filter(is_allowed).map(|entity| catalog.spelling(entity))
        });
        names.filter(move |name| name.split([' ', '-']).count() >= words)
    }

    /// Whether a block's context rules allow what a slot read.
    pub fn allows(&self, block: &Block, said: Said) -> bool {
        let Said::Name { kind, shelf, name } = said else { return true };
        let mut bearers = self.lexicon.bearers(kind, shelf, name).take(MOST_BEARERS);
        bearers.any(|entity| allows(block, |key| self.lexicon.attribute(shelf, entity, key), true))
    }

    /// Whether a pattern's rules allow the names before a stop.
    pub fn reaches(&self, pattern: PatternId, stop: &Stop) -> bool {
        let schema = self.lexicon.schema;
        stop.said.iter().all(|&said| self.allows(&schema[schema[pattern].block], said))
    }
}
