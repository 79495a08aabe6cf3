//! `sayso build`

use std::path::PathBuf;
use std::time::Instant;

use super::{Outcome, report};
use crate::diagnostic::{Diagnostic, Origin};
use crate::project::{Project, replace_file};

#[derive(clap::Args)]
pub struct Args {
    /// Also write the whole engine to one file, for the library to load
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
}

impl Args {
    pub fn run(self, mut project: Project) -> Outcome {
        let started = Instant::now();
        let (engine, mut diagnostics) = project.engine();
        diagnostics.extend(project.store_failure.get().cloned());
        let is_sound = report::tell(&project, &diagnostics, true);
        match &self.out {
            Some(_) if !is_sound => report::note("no bundle was written, because of these errors"),
            Some(out) => replace_file(out, engine.to_bundle()?).map_err(|error| {
                Diagnostic::error(Origin::file(out.display().to_string()), format!("cannot write it: {error}"))
            })?,
            None => {}
        }
        let (schema, names) = (engine.schema(), engine.catalogs().iter().map(|catalog| catalog.len()).sum::<usize>());
        let (intents, patterns, seconds) =
            (schema.top_level().count(), schema.patterns.len(), started.elapsed().as_secs_f32());
        report::note(&format!("built {intents} intents, {patterns} patterns and {names} names in {seconds:.2} s"));
        Ok(is_sound)
    }
}
