//! Choosing between close readings or tied entities.

use minijinja::context;
use rustc_hash::FxHashSet;

use super::command::{Command, Need, each_leaf};
use super::hearing::Heard;
use super::talk::Talk;
use crate::Name;
use crate::catalog::same_name;
use crate::engine::wording::leaves;
use crate::frame::{Entity, Slot, Tie, Value};
use crate::text::{Sentence, Word, Words};
use crate::values::{BuiltIn, Cue, Stock};

/// One option, and the command that choosing it gives.
pub(super) struct Choice {
    pub label: String,
    /// What else an answer may name it by.
    pub traits: Vec<String>,
    pub command: Command,
}

impl Talk<'_> {
    pub fn choices(&self, command: &Command, need: Need) -> Vec<Choice> {
        match need {
            Need::Reading => self.readings(command),
            Need::Entity(leaf) => self.entities(command, leaf),
            Need::Half(index) => self.halves(command, index),
            Need::Slot(_) | Need::Confirmation => Vec::new(),
        }
    }

    fn readings(&self, command: &Command) -> Vec<Choice> {
        let readings: Vec<_> =
            std::iter::once(Command { rivals: Vec::new(), ..command.clone() }).chain(command.rivals.clone()).collect();
        let is_shared = |slot: &Slot| {
            readings.iter().all(|other| {
                leaves(&other.frame.slots).iter().any(|its| its.name == slot.name && its.value == slot.value)
            })
        };
        let choice = |reading: &Command| {
            let own: Vec<_> = leaves(&reading.frame.slots).into_iter().filter(|slot| !is_shared(slot)).collect();
            let label = match own[..] {
                [Slot { name, value, entity: Some(_), .. }] => {
                    self.voice.stock(Stock::Kind, context! { kind => in_words(name), name => value.to_string() })
                }
                _ => self.describe(reading),
            };
            let mut traits: Vec<_> =
                reading.frame.intent.iter().chain(&reading.frame.domain).map(|name| in_words(name)).collect();
            for slot in own {
                traits.push(in_words(&slot.name));
                traits.extend(
                    slot.entity
                        .iter()
                        .flat_map(|entity| entity.ties.iter().map(|tie| &tie.entity).chain([&**entity]))
                        .flat_map(attributes),
                );
            }
            Choice { label, traits, command: Command { is_doubtful: false, ..reading.clone() } }
        };
        readings.iter().map(choice).collect()
    }

    fn entities(&self, command: &Command, leaf: usize) -> Vec<Choice> {
        let slot = leaves(&command.frame.slots)[leaf];
        let Some(first) = &slot.entity else { return Vec::new() };
        let first_tie =
            Tie { name: slot.value.to_string().into(), entity: Entity { ties: Vec::new(), ..(**first).clone() } };
        let ties: Vec<_> = std::iter::once(first_tie).chain(first.ties.clone()).collect();
        let count = |values: Vec<Option<String>>| values.into_iter().flatten().collect::<FxHashSet<_>>().len();
        let has_one_name = ties.iter().all(|tie| tie.name == ties[0].name);
        let columns = self
            .engine
            .catalog(&first.catalog)
            .map_or_else(|| first.attributes.keys().cloned().collect(), |catalog| catalog.columns().to_vec());
        let spread = |column: &Name| {
            count(ties.iter().map(|tie| tie.entity.attributes.get(column).map(Value::to_string)).collect())
        };
        let column = columns.iter().rev().max_by_key(|column| spread(column)).filter(|column| spread(column) > 1);
        let choice = |(index, tie): (usize, &Tie)| {
            let value =
                column.and_then(|column| tie.entity.attributes.get(column)).map(|value| self.voice.value(value));
            let joint = column.and_then(|column| self.engine.locale().phrasebook().columns.get(column.as_str()));
            let label = match (value, joint) {
                (Some(value), Some(joint)) if has_one_name && index > 0 => format!("{joint} {value}"),
                (Some(value), Some(joint)) => format!("{} {joint} {value}", tie.name),
                (Some(value), None) => format!("{} ({value})", tie.name),
                (None, _) if has_one_name => format!("{} ({})", tie.name, tie.entity.id),
                (None, _) => tie.name.to_string(),
            };
            let (mut command, mut at) = (command.clone(), 0);
            each_leaf(&mut command.frame.slots, &mut |slot| {
                if at == leaf {
                    slot.value = if index == 0 { slot.value.clone() } else { Value::Text(tie.name.clone()) };
                    slot.entity = Some(Box::new(Entity { ties: Vec::new(), ..tie.entity.clone() }));
                }
                at += 1;
            });
            let names = [tie.name.to_string(), in_words(&slot.name), in_words(&first.catalog)];
            Choice { label, traits: attributes(&tie.entity).chain(names).collect(), command }
        };
        ties.iter().enumerate().map(choice).collect()
    }

    /// The option that an answer picks: by its place, or by words that fit no other.
    pub fn pick(&self, mut choices: Vec<Choice>, heard: &Heard) -> Option<Choice> {
        let language = self.engine.locale().language();
        let sentence = heard.answer().sentence(language);
        let words = Words::new(&sentence);
        let meaningful: Vec<_> = words.iter().filter(|word| !self.is_small(&sentence, word)).collect();
        let only = |fits: &dyn Fn(&Choice) -> bool| {
            let mut fitting = choices.iter().enumerate().filter(|(_, choice)| !meaningful.is_empty() && fits(choice));
            fitting.next().filter(|_| fitting.next().is_none()).map(|(index, _)| index)
        };
        let has = |choice: &Choice, word: &Word| {
            let mut known = choice.traits.iter().chain([&choice.label]).map(|text| Sentence::new(text, language));
            known.any(|known| {
                Words::new(&known).iter().any(|other| resembles(sentence.slice(word.span), known.slice(other.span)))
            })
        };
        let number = |kind| self.number(kind, &sentence, &words);
        let place = |number: Option<f64>| (0..choices.len()).find(|&index| Some(index as f64 + 1.0) == number);
        let is_last = matches!(meaningful[..], [word] if self.engine.locale().phrasebook().phrases(Cue::Last).iter().any(|last| last == sentence.slice(word.span)));
        let index = place(number(BuiltIn::Ordinal))
            .or(choices.len().checked_sub(1).filter(|_| is_last))
            .or_else(|| only(&|choice| meaningful.iter().all(|word| has(choice, word))))
            .or_else(|| place(number(BuiltIn::Number)))
            .or_else(|| {
                number(BuiltIn::Number)
                    .and_then(|number| only(&|choice| choice.traits.contains(&Value::from(number).to_string())))
            })
            // The patterns know other words for a kind of thing: "movie" for a film.
            .or_else(|| {
                only(&|choice| {
                    let known = self.vocabulary(&choice.command);
                    meaningful.iter().all(|word| has(choice, word) || known.contains(&word.hash))
                })
            })?;
        Some(choices.swap_remove(index))
    }

    /// The number that is all that an answer says.
    fn number(&self, kind: BuiltIn, sentence: &Sentence, words: &[Word]) -> Option<f64> {
        let locale = self.engine.locale();
        let is_small = |word: &Word| self.is_small(sentence, word);
        let mut found = None;
        for (index, word) in words.iter().enumerate().filter(|(_, word)| !word.span.is_empty()) {
            // "That one" names no number, though "one" and "number one" do.
            let padding = locale.phrasebook().phrases(Cue::Padding);
            let may_count = !is_small(word)
                || index == 0
                || padding.iter().any(|small| small == sentence.slice(words[index - 1].span));
            locale.read(kind, sentence.text(), word.span.start as usize, &self.request.now, &mut |end, read| {
                if may_count && words.iter().filter(|word| word.span.end as usize > end).all(is_small) {
                    found = found.or(read.value.as_number());
                }
            });
            if !is_small(word) {
                break;
            }
        }
        found
    }

    /// A command in a few words, for a question about it.
    pub fn describe(&self, command: &Command) -> String {
        let slots = leaves(&command.frame.slots).into_iter().map(|slot| match (&slot.value, &slot.text) {
            (Value::Text(value), Some(_)) => format!(", {}", self.voice.spoken(value)),
            (value, _) => format!(", {} {}", in_words(&slot.name), self.voice.value(value)),
        });
        in_words(command.frame.intent.as_deref().unwrap_or_default()) + &slots.collect::<String>()
    }
}

fn attributes(entity: &Entity) -> impl Iterator<Item = String> {
    entity.attributes.values().flat_map(|value| value.clone().into_list()).map(|value| value.to_string())
}

fn resembles(said: &str, known: &str) -> bool {
    let may_slip = said.len() >= 5 && !said.contains(|letter: char| letter.is_ascii_digit());
    same_name(said, known) || may_slip && rapidfuzz::distance::osa::distance(said.chars(), known.chars()) <= 1
}

/// `set_timer` and `SetTimer` as "set timer".
fn in_words(name: &str) -> String {
    let (mut words, mut after_small) = (String::new(), false);
    for letter in name.chars() {
        words.extend((letter.is_uppercase() && after_small).then_some(' '));
        words.extend(if letter == '_' { ' ' } else { letter }.to_lowercase());
        after_small = letter.is_lowercase();
    }
    words
}
