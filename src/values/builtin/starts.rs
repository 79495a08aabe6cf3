//! How each rule can begin, so that most words are dismissed with one look-up.

use super::rules::{NUMBER_WORDS, NodeId, ORDINAL_WORDS, RuleId, Rules, Step, WHOLE};

/// It may allow too much, never too little.
#[derive(Clone)]
pub struct Starts {
    /// By the low bits of the first two bytes, a bit for those of the third.
    openings: [u32; 1024],
    pub number_words: bool,
    pub ordinal_words: bool,
}

impl Starts {
    const NONE: Self = Self { openings: [0; 1024], number_words: false, ordinal_words: false };

    /// The starts of the first `count` rules.
    pub fn of_rules(rules: &Rules, count: usize) -> Vec<Self> {
        let mut starts = vec![Self::NONE; count];
        starts[usize::from(NUMBER_WORDS)].number_words = true;
        starts[usize::from(ORDINAL_WORDS)].ordinal_words = true;
        let mut digits = Self::NONE;
        digits.allow(b"0");
        starts[usize::from(ORDINAL_WORDS) + 1..usize::from(WHOLE)].fill(digits);
        for (rule, starts) in starts.iter_mut().enumerate().skip(WHOLE.into()) {
            starts.allow_below(rules, rule as NodeId, &mut Vec::new());
        }
        for rule in 0..count {
            for first in leading_rules(rules, rule as RuleId) {
                if let Ok([starts, first]) = starts.get_disjoint_mut([rule, first.into()]) {
                    starts.join(first);
                }
            }
        }
        starts
    }

    /// Whether digits or a rule's own words may begin here.
    #[inline]
    pub fn allows(&self, text: &[u8]) -> bool {
        let byte = |at: usize| text.get(at).copied().unwrap_or(b' ');
        self.openings[row(byte(0), byte(1))] >> column(byte(2)) & 1 == 1
    }

    fn allow_below(&mut self, rules: &Rules, node: NodeId, opening: &mut Vec<u8>) {
        for (child, step) in rules.children(node) {
            match step {
                Step::Byte(byte) if opening.len() < 3 => {
                    opening.push(byte);
                    self.allow_below(rules, child, opening);
                    opening.pop();
                }
                _ => self.allow(opening),
            }
        }
    }

    fn allow(&mut self, opening: &[u8]) {
        match *opening {
            [] => {}
            [first] => (0..32).for_each(|second| self.openings[row(first, second)] = u32::MAX),
            [first, second] => self.openings[row(first, second)] = u32::MAX,
            [first, second, third, ..] => self.openings[row(first, second)] |= 1 << column(third),
        }
    }

    fn join(&mut self, other: &Self) {
        self.openings.iter_mut().zip(&other.openings).for_each(|(own, other)| *own |= other);
        self.number_words |= other.number_words;
        self.ordinal_words |= other.ordinal_words;
    }
}

/// The rule, and every rule that it can begin with.
fn leading_rules(rules: &Rules, rule: RuleId) -> Vec<RuleId> {
    let (mut found, mut next) = (vec![rule], 0);
    while let Some(&rule) = found.get(next) {
        next += 1;
        for (_, step) in rules.children(rule.into()) {
            if let Step::Call(call) = step {
                let first = rules.calls[usize::from(call)].rule;
                found.extend((!found.contains(&first)).then_some(first));
            }
        }
    }
    found
}

/// A hyphen may stand for a space, so they hash alike.
fn column(byte: u8) -> u8 {
    if byte == b'-' { 0 } else { byte & 31 }
}

/// Digits get the place of `{`, which is rare, so that they do not let in the letters that share their low bits.
fn row(first: u8, second: u8) -> usize {
    usize::from(column(if first.is_ascii_digit() { b'{' } else { first })) << 5 | usize::from(column(second))
}
