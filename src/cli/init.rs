//! `sayso init`

use std::path::PathBuf;

use super::options::ProjectOptions;
use super::{Outcome, report};
use crate::diagnostic::{Diagnostic, Origin};
use crate::project::{Project, replace_file};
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
        let error = |path: &PathBuf, cause: String| Diagnostic::error(Origin::file(path.display().to_string()), cause);
        if let Some((path, _)) = files.iter().find(|(path, _)| path.symlink_metadata().is_ok()) {
            return Err(error(path, "this file exists already, so nothing was written".into()).into());
        }
        for (path, text) in &files {
            replace_file(path, text).map_err(|cause| error(path, format!("cannot write it: {cause}")))?;
            report::note(&format!("wrote {}", printable(&path.display().to_string())));
        }
        Ok(true)
    }
}
