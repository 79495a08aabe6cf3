//! Users' files that are broken, or saved in other ways.

use crate::commands::cafe;
use crate::common::Folder;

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
        let text = format!("\u{feff}\n{}\n\n", folder.read(file)).replace('\n', "\r\n").replace('è', "e\u{300}");
        folder.write(file, text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<u8>>());
    }
    assert_eq!(folder.ok(&arguments, ""), clean);
    assert!(folder.ok(&["test", "--exact"], "").contains("3 passed"));
}

#[test]
fn decomposed_accents_and_old_line_ends_change_nothing() {
    let decomposed = |text: &str| text.replace('é', "e\u{301}").replace('û', "u\u{302}").replace('\n', "\r");
    let grammar = "// A comment ends with its line.\nDomain(intents: {\"goûter\": (patterns: [\"un {thé}\"])})";
    let case = r#"{"text": "un thé glacé", "intent": "goûter", "slots": {"thé": "Thé glacé"}}"#;
    let files =
        [("grammars/a.ron", grammar), ("catalogs/thé.tsv", "name\nThé glacé\n"), ("grammars/a.cases.jsonl", case)];
    for changed in files.map(|(file, _)| file) {
        let folder = Folder::with(&[]);
        for (file, text) in files {
            if file == changed { folder.write(&decomposed(file), decomposed(text)) } else { folder.write(file, text) }
        }
        assert_eq!(folder.ok(&["test", "--exact"], ""), "1 passed, 0 failed\n", "{changed}");
    }
}

#[test]
fn a_project_may_have_its_own_number_words() {
    let folder = cafe();
    folder.write("languages/en/numbers.txt", "%spellout-numbering: \r\n\r\n    2: twain; \r\n");
    assert!(folder.ok(&["parse", "--exact", "get me twain teas"], "").contains("count=2"));
}

#[test]
fn a_file_in_another_form_is_told_as_such() {
    let utf16: Vec<u8> = "name\nTea\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    for (file, bytes, cause) in [
        ("catalogs/a.tsv", &utf16[..], "UTF-16"),
        ("grammars/a.examples.jsonl", b"[\n{\"text\": \"a\", \"intent\": \"a\"}\n]", "JSON list"),
        ("languages/en/numbers.txt", b"one = 1", "no rules"),
    ] {
        let folder = Folder::with(&[]);
        folder.write(file, bytes);
        let told = folder.run(&["check"], "").out;
        assert!(told.contains(file) && told.contains(cause), "{told}");
    }
}
