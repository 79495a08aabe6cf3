//! The sentence that the panes show, and all that is known about it.

use std::time::{Duration, Instant};

use crate::Name;
use crate::diagnostic::Origin;
use crate::dialog::{State, Status, Turn};
use crate::engine::{Engine, Scratch};
use crate::eval::summary;
use crate::explain::{NearMiss, why_not};
use crate::frame::{Hypothesis, Parse};
use crate::resolve::Request;

#[derive(Default)]
pub struct Current {
    pub parse: Parse,
    pub took: Duration,
    /// Why no pattern matched, or why none of `asked_about` did.
    pub misses: Vec<NearMiss>,
    pub asked_about: Option<Name>,
    pub selected: usize,
    /// What the dialog makes of words that mean nothing alone, such as the answer to its question.
    pub in_dialog: Option<String>,
}

impl Current {
    pub fn new(
        engine: &Engine,
        text: &str,
        asked_about: Option<Name>,
        request: &Request,
        scratch: &mut Scratch,
    ) -> Self {
        if text.trim().is_empty() {
            return Self::default();
        }
        let request = Request { explain: true, ..request.clone() };
        let started = Instant::now();
        let parse = engine.parse(text, &request, scratch);
        let took = started.elapsed();
        let wants_misses = parse.intent.is_none() || parse.is_guess() || asked_about.is_some();
        let misses = if wants_misses { why_not(engine, text, asked_about.as_deref(), &request) } else { Vec::new() };
        let mut current = Self { parse, took, misses, asked_about, selected: 0, in_dialog: None };
        current.selected = current.winner().unwrap_or(0);
        current
    }

    /// Notes the dialog's answer to the sentence, and the state that it leads to.
    pub fn hear(&mut self, turn: &Turn, before: &State, after: &State) {
        let is_heard =
            turn.status == Status::Done || (turn.status.awaits_answer() && after.to_string() != before.to_string());
        self.in_dialog = (is_heard && self.parse.intent.is_none()).then(|| match &turn.frames[..] {
            [] => after.to_string(),
            frames => frames.iter().map(summary).collect::<Vec<_>>().join(", then "),
        });
    }

    /// Whether to explain a failure first, and not a reading.
    pub fn shows_misses(&self) -> bool {
        self.asked_about.is_some() || (self.winner().is_none() && self.selected == 0 && self.in_dialog.is_none())
    }

    pub fn text(&self) -> &str {
        &self.parse.text
    }

    pub fn readings(&self) -> &[Hypothesis] {
        self.parse.hypotheses.as_deref().unwrap_or_default()
    }

    pub fn reading(&self) -> Option<&Hypothesis> {
        self.readings().get(self.selected)
    }

    /// The reading that is the answer.
    pub fn winner(&self) -> Option<usize> {
        let intent = self.parse.intent.as_ref()?;
        self.readings().iter().position(|reading| reading.refused.is_none() && reading.intent == *intent)
    }

    pub fn select(&mut self, reading: usize) {
        self.selected = reading.min(self.readings().len().saturating_sub(1));
    }

    /// Where an author would go to change the selected reading: its pattern, the nearest pattern, or its intent.
    pub fn place(&self, engine: &Engine) -> Option<Origin> {
        let nearest = |intent: Option<&Name>| {
            let of_intent = |miss: &&NearMiss| intent.is_none_or(|intent| miss.intent == *intent);
            self.misses.iter().filter(of_intent).find_map(|miss| miss.pattern.clone())
        };
        self.shows_misses().then(|| nearest(None)).flatten().or_else(|| {
            let (reading, schema) = (self.reading()?, engine.schema());
            let intent = || schema.intent_named(Some(&reading.domain), &reading.intent);
            let pattern = reading.pattern.clone().or_else(|| nearest(Some(&reading.intent)));
            pattern.or_else(|| Some(schema[intent()?].origin.clone()))
        })
    }
}
