//! Fills a slot that was asked for.

use std::collections::BTreeSet;

use super::amend::Change;
use super::command::Command;
use super::hearing::Heard;
use super::talk::Talk;
use crate::engine::clause::Clause;
use crate::engine::wording::{Wording, place};
use crate::frame::Slot;
use crate::schema::SlotId;
use crate::text::Words;

impl Talk<'_> {
    /// The command with the listed names and values that the answer gives, the one asked for among them.
    pub fn fill(&mut self, command: &Command, asked: SlotId, heard: &Heard) -> Option<Command> {
        let name = &self.engine.schema()[asked];
        // The dialog's own words may be a value too: "no" or "Right Now".
        let order = if heard.restarts() { [heard.answer(), &heard.whole] } else { [&heard.whole, heard.answer()] };
        for said in order {
            let changes =
                self.spot(command, said, Some(asked)).filter(|changes| changes.iter().any(|(slot, _)| *slot == asked));
            let amended = changes.and_then(|changes| self.amend(command, &changes, false));
            // A splice gives a sentence that follow-ups can build on, and can fill a slot that holds a frame.
            let keeps_all = |(clause, _): &(Clause, _)| {
                clause.parse.intent == command.frame.intent
                    && clause.has_slot(name)
                    && command.frame.slots.iter().all(|slot| clause.has_slot(&slot.name))
            };
            let agrees = |spliced: &Command| amended.as_ref().is_none_or(|amended| values(amended) == values(spliced));
            if let Some(filled) = self.splice(command, said, keeps_all).filter(agrees).or(amended) {
                let may_be_no_answer = heard.may_hesitate && said.len() < heard.whole.len();
                return Some(Command { is_doubtful: command.is_doubtful || may_be_no_answer, ..filled });
            }
        }
        None
    }

    /// A whole sentence that gives what was asked. It keeps the slots that it does not mention.
    pub fn merge(&self, command: &Command, asked: SlotId, answer: &Clause) -> Option<Command> {
        let schema = self.engine.schema();
        if answer.parse.intent != command.frame.intent || !answer.has_slot(&schema[asked]) {
            return None;
        }
        let change = |slot: &Slot| Some((schema.slot_named(&slot.name)?, answer.wording.part(place(slot)?)));
        let changes: Vec<Change> = answer.parse.slots.iter().filter_map(change).collect();
        let adds = command.frame.slots.iter().any(|slot| slot.text.is_some() && !answer.has_slot(&slot.name));
        let is_flat = answer.parse.slots.iter().all(|slot| slot.frame.is_none());
        let mut merged = (adds && is_flat)
            .then(|| self.amend(command, &changes, true))
            .flatten()
            .unwrap_or_else(|| Command::new(self.engine, answer.clone()));
        self.keep_entities(&mut merged, command);
        Some(merged)
    }

    /// The command with the whole answer in the slot: a misspelt name, or with `any_text` whatever a wildcard takes.
    pub fn fill_verbatim(&self, command: &Command, asked: SlotId, heard: &Heard, any_text: bool) -> Option<Command> {
        if heard.core.is_empty() || heard.is_no() || self.without_small_words(&heard.core).is_empty() {
            return None;
        }
        let fill = |words: Wording| self.amend(command, &[(asked, words)], any_text);
        match any_text {
            true => fill(heard.whole.clone()),
            false if heard.may_negate || heard.forbidden.is_some() => None,
            false => fill(heard.core.clone()).or_else(|| fill(self.without_small_words(&heard.core))),
        }
    }

    /// The command with the answer as its free text, or as a name that is not listed.
    pub fn fill_with_any_text(&mut self, command: &Command, asked: SlotId, heard: &Heard) -> Option<Command> {
        let filled = self.fill_verbatim(command, asked, heard, true)?;
        let is_dictated = filled.is_doubtful == command.is_doubtful;
        is_dictated.then(|| self.fill_by_continuing(command, asked, heard)).flatten().or(Some(filled))
    }

    /// The command's sentence with the answer as its end, if a pattern reads that: "to call mum" after "remind me".
    fn fill_by_continuing(&mut self, command: &Command, asked: SlotId, heard: &Heard) -> Option<Command> {
        let start = Wording::remembered(&command.frame.text);
        let whole = start.with(start.len()..start.len(), &heard.whole).0;
        let clause = self.engine.clause(whole, &self.request, self.scratch);
        let is_kept = |old: &Slot| clause.parse.slots.iter().any(|slot| slot.name == old.name && slot.text == old.text);
        let fits = clause.is_pattern()
            && clause.parse.intent == command.frame.intent
            && clause.has_slot(&self.engine.schema()[asked])
            && command.frame.slots.iter().all(is_kept);
        fits.then(|| Command { is_doubtful: command.is_doubtful, ..self.adopt((clause, 0..0), command) })
    }

    /// From the first word that means something to the last.
    pub fn without_small_words(&self, said: &Wording) -> Wording {
        let sentence = said.sentence(self.engine.locale().language());
        let words = Words::new(&sentence);
        let meaningful = words.iter().filter(|word| !self.is_small(&sentence, word)).map(|word| word.source);
        meaningful
            .reduce(|all, word| all.join(word))
            .map_or_else(Wording::default, |all| said.part(sentence.code_points(all)))
    }
}

fn values(command: &Command) -> BTreeSet<(&str, String)> {
    command.frame.slots.iter().map(|slot| (slot.name.as_str(), slot.value.to_string())).collect()
}
