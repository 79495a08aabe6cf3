//! Which half of the day a clock time is in, where its own words do not say.

use std::ops::RangeInclusive;

use jiff::civil::Time;

use super::choice::Choice;
use super::command::Command;
use super::hearing::Heard;
use super::talk::Talk;
use crate::frame::{Slot, Value};
use crate::text::{Word, Words};
use crate::values::{Cue, clock, day};

/// People plan things at these hours in both halves of a day.
const LIKELY_IN_BOTH: RangeInclusive<i8> = 5..=11;

impl Command {
    /// The index of a time such as that of "tomorrow at 7". Without a date, the next such time is meant.
    pub fn open_time(&self) -> Option<usize> {
        let slots = &self.frame.slots;
        let is_open = |slot: &Slot| {
            !slot.alternatives.is_empty()
                && clock(&slot.value).is_some_and(|time| LIKELY_IN_BOTH.contains(&(time.hour() % 12)))
        };
        slots.iter().position(is_open).filter(|_| slots.iter().any(|slot| day(&slot.value).is_some()))
    }

    /// After "7 am", "make that 8" is 8 am.
    pub fn keep_half_of_day(&mut self, earlier: &Self) {
        for slot in self.frame.slots.iter_mut().filter(|slot| !slot.alternatives.is_empty()) {
            let old = earlier.slot(&slot.name).filter(|old| old.alternatives.is_empty());
            let Some(old) = old.and_then(|old| clock(&old.value)) else { continue };
            let times = readings(slot).filter_map(|value| Some((minutes_apart(clock(value)?, old), value.clone())));
            if let Some((_, nearest)) = times.min_by_key(|(minutes, _)| *minutes) {
                (slot.value, slot.alternatives) = (nearest, Vec::new());
            }
        }
    }
}

/// Whether the other words have put a slot's time into one half of the day, as "tomorrow evening" does.
pub(super) fn is_settled_anew(new: &Slot, old: &Slot) -> bool {
    let apart = clock(&new.value).zip(clock(&old.value)).map(|(new, old)| minutes_apart(new, old));
    new.alternatives.is_empty() && matches!(apart, Some(0 | 720))
}

impl Talk<'_> {
    /// The morning first.
    pub fn halves(&self, command: &Command, index: usize) -> Vec<Choice> {
        let mut values: Vec<_> = readings(&command.frame.slots[index]).collect();
        values.sort_by_key(|value| clock(value));
        let choice = |value: &Value| {
            let mut command = command.clone();
            let slot = &mut command.frame.slots[index];
            (slot.value, slot.alternatives) = (value.clone(), Vec::new());
            Choice { label: self.voice.spoken(&value.to_string()), traits: Vec::new(), command }
        };
        values.into_iter().map(choice).collect()
    }

    /// "No, in the morning", after "at 7" was taken for 7 pm.
    pub fn correct_half(&self, earlier: &Command, heard: &Heard) -> Option<Command> {
        let is_open = |slot: &Slot| !slot.alternatives.is_empty() && clock(&slot.value).is_some();
        self.named_half(earlier, earlier.frame.slots.iter().position(is_open)?, heard)
    }

    /// The half that "in the morning" or "7 pm" names.
    pub fn named_half(&self, command: &Command, index: usize, heard: &Heard) -> Option<Command> {
        let (locale, mut halves) = (self.engine.locale(), self.halves(command, index));
        let sentence = heard.answer().sentence(locale.language());
        let (named, is_pm) = match [Cue::Am, Cue::Pm].map(|cue| locale.phrasebook().find(cue, sentence.text())) {
            [am, pm] if pm.is_empty() && !am.is_empty() => (am, false),
            [am, pm] if am.is_empty() && !pm.is_empty() => (pm, true),
            _ => return None,
        };
        let known = self.words_of(command);
        let adds_nothing = |word: &Word| {
            named.iter().any(|span| span.contains(word.span))
                || self.is_small(&sentence, word)
                || known.contains(&word.hash)
        };
        halves.truncate(1 + usize::from(is_pm));
        Some(halves.pop().filter(|_| Words::new(&sentence).iter().all(adds_nothing))?.command)
    }
}

fn readings(slot: &Slot) -> impl Iterator<Item = &Value> {
    std::iter::once(&slot.value).chain(&slot.alternatives)
}

fn minutes_apart(a: Time, b: Time) -> i64 {
    let minutes = a.duration_since(b).as_mins().abs();
    minutes.min(24 * 60 - minutes)
}
