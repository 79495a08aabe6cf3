//! Users' files, to and from the grammar model, with source positions.

pub mod edit;
pub mod hassil;
pub mod labelled;
pub mod ron;
pub(crate) mod tokens;
pub(crate) mod tree;
