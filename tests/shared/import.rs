//! Real projects of other tools, and Home Assistant's grammars, after `sayso import`.

use std::fs;
use std::path::{Path, PathBuf};

use assert_cmd::cargo::cargo_bin_cmd;
use serde_json::Value;
use tempfile::TempDir;

fn data(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../shared/data").join(path)
}

fn run(project: &TempDir, arguments: &[&str], input: &str) -> String {
    let run = cargo_bin_cmd!("sayso").args(arguments).arg("-p").arg(project.path()).write_stdin(input).assert();
    String::from_utf8(run.success().get_output().stdout.clone()).unwrap()
}

fn imported(path: &str) -> TempDir {
    let project = TempDir::new().unwrap();
    run(&project, &["import", data(path).to_str().unwrap(), "--name", "sample"], "");
    project
}

/// Its own sentences are its examples, and samples of its patterns.
fn assert_understands_itself(project: &TempDir, name: &str) {
    run(project, &["check"], "");
    let mut own = fs::read_to_string(project.path().join("grammars/sample.examples.jsonl")).unwrap_or_default();
    if fs::read_to_string(project.path().join("grammars/sample.ron")).unwrap().contains("patterns") {
        own += &run(project, &["generate", "-n", "500"], "");
    }
    let parses = run(project, &["parse", "--json", "--input", "jsonl"], &own);
    let intent = |line: &str| serde_json::from_str::<Value>(line).unwrap()["intent"].clone();
    let missed: Vec<_> = own.lines().zip(parses.lines()).filter(|(own, parse)| intent(own) != intent(parse)).collect();
    assert!(!own.is_empty() && missed.len() * 50 <= own.lines().count(), "{name}: {missed:#?}");
}

#[test]
#[ignore = "needs ../shared"]
fn samples_understand_their_own_sentences() {
    for sample in [
        "rasa/restaurant-demo",
        "rasa/tickets-and-drinks",
        "snips/assistant",
        "snips/flights",
        "rhasspy/desktop",
        "rhasspy/home",
        "alexa/dynamic-entities",
        "alexa/reminders",
    ] {
        assert_understands_itself(&imported(&format!("imports/{sample}")), sample);
    }
}

#[test]
#[ignore = "needs ../shared"]
fn custom_sentences_work_once_the_home_supplies_its_part() {
    let project = imported("imports/home-assistant/music");
    let home = r#"Domain(name: "home", rules: {"area": "{area}"}, classes: {
        "area": ["kitchen"], "name": [(say: "Sonos", context: {"domain": "media_player"})]})"#;
    fs::write(project.path().join("grammars/home.ron"), home).unwrap();
    run(&project, &["check"], "");
    let sentences = "play the artist Queen in the kitchen\nlisten to the album Help on the Sonos speaker\n";
    let parses = run(&project, &["parse", "--json"], sentences);
    assert_eq!(parses.matches(r#""intent":"MassPlayMediaAssist""#).count(), 2, "{parses}");
}

#[test]
#[ignore = "needs ../shared"]
fn home_assistant_grammars_pass_their_cases_as_ron() {
    for language in ["en", "de", "fr", "es", "nl", "zh-CN"] {
        let project = imported(&format!("home-assistant/{language}/grammar.json"));
        let cases = data(&format!("home-assistant/{language}/cases.jsonl"));
        fs::copy(cases, project.path().join("grammars/sample.cases.jsonl")).unwrap();
        run(&project, &["test", "--exact"], "");
    }
}
