//! The editor pane: a view of one file's text, with highlighting, undo and errors in place.

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers, MouseEvent};
use edtui::actions::{DeleteLine, DeleteSelection, InsertChar};
use edtui::{
    EditorEventHandler, EditorMode, EditorState, EditorTheme, EditorView, Highlight, Index2, LineNumbers, Lines,
    RowIndex,
};
use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::widgets::Block;

use super::highlight::highlight;
use super::{keys, theme};
use crate::Name;
use crate::diagnostic::{Diagnostic, Origin};

/// Lines kept above a place that is jumped to.
const CONTEXT: usize = 4;
/// Columns for the borders, the longest line number and a tab.
const NARROWEST: u16 = 16;

pub struct Editor {
    pub file: Name,
    state: EditorState,
    handler: EditorEventHandler,
    newline: &'static str,
}

impl Editor {
    pub fn new(file: Name, text: &str) -> Self {
        let state = EditorState::default();
        let mut editor = Self { file, state, handler: EditorEventHandler::emacs_mode(), newline: "\n" };
        editor.load(text);
        editor
    }

    fn load(&mut self, text: &str) {
        // In a file that mixes line ends, the carriage returns stay in the lines, so that none is lost or added.
        let all_crlf = text.contains('\n') && text.matches('\n').count() == text.matches("\r\n").count();
        self.newline = if all_crlf { "\r\n" } else { "\n" };
        self.state.lines = Lines::new(text.split(self.newline).map(|line| line.chars().collect()).collect::<Vec<_>>());
        self.place(self.state.cursor);
    }

    pub fn text(&self) -> String {
        self.state.lines.iter_row().map(String::from_iter).collect::<Vec<_>>().join(self.newline)
    }

    /// Takes up a change that was made elsewhere, as a step that can be undone.
    pub fn follow(&mut self, text: &str) {
        if self.text() != text {
            let cursor = self.state.cursor;
            self.checkpoint();
            self.state.cursor = cursor;
            self.load(text);
        }
    }

    /// edtui records an undo step only within its own actions.
    fn checkpoint(&mut self) {
        let (lines, cursor) = (self.state.lines.clone(), self.state.cursor);
        self.state.execute(DeleteLine(0));
        (self.state.lines, self.state.cursor) = (lines, cursor);
    }

    fn place(&mut self, wanted: Index2) {
        let row = wanted.row.min(self.state.lines.len().saturating_sub(1));
        self.state.cursor = Index2::new(row, wanted.col.min(self.state.lines.len_col(row).unwrap_or(0)));
        self.state.selection = None;
        self.state.mode = EditorMode::Insert;
    }

    pub fn go_to(&mut self, origin: &Origin) {
        self.place(index(origin));
        self.state.set_viewport_offset(0, self.state.cursor.row.saturating_sub(CONTEXT));
    }

    pub fn cursor(&self) -> Origin {
        Origin {
            column: self.state.cursor.col as u32 + 1,
            ..Origin::line(self.file.clone(), self.state.cursor.row + 1)
        }
    }

    /// What is being searched for.
    pub fn query(&self) -> Option<String> {
        (self.state.mode == EditorMode::Search).then(|| self.state.search_pattern())
    }

    pub fn undo(&mut self) {
        self.state.undo();
    }

    pub fn redo(&mut self) {
        self.state.redo();
    }

    pub fn find(&mut self) {
        self.key(KeyEvent::new(KeyCode::Char('s'), KeyModifiers::CONTROL));
    }

    pub fn stop_finding(&mut self) {
        self.key(KeyEvent::new(KeyCode::Char('g'), KeyModifiers::CONTROL));
    }

    pub fn key(&mut self, event: KeyEvent) {
        use KeyCode::*;
        if self.state.mode == EditorMode::Search {
            if let Some(letter) = keys::typed(event) {
                return self.handler.on_key_event(KeyEvent::from(Char(letter)), &mut self.state);
            }
        } else if self.end_selection(matches!(event.code, Backspace | Delete) || keys::typed(event).is_some())
            && matches!(event.code, Backspace | Delete)
        {
            return;
        }
        match event.code {
            Enter if self.state.mode == EditorMode::Insert => {
                let line = self.state.lines.get(RowIndex::new(self.state.cursor.row)).into_iter().flatten();
                let indent: String = line.take(self.state.cursor.col).take_while(|c| matches!(c, ' ' | '\t')).collect();
                self.paste(&format!("\n{indent}"));
            }
            // YAML forbids tabs, and catalogs need them.
            Tab if !self.file.ends_with(".tsv") => self.paste("  "),
            // edtui panics on keys that it does not know.
            Char(_) | Enter | Tab | Backspace | Delete | Left | Right | Up | Down | Home | End | PageUp | PageDown => {
                self.handler.on_key_event(event, &mut self.state);
            }
            _ => {}
        }
    }

    /// Leaves a selection made with the mouse. Says whether it deleted one.
    fn end_selection(&mut self, delete: bool) -> bool {
        let deletes = delete && self.state.selection.is_some();
        if deletes {
            self.state.execute(DeleteSelection);
        }
        self.place(self.state.cursor);
        deletes
    }

    pub fn paste(&mut self, text: &str) {
        if !self.end_selection(true) {
            self.checkpoint();
        }
        // Terminals send a pasted line end as a carriage return.
        text.replace("\r\n", "\n").replace('\r', "\n").chars().for_each(|c| self.state.execute(InsertChar(c)));
    }

    pub fn mouse(&mut self, event: MouseEvent) {
        self.handler.on_mouse_event(event, &mut self.state);
    }

    pub fn draw(&mut self, frame: &mut Frame, area: Rect, block: Block, problems: &[Diagnostic], focused: bool) {
        // edtui never finishes wrapping a character that is wider than the room for it.
        if area.width < NARROWEST {
            return frame.render_widget(block, area);
        }
        self.state.highlights = self.highlights(area.height.into(), problems);
        let theme = EditorTheme::default()
            .base(theme::PLAIN)
            .block(block)
            .selection_style(theme::SELECTED)
            .line_numbers_style(theme::FAINT)
            .hide_status_line()
            .hide_cursor();
        let view = EditorView::new(&mut self.state).theme(theme).line_numbers(LineNumbers::Absolute).tab_width(4);
        frame.render_widget(view.wrap(true), area);
        if let Some(position) = self.state.cursor_screen_position().filter(|_| focused) {
            frame.set_cursor_position(position);
        }
    }

    /// For the lines that can be on screen with the cursor. Where two overlap, edtui shows the first.
    fn highlights(&self, height: usize, problems: &[Diagnostic]) -> Vec<Highlight> {
        let mistakes = problems.iter().filter(|problem| problem.origin.file == self.file && problem.origin.line > 0);
        let mut highlights: Vec<_> = mistakes
            .map(|problem| {
                let start = index(&problem.origin);
                let end = Index2::new(start.row, start.col + problem.width.saturating_sub(1) as usize);
                Highlight::new(
                    start,
                    end,
                    if problem.is_error() { theme::MISTAKE } else { theme::DOUBTFUL.underlined() },
                )
            })
            .collect();
        let first = self.state.cursor.row.saturating_sub(height);
        for (row, letters) in self.state.lines.iter_row().enumerate().skip(first).take(2 * height) {
            let line = String::from_iter(letters);
            let (mut byte, mut column) = (0, 0);
            let mut advance = |to: usize| {
                column += line[std::mem::replace(&mut byte, to)..to].chars().count();
                column
            };
            for (bytes, style) in highlight(&self.file, &line).into_iter().filter(|(bytes, _)| !bytes.is_empty()) {
                let (start, end) = (advance(bytes.start), advance(bytes.end));
                highlights.push(Highlight::new(Index2::new(row, start), Index2::new(row, end - 1), style));
            }
        }
        highlights
    }
}

fn index(origin: &Origin) -> Index2 {
    Index2::new(origin.line.saturating_sub(1) as usize, origin.column.saturating_sub(1) as usize)
}

#[cfg(test)]
mod tests {
    use crossterm::event::{MouseButton, MouseEventKind};
    use proptest::prelude::*;
    use ratatui::backend::TestBackend;

    use super::*;

    #[test]
    fn line_ends_survive() {
        for text in ["", "a", "a\n\n", "a\r\nb\r\n", "a\r\nb\n"] {
            assert_eq!(Editor::new("a.ron".into(), text).text(), text);
        }
    }

    #[test]
    fn new_lines_are_indented_and_every_change_can_be_undone() {
        let mut editor = Editor::new("a.ron".into(), "  a\n");
        editor.key(KeyCode::End.into());
        editor.key(KeyCode::Enter.into());
        editor.paste("b\rc");
        assert_eq!(editor.text(), "  a\n  b\nc\n");
        editor.follow("other");
        (0..3).for_each(|_| editor.undo());
        assert_eq!(editor.text(), "  a\n");
    }

    fn poke(editor: &mut Editor, (what, column, row): (usize, u16, u16)) {
        use KeyCode::*;
        use MouseEventKind::{Down as Press, Drag, ScrollDown};
        let keys = [Char('灯'), Enter, Tab, Backspace, Delete, Left, Right, Up, Down, End, PageDown, Insert, F(9)];
        let mouse = |kind| MouseEvent { kind, column, row, modifiers: KeyModifiers::NONE };
        let letter = Char(char::from(b'a' + (column + 7 * row) as u8 % 26));
        match what {
            0 => editor.undo(),
            1 => editor.redo(),
            2 => editor.find(),
            3 => editor.paste("a\nb"),
            4 => editor.mouse(mouse(Press(MouseButton::Left))),
            5 => editor.mouse(mouse(Drag(MouseButton::Left))),
            6 => editor.mouse(mouse(ScrollDown)),
            7 => editor.key(KeyEvent::new(letter, KeyModifiers::CONTROL)),
            8 => editor.key(KeyEvent::new(letter, KeyModifiers::ALT)),
            _ => editor.key(keys[what % keys.len()].into()),
        }
    }

    proptest! {
        #![proptest_config(crate::testing::seeded(500))]
        #[test]
        fn no_keys_clicks_or_sizes_panic(
            text in "[a灯\t\n\"{ ]{0,12}",
            steps in prop::collection::vec((0..22usize, 0..14u16, 0..8u16), 0..40),
            (width, height) in (0..40u16, 0..8u16),
        ) {
            let mut editor = Editor::new("a.ron".into(), &text);
            let mut terminal = ratatui::Terminal::new(TestBackend::new(width, height)).unwrap();
            for step in steps {
                terminal.draw(|frame| editor.draw(frame, frame.area(), Block::bordered(), &[], true)).unwrap();
                poke(&mut editor, step);
            }
        }
    }
}
