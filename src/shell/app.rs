//! The full screen's state, and what each key and click does to it.

use crossterm::event::{Event, KeyCode, KeyEvent, KeyEventKind, KeyModifiers, MouseButton, MouseEvent, MouseEventKind};
use rustyline::history::FileHistory;

use super::browser::{Browser, suggestions};
use super::commands::{self, Outcome};
use super::editor::Editor;
use super::input::Input;
use super::keys::{self, Action, LineAction};
use super::panes::{Target, describe};
use super::session::Session;
use super::viewport::{Slot, Viewports};
use crate::dialog::Turn;

const WHEEL_ROWS: isize = 2;

pub struct App {
    pub session: Session,
    pub input: Input,
    pub editor: Option<Editor>,
    /// Whether keys go to the editor.
    pub editing: bool,
    pub overlay: Option<Overlay>,
    pub viewports: Viewports,
    /// What the last key did, or why it could not.
    pub message: Option<Result<String, String>>,
    pub rehearsal: Option<Turn>,
    pub suggestions: Vec<String>,
    /// What the loop must do next, because it takes the terminal.
    pub errand: Option<Errand>,
    pub asks_to_quit: bool,
    pub(super) problems_visited: usize,
}

/// What covers the panes.
pub enum Overlay {
    Help,
    Details,
    Browser(Browser),
}

pub enum Errand {
    EditOutside(std::path::PathBuf, u32),
    ToggleMouse,
    Quit,
}

impl App {
    pub fn new(session: Session, history: FileHistory) -> Self {
        Self {
            suggestions: suggestions(&session.snapshot),
            session,
            input: Input::new(history),
            editor: None,
            editing: false,
            overlay: None,
            viewports: Viewports::default(),
            message: None,
            rehearsal: None,
            errand: None,
            asks_to_quit: false,
            problems_visited: 0,
        }
    }

    /// Takes up what the background threads have finished. Says whether there was anything.
    pub fn catch_up(&mut self) -> bool {
        let earlier = self.session.snapshot.clone();
        let reloaded = self.session.reload();
        if reloaded {
            let is_about_it = |problem| self.message == Some(Err(describe(problem)));
            if earlier.diagnostics.iter().any(is_about_it) && !self.session.problems().any(is_about_it) {
                self.message = None;
            }
            self.follow_file();
            self.rehearsal = None;
            if self.session.current.text().is_empty() {
                self.suggestions = suggestions(&self.session.snapshot);
            }
            if let Some(Overlay::Browser(browser)) = &mut self.overlay {
                browser.refresh(&self.session);
            }
        }
        self.session.collect_report() || reloaded
    }

    /// Makes the panes follow the line. An empty line or a command leaves the last sentence on show.
    pub fn follow_line(&mut self) {
        let text = self.input.text();
        if text.trim().is_empty() || text.starts_with(':') {
            self.rehearsal = None;
        } else if self.rehearsal.is_none() || text != self.session.current.text() {
            self.rehearsal = Some(self.session.rehearse(text).0.turn);
        }
    }

    pub fn handle(&mut self, event: Event) {
        match event {
            Event::Key(key) if key.kind != KeyEventKind::Release => {
                self.message = None;
                self.key(key);
            }
            Event::Paste(text) => self.insert(&text),
            Event::Mouse(mouse) => self.mouse(mouse),
            _ => {}
        }
    }

    fn key(&mut self, key: KeyEvent) {
        if std::mem::take(&mut self.asks_to_quit) {
            return self.answer_quit(key);
        }
        let local = match self.overlay {
            Some(_) => keys::LIST,
            None if self.editing => keys::EDITOR,
            None => keys::SENTENCE,
        };
        match (keys::action(local, key), &mut self.overlay) {
            (Some(action), _) => {
                if action == Action::Line(LineAction::Delete)
                    && key.modifiers == KeyModifiers::CONTROL
                    && self.input.text().is_empty()
                {
                    return self.quit();
                }
                self.act(action);
            }
            (None, Some(Overlay::Browser(browser))) if key.code == KeyCode::Backspace => {
                browser.filter.pop();
                browser.refresh(&self.session);
            }
            (None, None) if self.editing => self.edit(|editor| editor.key(key)),
            _ => keys::typed(key).into_iter().for_each(|letter| self.insert(&letter.to_string())),
        }
    }

    fn insert(&mut self, text: &str) {
        match &mut self.overlay {
            Some(Overlay::Browser(browser)) => {
                browser.filter.push_str(&crate::text::printable(text));
                browser.selected = 0;
                browser.refresh(&self.session);
            }
            None if self.editing => self.edit(|editor| editor.paste(text)),
            _ => {
                (self.overlay, self.editing) = (None, false);
                self.viewports.reset();
                self.input.insert(text);
            }
        }
    }

    fn act(&mut self, action: Action) {
        if !matches!(action, Action::Line(_) | Action::Move(_)) {
            self.follow_line();
        }
        if !matches!(action, Action::Move(_)) {
            self.viewports.reset();
        }
        let selected = self.session.current.selected;
        match action {
            Action::Help => self.toggle(Overlay::Help),
            Action::Details => self.toggle(Overlay::Details),
            Action::Browse => self.toggle(Overlay::Browser(Browser::default())),
            Action::Edit if self.editing && self.overlay.is_none() => self.editing = false,
            Action::Edit => self.open_editor(None),
            Action::EditOutside => self.edit_outside(),
            Action::Correct => {
                (self.overlay, self.editing) = (None, false);
                let outcome = self.session.correct().map(|_| Outcome::Corrected);
                self.input.take();
                self.conclude(outcome);
            }
            Action::NextProblem => self.next_problem(),
            Action::NextReading => self.select(selected + 1),
            Action::PreviousReading => self.select(selected.saturating_sub(1)),
            Action::Save => {
                let outcome = commands::write(&mut self.session);
                self.conclude(outcome);
            }
            Action::Back => self.back(),
            Action::Interrupt if self.overlay.is_some() || self.editing => self.back(),
            Action::Interrupt if !self.input.text().is_empty() => self.input.set(""),
            Action::Interrupt | Action::Quit => self.quit(),
            Action::Submit => self.submit(),
            Action::Complete => self.input.complete(|typed| commands::complete(&self.session, typed)),
            Action::Line(action) => self.input.act(action),
            Action::Undo => self.edit(Editor::undo),
            Action::Redo => self.edit(Editor::redo),
            Action::Find => self.edit(Editor::find),
            Action::Move(rows) => match &mut self.overlay {
                Some(Overlay::Browser(browser)) => {
                    browser.step(rows);
                    self.viewports.reset();
                }
                _ => self.viewports.scroll(Slot::Overlay, rows),
            },
        }
    }

    fn toggle(&mut self, mut overlay: Overlay) {
        if let Overlay::Browser(browser) = &mut overlay {
            browser.refresh(&self.session);
        }
        let is_open = self.overlay.as_ref().map(std::mem::discriminant) == Some(std::mem::discriminant(&overlay));
        self.overlay = (!is_open).then_some(overlay);
    }

    fn select(&mut self, reading: usize) {
        match self.session.correction {
            Some(_) => self.session.pick(reading),
            None => self.session.current.select(reading),
        }
    }

    fn back(&mut self) {
        match (&mut self.overlay, &mut self.editor) {
            (Some(Overlay::Browser(browser)), _) => {
                if !browser.back(&self.session) {
                    self.overlay = None;
                }
            }
            (Some(_), _) => self.overlay = None,
            (None, Some(editor)) if self.editing && editor.query().is_some() => editor.stop_finding(),
            _ if self.editing => self.editing = false,
            _ => {
                if !self.input.settle() && self.session.correction.take().is_none() && self.editor.take().is_none() {
                    self.session.report.changes.clear();
                }
            }
        }
    }

    fn submit(&mut self) {
        if let Some(overlay) = &mut self.overlay {
            match overlay {
                Overlay::Browser(browser) => browser.open(&self.session).into_iter().for_each(|to| self.go_to(to)),
                _ => self.overlay = None,
            }
            return;
        }
        let line = self.input.take();
        self.rehearsal = None;
        if let Some(command) = line.strip_prefix(':') {
            let outcome = commands::run(&mut self.session, command);
            self.follow_file();
            self.conclude(outcome);
        } else if !line.trim().is_empty() {
            self.session.say(&line);
        }
    }

    fn conclude(&mut self, outcome: Result<Outcome, String>) {
        match outcome {
            Err(reason) => self.message = Some(Err(reason)),
            Ok(Outcome::Done(text)) => self.message = Some(Ok(text)),
            Ok(Outcome::Corrected) => {}
            Ok(Outcome::Help) => self.toggle(Overlay::Help),
            Ok(Outcome::Explain) => self.toggle(Overlay::Details),
            Ok(Outcome::Browse) => self.act(Action::Browse),
            Ok(Outcome::Edit(place)) => self.open_editor(place),
            Ok(Outcome::Mouse) => self.errand = Some(Errand::ToggleMouse),
            Ok(Outcome::Quit) => self.quit(),
        }
    }

    fn quit(&mut self) {
        self.asks_to_quit = !self.session.documents.unsaved().is_empty();
        self.errand = (!self.asks_to_quit).then_some(Errand::Quit);
    }

    fn answer_quit(&mut self, key: KeyEvent) {
        match keys::typed(key) {
            Some('s') => {
                self.act(Action::Save);
                self.errand = self.session.documents.unsaved().is_empty().then_some(Errand::Quit);
            }
            Some('d') => self.errand = Some(Errand::Quit),
            _ => {}
        }
    }

    pub(super) fn go_to(&mut self, target: Target) {
        match target {
            Target::Reading(reading) => self.select(reading),
            Target::Place(origin) => self.open_editor(Some(origin)),
            Target::Sentence(text) => {
                (self.overlay, self.editing) = (None, false);
                self.input.set(&text);
            }
            Target::Item(at) => {
                if let Some(Overlay::Browser(browser)) = &mut self.overlay {
                    browser.selected = at;
                    self.submit();
                }
            }
        }
        self.viewports.reset();
    }

    fn mouse(&mut self, mouse: MouseEvent) {
        let Some((slot, target)) = self.viewports.at(mouse.column, mouse.row) else { return };
        let is_click = mouse.kind == MouseEventKind::Down(MouseButton::Left);
        if is_click {
            self.editing = slot == Slot::Editor;
        }
        match (mouse.kind, &mut self.editor) {
            (_, Some(editor)) if slot == Slot::Editor => editor.mouse(mouse),
            (MouseEventKind::ScrollDown, _) => self.viewports.scroll(slot, WHEEL_ROWS),
            (MouseEventKind::ScrollUp, _) => self.viewports.scroll(slot, -WHEEL_ROWS),
            _ => target.filter(|_| is_click).into_iter().for_each(|target| self.go_to(target)),
        }
    }

    pub(super) fn report(&mut self, problem: &crate::diagnostic::Diagnostic) {
        self.message = Some(Err(describe(problem)));
    }
}
