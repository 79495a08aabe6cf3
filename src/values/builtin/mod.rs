//! The built-in types. Each language's phrases are rules in `languages/<tag>/values.ron`.

mod calendar;
mod chart;
mod clock;
mod compile;
mod duration;
mod fields;
mod moment;
mod numeral;
mod rules;
mod sample;
mod starts;
#[cfg(test)]
mod tests;

use std::sync::OnceLock;

use jiff::ZonedDateTime;
use serde::{Deserialize, Serialize};

use self::chart::Chart;
use self::fields::{Field, Fields};
pub use self::moment::{Moment, clock, day};
use self::rules::{Rules, rule_of};
use super::{Numbers, shipped};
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
    pub const ALL: [Self; 6] = [Self::Number, Self::Ordinal, Self::Percent, Self::Duration, Self::Date, Self::Time];

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|kind| kind.name() == name)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Number => "number",
            Self::Ordinal => "ordinal",
            Self::Percent => "percent",
            Self::Duration => "duration",
            Self::Date => "date",
            Self::Time => "time",
        }
    }

    /// Gives what the fields mean, likeliest first; nothing if they are impossible, like 30 February.
    fn resolve(self, fields: &Fields, now: &ZonedDateTime, mut each: impl FnMut(Value)) {
        match self {
            Self::Number | Self::Ordinal | Self::Percent => {
                fields.get(Field::Value).map(tidy).into_iter().for_each(each)
            }
            Self::Duration => duration::resolve(fields).into_iter().for_each(each),
            Self::Date => calendar::resolve(fields, now).into_iter().for_each(each),
            Self::Time => clock::resolve(fields, now, &mut each),
        }
    }
}

/// Removes the noise that arithmetic leaves in decimal fractions, and the sign of zero.
fn tidy(number: f64) -> Value {
    Value::Number(if number.fract() == 0.0 { number } else { (number * 1e12).round() / 1e12 } + 0.0)
}

/// What some words mean.
#[derive(Clone, Debug, PartialEq)]
pub struct Read {
    pub value: Value,
    /// What else they may mean, likeliest first.
    pub alternatives: Vec<Value>,
}

/// One language's ways to say the built-in types.
pub struct Phrases {
    language: Language,
    rules: OnceLock<Rules>,
}

impl Phrases {
    /// `own_file` is the path and text of a project's rules. They come before the shipped ones, which load on first use.
    pub fn new(language: &Language, own_file: Option<(&str, &str)>) -> (Self, Vec<Diagnostic>) {
        let (rules, diagnostics) = own_file.map(|file| load(language, Some(file))).unzip();
        let rules = rules.map_or_else(OnceLock::new, OnceLock::from);
        (Self { language: language.clone(), rules }, diagnostics.unwrap_or_default())
    }

    fn rules(&self) -> &Rules {
        self.rules.get_or_init(|| load(&self.language, None).0)
    }

    /// Gives the end and meaning of every phrase that starts at a byte of normalised text, shortest first.
    pub fn read(
        &self,
        kind: BuiltIn,
        numbers: &Numbers,
        text: &str,
        at: usize,
        now: &ZonedDateTime,
        each: &mut dyn FnMut(usize, Read),
    ) {
        let readings = Chart::readings(self.rules(), rule_of(kind), numbers, text, at);
        for same_words in readings.chunk_by(|a, b| a.end == b.end) {
            let mut read: Option<Read> = None;
            for reading in same_words {
                kind.resolve(&reading.fields, now, |value| match &mut read {
                    None => read = Some(Read { value, alternatives: Vec::new() }),
                    Some(read) if read.value == value || read.alternatives.contains(&value) => {}
                    Some(read) => read.alternatives.push(value),
                });
            }
            if let Some(read) = read {
                each(same_words[0].end, read);
            }
        }
    }

    /// One of the ways to say a value of this kind, which [`Self::read`] accepts.
    pub fn sample(&self, kind: BuiltIn, numbers: &Numbers, rng: &mut fastrand::Rng) -> String {
        let now = ZonedDateTime::default();
        let is_read = |text: &String| {
            let mut is_read = false;
            self.read(kind, numbers, text, 0, &now, &mut |end, _| is_read |= end == text.len());
            is_read
        };
        (0..sample::TRIES)
            .filter_map(|_| sample::phrase(self.rules(), kind, numbers, rng))
            .find(is_read)
            .unwrap_or_default()
    }
}

fn load(language: &Language, own_file: Option<(&str, &str)>) -> (Rules, Vec<Diagnostic>) {
    let shipped = shipped("{}/values.ron", language).map(|text| ("values.ron", text));
    let common = ("common.ron", include_str!("common.ron"));
    compile::compile(own_file.into_iter().chain(shipped).chain([common]), language)
}
