//! A resolved reading as callers see it.

use std::borrow::Cow;

use super::Lexicon;
use crate::Name;
use crate::catalog::EntityId;
use crate::frame::{Entity, Frame, Slot, Tie, Value};
use crate::schema::{Filler, Meaning, Named, Reading, Shelf};
use crate::text::Sentence;

impl<'a> Lexicon<'a> {
    /// A key of the caller's context, unless one of the reading's entities writes over it.
    pub(super) fn context(&self, reading: &Reading, key: &str) -> Option<Cow<'a, Value>> {
        let of_filler = |filler: &Filler| match &filler.meaning {
            Meaning::Named(named) => self.attribute(named.shelf, self.entity_or_any(named)?, key),
            _ => None,
        };
        reading.fillers.iter().rev().find_map(of_filler).or_else(|| self.request.context.get(key).map(Cow::Borrowed))
    }

    fn entity_or_any(&self, named: &Named) -> Option<EntityId> {
        named.entity.or_else(|| self.bearers(named.kind, named.shelf, named.name).next())
    }

    /// The slots that words filled, and then the block's fixed ones and those from the context.
    pub fn slots(&self, reading: &Reading, sentence: &Sentence) -> Vec<Slot> {
        let block = reading.block.map(|block| &self.schema[block]);
        let mut slots = Vec::with_capacity(
            reading.fillers.len() + block.map_or(0, |block| block.fixed.len() + block.from_context.len()),
        );
        slots.extend(reading.fillers.iter().map(|filler| self.slot(reading, filler, sentence)));
        self.settle_times(reading, sentence, &mut slots);
        let Some(block) = block else { return slots };
        for (name, value) in &block.fixed {
            Slot::add_unsaid(&mut slots, name, || Some(value.clone()));
        }
        for (name, key) in &block.from_context {
            Slot::add_unsaid(&mut slots, name, || self.context(reading, key).map(Cow::into_owned));
        }
        slots
    }

    fn slot(&self, reading: &Reading, filler: &Filler, sentence: &Sentence) -> Slot {
        let said = &sentence.original()[filler.source.range()];
        let place = sentence.code_points(filler.source);
        let mut slot = Slot {
            name: self.schema[filler.slot].clone(),
            text: Some(said.into()),
            start: Some(place.start),
            end: Some(place.end),
            role: filler.role.clone(),
            group: filler.group.clone(),
            ..Slot::default()
        };
        slot.value = match &filler.meaning {
            Meaning::Value { value, alternatives, .. } => {
                slot.alternatives.clone_from(alternatives);
                value.clone()
            }
            Meaning::Named(named) => {
                slot.entity = named
                    .entity
                    .filter(|_| !matches!(named.shelf, Shelf::List(_)) || !named.ties.is_empty())
                    .map(|entity| {
                        let tie = |&tie| Tie {
                            name: self.value(named.shelf, tie, said).to_string().into(),
                            entity: self.entity(named, tie, said),
                        };
                        Box::new(Entity {
                            ties: named.ties.iter().map(tie).collect(),
                            ..self.entity(named, entity, said)
                        })
                    });
                self.entity_or_any(named).map_or_else(|| said.into(), |entity| self.value(named.shelf, entity, said))
            }
            Meaning::Frame(nested) => {
                slot.frame = Some(Frame {
                    intent: self.schema[nested.intent].name.clone(),
                    slots: self.slots(nested, sentence),
                });
                said.into()
            }
            Meaning::Unread | Meaning::Text | Meaning::Unlisted => {
                self.synonym(reading, filler, sentence).unwrap_or_else(|| said.into())
            }
        };
        slot
    }

    fn synonym(&self, reading: &Reading, filler: &Filler, sentence: &Sentence) -> Option<Value> {
        let synonyms =
            &self.schema[reading.intent].slot(filler.slot).filter(|slot| !slot.synonyms.is_empty())?.synonyms;
        let words = sentence.slice(sentence.span(filler.source));
        Some(synonyms[synonyms.binary_search_by(|(known, _)| known.as_str().cmp(words)).ok()?].1.clone())
    }

    fn entity(&self, named: &Named, entity: EntityId, said: &str) -> Entity {
        let catalog = self.catalog(named.shelf);
        let (id, attributes): (Name, _) = match named.shelf {
            Shelf::List(list) => {
                let list = &self.schema.lists[list as usize];
                let context = list.contexts[list.entries[entity.0 as usize].context as usize].clone();
                (self.value(named.shelf, entity, said).to_string().into(), context)
            }
            _ => (catalog.id(entity), catalog.attributes(entity)),
        };
        Entity {
            catalog: self.schema[named.kind].name.clone(),
            id,
            similarity: named.similarity,
            attributes,
            ties: Vec::new(),
        }
    }
}
