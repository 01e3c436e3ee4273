//! A fact in the forms that people and other passes read.

use bitflags::bitflags;
use num_bigint::{BigInt, BigUint};

use crate::domain::{Fact, Format, FpClasses, Word};

/// The most constants that a cell holds.
const CELL_CONSTANTS: usize = 4;

/// What is known of one value, whose bits are taken as an unsigned number.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Value {
    pub width: u32,
    /// The bits that are always one.
    pub ones: BigUint,
    /// The bits that may be either.
    pub unknown: BigUint,
    /// The least and the greatest value.
    pub unsigned: (BigUint, BigUint),
    pub signed: (BigInt, BigInt),
    /// Every value that it can have, in ascending order, if they are few. None at all if it is never computed.
    pub constants: Option<Vec<BigUint>>,
    /// What it may be as a `half`, `float` or `double`; all classes at other widths.
    pub classes: FpClasses,
}

/// The constant cell of sparse conditional constant propagation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cell<'a> {
    /// Never executed.
    Top,
    Constants(&'a [BigUint]),
    Properties(Properties),
    Bottom,
}

bitflags! {
    /// The signs are those of a signed integer. `FINITE` is of the value as a float.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Properties: u8 {
        const NONZERO = 1;
        const NONNEGATIVE = 2;
        const NONPOSITIVE = 4;
        const FINITE = 8;
    }
}

impl Value {
    pub(super) fn new<W: Word>(fact: &Fact<W>) -> Value {
        if fact.is_never() {
            return Value::never(fact.width);
        }
        let (width, hull) = (fact.width, fact.hull());
        let (min, max) = fact.extremes(W::sign_bit(width));
        Value {
            width,
            ones: hull.ones.to_big(),
            unknown: hull.unknown.to_big(),
            unsigned: (hull.min.to_big(), hull.max.to_big()),
            signed: (as_signed(&min.to_big(), width), as_signed(&max.to_big(), width)),
            constants: fact.listed().map(|values| values.iter().map(|value| value.to_big()).collect()),
            classes: fact.classes(),
        }
    }

    pub(super) fn never(width: u32) -> Value {
        Value { constants: Some(Vec::new()), ..Value::from_bits(BigUint::ZERO, mask(width), width) }
    }

    /// The known bits of these words side by side, lowest first.
    pub(super) fn from_words(words: impl Iterator<Item = Value>) -> Value {
        let (ones, unknown, width) =
            words.fold((BigUint::ZERO, BigUint::ZERO, 0), |(ones, unknown, width), word| {
                (ones | word.ones << width, unknown | word.unknown << width, width + word.width)
            });
        Value::from_bits(ones, unknown, width)
    }

    pub fn constant(value: BigUint, width: u32) -> Value {
        let ones = value & mask(width);
        match u64::try_from(&ones) {
            Ok(word) if width <= 64 => Value::new(&Fact::constant(word, width)),
            _ => Value::from_bits(ones, BigUint::ZERO, width),
        }
    }

    fn from_bits(ones: BigUint, unknown: BigUint, width: u32) -> Value {
        let (most, sign) = (&ones | &unknown, &unknown & (BigUint::from(1u8) << (width - 1)));
        Value {
            width,
            signed: (as_signed(&(&ones | &sign), width), as_signed(&(&most ^ sign), width)),
            constants: (unknown == BigUint::ZERO).then(|| vec![ones.clone()]),
            unsigned: (ones.clone(), most),
            classes: FpClasses::all(),
            ones,
            unknown,
        }
    }

    pub fn is_never(&self) -> bool {
        self.constants.as_ref().is_some_and(Vec::is_empty)
    }

    pub fn as_constant(&self) -> Option<&BigUint> {
        if let [only] = self.constants.as_deref()? { Some(only) } else { None }
    }

    /// `0`, `1` or `?` for each bit, the most significant first.
    pub fn bits(&self) -> String {
        let spell = |bit| {
            if self.unknown.bit(bit) {
                '?'
            } else if self.ones.bit(bit) {
                '1'
            } else {
                '0'
            }
        };
        (0..self.width.into()).rev().map(spell).collect()
    }

    pub fn has_known_bits(&self) -> bool {
        self.unknown.count_ones() < self.width.into()
    }

    /// How many of the highest bits are equal; at least 1.
    pub fn sign_bits(&self) -> u32 {
        let length = |bound: &BigInt| if bound < &BigInt::ZERO { (!bound).bits() } else { bound.bits() };
        self.width - length(&self.signed.0).max(length(&self.signed.1)) as u32
    }

    pub fn is_nonzero(&self) -> bool {
        self.unsigned.0 != BigUint::ZERO
    }

    /// Whether the ranges say more than the known bits do.
    pub fn has_range(&self) -> bool {
        let from_bits = Value::from_bits(self.ones.clone(), self.unknown.clone(), self.width);
        (&self.unsigned, &self.signed) != (&from_bits.unsigned, &from_bits.signed)
    }

    pub fn cell(&self) -> Cell<'_> {
        let mut properties = Properties::empty();
        properties.set(Properties::NONZERO, self.is_nonzero());
        properties.set(Properties::NONNEGATIVE, self.signed.0 >= BigInt::ZERO);
        properties.set(Properties::NONPOSITIVE, self.signed.1 <= BigInt::ZERO);
        properties.set(Properties::FINITE, !self.classes.intersects(FpClasses::NAN | FpClasses::INFINITE));
        match self.constants.as_deref() {
            Some([]) => Cell::Top,
            Some(constants) if constants.len() <= CELL_CONSTANTS => Cell::Constants(constants),
            _ if properties.is_empty() => Cell::Bottom,
            _ => Cell::Properties(properties),
        }
    }

    /// Some bits of this width as a signed number.
    pub fn as_signed(&self, bits: &BigUint) -> BigInt {
        as_signed(bits, self.width)
    }

    /// Some bits of this width as a float, if there is such a format.
    pub fn as_float(&self, bits: &BigUint) -> Option<f64> {
        Some(Format::of_width(self.width)?.decode(bits.try_into().ok()?))
    }

    /// The least and the greatest float that it can be, if the ranges leave out every NaN.
    pub fn float_range(&self) -> Option<[f64; 2]> {
        let bits = |signed: &BigInt| BigUint::try_from(signed & BigInt::from(mask(self.width))).ok();
        // The bits of a negative float grow as it falls.
        let least = if self.signed.0 < BigInt::ZERO { &self.unsigned.1 } else { &self.unsigned.0 };
        let greatest = if self.signed.1 < BigInt::ZERO { &self.signed.0 } else { &self.signed.1 };
        let range = [self.as_float(least)?, self.as_float(&bits(greatest)?)?];
        range.iter().all(|end| !end.is_nan()).then_some(range)
    }
}

impl Properties {
    pub fn names(self) -> impl Iterator<Item = &'static str> {
        self.iter().map(|it| {
            ["nonzero", "nonnegative", "nonpositive", "finite"][it.bits().trailing_zeros() as usize]
        })
    }
}

pub(super) fn mask(width: u32) -> BigUint {
    (BigUint::from(1u8) << width) - 1u8
}

fn as_signed(bits: &BigUint, width: u32) -> BigInt {
    let value = BigInt::from(bits.clone());
    if bits.bit((width - 1).into()) { value - (BigInt::from(1) << width) } else { value }
}
