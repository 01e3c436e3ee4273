//! What each back end adds to the verifier.

mod aarch64;
mod amdgpu;
mod arm;
mod hexagon;
mod mips;
mod riscv;
mod x86;

use std::ops::RangeInclusive;

use mir_machine::{Block, Function, Instruction, Operand};
use mir_target::{Family, Immediates, InstrDesc, PhysReg, Subtarget};

use crate::verdict::Verdict;

pub(crate) fn back_end(function: &Function) -> Box<dyn BackEnd> {
    let subtarget = function.subtarget;
    let only_branches = |branches| Box::new(Plain { branches });
    match subtarget.family() {
        Family::AArch64 => Box::new(aarch64::Aarch64),
        Family::Amdgpu => Box::new(amdgpu::Amdgpu::new(function)),
        Family::Arm => Box::new(arm::Arm),
        Family::Hexagon => Box::new(hexagon::Hexagon),
        Family::Mips => Box::new(mips::Mips::new(subtarget)),
        Family::RiscV => Box::new(riscv::Riscv),
        Family::X86 => Box::new(x86::X86),
        Family::Avr => {
            only_branches(&["RJMPk", "BREQk", "BRNEk", "BRSHk", "BRLOk", "BRMIk", "BRPLk", "BRGEk", "BRLTk"])
        }
        Family::LoongArch => {
            only_branches(&["PseudoBR", "BEQ", "BNE", "BLT", "BGE", "BLTU", "BGEU", "BEQZ", "BNEZ"])
        }
        Family::PowerPc => only_branches(&["B", "BCC", "BC", "BCn"]),
        Family::Sparc => only_branches(&["BA", "BCOND", "FBCOND"]),
        Family::SystemZ => only_branches(&["J", "BRC"]),
        _ => only_branches(&[]),
    }
}

/// The defaults claim nothing.
pub(crate) trait BackEnd: Sync {
    /// The rules of LLVM's `verifyInstruction`, for an instruction that fits its descriptor.
    fn check(&self, _: Instruction, _: InstrDesc) -> Verdict {
        Ok(())
    }

    /// The branches that its `analyzeBranch` is sure to understand. Only a block that ends in these alone has
    /// its successors checked.
    fn branches(&self) -> &[&str];

    fn analyzes_branches(&self, _: Block) -> bool {
        !self.branches().is_empty()
    }

    fn terminator(&self, instruction: Instruction) -> Option<Terminator> {
        self.branches().contains(&instruction.name()).then_some(Terminator::Branch)
    }

    /// A reserved register needs no value, so this errs towards yes.
    fn may_reserve(&self, function: &Function, register: PhysReg) -> bool {
        function.subtarget.may_be_reserved(register)
    }

    fn vector_index_size(&self, _: Subtarget) -> Option<u32> {
        None
    }

    fn allows_pc_relative_register(&self, _: Instruction) -> bool {
        true
    }
}

pub(crate) enum Terminator {
    Branch,
    /// A terminator only so that it stays at the end of its block.
    Transparent,
}

struct Plain {
    branches: &'static [&'static str],
}

impl BackEnd for Plain {
    fn branches(&self) -> &[&str] {
        self.branches
    }
}

/// Holds each operand to what the pack says that the back end's verifier accepts.
pub(crate) fn check_immediates(instruction: Instruction, desc: InstrDesc) -> Verdict {
    for (operand, info) in instruction.operands().zip(desc.operands()) {
        let Some(Immediates { least, most, step, nonzero, refuses_register, refuses_symbol }) =
            info.immediates()
        else {
            continue;
        };
        let name = instruction.name();
        if let Some(value) = operand.immediate() {
            ensure_in_range(operand, least..=most)?;
            ensure!(
                value % step == 0,
                IMMEDIATE_RANGE,
                operand,
                "`{name}` takes a multiple of {step} here, not {value}"
            );
            ensure!(value != 0 || !nonzero, IMMEDIATE_RANGE, operand, "`{name}` does not take 0 here");
        } else if !operand.is_immediate() {
            let is_refused = if operand.is_register() { refuses_register } else { refuses_symbol };
            ensure!(
                !is_refused,
                OPERAND_KIND,
                operand,
                "`{name}` needs an immediate from {least} to {most} here"
            );
        }
    }
    Ok(())
}

/// An operand that is no plain immediate passes.
pub(crate) fn ensure_in_range(operand: Operand, range: RangeInclusive<i64>) -> Verdict {
    match (operand.immediate().filter(|value| !range.contains(value)), *range.start(), *range.end()) {
        (None, ..) => Ok(()),
        (Some(value), least, most) => {
            let wanted =
                if most == i64::MAX { format!("at least {least}") } else { format!("{least} to {most}") };
            Err(finding!(
                IMMEDIATE_RANGE,
                operand,
                "`{}` takes {wanted} here, not {value}",
                operand.instruction().name()
            ))
        }
    }
}
