//! Looking up the rules and types that a template names: in its block, then in its domain.

use indexmap::IndexMap;
use rustc_hash::{FxHashMap, FxHashSet};

use super::literal::{Place, literal};
use super::merge::MergedDefinitions;
use super::size::MAX_DEPTH;
use super::{Linker, Made};
use crate::diagnostic::{Diagnostic, closest};
use crate::grammar::{Definitions, Expression, NumberRange, SlotReference, Syntax, Template};
use crate::schema::{DomainId, IntentId, Node, Rule, RuleId, SlotUse, TypeId, TypeKind};

pub(super) struct Scopes<'a> {
    id: DomainId,
    definitions: &'a MergedDefinitions<'a>,
    frames: IndexMap<&'a str, IntentId>,
    domain: Linked<'a>,
    /// Present inside a block that has definitions of its own, which the domain's rules see too.
    block: Option<(&'a Definitions, Linked<'a>)>,
    used_rules: FxHashSet<&'a str>,
    used_classes: FxHashSet<&'a str>,
    /// The rules being linked, outermost first.
    open_rules: Vec<&'a str>,
}

/// What a scope has linked so far; `None` for what had an error.
#[derive(Default)]
struct Linked<'a> {
    rules: FxHashMap<&'a str, Option<RuleId>>,
    classes: FxHashMap<&'a str, Option<TypeId>>,
}

pub(super) enum Missing {
    Undefined,
    /// Its own error has been reported.
    Broken,
}

impl<'a> Scopes<'a> {
    pub fn new(id: DomainId, definitions: &'a MergedDefinitions<'a>, frames: IndexMap<&'a str, IntentId>) -> Self {
        let (used_rules, used_classes) = Default::default();
        let (domain, block, open_rules) = Default::default();
        Self { id, definitions, frames, domain, block, used_rules, used_classes, open_rules }
    }

    pub fn enter_block(&mut self, definitions: &'a Definitions) {
        let has_any = !(definitions.rules.is_empty() && definitions.classes.is_empty());
        self.block = has_any.then(|| (definitions, Linked::default()));
    }

    pub fn leave_block(&mut self) {
        self.block = None;
    }

    fn innermost(&mut self) -> &mut Linked<'a> {
        self.block.as_mut().map_or(&mut self.domain, |(_, linked)| linked)
    }

    fn rule(&self, name: &str) -> Option<&'a Template> {
        let own = self.block.as_ref().and_then(|(definitions, _)| definitions.rules.get(name));
        own.or_else(|| self.definitions.rules.get(name).copied())
    }

    fn rule_names(&self) -> impl Iterator<Item = &'a str> {
        let own = self.block.iter().flat_map(|(definitions, _)| definitions.rules.keys());
        own.map(|name| name.as_str()).chain(self.definitions.rules.keys().copied())
    }

    fn type_names(&self) -> impl Iterator<Item = &'a str> {
        let own = self.block.iter().flat_map(|(definitions, _)| definitions.classes.keys());
        own.map(|name| name.as_str()).chain(self.definitions.classes.keys().chain(self.frames.keys()).copied())
    }
}

impl<'a> Linker<'a> {
    pub(super) fn define_classes(&mut self, scopes: &mut Scopes<'a>) {
        for (&name, parts) in &scopes.definitions.classes {
            let kind = self.link_class(name, parts, scopes);
            scopes.domain.classes.insert(name, kind);
        }
    }

    /// `depth` counts the brackets and rules around the template.
    pub(super) fn link_template(
        &mut self,
        template: &'a Template,
        scopes: &mut Scopes<'a>,
        depth: u32,
    ) -> Option<Node> {
        let expression = template.parse().map_err(|error| self.diagnostics.push(error)).ok()?;
        self.link_expression(&expression, Place::WHOLE_TEMPLATE, template, scopes, depth)
    }

    fn link_expression(
        &mut self,
        expression: &Expression<'a>,
        place: Place,
        template: &'a Template,
        scopes: &mut Scopes<'a>,
        depth: u32,
    ) -> Option<Node> {
        let mut link_all = |items: &[Expression<'a>], place: &dyn Fn(usize) -> Place| {
            let mut nodes = Vec::with_capacity(items.len());
            // Go on after an error, so that one run reports them all.
            for (index, item) in items.iter().enumerate() {
                nodes.extend(self.link_expression(item, place(index), template, scopes, depth + 1));
            }
            (nodes.len() == items.len()).then_some(nodes)
        };
        let bracketed = &|_| Place::WHOLE_BRACKET;
        Some(match expression {
            Expression::Text(text) => literal(text, place, &self.schema.language),
            Expression::Sequence(items) => {
                let mut nodes = link_all(items, &|index| place.of_item(index, items.len()))?;
                nodes.retain(|node| !node.is_empty());
                Node::Sequence(nodes)
            }
            Expression::Choice(items) => Node::Choice(link_all(items, bracketed)?),
            Expression::AnyOrder(items) => Node::AnyOrder(link_all(items, bracketed)?),
            Expression::Repeat(item) => Node::Repeat(Box::new(link_all(std::slice::from_ref(item), bracketed)?.pop()?)),
            Expression::Optional(item) => {
                let items = if let Expression::Choice(items) = &**item { items } else { std::slice::from_ref(&**item) };
                let mut branches = link_all(items, bracketed)?;
                branches.push(Node::EMPTY);
                Node::Choice(branches)
            }
            Expression::Rule { name, place } => {
                let error = |message: String| template.error_at(place.clone(), message);
                Node::Rule(self.link_rule(name, error, template.syntax, scopes, depth)?)
            }
            Expression::Slot(reference) => {
                let kind = self.slot_type(reference, template, scopes)?;
                Node::Slot(SlotUse { kind, slot: self.slot_id(reference.slot), capture: reference.capture })
            }
        })
    }

    fn link_rule(
        &mut self,
        name: &'a str,
        error: impl Fn(String) -> Diagnostic,
        syntax: Syntax,
        scopes: &mut Scopes<'a>,
        depth: u32,
    ) -> Option<RuleId> {
        if let Some(&linked) = scopes.innermost().rules.get(name) {
            return linked;
        }
        let body = match (scopes.rule(name), scopes.open_rules.iter().position(|&open| open == name)) {
            (None, _) => Err(error(format!("there is no rule `<{name}>`")).with_help(rule_help(name, syntax, scopes))),
            (_, Some(first)) => {
                let cycle: String = scopes.open_rules[first..].iter().map(|open| format!("<{open}> → ")).collect();
                let help = "repeat with `+`, as in `{item} [and {item}]+`, or nest with a frame";
                Err(error(format!("the rule `<{name}>` uses itself: {cycle}<{name}>")).with_help(help))
            }
            _ if depth > MAX_DEPTH => Err(error(format!("rules and brackets nest more than {MAX_DEPTH} deep"))),
            (Some(body), None) => Ok(body),
        };
        let body = body.map_err(|error| self.diagnostics.push(error)).ok()?;
        scopes.used_rules.insert(name);
        scopes.open_rules.push(name);
        let rule = self.link_template(body, scopes, depth + 1).and_then(|node| self.add_rule(name, body, node));
        scopes.open_rules.pop();
        scopes.innermost().rules.insert(name, rule);
        rule
    }

    fn add_rule(&mut self, name: &str, template: &Template, body: Node) -> Option<RuleId> {
        let is_same = |&id: &RuleId| self.schema[id].origin == template.origin && self.schema[id].body == body;
        if let Some(same) = self.rules.get(name).into_iter().flatten().copied().find(is_same) {
            return Some(same);
        }
        let size = self.measure(&body, template)?;
        let id = RuleId::new(self.schema.rules.len());
        self.rule_sizes.push(size);
        self.rules.entry(name.into()).or_default().push(id);
        self.schema.rules.push(Rule { name: name.into(), origin: template.origin.clone(), body });
        Some(id)
    }

    fn slot_type(&mut self, reference: &SlotReference, template: &Template, scopes: &mut Scopes<'a>) -> Option<TypeId> {
        let name = reference.kind;
        let origin = || template.origin_at(reference.place.start);
        let error = |message: String| template.error_at(reference.place.clone(), message);
        let kind = match (self.find_type(name, template.syntax, scopes), reference.range()) {
            (Ok(kind), _) => kind,
            (Err(Missing::Broken), _) => return None,
            (_, Some((from, to, step))) => {
                let kind = self.range_kind(NumberRange { step, ..NumberRange::new(from, to) }, &origin())?;
                self.made_type(Made::Range(from, to, step), name, origin(), kind)
            }
            _ if template.syntax == Syntax::Hassil => {
                let key = Made::Empty(name.into());
                if let Some(&empty) = self.made_types.get(&key) {
                    return Some(empty);
                }
                let warning =
                    Diagnostic::warning(origin(), format!("the list `{name}` is not defined, so it is empty"));
                let help = format!("put its values in catalogs/{name}.tsv, or define it under `lists`");
                self.diagnostics.push(warning.with_width(error(String::new()).width as usize).with_help(help));
                let empty = self.made_type(key, name, origin(), TypeKind::Class { list: None });
                return Some(empty);
            }
            _ => {
                let help = self.type_help(name, scopes);
                self.diagnostics.push(error(format!("there is no type `{name}`")).with_help(help));
                return None;
            }
        };
        match &self.schema[kind].kind {
            listed if reference.open && listed.is_listed() => {
                Some(self.made_type(Made::Open(kind), name, origin(), TypeKind::Wildcard { listed: vec![kind] }))
            }
            TypeKind::Wildcard { .. } => Some(kind),
            _ if reference.open => {
                let error = error(format!("`*` needs a catalog or a list of values, and `{name}` is neither"));
                self.diagnostics.push(error.with_help("remove the `*`"));
                None
            }
            _ => Some(kind),
        }
    }

    /// A class, a catalog, a built-in or a frame, in that order. hassil has no frames.
    pub(super) fn find_type(&mut self, name: &str, syntax: Syntax, scopes: &mut Scopes<'a>) -> Result<TypeId, Missing> {
        match self.find_class(name, scopes) {
            Err(Missing::Undefined) => {}
            defined => return defined,
        }
        let frame = scopes.frames.get(name).filter(|_| syntax == Syntax::Sayso);
        self.catalog_or_built_in(name).or_else(|| Some(self.frame_type(*frame?))).ok_or(Missing::Undefined)
    }

    pub(super) fn find_class(&mut self, name: &str, scopes: &mut Scopes<'a>) -> Result<TypeId, Missing> {
        let own = scopes.block.as_ref().and_then(|(definitions, _)| definitions.classes.get_key_value(name));
        if let Some((name, class)) = own {
            if !scopes.innermost().classes.contains_key(name.as_str()) {
                // Marked first, so that a value which names its own class ends.
                scopes.innermost().classes.insert(name, None);
                let kind = self.link_class(name, &[class], scopes);
                scopes.innermost().classes.insert(name, kind);
            }
            return scopes.innermost().classes[name.as_str()].ok_or(Missing::Broken);
        }
        let (&name, kind) = scopes.domain.classes.get_key_value(name).ok_or(Missing::Undefined)?;
        scopes.used_classes.insert(name);
        kind.ok_or(Missing::Broken)
    }

    pub(super) fn type_help(&self, name: &str, scopes: &Scopes) -> String {
        let shared = self.catalog_types.keys().chain(self.built_in_types.keys()).map(|name| name.as_str());
        match closest(name, scopes.type_names().chain(shared)) {
            _ if scopes.rule(name).is_some() => format!("it is a rule: write `<{name}>`"),
            Some(meant) => format!("did you mean `{meant}`?"),
            None => format!("add it to `classes`, add catalogs/{name}.tsv, or write `{{text:{name}}}` for any text"),
        }
    }

    pub(super) fn note_unused(&mut self, scopes: &Scopes) {
        let unused = &mut self.schema[scopes.id].unused;
        for (name, rule) in scopes.definitions.rules.iter().filter(|(name, _)| !scopes.used_rules.contains(*name)) {
            self.diagnostics.extend(rule.parse().err());
            unused.push((format!("<{name}>").into(), rule.origin.clone()));
        }
        let classes = scopes.definitions.classes.iter().filter(|(name, _)| !scopes.used_classes.contains(*name));
        unused.extend(classes.map(|(name, parts)| (format!("{{{name}}}").into(), parts[0].origin.clone())));
    }
}

fn rule_help(name: &str, syntax: Syntax, scopes: &Scopes) -> String {
    match (closest(name, scopes.rule_names()), syntax) {
        _ if scopes.type_names().any(|known| known == name) => format!("it is a type: write `{{{name}}}`"),
        (Some(meant), _) => format!("did you mean `<{meant}>`?"),
        (None, Syntax::Sayso) => "add it to `rules`".into(),
        (None, Syntax::Hassil) => {
            "add it to `expansion_rules`; if it is one of Home Assistant's, add their grammar to the project".into()
        }
    }
}
