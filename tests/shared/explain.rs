//! Explanations on SNIPS and on Home Assistant's grammars.

use std::fs;

use sayso::engine::{Engine, Scratch};
use sayso::eval::Case;
use sayso::explain::{compare, why_not};
use sayso::frame::Why;
use sayso::project::Project;
use sayso::resolve::Request;

use crate::benchmarks::shared;
use crate::common::Folder;

const LANGUAGES: [&str; 6] = ["en", "de", "fr", "es", "nl", "zh-CN"];

fn read(path: &str) -> String {
    fs::read_to_string(shared("data").join(path)).unwrap()
}

/// The trained engine of a project with one file.
fn engine(source: &str, name: &str) -> Engine {
    let folder = Folder::with(&[(&format!("grammars/{name}"), &read(source))]);
    Project::open(folder.path(".")).unwrap().engine().0
}

fn sentences(file: &str) -> Vec<(String, Request)> {
    let cases = Case::read(file, &read(file)).0;
    assert!(!cases.is_empty());
    cases.into_iter().map(|case| (case.text, Request { context: case.context, ..Request::default() })).collect()
}

fn is_close(a: f32, b: f32) -> bool {
    (a - b).abs() <= 2e-3 * a.abs().max(1.0)
}

fn adds_up(why: &Why) -> bool {
    why.parts.is_empty()
        || is_close(why.amount, why.parts.iter().map(|part| part.amount).sum()) && why.parts.iter().all(adds_up)
}

fn assert_faithful(engine: &Engine, file: &str) {
    let mut scratch = Scratch::default();
    for (text, request) in sentences(file) {
        let plain = engine.parse(&text, &request, &mut scratch);
        let mut explained = engine.parse(&text, &Request { explain: true, ..request }, &mut scratch);
        let hypotheses = explained.hypotheses.take().unwrap();
        explained.then.iter_mut().for_each(|next| next.hypotheses = None);
        assert_eq!(plain, explained);
        assert!(plain.intent.is_none() || plain.intent.as_ref() == Some(&hypotheses[0].intent), "{text}");
        for hypothesis in &hypotheses {
            assert!(hypothesis.why.amount == hypothesis.score && adds_up(&hypothesis.why), "{text}: {hypothesis:#?}");
            let lead = hypotheses[0].calibrated - hypothesis.calibrated;
            let differences = Why { amount: lead, ..Why::sum("lead", compare(&hypotheses[0], hypothesis)) };
            assert!(lead >= 0.0 && adds_up(&differences), "{text}: {differences:#?}");
        }
    }
}

#[test]
#[ignore = "needs ../shared"]
fn scores_on_snips_add_up() {
    assert_faithful(&engine("snips/train.jsonl", "snips.examples.jsonl"), "snips/test.jsonl");
}

#[test]
#[ignore = "needs ../shared"]
fn scores_on_home_assistant_add_up_and_refusals_are_explained() {
    for language in LANGUAGES {
        let file = |name: &str| format!("home-assistant/{language}/{name}");
        let (engine, mut scratch) = (engine(&file("grammar.json"), "home.json"), Scratch::default());
        assert_faithful(&engine, &file("cases.jsonl"));
        assert_faithful(&engine, &file("rejects.jsonl"));

        let mut refused = sentences(&file("rejects.jsonl"));
        refused.retain(|(text, request)| engine.parse(text, request, &mut scratch).intent.is_none());
        let is_explained = |(text, request): &&(String, Request)| {
            let nearest = why_not(&engine, text, None, request).into_iter().next();
            nearest.is_some_and(|miss| miss.pattern.is_some() && miss.at.is_some_and(|at| !at.is_empty()))
        };
        let explained = refused.iter().filter(is_explained).count();
        println!("{language}: {explained} of {} refusals are explained", refused.len());
        assert!(100 * explained >= 95 * refused.len(), "{language}");
    }
}
