//! Pairs of Home Assistant's English cases, joined by "and", give both frames.

use std::fs;
use std::path::Path;

use sayso::engine::Scratch;
use sayso::eval::Case;
use sayso::project::Project;
use sayso::resolve::Request;
use serde_json::{Value, json};

use crate::common::Folder;

/// The slots that the grammar fills from wildcards. A timer's name is one too.
const WILDCARDS: [&str; 5] = ["item", "message", "search_query", "conversation_command", "zone"];

fn has_wildcard(case: &Value) -> bool {
    let has = |slot: &str| case["slots"].get(slot).is_some();
    WILDCARDS.into_iter().any(has) || has("name") && case["intent"].as_str().unwrap().contains("Timer")
}

#[test]
#[ignore = "needs ../shared"]
fn nearly_all_pairs_give_both_frames() {
    let data = Path::new(env!("CARGO_MANIFEST_DIR")).join("../shared/data/home-assistant/en");
    let folder = Folder::with(&[("grammars/home.json", &fs::read_to_string(data.join("grammar.json")).unwrap())]);
    let engine = Project::open(folder.path("")).unwrap().engine().0;

    let rows = fs::read_to_string(data.join("cases.jsonl")).unwrap();
    let rows: Vec<Value> =
        rows.lines().map(|line| serde_json::from_str(line).unwrap()).filter(|row| !has_wildcard(row)).collect();
    let mut rng = fastrand::Rng::with_seed(1);
    let pairs = std::iter::repeat_with(|| (&rows[rng.usize(..rows.len())], &rows[rng.usize(..rows.len())]));
    let lines =
        pairs.filter(|(first, second)| first["context"] == second["context"]).take(1000).map(|(first, second)| {
            let mut pair = first.clone();
            pair["text"] = json!([first, second].map(|row| row["text"].as_str().unwrap()).join(" and "));
            pair["then"] = json!([second]);
            format!("{pair}\n")
        });
    let (cases, errors) = Case::read("pairs", &lines.collect::<String>());
    assert_eq!((cases.len(), errors), (1000, Vec::new()));

    for exact in [true, false] {
        let (request, mut scratch) = (Request { exact, ..Request::default() }, Scratch::default());
        let failed: Vec<_> = cases
            .iter()
            .filter(|case| !case.run(&engine, &request, &mut scratch).passed)
            .map(|case| &case.text)
            .collect();
        println!("exact {exact}: {} of 1000 give both frames; not {failed:#?}", 1000 - failed.len());
        assert!(failed.len() <= 50);
    }
}
