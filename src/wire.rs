//! A sentence with its options, as `--input jsonl` and the HTTP server take it.

use std::collections::{BTreeMap, BTreeSet};

use serde::Deserialize;

use crate::Name;
use crate::catalog::{Catalog, Table};
use crate::engine::{Engine, LONGEST_SENTENCE};
use crate::formats::time::read_time;
use crate::frame::Context;
use crate::resolve::Request;

/// Unknown keys are ignored.
#[derive(Clone, Debug, Default, Deserialize)]
pub struct Utterance {
    pub text: String,
    pub context: Option<Context>,
    alternatives: Option<Vec<Alternative>>,
    #[serde(rename = "enable")]
    intents: Option<BTreeSet<Name>>,
    only: Option<BTreeMap<Name, BTreeSet<Name>>>,
    /// By catalog: rows as a `.jsonl` catalog has them, or bare names.
    #[serde(rename = "add")]
    entities: Option<BTreeMap<Name, Vec<serde_json::Value>>>,
    now: Option<String>,
}

#[derive(Clone, Debug, Deserialize)]
struct Alternative {
    text: String,
    score: f32,
}

impl Utterance {
    pub fn new(text: impl Into<String>) -> Self {
        Self { text: text.into(), ..Self::default() }
    }

    /// Makes `request` the defaults together with this sentence's own options.
    pub fn prepare(&mut self, request: &mut Request, defaults: &Request, engine: &Engine) -> Result<(), String> {
        check_length(&self.text)?;
        request.clone_from(defaults);
        match self.context.take() {
            Some(context) if request.context.is_empty() => request.context = context,
            context => request.context.extend(context.into_iter().flatten()),
        }
        request
            .alternatives
            .extend(self.alternatives.take().into_iter().flatten().map(|Alternative { text, score }| (text, score)));
        request.intents = self.intents.take().or(request.intents.take());
        request.only.extend(self.only.take().into_iter().flatten());
        if let Some(now) = &self.now {
            request.now = read_time(now)?;
        }
        let entities = self.entities.take().unwrap_or_default();
        let is_known =
            |name: &&Name| engine.schema().types.iter().any(|kind| kind.name == **name && kind.kind.is_listed());
        if let Some(unknown) = entities.keys().chain(request.only.keys()).find(|name| !is_known(name)) {
            return Err(format!("there is no catalog or class `{unknown}`"));
        }
        for (name, rows) in entities {
            let line = |row: &serde_json::Value| {
                if row.is_string() { format!("{{\"name\":{row}}}\n") } else { format!("{row}\n") }
            };
            let (table, errors) = Table::read(&format!("{name}.jsonl"), &rows.iter().map(line).collect::<String>());
            match errors.first().filter(|_| !rows.is_empty()) {
                Some(error) => return Err(format!("entity {} of `{name}`: {}", error.origin.line, error.message)),
                None => request.entities.push(Catalog::new(&name, &table, engine.locale())),
            }
        }
        Ok(())
    }
}

pub(crate) fn check_length(text: &str) -> Result<(), String> {
    if text.len() > LONGEST_SENTENCE {
        return Err(format!("the sentence is longer than {LONGEST_SENTENCE} bytes"));
    }
    Ok(())
}
