//! Names that the catalog does not list together, as in "the TV in the bedroom" when it stands elsewhere.

use super::command::Command;
use super::talk::Talk;
use crate::engine::wording::{Wording, place};
use crate::frame::{Slot, Value};
use crate::resolve::{Agreement, Lattice, Resolver};
use crate::schema::{Filler, IntentId, Meaning, Reading, SlotId, TypeKind};
use crate::text::Words;

struct Clash {
    /// The name, and what was said of it.
    names: [String; 2],
    /// The slot that contradicts the name, and what the catalog has instead. `None` if the name need not be listed.
    repair: Option<(SlotId, Value)>,
}

impl Talk<'_> {
    /// Makes a command doubtful if its slots contradict each other, and offers what the catalog has.
    pub fn check_names(&self, command: &mut Command) {
        if command.is_confirmed || command.clash.is_some() || !command.rivals.is_empty() {
            return;
        }
        let found = command.intent(self.engine).and_then(|intent| self.clash(command, intent, &command.frame.slots));
        let Some(Clash { names, repair }) = found else { return };
        let repaired = repair
            .and_then(|(slot, value)| self.amend(command, &[(slot, Wording::remembered(&value.to_string()))], false));
        *command = Command { is_doubtful: true, clash: Some(names), ..repaired.unwrap_or_else(|| command.clone()) };
    }

    fn clash(&self, command: &Command, intent: IntentId, slots: &[Slot]) -> Option<Clash> {
        self.clash_among(&command.frame.text, intent, slots).or_else(|| {
            slots.iter().filter_map(|slot| slot.frame.as_ref()).find_map(|frame| {
                let intent = self.engine.schema().intent_named(command.frame.domain.as_deref(), &frame.intent)?;
                Some(Clash { repair: None, ..self.clash(command, intent, &frame.slots)? })
            })
        })
    }

    fn clash_among(&self, text: &str, intent: IntentId, slots: &[Slot]) -> Option<Clash> {
        let (schema, lexicon) = (self.engine.schema(), self.engine.lexicon(&self.request));
        let said = slots.iter().filter(|slot| slot.frame.is_none());
        let said: Vec<_> = said.filter_map(|slot| Some((slot, schema.slot_named(&slot.name)?, place(slot)?))).collect();
        // A name that is contradicted has no entity.
        if said.len() < 2 || said.iter().all(|(slot, ..)| slot.entity.is_some()) {
            return None;
        }
        let mut lattice = Lattice::default();
        lattice.read(text, lexicon.locale);
        let fillers = said.iter().map(|(_, slot, at)| {
            Filler::new(*slot, lattice.sentence.source_of_code_points(at.clone()), Meaning::Unread)
        });
        let (mut reading, words) = (Reading::new(intent, fillers.collect()), Words::new(&lattice.sentence));
        let resolution =
            Resolver { lexicon, lattice: &mut lattice, words: &words, near: !self.request.exact }.resolve(&mut reading);
        let index = resolution.slots.iter().position(|slot| slot.agreement == Agreement::Contradicts)?;
        let (Meaning::Named(named), (name, id, _)) = (&reading.fillers[index].meaning, &said[index]) else {
            return None;
        };
        let (declared, entity) =
            (schema[intent].slot(*id)?, lexicon.bearers(named.kind, named.shelf, named.name).next()?);
        let (other, slot, listed) = said.iter().filter(|(_, other, _)| other != id).find_map(|&(other, slot, _)| {
            let column = declared.narrowed_by.iter().find(|(by, _)| *by == slot).map_or(&other.name, |(_, its)| its);
            let listed = lexicon.attribute(named.shelf, entity, column)?.into_owned().into_list();
            listed.iter().all(|listed| listed.to_string() != other.value.to_string()).then_some(())?;
            Some((other, slot, listed.into_iter().next()?))
        })?;
        let is_open = declared.types.iter().any(|&kind| matches!(schema[kind].kind, TypeKind::Wildcard { .. }));
        Some(Clash {
            names: [name, other].map(|slot| slot.value.to_string()),
            repair: (!is_open && !schema[intent].blocks.is_empty()).then_some((slot, listed)),
        })
    }
}
