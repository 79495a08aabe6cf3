//! Adds a pattern to a grammar's text. Nothing is rewritten, so comments and layout stay.

use super::tokens::{Kind, Token, tokens};
use crate::diagnostic::{Diagnostic, Origin};

/// Adds a pattern to the list that holds the pattern at `sibling`, in RON, hassil YAML or hassil JSON.
pub fn add_pattern_beside(text: &str, sibling: &Origin, pattern: &str) -> Result<String, Diagnostic> {
    let add = if is_yaml(&sibling.file) { beside_in_yaml } else { beside_in_brackets };
    byte_at(text, sibling).and_then(|at| add(text, at, &quote(pattern))).ok_or_else(|| {
        Diagnostic::error(sibling.clone(), "there is no list of patterns here to add to")
            .with_help(format!("add {} in the editor", quote(pattern)))
    })
}

/// Adds a pattern to an intent of a RON domain, and the intent too if the file lacks it.
pub fn add_pattern_to_intent(file: &str, text: &str, intent: &str, pattern: &str) -> Result<String, Diagnostic> {
    let added = file.ends_with(".ron").then(|| to_ron_intent(text, intent, &quote(pattern)));
    added.flatten().ok_or_else(|| {
        Diagnostic::error(Origin::file(file), format!("there is no place here for a pattern of `{intent}`"))
            .with_help(format!("add {} in the editor", quote(pattern)))
    })
}

pub fn is_yaml(file: &str) -> bool {
    file.ends_with(".yaml") || file.ends_with(".yml")
}

/// JSON's strings are also YAML's, and RON's for all printable text.
fn quote(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}

fn byte_at(text: &str, origin: &Origin) -> Option<usize> {
    let start: usize = text.split_inclusive('\n').take(origin.line.checked_sub(1)? as usize).map(str::len).sum();
    let line = text[start..].lines().next()?;
    line.char_indices().nth(origin.column.saturating_sub(1) as usize).map(|(at, _)| start + at)
}

/// What stands before a byte on its line.
fn lead(text: &str, at: usize) -> &str {
    text[..at].rsplit('\n').next().unwrap_or_default()
}

fn indentation(line: &str) -> &str {
    &line[..line.len() - line.trim_start().len()]
}

fn line_end(text: &str, at: usize) -> usize {
    text[at..].find(['\r', '\n']).map_or(text.len(), |length| at + length)
}

fn newline(text: &str) -> &'static str {
    if text.contains("\r\n") { "\r\n" } else { "\n" }
}

fn insert(text: &str, at: usize, new: &str) -> String {
    [&text[..at], new, &text[at..]].concat()
}

fn beside_in_yaml(text: &str, at: usize, item: &str) -> Option<String> {
    let before = lead(text, at).trim_end_matches(['"', '\'']);
    if before.trim() != "-" {
        let in_flow_list = text[..at].trim_end_matches(['"', '\'']).trim_end().ends_with(['[', ',']);
        let start = at - (lead(text, at).len() - before.len());
        return in_flow_list.then(|| insert(text, start, &format!("{item}, ")));
    }
    // The sibling may run on over more deeply indented lines.
    let indent = indentation(before);
    let mut end = line_end(text, at);
    while let Some(next) = text[end..].find(|c: char| !c.is_whitespace()).map(|gap| end + gap)
        && lead(text, next).len() > indent.len()
    {
        end = line_end(text, next);
    }
    Some(insert(text, end, &format!("{}{indent}- {item}", newline(text))))
}

fn code(text: &str) -> Vec<Token> {
    tokens(text).filter(|token| token.kind != Kind::Comment).collect()
}

fn beside_in_brackets(text: &str, at: usize, item: &str) -> Option<String> {
    let code = code(text);
    let sibling = code.iter().position(|token| token.kind == Kind::String && token.bytes.contains(&at))?;
    let open = code[..sibling].iter().rposition(|token| !matches!(token.kind, Kind::String | Kind::Mark(',')))?;
    (code[open].kind == Kind::Mark('[')).then(|| append(text, &code, open, item))?
}

fn to_ron_intent(text: &str, intent: &str, pattern: &str) -> Option<String> {
    let code = code(text);
    let is_attribute = |at: usize| at > 0 && &text[code[at - 1].bytes.clone()] == "enable";
    let mut open = (0..code.len()).find(|&at| code[at].kind == Kind::Mark('(') && !is_attribute(at))?;
    let intent = quote(intent);
    let path = [("intents", '{', '}'), (intent.as_str(), '(', ')'), ("patterns", '[', ']')];
    let mut missing = &path[..];
    while let Some(((key, opener, _), deeper)) = missing.split_first()
        && let Some(value) = value_of(text, &code, open, key)
    {
        open = (value..code.len()).find(|&at| code[at].kind != Kind::Word)?;
        if code[open].kind != Kind::Mark(*opener) {
            return None;
        }
        missing = deeper;
    }
    let wrap = |inner, (key, opener, closer): &(&str, char, char)| format!("{key}: {opener}{inner}{closer}");
    append(text, &code, open, &missing.iter().rfold(pattern.to_owned(), wrap))
}

/// The tokens directly inside the bracket at `open`, brackets of nested values included, and last its closer.
fn children(code: &[Token], open: usize) -> Option<Vec<usize>> {
    let mut depth = 0usize;
    let mut children = Vec::new();
    for (at, token) in code.iter().enumerate().skip(open + 1) {
        let closes = matches!(token.kind, Kind::Mark(')' | ']' | '}'));
        if depth <= usize::from(closes) {
            children.push(at);
        }
        match depth {
            0 if closes => return Some(children),
            _ if closes => depth -= 1,
            _ => depth += usize::from(matches!(token.kind, Kind::Mark('(' | '[' | '{'))),
        }
    }
    None
}

fn value_of(text: &str, code: &[Token], open: usize, key: &str) -> Option<usize> {
    let children = children(code, open)?;
    let is_key = |pair: &&[usize]| &text[code[pair[0]].bytes.clone()] == key && code[pair[1]].kind == Kind::Mark(':');
    children.windows(2).find(is_key).map(|pair| pair[1] + 1)
}

/// Adds a last item to a bracket, in the manner of the items before it.
fn append(text: &str, code: &[Token], open: usize, item: &str) -> Option<String> {
    let close = *children(code, open)?.last()?;
    let (last, closer) = (&code[close - 1], code[close].bytes.start);
    let (is_empty, has_comma) = (close == open + 1, last.kind == Kind::Mark(','));
    let separator = if is_empty || has_comma { "" } else { "," };
    let closer_lead = lead(text, closer);
    if !closer_lead.trim().is_empty() {
        let space = if is_empty { "" } else { " " };
        return Some(insert(text, last.bytes.end, &format!("{separator}{space}{item}")));
    }
    let indent = match is_empty {
        true => format!("{closer_lead}    "),
        false => indentation(lead(text, code[open + 1].bytes.start)).to_owned(),
    };
    let line = format!("{indent}{item}{}{}", if has_comma { "," } else { "" }, newline(text));
    Some(insert(&insert(text, closer - closer_lead.len(), &line), last.bytes.end, separator))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    /// Adds `new` beside the pattern `old`.
    fn beside(file: &str, text: &str) -> String {
        let (line, found) = text.lines().enumerate().find(|(_, line)| line.contains("old")).unwrap();
        let column = found[..found.find("old").unwrap()].chars().count() + 1;
        add_pattern_beside(text, &Origin { column: column as u32, ..Origin::line(file, line + 1) }, "new").unwrap()
    }

    #[test]
    fn bracketed_lists_keep_their_manner() {
        assert_eq!(beside("a.ron", r#"(é: ["old", "b"])"#), r#"(é: ["old", "b", "new"])"#);
        assert_eq!(beside("a.ron", "[\n  \"old\", // ]\n]"), "[\n  \"old\", // ]\n  \"new\",\n]");
        assert_eq!(beside("a.json", "[\r\n\t\"old\"\r\n]"), "[\r\n\t\"old\",\r\n\t\"new\"\r\n]");
        assert_eq!(beside("a.ron", r##"[r#"old "]" "#]"##), r##"[r#"old "]" "#, "new"]"##);
    }

    #[test]
    fn yaml_lists_keep_their_manner() {
        assert_eq!(beside("a.yaml", "s:\n  - 'old' # why\n\nt: 1"), "s:\n  - 'old' # why\n  - \"new\"\n\nt: 1");
        assert_eq!(beside("a.yaml", "s:\n- old\n  and more\n"), "s:\n- old\n  and more\n- \"new\"\n");
        assert_eq!(beside("a.yml", r#"- s: ["old"]"#), r#"- s: ["new", "old"]"#);
    }

    #[test]
    fn what_a_ron_domain_lacks_is_added() {
        let add = |text| add_pattern_to_intent("a.ron", text, "go", "new").unwrap();
        assert_eq!(add("Domain()"), r#"Domain(intents: {"go": (patterns: ["new"])})"#);
        assert_eq!(
            add(r#"(intents: {"go": (variants: [(patterns: [])])})"#),
            r#"(intents: {"go": (variants: [(patterns: [])], patterns: ["new"])})"#
        );
        assert_eq!(
            add("(\n  intents: {\n    \"stop\": (),\n  },\n)"),
            "(\n  intents: {\n    \"stop\": (),\n    \"go\": (patterns: [\"new\"]),\n  },\n)"
        );
        assert!(add_pattern_to_intent("a.ron", "Domain(intents: {", "go", "new").is_err());
    }

    proptest! {
        #![proptest_config(crate::testing::seeded(2000))]
        #[test]
        fn edits_only_insert(text in r#"(intents:|patterns:|"go":|[-\[\](){}"',#/*\\r é\n\r]){0,24}"#, line in 0..3usize, column in 0..9u32) {
            let beside = |file| add_pattern_beside(&text, &Origin { column, ..Origin::line(file, line) }, "x");
            for edited in [beside("a.ron"), beside("a.yaml"), add_pattern_to_intent("a.ron", &text, "go", "x")].into_iter().flatten() {
                let mut kept = edited.chars();
                prop_assert!(text.chars().all(|c| kept.any(|other| other == c)));
            }
        }
    }
}
