//! Rasa's examples: `[words](entity)`, `[words](entity:value)`, `[words]{"entity": ..}` and `[words][{..}, {..}]`.

use serde_json::Value as Json;

use crate::diagnostic::Origin;
use crate::frame::{Label, Value};
use crate::import::draft::Draft;
use crate::import::utterance::Utterance;

const SYNTAX: &str = r#"write `[words](entity)` or `[words]{"entity": "name"}`"#;

pub(super) fn read(example: &str, origin: &Origin, draft: &mut Draft) -> Utterance {
    let mut utterance = Utterance::default();
    let mut rest = example;
    while let Some((head, after)) = rest.split_once(']') {
        let Some((before, words)) = head.rsplit_once('[') else {
            utterance.text.extend([head, "]"]);
            rest = after;
            continue;
        };
        utterance.text.push_str(before);
        // Rasa itself takes a space here for plain text, and then learns the JSON as words.
        let spaced = Some(after.trim_start()).filter(|spaced| spaced.starts_with(['{', '(']));
        match annotation(spaced.unwrap_or(after), origin, draft) {
            Some((label, remainder)) => {
                if after.starts_with(' ') {
                    let message = format!("`[{words}]` is read as an entity, despite the space after it");
                    draft.warn(origin, message, "Rasa took it for plain text; if it is, remove the label");
                }
                match label {
                    Some(label) => utterance.push_labelled(words, label),
                    None => utterance.text.push_str(words),
                }
                rest = remainder;
            }
            None => {
                draft.warn(origin, format!("`[{words}]` names no entity, so it stays plain text"), SYNTAX);
                utterance.text.extend(["[", words, "]"]);
                rest = after;
            }
        }
    }
    utterance.text.push_str(rest);
    utterance
}

/// The label at the start of the text, if it can be read, and the text after it.
fn annotation<'a>(text: &'a str, origin: &Origin, draft: &mut Draft) -> Option<(Option<Label>, &'a str)> {
    if let Some(inside) = text.strip_prefix('(') {
        let (inside, rest) = inside.split_once(')')?;
        let (name, value) = inside.split_once(':').map_or((inside, None), |(name, value)| (name, Some(value.trim())));
        let label = Label { name: name.trim().into(), value: value.map(Value::from), ..Label::default() };
        return (!label.name.is_empty()).then_some((Some(label), rest));
    }
    let close = [("{", '}'), ("[{", ']')].into_iter().find(|(open, _)| text.starts_with(open))?.1;
    let (json, rest) = text.split_at(text.find(close)? + 1);
    let parsed = serde_json::from_str(json).or_else(|_| serde_json::from_str(&json.replace(['\'', '“', '”'], "\"")));
    let entities = match parsed {
        Ok(Json::Array(entities)) => entities,
        entity => entity.into_iter().collect(),
    };
    if entities.len() > 1 {
        draft.warn(origin, "these words have several entities, and keep only the first", "words fill one slot");
    }
    let label = entities.first().and_then(|entity| label(entity, origin, draft));
    if label.is_none() {
        draft.warn(origin, format!("`{json}` cannot be read, so its words have no label"), SYNTAX);
    }
    Some((label, rest))
}

fn label(entity: &Json, origin: &Origin, draft: &mut Draft) -> Option<Label> {
    let mut name = |key: &str| {
        let given = Value::from(entity.get(key).filter(|given| !given.is_null())?.clone()).to_string();
        if given != given.trim() {
            let message = format!("the {key} `{given}` is read as `{}`", given.trim());
            draft.warn(origin, message, "Rasa kept the space, and so had two of them");
        }
        Some(given.trim().into()).filter(|name: &crate::Name| !name.is_empty())
    };
    let (name, role, group) = (name("entity")?, name("role"), name("group"));
    let value = entity.get("value").filter(|value| !value.is_null()).cloned().map(Value::from);
    Some(Label { name, role, group, value, ..Label::default() })
}
