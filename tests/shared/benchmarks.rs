//! Accuracy on public data.

use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;

use crate::common::{Folder, json_lines};

pub fn shared(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../shared").join(path)
}

fn read(path: &str) -> String {
    std::fs::read_to_string(shared(path)).unwrap_or_else(|error| panic!("../shared/{path}: {error}"))
}

#[test]
#[ignore = "needs ../shared"]
fn home_assistant_cases_pass_and_rejects_are_refused() {
    for language in ["en", "de", "fr", "es", "nl", "zh-CN"] {
        let [grammar, cases, rejects] = ["grammar.json", "cases.jsonl", "rejects.jsonl"]
            .map(|file| read(&format!("data/home-assistant/{language}/{file}")));
        let folder = Folder::with(&[("grammars/home.json", &grammar), ("grammars/home.cases.jsonl", &cases)]);
        folder.ok(&["test", "--exact"], "");
        folder.ok(&["test"], "");
        let accepted: Vec<_> = folder
            .json(&["parse", "--exact", "--input", "jsonl"], &rejects)
            .into_iter()
            .filter(|parse| !parse["intent"].is_null())
            .collect();
        assert!(accepted.len() * 200 <= rejects.lines().count(), "{language}: {accepted:?}");
    }
}

#[test]
#[ignore = "needs ../shared"]
fn the_authors_layout_is_read_in_place() {
    let (folder, source) = (
        Folder::with(&[("grammars/home.cases.jsonl", &read("data/home-assistant/en/cases.jsonl"))]),
        shared("data/home-assistant/source-en"),
    );
    for entry in walkdir::WalkDir::new(&source).into_iter().flatten().filter(|entry| entry.file_type().is_file()) {
        folder
            .write(entry.path().strip_prefix(&source).unwrap().to_str().unwrap(), std::fs::read(entry.path()).unwrap());
    }
    let grammar: Value = serde_json::from_str(&read("data/home-assistant/en/grammar.json")).unwrap();
    for list in ["name", "area", "floor"] {
        let row = |(id, value): (usize, &Value)| {
            let mut row = value.get("context").cloned().unwrap_or_default();
            (row["id"], row["name"]) = (id.into(), value["out"].clone());
            format!("{row}\n")
        };
        folder.write(
            &format!("catalogs/{list}.jsonl"),
            grammar["lists"][list]["values"].as_array().unwrap().iter().enumerate().map(row).collect::<String>(),
        );
    }
    folder.ok(&["test", "--exact"], "");
}

#[test]
#[ignore = "needs ../shared"]
fn eval_agrees_with_the_shared_scorer() {
    let gold = read("data/snips/dev.jsonl");
    let folder =
        Folder::with(&[("grammars/x.examples.jsonl", &read("data/snips/train-10.jsonl")), ("gold.jsonl", &gold)]);
    folder.write("found.jsonl", folder.ok(&["parse", "--json", "--input", "jsonl", "--always-answer"], &gold));
    let scorer = Command::new("python3")
        .args([shared("tools/score.py"), folder.path("gold.jsonl"), folder.path("found.jsonl")])
        .output()
        .unwrap();
    let theirs = json_lines(&String::from_utf8(scorer.stdout).unwrap()).remove(0);
    let ours = folder.json(&["eval", "gold.jsonl", "--always-answer"], "").remove(0);
    for (key, figure) in theirs.as_object().unwrap() {
        assert!(
            (figure.as_f64().unwrap() - ours[key].as_f64().unwrap()).abs() < 2e-4,
            "{key}: {figure} against {}",
            ours[key]
        );
    }
    assert!(ours["frame_accuracy"].as_f64() > Some(0.2));
}
