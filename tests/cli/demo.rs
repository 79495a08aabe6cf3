//! The demo, which is the first thing that people see.

use crate::common::Folder;

#[test]
fn the_demo_passes_its_cases_guesses_and_follows_its_catalogs() {
    let folder = Folder::with(&[]);
    folder.ok(&["init", "--demo"], "");
    folder.ok(&["check"], "");
    folder.ok(&["test"], "");
    let answers = folder.ok(&["parse", "play with the beatles", "hey just play me jolene now", "vrrp klonz"], "");
    let answers: Vec<&str> = answers.lines().collect();
    assert!(answers[0].starts_with(r#"play_music album="With the Beatles""#), "{answers:?}");
    assert!(answers[1].starts_with(r#"play_music song="Jolene""#) && answers[1].contains("a guess"), "{answers:?}");
    assert!(answers[2].starts_with("not understood"));

    let albums = std::fs::read_to_string(folder.path("catalogs/album.tsv")).unwrap();
    folder.write(
        "catalogs/album.tsv",
        albums.lines().filter(|row| !row.contains("With the Beatles")).collect::<Vec<_>>().join("\n"),
    );
    assert!(folder.ok(&["parse", "play with the beatles"], "").starts_with(r#"play_music artist="The Beatles""#));
}
