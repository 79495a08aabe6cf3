//! Colours one line of a grammar. Lines are taken alone, so the cost does not grow with the file.

use std::ops::Range;

use ratatui::style::Style;

use super::theme;
use crate::formats::edit::is_yaml;
use crate::formats::tokens::{Kind, quoted_length, tokens};

/// Ranges of bytes, which do not overlap.
pub type Styled = Vec<(Range<usize>, Style)>;

pub fn highlight(file: &str, line: &str) -> Styled {
    let mut styled = Styled::new();
    if is_yaml(file) {
        yaml(line, &mut styled);
    } else if [".ron", ".json", ".jsonl"].iter().any(|extension| file.ends_with(extension)) {
        bracketed(line, &mut styled);
    }
    styled
}

fn bracketed(line: &str, styled: &mut Styled) {
    for token in tokens(line) {
        let is_key = line[token.bytes.end..].trim_start().starts_with(':');
        match token.kind {
            Kind::Comment => styled.push((token.bytes, theme::FAINT)),
            Kind::String if is_key => styled.push((token.bytes, theme::KEY)),
            Kind::String => template(line, token.bytes, styled),
            Kind::Word | Kind::Mark(_) => {}
        }
    }
}

fn yaml(line: &str, styled: &mut Styled) {
    let start_of = |rest: &str| line.len() - rest.len();
    let mut rest = line.trim_start_matches([' ', '-']);
    let key = rest.find(": ").or_else(|| rest.trim_end().strip_suffix(':').map(str::len));
    if let Some(length) = key.filter(|&length| !rest[..length].contains([' ', '"', '\'', '#', '{'])) {
        styled.push((start_of(rest)..start_of(rest) + length, theme::KEY));
        rest = rest[length + 1..].trim_start();
    }
    let length = match rest.chars().next() {
        Some('#') => Some(0),
        Some('"') => quoted_length(rest),
        Some('\'') => rest.rfind('\'').map(|at| at + 1),
        _ => rest.find(" #"),
    };
    let end = start_of(rest) + length.unwrap_or(rest.len());
    template(line, start_of(rest)..end, styled);
    styled.extend(line[end..].find('#').map(|at| (end + at..line.len(), theme::FAINT)));
}

fn template(line: &str, bytes: Range<usize>, styled: &mut Styled) {
    let mut at = bytes.start;
    while let Some(first) = line[at..bytes.end].chars().next() {
        let rest = &line[at..bytes.end];
        let through = |closer: &str| rest.find(closer).map_or(rest.len(), |at| at + closer.len());
        let is_syntax = |c: char| "{<()[]|;".contains(c);
        let (length, style) = match first {
            '{' => (through(if rest.starts_with("{{") { "}}" } else { "}" }), theme::SLOT),
            '<' => (through(">"), theme::RULE),
            _ if is_syntax(first) => (1, theme::PLAIN),
            _ => (rest.find(is_syntax).unwrap_or(rest.len()), theme::STRING),
        };
        styled.push((at..at + length, style));
        at += length;
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn parts<'a>(file: &str, line: &'a str, wanted: Style) -> Vec<&'a str> {
        highlight(file, line).into_iter().filter(|(_, style)| *style == wanted).map(|(bytes, _)| &line[bytes]).collect()
    }

    #[test]
    fn slots_rules_and_comments_stand_out() {
        for (file, line) in [("a.ron", r#""<on> [{name}]", // {not}"#), ("a.yaml", "  - <on> [{name}] # {not}")] {
            assert_eq!(parts(file, line, theme::SLOT), ["{name}"]);
            assert_eq!(parts(file, line, theme::RULE), ["<on>"]);
            assert!(parts(file, line, theme::FAINT)[0].ends_with("{not}"));
        }
    }

    proptest! {
        #![proptest_config(crate::testing::seeded(1000))]
        #[test]
        fn ranges_are_in_order_and_whole(line in r##"[-{}<>\[("'#:/*\\r é灯]{0,16}"##) {
            for styled in [highlight("a.ron", &line), highlight("a.yaml", &line)] {
                prop_assert!(styled.iter().all(|(bytes, _)| line.get(bytes.clone()).is_some()));
                prop_assert!(styled.windows(2).all(|pair| pair[0].0.end <= pair[1].0.start));
            }
        }
    }
}
