//! Styles. They use the terminal's own palette and no background, so they suit light and dark terminals alike.
//! Colour never carries a meaning alone.

use ratatui::buffer::Buffer;
use ratatui::style::{Color, Style};

use crate::text::printable;

pub const PLAIN: Style = Style::new();
pub const FAINT: Style = Style::new().dim();
pub const STRONG: Style = Style::new().bold();
pub const SELECTED: Style = Style::new().reversed();
pub const ACCENT: Style = Style::new().cyan().bold();
pub const GOOD: Style = Style::new().green();
pub const BAD: Style = Style::new().red();
pub const DOUBTFUL: Style = Style::new().magenta();
pub const MISTAKE: Style = Style::new().red().reversed();

pub const KEY: Style = Style::new().bold();
pub const STRING: Style = Style::new().green();
pub const SLOT: Style = Style::new().cyan().bold();
pub const RULE: Style = Style::new().magenta();

/// The colour of a frame's nth slot.
pub fn slot(nth: usize) -> Style {
    const COLOURS: [Color; 4] = [Color::Cyan, Color::Magenta, Color::Green, Color::LightBlue];
    Style::new().fg(COLOURS[nth % COLOURS.len()])
}

pub fn wants_colour() -> bool {
    std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty())
}

/// The last step of every drawing: users' text loses its control characters, and colour goes if it is unwanted.
pub fn finish(buffer: &mut Buffer, colour: bool) {
    for cell in &mut buffer.content {
        if let std::borrow::Cow::Owned(safe) = printable(cell.symbol()) {
            cell.set_char(safe.chars().next().unwrap_or(' '));
        }
        if !colour {
            cell.set_fg(Color::Reset).set_bg(Color::Reset);
        }
    }
}
