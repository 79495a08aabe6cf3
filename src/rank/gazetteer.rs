//! Wang's gazetteer: what the catalogs said of some sentences, kept for a device that cannot hold the catalogs.

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::Name;

/// One line of a gazetteer file.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Cached {
    /// Normalised, as are the slots' words.
    pub text: String,
    pub intent: Name,
    /// The slots that hold no frame, in order.
    pub slots: Vec<CachedSlot>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CachedSlot {
    pub name: Name,
    pub text: Name,
    /// Zero if no catalog had it, and null if none was asked.
    pub similarity: Option<f32>,
    pub popularity: f32,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Gazetteer(FxHashMap<String, Vec<Cached>>);

impl Gazetteer {
    pub fn new(entries: impl Iterator<Item = Cached>) -> Self {
        let mut gazetteer = Self::default();
        entries.for_each(|entry| gazetteer.0.entry(entry.text.clone()).or_default().push(entry));
        gazetteer
    }

    pub fn readings(&self, text: &str) -> &[Cached] {
        self.0.get(text).map_or(&[], Vec::as_slice)
    }
}
