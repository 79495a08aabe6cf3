//! Feng's single machine: every pattern in one automaton over characters, with call-outs for slots.

mod automaton;
mod closure;
mod order;
mod program;
mod skipping;
mod stops;
#[cfg(test)]
mod tests;
mod walk;

use std::sync::atomic::{AtomicU64, Ordering};

use serde::{Deserialize, Serialize};

use self::automaton::Automaton;
use self::order::PatternFacts;
pub use self::order::Precedence;
use self::program::Program;
use self::skipping::{Skipper, Variant};
use self::stops::Prospects;
pub use self::stops::{Expected, Stop};
use self::walk::{Accepted, Trail, Walk};
use crate::resolve::{Lattice, Lexicon};
use crate::schema::{PatternId, Reading, Schema};
use crate::text::Source;

/// The most readings of one sentence that are kept.
const MOST_MATCHES: usize = 64;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Machine {
    program: Program,
    patterns: Vec<PatternFacts>,
    skipper: Skipper,
    ignores_whitespace: bool,
    /// Tells a scratch whether its automaton belongs to this machine.
    #[serde(skip, default = "fresh_id")]
    id: u64,
}

/// A pattern that matches the whole sentence. Its context rules are not checked yet.
#[derive(Clone, Copy, Debug)]
pub struct Match {
    pub pattern: PatternId,
    pub precedence: Precedence,
    trail: u32,
    variant: usize,
}

/// The states found so far, which later sentences reuse, and the latest sentence's matches.
#[derive(Debug, Default)]
pub struct Scratch {
    owner: u64,
    automaton: Automaton,
    prospects: Prospects,
    trail: Trail,
    accepted: Vec<Accepted>,
    /// The sentence without skip words, in each way that some pattern is tried on.
    variants: Vec<Variant>,
    lattices: Vec<Lattice>,
    /// Best first.
    pub matches: Vec<Match>,
}

fn fresh_id() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(1);
    NEXT.fetch_add(1, Ordering::Relaxed)
}

impl Machine {
    pub fn compile(schema: &Schema) -> Self {
        Self {
            program: Program::compile(schema),
            patterns: PatternFacts::of(schema),
            skipper: Skipper::new(schema),
            ignores_whitespace: schema.domains.iter().any(|domain| domain.ignore_whitespace),
            id: fresh_id(),
        }
    }

    /// Fills `scratch.matches`. With `loose`, it finds instead the matches in which a listed slot holds other words
    /// than a name, for the resolver to correct.
    pub fn run(&self, lexicon: Lexicon, lattice: &mut Lattice, loose: bool, scratch: &mut Scratch) {
        scratch.matches.clear();
        if self.patterns.is_empty() {
            return;
        }
        self.prepare(lattice, scratch);
        let Scratch { automaton, trail, accepted, variants, lattices, matches, .. } = scratch;
        for (index, lattice) in std::iter::once(lattice).chain(&mut lattices[..variants.len()]).enumerate() {
            accepted.clear();
            Walk::new(self, automaton, lexicon, lattice, trail, loose).sentence(accepted);
            for found in accepted.iter() {
                let facts = &self.patterns[found.pattern.index()];
                if index.checked_sub(1).is_none_or(|variant| variants[variant].suits(facts)) {
                    let precedence = Precedence::of(facts, found, trail, lexicon, lattice);
                    matches.push(Match { pattern: found.pattern, precedence, trail: found.trail, variant: index });
                }
            }
        }
        matches.sort_by_key(|found| found.precedence);
        matches.truncate(MOST_MATCHES);
    }

    /// Every place that some pattern reaches, with what it wants there. Those that understood most come first.
    pub fn stops(&self, lexicon: Lexicon, lattice: &mut Lattice, scratch: &mut Scratch) -> Vec<Stop> {
        if self.patterns.is_empty() {
            return Vec::new();
        }
        self.prepare(lattice, scratch);
        let Scratch { automaton, prospects, trail, variants, lattices, .. } = scratch;
        let mut stops = Vec::new();
        for lattice in std::iter::once(lattice).chain(&mut lattices[..variants.len()]) {
            stops.extend(Walk::new(self, automaton, lexicon, lattice, trail, false).stops(prospects));
        }
        stops.sort_by_key(|stop| std::cmp::Reverse((stop.understood, stop.at)));
        stops
    }

    fn prepare(&self, lattice: &mut Lattice, scratch: &mut Scratch) {
        if self.ignores_whitespace {
            lattice.close_gaps();
        }
        if scratch.owner != self.id || scratch.automaton.is_full() {
            (scratch.owner, scratch.automaton, scratch.prospects) =
                (self.id, Automaton::default(), Prospects::default());
        }
        scratch.trail.clear();
        self.skipper.variants(&lattice.sentence, &mut scratch.variants);
        scratch.lattices.resize_with(scratch.lattices.len().max(scratch.variants.len()), Lattice::default);
        for (variant, shortened) in scratch.variants.iter().zip(&mut scratch.lattices) {
            shortened.read_without(&lattice.sentence, &variant.dropped);
        }
    }

    /// The parts of the sentence that a domain lets go unheeded.
    pub fn skippable(&self, domain: usize, sentence: &crate::text::Sentence) -> Vec<Source> {
        self.skipper.find(domain, sentence).into_iter().map(|span| sentence.source(span)).collect()
    }
}

impl Scratch {
    /// One of the latest matches as a frame. `lattice` is the one that it was found in.
    pub fn reading(&self, found: &Match, lexicon: Lexicon, lattice: &Lattice) -> Reading {
        let lattice = found.variant.checked_sub(1).map_or(lattice, |variant| &self.lattices[variant]);
        self.trail.reading(found.pattern, found.trail, lexicon, lattice)
    }

    /// The patterns of the frames inside a match, at every depth.
    pub fn nested_patterns(&self, found: &Match) -> Vec<PatternId> {
        self.trail.frames(found.trail)
    }

    /// The skip words that a match left out.
    pub fn skipped(&self, found: &Match, lattice: &Lattice) -> Vec<Source> {
        let dropped = found.variant.checked_sub(1).map_or(&[][..], |variant| &self.variants[variant].dropped);
        dropped.iter().map(|&span| lattice.sentence.source(span)).collect()
    }
}
