//! Does what the tutorial says: saves its files, runs its `console` blocks, and types its tables into the shell.

use std::path::Path;
use std::process::Command;

use regex::Regex;

use crate::terminal::{Terminal, key};

const TUTORIAL: &str = include_str!("../../docs/tutorial.md");

#[test]
fn the_tutorial_is_true() {
    let folder = tempfile::tempdir().unwrap();
    let marked = Regex::new("`([^`]+)`|<kbd>(.+?)</kbd>").unwrap();
    let (mut shell, mut output, mut in_console) = (None::<Terminal>, String::new(), false);
    for file in Regex::new("(?s)```ron\n(// (\\S+\\.ron)\n.*?)```").unwrap().captures_iter(TUTORIAL) {
        sayso::project::replace_file(folder.path().join(&file[2]), &file[1]).unwrap();
    }
    for line in TUTORIAL.lines() {
        if line.starts_with("```") {
            in_console = line == "```console";
        } else if line == "$ sayso" {
            shell.insert(Terminal::start(folder.path(), &[], &[])).see("F1 help");
        } else if let Some(command) = line.strip_prefix("$ ") {
            shell.take().into_iter().for_each(|mut shell| assert!(shell.finish().success()));
            output = run(folder.path(), command);
        } else if in_console {
            assert!(output.contains(line), "expected {line:?} in:\n{output}");
        } else if let Some((typed, seen)) = line.strip_prefix("| ").and_then(|row| row.split_once(" | ")) {
            let shell = shell.as_mut().unwrap();
            for step in marked.captures_iter(typed) {
                shell.press(step.get(1).map_or_else(|| key(&step[2]), |text| text.as_str()));
            }
            marked.captures_iter(seen).for_each(|text| _ = shell.see(&text[1]));
        }
    }
}

fn run(folder: &Path, command: &str) -> String {
    let script = format!("sayso() {{ \"$SAYSO\" \"$@\"; }}; {command} 2>&1");
    let mut sh = Command::new("sh");
    let output =
        sh.args(["-c", &script]).env("SAYSO", env!("CARGO_BIN_EXE_sayso")).current_dir(folder).output().unwrap();
    let text = String::from_utf8_lossy(&output.stdout).into_owned();
    assert!(output.status.success(), "{command}:\n{text}");
    text
}
