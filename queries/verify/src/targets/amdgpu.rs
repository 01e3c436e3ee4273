//! AMDGPU. The packs have no names for operands, so each rule finds its operand by class, type and position.

mod constant_bus;
mod encodings;
mod registers;

use mir_machine::{Function, Instruction};
use mir_target::{InstrDesc, OperandType, PhysReg, Standard, Subtarget};

use super::{TargetRules, Terminator};
use crate::verdict::Verdict;

bitflags::bitflags! {
    /// The low bits of an opcode's `TSFlags`, which name its encoding.
    #[derive(Clone, Copy)]
    struct Encoding: u64 {
        const SOP2 = 1 << 3;
        const SOPC = 1 << 4;
        const SOPK = 1 << 5;
        const VOP1 = 1 << 7;
        const VOP2 = 1 << 8;
        const VOPC = 1 << 9;
        const VOP3 = 1 << 10;
        const SDWA = 1 << 14;
        const DPP = 1 << 15;
        const SMRD = 1 << 19;
        const MIMG = 1 << 20;
        const VIMAGE = 1 << 21;
        const VSAMPLE = 1 << 22;
        const FLAT = 1 << 24;
        const DS = 1 << 25;
    }
}

const BUDGET_ATTRIBUTES: [&str; 6] = [
    "amdgpu-num-sgpr",
    "amdgpu-num-vgpr",
    "amdgpu-waves-per-eu",
    "amdgpu-flat-work-group-size",
    "amdgpu-agpr-alloc",
    "amdgpu-no-agpr",
];

pub(super) struct Amdgpu {
    /// Those that `machineFunctionInfo` gives a job.
    reserved: Vec<PhysReg>,
    /// Whether attributes lower the number of registers, and so reserve the rest.
    has_register_budget: bool,
    is_gfx10_or_later: bool,
    has_vop3_literals: bool,
    aligns_tuples: bool,
}

impl Amdgpu {
    pub fn new(function: &Function) -> Amdgpu {
        let entries = function.root().get("machineFunctionInfo").into_iter().flat_map(|info| info.entries());
        let values = entries.flat_map(|entry| entry.items().chain([entry]));
        let reserved =
            values.filter_map(|value| function.subtarget.register(value.as_str().strip_prefix('$')?));
        let has = |feature| function.subtarget.has_feature(feature);
        Amdgpu {
            reserved: reserved.collect(),
            has_register_budget: function
                .ir()
                .is_some_and(|ir| BUDGET_ATTRIBUTES.iter().any(|name| ir.has_attribute(name))),
            is_gfx10_or_later: has("gfx10-insts"),
            has_vop3_literals: has("vop3-literal"),
            aligns_tuples: has("gfx90a-insts") || has("vgpr-align2"),
        }
    }
}

impl TargetRules for Amdgpu {
    fn check(&self, instruction: Instruction, desc: InstrDesc) -> Verdict {
        match instruction.standard() {
            Some(Standard::COPY) => return registers::check_copy(instruction),
            Some(_) => return Ok(()),
            None => {}
        }
        let encoding = Encoding::from_bits_truncate(desc.target_flags());
        for (operand, info) in instruction.operands().zip(desc.operands()) {
            let fits = info.operand_type() != OperandType::Immediate
                || operand.is_immediate()
                || operand.is_frame_index();
            ensure!(
                fits || encoding.is_empty(),
                OPERAND_KIND,
                operand,
                "`{}` needs an immediate here",
                instruction.name()
            );
        }
        if self.aligns_tuples {
            registers::check_alignment(instruction, desc, encoding)?;
        }
        constant_bus::check_inline_only(instruction, desc)?;
        self.check_constant_bus(instruction, desc, encoding)?;
        self.check_encoding(instruction, desc, encoding)
    }

    fn branches(&self) -> &[&str] {
        &[
            "S_BRANCH",
            "S_CBRANCH_SCC0",
            "S_CBRANCH_SCC1",
            "S_CBRANCH_VCCZ",
            "S_CBRANCH_VCCNZ",
            "S_CBRANCH_EXECZ",
            "S_CBRANCH_EXECNZ",
        ]
    }

    fn terminator(&self, instruction: Instruction) -> Option<Terminator> {
        match instruction.name() {
            name if name.starts_with("S_") && name.ends_with("_term") => Some(Terminator::Transparent),
            name => self.branches().contains(&name).then_some(Terminator::Branch),
        }
    }

    fn may_reserve(&self, function: &Function, register: PhysReg) -> bool {
        let subtarget = function.subtarget;
        // Code generation gives the low SGPRs the jobs of stack and frame; in MIR only the fields do.
        let is_low_scalar = || {
            subtarget.register_name(register).starts_with("sgpr")
                && !subtarget.is_always_reserved(register)
                && subtarget.encoding(register) & 0xff < 34
        };
        self.has_register_budget
            || subtarget.may_be_reserved(register) && !is_low_scalar()
            || self.reserved.iter().any(|&reserved| subtarget.overlap(reserved, register))
    }

    fn vector_index_size(&self, _: Subtarget) -> Option<u32> {
        Some(32)
    }
}
