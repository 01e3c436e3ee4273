//! What can be asked of an operand.

use mir_syntax::body::{OperandKind, ReferenceKind, RegisterFlags, Type};
use mir_syntax::{Span, TextEdit};
use mir_target::{Intrinsic, LaneMask, OperandInfo, PhysReg, RegClass, SubRegIndex};

use crate::{BlockId, Instruction, Operand, Referent, Register, VirtualId};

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
