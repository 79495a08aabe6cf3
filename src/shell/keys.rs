//! Every key, as a named action. The help and the hints are made from these tables.

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    Help,
    Edit,
    Browse,
    EditOutside,
    Correct,
    NextProblem,
    Details,
    NextReading,
    PreviousReading,
    Save,
    Back,
    Interrupt,
    Quit,
    Submit,
    Complete,
    Line(LineAction),
    Undo,
    Redo,
    Find,
    Move(isize),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LineAction {
    Left,
    Right,
    WordLeft,
    WordRight,
    Start,
    End,
    Backspace,
    Delete,
    CutWord,
    CutToStart,
    CutToEnd,
    PasteCut,
    Older,
    Newer,
    Search,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Key(KeyModifiers, KeyCode);

pub struct Binding {
    pub keys: &'static [Key],
    pub action: Action,
    pub help: &'static str,
}

const fn key(code: KeyCode) -> Key {
    Key(KeyModifiers::NONE, code)
}

const fn ctrl(letter: char) -> Key {
    Key(KeyModifiers::CONTROL, KeyCode::Char(letter))
}

const fn alt(letter: char) -> Key {
    Key(KeyModifiers::ALT, KeyCode::Char(letter))
}

macro_rules! bindings {
    ($($($key:expr),+ => $action:expr, $help:literal;)*) => {{
        #[allow(unused_imports)]
        use {Action::*, KeyCode as K, LineAction::*};
        &[$(Binding { keys: &[$($key),+], action: $action, help: $help }),*]
    }};
}

pub const EVERYWHERE: &[Binding] = bindings! {
    key(K::F(1)) => Help, "this help";
    key(K::F(2)) => Edit, "edit the reading's pattern; go between the editor and the sentence";
    key(K::F(3)) => Browse, "browse domains, intents, samples, catalogs and files";
    key(K::F(4)) => EditOutside, "open $EDITOR at the pattern";
    key(K::F(5)) => Correct, "correct the reading, to keep it as a case, example or pattern";
    key(K::F(6)) => NextProblem, "go to the next error or failing case";
    key(K::F(7)) => Details, "the whole explanation, on the whole screen";
    ctrl('s') => Save, "save the edited files";
    key(K::Esc) => Back, "close or leave what is open";
    ctrl('c') => Interrupt, "clear the line; on an empty line, quit";
    ctrl('q') => Quit, "quit";
};

pub const SENTENCE: &[Binding] = bindings! {
    key(K::Enter), ctrl('j') => Submit, "say the sentence to the dialog, or run the :command";
    key(K::Tab) => Complete, "complete from the grammar and catalogs; again for the next";
    key(K::PageDown), ctrl('n') => NextReading, "select the next reading";
    key(K::PageUp), ctrl('p') => PreviousReading, "select the previous reading";
    key(K::Up) => Line(Older), "an older line";
    key(K::Down) => Line(Newer), "a newer line";
    ctrl('r') => Line(Search), "search the history; again for an older match";
    key(K::Left), ctrl('b') => Line(Left), "a character left";
    key(K::Right), ctrl('f') => Line(Right), "a character right";
    Key(KeyModifiers::CONTROL, K::Left), alt('b') => Line(WordLeft), "a word left";
    Key(KeyModifiers::CONTROL, K::Right), alt('f') => Line(WordRight), "a word right";
    key(K::Home), ctrl('a') => Line(Start), "to the start";
    key(K::End), ctrl('e') => Line(End), "to the end";
    key(K::Backspace), ctrl('h') => Line(Backspace), "delete to the left";
    key(K::Delete), ctrl('d') => Line(Delete), "delete to the right; Ctrl-D on an empty line quits";
    ctrl('w') => Line(CutWord), "cut a word";
    ctrl('u') => Line(CutToStart), "cut to the start";
    ctrl('k') => Line(CutToEnd), "cut to the end";
    ctrl('y') => Line(PasteCut), "paste what was cut";
};

/// The editor's other keys are Emacs's.
pub const EDITOR: &[Binding] = bindings! {
    ctrl('z') => Undo, "undo";
    ctrl('r') => Redo, "redo";
    ctrl('f') => Find, "find; again for the next match, Enter to stay there";
};

pub const LIST: &[Binding] = bindings! {
    key(K::Down), ctrl('n') => Move(1), "down";
    key(K::Up), ctrl('p') => Move(-1), "up";
    key(K::PageDown) => Move(10), "ten down";
    key(K::PageUp) => Move(-10), "ten up";
    key(K::Enter), ctrl('j') => Submit, "open the item, or try the sentence; type to filter";
};

pub const SECTIONS: [(&str, &[Binding]); 4] =
    [("Everywhere", EVERYWHERE), ("In the sentence", SENTENCE), ("In the editor", EDITOR), ("In lists", LIST)];

pub fn action(local: &[Binding], event: KeyEvent) -> Option<Action> {
    let pressed = Key(event.modifiers, event.code);
    local.iter().chain(EVERYWHERE).find(|binding| binding.keys.contains(&pressed)).map(|binding| binding.action)
}

/// The character that a key types. Windows reports AltGr as Ctrl and Alt together.
pub fn typed(event: KeyEvent) -> Option<char> {
    let is_chord = event.modifiers.contains(KeyModifiers::CONTROL) != event.modifiers.contains(KeyModifiers::ALT);
    event.code.as_char().filter(|_| !is_chord)
}

/// The name of an action's first key.
pub fn name(action: Action) -> String {
    let mut bindings = SECTIONS.iter().flat_map(|(_, bindings)| *bindings);
    bindings.find(|binding| binding.action == action).map(|binding| binding.keys[0].to_string()).unwrap_or_default()
}

impl std::fmt::Display for Key {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(match self.0 {
            KeyModifiers::CONTROL => "Ctrl-",
            KeyModifiers::ALT => "Alt-",
            _ => "",
        })?;
        match self.1 {
            KeyCode::Char(letter) => write!(f, "{}", letter.to_ascii_uppercase()),
            KeyCode::PageDown => f.write_str("PgDn"),
            KeyCode::PageUp => f.write_str("PgUp"),
            KeyCode::F(number) => write!(f, "F{number}"),
            other => write!(f, "{other:?}"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_key_has_two_meanings() {
        for local in [SENTENCE, EDITOR, LIST] {
            let keys: Vec<_> = local.iter().chain(EVERYWHERE).flat_map(|binding| binding.keys).collect();
            for (at, key) in keys.iter().enumerate() {
                assert!(!keys[..at].contains(key), "{key}");
            }
        }
    }
}
