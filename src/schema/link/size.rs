//! How large a template is with its rules written out, and the limits on that.

use smallvec::SmallVec;

use super::Linker;
use crate::diagnostic::Diagnostic;
use crate::grammar::Template;
use crate::schema::{Node, SlotId, SlotUse};

/// Of brackets and rules together.
pub(super) const MAX_DEPTH: u32 = 128;
const MAX_PARTS: u64 = 100_000;
const MAX_PROJECT_PARTS: u64 = 10_000_000;
const MAX_ANY_ORDER: usize = 20;

#[derive(Clone, Default)]
pub(super) struct Size {
    parts: u64,
    depth: u32,
    any_order: usize,
    /// Each with how often one sentence can fill its slot, counted up to 2.
    pub uses: SmallVec<[(SlotUse, u8); 4]>,
}

impl Size {
    fn times(&self, slot: SlotId) -> u8 {
        self.uses.iter().find(|(known, _)| known.slot == slot).map_or(0, |&(_, times)| times)
    }

    fn include(&mut self, inner: &Self, combine: fn(u8, u8) -> u8) {
        self.parts = self.parts.saturating_add(inner.parts);
        self.depth = self.depth.max(inner.depth + 1);
        self.any_order = self.any_order.max(inner.any_order);
        for &(slot_use, _) in &inner.uses {
            if self.uses.iter().all(|(known, _)| *known != slot_use) {
                self.uses.push((slot_use, self.times(slot_use.slot)));
            }
        }
        for (known, times) in &mut self.uses {
            *times = combine(*times, inner.times(known.slot)).min(2);
        }
    }
}

impl Linker<'_> {
    /// `None` past a limit.
    pub(super) fn measure(&mut self, node: &Node, template: &Template) -> Option<Size> {
        let size = self.size(node);
        let excess = if size.parts > MAX_PARTS {
            format!("with its rules written out, this template has more than {MAX_PARTS} parts")
        } else if size.depth > MAX_DEPTH {
            format!("rules and brackets nest more than {MAX_DEPTH} deep")
        } else if size.any_order > MAX_ANY_ORDER {
            format!("a group in any order has more than {MAX_ANY_ORDER} items")
        } else {
            return Some(size);
        };
        let help = "simplify it, or move long lists of words into a class";
        self.diagnostics.push(template.error_at(0..template.text.len(), excess).with_help(help));
        None
    }

    pub(super) fn count_towards_total(&mut self, size: &Size, template: &Template) -> Option<()> {
        let was_within = self.total_parts <= MAX_PROJECT_PARTS;
        self.total_parts += size.parts;
        let is_within = self.total_parts <= MAX_PROJECT_PARTS;
        if was_within && !is_within {
            let message = format!("the patterns exceed {MAX_PROJECT_PARTS} parts here; all from here on are disabled");
            self.diagnostics.push(Diagnostic::error(template.origin.clone(), message));
        }
        is_within.then_some(())
    }

    fn size(&self, node: &Node) -> Size {
        let mut size = Size { parts: 1, ..Size::default() };
        let combine: fn(u8, u8) -> u8 = match node {
            Node::Choice(_) => u8::max,
            Node::Repeat(_) => |_, inner| 2 * inner,
            _ => u8::saturating_add,
        };
        match node {
            Node::Slot(slot_use) => size.uses.push((*slot_use, 1)),
            Node::Rule(rule) => size.include(&self.rule_sizes[rule.index()], combine),
            Node::AnyOrder(items) => size.any_order = items.len(),
            _ => {}
        }
        node.children().iter().for_each(|child| size.include(&self.size(child), combine));
        size
    }
}
