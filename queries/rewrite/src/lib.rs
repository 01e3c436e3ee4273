//! The rewrites that LLVM's passes would make, except where they are wrong, and some of our own.
//!
//! A pass reads one function without errors and changes nothing: it returns [`Rewrite`]s, each valid by
//! itself, and says why it left other places alone. Nothing here knows of files or editors.

mod change;
pub mod cleanup;
pub mod codes;
mod dead_lanes;
mod exec_masking;
mod hexagon_constp;
mod known_bits;
mod outcome;
mod pass;
mod simd_scalar;
#[cfg(test)]
mod tests;
pub mod upgrade;

use change::Change;
pub use hexagon_constp::weaker_cell as weaker_hexagon_cell;
pub use outcome::{Outcome, Refusal, Rewrite};
pub use pass::{Input, Pass};

pub static PASSES: &[&Pass] =
    &[&dead_lanes::PASS, &hexagon_constp::PASS, &exec_masking::PASS, &simd_scalar::PASS, &known_bits::PASS];
