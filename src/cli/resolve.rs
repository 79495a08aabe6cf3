//! `sayso resolve`

use super::lines::Lines;
use super::output::{write_json, write_text};
use super::{Failure, Outcome, loading};
use crate::catalog::Hit;
use crate::project::Project;
use crate::wire::{Utterance, check_length};

#[derive(clap::Args)]
pub struct Args {
    /// The catalog's file name, without its extension
    catalog: String,
    #[command(flatten)]
    lines: Lines,
    /// The most hits for one name
    #[arg(long, default_value_t = 10, value_name = "N")]
    limit: usize,
}

#[derive(serde::Serialize)]
struct Resolved<'a> {
    text: &'a str,
    hits: &'a [Hit],
}

impl Args {
    pub fn run(self, mut project: Project) -> Outcome {
        let (engine, is_sound) = loading::engine(&mut project, true);
        let catalog = engine.catalog(&self.catalog).ok_or_else(|| {
            let names: Vec<&str> = engine.catalogs().iter().map(|catalog| catalog.name().as_str()).collect();
            let known = if names.is_empty() { "none".into() } else { names.join(", ") };
            Failure::Usage(format!("there is no catalog `{}`; the project has {known}", self.catalog))
        })?;
        let answer = |Utterance { text, .. }: Utterance, out: &mut Vec<u8>| {
            check_length(&text)?;
            let hits = catalog.resolve(&text, engine.locale(), self.limit);
            if self.lines.json {
                write_json(out, &Resolved { text: &text, hits: &hits });
            } else {
                write_text(out, &format!("{text}{}", if hits.is_empty() { ": no hit" } else { "" }));
                hits.iter()
                    .for_each(|hit| write_text(out, &format!("  {:.2}  {}  ({})", hit.similarity, hit.name, hit.id)));
            }
            Ok(())
        };
        Ok(self.lines.answer(|| answer)? && is_sound)
    }
}
