//! Rhasspy's `sentences.ini` and its folder of slots.

mod patterns;
mod spell;
mod syntax;
mod tags;

use indexmap::IndexMap;

use self::syntax::{Body, Item, Kind, mentions};
use super::detect::{Source, slot_name};
use super::draft::Draft;
use crate::diagnostic::Origin;

/// A template, with the section whose rules it sees.
struct Line<'a> {
    origin: Origin,
    section: &'a str,
    body: Body<'a>,
}

#[derive(Default)]
struct Profile<'a> {
    sentences: Vec<Line<'a>>,
    /// By section and name.
    rules: IndexMap<(&'a str, &'a str), Line<'a>>,
    slots: IndexMap<&'a str, Vec<Line<'a>>>,
}

pub(super) fn read(sources: &[&Source], draft: &mut Draft) {
    let mut profile = Profile::default();
    for source in sources {
        profile.add(source, draft);
    }
    patterns::write(&profile, draft);
    profile.list_unused(draft);
}

impl<'a> Profile<'a> {
    fn add(&mut self, source: &Source<'a>, draft: &mut Draft) {
        let slot = slot_name(source.name).filter(|_| !source.name.ends_with(".ini"));
        let mut section = "";
        for (index, text) in source.text.lines().map(str::trim).enumerate() {
            if text.is_empty() || slot.is_none() && text.starts_with(['#', ';']) {
                continue;
            }
            if let Some(name) = section_name(text).filter(|_| slot.is_none()) {
                section = name;
                continue;
            }
            let origin = Origin::line(source.name, index + 1);
            let rule = text.split_once('=').filter(|(name, _)| slot.is_none() && !name.contains(['(', '[', '{', ':']));
            let line = match syntax::parse(rule.map_or(text, |(_, body)| body)) {
                Ok(body) => Line { origin, section, body },
                Err(reason) => {
                    draft.warn(&origin, format!("this line is left out: {reason}"), "mend it, and import again");
                    continue;
                }
            };
            match (slot, rule) {
                (Some(slot), _) => self.slots.entry(slot).or_default().push(line),
                _ if section.is_empty() => {
                    draft.warn(&line.origin, "this line is left out", "no `[Intent]` is above it")
                }
                (None, Some((name, _))) => drop(self.rules.insert((section, name.trim()), line)),
                (None, None) => self.sentences.push(line),
            }
        }
    }

    fn list_unused(&self, draft: &mut Draft) {
        let is_used = |is_it: &dyn Fn(&Item) -> bool| {
            let mut lines = self.sentences.iter().chain(self.rules.values()).chain(self.slots.values().flatten());
            lines.any(|line| mentions(&line.body, is_it))
        };
        for (&(_, name), rule) in &self.rules {
            if !is_used(&|item| matches!(item.kind, Kind::Rule(used) if used.rsplit('.').next() == Some(name))) {
                draft.warn(&rule.origin, format!("the rule `{name}` is left out"), "no sentence uses it");
            }
        }
        for (name, lines) in &self.slots {
            if !is_used(&|item| item.kind == Kind::Slot(name)) {
                let file = Origin::file(lines[0].origin.file.clone());
                draft.warn(&file, format!("`${name}` is left out"), "no sentence uses it");
            }
        }
    }

    /// The rule that `<name>` or `<Section.name>` means in a section, with its own section and name.
    fn rule(&self, section: &'a str, name: &'a str) -> Result<(&(&'a str, &'a str), &Line<'a>), String> {
        let found = self.rules.get_key_value(&name.rsplit_once('.').unwrap_or((section, name)));
        found.ok_or(format!("there is no rule `<{name}>`"))
    }
}

/// A sentence that starts with `[` should have a backslash before it, but one that goes on is plainly no heading.
fn section_name(line: &str) -> Option<&str> {
    let (name, after) = line.strip_prefix('[')?.split_once(']')?;
    (after.is_empty() || after.trim_start().starts_with(['#', ';'])).then_some(name.trim())
}
