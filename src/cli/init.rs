//! `sayso init`

use std::path::PathBuf;

use super::options::ProjectOptions;
use super::{Outcome, report};
use crate::diagnostic::Diagnostic;
use crate::project::{Project, create_files};
use crate::text::printable;

const STARTER: [(&str, &str); 3] = [
    ("grammars/cafe.ron", include_str!("starter/cafe.ron")),
    ("grammars/cafe.cases.jsonl", include_str!("starter/cafe.cases.jsonl")),
    ("catalogs/drink.tsv", include_str!("starter/drink.tsv")),
];

#[derive(clap::Args)]
pub struct Args {
    /// Where to start it [default: the project's folder, or the current one]
    #[arg(value_name = "DIR")]
    folder: Option<PathBuf>,
    /// Copy the demo instead of a small starter
    #[arg(long)]
    demo: bool,
}

impl Args {
    pub fn run(self, options: &ProjectOptions) -> Outcome {
        let (folder, demo) = (self.folder.or(options.project.clone()).unwrap_or_default(), Project::demo());
        let files: Vec<(PathBuf, String)> = match self.demo {
            true => demo
                .files()
                .iter()
                .map(|file| Ok((folder.join(file.as_str()), demo.read(file)?)))
                .collect::<Result<_, Diagnostic>>()?,
            false => STARTER.iter().map(|(file, text)| (folder.join(file), text.to_string())).collect(),
        };
        create_files(&files).map_err(|failure| report::not_created(failure, "start the project in another folder"))?;
        for (path, _) in &files {
            report::note(&format!("wrote {}", printable(&path.display().to_string())));
        }
        Ok(true)
    }
}
