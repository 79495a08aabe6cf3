//! `sayso chat`, several commands in `parse`, and the dialog as a library.

use sayso::dialog::{self, State, Status};
use sayso::engine::Scratch;
use sayso::eval::{Case, dialog_case};
use sayso::project::Project;
use sayso::resolve::Request;
use serde_json::{Value, json};

use crate::common::{Folder, json_lines};

const CAFE: &str = r#"Domain(
    classes: { "size": ["small", "medium", "large"] },
    intents: {
        "order": (
            patterns: ["(i want|get me) [(a|an|{number:count})] [{size}] {drink}"],
            slots: { "size": (ask: "Which size?") },
            reply: "One {{ size }} {{ drink }}{% if drink.price %} for {{ drink.price }}{% endif %}.",
        ),
        "remind": (patterns: ["remind me ({date}|in {duration})"], reply: "{{ (date or duration) | spoken }}"),
        "agree": (patterns: ["yes"]),
        "close": (patterns: ["close the till"], confirm: true),
    },
)"#;

fn cafe(more: &[(&str, &str)]) -> Folder {
    let drinks = "name\tprice\nLatte\t3\nMocha\t\nGin and Tonic\t7\n";
    Folder::with(&[&[("grammars/cafe.ron", CAFE), ("catalogs/drink.tsv", drinks)], more].concat())
}

fn run(project: &Folder, arguments: &[&str], status: i32) -> String {
    let run = project.run(&[arguments, &["--now", "2027-03-10T09:00:00+01:00"]].concat(), "");
    assert_eq!(run.status, Some(status), "{}", run.errors);
    run.out
}

fn replies(project: &Folder, turns: &[&str]) -> Vec<String> {
    run(project, &[&["chat"], turns].concat(), 0).lines().map(str::to_owned).collect()
}

#[test]
fn the_cafe_asks_for_its_size_and_takes_corrections() {
    let turns = ["chat", "--json", "i want a latte", "large", "no, make that medium", "actually a mocha"];
    let turns = json_lines(&run(&cafe(&[]), &turns, 0));
    assert_eq!(turns[0], json!({"status": "ask", "reply": "Which size?", "frames": []}));
    assert_eq!(turns[1]["reply"], "One large Latte for 3.");
    assert_eq!((&turns[2]["reply"], &turns[2]["corrects"]), (&json!("One medium Latte for 3."), &json!(true)));
    assert_eq!(turns[3]["reply"], "One medium Mocha.");
}

#[test]
fn several_commands_count_their_slots_in_the_whole_sentence() {
    let text = "get me a large gin and tonic and a small mocha";
    let parses = json_lines(&run(&cafe(&[]), &["parse", "--json", text, "get me a small latte and fly home"], 0));
    assert_eq!(parses[0]["slots"][1]["value"], "Gin and Tonic");
    let (second, drink) = (&parses[0]["then"][0], &parses[0]["then"][0]["slots"][1]);
    assert_eq!((&second["text"], &drink["start"], &drink["end"]), (&json!(text), &json!(41), &json!(46)));
    assert_eq!(parses[1]["intent"], Value::Null);
}

#[test]
fn a_bare_name_shares_the_verb_though_it_is_a_command_alone() {
    let grammar = r#"Domain(classes: {"thing": ["lamp", "fan"]}, intents: {
        "on": (patterns: ["[turn on] [the] {thing}"], reply: "On."),
        "off": (patterns: ["turn off [the] {thing}", "{thing} off"], reply: "Off."),
    })"#;
    let turns = ["turn off the fan and the lamp", "fan and lamp off", "and the fan", "the fan"];
    assert_eq!(replies(&Folder::with(&[("grammars/home.ron", grammar)]), &turns), ["Off.", "Off.", "Off.", "On."]);
}

#[test]
fn a_project_may_have_its_own_yes() {
    let turns = json_lines(&run(&cafe(&[]), &["chat", "--json", "yes", "close the till", "yes"], 0));
    assert_eq!([&turns[0]["frames"][0]["intent"], &turns[2]["frames"][0]["intent"]], ["agree", "close"]);
}

#[test]
fn dates_and_durations_are_spoken() {
    let said = ["tomorrow", "march 20th", "next week", "next month", "next year", "in 90 minutes"]
        .map(|when| format!("remind me {when}"));
    assert_eq!(
        replies(&cafe(&[]), &said.each_ref().map(String::as_str)),
        ["tomorrow", "Saturday 20 March", "week 11 of 2027", "April 2027", "2028", "1 hour and 30 minutes"]
    );
}

#[test]
fn a_project_overrides_the_dialogs_words() {
    let own = r#"Dialog(hear: {yes: ["aye"]}, say: {confirm: "Really {{ text }}?", done: "Aye aye."})"#;
    let said = replies(&cafe(&[("languages/en/dialog.ron", own)]), &["close the till", "yep", "aye"]);
    assert_eq!(said, ["Really close the till?", "Sorry, I didn't get that. Really close the till?", "Aye aye."]);
    let broken = cafe(&[("languages/en/dialog.ron", "Dialog(\n hear: {yess: []})")]);
    assert!(run(&broken, &["check"], 1).contains("languages/en/dialog.ron:2:"));
}

#[test]
fn other_languages_have_their_own_words() {
    for (language, pattern, things, turns) in [
        (
            "de",
            "schalte [die] {thing} aus",
            r#""Lampe", "Pumpe""#,
            ["schalte die Lampe und die Pumpe aus", "ja", "ja bitte"],
        ),
        ("fr", "éteins [la] {thing}", r#""lampe", "pompe""#, ["éteins la lampe et la pompe", "oui", "d'accord"]),
        ("es", "apaga [la] {thing}", r#""luz", "bomba""#, ["apaga la luz y la bomba", "sí", "vale"]),
    ] {
        let grammar = format!(
            r#"Domain(language: "{language}", classes: {{"thing": [{things}]}},
                intents: {{"off": (patterns: ["{pattern}"], confirm: true)}})"#
        );
        let arguments = [&["chat", "--json"], &turns[..]].concat();
        let turns = json_lines(&run(&Folder::with(&[("grammars/home.ron", &grammar)]), &arguments, 0));
        assert_eq!(turns[2]["frames"].as_array().unwrap().len(), 2, "{turns:?}");
    }
}

#[test]
fn check_reports_broken_replies_and_chat_survives_them() {
    let grammar = r#"Domain(intents: {
        "a": (patterns: ["open"], reply: "{{ oops"),
        "b": (patterns: ["count {number}"], reply: "{{ numbr }}"),
        "c": (patterns: ["spin"], reply: "{% for i in range(999) %}{% for j in range(999) %}{{ j }}{% endfor %}{% endfor %}"),
    })"#;
    let project = Folder::with(&[("grammars/bad.ron", grammar)]);
    let report = run(&project, &["check"], 1);
    for expected in ["bad.ron:2:", "did you mean `number`?", "bad.ron:4:"] {
        assert!(report.contains(expected), "{report}");
    }
    assert_eq!(replies(&project, &["open", "spin"]), ["OK.", "OK."]);
}

#[test]
fn a_hassil_response_is_left_to_home_assistant() {
    let document = json!({
        "language": "en",
        "intents": {"Wave": {"data": [{"sentences": ["wave"], "response": "default"}]}},
        "responses": {"intents": {"Wave": {"default": "{{ states('hand') }}"}}},
    });
    let folder = Folder::with(&[("grammars/home.json", &document.to_string())]);
    let engine = Project::open(folder.path("")).unwrap().engine().0;
    let turn = dialog::turn(&engine, &mut State::default(), "wave", &Request::default(), &mut Scratch::default());
    assert_eq!((turn.status, turn.reply.as_str()), (Status::Done, "OK."));
    assert_eq!(dialog::hassil_template(&engine, &turn.frames[0]), Some("{{ states('hand') }}"));
}

#[test]
fn a_saved_dialog_replays_and_a_wrong_one_names_its_turn() {
    let folder = cafe(&[]);
    let (engine, request) = (Project::open(folder.path("")).unwrap().engine().0, Request::default());
    let (mut state, texts) = (State::default(), ["i want a latte", "small"]);
    let turns = texts.map(|text| dialog::turn(&engine, &mut state, text, &request, &mut Scratch::default()));
    let line = dialog_case(texts.into_iter().zip(&turns).map(|(text, turn)| (text, &request, turn)));
    let wrong = line.replace(r#""size":"small""#, r#""size":"large""#);
    let (cases, errors) = Case::read("saved.cases.jsonl", &format!("{line}\n{wrong}\n"));
    let results: Vec<_> = cases.iter().map(|case| case.run(&engine, &request, &mut Scratch::default())).collect();
    assert_eq!((errors, results[0].passed, results[1].passed), (Vec::new(), true, false));
    assert!(results[1].expected.starts_with("turn 2"));
}

/// Replaces some of a state's values, as a careless caller might.
fn damage(value: &mut Value, rng: &mut fastrand::Rng) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(|item| damage(item, rng)),
        Value::Object(fields) => fields.values_mut().for_each(|field| damage(field, rng)),
        _ if rng.u8(..10) > 0 => {}
        Value::String(_) => *value = json!(rng.choice(["", "é ü", "size", "close", "Latte, and"])),
        Value::Bool(flag) => *flag = !*flag,
        _ => *value = json!(rng.choice([0, 1, 7, 12, 255, u64::MAX])),
    }
}

#[test]
fn any_order_of_turns_and_any_state_gets_an_answer() {
    let folder = cafe(&[]);
    let (engine, request) = (Project::open(folder.path("")).unwrap().engine().0, Request::default());
    let pieces = [
        "i want a latte",
        "get me two small mocha",
        "close the till",
        "large",
        "a mocha",
        "yes",
        "no,",
        "no",
        "and",
        "too",
        "make that",
        "get me it",
        "never mind",
        "the first one",
        "remind me tomorrow",
        "…",
        "İß\u{301}",
        ",",
        "",
    ];
    let (mut rng, mut state, mut scratch) = (fastrand::Rng::with_seed(8), State::default(), Scratch::default());
    for round in 0..4000 {
        let text = (0..rng.usize(1..4)).filter_map(|_| rng.choice(pieces)).collect::<Vec<_>>().join(" ");
        let turn = dialog::turn(&engine, &mut state, &text, &request, &mut scratch);
        assert_eq!(turn.frames.is_empty(), turn.status != Status::Done, "{text}");
        assert_eq!(turn.status.awaits_answer(), state.awaits_answer(), "{text}");
        let mut sent = serde_json::to_value(&state).unwrap();
        if round % 2 == 0 {
            damage(&mut sent, &mut rng);
        }
        state = serde_json::from_value(sent).unwrap_or_default();
    }
}
