//! The shape of a grammar file. Strings stay raw, because their place in the text is their place in the file.

use std::fmt;
use std::marker::PhantomData;

use indexmap::IndexMap;
use ron::value::RawValue;
use serde::de::{MapAccess, Visitor};
use serde::{Deserialize, Deserializer};

use crate::Name;
use crate::frame::{Context, Value};
use crate::grammar::Fractions;

pub type Raw<'a> = &'a RawValue;

/// A map that keeps repeated keys, so that they can be reported.
pub struct Entries<'a, T>(pub Vec<(Raw<'a>, T)>);

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, bound = "'de: 'a")]
pub struct Domain<'a> {
    pub name: Option<Name>,
    pub language: Option<Name>,
    pub skip: Vec<String>,
    pub ignore_whitespace: bool,
    pub hassil_spacing: bool,
    pub rules: Entries<'a, Raw<'a>>,
    pub classes: Entries<'a, Raw<'a>>,
    pub frames: Entries<'a, Intent<'a>>,
    pub intents: Entries<'a, Intent<'a>>,
    pub out_of_scope: Vec<String>,
}

/// A variant has the same fields, but for the last five.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, bound = "'de: 'a")]
pub struct Intent<'a> {
    pub patterns: Vec<Raw<'a>>,
    pub fixed: IndexMap<Name, Value>,
    pub requires: IndexMap<Name, Value>,
    pub excludes: IndexMap<Name, Value>,
    pub from_context: IndexMap<Name, Name>,
    pub keywords: Vec<String>,
    pub rules: Entries<'a, Raw<'a>>,
    pub classes: Entries<'a, Raw<'a>>,
    pub reply: Option<Raw<'a>>,
    pub custom: bool,
    pub variants: Vec<Intent<'a>>,
    pub slots: Entries<'a, Slot<'a>>,
    pub filters: Vec<Filter<'a>>,
    pub examples: Vec<Raw<'a>>,
    pub confirm: bool,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, bound = "'de: 'a")]
pub struct Slot<'a> {
    pub ask: Option<Raw<'a>>,
    #[serde(rename = "type")]
    pub type_name: Option<Name>,
    pub many: bool,
    pub narrowed_by: IndexMap<Name, Name>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, bound = "'de: 'a")]
pub struct Filter<'a> {
    pub words: Raw<'a>,
    #[serde(default)]
    pub slots: IndexMap<Name, Value>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, bound = "'de: 'a")]
pub struct ClassValue<'a> {
    pub say: Raw<'a>,
    pub value: Option<Value>,
    #[serde(default)]
    pub context: Context,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, bound = "'de: 'a")]
pub enum Class<'a> {
    Range {
        from: i64,
        to: i64,
        step: Option<i64>,
        fractions: Option<Fractions>,
        multiplier: Option<f64>,
        digits: Option<bool>,
        words: Option<bool>,
    },
    Regex(Raw<'a>),
    Wildcard {
        #[serde(default)]
        catalogs: Vec<Name>,
    },
}

impl<T> Default for Entries<'_, T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<'de: 'a, 'a, T: Deserialize<'de>> Deserialize<'de> for Entries<'a, T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Collect<T>(PhantomData<T>);

        impl<'de, T: Deserialize<'de>> Visitor<'de> for Collect<T> {
            type Value = Vec<(Raw<'de>, T)>;

            fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
                f.write_str("a map such as { \"name\": … }")
            }

            fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
                std::iter::from_fn(|| map.next_entry().transpose()).collect()
            }
        }
        deserializer.deserialize_map(Collect(PhantomData)).map(Self)
    }
}
