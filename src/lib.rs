//! sayso turns commands into frames, and shows why a reading won.

pub mod catalog;
#[cfg(feature = "cli")]
pub mod cli;
pub mod diagnostic;
pub mod dialog;
#[cfg(feature = "encoder")]
pub mod encoder;
pub mod engine;
pub mod eval;
pub mod explain;
mod formats;
pub mod frame;
mod grammar;
pub mod import;
mod numeric;
pub mod project;
mod rank;
pub mod recognise;
pub mod resolve;
mod schema;
#[cfg(feature = "serve")]
mod serve;
#[cfg(feature = "shell")]
mod shell;
#[cfg(test)]
mod testing;
pub mod text;
pub mod train;
mod values;
pub mod wire;

pub use diagnostic::Diagnostic;
pub use engine::{Engine, Scratch};
pub use frame::{Parse, Slot, Value};
pub use project::Project;
pub use resolve::Request;

/// The name of a domain, intent, slot, type or file. Short ones clone without allocating.
pub type Name = smol_str::SmolStr;
