//! Labelled sentences, one JSON object a line.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::decomposed::composed_line;
use crate::Name;
use crate::diagnostic::{Diagnostic, Origin};
use crate::frame::{Label, LabelledFrame, LabelledSentence, Value};

/// A file's further bad lines are only counted.
const MOST_DIAGNOSTICS: usize = 20;

#[derive(Serialize, Deserialize)]
struct Row {
    text: String,
    #[serde(default)]
    domain: Option<Name>,
    #[serde(deserialize_with = "Option::deserialize")]
    intent: Option<Name>,
    #[serde(default)]
    slots: Option<Vec<Slot>>,
}

/// A slot as files have it.
#[derive(Serialize, Deserialize)]
pub struct Slot {
    name: Name,
    #[serde(default)]
    value: Value,
    /// Null for a slot that no words filled, as `sayso parse` writes it.
    #[serde(deserialize_with = "Option::deserialize")]
    start: Option<usize>,
    #[serde(deserialize_with = "Option::deserialize")]
    end: Option<usize>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    role: Option<Value>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    group: Option<Value>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    frame: Option<Frame>,
}

#[derive(Serialize, Deserialize)]
struct Frame {
    intent: Name,
    #[serde(default)]
    slots: Vec<Slot>,
}

/// Lines with an error are left out.
pub fn read(file: &str, text: &str) -> (Vec<LabelledSentence>, Vec<Diagnostic>) {
    read_lines(file, text, |row, _| sentence(row))
}

#[cfg(feature = "cli")]
pub fn from_json(row: serde_json::Value) -> Result<LabelledSentence, String> {
    sentence(serde_json::from_value(row).map_err(|error| error.to_string())?)
}

fn sentence(row: Row) -> Result<LabelledSentence, String> {
    let slots = labels(row.slots.unwrap_or_default(), &row.text)?;
    Ok(LabelledSentence {
        frame: row.intent.map(|intent| LabelledFrame { intent, slots }),
        text: row.text,
        domain: row.domain,
    })
}

/// Reads each line that is not blank as JSON, and then through `convert`.
pub fn read_lines<R: DeserializeOwned, T>(
    file: &str,
    text: &str,
    convert: impl Fn(R, Origin) -> Result<T, String>,
) -> (Vec<T>, Vec<Diagnostic>) {
    let (mut rows, mut diagnostics, file) = (Vec::new(), Vec::new(), Name::from(file));
    if text.trim_start().starts_with('[') && serde_json::from_str::<serde::de::IgnoredAny>(text).is_ok() {
        let error = Diagnostic::error(Origin::line(file, 1), "this is a JSON list, not JSON Lines");
        return (rows, vec![error.with_help("put each object on a line of its own, as `jq -c '.[]'` does")]);
    }
    for (index, line) in text.lines().enumerate().filter(|(_, line)| !line.trim().is_empty()) {
        let (origin, line) = (Origin::line(file.clone(), index + 1), composed_line(line));
        let row = serde_json::from_str(&line).map_err(|error| {
            let column = line[..line.floor_char_boundary(error.column())].chars().count().max(1) as u32;
            Diagnostic::error(Origin { column, ..origin.clone() }, json_cause(&error))
                .with_help("each line is one JSON object")
        });
        match row.and_then(|row| convert(row, origin.clone()).map_err(|cause| Diagnostic::error(origin, cause))) {
            Ok(row) => rows.push(row),
            Err(error) => diagnostics.push(error),
        }
    }
    if let Some(more @ 1..) = diagnostics.len().checked_sub(MOST_DIAGNOSTICS) {
        diagnostics.truncate(MOST_DIAGNOSTICS);
        diagnostics.push(Diagnostic::error(Origin::file(file), format!("{more} more lines have errors")));
    }
    (rows, diagnostics)
}

/// serde's message without its position.
pub fn json_cause(error: &serde_json::Error) -> String {
    let message = error.to_string();
    message.rsplit_once(" at line ").map_or(&*message, |(cause, _)| cause).to_owned()
}

/// The slots that words fill, checked against their sentence.
pub fn labels(slots: Vec<Slot>, text: &str) -> Result<Vec<Label>, String> {
    labels_within(slots, text, 0..text.chars().count())
}

fn labels_within(slots: Vec<Slot>, text: &str, bounds: std::ops::Range<usize>) -> Result<Vec<Label>, String> {
    let mut labels = Vec::with_capacity(slots.len());
    for Slot { name, value, start, end, role, group, frame } in slots {
        let Some((start, end)) = start.zip(end) else { continue };
        if start >= end || start < bounds.start || end > bounds.end {
            return Err(format!(
                "the slot `{name}` is at {start}..{end}, but must be within {bounds:?}, counted in code points"
            ));
        }
        let frame = frame.map(|Frame { intent, slots }| {
            labels_within(slots, text, start..end).map(|slots| LabelledFrame { intent, slots })
        });
        let is_its_words = value.as_text().is_some_and(|value| value.chars().eq(text.chars().take(end).skip(start)));
        let value = Some(value).filter(|value| *value != Value::Null && !is_its_words);
        let [role, group] = [role, group].map(|tag| tag.map(|tag| tag.to_string().into()));
        labels.push(Label { name, start, end, value, role, group, frame: frame.transpose()? });
    }
    labels.sort_by_key(|label| label.start);
    Ok(labels)
}

/// One line, without its line break.
pub fn write(labelled: &LabelledSentence) -> String {
    fn slots(labels: &[Label], text: &str) -> Vec<Slot> {
        let slot = |label: &Label| Slot {
            name: label.name.clone(),
            value: label
                .value
                .clone()
                .unwrap_or_else(|| Value::Text(text.chars().take(label.end).skip(label.start).collect())),
            start: Some(label.start),
            end: Some(label.end),
            role: label.role.clone().map(Value::Text),
            group: label.group.clone().map(Value::Text),
            frame: label
                .frame
                .as_ref()
                .map(|frame| Frame { intent: frame.intent.clone(), slots: slots(&frame.slots, text) }),
        };
        labels.iter().map(slot).collect()
    }
    let LabelledSentence { text, domain, frame } = labelled;
    let slots = Some(frame.as_ref().map(|frame| slots(&frame.slots, text)).unwrap_or_default());
    let row = Row {
        text: text.clone(),
        domain: domain.clone(),
        intent: frame.as_ref().map(|frame| frame.intent.clone()),
        slots,
    };
    serde_json::to_string(&row).expect("rows have only text keys")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn good_lines_survive_bad_ones_and_a_round_trip() {
        let good = r#"{"text":"é tea","domain":null,"intent":"order","slots":[{"name":"drink","value":"tea","start":2,"end":5}]}"#;
        let (rows, errors) = read("a.jsonl", &format!("{good}\r\n\n{{\"text\": \"x\"}}\n{}", good.replace('5', "9")));
        assert_eq!(rows.iter().map(write).collect::<Vec<_>>(), [good]);
        assert_eq!(errors.iter().map(|error| error.origin.line).collect::<Vec<_>>(), [3, 4]);
    }
}
