//! What a sentence is when a question waits: its answer, a correction, a new command, or nothing.

use super::command::{Command, Need};
use super::hearing::Heard;
use super::talk::{Move, Talk, is_confident, is_sure};
use crate::engine::clause::Clause;
use crate::engine::commands::Commands;
use crate::engine::wording::place_of_span;
use crate::schema::{Intent, SlotId};
use crate::text::Words;
use crate::values::Cue;

impl Talk<'_> {
    pub fn answer(&mut self, command: &Command, need: Need, last: &[Command], heard: &Heard, said: Commands) -> Move {
        if heard.hesitates() {
            return Move::Wait;
        }
        // "Is the kitchen light on" names a room, but does not say which room is meant.
        let is_remark = is_sure(&said) && !heard.remarks().is_empty();
        if let Some(answered) = self.answer_directly(command, need, heard).filter(|_| !is_remark) {
            return Move::Answer(vec![answered]);
        }
        let asked = if let Need::Slot(slot) = need { Some(slot.slot) } else { None };
        if heard.cancels() || heard.is_no() && asked.is_none() || !is_sure(&said) && self.forbids(command, need, heard)
        {
            return Move::Cancel;
        }
        if heard.is_puzzled() {
            return Move::Miss;
        }
        let clause = if let Commands::One(clause) = &said { Some(&**clause) } else { None };
        if is_sure(&said) {
            let answered = asked.and_then(|asked| self.answer_with_command(command, asked, heard, clause));
            return answered.map_or_else(|| self.start(last, heard, said), |answered| Move::Answer(vec![answered]));
        }
        let guess = clause.filter(|clause| clause.is_understood() && clause.free.is_empty());
        let changed = self.change(command, heard).or_else(|| self.merge(command, asked?, guess?));
        if let Some(changed) = changed.or_else(|| self.fill_verbatim(command, asked?, heard, false)) {
            return Move::Answer(vec![changed]);
        }
        if let Some(commands) = self.refer(std::slice::from_ref(command), heard.answer()) {
            return Move::Answer(commands);
        }
        // Dictation takes any words. A name that is not listed is doubtful, and is the last resort.
        let verbatim = asked.and_then(|asked| self.fill_with_any_text(command, asked, heard));
        let is_taught =
            clause.and_then(|clause| self.engine.intent_of(&clause.parse)).is_some_and(Intent::is_well_taught);
        let is_dictated = !(is_taught && is_confident(&said))
            && verbatim.as_ref().is_some_and(|filled| filled.is_doubtful == command.is_doubtful);
        let made = match is_dictated {
            true => Move::Miss,
            false => self.answer_and_go_on(command, need, heard).unwrap_or_else(|| self.start(last, heard, said)),
        };
        // "The film" is a poor answer about a film, and no new command.
        let interrupts = |new: &Command| {
            !new.is_doubtful && (new.frame.intent != command.frame.intent || !new.frame.slots.is_empty())
        };
        match made {
            Move::Start { ref commands, .. } if commands.iter().all(interrupts) => made,
            Move::Answer(_) | Move::Partly(_) => made,
            _ => verbatim.map_or(Move::Miss, |filled| Move::Answer(vec![filled])),
        }
    }

    fn answer_directly(&mut self, command: &Command, need: Need, heard: &Heard) -> Option<Command> {
        match need {
            Need::Confirmation => heard.is_yes().then(|| Command { is_confirmed: true, ..command.clone() }),
            Need::Reading | Need::Entity(_) => Some(self.pick(self.choices(command, need), heard)?.command),
            Need::Half(index) => self
                .named_half(command, index, heard)
                .or_else(|| Some(self.pick(self.choices(command, need), heard)?.command)),
            Need::Slot(slot) => self.fill(command, slot.slot, heard),
        }
    }

    /// A whole command may give what was asked. "Turn off the oven" may also be what to be reminded of.
    fn answer_with_command(
        &self,
        command: &Command,
        asked: SlotId,
        heard: &Heard,
        said: Option<&Clause>,
    ) -> Option<Command> {
        if let Some(same) = said.filter(|said| said.parse.intent == command.frame.intent) {
            return self.merge(command, asked, same);
        }
        let dictated = self.fill_verbatim(command, asked, heard, true).filter(|filled| !filled.is_doubtful)?;
        Some(Command { is_doubtful: true, ..dictated })
    }

    /// Any "don't" refuses to confirm. With another question it must repeat the command, or it is about an option.
    fn forbids(&self, command: &Command, need: Need, heard: &Heard) -> bool {
        heard.forbidden.as_ref().is_some_and(|forbidden| {
            let (known, forbidden) = (self.words_of(command), self.without_small_words(forbidden));
            let words = Words::new(&forbidden.sentence(self.engine.locale().language()));
            matches!(need, Need::Confirmation)
                || !words.is_empty() && words.iter().all(|word| known.contains(&word.hash))
        })
    }

    /// Words that were not asked for may fill or change a slot. Only a correction may take one away.
    fn change(&mut self, command: &Command, heard: &Heard) -> Option<Command> {
        let noted = self.notes.len();
        let is_change = |varied: &Command| {
            (varied.to_string() != command.to_string() || varied.frame.slots != command.frame.slots && heard.corrects())
                && (heard.corrects() || varied.extends(command))
        };
        let changed = self.vary(command, heard).filter(is_change);
        self.notes.truncate(noted + usize::from(changed.is_some()));
        changed
    }

    /// "Yes, and turn off the light".
    fn answer_and_go_on(&mut self, command: &Command, need: Need, heard: &Heard) -> Option<Move> {
        let locale = self.engine.locale();
        let sentence = heard.whole.sentence(locale.language());
        let and = place_of_span(&sentence, *locale.phrasebook().find(Cue::And, sentence.text()).first()?);
        let (answer, rest) = (heard.whole.part(0..and.start), heard.whole.part(and.end..heard.whole.len()));
        let answered = self.answer_directly(command, need, &Heard::new(&answer.text(), locale))?;
        let said = self.commands(&rest);
        let follow_up = Heard::new(&heard.whole.part(and.start..heard.whole.len()).text(), locale);
        Some(match self.start(std::slice::from_ref(&answered), &follow_up, said) {
            Move::Start { commands, .. } => Move::Answer([vec![answered], commands].concat()),
            Move::Partly(part) => Move::Partly(part),
            _ => Move::Miss,
        })
    }
}
