//! AArch64: the offsets of loads and stores.

use mir_machine::{Instruction, Operand};
use mir_target::{InstrDesc, Subtarget};

use super::{TargetRules, check_immediates};
use crate::verdict::Verdict;

pub(super) struct Aarch64;

impl TargetRules for Aarch64 {
    fn check(&self, instruction: Instruction, desc: InstrDesc) -> Verdict {
        // An offset from a stack object is brought into range when the frame is laid out.
        if instruction.operands().any(Operand::is_frame_index) {
            return Ok(());
        }
        check_immediates(instruction, desc)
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
