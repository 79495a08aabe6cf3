//! The terminal workbench: type a sentence, see why it means what it does, and fix the grammar on the spot.
//!
//! A [`session`] holds the project and the dialog, and [`panes`] turn it into rows of text. The full screen
//! ([`app`] for keys, [`layout`] for drawing) and the line prompt ([`plain`]) are two ways to show them.

mod app;
mod authoring;
mod browser;
mod checks;
mod commands;
mod correction;
mod current;
mod documents;
mod editor;
mod footer;
mod highlight;
mod input;
mod keep;
mod keys;
mod layout;
mod panes;
mod plain;
mod session;
mod terminal;
mod theme;
mod viewport;

use std::io::{self, IsTerminal};
use std::time::Duration;

use crossterm::event::{self, Event, MouseEventKind};
use rustyline::history::{FileHistory, History};

use self::app::{App, Errand};
use self::session::Session;
use self::terminal::Screen;
use crate::project::Project;
use crate::resolve::Request;

/// How long the loop waits for a key before it looks for reloads and finished checks.
const TICK: Duration = Duration::from_millis(15);
const HISTORY_LINES: usize = 1000;

/// Runs until the user quits. Without a terminal, or with `plain`, it is a line prompt.
pub fn run(project: Project, request: Request, plain: bool) -> io::Result<()> {
    let session = Session::new(project, request);
    let is_dumb = std::env::var_os("TERM").is_some_and(|name| name == "dumb");
    if plain || is_dumb || !io::stdin().is_terminal() || !io::stdout().is_terminal() {
        return plain::run(session);
    }
    let history = load_history(&session);
    let mut app = App::new(session, history);
    let outcome = full_screen(&mut app);
    save_history(&app.session, &mut app.input.history);
    outcome
}

fn full_screen(app: &mut App) -> io::Result<()> {
    let (mut screen, colour) = (Screen::open()?, theme::wants_colour());
    loop {
        app.follow_line();
        screen.draw(|frame| layout::draw(app, frame, colour))?;
        wait_for_change(app)?;
        match app.errand.take() {
            None => {}
            Some(Errand::Quit) => return Ok(()),
            Some(Errand::ToggleMouse) => {
                let owner = if screen.toggle_mouse()? { "shell" } else { "terminal" };
                app.message = Some(Ok(format!("The {owner} has the mouse")));
            }
            Some(Errand::EditOutside(path, line)) => {
                app.message = screen.edit(&path, line)?.err().map(|error| Err(error.to_string()));
            }
        }
    }
}

/// Handles all the events that are waiting, so that fast typing costs one parse and one drawing.
fn wait_for_change(app: &mut App) -> io::Result<()> {
    let mut changed = false;
    while !changed {
        while app.errand.is_none() && event::poll(if changed { Duration::ZERO } else { TICK })? {
            match event::read()? {
                Event::Mouse(mouse) if mouse.kind == MouseEventKind::Moved => break,
                event => app.handle(event),
            }
            changed = true;
        }
        changed |= app.catch_up();
    }
    Ok(())
}

// The history is a convenience: a project that is new or read-only simply has none.
fn load_history(session: &Session) -> FileHistory {
    let mut history = FileHistory::new();
    let _ = history.set_max_len(HISTORY_LINES);
    let _ = session.history_file().map(|file| history.load(&file));
    history
}

fn save_history(session: &Session, history: &mut FileHistory) {
    if let Some(file) = session.history_file() {
        let _ = file.parent().map(std::fs::create_dir_all);
        let _ = history.append(&file);
    }
}
