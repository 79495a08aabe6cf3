//! The commands' inputs, outputs and exit statuses.

use serde_json::json;

use crate::common::{Folder, json_lines};

pub fn cafe() -> Folder {
    let folder = Folder::with(&[]);
    folder.ok(&["init"], "");
    folder
}

#[test]
fn a_new_project_passes_its_cases_and_is_never_overwritten() {
    let folder = cafe();
    assert!(folder.ok(&["test"], "").contains("3 passed"));
    folder.write("grammars/cafe.cases.jsonl", r#"{"text": "get me a tea", "intent": "remind"}"#);
    assert_eq!(folder.run(&["init"], "").status, Some(1));
    let run = folder.run(&["test"], "");
    assert!(
        run.status == Some(1) && run.out.contains("expected  remind") && run.out.contains(r#"order drink="Tea""#),
        "{}",
        run.out
    );
}

#[test]
fn dates_and_times_follow_now() {
    let parse = &cafe()
        .json(&["parse", "--now", "2027-03-10T09:00:00+01:00[Europe/Berlin]", "remind me to Pay tomorrow at five"], "")
        [0];
    let values: Vec<_> = parse["slots"].as_array().unwrap().iter().map(|slot| &slot["value"]).collect();
    assert_eq!(values, ["Pay", "2027-03-11", "17:00:00"]);
}

#[test]
fn a_list_of_times_shares_the_day_that_ends_it() {
    let grammar = r#"Domain(intents: {"wake": (patterns: ["wake me at {time} [{date}]"])})"#;
    let arguments = ["parse", "--now", "2027-03-10T09:00:00+01:00[Europe/Berlin]"];
    let parse = &Folder::with(&[("grammars/a.ron", grammar)]).json(&arguments, "wake me at 6 and 7 tomorrow")[0];
    assert_eq!([&parse["slots"][1]["value"], &parse["then"][0]["slots"][1]["value"]], ["2027-03-11"; 2]);
}

#[test]
fn input_may_have_any_line_ends() {
    let folder = cafe();
    for end in ["\n", "\r\n", "\r"] {
        let parses = folder.json(&["parse", "--exact"], &["one", "", "three", ""].join(end));
        assert_eq!(parses.iter().map(|parse| &parse["text"]).collect::<Vec<_>>(), ["one", "", "three"], "{end:?}");
    }
}

#[test]
fn every_line_gets_a_line_in_order_on_any_number_of_threads() {
    let folder = cafe();
    let input = "\u{feff}".to_owned() + &"{\"text\": \"get me a tea\"}\r\n\nnot json\n".repeat(1000);
    let [one, two] = ["1", "2"]
        .map(|threads| folder.run(&["parse", "--json", "--input", "jsonl", "--threads", threads], input.clone()));
    assert_eq!((one.status, &one.out, &one.errors), (Some(1), &two.out, &two.errors));
    let lines = json_lines(&one.out);
    assert_eq!(lines.len(), 3000);
    assert!(lines[297]["intent"] == "order" && lines[298]["intent"].is_null() && lines[299]["error"].is_string());
}

#[test]
fn wrong_usage_exits_with_two() {
    let folder = cafe();
    for arguments in [
        &["parse", "--set", "langauge=de"][..],
        &["resolve", "nothing", "x"],
        &["parse", "--now", "noon"],
        &["nonsense"],
    ] {
        assert_eq!(folder.run(arguments, "").status, Some(2), "{arguments:?}");
    }
}

#[test]
fn a_request_can_add_restrict_and_disable() {
    let rows = [
        json!({"text": "get me a mate", "add": {"drink": [{"name": "Mate", "id": "m1"}]}}),
        json!({"text": "get me a tea", "only": {"drink": ["Latte"]}}),
        json!({"text": "get me a tea", "enable": ["remind"]}),
        json!({"text": "vet me a key", "alternatives": [{"text": "vet me a key", "score": 0.6}, {"text": "get me a tea", "score": 0.4}]}),
    ];
    let parses = cafe().json(&["parse", "--input", "jsonl"], &rows.map(|row| row.to_string()).join("\n"));
    assert_eq!(parses[0]["slots"][0]["entity"]["id"], "m1");
    assert!(parses[1]["intent"].is_null() && parses[2]["intent"].is_null());
    assert_eq!((&parses[3]["text"], &parses[3]["intent"]), (&json!("get me a tea"), &json!("order")));
}

#[test]
fn generated_sentences_teach_a_project_of_examples() {
    let grammar = cafe();
    let samples = grammar.ok(&["generate", "-n", "200"], "");
    grammar.write("samples.jsonl", &samples);
    assert!(grammar.json(&["eval", "samples.jsonl", "--exact"], "")[0]["intent_accuracy"] == 1.0);
    let examples = Folder::with(&[("grammars/a.examples.jsonl", &samples)]);
    let report = &examples.json(&["eval", "--folds", "2"], "")[0];
    assert!(report["rows"] == 200 && report["intent_accuracy"].as_f64() > Some(0.9), "{report}");
}

#[test]
fn a_gazetteer_stands_in_for_catalogs() {
    let example = |name: &str, slot: &str| {
        json!({"text": format!("play {name}"), "intent": slot, "slots": [{"name": slot, "start": 5, "end": 5 + name.len()}]}).to_string() + "\n"
    };
    let mut rng = fastrand::Rng::with_seed(1);
    let names: Vec<String> = (0..120).map(|_| (0..8).map(|_| rng.lowercase()).collect()).collect();
    let slot = |index: usize| ["song", "film"][index % 2];
    let examples: String = names[..100].iter().enumerate().map(|(index, name)| example(name, slot(index))).collect();
    let (full, device) = (
        Folder::with(&[("grammars/a.examples.jsonl", &examples)]),
        Folder::with(&[("grammars/a.examples.jsonl", &examples)]),
    );
    for first in 0..2 {
        full.write(
            &format!("catalogs/{}.tsv", slot(first)),
            names.iter().skip(first).step_by(2).fold("name".to_owned(), |all, name| all + "\n" + name),
        );
    }
    let usage = |name: &str, is_good: bool| {
        (0..12)
            .map(move |user| {
                json!({"text": format!("play {name}"), "user": user, "friction": !is_good, "engaged": is_good})
                    .to_string()
                    + "\n"
            })
            .collect::<String>()
    };
    full.write(
        "log.jsonl",
        names[100..]
            .iter()
            .map(|name| usage(name, true))
            .chain(names[..20].iter().map(|name| usage(name, false)))
            .collect::<String>(),
    );
    assert!(full.ok(&["gazetteer", "log.jsonl", "--budget", "300"], "").len() <= 300);
    device.write("grammars/a.gazetteer.jsonl", full.ok(&["gazetteer", "log.jsonl"], ""));
    let parses = device.json(
        &["parse", "--always-answer"],
        &names[100..].iter().map(|name| format!("play {name}\n")).collect::<String>(),
    );
    assert!(parses.iter().enumerate().all(|(index, parse)| parse["intent"] == slot(index)));
}

#[test]
fn a_bundle_needs_no_sources() {
    let folder = cafe();
    folder.ok(&["build", "--out", "cafe.sayso"], "");
    let bytes = std::fs::read(folder.path("cafe.sayso")).unwrap();
    drop(folder);
    let parse = sayso::Engine::from_bundle(&bytes).unwrap().parse(
        "get me a capucino",
        &Default::default(),
        &mut Default::default(),
    );
    assert_eq!(parse.slots[0].value.to_string(), "Cappuccino");
    assert!(sayso::Engine::from_bundle(&bytes[..bytes.len() - 1]).is_err());
}
