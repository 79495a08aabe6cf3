//! A domain as RON, with every default left out.

use indexmap::IndexMap;

use super::layout::{Ron, quoted};
use crate::Name;
use crate::frame::Value;
use crate::grammar::{
    Block, ClassKind, ClassValue, Definitions, Domain, Intent, NumberRange, SlotOptions, Syntax, Template,
};

type Field = (&'static str, Option<Ron>);

/// The text of a grammar file. Examples are not part of it: they go in a file of their own.
pub(super) fn domain(domain: &Domain, syntax: Syntax) -> String {
    let intents = |intents: &[Intent]| Ron::map(intents.iter().map(|one| (&one.name, intent(one)))).tall().filled();
    let head = [
        ("name", Some(Ron::string(&domain.name))),
        ("language", domain.language.as_ref().map(|language| Ron::string(language.tag()))),
        ("hassil_spacing", flag(syntax == Syntax::Hassil)),
        ("ignore_whitespace", flag(domain.ignore_whitespace)),
        ("skip", strings(&domain.skip)),
    ];
    let body = [("frames", intents(&domain.frames)), ("intents", intents(&domain.intents))];
    Ron::record("Domain", head.into_iter().chain(definitions(&domain.definitions)).chain(body)).tall().text()
}

fn definitions(definitions: &Definitions) -> [Field; 2] {
    let rules = definitions.rules.iter().map(|(name, rule)| (name, template(rule)));
    let classes = definitions.classes.iter().map(|(name, one)| (name, class(&one.kind)));
    [("rules", Ron::map(rules).tall().filled()), ("classes", Ron::map(classes).tall().filled())]
}

fn class(kind: &ClassKind) -> Ron {
    match kind {
        ClassKind::Values(values) => Ron::list(values.iter().map(class_value)),
        ClassKind::Range(numbers) => range(numbers),
        ClassKind::Regex(regex) => Ron::Atom(format!("Regex({})", quoted(&regex.text))),
        ClassKind::Wildcard { catalogs } => Ron::record("Wildcard", [("catalogs", strings(catalogs))]),
    }
}

fn class_value(entry: &ClassValue) -> Ron {
    let is_own_value = |value: &&Value| !entry.say.has_syntax() && value.as_text() == Some(&entry.say.text);
    match (entry.value.as_ref().filter(|value| !is_own_value(value)).map(value), values(&entry.context)) {
        (None, None) => template(&entry.say),
        (value, context) => {
            Ron::record("", [("say", Some(template(&entry.say))), ("value", value), ("context", context)])
        }
    }
}

fn range(range: &NumberRange) -> Ron {
    let fields = [
        ("from", Some(Ron::atom(range.from))),
        ("to", Some(Ron::atom(range.to))),
        ("step", (range.step != 1).then(|| Ron::atom(range.step))),
        ("fractions", range.fractions.map(|fractions| Ron::Atom(format!("{fractions:?}")))),
        ("multiplier", (range.multiplier != 1.0).then(|| Ron::Atom(format!("{:?}", range.multiplier)))),
        ("digits", (!range.digits).then(|| Ron::atom(false))),
        ("words", (!range.words).then(|| Ron::atom(false))),
    ];
    Ron::record("Range", fields)
}

fn intent(intent: &Intent) -> Ron {
    // Only a lone block stands in the intent itself, where its settings cannot be taken for the other blocks'.
    let mut fields = match &intent.blocks[..] {
        [only] if only.reply.is_none() || intent.reply.is_none() => block(only),
        blocks => {
            vec![("variants", Ron::list(blocks.iter().map(|one| Ron::record("", block(one)))).tall().filled())]
        }
    };
    let filters = intent
        .filters
        .iter()
        .map(|filter| Ron::record("", [("words", Some(template(&filter.words))), ("slots", values(&filter.slots))]));
    fields.extend([
        ("slots", Ron::map(intent.slots.iter().map(|(name, options)| (name, slot(options)))).filled()),
        ("filters", Ron::list(filters).filled()),
        ("reply", intent.reply.as_ref().map(template)),
        ("confirm", flag(intent.confirm)),
    ]);
    Ron::record("", fields)
}

fn block(block: &Block) -> Vec<Field> {
    let mut fields = vec![
        ("patterns", Ron::list(block.patterns.iter().map(template)).tall().filled()),
        ("fixed", values(&block.fixed)),
        ("requires", conditions(&block.requires)),
        ("excludes", conditions(&block.excludes)),
        ("from_context", names(&block.from_context)),
        ("keywords", strings(&block.keywords)),
    ];
    fields.extend(definitions(&block.definitions));
    fields.extend([("reply", block.reply.as_ref().map(template)), ("custom", flag(block.custom))]);
    fields
}

fn slot(options: &SlotOptions) -> Ron {
    let fields = [
        ("type", options.type_name.as_deref().map(Ron::string)),
        ("ask", options.ask.as_ref().map(template)),
        ("many", flag(options.many)),
        ("narrowed_by", names(&options.narrowed_by)),
    ];
    Ron::record("", fields)
}

fn conditions(conditions: &IndexMap<Name, Vec<Value>>) -> Option<Ron> {
    let allowed = |allowed: &[Value]| match allowed {
        [only] if !matches!(only, Value::List(_)) => value(only),
        several => Ron::list(several.iter().map(value)),
    };
    Ron::map(conditions.iter().map(|(key, values)| (key, allowed(values)))).filled()
}

fn value(given: &Value) -> Ron {
    match given {
        Value::Null => Ron::atom("()"),
        Value::Text(text) => Ron::string(text),
        Value::List(items) => Ron::list(items.iter().map(value)),
        Value::Map(entries) => Ron::map(entries.iter().map(|(key, entry)| (key, value(entry)))),
        Value::Bool(_) | Value::Number(_) => Ron::atom(given),
    }
}

fn values<'a>(entries: impl IntoIterator<Item = (&'a Name, &'a Value)>) -> Option<Ron> {
    Ron::map(entries.into_iter().map(|(key, entry)| (key, value(entry)))).filled()
}

fn names(entries: &IndexMap<Name, Name>) -> Option<Ron> {
    Ron::map(entries.iter().map(|(key, name)| (key, Ron::string(name)))).filled()
}

fn strings(items: &[impl AsRef<str>]) -> Option<Ron> {
    Ron::list(items.iter().map(|item| Ron::string(item.as_ref()))).filled()
}

fn template(template: &Template) -> Ron {
    Ron::string(&template.text)
}

fn flag(is_set: bool) -> Option<Ron> {
    is_set.then(|| Ron::atom(true))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::formats::ron::read;

    #[test]
    fn a_tidy_grammar_is_written_as_it_was_read() {
        let text = r#"Domain(
    name: "cafe",
    language: "en",
    skip: ["please"],
    rules: {"want": "(i want|get me)"},
    classes: {
        "size": ["small", (say: "(big|large)", value: 1.5, context: {"cup": ["paper", true]})],
        "level": Range(from: -5, to: 100, step: 5, fractions: Halves, multiplier: -1.0, words: false),
        "code": Regex(r"\d+"),
        "query": Wildcard(),
    },
    frames: {"item": (patterns: ["{size}"], fixed: {"note": ()})},
    intents: {
        "order": (
            variants: [
                (patterns: ["<want> {item}"], requires: {"area": [], "domain": "light"}, reply: "\"Fine\""),
                (patterns: ["again"], from_context: {"area": "area"}, keywords: ["again"], custom: true),
            ],
            slots: {"item": (ask: "What?", many: true)},
            filters: [(words: "who", slots: {"asks": "person"})],
            confirm: true,
        ),
        "greet": (),
    },
)
"#;
        let (grammar, diagnostics) = read("cafe.ron", text);
        assert_eq!(diagnostics, []);
        assert_eq!(domain(&grammar.unwrap(), Syntax::Sayso), text);
    }

    proptest! {
        #![proptest_config(crate::testing::seeded(300))]
        #[test]
        fn any_string_is_read_back(text in "[aé#r\"'\\\\\n\r\t\u{0}\u{1b}\u{202e} ]{0,8}") {
            let written = domain(&Domain { skip: vec![text.clone()], ..Domain::default() }, Syntax::Sayso);
            prop_assert_eq!(read("a.ron", &written).0.unwrap().skip, [text]);
        }
    }
}
