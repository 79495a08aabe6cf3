//! What is wrong with the project, and what the last change did to its cases.

use ratatui::text::Span;

use super::{Pane, Target, place};
use crate::diagnostic::Diagnostic;
use crate::shell::checks::Change;
use crate::shell::session::Session;
use crate::shell::theme;

/// Of each kind. A bad edit can break thousands of cases, and nobody scrolls that far.
const MOST_ROWS: usize = 50;

pub fn describe(problem: &Diagnostic) -> String {
    problem.help.as_ref().map_or_else(|| problem.to_string(), |help| format!("{problem}; {help}"))
}

/// Warnings are listed only for the file that is being edited.
pub fn problems(session: &Session, editing: Option<&str>, width: u16) -> Pane {
    let report = &session.report;
    let count = |kind| report.changes.iter().filter(|(change, _)| *change == kind).count();
    let errors = session.problems().filter(|problem| problem.is_error()).count();
    let counts = [
        (errors, if errors == 1 { "error" } else { "errors" }),
        (count(Change::Broke), "broke"),
        (count(Change::Changed), "changed"),
        (count(Change::Fixed), "fixed"),
    ];
    let counts: String =
        counts.iter().filter(|(count, _)| *count > 0).map(|(n, what)| format!(" · {n} {what}")).collect();
    let mut pane = Pane::new(format!("Checks{counts}"), width);
    let list = |pane: &mut Pane, problem: &Diagnostic| {
        let (lead, style) = if problem.is_error() { ("error ", theme::BAD) } else { ("warning ", theme::DOUBTFUL) };
        pane.text(lead, &describe(problem), style, Some(Target::Place(problem.origin.clone())));
    };
    session.problems().take(errors.min(MOST_ROWS)).for_each(|error| list(&mut pane, error));
    for (change, outcome) in report.changes.iter().take(MOST_ROWS) {
        let verdict = match change {
            Change::Broke => Span::styled("broke   ", theme::BAD),
            Change::Changed => Span::styled("changed ", theme::DOUBTFUL),
            Change::Fixed => Span::styled("fixed   ", theme::GOOD),
        };
        let origin = outcome.origin.as_ref().map(|origin| format!(" {}", place(origin))).unwrap_or_default();
        let detail = Span::styled(format!(" → {}{origin}", outcome.meaning), theme::FAINT);
        let target = Some(Target::Sentence(outcome.text.clone()));
        pane.columns(vec![verdict, outcome.text.clone().into(), detail], Vec::new(), target);
    }
    let warnings = session.problems().skip(errors).filter(|warning| Some(&*warning.origin.file) == editing);
    warnings.take(MOST_ROWS).for_each(|warning| list(&mut pane, warning));
    pane
}
