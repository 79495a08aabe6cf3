//! A command on its way to being done, and what it still needs.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::Name;
use crate::engine::clause::{Clause, Footing};
use crate::engine::wording::{leaves, place};
use crate::engine::{Engine, LONGEST_SENTENCE};
use crate::frame::{Entity, Hypothesis, Parse, Slot, Sources};
use crate::grammar::Syntax;
use crate::resolve::Request;
use crate::schema::{Block, IntentId, IntentSlot};

/// A guess that is less sure than this is confirmed.
pub(super) const SURE: f32 = 0.7;
/// Readings are close if the winner's calibrated score is ahead by no more than this: odds of about three to one.
const CLOSE: f32 = 1.2;
const MOST_OPTIONS: usize = 5;
const MOST_SLOTS: usize = 256;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Command {
    pub frame: Parse,
    /// [`Parse::block`], which results leave out.
    pub block: Option<usize>,
    /// Other readings that are as good.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub rivals: Vec<Command>,
    pub is_doubtful: bool,
    /// Two values that were said, and that the catalog does not list together.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub clash: Option<[String; 2]>,
    pub is_confirmed: bool,
}

/// What must be asked before a command is done.
#[derive(Clone, Copy)]
pub(super) enum Need<'a> {
    Reading,
    /// Which entity is meant by the slot at this index of the frame's leaves.
    Entity(usize),
    Slot(&'a IntentSlot),
    /// Which half of the day is meant by the time in the slot at this index.
    Half(usize),
    Confirmation,
}

impl Command {
    pub fn new(engine: &Engine, clause: Clause) -> Self {
        let Clause { mut parse, footing, .. } = clause;
        let hypotheses = parse.hypotheses.take().unwrap_or_default();
        let is_doubtful = footing == Footing::Guess && parse.confidence < SURE;
        let mut command = Self { is_doubtful, ..Self::of(parse) };
        // Home Assistant's order of patterns is part of what its documents mean.
        let is_hassil = command.block(engine).and_then(|block| block.patterns.first());
        if is_hassil.is_none_or(|&pattern| engine.schema()[pattern].template.syntax != Syntax::Hassil) {
            command.add_rivals(hypotheses);
        }
        command
    }

    pub fn of(mut frame: Parse) -> Self {
        each_leaf(&mut frame.slots, &mut |slot| {
            let Some(entity) = &mut slot.entity else { return };
            // Values of a class that differ only in their context give the same frame.
            let id = entity.id.clone();
            entity.ties.retain(|tie| tie.entity.id != id);
            entity.ties.truncate(MOST_OPTIONS - 1);
        });
        Self { block: frame.block, frame, ..Self::default() }
    }

    fn add_rivals(&mut self, hypotheses: Vec<Hypothesis>) {
        let mut hypotheses = hypotheses.into_iter();
        let Some(winner) = hypotheses.next() else { return };
        let is_pattern = |reading: &Hypothesis| reading.sources.contains(Sources::SINGLE);
        for rival in hypotheses.filter(|rival| rival.refused.is_none() && winner.calibrated - rival.calibrated <= CLOSE)
        {
            // Guesses that differ only in their slots are better confirmed than compared.
            let is_comparable = if is_pattern(&winner) { is_pattern(&rival) } else { rival.intent != winner.intent };
            let rival = Self::of(Parse {
                text: rival.text.unwrap_or_else(|| self.frame.text.clone()),
                domain: Some(rival.domain),
                intent: Some(rival.intent),
                confidence: rival.confidence,
                sources: rival.sources,
                slots: rival.slots,
                block: rival.block,
                ..Parse::default()
            });
            let is_new =
                std::iter::once(&*self).chain(&self.rivals).all(|known| known.to_string() != rival.to_string());
            if is_comparable && is_new && self.rivals.len() + 1 < MOST_OPTIONS {
                self.rivals.push(rival);
            }
        }
    }

    pub fn intent(&self, engine: &Engine) -> Option<IntentId> {
        engine.schema().intent_named(self.frame.domain.as_deref(), self.frame.intent.as_ref()?)
    }

    pub fn block<'a>(&self, engine: &'a Engine) -> Option<&'a Block> {
        Some(&engine.schema()[*engine.intent_of(&self.frame)?.blocks.get(self.block?)?])
    }

    pub fn slot(&self, name: &str) -> Option<&Slot> {
        self.frame.slots.iter().find(|slot| slot.name == name)
    }

    /// Whether it has another command's intent, and a value for each of its slots.
    pub fn extends(&self, other: &Self) -> bool {
        self.frame.intent == other.frame.intent && other.frame.slots.iter().all(|slot| self.slot(&slot.name).is_some())
    }

    pub fn need<'a>(&self, engine: &'a Engine) -> Option<Need<'a>> {
        let intent = engine.intent_of(&self.frame)?;
        let is_tied = |slot: &&Slot| slot.entity.as_ref().is_some_and(|entity| !entity.ties.is_empty());
        let is_missing = |slot: &&IntentSlot| slot.ask.is_some() && self.slot(&engine.schema()[slot.slot]).is_none();
        let needs_confirming = (self.is_doubtful || intent.confirm) && !self.is_confirmed;
        (!self.rivals.is_empty())
            .then_some(Need::Reading)
            .or_else(|| leaves(&self.frame.slots).iter().position(is_tied).map(Need::Entity))
            .or_else(|| intent.slots.iter().find(is_missing).map(Need::Slot))
            .or_else(|| self.open_time().map(Need::Half))
            .or(needs_confirming.then_some(Need::Confirmation))
    }

    /// Whether it could have come from this project and request. A caller may send back anything.
    pub fn fits(&self, engine: &Engine, request: &Request) -> bool {
        let (frame, slots) = (&self.frame, leaves(&self.frame.slots));
        let is_enabled = |name: &Name| request.intents.as_ref().is_none_or(|enabled| enabled.contains(name));
        let length = frame.text.chars().count();
        let is_inside = |slot: &Slot| place(slot).is_none_or(|at| at.start <= at.end && at.end <= length);
        let is_allowed = |entity: &Entity| {
            request.only.get(&entity.catalog).is_none_or(|ids| ids.contains(&entity.id))
                || request.entities.iter().any(|added| *added.name() == entity.catalog)
        };
        let mut entities = slots.iter().filter_map(|slot| slot.entity.as_deref());
        engine.intent_of(frame).is_some_and(|intent| intent.top_level && is_enabled(&intent.name))
            && (frame.text.len() <= LONGEST_SENTENCE && slots.len() <= MOST_SLOTS && frame.then.is_empty())
            && frame.slots.iter().chain(slots.iter().copied()).all(is_inside)
            && entities.all(|entity| {
                is_allowed(entity)
                    && entity.ties.len() < MOST_OPTIONS
                    && entity.ties.iter().all(|tie| is_allowed(&tie.entity))
            })
            && self.rivals.len() < MOST_OPTIONS
            && self.rivals.iter().all(|rival| rival.rivals.is_empty() && rival.fits(engine, request))
    }

    pub fn result(&self) -> Parse {
        Parse { block: self.block, ..self.frame.clone() }
    }
}

impl fmt::Display for Command {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.frame.intent.as_deref().unwrap_or_default())?;
        leaves(&self.frame.slots).iter().try_for_each(|slot| write!(f, " {}={}", slot.name, slot.value))
    }
}

/// Visits the slots that [`leaves`] lists, in the same order.
pub(super) fn each_leaf(slots: &mut [Slot], visit: &mut impl FnMut(&mut Slot)) {
    for slot in slots {
        match &mut slot.frame {
            Some(frame) => each_leaf(&mut frame.slots, visit),
            None => visit(slot),
        }
    }
}
