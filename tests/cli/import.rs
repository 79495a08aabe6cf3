//! `sayso import` on a small project of each tool.

use serde_json::{Value, json};

use crate::common::Folder;

/// Standard error of an import that must end with this status.
fn import(project: &Folder, arguments: &[&str], status: i32) -> String {
    let run = project.run(&[&["import"], arguments].concat(), "");
    assert_eq!(run.status, Some(status), "{}", run.errors);
    run.errors
}

/// Imports the files in `bot/`, checks the project, and gives the import's notes.
fn import_bot(project: &Folder) -> String {
    let notes = import(project, &["bot"], 0);
    project.ok(&["check"], "");
    notes
}

/// The intent, and each slot's value.
fn parse(project: &Folder, text: &str) -> Value {
    let parse = &project.json(&["parse", text], "")[0];
    let slots = parse["slots"].as_array().unwrap().iter();
    let slots = slots.map(|slot| (slot["name"].as_str().unwrap().to_owned(), slot["value"].clone()));
    json!([parse["intent"], Value::Object(slots.collect())])
}

const RASA: &str = r#"version: "3.1"
nlu:
- intent: faq/hours
  examples: |
    - when are you open
    what are your hours
- intent: travel
  examples: |
    - go to [Oslo] {"entity": "city", "role": " to", "group": 1}
    - go to [Rome](city)
    - take me to [the big apple](city:New York)
- intent: track
  examples:
  - text: where is parcel [AB12](code)
- lookup: places
  examples: |
    - Oslo
    - Lima
- synonym: Rome
  examples: |
    - Roma
- regex: code
  examples: |
    - [A-Z]{2}\d+
    - (?<=no)\d+
responses:
  utter_faq/hours:
  - text: From nine.
stories:
- story: one
"#;

#[test]
fn rasa_tables_find_their_entities_and_slips_are_listed() {
    let project = Folder::with(&[("bot/data/nlu.yml", RASA)]);
    let notes = import_bot(&project);
    for line in [6, 9, 25, 29] {
        assert!(notes.contains(&format!("bot/data/nlu.yml:{line}:")), "line {line} in {notes}");
    }
    let grammar = project.read("grammars/bot.ron");
    for part in [r#""code": Regex(r"[A-Z]{2}\d+")"#, r#""faq/hours": (reply: "From nine.")"#, r#""Lima""#] {
        assert!(grammar.contains(part), "{part} in {grammar}");
    }
    assert!(project.read("grammars/bot.examples.jsonl").contains(r#""role":"to""#));
    assert_eq!(parse(&project, "go to Roma"), json!(["travel", {"city": "Rome"}]));
}

#[test]
fn rasa_tests_become_cases_and_are_never_learned() {
    let held_out =
        "nlu:\n- intent: travel\n  examples: |\n    - go to [Lima](city)\n- lookup: city\n  examples: |\n    - Quito\n";
    let project = Folder::with(&[("tests/bot/data/nlu.yml", RASA), ("tests/bot/tests/nlu.yml", held_out)]);
    assert!(import(&project, &["tests/bot"], 0).contains("tests/bot/tests/nlu.yml"));
    let examples = project.read("grammars/bot.examples.jsonl");
    assert!(examples.contains("Rome") && !examples.contains("Lima"));
    assert!(!project.read("grammars/bot.ron").contains("Quito"));
    assert!(project.ok(&["test"], "").ends_with("1 passed, 0 failed\n"));
}

#[test]
fn snips_entities_keep_synonyms_and_may_be_open() {
    let yaml = "type: intent\nname: light@on\nutterances:\n- \\[room] light on for [span:snips/duration]\n\
                - broken [room\n---\ntype: entity\nname: room\nvalues:\n- [lounge, living room]\n- no\n";
    let project = Folder::with(&[("bot/en.yaml", yaml)]);
    assert!(import_bot(&project).contains("bot/en.yaml:5:"));
    assert_eq!(
        parse(&project, "living room light on for 5 minutes"),
        json!(["light@on", {"room": "lounge", "span": "PT5M"}])
    );
    assert_eq!(parse(&project, "attic light on for 5 minutes")[1]["room"], "attic");
}

#[test]
fn rhasspy_tags_become_classes_ranges_and_fixed_slots() {
    let ini = "[Common]\nlevel = (0..100 | half:50!int){level}\n\n[Dim]\n\\[please] dim $lamps to <Common.level>\n\
               lights out (:0){level!int}\npaint it $colors{color}\nuse <missing>\n";
    let colors: String = (0..30).map(|shade| format!("grey {shade}\n")).collect();
    let lamps = "(desk lamp){lamp:light.desk}\n([big] floor lamp){lamp:light.floor}";
    let project =
        Folder::with(&[("bot/sentences.ini", ini), ("bot/slots/lamps", lamps), ("bot/slots/colors", &colors)]);
    assert!(import_bot(&project).contains("bot/sentences.ini:8:"));
    assert!(project.read("catalogs/colors.tsv").starts_with("name\ngrey 0\n"));
    assert_eq!(parse(&project, "dim floor lamp to half"), json!(["Dim", {"lamp": "light.floor", "level": 50}]));
    assert_eq!(parse(&project, "please dim desk lamp to ten"), json!(["Dim", {"lamp": "light.desk", "level": 10}]));
    assert_eq!(parse(&project, "lights out"), json!(["Dim", {"level": 0}]));
}

#[test]
fn a_rhasspy_tag_takes_the_rule_of_its_own_section() {
    let ini = "[Open]\nit = door\nopen <it>{thing}\n[Shut]\nit = gate\nshut <it>{thing}\nclose <it>{thing}\n";
    let project = Folder::with(&[("bot/sentences.ini", ini)]);
    import_bot(&project);
    let answers = project.ok(&["parse", "--exact", "open door", "close gate", "shut door"], "");
    assert_eq!(answers.lines().map(|line| &line[..4]).collect::<Vec<_>>(), ["Open", "Shut", "not "]);
}

#[test]
fn alexa_prompts_become_questions_and_other_locales_are_listed() {
    let model = json!({"interactionModel": {
        "languageModel": {
            "intents": [{"name": "Order", "samples": ["order {count} {drink}", "order a drink"], "slots": [
                {"name": "drink", "type": "Drink"}, {"name": "count", "type": "AMAZON.NUMBER"}]}],
            "types": [{"name": "Drink", "values": [{"id": "d1", "name": {"value": "coffee", "synonyms": ["joe"]}}]}]},
        "dialog": {"intents": [{"name": "Order", "slots": [
            {"name": "drink", "elicitationRequired": true, "prompts": {"elicitation": "which"}}]}]},
        "prompts": [{"id": "which", "variations": [{"type": "SSML", "value": "<speak>Tea &amp; what?</speak>"}]}]}});
    let project = Folder::with(&[("bot/de-DE.json", &model.to_string()), ("bot/en-US.json", &model.to_string())]);
    assert!(import_bot(&project).contains("bot/de-DE.json"));
    assert_eq!(project.read("catalogs/Drink.tsv"), "name\tid\taliases\ncoffee\td1\tjoe\n");
    assert!(project.read("grammars/bot.ron").contains(r#""drink": (ask: "Tea & what?")"#));
    assert_eq!(parse(&project, "order two joe"), json!(["Order", {"count": 2, "drink": "coffee"}]));
}

#[test]
fn hassil_blocks_keep_their_lists_and_responses() {
    let yaml = "language: en\nintents:\n  Heat:\n    data:\n    - sentences: ['heat to {level}[ ]%']\n      \
                slots: {mode: heat}\n      response: set\nlists:\n  level:\n    range: {from: 0, to: 100}\n\
                responses:\n  intents:\n    Heat:\n      set: Heating\n";
    let project = Folder::with(&[("bot/heat.yaml", yaml)]);
    import_bot(&project);
    assert!(project.read("grammars/bot.ron").contains(r#"reply: "Heating""#));
    assert_eq!(parse(&project, "heat to 20%"), json!(["Heat", {"level": 20, "mode": "heat"}]));
}

#[test]
fn nothing_is_overwritten() {
    let colors: String = (0..30).map(|shade| format!("grey {shade}\n")).collect();
    let project = Folder::with(&[
        ("bot/sentences.ini", "[Paint]\npaint it $colors{color}"),
        ("bot/slots/colors", &colors),
        ("grammars/bot.ron", "Domain()"),
        ("catalogs/colors.csv", "name\nred\n"),
    ]);
    assert!(import(&project, &["bot"], 1).contains("--name"));
    assert_eq!(project.read("grammars/bot.ron"), "Domain()");
    import(&project, &["bot/sentences.ini", "--name", "paint"], 0);
    assert!(project.read("grammars/paint.ron").contains("{colors_2:color}"));
}

#[test]
fn a_bad_file_fails_the_run_but_not_the_other_files() {
    let project = Folder::with(&[("bot/nlu.yml", RASA), ("bot/more.yml", "nlu:\n- intent: [a\n"), ("notes.txt", "hi")]);
    assert!(import(&project, &["bot"], 1).contains("bot/more.yml:"));
    assert!(project.read("grammars/bot.ron").contains("travel"));
    assert!(import(&project, &["notes.txt"], 1).contains("format is not known"));
    assert!(import(&project, &["absent"], 1).contains("cannot read"));
}
