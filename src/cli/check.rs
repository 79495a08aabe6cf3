//! `sayso check`

use std::io::Write;

use serde::Serialize;

use super::lines::write_json;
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
        let is_broken = |file| diagnostics.iter().any(|problem| problem.is_error() && problem.origin.file == file);
        let warnings: Vec<_> = lints(&engine)
            .into_iter()
            .chain(dialog::check(&engine))
            .filter(|lint| !is_broken(lint.origin.file.clone()))
            .collect();
        diagnostics.extend(warnings.into_iter().chain(project.cases().1));
        diagnostics.sort();
        if self.json {
            let mut out = Vec::new();
            for &Diagnostic { ref origin, severity, ref message, width, ref help } in &diagnostics {
                write_json(&mut out, &Row { origin, width, severity, message, help: help.as_deref() });
            }
            std::io::stdout().write_all(&out)?;
        } else {
            report::write(&mut std::io::stdout(), &project, diagnostics.iter())?;
        }
        let errors = diagnostics.iter().filter(|problem| problem.is_error()).count();
        let count = |count: usize, noun: &str| format!("{count} {noun}{}", if count == 1 { "" } else { "s" });
        report::note(&format!("{}, {}", count(errors, "error"), count(diagnostics.len() - errors, "warning")));
        Ok(errors == 0)
    }
}
