//! The general and the SIMD registers, and the copies between them.

use mir_machine::{Function, Instruction, Operand, Register};
use mir_target::{RegClass, SubRegIndex};

/// The attributes of a function that may run in streaming mode, where Advanced SIMD traps.
const STREAMING: [&str; 3] =
    ["aarch64_pstate_sm_enabled", "aarch64_pstate_sm_body", "aarch64_pstate_sm_compatible"];

pub(super) struct Banks<'f> {
    function: &'f Function,
    pub has_simd: bool,
    general: RegClass,
    pub simd: RegClass,
    wide_simd: RegClass,
    low_half: SubRegIndex,
}

impl<'f> Banks<'f> {
    pub fn new(function: &'f Function) -> Option<Banks<'f>> {
        let subtarget = function.subtarget;
        let may_stream = function.ir().is_some_and(|ir| STREAMING.iter().any(|name| ir.has_attribute(name)));
        Some(Banks {
            function,
            has_simd: subtarget.has_feature("neon") && (!may_stream || subtarget.has_feature("sme-fa64")),
            general: subtarget.class("gpr64")?,
            simd: subtarget.class("fpr64")?,
            wide_simd: subtarget.class("fpr128")?,
            low_half: subtarget.sub_reg_index("dsub")?,
        })
    }

    /// The input of a copy of 64 bits between the banks, and the index that LLVM reads it with.
    pub fn copied(&self, instruction: Instruction<'f>) -> Option<(Operand<'f>, SubRegIndex)> {
        let (result, input) = instruction.operand(0).zip(instruction.operand(1))?;
        let is_simd = |operand: Operand| {
            operand.register().is_some_and(|register| self.is_simd(register, operand.subregister()))
        };
        let is_general = |operand: Operand| {
            operand.subregister().is_none()
                && operand.register().is_some_and(|register| self.is_in(register, self.general))
        };
        let index = match instruction.name() {
            "FMOVDXr" | "FMOVXDr" => SubRegIndex::NONE,
            "UMOVvi64" if instruction.operand(2)?.immediate() == Some(0) => self.low_half,
            "COPY" if is_simd(result) && is_general(input) || is_general(result) && is_simd(input) => {
                input.subregister()
            }
            _ => return None,
        };
        Some((input, index))
    }

    /// Whether the part of `register` at `index` can be written as a 64-bit SIMD operand.
    pub fn is_simd(&self, register: Register, index: SubRegIndex) -> bool {
        match register {
            _ if index.is_none() => self.is_in(register, self.simd),
            Register::Virtual(_) => index == self.low_half && self.is_in(register, self.wide_simd),
            Register::Physical(_) => false,
        }
    }

    fn is_in(&self, register: Register, class: RegClass) -> bool {
        let subtarget = self.function.subtarget;
        match register {
            Register::Virtual(id) => {
                self.function.class(id).is_some_and(|its| subtarget.has_subclass_eq(class, its))
            }
            Register::Physical(register) => subtarget.class_contains(class, register),
        }
    }
}
