//! Cases of several turns: reading, replaying and writing them.

use serde::Deserialize;
use serde_json::json;

use super::case::{CaseResult, ExpectedFrame, FrameRow, summary};
use crate::dialog::{self, State, Status, Turn};
use crate::engine::{Engine, Scratch};
use crate::frame::{Context, Slot};
use crate::resolve::Request;

/// What is said in one turn, and as much as the case expects of the answer.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Step {
    pub text: String,
    context: Context,
    wait: u32,
    status: Option<Status>,
    reply: Option<String>,
    frames: Option<Vec<ExpectedFrame>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct StepRow {
    text: String,
    #[serde(default)]
    context: Context,
    /// The seconds that pass before it.
    #[serde(default)]
    wait: u32,
    status: Option<Status>,
    reply: Option<String>,
    frames: Option<Vec<FrameRow>>,
}

impl Step {
    pub fn new(StepRow { text, context, wait, status, reply, frames }: StepRow) -> Result<Self, String> {
        let frames =
            frames.map(|rows| rows.into_iter().map(|row| ExpectedFrame::new(row, &text)).collect()).transpose()?;
        Ok(Self { text, context, wait, status, reply, frames })
    }

    fn is_met_by(&self, turn: &Turn) -> bool {
        self.status.is_none_or(|status| status == turn.status)
            && self.reply.as_ref().is_none_or(|reply| *reply == turn.reply)
            && self.frames.as_ref().is_none_or(|frames| ExpectedFrame::all_agree(frames, turn.frames.iter()))
    }

    fn describe(&self) -> String {
        let frames = self.frames.iter().flatten().map(|frame| frame.describe(&self.text));
        describe(self.status, frames, self.reply.as_deref())
    }
}

/// The result tells of the first turn that fails, or else of the last.
pub(super) fn replay(steps: &[Step], engine: &Engine, request: &Request, scratch: &mut Scratch) -> CaseResult {
    let (mut state, mut now) = (State::default(), request.now.clone());
    let mut result = CaseResult { passed: true, expected: String::new(), actual: String::new() };
    for (number, step) in (1..).zip(steps) {
        now = now.checked_add(std::time::Duration::from_secs(step.wait.into())).unwrap_or(now);
        let mut request = Request { now: now.clone(), ..request.clone() };
        request.context.extend(step.context.clone());
        let turn = dialog::turn(engine, &mut state, &step.text, &request, scratch);
        let place = format!("turn {number}, {:?}:", step.text);
        result = CaseResult {
            passed: step.is_met_by(&turn),
            expected: format!("{place} {}", step.describe()),
            actual: format!(
                "{place} {}",
                describe(Some(turn.status), turn.frames.iter().map(summary), Some(&turn.reply))
            ),
        };
        if !result.passed {
            break;
        }
    }
    result
}

fn describe(status: Option<Status>, frames: impl Iterator<Item = String>, reply: Option<&str>) -> String {
    let parts = status.iter().map(Status::to_string).chain(frames).chain(reply.map(|reply| format!("{reply:?}")));
    parts.collect::<Vec<_>>().join("; ")
}

/// The line of a cases file that replays a dialog: each turn's sentence, its request and what was answered.
///
/// It expects the statuses and the frames, but not the replies, so that rewording one breaks no case.
pub fn dialog_case<'a>(turns: impl IntoIterator<Item = (&'a str, &'a Request, &'a Turn)>) -> String {
    let (mut rows, mut start, mut passed) = (Vec::new(), None, 0);
    for (text, request, turn) in turns {
        let mut row = format!(r#"{{"text": {}, "status": "{}""#, json!(text), turn.status);
        let frames: Vec<_> = turn
            .frames
            .iter()
            .map(|frame| json!({"intent": frame.intent, "slots": Slot::values(&frame.slots)}))
            .collect();
        let since = request.now.timestamp().as_second() - start.get_or_insert(&request.now).timestamp().as_second();
        let wait = (since - passed).max(0);
        passed += wait;
        let optional = [
            ("frames", json!(frames), frames.is_empty()),
            ("context", json!(request.context), request.context.is_empty()),
            ("wait", json!(wait), wait == 0),
        ];
        for (key, value, _) in optional.iter().filter(|(.., is_empty)| !is_empty) {
            row += &format!(r#", "{key}": {value}"#);
        }
        rows.push(row + "}");
    }
    format!(r#"{{"turns": [{}], "now": {}}}"#, rows.join(", "), json!(start))
}
