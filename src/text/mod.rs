//! Normalisation and words, always with offsets into the original text.

mod compose;
mod language;
mod printable;
mod sentence;
mod span;
mod words;

pub(crate) use compose::composed;
pub use language::Language;
pub use printable::printable;
pub use sentence::{Sentence, continues_word, fold, is_unspaced, is_word_char};
pub(crate) use span::overlap;
pub use span::{Source, Span};
pub use words::{Shape, Word, Words, hash_word};
