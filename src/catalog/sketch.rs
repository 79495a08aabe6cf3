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
use crate::numeric::lanes::vectorised;

/// Catalogs with fewer names than this are scanned whole, and have no buckets.
pub const SMALL: usize = 4096;
/// How many bytes of each key a small catalog notes, to turn most words away before the fst is walked.
pub const BEGINNING: usize = 3;
/// From this many names on, the signatures outgrow the processor's cache, so each bucket has copies of its own.
const LARGE: usize = 1 << 21;
/// Bounds the work of one range or bucket.
const MOST_SCANNED: usize = 60_000;
/// From this many bytes on, a key is cut in three.
const THIRDS: usize = 10;
const LONGEST_PIECE: usize = 8;
/// Longer names survive a misheard word by their pieces, and shorter ones all sound alike.
const SOUNDED: Range<usize> = 5..16;
const POSTINGS_A_BUCKET: usize = 16;
const LENGTH_SHIFT: u32 = 26;

type Signatures = [[u8; 4]];

pub struct Sketches {
    signatures: Bytes,
    bucket_ranges: Packed,
    postings: Packed,
    /// The signature of each posting, in a large catalog.
    copies: Bytes,
    /// A Bloom filter of the words in the names.
    words: Bytes,
    /// One of their beginnings, in a small catalog.
    beginnings: Bytes,
}

/// [`Sketches`] before they are written.
pub struct Drawn {
    signatures: Vec<[u8; 4]>,
    bucket_ranges: Vec<u32>,
    postings: Vec<u32>,
    has_copies: bool,
    words: Vec<u8>,
    beginnings: Vec<u8>,
}

/// Lets pass the names whose signatures are within `reach` half edits of `signature`.
#[derive(Clone, Copy)]
pub struct Sieve {
    pub signature: u32,
    pub reach: u32,
}

impl Sketches {
    pub fn read(input: &mut Reader) -> Option<Self> {
        Some(Self {
            signatures: input.bytes()?,
            bucket_ranges: Packed::read(input)?,
            postings: Packed::read(input)?,
            copies: input.bytes()?,
            words: input.bytes()?,
            beginnings: input.bytes()?,
        })
    }

    fn signatures(&self) -> &Signatures {
        self.signatures.as_chunks().0
    }

    /// Gives the half edits and the id of each of these names that passes.
    pub fn sift(&self, names: Range<usize>, sieve: Sieve, mut keep: impl FnMut(u32, u32)) {
        sieve.run(&self.signatures()[bounded(names.clone())], |edits, at| keep(edits, (names.start + at) as u32));
    }

    /// The same for the names that may have a piece or sound with this hash.
    pub fn sift_bucket(&self, hash: u64, sieve: Sieve, mut keep: impl FnMut(u32, u32)) {
        let buckets = self.bucket_ranges.len().saturating_sub(1);
        let postings = if buckets == 0 { 0..0 } else { bounded(self.bucket_ranges.range(bucket(hash, buckets))) };
        let name = |at: usize| self.postings.get(postings.start + at);
        let keep = |edits, at| keep(edits, name(at));
        if self.copies.is_empty() {
            let signatures = self.signatures();
            sieve.run(&Vec::from_iter((0..postings.len()).map(|at| signatures[name(at) as usize])), keep);
        } else {
            sieve.run(&self.copies.as_chunks().0[postings.clone()], keep);
        }
    }

    /// Whether some name has this word; now and then it says so wrongly.
    pub fn has_word(&self, word: &[u8]) -> bool {
        bits(hash_word(word), self.words.len()).into_iter().all(|bit| is_set(&self.words, bit))
    }

    /// Whether these letters may begin with a name.
    #[inline]
    pub fn may_begin(&self, letters: &[u8]) -> bool {
        let is_noted = |length| is_set(&self.beginnings, beginning_bit(&letters[..length], self.beginnings.len()));
        self.beginnings.is_empty() || (1..=letters.len().min(BEGINNING)).any(is_noted)
    }
}

impl Drawn {
    pub fn new(keys: &[&[u8]], words: impl Iterator<Item = u32>) -> Self {
        let signatures = keys.iter().map(|key| signature(unmarked(key)).to_le_bytes()).collect();
        let (bucket_ranges, postings) = if keys.len() < SMALL { Default::default() } else { fill_buckets(keys) };
        let size = keys.len().clamp(32, 2 * SMALL) + keys.len() * 3 / 4;
        let words = filter(size, words.flat_map(|word| bits(word, size)));
        let noted = if keys.len() < SMALL { keys } else { &[] };
        let size = 8 * noted.len();
        let beginnings = filter(size, noted.iter().map(|key| beginning_bit(unmarked(key), size)));
        Self { signatures, bucket_ranges, postings, has_copies: keys.len() >= LARGE, words, beginnings }
    }

    pub fn write(&self, out: &mut Writer) {
        out.bytes(self.signatures.as_flattened());
        Packed::write(&self.bucket_ranges, out);
        Packed::write(&self.postings, out);
        let copied = if self.has_copies { &self.postings[..] } else { &[] };
        out.section(|out| out.extend(copied.iter().flat_map(|&name| self.signatures[name as usize])));
        out.bytes(&self.words);
        out.bytes(&self.beginnings);
    }
}

impl Sieve {
    /// Gives the half edits and the place of each signature that passes.
    fn run(self, signatures: &Signatures, mut keep: impl FnMut(u32, usize)) {
        let (blocks, rest) = signatures.as_chunks::<{ u32::BITS as usize }>();
        let mut keep_all = |first: usize, mut passed: u32| {
            while passed != 0 {
                let at = first + passed.trailing_zeros() as usize;
                keep(half_edits(self.signature, u32::from_le_bytes(signatures[at])), at);
                passed &= passed - 1;
            }
        };
        vectorised(
            #[inline(always)]
            || {
                for (index, block) in blocks.iter().enumerate() {
                    keep_all(index * block.len(), self.passed(block));
                }
                keep_all(signatures.len() - rest.len(), self.passed(rest));
            },
        );
    }

    /// A bit for each of up to 32 signatures. With no branch, it compiles to vector instructions.
    #[inline(always)]
    fn passed(self, block: &Signatures) -> u32 {
        let mut passed = 0;
        for (at, signature) in block.iter().enumerate() {
            passed |= u32::from(half_edits(self.signature, u32::from_le_bytes(*signature)) <= self.reach) << at as u32;
        }
        passed
    }
}

fn bounded(range: Range<usize>) -> Range<usize> {
    range.start..range.end.min(range.start + MOST_SCANNED)
}

/// Where each bucket starts, and the names in the buckets.
fn fill_buckets(keys: &[&[u8]]) -> (Vec<u32>, Vec<u32>) {
    const NONE: u32 = u32::MAX;
    let count = 2 * keys.len() / POSTINGS_A_BUCKET;
    let buckets_of = |key: &&[u8]| {
        let (key, size) = (unmarked(key), piece_size(unmarked(key).len()));
        let hashes = [end(key, size), middle(key, size, size).filter(|_| key.len() >= THIRDS), sound_hash(key)];
        hashes.map(|hash| hash.map_or(NONE, |hash| bucket(hash, count) as u32))
    };
    let buckets: Vec<[u32; 3]> = keys.par_iter().map(buckets_of).collect();
    let posted = || buckets.as_flattened().iter().enumerate().filter(|(_, bucket)| **bucket != NONE);
    let mut ranges = vec![0; count + 1];
    posted().for_each(|(_, &bucket)| ranges[bucket as usize] += 1);
    (1..=count).for_each(|bucket| ranges[bucket] += ranges[bucket - 1]);
    // Filling each bucket from its end leaves its start behind.
    let mut postings = vec![0; ranges[count] as usize];
    for (at, &bucket) in posted().rev() {
        ranges[bucket as usize] -= 1;
        postings[ranges[bucket as usize] as usize] = (at / 3) as u32;
    }
    (ranges, postings)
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
fn half_edits(a: u32, b: u32) -> u32 {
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

#[inline]
fn bucket(hash: u64, buckets: usize) -> usize {
    (((hash >> 32) * buckets as u64) >> 32) as usize
}

fn filter(bytes: usize, bits: impl Iterator<Item = usize>) -> Vec<u8> {
    let mut filter = vec![0; bytes];
    bits.for_each(|bit| filter[bit / 8] |= 1 << (bit % 8));
    filter
}

#[inline]
fn is_set(filter: &[u8], bit: usize) -> bool {
    filter[bit / 8] >> (bit % 8) & 1 == 1
}

#[inline]
fn beginning_bit(key: &[u8], bytes: usize) -> usize {
    let letters = key.iter().take(BEGINNING).fold(1, |letters, &letter| letters << 8 | u64::from(letter));
    bucket(letters.wrapping_mul(0x9e37_79b9_7f4a_7c15), 8 * bytes)
}

fn bits(word: u32, bytes: usize) -> [usize; 3] {
    [1, 2, 3].map(|round| bucket(crate::numeric::mix(word.into(), round), 8 * bytes))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_bucket_gives_the_same_names_with_and_without_copies_of_their_signatures() {
        let keys: Vec<String> = (0..SMALL).map(|number| format!("{number}greatesthits")).collect();
        let keys: Vec<&[u8]> = keys.iter().map(String::as_bytes).collect();
        let sieve = Sieve { signature: signature(b"1234greatesthits"), reach: 2 };
        let edits = |name: u32| half_edits(sieve.signature, signature(keys[name as usize]));
        // Shorter keys have shorter ends.
        let expected = Vec::from_iter((100..SMALL as u32).map(|name| (edits(name), name)).filter(|near| near.0 <= 2));
        assert!(expected.len() > 100);
        for has_copies in [false, true] {
            let (mut out, mut found) = (Writer::new(), Vec::new());
            Drawn { has_copies, ..Drawn::new(&keys, std::iter::empty()) }.write(&mut out);
            let sketches = Sketches::read(&mut Reader::open(out.finish().into()).unwrap()).unwrap();
            sketches.sift_bucket(end(b"greatesthits", 5).unwrap(), sieve, |edits, name| found.push((edits, name)));
            found.dedup();
            assert_eq!(found, expected);
        }
    }
}
