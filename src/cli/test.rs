//! `sayso test`

use std::io::{self, Write};
use std::sync::mpsc;

use super::lines::write_text;
use super::{Failure, Outcome, parse, report};
use crate::engine::Engine;
use crate::eval::{Case, run_cases};
use crate::explain::Coverage;
use crate::project::{Live, Project};
use crate::resolve::Request;

/// More patterns than this are listed only when asked for.
const SHORT_LIST: usize = 10;

#[derive(clap::Args)]
pub struct Args {
    /// Use only the single machine: no training, guesses or corrected names
    #[arg(long)]
    exact: bool,
    /// List the patterns that no case covers, however many they are
    #[arg(long)]
    uncovered: bool,
    /// Run the cases again whenever a file of the project changes
    #[arg(long)]
    watch: bool,
}

impl Args {
    pub fn run(self, mut project: Project, request: Request) -> Outcome {
        let request = Request { exact: self.exact, ..request };
        if self.watch {
            return self.watch(project, &request);
        }
        let (engine, is_sound) = parse::engine(&mut project, self.exact);
        let (cases, errors) = project.cases();
        let is_sound = report::tell(&project, &errors, false) && is_sound;
        Ok(self.test(&engine, &cases, &request)? && is_sound)
    }

    /// Runs until it is interrupted.
    fn watch(&self, project: Project, request: &Request) -> Outcome {
        if project.root().is_none() {
            return Err(Failure::Usage("the demo is built in and never changes; name a project with -p".into()));
        }
        let (changed, changes) = mpsc::channel();
        let live = Live::start(project.clone(), move || changed.send(()).unwrap_or(()));
        let mut seen = None;
        loop {
            let snapshot = live.snapshot();
            let is_ready = self.exact || !snapshot.training;
            if is_ready && seen.replace(snapshot.generation) != Some(snapshot.generation) {
                report::tell(&project, &snapshot.diagnostics, false);
                self.test(&snapshot.engine, &snapshot.cases, request)?;
                report::note("watching for changes; Ctrl-C stops\n");
            }
            if changes.recv().is_err() {
                return Ok(true);
            }
        }
    }

    /// Whether all cases pass.
    fn test(&self, engine: &Engine, cases: &[Case], request: &Request) -> io::Result<bool> {
        let (results, mut out) = (run_cases(engine, cases, request), Vec::new());
        self.write_coverage(engine, cases, request, &mut out);
        for (case, result) in cases.iter().zip(&results).filter(|(_, result)| !result.passed) {
            write_text(&mut out, &format!("{}: {}", case.origin, case.text));
            write_text(&mut out, &format!("  expected  {}", result.expected));
            write_text(&mut out, &format!("  actual    {}", result.actual));
        }
        let passed = results.iter().filter(|result| result.passed).count();
        write_text(&mut out, &format!("{passed} passed, {} failed", cases.len() - passed));
        io::stdout().write_all(&out)?;
        Ok(passed == cases.len())
    }

    fn write_coverage(&self, engine: &Engine, cases: &[Case], request: &Request, out: &mut Vec<u8>) {
        let mut coverage = Coverage::new(engine);
        for (case, intent) in cases.iter().filter_map(|case| Some((case, case.intent.as_ref()?))) {
            let mut request = request.clone();
            request.context.extend(case.context.clone());
            coverage.add(&case.text, intent, &request);
        }
        let uncovered = coverage.uncovered();
        if uncovered.is_empty() {
            return;
        }
        let count =
            format!("no case covers {} of the {} patterns", uncovered.len(), uncovered.len() + coverage.covered());
        if !self.uncovered && uncovered.len() > SHORT_LIST {
            return write_text(out, &format!("{count}; --uncovered lists them"));
        }
        write_text(out, &format!("{count}:"));
        for pattern in uncovered {
            write_text(out, &format!("  {}: {}", pattern.template.origin, pattern.template.text));
        }
    }
}
