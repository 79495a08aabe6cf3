//! The line prompt, for pipes, screen readers and simple terminals. It prints what the panes would show.

use std::cell::RefCell;
use std::io::{self, BufRead, IsTerminal, Write};
use std::time::Duration;

use rustyline::completion::Completer;
use rustyline::error::ReadlineError;
use rustyline::history::FileHistory;
use rustyline::{CompletionType, Config, Context};

use super::browser::Browser;
use super::commands::{self, Outcome};
use super::panes::{self, Pane, describe};
use super::session::Session;
use crate::diagnostic::Diagnostic;
use crate::eval::summary;
use crate::text::printable;

const WIDTH: u16 = 79;

pub fn run(session: Session) -> io::Result<()> {
    let mut prompt = Prompt { session, reported: Vec::new(), warned_of_unsaved: false };
    if io::stdin().is_terminal() {
        return converse(&RefCell::new(prompt));
    }
    for line in io::stdin().lock().split(b'\n') {
        // A script must get the same answers however fast it runs.
        prompt.wait_for_training();
        if !prompt.respond(String::from_utf8_lossy(&line?).trim())? {
            break;
        }
    }
    Ok(())
}

fn converse(prompt: &RefCell<Prompt>) -> io::Result<()> {
    let config = Config::builder().auto_add_history(true).completion_type(CompletionType::List).build();
    let history: FileHistory = super::load_history(&prompt.borrow().session);
    let mut editor = rustyline::Editor::with_history(config, history).map_err(io::Error::other)?;
    editor.set_helper(Some(Helper(prompt)));
    eprintln!("Type a command, or :help.");
    prompt.borrow_mut().catch_up();
    loop {
        let line = match editor.readline("> ") {
            Ok(line) => line,
            Err(ReadlineError::Interrupted) => continue,
            Err(ReadlineError::Eof) => ":quit".to_owned(),
            Err(error) => return Err(io::Error::other(error)),
        };
        if !prompt.borrow_mut().respond(line.trim())? {
            super::save_history(&prompt.borrow().session, editor.history_mut());
            return Ok(());
        }
    }
}

struct Prompt {
    session: Session,
    reported: Vec<Diagnostic>,
    warned_of_unsaved: bool,
}

impl Prompt {
    fn wait_for_training(&mut self) {
        while self.session.documents.live.snapshot().training {
            std::thread::sleep(Duration::from_millis(10));
        }
    }

    /// Takes up changed files, and reports errors that are new.
    fn catch_up(&mut self) {
        self.session.reload();
        let errors: Vec<_> = self.session.problems().filter(|problem| problem.is_error()).cloned().collect();
        for error in errors.iter().filter(|error| !self.reported.contains(error)) {
            eprintln!("error: {}", printable(&describe(error)));
        }
        self.reported = errors;
    }

    /// Says whether to go on.
    fn respond(&mut self, line: &str) -> io::Result<bool> {
        self.catch_up();
        match line.strip_prefix(':').map(|command| commands::run(&mut self.session, command)) {
            None if line.is_empty() => {}
            None => print(&self.answer(line))?,
            Some(Err(reason)) => eprintln!("error: {}", printable(&reason)),
            Some(Ok(Outcome::Quit)) => return Ok(!self.may_quit()),
            Some(Ok(outcome)) => {
                self.show(outcome).iter().try_for_each(print)?;
                self.session.documents.live.refresh();
            }
        }
        Ok(true)
    }

    fn may_quit(&mut self) -> bool {
        let unsaved = self.session.documents.unsaved();
        if unsaved.is_empty() || std::mem::replace(&mut self.warned_of_unsaved, true) {
            return true;
        }
        eprintln!("Unsaved edits in {}. :write saves them; :quit again discards them.", printable(&unsaved.join(", ")));
        false
    }

    fn answer(&mut self, text: &str) -> Pane {
        let mut pane = Pane::new("", WIDTH);
        let turn = self.session.say(text);
        pane.row(turn.reply.clone(), None);
        for frame in &turn.frames {
            pane.row(format!("  {}{}", summary(frame), if frame.is_guess() { " (a guess)" } else { "" }), None);
        }
        let current = &self.session.current;
        for miss in current.misses.iter().take(1).filter(|_| current.shows_misses()) {
            let place = miss.pattern.as_ref().map(|origin| format!(" ({})", panes::place(origin))).unwrap_or_default();
            pane.row(format!("  {}: {}{place}", miss.intent, miss.reason), None);
        }
        pane
    }

    fn show(&self, outcome: Outcome) -> Vec<Pane> {
        let (session, engine) = (&self.session, &self.session.snapshot.engine);
        let (current, mut note) = (&session.current, Pane::new("", WIDTH));
        match outcome {
            Outcome::Help => return vec![panes::help(false, WIDTH)],
            Outcome::Corrected => {
                return session.correction.iter().map(|it| panes::correction(it, engine, WIDTH)).collect();
            }
            Outcome::Explain => {
                let why = panes::why(current, engine.schema(), true, WIDTH);
                return vec![
                    panes::readings(current, WIDTH),
                    why,
                    panes::entities(current, WIDTH),
                    panes::domains(current, WIDTH),
                ];
            }
            Outcome::Browse => {
                let mut browser = Browser::default();
                browser.refresh(session);
                return vec![browser.pane(WIDTH)];
            }
            Outcome::Done(text) => note.row(text, None),
            Outcome::Edit(_) | Outcome::Mouse | Outcome::Quit => note.row("That needs the full screen.", None),
        }
        vec![note]
    }
}

fn print(pane: &Pane) -> io::Result<()> {
    let title = (!pane.title.is_empty() && !pane.rows.is_empty()).then(|| format!("[{}]", pane.title));
    let mut lines = title.into_iter().chain(pane.rows.iter().map(|row| row.line.to_string()));
    lines.try_for_each(|line| writeln!(io::stdout(), "{}", printable(line.trim_end())))
}

struct Helper<'a>(&'a RefCell<Prompt>);

impl Completer for Helper<'_> {
    type Candidate = String;

    fn complete(&self, line: &str, cursor: usize, _: &Context) -> rustyline::Result<(usize, Vec<String>)> {
        let lines = commands::complete(&self.0.borrow().session, &line[..cursor]);
        Ok((0, lines.iter().map(|line| printable(line).into_owned()).collect()))
    }
}

impl rustyline::hint::Hinter for Helper<'_> {
    type Hint = String;
}

impl rustyline::highlight::Highlighter for Helper<'_> {}
impl rustyline::validate::Validator for Helper<'_> {}
impl rustyline::Helper for Helper<'_> {}
