//! What a language brings: number words, dates and durations, and its small words. All of it is data.

mod builtin;
mod digits;
mod locale;
mod numbers;
mod phrasebook;
mod rbnf;
mod words;

pub use builtin::{BuiltIn, Moment, Phrases, Read, clock, day};
pub use digits::digits;
pub use locale::{LanguageFile, Locale, shipped};
pub use numbers::Numbers;
pub use phrasebook::{Cue, Phrasebook, Stock};
pub use words::SmallWords;
