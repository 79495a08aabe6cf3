//! Compiled rules: for each, a trie of the bytes and references that its lines spell.

use super::BuiltIn;
use super::fields::{Effect, Field};
use super::starts::Starts;

pub type RuleId = u16;
pub type NodeId = u32;

/// The rules that no file defines. Each one's place here is its id.
pub const PRIMITIVES: [&str; 7] =
    ["number_words", "ordinal_words", "numeral", "digits", "2 digits", "3 digits", "4 digits"];
pub const NUMBER_WORDS: RuleId = 0;
pub const ORDINAL_WORDS: RuleId = 1;
pub const NUMERAL: RuleId = 2;
const DIGITS: RuleId = 3;
/// What `{1..12}` reads. The types follow it, and then their examples.
pub const WHOLE: RuleId = PRIMITIVES.len() as RuleId;
/// Words that say which half of the day a time beside them is in. It comes after the examples.
pub const HALF_OF_DAY: RuleId = WHOLE + 1 + 2 * BuiltIn::ALL.len() as RuleId;

pub fn rule_of(kind: BuiltIn) -> RuleId {
    WHOLE + 1 + kind as RuleId
}

/// The rule `example <type>`, which says what people usually do.
pub fn example_of(kind: BuiltIn) -> RuleId {
    rule_of(kind) + BuiltIn::ALL.len() as RuleId
}

/// How many digits a primitive such as `2 digits` reads.
pub fn width_of(rule: RuleId) -> Option<usize> {
    (DIGITS < rule && rule < WHOLE).then(|| usize::from(rule - DIGITS) + 1)
}

#[derive(Default)]
pub struct Rules {
    pub decimal_mark: u8,
    /// A rule's root is the node with its id.
    pub nodes: Vec<Node>,
    pub calls: Vec<Call>,
    /// Preferred lines come first.
    pub lines: Vec<Line>,
    /// By rule.
    pub starts: Vec<Starts>,
}

/// Node 0 is nobody's child, so 0 means none.
#[derive(Clone, Copy)]
pub struct Node {
    pub step: Step,
    pub parent: NodeId,
    pub first_child: NodeId,
    pub next_sibling: NodeId,
}

/// What leads to a node.
#[derive(Clone, Copy, PartialEq)]
pub enum Step {
    Byte(u8),
    Call(u16),
    /// A line is complete.
    End(u16),
}

/// `<rule>`, `{rule:field}` or `{1..12:field}`.
#[derive(Clone, Copy, PartialEq)]
pub struct Call {
    pub rule: RuleId,
    /// Where the rule's value goes. Without it, all of the rule's fields are kept.
    pub into: Option<Field>,
    /// From, to and step.
    pub range: Option<(i64, i64, i64)>,
}

impl Call {
    pub fn allows(&self, number: f64) -> bool {
        let whole = number as i64;
        self.range.is_none_or(|(from, to, step)| {
            whole as f64 == number
                && (from..=to).contains(&whole)
                && whole.abs_diff(from).is_multiple_of(step.unsigned_abs())
        })
    }
}

pub struct Line {
    pub rule: RuleId,
    pub effects: Vec<Effect>,
    /// One for each way through its template.
    pub ends: Vec<NodeId>,
}

impl Rules {
    pub fn node(&self, id: NodeId) -> &Node {
        &self.nodes[id as usize]
    }

    pub fn children(&self, parent: NodeId) -> impl Iterator<Item = (NodeId, Step)> {
        let mut next = self.node(parent).first_child;
        std::iter::from_fn(move || {
            let (id, node) = (next, self.node(next));
            next = node.next_sibling;
            (id != 0).then_some((id, node.step))
        })
    }

    /// The node that a step leads to, which is added if it is new.
    pub fn follow(&mut self, parent: NodeId, step: Step) -> NodeId {
        if let Some((child, _)) = self.children(parent).find(|&(_, known)| known == step) {
            return child;
        }
        let child = self.nodes.len() as NodeId;
        let next_sibling = std::mem::replace(&mut self.nodes[parent as usize].first_child, child);
        self.nodes.push(Node { step, parent, first_child: 0, next_sibling });
        child
    }
}
