//! From words to values: spotting names, choosing entities together, and holding guesses to the grammar.

mod lattice;
mod request;
mod resolution;

pub use lattice::{Lattice, Spot};
pub use request::Request;
pub use resolution::{Agreement, Evidence, Fault, Outcome, Resolution};
