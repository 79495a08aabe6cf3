//! Where paths stop, and what the patterns wanted there. Explanations and completion read this; parsing does not.

use std::collections::VecDeque;
use std::sync::Arc;

use indexmap::IndexMap;
use rustc_hash::FxHashMap;

use super::automaton::{Automaton, Place, StateId};
use super::closure::{Closure, Item, Spacing};
use super::program::{Op, OpId, Program};
use crate::Name;
use crate::resolve::Said;
use crate::schema::{PatternId, SlotUse};
use crate::text::{Source, is_unspaced};

/// How many pieces are followed to finish a word such as `light[s]`.
const MOST_PIECES: usize = 24;

/// The start of a word, or the end of the sentence, that some patterns have reached.
#[derive(Clone, Debug)]
pub struct Stop {
    /// Where in the original text; it is empty.
    pub at: Source,
    /// How many bytes before it were the patterns' own words or listed values.
    pub understood: u32,
    /// What the slots before it read.
    pub said: Vec<Said>,
    pub expected: Expectations,
}

/// Each with the patterns that want it, in order.
pub type Expectations = Arc<[(Expected, Vec<PatternId>)]>;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Expected {
    Word(Name),
    Slot(SlotUse),
    End,
}

/// What each state of one automaton expects, worked out on first use.
#[derive(Debug, Default)]
pub(super) struct Prospects {
    by_state: FxHashMap<StateId, Expectations>,
    patterns_after: FxHashMap<OpId, Vec<PatternId>>,
}

impl Prospects {
    pub fn of(&mut self, program: &Program, automaton: &mut Automaton, place: Place) -> Expectations {
        if let Some(known) = self.by_state.get(&place.state) {
            return known.clone();
        }
        let opens_word =
            |item: &Item| item.taken == 0 || item.rest(program).is_some_and(|rest| rest.starts_with(is_unspaced));
        let mut expected = IndexMap::<Expected, Vec<PatternId>>::new();
        for item in automaton.items(place).to_vec().into_iter().filter(opens_word) {
            let outermost = automaton.closure().outermost(item);
            let patterns = self.patterns_after.entry(outermost).or_insert_with(|| program.patterns_after(outermost));
            let mut add = |next| expected.entry(next).or_default().extend(&*patterns);
            match program.ops[item.op as usize] {
                Op::Word { .. } => words(program, automaton.closure(), item, |word| add(Expected::Word(word.into()))),
                Op::Slot { slot, .. } => add(Expected::Slot(program.slots[slot as usize].used)),
                Op::Accept(_) => add(Expected::End),
                _ => {}
            }
        }
        for patterns in expected.values_mut() {
            patterns.sort_unstable();
            patterns.dedup();
        }
        self.by_state.entry(place.state).or_insert(expected.into_iter().collect()).clone()
    }
}

/// Gives the whole words that begin with an item's piece, those of few pieces first.
fn words(program: &Program, closure: &mut Closure, first: Item, mut each: impl FnMut(&str)) {
    let mut pending = VecDeque::from([(first, String::new())]);
    for _ in 0..MOST_PIECES {
        let Some((item, mut text)) = pending.pop_front() else { return };
        let Op::Word { next, .. } = program.ops[item.op as usize] else { continue };
        text.extend(item.rest(program));
        if text.ends_with(is_unspaced) {
            each(&text);
            continue;
        }
        closure.add(program, next, item.stack, Spacing::Joined);
        let (pieces, others): (Vec<Item>, Vec<Item>) =
            closure.finish().iter().partition(|item| item.rest(program).is_some());
        if !others.is_empty() {
            // The hyphen of `{n}[-]hour` is a space, written otherwise.
            each(text.strip_prefix('-').filter(|word| !word.is_empty()).unwrap_or(&text));
        }
        pending.extend(pieces.into_iter().map(|piece| (piece, text.clone())));
    }
}
