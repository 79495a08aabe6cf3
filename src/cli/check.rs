//! `sayso check`

use std::collections::HashSet;

use serde::Serialize;

use super::output::{print, write_json};
use super::{Outcome, report};
use crate::diagnostic::{Diagnostic, Origin, Severity};
use crate::dialog;
use crate::explain::lints;
use crate::project::{Loaded, Project};

#[derive(clap::Args)]
pub struct Args {
    /// Write each error and warning as a line of JSON
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Row<'a> {
    #[serde(flatten)]
    origin: &'a Origin,
    width: u32,
    severity: Severity,
    message: &'a str,
    help: Option<&'a str>,
}

impl Args {
    pub fn run(self, mut project: Project) -> Outcome {
        let Loaded { engine, mut diagnostics, .. } = project.load();
        // What an error leaves out would make the rest of its file look unused.
        let broken: HashSet<_> =
            diagnostics.iter().filter(|problem| problem.is_error()).map(|error| &error.origin.file).collect();
        let warnings: Vec<_> = lints(&engine)
            .into_iter()
            .chain(dialog::check(&engine))
            .filter(|lint| !broken.contains(&lint.origin.file))
            .collect();
        diagnostics.extend(warnings.into_iter().chain(project.cases().1));
        diagnostics.sort();
        let mut out = Vec::new();
        if self.json {
            for &Diagnostic { ref origin, severity, ref message, width, ref help } in &diagnostics {
                write_json(&mut out, &Row { origin, width, severity, message, help: help.as_deref() });
            }
        } else {
            out = report::with_lines(&project, diagnostics.iter(), &std::io::stdout()).into_bytes();
        }
        print(&out)?;
        let errors = diagnostics.iter().filter(|problem| problem.is_error()).count();
        let count = |count: usize, noun: &str| format!("{count} {noun}{}", if count == 1 { "" } else { "s" });
        report::note(&format!("{}, {}", count(errors, "error"), count(diagnostics.len() - errors, "warning")));
        Ok(errors == 0)
    }
}
