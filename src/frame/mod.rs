//! Meanings as callers see them: nested frames, results, score trees and labelled sentences.

mod labelled;
mod parse;
mod tree;
mod value;
mod why;

pub use labelled::{Label, LabelledFrame, LabelledSentence};
pub use parse::{Hypothesis, Parse, Sources};
pub use tree::{Entity, Frame, Slot, Tie};
pub use value::{Context, Value};
pub use why::Why;
