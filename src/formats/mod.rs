//! Users' files, to and from the grammar model, with source positions.

pub mod ron;
