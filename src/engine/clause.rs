//! One command of a sentence, and how surely it was understood.

use std::ops::Range;

use super::wording::Wording;
use super::{Engine, Scratch};
use crate::frame::Parse;
use crate::resolve::{Agreement, Outcome, Request};
use crate::schema::{Intent, Type, TypeKind};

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

    /// `parse` is the latest that was made with the scratch.
    pub(super) fn clause_of(&self, wording: Wording, parse: Parse, scratch: &Scratch) -> Clause {
        let Some(winner) = scratch.candidates.first().filter(|_| parse.intent.is_some()) else {
            return Clause { wording, parse, ..Clause::default() };
        };
        let evidence = &winner.resolution.slots;
        let clashes = evidence.iter().any(|slot| slot.agreement == Agreement::Contradicts);
        let footing = match winner.pattern {
            None => Footing::Guess,
            _ if clashes || winner.similarity() < 1.0 => Footing::Loose,
            _ => Footing::Firm,
        };
        let (schema, sentence) = (self.schema(), &scratch.texts[winner.transcript].lattice.sentence);
        let (mut evidence, mut free) = (evidence.iter(), Vec::new());
        winner.reading.for_each_leaf(&mut |filler| {
            if evidence.next().is_some_and(|slot| !matches!(slot.outcome, Outcome::Listed | Outcome::Value)) {
                let kinds = schema[winner.reading.intent].slot(filler.slot).map_or(&[][..], |slot| &slot.types);
                let is_text = |kind: &Type| kind.name == "text" && matches!(kind.kind, TypeKind::Wildcard { .. });
                let is_dictated = kinds.iter().any(|&kind| is_text(&schema[kind]));
                free.push(Free { place: sentence.code_points(filler.source), is_dictated });
            }
        });
        Clause { wording, parse, footing, free, borrows: false }
    }
}
