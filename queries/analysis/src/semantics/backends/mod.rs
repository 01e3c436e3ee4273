//! Each back end's table, and the little about its registers that a table cannot say.

mod aarch64;
mod amdgpu;
mod hexagon;
mod riscv;
mod x86;

use mir_machine::{Function, Instruction};
use mir_target::{Family, RegClass, Subtarget};

use super::table::{Entry, Table};
use crate::domain::Denormals;

/// A function on numbers that a table can call, such as the decoder of an immediate. `None` gives "unknown".
pub type Native = fn(&Function, &[i128]) -> Option<i128>;

pub struct Conventions {
    pub(super) table: &'static Table,
    /// The registers that always read as zero.
    pub zero_registers: &'static [&'static str],
    /// The reserved registers that change only when an instruction says so.
    pub steady_registers: &'static [&'static str],
    /// The register of condition flags, and the name and the bit of each.
    pub flags: (&'static str, &'static [(&'static str, u32)]),
    /// How many low bits of a stack object's address can be set.
    pub stack_address_bits: fn(Subtarget) -> u32,
    /// Whether an instruction may make a thread active that was not.
    pub wakes_threads: fn(Instruction) -> bool,
    /// Whether the rest of an instruction's bundle has a say in its result.
    pub shares_result: fn(Instruction) -> bool,
    /// Whether an instruction that writes a register of this many bits clears the rest of a wider one.
    pub clears_above: fn(u32) -> bool,
    /// The opcodes that need not clear anything, since they may write nothing or write the wider register.
    pub may_not_clear: &'static [&'static str],
    /// Whether a register or a subregister index, by its name, only stands for the upper bits of another, so that
    /// writes do not list it.
    pub is_phantom: fn(&str) -> bool,
    /// Whether a `COPY` between registers of different widths truncates or extends with zeros.
    pub copies_resize: bool,
    /// The bits that a register of a class really holds, or 0 if the processor decides.
    pub class_width: fn(Subtarget, RegClass) -> u32,
    /// How the names start of the registers, classes and banks that hold a value for each thread.
    pub thread_registers: &'static [&'static str],
    /// The denormal modes of `float` and of the other formats, given those of the function's attributes.
    pub denormals: fn(&Function, [Denormals; 2]) -> [Denormals; 2],
}

pub(super) static GENERIC: Table =
    Table::new(include_str!("../tables/generic.sem"), &[("stack_address_bits", stack_address_bits)]);

fn stack_address_bits(function: &Function, _: &[i128]) -> Option<i128> {
    Some((Conventions::of(function.subtarget).stack_address_bits)(function.subtarget).into())
}

/// For a back end without a table, and the defaults of those with one.
const PLAIN: Conventions = Conventions {
    table: &GENERIC,
    zero_registers: &[],
    steady_registers: &[],
    flags: ("", &[]),
    stack_address_bits: |_| u32::MAX,
    wakes_threads: |_| false,
    shares_result: |_| false,
    clears_above: |_| false,
    may_not_clear: &[],
    is_phantom: |_| false,
    copies_resize: false,
    class_width: Subtarget::class_size,
    thread_registers: &[],
    denormals: |_, written| written,
};

impl Conventions {
    pub fn of(subtarget: Subtarget) -> &'static Conventions {
        static OTHER: Conventions = PLAIN;
        match subtarget.family() {
            Family::AArch64 => &aarch64::CONVENTIONS,
            Family::Amdgpu => &amdgpu::CONVENTIONS,
            Family::Hexagon => &hexagon::CONVENTIONS,
            Family::RiscV => &riscv::CONVENTIONS,
            Family::X86 => &x86::CONVENTIONS,
            _ => &OTHER,
        }
    }

    /// The entry for an instruction's opcode or intrinsic that takes as many operands as it has.
    pub(super) fn entry(&self, instruction: Instruction) -> Option<&'static Entry> {
        let (subtarget, name) = (instruction.function.subtarget, instruction.name());
        let count = instruction.explicit_operands().count();
        let intrinsic =
            name.starts_with("G_INTRINSIC").then(|| instruction.operands().find_map(|it| it.intrinsic()));
        match intrinsic.flatten() {
            Some(intrinsic) => self.table.entry(subtarget.release().intrinsic_name(intrinsic), count - 1),
            None if instruction.standard().is_some() => GENERIC.entry(name, count),
            None => self.table.entry(name, count),
        }
    }
}
