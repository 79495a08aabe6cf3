//! `sayso generate`

use std::io::{BufWriter, Write};

use super::output::end_json_line;
use super::{Failure, Outcome, loading, report};
use crate::formats::labelled;
use crate::project::Project;
use crate::schema::IntentId;
use crate::train::Sampler;

#[derive(clap::Args)]
pub struct Args {
    /// How many sentences
    #[arg(short = 'n', long, default_value_t = 20, value_name = "N")]
    count: usize,
    /// Sample only this intent
    #[arg(long)]
    intent: Option<String>,
    /// The same seed gives the same sentences
    #[arg(long, default_value_t = 0)]
    seed: u64,
}

impl Args {
    pub fn run(self, mut project: Project) -> Outcome {
        let (engine, is_sound) = loading::engine(&mut project, true);
        let (schema, sampler, mut rng) = (engine.schema(), Sampler::new(&engine), fastrand::Rng::with_seed(self.seed));
        let mut intents: Vec<IntentId> = schema
            .top_level()
            .filter(|&intent| self.intent.as_ref().is_none_or(|name| schema[intent].name == name))
            .collect();
        if let Some(name) = self.intent.filter(|_| intents.is_empty()) {
            return Err(Failure::Usage(format!("there is no intent `{name}`")));
        }
        intents.retain(|&intent| (0..8).any(|_| sampler.sample(intent, &mut rng).is_some()));
        if intents.is_empty() {
            report::note("error: there is no pattern whose slots can be filled");
            return Ok(false);
        }
        rng.shuffle(&mut intents);
        let (mut out, mut line) = (BufWriter::with_capacity(64 << 10, std::io::stdout().lock()), Vec::new());
        for sample in intents.iter().cycle().filter_map(|&intent| sampler.sample(intent, &mut rng)).take(self.count) {
            line.extend(labelled::write(&sample).bytes());
            end_json_line(&mut line, 0);
            out.write_all(&line)?;
            line.clear();
        }
        out.flush()?;
        Ok(is_sound)
    }
}
