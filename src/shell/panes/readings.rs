//! The ranked hypotheses, with the selected one unfolded into a tree.

use ratatui::text::{Line, Span};

use super::{Pane, Target};
use crate::eval::summary;
use crate::frame::{Hypothesis, Slot, Sources};
use crate::shell::current::Current;
use crate::shell::theme;

/// From this width on, rows name their recognisers.
const ROOM_FOR_SOURCES: usize = 76;

pub fn readings(current: &Current, width: u16) -> Pane {
    let mut pane = Pane::new("Hypotheses", width);
    let winner = current.winner();
    if let Some(meaning) = &current.in_dialog {
        pane.text("In this dialog: ", meaning, theme::GOOD, None);
    } else if current.parse.intent.is_none() {
        let verdict = Span::styled("Not understood", theme::BAD.bold());
        pane.columns(vec![verdict], vec![format!("{:.2}", current.parse.confidence).into()], None);
    }
    for (rank, reading) in current.readings().iter().enumerate() {
        let (first, target) = (pane.rows.len(), Some(Target::Reading(rank)));
        let is_selected = rank == current.selected;
        let number = format!("{}{}", if is_selected { '▸' } else { ' ' }, rank + 1);
        let mut left = vec![
            Span::styled(number, if is_selected { theme::SELECTED } else { theme::PLAIN }),
            Span::styled(format!(" {} ", reading.domain), theme::FAINT),
            Span::styled(reading.intent.to_string(), if winner == Some(rank) { theme::STRONG } else { theme::PLAIN }),
        ];
        if !is_selected {
            let slots = reading.slots.iter().enumerate();
            left.extend(slots.map(|(nth, slot)| Span::styled(format!(" {}", brief(slot)), theme::slot(nth))));
        }
        pane.columns(left, standing(reading, pane.width), target.clone());
        if is_selected {
            tree(&mut pane, &reading.slots, "   ", None, &target);
            pane.focus = if rank == 0 { 0 } else { first }..pane.rows.len();
        }
        for next in current.parse.then.iter().filter(|_| winner == Some(rank)) {
            pane.columns(vec![Span::styled("   then ", theme::FAINT), summary(next).into()], Vec::new(), None);
        }
    }
    pane
}

fn standing(reading: &Hypothesis, width: usize) -> Vec<Span<'static>> {
    let sources = reading.sources.names().collect::<Vec<_>>().join("+") + " ";
    let sources = Span::styled(if width >= ROOM_FOR_SOURCES { sources } else { String::new() }, theme::FAINT);
    let label = match reading.refused {
        Some(_) => Span::styled("refused", theme::BAD),
        None if reading.sources.contains(Sources::SINGLE) => Span::styled("pattern", theme::GOOD),
        None => Span::styled("  guess", theme::DOUBTFUL),
    };
    vec![sources, label, format!(" {:.2}", reading.confidence).into()]
}

/// Nested slots take the colour of the outermost one, as its words do in the sentence.
fn tree(pane: &mut Pane, slots: &[Slot], trunk: &str, colour: Option<usize>, target: &Option<Target>) {
    for (nth, slot) in slots.iter().enumerate() {
        let (branch, below) = if nth + 1 == slots.len() { ("└ ", "  ") } else { ("├ ", "│ ") };
        let colour = colour.unwrap_or(nth);
        let role = slot.role.as_ref().map(|role| format!(":{role}")).unwrap_or_default();
        let group = slot.group.as_ref().map(|group| format!("#{group}")).unwrap_or_default();
        let value = slot.frame.as_ref().map_or_else(|| slot.value.to_string(), |frame| frame.intent.to_string());
        let remark = match &slot.text {
            None if slot.frame.is_none() => "  (implied)".to_owned(),
            Some(words) if slot.frame.is_none() && words.to_lowercase() != value.to_lowercase() => {
                format!("  “{words}”")
            }
            _ => String::new(),
        };
        let spans = vec![
            Span::styled(format!("{trunk}{branch}"), theme::FAINT),
            Span::styled(format!("{}{role}{group}", slot.name), theme::slot(colour)),
            format!("{} {value}", if slot.frame.is_some() { ":" } else { " =" }).into(),
            Span::styled(remark, theme::FAINT),
        ];
        pane.columns(spans, Vec::new(), target.clone());
        if let Some(frame) = &slot.frame {
            tree(pane, &frame.slots, &format!("{trunk}{below}"), Some(colour), target);
        }
    }
}

fn brief(slot: &Slot) -> String {
    match &slot.frame {
        Some(frame) => format!("{}={}", slot.name, call(&frame.intent, &frame.slots)),
        None => format!("{}={}", slot.name, slot.value),
    }
}

fn call(intent: &str, slots: &[Slot]) -> String {
    format!("{intent}({})", slots.iter().map(brief).collect::<Vec<_>>().join(", "))
}

/// The current sentence, with the selected reading's slots in their colours, or the word that stopped it marked.
pub fn coloured(current: &Current) -> Line<'static> {
    let is_refused = current.parse.intent.is_none() && current.selected == 0;
    let slots = current.reading().filter(|_| !is_refused).map(|reading| &reading.slots[..]).unwrap_or_default();
    let slots = slots.iter().chain(current.parse.then.iter().flat_map(|next| &next.slots)).enumerate();
    let slots = slots.filter_map(|(nth, slot)| Some((slot.start?..slot.end?, theme::slot(nth).underlined())));
    let stop = current.misses.first().filter(|_| current.shows_misses()).and_then(|miss| miss.at.clone());
    let marks: Vec<_> = slots.chain(stop.map(|at| (at, theme::BAD.bold()))).collect();
    let mut spans: Vec<Span> = Vec::new();
    for (at, letter) in current.text().chars().enumerate() {
        let style = marks.iter().find(|(place, _)| place.contains(&at)).map_or(theme::PLAIN, |(_, style)| *style);
        match spans.last_mut() {
            Some(last) if last.style == style => last.content.to_mut().push(letter),
            _ => spans.push(Span::styled(letter.to_string(), style)),
        }
    }
    spans.into()
}
