//! Sentences that lean on an earlier command: "and in the kitchen", "turn it off", "no, make that medium".

use std::borrow::Cow;

use super::command::{Command, each_leaf};
use super::hearing::Heard;
use super::talk::Talk;
use crate::engine::ellipsis::{Earlier, Splice};
use crate::engine::wording::{Wording, leaves};
use crate::frame::{Slot, Value};
use crate::resolve::allows;
use crate::schema::{IntentSlot, TypeKind};
use crate::text::{Words, fold};
use crate::values::{Cue, clock, day};

impl Talk<'_> {
    /// The earlier command, changed by a fragment.
    pub fn vary(&mut self, earlier: &Command, heard: &Heard) -> Option<Command> {
        // "No medium" may correct a size, but "no lights in the hall" asks for none.
        if heard.forbidden.is_some() || heard.may_negate && !self.is_only_values(earlier, &heard.core) {
            return None;
        }
        if let Some(command) = self.correct_half(earlier, heard) {
            return Some(command);
        }
        // After "10 minutes", "no, 30 seconds" is not 30 seconds more.
        let replaces = |(clause, _): &Splice| numbers(&clause.parse.slots) <= numbers(&earlier.frame.slots);
        let spliced = heard.corrects().then(|| self.splice(earlier, &heard.core, replaces)).flatten();
        let spliced = spliced.or_else(|| self.splice(earlier, &heard.core, |_| true));
        let amended = self.spot(earlier, &heard.core, None).and_then(|changes| self.amend(earlier, &changes, false));
        // A correction keeps the slots that it does not mention, where the grammar allows that.
        let prefers_amended = amended.as_ref().zip(spliced.as_ref()).is_some_and(|(amended, spliced)| {
            spliced.frame.intent != earlier.frame.intent
                || heard.corrects() && !spliced.extends(earlier) && amended.extends(spliced)
        });
        let varied = if prefers_amended { amended } else { spliced.or(amended) };
        let mut varied = varied.or_else(|| self.replace_name(earlier, &heard.core))?;
        // "And the oven is on" asks for nothing, but such a word may be in a name or in the earlier command.
        let names = leaves(&varied.frame.slots).into_iter().filter(|slot| slot.entity.is_some());
        let known = names.filter_map(|slot| slot.text.as_deref()).chain([earlier.frame.text.as_str()]);
        let known: String = known.map(|text| format!(" {} ", fold(text, self.engine.locale().language()))).collect();
        if heard.remarks().iter().any(|remark| !known.contains(&format!(" {remark} "))) {
            return None;
        }
        varied.is_doubtful |= heard.may_hesitate;
        // "No ten minutes" is surely a correction, but "no jazz" is as likely the opposite.
        varied.is_doubtful |= heard.may_negate && !changes_only_amounts(&varied, earlier);
        self.notes.push(format!("read as \"{}\", after \"{}\"", varied.frame.text, earlier.frame.text));
        Some(varied)
    }

    /// Whether the words are values of the command's slots, and small words.
    fn is_only_values(&self, command: &Command, said: &Wording) -> bool {
        let count = |words: &Wording| {
            let sentence = words.sentence(self.engine.locale().language());
            Words::new(&sentence).iter().filter(|word| !self.is_small(&sentence, word)).count()
        };
        let changes = self.spot(command, said, None);
        changes.is_some_and(|changes| changes.iter().map(|(_, words)| count(words)).sum::<usize>() == count(said))
    }

    /// The earlier command with words put where a pattern has room for them.
    pub fn splice(&mut self, earlier: &Command, words: &Wording, accepts: impl Fn(&Splice) -> bool) -> Option<Command> {
        let wording = Wording::remembered(&earlier.frame.text);
        let splice = self.splicer.substitute(
            Earlier { wording: &wording, parse: &earlier.frame },
            words,
            accepts,
            self.scratch,
        )?;
        Some(self.adopt(splice, earlier))
    }

    /// The earlier command with one of its names replaced by a misspelt one.
    fn replace_name(&self, earlier: &Command, words: &Wording) -> Option<Command> {
        let name = self.without_small_words(words);
        let mut named = earlier.frame.slots.iter().filter(|slot| slot.entity.is_some());
        named.find_map(|slot| {
            self.amend(earlier, &[(self.engine.schema().slot_named(&slot.name)?, name.clone())], false)
        })
    }

    /// The earlier command with other words in its wildcard: "and eggs". Any words would fit, so it is doubtful.
    pub fn replace_text(&self, earlier: &Command, words: &Wording) -> Option<Command> {
        let (schema, intent) = (self.engine.schema(), self.engine.intent_of(&earlier.frame)?);
        let is_open = |slot: &&IntentSlot| {
            slot.types.iter().any(|&kind| matches!(schema[kind].kind, TypeKind::Wildcard { .. }))
                && earlier.slot(&schema[slot.slot]).is_some_and(|slot| slot.entity.is_none() && slot.text.is_some())
        };
        let slot = intent.slots.iter().find(is_open).filter(|_| !self.without_small_words(words).is_empty())?;
        Some(Command { is_doubtful: true, ..self.amend(earlier, &[(slot.slot, words.clone())], true)? })
    }

    /// What a sentence with a pronoun means: "it" is the latest thing that fits, and "them" every one.
    pub fn refer(&mut self, earlier: &[Command], sentence: &Wording) -> Option<Vec<Command>> {
        let mut refer = |earlier: &Command, cue| {
            let wording = Wording::remembered(&earlier.frame.text);
            let splice = self.splicer.refer(
                Earlier { wording: &wording, parse: &earlier.frame },
                sentence,
                cue,
                self.scratch,
            )?;
            let note = format!(
                "the pronoun is \"{}\", from \"{}\"",
                splice.0.wording.part(splice.1.clone()).text(),
                earlier.frame.text
            );
            Some((self.adopt(splice, earlier), note))
        };
        let all: Option<Vec<_>> = earlier.iter().map(|earlier| refer(earlier, Cue::Them)).collect();
        let found =
            all.or_else(|| earlier.iter().rev().find_map(|earlier| refer(earlier, Cue::It)).map(|one| vec![one]));
        let (commands, notes): (Vec<_>, Vec<_>) = found.filter(|found| !found.is_empty())?.into_iter().unzip();
        self.notes.extend(notes);
        Some(commands)
    }

    /// A splice as a command. It is no surer than the command that it borrows from.
    pub fn adopt(&self, (clause, _): Splice, earlier: &Command) -> Command {
        let mut command = Command::of(clause.parse);
        command.frame.confidence = earlier.frame.confidence;
        self.keep_entities(&mut command, earlier);
        command
    }

    /// A name or a time that was settled stays settled, unless a new slot narrows it otherwise.
    pub fn keep_entities(&self, command: &mut Command, earlier: &Command) {
        command.keep_half_of_day(earlier);
        let (schema, old_slots) = (self.engine.schema(), leaves(&earlier.frame.slots));
        let is_new = |slot: &&Slot| {
            slot.text.is_some() && !old_slots.iter().any(|old| old.name == slot.name && old.text == slot.text)
        };
        let news: Vec<_> =
            leaves(&command.frame.slots).into_iter().filter(is_new).map(|slot| slot.name.clone()).collect();
        let (block, intent) = (command.block(self.engine), self.engine.intent_of(&command.frame));
        each_leaf(&mut command.frame.slots, &mut |slot| {
            let Some(entity) = &slot.entity else { return };
            let same = old_slots
                .iter()
                .filter(|old| old.text == slot.text)
                .find_map(|old| Some((&old.value, old.entity.as_ref()?)));
            let Some((value, old)) = same.filter(|(_, old)| old.catalog == entity.catalog && old.ties.is_empty())
            else {
                return;
            };
            let declared = intent.zip(schema.slot_named(&slot.name)).and_then(|(intent, id)| intent.slot(id));
            let narrows = |name| {
                old.attributes.contains_key(name)
                    || declared.is_some_and(|slot| slot.narrowed_by.iter().any(|(other, _)| schema[*other] == *name))
            };
            let attribute = |key: &str| old.attributes.get(key).map(Cow::<Value>::Borrowed);
            let is_tied = entity.ties.iter().any(|tie| tie.entity.id == old.id) || entity.id == old.id;
            if is_tied || !news.iter().any(narrows) && block.is_none_or(|block| allows(block, attribute, true)) {
                (slot.value, slot.entity) = (value.clone(), Some(old.clone()));
            }
        });
    }
}

/// Whether something is changed, and nothing but numbers, durations, dates and times that the command had.
fn changes_only_amounts(varied: &Command, earlier: &Command) -> bool {
    let is_new = |slot: &&Slot| earlier.slot(&slot.name).is_none_or(|old| old.value != slot.value);
    let is_amount = |Slot { value, name, .. }: &Slot| {
        let is_duration = value.to_string().parse::<jiff::Span>().is_ok();
        earlier.slot(name).is_some()
            && (value.as_number().is_some() || is_duration || clock(value).is_some() || day(value).is_some())
    };
    let mut news = varied.frame.slots.iter().filter(is_new).peekable();
    news.peek().is_some() && news.all(is_amount)
}

fn numbers(slots: &[Slot]) -> usize {
    slots.iter().filter(|slot| slot.value.as_number().is_some()).count()
}
