//! `sayso test`

use std::io::{self, Write};
use std::sync::mpsc;

use rayon::prelude::*;

use super::loading::{self, Mode};
use super::output::{print, write_text};
use super::{Failure, Outcome, report};
use crate::engine::{Engine, Scratch};
use crate::eval::{Case, CaseResult};
use crate::explain::Coverage;
use crate::project::{Live, Project};
use crate::resolve::Request;

/// More patterns than this are listed only when asked for.
const SHORT_LIST: usize = 10;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    mode: Mode,
    /// List the patterns that no case covers, however many they are
    #[arg(long)]
    uncovered: bool,
    /// Run the cases again whenever a file of the project changes
    #[arg(long)]
    watch: bool,
}

impl Args {
    pub fn run(self, mut project: Project, request: Request) -> Outcome {
        let request = Request { exact: self.mode.exact, ..request };
        if self.watch {
            return self.watch(project, &request);
        }
        let (engine, is_sound) = loading::engine(&mut project, self.mode.exact);
        let (cases, errors) = project.cases();
        let is_sound = report::tell(&project, &errors, false) && is_sound;
        let (out, have_passed) = self.test(&engine, &cases, &request);
        print(&out)?;
        Ok(have_passed && is_sound)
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
            let is_ready = self.mode.exact || !snapshot.training;
            if is_ready && seen.replace(snapshot.generation) != Some(snapshot.generation) {
                report::tell(&project, &snapshot.diagnostics, false);
                io::stdout().write_all(&self.test(&snapshot.engine, &snapshot.cases, request).0)?;
                report::note("watching for changes; Ctrl-C stops\n");
            }
            if changes.recv().is_err() {
                return Ok(true);
            }
        }
    }

    /// The report, and whether all cases pass.
    fn test(&self, engine: &Engine, cases: &[Case], request: &Request) -> (Vec<u8>, bool) {
        let ((results, coverage), mut out) = (run_cases(engine, cases, request), Vec::new());
        self.write_coverage(&coverage, &mut out);
        for (case, result) in cases.iter().zip(&results).filter(|(_, result)| !result.passed) {
            write_text(&mut out, &format!("{}: {}", case.origin, case.text));
            write_text(&mut out, &format!("  expected  {}", result.expected));
            write_text(&mut out, &format!("  actual    {}", result.actual));
        }
        let passed = results.iter().filter(|result| result.passed).count();
        write_text(&mut out, &format!("{passed} passed, {} failed", cases.len() - passed));
        (out, passed == cases.len())
    }

    fn write_coverage(&self, coverage: &Coverage, out: &mut Vec<u8>) {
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

/// The results in order, and what the cases cover. Each thread takes one share, since a fresh scratch is slow.
fn run_cases<'a>(engine: &'a Engine, cases: &[Case], request: &Request) -> (Vec<CaseResult>, Coverage<'a>) {
    let run_share = |share: &[Case]| {
        let (mut scratch, mut coverage) = (Scratch::default(), Coverage::new(engine));
        let run = |case: &Case| {
            case.intent.iter().for_each(|intent| coverage.add(&case.text, intent, &case.request(request)));
            case.run(engine, request, &mut scratch)
        };
        (share.iter().map(run).collect::<Vec<_>>(), coverage)
    };
    let shares = cases.par_chunks(cases.len().div_ceil(rayon::current_num_threads()).max(1)).map(run_share);
    shares.reduce(
        || (Vec::new(), Coverage::new(engine)),
        |(mut results, mut coverage), (later, more)| {
            results.extend(later);
            coverage.merge(more);
            (results, coverage)
        },
    )
}
