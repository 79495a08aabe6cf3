//! sayso's own notation.

mod example;
mod read;
mod syntax;

pub use read::read;
use ron::extensions::Extensions;
use serde::Deserialize;

use crate::diagnostic::{Diagnostic, Origin, closest};

/// Reads any RON file of ours. `Some(..)` is never needed.
pub fn from_str<'a, T: Deserialize<'a>>(file: &str, text: &'a str) -> Result<T, Diagnostic> {
    options().from_str(text).map_err(|error| {
        let (start, end) = (error.span.start, error.span.end);
        let origin = Origin { file: file.into(), line: start.line as u32, column: start.col as u32 };
        describe(origin, &error.code).with_width(if start.line == end.line {
            end.col.saturating_sub(start.col).max(1)
        } else {
            1
        })
    })
}

fn options() -> ron::Options {
    ron::Options::default().with_default_extension(Extensions::IMPLICIT_SOME | Extensions::UNWRAP_VARIANT_NEWTYPES)
}

fn describe(origin: Origin, error: &ron::Error) -> Diagnostic {
    match error {
        ron::Error::NoSuchStructField { expected, found, .. } => {
            let help = closest(found, expected.iter().copied()).map_or_else(
                || format!("the fields here are {}", expected.join(", ")),
                |meant| format!("did you mean `{meant}`?"),
            );
            Diagnostic::error(origin, format!("there is no field `{found}`")).with_help(help)
        }
        ron::Error::ExceededRecursionLimit => Diagnostic::error(origin, "the brackets nest too deep here"),
        other => Diagnostic::error(origin, other.to_string()),
    }
}
