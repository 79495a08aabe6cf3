//! A RON grammar as a domain.

use indexmap::IndexMap;
use serde::Deserialize;

use super::example;
use super::syntax::{self, Entries, Raw};
use crate::Name;
use crate::diagnostic::{Diagnostic, Origin};
use crate::frame::{LabelledSentence, Value};
use crate::grammar::{
    Block, Class, ClassKind, ClassValue, Definitions, Domain, Filter, Intent, NumberRange, SlotOptions, Syntax,
    Template,
};
use crate::text::{Language, composed};

/// There is no domain if the file is not well formed. Other errors leave out only the part that has them.
pub fn read(file: &str, text: &str) -> (Option<Domain>, Vec<Diagnostic>) {
    if text.trim().is_empty() {
        let help = r#"start with Domain(intents: { "greet": (patterns: ["hello"]) })"#;
        return (None, vec![Diagnostic::error(Origin::line(file, 1), "the file is empty").with_help(help)]);
    }
    let written: syntax::Domain = match super::from_str(file, text) {
        Ok(written) => written,
        Err(error) => return (None, vec![error]),
    };
    let line_starts = [0].into_iter().chain(text.match_indices('\n').map(|(at, _)| at + 1)).collect();
    let syntax = if written.hassil_spacing { Syntax::Hassil } else { Syntax::Sayso };
    let mut reader =
        Reader { file: file.into(), text, line_starts, syntax, diagnostics: Vec::new(), examples: Vec::new() };
    let stem = file.rsplit('/').next().and_then(|name| name.split('.').next()).unwrap_or(file);
    let mut domain = Domain {
        name: written.name.unwrap_or_else(|| composed(stem).into()),
        origin: Origin::line(file, 1),
        language: written.language.map(Language::from),
        skip: written.skip,
        ignore_whitespace: written.ignore_whitespace,
        definitions: reader.definitions(written.rules, written.classes),
        frames: reader.intents(written.frames, false),
        intents: reader.intents(written.intents, true),
        ..Domain::default()
    };
    domain.examples = reader.examples;
    domain
        .examples
        .extend(written.out_of_scope.into_iter().map(|text| LabelledSentence { text, ..LabelledSentence::default() }));
    (Some(domain), reader.diagnostics)
}

struct Reader<'a> {
    file: Name,
    text: &'a str,
    line_starts: Vec<usize>,
    syntax: Syntax,
    diagnostics: Vec<Diagnostic>,
    examples: Vec<LabelledSentence>,
}

impl<'a> Reader<'a> {
    fn origin(&self, part: &str) -> Origin {
        let offset = part.as_ptr() as usize - self.text.as_ptr() as usize;
        let line = self.line_starts.partition_point(|&start| start <= offset);
        let column = self.text[self.line_starts[line - 1]..offset].chars().count() + 1;
        Origin { file: self.file.clone(), line: line as u32, column: column as u32 }
    }

    fn parse<T: Deserialize<'a>>(&mut self, raw: Raw<'a>) -> Option<T> {
        let (written, file) = (raw.trim().get_ron(), self.file.clone());
        let failed = |mut error: Diagnostic| {
            let start = self.origin(written);
            error.origin.column += if error.origin.line == 1 { start.column - 1 } else { 0 };
            error.origin.line += start.line - 1;
            self.diagnostics.push(error);
        };
        super::from_str(&file, written).map_err(failed).ok()
    }

    fn template(&mut self, raw: Raw<'a>) -> Option<Template> {
        let (text, written) = (self.parse::<String>(raw)?, raw.trim().get_ron());
        let inner = &written[written.find('"')? + 1..];
        let mut escapes = Vec::new();
        if written.starts_with('"') && inner.contains('\\') {
            let mut rest = inner;
            for (at, _) in text.char_indices() {
                let length = match rest.as_bytes() {
                    [b'\\', b'u', ..] => rest.find('}').map_or(2, |end| end + 1),
                    [b'\\', b'x', ..] => 4,
                    [b'\\', ..] => 2,
                    _ => 1,
                };
                escapes.extend((length > 1).then_some((at as u32, length as u32 - 1)));
                rest = rest.char_indices().nth(length).map_or("", |(next, _)| &rest[next..]);
            }
        }
        Some(Template { text: text.into(), origin: self.origin(inner), syntax: self.syntax, escapes })
    }

    /// Of two entries with one name, the first stands.
    fn named<T>(&mut self, entries: Entries<'a, T>) -> Vec<(Name, Origin, T)> {
        let mut named = IndexMap::<Name, (Origin, T)>::new();
        for (key, value) in entries.0 {
            let (origin, Some(name)) = (self.origin(key.trim().get_ron()), self.parse::<Name>(key)) else { continue };
            match named.get(&name) {
                Some((first, _)) => {
                    let error =
                        Diagnostic::error(origin, format!("`{name}` is already defined on line {}", first.line));
                    self.diagnostics
                        .push(error.with_width(name.chars().count() + 2).with_help("merge the two, or rename one"));
                }
                None => drop(named.insert(name, (origin, value))),
            }
        }
        named.into_iter().map(|(name, (origin, value))| (name, origin, value)).collect()
    }

    fn definitions(&mut self, rules: Entries<'a, Raw<'a>>, classes: Entries<'a, Raw<'a>>) -> Definitions {
        let rules =
            self.named(rules).into_iter().filter_map(|(name, _, raw)| Some((name, self.template(raw)?))).collect();
        let classes = self
            .named(classes)
            .into_iter()
            .filter_map(|(name, origin, raw)| Some((name, Class { origin, kind: self.class(raw)? })));
        Definitions { rules, classes: classes.collect() }
    }

    fn class(&mut self, raw: Raw<'a>) -> Option<ClassKind> {
        if raw.trim().get_ron().starts_with('[') {
            let values: Vec<Raw> = self.parse(raw)?;
            return Some(ClassKind::Values(values.into_iter().filter_map(|value| self.class_value(value)).collect()));
        }
        if raw.trim().get_ron() == "Wildcard" {
            return Some(ClassKind::Wildcard { catalogs: Vec::new() });
        }
        Some(match self.parse(raw)? {
            syntax::Class::Range { from, to, step, fractions, multiplier, digits, words } => {
                let (step, multiplier) = (step.unwrap_or(1), multiplier.unwrap_or(1.0));
                ClassKind::Range(NumberRange {
                    from,
                    to,
                    step,
                    fractions,
                    multiplier,
                    digits: digits != Some(false),
                    words: words != Some(false),
                })
            }
            syntax::Class::Regex(source) => ClassKind::Regex(self.template(source)?),
            syntax::Class::Wildcard { catalogs } => ClassKind::Wildcard { catalogs },
        })
    }

    fn class_value(&mut self, raw: Raw<'a>) -> Option<ClassValue> {
        if !raw.trim().get_ron().starts_with('(') {
            return Some(ClassValue { say: self.template(raw)?, ..ClassValue::default() });
        }
        let syntax::ClassValue { say, value, context } = self.parse(raw)?;
        Some(ClassValue { say: self.template(say)?, value, context })
    }

    fn intents(&mut self, entries: Entries<'a, syntax::Intent<'a>>, top_level: bool) -> Vec<Intent> {
        self.named(entries)
            .into_iter()
            .map(|(name, origin, written)| self.intent(name, origin, written, top_level))
            .collect()
    }

    fn intent(&mut self, name: Name, origin: Origin, mut written: syntax::Intent<'a>, top_level: bool) -> Intent {
        let mut intent = Intent { name, origin, confirm: written.confirm, ..Intent::default() };
        intent.reply = written.reply.take().and_then(|reply| self.template(reply));
        for (name, origin, slot) in self.named(std::mem::take(&mut written.slots)) {
            let syntax::Slot { ask, type_name, many, narrowed_by } = slot;
            let ask = ask.and_then(|ask| self.template(ask));
            intent.slots.insert(name, SlotOptions { origin, type_name, ask, many, narrowed_by });
        }
        for syntax::Filter { words, slots } in std::mem::take(&mut written.filters) {
            intent.filters.extend(self.template(words).map(|words| Filter { words, slots }));
        }
        for raw in std::mem::take(&mut written.examples) {
            let Some(marked) = self.template(raw) else { continue };
            match example::read(&marked, &intent.name) {
                Ok(example) if top_level => self.examples.push(example),
                Ok(_) => {
                    let help = format!("nest it in an intent's example, as in \"[words](slot/{})\"", intent.name);
                    self.diagnostics.push(
                        marked.error_at(0..marked.text.len(), "a frame has no examples of its own").with_help(help),
                    );
                }
                Err(error) => self.diagnostics.push(error),
            }
        }
        let variants = std::mem::take(&mut written.variants);
        let shared = self.block(written, &Block::default());
        for variant in variants {
            let lacks = variant.variants.len()
                + variant.slots.0.len()
                + variant.filters.len()
                + variant.examples.len()
                + usize::from(variant.confirm);
            if lacks > 0 {
                let message = format!(
                    "a variant of `{}` has `variants`, `slots`, `filters`, `examples` or `confirm`",
                    intent.name
                );
                self.diagnostics
                    .push(Diagnostic::error(intent.origin.clone(), message).with_help("move them up to the intent"));
            }
            intent.blocks.push(self.block(variant, &shared));
        }
        if !shared.patterns.is_empty() || intent.blocks.is_empty() && shared != Block::default() {
            intent.blocks.insert(0, shared);
        }
        intent
    }

    /// A variant starts from what its intent says.
    fn block(&mut self, written: syntax::Intent<'a>, shared: &Block) -> Block {
        let lists = |map: IndexMap<Name, Value>| map.into_iter().map(|(key, value)| (key, value.into_list()));
        let mut block = Block { patterns: Vec::new(), ..shared.clone() };
        block.patterns.extend(written.patterns.into_iter().filter_map(|pattern| self.template(pattern)));
        block.fixed.extend(written.fixed);
        block.requires.extend(lists(written.requires));
        block.excludes.extend(lists(written.excludes));
        block.from_context.extend(written.from_context);
        block.keywords.extend(written.keywords);
        let Definitions { rules, classes } = self.definitions(written.rules, written.classes);
        block.definitions.rules.extend(rules);
        block.definitions.classes.extend(classes);
        block.reply = written.reply.and_then(|reply| self.template(reply));
        block.custom |= written.custom;
        block
    }
}
