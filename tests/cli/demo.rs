//! The demo, which is the first thing that people see.

use crate::common::Folder;

#[test]
fn the_demo_passes_its_cases_guesses_and_follows_its_catalogs() {
    let folder = Folder::with(&[]);
    folder.ok(&["init", "--demo"], "");
    assert!(folder.run(&["check"], "").errors.contains("0 errors, 0 warnings"));
    assert!(!folder.ok(&["test"], "").contains("no case covers"));
    let answers = folder.ok(&["parse", "play with the beatles", "hey just play me jolene now", "vrrp klonz"], "");
    let answers: Vec<&str> = answers.lines().collect();
    assert!(answers[0].starts_with(r#"play_music album="With the Beatles""#), "{answers:?}");
    assert!(answers[1].starts_with(r#"play_music song="Jolene""#) && answers[1].contains("a guess"), "{answers:?}");
    assert!(answers[2].starts_with("not understood"));
    #[cfg(unix)]
    assert_examples_are_true(&folder, include_str!("../../docs/explaining.md"));

    let albums = folder.read("catalogs/album.tsv");
    folder.write(
        "catalogs/album.tsv",
        albums.lines().filter(|row| !row.contains("With the Beatles")).collect::<Vec<_>>().join("\n"),
    );
    assert!(folder.ok(&["parse", "play with the beatles"], "").starts_with(r#"play_music artist="The Beatles""#));
}

/// Runs a page's `console` blocks. What training decides and places in files may differ, and `...` stands for more.
#[cfg(unix)]
fn assert_examples_are_true(folder: &Folder, page: &str) {
    let figures = regex::Regex::new(r"[+-]?\d+\.\d+|:\d+:\d+|proposed by [a-z, ]+").unwrap();
    let masked = |line: &str| figures.replace_all(line.trim(), "#").into_owned();
    for block in page.split("```console\n$ ").skip(1) {
        let mut lines = block.lines().take_while(|line| *line != "```");
        let out = folder.script(lines.next().unwrap()).out;
        for line in lines.filter(|line| line.trim() != "...") {
            assert!(out.lines().any(|printed| masked(printed) == masked(line)), "expected {line:?} in:\n{out}");
        }
    }
}
