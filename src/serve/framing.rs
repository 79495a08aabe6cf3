//! Wyoming's events: a line of JSON, then perhaps more data and a payload, whose lengths the line gives.

use std::io;

use serde::Deserialize;
use serde_json::{Map, Value, json};
use tokio::io::{AsyncBufRead, AsyncBufReadExt, AsyncReadExt};

use super::LARGEST_REQUEST;

#[derive(Debug, PartialEq)]
pub struct Event {
    pub kind: String,
    pub data: Map<String, Value>,
}

#[derive(Deserialize)]
struct Head {
    #[serde(rename = "type")]
    kind: String,
    data: Option<Map<String, Value>>,
    data_length: Option<u64>,
    payload_length: Option<u64>,
}

impl Event {
    pub fn new(kind: &str, data: Value) -> Self {
        let mut data = if let Value::Object(data) = data { data } else { Map::new() };
        data.retain(|_, value| !value.is_null());
        Self { kind: kind.into(), data }
    }

    /// The payload is audio, and is dropped.
    pub async fn read(input: &mut (impl AsyncBufRead + Unpin)) -> io::Result<Self> {
        let limit = LARGEST_REQUEST as u64;
        let mut bytes = Vec::new();
        input.take(limit).read_until(b'\n', &mut bytes).await?;
        let head: Head = serde_json::from_slice(&bytes)?;
        let [data_length, payload_length] = [head.data_length, head.payload_length].map(Option::unwrap_or_default);
        if data_length.max(payload_length) > limit {
            return Err(io::Error::new(io::ErrorKind::InvalidData, format!("the event is larger than {limit} bytes")));
        }
        let mut data = head.data.unwrap_or_default();
        if data_length > 0 {
            bytes.clear();
            input.take(data_length).read_to_end(&mut bytes).await?;
            data.append(&mut serde_json::from_slice(&bytes)?);
        }
        tokio::io::copy(&mut input.take(payload_length), &mut tokio::io::sink()).await?;
        Ok(Self { kind: head.kind, data })
    }

    /// The data follows the line, since clients limit the length of lines.
    pub fn write(&self, out: &mut Vec<u8>) {
        let data = Value::Object(self.data.clone()).to_string();
        out.extend(format!("{}\n{data}", json!({ "type": self.kind, "data_length": data.len() })).bytes());
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn read(mut bytes: &[u8]) -> io::Result<Event> {
        tokio::runtime::Builder::new_current_thread().build()?.block_on(Event::read(&mut bytes))
    }

    #[test]
    fn fuzz() {
        let seed = "{\"type\": \"a\", \"data\": {}, \"data_length\": 7, \"payload_length\": 2}\n{\"b\":1}xy";
        assert_eq!(read(seed.as_bytes()).unwrap(), Event::new("a", json!({ "b": 1 })));
        crate::testing::fuzz::fuzz(&[("event", seed)], |_, text, _| drop(read(text.as_bytes())));
    }

    proptest! {
        #![proptest_config(crate::testing::seeded(256))]

        #[test]
        fn events_come_back_whole_and_cut_ones_are_errors(text in "\\PC{0,20}\n?", cut in 0..60usize) {
            let (event, mut bytes) = (Event::new("transcript", json!({ "text": text })), Vec::new());
            event.write(&mut bytes);
            prop_assert_eq!(read(&bytes).unwrap(), event);
            prop_assert!(read(&bytes[..cut.min(bytes.len() - 1)]).is_err());
        }
    }
}
