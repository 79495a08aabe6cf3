//! Composing the accents in a labelled sentence, which moves its offsets.

use std::borrow::Cow;

use serde_json::{Map, Value};

use crate::text::composed;

pub fn composed_line(line: &str) -> Cow<'_, str> {
    let Cow::Owned(unmoved) = composed(line) else { return line.into() };
    let Ok(mut row) = serde_json::from_str(line) else { return unmoved.into() };
    move_offsets(&mut row, "");
    composed(row.to_string())
}

/// `text` is the sentence that the value belongs to.
fn move_offsets(value: &mut Value, text: &str) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(|item| move_offsets(item, text)),
        Value::Object(fields) => {
            let is_slot = fields.contains_key("start");
            let own = fields.get("text").and_then(Value::as_str).filter(|_| !is_slot).map(str::to_owned);
            move_span(fields, text);
            fields.values_mut().for_each(|field| move_offsets(field, own.as_deref().unwrap_or(text)));
        }
        _ => {}
    }
}

fn move_span(slot: &mut Map<String, Value>, text: &str) -> Option<()> {
    let [start, end] = [slot.get("start")?.as_u64()? as usize, slot.get("end")?.as_u64()? as usize];
    // The file may have been decomposed after its offsets were counted.
    let words: String = composed(text).chars().take(end).skip(start).collect();
    if slot.get("value").and_then(Value::as_str).is_some_and(|value| composed(value) == words) {
        return None;
    }
    for (key, offset) in [("start", start), ("end", end)] {
        let before: String = text.chars().take(offset).collect();
        slot[key] = (offset - before.chars().count()).saturating_add(composed(&before).chars().count()).into();
    }
    Some(())
}

#[cfg(test)]
mod tests {
    #[test]
    fn offsets_may_count_the_text_as_it_is_or_as_it_was() {
        let line = |start, end| {
            format!(r#"{{"slots":[{{"end":{end},"start":{start},"value":"Zürich"}}],"text":"à Zürich now"}}"#)
        };
        for (start, end) in [(2, 8), (3, 10)] {
            let decomposed = line(start, end).replace('à', "a\u{300}").replace('ü', "u\u{308}");
            assert_eq!(super::composed_line(&decomposed), line(2, 8));
        }
    }
}
