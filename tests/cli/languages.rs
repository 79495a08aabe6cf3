//! What every shipped language must do alike: halves of the day, negations, hesitations and "and".

use serde_json::Value;

use crate::common::{Folder, json_lines};

fn answers(language: &str, intents: &str, command: &str, texts: &[&str]) -> Vec<Value> {
    let grammar = format!(r#"Domain(language: "{language}", intents: {{ {intents} }})"#);
    let arguments = [&[command, "--json", "--now", "2027-03-10T09:00:00+01:00"], texts].concat();
    json_lines(&Folder::with(&[("grammars/a.ron", &grammar)]).ok(&arguments, ""))
}

fn slot<'a>(frame: &'a Value, name: &str) -> &'a str {
    let found = frame["slots"].as_array().unwrap().iter().find(|slot| slot["name"] == name);
    found.and_then(|slot| slot["value"].as_str()).unwrap_or_default()
}

#[test]
fn a_time_is_in_the_half_of_the_day_that_its_date_names() {
    for (language, at, table) in [
        (
            "en",
            "at",
            "at 7 tomorrow morning = 11 07; tomorrow evening at 10 = 11 22; friday in the evening at 11 = 12 23;
             at 8 the morning of march 20th = 20 08; tonight at 1 = 11 01; tomorrow night at 2 am = 12 02;
             tomorrow morning at 7 pm = 11 19; tomorrow at 7 = 11 07; tomorrow at 3 = 11 15; every morning at 6 = 06;
             tomorrow evening x at 10 = 11 22; at 7 x tomorrow = 11 07; at 7 x every morning = 19",
        ),
        (
            "de",
            "um",
            "um 7 morgen früh = 11 07; morgen abend um 10 Uhr = 11 22; Freitagabend um 11 = 12 23;
             Freitag morgens um 6 = 12 06; heute Nacht um 2 = 11 02; jeden Morgen um 6 = 06",
        ),
        (
            "fr",
            "à",
            "à 6 heures demain matin = 11 06; demain soir à 10 heures = 11 22; ce soir à 11h = 10 23;
             vendredi dans la matinée à 6 heures = 12 06; cette nuit à 2 heures = 11 02; tous les matins à 6 heures = 06",
        ),
        (
            "es",
            "a",
            "a las 6 mañana por la mañana = 11 06; mañana por la noche a las 10 = 11 22; esta noche a las 11 = 10 23;
             el viernes por la tarde a las 7 = 12 19; esta noche a la una = 11 01; cada mañana a las 6 = 06",
        ),
    ] {
        let intent = format!(
            r#""alarm": (patterns: ["({{date}};[x];{at} {{time}})", "({{text}};{at} {{time}})"])"#
        );
        let (texts, expected): (Vec<_>, Vec<_>) = table.split(';').filter_map(|row| row.trim().split_once(" = ")).unzip();
        for (frame, expected) in answers(language, &intent, "parse", &texts).iter().zip(expected) {
            let (day, time) = (slot(frame, "date").get(8..).unwrap_or_default(), slot(frame, "time"));
            assert_eq!(format!("{day} {time}").trim(), format!("{expected}:00:00"), "{}", frame["text"]);
        }
    }
}

#[test]
fn a_dialog_asks_for_the_half_of_another_day() {
    for (language, at, turns) in [
        ("en", "at", ["tomorrow at 7", "in the evening"]),
        ("de", "um", ["morgen um 7", "abends"]),
        ("fr", "à", ["demain à 7 heures", "du soir"]),
        ("es", "a", ["mañana a las 7", "de la tarde"]),
    ] {
        let turns = answers(language, &format!(r#""alarm": (patterns: ["{{date}} {at} {{time}}"])"#), "chat", &turns);
        assert_eq!(turns[0]["status"], "choose", "{language}");
        assert_eq!(slot(&turns[1]["frames"][0], "time"), "19:00:00", "{language}");
    }
}

#[test]
fn negations_and_hesitations_correct_nothing() {
    for (language, pattern, first, idle, correction) in [
        (
            "en",
            "heat [the]",
            "heat the oven 5 minutes",
            ["don't heat the grill", "no grill", "wait a second"],
            "no, the",
        ),
        (
            "de",
            "heize [den]",
            "heize den oven 5 Minuten",
            ["nicht den grill", "lieber nicht grill", "warte eine Sekunde"],
            "nein, den",
        ),
        (
            "fr",
            "chauffe [le]",
            "chauffe le oven 5 minutes",
            ["surtout pas le grill", "non, pas le grill", "attends une seconde"],
            "non, le",
        ),
        (
            "es",
            "calienta [el]",
            "calienta el oven 5 minutos",
            ["no calienta el grill", "mejor no el grill", "espera un segundo"],
            "no, el",
        ),
    ] {
        let intent = format!(
            r#""heat": (classes: {{"thing": ["oven", "grill"]}}, patterns: ["{pattern} {{thing}} [{{duration}}]"])"#
        );
        let correction = format!("{correction} grill");
        let texts = [first, idle[0], first, idle[1], first, idle[2], &correction];
        let turns = answers(language, &intent, "chat", &texts);
        let done: Vec<_> = turns.iter().map(|turn| turn["status"] == "done").collect();
        assert_eq!(done, [true, false, true, false, true, false, true], "{language}");
        assert_eq!(slot(&turns[6]["frames"][0], "duration"), "PT5M");
    }
}

#[test]
fn a_language_with_only_small_words_refuses_negations_and_cuts_at_its_and() {
    for (language, pay, negated, [on, off], both) in [
        ("nl", "ik wil betalen", "ik wil niet betalen", ["lamp aan", "radio uit"], "lamp aan en radio uit"),
        ("ru", "я хочу платить", "я не хочу платить", ["включи свет", "выключи радио"], "включи свет и выключи радио"),
        ("zh-CN", "我想付款", "我不想付款", ["开灯", "关门"], "开灯和关门"),
    ] {
        let intents =
            format!(r#""pay": (examples: ["{pay}"]), "on": (patterns: ["{on}"]), "off": (patterns: ["{off}"])"#);
        let frames = answers(language, &intents, "parse", &[negated, both]);
        assert_eq!(frames[0]["intent"], Value::Null, "{language}");
        assert_eq!([&frames[1]["intent"], &frames[1]["then"][0]["intent"]], ["on", "off"], "{language}");
    }
}
