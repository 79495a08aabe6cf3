//! The input line: editing, history, history search and cycling through completions.

use rustyline::history::{FileHistory, History, SearchDirection};
use rustyline::line_buffer::{ChangeListener, DeleteListener, Direction, LineBuffer};
use rustyline::{At, Word};

use super::keys::LineAction;
use crate::text::printable;

/// Bytes. What is typed or pasted beyond this is dropped.
const LONGEST_LINE: usize = 4096;

pub struct Input {
    line: LineBuffer,
    pub history: FileHistory,
    /// The history entry on show, and the line that it displaced.
    recalled: Option<(usize, String)>,
    search: Option<Search>,
    /// The completions on offer, and the one on show.
    completions: Option<(Vec<String>, usize)>,
    cut: Removed,
}

struct Search {
    query: String,
    found: bool,
}

/// Remembers the text that an edit removed.
#[derive(Default)]
struct Removed(String);

impl DeleteListener for Removed {
    fn delete(&mut self, _: usize, text: &str, _: Direction) {
        text.clone_into(&mut self.0);
    }
}

impl ChangeListener for Removed {
    fn insert_char(&mut self, _: usize, _: char) {}
    fn insert_str(&mut self, _: usize, _: &str) {}
    fn replace(&mut self, _: usize, _: &str, _: &str) {}
}

impl Input {
    pub fn new(history: FileHistory) -> Self {
        let line = LineBuffer::with_capacity(LONGEST_LINE);
        Self { line, history, recalled: None, search: None, completions: None, cut: Removed::default() }
    }

    pub fn text(&self) -> &str {
        self.line.as_str()
    }

    pub fn before_cursor(&self) -> &str {
        &self.text()[..self.line.pos()]
    }

    pub fn prompt(&self) -> String {
        match &self.search {
            Some(Search { query, found: true }) => format!("search “{query}” › "),
            Some(Search { query, found: false }) => format!("no “{query}” › "),
            None => "› ".to_owned(),
        }
    }

    pub fn completions(&self) -> Option<(&[String], usize)> {
        self.completions.as_ref().map(|(all, shown)| (all.as_slice(), *shown))
    }

    pub fn set(&mut self, text: &str) {
        self.settle();
        self.recalled = None;
        self.show(text);
    }

    /// Empties the line into the history.
    pub fn take(&mut self) -> String {
        let text = self.text().to_owned();
        let _ = self.history.add(&text); // Adding in memory cannot fail.
        self.set("");
        text
    }

    /// Ends a search or a completion, keeping the line. Says whether there was one.
    pub fn settle(&mut self) -> bool {
        self.search.take().is_some() | self.completions.take().is_some()
    }

    pub fn insert(&mut self, text: &str) {
        self.completions = None;
        match &mut self.search {
            Some(search) => {
                search.query.push_str(&printable(text));
                self.search_before(self.recalled_at() + 1);
            }
            None => self.write(text),
        }
    }

    /// Shows the next completion, asking for them first if none are on offer.
    pub fn complete(&mut self, find: impl FnOnce(&str) -> Vec<String>) {
        self.search = None;
        let (all, shown) = match self.completions.take() {
            Some((all, shown)) => (all, shown + 1),
            None => (find(self.text()), 0),
        };
        if let Some(shown) = shown.checked_rem(all.len()) {
            self.show(&all[shown]);
            self.completions = (all.len() > 1).then_some((all, shown));
        }
    }

    pub fn act(&mut self, action: LineAction) {
        if let (LineAction::Backspace, Some(search)) = (action, &mut self.search) {
            search.query.pop();
            return self.search_before(self.history.len());
        }
        if action != LineAction::Search {
            self.settle();
        }
        let (line, lost) = (&mut self.line, &mut Removed::default());
        match action {
            LineAction::Left => _ = line.move_backward(1),
            LineAction::Right => _ = line.move_forward(1),
            LineAction::WordLeft => _ = line.move_to_prev_word(Word::Emacs, 1),
            LineAction::WordRight => _ = line.move_to_next_word(At::AfterEnd, Word::Emacs, 1),
            LineAction::Start => _ = line.move_home(),
            LineAction::End => _ = line.move_end(),
            LineAction::Backspace => _ = line.backspace(1, lost),
            LineAction::Delete => _ = line.delete(1, lost),
            LineAction::CutWord => _ = line.delete_prev_word(Word::Big, 1, &mut self.cut),
            LineAction::CutToStart => _ = line.discard_line(&mut self.cut),
            LineAction::CutToEnd => _ = line.kill_line(&mut self.cut),
            LineAction::PasteCut => _ = line.yank(&self.cut.0, 1, lost),
            LineAction::Older => self.recall(self.recalled_at().saturating_sub(1)),
            LineAction::Newer => self.recall(self.recalled_at() + 1),
            LineAction::Search if self.search.is_some() => self.search_before(self.recalled_at()),
            LineAction::Search => self.search = Some(Search { query: String::new(), found: true }),
        }
    }

    fn write(&mut self, text: &str) {
        let text = printable(text);
        let fitting = text.floor_char_boundary(LONGEST_LINE - self.line.len());
        self.line.yank(&text[..fitting], 1, &mut Removed::default());
    }

    fn show(&mut self, text: &str) {
        self.line.update("", 0, &mut Removed::default());
        self.write(text);
    }

    fn recalled_at(&self) -> usize {
        self.recalled.as_ref().map_or(self.history.len(), |(at, _)| *at)
    }

    /// Past the newest entry is the line that was being typed.
    fn recall(&mut self, at: usize) {
        let typed = self.recalled.take().map_or_else(|| self.text().to_owned(), |(_, typed)| typed);
        let entry = self.history.iter().nth(at).cloned();
        self.show(entry.as_ref().unwrap_or(&typed));
        self.recalled = entry.map(|_| (at, typed));
    }

    fn search_before(&mut self, end: usize) {
        let Some(search) = &mut self.search else { return };
        let from = end.min(self.history.len()).checked_sub(1);
        let hit = from.and_then(|from| self.history.search(&search.query, from, SearchDirection::Reverse).ok()?);
        search.found = hit.is_some() || search.query.is_empty();
        if let Some(at) = hit.map(|hit| hit.idx) {
            self.recall(at);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn after(lines: &[&str]) -> Input {
        let mut input = Input::new(FileHistory::new());
        for line in lines {
            input.insert(line);
            input.take();
        }
        input
    }

    #[test]
    fn history_returns_to_the_unfinished_line() {
        let mut input = after(&["one", "two"]);
        input.insert("thr");
        [LineAction::Older; 3].into_iter().for_each(|action| input.act(action));
        assert_eq!(input.text(), "one");
        [LineAction::Newer; 3].into_iter().for_each(|action| input.act(action));
        assert_eq!(input.text(), "thr");
    }

    #[test]
    fn searching_again_finds_an_older_line() {
        let mut input = after(&["play jazz", "stop", "play rock"]);
        input.act(LineAction::Search);
        input.insert("pl");
        assert_eq!(input.text(), "play rock");
        input.act(LineAction::Search);
        assert_eq!(input.text(), "play jazz");
        input.insert("x");
        assert_eq!(input.prompt(), "no “plx” › ");
    }

    #[test]
    fn a_huge_paste_is_cut_between_characters() {
        let mut input = after(&[]);
        input.insert(&"灯\n\n".repeat(LONGEST_LINE));
        assert!(input.text().starts_with("灯  灯") && input.text().len() <= LONGEST_LINE);
    }
}
