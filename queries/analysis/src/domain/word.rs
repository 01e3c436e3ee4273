//! The machine words that facts are computed in. Each operation takes the narrowest that holds its operands.

use std::fmt::Debug;
use std::ops::{BitAnd, BitOr, BitXor, Div, Not, Rem};

use num_bigint::BigUint;

/// The widest word. Wider values are followed only as far as they are made of narrower parts.
pub type Huge = ruint::Uint<4096, 64>;

/// An unsigned word that holds an integer of some width in its low bits, with zeros above.
pub trait Word:
    'static
    + Copy
    + Ord
    + Debug
    + Not<Output = Self>
    + BitAnd<Output = Self>
    + BitOr<Output = Self>
    + BitXor<Output = Self>
    + Div<Output = Self>
    + Rem<Output = Self>
{
    const BITS: u32;
    const ZERO: Self;
    const ONE: Self;

    fn of(value: u64) -> Self;
    fn low(self) -> u64;
    fn from_big(value: &BigUint) -> Self;
    fn to_big(self) -> BigUint;

    fn plus(self, other: Self) -> Self;
    fn minus(self, other: Self) -> Self;
    fn times(self, other: Self) -> Self;
    /// Shifts left. Past the word's width nothing is left.
    fn up(self, amount: u32) -> Self;
    fn down(self, amount: u32) -> Self;
    fn reversed(self) -> Self;
    fn population(self) -> u32;
    fn low_zeros(self) -> u32;
    /// The number of bits up to and including the highest one.
    fn length(self) -> u32;

    #[inline]
    fn mask(width: u32) -> Self {
        !(!Self::ZERO).up(width)
    }

    #[inline]
    fn sign_bit(width: u32) -> Self {
        Self::ONE.up(width - 1)
    }

    #[inline]
    fn has(self, bits: Self) -> bool {
        self & bits != Self::ZERO
    }

    #[inline]
    fn negated(self, width: u32) -> Self {
        Self::ZERO.minus(self) & Self::mask(width)
    }

    #[inline]
    fn sign_extended(self, from: u32, to: u32) -> Self {
        let sign = Self::sign_bit(from);
        (self ^ sign).minus(sign) & Self::mask(to)
    }

    /// Shifts right, copying the sign.
    #[inline]
    fn down_signed(self, amount: u32, width: u32) -> Self {
        let amount = amount.min(width - 1);
        self.down(amount).sign_extended(width - amount, width)
    }

    #[inline]
    fn at_most(self, limit: u32) -> u32 {
        self.min(Self::of(limit.into())).low() as u32
    }

    #[inline]
    fn plus_within(self, other: Self, width: u32) -> Option<Self> {
        (other <= Self::mask(width).minus(self)).then(|| self.plus(other))
    }

    #[inline]
    fn minus_or_zero(self, other: Self) -> Self {
        self.max(other).minus(other)
    }

    fn times_within(self, other: Self, width: u32) -> Option<Self> {
        (self.times_high(other, width) == Self::ZERO).then(|| self.times(other))
    }

    /// The bits of the full product above `width`.
    fn times_high(self, other: Self, width: u32) -> Self {
        let half = Self::BITS / 2;
        let split = |word: Self| (word & Self::mask(half), word.down(half));
        let ((a, b), (c, d)) = (split(self), split(other));
        let (middle, carry) = split(b.times(c).plus(a.times(c).down(half)));
        let high = b.times(d).plus(carry).plus(a.times(d).plus(middle).down(half));
        high.up(Self::BITS - width) | self.times(other).down(width)
    }
}

macro_rules! arithmetic {
    () => {
        #[inline]
        fn plus(self, other: Self) -> Self {
            self.wrapping_add(other)
        }
        #[inline]
        fn minus(self, other: Self) -> Self {
            self.wrapping_sub(other)
        }
        #[inline]
        fn times(self, other: Self) -> Self {
            self.wrapping_mul(other)
        }
        #[inline]
        fn up(self, amount: u32) -> Self {
            if amount < <Self as Word>::BITS { self << amount as usize } else { Word::ZERO }
        }
        #[inline]
        fn down(self, amount: u32) -> Self {
            if amount < <Self as Word>::BITS { self >> amount as usize } else { Word::ZERO }
        }
        #[inline]
        fn reversed(self) -> Self {
            self.reverse_bits()
        }
        #[inline]
        fn population(self) -> u32 {
            self.count_ones() as _
        }
        #[inline]
        fn low_zeros(self) -> u32 {
            self.trailing_zeros() as _
        }
        #[inline]
        fn length(self) -> u32 {
            let zeros: u32 = self.leading_zeros() as _;
            <Self as Word>::BITS - zeros
        }
    };
}

macro_rules! native {
    ($word:ty) => {
        impl Word for $word {
            const BITS: u32 = <$word>::BITS;
            const ZERO: Self = 0;
            const ONE: Self = 1;

            #[inline]
            fn of(value: u64) -> Self {
                value as _
            }
            #[inline]
            fn low(self) -> u64 {
                self as _
            }
            fn from_big(value: &BigUint) -> Self {
                value.iter_u64_digits().rev().fold(0, |word: Self, digit| word.up(64) | Self::of(digit))
            }
            fn to_big(self) -> BigUint {
                self.into()
            }
            arithmetic!();
        }
    };
}

native!(u64);
native!(u128);

impl Word for Huge {
    const BITS: u32 = Huge::BITS as u32;
    const ZERO: Self = Huge::ZERO;
    const ONE: Self = Huge::ONE;

    fn of(value: u64) -> Self {
        Huge::from(value)
    }
    fn low(self) -> u64 {
        self.as_limbs()[0]
    }
    fn from_big(value: &BigUint) -> Self {
        Huge::wrapping_from_limbs_slice(&value.to_u64_digits())
    }
    fn to_big(self) -> BigUint {
        BigUint::new(self.as_limbs().iter().flat_map(|&limb| [limb as u32, (limb >> 32) as u32]).collect())
    }
    arithmetic!();
}
