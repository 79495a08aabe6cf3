//! Derives each intent's [`Layout`] from the slots that its training sentences have.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use indexmap::IndexSet;
use smallvec::SmallVec;

use super::layout::{Group, Kind, LENGTHS, LONGEST_SLOT, Layout, Node, Segment};
use crate::Name;
use crate::numeric::lanes::padded;
use crate::numeric::mix;
use crate::recognise::input::{Lesson, Tag, Tagged, visit};

/// Past this size an intent's rarest nested frames are left to the patterns.
const MOST_NODES: usize = 640;

/// The columns that every gap and every slot has.
pub const GAP: u16 = 0;
pub const ANY_SLOT: u16 = 1;

/// The features whose weights add up to one of a layout's factors; `None` where the factor is zero.
pub type FactorFeatures = Option<[u64; 3]>;

#[derive(PartialEq, Eq, Hash)]
enum Column {
    Gap,
    AnySlot,
    Slot(u32),
    Frame(u32),
    GapIn(u32),
    Role(Name),
    Group(Name),
}

/// The nested frames seen at one place, by tag.
#[derive(Default)]
struct Nesting {
    seen: u32,
    within: BTreeMap<u32, Nesting>,
}

pub struct Unfolder {
    pub tags: Vec<Tag>,
    columns: IndexSet<Column>,
    /// For each intent, the tags of its plain slots, wherever the intent stood.
    plain: BTreeMap<u32, BTreeSet<u32>>,
    nesting: BTreeMap<u32, Nesting>,
}

impl Unfolder {
    pub fn new(lessons: &[Lesson]) -> Self {
        let mut tags = BTreeSet::new();
        lessons.iter().for_each(|lesson| visit(lesson.slots, &mut |slot| _ = tags.insert(&slot.tag)));
        let mut unfolder = Self {
            tags: tags.into_iter().cloned().collect(),
            columns: IndexSet::from([Column::Gap, Column::AnySlot]),
            plain: BTreeMap::new(),
            nesting: BTreeMap::new(),
        };
        let mut nesting = BTreeMap::<u32, Nesting>::new();
        for lesson in lessons {
            if let Some(intent) = lesson.intent {
                unfolder.note(intent, lesson.slots, nesting.entry(intent).or_default());
            }
        }
        Self { nesting, ..unfolder }
    }

    fn note(&mut self, intent: u32, slots: &[Tagged], nesting: &mut Nesting) {
        nesting.seen += 1;
        for slot in slots {
            let tag = self.tags.partition_point(|known| *known < slot.tag) as u32;
            match slot.tag.frame {
                Some(frame) => self.note(frame, &slot.slots, nesting.within.entry(tag).or_default()),
                None => _ = self.plain.entry(intent).or_default().insert(tag),
            }
        }
    }

    /// How many columns the layouts made so far use.
    pub fn columns(&self) -> usize {
        self.columns.len()
    }

    /// `types` gives the types that a slot of an intent takes.
    pub fn unfold(
        &mut self,
        intent: u32,
        types: &dyn Fn(u32, u32) -> SmallVec<[u32; 2]>,
    ) -> (Layout, Vec<FactorFeatures>) {
        let nesting = self.nesting.remove(&intent).unwrap_or_default();
        let mut least_seen = 1;
        let mut layout = self.grow(intent, &nesting, least_seen, types);
        while layout.nodes.len() > MOST_NODES && layout.groups.len() > 1 {
            least_seen += 1 + least_seen / 2;
            layout = self.grow(intent, &nesting, least_seen, types);
        }
        let features = self.factor_features(intent, &mut layout);
        (layout, features)
    }

    fn grow(
        &mut self,
        intent: u32,
        nesting: &Nesting,
        least_seen: u32,
        types: &dyn Fn(u32, u32) -> SmallVec<[u32; 2]>,
    ) -> Layout {
        let mut layout = Layout::default();
        let mut frames = VecDeque::from([(None, intent, nesting)]);
        while let Some((parent, intent, nesting)) = frames.pop_front() {
            let (group, first) = (layout.groups.len() as u32, layout.nodes.len());
            let mut gap = Node { kind: Kind::Gap, group, columns: SmallVec::from_slice(&[GAP]), ..Node::default() };
            if let Some(parent) = parent {
                gap.columns.push(self.columns.insert_full(Column::GapIn(intent)).0 as u16);
                layout.nodes[parent as usize].children = group;
            }
            layout.nodes.push(gap);
            let plain = self.plain.get(&intent).into_iter().flatten().map(|&tag| (tag, None));
            let nested = nesting
                .within
                .iter()
                .filter(|(_, inner)| inner.seen >= least_seen)
                .map(|(&tag, inner)| (tag, Some(inner)));
            for (index, inner) in plain.chain(nested) {
                let tag = &self.tags[index as usize];
                let columns = [
                    inner.is_none().then_some(Column::AnySlot),
                    Some(Column::Slot(tag.slot)),
                    tag.frame.map(Column::Frame),
                    tag.role.clone().map(Column::Role),
                    tag.group.clone().map(Column::Group),
                ];
                let columns =
                    columns.into_iter().flatten().map(|column| self.columns.insert_full(column).0 as u16).collect();
                let kind = if inner.is_some() { Kind::Frame } else { Kind::Slot };
                frames
                    .extend(inner.zip(tag.frame).map(|(inner, frame)| (Some(layout.nodes.len() as u32), frame, inner)));
                layout.nodes.push(Node {
                    kind,
                    tag: index,
                    group,
                    children: 0,
                    columns,
                    types: types(intent, tag.slot),
                });
            }
            let count = layout.nodes.len() - first;
            layout.nodes.resize(first + padded(count), Node::default());
            layout.groups.push(Group { parent, first, count, width: padded(count), factors: 0 });
        }
        layout
    }

    fn factor_features(&self, intent: u32, layout: &mut Layout) -> Vec<FactorFeatures> {
        const EDGE: u64 = u64::MAX;
        let name = |node: &Node| if node.kind == Kind::Gap { EDGE - 1 } else { node.tag.into() };
        let mut features = Vec::new();
        for length in 1..=LENGTHS as u64 {
            features.extend(layout.nodes.iter().map(|node| match node.kind {
                Kind::Gap if length == 1 => {
                    Some([mix(200, 0), mix(201, intent.into()), mix(202, node.columns.len() as u64)])
                }
                Kind::Slot => Some([mix(203, length), mix(mix(204, length), name(node)), mix(205, name(node))]),
                _ => None,
            }));
        }
        for group in &mut layout.groups {
            group.factors = features.len();
            let holder = group.parent.map(|parent| layout.nodes[parent as usize].tag);
            let frame = u64::from(holder.and_then(|tag| self.tags[tag as usize].frame).unwrap_or(intent));
            let place = mix(intent.into(), holder.map_or(EDGE, u64::from));
            let pair = |before: u64, after: u64| {
                let pair = mix(before, after);
                // A slot seldom follows itself, whichever it is.
                let general = if before == after && before != EDGE - 1 { mix(213, 0) } else { mix(210, pair) };
                [general, mix(mix(211, frame), pair), mix(mix(212, place), after)]
            };
            let children = &layout.nodes[group.nodes()];
            let real = |node: &Node| (node.kind != Kind::Padding).then(|| name(node));
            for before in children[..group.count].iter().map(name).chain([EDGE]) {
                features.extend(children.iter().map(|node| real(node).map(|after| pair(before, after))));
            }
            features.extend(children.iter().map(|node| real(node).map(|before| pair(before, EDGE))));
        }
        features
    }
}

/// Lays labelled slots over a layout, with gaps between them. `None` if the layout cannot hold them.
pub fn segments(layout: &Layout, tags: &[Tag], slots: &[Tagged], words: usize) -> Option<Vec<Segment>> {
    fn lay(
        layout: &Layout,
        tags: &[Tag],
        group: &Group,
        slots: &[Tagged],
        words: (usize, usize),
        into: &mut Vec<Segment>,
    ) -> Option<()> {
        let segment =
            |node: usize, start: usize, end: usize| Segment { node: node as u32, start: start as u32, end: end as u32 };
        let mut at = words.0;
        for slot in slots {
            let Tagged { words: place, tag, .. } = slot;
            let node = (group.first + 1..group.first + group.count)
                .find(|&node| tags[layout.nodes[node].tag as usize] == *tag)?;
            if place.start < at
                || place.is_empty()
                || place.end > words.1
                || tag.frame.is_none() && place.len() > LONGEST_SLOT
            {
                return None;
            }
            into.extend((at..place.start).map(|word| segment(group.first, word, word + 1)));
            into.push(segment(node, place.start, place.end));
            if tag.frame.is_some() {
                let children = &layout.groups[layout.nodes[node].children as usize];
                lay(layout, tags, children, &slot.slots, (place.start, place.end), into)?;
            }
            at = place.end;
        }
        into.extend((at..words.1).map(|word| segment(group.first, word, word + 1)));
        Some(())
    }
    let mut laid = Vec::new();
    lay(layout, tags, layout.groups.first()?, slots, (0, words), &mut laid).map(|()| laid)
}

/// The reverse of [`segments`].
pub fn slots(layout: &Layout, tags: &[Tag], mut segments: &[Segment]) -> Vec<Tagged> {
    let mut found = Vec::new();
    while let Some((segment, rest)) = segments.split_first() {
        let node = &layout.nodes[segment.node as usize];
        let within = rest.iter().take_while(|inner| inner.start < segment.end).count();
        if node.kind != Kind::Gap {
            let words = segment.start as usize..segment.end as usize;
            found.push(Tagged {
                tag: tags[node.tag as usize].clone(),
                words,
                slots: slots(layout, tags, &rest[..within]),
            });
        }
        segments = &rest[within..];
    }
    found
}
