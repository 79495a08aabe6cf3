//! What finds the few names that are worth comparing with misspelt words.
//!
//! One edit leaves a name's beginning or its end whole, and two leave at least one of its thirds. Beginnings are
//! ranges of the fst; middles, ends and sounds are hashed into buckets. A 32-bit signature then rules out most of
//! what those hold, without reading any name.

use std::ops::Range;

use bytes::Bytes;
use rayon::prelude::*;
use rphonetic::{DoubleMetaphone, Encoder};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::fold::{IN_DIGITS, SHORTENED};
use super::store::{Packed, Reader, Writer};

/// Catalogs with fewer names than this are scanned whole, and have no buckets.
pub const SMALL: usize = 4096;
/// From this many bytes on, a key is cut in three.
const THIRDS: usize = 10;
const LONGEST_PIECE: usize = 8;
/// Longer names survive a misheard word by their pieces, and shorter ones all sound alike.
const SOUNDED: Range<usize> = 5..16;
const POSTINGS_A_BUCKET: usize = 16;
const LENGTH_SHIFT: u32 = 26;

pub struct Sketches {
    signatures: Bytes,
    bucket_ranges: Packed,
    postings: Packed,
    /// A Bloom filter of the words in the names.
    words: Bytes,
}

/// [`Sketches`] before they are written.
pub struct Drawn {
    signatures: Vec<u8>,
    bucket_ranges: Vec<u32>,
    postings: Vec<u32>,
    words: Vec<u8>,
}

impl Sketches {
    pub fn draw(keys: &[&[u8]], words: impl Iterator<Item = u32>) -> Drawn {
        let signatures = keys.iter().flat_map(|key| signature(unmarked(key)).to_le_bytes()).collect();
        let buckets = 2 * keys.len() / POSTINGS_A_BUCKET;
        let mut pairs: Vec<(u32, u32)> = Vec::new();
        if keys.len() >= SMALL {
            pairs.par_extend(keys.par_iter().enumerate().flat_map_iter(|(name, key)| {
                let (key, size) = (unmarked(key), piece_size(unmarked(key).len()));
                let hashes = [end(key, size), middle(key, size, size).filter(|_| key.len() >= THIRDS), sound_hash(key)];
                hashes.into_iter().flatten().map(move |hash| (bucket(hash, buckets) as u32, name as u32))
            }));
            pairs.par_sort_unstable();
        }
        let mut bucket_ranges = vec![0; if pairs.is_empty() { 0 } else { buckets + 1 }];
        pairs.iter().for_each(|(bucket, _)| bucket_ranges[*bucket as usize + 1] += 1);
        (1..bucket_ranges.len()).for_each(|bucket| bucket_ranges[bucket] += bucket_ranges[bucket - 1]);
        let mut filter = vec![0u8; keys.len().clamp(32, 2 * SMALL) + keys.len() * 3 / 4];
        let size = filter.len();
        words.flat_map(|word| bits(word, size)).for_each(|bit| filter[bit / 8] |= 1 << (bit % 8));
        Drawn { signatures, bucket_ranges, postings: pairs.into_iter().map(|(_, name)| name).collect(), words: filter }
    }

    pub fn read(input: &mut Reader) -> Option<Self> {
        Some(Self {
            signatures: input.bytes()?,
            bucket_ranges: Packed::read(input)?,
            postings: Packed::read(input)?,
            words: input.bytes()?,
        })
    }

    pub fn signatures(&self) -> &[[u8; 4]] {
        self.signatures.as_chunks().0
    }

    /// The names that may have a piece or sound with this hash.
    pub fn bucket(&self, hash: u64) -> impl ExactSizeIterator<Item = usize> {
        let buckets = self.bucket_ranges.len().saturating_sub(1);
        let range = if buckets == 0 { 0..0 } else { self.bucket_ranges.range(bucket(hash, buckets)) };
        range.map(|at| self.postings.get(at) as usize)
    }

    /// Whether some name has this word; now and then it says so wrongly.
    pub fn has_word(&self, word: &[u8]) -> bool {
        bits(hash_word(word), self.words.len()).into_iter().all(|bit| self.words[bit / 8] >> (bit % 8) & 1 == 1)
    }
}

impl Drawn {
    pub fn write(&self, out: &mut Writer) {
        out.bytes(&self.signatures);
        Packed::write(&self.bucket_ranges, out);
        Packed::write(&self.postings, out);
        out.bytes(&self.words);
    }
}

pub fn unmarked(key: &[u8]) -> &[u8] {
    key.strip_suffix(&[IN_DIGITS]).or_else(|| key.strip_suffix(&[SHORTENED])).unwrap_or(key)
}

/// Whether each letter occurs an odd number of times, and the length in characters.
pub fn signature(key: &[u8]) -> u32 {
    let last_bytes = (0..key.len()).filter(|&at| key.get(at + 1).is_none_or(|next| next & 0xc0 != 0x80));
    let (parities, length) =
        last_bytes.fold((0, 0), |(bits, length), at| (bits ^ 1 << (u32::from(key[at]) % LENGTH_SHIFT), length + 1));
    parities | length.min(63) << LENGTH_SHIFT
}

/// At most twice the number of edits between two keys.
#[inline(always)]
pub fn half_edits(a: u32, b: u32) -> u32 {
    ((a ^ b) << (32 - LENGTH_SHIFT)).count_ones() + (a >> LENGTH_SHIFT).abs_diff(b >> LENGTH_SHIFT)
}

/// How many bytes of a key of this length make its beginning, its middle or its end.
pub fn piece_size(length: usize) -> usize {
    if length < THIRDS { length.saturating_sub(1) / 2 } else { (length / 3).min(LONGEST_PIECE) }
}

pub fn end(key: &[u8], size: usize) -> Option<u64> {
    Some(xxh3_64_with_seed(&key[key.len().checked_sub(size).filter(|_| size > 1)?..], 1))
}

pub fn middle(key: &[u8], start: usize, size: usize) -> Option<u64> {
    Some(xxh3_64_with_seed(key.get(start..start + size).filter(|_| size > 2)?, 2))
}

pub fn sound_hash(key: &[u8]) -> Option<u64> {
    SOUNDED.contains(&key.len()).then(|| Some(xxh3_64_with_seed(sound(key)?.as_bytes(), 3)))?
}

/// Double Metaphone, which knows only ASCII letters and panics on others.
pub fn sound(key: &[u8]) -> Option<String> {
    let letters = str::from_utf8(key).ok().filter(|_| key.iter().all(u8::is_ascii_lowercase))?;
    Some(DoubleMetaphone::new(Some(2 * key.len())).encode(letters)).filter(|sound| sound.len() > 1)
}

pub fn hash_word(word: &[u8]) -> u32 {
    xxh3_64_with_seed(word, 4) as u32
}

fn bucket(hash: u64, buckets: usize) -> usize {
    (((hash >> 32) * buckets as u64) >> 32) as usize
}

fn bits(word: u32, bytes: usize) -> [usize; 3] {
    [1, 2, 3].map(|round| bucket(crate::numeric::mix(word.into(), round), 8 * bytes))
}
