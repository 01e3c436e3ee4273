//! The `body` of a function: blocks, instructions and operands in flat arrays.
//!
//! An error costs one line. Its instruction stays, marked `broken`, with the registers that it names.

mod block;
mod dump;
mod flags;
mod inline_asm;
mod instruction;
mod lexer;
mod memory;
mod metadata;
mod operand;
mod parser;
mod shares;
#[cfg(test)]
mod tests;
mod types;

use index_vec::IndexVec;

pub use self::dump::ASSEMBLY_GROUP_KINDS;
pub use self::flags::{BlockFlags, InstructionFlags, MemoryFlags, RegisterFlags};
use self::lexer::Dialect;
pub use self::operand::{FloatFormat, FloatPredicate, IntegerPredicate};
use self::parser::Parser;
pub use self::types::{Element, Type};
use crate::releases::Form;
use crate::{Diagnostic, Ids, Span, index_type};

/// Reads the body that lies at `span` of `text`.
pub fn parse(text: &str, span: Span, diagnostics: &mut Vec<Diagnostic>) -> Body {
    shares::parse(text, span, diagnostics).unwrap_or_else(|| parse_in_one(text, span, diagnostics))
}

fn parse_in_one(text: &str, span: Span, diagnostics: &mut Vec<Diagnostic>) -> Body {
    let mut parser = Parser::new(text, span, Dialect::File, diagnostics);
    parser.body.reserve(span.len());
    parser.lines();
    parser.finish()
}

/// Reads a body as a pass prints it.
pub(crate) fn parse_dump(text: &str, span: Span, diagnostics: &mut Vec<Diagnostic>) -> Body {
    let mut parser = Parser::new(text, span, Dialect::Dump, diagnostics);
    parser.lines();
    parser.close_block();
    // A dump lists every successor, so none is to be guessed.
    for block in &mut parser.body.blocks {
        block.successor_list.get_or_insert(Span::at(block.header_end));
    }
    parser.body
}

/// Reads `!0 = !{!1, !"text"}`. Gives the node that it defines, then those it uses, up to any error.
pub fn parse_metadata_definition(
    text: &str,
    span: Span,
    diagnostics: &mut Vec<Diagnostic>,
) -> Vec<Reference> {
    let mut parser = Parser::new(text, span, Dialect::File, diagnostics);
    _ = parser.metadata_definition();
    parser.body.references.raw
}

/// Reads a field's value that is one name in the body's syntax, such as `$edi`, `%stack.0` or `!12`.
pub fn parse_reference(text: &str, span: Span, diagnostics: &mut Vec<Diagnostic>) -> Option<Reference> {
    let mut parser = Parser::new(text, span, Dialect::File, diagnostics);
    let id = parser.lone_reference().ok()?;
    Some(parser.body.references[id])
}

index_type! {
    /// A block's position in the layout, which need not be the number in its label.
    pub BlockId
}
index_type!(pub InstructionId);
index_type!(pub OperandId);
index_type!(pub MemoryOperandId);
index_type!(pub ReferenceId);

#[derive(Debug, Default)]
pub struct Body {
    pub blocks: IndexVec<BlockId, Block>,
    pub instructions: IndexVec<InstructionId, Instruction>,
    pub operands: IndexVec<OperandId, Operand>,
    pub memory_operands: IndexVec<MemoryOperandId, MemoryOperand>,
    /// In the order of the text.
    pub references: IndexVec<ReferenceId, Reference>,
    /// The first use of each form that only some releases read.
    pub forms: Vec<(Form, Span)>,
}

impl Body {
    fn meet(&mut self, form: Form, span: Span) {
        if self.forms.iter().all(|&(known, _)| known != form) {
            self.forms.push((form, span));
        }
    }

    /// Makes room for what a text of this length usually holds, since growing would copy it all.
    fn reserve(&mut self, bytes: usize) {
        let bytes = bytes.min(16 << 20);
        self.instructions.reserve(bytes / 40);
        self.operands.reserve(bytes / 14);
        self.references.reserve(bytes / 80);
        self.memory_operands.reserve(bytes / 256);
    }
}

#[derive(Debug)]
pub struct Block {
    /// From the label to the end of the last line of code.
    pub span: Span,
    /// `bb.3.loop`; empty for instructions that come before any label.
    pub label: Span,
    /// The end of the label's `:`.
    pub header_end: u32,
    pub number: Option<u32>,
    /// The IR block, named in the label or in its attributes.
    pub ir_block: Option<ReferenceId>,
    pub flags: BlockFlags,
    pub call_frame_size: u64,
    /// The last `successors:` list. Without one, llc takes the successors from the branches.
    pub successor_list: Option<Span>,
    pub successors: Vec<Successor>,
    /// The last `liveins:` list.
    pub live_in_list: Option<Span>,
    pub live_ins: Vec<LiveIn>,
    pub instructions: Ids<InstructionId>,
    /// Whether the label or a list has an error, so that successors or live-ins may be missing.
    pub broken: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct Successor {
    /// With the probability.
    pub span: Span,
    pub block: ReferenceId,
    pub probability: Option<u32>,
}

#[derive(Clone, Copy, Debug)]
pub struct LiveIn {
    pub register: ReferenceId,
    pub lanes: Option<u64>,
}

#[derive(Debug)]
pub struct Instruction {
    /// Without indentation, comment and bundle braces.
    pub span: Span,
    /// Empty if the line breaks off before it.
    pub opcode: Span,
    pub flags: InstructionFlags,
    pub block: BlockId,
    /// In LLVM's order: as written, but implicit registers last.
    pub operands: Ids<OperandId>,
    pub memory_operands: Ids<MemoryOperandId>,
    pub references: Ids<ReferenceId>,
    pub debug_location: Option<ReferenceId>,
    /// The `debug-instr-number`, or 0.
    pub debug_number: u32,
    /// Whether it has a `pre-instr-symbol` or a `post-instr-symbol`, which other code may name.
    pub has_symbol: bool,
    /// Whether it follows a `{` that is still open. The head of a bundle does not.
    pub inside_bundle: bool,
    pub broken: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct Operand {
    /// With its flags, class, type and offset.
    pub span: Span,
    pub kind: OperandKind,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum OperandKind {
    Register(RegisterOperand),
    Immediate(i64),
    /// `i32 7`. The value is a decimal number of any length, `true` or `false`.
    TypedImmediate {
        width: u32,
        value: Span,
    },
    /// `float 1.0`. The value is spelt as in LLVM IR.
    FloatImmediate {
        format: FloatFormat,
        value: Span,
    },
    /// An immediate in a target's own spelling, such as `.id0_VALU_DEP_1`.
    Mnemonic,
    /// A block, stack object, global, index, mask or whatever else the reference's kind says.
    Reference {
        id: ReferenceId,
        offset: i64,
    },
    ExternalSymbol,
    McSymbol,
    BlockAddress,
    /// `CustomRegMask(..)`, with the registers that it preserves.
    CustomRegisterMask(Ids<ReferenceId>),
    LiveOut,
    IntegerPredicate(IntegerPredicate),
    FloatPredicate(FloatPredicate),
    /// The text between the parentheses; see [`shuffle_mask`].
    ShuffleMask(Span),
    DebugInstructionReference {
        instruction: u32,
        operand: u32,
    },
    LaneMask(u64),
    Cfi,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RegisterOperand {
    /// `%7`, `%sum`, `$eax` or `_`.
    pub name: Span,
    /// The index after the `.`, or empty.
    pub subregister: Span,
    /// The class, bank or `_` after the `:`, or empty.
    pub class: Span,
    pub ty: Option<Type>,
    /// As written, plus `DEF` to the left of the `=`.
    pub flags: RegisterFlags,
    pub tied_def: Option<u16>,
}

#[derive(Clone, Copy, Debug)]
pub struct MemoryOperand {
    pub span: Span,
    pub flags: MemoryFlags,
    /// `None` for `unknown-size`.
    pub ty: Option<Type>,
    pub ordering: Option<AtomicOrdering>,
    /// The IR value, global or stack object that is accessed.
    pub base: Option<ReferenceId>,
    pub offset: i64,
    /// Of the base, where it is written.
    pub alignment: Option<u64>,
    pub address_space: Option<u32>,
    /// The `!range` node.
    pub range: Option<ReferenceId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AtomicOrdering {
    Unordered,
    Monotonic,
    Acquire,
    Release,
    AcquireRelease,
    SequentiallyConsistent,
}

/// A name for something outside its instruction, other than an opcode or a register operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Reference {
    pub kind: ReferenceKind,
    pub span: Span,
    /// The 3 of `%bb.3.loop`, `@3` or `!3`.
    pub number: Option<u32>,
    /// The `loop` of `%bb.3.loop`, without sigil or quotes; empty if there is none.
    pub name: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ReferenceKind {
    Block,
    Stack,
    FixedStack,
    Constant,
    JumpTable,
    Global,
    IrValue,
    /// A constant in backquotes.
    IrConstant,
    IrBlock,
    /// The block of a `blockaddress`, whose function is the reference before it.
    AddressedIrBlock,
    Metadata,
    InlineExpression,
    /// `!DILocation(..)`; the references to its scope and inlining site follow it.
    InlineLocation,
    SubregisterIndex,
    RegisterMask,
    Intrinsic,
    TargetIndex,
    TargetFlag,
    MemoryFlag,
    /// In `liveins:`, `liveout(..)`, `CustomRegMask(..)` or a field.
    PhysicalRegister,
    CfiRegister,
    /// Only in a field.
    VirtualRegister,
}

impl ReferenceKind {
    /// The kinds that point into a numbered list among the fields, each with what comes before the number.
    pub const TABLES: [(ReferenceKind, &str); 4] = [
        (ReferenceKind::FixedStack, "%fixed-stack"),
        (ReferenceKind::Stack, "%stack"),
        (ReferenceKind::Constant, "%const"),
        (ReferenceKind::JumpTable, "%jump-table"),
    ];
}

/// The elements of an [`OperandKind::ShuffleMask`]; `None` is `undef`, which llc holds as -1.
pub fn shuffle_mask(elements: &str) -> impl Iterator<Item = Option<u32>> + Clone {
    elements.split(',').map(|element| element.trim().parse().ok().filter(|&position| position != u32::MAX))
}
