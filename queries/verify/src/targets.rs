//! What each back end adds to the verifier.

mod aarch64;
mod amdgpu;
mod arm;
mod hexagon;
mod immediates;
mod mips;
mod riscv;
mod x86;

use mir_machine::{Block, Function, Instruction};
use mir_target::{Family, InstrDesc, PhysReg, Subtarget};

use self::immediates::check_immediates;
pub(crate) use self::immediates::ensure_in_range;
use crate::verdict::Verdict;

pub(crate) fn rules(function: &Function) -> Box<dyn TargetRules> {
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
pub(crate) trait TargetRules: Sync {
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

impl TargetRules for Plain {
    fn branches(&self) -> &[&str] {
        self.branches
    }
}
