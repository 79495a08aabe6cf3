//! Stands in for `catalog` and `values` until they exist.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Catalog;
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct NameId(pub u32);
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct EntityId(pub u32);
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub enum BuiltIn {
    Number,
    Ordinal,
    Percent,
    Duration,
    Date,
    Time,
}
