//! What may fill a slot.

use std::sync::OnceLock;

use serde::{Deserialize, Serialize};

use super::{CatalogId, IntentId, TypeId};
use crate::Name;
use crate::catalog::Catalog;
use crate::diagnostic::Origin;
use crate::frame::{Context, Value};
use crate::grammar::NumberRange;
use crate::values::BuiltIn;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Type {
    pub name: Name,
    pub origin: Origin,
    pub kind: TypeKind,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum TypeKind {
    /// Values listed in the grammar. Every way to say them, templates spelt out, is in `Schema::lists[list]`.
    /// A hassil list that is defined nowhere has none.
    Class {
        list: Option<u32>,
    },
    Catalog(CatalogId),
    /// Any text, though a reading as one of the `listed` types is better. `{song*}` is one of these.
    Wildcard {
        listed: Vec<TypeId>,
    },
    Range(NumberRange),
    Regex(RegexType),
    BuiltIn(BuiltIn),
    Frame(IntentId),
}

impl TypeKind {
    /// Whether its values are names that are looked up.
    pub fn is_listed(&self) -> bool {
        matches!(self, Self::Class { .. } | Self::Catalog(_))
    }
}

/// A regular expression that linking has checked. It is compiled when first used, so that loading stays quick.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RegexType {
    pub source: String,
    #[serde(skip)]
    whole: OnceLock<Option<regex::Regex>>,
}

impl RegexType {
    pub fn new(source: &str) -> Result<Self, regex::Error> {
        regex::Regex::new(source)?;
        Ok(Self { source: source.to_owned(), whole: OnceLock::from(Some(Self::compile(source)?)) })
    }

    fn compile(source: &str) -> Result<regex::Regex, regex::Error> {
        regex::RegexBuilder::new(&format!("^(?:{source})$")).case_insensitive(true).build()
    }

    pub fn matches(&self, text: &str) -> bool {
        self.whole.get_or_init(|| Self::compile(&self.source).ok()).as_ref().is_some_and(|regex| regex.is_match(text))
    }
}

/// The values of classes, indexed as a catalog. Small classes share one list, so that one walk spots them all.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct List {
    pub catalog: Catalog,
    /// One for each of the catalog's entities.
    pub entries: Vec<ListEntry>,
    pub values: Vec<Value>,
    pub contexts: Vec<Context>,
    /// Some more ways to say the entries, in their order, for sampling. The catalog keeps only their keys.
    pub other_spellings: Vec<(u32, Name)>,
}

impl List {
    pub fn other_spellings(&self, entry: u32) -> &[(u32, Name)] {
        let from = &self.other_spellings[self.other_spellings.partition_point(|(other, _)| *other < entry)..];
        &from[..from.partition_point(|(other, _)| *other == entry)]
    }
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct ListEntry {
    pub kind: TypeId,
    pub value: EntryValue,
    /// An index into [`List::contexts`].
    pub context: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum EntryValue {
    /// The entity's listed spelling.
    Name,
    /// The words of the sentence.
    Said,
    /// An index into [`List::values`].
    Given(u32),
}
