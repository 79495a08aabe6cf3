//! What the full screen and the line prompt share: the live project, the dialog and the current sentence.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Instant;

use super::checks::{Checks, Job, Report};
use super::correction::Correction;
use super::current::Current;
use super::documents::Documents;
use crate::Name;
use crate::diagnostic::Diagnostic;
use crate::dialog::{self, Turn};
use crate::engine::Scratch;
use crate::project::{Project, Snapshot};
use crate::resolve::Request;

/// How many of the dialog's sentences run again after a change.
const SENTENCES_CHECKED: usize = 200;

pub struct Session {
    pub documents: Documents,
    pub snapshot: Arc<Snapshot>,
    pub request: Request,
    pub current: Current,
    pub correction: Option<Correction>,
    pub state: dialog::State,
    /// Since the dialog was last reset.
    pub exchanges: Vec<Exchange>,
    pub report: Report,
    checks: Checks,
    scratch: Scratch,
    started: Instant,
}

pub struct Exchange {
    pub said: String,
    pub request: Request,
    pub turn: Turn,
}

impl Session {
    pub fn new(project: Project, request: Request) -> Self {
        let documents = Documents::new(project);
        let session = Self {
            snapshot: documents.live.snapshot(),
            documents,
            request,
            current: Current::default(),
            correction: None,
            state: dialog::State::default(),
            exchanges: Vec::new(),
            report: Report::default(),
            checks: Checks::start(),
            scratch: Scratch::default(),
            started: Instant::now(),
        };
        session.check(true);
        session
    }

    pub fn history_file(&self) -> Option<PathBuf> {
        self.documents.path(".sayso/history").ok()
    }

    /// The request with its clock moved on, so that "in an hour" stays right in a shell that is left open.
    fn request_now(&self) -> Request {
        let now = self.request.now.checked_add(self.started.elapsed()).unwrap_or_else(|_| self.request.now.clone());
        Request { now, ..self.request.clone() }
    }

    /// Takes up a reloaded project, if there is one.
    pub fn reload(&mut self) -> bool {
        let snapshot = self.documents.live.snapshot();
        let is_new = !Arc::ptr_eq(&snapshot, &self.snapshot);
        if is_new {
            self.snapshot = snapshot;
            self.parse_again(self.current.asked_about.clone());
            self.check(false);
        }
        is_new
    }

    /// Takes up the checks' newest report, if there is one.
    pub fn collect_report(&mut self) -> bool {
        self.checks.newest().map(|report| self.report = report).is_some()
    }

    /// Whether the report is about an earlier version of the project.
    pub fn is_checking(&self) -> bool {
        !self.snapshot.cases.is_empty() && self.report.generation != Some(self.snapshot.generation)
    }

    fn check(&self, has_news: bool) {
        let recent = &self.exchanges[self.exchanges.len().saturating_sub(SENTENCES_CHECKED)..];
        self.checks.request(Job {
            snapshot: self.snapshot.clone(),
            request: Request { context: Default::default(), ..self.request.clone() },
            sentences: recent.iter().map(|exchange| (exchange.said.clone(), exchange.request.clone())).collect(),
            has_news,
            provisional: !self.documents.unsaved().is_empty(),
        });
    }

    fn show(&mut self, text: &str) {
        if text != self.current.text() {
            self.correction = None;
            self.parse(text, None);
        }
    }

    pub fn parse_again(&mut self, asked_about: Option<Name>) {
        let earlier = std::mem::take(&mut self.current);
        self.parse(earlier.text(), asked_about);
        if self.current.parse.intent.is_none() {
            self.current.in_dialog = earlier.in_dialog;
        }
    }

    fn parse(&mut self, text: &str, asked_about: Option<Name>) {
        self.current = Current::new(&self.snapshot.engine, text, asked_about, &self.request_now(), &mut self.scratch);
    }

    /// Shows a sentence, and returns the dialog's answer and next state without moving it on.
    pub fn rehearse(&mut self, text: &str) -> (Exchange, dialog::State) {
        self.show(text);
        let (request, mut state) = (self.request_now(), self.state.clone());
        let turn = dialog::turn(&self.snapshot.engine, &mut state, text, &request, &mut self.scratch);
        self.current.hear(&turn, &self.state, &state);
        (Exchange { said: text.to_owned(), request, turn }, state)
    }

    pub fn say(&mut self, text: &str) -> &Turn {
        let exchange;
        (exchange, self.state) = self.rehearse(text);
        self.exchanges.push(exchange);
        self.check(true);
        &self.exchanges[self.exchanges.len() - 1].turn
    }

    /// The project's errors, then its warnings.
    pub fn problems(&self) -> impl Iterator<Item = &Diagnostic> {
        let all = || self.snapshot.diagnostics.iter();
        all().filter(|problem| problem.is_error()).chain(all().filter(|problem| !problem.is_error()))
    }
}
