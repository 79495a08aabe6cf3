//! One answer for each argument or line of input, in order, on any number of threads.

use std::io::{self, IsTerminal, Read, Write};
use std::num::NonZeroUsize;

use super::{Outcome, report};
use crate::formats::labelled::json_cause;
use crate::text::printable;
use crate::wire::Utterance;

const BATCH: usize = 128 << 10;
/// A longer line is an error, and is not kept in memory.
const LONGEST_LINE: usize = 4 << 20;
/// Fewer lines than this are not worth another thread.
const LINES_A_THREAD: usize = 64;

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
        let threads = self
            .threads
            .or_else(|| std::thread::available_parallelism().ok())
            .map_or(1, |threads| threads.get().min(256));
        self.answer_with((0..threads).map(|_| worker()).collect())
    }

    /// With one worker, the lines are answered one after another.
    pub fn answer_with<A: Answer>(&self, mut workers: Vec<A>) -> Outcome {
        if !self.texts.is_empty() {
            return self.batch(&self.texts.iter().map(|text| text.as_bytes()).collect::<Vec<_>>(), 0, &mut workers);
        }
        let stdin = io::stdin();
        // The decoder reads ahead for a byte order mark, which would make a typist wait.
        let mut input: Box<dyn Read> = match stdin.is_terminal() {
            true => Box::new(stdin.lock()),
            false => Box::new(
                encoding_rs_io::DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(stdin.lock()),
            ),
        };
        let (mut chunk, mut pending, mut done, mut is_fine) = (vec![0; BATCH], Vec::new(), 0, true);
        loop {
            let count = input.read(&mut chunk)?;
            let whole = if count == 0 {
                Some(pending.len())
            } else {
                chunk[..count].iter().rposition(|&byte| byte == b'\n').map(|at| pending.len() + at + 1)
            };
            pending.extend(&chunk[..count]);
            let Some(whole) = whole else {
                pending.truncate(LONGEST_LINE + 1);
                continue;
            };
            let lines: Vec<&[u8]> = pending[..whole]
                .split_inclusive(|&byte| byte == b'\n')
                .map(|line| line.strip_suffix(b"\n").unwrap_or(line))
                .collect();
            is_fine &= self.batch(&lines, done, &mut workers)?;
            done += lines.len();
            pending.drain(..whole);
            if count == 0 {
                return Ok(is_fine);
            }
        }
    }

    fn batch<A: Answer>(&self, lines: &[&[u8]], before: usize, workers: &mut [A]) -> Outcome {
        let share = lines.len().div_ceil(workers.len()).max(LINES_A_THREAD);
        let work = |(index, (lines, worker)): (usize, (&[&[u8]], &mut A))| {
            let (mut out, mut is_fine) = (Vec::with_capacity(256 * lines.len()), true);
            for (number, line) in (before + index * share + 1..).zip(lines) {
                let Err(cause) = self.read(line).and_then(|utterance| worker(utterance, &mut out)) else { continue };
                is_fine = false;
                report::note(&format!("error: line {number}: {}", printable(&cause)));
                if self.json {
                    write_json(&mut out, &serde_json::json!({ "error": format!("line {number}: {cause}") }));
                }
            }
            (out, is_fine)
        };
        let answers = std::thread::scope(|scope| {
            let mut jobs = lines.chunks(share).zip(workers).enumerate();
            let (own, others) = (jobs.next(), jobs.map(|job| scope.spawn(move || work(job))).collect::<Vec<_>>());
            let others =
                others.into_iter().map(|thread| thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
            own.map(work).into_iter().chain(others).collect::<Vec<_>>()
        });
        let mut out = io::stdout().lock();
        answers.iter().try_for_each(|(bytes, _)| out.write_all(bytes))?;
        out.flush()?;
        Ok(answers.iter().all(|(_, is_fine)| *is_fine))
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

/// One line of JSON, in which no control character is left as it is.
pub fn write_json(out: &mut Vec<u8>, value: &impl serde::Serialize) {
    let start = out.len();
    serde_json::to_writer(&mut *out, value).expect("results have only text keys");
    // JSON allows DEL and the C1 controls unescaped, but terminals act on them.
    if out[start..].iter().fold(false, |found, &byte| found | (byte == 0x7f) | (byte == 0xc2)) {
        let line = out.split_off(start);
        for letter in String::from_utf8_lossy(&line).chars() {
            out.extend(
                if letter.is_control() { format!("\\u{:04x}", letter as u32) } else { letter.to_string() }.bytes(),
            );
        }
    }
    out.push(b'\n');
}

/// One line of text for people.
pub fn write_text(out: &mut Vec<u8>, line: &str) {
    out.extend(printable(line).bytes().chain([b'\n']));
}
