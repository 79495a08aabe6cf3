//! What a tag covers becomes a class or a range, since only types fill slots here.

use super::patterns::{MAX_RULE_DEPTH, Writer, Written, choice, range};
use super::spell::{MAX_SAYINGS, Speller, TOO_MANY};
use super::syntax::{Item, Kind, Output};
use crate::Name;
use crate::grammar::ClassKind;
use crate::import::utterance::{safe_name, slot_reference};
use crate::import::values::ValueList;

impl<'a> Writer<'_, 'a, '_> {
    /// A class that takes any text, in place of a slot whose values a program makes.
    fn missing_slot(&mut self, name: &str) -> Name {
        let kind = safe_name(name);
        let help = format!("put its values in catalogs/{kind}.tsv");
        self.warn(format!("there is no file for `${name}`, so it takes any text"), &help);
        if self
            .draft
            .definitions
            .classes
            .get(&kind)
            .is_some_and(|class| matches!(class.kind, ClassKind::Wildcard { .. }))
        {
            return kind;
        }
        self.draft.add_class(name, ClassKind::Wildcard { catalogs: Vec::new() })
    }

    pub fn tagged(&mut self, item: &Item<'a>, section: &'a str, slot: &str, output: &Output) -> Written {
        let mut branches = Vec::new();
        self.branches(std::slice::from_ref(item), section, 0, &mut branches)?;
        let (mut references, mut list, mut is_optional) = (Vec::new(), ValueList::default(), false);
        let mut speller = Speller::new(self.profile);
        let keeps_numbers = |output: &Output| {
            output.substitution.is_none() && output.converters.iter().all(|&name| matches!(name, "int" | "float"))
        };
        for (branch, section) in &branches {
            match &branch[..] {
                [Item { kind: Kind::Range(from, to, step), output: own, .. }]
                    if own.substitution.or(output.substitution).is_none() =>
                {
                    if !keeps_numbers(own) || !keeps_numbers(output) {
                        self.warn(
                            format!("the converter of `{slot}` is left out"),
                            "a `Range` may have a `multiplier`",
                        );
                    }
                    references.push(slot_reference(&range(*from, *to, *step), slot, false));
                }
                [Item { kind: Kind::Slot(name), .. }] if !self.profile.slots.contains_key(name) => {
                    references.push(slot_reference(&self.missing_slot(name), slot, false));
                }
                _ => {
                    let mut sayings = speller.sequence(branch, section, 0)?;
                    speller.apply(output, &mut sayings);
                    for saying in sayings {
                        if saying.words.is_empty() && saying.value.as_text() != Some("") {
                            speller.losses.push(format!("`{slot}` gets no value where no words say it"));
                        }
                        is_optional |= saying.words.is_empty();
                        list.add(&saying.words, saying.value);
                    }
                }
            }
        }
        for loss in speller.losses {
            self.warn(
                loss,
                "give the sentence a variant of its own, with `fixed` slots, or convert the value yourself",
            );
        }
        if !list.is_empty() {
            let name = match &branches[..] {
                [(only, _)] if let [Item { kind: Kind::Slot(file), .. }] = &only[..] => file,
                _ => slot,
            };
            references.push(slot_reference(&self.list(name, list), slot, false));
        }
        Ok(if is_optional && !references.is_empty() {
            format!("[{}]", references.join("|"))
        } else {
            choice(references)
        })
    }

    /// The alternatives of a sequence, through its brackets and rules, so that a range among them stays a range.
    fn branches(
        &self,
        sequence: &[Item<'a>],
        section: &'a str,
        depth: usize,
        found: &mut Vec<(Vec<Item<'a>>, &'a str)>,
    ) -> Result<(), String> {
        let (body, section) = match sequence {
            _ if depth > MAX_RULE_DEPTH => return Err("a rule uses itself".into()),
            _ if found.len() > MAX_SAYINGS => return Err(TOO_MANY.into()),
            [Item { kind: Kind::Group(body) | Kind::Optional(body), output, tag: None }]
                if *output == Output::default() =>
            {
                found.extend(matches!(sequence[0].kind, Kind::Optional(_)).then_some((Vec::new(), section)));
                (body, section)
            }
            [Item { kind: Kind::Rule(name), output, tag: None }] if *output == Output::default() => {
                self.profile.rule(section, name).map(|(_, rule)| (&rule.body, rule.section))?
            }
            _ => {
                found.push((sequence.to_vec(), section));
                return Ok(());
            }
        };
        body.iter().try_for_each(|sequence| self.branches(sequence, section, depth + 1, found))
    }

    /// Equal lists are written once. Unequal ones of one name are told apart by their section.
    fn list(&mut self, wanted: &str, list: ValueList) -> Name {
        if let Some((_, _, name)) = self.lists.iter().find(|(_, earlier, _)| *earlier == list) {
            return name.clone();
        }
        let name = match self.open.last().filter(|_| self.lists.iter().any(|(earlier, ..)| earlier == wanted)) {
            Some(line) => self.draft.add_list(&format!("{}_{wanted}", line.section), &list),
            None => self.draft.add_list(wanted, &list),
        };
        self.lists.push((wanted.into(), list, name.clone()));
        name
    }
}
