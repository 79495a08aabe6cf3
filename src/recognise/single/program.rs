//! All patterns as one nondeterministic program, no larger than their source.
//!
//! Rules are called, not copied, and an any-order group is one instruction, so nothing here multiplies out.

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};
use serde::{Deserialize, Serialize};

use crate::Name;
use crate::grammar::Syntax;
use crate::schema::{IntentId, Node, PatternId, RuleId, Schema, SlotUse, TypeKind};

pub(super) type OpId = u32;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) enum Op {
    Fail,
    Jump(OpId),
    Split(OpId, OpId),
    /// Literal text without spaces: an index into [`Program::words`].
    Word {
        word: u32,
        next: OpId,
    },
    Space {
        next: OpId,
    },
    /// An index into [`Program::slots`].
    Slot {
        slot: u32,
        next: OpId,
    },
    Call {
        body: OpId,
        next: OpId,
    },
    /// An index into [`Program::groups`].
    AnyOrder {
        group: u32,
        next: OpId,
    },
    /// Ends a rule, or one part of an any-order group.
    Return,
    Accept(PatternId),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Group {
    pub parts: Vec<OpId>,
    /// A bit for each part that cannot be empty.
    pub required: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(super) struct SlotArc {
    pub used: SlotUse,
    /// Whether the pattern's spaces beside it must be in the sentence. hassil forgives them beside list values and
    /// numbers ("al 50%"), but among free text or a million names that would cut words in two.
    pub strict: bool,
    /// Whether a space may precede it although the pattern has none, as hassil allows before numbers and wildcards.
    pub takes_space: bool,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Program {
    pub ops: Vec<Op>,
    pub words: Vec<Name>,
    pub slots: Vec<SlotArc>,
    pub groups: Vec<Group>,
    /// Where the patterns of all top-level intents begin.
    pub start: OpId,
    /// Where each intent's patterns begin when it fills a slot.
    pub frames: Vec<OpId>,
}

const FAIL: OpId = 0;
const RETURN: OpId = 1;

impl Program {
    pub fn compile(schema: &Schema) -> Self {
        let mut compiler = Compiler::new(schema);
        let start = compiler.push(Op::Fail);
        let mut frames = vec![FAIL; schema.intents.len()];
        for kind in &schema.types {
            if let TypeKind::Frame(intent) = kind.kind {
                frames[intent.index()] = compiler.push(Op::Fail);
            }
        }
        for pattern in PatternId::all(schema) {
            let intent: IntentId = schema[schema[pattern].block].intent;
            if schema[intent].top_level {
                compiler.add(start, pattern);
            }
            if frames[intent.index()] != FAIL {
                compiler.add(frames[intent.index()], pattern);
            }
        }
        let Compiler { ops, words, slots, groups, .. } = compiler;
        let words = words.into_iter().map(Name::new).collect();
        Self { ops, words, slots: slots.into_iter().collect(), groups, start, frames }
    }

    /// The patterns that an instruction outside all rules leads to.
    pub fn patterns_after(&self, op: OpId) -> Vec<PatternId> {
        let (mut pending, mut seen, mut patterns) = (vec![op], rustc_hash::FxHashSet::default(), Vec::new());
        while let Some(op) = pending.pop() {
            match self.ops[op as usize] {
                _ if !seen.insert(op) => {}
                Op::Fail | Op::Return => {}
                Op::Split(a, b) => pending.extend([a, b]),
                Op::Accept(pattern) => patterns.push(pattern),
                Op::Jump(next)
                | Op::Word { next, .. }
                | Op::Space { next }
                | Op::Slot { next, .. }
                | Op::Call { next, .. }
                | Op::AnyOrder { next, .. } => pending.push(next),
            }
        }
        patterns
    }
}

/// What changes the meaning of spaces from one pattern to another.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Dialect {
    hassil: bool,
    ignore_whitespace: bool,
}

struct Compiler<'a> {
    schema: &'a Schema,
    ops: Vec<Op>,
    words: IndexSet<&'a str, FxBuildHasher>,
    slots: IndexSet<SlotArc, FxBuildHasher>,
    groups: Vec<Group>,
    bodies: FxHashMap<(RuleId, Dialect), OpId>,
    /// Patterns that begin alike share their beginning: from a fork, an item leads to the next fork.
    shared: FxHashMap<(OpId, &'a Node, Dialect), OpId>,
    empty_rules: Vec<bool>,
}

impl<'a> Compiler<'a> {
    fn new(schema: &'a Schema) -> Self {
        let mut compiler = Self {
            schema,
            ops: vec![Op::Fail, Op::Return],
            words: IndexSet::default(),
            slots: IndexSet::default(),
            groups: Vec::new(),
            bodies: FxHashMap::default(),
            shared: FxHashMap::default(),
            empty_rules: Vec::new(),
        };
        for rule in &schema.rules {
            compiler.empty_rules.push(compiler.may_be_empty(&rule.body));
        }
        compiler
    }

    fn may_be_empty(&self, node: &Node) -> bool {
        match node {
            Node::Rule(rule) => self.empty_rules[rule.index()],
            Node::Text(text) => text == " ",
            Node::Slot(_) => false,
            Node::Choice(branches) => branches.iter().any(|branch| self.may_be_empty(branch)),
            _ => node.children().iter().all(|child| self.may_be_empty(child)),
        }
    }

    fn push(&mut self, op: Op) -> OpId {
        self.ops.push(op);
        self.ops.len() as OpId - 1
    }

    fn add(&mut self, start: OpId, id: PatternId) {
        let schema = self.schema;
        let pattern = &schema[id];
        let dialect = Dialect {
            hassil: pattern.template.syntax == Syntax::Hassil,
            ignore_whitespace: schema[schema[schema[pattern.block].intent].domain].ignore_whitespace,
        };
        let mut fork = start;
        for item in top_items(&pattern.root) {
            fork = match self.shared.get(&(fork, item, dialect)) {
                Some(&next) => next,
                None => {
                    let next = self.push(Op::Fail);
                    let entry = self.emit(item, next, dialect);
                    self.branch(fork, entry);
                    self.shared.insert((fork, item, dialect), next);
                    next
                }
            };
        }
        let accept = self.push(Op::Accept(id));
        self.branch(fork, accept);
    }

    fn branch(&mut self, fork: OpId, entry: OpId) {
        self.ops[fork as usize] = match self.ops[fork as usize].clone() {
            Op::Fail => Op::Jump(entry),
            Op::Jump(only) => Op::Split(only, entry),
            earlier => Op::Split(self.push(earlier), entry),
        };
    }

    /// The instruction that matches `node` and goes on to `next`.
    fn emit(&mut self, node: &'a Node, next: OpId, dialect: Dialect) -> OpId {
        match node {
            Node::Text(text) => self.text(text, next, dialect),
            Node::Sequence(items) => items.iter().rev().fold(next, |next, item| self.emit(item, next, dialect)),
            Node::Choice(branches) => branches.iter().fold(FAIL, |others, branch| {
                let entry = self.emit(branch, next, dialect);
                if others == FAIL { entry } else { self.push(Op::Split(others, entry)) }
            }),
            Node::AnyOrder(parts) => {
                let end = self.space(RETURN, dialect);
                let required = parts.iter().enumerate().filter(|(_, part)| !self.may_be_empty(part));
                let required = required.map(|(index, _)| 1 << index).sum();
                let parts = parts.iter().map(|part| self.emit(part, end, dialect)).collect();
                self.groups.push(Group { parts, required });
                let entry = self.push(Op::AnyOrder { group: self.groups.len() as u32 - 1, next });
                self.space(entry, dialect)
            }
            Node::Repeat(item) => {
                let fork = self.push(Op::Fail);
                let entry = self.emit(item, fork, dialect);
                self.ops[fork as usize] = Op::Split(next, self.space(entry, dialect));
                entry
            }
            Node::Rule(rule) => {
                let body = match self.bodies.get(&(*rule, dialect)) {
                    Some(&body) => body,
                    None => self.emit(&self.schema[*rule].body, RETURN, dialect),
                };
                self.bodies.insert((*rule, dialect), body);
                self.push(Op::Call { body, next })
            }
            Node::Slot(used) => {
                let (strict, takes_space) = match self.schema[used.kind].kind {
                    TypeKind::Class { .. } => (!dialect.hassil, false),
                    TypeKind::Catalog(_) => (!dialect.hassil, false),
                    TypeKind::Range(_) => (false, true),
                    TypeKind::BuiltIn(_) => (true, true),
                    TypeKind::Wildcard { .. } => (true, true),
                    TypeKind::Regex(_) | TypeKind::Frame(_) => (true, false),
                };
                let slot = self.slots.insert_full(SlotArc { used: *used, strict, takes_space }).0 as u32;
                self.push(Op::Slot { slot, next })
            }
        }
    }

    fn text(&mut self, text: &'a str, mut next: OpId, dialect: Dialect) -> OpId {
        for (index, word) in text.rsplit(' ').enumerate() {
            if index > 0 {
                next = self.space(next, dialect);
            }
            if !word.is_empty() {
                let word = self.words.insert_full(word).0 as u32;
                next = self.push(Op::Word { word, next });
            }
        }
        next
    }

    fn space(&mut self, next: OpId, dialect: Dialect) -> OpId {
        let space = self.push(Op::Space { next });
        if dialect.ignore_whitespace { self.push(Op::Split(space, next)) } else { space }
    }
}

/// The items of a pattern that stand outside all brackets.
pub(super) fn top_items(root: &Node) -> &[Node] {
    match root {
        Node::Sequence(items) => items,
        _ => std::slice::from_ref(root),
    }
}
