//! A catalog's rows, before they are indexed.

mod delimited;
mod header;
mod json_lines;

use std::borrow::Cow;
use std::collections::BTreeMap;

use xxhash_rust::xxh3::xxh3_64;

use super::store::Strings;
use crate::Name;
use crate::diagnostic::{Diagnostic, Origin};

/// Parts the values of one cell.
pub(super) const SEPARATOR: char = '|';
/// The longest name or alias in a file, in bytes.
const LONGEST_NAME: usize = 1000;
/// The largest file, in bytes. It keeps every offset within 32 bits.
const LARGEST_FILE: usize = 1 << 30;
/// The most columns in a file.
const MOST_COLUMNS: usize = 256;
/// Problems in one file that are told one by one; the rest are counted.
const MOST_DIAGNOSTICS: usize = 20;

/// One row of a catalog. In `aliases` and in attributes, `|` parts several values.
#[derive(Clone, Copy, Debug, Default)]
pub struct Row<'a> {
    /// Empty means the name.
    pub id: &'a str,
    pub name: &'a str,
    pub popularity: f32,
    pub aliases: &'a str,
    /// In the order of the table's columns; those left out are empty.
    pub attributes: &'a [&'a str],
}

/// The entities of one catalog, in the order of their first rows.
#[derive(Clone, Debug, Default)]
pub struct Table {
    columns: Vec<Name>,
    ids: Strings,
    names: Strings,
    popularity: Vec<f32>,
    /// The aliases, then each attribute. A list may stop short of the last entity.
    cells: Vec<Strings>,
    /// What later rows of an entity added, by index into `cells` and entity.
    added: BTreeMap<(usize, usize), String>,
    /// An open-addressed table from id to entity + 1, which takes a tenth of the room of a map of strings.
    by_id: Vec<u32>,
}

impl Table {
    /// An empty table with these attribute columns.
    pub fn new(columns: impl IntoIterator<Item = Name>) -> Self {
        let columns: Vec<Name> = columns.into_iter().collect();
        Self { cells: vec![Strings::default(); columns.len() + 1], columns, ..Self::default() }
    }

    /// A plain list, in which the nth name is the nth entity even where names repeat.
    pub fn of_names<S: AsRef<str>>(names: impl IntoIterator<Item = S>) -> Self {
        let mut table = Self::new([]);
        names.into_iter().for_each(|name| table.append(Row { name: name.as_ref(), ..Row::default() }));
        table
    }

    /// Reads TSV, CSV or JSON Lines, by the extension of `file`. Rows with an error are left out.
    pub fn read(file: &str, text: &str) -> (Self, Vec<Diagnostic>) {
        let mut problems = Problems { file: file.into(), told: Vec::new(), untold: 0 };
        let text = text.strip_prefix('\u{feff}').unwrap_or(text);
        let extension = file.rsplit_once('.').map_or("", |(_, extension)| extension).to_ascii_lowercase();
        let mut table = match extension.as_str() {
            _ if text.len() > LARGEST_FILE => {
                problems.error(0, "the catalog is larger than 1 GiB", "split it into several catalogs");
                Self::new([])
            }
            "jsonl" => json_lines::read(text, &mut problems),
            _ => delimited::read(text, extension == "tsv", &mut problems),
        };
        table.by_id = Vec::new();
        (table, problems.finish())
    }

    /// Adds an entity. If its id is known, the row adds aliases and attribute values to that entity instead.
    pub fn push(&mut self, row: Row<'_>) {
        if self.by_id.len() < 2 * (self.len() + 1) {
            self.by_id = vec![0; (2 * (self.len() + 1)).next_power_of_two().max(64)];
            for entity in (0..self.len()).rev() {
                let place = self.place_of(self.id(entity));
                self.by_id[place] = entity as u32 + 1;
            }
        }
        let place = self.place_of(if row.id.is_empty() { row.name } else { row.id }.as_bytes());
        match self.by_id[place].checked_sub(1) {
            Some(entity) => self.merge(entity as usize, row),
            None => {
                self.append(row);
                self.by_id[place] = self.len() as u32;
            }
        }
    }

    /// The names of the attribute columns.
    pub fn columns(&self) -> &[Name] {
        &self.columns
    }

    pub fn len(&self) -> usize {
        self.names.len()
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    fn id(&self, entity: usize) -> &[u8] {
        Some(self.ids.get(entity)).filter(|id| !id.is_empty()).unwrap_or_else(|| self.names.get(entity))
    }

    fn place_of(&self, id: &[u8]) -> usize {
        let mask = self.by_id.len() - 1;
        let mut place = xxh3_64(id) as usize & mask;
        while self.by_id[place].checked_sub(1).is_some_and(|entity| self.id(entity as usize) != id) {
            place = (place + 1) & mask;
        }
        place
    }

    fn append(&mut self, row: Row<'_>) {
        let entity = self.len();
        self.ids.push(if row.id == row.name { "" } else { row.id }.as_bytes());
        self.names.push(row.name.as_bytes());
        self.popularity.push(row.popularity);
        let cells = std::iter::once(&row.aliases).chain(row.attributes);
        for (column, cell) in self.cells.iter_mut().zip(cells).filter(|(_, cell)| !cell.is_empty()) {
            (column.len()..entity).for_each(|_| column.push(&[]));
            column.push(cell.as_bytes());
        }
    }

    fn merge(&mut self, entity: usize, row: Row<'_>) {
        self.popularity[entity] = self.popularity[entity].max(row.popularity);
        let other_name = if row.name == self.name(entity) { "" } else { row.name };
        let attributes = (1..self.cells.len()).zip(row.attributes.iter().copied());
        for (column, cell) in [(0, other_name), (0, row.aliases)].into_iter().chain(attributes) {
            if !cell.is_empty() && cell != self.first_cell(column, entity) {
                self.added.entry((column, entity)).or_default().extend(["|", cell]);
            }
        }
    }

    fn first_cell(&self, column: usize, entity: usize) -> &str {
        self.cells.get(column).filter(|cells| entity < cells.len()).map_or("", |cells| cells.text(entity))
    }

    fn cell(&self, column: usize, entity: usize) -> Cow<'_, str> {
        let first = self.first_cell(column, entity);
        let Some(added) = self.added.get(&(column, entity)) else { return first.into() };
        let distinct: indexmap::IndexSet<&str> = values(first).chain(values(added)).collect();
        Vec::from_iter(distinct).join("|").into()
    }

    pub(super) fn ids(&self) -> &Strings {
        &self.ids
    }

    pub(super) fn name(&self, entity: usize) -> &str {
        self.names.text(entity)
    }

    pub(super) fn popularity(&self) -> &[f32] {
        &self.popularity
    }

    pub(super) fn aliases(&self, entity: usize) -> Cow<'_, str> {
        self.cell(0, entity)
    }

    pub(super) fn attribute(&self, column: usize, entity: usize) -> Cow<'_, str> {
        self.cell(column + 1, entity)
    }
}

/// The values of one cell.
pub fn values(cell: &str) -> impl Iterator<Item = &str> + Clone {
    cell.split(SEPARATOR).map(str::trim).filter(|value| !value.is_empty())
}

/// What is wrong with one file.
struct Problems {
    file: Name,
    told: Vec<Diagnostic>,
    untold: usize,
}

impl Problems {
    fn error(&mut self, line: usize, message: impl Into<String>, help: &str) {
        if self.told.len() < MOST_DIAGNOSTICS {
            self.told.push(Diagnostic::error(Origin::line(self.file.clone(), line), message).with_help(help));
        } else {
            self.untold += 1;
        }
    }

    fn finish(mut self) -> Vec<Diagnostic> {
        if self.untold > 0 {
            self.told
                .push(Diagnostic::error(Origin::file(self.file), format!("{} more rows have errors", self.untold)));
        }
        self.told
    }
}
