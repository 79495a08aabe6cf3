//! Rasa's responses, where one plainly answers an intent: a retrieval intent's, or by a rule of two steps.

use crate::formats::tree::Node;
use crate::import::draft::Draft;
use crate::import::utterance::reply;

const NEEDS_RASA: &str = "stories, forms and actions still need Rasa; an intent may have a `reply`";

pub(super) fn read(documents: &[&Node], draft: &mut Draft) {
    let responses = || documents.iter().flat_map(|document| document.entries_of("responses"));
    let mut rules = Vec::new();
    for rule in documents.iter().flat_map(|document| document.items_of("rules")) {
        let is_answered = |action: &str| responses().any(|(name, _)| name.text().split('/').next() == Some(action));
        match plain_rule(rule).filter(|(_, action)| is_answered(action)) {
            Some(steps) => rules.push(steps),
            None => draft.warn(&rule.origin, "this rule is left out", NEEDS_RASA),
        }
    }
    for (name, variations) in responses() {
        let retrieved = name.text().strip_prefix("utter_").filter(|intent| intent.contains('/'));
        let ruled = rules.iter().filter(|(_, action)| *action == name.text()).map(|(intent, _)| *intent);
        let intents: Vec<_> = ruled.chain(retrieved).filter(|intent| draft.has_intent(intent)).collect();
        let plain = variations.items().iter().filter(|one| one.get("condition").or(one.get("channel")).is_none());
        let Some(text) = plain.filter_map(|one| one.text_of("text")).next().filter(|_| !intents.is_empty()) else {
            draft.warn(&name.origin, format!("the response `{}` is left out", name.text()), NEEDS_RASA);
            continue;
        };
        if variations.items().iter().map(|variation| variation.entries().len()).sum::<usize>() > 1 {
            let message = format!("`{}` keeps only its first text", name.text());
            draft.warn(&name.origin, message, "a reply is one text, with no images or buttons");
        }
        for intent in intents {
            draft.intent(intent).reply = Some(reply(text));
        }
    }
}

/// The intent and the action of a rule that says no more than that.
fn plain_rule(rule: &Node) -> Option<(&str, &str)> {
    match rule.items_of("steps") {
        [first, second] if rule.entries().len() <= 2 && first.entries().len() == 1 => {
            first.text_of("intent").zip(second.text_of("action"))
        }
        _ => None,
    }
}
