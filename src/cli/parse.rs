//! `sayso parse`

use super::lines::{Lines, write_json, write_text};
use super::{Outcome, report};
use crate::engine::{Engine, Scratch};
use crate::eval::summary;
use crate::frame::Parse;
use crate::project::Project;
use crate::resolve::Request;
use crate::wire::Utterance;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    lines: Lines,
    /// Use only the single machine: no training, guesses or corrected names
    #[arg(long)]
    exact: bool,
    /// Never refuse a sentence
    #[arg(long)]
    always_answer: bool,
    /// Add every hypothesis, with the parts of its score
    #[arg(long)]
    explain: bool,
}

/// The project's engine, with its errors told, and whether it had none. An `exact` one is not trained.
pub fn engine(project: &mut Project, exact: bool) -> (Engine, bool) {
    let (engine, diagnostics) = if exact {
        let loaded = project.load();
        (loaded.engine, loaded.diagnostics)
    } else {
        project.engine()
    };
    (engine, report::tell(project, &diagnostics, false))
}

impl Args {
    pub fn run(self, mut project: Project, request: Request) -> Outcome {
        let (engine, is_sound) = engine(&mut project, self.exact);
        drop(project);
        let defaults =
            Request { exact: self.exact, always_answer: self.always_answer, explain: self.explain, ..request };
        let (engine, defaults, json) = (&engine, &defaults, self.lines.json);
        let worker = || {
            let (mut scratch, mut request) = (Scratch::default(), defaults.clone());
            move |mut utterance: Utterance, out: &mut Vec<u8>| {
                utterance.prepare(&mut request, defaults, engine)?;
                let parse = engine.parse(&utterance.text, &request, &mut scratch);
                if json {
                    write_json(out, &parse)
                } else {
                    describe(&parse, out)
                }
                Ok(())
            }
        };
        Ok(self.lines.answer(worker)? && is_sound)
    }
}

fn describe(parse: &Parse, out: &mut Vec<u8>) {
    let guess = if parse.is_guess() { ", a guess" } else { "" };
    write_text(out, &format!("{}  ({:.2}{guess})", summary(parse), parse.confidence));
    for (rank, hypothesis) in (1..).zip(parse.hypotheses.iter().flatten()) {
        let frame = summary(&Parse {
            intent: Some(hypothesis.intent.clone()),
            slots: hypothesis.slots.clone(),
            ..Parse::default()
        });
        let sources = hypothesis.sources.names().collect::<Vec<_>>().join("+");
        let refusal = hypothesis.refused.as_ref().map(|reason| format!("; refused: {reason}")).unwrap_or_default();
        write_text(out, &format!("{rank:4}. {:6.2}  {frame}  ({sources}{refusal})", hypothesis.calibrated));
    }
}
