//! `sayso why`

use std::ops::Range;

use unicode_width::UnicodeWidthStr;

use super::loading::{self, Mode};
use super::output::{print, write_json, write_text};
use super::{Failure, Outcome};
use crate::diagnostic::{Origin, closest};
use crate::engine::Scratch;
use crate::eval::summary;
use crate::explain::{NearMiss, Verdict, why};
use crate::frame::{Hypothesis, Parse, Why};
use crate::project::Project;
use crate::resolve::Request;
use crate::schema::Schema;
use crate::text::printable;
use crate::wire::check_length;

/// Amounts that would print as zero.
const NEGLIGIBLE: f32 = 0.005;

#[derive(clap::Args)]
pub struct Args {
    /// The sentence
    text: String,
    /// Say why this intent did not win
    #[arg(long, value_name = "INTENT")]
    not: Option<String>,
    #[command(flatten)]
    mode: Mode,
    /// Write the explanation as one line of JSON
    #[arg(long)]
    json: bool,
}

struct Page<'a> {
    schema: &'a Schema,
    out: Vec<u8>,
}

impl Args {
    pub fn run(self, mut project: Project, request: Request) -> Outcome {
        check_length(&self.text).map_err(Failure::Usage)?;
        let (engine, is_sound) = loading::engine(&mut project, self.mode.exact);
        let (schema, not) = (engine.schema(), self.not.as_deref());
        if let Some(name) = not.filter(|name| schema.intent_named(None, name).is_none()) {
            let meant = closest(name, schema.top_level().map(|intent| schema[intent].name.as_str()));
            let hint = meant.map(|meant| format!("; did you mean `{meant}`?")).unwrap_or_default();
            return Err(Failure::Usage(format!("there is no intent `{name}`{hint}")));
        }
        let verdict =
            why(&engine, &self.text, not, &Request { exact: self.mode.exact, ..request }, &mut Scratch::default());
        let mut page = Page { schema, out: Vec::new() };
        if self.json {
            write_json(&mut page.out, &verdict);
        } else {
            page.verdict(&verdict, not);
        }
        print(&page.out)?;
        Ok(is_sound)
    }
}

impl Page<'_> {
    fn line(&mut self, line: impl AsRef<str>) {
        write_text(&mut self.out, line.as_ref());
    }

    fn heading(&mut self, heading: impl AsRef<str>) {
        self.line("");
        self.line(heading);
    }

    fn verdict(&mut self, Verdict { result, winner, rival, differences, near_misses }: &Verdict, not: Option<&str>) {
        let guess = if result.is_guess() { ", a guess" } else { "" };
        self.line(format!("{}  (confidence {:.2}{guess})", summary(result), result.confidence));
        if !result.then.is_empty() {
            self.line("  This explains the first command. Ask about each of the others alone.");
        }
        winner.iter().for_each(|winner| self.reading(winner));
        if !near_misses.is_empty() {
            self.heading(
                not.map_or("Why no pattern matches".into(), |intent| format!("Why no pattern of {intent} matches")),
            );
            self.near_misses(&result.text, near_misses);
        }
        match (winner, rival) {
            (Some(_), Some(rival)) => {
                self.heading(format!("Why not {}", frame(rival)));
                self.reading(rival);
                let lead: f32 = differences.iter().map(|difference| difference.amount).sum();
                self.heading(format!("The winner leads by {lead:.2} (+ speaks for it, - for the other)"));
                self.amounts(differences, 0);
            }
            (None, Some(best)) => {
                self.heading(format!("The best guess was {}", frame(best)));
                self.reading(best);
                if best.refused.is_none() {
                    self.line("  refused: the sentence is more likely about something else");
                }
            }
            (Some(_), None) if not.is_none() => self.heading("There is no other reading."),
            (None, None) if near_misses.is_empty() => self.heading("No pattern comes near, and there is no guess."),
            (_, None) => {
                not.iter().for_each(|intent| self.heading(format!("No other reading has the intent {intent}.")))
            }
        }
        if let Some(winner) = winner {
            self.heading(format!("The winner's score of {:.2}", winner.score));
            self.amounts(&winner.why.parts, 0);
        }
    }

    fn reading(&mut self, reading: &Hypothesis) {
        reading.pattern.iter().for_each(|origin| self.pattern(origin, "  "));
        reading.notes.iter().for_each(|note| self.line(format!("  {note}")));
        let (score, calibrated) = (reading.score, reading.calibrated);
        let sources = reading.sources.names().collect::<Vec<_>>().join(", ");
        let calibration = match calibrated - score {
            moved if moved.abs() < NEGLIGIBLE => String::new(),
            moved => format!(", which calibration for `{}` moves by {moved:+.2} to {calibrated:.2}", reading.domain),
        };
        self.line(format!("  proposed by {sources}; score {score:.2}{calibration}"));
        reading.refused.iter().for_each(|reason| self.line(format!("  refused: {reason}")));
    }

    fn pattern(&mut self, origin: &Origin, indent: &str) {
        let pattern = self.schema.patterns.iter().find(|pattern| pattern.template.origin == *origin);
        self.line(format!("{indent}{origin}: {}", pattern.map_or("", |pattern| &pattern.template.text)));
    }

    fn near_misses(&mut self, text: &str, misses: &[NearMiss]) {
        let mut marked = None;
        for miss in misses {
            if let Some(at) = miss.at.as_ref().filter(|&at| marked.replace(at) != Some(at)) {
                self.line(format!("  {text}"));
                self.line(format!("  {}", carets(text, at)));
            }
            self.line(format!("  {}: {}", miss.intent, miss.reason));
            miss.pattern.iter().for_each(|origin| self.pattern(origin, "    "));
            miss.would_match.iter().for_each(|sentence| self.line(format!("    it would match \"{sentence}\"")));
        }
    }

    fn amounts(&mut self, parts: &[Why], depth: usize) {
        let mut parts: Vec<_> = parts.iter().filter(|part| part.amount.abs() >= NEGLIGIBLE).collect();
        parts.sort_by(|a, b| b.amount.abs().total_cmp(&a.amount.abs()));
        for part in parts {
            self.line(format!("{}{:+7.2}  {}", "    ".repeat(depth), part.amount, part.label));
            self.amounts(&part.parts, depth + 1);
        }
    }
}

fn frame(reading: &Hypothesis) -> String {
    summary(&Parse { intent: Some(reading.intent.clone()), slots: reading.slots.clone(), ..Parse::default() })
}

/// A line that marks some code points of the line above it.
fn carets(text: &str, at: &Range<usize>) -> String {
    let width = |end: usize| printable(&text.chars().take(end).collect::<String>()).width();
    " ".repeat(width(at.start)) + &"^".repeat(width(at.end).saturating_sub(width(at.start)).max(1))
}
