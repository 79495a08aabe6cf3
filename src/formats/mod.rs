//! Users' files, to and from the grammar model, with source positions.

pub mod edit;
pub mod ron;
pub(crate) mod tokens;
