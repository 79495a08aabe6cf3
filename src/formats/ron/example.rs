//! Inline examples: `a [large](size) one`, `[two teas](item/item)`, `[berlin](city:from#1)`.

use crate::Name;
use crate::diagnostic::Diagnostic;
use crate::frame::{Label, LabelledFrame, LabelledSentence};
use crate::grammar::Template;

const MAX_NESTING: usize = 16;

pub fn read(marked: &Template, intent: &Name) -> Result<LabelledSentence, Diagnostic> {
    let fault = |at: usize, message: &str| {
        marked
            .error_at(at..at + 1, message)
            .with_help("mark a slot as `[words](slot)`, or write `\\[` for the bracket itself")
    };
    let (mut text, mut length, mut slots) = (String::new(), 0, Vec::new());
    // For each open bracket: its byte, its place in the text, and the slots before it.
    let mut open: Vec<(usize, usize, Vec<Label>)> = Vec::new();
    let mut letters = marked.text.char_indices();
    while let Some((at, letter)) = letters.next() {
        match letter {
            '[' if open.len() == MAX_NESTING => return Err(fault(at, "slots nest too deep")),
            '[' => open.push((at, length, std::mem::take(&mut slots))),
            ']' => {
                let (_, start, before) = open.pop().ok_or_else(|| fault(at, "this `]` closes nothing"))?;
                let tag = letters.as_str().strip_prefix('(').and_then(|rest| rest.split_once(')'));
                let (tag, _) = tag
                    .filter(|(tag, _)| start < length && !tag.trim().is_empty())
                    .ok_or_else(|| fault(at, "this slot needs words and a name"))?;
                letters.nth(tag.chars().count() + 1);
                let label = label(tag, start, length, std::mem::replace(&mut slots, before));
                slots.push(label);
            }
            _ => {
                text.push(if letter == '\\' { letters.next().map_or(letter, |(_, escaped)| escaped) } else { letter });
                length += 1;
            }
        }
    }
    match open.first() {
        Some((at, ..)) => Err(fault(*at, "this `[` is never closed")),
        None => {
            Ok(LabelledSentence { text, domain: None, frame: Some(LabelledFrame { intent: intent.clone(), slots }) })
        }
    }
}

fn label(tag: &str, start: usize, end: usize, slots: Vec<Label>) -> Label {
    fn split(tag: &str, mark: char) -> (&str, Option<Name>) {
        tag.split_once(mark).map_or((tag.trim(), None), |(head, tail)| (head.trim(), Some(tail.trim().into())))
    }
    let (tag, group) = split(tag, '#');
    let (tag, role) = split(tag, ':');
    let (name, frame) = split(tag, '/');
    let frame = frame.or((!slots.is_empty()).then(|| name.into())).map(|intent| LabelledFrame { intent, slots });
    Label { name: name.into(), start, end, value: None, role, group, frame }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn example(text: &str) -> Result<LabelledSentence, Diagnostic> {
        read(&Template { text: text.into(), ..Template::default() }, &"order".into())
    }

    #[test]
    fn marks_nest_and_leave_the_words() {
        let example = example(r"é \[ [two [teas](drink:hot#1)](item/cup)").unwrap();
        assert_eq!(example.text, "é [ two teas");
        let item = &example.frame.unwrap().slots[0];
        let inner = item.frame.as_ref().unwrap();
        assert_eq!((item.start, item.end, &*inner.intent), (4, 12, "cup"));
        assert_eq!(
            (inner.slots[0].start, inner.slots[0].role.as_deref(), inner.slots[0].group.as_deref()),
            (8, Some("hot"), Some("1"))
        );
    }

    proptest! {
        #![proptest_config(crate::testing::seeded(512))]

        #[test]
        fn any_text_gives_an_error_or_slots_inside_it(text in r"([\[\]()é \\]|\]\(a\)){0,12}") {
            if let Ok(LabelledSentence { text, frame: Some(frame), .. }) = example(&text) {
                prop_assert!(frame.slots.iter().all(|slot| slot.start < slot.end && slot.end <= text.chars().count()));
            }
        }
    }
}
