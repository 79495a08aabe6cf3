//! `sayso chat`

use super::Outcome;
use super::lines::Lines;
use super::loading::{self, Mode};
use super::output::{write_json, write_text};
use crate::dialog::{self, State, Turn};
use crate::engine::Scratch;
use crate::eval::summary;
use crate::project::Project;
use crate::resolve::Request;
use crate::wire::Utterance;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    lines: Lines,
    #[command(flatten)]
    mode: Mode,
    /// Also show the frames, and what the context contributed
    #[arg(long)]
    explain: bool,
}

impl Args {
    /// Unless the time is fixed, each line is read at the time that it arrives.
    pub fn run(self, mut project: Project, request: Request, is_time_fixed: bool) -> Outcome {
        let (engine, is_sound) = loading::engine(&mut project, self.mode.exact);
        let mut defaults = Request { exact: self.mode.exact, ..request };
        let (mut state, mut scratch, mut request) = (State::default(), Scratch::default(), defaults.clone());
        let answer = |mut utterance: Utterance, out: &mut Vec<u8>| {
            if !is_time_fixed {
                defaults.now = jiff::ZonedDateTime::now();
            }
            utterance.prepare(&mut request, &defaults, &engine)?;
            let turn = dialog::turn(&engine, &mut state, &utterance.text, &request, &mut scratch);
            if self.lines.json {
                write_json(out, &turn)
            } else {
                self.describe(&turn, out)
            }
            Ok(())
        };
        Ok(self.lines.answer_with([answer])? && is_sound)
    }

    fn describe(&self, turn: &Turn, out: &mut Vec<u8>) {
        write_text(out, &turn.reply);
        if self.explain {
            turn.frames.iter().for_each(|frame| write_text(out, &format!("  = {}", summary(frame))));
            turn.notes.iter().for_each(|note| write_text(out, &format!("  · {note}")));
        }
    }
}
