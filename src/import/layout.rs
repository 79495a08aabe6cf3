//! RON text, broken into lines where a person would break it.

const WIDTH: usize = 120;
const INDENT: &str = "    ";
/// Items up to this long share lines in a list of words.
const SHORT: usize = 24;

pub(super) enum Ron {
    Atom(String),
    /// Each item has what precedes it: a field's name, a key, or nothing.
    Group {
        open: String,
        items: Vec<(String, Ron)>,
        close: char,
        breaks: Breaks,
    },
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Breaks {
    IfTooLong,
    Always,
    /// As many short items on a line as fit.
    Fill,
}

impl Ron {
    pub fn atom(value: impl ToString) -> Self {
        Self::Atom(value.to_string())
    }

    pub fn string(text: &str) -> Self {
        Self::Atom(quoted(text))
    }

    pub fn list(items: impl IntoIterator<Item = Ron>) -> Self {
        let items = items.into_iter().map(|item| (String::new(), item)).collect();
        Self::Group { open: "[".into(), items, close: ']', breaks: Breaks::Fill }
    }

    pub fn map<K: AsRef<str>>(entries: impl IntoIterator<Item = (K, Ron)>) -> Self {
        let items = entries.into_iter().map(|(key, value)| (format!("{}: ", quoted(key.as_ref())), value)).collect();
        Self::Group { open: "{".into(), items, close: '}', breaks: Breaks::IfTooLong }
    }

    /// A struct without the fields that are `None`.
    pub fn record<'a>(name: &str, fields: impl IntoIterator<Item = (&'a str, Option<Ron>)>) -> Self {
        let items = fields.into_iter().filter_map(|(field, value)| Some((format!("{field}: "), value?))).collect();
        Self::Group { open: format!("{name}("), items, close: ')', breaks: Breaks::IfTooLong }
    }

    /// `None` for an empty group, so that its field is left out.
    pub fn filled(self) -> Option<Self> {
        (!matches!(&self, Self::Group { items, .. } if items.is_empty())).then_some(self)
    }

    /// With an item on each line, if it has several.
    pub fn tall(mut self) -> Self {
        if let Self::Group { items, breaks, .. } = &mut self {
            *breaks = if items.len() > 1 { Breaks::Always } else { Breaks::IfTooLong };
        }
        self
    }

    pub fn text(&self) -> String {
        let mut text = String::new();
        self.write(0, &mut text);
        text + "\n"
    }

    fn on_one_line(&self) -> Option<String> {
        match self {
            Self::Atom(atom) => Some(atom.clone()),
            Self::Group { breaks: Breaks::Always, .. } => None,
            Self::Group { open, items, close, .. } => {
                let items = items.iter().map(|(label, item)| Some(format!("{label}{}", item.on_one_line()?)));
                Some(format!("{open}{}{close}", items.collect::<Option<Vec<_>>>()?.join(", ")))
            }
        }
    }

    fn write(&self, depth: usize, out: &mut String) {
        let fits = |out: &str, more: &str| {
            out.rsplit('\n').next().unwrap_or_default().chars().count() + more.chars().count() + 1 < WIDTH
        };
        let (open, items, close, breaks) = match self {
            Self::Atom(atom) => return out.push_str(atom),
            Self::Group { open, items, close, breaks } => (open, items, close, breaks),
        };
        if let Some(line) = self.on_one_line().filter(|line| items.is_empty() || fits(out, line)) {
            return out.push_str(&line);
        }
        out.push_str(open);
        let mut line_is_open = false;
        for (label, item) in items {
            let short = match item {
                Self::Atom(atom) if *breaks == Breaks::Fill && atom.chars().count() <= SHORT => Some(atom),
                _ => None,
            };
            if line_is_open && short.is_some_and(|atom| fits(out, atom)) {
                out.push(' ');
            } else {
                out.push('\n');
                out.push_str(&INDENT.repeat(depth + 1));
            }
            out.push_str(label);
            item.write(depth + 1, out);
            out.push(',');
            line_is_open = short.is_some();
        }
        out.push('\n');
        out.push_str(&INDENT.repeat(depth));
        out.push(*close);
    }
}

/// A string literal; a raw one where that spares doubled backslashes.
pub(super) fn quoted(text: &str) -> String {
    if text.contains('\\') && !text.contains(|c: char| c == '"' || c.is_control()) {
        return format!("r\"{text}\"");
    }
    let mut literal = String::from('"');
    for c in text.chars() {
        if matches!(c, '"' | '\\') || c.is_control() {
            literal.extend(c.escape_default());
        } else {
            literal.push(c);
        }
    }
    literal + "\""
}
