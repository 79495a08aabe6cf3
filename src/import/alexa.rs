//! Alexa interaction models: the language model, and the dialog model with its prompts.

use indexmap::{IndexMap, IndexSet};

use super::detect::Source;
use super::draft::{Draft, SlotType};
use super::utterance::{Utterance, escaped, reply, safe_name};
use super::values::ValueList;
use crate::formats::tree::Node;
use crate::grammar::Template;

const FALLBACK: &str = "AMAZON.FallbackIntent";

/// Alexa understands these intents without samples, so a model seldom has any.
const ENGLISH_SAMPLES: [(&str, &[&str]); 11] = [
    ("AMAZON.CancelIntent", &["cancel", "never mind", "forget it"]),
    ("AMAZON.HelpIntent", &["help", "help me", "can you help me"]),
    ("AMAZON.StopIntent", &["stop", "be quiet"]),
    ("AMAZON.YesIntent", &["yes", "yes please", "sure"]),
    ("AMAZON.NoIntent", &["no", "no thanks"]),
    ("AMAZON.NavigateHomeIntent", &["go home", "go to the home screen"]),
    ("AMAZON.NextIntent", &["next", "skip"]),
    ("AMAZON.PreviousIntent", &["previous", "go back"]),
    ("AMAZON.PauseIntent", &["pause"]),
    ("AMAZON.ResumeIntent", &["resume", "continue"]),
    ("AMAZON.RepeatIntent", &["repeat", "say that again"]),
];

pub(super) fn read(sources: &[&Source], draft: &mut Draft) {
    for document in sources.iter().flat_map(|source| &source.documents) {
        let model = document.get("interactionModel").unwrap_or(document);
        let language = model.get("languageModel").unwrap_or(model);
        if let Some(name) = language.get("invocationName") {
            draft.warn(&name.origin, "the invocation name is left out", "if people will say it, add it to `skip`");
        }
        let mut types = IndexMap::new();
        for kind in language.items_of("types") {
            let name = kind.text_of("name").unwrap_or_default();
            let values = values(kind, draft);
            // A slot type's values only guide Alexa, which passes on others too.
            types.insert(name, draft.list_type(name.trim_start_matches("AMAZON."), &values, true));
        }
        let all_samples = language.items_of("intents").iter().flat_map(|intent| intent.items_of("samples"));
        let taken = all_samples.map(|sample| sample.text().to_lowercase()).collect();
        for intent in language.items_of("intents") {
            read_intent(intent, &mut types, &taken, draft);
        }
        read_dialog(model, draft);
    }
}

fn values(kind: &Node, draft: &mut Draft) -> ValueList {
    let mut list = ValueList::default();
    for row in kind.items_of("values") {
        let names = row.get("name").unwrap_or(row);
        let name = names.get("value").unwrap_or(names).text();
        if name.is_empty() {
            draft.warn(&row.origin, "this value is left out", "it needs a `name` with a `value`");
        }
        let synonyms: Vec<_> = names.items_of("synonyms").iter().map(Node::text).collect();
        draft.diagnostics.extend(list.declare(name, &synonyms, &row.origin));
        if let Some(id) = row.text_of("id") {
            list.set_id(name, id);
        }
    }
    list
}

fn built_in_type(name: &str, slot: &Node, draft: &mut Draft) -> SlotType {
    SlotType::built_in(match name.trim_start_matches("AMAZON.") {
        "NUMBER" | "FOUR_DIGIT_NUMBER" => &["number"],
        "Ordinal" => &["ordinal"],
        "DATE" => &["date"],
        "TIME" => &["time"],
        "DURATION" => &["duration"],
        "SearchQuery" | "LITERAL" => &["text"],
        _ => {
            let help = "put its values in a catalog, and use it as `{catalog*:slot}`";
            draft.warn(&slot.origin, format!("the model has no values for `{name}`, so it takes any text"), help);
            &["text"]
        }
    })
}

fn read_intent<'a>(
    intent: &'a Node,
    types: &mut IndexMap<&'a str, SlotType>,
    taken: &IndexSet<String>,
    draft: &mut Draft,
) {
    let Some(name) = intent.text_of("name") else {
        return draft.warn(&intent.origin, "this intent is left out", "it needs a `name`");
    };
    let samples = intent.items_of("samples");
    if name == FALLBACK {
        for sample in samples {
            draft.add_example(None, Utterance { text: sample.text().into(), labels: Vec::new() });
        }
        return draft.warn(&intent.origin, format!("`{name}` is left out"), "what is not understood has a null intent");
    }
    let mut slots = IndexMap::new();
    for slot in intent.items_of("slots") {
        let kind = slot.text_of("type").unwrap_or_default();
        let kind = types.entry(kind).or_insert_with(|| built_in_type(kind, slot, draft));
        slots.insert(safe_name(slot.text_of("name").unwrap_or_default()), (kind.clone(), slot));
    }
    let mut in_patterns = IndexSet::new();
    for sample in samples {
        let pattern = pattern(sample.text(), |slot| {
            let slot = safe_name(slot);
            let kind = slots.get(&slot).map(|(kind, _)| kind.clone()).unwrap_or_else(|| {
                draft.warn(&sample.origin, format!("`{slot}` is not declared, so it takes any text"), "give it a type");
                SlotType::built_in(&["text"])
            });
            let reference = draft.reference(&kind, &slot);
            in_patterns.insert(slot);
            reference
        });
        match pattern {
            Some(pattern) => draft.add_pattern(name, &pattern, IndexMap::new()),
            None => draft.warn(&sample.origin, "this sample is left out", "a `{` is never closed"),
        }
    }
    add_built_in_samples(name, intent, taken, draft);
    if !draft.has_intent(name) {
        return draft.warn(&intent.origin, format!("`{name}` is left out: it has no samples"), "add it with patterns");
    }
    for (slot, (kind, written)) in slots {
        if !in_patterns.contains(&slot) {
            draft.slot(name, &slot).type_name = kind.names.first().cloned();
        }
        if written.get("multipleValues").and_then(|many| many.flag("enabled")) == Some(true) {
            draft.slot(name, &slot).many = true;
            let help = "repeat it in the patterns, as in `{item} [[and] {item}]+`";
            draft.warn(&written.origin, format!("the patterns take one `{slot}`, where Alexa took several"), help);
        }
        if let Some(first) = written.items_of("samples").first() {
            let message = format!("the sample answers for `{slot}` are left out");
            draft.warn(&first.origin, message, "a dialog finds the slot's value in the answer without them");
        }
    }
}

fn add_built_in_samples(name: &str, intent: &Node, taken: &IndexSet<String>, draft: &mut Draft) {
    let is_english = draft.language.as_ref().is_none_or(|language| language.primary() == "en");
    let Some((_, samples)) = ENGLISH_SAMPLES.iter().find(|(known, _)| is_english && *known == name) else { return };
    for sample in samples.iter().filter(|&&sample| !taken.contains(sample)) {
        draft.add_pattern(name, sample, IndexMap::new());
    }
    let message = format!("Alexa's own sentences for `{name}` are not in the model: a few common ones stand in");
    draft.warn(&intent.origin, message, "add the others that people say");
}

/// A sample with each `{slot}`, or the older `{words|slot}`, as the caller writes it.
fn pattern(sample: &str, mut slot: impl FnMut(&str) -> String) -> Option<String> {
    let mut pieces = sample.split('{');
    let mut pattern = escaped(pieces.next()?);
    for piece in pieces {
        let (inside, rest) = piece.split_once('}')?;
        pattern += &slot(inside.rsplit('|').next()?);
        pattern += &escaped(rest);
    }
    Some(pattern)
}

fn read_dialog(model: &Node, draft: &mut Draft) {
    let mut unused: IndexMap<_, _> = model.items_of("prompts").iter().map(|one| (one.text_of("id"), one)).collect();
    let prompts = unused.clone();
    for intent in model.get("dialog").map_or(&[][..], |dialog| dialog.items_of("intents")) {
        let Some(name) = intent.text_of("name").filter(|name| draft.has_intent(name)) else { continue };
        let slots = intent.items_of("slots");
        draft.intent(name).confirm =
            slots.iter().chain([intent]).any(|one| one.flag("confirmationRequired") == Some(true));
        for slot in slots {
            if let Some(validation) = slot.items_of("validations").first() {
                draft.warn(
                    &validation.origin,
                    "validations are left out",
                    "a class or a `Range` limits a slot's values",
                );
            }
            if slot.flag("elicitationRequired") != Some(true) {
                continue;
            }
            let id = slot.get("prompts").and_then(|prompts| prompts.text_of("elicitation"));
            unused.shift_remove(&id);
            let slot_name = safe_name(slot.text_of("name").unwrap_or_default());
            let question = prompts.get(&id).and_then(|prompt| question(prompt, draft)).unwrap_or_else(|| {
                draft.warn(
                    &slot.origin,
                    format!("`{slot_name}` has no prompt, so its name is asked"),
                    "edit its `ask`",
                );
                reply(&format!("{slot_name}?"))
            });
            draft.slot(name, &slot_name).ask = Some(question);
        }
    }
    for (id, prompt) in unused {
        let help = "only questions for required slots are kept; `confirm` asks about the whole intent in its own words";
        draft.warn(&prompt.origin, format!("the prompt `{}` is left out", id.unwrap_or_default()), help);
    }
}

fn question(prompt: &Node, draft: &mut Draft) -> Option<Template> {
    let (first, others) = prompt.items_of("variations").split_first()?;
    if let Some(second) = others.first() {
        draft.warn(&second.origin, "only a prompt's first variation is kept", "a slot has one `ask`");
    }
    let text = first.text_of("value")?;
    if first.text_of("type") != Some("SSML") {
        return Some(reply(text));
    }
    let spoken: String = text.split('<').map(|piece| piece.split_once('>').map_or(piece, |(_, text)| text)).collect();
    let entities = [("&lt;", "<"), ("&gt;", ">"), ("&quot;", "\""), ("&apos;", "'"), ("&amp;", "&")];
    Some(reply(entities.iter().fold(spoken, |text, (entity, letter)| text.replace(entity, letter)).trim()))
}
