//! The shell, driven as a user drives it.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use assert_cmd::Command;
use tempfile::TempDir;

use crate::terminal::{Terminal, find};

const GRAMMAR: &str = "grammars/cafe.ron";
const CAFE: &str = r#"// The counter.
Domain(
    classes: { "size": ["small", "large"] },
    intents: {
        "order": (
            patterns: [
                "i want a [{size}] {drink}", // the usual
            ],
            slots: { "size": (ask: "Which size?") },
            reply: "One {{ size }} {{ drink }}.",
        ),
        "pay": (patterns: ["the bill"], from_context: {"table": "table"}, reply: "At once."),
    },
)
"#;

struct Cafe(TempDir);

impl Cafe {
    fn new() -> Self {
        let cafe = Self(TempDir::new().unwrap());
        cafe.write(GRAMMAR, CAFE);
        cafe.write("catalogs/drink.tsv", "name\nlatte\nmocha\n绿茶\n");
        cafe
    }

    fn write(&self, file: &str, text: &str) {
        let path = self.0.path().join(file);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }

    fn read(&self, file: &str) -> String {
        fs::read_to_string(self.0.path().join(file)).unwrap()
    }

    fn shell_with(&self, environment: &[(&str, &str)]) -> Terminal {
        let mut shell = Terminal::start(self.0.path(), &[], environment);
        shell.see("F1 help");
        shell
    }

    fn shell(&self) -> Terminal {
        self.shell_with(&[])
    }

    fn sayso(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_sayso"));
        command.current_dir(self.0.path()).args(arguments);
        command
    }
}

fn is_matched(screen: &vt100::Screen) -> bool {
    find(screen, " pattern 0.").or(find(screen, " pattern 1.")).is_some()
}

#[test]
fn the_demo_explains_itself_and_cannot_be_saved() {
    let nowhere = TempDir::new().unwrap();
    let mut shell = Terminal::start(nowhere.path(), &[], &[]);
    shell.see("Try:").press("play hello by adele").see("song = Hello").see("artist = Adele");
    shell.see("song Hello · 25 · Adele").see("Domains").press("\r").see("after: play_music");
    shell.press("play with the beatles").see("album = With the Beatles").see("Why 1 beats 2");
    shell.mouse(0, "artist=The").see("artist = The Beatles").hit("Ctrl-U");
    shell.press("who is not critically hurt?").see("│ └ condition = injured");
    shell.hit("F2").see("grammars/medic.ron:").press("x").see("(unsaved)").hit("Ctrl-S").see("sayso init");
    assert!(shell.hit("Ctrl-Q").see("Unsaved edits").press("d").finish().success());
    assert_eq!(fs::read_dir(nowhere.path()).unwrap().count(), 0);
}

#[test]
fn a_failing_sentence_is_explained_fixed_and_kept_as_a_case() {
    let cafe = Cafe::new();
    let mut shell = cafe.shell();
    shell.press("i want a large latte without delay\r").see("Not understood").see("grammars/cafe.ron:7");
    shell.hit("F2").see("// the usual").hit("End").press("\r\"i want a {size} {drink} without delay\",");
    shell.see("drink = latte").see("fixed   i want a large latte");
    assert_eq!(cafe.read(GRAMMAR), CAFE, "it parses before any save");
    shell.hit("Ctrl-S").see("Saved grammars/cafe.ron").hit("F2").press(":case\r").see("cases 1/1");
    assert!(shell.hit("Ctrl-Q").finish().success());
    cafe.sayso(&["test"]).assert().success();
}

#[test]
fn saves_by_another_editor_take_effect_and_a_broken_one_keeps_the_last_good_version() {
    let cafe = Cafe::new();
    cafe.write("grammars/cafe.cases.jsonl", r#"{"text": "the bill", "intent": "pay", "slots": {}}"#);
    let mut shell = cafe.shell();
    shell.see("cases 1/1").press("i want a small espresso").see("Not understood");
    cafe.write("catalogs/drink.tsv", "name\nEspresso\n");
    shell.see("drink = Espresso");
    cafe.write(GRAMMAR, &CAFE.replace("\"pay\": (", "\"pay\" ("));
    shell.see("error grammars/cafe.ron:12").hit("Ctrl-U").press("i want a large espresso").see("size = large");
    shell.hit("F6").see("╭ grammars/cafe.ron:12");
    cafe.write(GRAMMAR, &CAFE.replace("the bill", "check"));
    shell.see(r#"["check"]"#).see("broke   the bill").see("cases 0/1").see_no("checking");
}

#[test]
fn a_correction_becomes_a_pattern_and_an_example() {
    let cafe = Cafe::new();
    let mut shell = cafe.shell();
    shell.press("Brew us some mocha").see("Not understood").hit("F5").see("out of scope");
    shell.press(":intent ord\t\r:slot drink mocha\r").see("brew us some {drink}");
    shell
        .press(":pattern\r")
        .see("Added the pattern")
        .wait_until("it matched", is_matched)
        .press(":example\r")
        .see("Added the example");
    shell.press(":pattern\r").see("has this pattern already");
    let added = "// the usual\n                \"brew us some {drink}\",\n";
    assert_eq!(cafe.read(GRAMMAR), CAFE.replace("// the usual\n", added));
    assert!(cafe.read("grammars/cafe.examples.jsonl").contains("Brew us some mocha"));
    shell.press("brew us some latte").see("drink = latte");
}

#[test]
fn a_new_pattern_accepts_its_own_sentence_though_a_name_is_not_listed() {
    let cafe = Cafe::new();
    let yaml = "language: en\nintents:\n  Pour:\n    data:\n      - sentences:\n          - pour {drink}\n";
    cafe.write("grammars/bar.yaml", yaml);
    for (verb, intent, drink, file, slot) in [
        ("brew", "order", "chai", GRAMMAR, "{drink*}"),
        ("fetch", "order", "cocoa", GRAMMAR, "{drink*}"),
        ("spill", "Pour", "chai", "grammars/bar.yaml", "{text:drink}"),
    ] {
        let text = format!("{verb} some {drink}");
        cafe.sayso(&[]).write_stdin(format!("{text}\n:intent {intent}\n:slot drink {drink}\n:pattern\n")).ok().unwrap();
        assert!(cafe.read(file).contains(&format!("{verb} some {slot}")), "{}", cafe.read(file));
        let output = cafe.sayso(&["parse", "--exact", "--json", &text]).output().unwrap();
        assert_eq!(serde_json::from_slice::<serde_json::Value>(&output.stdout).unwrap()["intent"], intent);
    }
}

#[test]
fn a_new_intent_starts_a_new_domain_and_works_on_the_next_line() {
    let cafe = Cafe::new();
    let script = "wipe table nine\n:intent chores/wipe\n:slot what table nine\n:pattern\nwipe the floor\n";
    let run = cafe.sayso(&[]).write_stdin(script).assert().success();
    let output = String::from_utf8_lossy(&run.get_output().stdout);
    assert!(output.ends_with("  wipe what=\"the floor\"\n"), "{output}");
    assert!(cafe.read("grammars/chores.ron").contains(r#""wipe": (patterns: ["wipe {text:what}"])"#));
}

#[test]
fn a_pattern_is_added_to_a_hassil_file() {
    let home = Cafe(TempDir::new().unwrap());
    let yaml = "language: en\nintents:\n  Wake: # mornings\n    data:\n      - sentences:\n          - wake up\n";
    home.write("grammars/wake.yaml", yaml);
    home.shell()
        .press("rise and shine\r:intent Wake\r:pattern\r")
        .see("Added the pattern")
        .wait_until("it matched", is_matched);
    assert_eq!(home.read("grammars/wake.yaml"), format!("{yaml}          - \"rise and shine\"\n"));
}

#[test]
fn a_file_that_changed_on_disk_is_not_overwritten() {
    let cafe = Cafe::new();
    let mut shell = cafe.shell();
    shell.press(":edit cafe.ron\r").see("// The counter.").press("// mine").see("(unsaved)");
    let theirs = CAFE.replace("The counter", "Theirs");
    cafe.write(GRAMMAR, &theirs);
    shell.hit("Ctrl-S").see("changed on disk").hit("Ctrl-Q").see("Unsaved edits").press("s").see("changed on disk");
    shell.hit("F2").press(":revert\r").see("// Theirs").hit("Ctrl-Q").finish();
    assert_eq!(cafe.read(GRAMMAR), theirs);
}

#[test]
fn errors_are_marked_in_the_editor_and_undone() {
    let cafe = Cafe::new();
    let mut shell = cafe.shell();
    shell.press("the bill").hit("F2").see("cafe.ron:12").press("\x1b[200~<nope> \x1b[201~").see("1 error");
    let is_marked = |screen: &vt100::Screen| {
        find(screen, "<nope> the").is_some_and(|(row, column)| screen.cell(row, column + 1).unwrap().inverse())
    };
    shell.wait_until("the error was marked", is_marked).hit("Ctrl-Z").see_no("1 error").see_no("unsaved");
}

#[test]
fn the_users_editor_opens_at_the_pattern() {
    let cafe = Cafe::new();
    cafe.write("editor", "#!/bin/sh\necho \"$1\" > line\nsed 's/At once/Coming/' \"$2\" > new && mv new \"$2\"\n");
    let editor = cafe.0.path().join("editor");
    fs::set_permissions(&editor, fs::Permissions::from_mode(0o755)).unwrap();
    cafe.shell_with(&[("EDITOR", editor.to_str().unwrap())]).press("the bill").see("At once").hit("F4").see("Coming");
    assert_eq!(cafe.read("line"), "+12\n");
}

#[test]
fn a_dialog_shows_its_state_and_is_kept_as_a_case() {
    let cafe = Cafe::new();
    let mut shell = cafe.shell();
    shell
        .press("i want a latte\r")
        .see("Which size?")
        .see("pending: order")
        .press("large\r")
        .see("One large latte.")
        .see("In this dialog: order");
    shell.press(":dialog\r").see("cases 1/1").press(":context table=7\r").press("the bill").see("table = 7");
    cafe.sayso(&["test"]).assert().success();
}

#[test]
fn help_completion_history_and_the_browser() {
    let cafe = Cafe::new();
    let mut shell = cafe.shell();
    shell.hit("F1").see("Everywhere").mouse(65, "this help").see_no("Everywhere").hit("F1").see("Try:");
    shell.press("i want a large mo\t").see("› i want a large mocha").press("\r").see("One large mocha.");
    shell.press(":contxt\r").see("did you mean `context`?");
    shell.hit("F3").see("entries: 3").press("\r").mouse(0, "pay").see("sample").press("\r").see("› the bill");
    assert!(shell.hit("Ctrl-Q").finish().success());
    cafe.shell().press("\x12moc").see("search “moc” › i want a large mocha");
}

#[test]
fn wide_characters_escapes_and_any_size_are_drawn_safely() {
    let cafe = Cafe::new();
    let mut shell = cafe.shell();
    shell.press("\x1b[200~i want a\nsmall 绿茶\x1b[201~").see("drink = 绿茶");
    shell.wait_until("the cursor followed", |screen| screen.cursor_position() == (22, 21));
    shell.hit("F2").see("// the usual");
    for (rows, columns) in [(2, 2), (5, 12), (8, 3)] {
        shell.resize(rows, columns).hit("F2").wait_until("it drew", |screen| screen.cursor_position().0 < rows);
    }
    shell
        .resize(40, 140)
        .wait_until("it filled the screen", |screen| find(screen, "F1 help").is_some_and(|at| at.0 == 39));
    cafe.write(GRAMMAR, &CAFE.replace("One ", "\x1b[?1049lOne "));
    assert!(shell.see("[?1049lOne").screen().alternate_screen());
}

#[test]
fn no_color_is_obeyed() {
    let cafe = Cafe::new();
    let is_coloured = |shell: &mut Terminal| {
        let screen = shell.press("i want a small latte").see("drink = latte").screen();
        let mut cells = (0..24).flat_map(|row| (0..80).filter_map(move |column| screen.cell(row, column)));
        cells.any(|cell| cell.fgcolor() != vt100::Color::Default || cell.bgcolor() != vt100::Color::Default)
    };
    assert!(is_coloured(&mut cafe.shell()));
    assert!(!is_coloured(&mut cafe.shell_with(&[("NO_COLOR", "1")])));
}

#[test]
fn the_terminal_is_restored_on_every_exit() {
    let cafe = Cafe::new();
    for signal in ["TERM", "HUP", "INT"] {
        assert!(!cafe.shell().signal(signal).finish().success());
    }
    for keys in ["\x03", "\x04", ":q\r"] {
        assert!(cafe.shell().press(keys).finish().success());
    }
}

#[test]
fn the_line_prompt_works_on_a_terminal_and_in_a_pipe() {
    let cafe = Cafe::new();
    let mut prompt = Terminal::start(cafe.0.path(), &["--plain"], &[]);
    assert!(prompt.see(">").press("the bill\r").see("At once.").press(":quit\r").finish().success());
    let output = cafe.sayso(&[]).write_stdin(&b"i want a mocha\nsmall\n\xff\n:why\n"[..]).assert().success();
    let output = String::from_utf8_lossy(&output.get_output().stdout).into_owned();
    assert!(output.starts_with("Which size?\nOne small mocha.\n  order ") && !output.contains('\x1b'), "{output}");
}
