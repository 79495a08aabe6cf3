//! An opened catalog, and what it knows of each entity.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use bytes::Bytes;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::sketch::Sketches;
use super::store::{Column, OpenError, Packed, Reader, apply_shape, gaps_in_shape};
use super::table::{Table, values};
use crate::Name;
use crate::frame::Value;
use crate::values::Locale;

/// A folded name, which several entities may bear. Ids rise with the names' order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct NameId(pub u32);

/// Counts entities in the order of their first rows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct EntityId(pub u32);

/// Cheap to clone.
#[derive(Clone)]
pub struct Catalog(pub(super) Arc<Index>);

pub(super) struct Index {
    bytes: Bytes,
    name: Name,
    columns: Vec<Name>,
    pub keys: fst::raw::Fst<Bytes>,
    /// For each name, its range of `bearers`.
    bearer_ranges: Packed,
    bearers: Packed,
    pub sketches: Sketches,
    own_names: Packed,
    shapes: Column,
    ids: Column,
    popularity: Column,
    attributes: Vec<Column>,
}

impl Catalog {
    /// Indexes a table in memory.
    pub fn new(name: &str, table: &Table, locale: &Locale) -> Self {
        Self::open(Self::build(name, table, locale).into()).expect("a fresh index opens")
    }

    /// Checks the bytes and reads them in place.
    pub fn open(bytes: Bytes) -> Result<Self, OpenError> {
        let index = Index::read(&mut Reader::open(bytes.clone())?, bytes).ok_or(OpenError::Damaged)?;
        Ok(Self(Arc::new(index)))
    }

    pub fn name(&self) -> &Name {
        &self.0.name
    }

    /// The attribute columns.
    pub fn columns(&self) -> &[Name] {
        &self.0.columns
    }

    /// How many entities it has.
    pub fn len(&self) -> usize {
        self.0.own_names.len()
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The entities of a name: the most popular first, and then as listed.
    #[inline]
    pub fn bearers(&self, name: NameId) -> impl ExactSizeIterator<Item = EntityId> + Clone {
        self.0.bearer_ranges.range(name.0 as usize).map(|at| EntityId(self.0.bearers.get(at)))
    }

    /// The name that is an entity's own, and no alias.
    pub fn own_name(&self, entity: EntityId) -> NameId {
        NameId(self.0.own_names.get(entity.0 as usize))
    }

    /// An entity's name as it was listed.
    pub fn spelling(&self, entity: EntityId) -> String {
        apply_shape(self.shape(entity), &String::from_utf8_lossy(&self.keys_of(&[self.own_name(entity)])[0]))
    }

    /// Entities with the same own name and shape are spelt alike.
    pub fn shape(&self, entity: EntityId) -> &[u8] {
        self.0.shapes.bytes(entity.0 as usize)
    }

    /// Whether these words split what the entity's name has as one word.
    pub fn is_split(&self, entity: EntityId, name: NameId, words: &str) -> bool {
        let gaps =
            words.match_indices(' ').filter(|(at, _)| !words[at + 1..].starts_with(crate::text::is_unspaced)).count();
        gaps > 0 && gaps > gaps_in_shape(self.shape(entity)) && self.own_name(entity) == name
    }

    pub fn id(&self, entity: EntityId) -> Name {
        Some(self.0.ids.name(entity.0 as usize))
            .filter(|id| !id.is_empty())
            .unwrap_or_else(|| self.spelling(entity).into())
    }

    pub fn popularity(&self, entity: EntityId) -> f32 {
        self.0.popularity.bytes(entity.0 as usize).try_into().map_or(0.0, f32::from_le_bytes)
    }

    /// A cell as it was written: empty if unknown, and with `|` between several values.
    pub fn attribute(&self, entity: EntityId, column: usize) -> Name {
        self.0.attributes[column].name(entity.0 as usize)
    }

    /// The attributes that are not empty; several values are a list.
    pub fn attributes(&self, entity: EntityId) -> BTreeMap<Name, Value> {
        let value = |(column, name): (usize, &Name)| {
            let cell = self.attribute(entity, column);
            let value = match values(&cell).count() {
                0 => return None,
                1 if !cell.contains('|') => Value::Text(cell),
                _ => Value::List(values(&cell).map(Value::from).collect()),
            };
            Some((name.clone(), value))
        };
        self.columns().iter().enumerate().filter_map(value).collect()
    }
}

impl Index {
    fn read(input: &mut Reader, bytes: Bytes) -> Option<Self> {
        let name = input.name()?;
        let columns: Vec<Name> = (0..input.number()?).map(|_| input.name()).collect::<Option<_>>()?;
        Some(Self {
            ids: Column::read(input)?,
            popularity: Column::read(input)?,
            attributes: columns.iter().map(|_| Column::read(input)).collect::<Option<_>>()?,
            shapes: Column::read(input)?,
            bearer_ranges: Packed::read(input)?,
            bearers: Packed::read(input)?,
            own_names: Packed::read(input)?,
            keys: fst::raw::Fst::new(input.bytes()?).ok()?,
            sketches: Sketches::read(input)?,
            bytes,
            name,
            columns,
        })
    }
}

impl fmt::Debug for Catalog {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Catalog({}, {} entities)", self.name(), self.len())
    }
}

impl Serialize for Catalog {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.0.bytes.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Catalog {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::open(Bytes::deserialize(deserializer)?).map_err(serde::de::Error::custom)
    }
}
