//! What names and sentences are reduced to before they are compared.
//!
//! A *key* is a name's letters and digits, without case, accents, punctuation or spaces. Listed names and said ones
//! both get theirs from a [`Spelling`], so that they cannot disagree.

mod keys;
mod letters;
mod spelling;

pub use keys::same_name;
pub(super) use keys::{IN_DIGITS, KeyMaker, SHORTENED};
use letters::fold_letter;
pub(super) use spelling::DIGIT_GAP;
pub use spelling::Spelling;
