//! Asks the single machine about sentences, without ranking what it finds.

use std::cell::RefCell;

use crate::engine::Engine;
use crate::recognise::single::{self, Stop};
use crate::resolve::{Fault, Lattice, Lexicon, Request, Resolver, Said, allows};
use crate::schema::{Block, IntentId, PatternId, Reading};

/// A name that very many entities bear is judged by the first of them.
const MOST_BEARERS: usize = 64;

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

impl<'a> Probe<'a> {
    pub fn new(engine: &'a Engine, request: &'a Request) -> Self {
        Self { engine, lexicon: engine.lexicon(request), lattice: Lattice::default(), corrects: false }
    }

    pub fn read(&mut self, text: &str) {
        self.lattice.read(text, self.lexicon.locale);
    }

    /// The matches of the wanted intents, best first. With `loose`, those in which some name is not listed.
    pub fn matches(&mut self, loose: bool, is_wanted: impl Fn(IntentId) -> bool) -> Vec<Found> {
        let (lexicon, lattice) = (self.lexicon, &mut self.lattice);
        SCRATCH.with_borrow_mut(|scratch| {
            self.engine.compiled().machine.run(lexicon, lattice, loose, scratch);
            let wanted = scratch.matches.iter().filter(|found| is_wanted(lexicon.schema.intent_of(found.pattern)));
            let resolved = wanted.map(|found| {
                let mut reading = scratch.reading(found, lexicon, lattice);
                let fault = Resolver { lexicon, lattice, words: &[], near: self.corrects }.resolve(&mut reading).fault;
                Found { pattern: found.pattern, nested: scratch.nested_patterns(found), reading, fault }
            });
            resolved.collect()
        })
    }

    pub fn stops(&mut self) -> Vec<Stop> {
        SCRATCH
            .with_borrow_mut(|scratch| self.engine.compiled().machine.stops(self.lexicon, &mut self.lattice, scratch))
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
