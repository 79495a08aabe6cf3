//! Users' files, to and from the grammar model, with source positions.

mod decomposed;
#[cfg(feature = "shell")]
pub mod edit;
pub mod hassil;
pub mod labelled;
pub mod ron;
pub mod time;
#[cfg(feature = "shell")]
pub(crate) mod tokens;
pub(crate) mod tree;
