//! Sentences that no pattern covers: what is understood, and what must not be.

use serde_json::{Value, json};

use crate::common::Folder;

const HOME: &str = r#"Domain(
    classes: {
        "room": ["kitchen", "bedroom"], "snack": ["salted peanuts", "coffee", "beer"],
        "step": [(say: "(up|increase)", value: "up"), (say: "(down|decrease)", value: "down")],
    },
    intents: {
        "lights_on": (patterns: ["turn on the [{room}] lights", "{room} lights on"]),
        "lights_off": (patterns: ["turn off the [{room}] lights"]),
        "volume": (patterns: ["{step} the volume", "[turn the] volume {step}"]),
        "heat": (patterns: ["set the heating to {number:degrees} degrees"]),
        "lock": (patterns: ["lock the door"]),
        "unlock": (patterns: ["unlock the door"]),
        "move": (patterns: ["move the speaker from the {room:from} to the {room:to}"]),
        "bring": (patterns: ["bring me [a|some|{number:count}] {snack}"]),
        "remind": (patterns: ["remind me to {text:task}"], examples: ["don't let me forget to [call mum](task)"]),
    },
)"#;

fn parse(folder: &Folder, sentences: &[&str]) -> Vec<Value> {
    folder.json(&["parse", "--explain"], &sentences.join("\n"))
}

fn home() -> Folder {
    Folder::with(&[("grammars/home.ron", HOME)])
}

#[test]
fn a_synonym_is_a_guess_that_points_at_the_words_said() {
    let found = parse(&home(), &["  Louder please", "kill the kitchen lamps", "lower the sound"]);
    let slot = &found[0]["slots"][0];
    assert_eq!((&found[0]["text"], &found[0]["intent"]), (&json!("  Louder please"), &json!("volume")));
    assert_eq!(
        ["text", "start", "end", "value"].map(|key| slot[key].clone()),
        [json!("Louder"), json!(2), json!(8), json!("up")]
    );
    assert!(found[0]["hypotheses"][0].to_string().contains(r#"took \"Louder\" for \"volume up\""#));
    assert_eq!((&found[1]["intent"], &found[1]["slots"][0]["start"]), (&json!("lights_off"), &json!(9)));
    assert_eq!(found[2]["slots"][0]["value"], "down");
    assert!(found.iter().all(|parse| !parse["sources"].to_string().contains("single")));
}

#[test]
fn a_project_adds_its_own_synonyms() {
    let folder = home();
    assert_eq!(parse(&folder, &["lock the hatch"])[0]["intent"], Value::Null);
    folder.write("languages/en/words.ron", r#"Words(synonyms: ["door, hatch"])"#);
    assert_eq!(parse(&folder, &["lock the hatch"])[0]["intent"], "lock");
}

#[test]
fn what_only_looks_like_a_command_is_refused() {
    let sentences = [
        "don't kill the lights",
        "don't remind me to call mum",
        "did i lock the door",
        "should i turn off the lights",
        "ok, should i unlock the door",
        "i locked the door",
        "i will lock the door",
        "dust the kitchen lights",
        "the door is unlocked",
        "check the door",
        "unlock the door, never mind",
        "before you lock the door, turn off the lights",
        "un lock the door",
        "set the heating by 6 degrees",
        "lower the heating to 6 degrees by 2",
        "turn on the guest bedroom lights",
        "bring me some unsalted peanuts",
        "bring me a toffee",
    ];
    for (sentence, found) in sentences.iter().zip(parse(&home(), &sentences)) {
        assert_eq!(found["intent"], Value::Null, "{sentence}");
    }
}

#[test]
fn small_words_keep_their_roles() {
    let sentences = [
        "move the speaker to the kitchen from the bedroom",
        "turn off the lights, bedroom",
        "is it possible to lock the door",
    ];
    let found = parse(&home(), &sentences);
    assert!(found[0]["intent"].is_null() || found[0]["slots"][0]["name"] == "to");
    assert_eq!((&found[1]["slots"][0]["value"], &found[1]["then"]), (&json!("bedroom"), &Value::Null));
    assert_eq!(found[2]["intent"], "lock");
}

const PLAYER: &str = r#"
language: en
lists:
  step: {values: [up, down]}
  more: {range: {from: 1, to: 50}}
  less: {range: {from: 1, to: 50, multiplier: -1}}
intents:
  Volume:
    data: [{sentences: ["volume {step}", "volume up [by] {more:step}", "volume down [by] {less:step}"]}]
  Next:
    data: [{sentences: ["next track", "skip [this] song"]}, {sentences: ["skip on"], requires_context: {domain: [player]}}]
  Previous:
    data: [{sentences: ["go back"]}, {sentences: ["rewind"], requires_context: {domain: [player]}}]
"#;

#[test]
fn a_guess_means_what_its_nearest_pattern_means() {
    let sentences = ["volume down 10 now", "volume up 10 now", "next song", "volume 10", "skip back a song"];
    let found = parse(&Folder::with(&[("grammars/player.yaml", PLAYER)]), &sentences);
    assert_eq!([&found[0]["slots"][0]["value"], &found[1]["slots"][0]["value"]], [-10, 10]);
    assert_eq!([2, 3, 4].map(|at| found[at]["intent"].clone()), [json!("Next"), Value::Null, Value::Null]);
}

#[test]
fn fillers_before_a_conjunction_are_no_command() {
    assert_eq!(parse(&home(), &["go ahead and lock the door"])[0]["intent"], "lock");
}

#[test]
fn commas_part_commands_and_short_names_have_plurals() {
    let found = &parse(&home(), &["lock the door, bring me two beers"])[0];
    assert_eq!((&found["intent"], &found["then"][0]["slots"][1]["value"]), (&json!("lock"), &json!("beer")));
}

#[test]
fn an_unlikely_transcript_does_not_undo_a_negation() {
    let heard = |first: &str| {
        let alternatives =
            [(first, 0.9), ("unlock the door", 0.1)].map(|(text, score)| json!({"text": text, "score": score}));
        json!({"text": first, "alternatives": alternatives}).to_string()
    };
    let lines = [heard("do not unlock the door"), heard("on luck the dore")].join("\n");
    let found = home().json(&["parse", "--input", "jsonl"], &lines);
    assert_eq!([&found[0]["intent"], &found[1]["intent"]], [&Value::Null, &json!("unlock")]);
}

#[test]
fn few_examples_tell_two_commands_from_one_and_from_none() {
    let intents = [
        (
            "pay",
            ["i want to pay", "i want to pay now", "let me pay the bill", "pay the bill", "i want to pay the bill"],
        ),
        (
            "track",
            ["where is my parcel", "track my parcel", "where is the parcel now", "find my parcel", "is my parcel here"],
        ),
        ("greet", ["good morning", "good evening", "good morning to you", "a good evening", "good afternoon"]),
    ];
    let lines = intents.iter().flat_map(|(intent, texts)| {
        ["", " please", " thanks"].into_iter().flat_map(move |end| {
            texts.map(|text| json!({"text": format!("{text}{end}"), "intent": intent}).to_string() + "\n")
        })
    });
    let folder = Folder::with(&[("grammars/shop.examples.jsonl", &lines.collect::<String>())]);
    let found = parse(&folder, &["where is my parcel and i want to pay", "i want to sleep"]);
    assert_eq!([&found[0]["intent"], &found[0]["then"][0]["intent"]], ["track", "pay"]);
    assert_eq!(found[1]["intent"], Value::Null);
}
