//! Between a candidate's lookups and a gazetteer's entries.

use super::Candidate;
use crate::rank::{Cached, CachedSlot, Feature, General};
use crate::resolve::{Evidence, Outcome};
use crate::schema::{Filler, Schema};
use crate::text::Sentence;

impl Candidate {
    pub(crate) fn to_cached(&self, schema: &Schema, sentence: &Sentence) -> Cached {
        let slot = |(filler, evidence): (&Filler, &Evidence)| {
            let looked_up = matches!(evidence.outcome, Outcome::Listed | Outcome::NoMatch).then_some(evidence);
            CachedSlot {
                name: schema[filler.slot].clone(),
                text: sentence.slice(sentence.span(filler.source)).into(),
                similarity: looked_up.map(|evidence| evidence.similarity),
                popularity: looked_up.map_or(0.0, |evidence| evidence.popularity),
            }
        };
        let slots = self.leaves().map(slot).collect();
        Cached { text: sentence.text().into(), intent: schema[self.reading.intent].name.clone(), slots }
    }

    /// Gives the slots that have no catalog here what their catalogs once said.
    pub(super) fn recall(&mut self, entries: &[Cached], schema: &Schema, sentence: &Sentence) {
        let own = self.to_cached(schema, sentence);
        let words =
            |entry: &Cached| entry.slots.iter().map(|slot| (slot.name.clone(), slot.text.clone())).collect::<Vec<_>>();
        let Some(entry) = entries.iter().find(|entry| entry.intent == own.intent && words(entry) == words(&own)) else {
            return;
        };
        for (evidence, slot) in
            self.resolution.slots.iter_mut().zip(&entry.slots).filter(|(evidence, _)| evidence.outcome == Outcome::Free)
        {
            let Some(similarity) = slot.similarity else { continue };
            evidence.outcome = if similarity > 0.0 { Outcome::Listed } else { Outcome::NoMatch };
            (evidence.similarity, evidence.popularity) = (similarity, slot.popularity);
        }
        self.features.push((Feature::General(General::Cached), if self.unmatched() > 0.0 { -1.0 } else { 1.0 }));
    }
}
