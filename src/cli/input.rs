//! Standard input in batches of lines.

use std::io::{self, BufRead, BufReader, IsTerminal, Read};

/// Few enough that threads end together, and enough that they seldom meet.
pub const LINES_A_BATCH: usize = 256;
/// Of a longer line, only one byte more is kept.
pub const LONGEST_LINE: usize = 4 << 20;
const BUFFER: usize = 256 << 10;

/// Lines without their line feeds.
pub type Batch = Vec<Vec<u8>>;

/// A batch ends where input pauses, so that a program can wait for each answer.
pub fn batches() -> impl Iterator<Item = io::Result<Batch>> + Send {
    let stdin = io::stdin();
    // The decoder reads ahead for a byte order mark, which would make a typist wait.
    let input: Box<dyn Read + Send> = match stdin.is_terminal() {
        true => Box::new(stdin),
        false => {
            Box::new(encoding_rs_io::DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(stdin))
        }
    };
    let mut input = BufReader::with_capacity(BUFFER, input);
    std::iter::from_fn(move || batch(&mut input).map(|batch| (!batch.is_empty()).then_some(batch)).transpose()).fuse()
}

fn batch(input: &mut BufReader<impl Read>) -> io::Result<Batch> {
    let mut lines = Batch::new();
    while lines.is_empty() || lines.len() < LINES_A_BATCH && input.buffer().contains(&b'\n') {
        let mut line = Vec::new();
        if input.take(LONGEST_LINE as u64 + 1).read_until(b'\n', &mut line)? == 0 {
            break;
        }
        if line.pop_if(|byte| *byte == b'\n').is_some() {
            lines.push(line);
        } else if line.len() > LONGEST_LINE {
            input.skip_until(b'\n')?;
            lines.push(line);
        } else {
            // A file whose lines end in CR alone arrives as one last line.
            lines.extend(line.split_inclusive(|byte| *byte == b'\r').map(<[u8]>::to_vec));
        }
    }
    Ok(lines)
}
