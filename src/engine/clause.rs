//! One command of a sentence, and how surely it was understood.

use std::ops::Range;

use super::wording::Wording;
use super::{Engine, Scratch};
use crate::frame::Parse;
use crate::resolve::{Agreement, Request};
use crate::schema::{Filler, Intent, IntentSlot, Type, TypeKind};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Footing {
    /// A whole pattern, with every name as listed.
    Firm,
    /// A whole pattern, with names that were corrected or do not go together.
    Loose,
    Guess,
    #[default]
    None,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Clause {
    /// The words that were parsed, with any that it borrowed from another command.
    pub wording: Wording,
    pub parse: Parse,
    pub footing: Footing,
    /// The slots that took their words without knowing them.
    pub free: Vec<Free>,
    /// Whether it borrowed words.
    pub borrows: bool,
}

#[derive(Clone, Debug)]
pub(crate) struct Free {
    pub place: Range<usize>,
    /// The slot is a `{text}`, and not a name.
    pub is_dictated: bool,
}

impl Clause {
    pub fn is_pattern(&self) -> bool {
        self.footing <= Footing::Loose
    }

    pub fn is_understood(&self) -> bool {
        self.footing != Footing::None
    }

    /// Whether the grammar knows every word of it.
    pub fn is_closed(&self) -> bool {
        self.footing == Footing::Firm && self.free.is_empty()
    }

    pub fn has_slot(&self, name: &str) -> bool {
        self.parse.slots.iter().any(|slot| slot.name == name)
    }
}

impl Engine {
    pub(crate) fn intent_of(&self, parse: &Parse) -> Option<&Intent> {
        Some(&self.schema()[self.schema().intent_named(parse.domain.as_deref(), parse.intent.as_ref()?)?])
    }

    pub(crate) fn clause(&self, wording: Wording, request: &Request, scratch: &mut Scratch) -> Clause {
        let parse = self.parse_command(&wording.text(), request, scratch);
        self.clause_of(wording, parse, scratch)
    }

    /// Gives a clause that the machine found alone its confidence and its explanation.
    pub(super) fn ranked(&self, found: Clause, request: &Request, scratch: &mut Scratch) -> Clause {
        if request.exact {
            return found;
        }
        let ranked = self.clause(found.wording.clone(), request, scratch);
        if ranked.is_pattern() { Clause { borrows: found.borrows, ..ranked } } else { found }
    }

    /// An order of several items is one command, where its intent can hold them all.
    pub(super) fn are_items_of_one(&self, clauses: &[Clause]) -> bool {
        let holds_all =
            |slot: &IntentSlot| slot.many && clauses.iter().all(|clause| clause.has_slot(&self.schema()[slot.slot]));
        clauses.iter().all(|clause| clause.parse.intent == clauses[0].parse.intent)
            && self.intent_of(&clauses[0].parse).is_some_and(|intent| intent.slots.iter().any(holds_all))
    }

    /// `parse` is the latest that was made with the scratch.
    pub(super) fn clause_of(&self, wording: Wording, parse: Parse, scratch: &Scratch) -> Clause {
        let Some(winner) = scratch.candidates.first().filter(|_| parse.intent.is_some()) else {
            return Clause { wording, parse, ..Clause::default() };
        };
        let evidence = &winner.resolution.slots;
        let clashes = evidence.iter().any(|slot| slot.agreement == Agreement::Contradicts);
        let footing = match winner.pattern {
            None => Footing::Guess,
            _ if winner.is_reworded => Footing::Guess,
            _ if clashes || winner.similarity() < 1.0 => Footing::Loose,
            _ => Footing::Firm,
        };
        let (schema, text) = (self.schema(), &scratch.texts[winner.transcript]);
        let free = |(filler, _): (&Filler, _)| {
            let kinds = schema[winner.reading.intent].slot(filler.slot).map_or(&[][..], |slot| &slot.types);
            let is_text = |kind: &Type| kind.name == "text" && matches!(kind.kind, TypeKind::Wildcard { .. });
            Free { place: text.place(filler.source), is_dictated: kinds.iter().any(|&kind| is_text(&schema[kind])) }
        };
        let free = winner.leaves().filter(|(_, evidence)| !evidence.is_known()).map(free).collect();
        Clause { wording, parse, footing, free, borrows: false }
    }
}
