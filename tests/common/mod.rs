//! A project in a temporary folder, and the binary run on it.

use std::path::{Path, PathBuf};

use assert_cmd::Command;
use serde_json::Value;
use tempfile::TempDir;

pub const SAYSO: &str = env!("CARGO_BIN_EXE_sayso");

pub struct Folder(TempDir);

pub struct Run {
    pub status: Option<i32>,
    pub out: String,
    pub errors: String,
}

impl Folder {
    pub fn with(files: &[(&str, &str)]) -> Self {
        let folder = Self(TempDir::new().unwrap());
        files.iter().for_each(|(file, text)| folder.write(file, text));
        folder
    }

    pub fn path(&self, file: impl AsRef<Path>) -> PathBuf {
        self.0.path().join(file)
    }

    pub fn write(&self, file: &str, bytes: impl AsRef<[u8]>) {
        sayso::project::replace_file(self.path(file), bytes).unwrap();
    }

    pub fn read(&self, file: &str) -> String {
        std::fs::read_to_string(self.path(file)).unwrap()
    }

    pub fn run(&self, arguments: &[&str], input: impl Into<Vec<u8>>) -> Run {
        self.finish(Command::new(SAYSO).args(["-p", "."]).args(arguments).write_stdin(input))
    }

    /// Runs a shell script here, in which `sayso` is the binary.
    #[cfg(unix)]
    #[allow(dead_code, reason = "only one of the suites that share this file has scripts")]
    pub fn script(&self, script: &str) -> Run {
        let script = format!("sayso() {{ \"$SAYSO\" \"$@\"; }}; {script}");
        self.finish(Command::new("sh").args(["-c", &script]).env("SAYSO", SAYSO))
    }

    fn finish(&self, command: &mut Command) -> Run {
        let output = command.current_dir(&self.0).output().unwrap();
        let [out, errors] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Run { status: output.status.code(), out, errors }
    }

    /// The output of a run that must succeed.
    pub fn ok(&self, arguments: &[&str], input: &str) -> String {
        let run = self.run(arguments, input);
        assert_eq!(run.status, Some(0), "sayso {arguments:?}\n{}{}", run.out, run.errors);
        run.out
    }

    pub fn json(&self, arguments: &[&str], input: &str) -> Vec<Value> {
        json_lines(&self.ok(&[arguments, &["--json"]].concat(), input))
    }
}

pub fn json_lines(text: &str) -> Vec<Value> {
    text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}
