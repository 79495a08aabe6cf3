//! From words to values: spotting names, choosing entities together, and holding guesses to the grammar.

mod entities;
mod fit;
mod lattice;
mod lexicon;
mod moment;
mod present;
mod request;
mod resolution;
mod resolver;
mod thesaurus;

pub use entities::allows;
pub use fit::{Fit, Fitter};
pub use lattice::{Lattice, Said};
pub use lexicon::Lexicon;
pub use request::Request;
pub use resolution::{Agreement, Evidence, Fault, Outcome, Resolution};
pub use resolver::Resolver;
pub use thesaurus::Thesaurus;
