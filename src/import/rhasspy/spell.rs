//! Every way to say a tagged part of a template, with the value that Rhasspy gives it.

use super::Profile;
use super::syntax::{Item, Kind, Output};
use crate::frame::Value;

const MAX_DEPTH: usize = 32;
/// How many ways one part may be said.
pub(super) const MAX_SAYINGS: usize = 200_000;
/// How many sayings all the parts of one tag may take to put together.
const MAX_WORK: usize = 10 * MAX_SAYINGS;
pub(super) const TOO_MANY: &str = "its tag has too many values to list";

#[derive(Clone)]
pub(super) struct Saying {
    pub words: String,
    pub value: Value,
}

pub(super) struct Speller<'p, 'a> {
    profile: &'p Profile<'a>,
    work: usize,
    /// What had to be ignored.
    pub losses: Vec<String>,
}

type Spelt = Result<Vec<Saying>, String>;

impl<'p, 'a> Speller<'p, 'a> {
    pub fn new(profile: &'p Profile<'a>) -> Self {
        Self { profile, work: 0, losses: Vec::new() }
    }

    fn body(&mut self, body: &[Vec<Item<'a>>], section: &'a str, depth: usize) -> Spelt {
        let mut sayings = Vec::new();
        for sequence in body {
            sayings.extend(self.sequence(sequence, section, depth + 1)?);
        }
        Ok(sayings)
    }

    pub fn sequence(&mut self, sequence: &[Item<'a>], section: &'a str, depth: usize) -> Spelt {
        if depth > MAX_DEPTH {
            return Err("a rule or slot uses itself".into());
        }
        let mut sayings = vec![plain("")];
        for item in sequence {
            let next = self.item(item, section, depth)?;
            self.afford(sayings.len().saturating_mul(next.len()))?;
            sayings = sayings.iter().flat_map(|first| next.iter().map(|second| joined(first, second))).collect();
        }
        Ok(sayings)
    }

    fn afford(&mut self, sayings: usize) -> Result<(), String> {
        self.work = self.work.saturating_add(sayings.max(1));
        let is_affordable = sayings <= MAX_SAYINGS && self.work <= MAX_WORK;
        if is_affordable { Ok(()) } else { Err(TOO_MANY.into()) }
    }

    fn item(&mut self, item: &Item<'a>, section: &'a str, depth: usize) -> Spelt {
        let mut sayings = match &item.kind {
            Kind::Word(word) => vec![plain(word)],
            Kind::Group(body) => self.body(body, section, depth)?,
            Kind::Optional(body) => self.body(body, section, depth)?.into_iter().chain([plain("")]).collect(),
            Kind::Rule(name) => {
                let (_, rule) = self.profile.rule(section, name)?;
                self.body(&rule.body, rule.section, depth)?
            }
            Kind::Slot(name) => {
                let lines = self.profile.slots.get(name).ok_or(format!("there is no file for `${name}`"))?;
                let spelt = lines.iter().map(|line| self.body(&line.body, section, depth));
                spelt.collect::<Result<Vec<_>, _>>()?.concat()
            }
            &Kind::Range(from, to, step) => {
                self.afford((to.abs_diff(from) / step.unsigned_abs()) as usize)?;
                let number = |number: i64| Saying { words: number.to_string(), value: Value::Number(number as f64) };
                (from..=to).step_by(step as usize).map(number).collect()
            }
        };
        self.apply(&item.output, &mut sayings);
        if let Some((name, output)) = &item.tag {
            self.losses.push(format!("`{{{name}}}` is inside another tag, so it fills no slot of its own"));
            self.apply(output, &mut sayings);
        }
        Ok(sayings)
    }

    pub fn apply(&mut self, output: &Output, sayings: &mut [Saying]) {
        if let Some(substitution) = output.substitution {
            sayings.iter_mut().for_each(|saying| saying.value = substitution.into());
        }
        for &converter in &output.converters {
            let convert: fn(String) -> Value = match converter {
                "int" | "float" => {
                    |text| serde_json::from_str::<f64>(&text).map_or(text.as_str().into(), Value::Number)
                }
                "bool" => |text| Value::Bool(!matches!(&*text.to_lowercase(), "" | "0" | "false")),
                "lower" => |text| text.to_lowercase().as_str().into(),
                "upper" => |text| text.to_uppercase().as_str().into(),
                _ => {
                    self.losses.push(format!("the converter `!{converter}` is left out"));
                    continue;
                }
            };
            sayings.iter_mut().for_each(|saying| saying.value = convert(saying.value.to_string()));
        }
    }
}

fn plain(words: &str) -> Saying {
    Saying { words: words.into(), value: words.into() }
}

fn joined(first: &Saying, second: &Saying) -> Saying {
    let value = match (&first.value, &second.value) {
        (nothing, value) | (value, nothing) if nothing.as_text() == Some("") => value.clone(),
        (first, second) => format!("{first} {second}").as_str().into(),
    };
    Saying { words: format!("{} {}", first.words, second.words).trim().into(), value }
}
