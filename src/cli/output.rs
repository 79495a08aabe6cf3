//! Results, on standard output.

use std::io::{self, Write};

use crate::text::printable;

/// Writes a whole report. A reader that stops early changes nothing, not even the exit status.
pub fn print(out: &[u8]) -> io::Result<()> {
    io::stdout()
        .write_all(out)
        .or_else(|error| if error.kind() == io::ErrorKind::BrokenPipe { Ok(()) } else { Err(error) })
}

/// One line of JSON, in which no control character is left as it is.
pub fn write_json(out: &mut Vec<u8>, value: &impl serde::Serialize) {
    let start = out.len();
    serde_json::to_writer(&mut *out, value).expect("results have only text keys");
    end_json_line(out, start);
}

/// Ends the JSON that was written from `start` on.
pub fn end_json_line(out: &mut Vec<u8>, start: usize) {
    // JSON allows DEL and the C1 controls unescaped, but terminals act on them.
    if out[start..].iter().fold(false, |found, &byte| found | (byte == 0x7f) | (byte == 0xc2)) {
        let line = out.split_off(start);
        for letter in String::from_utf8_lossy(&line).chars() {
            out.extend(
                if letter.is_control() { format!("\\u{:04x}", letter as u32) } else { letter.to_string() }.bytes(),
            );
        }
    }
    out.push(b'\n');
}

/// One line of text for people.
pub fn write_text(out: &mut Vec<u8>, line: &str) {
    out.extend(printable(line).bytes().chain([b'\n']));
}
