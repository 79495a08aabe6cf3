//! The bottom of the screen: a message or the completions, the input line, and the status line.

use ratatui::Frame;
use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Rect};
use ratatui::text::{Line, Span};
use ratatui::widgets::Paragraph;

use super::app::{App, Overlay};
use super::commands::COMMANDS;
use super::keys::{self, Action};
use super::panes::{self, Pane};
use super::theme;

const MOST_MESSAGE_ROWS: usize = 5;

pub fn message(app: &App, width: u16) -> Vec<Line<'static>> {
    let mut pane = Pane::new("", width);
    if app.asks_to_quit {
        let files = app.session.documents.unsaved().join(", ");
        pane.text("", &format!("Unsaved edits in {files}."), theme::DOUBTFUL.bold(), None);
        pane.text("", "s: save and quit   d: discard and quit   any other key: stay", theme::STRONG, None);
    } else if let Some((all, shown)) = app.input.completions() {
        for (at, line) in all.iter().enumerate().skip((shown + 1).saturating_sub(MOST_MESSAGE_ROWS)) {
            let style = if at == shown { theme::SELECTED } else { theme::FAINT };
            pane.row(vec!["  ".into(), Span::styled(line.clone(), style)], None);
        }
    } else if let Some(message) = &app.message {
        let (Ok(text) | Err(text)) = message;
        pane.text("", text, if message.is_ok() { theme::GOOD } else { theme::BAD }, None);
    }
    pane.rows.into_iter().take(MOST_MESSAGE_ROWS).map(|row| row.line).collect()
}

pub fn draw_line(app: &App, frame: &mut Frame, area: Rect) {
    let (typed, current) = (app.input.text(), &app.session.current);
    let (prompt, line, before_cursor) = match &app.overlay {
        Some(Overlay::Browser(browser)) => ("filter › ".into(), Line::raw(&browser.filter), &*browser.filter),
        // The sentence that the panes still show stands faintly in the empty line.
        _ if typed.is_empty() => (app.input.prompt(), panes::coloured(current).style(theme::FAINT), ""),
        _ if typed == current.text() => (app.input.prompt(), panes::coloured(current), app.input.before_cursor()),
        _ => (app.input.prompt(), Line::raw(typed), app.input.before_cursor()),
    };
    let has_focus = !app.editing || app.overlay.is_some();
    let prompt = Span::styled(prompt, if has_focus { theme::ACCENT } else { theme::FAINT });
    let [left, right] = Layout::horizontal([Length(prompt.width() as u16), Fill(1)]).areas(area);
    let cursor = Span::raw(before_cursor).width() as u16;
    let hidden = cursor.saturating_sub(right.width.saturating_sub(2));
    frame.render_widget(prompt, left);
    frame.render_widget(Paragraph::new(line).scroll((0, hidden)), right);
    if has_focus {
        frame.set_cursor_position((right.x + cursor - hidden, right.y));
    }
}

pub fn draw_status(app: &App, frame: &mut Frame, area: Rect) {
    let (session, mut facts) = (&app.session, Vec::new());
    let mut tell = |text: String, style| facts.push(Span::styled(format!("  {text}"), style));
    if session.is_checking() {
        tell("checking".into(), theme::FAINT);
    }
    if session.snapshot.training {
        tell("retraining".into(), theme::DOUBTFUL);
    }
    if !session.documents.unsaved().is_empty() {
        tell("unsaved".into(), theme::DOUBTFUL);
    }
    let (cases, failing) = (session.report.cases, session.report.failing.len());
    if cases > 0 {
        tell(format!("cases {}/{cases}", cases - failing), if failing == 0 { theme::GOOD } else { theme::BAD });
    }
    match session.current.took.as_micros() {
        0 => {}
        micros @ ..1000 => tell(format!("{micros} µs"), theme::FAINT),
        micros => tell(format!("{:.1} ms", micros as f32 / 1000.0), theme::FAINT),
    }
    let facts = Line::from(facts);
    let [left, right] = Layout::horizontal([Fill(1), Length(facts.width() as u16)]).areas(area);
    frame.render_widget(hints(app, left.width.into()), left);
    frame.render_widget(facts, right);
}

/// The keys that matter most just now, as many as fit; or the use of the command that is being typed.
fn hints(app: &App, width: usize) -> Line<'static> {
    use Action::{
        Back, Browse, Complete, Correct, Details, Edit, Find, Help, Move, NextReading, Quit, Save, Submit, Undo,
    };
    let name = app.input.text().strip_prefix(':').and_then(|line| line.split(' ').next());
    let command = name.and_then(|name| COMMANDS.iter().find(|command| command.name.starts_with(name)));
    let hints: &[_] = match (&app.overlay, command) {
        (Some(Overlay::Browser(_)), _) => &[(Submit, "open"), (Back, "back"), (Help, "help")],
        (Some(_), _) => &[(Move(1), "scroll"), (Back, "close")],
        _ if app.editing => &[(Save, "save"), (Back, "sentence"), (Undo, "undo"), (Find, "find"), (Help, "help")],
        (_, Some(command)) => {
            return Line::styled(format!(":{} {}  {}", command.name, command.argument, command.help), theme::FAINT);
        }
        _ if app.session.correction.is_some() => {
            &[(Help, "help"), (NextReading, "next reading"), (Complete, "complete"), (Back, "done")]
        }
        _ if app.editor.is_some() => &[(Help, "help"), (Edit, "edit"), (Back, "close editor"), (Save, "save")],
        _ => &[
            (Help, "help"),
            (Edit, "edit"),
            (Browse, "browse"),
            (Correct, "correct"),
            (Details, "why"),
            (NextReading, "next"),
            (Complete, "complete"),
            (Quit, "quit"),
        ],
    };
    let mut line = Line::default();
    for &(action, what) in hints {
        let hint = [Span::styled(keys::name(action), theme::STRONG), Span::styled(format!(" {what}  "), theme::FAINT)];
        if line.width() + hint.iter().map(Span::width).sum::<usize>() > width + 2 {
            break;
        }
        line.extend(hint);
    }
    line
}
