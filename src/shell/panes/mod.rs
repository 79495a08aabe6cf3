//! The panes, as rows of styled text. The full screen draws them in boxes and the line prompt prints them.

mod dialog;
mod evidence;
mod help;
mod problems;
mod readings;
mod why;

use ratatui::style::Style;
use ratatui::text::{Line, Span};

pub use dialog::{correction, dialog};
pub use evidence::{domains, entities};
pub use help::{help, welcome};
pub use problems::{describe, problems};
pub use readings::{coloured, readings};
pub use why::why;

use crate::diagnostic::Origin;

/// What a click on a row leads to.
#[derive(Clone, Debug, PartialEq)]
pub enum Target {
    Reading(usize),
    Sentence(String),
    Place(Origin),
    Item(usize),
}

pub struct Row {
    pub line: Line<'static>,
    pub target: Option<Target>,
}

pub struct Pane {
    pub title: String,
    pub rows: Vec<Row>,
    /// The rows to keep in view until the user scrolls.
    pub focus: std::ops::Range<usize>,
    pub width: usize,
}

impl Pane {
    pub fn new(title: impl Into<String>, width: u16) -> Self {
        Self { title: title.into(), rows: Vec::new(), focus: 0..0, width: width.into() }
    }

    pub fn row(&mut self, line: impl Into<Line<'static>>, target: Option<Target>) {
        self.rows.push(Row { line: line.into(), target });
    }

    /// A row with `right` at its right edge. `left` gives way if they do not both fit.
    pub fn columns(&mut self, left: Vec<Span<'static>>, right: Vec<Span<'static>>, target: Option<Target>) {
        let room = self.width.saturating_sub(right.iter().map(Span::width).sum());
        let mut spans = shortened(left, room.saturating_sub(usize::from(!right.is_empty())));
        spans.push(" ".repeat(room.saturating_sub(spans.iter().map(Span::width).sum())).into());
        spans.extend(right);
        self.row(spans, target);
    }

    /// Text on as many rows as it needs, which hang from `lead`.
    pub fn text(&mut self, lead: &str, text: &str, style: Style, target: Option<Target>) {
        let hang = " ".repeat(Span::raw(lead).width());
        let options = textwrap::Options::new(self.width.max(1)).initial_indent(lead).subsequent_indent(&hang);
        for line in textwrap::wrap(&crate::text::printable(text), options) {
            self.row(Line::styled(line.into_owned(), style), target.clone());
        }
    }

    /// An empty row between two parts.
    pub fn gap(&mut self) {
        if !self.rows.is_empty() {
            self.row("", None);
        }
    }
}

fn shortened(spans: Vec<Span<'static>>, room: usize) -> Vec<Span<'static>> {
    if spans.iter().map(Span::width).sum::<usize>() <= room {
        return spans;
    }
    let (line, mut used) = (Line::from(spans), 1);
    let graphemes = line.styled_graphemes(Style::new()).map(|one| Span::styled(one.symbol.to_owned(), one.style));
    let fits = |grapheme: &Span| {
        used += grapheme.width();
        used <= room
    };
    graphemes.take_while(fits).chain(["…".into()]).collect()
}

/// A share of `cells` cells, padded to all of them.
fn bar(share: f32, cells: usize) -> String {
    let halves = (share.clamp(0.0, 1.0) * cells as f32 * 2.0).round() as usize;
    format!("{:cells$}", "█".repeat(halves / 2) + &"▌".repeat(halves % 2))
}

/// A place without its column.
pub fn place(origin: &Origin) -> String {
    if origin.line == 0 { origin.file.to_string() } else { format!("{}:{}", origin.file, origin.line) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn wide_characters_keep_the_columns_straight() {
        let mut pane = Pane::new("", 12);
        pane.columns(vec!["打开客厅的灯".into()], vec!["0.93".into()], None);
        assert_eq!(pane.rows[0].line.to_string(), "打开客… 0.93");
    }
}
