//! What each column of a file means, and a row of cells read by that.

use smallvec::SmallVec;

use super::{LONGEST_NAME, MOST_COLUMNS, Problems, Row, Table, values};
use crate::Name;

#[derive(Clone, Copy, PartialEq)]
enum Meaning {
    Id,
    Name,
    Popularity,
    Aliases,
    Attribute,
    /// Spreadsheets leave empty columns at the edges.
    Untitled,
}

/// A table being filled from a file.
pub struct Filler {
    meanings: Vec<Meaning>,
    /// Whether `1,5` is one and a half, as in spreadsheets that part their columns with semicolons.
    decimal_comma: bool,
    pub table: Table,
}

/// A column's title in one spelling: `Release Year` is `release_year`.
pub fn title(written: &str) -> Name {
    written.split_whitespace().collect::<Vec<_>>().join("_").to_lowercase().into()
}

impl Filler {
    pub fn new(titles: &[Name], decimal_comma: bool, line: usize, problems: &mut Problems) -> Option<Self> {
        let titled = || titles.iter().filter(|title| !title.is_empty());
        if titled().count() > MOST_COLUMNS {
            problems.error(line, format!("there are more than {MOST_COLUMNS} columns"), "remove those not needed");
            return None;
        }
        if let Some((_, twice)) = titled().enumerate().find(|(at, title)| titled().take(*at).any(|old| old == *title)) {
            problems.error(line, format!("two columns are called `{twice}`"), "rename or remove one of them");
            return None;
        }
        let meaning = |title: &Name| match title.as_str() {
            "id" => Meaning::Id,
            "name" => Meaning::Name,
            "popularity" => Meaning::Popularity,
            "aliases" => Meaning::Aliases,
            "" => Meaning::Untitled,
            _ => Meaning::Attribute,
        };
        let table = Table::new(titles.iter().filter(|title| meaning(title) == Meaning::Attribute).cloned());
        Some(Self { meanings: titles.iter().map(meaning).collect(), decimal_comma, table })
    }

    /// Adds a row, unless it is blank or has an error.
    pub fn push<'a>(&mut self, cells: impl Iterator<Item = &'a str>, line: usize, problems: &mut Problems) {
        let (mut row, mut popularity, mut is_blank) = (Row::default(), "", true);
        let mut attributes = SmallVec::<[&str; 16]>::new();
        for (index, cell) in cells.map(str::trim).enumerate() {
            is_blank &= cell.is_empty();
            match self.meanings.get(index) {
                Some(Meaning::Id) => row.id = cell,
                Some(Meaning::Name) => row.name = cell,
                Some(Meaning::Popularity) => popularity = cell,
                Some(Meaning::Aliases) => row.aliases = cell,
                Some(Meaning::Attribute) => attributes.push(cell),
                // Row numbers in an untitled first column, as data frames are saved.
                Some(Meaning::Untitled) if index == 0 => {}
                _ if cell.is_empty() => {}
                _ => {
                    let message = format!("`{}` is in column {}, which has no title", excerpt(cell), index + 1);
                    return problems.error(
                        line,
                        message,
                        "give the column a title, or quote a value that holds the separator",
                    );
                }
            }
        }
        if is_blank || row.name.eq_ignore_ascii_case("name") && self.repeats_header(row, popularity, &attributes) {
            return;
        }
        if row.name.is_empty() {
            return problems.error(line, "this row has no name", "fill in its `name`, or remove the row");
        }
        if let Some(long) = values(row.aliases).chain([row.name]).find(|name| name.len() > LONGEST_NAME) {
            let message = format!("the name `{}` is longer than {LONGEST_NAME} bytes", excerpt(long));
            return problems.error(line, message, "shorten it, or look for a quote that is never closed");
        }
        match number(popularity, self.decimal_comma) {
            Some(popularity) => self.table.push(Row { popularity, attributes: &attributes, ..row }),
            None => {
                let message = format!("the popularity `{}` is not a number", excerpt(popularity));
                problems.error(line, message, "write it like 1500 or 0.75, or leave it empty");
            }
        }
    }

    /// Files that were joined end to end bring their headers along. One column alone cannot tell.
    fn repeats_header(&self, row: Row<'_>, popularity: &str, attributes: &[&str]) -> bool {
        let fixed = [(row.id, "id"), (popularity, "popularity"), (row.aliases, "aliases")];
        let others = attributes.iter().copied().zip(self.table.columns().iter().map(Name::as_str));
        let mut filled = fixed.into_iter().chain(others).filter(|(cell, _)| !cell.is_empty()).peekable();
        filled.peek().is_some() && filled.all(|(cell, column)| title(cell) == column)
    }
}

/// A number as spreadsheets print it: `1500`, `1.5e3`, `1,500`, `1 500`, `1.500,25`, `12%`. Empty is 0.
fn number(written: &str, decimal_comma: bool) -> Option<f32> {
    let finite = |text: &str| text.parse().ok().filter(|number: &f32| number.is_finite());
    if written.is_empty() {
        return Some(0.0);
    }
    if let Some(number) = finite(written).filter(|_| !decimal_comma || !written.contains('.')) {
        return Some(number + 0.0);
    }
    let bare: String = written.chars().filter(|&c| !c.is_whitespace() && !matches!(c, '\'' | '’' | '%')).collect();
    let with_marks = |group: char, point: char| {
        let (whole, fraction) = bare.split_once(point).unwrap_or((&bare, "0"));
        let grouped =
            whole.split(group).skip(1).all(|digits| digits.len() == 3) && !whole.starts_with(&format!("0{group}"));
        finite(&format!("{}.{fraction}", whole.replace(group, ""))).filter(|_| grouped)
    };
    let (point, comma) = (with_marks(',', '.'), with_marks('.', ','));
    if decimal_comma { comma.or(point) } else { point.or(comma) }
}

/// The start of a user's text, for a message.
pub fn excerpt(text: &str) -> String {
    let end = text.char_indices().nth(40).map_or(text.len(), |(at, _)| at);
    format!("{}{}", crate::text::printable(&text[..end]), if end < text.len() { "…" } else { "" })
}
