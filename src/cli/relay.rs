//! Threads that each take the next batch of lines, and whose answers are written in order.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::input::{Batch, LINES_A_BATCH};
use super::report;

/// What a batch gives.
pub struct Answers {
    pub out: Vec<u8>,
    pub errors: Vec<String>,
}

pub struct Relay<I> {
    /// With the number of lines taken.
    input: Mutex<(I, usize)>,
    output: Mutex<Output>,
}

#[derive(Default)]
struct Output {
    lines_written: usize,
    /// By the number of lines before them, each with the number of its own.
    waiting: BTreeMap<usize, (usize, Answers)>,
    has_errors: bool,
    failure: Option<io::Error>,
}

impl<I: Iterator<Item = io::Result<Batch>> + Send> Relay<I> {
    /// A worker gets a batch and the number of lines before it. Tells whether no line had an error.
    pub fn run<W>(batches: I, mut workers: impl Iterator<Item = W>) -> io::Result<bool>
    where
        W: FnMut(&Batch, usize) -> Answers + Send,
    {
        let relay = Self { input: Mutex::new((batches, 0)), output: Mutex::default() };
        let Some(own) = workers.next() else { return Ok(true) };
        std::thread::scope(|scope| {
            let relay = &relay;
            // Only a full batch is worth more threads. One that the system refuses leaves more work to the others.
            relay.work(own, || {
                for worker in workers.by_ref() {
                    std::thread::Builder::new().spawn_scoped(scope, move || relay.work(worker, || {})).ok();
                }
            });
        });
        let output = relay.output.into_inner().unwrap_or_else(PoisonError::into_inner);
        output.failure.map_or(Ok(!output.has_errors), Err)
    }

    fn work(&self, mut worker: impl FnMut(&Batch, usize) -> Answers, mut on_full_batch: impl FnMut()) {
        while let Some((batch, before)) = self.take() {
            if batch.len() == LINES_A_BATCH {
                on_full_batch();
            }
            let answers = worker(&batch, before);
            let mut output = lock(&self.output);
            output.waiting.insert(before, (batch.len(), answers));
            if let Err(error) = output.write_ready() {
                output.failure.get_or_insert(error);
            }
            if output.failure.is_some() {
                return;
            }
        }
    }

    fn take(&self) -> Option<(Batch, usize)> {
        let (batches, taken) = &mut *lock(&self.input);
        let batch = batches.next()?.map_err(|error| lock(&self.output).failure = Some(error)).ok()?;
        let before = *taken;
        *taken += batch.len();
        Some((batch, before))
    }
}

impl Output {
    fn write_ready(&mut self) -> io::Result<()> {
        while let Some((lines, answers)) = self.waiting.remove(&self.lines_written) {
            answers.errors.iter().for_each(|error| report::note(error));
            self.has_errors |= !answers.errors.is_empty();
            io::stdout().write_all(&answers.out)?;
            self.lines_written += lines;
        }
        Ok(())
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
