use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::Value;
use crate::Name;

/// An intent with its slots, which may hold further frames.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Frame {
    pub intent: Name,
    /// In text order; those that no words filled come last.
    pub slots: Vec<Slot>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Slot {
    pub name: Name,
    /// The words as they were given; `None` for a fixed slot or one taken from the context.
    pub text: Option<Name>,
    /// Code points of the sentence.
    pub start: Option<usize>,
    /// Exclusive.
    pub end: Option<usize>,
    pub value: Value,
    /// Other values that the words could mean, such as 05:00 beside 17:00 for "at five".
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub alternatives: Vec<Value>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub role: Option<Name>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub group: Option<Name>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub entity: Option<Box<Entity>>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub frame: Option<Frame>,
}

impl Slot {
    /// A slot that is filled several times has a list, and one that holds a frame has that frame's values.
    pub fn values(slots: &[Self]) -> BTreeMap<Name, Value> {
        let mut lists = BTreeMap::<Name, Vec<Value>>::new();
        for slot in slots {
            let value =
                slot.frame.as_ref().map_or_else(|| slot.value.clone(), |frame| Value::Map(Self::values(&frame.slots)));
            lists.entry(slot.name.clone()).or_default().push(value);
        }
        lists
            .into_iter()
            .map(|(name, mut values)| (name, if values.len() == 1 { values.remove(0) } else { Value::List(values) }))
            .collect()
    }

    /// Adds a slot that no words filled, unless there is one of its name.
    pub(crate) fn add_unsaid(slots: &mut Vec<Self>, name: &Name, value: impl FnOnce() -> Option<Value>) {
        if slots.iter().all(|slot| slot.name != *name) {
            slots.extend(value().map(|value| Self { name: name.clone(), value, ..Self::default() }));
        }
    }
}

/// The catalog row that a slot's words name.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Entity {
    pub catalog: Name,
    pub id: Name,
    pub similarity: f32,
    /// The row's other columns; several values are a list.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub attributes: BTreeMap<Name, Value>,
    /// Other entities that fit as well as this one.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub ties: Vec<Tie>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Tie {
    /// The listed spelling.
    pub name: Name,
    #[serde(flatten)]
    pub entity: Entity,
}
