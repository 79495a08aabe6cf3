//! `sayso test`

use std::io::Write;

use super::lines::write_text;
use super::{Outcome, parse, report};
use crate::eval::run_cases;
use crate::project::Project;
use crate::resolve::Request;

#[derive(clap::Args)]
pub struct Args {
    /// Use only the single machine: no training, guesses or corrected names
    #[arg(long)]
    exact: bool,
}

impl Args {
    pub fn run(self, mut project: Project, request: Request) -> Outcome {
        let (engine, is_sound) = parse::engine(&mut project, self.exact);
        let (cases, errors) = project.cases();
        let is_sound = report::tell(&project, &errors, false) && is_sound;
        let results = run_cases(&engine, &cases, &Request { exact: self.exact, ..request });
        let mut out = Vec::new();
        for (case, result) in cases.iter().zip(&results).filter(|(_, result)| !result.passed) {
            write_text(&mut out, &format!("{}: {}", case.origin, case.text));
            write_text(&mut out, &format!("  expected  {}", result.expected));
            write_text(&mut out, &format!("  actual    {}", result.actual));
        }
        let passed = results.iter().filter(|result| result.passed).count();
        write_text(&mut out, &format!("{passed} passed, {} failed", cases.len() - passed));
        std::io::stdout().write_all(&out)?;
        Ok(is_sound && passed == cases.len())
    }
}
