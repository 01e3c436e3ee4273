//! X86: the scale and displacement of an address.

use mir_machine::Instruction;
use mir_target::{InstrDesc, InstrFlags, OperandInfo, OperandType, Subtarget};

use super::{TargetRules, Terminator, ensure_in_range};
use crate::verdict::Verdict;

pub(super) struct X86;

impl TargetRules for X86 {
    fn check(&self, instruction: Instruction, desc: InstrDesc) -> Verdict {
        // An address is five operands: base, scale, index, displacement and segment.
        let in_memory = |info: OperandInfo| info.operand_type() == OperandType::Memory;
        let Some(base) = desc.operands().position(in_memory).filter(|_| !desc.is(InstrFlags::PSEUDO)) else {
            return Ok(());
        };
        if desc.operands().skip(base).take_while(|&info| in_memory(info)).count() < 5 {
            return Ok(());
        }
        let [Some(base), Some(scale), Some(index), Some(displacement)] =
            [0, 1, 2, 3].map(|offset| instruction.operand(base + offset))
        else {
            return Ok(());
        };
        // llc leaves alone an address with a stack object or a symbol.
        if !base.is_register() || !displacement.is_immediate() {
            return Ok(());
        }
        let is_encodable =
            index.register().is_none() || matches!(scale.immediate(), None | Some(1 | 2 | 4 | 8));
        ensure!(is_encodable, IMMEDIATE_RANGE, scale, "the scale of an address is 1, 2, 4 or 8");
        ensure_in_range(displacement, i32::MIN.into()..=i32::MAX.into())
    }

    fn branches(&self) -> &[&str] {
        &["JMP_1", "JCC_1"]
    }

    fn terminator(&self, instruction: Instruction) -> Option<Terminator> {
        let has_undef_flags = instruction.operands().any(|operand| operand.is_undef());
        (self.branches().contains(&instruction.name()) && !has_undef_flags).then_some(Terminator::Branch)
    }

    fn vector_index_size(&self, subtarget: Subtarget) -> Option<u32> {
        Some(subtarget.data_layout().pointer_size(0))
    }
}
