//! `sayso parse`

use super::Outcome;
use super::lines::Lines;
use super::loading::{self, Mode};
use super::output::{write_json, write_text};
use crate::engine::Scratch;
use crate::eval::summary;
use crate::frame::Parse;
use crate::project::Project;
use crate::resolve::Request;
use crate::wire::Utterance;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    lines: Lines,
    #[command(flatten)]
    mode: Mode,
    /// Never refuse a sentence
    #[arg(long)]
    always_answer: bool,
    /// Add every hypothesis, with the parts of its score
    #[arg(long)]
    explain: bool,
}

impl Args {
    pub fn run(self, mut project: Project, request: Request) -> Outcome {
        let (engine, is_sound) = loading::engine(&mut project, self.mode.exact);
        drop(project);
        let defaults =
            Request { exact: self.mode.exact, always_answer: self.always_answer, explain: self.explain, ..request };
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
