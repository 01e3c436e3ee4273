//! From the facts of the operands to the fact of the result, one pair of pieces at a time.

use super::fact::Union;
use super::{Binary, Comparison, Fact, Outcomes, Piece, Promises, Unary, Word};

/// Shifts are worked out amount by amount up to here, and in one step beyond.
const EXACT_AMOUNTS: u32 = 256;

impl<W: Word> Fact<W> {
    pub fn unary(&self, operation: Unary) -> Self {
        self.each(self.width, |piece| unary(operation, piece, self.width))
    }

    /// A divisor that can only be zero leaves the result unknown.
    pub fn binary(&self, operation: Binary, other: &Self) -> Self {
        let width = self.width;
        if let Some(bound) = operation.bound() {
            return self.such_that(bound, other).join(&other.such_that(bound, self));
        }
        let mut union = Union::new(width);
        if let (Some(left), Some(right)) = (self.listed(), other.listed()) {
            for &a in left {
                right
                    .iter()
                    .filter_map(|&b| operation.apply(a, b, width))
                    .for_each(|it| union.add_constant(it));
            }
        } else {
            for a in self.pieces() {
                other.pieces().for_each(|b| binary(operation, a, b, width, &mut union));
            }
        }
        let result = union.finish();
        if result.is_never() && !self.is_never() && !other.is_never() { Self::unknown(width) } else { result }
    }

    /// The results that keep the promises. If none does, the value is poison and the promises are ignored.
    pub fn promised(&self, operation: Binary, promises: Promises, other: &Self) -> Self {
        let plain = self.binary(operation, other);
        let kept = promises.iter().fold(plain, |kept, promise| {
            let mut union = Union::new(self.width);
            for a in self.pieces() {
                other
                    .pieces()
                    .filter_map(|b| keeping(promise, operation, a, b, self.width))
                    .for_each(|it| union.add(it));
            }
            kept.meet(&union.finish())
        });
        if kept.is_never() { plain } else { kept }
    }

    pub fn sign_extended(&self, width: u32) -> Self {
        let extend = |word: W| word.sign_extended(self.width, width);
        self.each(width, |it| Piece { ones: extend(it.ones), min: extend(it.min), max: extend(it.max), ..it })
    }

    pub fn extracted(&self, offset: u32, width: u32) -> Self {
        self.each(width, |piece| truncated(shifted_down(piece, offset), width))
    }

    /// This value with `high` above it.
    pub fn below(&self, high: &Self) -> Self {
        let mut union = Union::new(self.width + high.width);
        let place = |low: W, high: W| high.up(self.width) | low;
        for a in self.pieces() {
            for b in high.pieces() {
                let known = Piece::bits(place(a.ones, b.ones), place(a.unknown, b.unknown));
                union.add(known.between(place(a.min, b.min), place(a.max, b.max)));
            }
        }
        union.finish()
    }

    /// How a value of this fact can be ordered against one of the other.
    pub fn outcomes(&self, signed: bool, other: &Self) -> Outcomes {
        let bias = if signed { W::sign_bit(self.width) } else { W::ZERO };
        let mut outcomes = Outcomes::empty();
        for a in self.pieces() {
            for b in other.pieces() {
                if a.min ^ bias < b.max ^ bias {
                    outcomes |= Outcomes::LESS;
                }
                if a.max ^ bias > b.min ^ bias {
                    outcomes |= Outcomes::GREATER;
                }
                if !outcomes.contains(Outcomes::EQUAL) && a.meet(b).is_some() {
                    outcomes |= Outcomes::EQUAL;
                }
            }
        }
        outcomes
    }

    /// The values that compare in this way with some value of `other`.
    pub fn such_that(&self, comparison: Comparison, other: &Self) -> Self {
        if other.is_never() {
            return Self::never(self.width);
        }
        let (bias, mask) = (comparison.bias(self.width), W::mask(self.width));
        let (min, max) = other.extremes(bias);
        let (min, max) = (min ^ bias, max ^ bias);
        let equal = comparison.outcomes.contains(Outcomes::EQUAL);
        if comparison.outcomes == Outcomes::EQUAL {
            return self.meet(other);
        }
        let step = W::of(u64::from(!equal));
        let below =
            (comparison.outcomes.contains(Outcomes::LESS) && max >= step).then(|| (W::ZERO, max.minus(step)));
        let above = (comparison.outcomes.contains(Outcomes::GREATER) && min <= mask.minus(step))
            .then(|| (min.plus(step), mask));
        let mut union = Union::new(self.width);
        for piece in self.pieces() {
            for (from, to) in below.into_iter().chain(above) {
                let (from, to) = (from.max(piece.min ^ bias), to.min(piece.max ^ bias));
                if from <= to
                    && let Some(kept) = piece.within(from ^ bias, to ^ bias)
                {
                    union.add_tight(kept);
                }
            }
        }
        let mut kept = union.finish();
        kept.excluded = self.excluded;
        kept
    }

    #[inline]
    pub(super) fn each(&self, width: u32, transfer: impl Fn(Piece<W>) -> Piece<W>) -> Self {
        let mut union = Union::new(width);
        match self.listed() {
            Some(_) => self.pieces().map(transfer).for_each(|piece| {
                if piece.min == piece.max { union.add_constant(piece.min) } else { union.add(piece) }
            }),
            None => self.pieces().for_each(|piece| union.add(transfer(piece))),
        }
        union.finish()
    }
}

fn unary<W: Word>(operation: Unary, a: Piece<W>, width: u32) -> Piece<W> {
    let apply = |word| operation.apply(word, width);
    let nonzero = a.min.min(W::ONE);
    match operation {
        _ if a.min == a.max => Piece::constant(apply(a.min)),
        Unary::Abs => magnitude(a, width),
        Unary::CountOnes => {
            // Only the pattern with every unknown bit set, or none, reaches an end of the range.
            let fewest = apply(a.ones).plus(W::of(u64::from(a.min != a.ones)));
            Piece::interval(fewest, apply(a.possible()).minus(W::of(u64::from(a.max != a.possible()))), width)
        }
        Unary::LeadingZeros => Piece::interval(apply(a.max), apply(a.min), width),
        Unary::TrailingZeros => {
            let highest = if a.min == W::ZERO { width } else { a.max.length() - 1 };
            Piece::interval(apply(a.possible()), apply(a.ones).min(W::of(highest.into())), width)
        }
        Unary::SwapBytes | Unary::ReverseBits => {
            let moved = Piece::bits(apply(a.ones), apply(a.unknown));
            moved.between(nonzero, moved.max)
        }
    }
}

#[inline]
fn binary<W: Word>(operation: Binary, a: Piece<W>, b: Piece<W>, width: u32, union: &mut Union<W>) {
    let sign = W::sign_bit(width);
    let (a_negative, b_negative) = (a.min.has(sign), b.min.has(sign));
    let negated_if = |negative, piece| if negative { negated(piece, width) } else { piece };
    let result = match operation {
        Binary::Shl | Binary::LShr | Binary::AShr => return shifts(operation, a, b, width, union),
        Binary::UDiv | Binary::SDiv | Binary::URem | Binary::SRem if b.max == W::ZERO => return,
        Binary::Add => sum(a, b, width),
        Binary::Sub => difference(a, b, width),
        Binary::Mul => {
            let (min, max) = product_interval(magnitude(a, width), magnitude(b, width), width);
            let interval = negated_if(a_negative != b_negative, Piece::interval(min, max, width));
            product_bits(a, b, width).between(interval.min, interval.max)
        }
        Binary::UMulHigh | Binary::SMulHigh => high_product(operation, a, b, width),
        Binary::UDiv => quotient(a, b, width),
        Binary::URem => remainder(a, b, width),
        Binary::SDiv => {
            negated_if(a_negative != b_negative, quotient(magnitude(a, width), magnitude(b, width), width))
        }
        Binary::SRem => negated_if(a_negative, remainder(magnitude(a, width), magnitude(b, width), width)),
        Binary::And => and(a, b),
        Binary::Or => inverted(and(inverted(a, width), inverted(b, width)), width),
        Binary::Xor => {
            let inverted_if = |negative, piece| if negative { inverted(piece, width) } else { piece };
            inverted_if(a_negative != b_negative, xor(inverted_if(a_negative, a), inverted_if(b_negative, b)))
        }
        Binary::UMin | Binary::UMax | Binary::SMin | Binary::SMax => a.join(b),
    };
    union.add(result);
}

#[inline]
fn sum<W: Word>(a: Piece<W>, b: Piece<W>, width: u32) -> Piece<W> {
    let mask = W::mask(width);
    let (least, most) = (a.ones.plus(b.ones), a.possible().plus(b.possible()));
    let unknown = (a.unknown | b.unknown | least ^ most) & mask;
    Piece::bits(least & mask, unknown).between(a.min.plus(b.min) & mask, a.max.plus(b.max) & mask)
}

#[inline]
fn difference<W: Word>(a: Piece<W>, b: Piece<W>, width: u32) -> Piece<W> {
    let mask = W::mask(width);
    let (least, most) = (a.ones.minus(b.possible()), a.possible().minus(b.ones));
    let unknown = (a.unknown | b.unknown | least ^ most) & mask;
    Piece::bits(least & mask, unknown).between(a.min.minus(b.max) & mask, a.max.minus(b.min) & mask)
}

fn negated<W: Word>(a: Piece<W>, width: u32) -> Piece<W> {
    difference(Piece::constant(W::ZERO), a, width)
}

fn magnitude<W: Word>(a: Piece<W>, width: u32) -> Piece<W> {
    if a.min.has(W::sign_bit(width)) { negated(a, width) } else { a }
}

#[inline]
fn inverted<W: Word>(a: Piece<W>, width: u32) -> Piece<W> {
    let mask = W::mask(width);
    Piece { ones: a.possible() ^ mask, unknown: a.unknown, min: a.max ^ mask, max: a.min ^ mask }
}

/// `a & b` is `a` less the bits that `b` clears, and the other way round.
#[inline]
fn and<W: Word>(a: Piece<W>, b: Piece<W>) -> Piece<W> {
    let min = |a: Piece<W>, b: Piece<W>| a.min.minus_or_zero(a.possible() & !b.ones);
    let max = |a: Piece<W>, b: Piece<W>| a.max.minus(a.ones & !b.possible());
    let ones = a.ones & b.ones;
    Piece::bits(ones, a.possible() & b.possible() ^ ones)
        .between(min(a, b).max(min(b, a)), max(a, b).min(max(b, a)))
}

/// For non-negative operands, where `a ^ b` lies between their difference and their sum.
#[inline]
fn xor<W: Word>(a: Piece<W>, b: Piece<W>) -> Piece<W> {
    let shared = (a.ones & b.ones).up(1);
    let min = a.min.plus(b.min).minus_or_zero((a.possible() & b.possible()).up(1));
    let apart = a.min.minus_or_zero(b.max).max(b.min.minus_or_zero(a.max));
    let known = Piece::bits(a.ones ^ b.ones, a.unknown | b.unknown);
    known.between(min.max(apart), a.max.plus(b.max).minus(shared).min(known.max))
}

/// Long multiplication, with a row that may be zero for each unknown bit of the sparser operand.
fn product_bits<W: Word>(a: Piece<W>, b: Piece<W>, width: u32) -> Piece<W> {
    let (a, b) = if a.possible().population() < b.possible().population() { (a, b) } else { (b, a) };
    let mask = W::mask(width);
    let mut total = Piece::constant(a.ones.times(b.ones) & mask);
    let mut rows = if b.unknown == W::ZERO { a.unknown } else { a.possible() };
    while rows != W::ZERO {
        let place = rows.low_zeros();
        let row = if a.ones.has(W::ONE.up(place)) { b.unknown } else { b.possible() }.up(place) & mask;
        // A later row may start lower than this one, but not below here.
        if (mask & !total.unknown).down(width.min(place + b.possible().low_zeros())) == W::ZERO {
            break;
        }
        total = sum(total, Piece::bits(W::ZERO, row), width);
        rows = rows & rows.minus(W::ONE);
    }
    total
}

/// The products of two intervals that do not wrap. The result may.
fn product_interval<W: Word>(a: Piece<W>, b: Piece<W>, width: u32) -> (W, W) {
    let span =
        || a.span().times_within(b.max, width)?.plus_within(a.min.times_within(b.span(), width)?, width);
    if span().is_some() { (a.min.times(b.min), a.max.times(b.max)) } else { (W::ZERO, W::mask(width)) }
}

fn high_product<W: Word>(operation: Binary, a: Piece<W>, b: Piece<W>, width: u32) -> Piece<W> {
    let bias = if operation == Binary::SMulHigh { W::sign_bit(width) } else { W::ZERO };
    let corners = [(a.min, b.min), (a.min, b.max), (a.max, b.min), (a.max, b.max)];
    let (min, max) = (corners.into_iter().filter_map(|(a, b)| operation.apply(a, b, width)))
        .fold((!W::ZERO, W::ZERO), |(min, max), corner| (min.min(corner ^ bias), max.max(corner ^ bias)));
    let zeros = (a.possible().low_zeros() + b.possible().low_zeros()).saturating_sub(width);
    Piece::bits(W::ZERO, W::mask(width) & !W::mask(zeros)).between(min ^ bias, max ^ bias)
}

fn quotient<W: Word>(a: Piece<W>, b: Piece<W>, width: u32) -> Piece<W> {
    if b.min == b.max && b.min.population() == 1 {
        return shifted_down(a, b.min.low_zeros());
    }
    Piece::interval(a.min / b.max, a.max / b.min.max(W::ONE), width)
}

fn remainder<W: Word>(a: Piece<W>, b: Piece<W>, width: u32) -> Piece<W> {
    if a.max < b.min {
        return a;
    }
    if b.min == b.max && a.min / b.min == a.max / b.min {
        return difference(a, Piece::constant(a.min.minus(a.min % b.min)), width);
    }
    let kept = W::mask(b.possible().low_zeros());
    Piece::bits(a.ones & kept, a.unknown | W::mask(width) & !kept)
        .between(W::ZERO, a.max.min(b.max.minus(W::ONE)))
}

fn shifts<W: Word>(operation: Binary, a: Piece<W>, amounts: Piece<W>, width: u32, union: &mut Union<W>) {
    let mask = W::mask(width);
    let negative = operation == Binary::AShr && a.min.has(W::sign_bit(width));
    let by = |amount: u32| match operation {
        Binary::Shl => {
            let kept = truncated(a, width - amount);
            let up = |word: W| word.up(amount);
            Piece { ones: up(kept.ones), unknown: up(kept.unknown), min: up(kept.min), max: up(kept.max) }
        }
        _ if negative => inverted(shifted_down(inverted(a, width), amount), width),
        _ => shifted_down(a, amount),
    };
    for (tried, amount) in (0..).zip(amounts.members().map(|amount| amount.at_most(width))) {
        if tried == EXACT_AMOUNTS {
            let moved = by(amount);
            return union.add(match operation {
                Binary::Shl => Piece::bits(W::ZERO, mask & !W::mask(moved.possible().low_zeros())),
                _ if negative => Piece::interval(moved.min, mask, width),
                _ => Piece::interval(W::ZERO, moved.max, width),
            });
        }
        union.add(by(amount));
        if amount == width {
            break;
        }
    }
}

#[inline]
fn shifted_down<W: Word>(a: Piece<W>, amount: u32) -> Piece<W> {
    let down = |word: W| word.down(amount);
    Piece { ones: down(a.ones), unknown: down(a.unknown), min: down(a.min), max: down(a.max) }
}

#[inline]
fn truncated<W: Word>(a: Piece<W>, width: u32) -> Piece<W> {
    let mask = W::mask(width);
    let known = Piece::bits(a.ones & mask, a.unknown & mask);
    if a.span() <= mask { known.between(a.min & mask, a.max & mask) } else { known }
}

/// Bounds on the results that keep one promise, if any do.
fn keeping<W: Word>(
    promise: Promises,
    operation: Binary,
    a: Piece<W>,
    b: Piece<W>,
    width: u32,
) -> Option<Piece<W>> {
    let (mask, sign) = (W::mask(width), W::sign_bit(width));
    let (a_negative, b_negative) = (a.min.has(sign), b.min.has(sign));
    let of_sign = |negative: bool| Piece::bits(if negative { sign } else { W::ZERO }, W::mask(width - 1));
    let factor = |b: Piece<W>| match operation {
        Binary::Shl => {
            let power = |amount: W| W::ONE.up(amount.at_most(width - 1));
            Piece::interval(power(b.min), power(b.max), width)
        }
        _ => b,
    };
    let products = |a: Piece<W>, b: Piece<W>, limit: W| {
        let min = a.min.times_within(b.min, width).filter(|&min| min <= limit)?;
        Some(Piece::interval(min, a.max.times_within(b.max, width).unwrap_or(limit).min(limit), width))
    };
    Some(match (promise, operation) {
        (Promises::NO_UNSIGNED_WRAP, Binary::Add) | (Promises::DISJOINT, Binary::Or) => Piece::interval(
            a.min.plus_within(b.min, width)?,
            a.max.plus_within(b.max, width).unwrap_or(mask),
            width,
        ),
        (Promises::NO_UNSIGNED_WRAP, Binary::Sub) if a.max < b.min => return None,
        (Promises::NO_UNSIGNED_WRAP, Binary::Sub) => {
            Piece::interval(a.min.minus_or_zero(b.max), a.max.minus(b.min), width)
        }
        (Promises::NO_UNSIGNED_WRAP, Binary::Mul | Binary::Shl) => products(a, factor(b), mask)?,
        (Promises::NO_SIGNED_WRAP, Binary::Add) if a_negative == b_negative => of_sign(a_negative),
        (Promises::NO_SIGNED_WRAP, Binary::Sub) if a_negative != b_negative => of_sign(a_negative),
        (Promises::NO_SIGNED_WRAP, Binary::Mul | Binary::Shl) => {
            let negative = a_negative != (b_negative && operation == Binary::Mul);
            let b = if operation == Binary::Mul { magnitude(b, width) } else { factor(b) };
            let size = products(magnitude(a, width), b, if negative { sign } else { sign.minus(W::ONE) })?;
            if negative { negated(size, width) } else { size }
        }
        (Promises::EXACT, Binary::UDiv | Binary::SDiv | Binary::LShr | Binary::AShr) if a.min != W::ZERO => {
            let divides = matches!(operation, Binary::UDiv | Binary::SDiv);
            let dropped = if divides { b.ones.low_zeros() } else { b.max.at_most(width) };
            let zeros = a.possible().low_zeros().saturating_sub(dropped);
            Piece::bits(W::ZERO, mask & !W::mask(zeros)).between(W::ONE, mask)
        }
        _ => Piece::bits(W::ZERO, mask),
    })
}
