//! The flag words of INLINEASM. Its operands are the string, a word of [`AsmEffects`], and then groups: an
//! [`AsmFlag`] followed by the operands that it describes.

use mir_target::{RegClass, Subtarget};

use crate::{Instruction, Operand};

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct AsmEffects: i64 {
        const SIDE_EFFECT = 1;
        const ALIGN_STACK = 2;
        const INTEL_DIALECT = 4;
        const MAY_LOAD = 8;
        const MAY_STORE = 16;
        const CONVERGENT = 32;
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct AsmFlag(pub u32);

impl AsmFlag {
    /// As llc spells them in the comment after a flag word.
    pub const KINDS: [&str; 7] = mir_syntax::body::ASSEMBLY_GROUP_KINDS;

    const TIED: u32 = 1 << 31;
    const CLASS: u32 = 0x3fff << 16;

    pub fn kind(self) -> Option<&'static str> {
        Some(Self::KINDS[(self.0 as usize & 7).checked_sub(1)?])
    }

    pub fn operand_count(self) -> usize {
        (self.0 >> 3 & 0x1fff) as usize
    }

    /// The position among the groups of the definition that this use is tied to.
    pub fn tied_group(self) -> Option<u32> {
        (self.0 & Self::TIED != 0).then_some(self.0 >> 16 & 0x7fff)
    }

    pub fn class(self, subtarget: Subtarget) -> Option<RegClass> {
        let is_register = (1..=4).contains(&(self.0 & 7)) && self.tied_group().is_none();
        let index = ((self.0 & Self::CLASS) as usize >> 16).checked_sub(1)?;
        (is_register && index < subtarget.classes().len()).then(|| RegClass::new(index))
    }

    pub fn with_class(self, class: RegClass) -> AsmFlag {
        AsmFlag(self.0 & !Self::CLASS | (class.index() as u32 + 1) << 16)
    }
}

impl<'f> Instruction<'f> {
    pub fn asm_effects(self) -> Option<AsmEffects> {
        self.operand(1).filter(|_| self.is_inline_asm())?.immediate().map(AsmEffects::from_bits_retain)
    }

    /// The flag word of each group.
    pub fn asm_groups(self) -> impl Iterator<Item = (Operand<'f>, AsmFlag)> {
        let group = move |position| {
            let operand = self.operand(position).filter(|_| self.is_inline_asm())?;
            Some((operand, AsmFlag(operand.immediate()? as u32)))
        };
        std::iter::successors(group(2), move |(operand, flag)| {
            group(operand.position() + 1 + flag.operand_count())
        })
    }
}
