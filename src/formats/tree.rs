//! YAML and JSON as a tree that remembers its lines. Scalars stay text, so `no` and `007` are what their author typed.

use std::collections::HashMap;
use std::rc::Rc;

use serde_saphyr::granit_parser::{Event, Parser, ScalarStyle};

use crate::diagnostic::{Diagnostic, Origin};
use crate::frame::Value;

const MAX_DEPTH: usize = 64;
/// How many nodes a file's aliases may stand for in all.
const MAX_REPEATED: usize = 1_000_000;
/// A long text counts as several nodes.
const BYTES_A_NODE: usize = 16;

#[derive(Clone, Debug)]
pub struct Node {
    pub origin: Origin,
    content: Content,
}

#[derive(Clone, Debug)]
enum Content {
    /// With whether it was written without quotes.
    Text(Rc<str>, bool),
    List(Rc<[Node]>),
    Map(Rc<[(Node, Node)]>),
}

impl Node {
    /// A scalar without the space around it; empty for anything else.
    pub fn text(&self) -> &str {
        self.exact_text().trim()
    }

    pub fn exact_text(&self) -> &str {
        if let Content::Text(text, _) = &self.content { text } else { "" }
    }

    pub fn items(&self) -> &[Node] {
        if let Content::List(items) = &self.content { items } else { &[] }
    }

    /// A list's items, or the scalar that stands in place of a list of one.
    pub fn one_or_more(&self) -> &[Node] {
        if self.text().is_empty() { self.items() } else { std::slice::from_ref(self) }
    }

    pub fn entries(&self) -> &[(Node, Node)] {
        if let Content::Map(entries) = &self.content { entries } else { &[] }
    }

    pub fn is_empty(&self) -> bool {
        self.text().is_empty() && self.items().is_empty() && self.entries().is_empty()
    }

    pub fn get(&self, key: &str) -> Option<&Node> {
        self.entries().iter().find(|(name, _)| name.text() == key).map(|(_, value)| value)
    }

    pub fn text_of(&self, key: &str) -> Option<&str> {
        self.get(key).map(Node::text).filter(|text| !text.is_empty())
    }

    pub fn items_of(&self, key: &str) -> &[Node] {
        self.get(key).map_or(&[], Node::one_or_more)
    }

    pub fn entries_of(&self, key: &str) -> &[(Node, Node)] {
        self.get(key).map_or(&[], Node::entries)
    }

    pub fn flag(&self, key: &str) -> Option<bool> {
        self.text_of(key).map(|text| matches!(&*text.to_lowercase(), "true" | "yes" | "on"))
    }

    pub fn is_list(&self) -> bool {
        matches!(self.content, Content::List(_))
    }

    pub fn is_map(&self) -> bool {
        matches!(self.content, Content::Map(_))
    }

    pub fn is_quoted(&self) -> bool {
        matches!(self.content, Content::Text(_, false))
    }

    /// Only what JSON would also read as a number or a boolean is one, so `on` and `007` stay text.
    pub fn value(&self) -> Value {
        match &self.content {
            Content::Text(text, false) => Value::from(&**text),
            Content::Text(text, true) => match &**text {
                "" => Value::Null,
                "true" | "True" => Value::Bool(true),
                "false" | "False" => Value::Bool(false),
                _ => serde_json::from_str(text).map_or_else(|_| Value::from(&**text), Value::Number),
            },
            Content::List(items) => Value::List(items.iter().map(Self::value).collect()),
            Content::Map(entries) => {
                Value::Map(entries.iter().map(|(key, value)| (key.text().into(), value.value())).collect())
            }
        }
    }

    /// The lines of a block of text that are not blank.
    pub fn lines(&self) -> impl Iterator<Item = (Origin, &str)> {
        let lines = self.exact_text().lines().map(str::trim).skip_while(|line| line.is_empty());
        let lines = (self.origin.line..).zip(lines).filter(|(_, text)| !text.is_empty());
        lines.map(|(line, text)| (Origin { line, ..self.origin.clone() }, text))
    }
}

struct Unclosed {
    origin: Origin,
    anchor: usize,
    /// The number of nodes before it.
    counted: usize,
    children: Vec<Node>,
}

/// The documents of a file.
pub fn read(file: &str, text: &str) -> Result<Vec<Node>, Diagnostic> {
    let at = |line: usize, column: usize| Origin { column: column as u32 + 1, ..Origin::line(file, line) };
    let too_deep = |origin| Diagnostic::error(origin, format!("this nests more than {MAX_DEPTH} deep"));
    let (mut documents, mut unclosed) = (Vec::new(), Vec::<Unclosed>::new());
    let mut anchors = HashMap::<usize, (Node, usize)>::new();
    let (mut count, mut repeated) = (0, 0);
    for step in Parser::new_from_str(text) {
        let (event, span) = step.map_err(|error| {
            let origin = at(error.marker().line(), error.marker().col());
            // The parser looks ahead, and so can meet its own limit before ours.
            if error.info().contains("recursion limit") {
                return too_deep(origin);
            }
            Diagnostic::error(origin, error.info()).with_help("the file must be well-formed YAML or JSON")
        })?;
        let origin = at(span.start.line(), span.start.col());
        let (node, anchor, counted) = match event {
            Event::Scalar { value, style, anchor_id, .. } => {
                let is_plain = matches!(style, ScalarStyle::Plain { .. });
                let is_null = is_plain && matches!(&*value, "~" | "null");
                let text = if is_null { "" } else { &value };
                let counted = count;
                count += text.len() / BYTES_A_NODE;
                (Node { origin, content: Content::Text(text.into(), is_plain) }, anchor_id, counted)
            }
            Event::SequenceStart { anchor_id, .. } | Event::MappingStart { anchor_id, .. } => {
                if unclosed.len() == MAX_DEPTH {
                    return Err(too_deep(origin));
                }
                unclosed.push(Unclosed { origin, anchor: anchor_id, counted: count, children: Vec::new() });
                continue;
            }
            Event::SequenceEnd { .. } | Event::MappingEnd { .. } => {
                let Some(Unclosed { origin, anchor, counted, children }) = unclosed.pop() else { continue };
                let content = if matches!(event, Event::SequenceEnd { .. }) {
                    Content::List(children.into())
                } else {
                    Content::Map(children.chunks_exact(2).map(|pair| (pair[0].clone(), pair[1].clone())).collect())
                };
                (Node { origin, content }, anchor, counted)
            }
            Event::Alias { anchor_id, .. } => {
                let Some((node, size)) = anchors.get(&anchor_id).filter(|(_, size)| repeated + size <= MAX_REPEATED)
                else {
                    return Err(Diagnostic::error(origin, "this alias refers to itself, or repeats too much"));
                };
                (count, repeated) = (count + size, repeated + size);
                (node.clone(), 0, count)
            }
            _ => continue,
        };
        count += 1;
        if anchor != 0 {
            anchors.insert(anchor, (node.clone(), count - counted));
        }
        unclosed.last_mut().map_or(&mut documents, |parent| &mut parent.children).push(node);
    }
    documents.retain(|document| !document.is_empty());
    Ok(documents)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lines_of_a_block_know_their_place() {
        let documents = read("a.yml", "a: no\nb: |\n\n  - one\n\n  - two\n").unwrap();
        assert_eq!(documents[0].text_of("a"), Some("no"));
        let lines: Vec<_> = documents[0].get("b").unwrap().lines().map(|(origin, text)| (origin.line, text)).collect();
        assert_eq!(lines, [(4, "- one"), (6, "- two")]);
    }

    #[test]
    fn json_may_have_tabs_and_surrogate_pairs() {
        let documents = read("a.json", "{\n\t\"a\":[\"\\ud83d\\ude00 \\/\"]\n}").unwrap();
        assert_eq!(documents[0].items_of("a")[0].text(), "😀 /");
    }
}
