//! Problems in users' files, each with its place, cause and fix.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::Name;

/// A place in a file. Lines and columns count from 1, columns in characters; 0 means the whole file or line.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Origin {
    /// Relative to the project, with `/` between folders.
    pub file: Name,
    pub line: u32,
    pub column: u32,
}

impl Origin {
    pub fn file(file: impl Into<Name>) -> Self {
        Self::line(file, 0)
    }

    pub fn line(file: impl Into<Name>, line: usize) -> Self {
        Self { file: file.into(), line: line as u32, column: u32::from(line > 0) }
    }
}

impl fmt::Display for Origin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.line {
            0 => write!(f, "{}", self.file),
            line => write!(f, "{}:{line}:{}", self.file, self.column),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    /// Something could not be used. The rest of the project still works.
    Error,
    Warning,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, thiserror::Error)]
#[error("{origin}: {message}")]
pub struct Diagnostic {
    pub origin: Origin,
    pub severity: Severity,
    pub message: String,
    /// How many characters the offending text has.
    pub width: u32,
    /// What would fix it.
    pub help: Option<String>,
}

impl Diagnostic {
    pub fn error(origin: Origin, message: impl Into<String>) -> Self {
        Self { origin, severity: Severity::Error, message: message.into(), width: 1, help: None }
    }

    pub fn warning(origin: Origin, message: impl Into<String>) -> Self {
        Self { severity: Severity::Warning, ..Self::error(origin, message) }
    }

    pub fn with_help(self, help: impl Into<String>) -> Self {
        Self { help: Some(help.into()), ..self }
    }

    pub fn with_width(self, characters: usize) -> Self {
        Self { width: characters as u32, ..self }
    }

    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }
}

/// The known name that a mistyped one most likely meant.
pub fn closest<'a>(typed: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let typed = typed.to_lowercase();
    let distance = |name: &str| rapidfuzz::distance::osa::distance(typed.chars(), name.to_lowercase().chars());
    let (edits, name) = known.into_iter().map(|name| (distance(name), name)).min()?;
    (edits <= typed.chars().count().div_ceil(3)).then_some(name)
}
