//! What can be asked of an instruction.

use mir_syntax::body::{InstructionFlags, MemoryOperand};
use mir_syntax::{Span, TextEdit};
use mir_target::{InstrDesc, InstrFlags, Opcode, PhysReg, Standard};

use crate::{Block, BlockId, Instruction, Operand};

impl<'f> Instruction<'f> {
    /// The opcode as written.
    pub fn name(self) -> &'f str {
        &self.function.text[self.syntax().opcode]
    }

    #[inline]
    pub fn opcode(self) -> Option<Opcode> {
        self.function.opcodes[self.id].opcode
    }

    #[inline]
    pub fn standard(self) -> Option<Standard> {
        self.function.opcodes[self.id].standard
    }

    #[inline]
    pub fn desc(self) -> Option<InstrDesc> {
        self.opcode().map(|opcode| self.function.subtarget.desc(opcode))
    }

    /// Whether its own descriptor has any of `flags`.
    #[inline]
    pub fn is(self, flags: InstrFlags) -> bool {
        self.desc().is_some_and(|desc| desc.is(flags))
    }

    pub fn flags(self) -> InstructionFlags {
        self.syntax().flags
    }

    /// Whether it could not be read whole or names something unknown. Its operands may then be incomplete.
    #[inline]
    pub fn is_broken(self) -> bool {
        self.function.opcodes[self.id].broken
    }

    #[inline]
    pub fn is_phi(self) -> bool {
        matches!(self.standard(), Some(Standard::PHI | Standard::G_PHI))
    }

    #[inline]
    pub fn is_debug(self) -> bool {
        use Standard::*;
        matches!(self.standard(), Some(DBG_VALUE | DBG_VALUE_LIST | DBG_INSTR_REF | DBG_PHI | DBG_LABEL))
    }

    pub fn is_inline_asm(self) -> bool {
        matches!(self.standard(), Some(Standard::INLINEASM | Standard::INLINEASM_BR))
    }

    pub fn block(self) -> Block<'f> {
        self.function.block(self.syntax().block)
    }

    /// The next instruction in its block.
    pub fn next(self) -> Option<Instruction<'f>> {
        (self.id + 1 < self.block().syntax().instructions.end).then(|| self.function.instruction(self.id + 1))
    }

    pub fn previous(self) -> Option<Instruction<'f>> {
        (self.id > self.block().syntax().instructions.start).then(|| self.function.instruction(self.id - 1))
    }

    /// True for the members of a bundle, but not for its head.
    #[inline]
    pub fn is_inside_bundle(self) -> bool {
        self.syntax().inside_bundle
    }

    /// Whether it is the head or a member of a bundle.
    pub fn is_bundled(self) -> bool {
        self.is_inside_bundle() || self.bundle().nth(1).is_some()
    }

    /// Itself and the instructions that follow it in its bundle.
    #[inline]
    pub fn bundle(self) -> impl Iterator<Item = Instruction<'f>> + Clone {
        // The first instruction of a block is never inside a bundle.
        let mut next = Some(self);
        std::iter::from_fn(move || {
            let member = next?;
            let follows =
                self.function.body.instructions.get(member.id + 1).is_some_and(|it| it.inside_bundle);
            next = follows.then(|| self.function.instruction(member.id + 1));
            Some(member)
        })
    }

    #[inline]
    pub fn operands(self) -> impl DoubleEndedIterator<Item = Operand<'f>> + ExactSizeIterator + Clone {
        self.syntax().operands.iter().map(move |id| self.function.operand(id))
    }

    /// Definitions count: operand 0 of `%1 = COPY %0` is `%1`.
    #[inline]
    pub fn operand(self, position: usize) -> Option<Operand<'f>> {
        self.syntax().operands.get(position).map(|id| self.function.operand(id))
    }

    #[inline]
    pub fn operand_count(self) -> usize {
        self.syntax().operands.len()
    }

    pub fn explicit_operands(self) -> impl Iterator<Item = Operand<'f>> + Clone {
        self.operands().filter(|operand| !operand.is_implicit())
    }

    /// The registers that it writes, explicit and implicit.
    pub fn defs(self) -> impl Iterator<Item = Operand<'f>> + Clone {
        self.operands().filter(|operand| operand.is_def())
    }

    /// Its other register operands.
    pub fn uses(self) -> impl Iterator<Item = Operand<'f>> + Clone {
        self.operands().filter(|operand| operand.is_use())
    }

    /// The first operand that names a block.
    #[inline]
    pub fn target(self) -> Option<Operand<'f>> {
        if self.syntax().references.is_empty() {
            return None;
        }
        self.operands().find(|operand| operand.block().is_some())
    }

    /// The value and block of each input of a PHI, as far as they are well formed.
    pub fn phi_inputs(self) -> impl Iterator<Item = (Operand<'f>, BlockId)> + Clone {
        let positions = (1..self.operand_count()).step_by(2);
        positions
            .filter_map(move |position| Some((self.operand(position)?, self.operand(position + 1)?.block()?)))
    }

    pub fn memory_operands(self) -> &'f [MemoryOperand] {
        &self.function.body.memory_operands[self.syntax().memory_operands.range()].raw
    }

    /// Whether one of its register masks lets `register` change.
    pub fn clobbers(self, register: PhysReg) -> bool {
        self.operands().any(|operand| operand.preserves(register) == Some(false))
    }

    /// The edit that writes `operands` after the last one.
    pub fn append_operands(self, operands: &str) -> TextEdit {
        let opcode_end = self.syntax().opcode.end;
        if let Some(end) =
            self.operands().map(|operand| operand.span().end).max().filter(|&end| end > opcode_end)
        {
            return TextEdit::insert(end, format!(", {operands}"));
        }
        let rest = self.function.text[Span { start: opcode_end, ..self.span() }].trim_start();
        let comma = if rest.is_empty() || rest.starts_with("::") { "" } else { "," };
        TextEdit::insert(opcode_end, format!(" {operands}{comma}"))
    }
}
