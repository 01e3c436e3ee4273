//! RISC-V: immediates, and the operands that configure a vector pseudo.

use mir_machine::{Instruction, Operand};
use mir_target::{InstrDesc, OperandInfo, OperandType, Subtarget};

use super::{TargetRules, check_immediates, ensure_in_range};
use crate::verdict::Verdict;

/// The rounding mode that stands for whatever `$frm` holds.
const DYNAMIC_ROUNDING: i64 = 7;

pub(super) struct Riscv;

impl TargetRules for Riscv {
    fn check(&self, instruction: Instruction, desc: InstrDesc) -> Verdict {
        check_vector_settings(instruction, desc)?;
        check_immediates(instruction, desc)
    }

    fn branches(&self) -> &[&str] {
        &["PseudoBR", "BEQ", "BNE", "BLT", "BGE", "BLTU", "BGEU"]
    }

    fn vector_index_size(&self, subtarget: Subtarget) -> Option<u32> {
        Some(subtarget.data_layout().pointer_size(0))
    }
}

/// A vector pseudo ends in a rounding mode if it rounds, the length, log2 of the element width and a policy.
fn check_vector_settings(instruction: Instruction, desc: InstrDesc) -> Verdict {
    let name = instruction.name();
    if !name.starts_with("PseudoV") || name.starts_with("PseudoVSET") {
        return Ok(());
    }
    let is_length =
        |info: OperandInfo| info.class().is_some() && matches!(info.operand_type(), OperandType::Target(_));
    let Some(length) = desc.operands().position(is_length) else { return Ok(()) };
    let mut settings = instruction.operands().take(desc.operand_count()).skip(length + 1);
    if let Some(width) = settings.next() {
        let is_width = matches!(width.immediate(), Some(0 | 3..=6));
        ensure!(
            is_width,
            IMMEDIATE_RANGE,
            width,
            "the element width is 3 to 6 for e8 to e64, or 0 for a mask"
        );
    }
    settings.next().map_or(Ok(()), |policy| ensure_in_range(policy, 0..=3))?;
    let rounding = length.checked_sub(1).and_then(|position| instruction.operand(position));
    let is_dynamic =
        name.starts_with("PseudoVF") && rounding.and_then(Operand::immediate) == Some(DYNAMIC_ROUNDING);
    if is_dynamic && !instruction.uses().any(|operand| operand.name() == "$frm") {
        return Err(finding!(TARGET_RULE, instruction, "with dynamic rounding, `{name}` has to read `$frm`")
            .fix("Add `implicit $frm`", instruction.append_operands("implicit $frm")));
    }
    Ok(())
}
