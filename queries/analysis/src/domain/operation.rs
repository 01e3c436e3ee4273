//! The primitive operations on integers, and what they give for concrete operands.

use bitflags::bitflags;

use super::Word;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Unary {
    Abs,
    CountOnes,
    LeadingZeros,
    TrailingZeros,
    SwapBytes,
    ReverseBits,
}

/// Both operands and the result have one width. A shift by that width or more shifts every bit out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Binary {
    Add,
    Sub,
    Mul,
    UMulHigh,
    SMulHigh,
    UDiv,
    SDiv,
    URem,
    SRem,
    And,
    Or,
    Xor,
    Shl,
    LShr,
    AShr,
    UMin,
    UMax,
    SMin,
    SMax,
}

bitflags! {
    /// What an instruction's flags promise. The result is poison where a promise is broken.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Promises: u8 {
        const NO_UNSIGNED_WRAP = 1;
        const NO_SIGNED_WRAP = 2;
        const EXACT = 4;
        const DISJOINT = 8;
    }

    /// How two values can be ordered. The bits are those of LLVM's floating-point predicates.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    pub struct Outcomes: u8 {
        const EQUAL = 1;
        const GREATER = 2;
        const LESS = 4;
        const UNORDERED = 8;
    }
}

/// An integer predicate: true for these outcomes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Comparison {
    pub outcomes: Outcomes,
    pub signed: bool,
}

impl Unary {
    pub fn apply<W: Word>(self, value: W, width: u32) -> W {
        let count = |count: u32| W::of(count.into());
        match self {
            Unary::Abs => magnitude(value, width),
            Unary::CountOnes => count(value.population()),
            Unary::LeadingZeros => count(width - value.length()),
            Unary::TrailingZeros => count(value.low_zeros().min(width)),
            Unary::SwapBytes => (0..width / 8)
                .fold(W::ZERO, |swapped, byte| swapped.up(8) | value.down(8 * byte) & W::mask(8)),
            Unary::ReverseBits => value.reversed().down(W::BITS - width),
        }
    }
}

impl Binary {
    /// The result, unless the operation divides by zero.
    #[inline]
    pub fn apply<W: Word>(self, a: W, b: W, width: u32) -> Option<W> {
        let sign = W::sign_bit(width);
        let negated_if = |negative: bool, value: W| if negative { value.negated(width) } else { value };
        let result = match self {
            Binary::UDiv | Binary::SDiv | Binary::URem | Binary::SRem if b == W::ZERO => return None,
            Binary::Add => a.plus(b),
            Binary::Sub => a.minus(b),
            Binary::Mul => a.times(b),
            Binary::UMulHigh => a.times_high(b, width),
            Binary::SMulHigh => {
                let excess = |of: W, by: W| if of.has(sign) { by } else { W::ZERO };
                a.times_high(b, width).minus(excess(a, b)).minus(excess(b, a))
            }
            Binary::UDiv => a / b,
            Binary::URem => a % b,
            Binary::SDiv => negated_if((a ^ b).has(sign), magnitude(a, width) / magnitude(b, width)),
            Binary::SRem => negated_if(a.has(sign), magnitude(a, width) % magnitude(b, width)),
            Binary::And => a & b,
            Binary::Or => a | b,
            Binary::Xor => a ^ b,
            Binary::Shl => a.up(b.at_most(width)),
            Binary::LShr => a.down(b.at_most(width)),
            Binary::AShr => a.down_signed(b.at_most(width), width),
            Binary::UMin => a.min(b),
            Binary::UMax => a.max(b),
            Binary::SMin => (a ^ sign).min(b ^ sign) ^ sign,
            Binary::SMax => (a ^ sign).max(b ^ sign) ^ sign,
        };
        Some(result & W::mask(width))
    }

    pub fn shifts(self) -> bool {
        matches!(self, Binary::Shl | Binary::LShr | Binary::AShr)
    }

    pub fn commutes(self) -> bool {
        use Binary::*;
        !matches!(self, Sub | UDiv | SDiv | URem | SRem | Shl | LShr | AShr)
    }

    /// For a minimum or a maximum, how the result compares with each operand.
    pub fn bound(self) -> Option<Comparison> {
        let outcomes = match self {
            Binary::UMin | Binary::SMin => Outcomes::AT_MOST,
            Binary::UMax | Binary::SMax => Outcomes::AT_LEAST,
            _ => return None,
        };
        Some(Comparison { outcomes, signed: matches!(self, Binary::SMin | Binary::SMax) })
    }
}

impl Outcomes {
    pub const AT_MOST: Self = Self::LESS.union(Self::EQUAL);
    pub const AT_LEAST: Self = Self::GREATER.union(Self::EQUAL);
    pub const UNEQUAL: Self = Self::LESS.union(Self::GREATER);
    pub const ORDERED: Self = Self::UNEQUAL.union(Self::EQUAL);

    /// The same outcomes as seen from the other operand.
    pub fn swapped(self) -> Self {
        let mut swapped = self - Self::UNEQUAL;
        swapped.set(Self::LESS, self.contains(Self::GREATER));
        swapped.set(Self::GREATER, self.contains(Self::LESS));
        swapped
    }

    /// Whether a predicate true for `self` holds, if the outcomes that can happen settle it.
    pub fn decide(self, possible: Self) -> Option<bool> {
        if self.contains(possible) { Some(true) } else { (!self.intersects(possible)).then_some(false) }
    }
}

impl Comparison {
    pub const EQUAL: Self = Self::unsigned(Outcomes::EQUAL);
    pub const UNEQUAL: Self = Self::unsigned(Outcomes::UNEQUAL);

    pub const fn unsigned(outcomes: Outcomes) -> Self {
        Self { outcomes, signed: false }
    }

    pub const fn signed(outcomes: Outcomes) -> Self {
        Self { outcomes, signed: true }
    }

    pub fn negated(self) -> Self {
        Self { outcomes: Outcomes::ORDERED - self.outcomes, ..self }
    }

    pub fn swapped(self) -> Self {
        Self { outcomes: self.outcomes.swapped(), ..self }
    }

    /// Whether signedness makes no difference.
    pub fn is_equality(self) -> bool {
        self.outcomes == self.outcomes.swapped()
    }

    pub fn apply<W: Word>(self, a: W, b: W, width: u32) -> bool {
        let bias = self.bias(width);
        self.outcomes.contains(match (a ^ bias).cmp(&(b ^ bias)) {
            std::cmp::Ordering::Less => Outcomes::LESS,
            std::cmp::Ordering::Equal => Outcomes::EQUAL,
            std::cmp::Ordering::Greater => Outcomes::GREATER,
        })
    }

    /// The bits to flip so that unsigned order is this comparison's order.
    pub(super) fn bias<W: Word>(self, width: u32) -> W {
        if self.signed { W::sign_bit(width) } else { W::ZERO }
    }
}

fn magnitude<W: Word>(value: W, width: u32) -> W {
    if value.has(W::sign_bit(width)) { value.negated(width) } else { value }
}
