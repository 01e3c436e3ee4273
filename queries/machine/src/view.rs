//! Cursors over a function's blocks, instructions and operands, which join the syntax with what it resolves to.

use std::fmt;

use mir_syntax::body::{
    self, InstructionFlags, MemoryOperand, OperandKind, ReferenceKind, RegisterFlags, Type,
};
use mir_syntax::{Span, TextEdit};
use mir_target::{
    InstrDesc, InstrFlags, Intrinsic, LaneMask, Opcode, OperandInfo, PhysReg, RegClass, Standard, SubRegIndex,
};

use crate::{BlockId, Function, InstructionId, OperandId, Referent, Register, VirtualId};

macro_rules! cursor {
    ($name:ident, $id:ident, $array:ident) => {
        #[derive(Clone, Copy)]
        pub struct $name<'f> {
            pub function: &'f Function,
            pub id: $id,
        }

        impl<'f> $name<'f> {
            #[inline]
            pub fn syntax(self) -> &'f body::$name {
                &self.function.body.$array[self.id]
            }

            pub fn span(self) -> Span {
                self.syntax().span
            }

            pub fn text(self) -> &'f str {
                &self.function.text[self.span()]
            }
        }

        impl PartialEq for $name<'_> {
            fn eq(&self, other: &Self) -> bool {
                self.id == other.id
            }
        }

        impl Eq for $name<'_> {}

        impl fmt::Debug for $name<'_> {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str(self.text())
            }
        }
    };
}

cursor!(Block, BlockId, blocks);
cursor!(Instruction, InstructionId, instructions);
cursor!(Operand, OperandId, operands);

impl<'f> Block<'f> {
    /// `bb.3`
    pub fn name(self) -> String {
        format!("bb.{}", self.syntax().number.unwrap_or(self.id.raw()))
    }

    /// Those inside bundles too.
    pub fn instructions(
        self,
    ) -> impl DoubleEndedIterator<Item = Instruction<'f>> + ExactSizeIterator + Clone {
        self.syntax().instructions.iter().map(move |id| self.function.instruction(id))
    }

    pub fn phis(self) -> impl Iterator<Item = Instruction<'f>> + Clone {
        self.instructions().take_while(|instruction| instruction.is_phi())
    }

    pub fn successors(self) -> impl ExactSizeIterator<Item = Block<'f>> + Clone {
        self.function.cfg.successors(self.id).iter().map(move |&id| self.function.block(id))
    }

    pub fn predecessors(self) -> impl ExactSizeIterator<Item = Block<'f>> + Clone {
        self.function.cfg.predecessors(self.id).iter().map(move |&id| self.function.block(id))
    }

    /// The block after it in the layout.
    pub fn next(self) -> Option<Block<'f>> {
        (self.id != self.function.body.blocks.last_idx()).then(|| self.function.block(self.id + 1))
    }

    pub fn live_ins(self) -> impl Iterator<Item = (PhysReg, LaneMask)> + Clone {
        self.syntax().live_ins.iter().filter_map(move |live_in| {
            match self.function.referents[live_in.register] {
                Referent::Register(Register::Physical(register)) => {
                    Some((register, live_in.lanes.map_or(LaneMask::ALL, LaneMask)))
                }
                _ => None,
            }
        })
    }

    /// Whether control can come here from the middle of a predecessor.
    pub fn is_entered_abnormally(self) -> bool {
        use body::BlockFlags;
        self.syntax().flags.intersects(BlockFlags::LANDING_PAD | BlockFlags::INLINE_ASM_BRANCH_TARGET)
    }

    /// Whether its label, its lists or one of its instructions has an error.
    pub fn has_errors(self) -> bool {
        self.syntax().broken || self.instructions().any(Instruction::is_broken)
    }
}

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

impl<'f> Operand<'f> {
    #[inline]
    pub fn kind(self) -> &'f OperandKind {
        &self.syntax().kind
    }

    #[inline]
    pub fn instruction(self) -> Instruction<'f> {
        self.function.instruction(self.function.operands[self.id].instruction)
    }

    #[inline]
    pub fn position(self) -> usize {
        self.id.index() - self.instruction().syntax().operands.start.index()
    }

    /// What the instruction's descriptor says of this position.
    pub fn info(self) -> Option<OperandInfo> {
        self.instruction().desc()?.operand(self.position())
    }

    /// True of `$noreg` too.
    #[inline]
    pub fn is_register(self) -> bool {
        matches!(self.kind(), OperandKind::Register(_))
    }

    /// `None` for `$noreg` and for a name that is not known.
    #[inline]
    pub fn register(self) -> Option<Register> {
        self.function.operands[self.id].register
    }

    #[inline]
    pub fn virtual_register(self) -> Option<VirtualId> {
        self.register()?.as_virtual()
    }

    #[inline]
    pub fn physical_register(self) -> Option<PhysReg> {
        self.register()?.as_physical()
    }

    /// The `%7` of `killed %7.sub0`; the whole operand if it is no register.
    pub fn name_span(self) -> Span {
        if let OperandKind::Register(register) = self.kind() { register.name } else { self.span() }
    }

    pub fn name(self) -> &'f str {
        &self.function.text[self.name_span()]
    }

    /// The `sub0` of `%7.sub0`.
    #[inline]
    pub fn subregister(self) -> SubRegIndex {
        self.function.operands[self.id].subregister
    }

    /// The lanes of its virtual register that it names.
    pub fn lanes(self) -> LaneMask {
        let all = self.virtual_register().map_or(LaneMask::ALL, |register| self.function.lanes(register));
        all & self.function.subtarget.index_lanes(self.subregister())
    }

    #[inline]
    pub fn class(self) -> Option<RegClass> {
        self.function.class(self.virtual_register()?)
    }

    /// The type of its virtual register, wherever that is written.
    #[inline]
    pub fn ty(self) -> Option<Type> {
        self.function.virtuals[self.virtual_register()?].ty
    }

    /// The bits of the register, or of the part that its index names.
    pub fn size(self) -> Option<u32> {
        match self.subregister() {
            SubRegIndex::NONE => self.function.register_size(self.register()?),
            index => self.function.subtarget.index_size(index),
        }
    }

    /// Empty unless it is a register.
    #[inline]
    pub fn flags(self) -> RegisterFlags {
        if let OperandKind::Register(register) = self.kind() {
            register.flags
        } else {
            RegisterFlags::empty()
        }
    }

    #[inline]
    pub fn is_def(self) -> bool {
        self.flags().contains(RegisterFlags::DEF)
    }

    #[inline]
    pub fn is_use(self) -> bool {
        self.is_register() && !self.is_def()
    }

    #[inline]
    pub fn is_implicit(self) -> bool {
        self.flags().contains(RegisterFlags::IMPLICIT)
    }

    #[inline]
    pub fn is_undef(self) -> bool {
        self.flags().contains(RegisterFlags::UNDEF)
    }

    #[inline]
    pub fn is_dead(self) -> bool {
        self.flags().contains(RegisterFlags::DEAD)
    }

    #[inline]
    pub fn is_killed(self) -> bool {
        self.flags().contains(RegisterFlags::KILLED)
    }

    /// LLVM's `readsReg`: a write of a subregister keeps, and so reads, the rest.
    #[inline]
    pub fn reads(self) -> bool {
        !self.flags().intersects(RegisterFlags::UNDEF | RegisterFlags::INTERNAL)
            && (self.is_use() || !self.subregister().is_none())
    }

    /// The operand that it is tied to, by `tied-def` or by the descriptor.
    pub fn tied(self) -> Option<Operand<'f>> {
        self.instruction().operand(self.function.operands[self.id].tied?.into())
    }

    /// Where `flag` is written, with the blanks after it.
    pub fn flag_span(self, flag: RegisterFlags) -> Option<Span> {
        let (_, keyword) = RegisterFlags::KEYWORDS.iter().find(|(known, _)| *known == flag)?;
        let start = self.span().start as usize;
        let flags = &self.function.text[start..self.name_span().start as usize];
        let rest = flags[flags.find(keyword)?..].strip_prefix(keyword)?;
        let end = start + flags.len();
        Some(Span::new(end - rest.len() - keyword.len(), end - rest.trim_start().len()))
    }

    /// The edit that writes `flag` where llc would print it.
    pub fn add_flag(self, flag: RegisterFlags) -> TextEdit {
        let mut keywords = RegisterFlags::KEYWORDS.iter().skip_while(|(known, _)| *known != flag);
        let keyword = keywords.next().map_or("", |(_, keyword)| keyword);
        let later = keywords.filter_map(|&(later, _)| self.flag_span(later)).map(|span| span.start).min();
        TextEdit::insert(later.unwrap_or(self.name_span().start), format!("{keyword} "))
    }

    pub fn has_target_flags(self) -> bool {
        self.text().starts_with("target-flags")
    }

    /// A plain immediate. LLVM holds `%subreg.sub0` as one too.
    #[inline]
    pub fn immediate(self) -> Option<i64> {
        match (self.kind(), self.referent()) {
            (OperandKind::Immediate(value), _) => Some(*value),
            (_, Referent::SubregisterIndex(index)) => Some(index.index() as i64),
            _ => None,
        }
    }

    /// LLVM's `isImm`, which is also true where we cannot tell the value.
    pub fn is_immediate(self) -> bool {
        matches!(self.kind(), OperandKind::Immediate(_) | OperandKind::Mnemonic)
            || self.reference_kind() == Some(ReferenceKind::SubregisterIndex)
    }

    /// The index that an immediate stands for, as in REG_SEQUENCE.
    pub fn subregister_index(self) -> Option<SubRegIndex> {
        let index = usize::try_from(self.immediate()?).ok()?;
        (index <= self.function.subtarget.sub_reg_indices().len()).then(|| SubRegIndex::new(index))
    }

    pub fn reference_kind(self) -> Option<ReferenceKind> {
        let OperandKind::Reference { id, .. } = self.kind() else { return None };
        Some(self.function.body.references[*id].kind)
    }

    #[inline]
    pub fn referent(self) -> Referent {
        let OperandKind::Reference { id, .. } = self.kind() else { return Referent::Unresolved };
        self.function.referents[*id]
    }

    #[inline]
    pub fn block(self) -> Option<BlockId> {
        if let Referent::Block(block) = self.referent() { Some(block) } else { None }
    }

    pub fn is_frame_index(self) -> bool {
        matches!(self.reference_kind(), Some(ReferenceKind::Stack | ReferenceKind::FixedStack))
    }

    pub fn intrinsic(self) -> Option<Intrinsic> {
        if let Referent::Intrinsic(intrinsic) = self.referent() { Some(intrinsic) } else { None }
    }

    #[inline]
    pub fn is_register_mask(self) -> bool {
        matches!(self.kind(), OperandKind::CustomRegisterMask(_))
            || matches!(self.referent(), Referent::RegisterMask(_))
            || self.is_unidentified_mask()
    }

    /// For a register mask, whether `register` keeps its value.
    pub fn preserves(self, register: PhysReg) -> Option<bool> {
        match (self.kind(), self.referent()) {
            (_, Referent::RegisterMask(mask)) => Some(self.function.subtarget.preserves(mask, register)),
            (OperandKind::CustomRegisterMask(listed), _) => Some(
                self.function.referents[listed.range()]
                    .raw
                    .contains(&Referent::Register(Register::Physical(register))),
            ),
            _ => self.is_unidentified_mask().then_some(false),
        }
    }

    /// A dump prints only the start of a mask. One that is not recognised is taken to preserve nothing.
    fn is_unidentified_mask(self) -> bool {
        self.reference_kind() == Some(ReferenceKind::RegisterMask) && self.referent() == Referent::Implied
    }
}
