//! Telling what went wrong, on standard error.

use std::io::{self, IsTerminal, Write};
use std::path::Path;
use std::process::ExitCode;

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};

use crate::diagnostic::{Diagnostic, Origin};
use crate::project::Project;
use crate::text::printable;

/// A longer line, such as a whole file of minified JSON, is slow to show and helps nobody.
const LONGEST_SHOWN: usize = 4096;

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

/// The failure to create the files of `init` or `import`.
pub fn not_created((path, cause): (&Path, io::Error), remedy: &str) -> Diagnostic {
    let error = |cause: String| Diagnostic::error(Origin::file(path.display().to_string()), cause);
    if cause.kind() == io::ErrorKind::AlreadyExists {
        error("this file exists, so nothing was written".into()).with_help(remedy)
    } else {
        error(format!("cannot write it, so nothing was written: {cause}"))
    }
}

/// One line on standard error, which may be closed.
pub fn note(line: &str) {
    writeln!(io::stderr(), "{line}").ok();
}

/// Tells the errors, and with `warnings` those too. Returns whether there were no errors.
pub fn tell(project: &Project, diagnostics: &[Diagnostic], warnings: bool) -> bool {
    let told = diagnostics.iter().filter(|problem| warnings || problem.is_error());
    write!(io::stderr(), "{}", with_lines(project, told, &io::stderr())).ok();
    !diagnostics.iter().any(Diagnostic::is_error)
}

/// The same, warnings included, for files that are named from the current folder and not from the project's.
pub fn tell_of_others(diagnostics: &[Diagnostic]) -> bool {
    tell(&Project::open(".").unwrap_or_else(|_| Project::demo()), diagnostics, true)
}

/// Each diagnostic with the line that it is about, as it suits the stream.
pub fn with_lines<'a>(
    project: &Project,
    diagnostics: impl Iterator<Item = &'a Diagnostic>,
    stream: &impl IsTerminal,
) -> String {
    let (diagnostics, colours, mut told) = (diagnostics.collect::<Vec<_>>(), colours(stream), String::new());
    for of_one_file in diagnostics.chunk_by(|a, b| a.origin.file == b.origin.file) {
        let text = project.read(&of_one_file[0].origin.file).unwrap_or_default();
        let lines: Vec<&str> = text.lines().collect();
        for diagnostic in of_one_file {
            let line = (diagnostic.origin.line as usize).checked_sub(1).and_then(|index| lines.get(index).copied());
            told += &render(diagnostic, line.filter(|line| line.len() <= LONGEST_SHOWN), colours);
            told += "\n\n";
        }
    }
    told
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
