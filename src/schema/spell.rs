//! Listing the texts of a small template.

use super::{Node, Schema, SlotUse};

/// Of all the texts of one template.
const MOST_BYTES: usize = 16 << 20;

pub(super) enum Unlistable {
    TooMany,
    TooLong,
    /// It repeats, or has a slot that may not be written.
    Endless,
}

pub(super) struct Speller<'a> {
    pub schema: &'a Schema,
    pub limit: usize,
    /// What stands for a slot, if anything may.
    pub slot: &'a mut dyn FnMut(SlotUse) -> Option<String>,
}

impl Speller<'_> {
    /// Every text of these nodes in a row, in the order written. Spaces are left as they fall.
    pub fn sequence<'n>(&mut self, nodes: impl IntoIterator<Item = &'n Node>) -> Result<Vec<String>, Unlistable> {
        nodes.into_iter().try_fold(vec![String::new()], |heads, node| {
            let tails = self.texts(node)?;
            self.within_limit(heads.len() * tails.len(), joined_bytes(&heads, &tails))?;
            Ok(heads.iter().flat_map(|head| tails.iter().map(move |tail| head.clone() + tail)).collect())
        })
    }

    pub fn texts(&mut self, node: &Node) -> Result<Vec<String>, Unlistable> {
        match node {
            Node::Text(text) => Ok(vec![text.to_string()]),
            Node::Sequence(items) => self.sequence(items),
            Node::Choice(items) => {
                let (mut texts, mut length) = (Vec::new(), 0);
                for item in items {
                    let more = self.texts(item)?;
                    length += bytes(&more);
                    texts.extend(more);
                    self.within_limit(texts.len(), length)?;
                }
                Ok(texts)
            }
            Node::AnyOrder(items) => self.any_order(items.iter().collect()),
            Node::Rule(rule) => self.texts(&self.schema[*rule].body),
            Node::Slot(slot) => (self.slot)(*slot).map(|text| vec![text]).ok_or(Unlistable::Endless),
            Node::Repeat(_) => Err(Unlistable::Endless),
        }
    }

    fn any_order(&mut self, items: Vec<&Node>) -> Result<Vec<String>, Unlistable> {
        let mut texts = if items.is_empty() { vec![" ".to_owned()] } else { Vec::new() };
        for first in 0..items.len() {
            let mut rest = items.clone();
            let heads = self.texts(rest.remove(first))?;
            let tails = self.any_order(rest)?;
            self.within_limit(texts.len() + heads.len() * tails.len(), bytes(&texts) + joined_bytes(&heads, &tails))?;
            texts.extend(heads.iter().flat_map(|head| tails.iter().map(move |tail| format!(" {head}{tail}"))));
        }
        Ok(texts)
    }

    fn within_limit(&self, texts: usize, bytes: usize) -> Result<(), Unlistable> {
        match () {
            _ if texts > self.limit => Err(Unlistable::TooMany),
            _ if bytes > MOST_BYTES => Err(Unlistable::TooLong),
            _ => Ok(()),
        }
    }
}

pub(super) fn bytes(texts: &[String]) -> usize {
    texts.iter().map(String::len).sum()
}

/// Of every head followed by every tail.
fn joined_bytes(heads: &[String], tails: &[String]) -> usize {
    bytes(heads) * tails.len() + bytes(tails) * heads.len()
}
