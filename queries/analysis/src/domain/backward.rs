//! From the fact of a result back to its operands: what a condition says of the values it was made from.

use super::{Binary, Fact, Piece, Unary, Word};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    Left,
    Right,
}

impl<W: Word> Fact<W> {
    /// The values for which the operation can give `result`.
    pub fn before_unary(&self, operation: Unary, result: &Self) -> Self {
        let width = self.width;
        let (mask, Piece { min, max, .. }) = (W::mask(width), result.hull());
        let origin = match operation {
            _ if self.listed().is_some() => {
                return self.retain(|it| result.contains(operation.apply(it, width)));
            }
            Unary::SwapBytes | Unary::ReverseBits => result.unary(operation),
            Unary::Abs => result.join(&Self::constant(W::ZERO, width).binary(Binary::Sub, result)),
            Unary::CountOnes => {
                let most = mask & !W::mask(width - max.at_most(width));
                Self::interval(W::mask(min.at_most(width)), most, width)
            }
            Unary::LeadingZeros => {
                let least = W::mask(width - max.at_most(width));
                Self::interval(least ^ least.down(1), W::mask(width - min.at_most(width)), width)
            }
            Unary::TrailingZeros => {
                let known = Piece::bits(W::ZERO, mask & !W::mask(min.at_most(width)));
                Self::of(known.between(W::of(u64::from(max.at_most(width) < width)), mask), width)
            }
        };
        self.meet(&origin)
    }

    /// The values that, on this side of the operation and with a value of `other`, can give `result`.
    pub fn before_binary(&self, operation: Binary, side: Side, other: &Self, result: &Self) -> Self {
        let width = self.width;
        if self.listed().is_some() {
            return self.retain(|value| {
                let value = Self::constant(value, width);
                let (left, right) = if side == Side::Left { (&value, other) } else { (other, &value) };
                !left.binary(operation, right).meet(result).is_never()
            });
        }
        if let Some(bound) = operation.bound() {
            return self.such_that(bound.swapped(), result);
        }
        let (mask, with) = (W::mask(width), other.hull());
        let constant = other.as_constant().filter(|_| side == Side::Left);
        let origin = match (operation, constant) {
            (Binary::Add, _) => result.binary(Binary::Sub, other),
            (Binary::Sub, _) if side == Side::Left => result.binary(Binary::Add, other),
            (Binary::Sub, _) => other.binary(Binary::Sub, result),
            (Binary::Xor, _) => result.binary(Binary::Xor, other),
            (Binary::And, _) => result.each(width, |it| {
                let most = it.max.plus_within(mask & !with.ones, width).unwrap_or(mask);
                Piece::bits(it.ones, (it.possible() | mask & !with.ones) & !it.ones).between(it.min, most)
            }),
            (Binary::Or, _) => result.each(width, |it| {
                let ones = it.ones & !with.possible();
                Piece::bits(ones, it.possible() ^ ones).between(it.min.minus_or_zero(with.possible()), it.max)
            }),
            (Binary::Shl, Some(amount)) if amount.at_most(width) < width => {
                let amount = amount.at_most(width);
                return self.before_extract(0, &result.extracted(amount, width - amount));
            }
            (Binary::LShr | Binary::AShr, Some(amount)) if amount.at_most(width) < width => {
                let amount = amount.at_most(width);
                return self.before_extract(amount, &result.extracted(0, width - amount));
            }
            (Binary::UDiv, Some(divisor)) if divisor != W::ZERO => result.each(width, |it| {
                let most = it
                    .max
                    .times_within(divisor, width)
                    .and_then(|it| it.plus_within(divisor.minus(W::ONE), width));
                Piece::interval(
                    it.min.times_within(divisor, width).unwrap_or(mask),
                    most.unwrap_or(mask),
                    width,
                )
            }),
            _ => return *self,
        };
        self.meet(&origin)
    }

    /// The values whose bits from `offset` can be `field`.
    pub fn before_extract(&self, offset: u32, field: &Self) -> Self {
        if self.listed().is_some() {
            return self.retain(|value| field.contains(value.down(offset) & W::mask(field.width)));
        }
        let end = offset + field.width;
        let mut origin = if offset == 0 { *field } else { Self::unknown(offset).below(field) };
        if end < self.width {
            origin = origin.below(&self.extracted(end, self.width - end));
        }
        self.meet(&origin)
    }
}
