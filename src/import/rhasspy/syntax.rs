//! Rhasspy's templates: words, `(a | b)`, `[a]`, `<rule>`, `$slot` and `1..9`, with `:substitution`, `!converter`
//! and `{tag}` after any of them.

const MAX_NESTING: usize = 24;

/// Alternatives, each a sequence.
pub(super) type Body<'a> = Vec<Vec<Item<'a>>>;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Item<'a> {
    pub kind: Kind<'a>,
    pub output: Output<'a>,
    pub tag: Option<(&'a str, Output<'a>)>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Kind<'a> {
    /// Empty in `:added`.
    Word(&'a str),
    Group(Body<'a>),
    Optional(Body<'a>),
    Rule(&'a str),
    Slot(&'a str),
    /// From, to and step.
    Range(i64, i64, i64),
}

/// What takes the place of the spoken words.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Output<'a> {
    pub substitution: Option<&'a str>,
    pub converters: Vec<&'a str>,
}

impl<'a> Item<'a> {
    pub fn plain(kind: Kind<'a>) -> Self {
        Self { kind, output: Output::default(), tag: None }
    }
}

/// Whether any item, however deep in brackets, is of some sort.
pub(super) fn mentions(body: &[Vec<Item>], is_it: &dyn Fn(&Item) -> bool) -> bool {
    body.iter().flatten().any(|item| {
        is_it(item) || matches!(&item.kind, Kind::Group(inner) | Kind::Optional(inner) if mentions(inner, is_it))
    })
}

/// `a{x:1} | b{x:2}` as the tag `x` and the item `(a:1 | b:2)`, so that they make one list.
pub(super) fn shared_tag<'a>(body: &[Vec<Item<'a>>]) -> Option<(&'a str, Item<'a>)> {
    let (shared, _) = body.get(1)?.first()?.tag.as_ref()?;
    let untagged = body.iter().map(|sequence| match &sequence[..] {
        [item @ Item { tag: Some((name, output)), .. }] if name == shared => {
            let inner = Kind::Group(vec![vec![Item { tag: None, ..item.clone() }]]);
            Some(vec![Item { output: output.clone(), ..Item::plain(inner) }])
        }
        _ => None,
    });
    Some((shared, Item::plain(Kind::Group(untagged.collect::<Option<_>>()?))))
}

pub(super) fn parse(mut text: &str) -> Result<Body<'_>, String> {
    let body = body(&mut text, 0)?;
    text.chars().next().map_or(Ok(body), |stray| Err(format!("a `{stray}` closes nothing")))
}

fn body<'a>(rest: &mut &'a str, depth: usize) -> Result<Body<'a>, String> {
    if depth > MAX_NESTING {
        return Err(format!("brackets nest more than {MAX_NESTING} deep"));
    }
    let (mut body, mut sequence) = (Vec::new(), Vec::<Item>::new());
    loop {
        *rest = rest.trim_start();
        if rest.is_empty() || rest.starts_with([')', ']', '}', '>']) {
            body.push(sequence);
            return Ok(body);
        } else if eat(rest, "|") {
            body.push(std::mem::take(&mut sequence));
        } else if eat(rest, "{") {
            let inside = until(rest, '{', '}')?;
            let (name, mut output) = inside.split_at(inside.find([':', '!']).unwrap_or(inside.len()));
            let tagged = sequence.last_mut().ok_or(format!("`{{{inside}}}` follows nothing"))?;
            tagged.tag = Some((name.trim(), self::output(&mut output, |c| c == '!')?));
        } else {
            let kind = kind(rest, depth)?;
            sequence.push(Item { kind, output: output(rest, |c| c == '!' || ends_word(c))?, tag: None });
        }
    }
}

fn kind<'a>(rest: &mut &'a str, depth: usize) -> Result<Kind<'a>, String> {
    let inside = |rest: &mut &'a str, open: char, close: &str| {
        let body = body(rest, depth + 1)?;
        if eat(rest, close) { Ok(body) } else { Err(format!("a `{open}` is never closed")) }
    };
    if eat(rest, "(") {
        return inside(rest, '(', ")").map(Kind::Group);
    } else if eat(rest, "[") || eat(rest, "\\[") {
        return inside(rest, '[', "]").map(Kind::Optional);
    } else if eat(rest, "<") {
        return until(rest, '<', '>').map(|name| Kind::Rule(name.trim()));
    }
    let word = take(rest, |c| c == ':' || c == '!' || ends_word(c));
    let range = match word.strip_prefix("$rhasspy/number,") {
        Some(arguments) => range(arguments),
        None => word.split_once("..").and_then(|(from, rest)| range(&format!("{from},{rest}"))),
    };
    Ok(range.unwrap_or(word.strip_prefix('$').map_or(Kind::Word(word), Kind::Slot)))
}

fn range(numbers: &str) -> Option<Kind<'static>> {
    let numbers = numbers.split(',').map(|number| number.parse().ok()).collect::<Option<Vec<i64>>>()?;
    let (&[from, to], step) = numbers.split_first_chunk()?;
    Some(Kind::Range(from.min(to), from.max(to), step.first().map_or(1, |&step| step.max(1))))
}

fn output<'a>(rest: &mut &'a str, ends: impl Fn(char) -> bool) -> Result<Output<'a>, String> {
    let mut output = Output::default();
    if eat(rest, ":(") {
        output.substitution = Some(until(rest, '(', ')')?.trim());
    } else if eat(rest, ":") {
        output.substitution = Some(take(rest, &ends).trim());
    }
    while eat(rest, "!") {
        output.converters.extend(Some(take(rest, &ends).trim()).filter(|name| !name.is_empty()));
    }
    Ok(output)
}

fn ends_word(c: char) -> bool {
    c.is_whitespace() || "()[]{}<>|".contains(c)
}

fn eat(rest: &mut &str, prefix: &str) -> bool {
    rest.strip_prefix(prefix).map(|after| *rest = after).is_some()
}

fn take<'a>(rest: &mut &'a str, ends: impl Fn(char) -> bool) -> &'a str {
    let taken;
    (taken, *rest) = rest.split_at(rest.find(ends).unwrap_or(rest.len()));
    taken
}

fn until<'a>(rest: &mut &'a str, open: char, close: char) -> Result<&'a str, String> {
    let inside;
    (inside, *rest) = rest.split_once(close).ok_or(format!("a `{open}` is never closed"))?;
    Ok(inside)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn a_tag_has_its_own_substitution_and_converters() {
        let body = parse("ten:10 {count:a few!lower} 0..100,5").unwrap();
        let output = Output { substitution: Some("a few"), converters: vec!["lower"] };
        assert_eq!(body[0][0].output.substitution, Some("10"));
        assert_eq!(body[0][0].tag, Some(("count", output)));
        assert_eq!(body[0][1].kind, Kind::Range(0, 100, 5));
    }

    proptest! {
        #![proptest_config(crate::testing::seeded(500))]
        #[test]
        fn any_line_gives_a_body_or_a_reason(line in r"[aé1 .,:!$|(){}<>\\\[\]]{0,16}") {
            prop_assert!(parse(&line).map_or_else(|reason| !reason.is_empty(), |body| !body.is_empty()));
        }
    }
}
