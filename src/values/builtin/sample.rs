//! Says random values by walking the example rules forwards.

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
    speaker.rule(rules::example_of(kind), None)?;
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
    fn rule(&mut self, rule: RuleId, range: Option<(i64, i64, i64)>) -> Option<()> {
        self.calls = Some(self.calls + 1).filter(|&calls| calls <= MAX_CALLS)?;
        if rule < WHOLE {
            let words = self.primitive(rule, range)?;
            self.said.extend(words.bytes());
            return Some(());
        }
        let lines: Vec<_> = self.rules.lines.iter().filter(|line| line.rule == rule).collect();
        let line = self.rng.choice(lines)?;
        for step in path_to(self.rules, *self.rng.choice(&line.ends)?).into_iter().rev() {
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

    fn primitive(&mut self, rule: RuleId, range: Option<(i64, i64, i64)>) -> Option<String> {
        let (from, to, step) = range.unwrap_or((1, 10, 1));
        let steps = u32::try_from(to.checked_sub(from)?.checked_div(step)?).ok()?;
        let number = from + step * i64::from(self.rng.u32(..=steps));
        match rule {
            NUMBER_WORDS => self.numbers.spell(number as f64),
            ORDINAL_WORDS => self.numbers.spell_ordinal(number as f64),
            _ => Some(format!("{number:0width$}", width = rules::width_of(rule).unwrap_or(0))),
        }
    }
}

fn usual_range(call: Call) -> Option<(i64, i64, i64)> {
    Some(match call.into? {
        Field::Year => (2020, 2035, 1),
        Field::Month => (1, 12, 1),
        Field::Day => (1, 31, 1),
        Field::Hour => (0, 23, 1),
        Field::Minute | Field::Second => (0, 59, 1),
        _ => return None,
    })
}

/// From the last step to the first.
fn path_to(rules: &Rules, end: NodeId) -> Vec<Step> {
    let nodes = std::iter::successors(Some(rules.node(end)), |node| Some(rules.node(node.parent)));
    nodes.take_while(|node| node.parent != 0).map(|node| node.step).collect()
}
