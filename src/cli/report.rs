//! Telling what went wrong, on standard error.

use std::collections::HashMap;
use std::io::{self, IsTerminal, Write};
use std::process::ExitCode;

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};

use crate::diagnostic::Diagnostic;
use crate::project::Project;
use crate::text::printable;

/// What ends a command early.
#[derive(Debug, thiserror::Error)]
pub enum Failure {
    #[error("{0}")]
    Usage(String),
    #[error(transparent)]
    File(#[from] Diagnostic),
    #[error(transparent)]
    Io(#[from] io::Error),
}

impl Failure {
    pub fn tell(self) -> ExitCode {
        match &self {
            // The reader has all that it wants.
            Self::Io(error) if error.kind() == io::ErrorKind::BrokenPipe => return ExitCode::SUCCESS,
            Self::File(diagnostic) => note(&render(diagnostic, None, colours(&io::stderr()))),
            _ => note(&format!("error: {}", printable(&self.to_string()))),
        }
        ExitCode::from(if matches!(self, Self::Usage(_)) { 2 } else { 1 })
    }
}

/// One line on standard error, which may be closed.
pub fn note(line: &str) {
    writeln!(io::stderr(), "{line}").ok();
}

/// Tells the errors, and with `warnings` those too. Returns whether there were no errors.
pub fn tell(project: &Project, diagnostics: &[Diagnostic], warnings: bool) -> bool {
    write(&mut io::stderr(), project, diagnostics.iter().filter(|problem| warnings || problem.is_error())).ok();
    !diagnostics.iter().any(Diagnostic::is_error)
}

/// Each diagnostic with the line that it is about.
pub fn write<'a>(
    out: &mut (impl Write + IsTerminal),
    project: &Project,
    diagnostics: impl Iterator<Item = &'a Diagnostic>,
) -> io::Result<()> {
    let mut files = HashMap::new();
    for diagnostic in diagnostics {
        let lines = files
            .entry(&diagnostic.origin.file)
            .or_insert_with(|| project.read(&diagnostic.origin.file).unwrap_or_default());
        let line = (diagnostic.origin.line as usize).checked_sub(1).and_then(|index| lines.lines().nth(index));
        writeln!(out, "{}\n", render(diagnostic, line, colours(out)))?;
    }
    Ok(())
}

fn colours(stream: &impl IsTerminal) -> bool {
    stream.is_terminal() && std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty())
}

fn render(diagnostic: &Diagnostic, line: Option<&str>, colours: bool) -> String {
    let Diagnostic { origin, message, help, .. } = diagnostic;
    let (level, file) = (if diagnostic.is_error() { Level::ERROR } else { Level::WARNING }, printable(&origin.file));
    let mut group = Group::with_title(level.primary_title(printable(message)));
    group = match line.map(printable).filter(|line| !line.is_empty()) {
        Some(line) => {
            let byte = |column: u32| {
                line.char_indices().nth(column.saturating_sub(1) as usize).map_or(line.len(), |(at, _)| at)
            };
            let place =
                AnnotationKind::Primary.span(byte(origin.column)..byte(origin.column.saturating_add(diagnostic.width)));
            group.element(Snippet::source(line).line_start(origin.line as usize).path(file).annotation(place))
        }
        None => group.element(annotate_snippets::Origin::path(printable(&origin.to_string()).into_owned())),
    };
    let group = group.elements(help.iter().map(|help| Level::HELP.message(printable(help))));
    if colours { Renderer::styled() } else { Renderer::plain() }.render(&[group])
}
