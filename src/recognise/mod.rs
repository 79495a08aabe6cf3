//! The four recognisers, which propose frames for a sentence.

pub mod bayes;
pub mod input;
mod items;
pub mod labels;
pub mod mood;
pub mod series;
pub mod single;
pub mod synonyms;
pub mod tagger;
#[cfg(test)]
mod tests;
pub(crate) mod topics;
pub mod vectors;
