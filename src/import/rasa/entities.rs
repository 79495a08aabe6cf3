//! Rasa keeps synonyms, lookup tables and regexes apart from entities. Here each finds the entity that it is about.

use indexmap::{IndexMap, IndexSet};

use crate::Name;
use crate::diagnostic::Origin;
use crate::frame::Value;
use crate::grammar::ClassKind;
use crate::import::draft::Draft;
use crate::import::utterance::{Utterance, template};
use crate::import::values::ValueList;
use crate::schema::RegexType;

const HOW_TO_BIND: &str = "give a slot this `type`, or use it in a pattern";

#[derive(Default)]
pub(super) struct Entities {
    entities: IndexMap<Name, Entity>,
    synonyms: IndexMap<Name, Table>,
    lookups: IndexMap<Name, Table>,
    regexes: IndexMap<Name, Vec<(Origin, String)>>,
}

#[derive(Default)]
struct Entity {
    intents: IndexSet<Name>,
    /// The words that examples label, with the value if that is something else.
    uses: Vec<(String, Option<Value>)>,
    /// Those words and values and the bound lookup tables', in lower case.
    known: IndexSet<String>,
    synonyms: Vec<Name>,
    lookups: Vec<Name>,
    regex: Option<Name>,
}

struct Table {
    origin: Origin,
    rows: Vec<String>,
}

fn add_row(tables: &mut IndexMap<Name, Table>, name: &str, row: &str, origin: &Origin) {
    tables.entry(name.into()).or_insert(Table { origin: origin.clone(), rows: Vec::new() }).rows.push(row.into());
}

impl Entities {
    pub fn add_uses(&mut self, intent: &str, utterance: &Utterance) {
        for label in &utterance.labels {
            let entity = self.entities.entry(label.name.clone()).or_default();
            let words = utterance.words_of(label);
            entity.intents.insert(intent.into());
            entity.known.extend(label.value.iter().map(|value| value.to_string().to_lowercase()));
            entity.known.insert(words.to_lowercase());
            let value = label.value.clone().filter(|value| value.as_text() != Some(&words));
            entity.uses.push((words, value));
        }
    }

    pub fn has(&self, entity: &str) -> bool {
        self.entities.contains_key(entity)
    }

    pub fn add_synonym(&mut self, value: &str, synonym: &str, origin: &Origin) {
        add_row(&mut self.synonyms, value, synonym, origin);
    }

    pub fn add_lookup(&mut self, table: &str, value: &str, origin: &Origin) {
        add_row(&mut self.lookups, table, value, origin);
    }

    pub fn add_regex(&mut self, name: &str, regex: &str, origin: &Origin) {
        self.regexes.entry(name.into()).or_default().push((origin.clone(), regex.into()));
    }

    /// Makes the types, and gives them to the slots.
    pub fn bind(mut self, draft: &mut Draft) {
        self.bind_lookups(draft);
        self.bind_synonyms(draft);
        self.bind_regexes(draft);
        for (name, entity) in &self.entities {
            let kind = match &entity.regex {
                Some(regex) => regex.clone(),
                None if entity.has_list() => {
                    let list = self.list(entity, draft);
                    draft.add_list(name, &list)
                }
                None => continue,
            };
            for intent in &entity.intents {
                draft.slot(intent, name).type_name = Some(kind.clone());
            }
        }
    }

    fn list(&self, entity: &Entity, draft: &mut Draft) -> ValueList {
        let mut list = ValueList::default();
        for value in &entity.synonyms {
            let Table { origin, rows } = &self.synonyms[value];
            draft.diagnostics.extend(list.declare(value, &rows.iter().map(String::as_str).collect::<Vec<_>>(), origin));
        }
        for (words, value) in &entity.uses {
            match value {
                Some(Value::Text(name)) => list.add_name(name, [words.as_str()]),
                Some(value) => list.add(words, value.clone()),
                None => {}
            }
        }
        let listed = entity.lookups.iter().flat_map(|table| &self.lookups[table].rows);
        for name in listed.chain(entity.uses.iter().map(|(words, _)| words)) {
            list.add_name(name, []);
        }
        list
    }

    /// A table is about the entity of its name, or else the one with most values in it.
    fn bind_lookups(&mut self, draft: &mut Draft) {
        for (name, table) in &self.lookups {
            let rows: IndexSet<_> = table.rows.iter().map(|row| row.to_lowercase()).collect();
            let shared = |entity: &Entity| entity.known.intersection(&rows).count();
            let most = self.entities.values().map(shared).max().unwrap_or_default();
            let is_named = self.entities.contains_key(name);
            // One table may serve several entities, such as `from_city` and `to_city`.
            let owners = self.entities.iter_mut().filter(|(own, entity)| {
                let shared = shared(entity);
                *own == name || shared > 0 && (shared == most && !is_named || shared * 2 > entity.known.len())
            });
            let mut is_bound = false;
            for (_, entity) in owners {
                entity.lookups.push(name.clone());
                entity.known.extend(rows.iter().cloned());
                is_bound = true;
            }
            if !is_bound {
                let mut list = ValueList::default();
                table.rows.iter().for_each(|row| list.add_name(row, []));
                let kind = draft.add_list(name, &list);
                let message = format!("no example labels a value of `{name}`: it is kept as `{kind}`, but not used");
                draft.warn(&table.origin, message, HOW_TO_BIND);
            }
        }
    }

    fn bind_synonyms(&mut self, draft: &mut Draft) {
        let mut strays = Vec::new();
        for (value, table) in &self.synonyms {
            let forms = || table.rows.iter().map(String::as_str).chain([value.as_str()]).map(str::to_lowercase);
            let owners = self.entities.values_mut().filter(|entity| forms().any(|form| entity.known.contains(&form)));
            if owners.map(|entity| entity.synonyms.push(value.clone())).count() == 0 {
                strays.push((value, table));
            }
        }
        // Rasa applies a synonym to every entity. If only one has any, it is the one that was meant.
        let is_alone = self.entities.len() == 1;
        let mut likely: Vec<_> =
            self.entities.iter_mut().filter(|(_, one)| is_alone || !one.synonyms.is_empty()).collect();
        let mut unused = ValueList::default();
        for (value, table) in &strays {
            let (fate, help) = if let [(name, entity)] = &mut likely[..] {
                entity.synonyms.push((*value).clone());
                (format!("its synonyms go to `{name}`"), "move them if they are another entity's")
            } else {
                unused.add_name(value, table.rows.iter().map(String::as_str));
                ("its synonyms are kept in `synonyms`, but not used".into(), "move them to their entity's list")
            };
            draft.warn(&table.origin, format!("no example labels `{value}`: {fate}"), help);
        }
        if !unused.is_empty() {
            draft.add_list("synonyms", &unused);
        }
    }

    /// A regex is the type of the entity of its name, or else of those whose every value it matches.
    fn bind_regexes(&mut self, draft: &mut Draft) {
        for (name, written) in &self.regexes {
            let Some((origin, regex)) = joined(name, written, draft) else { continue };
            let is_named = self.entities.contains_key(name);
            let owners = self.entities.iter_mut().filter(|(own, entity)| {
                let fits = *own == name || !is_named && entity.uses.iter().all(|(words, _)| regex.matches(words));
                fits && entity.regex.is_none() && !entity.has_list()
            });
            let owners: Vec<_> = owners.collect();
            if owners.is_empty() && draft.has_intent(name) {
                let message = format!("the regex `{name}`, a hint for that intent, is left out");
                draft.warn(origin, message, "add examples, or list the words under the intent's `filters`");
                continue;
            }
            let kind = draft.add_class(name, ClassKind::Regex(template(&regex.source)));
            if owners.is_empty() {
                let message = format!("the regex `{name}` is not the whole of any entity: it is kept, but not used");
                draft.warn(origin, message, HOW_TO_BIND);
            }
            for (_, entity) in owners {
                entity.regex = Some(kind.clone());
            }
        }
    }
}

impl Entity {
    /// Without any, the slot takes whatever words the examples teach.
    fn has_list(&self) -> bool {
        !self.synonyms.is_empty() || !self.lookups.is_empty() || self.uses.iter().any(|(_, value)| value.is_some())
    }
}

/// One regex for all those of a name that can be used.
fn joined<'a>(name: &str, written: &'a [(Origin, String)], draft: &mut Draft) -> Option<(&'a Origin, RegexType)> {
    let (usable, unusable): (Vec<_>, Vec<_>) = written.iter().partition(|(_, regex)| RegexType::new(regex).is_ok());
    for (origin, _) in unusable {
        let help = "rewrite it for Rust's `regex` crate, which has no look-around or back-references";
        draft.warn(origin, format!("this regex of `{name}` is left out"), help);
    }
    let (origin, _) = usable.first()?;
    let sources: Vec<_> = usable.iter().map(|(_, regex)| regex.as_str()).collect();
    let regex = RegexType::new(&sources.join("|"));
    if regex.is_err() {
        draft.warn(origin, format!("the regexes of `{name}` are left out"), "they cannot be joined into one");
    }
    Some((origin, regex.ok()?))
}
