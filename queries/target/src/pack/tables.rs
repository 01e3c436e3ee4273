//! What a pack holds of a back end.

use serde::{Deserialize, Serialize};
use zerocopy::little_endian::{U16, U32, U64};
use zerocopy::{FromBytes, Immutable, IntoBytes, KnownLayout, Unaligned};

use super::table::records;
use super::{Names, Run, Set, SetRecord, Table};
use crate::{
    Booleans, Feature, Immediates, NamedValue, Opcode, Pass, PhysReg, RegClass, RegUnit, SubRegIndex,
};

#[derive(Serialize, Deserialize)]
#[serde(bound(deserialize = "'de: 'static"))]
pub struct Shared {
    pub intrinsic_names: Names,
    pub intrinsic_flags: Table<u8>,
    pub passes: Vec<Pass>,
}

#[derive(Serialize, Deserialize)]
#[serde(bound(deserialize = "'de: 'static"))]
pub struct Tables {
    pub details: Details,
    pub archs: Vec<Arch>,
    pub spellings: Vec<Spelling>,
    /// For each system, the words by which a triple names it.
    pub systems: Vec<Vec<String>>,
    pub profiles: Vec<Profile>,
    pub modes: Vec<Mode>,
    pub data_layouts: Names,
    pub type_names: Names,

    pub opcode_names: Names,
    /// By opcode, a position in `descs`.
    pub opcode_descs: Table<U32>,
    pub descs: Table<DescRecord>,
    pub operands: Table<OperandRecord>,
    /// Only in a pack that was imported with its source.
    pub sources: Option<Sources>,

    pub register_names: Names,
    pub registers: Table<RegisterRecord>,
    pub units: Table<UnitRecord>,
    pub unit_roots: Table<PhysReg>,
    pub sub_registers: Table<SubRegisterRecord>,
    pub mask_names: Names,
    pub masks: Table<SetRecord>,

    pub index_names: Names,
    pub indices: Table<IndexRecord>,
    pub rotations: Table<RotationRecord>,

    pub class_names: Names,
    pub classes: Table<ClassRecord>,
    pub class_parts: Table<ClassPartRecord>,
    pub containers: Table<ContainerRecord>,
    pub bank_names: Names,
    pub banks: Table<SetRecord>,

    pub register_lists: Table<PhysReg>,
    pub class_lists: Table<RegClass>,
    pub numbers: Table<U16>,
    pub words: Table<U64>,
}

impl Tables {
    #[inline]
    pub fn set(&self, record: SetRecord) -> Set {
        Set::new(self.words, record)
    }
}

/// The small lists.
#[derive(Serialize, Deserialize)]
pub struct Details {
    pub archs: Vec<String>,
    pub cpus: Vec<String>,
    pub features: Vec<Feature>,
    /// The features that decide the hardware mode.
    pub mode_features: Vec<usize>,
    /// A position in `modes` for each setting of `mode_features`, the first being the lowest bit.
    pub mode_by_features: Vec<Option<usize>>,
    /// Rows by architecture; the first row is empty.
    pub limits: Vec<Vec<Option<Immediates>>>,
    pub types_without_literals: Vec<u8>,
    pub call_frame_setup: Option<Opcode>,
    pub call_frame_destroy: Option<Opcode>,
    pub direct_flags: Vec<NamedValue>,
    pub bitmask_flags: Vec<NamedValue>,
    pub memory_flags: Vec<NamedValue>,
    pub target_indices: Vec<NamedValue>,
    pub function_info: Vec<String>,
    pub passes: Vec<Pass>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(bound(deserialize = "'de: 'static"))]
pub struct Arch {
    /// By CPU, its profile, if it runs this architecture.
    pub cpus: Vec<Option<usize>>,
    pub effects: Vec<FeatureEffect>,
}

#[derive(Serialize, Deserialize)]
pub struct Spelling {
    pub name: String,
    pub arch: usize,
    pub profile: usize,
    /// Systems with their profiles.
    pub systems: Vec<(usize, usize)>,
}

/// What one probe of a triple or a CPU found.
#[derive(PartialEq, Serialize, Deserialize)]
pub struct Profile {
    pub features: SetRecord,
    pub mode: usize,
    pub data_layout: usize,
    pub stack_alignment: u32,
    pub booleans: Booleans,
    pub sub_reg_liveness: bool,
    pub always_reserved: SetRecord,
    pub maybe_reserved: SetRecord,
    pub dwarf_registers: SetRecord,
    pub callee_saved: Run,
    /// Whether the system saves other registers than the bare architecture.
    pub has_own_callee_saved: bool,
    pub superclasses: Run,
    pub pointer_classes: Run,
}

/// What changes when a feature is switched.
#[derive(Clone, Serialize, Deserialize)]
#[serde(bound(deserialize = "'de: 'static"))]
pub struct FeatureEffect {
    pub feature: usize,
    pub on: bool,
    pub reserves: SetRecord,
    /// Only where no table of features gives the mode.
    pub mode: Option<usize>,
    pub booleans: Option<Booleans>,
    pub sub_reg_liveness: Option<bool>,
    pub callee_saved: Option<Run>,
    pub pointer_classes: Option<Run>,
    /// Classes with their new largest legal superclass.
    pub superclasses: Table<[RegClass; 2]>,
}

/// What the `.td` files add.
#[derive(Serialize, Deserialize)]
#[serde(bound(deserialize = "'de: 'static"))]
pub struct Sources {
    /// Operand names and paths; the first is empty.
    pub texts: Names,
    /// By opcode.
    pub opcodes: Table<SourceRecord>,
    /// Positions in `texts`.
    pub operand_names: Table<U32>,
}

/// A hardware mode. Unknown offsets and sizes are `u32::MAX`.
#[derive(Serialize, Deserialize)]
#[serde(bound(deserialize = "'de: 'static"))]
pub struct Mode {
    pub class_sizes: Table<U32>,
    /// Runs of `numbers`, which are positions in `type_names`.
    pub class_types: Table<Run>,
    pub index_offsets: Table<U32>,
    pub index_sizes: Table<U32>,
    pub bank_sizes: Table<U32>,
    /// The classes of operands whose class depends on the mode.
    pub classes: Table<RegClass>,
}

records! {
    struct DescRecord {
        flags: U64,
        target_flags: U64,
        operands: Run,
        implicit_defs: Run,
        implicit_uses: Run,
        defs: u8,
        size: u8,
    }

    struct SourceRecord {
        operand_names: Run,
        file: U32,
        /// 0 if the place is not known.
        line: U32,
    }

    struct OperandRecord {
        class: RegClass,
        kind: u8,
        number: u8,
        flags: u8,
        tied_to: u8,
        /// A position in `Details::limits`.
        limits: U16,
    }

    struct RegisterRecord {
        first_unit: RegUnit,
        units: Run,
        sub_registers: Run,
        /// Distances, in `numbers`.
        super_registers: Run,
        minimal_class: RegClass,
        encoding: U16,
        flags: u8,
    }

    struct UnitRecord {
        /// From the register's first unit.
        offset: U16,
        lanes: U64,
    }

    struct SubRegisterRecord {
        index: SubRegIndex,
        distance: U16,
    }

    struct IndexRecord {
        lanes: U64,
        /// By inner index, in `numbers`.
        compositions: Run,
        outward: Run,
        inward: Run,
    }

    struct RotationRecord {
        lanes: U64,
        left: u8,
    }

    struct ClassRecord {
        members: SetRecord,
        subclasses: SetRecord,
        lanes: U64,
        target_flags: U64,
        parts: Run,
        containers: Run,
        flags: u8,
    }

    struct ClassPartRecord {
        index: SubRegIndex,
        subclass: RegClass,
        part_class: RegClass,
    }

    struct ContainerRecord {
        index: SubRegIndex,
        classes: SetRecord,
    }
}

impl OperandRecord {
    pub const CLASS_BY_MODE: u8 = 1;
    pub const POINTER_CLASS: u8 = 1 << 1;
    pub const PREDICATE: u8 = 1 << 2;
    pub const OPTIONAL_DEF: u8 = 1 << 3;
    // Bit 4 is an early clobber, which nothing asks about.
    pub const TIED: u8 = 1 << 5;
}

impl RegisterRecord {
    pub const CONSTANT: u8 = 1;
    pub const ALLOCATABLE: u8 = 1 << 1;
}
