//! The lints of `sayso check`, and what `sayso test` adds to its results.

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::time::Duration;

use serde_json::Value;

use crate::why::{CAFE, cafe};

fn warnings(grammar: &str) -> Vec<(u64, String)> {
    let rows = cafe(grammar).ok(&["check", "--json"], "");
    let row = |line: &str| {
        let row: Value = serde_json::from_str(line).unwrap();
        assert_eq!((&row["severity"], &row["file"]), (&"warning".into(), &"grammars/cafe.ron".into()));
        (row["line"].as_u64().unwrap(), row["message"].as_str().unwrap().to_owned())
    };
    rows.lines().map(row).collect()
}

#[test]
fn a_sound_grammar_has_no_warnings() {
    assert_eq!(warnings(CAFE), []);
}

#[test]
fn unused_rules_and_classes_are_found() {
    let grammar = r#"Domain(
        rules: {"idle": "well"},
        classes: {"size": ["small"]},
        intents: {"pay": (patterns: ["pay"])},
    )"#;
    let expected = [(2, "the rule `<idle>` is never used".into()), (3, "the class `{size}` is never used".into())];
    assert_eq!(warnings(grammar), expected);
}

#[test]
fn a_pattern_that_another_hides_is_found() {
    let grammar = r#"Domain(intents: {"pay": (patterns: [
        "pay [now|later]",
        "pay now",
        "pay (later|tomorrow)",
    ])})"#;
    let message = "this pattern never wins: \"pay now\" goes to a pattern of the same intent at grammars/cafe.ron:2:10";
    assert_eq!(warnings(grammar), [(3, message.into())]);
}

#[test]
fn two_intents_that_accept_one_sentence_are_found() {
    let grammar = r#"Domain(intents: {
        "cancel": (patterns: ["(cancel|stop) it"]),
        "pause": (patterns: ["(pause|stop) it"]),
    })"#;
    assert_eq!(warnings(grammar), [(3, "`pause` and `cancel` both accept \"stop it\"".into())]);
}

#[test]
fn wildcards_and_context_rules_tell_intents_apart() {
    let grammar = r#"Domain(intents: {
        "order": (patterns: ["get {drink}"]),
        "search": (patterns: ["get {text:thing}"]),
        "stay": (patterns: ["here"], requires: {"seat": ["inside"]}),
        "leave": (patterns: ["here"], requires: {"seat": ["outside"]}),
    })"#;
    assert_eq!(warnings(grammar), []);
}

#[test]
fn an_error_silences_the_lints_of_its_file() {
    let cafe = cafe(r#"Domain(rules: {"want": "i want"}, intents: {"pay": (patterns: ["<wnat> to pay"])})"#);
    let rows = cafe.run(&["check", "--json"], "").out;
    assert!(rows.lines().count() == 1 && rows.contains("did you mean `<want>`?"), "{rows}");
}

#[test]
fn test_lists_the_patterns_that_no_case_covers() {
    let cafe = cafe(CAFE);
    cafe.write("grammars/cafe.cases.jsonl", r#"{"text": "get me a capuccino", "intent": "order"}"#);
    let report = cafe.ok(&["test"], "");
    assert!(report.starts_with("no case covers 3 of the 5 patterns:\n  grammars/cafe.ron:7:"), "{report}");
    assert!(
        report.contains("warm the {drink}") && !report.contains("{item}") && report.ends_with("1 passed, 0 failed\n")
    );
}

#[test]
fn a_long_list_of_uncovered_patterns_must_be_asked_for() {
    let patterns: Vec<String> = (0..12).map(|table| format!("table {table}")).collect();
    let cafe = cafe(&format!(r#"Domain(intents: {{"sit": (patterns: {patterns:?})}})"#));
    assert!(cafe.ok(&["test", "--exact"], "").starts_with("no case covers 12 of the 12 patterns; --uncovered lists"));
    assert!(cafe.ok(&["test", "--exact", "--uncovered"], "").contains(": table 11\n"));
}

#[test]
fn watching_runs_the_cases_after_each_change() {
    let cafe = cafe(CAFE);
    cafe.write("grammars/cafe.cases.jsonl", r#"{"text": "settle up", "intent": "pay", "context": {"table": 4}}"#);
    let mut command = Command::new(crate::common::SAYSO);
    command.args(["test", "--watch", "-p"]).arg(cafe.path(".")).stdout(Stdio::piped()).stderr(Stdio::null());
    let mut watcher = command.spawn().unwrap();
    let (lines, (heard, inbox)) = (BufReader::new(watcher.stdout.take().unwrap()).lines(), mpsc::channel());
    std::thread::spawn(move || lines.map_while(Result::ok).try_for_each(|line| heard.send(line)));
    let sees =
        |wanted| std::iter::from_fn(|| inbox.recv_timeout(Duration::from_secs(60)).ok()).any(|line| line == wanted);
    let failed_first = sees("0 passed, 1 failed");
    cafe.write("grammars/cafe.ron", CAFE.replace("bring the bill", "(bring the bill|settle up)"));
    let passed_then = sees("1 passed, 0 failed");
    watcher.kill().and_then(|()| watcher.wait()).unwrap();
    assert!(failed_first && passed_then);
}
