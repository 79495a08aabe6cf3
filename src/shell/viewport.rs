//! Draws panes in boxes, and remembers where they are and how far they are scrolled, for the mouse.

use ratatui::Frame;
use ratatui::layout::{Margin, Rect};
use ratatui::text::{Line, Span};
use ratatui::widgets::{Block, BorderType, Padding, Paragraph};
use rustc_hash::FxHashMap;

use super::panes::{Pane, Target};
use super::theme;

/// A place in the layout.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Slot {
    Dialog,
    Readings,
    Why,
    Domains,
    Entities,
    Problems,
    Editor,
    Overlay,
}

#[derive(Default)]
pub struct Viewports {
    drawn: Vec<Drawn>,
    /// The first row of each pane that the user has scrolled.
    scrolled: FxHashMap<Slot, usize>,
}

struct Drawn {
    slot: Slot,
    area: Rect,
    first: usize,
    targets: Vec<Option<Target>>,
}

pub fn boxed(title: &str, focused: bool) -> Block<'static> {
    let title = Span::styled(format!(" {title} "), if focused { theme::ACCENT } else { theme::STRONG }.not_dim());
    let block = Block::bordered().border_type(BorderType::Rounded).title(title);
    block.border_style(if focused { theme::ACCENT.not_bold() } else { theme::FAINT })
}

/// The width of a pane's text.
pub fn inside(area: Rect) -> u16 {
    area.width.saturating_sub(4)
}

impl Viewports {
    pub fn begin_frame(&mut self) {
        self.drawn.clear();
    }

    pub fn reset(&mut self) {
        self.scrolled.clear();
    }

    pub fn scroll(&mut self, slot: Slot, rows: isize) {
        let shown = self.drawn.iter().find(|drawn| drawn.slot == slot).map_or(0, |drawn| drawn.first);
        let first = self.scrolled.entry(slot).or_insert(shown);
        *first = first.saturating_add_signed(rows);
    }

    pub fn at(&self, column: u16, row: u16) -> Option<(Slot, Option<Target>)> {
        let drawn = self.drawn.iter().find(|drawn| drawn.area.contains((column, row).into()))?;
        Some((drawn.slot, drawn.targets.get(usize::from(row - drawn.area.y)).cloned().flatten()))
    }

    /// Notes the place of something that draws itself.
    pub fn reserve(&mut self, slot: Slot, area: Rect) {
        self.drawn.push(Drawn { slot, area, first: 0, targets: Vec::new() });
    }

    pub fn draw(&mut self, frame: &mut Frame, slot: Slot, area: Rect, pane: Pane) {
        let inner = area.inner(Margin::new(2, 1));
        let height = usize::from(inner.height);
        let last_first = pane.rows.len().saturating_sub(height);
        let first = match self.scrolled.get_mut(&slot) {
            Some(first) => {
                *first = last_first.min(*first);
                *first
            }
            None => pane.focus.end.saturating_sub(height).min(pane.focus.start).min(last_first),
        };
        let mut block = boxed(&pane.title, slot == Slot::Overlay).padding(Padding::horizontal(1));
        if first < last_first {
            block = block.title_bottom(Line::from(format!(" ↓ {} more ", last_first - first)).right_aligned());
        }
        let (lines, targets): (Vec<_>, _) =
            pane.rows.into_iter().skip(first).take(height).map(|row| (row.line, row.target)).unzip();
        frame.render_widget(Paragraph::new(lines).block(block), area);
        self.drawn.push(Drawn { slot, area: inner, first, targets });
    }
}
