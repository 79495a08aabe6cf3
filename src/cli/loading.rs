//! Getting the engine that a command answers with.

use super::report;
use crate::engine::Engine;
use crate::project::Project;

#[derive(clap::Args)]
pub struct Mode {
    /// Use only the single machine: no training, guesses or corrected names
    #[arg(long)]
    pub exact: bool,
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
