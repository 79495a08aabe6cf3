//! Ties the editor pane to the project: where it opens, and how its text and the file follow each other.

use super::app::{App, Errand};
use super::editor::Editor;
use super::panes::{Target, describe, place};
use crate::diagnostic::{Diagnostic, Origin};

/// Bytes. The pane copies its text at every key, so a larger file belongs in the user's own editor.
const LARGEST_FILE: usize = 2 << 20;

impl App {
    /// The selected reading's pattern; failing that, where the editor is, or the first grammar.
    fn place_to_edit(&self) -> Origin {
        let engine = &self.session.snapshot.engine;
        let first_grammar = || self.session.documents.files().into_iter().find(|file| file.starts_with("grammars/"));
        let found = self.session.current.place(engine).or_else(|| self.editor.as_ref().map(Editor::cursor));
        found.unwrap_or_else(|| Origin::file(first_grammar().unwrap_or("grammars/main.ron".into())))
    }

    pub(super) fn open_editor(&mut self, place: Option<Origin>) {
        // Coming back to an unfinished edit must not move the cursor.
        let unfinished = self.editor.as_ref().filter(|editor| self.session.documents.is_unsaved(&editor.file));
        if place.is_some() || unfinished.is_none() {
            let place = place.unwrap_or_else(|| self.place_to_edit());
            if let Err(problem) = self.load(&place) {
                return self.report(&problem);
            }
        }
        (self.overlay, self.editing) = (None, true);
    }

    fn load(&mut self, place: &Origin) -> Result<(), Diagnostic> {
        let text = self.session.documents.text(&place.file)?;
        if text.len() > LARGEST_FILE {
            let problem = Diagnostic::error(Origin::file(place.file.clone()), "too large for the editor pane");
            return Err(problem.with_help("save it in another editor, and the shell will follow"));
        }
        let open = self.editor.take().filter(|editor| editor.file == place.file);
        let editor = self.editor.insert(open.unwrap_or_else(|| Editor::new(place.file.clone(), &text)));
        editor.follow(&text);
        editor.go_to(place);
        Ok(())
    }

    pub(super) fn edit(&mut self, change: impl FnOnce(&mut Editor)) {
        let Some(editor) = &mut self.editor else { return };
        let before = editor.text();
        change(editor);
        let after = editor.text();
        if after != before {
            self.session.documents.edit(&editor.file, &before, after);
        }
    }

    /// Shows changes that were made to the open file by a command or by another program.
    pub(super) fn follow_file(&mut self) {
        if let Some(editor) = &mut self.editor
            && let Ok(text) = self.session.documents.text(&editor.file)
        {
            editor.follow(&text);
        }
    }

    pub(super) fn edit_outside(&mut self) {
        let cursor = self.editor.as_ref().filter(|_| self.editing).map(Editor::cursor);
        let place = cursor.unwrap_or_else(|| self.place_to_edit());
        match self.session.documents.path(&place.file) {
            Err(problem) => self.report(&problem),
            Ok(_) if self.session.documents.is_unsaved(&place.file) => {
                self.message = Some(Err(format!("{} has unsaved edits; save or :revert them first", place.file)));
            }
            Ok(path) => self.errand = Some(Errand::EditOutside(path, place.line.max(1))),
        }
    }

    /// Goes round the errors; with none, round the failing cases and then the warnings.
    pub(super) fn next_problem(&mut self) {
        let at = |problem: &Diagnostic| (Target::Place(problem.origin.clone()), describe(problem));
        let mut stops: Vec<_> = self.session.problems().filter(|problem| problem.is_error()).map(at).collect();
        if stops.is_empty() {
            stops.extend(self.session.report.failing.iter().map(|case| {
                let origin = case.origin.as_ref().map(place).unwrap_or_default();
                (Target::Sentence(case.text.clone()), format!("{origin} expects {}", case.expected))
            }));
            stops.extend(self.session.problems().map(at));
        }
        match self.problems_visited.checked_rem(stops.len()).map(|next| stops.swap_remove(next)) {
            Some((target, text)) => {
                self.problems_visited += 1;
                self.message = Some(Err(text));
                self.go_to(target);
            }
            None => self.message = Some(Ok("No errors, warnings or failing cases".into())),
        }
    }
}
