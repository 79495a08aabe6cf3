//! Where everything goes on the screen.

use ratatui::Frame;
use ratatui::layout::Constraint::{Fill, Length, Percentage};
use ratatui::layout::{Layout, Rect};

use super::app::{App, Overlay};
use super::panes::{self, Pane};
use super::viewport::{Slot, boxed, inside};
use super::{footer, theme};

/// From this many columns on, the editor stands beside the explanation and not under it.
const WIDE: u16 = 120;
const MOST_PROBLEM_ROWS: u16 = 5;

pub fn draw(app: &mut App, frame: &mut Frame, colour: bool) {
    app.viewports.begin_frame();
    let message = footer::message(app, frame.area().width);
    let heights = [Fill(1), Length(message.len() as u16), Length(1), Length(1)];
    let [body, message_area, line, status] = Layout::vertical(heights).areas(frame.area());
    let schema = app.session.snapshot.engine.schema();
    let overlay = app.overlay.as_ref().map(|overlay| match overlay {
        Overlay::Help => panes::help(true, inside(body)),
        Overlay::Details => panes::why(&app.session.current, schema, true, inside(body)),
        Overlay::Browser(browser) => browser.pane(inside(body)),
    });
    match overlay {
        Some(pane) => app.viewports.draw(frame, Slot::Overlay, body, pane),
        None => {
            let body = draw_problems(app, frame, body);
            if app.editor.is_some() { draw_workbench(app, frame, body) } else { draw_overview(app, frame, body) }
        }
    }
    frame.render_widget(ratatui::text::Text::from(message), message_area);
    footer::draw_line(app, frame, line);
    footer::draw_status(app, frame, status);
    theme::finish(frame.buffer_mut(), colour);
}

fn height(pane: &Pane) -> u16 {
    pane.rows.len().min(usize::from(u16::MAX - 2)) as u16 + 2
}

/// Takes the bottom of the area if there is anything to report, and returns the rest.
fn draw_problems(app: &mut App, frame: &mut Frame, area: Rect) -> Rect {
    let editing = app.editor.as_ref().map(|editor| editor.file.as_str());
    let pane = panes::problems(&app.session, editing, inside(area));
    if pane.rows.is_empty() {
        return area;
    }
    let most = (area.height / 4).max(MOST_PROBLEM_ROWS);
    let [rest, bottom] = Layout::vertical([Fill(1), Length(height(&pane).min(most))]).areas(area);
    app.viewports.draw(frame, Slot::Problems, bottom, pane);
    rest
}

fn draw_overview(app: &mut App, frame: &mut Frame, area: Rect) {
    let [left, right] = Layout::horizontal([Percentage(33), Fill(1)]).areas(area);
    let dialog = panes::dialog(&app.session, app.rehearsal.as_ref(), inside(left));
    if app.session.current.text().is_empty() {
        app.viewports.draw(frame, Slot::Dialog, left, dialog);
        return app.viewports.draw(frame, Slot::Readings, right, panes::welcome(&app.suggestions, inside(right)));
    }
    // Heights do not follow the contents, so that nothing jumps while the user types.
    let domain_rows = app.session.snapshot.engine.schema().domains.len().clamp(3, 6) as u16;
    let bottom = Length((domain_rows + 2).min(area.height / 4));
    let [top_left, bottom_left] = Layout::vertical([Fill(1), bottom]).areas(left);
    let [top_right, bottom_right] = Layout::vertical([Fill(1), bottom]).areas(right);
    let current = &app.session.current;
    app.viewports.draw(frame, Slot::Dialog, top_left, dialog);
    app.viewports.draw(frame, Slot::Domains, bottom_left, panes::domains(current, inside(left)));
    app.viewports.draw(frame, Slot::Entities, bottom_right, panes::entities(current, inside(right)));
    draw_explanation(app, frame, Layout::vertical([Percentage(45), Fill(1)]).areas(top_right));
}

fn draw_explanation(app: &mut App, frame: &mut Frame, [first, second]: [Rect; 2]) {
    let (current, engine) = (&app.session.current, &app.session.snapshot.engine);
    if current.text().is_empty() {
        let area = first.union(second);
        return app.viewports.draw(frame, Slot::Readings, area, panes::welcome(&app.suggestions, inside(area)));
    }
    app.viewports.draw(frame, Slot::Readings, first, panes::readings(current, inside(first)));
    let pane = match &app.session.correction {
        Some(correction) => panes::correction(correction, engine, inside(second)),
        None => panes::why(current, engine.schema(), false, inside(second)),
    };
    app.viewports.draw(frame, Slot::Why, second, pane);
}

fn draw_workbench(app: &mut App, frame: &mut Frame, area: Rect) {
    let (editor_area, explanation) = if area.width >= WIDE {
        let [editor, side] = Layout::horizontal([Percentage(60), Fill(1)]).areas(area);
        (editor, Layout::vertical([Percentage(40), Fill(1)]).areas(side))
    } else {
        let [top, editor] =
            Layout::vertical([Length((frame.area().height / 3).min(area.height / 2)), Fill(1)]).areas(area);
        (editor, Layout::horizontal([Fill(1); 2]).areas(top))
    };
    draw_explanation(app, frame, explanation);
    let Some(editor) = &mut app.editor else { return };
    let unsaved = if app.session.documents.is_unsaved(&editor.file) { " (unsaved)" } else { "" };
    let query = editor.query().map(|query| format!(" · find “{query}”")).unwrap_or_default();
    let block = boxed(&format!("{}{unsaved}{query}", editor.cursor()), app.editing);
    editor.draw(frame, editor_area, block, &app.session.snapshot.diagnostics, app.editing);
    app.viewports.reserve(Slot::Editor, editor_area);
}
