//! A user's file as text.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use crate::diagnostic::{Diagnostic, Origin};

const LARGEST_FILE: u64 = 1 << 30;

pub(super) fn read_bytes(path: &Path, shown: &str) -> Result<Vec<u8>, Diagnostic> {
    let read = || -> io::Result<Option<Vec<u8>>> {
        let file = File::open(path)?;
        let (length, mut bytes) = (file.metadata()?.len(), Vec::new());
        if length > LARGEST_FILE {
            return Ok(None);
        }
        bytes.try_reserve_exact(length as usize)?;
        // A pipe tells no length beforehand.
        Ok((file.take(LARGEST_FILE + 1).read_to_end(&mut bytes)? as u64 <= LARGEST_FILE).then_some(bytes))
    };
    let error = |cause: &str| Diagnostic::error(Origin::file(shown), cause);
    let bytes = read().map_err(|cause| error(&format!("cannot read it: {cause}")))?;
    bytes.ok_or_else(|| error("the file is larger than 1 GiB").with_help("split it"))
}

/// A text file outside any project.
#[cfg(feature = "cli")]
pub fn read_text(path: &Path) -> Result<String, Diagnostic> {
    let shown = path.display().to_string();
    decode(&shown, read_bytes(path, &shown)?)
}

/// UTF-8, or UTF-16 by its byte order mark.
pub(super) fn decode(file: &str, bytes: Vec<u8>) -> Result<String, Diagnostic> {
    let mut decoded = Vec::new();
    let mut reader =
        encoding_rs_io::DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(&bytes[..]);
    let read =
        decoded.try_reserve(bytes.len()).map_err(io::Error::from).and_then(|()| reader.read_to_end(&mut decoded));
    read.map_err(|error| Diagnostic::error(Origin::file(file), format!("cannot read it: {error}")))?;
    let error = |line, cause| Diagnostic::error(Origin::line(file, line), cause).with_help("save the file as UTF-8");
    if decoded.iter().take(2).any(|&byte| byte == 0) {
        return Err(error(0, "this is not text, or it is UTF-16 without a byte order mark"));
    }
    // Spreadsheets on a Mac can end lines with CR alone.
    if !decoded.contains(&b'\n') {
        decoded.iter_mut().filter(|byte| **byte == b'\r').for_each(|byte| *byte = b'\n');
    }
    String::from_utf8(decoded).map_err(|fault| {
        let valid = &fault.as_bytes()[..fault.utf8_error().valid_up_to()];
        error(1 + valid.iter().filter(|&&byte| byte == b'\n').count(), "this line is not UTF-8")
    })
}
