//! The JSON that the extractor prints.

use serde::Deserialize;

use crate::{
    Booleans, Feature, Immediates, NamedValue, Opcode, Pass, PhysReg, RegClass, RegUnit, SubRegIndex,
};

#[derive(Deserialize)]
pub struct Release {
    pub major: u32,
    pub version: String,
    pub backends: Vec<String>,
    pub passes: Vec<Pass>,
    /// Name, convergent, reads, writes, overloaded.
    pub intrinsics: Vec<(String, bool, bool, bool, bool)>,
}

#[derive(Default, Deserialize)]
pub struct Backend {
    pub name: String,
    pub passes: Vec<Pass>,
    pub opcodes: Vec<Instruction>,
    pub standard_count: usize,
    /// By architecture: opcodes and positions with what they accept.
    pub limits: Vec<Vec<(usize, usize, Immediates)>>,
    #[serde(default)]
    pub types_without_literals: Vec<u8>,
    pub call_frame_setup: Option<Opcode>,
    pub call_frame_destroy: Option<Opcode>,
    pub direct_flags: Vec<NamedValue>,
    pub bitmask_flags: Vec<NamedValue>,
    pub memory_flags: Vec<NamedValue>,
    pub target_indices: Vec<NamedValue>,
    /// Without `$noreg`.
    pub registers: Vec<Register>,
    pub unit_roots: Vec<PhysReg>,
    pub indices: Vec<Index>,
    pub classes: Vec<Class>,
    pub banks: Vec<(String, Bits)>,
    pub masks: Vec<(String, Bits)>,
    #[serde(default)]
    pub function_info: Vec<String>,
    pub cpus: Vec<String>,
    pub features: Vec<Feature>,
    pub systems: Vec<Vec<String>>,
    pub archs: Vec<Arch>,
    pub mode_features: Vec<usize>,
    pub mode_by_features: Vec<u32>,
    pub modes: Vec<(u32, Mode)>,
}

#[derive(Clone, Deserialize)]
pub struct Instruction {
    pub name: String,
    pub flags: u64,
    pub target_flags: u64,
    pub size: u8,
    pub defs: u8,
    pub operands: Vec<Operand>,
    pub implicit_defs: Vec<PhysReg>,
    pub implicit_uses: Vec<PhysReg>,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default)]
pub struct Operand {
    pub kind: u8,
    pub number: u8,
    pub class: Option<RegClass>,
    pub class_by_mode: bool,
    pub pointer_class: bool,
    pub predicate: bool,
    pub optional_def: bool,
    pub early_clobber: bool,
    pub tied_to: Option<u8>,
    /// The writer fills this in: a position in `Details::limits`.
    #[serde(skip)]
    pub limits: u16,
}

#[derive(Default, Deserialize)]
pub struct Register {
    pub name: String,
    pub minimal_class: Option<RegClass>,
    pub encoding: u16,
    pub constant: bool,
    pub allocatable: bool,
    pub units: Vec<(RegUnit, u64)>,
    pub sub_registers: Vec<(SubRegIndex, PhysReg)>,
}

#[derive(Clone, Deserialize)]
pub struct Index {
    pub name: String,
    pub lanes: u64,
    pub compositions: Vec<u16>,
    pub outward: Vec<(u64, u8)>,
    pub inward: Vec<(u64, u8)>,
}

#[derive(Deserialize)]
pub struct Class {
    pub name: String,
    pub lanes: u64,
    pub target_flags: u64,
    pub allocatable: bool,
    pub covered_by_sub_regs: bool,
    pub has_disjunct_sub_regs: bool,
    pub members: Bits,
    pub subclasses: Bits,
    pub parts: Vec<(SubRegIndex, Option<RegClass>, Option<RegClass>)>,
    pub containers: Vec<(SubRegIndex, Bits)>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Arch {
    pub name: String,
    pub spellings: Vec<Spelling>,
    /// The little-endian architecture whose CPUs and switches hold for this one too.
    pub twin: Option<usize>,
    pub cpus: Vec<Option<Probe>>,
    /// Feature, on or off, the CPU it was switched on, the outcome.
    pub switches: Vec<(usize, bool, Option<usize>, Option<Probe>)>,
}

#[derive(Default, Deserialize)]
pub struct Spelling {
    pub name: String,
    /// As it is, and position-independent.
    pub plain: [Option<Probe>; 2],
    pub systems: Vec<Option<Probe>>,
}

#[derive(Default, Deserialize)]
pub struct Probe {
    pub mode: u32,
    pub data_layout: String,
    pub stack_alignment: u32,
    pub sub_reg_liveness: bool,
    pub booleans: Booleans,
    pub features: Bits,
    pub dwarf_registers: Bits,
    pub always_reserved: Bits,
    pub maybe_reserved: Bits,
    pub callee_saved: Vec<PhysReg>,
    pub superclasses: Vec<Option<RegClass>>,
    pub pointer_classes: Vec<Option<RegClass>>,
}

#[derive(Default, Deserialize)]
pub struct Mode {
    pub class_sizes: Vec<u32>,
    pub class_types: Vec<Vec<String>>,
    pub index_offsets: Vec<Option<u32>>,
    pub index_sizes: Vec<Option<u32>>,
    pub bank_sizes: Vec<u32>,
    pub classes: Vec<Option<RegClass>>,
}

/// A bit set, printed as runs.
#[derive(Clone, Default, Deserialize)]
#[serde(from = "Vec<(usize, usize)>")]
pub struct Bits(pub Vec<u64>);

impl From<Vec<(usize, usize)>> for Bits {
    fn from(runs: Vec<(usize, usize)>) -> Self {
        let mut words = vec![0; runs.last().map_or(0, |&(_, end)| end.div_ceil(64))];
        for member in runs.into_iter().flat_map(|(first, end)| first..end) {
            words[member / 64] |= 1 << (member % 64);
        }
        Self(words)
    }
}

impl Bits {
    pub fn combine(&self, other: &Self, operation: impl Fn(u64, u64) -> u64) -> Self {
        let word = |bits: &Self, position: usize| bits.0.get(position).copied().unwrap_or(0);
        let positions = 0..self.0.len().max(other.0.len());
        Self(positions.map(|position| operation(word(self, position), word(other, position))).collect())
    }
}
