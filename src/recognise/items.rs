//! Feng's meaning items: a frame as a flat list of slots, each with its path from the root.

use std::ops::Range;

use indexmap::IndexSet;
use serde::{Deserialize, Serialize};

use super::input::{Tag, Tagged};

/// Numbers the paths that training sentences have.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Paths(IndexSet<Vec<Tag>>);

#[derive(Clone, Debug, PartialEq)]
pub struct Item {
    pub path: u32,
    pub words: Range<usize>,
}

impl Paths {
    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// One item for each slot that holds no further slots, in order.
    pub fn flatten(&mut self, slots: &[Tagged]) -> Vec<Item> {
        fn descend(paths: &mut Paths, slots: &[Tagged], path: &mut Vec<Tag>, items: &mut Vec<Item>) {
            for slot in slots {
                path.push(slot.tag.clone());
                if slot.slots.is_empty() {
                    let known = paths.0.get_index_of(path).unwrap_or_else(|| paths.0.insert_full(path.clone()).0);
                    items.push(Item { path: known as u32, words: slot.words.clone() });
                }
                descend(paths, &slot.slots, path, items);
                path.pop();
            }
        }
        let mut items = Vec::new();
        descend(self, slots, &mut Vec::new(), &mut items);
        items
    }

    /// Restores a frame from items in order. Neighbours share the frames that their paths share.
    pub fn restore(&self, items: &[Item]) -> Vec<Tagged> {
        let mut root = Vec::new();
        for item in items {
            let (path, mut slots) = (&self.0[item.path as usize], &mut root);
            for (depth, tag) in path.iter().enumerate() {
                if depth + 1 == path.len() || slots.last().is_none_or(|last: &Tagged| last.tag != *tag) {
                    slots.push(Tagged { tag: tag.clone(), words: item.words.clone(), slots: Vec::new() });
                }
                let Some(holder) = slots.last_mut() else { break };
                holder.words.end = item.words.end;
                slots = &mut holder.slots;
            }
        }
        root
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn items_restore_nested_and_repeated_slots() {
        let slot = |slot, frame, words, slots| Tagged { tag: Tag { slot, frame, ..Tag::default() }, words, slots };
        let inner = vec![slot(1, None, 2..3, Vec::new()), slot(1, None, 4..6, Vec::new())];
        let frame = vec![slot(1, None, 0..1, Vec::new()), slot(0, Some(7), 2..6, inner)];
        let mut paths = Paths::default();
        let items = paths.flatten(&frame);
        assert_eq!((items.len(), paths.len()), (3, 2));
        assert_eq!(paths.restore(&items), frame);
    }
}
