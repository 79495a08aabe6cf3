//! The outside of an index: a mark, a version and a checksum, then sections that each start with their length.

use bytes::{Buf, Bytes};
use xxhash_rust::xxh3::xxh3_64;

const MARK: &[u8; 8] = b"saysocat";
const HEADER: usize = MARK.len() + size_of::<u32>() + size_of::<u64>();

/// Changes with the layout, and with anything that changes how names fold.
pub const VERSION: u32 = 2;

/// Why bytes could not be opened as a catalog. Building it again from its table mends each of these.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum OpenError {
    #[error("this is not a catalog index")]
    NotAnIndex,
    #[error("the catalog index has format {found}, but this version reads format {VERSION}; build it again")]
    Version { found: u32 },
    #[error("the catalog index is damaged; build it again")]
    Damaged,
}

pub struct Writer(Vec<u8>);

impl Writer {
    pub fn new() -> Self {
        Self(vec![0; HEADER])
    }

    pub fn number(&mut self, number: usize) {
        self.0.extend((number as u64).to_le_bytes());
    }

    pub fn bytes(&mut self, bytes: &[u8]) {
        self.section(|out| out.extend(bytes));
    }

    /// A section that `fill` appends in place.
    pub fn section(&mut self, fill: impl FnOnce(&mut Vec<u8>)) {
        self.number(0);
        let start = self.0.len();
        fill(&mut self.0);
        let length = (self.0.len() - start) as u64;
        self.0[start - size_of::<u64>()..start].copy_from_slice(&length.to_le_bytes());
    }

    pub fn finish(mut self) -> Vec<u8> {
        let (header, body) = self.0.split_at_mut(HEADER);
        header.copy_from_slice(&[&MARK[..], &VERSION.to_le_bytes(), &xxh3_64(body).to_le_bytes()].concat());
        self.0
    }
}

pub struct Reader(Bytes);

impl Reader {
    pub fn open(mut bytes: Bytes) -> Result<Self, OpenError> {
        if bytes.len() < HEADER || !bytes.starts_with(MARK) {
            return Err(OpenError::NotAnIndex);
        }
        bytes.advance(MARK.len());
        match (bytes.get_u32_le(), bytes.get_u64_le()) {
            (VERSION, checksum) if checksum == xxh3_64(&bytes) => Ok(Self(bytes)),
            (VERSION, _) => Err(OpenError::Damaged),
            (found, _) => Err(OpenError::Version { found }),
        }
    }

    pub fn number(&mut self) -> Option<usize> {
        self.0.try_get_u64_le().ok()?.try_into().ok()
    }

    pub fn bytes(&mut self) -> Option<Bytes> {
        let length = self.number()?;
        (length <= self.0.len()).then(|| self.0.split_to(length))
    }

    pub fn name(&mut self) -> Option<crate::Name> {
        Some(str::from_utf8(&self.bytes()?).ok()?.into())
    }
}
