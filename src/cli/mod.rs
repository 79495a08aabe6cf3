//! The command line. Each subcommand has a file of its own.

mod build;
mod chat;
mod check;
mod eval;
mod gazetteer;
mod generate;
mod import;
mod init;
mod input;
#[cfg(unix)]
mod limits;
mod lines;
mod loading;
mod options;
mod output;
mod parse;
mod relay;
mod report;
mod resolve;
#[cfg(feature = "serve")]
mod serve;
mod test;
mod why;

use std::io::{self, Write};
use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

use self::options::{Circumstances, ProjectOptions};
use self::report::Failure;
use crate::text::printable;

/// Turns commands into frames, and shows why a reading won. With no command, opens the shell.
#[derive(Parser)]
#[command(name = "sayso", version)]
struct Cli {
    #[command(flatten)]
    project: ProjectOptions,
    #[command(flatten)]
    circumstances: Circumstances,
    /// Give a line prompt instead of the full screen
    #[arg(long)]
    plain: bool,
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Subcommand)]
enum Command {
    /// Parse each argument, or each line of standard input, as one sentence
    Parse(parse::Args),
    /// Answer each argument, or each line of standard input, as a turn of one dialog
    Chat(chat::Args),
    /// Say why a sentence means what it does, or why it is not understood
    Why(why::Args),
    /// List the entities of a catalog that each name could mean
    Resolve(resolve::Args),
    /// Compile and train now
    Build(build::Args),
    /// Report errors and lints
    Check(check::Args),
    /// Run the cases
    Test(test::Args),
    /// Score labelled sentences
    Eval(eval::Args),
    /// Select from a usage log what a project without catalogs should know
    Gazetteer(gazetteer::Args),
    /// Sample labelled sentences from the grammars
    Generate(generate::Args),
    /// Start a project
    Init(init::Args),
    /// Convert the files of Rasa, Snips, Rhasspy, Alexa or hassil into the project
    Import(import::Args),
    /// Serve the project over HTTP or Wyoming
    #[cfg(feature = "serve")]
    Serve(serve::Args),
    /// Print a completion script for a shell
    Completions { shell: clap_complete::Shell },
    /// Print the manual page
    Man,
}

/// Whether all went well. If not, the reasons have been told and the exit status is 1.
type Outcome = Result<bool, Failure>;

pub fn run() -> ExitCode {
    #[cfg(unix)]
    limits::adapt();
    match Cli::try_parse().map_err(refusal).and_then(dispatch) {
        Ok(true) => ExitCode::SUCCESS,
        Ok(false) => ExitCode::FAILURE,
        Err(failure) => failure.tell(),
    }
}

/// clap tells it and exits, unless it would repeat control characters from the arguments.
fn refusal(error: clap::Error) -> Failure {
    let is_printable = |argument: &str| printable(argument) == argument;
    if !error.use_stderr() || std::env::args_os().all(|argument| is_printable(&argument.to_string_lossy())) {
        error.exit();
    }
    Failure::Usage(error.to_string().lines().next().unwrap_or_default().trim_start_matches("error: ").to_owned())
}

fn dispatch(Cli { project, circumstances, plain, command }: Cli) -> Outcome {
    let is_time_fixed = circumstances.is_time_fixed();
    let request = circumstances.request();
    match command {
        None => shell(project.open()?, request, plain),
        Some(Command::Parse(args)) => args.run(project.open()?, request),
        Some(Command::Chat(args)) => args.run(project.open()?, request, is_time_fixed),
        Some(Command::Why(args)) => args.run(project.open()?, request),
        Some(Command::Resolve(args)) => args.run(project.open()?),
        Some(Command::Build(args)) => args.run(project.open()?),
        Some(Command::Check(args)) => args.run(project.open()?),
        Some(Command::Test(args)) => args.run(project.open()?, request),
        Some(Command::Eval(args)) => args.run(project.open()?, request),
        Some(Command::Gazetteer(args)) => args.run(project.open()?),
        Some(Command::Generate(args)) => args.run(project.open()?),
        Some(Command::Init(args)) => args.run(&project),
        Some(Command::Import(args)) => args.run(&project),
        #[cfg(feature = "serve")]
        Some(Command::Serve(args)) => args.run(project.open()?, request, is_time_fixed),
        Some(Command::Completions { shell }) => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "sayso", &mut script);
            Ok(io::stdout().write_all(&script).map(|()| true)?)
        }
        Some(Command::Man) => Ok(clap_mangen::Man::new(Cli::command()).render(&mut io::stdout()).map(|()| true)?),
    }
}

#[cfg(feature = "shell")]
fn shell(project: crate::project::Project, request: crate::resolve::Request, plain: bool) -> Outcome {
    Ok(crate::shell::run(project, request, plain).map(|()| true)?)
}

#[cfg(not(feature = "shell"))]
fn shell(_: crate::project::Project, _: crate::resolve::Request, _: bool) -> Outcome {
    Err(Failure::Usage("this build has no shell; give a command".into()))
}
