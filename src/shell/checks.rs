//! Runs the cases and the dialog's sentences again after each change, and reports what was fixed and what broke.

use std::sync::Arc;
use std::sync::mpsc::{Receiver, Sender, channel};

use indexmap::IndexMap;

use crate::diagnostic::Origin;
use crate::engine::Scratch;
use crate::eval::summary;
use crate::project::Snapshot;
use crate::resolve::Request;

pub struct Job {
    pub snapshot: Arc<Snapshot>,
    /// For the cases, which bring their own context.
    pub request: Request,
    /// What was said, each with the request that it was said under.
    pub sentences: Vec<(String, Request)>,
    /// Whether the project has unsaved edits.
    pub provisional: bool,
    /// Whether it is the first to run some sentence. Other jobs give way to newer ones.
    pub has_news: bool,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Report {
    /// Of the snapshot that was checked.
    pub generation: Option<u64>,
    pub cases: usize,
    pub failing: Vec<Outcome>,
    pub changes: Vec<(Change, Outcome)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Change {
    Broke,
    Changed,
    Fixed,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Outcome {
    pub text: String,
    /// A case's place. The dialog's sentences have none, and are good if they are understood.
    pub origin: Option<Origin>,
    pub good: bool,
    pub meaning: String,
    pub expected: String,
}

/// By text, intent and context, not by line, so that moving a case changes nothing.
type Outcomes = IndexMap<(String, String), Outcome>;

pub struct Checks {
    jobs: Sender<Job>,
    reports: Receiver<Report>,
}

impl Checks {
    pub fn start() -> Self {
        let (jobs, waiting) = channel::<Job>();
        let (done, reports) = channel();
        std::thread::spawn(move || {
            let mut history = History::default();
            let mut began_untrained = false;
            let mut next = None;
            while let Some(job) = next.take().or_else(|| waiting.recv().ok()) {
                let is_stale = || {
                    next = waiting.try_recv().ok();
                    next.is_some()
                };
                let Some(outcomes) = (if job.has_news { run(&job, || false) } else { run(&job, is_stale) }) else {
                    continue;
                };
                let settled = !job.provisional && !job.snapshot.training;
                match job.snapshot.generation {
                    0 => began_untrained = job.snapshot.training,
                    // What the first training makes possible is not the author's doing.
                    1 if settled && std::mem::take(&mut began_untrained) => history = History::default(),
                    _ => {}
                }
                let report = Report { generation: Some(job.snapshot.generation), ..history.report(outcomes, settled) };
                if done.send(report).is_err() {
                    break;
                }
            }
        });
        Self { jobs, reports }
    }

    pub fn request(&self, job: Job) {
        let _ = self.jobs.send(job); // The thread ends first only by a panic, which reports itself.
    }

    pub fn newest(&self) -> Option<Report> {
        self.reports.try_iter().last()
    }
}

fn run(job: &Job, mut is_stale: impl FnMut() -> bool) -> Option<Outcomes> {
    let Snapshot { engine, cases, .. } = &*job.snapshot;
    let mut outcomes = Outcomes::new();
    let mut scratch = Scratch::default();
    for case in cases.iter() {
        if is_stale() {
            return None;
        }
        let result = case.run(engine, &job.request, &mut scratch);
        let (text, origin) = (case.text.clone(), Some(case.origin.clone()));
        let (meaning, expected) = (result.actual, result.expected);
        let mut key = (text.clone(), format!("{:?} {:?}", case.intent, case.context));
        while outcomes.contains_key(&key) {
            key.1.push('+');
        }
        outcomes.insert(key, Outcome { text, origin, good: result.passed, meaning, expected });
    }
    for (text, request) in &job.sentences {
        let parse = engine.parse(text, request, &mut scratch);
        let outcome = Outcome {
            text: text.clone(),
            good: parse.intent.is_some(),
            meaning: summary(&parse),
            ..Outcome::default()
        };
        outcomes.insert((text.clone(), format!("{:?}", request.context)), outcome);
    }
    Some(outcomes)
}

/// Edits are compared with the project as it was last saved and trained, so that a report covers a whole edit
/// and not its last keystroke.
#[derive(Default)]
struct History {
    baseline: Outcomes,
    /// What the last saved change did.
    changes: Vec<(Change, Outcome)>,
}

impl History {
    fn report(&mut self, outcomes: Outcomes, settled: bool) -> Report {
        let mut changes = Vec::new();
        for (key, now) in &outcomes {
            let before = self.baseline.entry(key.clone()).or_insert_with(|| now.clone());
            let change = match (before.good, now.good) {
                (true, false) => Change::Broke,
                (false, true) => Change::Fixed,
                _ if now.origin.is_none() && before.meaning != now.meaning => Change::Changed,
                _ => continue,
            };
            changes.push((change, now.clone()));
        }
        changes.sort_by_key(|(change, _)| *change);
        if changes.is_empty() {
            changes.clone_from(&self.changes);
        }
        let cases = || outcomes.values().filter(|outcome| outcome.origin.is_some());
        let failing = cases().filter(|case| !case.good).cloned().collect();
        let report = Report { generation: None, cases: cases().count(), failing, changes };
        if settled {
            self.changes.clone_from(&report.changes);
            self.baseline = outcomes;
        }
        report
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn unsaved_edits_are_compared_with_the_last_save() {
        let mut history = History::default();
        let mut changes = |good, settled| {
            let outcome = Outcome { text: "go".into(), origin: Some(Origin::default()), good, ..Outcome::default() };
            let report = history.report([(Default::default(), outcome)].into(), settled);
            report.changes.into_iter().map(|(change, _)| change).collect::<Vec<_>>()
        };
        assert_eq!(changes(true, true), []);
        assert_eq!(changes(false, false), [Change::Broke]);
        assert_eq!(changes(true, false), [], "an edit that was undone did nothing");
        assert_eq!(changes(false, true), [Change::Broke]);
        assert_eq!(changes(false, true), [Change::Broke], "a reload that changes nothing keeps the report");
        assert_eq!(changes(true, true), [Change::Fixed]);
    }
}
