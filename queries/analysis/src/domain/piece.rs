//! Known bits together with an interval.

use super::Word;

/// The integers from `min` to `max` that have the bits `ones`, any bits in `unknown`, and no others.
///
/// Inside a fact a piece has one sign, so it is ordered the same way signed and unsigned, and it is tight:
/// `min` and `max` are members, and the high bits they share are known. The result of a transfer function is
/// loose, and there `min > max` means that the interval wraps around.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Piece<W> {
    pub ones: W,
    pub unknown: W,
    pub min: W,
    pub max: W,
}

impl<W: Word> Piece<W> {
    #[inline]
    pub fn constant(value: W) -> Self {
        Self { ones: value, unknown: W::ZERO, min: value, max: value }
    }

    #[inline]
    pub fn bits(ones: W, unknown: W) -> Self {
        Self { ones: ones & !unknown, unknown, min: ones & !unknown, max: ones | unknown }
    }

    #[inline]
    pub fn interval(min: W, max: W, width: u32) -> Self {
        let mask = W::mask(width);
        Self { ones: W::ZERO, unknown: mask, min: min & mask, max: max & mask }
    }

    #[inline]
    pub fn between(self, min: W, max: W) -> Self {
        Self { min, max, ..self }
    }

    /// The bits that may be one.
    #[inline]
    pub fn possible(self) -> W {
        self.ones | self.unknown
    }

    #[inline]
    pub fn span(self) -> W {
        self.max.minus(self.min)
    }

    #[inline]
    pub fn contains(self, value: W) -> bool {
        value & !self.unknown == self.ones && self.min <= value && value <= self.max
    }

    /// The tight piece of the members from `min` to `max`, if there are any. The interval must not wrap.
    #[inline]
    pub fn within(self, min: W, max: W) -> Option<Self> {
        let (min, max) = (self.min.max(min).max(self.ones), self.max.min(max).min(self.possible()));
        if min > max {
            return None;
        }
        let (min, max) = (self.first_from(min), self.last_until(max));
        let unknown = self.unknown & W::mask((min ^ max).length());
        (min <= max).then_some(Self { ones: min & !unknown, unknown, min, max })
    }

    #[inline]
    pub fn join(self, other: Self) -> Self {
        let unknown = self.unknown | other.unknown | self.ones ^ other.ones;
        Self {
            ones: self.ones & !unknown,
            unknown,
            min: self.min.min(other.min),
            max: self.max.max(other.max),
        }
    }

    #[inline]
    pub fn meet(self, other: Self) -> Option<Self> {
        if (self.ones ^ other.ones).has(!(self.unknown | other.unknown)) {
            return None;
        }
        Self { ones: self.ones | other.ones, unknown: self.unknown & other.unknown, ..self }
            .within(other.min, other.max)
    }

    /// The members of a tight piece, in ascending order.
    #[inline]
    pub fn members(self) -> impl Iterator<Item = W> {
        std::iter::successors(Some(self.min), move |&member| {
            (member < self.max).then(|| (member | !self.unknown).plus(W::ONE) & self.unknown | self.ones)
        })
    }

    /// The least value with these bits that is at least `bound`, which is at most `possible()`.
    #[inline]
    fn first_from(self, bound: W) -> W {
        let wrong = (bound ^ self.ones) & !self.unknown;
        if wrong == W::ZERO {
            return bound;
        }
        let above = !W::mask(wrong.length());
        let free = self.unknown & above;
        if self.ones.has(W::sign_bit(wrong.length())) {
            bound & free | self.ones
        } else {
            // The highest wrong bit has to fall, so the unknown bits above it count up by one.
            (bound | !free).plus(W::ONE) & free | self.ones
        }
    }

    #[inline]
    fn last_until(self, bound: W) -> W {
        !Self { ones: !self.possible(), ..self }.first_from(!bound)
    }
}
