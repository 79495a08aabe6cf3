//! The tokens of RON or JSON text, however broken, for changing and colouring it in place.

use std::ops::Range;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Comment,
    /// With its quotes.
    String,
    /// A name or a number.
    Word,
    Mark(char),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Token {
    pub kind: Kind,
    pub bytes: Range<usize>,
}

pub(crate) fn tokens(text: &str) -> impl Iterator<Item = Token> {
    let mut end = 0;
    std::iter::from_fn(move || {
        let rest = text[end..].trim_start();
        let start = text.len() - rest.len();
        let (kind, length) = first_token(rest)?;
        end = start + length.unwrap_or(rest.len());
        Some(Token { kind, bytes: start..end })
    })
}

/// No length means that the token runs to the end.
fn first_token(text: &str) -> Option<(Kind, Option<usize>)> {
    let first = text.chars().next()?;
    let through = |from: usize, closer: &str| text[from..].find(closer).map(|at| from + at + closer.len());
    let hashes = text.strip_prefix('r').map(|rest| &rest[..rest.len() - rest.trim_start_matches('#').len()]);
    let is_word = |c: char| c.is_alphanumeric() || c == '_';
    Some(if text.starts_with("//") {
        (Kind::Comment, text.find(['\r', '\n']))
    } else if text.starts_with("/*") {
        (Kind::Comment, through(2, "*/"))
    } else if first == '"' {
        (Kind::String, quoted_length(text))
    } else if let Some(hashes) = hashes.filter(|hashes| text[1 + hashes.len()..].starts_with('"')) {
        (Kind::String, through(2 + hashes.len(), &format!("\"{hashes}")))
    } else if is_word(first) {
        (Kind::Word, text.find(|c| !is_word(c)))
    } else {
        (Kind::Mark(first), Some(first.len_utf8()))
    })
}

/// The bytes of the double-quoted string that starts the text, if it is closed.
pub(crate) fn quoted_length(text: &str) -> Option<usize> {
    let mut escaped = false;
    let closer = text.bytes().skip(1).position(|byte| {
        let closes = byte == b'"' && !escaped;
        escaped = byte == b'\\' && !escaped;
        closes
    });
    closer.map(|at| at + 2)
}
