//! The back ends by name, and the little of their subtargets that the extractor cannot record.

mod aarch64;
mod amdgpu;
mod arm;
mod x86;

use std::borrow::Cow;

use crate::{Backend, SubRegIndex};

/// Which of LLVM's back ends this is, for choosing the code that is particular to it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Family {
    AArch64,
    Amdgpu,
    Arm,
    Avr,
    Bpf,
    Hexagon,
    Lanai,
    LoongArch,
    M68k,
    Mips,
    Msp430,
    Nvptx,
    PowerPc,
    /// AMDGPU's `r600` architecture, which has instructions and registers of its own.
    R600,
    RiscV,
    Sparc,
    SpirV,
    SystemZ,
    Ve,
    WebAssembly,
    X86,
    XCore,
    Xtensa,
    /// An imported back end, or none.
    Other,
}

impl Family {
    pub(crate) fn of(name: &str) -> Self {
        match name {
            "AArch64" => Self::AArch64,
            "AMDGPU" => Self::Amdgpu,
            "ARM" => Self::Arm,
            "AVR" => Self::Avr,
            "BPF" => Self::Bpf,
            "Hexagon" => Self::Hexagon,
            "Lanai" => Self::Lanai,
            "LoongArch" => Self::LoongArch,
            "M68k" => Self::M68k,
            "Mips" => Self::Mips,
            "MSP430" => Self::Msp430,
            "NVPTX" => Self::Nvptx,
            "PowerPC" => Self::PowerPc,
            "R600" => Self::R600,
            "RISCV" => Self::RiscV,
            "Sparc" => Self::Sparc,
            "SPIRV" => Self::SpirV,
            "SystemZ" => Self::SystemZ,
            "VE" => Self::Ve,
            "WebAssembly" => Self::WebAssembly,
            "X86" => Self::X86,
            "XCore" => Self::XCore,
            "Xtensa" => Self::Xtensa,
            _ => Self::Other,
        }
    }
}

/// The triple as the packs spell it, and the CPU that its architecture may name.
pub(crate) fn plain_triple(triple: &str) -> (Cow<'_, str>, String) {
    let respelled =
        amdgpu::split_subarch(triple).or_else(|| Some((arm::respell_big_endian(triple)?, String::new())));
    respelled.map_or((triple.into(), String::new()), |(plain, cpu)| (plain.into(), cpu))
}

/// The features that a string such as `+a,-b` turns on and off, in order.
pub(crate) fn feature_switches(family: Family, features: &str) -> Vec<(&str, bool)> {
    let written = features.split(',').map(|switch| match switch.strip_prefix('-') {
        Some(name) => (name, false),
        None => (switch.trim_start_matches('+'), true),
    });
    let written = written.collect();
    match family {
        Family::Amdgpu => amdgpu::with_one_wave_size(written),
        _ => written,
    }
}

/// Where a subregister index starts, given what LLVM records for it.
#[inline]
pub(crate) fn index_offset(backend: Backend, index: SubRegIndex, recorded: u32) -> Option<u32> {
    match backend.family() {
        Family::AArch64 => aarch64::index_offset(backend.sub_reg_index_name(index), recorded),
        _ => Some(recorded),
    }
}

/// An index that this architecture allows only on registers that also have a second one.
pub(crate) fn required_index(backend: Backend, arch: &str) -> Option<(SubRegIndex, SubRegIndex)> {
    match backend.family() {
        Family::X86 => x86::required_index(backend, arch),
        _ => None,
    }
}
