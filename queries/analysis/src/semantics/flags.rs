//! What an instruction's flags promise.

use mir_machine::{Instruction, Properties};
use mir_syntax::body::InstructionFlags;
use mir_target::Standard;

use crate::domain::{FpClasses, Promises};

/// The legalizer widens and splits operations and leaves their flags on, though those held of the old width only.
#[inline]
pub(super) fn trusted_flags(instruction: Instruction) -> InstructionFlags {
    use InstructionFlags as Flags;
    let flags = instruction.flags();
    if flags.is_empty() || !instruction.function.has(Properties::LEGALIZED) {
        return flags;
    }
    match instruction.standard() {
        Some(Standard::G_PTR_ADD) => flags,
        Some(Standard::G_SELECT | Standard::G_PHI) => Flags::empty(),
        _ => {
            flags
                - (Flags::NUW | Flags::NSW | Flags::EXACT | Flags::DISJOINT | Flags::NNEG | Flags::SAME_SIGN)
        }
    }
}

/// Only generic opcodes are held to their flags: selection leaves flags on instructions of other widths.
pub(super) fn promises(instruction: Instruction) -> Promises {
    use Standard::*;
    let meanings: &[_] = match instruction.standard() {
        Some(G_ADD | G_SUB | G_MUL | G_SHL) => &[
            (InstructionFlags::NUW, Promises::NO_UNSIGNED_WRAP),
            (InstructionFlags::NSW, Promises::NO_SIGNED_WRAP),
        ],
        Some(G_PTR_ADD) => &[(InstructionFlags::NUW, Promises::NO_UNSIGNED_WRAP)],
        Some(G_UDIV | G_SDIV | G_LSHR | G_ASHR) => &[(InstructionFlags::EXACT, Promises::EXACT)],
        Some(G_OR) => &[(InstructionFlags::DISJOINT, Promises::DISJOINT)],
        _ => &[],
    };
    meanings
        .iter()
        .filter(|(flag, _)| trusted_flags(instruction).contains(*flag))
        .map(|&(_, promise)| promise)
        .collect()
}

/// What is left once `nnan` and `ninf` have made their classes poison.
#[inline]
pub(super) fn allowed_classes(instruction: Instruction) -> FpClasses {
    let (mut classes, flags) = (FpClasses::all(), trusted_flags(instruction));
    classes.set(FpClasses::NAN, !flags.contains(InstructionFlags::NNAN));
    classes.set(FpClasses::INFINITE, !flags.contains(InstructionFlags::NINF));
    classes
}
