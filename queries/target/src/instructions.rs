//! Opcodes and their descriptors.

use bitflags::bitflags;
use serde::{Deserialize, Serialize};

use crate::pack::{DescRecord, OperandRecord};
use crate::{Backend, Opcode, PhysReg, RegClass, Standard, Subtarget};

impl Backend {
    #[inline]
    pub fn opcode(self, name: &str) -> Option<Opcode> {
        self.tables().opcode_names.find(name).map(Opcode::new)
    }

    #[inline]
    pub fn opcode_name(self, opcode: Opcode) -> &'static str {
        self.tables().opcode_names.get(opcode.index())
    }

    pub fn opcodes(self) -> impl ExactSizeIterator<Item = Opcode> {
        (0..self.tables().opcode_names.len()).map(Opcode::new)
    }

    /// Which target-independent opcode this is.
    #[inline]
    pub fn standard(self, opcode: Opcode) -> Option<Standard> {
        *self.0.standards.get(opcode.index())?
    }

    pub fn call_frame_setup(self) -> Option<Opcode> {
        self.tables().details.call_frame_setup
    }

    pub fn call_frame_destroy(self) -> Option<Opcode> {
        self.tables().details.call_frame_destroy
    }
}

impl Subtarget {
    #[inline]
    pub fn desc(self, opcode: Opcode) -> InstrDesc {
        let tables = self.tables();
        let record = &tables.descs[tables.opcode_descs[opcode.index()].get() as usize];
        InstrDesc { subtarget: self, record, opcode }
    }
}

/// LLVM's `MCInstrDesc`.
#[derive(Clone, Copy)]
pub struct InstrDesc {
    subtarget: Subtarget,
    record: &'static DescRecord,
    opcode: Opcode,
}

impl InstrDesc {
    #[inline]
    pub fn opcode(self) -> Opcode {
        self.opcode
    }

    pub fn name(self) -> &'static str {
        self.subtarget.opcode_name(self.opcode)
    }

    #[inline]
    pub fn standard(self) -> Option<Standard> {
        self.subtarget.standard(self.opcode)
    }

    #[inline]
    pub fn flags(self) -> InstrFlags {
        InstrFlags::from_bits_retain(self.record.flags.get())
    }

    /// Whether it has any of `flags`.
    #[inline]
    pub fn is(self, flags: InstrFlags) -> bool {
        self.flags().intersects(flags)
    }

    /// The back end's own flags, `TSFlags`.
    pub fn target_flags(self) -> u64 {
        self.record.target_flags.get()
    }

    /// The bytes of its encoding, if the descriptor says.
    pub fn size(self) -> Option<u32> {
        (self.record.size != 0).then_some(self.record.size.into())
    }

    /// How many of the explicit operands are definitions. They come first.
    #[inline]
    pub fn def_count(self) -> usize {
        self.record.defs.into()
    }

    /// How many explicit operands it declares, definitions included. A variadic instruction may have more.
    #[inline]
    pub fn operand_count(self) -> usize {
        self.record.operands.len()
    }

    #[inline]
    pub fn operand(self, index: usize) -> Option<OperandInfo> {
        self.operand_records().get(index).map(|record| OperandInfo { subtarget: self.subtarget, record })
    }

    pub fn operands(self) -> impl ExactSizeIterator<Item = OperandInfo> {
        self.operand_records().iter().map(move |record| OperandInfo { subtarget: self.subtarget, record })
    }

    #[inline]
    pub fn implicit_defs(self) -> &'static [PhysReg] {
        self.subtarget.tables().register_lists.slice(self.record.implicit_defs)
    }

    #[inline]
    pub fn implicit_uses(self) -> &'static [PhysReg] {
        self.subtarget.tables().register_lists.slice(self.record.implicit_uses)
    }

    /// What the `.td` files call an operand, such as `src0` or `addr.base`. Only an import with `--source` knows.
    pub fn operand_name(self, index: usize) -> Option<&'static str> {
        let sources = self.subtarget.tables().sources.as_ref()?;
        let names = sources.operand_names.slice(sources.opcodes[self.opcode.index()].operand_names);
        Some(sources.texts.get(names.get(index)?.get() as usize)).filter(|name| !name.is_empty())
    }

    /// The `.td` file and the line, from 1, of its record. Only an import with `--source` knows.
    pub fn definition(self) -> Option<(&'static str, u32)> {
        let sources = self.subtarget.tables().sources.as_ref()?;
        let record = sources.opcodes[self.opcode.index()];
        (record.line != 0).then(|| (sources.texts.get(record.file.get() as usize), record.line.get()))
    }

    #[inline]
    fn operand_records(self) -> &'static [OperandRecord] {
        self.subtarget.tables().operands.slice(self.record.operands)
    }
}

/// LLVM's `MCOperandInfo`.
#[derive(Clone, Copy)]
pub struct OperandInfo {
    subtarget: Subtarget,
    record: &'static OperandRecord,
}

impl OperandInfo {
    /// The class that a register here must have, in this subtarget's hardware mode.
    #[inline]
    pub fn class(self) -> Option<RegClass> {
        let class = self.record.class.present()?;
        if self.has(OperandRecord::CLASS_BY_MODE) {
            self.subtarget.mode().classes.as_slice().get(class.index())?.present()
        } else if self.has(OperandRecord::POINTER_CLASS) {
            self.subtarget.pointer_class(class.index())
        } else {
            Some(class)
        }
    }

    #[inline]
    pub fn operand_type(self) -> OperandType {
        match (self.record.kind, self.record.number) {
            (1, _) => OperandType::Immediate,
            (2, _) => OperandType::Register,
            (3, _) => OperandType::Memory,
            (4, _) => OperandType::PcRelative,
            (5, index) => OperandType::GenericType(index),
            (6, index) => OperandType::GenericImmediate(index),
            (7, number) => OperandType::Target(number),
            _ => OperandType::Unknown,
        }
    }

    /// What the back end's verifier accepts here, where it is known to check.
    #[inline]
    pub fn immediates(self) -> Option<Immediates> {
        *self.subtarget.tables().details.limits[usize::from(self.record.limits.get())]
            .get(self.subtarget.arch_position())?
    }

    /// False for an AMDGPU source that takes inline constants only.
    pub fn accepts_literal(self) -> bool {
        let refusing = &self.subtarget.tables().details.types_without_literals;
        !matches!(self.operand_type(), OperandType::Target(number) if refusing.contains(&number))
    }

    pub fn is_predicate(self) -> bool {
        self.has(OperandRecord::PREDICATE)
    }

    #[inline]
    pub fn is_optional_def(self) -> bool {
        self.has(OperandRecord::OPTIONAL_DEF)
    }

    /// For a use, the index of the definition that it is tied to.
    #[inline]
    pub fn tied_to(self) -> Option<usize> {
        self.has(OperandRecord::TIED).then_some(self.record.tied_to.into())
    }

    #[inline]
    fn has(self, flag: u8) -> bool {
        self.record.flags & flag != 0
    }
}

/// A hull: every accepted immediate is within it, but one within it may still be refused.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Immediates {
    pub least: i64,
    pub most: i64,
    /// Each is a multiple of this.
    pub step: i64,
    pub nonzero: bool,
    pub refuses_register: bool,
    /// Tried with an external symbol.
    pub refuses_symbol: bool,
}

/// LLVM's `MCOI::OperandType`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OperandType {
    Unknown,
    Immediate,
    Register,
    Memory,
    PcRelative,
    /// A register of a generic opcode; operands with the same index have the same type.
    GenericType(u8),
    GenericImmediate(u8),
    /// A type of the back end's own, counted from `OPERAND_FIRST_TARGET`. The numbers vary with the release.
    Target(u8),
}

bitflags! {
    /// LLVM's `MCID::Flag`. The extractor reports flags by these names, so the bits are our own.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    pub struct InstrFlags: u64 {
        const PRE_ISEL_OPCODE = 1 << 0;
        const VARIADIC = 1 << 1;
        const HAS_OPTIONAL_DEF = 1 << 2;
        const PSEUDO = 1 << 3;
        const META = 1 << 4;
        const RETURN = 1 << 5;
        const EH_SCOPE_RETURN = 1 << 6;
        const CALL = 1 << 7;
        const BARRIER = 1 << 8;
        const TERMINATOR = 1 << 9;
        const BRANCH = 1 << 10;
        const INDIRECT_BRANCH = 1 << 11;
        const COMPARE = 1 << 12;
        const MOVE_IMM = 1 << 13;
        const MOVE_REG = 1 << 14;
        const BITCAST = 1 << 15;
        const SELECT = 1 << 16;
        const DELAY_SLOT = 1 << 17;
        const FOLDABLE_AS_LOAD = 1 << 18;
        const MAY_LOAD = 1 << 19;
        const MAY_STORE = 1 << 20;
        const MAY_RAISE_FP_EXCEPTION = 1 << 21;
        const PREDICABLE = 1 << 22;
        const NOT_DUPLICABLE = 1 << 23;
        const UNMODELED_SIDE_EFFECTS = 1 << 24;
        const COMMUTABLE = 1 << 25;
        const CONVERTIBLE_TO_3_ADDR = 1 << 26;
        const USES_CUSTOM_INSERTER = 1 << 27;
        const HAS_POST_ISEL_HOOK = 1 << 28;
        const REMATERIALIZABLE = 1 << 29;
        const CHEAP_AS_A_MOVE = 1 << 30;
        const EXTRA_SRC_REG_ALLOC_REQ = 1 << 31;
        const EXTRA_DEF_REG_ALLOC_REQ = 1 << 32;
        const REG_SEQUENCE = 1 << 33;
        const EXTRACT_SUBREG = 1 << 34;
        const INSERT_SUBREG = 1 << 35;
        const CONVERGENT = 1 << 36;
        const ADD = 1 << 37;
        const TRAP = 1 << 38;
        const VARIADIC_OPS_ARE_DEFS = 1 << 39;
        const AUTHENTICATED = 1 << 40;
    }
}
