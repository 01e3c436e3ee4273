//! The bit patterns of floats.

use super::Word;

/// An IEEE 754 binary format of at most 64 bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Format {
    pub width: u32,
    pub(super) fraction: u32,
}

impl Format {
    /// LLVM's generic opcodes take 16 bits for a `half`.
    pub fn of_width(width: u32) -> Option<Self> {
        let fraction = match width {
            16 => 10,
            32 => 23,
            64 => 52,
            _ => return None,
        };
        Some(Self { width, fraction })
    }

    pub fn decode(self, pattern: u64) -> f64 {
        match self.width {
            64 => f64::from_bits(pattern),
            32 => f32::from_bits(pattern as u32).into(),
            _ => half::f16::from_bits(pattern as u16).to_f64(),
        }
    }

    /// The nearest value of this format.
    pub fn encode(self, number: f64) -> u64 {
        match self.width {
            64 => number.to_bits(),
            32 => (number as f32).to_bits().into(),
            _ => {
                // Round here: the library may go through `f32` and so round twice.
                let place = 2f64.powi((number.abs().to_bits() >> 52).clamp(1009, 1039) as i32 - 1033);
                half::f16::from_f64((number / place).round_ties_even() * place).to_bits().into()
            }
        }
    }

    pub(super) fn sign(self) -> u64 {
        u64::sign_bit(self.width)
    }

    pub(super) fn infinity(self) -> u64 {
        self.sign() - (1 << self.fraction)
    }

    /// The distance from a finite number of this format to the next greater in magnitude.
    pub(super) fn last_place(self, number: f64) -> f64 {
        let power = self.encode(number) & self.infinity();
        self.decode(power + 1) - self.decode(power)
    }
}
