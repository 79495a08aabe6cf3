//! The files in `.sayso/`.

use std::fs;
use std::time::{Duration, SystemTime};

use sayso::Project;

use crate::commands::cafe;
use crate::common::Folder;

const BUILT: [&str; 4] = [".sayso/grammar", ".sayso/model", ".sayso/language", ".sayso/catalogs/drink"];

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
    folder.write("catalogs/drink.tsv", folder.read("catalogs/drink.tsv") + "Horchata\n");
    assert!(folder.ok(&["parse", "get me a horchatta"], "").contains("Horchata"));
    assert!(fs::read(folder.path(".sayso/model")).unwrap() == model);
}

#[test]
fn a_project_that_cannot_keep_built_files_still_answers() {
    let folder = cafe();
    folder.write(".sayso", "a file where the folder should be");
    assert!(folder.ok(&["parse", "get me a tea"], "").starts_with("order"));
    assert!(folder.run(&["build"], "").errors.contains("each run builds again"));
}

#[test]
fn a_model_is_not_kept_if_its_examples_changed_before_it_read_them() {
    let example = |text: &str| format!(r#"{{"text": "{text}", "intent": "greet"}}"#);
    let folder = Folder::with(&[("grammars/a.examples.jsonl", &example("hello"))]);
    let training = Project::open(folder.path("")).unwrap().load().training;
    folder.write("grammars/a.examples.jsonl", example("something else"));
    assert!(training.run(&|| false).0.is_some());
    assert!(folder.path(".sayso/grammar").exists() && !folder.path(".sayso/model").exists());
}

#[cfg(unix)]
#[test]
fn a_large_file_is_read_again_though_it_kept_its_size_and_date() {
    let folder = Folder::with(&[]);
    for name in ["Tea", "Pop"] {
        folder.write("catalogs/drink.tsv", format!("name\n{name}{}", "\n".repeat(300_000)));
        fs::File::open(folder.path("catalogs/drink.tsv")).unwrap().set_modified(SystemTime::UNIX_EPOCH).unwrap();
        assert!(folder.ok(&["resolve", "drink", name], "").contains("1.00"));
    }
}

#[test]
fn a_killed_writers_draft_is_removed_and_a_running_ones_is_not() {
    let folder = cafe();
    let drafts = [(".sayso/.sayso-draft-old", 3600), (".sayso/.sayso-draft-new", 0)];
    for (draft, age) in drafts {
        folder.write(draft, "half a file");
        let file = fs::File::options().write(true).open(folder.path(draft)).unwrap();
        file.set_modified(SystemTime::now() - Duration::from_secs(age)).unwrap();
    }
    folder.ok(&["check"], "");
    assert_eq!(drafts.map(|(draft, _)| folder.path(draft).exists()), [false, true]);
}

#[test]
fn several_processes_may_build_one_project() {
    let folder = cafe();
    let parse = || folder.ok(&["parse", "--json", "get me a lattte"], "");
    let answers = std::thread::scope(|scope| [(); 3].map(|()| scope.spawn(parse)).map(|run| run.join().unwrap()));
    assert_eq!(answers, [(); 3].map(|()| parse()));
}
