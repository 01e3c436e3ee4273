//! RISC-V.

use mir_target::Subtarget;

use super::BackEnd;

pub(super) struct Riscv {
    xlen: u32,
}

impl Riscv {
    pub fn new(subtarget: Subtarget) -> Riscv {
        Riscv { xlen: subtarget.data_layout().pointer_size(0) }
    }
}

impl BackEnd for Riscv {
    fn branches(&self) -> &[&str] {
        &["PseudoBR", "BEQ", "BNE", "BLT", "BGE", "BLTU", "BGEU"]
    }

    fn vector_index_size(&self, _: Subtarget) -> Option<u32> {
        Some(self.xlen)
    }
}
