//! Tables of names as fst indexes, read in place from bytes that the caller holds or maps.

mod build;
mod exact;
mod fold;
mod index;
mod near;
mod similarity;
mod sketch;
mod store;
mod table;
#[cfg(test)]
mod tests;

pub use fold::{Spelling, same_name};
pub use index::{Catalog, EntityId, NameId};
pub use near::{Hit, Near, Query, is_spelt_otherwise};
pub use store::OpenError;
pub(crate) use table::values as cell_values;
pub use table::{Row, Table};
