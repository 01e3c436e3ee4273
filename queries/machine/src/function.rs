//! The data of a resolved function.

use std::sync::{Arc, OnceLock};

use index_vec::IndexVec;
use mir_syntax::body::{Body, Element, Type};
use mir_syntax::ir::Global;
use mir_syntax::yaml::{Fields, Node};
use mir_syntax::{Diagnostic, Severity, Span, index_type};
use mir_target::{
    Bank, Intrinsic, LaneMask, Opcode, PhysReg, RegClass, RegMask, Standard, SubRegIndex, Subtarget,
};
use rustc_hash::FxHashMap;

use crate::liveness::Readers;
use crate::{
    Block, BlockId, Cfg, Context, Dominators, Grouped, Instruction, InstructionId, Operand, OperandId,
    Reaching, ReferenceId,
};

pub struct Function {
    /// The function's document, from whose start every span counts.
    pub text: Arc<str>,
    pub name: String,
    /// Whether it is a section of a pass dump, which has no fields.
    pub is_dump: bool,
    pub context: Context,
    /// The generic subtarget if no back end is known.
    pub subtarget: Subtarget,
    pub fields: Fields,
    pub body: Body,
    pub properties: Properties,
    pub tables: Tables,
    /// In the order of their first mention.
    pub virtuals: IndexVec<VirtualId, VirtualRegister>,
    /// What each of the body's references names.
    pub referents: IndexVec<ReferenceId, Referent>,
    /// The function's `liveins:`, each with the virtual register that receives it.
    pub live_ins: Vec<(PhysReg, Option<VirtualId>)>,
    /// The `calleeSavedRegisters:`, if they are listed.
    pub callee_saved: Option<Vec<PhysReg>>,
    pub cfg: Cfg,
    /// What llc's parser would say; the verifier's findings come from `mir-verify`.
    pub diagnostics: Vec<Diagnostic>,
    pub(crate) opcodes: IndexVec<InstructionId, ResolvedOpcode>,
    pub(crate) operands: IndexVec<OperandId, ResolvedOperand>,
    pub(crate) mentions: Grouped<VirtualId, OperandId>,
    pub(crate) dominators: OnceLock<Dominators>,
    pub(crate) reaching: OnceLock<Reaching>,
    pub(crate) readers: OnceLock<Readers>,
}

#[derive(Clone, Copy)]
pub(crate) struct ResolvedOpcode {
    pub opcode: Option<Opcode>,
    pub standard: Option<Standard>,
    pub broken: bool,
}

#[derive(Clone, Copy)]
pub(crate) struct ResolvedOperand {
    pub instruction: InstructionId,
    pub register: Option<Register>,
    pub subregister: SubRegIndex,
    /// The position of the operand that it is tied to.
    pub tied: Option<u16>,
}

index_type! {
    /// A virtual register's position among those of its function, which need not be its number.
    pub VirtualId
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Register {
    Physical(PhysReg),
    Virtual(VirtualId),
}

impl Register {
    pub fn as_virtual(self) -> Option<VirtualId> {
        if let Register::Virtual(id) = self { Some(id) } else { None }
    }

    pub fn as_physical(self) -> Option<PhysReg> {
        if let Register::Physical(register) = self { Some(register) } else { None }
    }
}

#[derive(Clone, Debug)]
pub struct VirtualRegister {
    /// Its first mention: `%7`, or the `7` of an entry in `registers:`.
    pub name: Span,
    /// `None` if it has a name, like `%sum`.
    pub number: Option<u32>,
    pub constraint: Constraint,
    /// Where the class or bank is first written.
    pub constraint_span: Span,
    pub ty: Option<Type>,
    /// Its position in `registers:`.
    pub entry: Option<u32>,
    pub definition_count: u32,
    pub first_definition: Option<OperandId>,
    /// Whether a broken instruction names it, so that it may have more definitions than it seems.
    pub in_broken_instruction: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Constraint {
    Class(RegClass),
    Bank(Bank),
    /// `_`: a generic register that has no bank yet.
    Generic,
    /// Not written, misspelt, contradictory, or of a back end that is not known.
    Unknown,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Referent {
    Unresolved,
    Block(BlockId),
    /// A stack object, constant or jump table, by its position in its table of [`Tables`].
    Entry(u32),
    Register(Register),
    SubregisterIndex(SubRegIndex),
    RegisterMask(RegMask),
    Intrinsic(Intrinsic),
    /// The value of a target flag, memory flag or target index.
    TargetValue(u32),
    /// Something in the IR module, by the span of its definition there.
    Ir(Span),
    /// A node of `machineMetadataNodes:`.
    MachineMetadata(Span),
    /// Valid, with no definition to point at: inline metadata, or a part of the IR that llc makes up.
    Implied,
}

bitflags::bitflags! {
    /// LLVM's `MachineFunctionProperties`, as the fields set them or as llc derives them from the body.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Properties: u16 {
        const SSA = 1 << 0;
        const NO_PHIS = 1 << 1;
        const NO_VREGS = 1 << 2;
        const TRACKS_LIVENESS = 1 << 3;
        const LEGALIZED = 1 << 4;
        const REG_BANK_SELECTED = 1 << 5;
        const SELECTED = 1 << 6;
        const FAILED_ISEL = 1 << 7;
        const TRACKS_DEBUG_USER_VALUES = 1 << 8;
    }
}

/// The numbered lists among the fields, each in the order of the text.
#[derive(Debug, Default)]
pub struct Tables {
    pub stack: Vec<Entry>,
    pub fixed_stack: Vec<Entry>,
    pub constants: Vec<Entry>,
    pub jump_tables: Vec<Entry>,
    /// The blocks of each jump table.
    pub jump_targets: Vec<Vec<BlockId>>,
    /// The nodes of `machineMetadataNodes:`, by number.
    pub metadata: FxHashMap<u32, Span>,
}

#[derive(Clone, Debug)]
pub struct Entry {
    pub id: u32,
    pub id_span: Span,
    pub span: Span,
    /// A stack object's alloca, or empty.
    pub name: String,
    /// Of a stack object, in bytes, where written.
    pub size: Option<u64>,
    pub alignment: Option<u64>,
    /// A constant's value, after its type unless this is a dump.
    pub value: Option<Span>,
}

impl Function {
    /// The mapping of the function's fields.
    pub fn root(&self) -> Node<'_> {
        self.fields.root(&self.text)
    }

    /// The IR function of the same name.
    pub fn ir(&self) -> Option<Global<'_>> {
        self.context.module.as_ref()?.function(&self.name)
    }

    /// The `define` of the IR function, without its body; empty if there is none.
    pub fn ir_header(&self) -> &str {
        self.context.module.as_ref().zip(self.ir()).map_or("", |(module, ir)| &module.text()[ir.span()])
    }

    /// The first reason why llc's parser would refuse it.
    pub fn first_error(&self) -> Option<&Diagnostic> {
        self.diagnostics.iter().find(|found| found.code.severity == Severity::Error)
    }

    pub fn has(&self, property: Properties) -> bool {
        self.properties.contains(property)
    }

    pub fn block(&self, id: BlockId) -> Block<'_> {
        Block { function: self, id }
    }

    pub fn instruction(&self, id: InstructionId) -> Instruction<'_> {
        Instruction { function: self, id }
    }

    pub fn operand(&self, id: OperandId) -> Operand<'_> {
        Operand { function: self, id }
    }

    pub fn blocks(&self) -> impl DoubleEndedIterator<Item = Block<'_>> + ExactSizeIterator + Clone {
        self.body.blocks.indices().map(|id| self.block(id))
    }

    /// In layout order, those inside bundles too.
    pub fn instructions(
        &self,
    ) -> impl DoubleEndedIterator<Item = Instruction<'_>> + ExactSizeIterator + Clone {
        self.body.instructions.indices().map(|id| self.instruction(id))
    }

    pub fn operands(&self) -> impl DoubleEndedIterator<Item = Operand<'_>> + ExactSizeIterator + Clone {
        self.body.operands.indices().map(|id| self.operand(id))
    }

    /// The instruction that a cursor at `offset` is on.
    pub fn instruction_at(&self, offset: u32) -> Option<Instruction<'_>> {
        let position =
            self.body.instructions.raw.partition_point(|instruction| instruction.span.end < offset);
        let id = InstructionId::new(position);
        self.body.instructions.get(id)?.span.touches(offset).then(|| self.instruction(id))
    }

    pub fn operand_at(&self, offset: u32) -> Option<Operand<'_>> {
        self.instruction_at(offset)?.operands().find(|operand| operand.span().touches(offset))
    }

    /// Every operand that names `register`, in layout order.
    pub fn mentions(&self, register: VirtualId) -> impl DoubleEndedIterator<Item = Operand<'_>> + Clone {
        self.mentions[register].iter().map(|&id| self.operand(id))
    }

    pub fn definitions(&self, register: VirtualId) -> impl Iterator<Item = Operand<'_>> + Clone {
        self.mentions(register).filter(|operand| operand.is_def())
    }

    /// Its uses, without those of debug instructions.
    pub fn uses(&self, register: VirtualId) -> impl Iterator<Item = Operand<'_>> + Clone {
        self.mentions(register).filter(|operand| operand.is_use() && !operand.instruction().is_debug())
    }

    pub fn only_definition(&self, register: VirtualId) -> Option<Operand<'_>> {
        let register = &self.virtuals[register];
        register.first_definition.filter(|_| register.definition_count == 1).map(|id| self.operand(id))
    }

    pub fn class(&self, register: VirtualId) -> Option<RegClass> {
        match self.virtuals[register].constraint {
            Constraint::Class(class) => Some(class),
            _ => None,
        }
    }

    /// The lanes of its class, or all lanes if it has none.
    pub fn lanes(&self, register: VirtualId) -> LaneMask {
        self.class(register).map_or(LaneMask::ALL, |class| self.subtarget.class_lanes(class))
    }

    /// As the text spells it: `%7`, `%sum` or `$eax`.
    pub fn register_name(&self, register: Register) -> String {
        match register {
            Register::Physical(register) => format!("${}", self.subtarget.register_name(register)),
            Register::Virtual(id) => {
                format!("%{}", self.text[self.virtuals[id].name].trim_start_matches('%'))
            }
        }
    }

    /// In bits: of its type if it has one, else of its class.
    pub fn register_size(&self, register: Register) -> Option<u32> {
        match register {
            Register::Physical(register) => self.subtarget.register_size(register),
            Register::Virtual(id) => match self.virtuals[id].ty {
                Some(ty) => self.type_size(ty).try_into().ok(),
                None => self.class(id).map(|class| self.subtarget.class_size(class)),
            },
        }
    }

    /// The bits of one element. That of a pointer is a guess on the generic subtarget.
    pub fn element_size(&self, ty: Type) -> u32 {
        match ty.element() {
            Element::Scalar { bits } => bits,
            Element::Pointer { address_space } => self.subtarget.data_layout().pointer_size(address_space),
        }
    }

    /// In bits; for a scalable vector, the least size.
    pub fn type_size(&self, ty: Type) -> u64 {
        u64::from(self.element_size(ty)) * u64::from(ty.element_count())
    }

    pub fn dominators(&self) -> &Dominators {
        self.dominators.get_or_init(|| Dominators::new(&self.cfg))
    }

    pub fn reaching(&self) -> &Reaching {
        self.reaching.get_or_init(|| Reaching::new(self))
    }
}
