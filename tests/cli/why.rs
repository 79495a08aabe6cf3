//! `sayso why`, and completion.

use sayso::explain::{complete, why_not};
use sayso::project::Project;
use sayso::resolve::Request;
use serde_json::{Value, json};

use crate::common::Folder;

pub const CAFE: &str = r#"Domain(
    skip: ["please"],
    classes: {"size": ["small", "large"], "sugar": Range(from: 0, to: 5)},
    frames: {"item": (patterns: ["(a|one) [{size}] {drink}"])},
    intents: {
        "order": (patterns: ["(get|bring) me {item} [with {sugar} sugar[s]]"]),
        "warm": (patterns: ["warm the {drink}"], requires: {"served": "hot"}),
        "pay": (patterns: ["bring the bill"], requires: {"table": []}),
        "book": (patterns: ["book a table for {number:guests} guests"]),
    },
)"#;

/// A project with this grammar and a catalog of drinks.
pub fn cafe(grammar: &str) -> Folder {
    let drinks = "name\tserved\nCappuccino\thot\nGreen Tea\thot\nLemonade\tcold\n";
    Folder::with(&[("grammars/cafe.ron", grammar), ("catalogs/drink.tsv", drinks)])
}

fn why(cafe: &Folder, arguments: &[&str]) -> Value {
    cafe.json(&[&["why"], arguments].concat(), "").remove(0)
}

#[test]
fn each_kind_of_miss_is_named_and_pointed_at() {
    let cafe = cafe(CAFE);
    for (text, blamed, reason) in [
        (
            "get me a mocha",
            "mocha",
            r#""mocha" is not listed in {drink}, which has the likes of "Cappuccino" and "Green Tea""#,
        ),
        ("get me a gren tee", "gren tee", r#""gren tee" is not listed in {drink}; did you mean "Green Tea"?"#),
        ("get me a lemonade with 9 sugars", "9", r#""9" is out of range: {sugar} goes from 0 to 5"#),
        ("warm the lemonade", "lemonade", r#""lemonade" has served=cold, but this pattern needs served=hot"#),
        (
            "bring the bill",
            "bring the bill",
            "the words match, but the context has no `table`, which this pattern needs",
        ),
        ("book table a for 2 guests", "table a", r#""table a" is the wrong way round: it expects "a table""#),
        ("please book a for 2 guests", "for", r#"it expects "table" before "for""#),
        ("book a tabel for 2 guests", "tabel", r#"after "book a" it expects "table", not "tabel""#),
        ("book a table for 2", "2", r#"the sentence ends too soon: after "table for 2" it expects "guests""#),
        ("book a nice table for 2 guests", "nice", r#"it has no place for "nice": after "book a" it expects "table""#),
        ("book a table for a few guests", "a few", r#"after "a table for" it expects {number}, not "a few""#),
        ("book a flight to rome", "flight", r#"after "book a" it expects "table", not "flight""#),
    ] {
        let miss = &why(&cafe, &[text, "--exact"])["near_misses"][0];
        let at = |end: &str| miss["at"][end].as_u64().unwrap() as usize;
        assert_eq!((&text[at("start")..at("end")], miss["reason"].as_str().unwrap()), (blamed, reason));
        assert_eq!(miss["pattern"]["file"], "grammars/cafe.ron");
    }
}

#[test]
fn the_caret_stands_under_the_word_after_wide_characters() {
    let cafe = cafe(r#"Domain(intents: {"order": (patterns: ["抹茶 latte to go"])})"#);
    let page = cafe.ok(&["why", "--exact", "抹茶 latte to stay"], "");
    assert!(page.contains("  抹茶 latte to stay\n                ^^^^\n"), "{page}");
    assert!(
        page.contains("grammars/cafe.ron:1:40: 抹茶 latte to go\n    it would match \"抹茶 latte to go\""),
        "{page}"
    );
}

#[test]
fn the_winner_shows_its_pattern_and_what_was_skipped_or_corrected() {
    let page = cafe(CAFE).ok(&["why", "please warm the capuccino"], "");
    for part in
        ["grammars/cafe.ron:7:", "skipped \"please\"", "corrected \"capuccino\" to \"Cappuccino\"", "whole pattern"]
    {
        assert!(page.contains(part), "{part} is not in:\n{page}");
    }
}

#[test]
fn the_differences_add_up_to_the_lead_over_the_named_intent() {
    let cafe = cafe(&CAFE.replace(r#""book": ("#, r#""search": (patterns: ["get me {text:thing}"]), "book": ("#));
    let verdict = why(&cafe, &["get me a lemonade", "--not", "search"]);
    assert_eq!((&verdict["winner"]["intent"], &verdict["rival"]["intent"]), (&json!("order"), &json!("search")));
    let amounts = verdict["differences"].as_array().unwrap().iter().map(|part| part["amount"].as_f64().unwrap());
    let calibrated = |reading: &str| verdict[reading]["calibrated"].as_f64().unwrap();
    assert!((amounts.clone().sum::<f64>() - calibrated("winner") + calibrated("rival")).abs() < 0.01);
    assert!(amounts.is_sorted_by_key(|amount| -amount.abs()));
}

#[test]
fn not_asks_about_one_intent() {
    let cafe = cafe(CAFE);
    let misses = &why(&cafe, &["bring me a lemonade", "--not", "pay"])["near_misses"];
    assert_eq!(misses[0]["reason"], r#"after "bring" it expects "the", not "me""#);
    assert_eq!(misses.as_array().unwrap().len(), 1);
    let mistyped = cafe.run(&["why", "bring me a lemonade", "--not", "pey"], "");
    assert!(mistyped.status == Some(2) && mistyped.errors.contains("did you mean `pay`?"));
}

#[test]
fn words_and_names_are_completed() {
    let cafe = cafe(CAFE);
    let engine = Project::open(cafe.path(".")).unwrap().load().engine;
    let endings = |typed: &str, kept: usize| {
        let mut lines: Vec<_> = complete(&engine, typed, 10).iter().map(|line| line[kept..].to_owned()).collect();
        lines.sort();
        lines
    };
    assert_eq!(endings("", 0), ["book", "bring", "get", "warm"]);
    assert_eq!(endings("Please b", 7), ["book", "bring"]);
    assert_eq!(endings("bring me ", 9), ["a", "one"]);
    assert_eq!(endings("get me a l", 9), ["Lemonade", "large"]);
    assert_eq!(endings("get me a green t", 9), ["Green Tea"]);
    assert_eq!(endings("warm the ", 9), ["Cappuccino", "Green Tea"]);
    assert_eq!(endings("get me a lemonade with 2 s", 25), ["sugar", "sugars"]);
    assert_eq!(endings("sing ", 0), [""; 0]);
}

#[test]
fn any_text_is_explained_within_its_bounds() {
    let (engine, request) = (Project::demo().load().engine, Request::default());
    let pieces = [
        "play ", "turn on ", "the ", "lights", "by ", "adele", " ", "5", "-", "İ", "ß", "e\u{301}", "灯", "🙂", "?",
        "\u{200b}",
    ];
    let mut rng = fastrand::Rng::with_seed(7);
    for _ in 0..2000 {
        let text: String = (0..rng.usize(..8)).map(|_| pieces[rng.usize(..pieces.len())]).collect();
        assert!(complete(&engine, &text, 5).len() <= 5);
        for at in why_not(&engine, &text, None, &request).into_iter().filter_map(|miss| miss.at) {
            assert!(at.start < at.end && at.end <= text.chars().count(), "{text:?}");
        }
    }
}
