//! An array of integers in as few bits as their neighbourhood allows.

use std::ops::Range;

use bytes::Bytes;

use super::{Reader, Writer};

const BLOCK: usize = 64;

/// Blocks of 64 values, each stored as offsets from its smallest, so that runs and rising values cost little.
///
/// A block of `width` bits a value fills `width` 64-bit words, so the next block's start gives the width away.
pub struct Packed {
    len: usize,
    /// For each block, and once more at the end: its first word and its smallest value.
    blocks: Bytes,
    words: Bytes,
}

impl Packed {
    pub fn write(values: &[u32], out: &mut Writer) {
        let mut blocks = Vec::with_capacity(2 * (values.len() / BLOCK + 2));
        let mut words_written = 0;
        out.number(values.len());
        out.section(|out| {
            for block in values.chunks(BLOCK) {
                let (least, most) = block.iter().fold((u32::MAX, 0), |(a, b), &value| (a.min(value), b.max(value)));
                let width = u32::BITS - (most - least).leading_zeros();
                blocks.extend([words_written, least]);
                words_written += width;
                let (mut pending, mut bits) = (0u64, 0);
                for value in block {
                    pending |= u64::from(value - least) << bits;
                    bits += width;
                    if bits >= u32::BITS {
                        out.extend((pending as u32).to_le_bytes());
                        (pending, bits) = (pending >> u32::BITS, bits - u32::BITS);
                    }
                }
                if bits > 0 {
                    out.extend((pending as u32).to_le_bytes());
                }
            }
            // Lets every value be read with one whole word.
            out.extend([0; 8]);
        });
        blocks.push(words_written);
        out.section(|out| out.extend(blocks.iter().flat_map(|number| number.to_le_bytes())));
    }

    pub fn read(input: &mut Reader) -> Option<Self> {
        Some(Self { len: input.number()?, words: input.bytes()?, blocks: input.bytes()? })
    }

    pub fn len(&self) -> usize {
        self.len
    }

    #[inline]
    pub fn get(&self, index: usize) -> u32 {
        let block = &self.blocks[index / BLOCK * 8..][..12];
        let [start, least, end] = [0, 1, 2].map(|field| u32::from_le_bytes(block.as_chunks().0[field]));
        let width = (end - start) as usize;
        let bit = index % BLOCK * width;
        let word = u64::from_le_bytes(self.words[start as usize * 8 + bit / 8..][..8].as_chunks().0[0]);
        least + (word >> (bit % 8) & ((1 << width) - 1)) as u32
    }

    /// From one value to the next, for an array of offsets.
    #[inline]
    pub fn range(&self, index: usize) -> Range<usize> {
        self.get(index) as usize..self.get(index + 1) as usize
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::testing::seeded(128))]

        #[test]
        fn values_of_any_width_come_back(values in prop::collection::vec(any::<u32>(), 0..200), shift in 0..33u32) {
            let values: Vec<u32> = values.iter().map(|value| value.unbounded_shr(shift)).collect();
            let mut out = Writer::new();
            Packed::write(&values, &mut out);
            let packed = Packed::read(&mut Reader::open(out.finish().into()).unwrap()).unwrap();
            prop_assert_eq!((0..packed.len()).map(|index| packed.get(index)).collect::<Vec<_>>(), values);
        }
    }
}
