//! Two kinds of range, so that offsets into normalised and original text cannot be mixed up.

use std::ops::Range;

use serde::{Deserialize, Serialize};

macro_rules! byte_range {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        pub struct $name {
            pub start: u32,
            pub end: u32,
        }

        impl $name {
            pub fn new(start: usize, end: usize) -> Self {
                Self { start: start as u32, end: end as u32 }
            }

            pub fn range(self) -> Range<usize> {
                self.start as usize..self.end as usize
            }

            pub fn len(self) -> usize {
                self.range().len()
            }

            pub fn is_empty(self) -> bool {
                self.start >= self.end
            }

            pub fn contains(self, other: Self) -> bool {
                self.start <= other.start && other.end <= self.end
            }

            pub fn overlaps(self, other: Self) -> bool {
                self.start < other.end && other.start < self.end
            }

            /// The smallest range that holds both.
            pub fn join(self, other: Self) -> Self {
                Self { start: self.start.min(other.start), end: self.end.max(other.end) }
            }
        }
    };
}

byte_range! {
    /// Bytes of a sentence's normalised text.
    Span
}

byte_range! {
    /// Bytes of a sentence as it was given.
    Source
}

pub(crate) fn overlap(a: &Range<usize>, b: &Range<usize>) -> bool {
    a.start < b.end && b.start < a.end
}
