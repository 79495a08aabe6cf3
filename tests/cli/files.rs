//! Broken, foreign and stale files.

use std::fs;

use crate::commands::cafe;
use crate::common::Folder;

const BUILT: [&str; 4] = [".sayso/grammar", ".sayso/model", ".sayso/language", ".sayso/catalogs/drink"];

#[test]
fn bad_files_are_named_and_the_good_ones_still_work() {
    let folder = cafe();
    folder.write("grammars/empty.yaml", "");
    folder.write("grammars/range.yaml", "lists:\n  level:\n    range: {from: 0}\n");
    folder.write(
        "grammars/rule.ron",
        "Domain(rules: {\"the\": \"the\"}, intents: {\"a\": (patterns: [\n\"say \\\"x\\\" <teh>\", \"hello\"])})",
    );
    folder.write("catalogs/latin.tsv", b"name\ncaf\xe9");
    let run = folder.run(&["parse", "--exact", "get me a tea", "hello"], "");
    assert!(run.status == Some(1) && run.out.starts_with("order") && run.out.contains("\na  "), "{}", run.out);
    for told in
        ["empty.yaml:1", "range.yaml:2:3", "`to`", "rule.ron:2:12", "did you mean `<the>`?", "latin.tsv:2", "UTF-8"]
    {
        assert!(run.errors.contains(told), "{told} in {}", run.errors);
    }
}

#[test]
fn files_read_alike_however_they_were_saved() {
    let (folder, arguments) = (cafe(), ["parse", "--exact", "--json", "get me a large caffè latte"]);
    let clean = folder.ok(&arguments, "");
    for file in ["grammars/cafe.ron", "catalogs/drink.tsv", "grammars/cafe.cases.jsonl"] {
        let text = format!("\u{feff}\n{}\n\n", fs::read_to_string(folder.path(file)).unwrap())
            .replace('\n', "\r\n")
            .replace('è', "e\u{300}");
        folder.write(file, text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<u8>>());
    }
    assert_eq!(folder.ok(&arguments, ""), clean);
    assert!(folder.ok(&["test", "--exact"], "").contains("3 passed"));
}

#[test]
fn damaged_built_files_are_rebuilt_to_the_same_bytes() {
    let folder = cafe();
    folder.ok(&["build"], "");
    let read = || BUILT.map(|file| fs::read(folder.path(file)).unwrap());
    let built = read();
    let damages: [fn(&mut Vec<u8>); 3] =
        [|bytes| bytes.truncate(bytes.len() / 2), |bytes| *bytes.last_mut().unwrap() ^= 1, Vec::clear];
    for damage in damages {
        for (file, mut bytes) in BUILT.into_iter().zip(built.clone()) {
            damage(&mut bytes);
            folder.write(file, bytes);
        }
        assert!(folder.ok(&["parse", "get me a tea"], "").starts_with("order"));
        assert!(read() == built);
    }
}

#[test]
fn a_new_name_needs_no_retraining() {
    let folder = cafe();
    folder.ok(&["build"], "");
    let model = fs::read(folder.path(".sayso/model")).unwrap();
    folder.write("catalogs/drink.tsv", fs::read_to_string(folder.path("catalogs/drink.tsv")).unwrap() + "Horchata\n");
    assert!(folder.ok(&["parse", "get me a horchatta"], "").contains("Horchata"));
    assert!(fs::read(folder.path(".sayso/model")).unwrap() == model);
}

#[test]
fn a_project_that_cannot_keep_built_files_still_answers() {
    let folder = cafe();
    folder.write(".sayso", "a file where the folder should be");
    assert!(folder.ok(&["parse", "get me a tea"], "").starts_with("order"));
}

#[test]
fn limits_refuse_with_a_cause() {
    let laughs =
        (1..30).fold("a0: &a0 [x, x]\n".to_owned(), |all, n| format!("{all}a{n}: &a{n} [*a{0}, *a{0}]\n", n - 1));
    let rules: String = (1..40).map(|n| format!("\"r{n}\": \"<r{0}> <r{0}>\",", n - 1)).collect();
    for (file, text, cause) in [
        ("grammars/a.yaml", laughs, "repeats too much"),
        ("grammars/a.ron", format!(r#"Domain(intents: {{"a": (patterns: ["{}"])}})"#, "(".repeat(5000)), "deep"),
        (
            "grammars/a.ron",
            format!(r#"Domain(rules: {{"r0": "x", {rules}}}, intents: {{"a": (patterns: ["<r39>"])}})"#),
            "parts",
        ),
    ] {
        let run = Folder::with(&[(file, &text)]).run(&["check"], "");
        assert!(run.status == Some(1) && run.out.contains(cause), "{}", run.out);
    }
    let run = cafe().run(&["parse", "--exact", "--json"], "tea ".repeat(5000));
    assert!(run.status == Some(1) && run.out.contains("longer than"));
}

#[test]
fn controls_never_reach_the_terminal() {
    let folder = cafe();
    for format in [&[][..], &["--json"]] {
        let out =
            folder.ok(&[&["parse", "--exact"], format].concat(), "remind me to \x1b[2J\u{9b}x\x7f in ten minutes");
        assert!(out.contains("remind") && !out.trim_end().contains(char::is_control), "{out:?}");
    }
}
