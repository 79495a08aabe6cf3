//! The program made deterministic, one state at a time as sentences reach it.
//!
//! Determinising a large grammar whole would take seconds and hundreds of megabytes, and people say little of it.

use std::ops::Range;

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::closure::{Closure, Item, Spacing};
use super::program::{Op, OpId, Program};
use crate::schema::PatternId;

/// Past about this many bytes the automaton starts afresh with the next sentence.
const MAX_BYTES: usize = 24 << 20;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct StateId(u32);

impl StateId {
    pub const DEAD: Self = Self(0);
    const UNKNOWN: Self = Self(u32::MAX);
}

/// What a walk needs to know of a state, small enough to travel with the edge that leads to it.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Place {
    pub state: StateId,
    /// A bit for each character that may come next; many characters share a bit.
    letters: u32,
}

impl Place {
    const HAS_SLOTS: u32 = 1 << 31;

    pub fn is_dead(self) -> bool {
        self.state == StateId::DEAD
    }

    pub fn has_slots(self) -> bool {
        self.letters & Self::HAS_SLOTS != 0
    }

    pub fn may_take(self, letter: char) -> bool {
        self.letters & Self::bit(letter) != 0
    }

    fn bit(letter: char) -> u32 {
        1 << (letter as u32 % 31)
    }
}

/// A character, and the bytes that must follow it before anything else can happen.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Edge {
    pub to: Place,
    /// Up to seven bytes, little-endian, with their number in the highest byte.
    run: u64,
}

impl Edge {
    const MAX_RUN: usize = 7;

    /// How many of the next eight bytes the edge takes, if they agree with it.
    pub fn take(self, ahead: [u8; 8]) -> Option<usize> {
        let length = (self.run >> 56) as usize;
        let differences = (u64::from_le_bytes(ahead) ^ self.run) & ((1 << (8 * length)) - 1);
        (differences == 0 && !self.to.is_dead()).then_some(length)
    }
}

/// A way out of a state through a slot.
#[derive(Clone, Copy, Debug)]
pub(super) struct Exit {
    /// An index into [`Program::slots`].
    pub slot: u32,
    /// Whether it may begin inside a word.
    pub joined: bool,
    to: Place,
}

#[derive(Debug)]
struct State {
    letters: u32,
    exits: Range<u32>,
    accepts: Range<u32>,
}

#[derive(Debug, Default)]
pub(super) struct Automaton {
    items: IndexSet<Box<[Item]>, FxBuildHasher>,
    states: Vec<State>,
    edges: FxHashMap<u64, Edge>,
    exits: Vec<Exit>,
    accepts: Vec<PatternId>,
    starts: FxHashMap<OpId, Place>,
    closure: Closure,
    item_count: usize,
}

impl Automaton {
    pub fn is_full(&self) -> bool {
        let tables = self.states.len() * 80 + self.edges.len() * 48 + self.exits.len() * size_of::<Exit>();
        self.item_count * size_of::<Item>() + tables + self.closure.bytes() > MAX_BYTES
    }

    pub fn start(&mut self, program: &Program, op: OpId) -> Place {
        if let Some(&place) = self.starts.get(&op) {
            return place;
        }
        // The empty set comes first, so that it is the dead state.
        self.intern(program);
        self.closure.add(program, op, Closure::NO_STACK, Spacing::WordStart);
        let place = self.intern(program);
        self.starts.insert(op, place);
        place
    }

    #[inline]
    pub fn edge(&mut self, program: &Program, from: Place, letter: char) -> Edge {
        if !from.may_take(letter) {
            return Edge::default();
        }
        let key = u64::from(from.state.0) << 32 | u64::from(letter);
        match self.edges.get(&key) {
            Some(&edge) => edge,
            None => {
                let edge =
                    if letter == ' ' { self.on_space(program, from) } else { self.on_letter(program, from, letter) };
                self.edges.insert(key, edge);
                edge
            }
        }
    }

    /// Indices for [`Self::exit`] and [`Self::after`].
    pub fn exits(&self, from: Place) -> Range<u32> {
        self.states[from.state.0 as usize].exits.clone()
    }

    pub fn exit(&self, index: u32) -> Exit {
        self.exits[index as usize]
    }

    /// Where a state's exit leads once its slot is filled.
    #[inline]
    pub fn after(&mut self, program: &Program, from: Place, index: u32) -> Place {
        if self.exit(index).to.state == StateId::UNKNOWN {
            self.exits[index as usize].to = self.on_slot(program, from, self.exit(index));
        }
        self.exit(index).to
    }

    /// Indices for [`Self::accepted`]: the patterns that are complete if the text ends here, in the order written.
    pub fn accepts(&mut self, program: &Program, at: Place) -> Range<u32> {
        // A space after the text uses up any that a skipped option left at the end of a pattern.
        let end = self.edge(program, at, ' ').to;
        self.states[end.state.0 as usize].accepts.clone()
    }

    pub fn accepted(&self, index: u32) -> PatternId {
        self.accepts[index as usize]
    }

    pub fn items(&self, place: Place) -> &[Item] {
        &self.items[place.state.0 as usize]
    }

    pub fn closure(&mut self) -> &mut Closure {
        &mut self.closure
    }

    #[cold]
    fn on_space(&mut self, program: &Program, from: Place) -> Edge {
        for &item in &self.items[from.state.0 as usize] {
            match program.ops[item.op as usize] {
                Op::Space { next } => self.closure.add(program, next, item.stack, Spacing::WordStart),
                _ if !item.takes_space(program) => {}
                _ if item.spacing == Spacing::Joined => self.closure.keep(item),
                _ => self.closure.keep(Item { spacing: Spacing::WordStart, ..item }),
            }
        }
        Edge { to: self.intern(program), run: 0 }
    }

    #[cold]
    fn on_letter(&mut self, program: &Program, from: Place, letter: char) -> Edge {
        let items = self.items[from.state.0 as usize].iter();
        let going_on: Vec<_> =
            items.filter_map(|item| Some((*item, item.rest(program)?.strip_prefix(letter)?))).collect();
        let mut run = going_on.first().map_or("", |(_, rest)| &rest[..rest.floor_char_boundary(Edge::MAX_RUN)]);
        for (_, rest) in &going_on {
            while !rest.starts_with(run) {
                run = &run[..run.floor_char_boundary(run.len() - 1)];
            }
        }
        for &(item, rest) in &going_on {
            match program.ops[item.op as usize] {
                Op::Word { word, next } if rest == run => {
                    // An elided article ends a word, as in "l'entrée".
                    let elided = program.words[word as usize].ends_with('\'');
                    self.closure.add(
                        program,
                        next,
                        item.stack,
                        if elided { Spacing::WordStart } else { Spacing::Joined },
                    );
                }
                _ => {
                    let taken = item.taken + (letter.len_utf8() + run.len()) as u32;
                    self.closure.keep(Item { taken, spacing: Spacing::Joined, ..item });
                }
            }
        }
        let mut packed = [0; 8];
        packed[..run.len()].copy_from_slice(run.as_bytes());
        packed[Edge::MAX_RUN] = run.len() as u8;
        Edge { to: self.intern(program), run: u64::from_le_bytes(packed) }
    }

    #[cold]
    fn on_slot(&mut self, program: &Program, from: Place, exit: Exit) -> Place {
        for item in &self.items[from.state.0 as usize] {
            if let Op::Slot { slot, next } = program.ops[item.op as usize]
                && (slot, item.may_join(program, slot)) == (exit.slot, exit.joined)
            {
                let forgiving = !program.slots[slot as usize].strict && item.spacing != Spacing::Joined;
                self.closure.add(
                    program,
                    next,
                    item.stack,
                    if forgiving { Spacing::AfterValue } else { Spacing::Joined },
                );
            }
        }
        self.intern(program)
    }

    /// The state that holds the items gathered in the closure.
    fn intern(&mut self, program: &Program) -> Place {
        let items = self.closure.finish();
        let (index, is_new) = self.items.insert_full(items);
        if is_new {
            self.describe(program, index);
        }
        Place { state: StateId(index as u32), letters: self.states[index].letters }
    }

    fn describe(&mut self, program: &Program, index: usize) {
        let (first_exit, first_accept) = (self.exits.len(), self.accepts.len());
        let (mut letters, mut slots, mut accepts) = (0, Vec::new(), Vec::new());
        for item in &self.items[index] {
            letters |= item.rest(program).and_then(|rest| rest.chars().next()).map_or(0, Place::bit);
            letters |= if item.takes_space(program) { Place::bit(' ') } else { 0 };
            match program.ops[item.op as usize] {
                Op::Slot { slot, .. } => slots.push((slot, item.may_join(program, slot))),
                Op::Accept(pattern) => accepts.push(pattern),
                _ => {}
            }
        }
        slots.sort_unstable();
        slots.dedup();
        accepts.sort_unstable();
        accepts.dedup();
        letters |= if slots.is_empty() { 0 } else { Place::HAS_SLOTS };
        let to = Place { state: StateId::UNKNOWN, letters: 0 };
        self.exits.extend(slots.into_iter().map(|(slot, joined)| Exit { slot, joined, to }));
        self.accepts.extend(accepts);
        self.item_count += self.items[index].len();
        let (exits, accepts) =
            (first_exit as u32..self.exits.len() as u32, first_accept as u32..self.accepts.len() as u32);
        self.states.push(State { letters, exits, accepts });
    }
}
