//! An intent service for Home Assistant's voice pipelines.

use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use indexmap::IndexMap;
use serde_json::{Value as Json, json};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::net::TcpStream;

use super::framing::Event;
use super::{Desk, PATIENCE, Server, Stopping};
use crate::dialog::{self, Status};
use crate::frame::{Parse, Slot};

const MOST_CONVERSATIONS: usize = 1024;
const LONGEST_IDLE: Duration = Duration::from_secs(300);

pub struct Service {
    server: Arc<Server>,
    /// Home Assistant holds no state for us. The conversation that was silent longest comes first.
    conversations: Mutex<IndexMap<u64, dialog::State>>,
}

impl Service {
    pub fn new(server: Arc<Server>) -> Self {
        Self { server, conversations: Mutex::default() }
    }

    pub async fn talk(self: Arc<Self>, stream: TcpStream, mut stopping: Stopping) {
        let mut stream = BufReader::new(stream);
        loop {
            let next = tokio::time::timeout(LONGEST_IDLE, stream.fill_buf());
            if !tokio::select! { next = next => matches!(next, Ok(Ok([_, ..]))), _ = stopping.changed() => false } {
                return;
            }
            let Ok(event) = tokio::time::timeout(PATIENCE, Event::read(&mut stream)).await else { return };
            let (is_broken, service, mut bytes) = (event.is_err(), self.clone(), Vec::new());
            let answers = match event {
                Ok(event) => {
                    let size = event.data.get("text").and_then(Json::as_str).map_or(0, str::len);
                    self.server.clone().work(size, move |desk| service.answer(desk, &event)).await.unwrap_or_default()
                }
                Err(error) => vec![Event::new("error", json!({ "text": error.to_string(), "code": "bad-event" }))],
            };
            answers.iter().for_each(|answer| answer.write(&mut bytes));
            if !matches!(tokio::time::timeout(PATIENCE, stream.write_all(&bytes)).await, Ok(Ok(()))) || is_broken {
                return;
            }
        }
    }

    fn answer(&self, desk: Desk, event: &Event) -> Vec<Event> {
        let text = event.data.get("text");
        match event.kind.as_str() {
            "describe" => vec![describe(desk.engine.schema().language.tag())],
            "ping" => vec![Event::new("pong", json!({ "text": text }))],
            "transcript" | "recognize" => {
                self.recognise(desk, text.and_then(Json::as_str).unwrap_or_default(), event.data.get("context"))
            }
            _ => Vec::new(),
        }
    }

    fn recognise(&self, mut desk: Desk, text: &str, context: Option<&Json>) -> Vec<Event> {
        let (given, settings) = (|key: &str| context?.get(key)?.as_str(), &desk.snapshot.settings);
        let mapped = ["satellite_id", "device_id"].into_iter().find_map(|key| settings.areas.get(given(key)?));
        let area = given("area").or(mapped.or(settings.default_area.as_ref()).map(String::as_str));
        desk.request.context.extend(area.map(|area| ("area".into(), area.into())));

        let conversations = || self.conversations.lock().unwrap_or_else(PoisonError::into_inner);
        let id = given("conversation_id").map(|id| xxhash_rust::xxh3::xxh3_64(id.as_bytes()));
        let mut state = id.and_then(|id| conversations().shift_remove(&id)).unwrap_or_default();
        let turn = dialog::turn(desk.engine, &mut state, text, &desk.request, desk.scratch);
        if let Some(id) = id {
            let mut conversations = conversations();
            conversations.insert(id, state);
            if conversations.len() > MOST_CONVERSATIONS {
                conversations.shift_remove_index(0);
            }
        }

        let reply = as_jinja_text(&turn.reply);
        let intent = |(index, frame): (usize, &Parse)| {
            // Our own reply speaks for all the frames, so it goes with the last.
            let own = (index + 1 == turn.frames.len()).then_some(reply.as_str());
            let text = dialog::hassil_template(desk.engine, frame).or(own);
            let entities: Vec<Json> = Slot::values(&frame.slots)
                .into_iter()
                .map(|(name, value)| json!({ "name": name, "value": value }))
                .collect();
            Event::new(
                "intent",
                json!({ "name": frame.intent, "entities": entities, "text": text, "context": context }),
            )
        };
        let mark = |kind: &str| Event::new(kind, json!({ "context": context }));
        match (turn.status, turn.frames.len()) {
            (Status::Done, 1) => turn.frames.iter().enumerate().map(intent).collect(),
            (Status::Done, _) => [mark("intents-start")]
                .into_iter()
                .chain(turn.frames.iter().enumerate().map(intent))
                .chain([mark("intents-stop")])
                .collect(),
            (Status::Unknown, _) => vec![Event::new("not-recognized", json!({ "text": reply, "context": context }))],
            _ => {
                vec![Event::new("handled", json!({ "text": reply, "context": context, "continue_conversation": true }))]
            }
        }
    }
}

fn describe(language: &str) -> Event {
    let mut program = json!({
        "name": "sayso", "description": env!("CARGO_PKG_DESCRIPTION"), "version": env!("CARGO_PKG_VERSION"),
        "attribution": { "name": "sayso", "url": "" }, "installed": true,
    });
    let mut model = program.clone();
    model["languages"] = json!([language]);
    program["models"] = json!([model]);
    Event::new("info", json!({ "intent": [program] }))
}

/// A template that renders as this text. Every Jinja tag opens with a brace.
fn as_jinja_text(text: &str) -> String {
    text.replace('{', "{{ '{' }}")
}
