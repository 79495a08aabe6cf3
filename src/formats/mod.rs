//! Users' files, to and from the grammar model, with source positions.

#[cfg(feature = "shell")]
pub mod edit;
pub mod hassil;
pub mod labelled;
pub mod ron;
#[cfg(feature = "shell")]
pub(crate) mod tokens;
pub(crate) mod tree;
