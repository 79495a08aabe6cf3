//! Reads `values.ron` files into [`Rules`]. A bad line is reported and left out.

use indexmap::{IndexMap, IndexSet};
use serde::Deserialize;

use super::BuiltIn;
use super::fields::{Effect, Field, Mistake};
use super::rules::{Call, Line, Node, NodeId, PRIMITIVES, RuleId, Rules, Step, WHOLE};
use super::starts::Starts;
use crate::diagnostic::{Diagnostic, Origin};
use crate::grammar::{Expression, SlotReference, Template};
use crate::text::{Language, fold};

/// Optional parts multiply, and each combination is a path in the trie.
const MAX_WAYS: usize = 4096;
const MAX_NODES: usize = 2_000_000;
const MAX_RULES: usize = 1000;
const MAX_LINE_BYTES: usize = 2000;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename = "Values")]
struct File {
    decimal_comma: Option<bool>,
    rules: IndexMap<String, Vec<String>>,
}

/// Compiles files, each a path and its text. Rules of one name join, and the first file's lines are preferred.
pub fn compile<'a>(files: impl Iterator<Item = (&'a str, &'a str)>, language: &Language) -> (Rules, Vec<Diagnostic>) {
    let (mut parsed, mut diagnostics) = (Vec::new(), Vec::new());
    for (path, text) in files {
        match crate::formats::ron::from_str::<File>(path, text) {
            Ok(file) if file.rules.len() <= MAX_RULES => parsed.push((path, text, file)),
            Ok(_) => diagnostics.push(Diagnostic::error(Origin::file(path), format!("more than {MAX_RULES} rules"))),
            Err(error) => diagnostics.push(error),
        }
    }
    let examples = BuiltIn::ALL.map(|kind| format!("example {}", kind.name()));
    let fixed = PRIMITIVES
        .into_iter()
        .chain(["whole"])
        .chain(BuiltIn::ALL.map(BuiltIn::name))
        .chain(examples.iter().map(String::as_str))
        .chain(["half of day"]);
    let names: IndexSet<&str> =
        fixed.chain(parsed.iter().flat_map(|(.., file)| file.rules.keys().map(String::as_str))).collect();
    let decimal_comma = parsed.iter().find_map(|(.., file)| file.decimal_comma).unwrap_or(false);
    let root = Node { step: Step::Byte(0), parent: 0, first_child: 0, next_sibling: 0 };
    let decimal_mark = if decimal_comma { b',' } else { b'.' };
    let rules = Rules { decimal_mark, nodes: vec![root; names.len()], ..Rules::default() };
    let mut compiler = Compiler { rules, names, language };
    for (path, text, file) in &parsed {
        for (name, line) in file.rules.iter().flat_map(|(name, lines)| lines.iter().map(move |line| (name, line))) {
            if let Err(Mistake { message, help }) = compiler.line(name, line) {
                let error = Diagnostic::error(locate(path, text, line), message);
                diagnostics.push(error.with_help(help).with_width(line.chars().count().max(1)));
            }
        }
    }
    let starts = Starts::of_rules(&compiler.rules, compiler.names.len());
    (Rules { starts, ..compiler.rules }, diagnostics)
}

fn locate(path: &str, text: &str, line: &str) -> Origin {
    let Some(quote) = text.find(&format!("\"{}\"", line.replace('\\', r"\\"))) else { return Origin::file(path) };
    let rows = text[..=quote].lines();
    let column = rows.clone().next_back().map_or(0, |row| row.chars().count()) as u32 + 1;
    Origin { column, ..Origin::line(path, rows.count()) }
}

struct Compiler<'a> {
    rules: Rules,
    names: IndexSet<&'a str>,
    language: &'a Language,
}

/// How far one way through a template has come. A space waits until something follows it.
#[derive(Clone, Copy)]
struct Way {
    node: NodeId,
    owes_space: bool,
}

impl Compiler<'_> {
    /// `template => effect, effect | other meaning`
    fn line(&mut self, name: &str, line: &str) -> Result<(), Mistake> {
        let rule = self.rule(name)?;
        if rule < WHOLE {
            return Err(Mistake::new(format!("`{name}` is built in"), "give the rule another name"));
        }
        if line.len() > MAX_LINE_BYTES {
            return Err(Mistake::new(format!("this line is over {MAX_LINE_BYTES} bytes long"), "split it"));
        }
        let (template, meanings) = line.split_once("=>").unwrap_or((line, ""));
        let effects =
            |meaning: &str| meaning.split(',').filter(|effect| !effect.trim().is_empty()).map(Effect::parse).collect();
        let meanings: Vec<Vec<Effect>> = meanings.split('|').map(effects).collect::<Result<_, _>>()?;
        let template = Template { text: template.into(), ..Template::default() };
        let expression =
            template.parse().map_err(|error| Mistake::new(error.message, error.help.unwrap_or_default()))?;
        let mut ways = vec![Way { node: rule.into(), owes_space: false }];
        self.extend(&mut ways, &expression)?;
        if ways.iter().any(|way| self.is_root(way.node)) {
            return Err(Mistake::new(
                "this line can be said with no words",
                "make the reference to its rule optional instead",
            ));
        }
        for effects in meanings {
            let step = Step::End(index(self.rules.lines.len())?);
            let ends = ways.iter().map(|way| self.rules.follow(way.node, step)).collect();
            self.rules.lines.push(Line { rule, effects, ends });
        }
        Ok(())
    }

    fn rule(&self, name: &str) -> Result<RuleId, Mistake> {
        index(self.names.get_index_of(name).ok_or_else(|| Mistake::unknown("rule", name, self.names.iter().copied()))?)
    }

    fn is_root(&self, node: NodeId) -> bool {
        (node as usize) < self.names.len()
    }

    fn extend(&mut self, ways: &mut Vec<Way>, expression: &Expression) -> Result<(), Mistake> {
        match expression {
            Expression::Text(text) => {
                fold(text, self.language).bytes().for_each(|byte| self.step(ways, Step::Byte(byte)))
            }
            Expression::Sequence(items) => items.iter().try_for_each(|item| self.extend(ways, item))?,
            Expression::Choice(items) => {
                let before = std::mem::take(ways);
                items.iter().try_for_each(|item| self.branch(ways, before.clone(), item))?;
            }
            Expression::Optional(item) => self.branch(ways, ways.clone(), item)?,
            Expression::Rule { name, .. } => {
                self.call(ways, Call { rule: self.rule(name)?, into: None, range: None })?
            }
            Expression::Slot(reference) => self.call(ways, self.capture(reference)?)?,
            Expression::AnyOrder(_) | Expression::Repeat(_) => {
                return Err(Mistake::new(
                    "value rules have no `;` or `+`",
                    "write each order as a line, or let a rule end with itself",
                ));
            }
        }
        if ways.len() > MAX_WAYS || self.rules.nodes.len() > MAX_NODES {
            return Err(Mistake::new("this line can be said in too many ways", "move some of its parts into rules"));
        }
        Ok(())
    }

    fn branch(&mut self, ways: &mut Vec<Way>, mut branch: Vec<Way>, item: &Expression) -> Result<(), Mistake> {
        self.extend(&mut branch, item)?;
        ways.append(&mut branch);
        Ok(())
    }

    fn capture(&self, reference: &SlotReference) -> Result<Call, Mistake> {
        let range = reference.range();
        let rule = if range.is_some() { WHOLE } else { self.rule(reference.kind)? };
        let is_unnamed = range.is_some() && reference.slot == reference.kind;
        Ok(Call { rule, into: Some(if is_unnamed { Field::N } else { Field::named(reference.slot)? }), range })
    }

    fn call(&mut self, ways: &mut [Way], call: Call) -> Result<(), Mistake> {
        let calls = &mut self.rules.calls;
        let known = calls.iter().position(|&known| known == call);
        let step = Step::Call(index(known.unwrap_or(calls.len()))?);
        calls.extend(known.is_none().then_some(call));
        self.step(ways, step);
        Ok(())
    }

    fn step(&mut self, ways: &mut [Way], step: Step) {
        for way in ways {
            if step == Step::Byte(b' ') {
                way.owes_space = !self.is_root(way.node);
                continue;
            }
            if std::mem::take(&mut way.owes_space) {
                way.node = self.rules.follow(way.node, Step::Byte(b' '));
            }
            way.node = self.rules.follow(way.node, step);
        }
    }
}

fn index(place: usize) -> Result<u16, Mistake> {
    place.try_into().map_err(|_| Mistake::new("the file has too many lines", "join lines that mean the same"))
}
