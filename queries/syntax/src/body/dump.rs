//! The operands that a pass dump spells in its own way.

use super::lexer::Kind;
use super::parser::{Parsed, Parser};
use super::{Instruction, Operand, OperandKind, ReferenceKind, RegisterFlags};

/// By their bit in the second operand of inline assembly.
const ASSEMBLY_FLAGS: [&str; 7] = [
    "[sideeffect]",
    "[alignstack]",
    "[inteldialect]",
    "[mayload]",
    "[maystore]",
    "[isconvergent]",
    "[unwind]",
];
/// By their value in the low bits of a flag word, from 1.
pub const ASSEMBLY_GROUP_KINDS: [&str; 7] =
    ["reguse", "regdef", "regdef-ec", "clobber", "imm", "mem", "func"];
const CLOBBER: i64 = 4;
const MEMORY: i64 = 6;
/// The code of the constraint `m`.
const PLAIN_MEMORY: i64 = 4;

impl Parser<'_> {
    /// Reads the operand at the cursor if only a dump would write it so.
    pub(super) fn dump_operand(&mut self) -> Parsed<bool> {
        let start = self.token.span.start;
        let kind = match self.token.kind {
            Kind::Aside => {
                let is_mask = self.spelling().starts_with("<regmask");
                let kind = if is_mask { ReferenceKind::RegisterMask } else { ReferenceKind::Metadata };
                OperandKind::Reference { id: self.reference(kind)?, offset: 0 }
            }
            // The label of a `DBG_LABEL`.
            Kind::String => {
                OperandKind::Reference { id: self.reference(ReferenceKind::Metadata)?, offset: 0 }
            }
            Kind::PhysicalRegister
                if self.spelling()[1..].starts_with(|first: char| first.is_ascii_digit()) =>
            {
                self.bump();
                self.expect(b':')?;
                let description = self.expect_kind(Kind::Aside, "a description in brackets")?;
                OperandKind::Immediate(flag_word(&self.text[description]))
            }
            _ => return Ok(false),
        };
        self.body.operands.push(Operand { span: self.since(start), kind });
        Ok(true)
    }

    /// `[sideeffect] [attdialect]` follows the text of inline assembly without a comma.
    pub(super) fn assembly_flags(&mut self) {
        let start = self.token.span.start;
        let mut flags = 0;
        while self.token.kind == Kind::Aside {
            let flag = &self.text[self.bump()];
            flags |= ASSEMBLY_FLAGS.iter().position(|known| *known == flag).map_or(0, |bit| 1 << bit);
        }
        let kind = OperandKind::Immediate(flags);
        self.body.operands.push(Operand { span: self.since(start), kind });
    }

    /// A flag word also counts the operands of its group, which a dump leaves to be seen.
    pub(super) fn count_assembly_groups(&mut self, instruction: &Instruction) {
        let text = self.text;
        let is_flag_word = |operand: &Operand| {
            matches!(operand.kind, OperandKind::Immediate(_)) && text[operand.span].starts_with('$')
        };
        let role = |operand: &Operand| match operand.kind {
            OperandKind::Register(register) => {
                Some(register.flags & (RegisterFlags::IMPLICIT | RegisterFlags::DEF))
            }
            _ if text[operand.span].starts_with(['!', '<']) => None,
            _ => Some(RegisterFlags::empty()),
        };
        for group in
            self.body.operands[instruction.operands.range()].raw.chunk_by_mut(|_, next| !is_flag_word(next))
        {
            if is_flag_word(&group[0])
                && let [Operand { kind: OperandKind::Immediate(word), .. }, members @ ..] = group
            {
                let count = members.iter().take_while(|member| role(member) == role(&members[0])).count();
                *word |= if *word & 7 == CLOBBER { 1 } else { count as i64 } << 3;
            }
        }
    }
}

/// The word for `[reguse tiedto:$0]`, without its count and its register class.
fn flag_word(description: &str) -> i64 {
    let mut parts = description.trim_matches(['[', ']']).split([' ', ':']);
    let name = parts.next().unwrap_or_default();
    let kind = ASSEMBLY_GROUP_KINDS
        .iter()
        .position(|known| *known == name)
        .map_or(0, |position| position as i64 + 1);
    match parts.find_map(|part| part.strip_prefix('$')?.parse::<u16>().ok()) {
        Some(tied) => kind | 1 << 31 | i64::from(tied) << 16,
        None if kind == MEMORY => kind | PLAIN_MEMORY << 16,
        None => kind,
    }
}
