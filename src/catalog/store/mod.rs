//! Compact structures that are read in place from an index's bytes.
//!
//! Each has a `write` and a `read` that mirror each other. Nothing needs alignment, and numbers are little-endian.
//! Readers trust bytes whose checksum holds.

mod column;
mod envelope;
mod packed;
mod shape;

pub(super) use column::{Column, Strings};
pub use envelope::OpenError;
pub(super) use envelope::{Reader, Writer};
pub(super) use packed::Packed;
pub(super) use shape::{apply_shape, gaps_in_shape, write_shape};
