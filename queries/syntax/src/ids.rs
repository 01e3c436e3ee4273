//! Runs of typed indices.

use std::ops::Range;

use index_vec::Idx;

/// Declares an index into one of a function's arrays. The limit on a file's size keeps each within 32 bits, so the
/// hot loops that make them need not check.
#[macro_export]
macro_rules! index_type {
    ($(#[$meta:meta])* $visibility:vis $name:ident) => {
        index_vec::define_index_type! {
            $(#[$meta])*
            $visibility struct $name = u32;
            MAX_INDEX = u32::MAX as usize;
            DISABLE_MAX_INDEX_CHECK = true;
        }
    };
}

/// Consecutive indices into one of a body's flat arrays.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Ids<I> {
    pub start: I,
    pub end: I,
}

impl<I: Idx> Ids<I> {
    pub fn new(start: I, end: I) -> Self {
        Ids { start, end }
    }

    pub fn empty_at(start: I) -> Self {
        Ids { start, end: start }
    }

    pub fn len(self) -> usize {
        self.end.index() - self.start.index()
    }

    pub fn is_empty(self) -> bool {
        self.start == self.end
    }

    pub fn get(self, position: usize) -> Option<I> {
        (position < self.len()).then(|| I::from_usize(self.start.index() + position))
    }

    pub fn shift(&mut self, by: usize) {
        (self.start, self.end) =
            (I::from_usize(self.start.index() + by), I::from_usize(self.end.index() + by));
    }

    pub fn range(self) -> Range<I> {
        self.start..self.end
    }

    pub fn iter(self) -> impl DoubleEndedIterator<Item = I> + ExactSizeIterator + Clone {
        (self.start.index()..self.end.index()).map(I::from_usize)
    }
}
