//! Decodes a value from a mapped file without holding both in memory.

use memmap2::Mmap;
use postcard::de_flavors::{Flavor, Slice};
use serde::de::DeserializeOwned;

/// The file's pages are given back whenever this many bytes have been read.
const WINDOW: usize = 1 << 20;

/// `body` is a part of `map`.
pub fn decode<T: DeserializeOwned>(map: &Mmap, body: &[u8]) -> postcard::Result<T> {
    T::deserialize(&mut postcard::Deserializer::from_flavor(Forgetting {
        map,
        body: Slice::new(body),
        held: body.len(),
    }))
}

struct Forgetting<'a> {
    map: &'a Mmap,
    body: Slice<'a>,
    held: usize,
}

impl Forgetting<'_> {
    #[inline]
    fn reads(&mut self, bytes: usize) {
        if self.held > WINDOW {
            self.held = 0;
            // SAFETY: the map is read-only, so a page that is touched again comes back unchanged.
            #[cfg(unix)]
            unsafe { self.map.unchecked_advise(memmap2::UncheckedAdvice::DontNeed) }.ok();
        }
        self.held = self.held.saturating_add(bytes);
    }
}

impl<'a> Flavor<'a> for Forgetting<'a> {
    type Remainder = &'a [u8];
    type Source = &'a [u8];

    #[inline]
    fn pop(&mut self) -> postcard::Result<u8> {
        self.reads(1);
        self.body.pop()
    }

    #[inline]
    fn try_take_n(&mut self, count: usize) -> postcard::Result<&'a [u8]> {
        self.reads(count);
        self.body.try_take_n(count)
    }

    fn size_hint(&self) -> Option<usize> {
        self.body.size_hint()
    }

    fn finalize(self) -> postcard::Result<&'a [u8]> {
        self.body.finalize()
    }
}
