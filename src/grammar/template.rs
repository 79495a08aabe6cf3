//! The template syntax: hassil's, plus `+` for repetition and `*` for names that need not be listed.

use std::borrow::Cow;
use std::ops::Range;

use winnow::combinator::{alt, opt, preceded, repeat};
use winnow::error::ParserError;
use winnow::stream::Location;
use winnow::token::{any, one_of, take_till};
use winnow::{LocatingSlice, Parser};

use super::{Syntax, Template};
use crate::diagnostic::Diagnostic;

/// How deep brackets may nest in one template.
pub const MAX_NESTING: usize = 32;

/// A parsed template. Names are not looked up and text is not folded.
#[derive(Clone, Debug, PartialEq)]
pub enum Expression<'a> {
    /// Without its escapes.
    Text(Cow<'a, str>),
    Sequence(Vec<Expression<'a>>),
    Choice(Vec<Expression<'a>>),
    Optional(Box<Expression<'a>>),
    AnyOrder(Vec<Expression<'a>>),
    Repeat(Box<Expression<'a>>),
    Rule {
        name: &'a str,
        /// The bytes of the whole `<name>`.
        place: Range<usize>,
    },
    Slot(SlotReference<'a>),
}

/// `{kind}`, `{kind:slot}` and their variants.
#[derive(Clone, Debug, PartialEq)]
pub struct SlotReference<'a> {
    pub kind: &'a str,
    pub slot: &'a str,
    /// `{@kind}`, `{kind:@slot}`
    pub capture: bool,
    /// `{kind*}`, `{kind*:slot}`, `{kind:slot*}`
    pub open: bool,
    /// The bytes of the whole reference, braces included.
    pub place: Range<usize>,
}

impl Template {
    pub fn parse(&self) -> Result<Expression<'_>, Diagnostic> {
        let mut input = LocatingSlice::new(self.text.trim_end());
        let grammar = Grammar { syntax: self.syntax };
        let parsed = take_till(0.., |c: char| !c.is_whitespace()).void().parse_next(&mut input).and_then(|()| {
            let body = grammar.body(&mut input, 0)?;
            match input.chars().next() {
                Some(bracket) => Err(Fault::unopened(bracket, input.current_token_start())),
                None => Ok(body),
            }
        });
        parsed.map_err(|fault| self.error_at(fault.place, fault.message).with_help(fault.help))
    }

    /// An error about some bytes of the text.
    pub fn error_at(&self, place: Range<usize>, message: impl Into<String>) -> Diagnostic {
        Diagnostic::error(self.origin_at(place.start), message).with_width(self.text[place].chars().count().max(1))
    }

    /// Whether a class value is a template. If not, it is a name, in which `;` and `\` are ordinary characters.
    pub fn has_syntax(&self) -> bool {
        self.text.contains(['(', ')', '{', '}', '<', '>', '[', ']', '|'])
    }
}

impl SlotReference<'_> {
    /// From, to and step of a range written in place, as in `{10..50,10:slot}`.
    pub fn range(&self) -> Option<(i64, i64, i64)> {
        let (from, rest) = self.kind.split_once("..")?;
        let (to, step) = rest.split_once(',').unwrap_or((rest, "1"));
        Some((from.parse().ok()?, to.parse().ok()?, step.parse().ok()?))
    }
}

type Input<'a> = LocatingSlice<&'a str>;

#[derive(Debug, Default)]
struct Fault {
    place: Range<usize>,
    message: String,
    help: String,
}

impl Fault {
    fn new(place: Range<usize>, message: impl Into<String>, help: impl Into<String>) -> Self {
        Self { place, message: message.into(), help: help.into() }
    }

    fn unopened(bracket: char, at: usize) -> Self {
        let help = format!("remove it, or write `\\{bracket}` for the character itself");
        Self::new(at..at + 1, format!("this `{bracket}` closes nothing"), help)
    }

    fn unclosed(open: char, at: usize) -> Self {
        let help = format!("add `{}`, or write `\\{open}` for the character itself", closer(open));
        Self::new(at..at + 1, format!("this `{open}` is never closed"), help)
    }
}

/// Only optional parts fail this way, so it needs no message.
impl<'a> ParserError<Input<'a>> for Fault {
    type Inner = Self;

    fn from_input(_: &Input<'a>) -> Self {
        Self::default()
    }

    fn into_inner(self) -> Result<Self, Self> {
        Ok(self)
    }
}

fn closer(open: char) -> char {
    match open {
        '(' => ')',
        '[' => ']',
        '{' => '}',
        _ => '>',
    }
}

pub fn is_special(c: char) -> bool {
    matches!(c, '(' | ')' | '[' | ']' | '{' | '}' | '<' | '>' | '|' | ';' | '\\')
}

struct Grammar {
    syntax: Syntax,
}

impl Grammar {
    /// Sequences with separators between them. As in hassil, the separators apply from left to right.
    fn body<'a>(&self, input: &mut Input<'a>, depth: usize) -> Result<Expression<'a>, Fault> {
        let mut body = self.sequence(input, depth)?;
        let (mut last, mut depth) = (None, depth);
        while let Some((separator, place)) = opt(one_of(['|', ';']).with_span()).parse_next(input)? {
            if last.is_some_and(|last| last != separator) {
                depth = Self::deeper(depth, place.start)?;
            }
            let next = self.sequence(input, depth)?;
            match &mut body {
                Expression::Choice(items) | Expression::AnyOrder(items) if last == Some(separator) => items.push(next),
                _ if separator == '|' => body = Expression::Choice(vec![body, next]),
                _ => body = Expression::AnyOrder(vec![body, next]),
            }
            last = Some(separator);
        }
        Ok(body)
    }

    fn deeper(depth: usize, at: usize) -> Result<usize, Fault> {
        if depth < MAX_NESTING {
            return Ok(depth + 1);
        }
        Err(Fault::new(at..at + 1, format!("brackets nest more than {MAX_NESTING} deep"), "simplify the template"))
    }

    fn sequence<'a>(&self, input: &mut Input<'a>, depth: usize) -> Result<Expression<'a>, Fault> {
        let mut items = Vec::new();
        loop {
            items.push(match input.chars().next() {
                None | Some(')' | ']' | '}' | '>' | '|' | ';') => break,
                Some('(' | '[' | '{' | '<') => self.bracketed(input, depth)?,
                Some(_) => Expression::Text(text(input)?),
            });
        }
        Ok(if items.len() == 1 { items.swap_remove(0) } else { Expression::Sequence(items) })
    }

    fn bracketed<'a>(&self, input: &mut Input<'a>, depth: usize) -> Result<Expression<'a>, Fault> {
        let start = input.current_token_start();
        let open = any.parse_next(input)?;
        let inner = if matches!(open, '(' | '[') {
            let body = self.body(input, Self::deeper(depth, start)?)?;
            close(input, open, start)?;
            body
        } else {
            let name = take_till(0.., is_special).parse_next(input)?;
            close(input, open, start)?;
            self.reference(open, name, start..input.current_token_start())?
        };
        let repeats = self.syntax == Syntax::Sayso && opt('+').parse_next(input)?.is_some();
        let inner = if repeats { Expression::Repeat(Box::new(inner)) } else { inner };
        Ok(if open == '[' { Expression::Optional(Box::new(inner)) } else { inner })
    }

    fn reference<'a>(&self, open: char, name: &'a str, place: Range<usize>) -> Result<Expression<'a>, Fault> {
        if open == '<' && !name.trim().is_empty() {
            return Ok(Expression::Rule { name: name.trim(), place });
        }
        let (kind, slot) = name.split_once(':').unwrap_or((name, name));
        let (kind, slot) = (kind.trim(), slot.trim());
        let capture = slot.starts_with('@');
        let star = self.syntax == Syntax::Sayso && (kind.ends_with('*') || slot.ends_with('*'));
        let bare = |name: &'a str| name.trim_start_matches('@').trim_end_matches(|c| star && c == '*');
        let (kind, slot) = (bare(kind), bare(slot));
        if kind.is_empty() || slot.is_empty() {
            let help = if open == '<' { "write `<rule>`" } else { "write `{type}` or `{type:slot}`" };
            return Err(Fault::new(place, "a name is missing here", help));
        }
        Ok(Expression::Slot(SlotReference { kind, slot, capture, open: star, place }))
    }
}

fn close(input: &mut Input<'_>, open: char, start: usize) -> Result<(), Fault> {
    let at = input.current_token_start();
    match opt(any).parse_next(input)? {
        Some(found) if found == closer(open) => Ok(()),
        // With the right bracket still to come, the one here is the stray.
        Some(found @ (')' | ']' | '}' | '>')) if input.matches(closer(open)).count() > input.matches(open).count() => {
            Err(Fault::unopened(found, at))
        }
        _ => Err(Fault::unclosed(open, start)),
    }
}

fn text<'a>(input: &mut Input<'a>) -> Result<Cow<'a, str>, Fault> {
    let plain = take_till(0.., is_special).parse_next(input)?;
    if !input.starts_with('\\') {
        return Ok(plain.into());
    }
    let piece = alt((preceded('\\', any.take()), "\\", take_till(1.., is_special)));
    repeat(0.., piece).fold(|| plain.to_owned(), |text, piece: &str| text + piece).map(Cow::Owned).parse_next(input)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::diagnostic::Origin;

    fn template(text: &str, syntax: Syntax) -> Template {
        Template { text: text.into(), origin: Origin::line("a.ron", 1), syntax, escapes: Vec::new() }
    }

    fn outline(expression: &Expression) -> String {
        let list = |name: &str, items: &[Expression]| {
            format!("{name}({})", items.iter().map(outline).collect::<Vec<_>>().join(", "))
        };
        match expression {
            Expression::Text(text) => format!("'{text}'"),
            Expression::Sequence(items) => list("seq", items),
            Expression::Choice(items) => list("or", items),
            Expression::AnyOrder(items) => list("all", items),
            Expression::Optional(item) => format!("{}?", outline(item)),
            Expression::Repeat(item) => format!("{}+", outline(item)),
            Expression::Rule { name, .. } => format!("<{name}>"),
            Expression::Slot(SlotReference { kind, slot, capture, open, .. }) => {
                format!("{kind}{}:{}{slot}", if *open { " open" } else { "" }, if *capture { "@" } else { "" })
            }
        }
    }

    fn parsed(text: &str, syntax: Syntax) -> String {
        match template(text, syntax).parse() {
            Ok(expression) => outline(&expression),
            Err(error) => format!("{}: {}", error.origin.column, error.message),
        }
    }

    #[test]
    fn hassil_syntax() {
        for (text, expected) in [
            (" light[s] ", "seq('light', 's'?)"),
            ("a|b c|", "or('a', 'b c', seq())"),
            ("[a;b]", "all('a', 'b')?"),
            ("(a|b;c)", "all(or('a', 'b'), 'c')"),
            ("(a|b)|c", "or(or('a', 'b'), 'c')"),
            ("<the>{area:room}s", "seq(<the>, area:room, 's')"),
            ("{@x}{y:@z}", "seq(x:@x, y:@z)"),
            (r"a \(b\) \\", r"'a (b) \'"),
            ("(1)+{x*}", "seq('1', '+', x*:x*)"),
        ] {
            assert_eq!(parsed(text, Syntax::Hassil), expected);
        }
    }

    #[test]
    fn repetition_and_open_names() {
        assert_eq!(parsed("[and {x}]+", Syntax::Sayso), "seq('and ', x:x)+?");
        assert_eq!(parsed("{x*}{x*:y}{x:y*}", Syntax::Sayso), "seq(x open:x, x open:y, x open:y)");
        assert_eq!(parsed(r"c++ <a>\+", Syntax::Sayso), "seq('c++ ', <a>, '+')");
    }

    #[test]
    fn errors_point_at_the_bracket_at_fault() {
        for (text, expected) in [
            ("öffne (a|b", "7: this `(` is never closed"),
            ("(a [b) c", "4: this `[` is never closed"),
            ("(a ] b)", "4: this `]` closes nothing"),
            ("a) b", "2: this `)` closes nothing"),
            ("a {b c [d]", "3: this `{` is never closed"),
            ("a {b:}", "3: a name is missing here"),
            ("<>", "1: a name is missing here"),
        ] {
            assert_eq!(parsed(text, Syntax::Sayso), expected);
        }
    }

    #[test]
    fn nesting_is_limited() {
        assert_eq!(parsed(&"(".repeat(100_000), Syntax::Sayso), "33: brackets nest more than 32 deep");
        assert!(parsed(&"a|b;".repeat(100_000), Syntax::Sayso).ends_with("nest more than 32 deep"));
    }

    proptest! {
        #![proptest_config(crate::testing::seeded(2048))]

        #[test]
        fn any_text_parses_or_gets_a_column_inside_it(text in r"[aé ()\[\]{}<>|;\\+*:@]{0,16}") {
            if let Err(error) = template(&text, Syntax::Sayso).parse() {
                prop_assert!((1..=text.chars().count() as u32).contains(&error.origin.column));
                prop_assert!(!error.message.is_empty());
            }
        }

        #[test]
        fn escaped_text_is_literal(text in r"[aé()\[\]{}<>|;\\+*]{1,12}") {
            let escaped: String = text.chars().flat_map(|c| ['\\', c]).collect();
            prop_assert_eq!(parsed(&escaped, Syntax::Sayso), format!("'{text}'"));
        }
    }
}
