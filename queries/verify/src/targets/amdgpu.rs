//! AMDGPU.

use mir_machine::{Function, Instruction};
use mir_target::{PhysReg, Subtarget};

use super::{BackEnd, Terminator};

pub(super) struct Amdgpu {
    /// Those that `machineFunctionInfo` gives a job.
    reserved: Vec<PhysReg>,
}

impl Amdgpu {
    pub fn new(function: &Function) -> Amdgpu {
        let entries = function.root().get("machineFunctionInfo").into_iter().flat_map(|info| info.entries());
        let values = entries.flat_map(|entry| entry.items().chain([entry]));
        let reserved =
            values.filter_map(|value| function.subtarget.register(value.as_str().strip_prefix('$')?));
        Amdgpu { reserved: reserved.collect() }
    }
}

impl BackEnd for Amdgpu {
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
        subtarget.may_be_reserved(register)
            || self.reserved.iter().any(|&reserved| subtarget.overlap(reserved, register))
    }

    fn vector_index_size(&self, _: Subtarget) -> Option<u32> {
        Some(32)
    }
}
