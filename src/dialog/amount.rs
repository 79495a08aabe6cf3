//! "By 6 degrees" is not "to 6 degrees", though only a small word tells them apart.

use super::command::Command;
use super::talk::Talk;
use crate::engine::wording::place;
use crate::text::{Sentence, Span, Word, hash_word};
use crate::values::{BuiltIn, Cue};

impl Talk<'_> {
    /// Whether a guess has a "by" before a number, and its patterns have none.
    pub fn overlooks_by(&self, command: &Command) -> bool {
        let locale = self.engine.locale();
        let numbers = command.frame.slots.iter().filter(|slot| slot.value.as_number().is_some());
        command.block(self.engine).is_some()
            && numbers.filter_map(place).any(|at| {
                let before: String = command.frame.text.chars().take(at.start).collect();
                let before = Sentence::new(&before, locale.language());
                let by =
                    locale.phrasebook().at_edge(&[Cue::By], before.text(), Span::new(0, before.text().len()), true);
                by.is_some_and(|(_, by)| !self.vocabulary(command).contains(&hash_word(before.slice(by))))
            })
    }

    /// Whether a value is an amount, and the word before it has a meaning elsewhere in the command's domain.
    /// In an answer only a bare number counts, since "in 6 minutes" may say how long.
    pub fn may_turn_amount(
        &self,
        command: &Command,
        sentence: &Sentence,
        word: &Word,
        value: Span,
        is_answer: bool,
    ) -> bool {
        let (schema, locale, mut is_amount) = (self.engine.schema(), self.engine.locale(), false);
        locale.read(BuiltIn::Number, sentence.slice(value), 0, &self.request.now, &mut |end, _| {
            is_amount |= !is_answer || end == value.len();
        });
        let domain = self.engine.intent_of(&command.frame).map(|intent| intent.domain);
        let users = schema.outline().word(word.hash).map(|id| &schema.outline().words()[id.0 as usize].intents);
        is_amount
            && users.is_some_and(|intents| intents.iter().any(|&intent| Some(schema[intent].domain) == domain))
            && !locale.words().is_article(sentence.slice(word.span))
    }
}
