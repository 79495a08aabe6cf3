//! Building blocks for labelled sentences, patterns and replies.

use crate::Name;
use crate::frame::{Label, LabelledFrame, LabelledSentence};
use crate::grammar::Template;
use crate::text::composed;

/// A labelled sentence, put together from left to right.
#[derive(Debug, Default)]
pub(super) struct Utterance {
    pub text: String,
    pub labels: Vec<Label>,
}

impl Utterance {
    /// Adds words that fill a slot. Space around them stays outside the label.
    pub fn push_labelled(&mut self, words: &str, label: Label) {
        let start = self.text.chars().count() + words.chars().take_while(|c| c.is_whitespace()).count();
        let end = start + words.trim().chars().count();
        self.text.push_str(words);
        if start < end {
            self.labels.push(Label { start, end, ..label });
        }
    }

    pub fn words_of(&self, label: &Label) -> String {
        self.text.chars().take(label.end).skip(label.start).collect()
    }

    pub fn labelled(self, intent: Option<&str>) -> LabelledSentence {
        let frame = intent.map(|intent| LabelledFrame { intent: intent.into(), slots: self.labels });
        LabelledSentence { text: self.text, domain: None, frame }
    }
}

pub(super) fn template(text: &str) -> Template {
    Template { text: text.into(), ..Template::default() }
}

/// Text that stands for itself in a template.
pub(super) fn escaped(text: &str) -> String {
    let mut escaped = String::new();
    for c in text.chars() {
        if "()[]{}<>|;\\".contains(c) || (c == '+' && escaped.is_empty()) {
            escaped.push('\\');
        }
        escaped.push(c);
    }
    escaped
}

/// A name that is safe in a template and as a file's name.
pub(super) fn safe_name(name: &str) -> Name {
    let name = composed(name);
    let parts = name.split(|c: char| !c.is_alphanumeric() && c != '_' && c != '-').filter(|part| !part.is_empty());
    let name = parts.collect::<Vec<_>>().join("_");
    if name.is_empty() { "unnamed".into() } else { name.into() }
}

/// `{kind:slot}` in its shortest form. An open one also takes names that are not listed.
pub(super) fn slot_reference(kind: &str, slot: &str, open: bool) -> String {
    let star = if open { "*" } else { "" };
    if kind == slot { format!("{{{kind}{star}}}") } else { format!("{{{kind}{star}:{slot}}}") }
}

/// A reply or question in which `{slot}` stands for a slot's value. Other braces are only text.
pub(super) fn reply(text: &str) -> Template {
    let is_variable = |name: &str| {
        name.starts_with(|c: char| c.is_ascii_alphabetic())
            && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
    };
    let mut pieces = text.split('{');
    let mut reply = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        reply += &match piece.split_once('}') {
            Some((name, rest)) if is_variable(name) => format!("{{{{ {name} }}}}{rest}"),
            _ => format!("{{{{ '{{' }}}}{piece}"),
        };
    }
    template(&reply)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::grammar::Expression;

    #[test]
    fn a_reply_keeps_stray_braces_as_text() {
        assert_eq!(reply("Hi {name} {% x").text, "Hi {{ name }} {{ '{' }}% x");
    }

    proptest! {
        #![proptest_config(crate::testing::seeded(200))]
        #[test]
        fn escaped_text_stands_for_itself(text in r"[a+(){}<>|;\\\[\]]{1,8}") {
            let template = template(&escaped(&text));
            prop_assert_eq!(template.parse().unwrap(), Expression::Text(text.into()));
        }
    }
}
