//! AArch64: the offsets of loads and stores.

use std::ops::RangeInclusive;

use mir_machine::{Instruction, Operand};
use mir_target::{InstrDesc, InstrFlags, Subtarget};

use super::{BackEnd, ensure_in_range};
use crate::verdict::Verdict;

pub(super) struct Aarch64;

impl BackEnd for Aarch64 {
    fn check(&self, instruction: Instruction, desc: InstrDesc) -> Verdict {
        // An offset from a stack object is brought into range when the frame is laid out.
        if instruction.operands().any(Operand::is_frame_index) {
            return Ok(());
        }
        let range = desc
            .is(InstrFlags::MAY_LOAD | InstrFlags::MAY_STORE)
            .then(|| offsets(instruction.name()))
            .flatten();
        match range
            .and_then(|range| Some((instruction.operand(desc.operand_count().checked_sub(1)?)?, range)))
        {
            Some((offset, range)) => ensure_in_range(offset, range),
            None => Ok(()),
        }
    }

    fn branches(&self) -> &[&str] {
        &["B", "Bcc", "CBZW", "CBZX", "CBNZW", "CBNZX", "TBZW", "TBZX", "TBNZW", "TBNZX"]
    }

    fn vector_index_size(&self, _: Subtarget) -> Option<u32> {
        Some(64)
    }

    fn allows_pc_relative_register(&self, _: Instruction) -> bool {
        false
    }
}

/// The values of the last operand, by the addressing mode in the opcode's name.
fn offsets(name: &str) -> Option<RangeInclusive<i64>> {
    let rest = name.strip_prefix("LD").or_else(|| name.strip_prefix("ST"))?;
    let writes_back = rest.ends_with("pre") || rest.ends_with("post");
    if rest.starts_with('R') && rest.ends_with("ui") {
        Some(0..=4095)
    } else if rest.starts_with("UR") && rest.ends_with('i')
        || rest.starts_with('R') && writes_back && !rest.starts_with("RS")
    {
        Some(-256..=255)
    } else if (rest.starts_with('P') || rest.starts_with("NP"))
        && (rest.ends_with('i') || writes_back && !rest.starts_with("PSW"))
    {
        Some(-64..=63)
    } else if matches!(rest, "R_ZXI" | "R_PXI") {
        Some(-256..=255)
    } else {
        None
    }
}
