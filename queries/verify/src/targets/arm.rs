//! ARM and Thumb.

use mir_machine::{Instruction, Operand};
use mir_target::{InstrDesc, Subtarget};

use super::{TargetRules, Terminator, check_immediates, ensure_in_range};
use crate::operands::leading;
use crate::verdict::Verdict;

pub(super) struct Arm;

/// The condition code of an instruction that always runs.
const ALWAYS: i64 = 14;

impl TargetRules for Arm {
    fn check(&self, instruction: Instruction, desc: InstrDesc) -> Verdict {
        let subtarget = instruction.function.subtarget;
        let is_low = |operand: Operand| {
            let class = subtarget.class("tgpr");
            operand
                .physical_register()
                .zip(class)
                .is_some_and(|(register, low)| subtarget.class_contains(low, register))
        };
        match instruction.name() {
            name @ ("tPUSH" | "tPOP" | "tPOP_RET") => {
                let extra = match name {
                    "tPUSH" => "$lr",
                    "tPOP_RET" => "$pc",
                    _ => "$r7",
                };
                for operand in instruction.explicit_operands().skip(2).filter(|operand| operand.is_register())
                {
                    let fits = is_low(operand) || operand.name() == extra;
                    ensure!(fits, TARGET_RULE, operand, "`{name}` has no encoding for `{}`", operand.name());
                }
            }
            "tMOVr" if !subtarget.has_feature("v6") => {
                let both_low = instruction.operands().take(2).all(is_low);
                ensure!(!both_low, TARGET_RULE, instruction, "before ARMv6, `tMOVr` needs one high register");
            }
            "MVE_VMOV_q_rr" => {
                let [_, _, _, _, high, low] = leading(instruction);
                ensure_in_range(high, 2..=3)?;
                return high.immediate().map_or(Ok(()), |high| ensure_in_range(low, high - 2..=high - 2));
            }
            _ => {}
        }
        check_immediates(instruction, desc)
    }

    fn branches(&self) -> &[&str] {
        &["B", "tB", "t2B", "Bcc", "tBcc", "t2Bcc"]
    }

    fn terminator(&self, instruction: Instruction) -> Option<Terminator> {
        let name = instruction.name();
        let is_predicated = name.ends_with('B')
            && instruction.operand(1).and_then(Operand::immediate).is_some_and(|code| code != ALWAYS);
        (self.branches().contains(&name) && !is_predicated).then_some(Terminator::Branch)
    }

    fn vector_index_size(&self, _: Subtarget) -> Option<u32> {
        Some(32)
    }
}
