//! A domain as its author wrote it: nothing here is parsed, linked or checked yet.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use crate::Name;
use crate::diagnostic::Origin;
use crate::frame::{Context, LabelledSentence, Value};
use crate::text::Language;

/// One file's share of a domain. Files that name the same domain are merged when the project is linked.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Domain {
    pub name: Name,
    pub origin: Origin,
    pub language: Option<Language>,
    /// Phrases such as "please" that may be dropped from a sentence.
    pub skip: Vec<String>,
    /// Spaces between characters of scripts without spaces do not count.
    pub ignore_whitespace: bool,
    pub definitions: Definitions,
    /// Frames that only fill slots. `{name}` also finds an intent of that name.
    pub frames: Vec<Intent>,
    pub intents: Vec<Intent>,
    /// Inline examples.
    pub examples: Vec<LabelledSentence>,
    /// hassil's reply templates, by intent and then by a block's `response`.
    pub responses: IndexMap<Name, IndexMap<Name, String>>,
}

/// What `<rule>` and `{class}` refer to.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Definitions {
    pub rules: IndexMap<Name, Template>,
    pub classes: IndexMap<Name, Class>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Intent {
    pub name: Name,
    pub origin: Origin,
    pub blocks: Vec<Block>,
    pub slots: IndexMap<Name, SlotOptions>,
    pub filters: Vec<Filter>,
    /// The reply of blocks that have none of their own.
    pub reply: Option<Template>,
    /// A dialog asks before it acts.
    pub confirm: bool,
}

/// Patterns that share fixed slots and context rules.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Block {
    pub patterns: Vec<Template>,
    /// Slots that are added where the sentence did not fill them.
    pub fixed: IndexMap<Name, Value>,
    /// Context keys that must be present, with the values allowed; none listed allows any.
    pub requires: IndexMap<Name, Vec<Value>>,
    pub excludes: IndexMap<Name, Vec<Value>>,
    /// Slot to context key: copied where the sentence did not fill the slot.
    pub from_context: IndexMap<Name, Name>,
    /// If any are given, one of them must be a word of the sentence.
    pub keywords: Vec<String>,
    /// These hide the domain's.
    pub definitions: Definitions,
    pub reply: Option<Template>,
    /// The key into [`Domain::responses`].
    pub response: Option<Name>,
    /// A user's own sentences, which come before all others that match.
    pub custom: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct SlotOptions {
    pub origin: Origin,
    /// The type of a slot that only examples fill.
    pub type_name: Option<Name>,
    /// The question for it, which makes it required in a dialog.
    pub ask: Option<Template>,
    /// Filling it again adds a value instead of replacing the first. Repetition in a pattern implies this.
    pub many: bool,
    /// Another slot to the column of this slot's catalog that it must agree with.
    pub narrowed_by: IndexMap<Name, Name>,
}

/// Words that, wherever they occur, speak for an intent and perhaps give it slots.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Filter {
    pub words: Template,
    pub slots: IndexMap<Name, Value>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Class {
    pub origin: Origin,
    pub kind: ClassKind,
}

#[derive(Clone, Debug, PartialEq)]
pub enum ClassKind {
    Values(Vec<ClassValue>),
    Range(NumberRange),
    Regex(Template),
    /// Any text. Names in these catalogs are preferred; with none given, those in the catalog of the class's name.
    Wildcard {
        catalogs: Vec<Name>,
    },
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct ClassValue {
    /// A plain name or a template.
    pub say: Template,
    /// Without one, a plain name is its own value, and a template gives the matched text.
    pub value: Option<Value>,
    pub context: Context,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct NumberRange {
    pub from: i64,
    /// Inclusive.
    pub to: i64,
    pub step: i64,
    pub fractions: Option<Fractions>,
    /// Applied after the range is checked.
    pub multiplier: f64,
    pub digits: bool,
    pub words: bool,
}

impl NumberRange {
    /// The slot's value for a number, if that is in the range.
    pub fn value_of(&self, number: f64) -> Option<f64> {
        let whole = number.floor();
        let tenths = 10.0 * (number - whole);
        let has_fraction = match self.fractions {
            _ if (tenths - tenths.round()).abs() > 1e-6 => false,
            Some(Fractions::Tenths) => true,
            Some(Fractions::Halves) => tenths.round() % 5.0 == 0.0,
            None => tenths == 0.0,
        };
        let is_step = (whole - self.from as f64) % self.step as f64 == 0.0;
        (has_fraction && is_step && (self.from as f64..=self.to as f64).contains(&whole))
            .then_some(number * self.multiplier + 0.0)
    }

    pub fn new(from: i64, to: i64) -> Self {
        Self { from, to, step: 1, fractions: None, multiplier: 1.0, digits: true, words: true }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Fractions {
    Halves,
    Tenths,
}

/// A string from a grammar file, with the place of its first character.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Template {
    pub text: Name,
    pub origin: Origin,
    pub syntax: Syntax,
    /// The bytes of `text` at which the file spent more columns than one (an escape), with how many more.
    pub escapes: Vec<(u32, u32)>,
}

impl Template {
    /// Where a byte of the text stands in its file.
    pub fn origin_at(&self, byte: usize) -> Origin {
        let escaped: u32 = self.escapes.iter().filter(|(at, _)| (*at as usize) < byte).map(|(_, extra)| extra).sum();
        let letters = self.text.char_indices().take_while(|&(at, _)| at < byte).count() as u32;
        Origin { column: self.origin.column + letters + escaped, ..self.origin.clone() }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Syntax {
    /// hassil's, plus `+` after a bracket for repetition and `{catalog*}` for a name that need not be listed.
    #[default]
    Sayso,
    Hassil,
}
