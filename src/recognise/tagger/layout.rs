//! The frames that one intent can have, unfolded into a tree whose leaves cover the words.
//!
//! A frame's children are a gap (a word in no slot) and its slots; a slot that holds a frame has children of its own.
//! Siblings are numbered together and padded to whole vectors, and a parent comes before its children.

use std::ops::Range;

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

/// The most words that a guessed slot may have, unless it holds a frame.
pub const LONGEST_SLOT: usize = 48;
/// Slots this long or longer share one length weight.
pub const LENGTHS: usize = 7;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Kind {
    #[default]
    Padding,
    Gap,
    Slot,
    Frame,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Node {
    pub kind: Kind,
    /// Index into the tagger's tags.
    pub tag: u32,
    /// The group that it belongs to.
    pub group: u32,
    /// For a frame, the group of its children.
    pub children: u32,
    /// The columns of the word scores that speak for it.
    pub columns: SmallVec<[u16; 4]>,
    /// The types that its slot takes.
    pub types: SmallVec<[u32; 2]>,
}

/// The children of one frame.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Group {
    /// `None` for the whole sentence.
    pub parent: Option<u32>,
    pub first: usize,
    /// How many children there are before the padding. The first is the gap.
    pub count: usize,
    pub width: usize,
    /// Where its rows begin among the layout's factors: one for what follows each child, then first, then last.
    pub factors: usize,
}

impl Group {
    pub fn nodes(&self) -> Range<usize> {
        self.first..self.first + self.width
    }

    /// The factors of each child coming after the one with this index among its siblings.
    pub fn after(&self, sibling: usize) -> Range<usize> {
        let start = self.factors + sibling * self.width;
        start..start + self.width
    }

    /// The factors of each child coming first.
    pub fn at_start(&self) -> Range<usize> {
        self.after(self.count)
    }

    /// The factors of each child coming last.
    pub fn at_end(&self) -> Range<usize> {
        self.after(self.count + 1)
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Layout {
    pub nodes: Vec<Node>,
    pub groups: Vec<Group>,
    /// What does not depend on the words, as multipliers: a row for each length, then the groups' rows.
    #[serde(with = "crate::numeric::pod")]
    pub factors: Vec<f32>,
}

impl Layout {
    /// The factors of each node covering this many words.
    pub fn length(&self, words: usize) -> Range<usize> {
        let start = (words.min(LENGTHS) - 1) * self.nodes.len();
        start..start + self.nodes.len()
    }

    /// Gives the place among the factors of each step from one sibling to the next in a reading.
    pub fn transitions(&self, reading: &[Segment], mut each: impl FnMut(usize)) {
        // For each open frame: where it ends, and its latest child.
        let mut frames = SmallVec::<[(u32, Option<usize>); 8]>::new();
        frames.push((reading.last().map_or(0, |last| last.end), None));
        for segment in reading {
            while frames.last().is_some_and(|(end, _)| *end <= segment.start) {
                frames.pop();
            }
            let (node, Some((end, before))) = (&self.nodes[segment.node as usize], frames.last_mut()) else { return };
            let group = &self.groups[node.group as usize];
            let child = segment.node as usize - group.first;
            each(before.replace(child).map_or(group.at_start(), |before| group.after(before)).start + child);
            if segment.end == *end {
                each(group.at_end().start + child);
            }
            frames.extend((node.kind == Kind::Frame).then_some((segment.end, None)));
        }
    }

    /// Whether the intent has any slots.
    pub fn has_slots(&self) -> bool {
        self.groups.first().is_some_and(|root| root.count > 1)
    }
}

/// A node laid over words. A reading is a list of them, each frame before its children, gaps included.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Segment {
    pub node: u32,
    pub start: u32,
    pub end: u32,
}

impl Segment {
    pub fn words(&self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}
