//! Follows the program's jumps, calls and choices up to the instructions that read something.

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashSet};

use super::program::{Op, OpId, Program};

/// How many instructions one closure may visit. Only dozens of alike parts in any order come near it.
const MAX_VISITS: usize = 30_000;

/// What the spaces of pattern and sentence must do next.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Spacing {
    /// Further spaces count for nothing, in either.
    WordStart,
    /// They must agree.
    Joined,
    /// hassil's leniency after a list value or number that began a word: the next space may be missing or extra.
    AfterValue,
}

/// A place in the program, at an instruction that reads something or accepts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Item {
    pub op: OpId,
    /// The calls and any-order groups that it is inside.
    pub stack: u32,
    /// How many bytes of a word are behind it.
    pub taken: u32,
    pub spacing: Spacing,
}

impl Item {
    /// What is left of its word, if it is in one.
    pub fn rest(self, program: &Program) -> Option<&str> {
        match program.ops[self.op as usize] {
            Op::Word { word, .. } => Some(&program.words[word as usize][self.taken as usize..]),
            _ => None,
        }
    }

    pub fn takes_space(self, program: &Program) -> bool {
        self.spacing != Spacing::Joined
            || match program.ops[self.op as usize] {
                Op::Slot { slot, .. } => program.slots[slot as usize].takes_space,
                Op::Word { .. } => false,
                _ => true,
            }
    }

    /// Whether its slot may begin inside a word.
    pub fn may_join(self, program: &Program, slot: u32) -> bool {
        self.spacing != Spacing::WordStart || !program.slots[slot as usize].strict
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct Caller {
    op: OpId,
    stack: u32,
    /// The parts of an any-order group that are used, this one included.
    used: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct Visit {
    op: OpId,
    stack: u32,
    spacing: Spacing,
    /// The innermost any-order part has read nothing yet. It may not end so, or n optional parts would give 2ⁿ items.
    part_is_empty: bool,
}

#[derive(Debug, Default)]
pub(super) struct Closure {
    stacks: IndexSet<Caller, FxBuildHasher>,
    pending: Vec<Visit>,
    visited: FxHashSet<Visit>,
    items: Vec<Item>,
}

impl Closure {
    pub const NO_STACK: u32 = u32::MAX;

    pub fn bytes(&self) -> usize {
        self.stacks.len() * 2 * size_of::<Caller>()
    }

    /// The instruction of the pattern itself that an item is inside.
    pub fn outermost(&self, item: Item) -> OpId {
        let caller = |stack: u32| self.stacks.get_index(stack as usize);
        std::iter::successors(caller(item.stack), |inner| caller(inner.stack))
            .last()
            .map_or(item.op, |caller| caller.op)
    }

    pub fn keep(&mut self, item: Item) {
        self.items.push(item);
    }

    /// Gathers every item that `op` reaches without reading.
    pub fn add(&mut self, program: &Program, op: OpId, stack: u32, spacing: Spacing) {
        self.pending.push(Visit { op, stack, spacing, part_is_empty: false });
        while let Some(visit) = self.pending.pop() {
            let Visit { op, stack, spacing, .. } = visit;
            let item = Item { op, stack, taken: 0, spacing };
            match program.ops[op as usize] {
                Op::Fail => {}
                Op::Word { .. } | Op::Slot { .. } | Op::Accept(_) => self.keep(item),
                Op::Jump(next) => self.pending.push(Visit { op: next, ..visit }),
                Op::Space { next } => {
                    if spacing != Spacing::WordStart {
                        self.keep(item);
                    }
                    if spacing != Spacing::Joined {
                        self.pending.push(Visit { op: next, spacing: Spacing::WordStart, ..visit });
                    }
                }
                Op::Split(..) | Op::AnyOrder { .. } if !self.is_first(visit) => {}
                Op::Split(a, b) => self.pending.extend([Visit { op: b, ..visit }, Visit { op: a, ..visit }]),
                Op::AnyOrder { .. } => self.go_on(program, Caller { op, stack, used: 0 }, visit),
                Op::Call { body, .. } => {
                    let stack = self.stacks.insert_full(Caller { op, stack, used: 0 }).0 as u32;
                    self.pending.push(Visit { op: body, stack, ..visit });
                }
                Op::Return => {
                    let caller = self.stacks[stack as usize];
                    if caller.used == 0 || !visit.part_is_empty && self.is_first(visit) {
                        self.go_on(program, caller, visit);
                    }
                }
            }
        }
    }

    fn is_first(&mut self, visit: Visit) -> bool {
        self.visited.len() < MAX_VISITS && self.visited.insert(visit)
    }

    /// Goes on from a rule that has ended, or to the unused parts of an any-order group.
    fn go_on(&mut self, program: &Program, caller: Caller, visit: Visit) {
        let next = match program.ops[caller.op as usize] {
            Op::Call { next, .. } => next,
            Op::AnyOrder { group, next } => {
                let group = &program.groups[group as usize];
                for (index, &op) in group.parts.iter().enumerate().filter(|(index, _)| caller.used >> index & 1 == 0) {
                    let stack = self.stacks.insert_full(Caller { used: caller.used | 1 << index, ..caller }).0 as u32;
                    self.pending.push(Visit { op, stack, part_is_empty: true, ..visit });
                }
                if group.required & !caller.used != 0 {
                    return;
                }
                next
            }
            _ => return,
        };
        self.pending.push(Visit { op: next, stack: caller.stack, ..visit });
    }

    /// The items gathered since the last call, as a set.
    pub fn finish(&mut self) -> Box<[Item]> {
        self.visited.clear();
        self.items.sort_unstable();
        self.items.dedup();
        self.items.drain(..).collect()
    }
}
