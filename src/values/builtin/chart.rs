//! Matches rules against text, top down, reading each rule at each place once.

use std::ops::Range;

use smallvec::SmallVec;

use super::fields::{Field, Fields};
use super::numeral;
use super::rules::{self, Call, NUMBER_WORDS, NUMERAL, NodeId, ORDINAL_WORDS, RuleId, Rules, Step, WHOLE};
use crate::text::{is_unspaced, is_word_char};
use crate::values::Numbers;

/// These bound the stack and the work, whatever a project's rules and the text are.
const MAX_DEPTH: u32 = 64;
const MAX_STEPS: u32 = 5000;

#[derive(Clone, Copy)]
pub struct Reading {
    pub end: usize,
    pub fields: Fields,
    line: u16,
}

pub struct Chart<'a> {
    rules: &'a Rules,
    numbers: &'a Numbers,
    text: &'a str,
    /// Where in `found` the readings of a rule at a byte are.
    known: SmallVec<[(RuleId, usize, Range<u32>); 32]>,
    found: Vec<Reading>,
    /// The readings of the rules that are still being matched, innermost last.
    pending: Vec<Reading>,
    depth: u32,
    steps: u32,
}

impl<'a> Chart<'a> {
    /// The readings that start at a byte and end with a word, by their end and then by preference.
    #[inline]
    pub fn readings(rules: &'a Rules, rule: RuleId, numbers: &'a Numbers, text: &'a str, at: usize) -> Vec<Reading> {
        if at >= text.len() || !text.is_char_boundary(at) {
            return Vec::new();
        }
        let (known, found, pending) = Default::default();
        let mut chart = Self { rules, numbers, text, known, found, pending, depth: 0, steps: 0 };
        if !chart.may_start(rule, at) || numeral::is_inside(text, at) {
            return Vec::new();
        }
        chart.walk(rule.into(), at, &Fields::default());
        chart.pending.retain(|reading| ends_word(text, reading.end));
        chart.pending.sort_by_key(|reading| (reading.end, reading.line));
        chart.pending
    }

    #[inline]
    fn may_start(&mut self, rule: RuleId, at: usize) -> bool {
        let starts = &self.rules.starts[usize::from(rule)];
        starts.allows(&self.text.as_bytes()[at..])
            || starts.number_words && !self.read(NUMBER_WORDS, at).is_empty()
            || starts.ordinal_words && !self.read(ORDINAL_WORDS, at).is_empty()
    }

    fn read(&mut self, rule: RuleId, at: usize) -> Range<u32> {
        if let Some((.., found)) = self.known.iter().rfind(|known| known.0 == rule && known.1 == at) {
            return found.clone();
        }
        // Until it is done the rule has no readings here, which stops one that begins with itself.
        let entry = self.known.len();
        self.known.push((rule, at, 0..0));
        let mark = self.pending.len();
        if rule < WHOLE {
            self.primitive(rule, at);
        } else {
            self.walk(rule.into(), at, &Fields::default());
        }
        if self.pending.len() > mark {
            self.pending[mark..].sort_by_key(|reading| reading.line);
            let start = self.found.len() as u32;
            self.found.reserve(32);
            self.found.extend(self.pending.drain(mark..));
            self.known[entry].2 = start..self.found.len() as u32;
        }
        self.known[entry].2.clone()
    }

    fn primitive(&mut self, rule: RuleId, at: usize) {
        let mut tell = |end, number| self.pending.push(Reading { end, fields: Fields::value(number), line: 0 });
        let digits = match rule {
            NUMBER_WORDS => return self.numbers.cardinals(self.text, at, tell),
            ORDINAL_WORDS => return self.numbers.ordinals(self.text, at, tell),
            NUMERAL => numeral::read(self.text, at, self.rules.decimal_mark),
            _ => numeral::digits(self.text, at)
                .filter(|(end, _)| rules::width_of(rule).is_none_or(|width| end - at == width)),
        };
        digits.into_iter().for_each(|(end, number)| tell(end, number));
    }

    /// Follows the text down the trie, and branches at each reference.
    fn walk(&mut self, mut node: NodeId, mut at: usize, fields: &Fields) {
        self.steps += 1;
        if self.steps > MAX_STEPS || self.depth == MAX_DEPTH {
            return;
        }
        self.depth += 1;
        let (rules, bytes) = (self.rules, self.text.as_bytes());
        while node != 0 {
            let (byte, mut next) = (bytes.get(at).copied(), 0);
            for (child, step) in rules.children(node) {
                match step {
                    Step::Byte(wanted) if Some(wanted) == byte => next = child,
                    Step::Byte(b' ') if byte == Some(b'-') && self.text[at + 1..].starts_with(char::is_alphabetic) => {
                        self.walk(child, at + 1, fields);
                    }
                    Step::Byte(_) => {}
                    Step::Call(call) => self.call(rules.calls[usize::from(call)], child, at, fields),
                    Step::End(line) => {
                        let fields = fields.after(&rules.lines[usize::from(line)].effects);
                        self.pending.extend(fields.map(|fields| Reading { end: at, fields, line }));
                    }
                }
            }
            (node, at) = (next, at + 1);
        }
        self.depth -= 1;
    }

    fn call(&mut self, call: Call, then: NodeId, at: usize, fields: &Fields) {
        if !self.may_start(call.rule, at) {
            return;
        }
        for index in self.read(call.rule, at) {
            let inner = &self.found[index as usize];
            if let Some(fields) = joined(call, *fields, &inner.fields) {
                self.walk(then, inner.end, &fields);
            }
        }
    }
}

fn joined(call: Call, mut outer: Fields, inner: &Fields) -> Option<Fields> {
    let Some(field) = call.into else { return outer.plus(inner) };
    outer.add(field, inner.get(Field::Value).filter(|&number| call.allows(number))?)?;
    Some(outer)
}

fn ends_word(text: &str, end: usize) -> bool {
    let joins = |letter: char| is_word_char(letter) && !is_unspaced(letter);
    let is_cut = text[..end].ends_with(joins) && text[end..].starts_with(joins);
    !is_cut && !numeral::is_cut(text, end)
}
