//! The set of values that a register may hold, and the lattice operations on it.

use std::any::Any;

use super::{FpClasses, Piece, Word};

/// The most values that a fact lists one by one.
const LISTED: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Fact<W> {
    pub width: u32,
    /// Classes ruled out by floating-point reasoning, beyond what the values show.
    pub(super) excluded: FpClasses,
    values: Values<W>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Values<W> {
    /// So many values in ascending order, then zeros.
    Listed(u8, [W; LISTED]),
    OneSign(Piece<W>),
    /// The non-negative values, then the negative ones.
    BothSigns([Piece<W>; 2]),
}

impl<W> Fact<W> {
    /// The same fact in another word.
    pub fn map<V>(&self, convert: impl Fn(&W) -> V) -> Fact<V> {
        let piece = |Piece { ones, unknown, min, max }: &Piece<W>| Piece {
            ones: convert(ones),
            unknown: convert(unknown),
            min: convert(min),
            max: convert(max),
        };
        let values = match &self.values {
            Values::Listed(count, values) => Values::Listed(*count, values.each_ref().map(&convert)),
            Values::OneSign(only) => Values::OneSign(piece(only)),
            Values::BothSigns(both) => Values::BothSigns(both.each_ref().map(piece)),
        };
        Fact { width: self.width, excluded: self.excluded, values }
    }

    /// All the values in ascending order, if they are few.
    #[inline]
    pub fn listed(&self) -> Option<&[W]> {
        match &self.values {
            Values::Listed(count, values) => Some(&values[..usize::from(*count)]),
            _ => None,
        }
    }

    #[inline]
    pub fn is_never(&self) -> bool {
        matches!(self.values, Values::Listed(0, _))
    }
}

impl<W: Word> Fact<W> {
    /// The same fact, which is at most 64 bits wide, in another word.
    #[inline]
    pub fn cast<V: Word>(&self) -> Fact<V> {
        (self as &dyn Any).downcast_ref().copied().unwrap_or_else(|| self.map(|word| V::of(word.low())))
    }

    /// No value at all: the code does not run.
    #[inline]
    pub fn never(width: u32) -> Self {
        Self { width, excluded: FpClasses::empty(), values: Values::Listed(0, [W::ZERO; LISTED]) }
    }

    #[inline]
    pub fn constant(value: W, width: u32) -> Self {
        let mut values = [W::ZERO; LISTED];
        values[0] = value;
        Self { values: Values::Listed(1, values), ..Self::never(width) }
    }

    #[inline]
    pub fn unknown(width: u32) -> Self {
        if width <= LISTED.ilog2() {
            return Self::of(Piece::bits(W::ZERO, W::mask(width)), width);
        }
        let half = |sign| Piece::bits(sign, W::mask(width - 1));
        Self { values: Values::BothSigns([half(W::ZERO), half(W::sign_bit(width))]), ..Self::never(width) }
    }

    /// One bit.
    #[inline]
    pub fn truth(truth: Option<bool>) -> Self {
        let mut values = [W::ZERO; LISTED];
        values[usize::from(truth.is_none())] = W::of(u64::from(truth != Some(false)));
        Self { values: Values::Listed(1 + u8::from(truth.is_none()), values), ..Self::never(1) }
    }

    /// The members of a loose piece.
    pub fn of(piece: Piece<W>, width: u32) -> Self {
        let mut union = Union::new(width);
        union.add(piece);
        union.finish()
    }

    #[cfg(test)]
    pub fn unlisted(piece: Piece<W>, width: u32) -> Self {
        Self { values: Values::OneSign(piece), ..Self::never(width) }
    }

    /// The values from `min` up to `max`, wrapping around if need be.
    pub fn interval(min: W, max: W, width: u32) -> Self {
        Self::of(Piece::interval(min, max, width), width)
    }

    #[inline]
    pub fn as_constant(&self) -> Option<W> {
        match self.values {
            Values::Listed(1, [only, ..]) => Some(only),
            _ => None,
        }
    }

    #[inline]
    pub fn contains(&self, value: W) -> bool {
        self.pieces().any(|piece| piece.contains(value))
    }

    /// Tight pieces that make up the fact, in ascending order.
    #[inline]
    pub fn pieces(&self) -> impl Iterator<Item = Piece<W>> + Clone {
        let (values, pieces): (&[W], &[Piece<W>]) = match &self.values {
            Values::Listed(count, values) => (&values[..usize::from(*count)], &[]),
            Values::OneSign(only) => (&[], std::slice::from_ref(only)),
            Values::BothSigns(both) => (&[], both),
        };
        (0..values.len() + pieces.len()).map(move |index| {
            values.get(index).map_or_else(|| pieces[index], |&value| Piece::constant(value))
        })
    }

    /// The known bits and the unsigned range. A fact without values has those of an unknown one.
    pub fn hull(&self) -> Piece<W> {
        self.pieces().reduce(Piece::join).unwrap_or(Piece::bits(W::ZERO, W::mask(self.width)))
    }

    /// The least and the greatest value, in the order that they have once `bias` is flipped.
    pub fn extremes(&self, bias: W) -> (W, W) {
        let (min, max) = self.pieces().fold((W::mask(self.width), W::ZERO), |(min, max), piece| {
            (min.min(piece.min ^ bias), max.max(piece.max ^ bias))
        });
        (min ^ bias, max ^ bias)
    }

    pub fn join(&self, other: &Self) -> Self {
        if self.is_never() || self == other {
            return *other;
        }
        if other.is_never() {
            return *self;
        }
        let mut union = Union::new(self.width);
        self.pieces().chain(other.pieces()).for_each(|piece| union.add_tight(piece));
        let mut joined = union.finish();
        if !(self.excluded | other.excluded).is_empty() {
            joined.excluded = !(self.classes() | other.classes());
        }
        joined
    }

    pub fn meet(&self, other: &Self) -> Self {
        let mut union = Union::new(self.width);
        for piece in self.pieces() {
            other.pieces().filter_map(|other| piece.meet(other)).for_each(|both| union.add_tight(both));
        }
        Self { excluded: self.excluded | other.excluded, ..union.finish() }
    }

    /// The listed values that pass a test. A fact that lists none stays as it is.
    pub fn retain(&self, keep: impl Fn(W) -> bool) -> Self {
        let Some(values) = self.listed() else { return *self };
        let mut union = Union::new(self.width);
        values.iter().filter(|&&value| keep(value)).for_each(|&value| union.add_constant(value));
        Self { excluded: self.excluded, ..union.finish() }
    }

    /// Guesses where a fact that has grown from `old` is heading, so that a loop settles in few rounds.
    /// A bound that moved goes as far as the known bits allow. In `haste`, so do the bits that were lost.
    pub fn widened(&self, old: &Self, haste: bool) -> Self {
        let sign = W::sign_bit(self.width);
        let half = |fact: &Self, negative| {
            fact.pieces().filter(|piece| piece.min.has(sign) == negative).reduce(Piece::join)
        };
        let mut union = Union::new(self.width);
        for negative in [false, true] {
            let Some(new) = half(self, negative) else { continue };
            let old = half(old, negative).unwrap_or(new);
            let lost = new.unknown & !old.unknown;
            let mut unknown = new.unknown;
            if haste && lost != W::ZERO {
                let rising = new.unknown.length() > old.unknown.length();
                let next = if rising { !W::mask(lost.low_zeros()) } else { W::mask(lost.length()) };
                unknown = unknown | next & W::mask(self.width - 1);
            }
            let far = Piece::bits(new.ones, unknown);
            let min = if new.min < old.min { far.min } else { new.min };
            union.add(far.between(min, if new.max > old.max { far.max } else { new.max }));
        }
        Self { excluded: self.excluded, ..union.finish() }
    }
}

/// Gathers pieces into a fact.
pub(super) struct Union<W> {
    width: u32,
    /// More than `LISTED` once the values are too many to list.
    count: usize,
    values: [W; LISTED],
    halves: [Option<Piece<W>>; 2],
}

impl<W: Word> Union<W> {
    #[inline]
    pub fn new(width: u32) -> Self {
        Self { width, count: 0, values: [W::ZERO; LISTED], halves: [None; 2] }
    }

    /// Adds a loose piece.
    #[inline]
    pub fn add(&mut self, piece: Piece<W>) {
        if piece.min > piece.max {
            self.add_unwrapped(piece.between(W::ZERO, piece.max));
            self.add_unwrapped(piece.between(piece.min, W::mask(self.width)));
        } else {
            self.add_unwrapped(piece);
        }
    }

    fn add_unwrapped(&mut self, piece: Piece<W>) {
        let sign = W::sign_bit(self.width);
        for (min, max) in [(W::ZERO, sign.minus(W::ONE)), (sign, !W::ZERO)] {
            if let Some(half) = piece.within(min, max) {
                self.add_tight(half);
            }
        }
    }

    #[inline]
    pub fn add_tight(&mut self, piece: Piece<W>) {
        if self.count <= LISTED {
            if piece.span() < W::of(LISTED as u64) || piece.unknown.population() <= LISTED.ilog2() {
                return piece.members().for_each(|member| self.add_constant(member));
            }
            self.stop_listing();
        }
        self.join(piece);
    }

    #[inline]
    pub fn add_constant(&mut self, value: W) {
        if self.count <= LISTED {
            let listed = &self.values[..self.count];
            let place = listed.iter().take_while(|&&listed| listed < value).count();
            if listed.get(place) == Some(&value) {
                return;
            }
            if self.count < LISTED {
                (place..self.count).rev().for_each(|index| self.values[index + 1] = self.values[index]);
                self.values[place] = value;
                self.count += 1;
                return;
            }
            self.stop_listing();
        }
        self.join(Piece::constant(value));
    }

    #[inline]
    pub fn finish(&self) -> Fact<W> {
        let values = match self.halves {
            [None, None] => Values::Listed(self.count as u8, self.values),
            [Some(only), None] | [None, Some(only)] => Values::OneSign(only),
            [Some(low), Some(high)] => Values::BothSigns([low, high]),
        };
        Fact { width: self.width, excluded: FpClasses::empty(), values }
    }

    #[inline]
    fn stop_listing(&mut self) {
        (0..self.count).for_each(|index| self.join(Piece::constant(self.values[index])));
        self.count = LISTED + 1;
    }

    #[inline]
    fn join(&mut self, piece: Piece<W>) {
        let half = &mut self.halves[usize::from(piece.min.has(W::sign_bit(self.width)))];
        *half = Some(half.map_or(piece, |half| half.join(piece)));
    }
}
