use std::borrow::Cow;

/// Makes one line of users' text safe for a terminal: controls and direction overrides become `�`, white space a blank.
pub fn printable(text: &str) -> Cow<'_, str> {
    let is_unsafe = |c: char| c.is_control() || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    if !text.contains(is_unsafe) {
        return Cow::Borrowed(text);
    }
    let stand_in = |c: char| if c.is_whitespace() { ' ' } else { char::REPLACEMENT_CHARACTER };
    text.chars().map(|c| if is_unsafe(c) { stand_in(c) } else { c }).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn escapes_lose_their_effect() {
        assert_eq!(super::printable("a\x1b[2J\tb\u{202e}"), "a�[2J b�");
    }
}
