//! The `:commands`. The help and Tab completion are made from their table.

use super::panes::describe;
use super::session::Session;
use crate::Name;
use crate::diagnostic::{Origin, closest};
use crate::dialog;
use crate::explain;
use crate::frame::Value;

const COMPLETIONS: usize = 24;

/// What is left for the full screen or the line prompt to do.
pub enum Outcome {
    Done(String),
    Corrected,
    Help,
    Explain,
    Browse,
    Edit(Option<Origin>),
    Mouse,
    Quit,
}

pub struct Command {
    pub name: &'static str,
    pub argument: &'static str,
    pub help: &'static str,
    run: fn(&mut Session, &str) -> Result<Outcome, String>,
}

macro_rules! commands {
    ($($name:literal $argument:literal $help:literal => $run:expr;)*) => {
        &[$(Command { name: $name, argument: $argument, help: $help, run: $run }),*]
    };
}

pub const COMMANDS: &[Command] = commands! {
    "help" "" "the keys and commands" => |_, _| Ok(Outcome::Help);
    "why" "[INTENT]" "the whole explanation; or why that intent did not win" => why;
    "context" "[KEY=VALUE]" "show or set the context, such as area=kitchen; KEY= removes one" => context;
    "pick" "NUMBER" "correct the sentence to that reading" => pick;
    "intent" "[DOMAIN/]NAME" "correct the intent, which may be new; `none` is out of scope" => intent;
    "slot" "NAME [WORDS]" "give words to a slot; with no words, remove it" => slot;
    "case" "" "keep the reading as a case for `sayso test`" => |session, _| session.keep_case().map(Outcome::Done);
    "example" "" "keep it as an example to learn from" => |session, _| session.keep_example().map(Outcome::Done);
    "pattern" "[TEMPLATE]" "keep it as a pattern" => |session, text| session.keep_pattern(text).map(Outcome::Done);
    "dialog" "" "keep the dialog so far as a case" => |session, _| session.keep_dialog().map(Outcome::Done);
    "reset" "" "start a new dialog" => reset;
    "browse" "" "domains, intents, samples, catalogs and files" => |_, _| Ok(Outcome::Browse);
    "edit" "[FILE]" "open a file in the editor" => edit;
    "write" "" "save the edited files" => |session, _| write(session);
    "revert" "[FILE]" "drop the unsaved edits" => revert;
    "mouse" "" "leave the mouse to the terminal, to copy text; or take it back" => |_, _| Ok(Outcome::Mouse);
    "quit" "" "quit" => |_, _| Ok(Outcome::Quit);
};

fn split(text: &str) -> (&str, &str) {
    text.split_once(' ').map_or((text, ""), |(first, rest)| (first, rest.trim()))
}

/// Runs a line without its colon. Any beginning that fits one command alone will do for its name.
pub fn run(session: &mut Session, line: &str) -> Result<Outcome, String> {
    let (name, argument) = split(line.trim());
    let fitting: Vec<_> = COMMANDS.iter().filter(|command| command.name.starts_with(name)).collect();
    match fitting[..] {
        [command] if argument.is_empty() && command.argument.starts_with(char::is_uppercase) => {
            Err(format!("write it as :{} {}", command.name, command.argument))
        }
        [command] => (command.run)(session, argument),
        [] => Err(format!("there is no :{name}; {}", suggest(name, COMMANDS.iter().map(|command| command.name)))),
        _ => Err(format!(
            "which one? {}",
            fitting.iter().map(|command| format!(":{} ", command.name)).collect::<String>()
        )),
    }
}

fn suggest<'a>(typed: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    closest(typed, known).map_or("Tab lists the choices".to_owned(), |name| format!("did you mean `{name}`?"))
}

fn intent_names(session: &Session) -> Vec<Name> {
    let schema = session.snapshot.engine.schema();
    schema.top_level().map(|intent| schema[intent].name.clone()).collect()
}

/// Whole lines that the typed one may become.
pub fn complete(session: &Session, typed: &str) -> Vec<String> {
    let Some(line) = typed.strip_prefix(':') else {
        return explain::complete(&session.snapshot.engine, typed, COMPLETIONS);
    };
    let Some((name, argument)) = line.split_once(' ') else {
        let fitting = COMMANDS.iter().filter(|command| command.name.starts_with(line));
        return fitting.map(|command| format!(":{} ", command.name)).collect();
    };
    let engine = &session.snapshot.engine;
    let (schema, correction) = (engine.schema(), session.correction.as_ref());
    let choices = match name {
        "why" | "intent" => intent_names(session),
        "edit" => session.documents.files(),
        "revert" => session.documents.unsaved(),
        "slot" => match correction.and_then(|correction| correction.intent(schema)) {
            Some(intent) => schema[intent].slots.iter().map(|slot| schema[slot.slot].clone()).collect(),
            None => schema.slots.clone(),
        },
        "pattern" => correction.and_then(|correction| correction.pattern(engine)).map(Name::from).into_iter().collect(),
        _ => Vec::new(),
    };
    let argument = argument.trim().to_lowercase();
    let fitting = choices.iter().filter(|choice| choice.to_lowercase().contains(&argument));
    fitting.map(|choice| format!(":{name} {choice}")).collect()
}

fn why(session: &mut Session, intent: &str) -> Result<Outcome, String> {
    if !intent.is_empty() {
        let known = intent_names(session);
        if !known.iter().any(|name| name == intent) {
            return Err(format!("there is no intent `{intent}`; {}", suggest(intent, known.iter().map(Name::as_str))));
        }
        session.parse_again(Some(intent.into()));
        let rival = session.current.readings().iter().position(|reading| reading.intent == intent);
        session.current.select(rival.unwrap_or(session.current.selected));
    }
    Ok(Outcome::Explain)
}

fn context(session: &mut Session, setting: &str) -> Result<Outcome, String> {
    if !setting.is_empty() {
        let (key, value) = setting.split_once('=').ok_or("write it as :context KEY=VALUE")?;
        let context = &mut session.request.context;
        match value.trim() {
            "" => context.remove(key.trim()),
            value => context.insert(key.trim().into(), serde_json::from_str(value).unwrap_or(Value::from(value))),
        };
        session.parse_again(None);
    }
    let pairs: Vec<_> = session.request.context.iter().map(|(key, value)| format!("{key}={value}")).collect();
    Ok(Outcome::Done(if pairs.is_empty() { "No context".into() } else { format!("Context: {}", pairs.join(", ")) }))
}

fn pick(session: &mut Session, number: &str) -> Result<Outcome, String> {
    let count = session.current.readings().len();
    let number = number.parse().ok().filter(|number| (1..=count).contains(number));
    session.pick(number.ok_or(format!("give a reading's number; there are {count}"))? - 1);
    Ok(Outcome::Corrected)
}

fn intent(session: &mut Session, name: &str) -> Result<Outcome, String> {
    let snapshot = session.snapshot.clone();
    let schema = snapshot.engine.schema();
    let (domain, name) = name.split_once('/').map_or((None, name), |(domain, name)| (Some(domain), name));
    let known = schema.intent_named(domain, name);
    let only_domain = (schema.domains.len() == 1).then(|| schema.domains[0].name.clone());
    let domain = domain.map(Name::from).or(known.map(|known| schema[schema[known].domain].name.clone()));
    let is_it = |reading: &crate::frame::Hypothesis| reading.intent == name && Some(&reading.domain) == domain.as_ref();
    let found = session.current.readings().iter().position(is_it);
    let names = intent_names(session);
    let correction = session.correct()?;
    match (found, domain.or(only_domain)) {
        (Some(reading), _) => session.pick(reading),
        _ if name == "none" && known.is_none() => {
            (correction.sentence.domain, correction.sentence.frame) = (None, None)
        }
        (None, domain @ Some(_)) if !name.is_empty() => correction.set_intent(schema, domain, name),
        _ => {
            let hint = suggest(name, names.iter().map(Name::as_str));
            return Err(format!("there is no intent `{name}`; {hint} A new one is :intent DOMAIN/{name}"));
        }
    }
    Ok(Outcome::Corrected)
}

fn slot(session: &mut Session, argument: &str) -> Result<Outcome, String> {
    let (name, words) = split(argument);
    session.correct()?.set_slot(name, words).map(|()| Outcome::Corrected)
}

fn reset(session: &mut Session, _: &str) -> Result<Outcome, String> {
    session.state = dialog::State::default();
    session.exchanges.clear();
    Ok(Outcome::Done("A new dialog begins".into()))
}

fn edit(session: &mut Session, file: &str) -> Result<Outcome, String> {
    if file.is_empty() {
        return Ok(Outcome::Edit(None));
    }
    let files = session.documents.files();
    let is_new = file.split_once('/').is_some_and(|(folder, rest)| {
        ["grammars", "catalogs"].contains(&folder) && rest.split(['/', '\\']).all(|part| part.contains(|c| c != '.'))
    });
    let known = files.iter().find(|known| *known == file || known.ends_with(&format!("/{file}")));
    match known.cloned().or(is_new.then(|| file.into())) {
        Some(file) => Ok(Outcome::Edit(Some(Origin::file(file)))),
        None => Err(format!("there is no {file}; {}", suggest(file, files.iter().map(Name::as_str)))),
    }
}

pub fn write(session: &mut Session) -> Result<Outcome, String> {
    let files = session.documents.unsaved();
    let failures: Vec<_> = files.iter().filter_map(|file| session.documents.save(file).err()).collect();
    match failures.first() {
        Some(failure) => Err(describe(failure)),
        None if files.is_empty() => Ok(Outcome::Done("Nothing to save".into())),
        None => Ok(Outcome::Done(format!("Saved {}", files.join(", ")))),
    }
}

fn revert(session: &mut Session, file: &str) -> Result<Outcome, String> {
    let mut files = session.documents.unsaved();
    files.retain(|unsaved| unsaved.ends_with(file));
    if files.is_empty() {
        return Err("there are no such unsaved edits".into());
    }
    files.iter().for_each(|file| session.documents.revert(file));
    Ok(Outcome::Done(format!("Dropped the edits to {}", files.join(", "))))
}
