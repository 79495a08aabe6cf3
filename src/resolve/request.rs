//! What a caller says beside the sentence.

use std::collections::{BTreeMap, BTreeSet};

use crate::Name;
use crate::catalog::Catalog;
use crate::frame::{Context, Sources};

#[derive(Clone, Debug)]
pub struct Request {
    pub context: Context,
    /// What dates and times are resolved against. The default is the Unix epoch in UTC.
    pub now: jiff::ZonedDateTime,
    /// The single machine only, and no correction of names.
    pub exact: bool,
    /// Never refuse.
    pub always_answer: bool,
    /// Record the hypotheses.
    pub explain: bool,
    /// A speech recogniser's other transcripts, with their scores.
    pub alternatives: Vec<(String, f32)>,
    /// The recognisers that may run.
    pub recognisers: Sources,
    /// If given, only these intents are enabled.
    pub intents: Option<BTreeSet<Name>>,
    /// Further entities, each for the catalog or class of its own name.
    pub entities: Vec<Catalog>,
    /// Catalogs that are restricted to some ids, or classes to some values. Added entities are always allowed.
    pub only: BTreeMap<Name, BTreeSet<Name>>,
}

impl Default for Request {
    fn default() -> Self {
        Self {
            context: Context::new(),
            now: jiff::ZonedDateTime::default(),
            exact: false,
            always_answer: false,
            explain: false,
            alternatives: Vec::new(),
            recognisers: Sources::all(),
            intents: None,
            entities: Vec::new(),
            only: BTreeMap::new(),
        }
    }
}
