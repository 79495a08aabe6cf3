//! Real projects of other tools, and Home Assistant's grammars, after `sayso import`.

use std::fs;

use serde_json::Value;

use crate::benchmarks::shared;
use crate::common::Folder;

fn imported(path: &str) -> Folder {
    let project = Folder::with(&[]);
    project.ok(&["import", shared("data").join(path).to_str().unwrap(), "--name", "sample"], "");
    project
}

/// Its own sentences are its examples, and samples of its patterns.
fn assert_understands_itself(project: &Folder, name: &str) {
    project.ok(&["check"], "");
    let mut own = fs::read_to_string(project.path("grammars/sample.examples.jsonl")).unwrap_or_default();
    if project.read("grammars/sample.ron").contains("patterns") {
        own += &project.ok(&["generate", "-n", "500"], "");
    }
    let parses = project.ok(&["parse", "--json", "--input", "jsonl"], &own);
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
    project.write("grammars/home.ron", home);
    project.ok(&["check"], "");
    let sentences = "play the artist Queen in the kitchen\nlisten to the album Help on the Sonos speaker\n";
    let parses = project.ok(&["parse", "--json"], sentences);
    assert_eq!(parses.matches(r#""intent":"MassPlayMediaAssist""#).count(), 2, "{parses}");
}

#[test]
#[ignore = "needs ../shared"]
fn home_assistant_grammars_pass_their_cases_as_ron() {
    for language in ["en", "de", "fr", "es", "nl", "zh-CN"] {
        let project = imported(&format!("home-assistant/{language}/grammar.json"));
        let cases = shared(&format!("data/home-assistant/{language}/cases.jsonl"));
        fs::copy(cases, project.path("grammars/sample.cases.jsonl")).unwrap();
        project.ok(&["test", "--exact"], "");
    }
}
