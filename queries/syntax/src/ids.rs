//! Runs of typed indices.

use std::ops::Range;

use index_vec::Idx;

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

    pub fn range(self) -> Range<I> {
        self.start..self.end
    }

    pub fn iter(self) -> impl DoubleEndedIterator<Item = I> + ExactSizeIterator + Clone {
        (self.start.index()..self.end.index()).map(I::from_usize)
    }
}
