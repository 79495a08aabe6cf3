//! Faults that other template engines have, each with its right result.

use serde_json::json;

use crate::common::Folder;

/// One intent `x` with these patterns (parted by `;;`) and classes, and catalogs as `name=text`.
fn project(language: &str, patterns: &str, classes: &str, catalogs: &[(&str, &str)]) -> Folder {
    let patterns = json!(patterns.split(";;").collect::<Vec<_>>());
    let grammar = format!(
        r#"Domain(language: "{language}", skip: ["i need"], ignore_whitespace: {}, classes: {{ {classes} }}, intents: {{ "x": (patterns: {patterns}) }})"#,
        language == "zh"
    );
    let folder = Folder::with(&[("grammars/a.ron", &grammar)]);
    catalogs.iter().for_each(|(name, text)| folder.write(&format!("catalogs/{name}.tsv"), text));
    folder
}

/// Each sentence must give these slots, with `--exact` and without.
fn assert_slots(folder: &Folder, expected: &[(&str, &str)]) {
    for mode in [&["parse"][..], &["parse", "--exact"]] {
        for (text, slots) in expected {
            let line = folder.ok(&[mode, &[text]].concat(), "");
            assert_eq!(line.rsplit_once("  (").unwrap().0, *slots, "{mode:?} {text}");
        }
    }
}

#[test]
fn wildcards_end_where_people_expect() {
    let patterns = "play {text:artist} [(in|on) {text:room}];;hear {text:track} [in {room}];;dream of [the] {text:scene};;queue {genre} {format};;i need coffee";
    let folder = project("en", patterns, r#""room": ["den"], "genre": ["polka"], "format": ["45s"]"#, &[]);
    assert_slots(
        &folder,
        &[
            ("play Marlon Quill", r#"x artist="Marlon Quill""#),
            ("hear Lanterns in Fog in den", r#"x track="Lanterns in Fog" room="den""#),
            ("dream of the tundra", r#"x scene="tundra""#),
            ("queue polka 45s", r#"x genre="polka" format="45s""#),
            ("i need coffee", "x"),
            ("vrrp klonz", "not understood"),
        ],
    );
}

#[test]
fn catalogs_decide_where_names_end() {
    let catalogs = [
        ("track", "name\nDown by the Weir\nDown\nRoom for Two\nDancing in the Kitchen\nDancing"),
        ("artist", "name\nSalt and Cedar"),
        ("name", "name\nLoft Fans\nPetra's Blind\nDusk - Low\nArts & Crafts"),
        ("area", "name\nLoft\nKitchen"),
    ];
    let patterns = "play {track} [by {artist}];;hear {track*} [in the {area}];;stop {name};;stop {area} fans";
    assert_slots(
        &project("en", patterns, "", &catalogs),
        &[
            ("play Down by the Weir by Salt and Cedar", r#"x track="Down by the Weir" artist="Salt and Cedar""#),
            ("play room for 2", r#"x track="Room for Two""#),
            ("hear dancing in the kitchen", r#"x track="Dancing in the Kitchen""#),
            ("hear zorblat in the kitchen", r#"x track="zorblat" area="Kitchen""#),
            ("stop loft fans", r#"x name="Loft Fans""#),
            ("stop petras blind", r#"x name="Petra's Blind""#),
            ("stop dusk low", r#"x name="Dusk - Low""#),
            ("stop arts & crafts", r#"x name="Arts & Crafts""#),
            ("do not stop dusk low", "not understood"),
            ("stop the attic fans", "not understood"),
        ],
    );
}

#[test]
fn names_and_numbers_fold_by_their_language() {
    let classes = r#""name": ["Kanal 4 Musik", "Straßentor"], "level": Range(from: 0, to: 100), "temp": Range(from: 5, to: 30, fractions: Halves)"#;
    let patterns = "öffne {name};;dimme auf {level}[ ](%|Prozent);;heize auf {temp}[ ](°|Grad)";
    assert_slots(
        &project("de", patterns, classes, &[]),
        &[
            ("öffne Kanal vier Musik", r#"x name="Kanal 4 Musik""#),
            ("o\u{308}ffne Kanal-4-Musik", r#"x name="Kanal 4 Musik""#),
            ("öffne STRASSENTOR", r#"x name="Straßentor""#),
            ("dimme auf sechzig Prozent", "x level=60"),
            ("dimme auf 35%", "x level=35"),
            ("dimme auf 135%", "not understood"),
            ("heize auf 18,5 Grad", "x temp=18.5"),
            ("heize auf achtzehn Komma fünf Grad", "x temp=18.5"),
            ("heize auf 18,3°", "not understood"),
        ],
    );
    let accents = project("es", "abre {name}", r#""name": ["Balcón", "Salón", "Salon"]"#, &[]);
    assert_slots(&accents, &[("abre balcon", r#"x name="Balcón""#), ("abre salon", r#"x name="Salon""#)]);
    assert_slots(&project("zh", "打开{name}", r#""name": ["台灯"]"#, &[]), &[("打开 台 灯", r#"x name="台灯""#)]);
}

#[test]
fn the_room_tells_two_lamps_apart() {
    let catalogs = [("name", "id\tname\tarea\n1\tWall Lamp\tDen\n2\tWall Lamp\tLoft"), ("area", "name\nDen\nLoft")];
    let folder = project("en", "dim {name} [in {area}]", "", &catalogs);
    let entity =
        |arguments: &[&str]| folder.json(&[&["parse"], arguments].concat(), "")[0]["slots"][0]["entity"].clone();
    assert_eq!(entity(&["dim wall lamp in loft", "--context", "area=Den"])["id"], "2");
    assert_eq!(entity(&["dim wall lamp", "--context", "area=Loft"])["id"], "2");
    assert_eq!(entity(&["dim wall lamp"])["ties"][0]["id"], "2");
}

#[test]
fn offsets_count_code_points_of_the_original() {
    let slot =
        &project("en", "send {item}", r#""item": ["tea"]"#, &[]).json(&["parse", "🙂 send TEA"], "")[0]["slots"][0];
    assert_eq!(*slot, json!({"name": "item", "text": "TEA", "start": 7, "end": 10, "value": "tea"}));
}

#[test]
fn yaml_words_stay_text_and_custom_sentences_come_first() {
    let custom = "intents:\n  Agree:\n    data:\n      - sentences: [yes, <on>]\n        slots: {state: off}\nexpansion_rules:\n  on: lamp on\n";
    let built_in = r#"{"intents": {"A": {"data": [{"sentences": ["{name} on"]}]}}}"#;
    let folder = Folder::with(&[
        ("grammars/a.yaml", custom),
        ("grammars/en.json", built_in),
        ("catalogs/name.tsv", "name\nlamp\nfan"),
    ]);
    assert_slots(
        &folder,
        &[("yes", r#"Agree state="off""#), ("lamp on", r#"Agree state="off""#), ("fan on", r#"A name="fan""#)],
    );
}

#[test]
fn many_orders_and_many_wildcards_do_not_blow_up() {
    let slots: Vec<String> = (0..12).map(|slot| format!("[[with] w{slot} {{number:s{slot}}}]")).collect();
    let patterns = format!("set ({});;{{text:a}} {{text:b}} x {{text:c}} {{text:d}} x {{text:e}} end", slots.join(";"));
    let folder = project("en", &patterns, "", &[]);
    let backwards: String = (0..12).rev().map(|slot| format!(" w{slot} {slot}")).collect();
    let parses = folder.json(&["parse", "--exact"], &format!("set{backwards}\n{0} end\n{0}", ["x"; 500].join(" ")));
    let counts: Vec<usize> = parses.iter().map(|parse| parse["slots"].as_array().unwrap().len()).collect();
    assert_eq!(counts, [12, 5, 0]);
}

#[test]
fn a_missing_room_does_not_turn_the_patterns_own_word_into_a_name() {
    let grammar = r#"Domain(classes: {"name": ["Light C"]}, intents: {"on": (
        patterns: ["turn on the {name}"],
        variants: [(patterns: ["turn on the lights"], requires: {"area": []})],
    )})"#;
    assert_slots(&Folder::with(&[("grammars/a.ron", grammar)]), &[("turn on the lights", "not understood")]);
}
