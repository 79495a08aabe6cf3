use std::collections::BTreeSet;

use proptest::prelude::*;

use crate::engine::{Engine, Scratch};
use crate::frame::Parse;
use crate::resolve::Request;
use crate::testing::{engine, seeded};

fn parse(engine: &Engine, text: &str) -> Parse {
    engine.parse(text, &Request { exact: true, ..Request::default() }, &mut Scratch::default())
}

/// A template, and every text that it stands for.
fn templates() -> impl Strategy<Value = (String, Vec<String>)> {
    let joined = |a: &[String], gap: &str, b: &[String]| {
        a.iter().flat_map(|a| b.iter().map(move |b| format!("{a}{gap}{b}"))).collect::<Vec<_>>()
    };
    "[aж]{1,2}".prop_map(|word| (word.clone(), vec![word])).prop_recursive(3, 8, 2, move |inner| {
        (inner.clone(), inner, 0..5).prop_map(move |((a, of_a), (b, of_b), form)| match form {
            0 => (format!("{a}{b}"), joined(&of_a, "", &of_b)),
            1 => (format!("{a} {b}"), joined(&of_a, " ", &of_b)),
            2 => (format!("({a}|{b})"), [of_a, of_b].concat()),
            3 => (format!("[{a}]"), [of_a, vec![String::new()]].concat()),
            _ => (
                format!("({a};{b})"),
                [joined(&of_a, " ", &of_b), joined(&of_b, " ", &of_a)]
                    .concat()
                    .iter()
                    .map(|text| format!(" {text} "))
                    .collect(),
            ),
        })
    })
}

proptest! {
    #![proptest_config(seeded(128))]

    #[test]
    fn the_machine_accepts_exactly_what_a_template_spells((template, texts) in templates(), others in prop::collection::vec("[aж ]{1,6}", 20)) {
        let engine = engine(&format!(r#"Domain(intents: {{"x": (patterns: ["{template}"])}})"#));
        let tidy = |text: &String| text.split_whitespace().collect::<Vec<_>>().join(" ");
        let spelt: BTreeSet<String> = texts.iter().map(tidy).collect();
        for text in texts.iter().chain(&others).map(tidy).filter(|text| !text.is_empty()) {
            prop_assert_eq!(parse(&engine, &text).intent.is_some(), spelt.contains(&text), "{} on {:?}", template, text);
        }
    }
}

#[test]
fn frames_nest_repeat_and_may_begin_with_themselves() {
    let engine = engine(
        r#"Domain(
            classes: {"code": Regex("[a-z]{2}-[0-9]+")},
            frames: {"sum": (patterns: ["{number}", "{sum} plus {number}"])},
            intents: {"add": (patterns: ["add {sum}"]), "track": (patterns: ["track {code} [and {code}]+"])},
        )"#,
    );
    let summary = |text| crate::eval::summary(&parse(&engine, text));
    assert_eq!(summary("add 1 plus two plus 3"), "add sum=(sum sum=(sum sum=(sum number=1) number=2) number=3)");
    assert_eq!(summary("track AB-1 and cd-22"), r#"track code="AB-1" code="cd-22""#);
}
