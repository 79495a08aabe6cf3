//! The entities that the readings name, and each domain's best score.

use ratatui::text::Span;

use super::{Pane, Target, bar};
use crate::frame::{Entity, Slot, Value};
use crate::shell::current::Current;
use crate::shell::theme;

/// The selected reading's come first; the others are faint.
pub fn entities(current: &Current, width: u16) -> Pane {
    let mut pane = Pane::new("Entities", width);
    let mut ranks: Vec<_> = (0..current.readings().len()).collect();
    ranks.sort_by_key(|&rank| rank != current.selected);
    let mut seen = Vec::new();
    for rank in ranks {
        let style = if rank == current.selected { theme::PLAIN } else { theme::FAINT };
        for (name, entity) in hits(&current.readings()[rank].slots) {
            if seen.contains(&(&entity.catalog, &entity.id)) {
                continue;
            }
            seen.push((&entity.catalog, &entity.id));
            let left = vec![
                Span::styled(format!("{} ", entity.catalog), theme::FAINT),
                Span::styled(name, style),
                Span::styled(entity.attributes.values().map(attribute).collect::<String>(), theme::FAINT),
            ];
            let similarity = Span::styled(format!("{:.2}", entity.similarity), style);
            pane.columns(left, vec![similarity], Some(Target::Reading(rank)));
        }
    }
    pane
}

fn attribute(value: &Value) -> String {
    match value {
        Value::List(values) => values.iter().map(attribute).collect(),
        value => format!(" · {value}"),
    }
}

fn hits(slots: &[Slot]) -> Vec<(String, &Entity)> {
    let mut found = Vec::new();
    for slot in slots {
        if let Some(entity) = &slot.entity {
            found.push((slot.value.to_string(), &**entity));
            found.extend(entity.ties.iter().map(|tie| (format!("or {}", tie.name), &tie.entity)));
        }
        found.extend(slot.frame.iter().flat_map(|frame| hits(&frame.slots)));
    }
    found
}

pub fn domains(current: &Current, width: u16) -> Pane {
    let mut pane = Pane::new(if width < 32 { "Domains raw→calibr." } else { "Domains: raw → calibrated" }, width);
    let readings = current.readings();
    let is_best = |&(rank, reading): &(usize, &crate::frame::Hypothesis)| {
        readings[..rank].iter().all(|better| better.domain != reading.domain)
    };
    let top = readings.iter().map(|reading| reading.calibrated).fold(f32::MIN, f32::max);
    let cells = pane.width.saturating_sub(22).min(10);
    for (rank, best) in readings.iter().enumerate().filter(is_best) {
        let share = Span::styled(bar((best.calibrated - top).exp(), cells), theme::slot(0));
        let scores = format!("{:5.1} →{:5.1}", best.score, best.calibrated);
        pane.columns(vec![best.domain.to_string().into()], vec![share, scores.into()], Some(Target::Reading(rank)));
    }
    pane
}
