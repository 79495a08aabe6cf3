//! A template's own text, normalised as sentences are.

use crate::schema::Node;
use crate::text::{Language, Sentence, fold, is_word_char};

/// Where a piece of text stands among its neighbours.
#[derive(Clone, Copy)]
pub(super) struct Place {
    first: bool,
    last: bool,
    in_bracket: bool,
}

impl Place {
    pub const WHOLE_TEMPLATE: Self = Self { first: true, last: true, in_bracket: false };
    pub const WHOLE_BRACKET: Self = Self { first: true, last: true, in_bracket: true };

    pub fn of_item(self, index: usize, items: usize) -> Self {
        Self { first: self.first && index == 0, last: self.last && index + 1 == items, ..self }
    }
}

/// Sentences lose the punctuation at the edges of their words, so "what time is it?" must lose it too.
///
/// At the end of a bracket or rule the neighbour is unknown, and both forms are kept.
pub(super) fn literal(text: &str, place: Place, language: &Language) -> Node {
    if text.chars().all(|c| is_word_char(c) || c == ' ') && !text.contains("  ") {
        return text_node(&fold(text, language));
    }
    let inside = normalise(text, false, false, language);
    // A bracket of marks alone, as in `{a}(.|,){b}`, is there to join its neighbours.
    let joins = place.in_bracket && !text.contains(is_word_char);
    let at_edge = normalise(text, place.first && !joins, place.last && !joins, language);
    if at_edge == inside { text_node(&inside) } else { Node::Choice(vec![text_node(&at_edge), text_node(&inside)]) }
}

/// Normalises text between two stand-in neighbours, which touch it unless it opens or closes a word.
fn normalise(text: &str, opens: bool, closes: bool, language: &Language) -> String {
    let gap = |apart: bool| if apart { " " } else { "" };
    let sentence = Sentence::new(&format!("0{}{text}{}0", gap(opens), gap(closes)), language);
    let mut normal = &sentence.text()[1..sentence.text().len() - 1];
    if opens && !text.starts_with(char::is_whitespace) {
        normal = normal.trim_start();
    }
    if closes && !text.ends_with(char::is_whitespace) {
        normal = normal.trim_end();
    }
    normal.to_owned()
}

fn text_node(text: &str) -> Node {
    if text.is_empty() { Node::EMPTY } else { Node::Text(text.into()) }
}
