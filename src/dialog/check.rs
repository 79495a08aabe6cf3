//! Finds broken replies and questions before a dialog meets them.

use std::collections::BTreeSet;

use minijinja::ErrorKind;

use super::reply::{Voice, cause, environment};
use crate::diagnostic::{Diagnostic, Origin, closest};
use crate::engine::Engine;
use crate::frame::Slot;
use crate::grammar::{Syntax, Template};
use crate::resolve::Request;
use crate::schema::{Intent, Schema};

/// What every slot has, beside the columns of its catalogs.
const ATTRIBUTES: [&str; 4] = ["value", "text", "id", "name"];

/// The errors in the project's `reply` and `ask` templates, and in its own stock sentences.
pub fn check(engine: &Engine) -> Vec<Diagnostic> {
    let (schema, voice) = (engine.schema(), Voice::new(engine, &Request::default()));
    let mut found = Vec::new();
    for intent in &schema.intents {
        let replies = intent.blocks.iter().filter_map(|&block| schema[block].reply.as_ref()).chain(&intent.reply);
        let templates = replies.chain(intent.slots.iter().filter_map(|slot| slot.ask.as_ref()));
        for template in templates.filter(|template| template.syntax != Syntax::Hassil) {
            found.extend(check_template(schema, &voice, intent, template));
        }
    }
    if let Some((file, text)) = engine.locale().own_file("dialog.ron") {
        for template in engine.locale().phrasebook().say.values() {
            let Err(error) = environment().template_from_str(template).map(drop) else { continue };
            let line = text.lines().position(|line| line.contains(template.as_str())).map_or(0, |index| index + 1);
            found.push(Diagnostic::error(Origin::line(file, line), cause(&error)));
        }
    }
    found.sort();
    found.dedup();
    found
}

fn check_template(schema: &Schema, voice: &Voice, intent: &Intent, template: &Template) -> Vec<Diagnostic> {
    let blocks = intent.blocks.iter().map(|&block| &schema[block]);
    let unsaid = blocks.flat_map(|block| block.fixed.keys().chain(block.from_context.keys()));
    let filtered = intent.filters.iter().flat_map(|filter| filter.slots.keys());
    let names: BTreeSet<&str> = intent
        .slots
        .iter()
        .map(|slot| &schema[slot.slot])
        .chain(unsaid)
        .chain(filtered)
        .map(|name| name.as_str())
        .collect();
    // Filters are looked up only when they run, so it is tried with no slots and with all.
    let all: Vec<_> =
        names.iter().map(|&name| Slot { name: name.into(), value: 1.0.into(), ..Slot::default() }).collect();
    let is_certain = |error: &minijinja::Error| {
        use ErrorKind::{OutOfFuel, SyntaxError, UnknownFilter, UnknownFunction, UnknownTest};
        matches!(error.kind(), SyntaxError | UnknownFilter | UnknownTest | UnknownFunction | OutOfFuel)
    };
    if let Some(error) =
        [&all[..], &[]].into_iter().filter_map(|slots| voice.render(&template.text, slots).err()).find(is_certain)
    {
        let origin = template.origin_at(error.range().map_or(0, |range| range.start));
        return vec![
            Diagnostic::error(origin, cause(&error))
                .with_help("write a slot as {{ slot }}, and a condition as {% if slot %}..{% endif %}"),
        ];
    }
    let environment = environment();
    let paths = environment.template_from_str(&template.text).map(|parsed| parsed.undeclared_variables(true));
    let unknown = |path: String| {
        let mut steps = path.split('.');
        let (name, attribute) = (steps.next()?, steps.next());
        let (wrong, known, message) = if names.contains(name) {
            let slot = intent.slot(schema.slot_named(name)?).filter(|slot| schema.frames_of(slot).next().is_none())?;
            let columns =
                slot.types.iter().flat_map(|kind| schema.readers(kind)).flat_map(|&kind| schema.columns(kind));
            (attribute?, columns.chain(ATTRIBUTES).collect(), format!("`{name}` has no attribute `{}`", attribute?))
        } else {
            let known = names.iter().copied().chain(environment.globals().map(|(name, _)| name));
            (name, known.collect::<Vec<_>>(), format!("`{}` has no slot `{name}`", intent.name))
        };
        let origin = template.origin_at(template.text.rfind(&path).unwrap_or(0));
        let warning = Diagnostic::warning(origin, message).with_width(path.chars().count());
        let help = closest(wrong, known.iter().copied())
            .map_or("it prints as nothing".into(), |meant| format!("did you mean `{meant}`?"));
        (!known.contains(&wrong)).then(|| warning.with_help(help))
    };
    paths.unwrap_or_default().into_iter().filter_map(unknown).collect()
}
