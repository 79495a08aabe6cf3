//! sayso's own limits, and the system's: memory, disk space, pipes and terminals.

use std::process::{Command, Stdio};

use crate::commands::cafe;
use crate::common::{Folder, SAYSO};

const MEMORY_CAP: &str = "ulimit -v 1000000";

#[test]
fn limits_refuse_with_a_cause_under_a_memory_cap() {
    let laughs =
        (1..30).fold("a0: &a0 [x, x]\n".to_owned(), |all, n| format!("{all}a{n}: &a{n} [*a{0}, *a{0}]\n", n - 1));
    let long_text = "word ".repeat(20_000);
    let repeated = format!("a: &a {long_text}\nintents: {{A: {{data: [{{sentences: [{}]}}]}}}}", "*a,".repeat(20_000));
    let rules: String = (1..40).map(|n| format!("\"r{n}\": \"<r{0}> <r{0}>\",", n - 1)).collect();
    let ways = "(a|b|c|d|e|f|g|h|i|j)".repeat(4);
    for (file, text, cause) in [
        ("grammars/a.yaml", laughs, "repeats too much"),
        ("grammars/a.yaml", repeated, "repeats too much"),
        ("grammars/a.yaml", "[".repeat(5000), "deep"),
        ("grammars/a.ron", format!(r#"Domain(classes: {{"a": {}"#, "[".repeat(5000)), "deep"),
        ("grammars/a.ron", format!(r#"Domain(intents: {{"a": (patterns: ["{}"])}})"#, "(".repeat(5000)), "deep"),
        ("grammars/a.ron", format!(r#"Domain(classes: {{"a": ["{ways} {long_text}"]}})"#), "too long"),
        (
            "grammars/a.ron",
            format!(r#"Domain(rules: {{"r0": "x", {rules}}}, intents: {{"a": (patterns: ["<r39>"])}})"#),
            "parts",
        ),
    ] {
        let run = Folder::with(&[(file, &text)]).script(&format!("{MEMORY_CAP}; sayso check"));
        assert!(run.status == Some(1) && run.out.contains(cause), "{cause}: {}{}", run.out, run.errors);
    }
}

#[test]
fn a_long_sentence_is_refused_and_the_next_is_answered() {
    let (folder, long) = (cafe(), "tea ".repeat(5000));
    for command in [&["parse", "--exact"][..], &["chat", "--exact"], &["resolve", "drink"]] {
        let run = folder.run(command, format!("{long}\n{}\nget me a small tea", long.repeat(300)));
        assert!(run.status == Some(1) && run.errors.matches("longer than").count() == 2, "{}", run.errors);
        assert!(run.out.to_lowercase().contains("tea"));
    }
    assert!(folder.run(&["why", &long], "").errors.contains("longer than"));
}

#[test]
fn many_threads_fit_under_a_memory_cap() {
    let folder = cafe();
    folder.write("lines.txt", "get me a tea\n".repeat(30_000));
    let run = folder.script(&format!("{MEMORY_CAP}; sayso parse --exact --threads 64 < lines.txt"));
    assert_eq!((run.status, run.out.lines().count()), (Some(0), 30_000), "{}", run.errors);
}

#[test]
fn a_full_disk_leaves_no_half_written_files() {
    let rasa = format!("nlu:\n- intent: greet\n  examples: |\n{}", "    - hello\n".repeat(100));
    let folder = Folder::with(&[("nlu.yml", &rasa), ("app.sayso", "the old bundle")]);
    for command in ["init --demo", "import nlu.yml"] {
        let run = folder.script(&format!("ulimit -f 2; sayso {command}"));
        assert!(run.status == Some(1) && run.errors.contains("nothing was written"), "{}", run.errors);
        assert_eq!(folder.script("find . -type f | sort").out, "./app.sayso\n./nlu.yml\n");
    }
    let run = folder.script("sayso init; ulimit -f 2; sayso parse 'get me a tea'; sayso build --out app.sayso");
    assert!(run.status == Some(1) && run.out.starts_with("order"), "{}", run.errors);
    assert_eq!(folder.read("app.sayso"), "the old bundle");
}

#[test]
fn an_interrupted_init_is_finished_by_the_next() {
    let folder = cafe();
    std::fs::remove_file(folder.path("catalogs/drink.tsv")).unwrap();
    folder.ok(&["init"], "");
    assert!(folder.path("catalogs/drink.tsv").exists());
    assert_eq!(folder.run(&["init"], "").status, Some(1));
}

#[test]
fn a_read_only_file_or_a_pipe_is_not_replaced() {
    let folder = cafe();
    let run = folder.script("echo old > kept; chmod a-w kept; sayso build --out kept");
    assert!(run.status == Some(1) && run.errors.contains("read-only") && folder.read("kept") == "old\n");
    let run = folder.script("sayso build --out /dev/fd/1 | tail -c +1 > piped; head -c 5 piped");
    assert_eq!(run.out, "sayso");
}

#[test]
fn a_closed_pipe_ends_a_command_quietly_and_hides_no_failure() {
    let folder = cafe();
    folder.write("grammars/cafe.cases.jsonl", r#"{"text": "get me a tea", "intent": "remind"}"#);
    for (command, status) in [
        ("parse --exact tea", 0),
        ("chat --exact tea", 0),
        ("why --exact tea", 0),
        ("resolve drink tea", 0),
        ("generate -n 1000000000", 0),
        ("eval --exact grammars/cafe.cases.jsonl", 0),
        ("completions bash", 0),
        ("man", 0),
        ("test --exact", 1),
    ] {
        let (_, closed) = std::io::pipe().map(|(reader, writer)| (drop(reader), writer)).unwrap();
        let mut sayso = Command::new(SAYSO);
        let run = sayso.args(command.split(' ')).current_dir(folder.path("")).stdin(Stdio::null()).stdout(closed);
        let run = run.output().unwrap();
        assert_eq!((run.status.code(), &run.stderr[..]), (Some(status), &b""[..]), "{command}");
    }
}

#[test]
fn controls_never_reach_the_terminal() {
    const CONTROLS: &str = "\x1b[2J\u{9b}x\x7f";
    let folder = cafe();
    folder.write("catalogs/drink.tsv", format!("name\nTea{CONTROLS}\n"));
    folder.write(&format!("grammars/{CONTROLS}.ron"), format!("Domain({CONTROLS})"));
    folder.write("grammars/a.cases.jsonl", serde_json::json!({"text": CONTROLS, "intent": CONTROLS}).to_string());
    let sentence = format!("remind me to {CONTROLS} in ten minutes");
    for command in [
        &["parse", "--exact", &sentence][..],
        &["parse", "--exact", "--json", &sentence],
        &["chat", "--exact", &sentence],
        &["why", "--exact", &sentence],
        &["resolve", "drink", &format!("tea{CONTROLS}")],
        &["generate"],
        &["check"],
        &["test", "--exact"],
        &["eval", CONTROLS],
        &["import", CONTROLS],
        &["parse", "--now", CONTROLS],
        &[CONTROLS],
    ] {
        let run = folder.run(command, "");
        let told = (run.out + &run.errors).replace('\n', "");
        assert!(!told.is_empty() && !told.contains(char::is_control), "{command:?}: {told:?}");
    }
}
