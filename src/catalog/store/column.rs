//! One value for each row of a table.

use bytes::Bytes;
use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;
use smol_str::format_smolstr;

use super::{Packed, Reader, Writer};
use crate::Name;

/// Byte strings laid end to end in memory, which costs four bytes each instead of an allocation.
#[derive(Clone, Debug, Default)]
pub struct Strings {
    bytes: Vec<u8>,
    ends: Vec<u32>,
}

impl Strings {
    pub fn push(&mut self, string: &[u8]) {
        self.push_with(|bytes| bytes.extend(string));
    }

    pub fn push_with(&mut self, append: impl FnOnce(&mut Vec<u8>)) {
        append(&mut self.bytes);
        self.ends.push(self.bytes.len() as u32);
    }

    pub fn shrink_to_fit(&mut self) {
        self.bytes.shrink_to_fit();
        self.ends.shrink_to_fit();
    }

    pub fn len(&self) -> usize {
        self.ends.len()
    }

    #[inline]
    pub fn get(&self, index: usize) -> &[u8] {
        let start = index.checked_sub(1).map_or(0, |previous| self.ends[previous]);
        &self.bytes[start as usize..self.ends[index] as usize]
    }

    /// For strings that were pushed as text.
    pub fn text(&self, index: usize) -> &str {
        str::from_utf8(self.get(index)).unwrap_or_default()
    }

    pub fn iter(&self) -> impl Iterator<Item = &[u8]> + Clone {
        (0..self.len()).map(|index| self.get(index))
    }
}

/// Each distinct value is stored once, and a row holds its code. Values such as `s41`, which all share a prefix and
/// end in a number, need only that number.
pub struct Column {
    codes: Packed,
    /// Where each distinct value starts in `values`; empty for a numbered column, whose prefix `values` holds.
    offsets: Packed,
    values: Bytes,
}

impl Column {
    pub fn write<'a>(rows: impl Iterator<Item = &'a [u8]> + Clone, out: &mut Writer) {
        let first = rows.clone().next().unwrap_or_default();
        let prefix = &first[..first.len() - first.iter().rev().take_while(|byte| byte.is_ascii_digit()).count()];
        match rows.clone().map(|row| plain_number(row.strip_prefix(prefix)?)).collect::<Option<Vec<_>>>() {
            Some(numbers) => {
                Packed::write(&numbers, out);
                Packed::write(&[], out);
                out.bytes(prefix);
            }
            None => Self::write_distinct(rows, out),
        }
    }

    /// Never numbers the values, so that [`Self::bytes`] can lend them.
    pub fn write_distinct<'a>(rows: impl Iterator<Item = &'a [u8]>, out: &mut Writer) {
        let mut distinct = IndexSet::<&[u8], FxBuildHasher>::default();
        let codes: Vec<u32> = rows.map(|row| distinct.insert_full(row).0 as u32).collect();
        Packed::write(&codes, out);
        let mut offsets = vec![0];
        distinct.iter().for_each(|value| offsets.push(offsets[offsets.len() - 1] + value.len() as u32));
        Packed::write(&offsets, out);
        out.section(|out| distinct.iter().for_each(|value| out.extend(*value)));
    }

    pub fn read(input: &mut Reader) -> Option<Self> {
        Some(Self { codes: Packed::read(input)?, offsets: Packed::read(input)?, values: input.bytes()? })
    }

    /// For a column from [`Self::write_distinct`].
    pub fn bytes(&self, row: usize) -> &[u8] {
        &self.values[self.offsets.range(self.codes.get(row) as usize)]
    }

    /// For a column from [`Self::write_distinct`].
    pub fn text(&self, row: usize) -> &str {
        str::from_utf8(self.bytes(row)).unwrap_or_default()
    }

    pub fn name(&self, row: usize) -> Name {
        match self.offsets.len() {
            0 => format_smolstr!("{}{}", String::from_utf8_lossy(&self.values), self.codes.get(row)),
            _ => self.text(row).into(),
        }
    }
}

/// Digits that print the same again: no sign and no leading zero.
fn plain_number(digits: &[u8]) -> Option<u32> {
    matches!(digits, [b'0'] | [b'1'..=b'9', ..]).then(|| str::from_utf8(digits).ok()?.parse().ok())?
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::testing::seeded(256))]

        #[test]
        fn numbered_and_other_values_come_back(rows in prop::collection::vec("é[0-9]{1,10}|é[1-9]|[a+]?", 0..4)) {
            let mut out = Writer::new();
            Column::write(rows.iter().map(String::as_bytes), &mut out);
            let column = Column::read(&mut Reader::open(out.finish().into()).unwrap()).unwrap();
            prop_assert_eq!((0..rows.len()).map(|row| column.name(row).to_string()).collect::<Vec<_>>(), rows);
        }
    }
}
