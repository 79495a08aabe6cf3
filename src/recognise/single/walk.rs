//! Follows the automaton along a sentence, branching at slots.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Machine;
use super::automaton::{Automaton, Place, StateId};
use super::program::Program;
use super::stops::{Prospects, Stop};
use crate::resolve::{Lattice, Lexicon, Said};
use crate::schema::{Filler, IntentId, Meaning, PatternId, Reading, SlotUse, TypeKind};
use crate::text::{Span, is_unspaced, is_word_char};

/// Ordinary sentences branch less often than this, and need no bookkeeping.
const FREE_BRANCHES: u32 = 200;
/// After that, this many paths may pass through one state at one place, and then only better ones.
const PATHS_A_STATE: u8 = 4;
const MOST_BRANCHES: u32 = 400_000;
const MOST_SLOTS: u32 = 256;
const MOST_ACCEPTED: usize = 4096;
const MOST_STOPS: usize = 200;
const MOST_MISSPELT: u8 = 2;
const LONGEST_MISSPELT: usize = 80;
const NO_STEP: u32 = u32::MAX;

#[derive(Clone, Copy, Debug)]
pub(super) enum Filled {
    Said(Said),
    Anything,
    /// Words that may be a listed name once corrected.
    Misspelt,
    Frame(PatternId, u32),
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Step {
    before: u32,
    pub used: SlotUse,
    pub span: Span,
    pub filled: Filled,
}

/// The slots of all paths, each linked to the one before it.
#[derive(Debug, Default)]
pub(super) struct Trail(Vec<Step>);

#[derive(Clone, Copy, Debug)]
pub(super) struct Accepted {
    pub pattern: PatternId,
    pub trail: u32,
    end: usize,
}

#[derive(Clone, Copy)]
struct Path {
    place: Place,
    at: usize,
    trail: u32,
    slots: u32,
    /// Bytes that wildcards took, and how many there were.
    unread: u32,
    wildcards: u8,
    misspelt: u8,
}

/// How many paths passed, the best of their costs, and the earliest start.
type Passed = (u8, (u8, i64), usize);

pub(super) struct Walk<'a> {
    program: &'a Program,
    automaton: &'a mut Automaton,
    lexicon: Lexicon<'a>,
    lattice: &'a mut Lattice,
    trail: &'a mut Trail,
    loose: bool,
    branches: u32,
    /// By state, place and the start of the frame.
    passed: FxHashMap<(StateId, usize, usize), Passed>,
    /// By intent and place; `None` while it is being worked out.
    frames: FxHashMap<(IntentId, usize), Option<Vec<Accepted>>>,
    /// Where the frame being read began, plus one.
    frame_start: usize,
    dead_ends: Option<Vec<Path>>,
}

impl<'a> Walk<'a> {
    pub fn new(
        machine: &'a Machine,
        automaton: &'a mut Automaton,
        lexicon: Lexicon<'a>,
        lattice: &'a mut Lattice,
        trail: &'a mut Trail,
        loose: bool,
    ) -> Self {
        let (passed, frames) = Default::default();
        let program = &machine.program;
        Self {
            program,
            automaton,
            lexicon,
            lattice,
            trail,
            loose,
            branches: 0,
            passed,
            frames,
            frame_start: 0,
            dead_ends: None,
        }
    }

    pub fn sentence(&mut self, accepted: &mut Vec<Accepted>) {
        if !self.lattice.sentence.text().is_empty() {
            let place = self.automaton.start(self.program, self.program.start);
            self.follow(
                Path { place, at: 0, trail: NO_STEP, slots: 0, unread: 0, wildcards: 0, misspelt: 0 },
                accepted,
            );
        }
    }

    /// The places that paths reach, those that understood most first.
    pub fn stops(mut self, prospects: &mut Prospects) -> Vec<Stop> {
        self.dead_ends = Some(Vec::new());
        self.sentence(&mut Vec::new());
        let mut paths = self.dead_ends.take().unwrap_or_default();
        let understood = |path: &Path| path.at as u32 - path.unread;
        // Of the places where a wildcard may end, the last tells most.
        paths.sort_by_key(|path| (Reverse(understood(path)), path.place.state, Reverse(path.at)));
        paths.dedup_by_key(|path| (understood(path), path.place.state));
        let stop = |path: &Path| {
            let mut said = Vec::new();
            let read = |step: &Step| if let Filled::Said(said) = step.filled { Some(said) } else { None };
            self.trail.for_each_leaf(path.trail, &mut |step| said.extend(read(step)));
            Stop {
                at: self.lattice.sentence.source(Span::new(path.at, path.at)),
                understood: understood(path),
                said,
                expected: prospects.of(self.program, self.automaton, path.place),
            }
        };
        paths.iter().filter(|path| !path.place.is_dead()).take(MOST_STOPS).map(stop).collect()
    }

    fn follow(&mut self, mut path: Path, accepted: &mut Vec<Accepted>) {
        loop {
            let text = self.lattice.sentence.text();
            let next = text[path.at..].chars().next();
            let may_end = next.is_none()
                || self.frame_start > 0
                    && self.lattice.sentence.is_boundary(path.at)
                    && !text[..path.at].ends_with(' ');
            if may_end && (self.frame_start > 0 || self.loose == (path.misspelt > 0)) && accepted.len() < MOST_ACCEPTED
            {
                for index in self.automaton.accepts(self.program, path.place) {
                    accepted.push(Accepted {
                        pattern: self.automaton.accepted(index),
                        trail: path.trail,
                        end: path.at,
                    });
                }
            }
            if let Some(dead_ends) = &mut self.dead_ends
                && self.lattice.sentence.is_boundary(path.at)
                && next != Some(' ')
            {
                let place =
                    if next.is_none() { self.automaton.edge(self.program, path.place, ' ').to } else { path.place };
                dead_ends.push(Path { place, ..path });
            }
            let Some(letter) = next else { return };
            if path.place.has_slots() && letter != ' ' {
                self.slots(path, accepted);
            }
            let text = self.lattice.sentence.text();
            let (before, after) = (&text[..path.at], &text[path.at + letter.len_utf8()..]);
            let mut ahead = [0; 8];
            match after.as_bytes().first_chunk() {
                Some(bytes) => ahead = *bytes,
                None => ahead[..after.len()].copy_from_slice(after.as_bytes()),
            }
            if matches!(letter, '-' | '_') && before.ends_with(is_word_char) && after.starts_with(is_word_char) {
                let place = self.automaton.edge(self.program, path.place, ' ').to;
                self.branch(Path { place, at: path.at + 1, ..path }, accepted);
            }
            let edge = self.automaton.edge(self.program, path.place, letter);
            let Some(run) = edge.take(ahead) else { return };
            (path.place, path.at) = (edge.to, path.at + letter.len_utf8() + run);
        }
    }

    fn slots(&mut self, path: Path, accepted: &mut Vec<Accepted>) {
        let (lexicon, at) = (self.lexicon, path.at);
        let is_boundary = self.lattice.sentence.is_boundary(at);
        let mut reads = SmallVec::<[(usize, Said); 4]>::new();
        for index in self.automaton.exits(path.place) {
            let exit = self.automaton.exit(index);
            if !exit.joined && !is_boundary {
                continue;
            }
            let used = self.program.slots[exit.slot as usize].used;
            for &kind in lexicon.schema.readers(&used.kind) {
                lexicon.read_at(kind, self.lattice, at, |end, said| reads.push((end, said)));
            }
            for &(end, said) in &reads {
                self.fill(path, index, used, end, Filled::Said(said), accepted);
            }
            match lexicon.schema[used.kind].kind {
                TypeKind::Wildcard { .. } => self.anything(path, index, used, Filled::Anything, &reads, accepted),
                TypeKind::Class { .. } | TypeKind::Catalog(_)
                    if self.loose && is_boundary && path.misspelt < MOST_MISSPELT && !used.capture =>
                {
                    self.anything(path, index, used, Filled::Misspelt, &reads, accepted);
                }
                TypeKind::Frame(intent) => {
                    for inner in self.frame(intent, path) {
                        self.fill(path, index, used, inner.end, Filled::Frame(inner.pattern, inner.trail), accepted);
                    }
                }
                _ => {}
            }
            reads.clear();
        }
    }

    /// Lets a slot take any text but what `reads` has, shortest first.
    fn anything(
        &mut self,
        path: Path,
        exit: u32,
        used: SlotUse,
        filled: Filled,
        reads: &[(usize, Said)],
        accepted: &mut Vec<Accepted>,
    ) {
        let place = self.automaton.after(self.program, path.place, exit);
        // Wherever it starts, a wildcard can end in the same places.
        if matches!(filled, Filled::Anything) && !self.admits(Path { place, ..path }, usize::MAX) {
            return;
        }
        let length = self.lattice.sentence.text().len();
        let is_misspelt = matches!(filled, Filled::Misspelt);
        for end in path.at + 1..=if is_misspelt { length.min(path.at + LONGEST_MISSPELT) } else { length } {
            let sentence = &self.lattice.sentence;
            let Some(rest) = sentence.text().get(end..).filter(|_| sentence.text().as_bytes()[end - 1] != b' ') else {
                continue;
            };
            let may_go_on =
                rest.chars().next().is_none_or(|next| place.has_slots() || place.may_take(next) || next == ' ');
            if may_go_on
                && (!is_misspelt || rest.is_empty() || rest.starts_with(' ') || rest.starts_with(is_unspaced))
                && reads.iter().all(|(read, _)| *read != end)
            {
                self.fill(path, exit, used, end, filled, accepted);
            }
        }
    }

    fn fill(
        &mut self,
        mut path: Path,
        exit: u32,
        used: SlotUse,
        end: usize,
        filled: Filled,
        accepted: &mut Vec<Accepted>,
    ) {
        let mut count = |step: &Step| match step.filled {
            Filled::Anything => {
                (path.wildcards, path.unread) = (path.wildcards.saturating_add(1), path.unread + step.span.len() as u32)
            }
            Filled::Misspelt => {
                (path.misspelt, path.unread) = (path.misspelt.saturating_add(1), path.unread + step.span.len() as u32)
            }
            _ => {}
        };
        let step = Step { before: path.trail, used, span: Span::new(path.at, end), filled };
        match filled {
            Filled::Frame(_, inner) => self.trail.for_each_leaf(inner, &mut count),
            _ => count(&step),
        }
        self.trail.0.push(step);
        let (place, trail) = (self.automaton.after(self.program, path.place, exit), self.trail.0.len() as u32 - 1);
        self.branch(Path { place, at: end, trail, ..path }, accepted);
    }

    fn branch(&mut self, path: Path, accepted: &mut Vec<Accepted>) {
        if !path.place.is_dead() && path.slots < MOST_SLOTS && self.admits(path, path.at) {
            self.follow(Path { slots: path.slots + 1, ..path }, accepted);
        }
    }

    /// Keeps the number of paths polynomial.
    #[inline]
    fn admits(&mut self, path: Path, key: usize) -> bool {
        self.branches += 1;
        if self.branches < FREE_BRANCHES {
            return true;
        }
        let cost = (path.wildcards.saturating_add(path.misspelt), i64::from(path.unread) - path.at as i64);
        let (count, best, earliest) =
            self.passed.entry((path.place.state, key, self.frame_start)).or_insert((0, cost, path.at));
        let is_better = cost < *best || path.at < *earliest;
        (*count, *best, *earliest) = (count.saturating_add(1), cost.min(*best), path.at.min(*earliest));
        self.branches < MOST_BRANCHES && (*count <= PATHS_A_STATE || is_better)
    }

    /// The ways in which a frame begins here. One that begins with itself grows from its shortest reading.
    fn frame(&mut self, intent: IntentId, outer: Path) -> Vec<Accepted> {
        let key = (intent, outer.at);
        match self.frames.get_mut(&key) {
            Some(Some(known)) => return known.clone(),
            Some(unfinished) => return unfinished.insert(Vec::new()).clone(),
            None => self.frames.insert(key, None),
        };
        let place = self.automaton.start(self.program, self.program.frames[intent.index()]);
        let path =
            Path { place, trail: NO_STEP, unread: 0, wildcards: 0, misspelt: 0, slots: outer.slots + 1, at: outer.at };
        let frame_start = std::mem::replace(&mut self.frame_start, outer.at + 1);
        let mut found = Vec::new();
        for _ in path.slots..MOST_SLOTS {
            let furthest = found.iter().map(|found: &Accepted| found.end).max();
            found.clear();
            self.follow(path, &mut found);
            found.retain(|found| found.end > outer.at);
            let is_recursive = self.frames.insert(key, Some(found.clone())).is_some_and(|before| before.is_some());
            if !is_recursive || found.iter().map(|found| found.end).max() <= furthest {
                break;
            }
            self.passed.retain(|(_, _, start), _| *start != outer.at + 1);
        }
        self.frame_start = frame_start;
        found
    }
}

impl Trail {
    pub fn clear(&mut self) {
        self.0.clear();
    }

    fn steps(&self, last: u32) -> impl Iterator<Item = &Step> {
        std::iter::successors(self.0.get(last as usize), |step| self.0.get(step.before as usize))
    }

    /// Visits the slots that hold no frame, last first.
    pub fn for_each_leaf(&self, last: u32, visit: &mut impl FnMut(&Step)) {
        for step in self.steps(last) {
            match step.filled {
                Filled::Frame(_, inner) => self.for_each_leaf(inner, visit),
                _ => visit(step),
            }
        }
    }

    pub fn frames(&self, last: u32) -> Vec<PatternId> {
        let inside = |step: &Step| match step.filled {
            Filled::Frame(pattern, inner) => [vec![pattern], self.frames(inner)].concat(),
            _ => Vec::new(),
        };
        self.steps(last).flat_map(inside).collect()
    }

    pub fn reading(&self, pattern: PatternId, last: u32, lexicon: Lexicon, lattice: &Lattice) -> Reading {
        let schema = lexicon.schema;
        let block = schema[pattern].block;
        let (intent, mut fillers) = (schema[block].intent, Vec::<Filler>::new());
        for step in self.steps(last).filter(|step| !step.used.capture) {
            let is_replaced = fillers.iter().any(|later| later.slot == step.used.slot);
            if is_replaced && schema[intent].slot(step.used.slot).is_none_or(|slot| !slot.many) {
                continue;
            }
            let meaning = match step.filled {
                Filled::Said(said) => lexicon.meaning(step.used.kind, said, lattice, step.span),
                Filled::Anything if schema.readers(&step.used.kind).is_empty() => Meaning::Text,
                Filled::Anything | Filled::Misspelt => Meaning::Unlisted,
                Filled::Frame(pattern, inner) => {
                    Meaning::Frame(Box::new(self.reading(pattern, inner, lexicon, lattice)))
                }
            };
            fillers.push(Filler::new(step.used.slot, lattice.sentence.source(step.span), meaning));
        }
        fillers.reverse();
        Reading { intent, fillers, block: Some(block) }
    }
}
