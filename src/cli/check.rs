//! `sayso check`

use super::{Outcome, report};
use crate::project::{Loaded, Project};

#[derive(clap::Args)]
pub struct Args {}

impl Args {
    pub fn run(self, mut project: Project) -> Outcome {
        let Loaded { mut diagnostics, .. } = project.load();
        diagnostics.extend(project.cases().1);
        diagnostics.sort();
        report::write(&mut std::io::stdout(), &project, diagnostics.iter())?;
        let errors = diagnostics.iter().filter(|problem| problem.is_error()).count();
        report::note(&format!("{errors} errors, {} warnings", diagnostics.len() - errors));
        Ok(errors == 0)
    }
}
