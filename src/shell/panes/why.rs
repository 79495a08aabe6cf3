//! Why a reading won, what its score is made of, and why no pattern matched.

use ratatui::text::Span;

use super::{Pane, Target, bar, place};
use crate::diagnostic::Origin;
use crate::explain::{NearMiss, compare};
use crate::frame::{Hypothesis, Why};
use crate::schema::Schema;
use crate::shell::current::Current;
use crate::shell::theme;

const BAR: usize = 6;
/// How many differences and near misses are shown, unless the whole explanation is asked for.
const BRIEF: usize = 4;
/// Amounts that would print as zero.
const NEGLIGIBLE: f32 = 0.005;

/// The most telling part comes first and gives the pane its title.
pub fn why(current: &Current, schema: &Schema, whole: bool, width: u16) -> Pane {
    let mut pane = Pane::new("", width);
    let limit = if whole { usize::MAX } else { BRIEF };
    let misses_lead = current.shows_misses();
    if misses_lead {
        misses(&mut pane, current, schema, limit);
    }
    let rival = if current.winner() == Some(current.selected) { current.selected + 1 } else { current.selected };
    if let (Some(winner), Some(other)) = (current.winner(), current.readings().get(rival)) {
        heading(&mut pane, format!("Why {} beats {}", winner + 1, rival + 1));
        refusal(&mut pane, other);
        let mut differences = compare(&current.readings()[winner], other);
        differences.truncate(limit);
        for difference in differences.iter_mut().filter(|_| !whole) {
            if let Some(main) = difference.parts.iter().find(|part| part.amount * difference.amount > 0.0) {
                difference.label = format!("{} (chiefly: {})", difference.label, main.label);
            }
        }
        amounts(&mut pane, &differences, 0, if whole { usize::MAX } else { 0 }, largest(&differences));
    }
    if let Some(reading) = current.reading() {
        heading(
            &mut pane,
            format!("Score of {}: {:.2}, calibrated {:.2}", current.selected + 1, reading.score, reading.calibrated),
        );
        if current.winner().is_none() {
            refusal(&mut pane, reading);
        }
        reading.pattern.iter().for_each(|origin| pattern(&mut pane, schema, origin, ""));
        amounts(&mut pane, &reading.why.parts, 0, if whole { usize::MAX } else { 1 }, largest(&reading.why.parts));
        let sources = reading.sources.names().collect::<Vec<_>>().join(", ");
        pane.text("· ", &format!("proposed by {sources}"), theme::FAINT, None);
        reading.notes.iter().for_each(|note| pane.text("· ", note, theme::FAINT, None));
    }
    if !misses_lead && !current.misses.is_empty() {
        misses(&mut pane, current, schema, limit);
    }
    pane
}

fn heading(pane: &mut Pane, text: String) {
    if pane.title.is_empty() {
        pane.title = text;
    } else {
        pane.gap();
        pane.text("", &text, theme::STRONG, None);
    }
}

fn refusal(pane: &mut Pane, reading: &Hypothesis) {
    reading.refused.iter().for_each(|reason| pane.text("refused: ", reason, theme::BAD, None));
}

fn pattern(pane: &mut Pane, schema: &Schema, origin: &Origin, lead: &str) {
    let target = Some(Target::Place(origin.clone()));
    if let Some(pattern) = schema.patterns.iter().find(|pattern| pattern.template.origin == *origin) {
        pane.text(lead, &pattern.template.text, theme::STRING, target.clone());
    }
    pane.text(lead, &place(origin), theme::FAINT, target);
}

fn misses(pane: &mut Pane, current: &Current, schema: &Schema, limit: usize) {
    let title = match (&current.asked_about, &current.parse.intent) {
        (Some(intent), _) => format!("Why not {intent}"),
        (None, Some(_)) => "Why no pattern matches".to_owned(),
        (None, None) if current.in_dialog.is_some() => "Why it is no command alone".to_owned(),
        (None, None) => "Why it is not understood".to_owned(),
    };
    heading(pane, title);
    if current.misses.is_empty() {
        let is_matched = current.asked_about.is_some() && current.reading().is_some_and(|one| one.pattern.is_some());
        pane.text(
            "",
            if is_matched { "One of its patterns matches." } else { "No pattern comes near." },
            theme::PLAIN,
            None,
        );
    }
    for NearMiss { intent, pattern: origin, reason, would_match, .. } in current.misses.iter().take(limit) {
        pane.text("", &format!("{intent}: {reason}"), theme::PLAIN, origin.clone().map(Target::Place));
        origin.iter().for_each(|origin| pattern(pane, schema, origin, "  "));
        if let Some(sentence) = would_match {
            pane.text("  try: ", sentence, theme::slot(0), Some(Target::Sentence(sentence.clone())));
        }
    }
}

fn largest(parts: &[Why]) -> f32 {
    parts.iter().map(|part| part.amount.abs()).fold(NEGLIGIBLE, f32::max)
}

fn amounts(pane: &mut Pane, parts: &[Why], depth: usize, deepest: usize, scale: f32) {
    let mut parts: Vec<_> = parts.iter().filter(|part| part.amount.abs() >= NEGLIGIBLE).collect();
    parts.sort_by(|a, b| b.amount.abs().total_cmp(&a.amount.abs()));
    for part in parts {
        let style = if part.amount < 0.0 { theme::BAD } else { theme::GOOD };
        let label = Span::raw(format!("{}{}", "  ".repeat(depth), part.label));
        let amount = format!("{:+.2} {}", part.amount, bar(part.amount.abs() / scale, BAR));
        pane.columns(vec![label], vec![Span::styled(amount, style)], None);
        if depth < deepest {
            amounts(pane, &part.parts, depth + 1, deepest, scale);
        }
    }
}
