//! One JSON object a line, whose keys are the columns.

use std::borrow::Cow;

use indexmap::{IndexMap, IndexSet};
use serde_json::value::RawValue;

use super::header::{Filler, title};
use super::{MOST_COLUMNS, Problems, Table};
use crate::Name;

/// Values stay as written, so that the id `1.10` or one of twenty digits keeps its spelling.
type Object<'a> = IndexMap<Name, &'a RawValue>;

pub fn read(text: &str, problems: &mut Problems) -> Table {
    let objects = || {
        let filled = text.lines().zip(1..).filter(|(line, _)| !line.trim().is_empty());
        filled.map(|(line, number)| (serde_json::from_str::<Object<'_>>(line), number))
    };
    // Any row may bring a new key, so a first pass finds the columns.
    let mut titles = IndexSet::from([Name::new("name")]);
    let mut columns = IndexMap::new();
    for key in objects().filter_map(|(object, _)| object.ok()).flat_map(IndexMap::into_keys) {
        columns.entry(key).or_insert_with_key(|key| titles.insert_full(title(key)).0);
        if titles.len() > MOST_COLUMNS + 1 {
            break;
        }
    }
    let titles = Vec::from_iter(titles);
    let Some(mut filler) = Filler::new(&titles, false, 0, problems) else { return Table::new([]) };
    for (object, line) in objects() {
        match object {
            Ok(object) => {
                let mut cells = vec![Cow::Borrowed(""); titles.len()];
                object.iter().for_each(|(key, value)| cells[columns[key]] = cell(value));
                filler.push(cells.iter().map(AsRef::as_ref), line, problems);
            }
            Err(error) => {
                let cause = error.to_string().replace("at line 1 column", "at column");
                let help = r#"write one object on each line, such as {"name": "Desk Lamp"}"#;
                problems.error(line, format!("this line is not a JSON object: {cause}"), help);
            }
        }
    }
    filler.table
}

/// A list is several values; anything nested deeper stays JSON text.
fn cell(value: &RawValue) -> Cow<'_, str> {
    match value.get().starts_with('[').then(|| serde_json::from_str::<Vec<&RawValue>>(value.get())) {
        Some(Ok(items)) => items.into_iter().map(scalar).collect::<Vec<_>>().join("|").into(),
        _ => scalar(value),
    }
}

fn scalar(value: &RawValue) -> Cow<'_, str> {
    match value.get() {
        "null" => "".into(),
        text if text.starts_with('"') => serde_json::from_str(text).map_or(text.into(), Cow::Owned),
        text => text.into(),
    }
}
