//! Renders replies and questions. Users' words are values in a template, and never a template themselves.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use minijinja::value::{Enumerator, Object, ObjectRepr};
use minijinja::{Environment, UndefinedBehavior, Value as Shown, context};

use super::command::Command;
use super::spoken::Speaker;
use crate::engine::Engine;
use crate::frame::{Parse, Slot, Value};
use crate::grammar::{Syntax, Template};
use crate::resolve::Request;
use crate::schema::IntentSlot;
use crate::values::Stock;

/// Bounds the steps of one template.
const FUEL: u64 = 20_000;
const LONGEST_REPLY: usize = 32 * 1024;

pub(super) struct Voice<'a> {
    engine: &'a Engine,
    speaker: Speaker,
}

/// An environment in which a missing value is false and prints as nothing.
pub(super) fn environment() -> Environment<'static> {
    let mut environment = Environment::new();
    environment.set_fuel(Some(FUEL));
    environment.set_undefined_behavior(UndefinedBehavior::Chainable);
    environment
}

/// The Home Assistant response template of a finished frame's block, as it was written. sayso cannot render it.
pub fn hassil_template<'a>(engine: &'a Engine, frame: &Parse) -> Option<&'a str> {
    template(engine, frame).filter(|reply| reply.syntax == Syntax::Hassil).map(|reply| reply.text.as_str())
}

fn template<'a>(engine: &'a Engine, frame: &Parse) -> Option<&'a Template> {
    let intent = engine.intent_of(frame)?;
    let block = frame.block.and_then(|block| intent.blocks.get(block));
    block.and_then(|&block| engine.schema()[block].reply.as_ref()).or(intent.reply.as_ref())
}

impl<'a> Voice<'a> {
    pub fn new(engine: &'a Engine, request: &Request) -> Self {
        Self { engine, speaker: Speaker::new(engine.clone(), request.now.date()) }
    }

    pub fn stock(&self, stock: Stock, values: Shown) -> String {
        self.speaker.stock(stock, values)
    }

    pub fn spoken(&self, value: &str) -> String {
        self.speaker.spoken(value)
    }

    /// A value as plain text, with a list's items joined.
    pub fn value(&self, value: &Value) -> String {
        self.show(value).to_string()
    }

    /// A template that fails gives the stock reply, and a note.
    pub fn reply(&self, command: &Command, notes: &mut Vec<String>) -> String {
        let own = template(self.engine, &command.result()).filter(|reply| reply.syntax != Syntax::Hassil);
        own.and_then(|reply| self.try_render(reply, &command.frame.slots, notes))
            .unwrap_or_else(|| self.stock(Stock::Done, context! {}))
    }

    pub fn question(&self, command: &Command, slot: &IntentSlot, notes: &mut Vec<String>) -> String {
        let own = slot.ask.as_ref().and_then(|ask| self.try_render(ask, &command.frame.slots, notes));
        own.unwrap_or_else(|| format!("{}?", self.engine.schema()[slot.slot]))
    }

    fn try_render(&self, template: &Template, slots: &[Slot], notes: &mut Vec<String>) -> Option<String> {
        self.render(&template.text, slots)
            .map_err(|error| notes.push(format!("{}: {}", template.origin, cause(&error))))
            .ok()
    }

    pub fn render(&self, template: &str, slots: &[Slot]) -> Result<String, minijinja::Error> {
        let (mut environment, speaker) = (environment(), self.speaker.clone());
        environment.add_filter("spoken", move |value: Shown| speaker.spoken(&value.to_string()));
        let template = environment.template_from_str(template)?;
        let paths = template.undeclared_variables(true);
        // A slot stays a plain value, which can be compared, unless the template wants an attribute of it.
        let has_attributes =
            |name: &str| paths.iter().any(|path| path.split_once('.').is_some_and(|(slot, _)| slot == name));
        let mut text = template.render(Shown::from(self.slots(slots, &has_attributes)))?;
        text.truncate(text.floor_char_boundary(LONGEST_REPLY));
        Ok(text)
    }

    fn slots(&self, slots: &[Slot], has_attributes: &dyn Fn(&str) -> bool) -> BTreeMap<String, Shown> {
        let mut lists = BTreeMap::<&str, Vec<&Slot>>::new();
        slots.iter().for_each(|slot| lists.entry(&slot.name).or_default().push(slot));
        let shown = lists.into_iter().map(|(name, slots)| match slots[..] {
            [slot] if slot.frame.is_none() && !has_attributes(name) => (name.to_owned(), self.show(&slot.value)),
            [slot] => (name.to_owned(), self.thing(slot)),
            _ => (name.to_owned(), self.list(slots.into_iter().map(|slot| self.thing(slot)).collect())),
        });
        shown.collect()
    }

    fn thing(&self, slot: &Slot) -> Shown {
        let mut attributes = BTreeMap::from([("value".to_owned(), self.show(&slot.value))]);
        attributes.extend(slot.text.iter().map(|text| ("text".to_owned(), text.as_str().into())));
        if let Some(entity) = &slot.entity {
            attributes
                .extend([("id".to_owned(), entity.id.as_str().into()), ("name".to_owned(), self.show(&slot.value))]);
            attributes.extend(entity.attributes.iter().map(|(key, value)| (key.to_string(), self.show(value))));
        }
        attributes.extend(slot.frame.iter().flat_map(|frame| self.slots(&frame.slots, &|_| false)));
        Shown::from_object(Thing { printed: self.value(&slot.value), attributes })
    }

    fn show(&self, value: &Value) -> Shown {
        match value {
            Value::Null => Shown::UNDEFINED,
            Value::Bool(flag) => (*flag).into(),
            Value::Number(number) if *number == (*number as i64) as f64 => (*number as i64).into(),
            Value::Number(number) => (*number).into(),
            Value::Text(text) => text.as_str().into(),
            Value::List(items) => self.list(items.iter().map(|item| self.show(item)).collect()),
            Value::Map(map) => {
                map.iter().map(|(key, value)| (key.to_string(), self.show(value))).collect::<BTreeMap<_, _>>().into()
            }
        }
    }

    fn list(&self, items: Vec<Shown>) -> Shown {
        Shown::from_object(List { printed: self.speaker.list(items.iter().map(Shown::to_string).collect()), items })
    }
}

/// What went wrong in a template, without minijinja's own name for it.
pub(super) fn cause(error: &minijinja::Error) -> String {
    error.detail().map_or_else(|| error.kind().to_string(), |detail| format!("{}: {detail}", error.kind()))
}

/// Prints as a slot's value, and has its attributes.
#[derive(Debug)]
struct Thing {
    printed: String,
    attributes: BTreeMap<String, Shown>,
}

impl Object for Thing {
    fn repr(self: &Arc<Self>) -> ObjectRepr {
        ObjectRepr::Plain
    }

    fn get_value(self: &Arc<Self>, key: &Shown) -> Option<Shown> {
        self.attributes.get(key.as_str()?).cloned()
    }

    fn render(self: &Arc<Self>, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.printed)
    }
}

/// Prints as "a, b and c".
#[derive(Debug)]
struct List {
    printed: String,
    items: Vec<Shown>,
}

impl Object for List {
    fn repr(self: &Arc<Self>) -> ObjectRepr {
        ObjectRepr::Seq
    }

    fn get_value(self: &Arc<Self>, key: &Shown) -> Option<Shown> {
        self.items.get(key.as_usize()?).cloned()
    }

    fn enumerate(self: &Arc<Self>) -> Enumerator {
        Enumerator::Seq(self.items.len())
    }

    fn render(self: &Arc<Self>, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.printed)
    }
}
