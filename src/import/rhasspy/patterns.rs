//! Rhasspy's templates as patterns.

use indexmap::IndexMap;
use rustc_hash::FxHashMap;

use super::spell::Speller;
use super::syntax::{Item, Kind, Output, mentions, shared_tag};
use super::{Line, Profile};
use crate::Name;
use crate::frame::Value;
use crate::import::draft::Draft;
use crate::import::utterance::{escaped, safe_name, slot_reference, template};
use crate::import::values::ValueList;

pub(super) const MAX_RULE_DEPTH: usize = 16;

/// The text of a template, or why there is none.
pub(super) type Written = Result<String, String>;

pub(super) struct Writer<'p, 'a, 'd> {
    pub profile: &'p Profile<'a>,
    pub draft: &'p mut Draft<'d>,
    /// The reference to each rule and slot file that has been written, by its name here.
    references: IndexMap<Name, Written>,
    /// The slots that have been written, each with its section if that matters. Listing a long file's values is slow.
    slots: FxHashMap<(Item<'a>, Option<&'a str>), String>,
    do_slot_files_use_rules: bool,
    /// The name that each list wanted, the list, and the name that it got.
    pub lists: Vec<(Name, ValueList, Name)>,
    /// The lines being written, outermost first.
    pub open: Vec<&'p Line<'a>>,
}

pub(super) fn write(profile: &Profile, draft: &mut Draft) {
    let (references, slots, lists, open) = Default::default();
    let do_slot_files_use_rules = profile.slots.values().flatten().any(|line| mentions(&line.body, &is_rule));
    let mut writer = Writer { profile, draft, references, slots, do_slot_files_use_rules, lists, open };
    for line in &profile.sentences {
        for sequence in &line.body {
            writer.open = vec![line];
            if let Err(reason) = writer.sentence(sequence, line.section) {
                let message = format!("this sentence is left out: {reason}");
                writer.draft.warn(&line.origin, message, "mend it, and import again");
            }
        }
    }
}

impl<'p, 'a> Writer<'p, 'a, '_> {
    pub fn warn(&mut self, message: String, help: &str) {
        if let Some(line) = self.open.last() {
            self.draft.warn(&line.origin, message, help);
        }
    }

    /// A tag on no words, as in `(:on){state}`, is a fixed slot.
    fn sentence(&mut self, sequence: &[Item<'a>], section: &'a str) -> Result<(), String> {
        let (mut spoken, mut fixed) = (Vec::new(), IndexMap::<Name, Value>::new());
        for item in sequence {
            let untagged = [Item { tag: None, ..item.clone() }];
            let mut speller = Speller::new(self.profile);
            let is_silent = !mentions(&[untagged.to_vec()], &|item| {
                !matches!(item.kind, Kind::Word("") | Kind::Group(_) | Kind::Optional(_))
            });
            match item.tag.as_ref().filter(|_| is_silent) {
                Some((slot, output)) => {
                    let mut sayings = speller.sequence(&untagged, section, 0)?;
                    speller.apply(output, &mut sayings);
                    fixed.extend(sayings.pop().map(|saying| (safe_name(slot), saying.value)));
                }
                None => spoken.push(item.clone()),
            }
        }
        let pattern = self.sequence(&spoken, section)?;
        self.draft.add_pattern(section, &pattern, fixed);
        Ok(())
    }

    fn alternatives(&mut self, body: &[Vec<Item<'a>>], section: &'a str) -> Result<Vec<String>, String> {
        match body {
            _ if let Some((slot, values)) = shared_tag(body) => {
                Ok(vec![self.tagged(&values, section, &safe_name(slot), &Output::default())?])
            }
            // Rhasspy's authors often double their brackets.
            [only]
                if let [Item { kind: Kind::Group(inner), tag: None, output }] = &only[..]
                    && *output == Output::default() =>
            {
                self.alternatives(inner, section)
            }
            _ => body.iter().map(|sequence| self.sequence(sequence, section)).collect(),
        }
    }

    fn sequence(&mut self, sequence: &[Item<'a>], section: &'a str) -> Written {
        let parts = sequence.iter().map(|item| self.item(item, section)).collect::<Result<Vec<_>, _>>()?;
        Ok(parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(" "))
    }

    fn item(&mut self, item: &Item<'a>, section: &'a str) -> Written {
        if !matches!(item.kind, Kind::Slot(_)) && item.tag.is_none() {
            return self.new_item(item, section);
        }
        let uses_rules = self.do_slot_files_use_rules || mentions(&[vec![item.clone()]], &is_rule);
        let (key, warnings) = ((item.clone(), uses_rules.then_some(section)), self.draft.diagnostics.len());
        if let Some(written) = self.slots.get(&key) {
            return Ok(written.clone());
        }
        let written = self.new_item(item, section)?;
        // A warning is given again for each line that it is about.
        if self.draft.diagnostics.len() == warnings {
            self.slots.insert(key, written.clone());
        }
        Ok(written)
    }

    fn new_item(&mut self, item: &Item<'a>, section: &'a str) -> Written {
        if let Some((slot, output)) = &item.tag {
            return self.tagged(&Item { tag: None, ..item.clone() }, section, &safe_name(slot), output);
        }
        if item.output != Output::default() {
            self.warn("a substitution outside a tag is left out".into(), "sayso does not rewrite the sentence's text");
        }
        let profile = self.profile;
        match &item.kind {
            Kind::Word(word) => Ok(escaped(word)),
            Kind::Group(body) => self.alternatives(body, section).map(choice),
            Kind::Optional(body) => Ok(format!("[{}]", self.alternatives(body, section)?.join("|"))),
            Kind::Rule(name) => {
                let (own, rule) = profile.rule(section, name)?;
                let is_shared = profile.rules.keys().any(|other| other.1 == own.1 && other.0 != own.0);
                let name = if is_shared { format!("{}_{}", own.0, own.1) } else { own.1.into() };
                self.rule(safe_name(&name), std::slice::from_ref(rule))
            }
            Kind::Slot(name) => self.untagged_slot(name, section),
            &Kind::Range(from, to, step) => Ok(slot_reference(&range(from, to, step), "@number", false)),
        }
    }

    /// Its lines may have tags of their own. With none, it is matched but fills no slot.
    fn untagged_slot(&mut self, name: &'a str, section: &'a str) -> Written {
        let lines = self.profile.slots.get(name).map_or(&[][..], Vec::as_slice);
        let body: Vec<_> = lines.iter().flat_map(|line| line.body.clone()).collect();
        if let Some((slot, values)) = shared_tag(&body) {
            self.tagged(&values, section, &safe_name(slot), &Output::default())
        } else if mentions(&body, &|item| item.tag.is_some() || matches!(item.kind, Kind::Rule(_) | Kind::Slot(_))) {
            self.rule(safe_name(&format!("{name}_slot")), lines)
        } else {
            self.tagged(&Item::plain(Kind::Slot(name)), section, &format!("@{}", safe_name(name)), &Output::default())
        }
    }

    fn rule(&mut self, name: Name, lines: &'p [Line<'a>]) -> Written {
        if let Some(reference) = self.references.get(&name) {
            return reference.clone();
        } else if self.open.len() > MAX_RULE_DEPTH {
            return Err(format!("rules nest more than {MAX_RULE_DEPTH} deep"));
        }
        self.references.insert(name.clone(), Err(format!("`{name}` uses itself")));
        let alternatives = lines.iter().map(|line| {
            self.open.push(line);
            let alternatives = self.alternatives(&line.body, line.section);
            self.open.pop();
            alternatives
        });
        let reference = alternatives.collect::<Result<Vec<_>, _>>().map(|alternatives| {
            let body = choice(alternatives.concat());
            // A lone slot reads better in the pattern than behind a rule.
            if body.is_empty() || body.starts_with('{') && body.find('}') == Some(body.len() - 1) {
                return body;
            }
            self.draft.definitions.rules.insert(name.clone(), template(&body));
            format!("<{name}>")
        });
        self.references.insert(name, reference.clone());
        reference
    }
}

fn is_rule(item: &Item) -> bool {
    matches!(item.kind, Kind::Rule(_))
}

pub(super) fn choice(alternatives: Vec<String>) -> String {
    if alternatives.len() > 1 { format!("({})", alternatives.join("|")) } else { alternatives.concat() }
}

pub(super) fn range(from: i64, to: i64, step: i64) -> String {
    if step == 1 { format!("{from}..{to}") } else { format!("{from}..{to},{step}") }
}
