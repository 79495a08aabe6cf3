//! `sayso gazetteer`

use std::path::PathBuf;

use super::output::{print, write_json};
use super::{Outcome, loading, report};
use crate::formats::labelled;
use crate::project::{Project, read_text};
use crate::train::{Selection, Usage, select_gazetteer};

#[derive(clap::Args)]
pub struct Args {
    /// One JSON object a line, with text, user, friction and engaged
    log: PathBuf,
    /// The most bytes to write
    #[arg(long, default_value_t = 1_000_000, value_name = "BYTES")]
    budget: usize,
    /// Take only sentences that more users than this said
    #[arg(long, default_value_t = 10, value_name = "N")]
    users: usize,
    /// How many standard deviations from the mean a sentence's friction must be
    #[arg(long, default_value_t = 0.25, value_name = "X")]
    friction: f64,
    /// The same for its engagement
    #[arg(long, default_value_t = 0.25, value_name = "X")]
    engagement: f64,
}

impl Args {
    pub fn run(self, mut project: Project) -> Outcome {
        let (log, errors) =
            labelled::read_lines(&self.log.display().to_string(), &read_text(&self.log)?, |usage: Usage, _| Ok(usage));
        let (engine, is_sound) = loading::engine(&mut project, false);
        let (mut out, mut sentences) = (Vec::new(), 0);
        for entries in select_gazetteer(
            &engine,
            &log,
            Selection { users: self.users, deviations: (self.friction, self.engagement) },
        ) {
            let before = out.len();
            entries.iter().for_each(|entry| write_json(&mut out, entry));
            if out.len() > self.budget {
                out.truncate(before);
                break;
            }
            sentences += 1;
        }
        print(&out)?;
        report::note(&format!("kept {sentences} sentences in {} bytes", out.len()));
        Ok(report::tell_of_others(&errors) && is_sound)
    }
}
