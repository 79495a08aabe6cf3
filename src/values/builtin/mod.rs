//! The built-in types.

use serde::{Deserialize, Serialize};

use super::{Numbers, digits};
use crate::diagnostic::Diagnostic;
use crate::frame::Value;
use crate::text::Language;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum BuiltIn {
    Number,
    Ordinal,
    Percent,
    Duration,
    Date,
    Time,
}

impl BuiltIn {
    pub fn named(name: &str) -> Option<Self> {
        Some(match name {
            "number" => Self::Number,
            "ordinal" => Self::Ordinal,
            "percent" => Self::Percent,
            "duration" => Self::Duration,
            "date" => Self::Date,
            "time" => Self::Time,
            _ => return None,
        })
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Read {
    pub value: Value,
    pub alternatives: Vec<Value>,
}

pub struct Phrases;

impl Phrases {
    pub fn new(_language: &Language, _own_file: Option<(&str, &str)>) -> (Self, Vec<Diagnostic>) {
        (Self, Vec::new())
    }

    pub fn read(
        &self,
        kind: BuiltIn,
        numbers: &Numbers,
        text: &str,
        at: usize,
        _now: &jiff::ZonedDateTime,
        each: &mut dyn FnMut(usize, Read),
    ) {
        if kind == BuiltIn::Number {
            let mut tell = |end, number: f64| each(end, Read { value: number.into(), alternatives: Vec::new() });
            digits(text, at).into_iter().for_each(|(end, number)| tell(end, number));
            numbers.cardinals(text, at, tell);
        }
    }

    pub fn sample(&self, _kind: BuiltIn, _numbers: &Numbers, rng: &mut fastrand::Rng) -> String {
        rng.u32(1..100).to_string()
    }
}
