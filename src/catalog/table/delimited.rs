//! TSV and CSV, as spreadsheets and people write them.

use std::borrow::Cow;

use super::header::{Filler, excerpt, title};
use super::{Problems, Table};
use crate::Name;

/// How many filled lines may stand above the header: titles, notes, Excel's `sep=;`.
const MOST_TITLE_LINES: usize = 10;

pub fn read(text: &str, is_tsv: bool, problems: &mut Problems) -> Table {
    let separators = if is_tsv { *b"\t,;|" } else { *b",;\t|" };
    let filled = || lines(text).enumerate().filter(|(_, (_, line))| line.contains(char::is_alphanumeric));
    let header = filled().take(MOST_TITLE_LINES + 1).find_map(|(index, (start, line))| {
        let mut readings = separators.into_iter().map(|separator| (separator, titles(line, separator)));
        let (separator, titles) = readings.find(|(_, titles)| titles.iter().any(|title| title == "name"))?;
        Some((index + 1, start + line.len(), separator, titles, line.starts_with('"')))
    });
    let Some((line, end, separator, titles, is_quoted)) = header else {
        let help = "start the file with a header line, such as `name` or `id,name,popularity`";
        match filled().next() {
            Some((index, (_, line))) => {
                problems.error(index + 1, format!("no column is called `name` in `{}`", excerpt(line)), help);
            }
            None => problems.error(0, "the catalog is empty", help),
        }
        return Table::new([]);
    };
    let Some(mut filler) = Filler::new(&titles, separator == b';', line, problems) else { return Table::new([]) };
    match separator {
        // A file that quotes its titles quotes every cell.
        b'\t' if is_tsv && !is_quoted => read_tsv(&text[end..], line, &mut filler, problems),
        _ => read_csv(&text[end..], line, separator, &mut filler, problems),
    }
    filler.table
}

/// Each line with its offset. A line ends in LF, CRLF or a lone CR.
fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let mut next = Some(0);
    std::iter::from_fn(move || {
        let start = next?;
        let rest = &text[start..];
        let length = rest.bytes().position(|byte| byte == b'\n' || byte == b'\r');
        next = length.map(|length| start + length + if rest[length..].starts_with("\r\n") { 2 } else { 1 });
        Some((start, &rest[..length.unwrap_or(rest.len())]))
    })
}

fn csv_reader(text: &str, separator: u8) -> csv::Reader<&[u8]> {
    csv::ReaderBuilder::new().delimiter(separator).has_headers(false).flexible(true).from_reader(text.as_bytes())
}

fn titles(line: &str, separator: u8) -> Vec<Name> {
    let record = csv_reader(line, separator).into_records().flatten().next().unwrap_or_default();
    record.iter().map(|cell| title(cell.trim().trim_matches('"'))).collect()
}

/// `rest` starts at the end of the header, which is on `header_line`.
fn read_tsv(rest: &str, header_line: usize, filler: &mut Filler, problems: &mut Problems) {
    for (index, (_, line)) in lines(rest).enumerate() {
        if line.contains("\"\"") {
            let cells: Vec<_> = line.split('\t').map(unquoted).collect();
            filler.push(cells.iter().map(AsRef::as_ref), header_line + index, problems);
        } else {
            filler.push(line.split('\t'), header_line + index, problems);
        }
    }
}

/// In TSV a quote is part of the value, unless the whole cell is quoted and holds a doubled one.
fn unquoted(cell: &str) -> Cow<'_, str> {
    match cell.strip_prefix('"').and_then(|cell| cell.strip_suffix('"')) {
        Some(inner) if inner.contains("\"\"") && inner.split("\"\"").all(|piece| !piece.contains('"')) => {
            inner.replace("\"\"", "\"").into()
        }
        _ => cell.into(),
    }
}

fn read_csv(rest: &str, header_line: usize, separator: u8, filler: &mut Filler, problems: &mut Problems) {
    let mut reader = csv_reader(rest, separator);
    let mut record = csv::StringRecord::new();
    let (mut line, mut counted, mut start) = (header_line, 0, 0);
    // Text in memory, read flexibly, gives the reader nothing to fail on.
    while let Ok(true) = reader.read_record(&mut record) {
        let end = reader.position().byte() as usize;
        let written = rest[start..end].trim_start_matches(['\r', '\n']);
        line += lines(&rest[counted..end - written.len()]).count() - 1;
        (counted, start) = (end - written.len(), end);
        let spans_lines = record.as_slice().contains(['\r', '\n']);
        if spans_lines && !is_well_quoted(written, separator) {
            problems.error(
                line,
                "a quote is not closed, and takes in the lines after it",
                "double a quote that is part of a value, and put the value in quotes",
            );
        } else if spans_lines {
            let cells: Vec<_> =
                record.iter().map(|cell| cell.split_whitespace().collect::<Vec<_>>().join(" ")).collect();
            filler.push(cells.iter().map(String::as_str), line, problems);
        } else {
            filler.push(record.iter(), line, problems);
        }
    }
}

/// Whether quotes come in pairs, each of which ends a cell or is followed by another.
fn is_well_quoted(record: &str, separator: u8) -> bool {
    let ends_cell = |after: &str| after.bytes().next().is_none_or(|next| [separator, b'\r', b'\n'].contains(&next));
    record.matches('"').count().is_multiple_of(2) && record.split('"').skip(2).step_by(2).all(ends_cell)
}
