//! Gives a command's slots new words, where no pattern says how they fit into its sentence.

use std::ops::Range;

use rustc_hash::FxHashSet;

use super::clock::is_settled_anew;
use super::command::Command;
use super::talk::Talk;
use crate::engine::wording::{Wording, place, place_of_span};
use crate::frame::{Parse, Slot};
use crate::resolve::{Agreement, Lattice, Outcome, Resolver};
use crate::schema::outline::{Outline, Phrase};
use crate::schema::{Filler, IntentSlot, Meaning, Reading, RuleId, SlotId};
use crate::text::{Sentence, Span, Word, Words, hash_word, overlap};
use crate::values::Cue;

const MOST_WORDS: usize = 32;

/// A slot and its new words.
pub(super) type Change = (SlotId, Wording);
/// A slot and the code points of its words.
type Placed = (SlotId, Range<usize>);

impl Talk<'_> {
    /// The values of the command's slots in some words, if the other words add nothing. `asked` is tried first.
    pub fn spot(&self, command: &Command, said: &Wording, asked: Option<SlotId>) -> Option<Vec<Change>> {
        let (schema, lexicon) = (self.engine.schema(), self.engine.lexicon(&self.request));
        let is_usable = |slot: &&IntentSlot| {
            slot.ask.is_some()
                || command.block(self.engine).is_none_or(|block| block.uses.iter().any(|used| used.slot == slot.slot))
        };
        let mut slots: Vec<_> = self.engine.intent_of(&command.frame)?.slots.iter().filter(is_usable).collect();
        // An answer fills what is empty, and a correction changes what is there.
        slots.sort_by_key(|slot| {
            (Some(slot.slot) != asked, command.slot(&schema[slot.slot]).is_some() == asked.is_some())
        });
        let mut lattice = Lattice::default();
        lattice.read(&said.text(), lexicon.locale);
        let words = Words::new(&lattice.sentence);
        let words = words.get(..).filter(|words| words.len() <= MOST_WORDS)?;
        let mut found = Vec::new();
        for (rank, slot) in slots.iter().enumerate() {
            for &kind in slot.types.iter().flat_map(|kind| schema.readers(kind)) {
                for start in words.iter().filter(|word| !word.span.is_empty()).map(|word| word.span.start) {
                    lexicon.read_at(kind, &mut lattice, start as usize, |end, _| {
                        found.push((Span { start, end: end as u32 }, rank))
                    });
                }
            }
        }
        let sentence = &lattice.sentence;
        found.retain(|(span, _)| sentence.is_boundary(span.end as usize));
        // "One" in "a large one" is no count.
        let is_padding =
            |span| words.iter().any(|word| word.span == span && span.start > 0 && self.is_small(sentence, word));
        found.retain(|&(span, rank)| Some(slots[rank].slot) == asked || !is_padding(span));
        found.sort_by_key(|&(span, rank)| (std::cmp::Reverse(span.len()), rank, span.start));
        let mut taken = Vec::<(Span, usize)>::new();
        for (span, rank) in found {
            if taken.iter().all(|&(other, its)| !other.overlaps(span) && (its != rank || slots[rank].many)) {
                taken.push((span, rank));
            }
        }
        let known = self.vocabulary(command);
        let is_explained = |word: &Word| {
            taken.iter().any(|(span, _)| span.contains(word.span))
                || self.is_small(sentence, word)
                || known.contains(&word.hash)
        };
        let turns_a_value = |pair: &[Word]| {
            let value = taken.iter().map(|&(span, _)| span).find(|span| span.start == pair[1].span.start);
            !taken.iter().any(|(span, _)| span.contains(pair[0].span))
                && !known.contains(&pair[0].hash)
                && value.is_some_and(|value| self.may_turn_amount(command, sentence, &pair[0], value, asked.is_some()))
        };
        let is_understood = !taken.is_empty() && words.iter().all(is_explained) && !words.windows(2).any(turns_a_value);
        taken.sort();
        is_understood.then(|| {
            taken.iter().map(|&(span, rank)| (slots[rank].slot, said.part(place_of_span(sentence, span)))).collect()
        })
    }

    /// Whether a word adds nothing to an answer.
    pub fn is_small(&self, sentence: &Sentence, word: &Word) -> bool {
        let (locale, text) = (self.engine.locale(), sentence.slice(word.span));
        let lists = [&locale.words().fillers, &locale.words().articles, locale.phrasebook().phrases(Cue::Padding)];
        !text.contains(char::is_alphanumeric) || lists.iter().any(|list| list.iter().any(|small| small == text))
    }

    /// The hashes of the words that the command was said with.
    pub fn words_of(&self, command: &Command) -> FxHashSet<u64> {
        let sentence = Sentence::new(&command.frame.text, self.engine.locale().language());
        Words::new(&sentence).iter().map(|word| word.hash).collect()
    }

    /// The hashes of the words in the patterns of the command's block, but for negations.
    pub fn vocabulary(&self, command: &Command) -> FxHashSet<u64> {
        let (outline, mut words, mut seen) =
            (self.engine.schema().outline(), FxHashSet::default(), FxHashSet::default());
        for &pattern in command.block(self.engine).into_iter().flat_map(|block| &block.patterns) {
            gather(outline, &outline.pattern(pattern).phrase, &mut seen, &mut words);
        }
        for negation in &self.engine.locale().words().negations {
            words.remove(&hash_word(negation));
        }
        words
    }

    /// The command with these slots, resolved together with its others. `None` if the grammar forbids the result.
    ///
    /// New words stand in place of the old ones, or else at the end. With `any_text`, a wildcard may take them.
    pub fn amend(&self, command: &Command, changes: &[Change], any_text: bool) -> Option<Command> {
        let (schema, lexicon) = (self.engine.schema(), self.engine.lexicon(&self.request));
        let (wording, kept, changed) = self.reword(command, changes);
        let mut lattice = Lattice::default();
        lattice.read(&wording.text(), lexicon.locale);
        // Names narrow each other, so they are all resolved again. Dates must keep the day that they were said on.
        let names = kept
            .iter()
            .filter(|slot| slot.frame.is_none())
            .filter_map(|slot| Some((schema.slot_named(&slot.name)?, place(slot)?)));
        let filler = |(slot, at)| Filler::new(slot, lattice.sentence.source_of_code_points(at), Meaning::Unread);
        let mut fillers: Vec<_> = names.chain(changed.iter().cloned()).map(filler).collect();
        fillers.sort_by_key(|filler| filler.source);
        let intent = command.intent(self.engine)?;
        let block = command.block.and_then(|block| schema[intent].blocks.get(block)).copied();
        let (mut reading, words) = (Reading { intent, fillers, block }, Words::new(&lattice.sentence));
        let resolution =
            Resolver { lexicon, lattice: &mut lattice, words: &words, near: !self.request.exact }.resolve(&mut reading);
        let mut news = resolution.slots.iter().filter(|slot| changed.iter().any(|(changed, _)| *changed == slot.slot));
        let is_unlisted = news.clone().any(|slot| slot.outcome == Outcome::NoMatch);
        let is_read = news.all(|slot| match slot.outcome {
            Outcome::Listed | Outcome::Value => true,
            Outcome::Free | Outcome::NoMatch => any_text,
            Outcome::Unreadable => false,
        });
        if !resolution.obeys()
            || !is_read
            || resolution.slots.iter().any(|slot| slot.agreement == Agreement::Contradicts)
        {
            return None;
        }
        let mut slots = lexicon.slots(&reading, &lattice.sentence);
        for old in kept {
            match slots
                .iter_mut()
                .find(|slot| slot.name == old.name && (old.start.is_none() || slot.start == old.start))
            {
                Some(slot) if keeps_its_value(&old, slot) => *slot = old,
                Some(_) => {}
                None => slots.push(old),
            }
        }
        slots.sort_by_key(|slot| (slot.start.is_none(), slot.start));
        let block = schema[intent].blocks.iter().position(|&block| Some(block) == reading.block);
        let mut amended = Command::of(Parse { text: wording.text(), slots, block, ..command.frame.clone() });
        amended.is_doubtful = command.is_doubtful || is_unlisted;
        self.keep_entities(&mut amended, command);
        Some(amended)
    }

    /// The new text, the slots that stay with their places in it, and the places of the changes.
    fn reword(&self, command: &Command, changes: &[Change]) -> (Wording, Vec<Slot>, Vec<Placed>) {
        let (mut wording, mut kept) = (Wording::remembered(&command.frame.text), command.frame.slots.clone());
        let mut changed = Vec::<Placed>::new();
        for (slot, words) in changes {
            let name = &self.engine.schema()[*slot];
            let old =
                kept.iter().filter(|old| old.name == *name).find_map(place).unwrap_or(wording.len()..wording.len());
            kept.retain(|other| other.name != *name && place(other).is_none_or(|at| !overlap(&at, &old)));
            let (before, (new, put)) = (wording.len(), wording.with(old.clone(), words));
            let shift = |at: usize| (at + new.len()).saturating_sub(before);
            shift_slots(&mut kept, old.end, &shift);
            changed
                .iter_mut()
                .filter(|(_, at)| at.start >= old.end)
                .for_each(|(_, at)| *at = shift(at.start)..shift(at.end));
            changed.push((*slot, put));
            wording = new;
        }
        (wording, kept, changed)
    }
}

fn keeps_its_value(old: &Slot, new: &Slot) -> bool {
    old.start.is_some() && old.entity.is_none() && new.entity.is_none() && !is_settled_anew(new, old)
}

fn shift_slots(slots: &mut [Slot], from: usize, shift: &impl Fn(usize) -> usize) {
    for slot in slots.iter_mut().filter(|slot| slot.start >= Some(from)) {
        (slot.start, slot.end) = (slot.start.map(shift), slot.end.map(shift));
        slot.frame.iter_mut().for_each(|frame| shift_slots(&mut frame.slots, from, shift));
    }
}

fn gather(outline: &Outline, phrase: &Phrase, seen: &mut FxHashSet<RuleId>, words: &mut FxHashSet<u64>) {
    match phrase {
        Phrase::Word(word) => words.extend([hash_word(&outline.words()[word.0 as usize].text)]),
        Phrase::All(items) | Phrase::Any(items) => items.iter().for_each(|item| gather(outline, item, seen, words)),
        Phrase::Repeat(item) => gather(outline, item, seen, words),
        Phrase::Rule(rule) if seen.insert(*rule) => gather(outline, outline.rule(*rule), seen, words),
        Phrase::Rule(_) | Phrase::Slot(_) => {}
    }
}
