//! One answer for each argument or line of input, in order, on any number of threads.

use std::num::NonZeroUsize;
use std::panic::{AssertUnwindSafe, catch_unwind};

use super::Outcome;
use super::input::{self, Batch, LINES_A_BATCH, LONGEST_LINE};
use super::output::write_json;
use super::relay::{Answers, Relay};
use crate::formats::labelled::json_cause;
use crate::text::printable;
use crate::wire::Utterance;

const MOST_THREADS: usize = 256;

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Format {
    Text,
    Jsonl,
}

#[derive(clap::Args)]
pub struct Lines {
    /// The sentences [default: each line of standard input]
    #[arg(value_name = "TEXT")]
    texts: Vec<String>,
    /// Write one JSON object for each line
    #[arg(long)]
    pub json: bool,
    /// With jsonl, each line is an object with `text` and perhaps `context`
    #[arg(long, value_enum, default_value = "text", value_name = "FORMAT")]
    input: Format,
    /// How many threads may work [default: one for each core]
    #[arg(long, value_name = "N")]
    threads: Option<NonZeroUsize>,
}

/// Appends the answer to one line, or says why there is none.
pub trait Answer: FnMut(Utterance, &mut Vec<u8>) -> Result<(), String> + Send {}

impl<F: FnMut(Utterance, &mut Vec<u8>) -> Result<(), String> + Send> Answer for F {}

impl Lines {
    /// `worker` makes what one thread answers with.
    pub fn answer<A: Answer>(&self, worker: impl Fn() -> A) -> Outcome {
        let threads = self.threads.or_else(|| std::thread::available_parallelism().ok()).map_or(1, NonZeroUsize::get);
        self.answer_with(std::iter::repeat_with(worker).take(threads.min(MOST_THREADS)))
    }

    /// With one worker, the lines are answered one after another.
    pub fn answer_with<A: Answer>(&self, workers: impl IntoIterator<Item = A>) -> Outcome {
        let workers =
            workers.into_iter().map(|mut worker| move |lines: &Batch, before| self.batch(lines, before, &mut worker));
        if self.texts.is_empty() {
            return Ok(Relay::run(input::batches(), workers)?);
        }
        let batch = |texts: &[String]| Ok(texts.iter().map(|text| text.as_bytes().to_vec()).collect());
        Ok(Relay::run(self.texts.chunks(LINES_A_BATCH).map(batch), workers)?)
    }

    fn batch(&self, lines: &Batch, before: usize, worker: &mut impl Answer) -> Answers {
        let (mut out, mut errors) = (Vec::with_capacity(256 * lines.len()), Vec::new());
        for (number, line) in (before + 1..).zip(lines) {
            // A thread that died would leave the others, and the caller, waiting for its lines.
            let answer = catch_unwind(AssertUnwindSafe(|| worker(self.read(line)?, &mut out)));
            let Err(cause) = answer.unwrap_or_else(|_| Err("it could not be answered".into())) else { continue };
            errors.push(format!("error: line {number}: {}", printable(&cause)));
            if self.json {
                write_json(&mut out, &serde_json::json!({ "error": format!("line {number}: {cause}") }));
            }
        }
        Answers { out, errors }
    }

    fn read(&self, line: &[u8]) -> Result<Utterance, String> {
        if line.len() > LONGEST_LINE {
            return Err(format!("the line is longer than {LONGEST_LINE} bytes"));
        }
        let line = str::from_utf8(line.strip_suffix(b"\r").unwrap_or(line)).map_err(|_| "the line is not UTF-8")?;
        match self.input {
            Format::Jsonl if !line.trim_start().is_empty() => {
                serde_json::from_str(line).map_err(|error| json_cause(&error))
            }
            _ => Ok(Utterance::new(line)),
        }
    }
}
