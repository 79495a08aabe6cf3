//! Says random values by walking the rules forwards.

use fastrand::Rng;

use super::BuiltIn;
use super::fields::Field;
use super::rules::{self, Call, NUMBER_WORDS, NodeId, ORDINAL_WORDS, RuleId, Rules, Step, WHOLE};
use crate::values::Numbers;

/// A walk may say 31 February, or need words that the language lacks.
pub const TRIES: usize = 200;
const MAX_CALLS: u32 = 40;

pub fn phrase(rules: &Rules, kind: BuiltIn, numbers: &Numbers, rng: &mut Rng) -> Option<String> {
    let mut speaker = Speaker { rules, numbers, rng, said: Vec::new(), calls: 0 };
    speaker.rule(rules::rule_of(kind), None)?;
    String::from_utf8(speaker.said).ok()
}

struct Speaker<'a> {
    rules: &'a Rules,
    numbers: &'a Numbers,
    rng: &'a mut Rng,
    said: Vec<u8>,
    calls: u32,
}

impl Speaker<'_> {
    /// `range` holds the numbers that suit the field being filled.
    fn rule(&mut self, rule: RuleId, range: Option<(i64, i64)>) -> Option<()> {
        self.calls = Some(self.calls + 1).filter(|&calls| calls <= MAX_CALLS)?;
        if rule < WHOLE {
            let words = self.primitive(rule, range)?;
            self.said.extend(words.bytes());
            return Some(());
        }
        // Files list the usual phrases first, and people prefer short ones.
        let lines: Vec<_> = self.rules.lines.iter().filter(|line| line.rule == rule).collect();
        let line = lines.get(self.low(lines.len()))?;
        let paths = [(); 2].map(|()| self.rng.choice(&line.ends).map(|&end| path_to(self.rules, end)));
        for step in paths.into_iter().flatten().min_by_key(Vec::len)?.into_iter().rev() {
            match step {
                Step::Byte(byte) => self.said.push(byte),
                Step::Call(call) => {
                    let call = self.rules.calls[usize::from(call)];
                    self.rule(call.rule, call.range.or(usual_range(call)).or(range))?;
                }
                Step::End(_) => {}
            }
        }
        Some(())
    }

    fn primitive(&mut self, rule: RuleId, range: Option<(i64, i64)>) -> Option<String> {
        let number = match range {
            Some((from, to)) => (from <= to).then(|| self.rng.i64(from..=to))?,
            None => {
                let most = self.rng.choice([5, 12, 30, 100])?;
                self.rng.i64(1..=most)
            }
        };
        match rule {
            NUMBER_WORDS => self.numbers.spell(number as f64),
            ORDINAL_WORDS => self.numbers.spell_ordinal(number as f64),
            _ => Some(format!("{number:0width$}", width = rules::width_of(rule).unwrap_or(0))),
        }
    }

    /// An index, likelier the lower it is.
    fn low(&mut self, count: usize) -> usize {
        (self.rng.f64().powi(2) * count as f64) as usize
    }
}

fn usual_range(call: Call) -> Option<(i64, i64)> {
    Some(match call.into? {
        Field::Year => (2020, 2035),
        Field::Month => (1, 12),
        Field::Day => (1, 31),
        Field::Nth => (1, 4),
        Field::Hour => (0, 23),
        Field::Minute | Field::Second => (0, 59),
        _ => return None,
    })
}

/// From the last step to the first.
fn path_to(rules: &Rules, end: NodeId) -> Vec<Step> {
    let nodes = std::iter::successors(Some(rules.node(end)), |node| Some(rules.node(node.parent)));
    nodes.take_while(|node| node.parent != 0).map(|node| node.step).collect()
}
