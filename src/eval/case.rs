//! Expected results, and running them.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::dialog::{Step, StepRow, replay};
use crate::Name;
use crate::diagnostic::{Diagnostic, Origin};
use crate::engine::{Engine, Scratch};
use crate::formats::labelled;
use crate::formats::time::read_time;
use crate::frame::{Context, Label, Parse, Slot, Value};
use crate::resolve::Request;

#[derive(Clone, Debug, PartialEq)]
pub struct Case {
    pub origin: Origin,
    /// The sentence, or a dialog's first.
    pub text: String,
    pub context: Context,
    /// Of the sentence's first command. `None` if it must not be understood, and for a dialog.
    pub intent: Option<Name>,
    now: Option<jiff::ZonedDateTime>,
    /// One for each command of the sentence.
    frames: Vec<ExpectedFrame>,
    turns: Vec<Step>,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct ExpectedFrame {
    intent: Option<Name>,
    slots: Expected,
}

#[derive(Clone, Debug, PartialEq)]
enum Expected {
    Anything,
    Spans(Vec<Label>),
    Values(BTreeMap<Name, Value>),
}

#[derive(Deserialize)]
struct Row {
    text: Option<String>,
    context: Option<Context>,
    now: Option<String>,
    intent: Option<Name>,
    #[serde(default)]
    slots: serde_json::Value,
    #[serde(default)]
    then: Vec<FrameRow>,
    #[serde(default)]
    turns: Vec<StepRow>,
}

#[derive(Deserialize)]
pub(super) struct FrameRow {
    intent: Option<Name>,
    #[serde(default)]
    slots: serde_json::Value,
}

#[derive(Clone, Debug, PartialEq)]
pub struct CaseResult {
    pub passed: bool,
    /// Each on one line.
    pub expected: String,
    pub actual: String,
}

impl Case {
    /// Lines with an error are left out.
    pub fn read(file: &str, text: &str) -> (Vec<Self>, Vec<Diagnostic>) {
        labelled::read_lines(file, text, |row: Row, origin| {
            let turns: Vec<_> = row.turns.into_iter().map(Step::new).collect::<Result<_, _>>()?;
            let text =
                turns.first().map(|first| first.text.clone()).or(row.text).ok_or("a case needs `text` or `turns`")?;
            let frames = std::iter::once(FrameRow { intent: row.intent.clone(), slots: row.slots }).chain(row.then);
            let frames = frames.map(|frame| ExpectedFrame::new(frame, &text)).collect::<Result<_, _>>()?;
            let now = row.now.as_deref().map(read_time).transpose()?;
            Ok(Self { origin, text, context: row.context.unwrap_or_default(), intent: row.intent, now, frames, turns })
        })
    }

    fn is_dialog(&self) -> bool {
        !self.turns.is_empty()
    }

    /// The defaults with the case's own context and time.
    pub(crate) fn request(&self, defaults: &Request) -> Request {
        let mut request = Request { now: self.now.as_ref().unwrap_or(&defaults.now).clone(), ..defaults.clone() };
        request.context.extend(self.context.clone());
        request
    }

    /// `request` gives all but the case's own context and time.
    pub fn run(&self, engine: &Engine, request: &Request, scratch: &mut Scratch) -> CaseResult {
        let request = self.request(request);
        if self.is_dialog() {
            return replay(&self.turns, engine, &request, scratch);
        }
        self.judge(&engine.parse(&self.text, &request, scratch))
    }

    pub fn judge(&self, parse: &Parse) -> CaseResult {
        let expected: Vec<_> = self.frames.iter().map(|frame| frame.describe(&self.text)).collect();
        let passed = ExpectedFrame::all_agree(&self.frames, std::iter::once(parse).chain(&parse.then));
        CaseResult { passed, expected: expected.join(", then "), actual: summary(parse) }
    }
}

impl ExpectedFrame {
    /// Spans count in `text`.
    pub fn new(row: FrameRow, text: &str) -> Result<Self, String> {
        let slots = match row.slots {
            serde_json::Value::Null => Expected::Anything,
            serde_json::Value::Object(values) => {
                Expected::Values(values.into_iter().map(|(name, value)| (name.into(), value.into())).collect())
            }
            spans => Expected::Spans(labelled::labels(
                serde_json::from_value(spans).map_err(|error| error.to_string())?,
                text,
            )?),
        };
        Ok(Self { intent: row.intent, slots })
    }

    pub fn all_agree<'a>(expected: &[Self], mut found: impl Iterator<Item = &'a Parse>) -> bool {
        expected.iter().all(|frame| found.next().is_some_and(|parse| frame.agrees(parse))) && found.next().is_none()
    }

    fn agrees(&self, parse: &Parse) -> bool {
        self.intent == parse.intent
            && match &self.slots {
                Expected::Anything => true,
                Expected::Spans(labels) => spans_agree(labels, &parse.slots),
                Expected::Values(values) => *values == Slot::values(&parse.slots),
            }
    }

    pub fn describe(&self, text: &str) -> String {
        let slots = match &self.slots {
            Expected::Anything => String::new(),
            Expected::Spans(labels) => describe_labels(labels, text),
            Expected::Values(values) => {
                values.iter().map(|(name, value)| format!(" {name}={}", quoted(value))).collect()
            }
        };
        self.intent.as_ref().map_or_else(|| NOT_UNDERSTOOD.into(), |intent| format!("{intent}{slots}"))
    }
}

const NOT_UNDERSTOOD: &str = "not understood";

/// A result on one line, such as `order size="large"`.
pub fn summary(parse: &Parse) -> String {
    let own = parse
        .intent
        .as_ref()
        .map_or_else(|| NOT_UNDERSTOOD.into(), |intent| format!("{intent}{}", describe_slots(&parse.slots)));
    parse.then.iter().fold(own, |line, next| format!("{line}, then {}", summary(next)))
}

/// Whether the slots that words filled are the labelled ones, at every depth.
pub(super) fn spans_agree(labels: &[Label], slots: &[Slot]) -> bool {
    let said = || slots.iter().filter(|slot| slot.start.is_some());
    let agrees = |label: &Label, slot: &Slot| {
        (&label.name, Some(label.start), Some(label.end)) == (&slot.name, slot.start, slot.end)
            && match (&label.frame, &slot.frame) {
                (Some(wanted), Some(found)) => {
                    wanted.intent == found.intent && spans_agree(&wanted.slots, &found.slots)
                }
                (wanted, found) => wanted.is_none() && found.is_none(),
            }
    };
    labels.len() == said().count() && labels.iter().all(|label| said().any(|slot| agrees(label, slot)))
}

fn quoted(value: &Value) -> String {
    serde_json::to_string(value).unwrap_or_default()
}

fn describe_slots(slots: &[Slot]) -> String {
    let describe = |slot: &Slot| match &slot.frame {
        Some(frame) => format!(" {}=({}{})", slot.name, frame.intent, describe_slots(&frame.slots)),
        None => format!(" {}={}", slot.name, quoted(&slot.value)),
    };
    slots.iter().map(describe).collect()
}

pub(super) fn describe_frame(frame: Option<&crate::frame::LabelledFrame>, text: &str) -> String {
    frame.map_or_else(
        || NOT_UNDERSTOOD.into(),
        |frame| format!("{}{}", frame.intent, describe_labels(&frame.slots, text)),
    )
}

fn describe_labels(labels: &[Label], text: &str) -> String {
    let describe = |label: &Label| match &label.frame {
        Some(frame) => format!(" {}=({}{})", label.name, frame.intent, describe_labels(&frame.slots, text)),
        None => format!(
            " {}={}",
            label.name,
            quoted(&Value::Text(text.chars().take(label.end).skip(label.start).collect()))
        ),
    };
    labels.iter().map(describe).collect()
}
