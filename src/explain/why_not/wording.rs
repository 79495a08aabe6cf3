//! The phrases that reasons are made of.

use indexmap::IndexSet;

use super::Inquiry;
use crate::grammar::{Fractions, NumberRange};
use crate::recognise::single::Expected;
use crate::schema::{Schema, SlotUse, TypeKind};
use crate::text::Source;

const MOST_LISTED: usize = 5;

pub fn quoted(text: &str) -> String {
    format!("\"{text}\"")
}

/// "a, b or c", cut short if there are many.
pub fn either(items: impl IntoIterator<Item = String>) -> String {
    let mut items: Vec<String> = items.into_iter().collect::<IndexSet<_>>().into_iter().collect();
    if items.len() > MOST_LISTED + 1 {
        let others = items.split_off(MOST_LISTED).len();
        items.push(format!("{others} others"));
    }
    match items.split_last() {
        Some((last, rest)) if !rest.is_empty() => format!("{} or {last}", rest.join(", ")),
        _ => items.concat(),
    }
}

/// A slot's type as a template writes it.
pub fn placeholder(schema: &Schema, used: SlotUse) -> String {
    let kind = &schema[used.kind];
    let is_nameless = matches!(kind.kind, TypeKind::Range(_) | TypeKind::Wildcard { .. });
    format!("{{{}}}", if is_nameless { &schema[used.slot] } else { &kind.name })
}

pub fn range(range: &NumberRange) -> String {
    let steps = match range.fractions {
        _ if range.step != 1 => format!(" in steps of {}", range.step),
        Some(Fractions::Halves) => " in halves".to_owned(),
        Some(Fractions::Tenths) => " in tenths".to_owned(),
        None => String::new(),
    };
    let form = match (range.digits, range.words) {
        (true, false) => ", in digits",
        (false, true) => ", in words",
        _ => "",
    };
    format!("from {} to {}{steps}{form}", range.from, range.to)
}

fn described(schema: &Schema, expected: &Expected) -> String {
    match *expected {
        Expected::Word(ref word) => quoted(word),
        Expected::End => "the end of the sentence".to_owned(),
        Expected::Slot(used) => match &schema[used.kind].kind {
            TypeKind::Range(numbers) => format!("a number {}", range(numbers)),
            TypeKind::Wildcard { .. } => format!("words for {}", placeholder(schema, used)),
            TypeKind::Regex(regex) => format!("{} (/{}/)", placeholder(schema, used), regex.source),
            _ => placeholder(schema, used),
        },
    }
}

impl Inquiry<'_> {
    /// The choices at a place: slots first, since each stands for many words.
    pub fn choices(&self, expected: &[&Expected]) -> String {
        let mut expected = expected.to_vec();
        expected.sort_by_key(|expected| matches!(expected, Expected::Word(_)));
        either(expected.into_iter().map(|expected| described(self.schema, expected)))
    }

    /// `after "turn on"`, with no more than the last few words.
    pub fn place(&self, at: Source) -> String {
        let before = &self.words[..self.words.partition_point(|word| word.end <= at.start)];
        match before[before.len().saturating_sub(3)..] {
            [] => "at the start".to_owned(),
            [first, .., last] | [first @ last] => format!("after {}", quoted(self.said(first.join(last)))),
        }
    }

    /// What a pattern wanted at a place, and what it found: the words `at`, or if they are none, the next.
    pub fn expectation(&self, expected: &[&Expected], at: Source) -> String {
        let (choices, place) = (self.choices(expected), self.place(at));
        match if at.is_empty() { self.word_at(at) } else { Some(at) } {
            Some(word) => format!("{place} it expects {choices}, not {}", quoted(self.said(word))),
            None => format!("the sentence ends too soon: {place} it expects {choices}"),
        }
    }
}
