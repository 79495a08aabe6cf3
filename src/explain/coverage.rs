//! The patterns that some sentences put to use.

use rustc_hash::FxHashSet;

use super::probe::Probe;
use crate::diagnostic::Origin;
use crate::engine::{Engine, LONGEST_SENTENCE};
use crate::resolve::Request;
use crate::schema::Pattern;

pub struct Coverage<'a> {
    engine: &'a Engine,
    /// By place, since one line of a file may compile to several patterns.
    covered: FxHashSet<&'a Origin>,
}

impl<'a> Coverage<'a> {
    pub fn new(engine: &'a Engine) -> Self {
        Self { engine, covered: FxHashSet::default() }
    }

    /// Covers the pattern of an intent that reads a sentence best, and those of the frames inside it.
    pub fn add(&mut self, text: &str, intent: &str, request: &Request) {
        let (schema, mut probe) = (self.engine.schema(), Probe::new(self.engine, request));
        probe.corrects = !request.exact;
        probe.read(if text.len() > LONGEST_SENTENCE { "" } else { text });
        let best = [false, true].into_iter().find_map(|loose| probe.winner(loose, |id| schema[id].name == intent));
        let patterns = best.into_iter().flat_map(|found| found.nested.into_iter().chain([found.pattern]));
        self.covered.extend(patterns.map(|pattern| &schema[pattern].template.origin));
    }

    /// Adds what other sentences covered.
    pub fn merge(&mut self, other: Self) {
        self.covered.extend(other.covered);
    }

    /// How many patterns are covered.
    pub fn covered(&self) -> usize {
        self.covered.len()
    }

    /// The others, in the order of their files.
    pub fn uncovered(&self) -> Vec<&'a Pattern> {
        let patterns = self.engine.schema().patterns.iter();
        let mut patterns: Vec<_> =
            patterns.filter(|pattern| !self.covered.contains(&pattern.template.origin)).collect();
        patterns.sort_by_key(|pattern| &pattern.template.origin);
        patterns.dedup_by_key(|pattern| pattern.template.origin.clone());
        patterns
    }
}
