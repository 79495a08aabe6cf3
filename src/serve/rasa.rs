//! Results as Rasa's `POST /model/parse` gives them.

use std::sync::LazyLock;

use indexmap::{IndexMap, IndexSet};
use regex::Regex;
use serde_json::{Value as Json, json};

use crate::frame::{Parse, Slot};
use crate::schema::Schema;
use crate::text::{Sentence, Shape, Words};

const FALLBACK: &str = "nlu_fallback";
const RANKING_LENGTH: usize = 10;

/// `faq/hours` is the response `hours` of the retrieval intent `faq`.
fn base(intent: &str) -> &str {
    intent.split('/').next().unwrap_or(intent)
}

/// For a parse with its hypotheses.
pub fn message(schema: &Schema, parse: &Parse) -> Json {
    // Rasa's confidence is the intent's, whatever the entities.
    let summed = |name: fn(&str) -> &str| {
        let mut intents = IndexMap::<&str, f32>::new();
        intents.extend(
            parse.intent.iter().filter(|_| !parse.then.is_empty()).map(|intent| (name(intent), parse.confidence)),
        );
        for hypothesis in parse.hypotheses.iter().flatten().filter(|_| parse.then.is_empty()) {
            let total = intents.entry(name(&hypothesis.intent)).or_default();
            *total = (*total + hypothesis.confidence).min(1.0);
        }
        // The answer stays first, and no later intent seems likelier.
        let first = intents.first().map_or(1.0, |(_, confidence)| *confidence);
        intents.values_mut().for_each(|confidence| *confidence = confidence.min(first));
        intents.sort_by(|_, a, _, b| b.total_cmp(a));
        intents
    };
    let fallback = parse.intent.is_none().then_some((FALLBACK, parse.confidence));
    let ranking: Vec<Json> = fallback
        .into_iter()
        .chain(summed(base))
        .take(RANKING_LENGTH)
        .map(|(name, confidence)| json!({ "name": name, "confidence": confidence }))
        .collect();
    let mut entities = Vec::new();
    add_entities(&parse.slots, parse.confidence, &mut entities);
    let sentence = Sentence::new(&parse.text, &schema.language);
    let words = Words::new(&sentence);
    let tokens: Vec<_> = words
        .iter()
        .filter(|word| word.shape != Shape::Mark)
        .map(|word| sentence.code_points(word.source))
        .map(|place| [place.start, place.end])
        .collect();
    let mut message = json!({ "text": parse.text, "intent": ranking.first(), "entities": entities, "text_tokens": tokens, "intent_ranking": ranking });

    let retrieval: IndexSet<&str> =
        schema.intents.iter().filter(|intent| intent.name.contains('/')).map(|intent| base(&intent.name)).collect();
    message["response_selector"] = json!({ "all_retrieval_intents": retrieval, "default": selection(schema, &[]) });
    if let Some(full) = parse.intent.as_ref().filter(|intent| intent.contains('/')) {
        let responses: Vec<_> =
            summed(|intent| intent).into_iter().filter(|(intent, _)| base(intent) == base(full)).collect();
        message["intent"]["full_retrieval_intent_name"] = full.as_str().into();
        for key in ["default", base(full)] {
            message["response_selector"][key] = selection(schema, &responses);
        }
    }
    message
}

fn selection(schema: &Schema, responses: &[(&str, f32)]) -> Json {
    let total = responses.iter().map(|(_, confidence)| confidence).sum::<f32>().max(f32::MIN_POSITIVE);
    let (key, confidence) = responses.first().map_or((None, 0.0), |(key, confidence)| (Some(*key), confidence / total));
    let reply = key
        .and_then(|key| schema[schema.intent_named(None, key)?].reply.as_ref())
        .map(|reply| json!([{ "text": reply.text }]));
    let ranking: Vec<Json> = responses
        .iter()
        .map(|(key, confidence)| json!({ "confidence": confidence / total, "intent_response_key": key }))
        .collect();
    let response = json!({ "responses": reply, "confidence": confidence, "intent_response_key": key, "utter_action": format!("utter_{}", key.unwrap_or("None")) });
    json!({ "response": response, "ranking": ranking })
}

/// Rasa's entities are flat, and each has a place in the text; one that no words filled has an empty place.
fn add_entities(slots: &[Slot], confidence: f32, entities: &mut Vec<Json>) {
    for slot in slots {
        if let Some(frame) = &slot.frame {
            add_entities(&frame.slots, confidence, entities);
            continue;
        }
        let (start, end) = (slot.start.unwrap_or_default(), slot.end.unwrap_or_default());
        let mut entity = json!({ "entity": slot.name, "start": start, "end": end, "value": slot.value, "confidence_entity": confidence, "extractor": "sayso" });
        for (key, tag) in [("role", &slot.role), ("group", &slot.group)].into_iter().filter(|(_, tag)| tag.is_some()) {
            (entity[key], entity[format!("confidence_{key}")]) = (json!(tag), json!(confidence));
        }
        entities.push(entity);
    }
}

/// A button's `/intent@confidence{"entity": value}`, which Rasa takes at its word if the intent is known.
pub fn payload(text: &str, schema: &Schema) -> Option<Json> {
    static PAYLOAD: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"^/([^{@]+)(?:@([0-9.]+))?(\{.+\})?").expect("the expression is valid"));
    let parts = PAYLOAD.captures(Some(text.trim()).filter(|text| text.starts_with('/'))?)?;
    let name = parts[1].trim();
    if name != FALLBACK
        && !schema.intents.iter().any(|intent| intent.name == name || base(&intent.name) == name)
        && !is_rasas_own(name)
    {
        return None;
    }
    let confidence =
        parts.get(2).map_or(1.0, |given| given.as_str().parse::<f64>().map_or(0.0, |given| given.min(1.0)));
    let mut entities = Vec::new();
    if let Some(found) = parts.get(3) {
        let [start, end] = [found.start(), found.end()].map(|at| text.trim()[..at].chars().count());
        for (entity, values) in
            serde_json::from_str::<IndexMap<String, crate::frame::Value>>(found.as_str()).unwrap_or_default()
        {
            let each = values.into_list().into_iter();
            entities.extend(each.map(|value| json!({ "entity": entity, "value": value, "start": start, "end": end, "extractor": "RegexMessageHandler" })));
        }
    }
    let mut intent = json!({ "name": base(name), "confidence": confidence });
    let ranking = json!([intent]);
    if name.contains('/') {
        intent["full_retrieval_intent_name"] = name.into();
    }
    Some(json!({ "text": text.trim(), "intent": intent, "intent_ranking": ranking, "entities": entities }))
}

/// The intents that every Rasa domain has.
fn is_rasas_own(name: &str) -> bool {
    matches!(name, "restart" | "back" | "out_of_scope" | "session_start")
}
