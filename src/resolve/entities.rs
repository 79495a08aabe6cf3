//! Choosing among the entities that bear one name: by the block's rules, the other slots, the context and popularity.

use std::borrow::Cow;

use smallvec::SmallVec;

use super::{Agreement, Lexicon};
use crate::Name;
use crate::catalog::{EntityId, cell_values, is_spelt_otherwise, same_name};
use crate::frame::Value;
use crate::schema::{Block, EntryValue, Named, Shelf};

/// The values that a column should have: a slot's words, and what they resolved to.
pub(super) type Wish<'a> = (&'a str, SmallVec<[Name; 2]>);

impl<'a> Lexicon<'a> {
    /// What a slot holds for this entity, where `said` are its words.
    pub fn value(&self, shelf: Shelf, entity: EntityId, said: &str) -> Value {
        let list = if let Shelf::List(list) = shelf { Some(&self.schema.lists[list as usize]) } else { None };
        match list.map(|list| (list, list.entries[entity.0 as usize].value)) {
            Some((list, EntryValue::Given(index))) => list.values[index as usize].clone(),
            Some((_, EntryValue::Said)) => said.into(),
            _ => Value::Text(self.catalog(shelf).spelling(entity).into()),
        }
    }

    /// An attribute of a catalog's entity, or a context key of a class's value.
    pub fn attribute(&self, shelf: Shelf, entity: EntityId, key: &str) -> Option<Cow<'a, Value>> {
        if let Shelf::List(list) = shelf {
            let list = &self.schema.lists[list as usize];
            return list.contexts[list.entries[entity.0 as usize].context as usize].get(key).map(Cow::Borrowed);
        }
        let catalog = self.catalog(shelf);
        let cell = catalog.attribute(entity, catalog.columns().iter().position(|column| column == key)?);
        match cell.contains('|') {
            true => Some(Cow::Owned(Value::List(cell_values(&cell).map(Value::from).collect()))),
            false => (!cell.is_empty()).then_some(Cow::Owned(Value::Text(cell))),
        }
    }

    pub(super) fn has_column(&self, shelf: Shelf, key: &str) -> bool {
        match shelf {
            Shelf::List(list) => {
                self.schema.lists[list as usize].contexts.iter().take(256).any(|context| context.contains_key(key))
            }
            _ => self.catalog(shelf).columns().iter().any(|column| column == key),
        }
    }

    /// Sets the name's entity and ties. `None` if the block's rules leave it no bearer.
    pub(super) fn choose(
        &self,
        named: &mut Named,
        said: &str,
        block: Option<&Block>,
        wishes: &[Wish],
    ) -> Option<Agreement> {
        let (shelf, catalog) = (named.shelf, self.catalog(named.shelf));
        let obeys = |&entity: &EntityId| {
            block.is_none_or(|block| allows(block, |key| self.attribute(shelf, entity, key), true))
        };
        let mut bearers = self.bearers(named.kind, shelf, named.name).filter(obeys).peekable();
        let first = bearers.next()?;
        let agreement = |entity: EntityId, wishes: &[Wish]| {
            let each = wishes.iter().filter_map(|(key, values)| {
                Some(
                    values
                        .iter()
                        .any(|wanted| self.attribute(shelf, entity, key).is_some_and(|value| names(&value, wanted))),
                )
                .filter(|_| self.attribute(shelf, entity, key).is_some())
            });
            each.min()
                .map_or(Agreement::Unknown, |agrees| if agrees { Agreement::Agrees } else { Agreement::Contradicts })
        };
        named.ties.clear();
        if bearers.peek().is_none() {
            let agreement = agreement(first, wishes);
            named.entity = (agreement != Agreement::Contradicts).then_some(first);
            return Some(agreement);
        }
        let context = self.request.context.iter().filter(|(key, _)| self.has_column(shelf, key));
        let nearby: SmallVec<[Wish; 2]> =
            context.map(|(key, value)| (key.as_str(), [value.to_string().into()].into_iter().collect())).collect();
        let mut best = SmallVec::<[EntityId; 8]>::new();
        let mut best_rank = (Agreement::Contradicts, false);
        // Without wishes only the most popular can win, but for those that are spelt differently.
        let considered = if wishes.is_empty() && nearby.is_empty() { 64 } else { usize::MAX };
        let top = catalog.popularity(first);
        let worth = |(index, entity): &(usize, EntityId)| *index < considered || catalog.popularity(*entity) == top;
        for (_, entity) in std::iter::once(first).chain(bearers).enumerate().take_while(worth) {
            let rank = (agreement(entity, wishes), agreement(entity, &nearby) == Agreement::Agrees);
            if rank > best_rank {
                best_rank = rank;
                best.clear();
            }
            best.extend((rank == best_rank).then_some(entity));
        }
        self.keep_the_likeliest(named, said, &mut best);
        let agrees = best_rank.0 != Agreement::Contradicts;
        named.entity = best.first().copied().filter(|_| agrees);
        named.ties.extend(best.into_iter().skip(1).filter(|_| agrees));
        Some(best_rank.0)
    }

    /// Keeps those that are spelt as said, if any are, and of them the most popular.
    fn keep_the_likeliest(&self, named: &Named, said: &str, entities: &mut SmallVec<[EntityId; 8]>) {
        let (shelf, catalog) = (named.shelf, self.catalog(named.shelf));
        if let Shelf::List(list) = shelf {
            let entry = |entity: EntityId| self.schema.lists[list as usize].entries[entity.0 as usize];
            let first = entities[0];
            entities.retain(|&mut entity| {
                entity == first
                    || entry(entity).context != entry(first).context
                    || self.value(shelf, entity, said) != self.value(shelf, first, said)
            });
        }
        if entities.len() < 2 {
            return;
        }
        // Bearers mostly share one spelling, which need be made only once.
        let mut known = SmallVec::<[((u32, &[u8]), bool); 4]>::new();
        let mut is_as_said = |entity: EntityId| {
            let shape = (catalog.own_name(entity).0, catalog.shape(entity));
            known.iter().find(|(known, _)| *known == shape).map(|(_, verdict)| *verdict).unwrap_or_else(|| {
                let verdict = catalog.own_name(entity) != named.name
                    || !is_spelt_otherwise(&catalog.spelling(entity), said, self.locale);
                known.push((shape, verdict));
                verdict
            })
        };
        let first = entities.iter().copied().find(|&entity| named.similarity == 1.0 && is_as_said(entity));
        let top = catalog.popularity(first.unwrap_or(entities[0]));
        entities.retain(|&mut entity| catalog.popularity(entity) == top && (first.is_none() || is_as_said(entity)));
    }
}

/// Whether a block's `requires` and `excludes` hold. A `partial` context may lack required keys.
pub fn allows<'v>(block: &Block, context: impl Fn(&str) -> Option<Cow<'v, Value>>, partial: bool) -> bool {
    let is_among = |value: &Value, listed: &[Value]| listed.iter().any(|listed| equals(value, listed));
    block
        .requires
        .iter()
        .all(|(key, allowed)| context(key).map_or(partial, |value| allowed.is_empty() || is_among(&value, allowed)))
        && block
            .excludes
            .iter()
            .all(|(key, excluded)| context(key).is_none_or(|value| !excluded.is_empty() && !is_among(&value, excluded)))
}

/// Catalogs and command lines have only text, so `"true"` is `true`.
fn equals(value: &Value, listed: &Value) -> bool {
    match (value, listed) {
        (Value::Text(a), Value::Text(b)) => a == b,
        (Value::List(values), _) if value != listed => values.iter().any(|value| equals(value, listed)),
        _ => value == listed || value.to_string() == listed.to_string(),
    }
}

fn names(value: &Value, wanted: &str) -> bool {
    match value {
        Value::Text(text) => same_name(text, wanted),
        Value::List(values) => values.iter().any(|value| names(value, wanted)),
        other => other.to_string() == wanted,
    }
}
