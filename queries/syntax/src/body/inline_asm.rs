//! The words that LLVM 23 writes for inline assembly's flag operands, read as the numbers they stand for.

use super::lexer::Kind;
use super::parser::{Parsed, Parser};
use super::{Operand, OperandId, OperandKind, ReferenceKind, RegisterFlags};
use crate::releases::Form;

const EFFECTS: [(&str, i64); 8] = [
    ("attdialect", 0),
    ("sideeffect", 1),
    ("alignstack", 2),
    ("inteldialect", 4),
    ("mayload", 8),
    ("maystore", 16),
    ("isconvergent", 32),
    ("unwind", 64),
];

/// Numbered from 1 in a flag's lowest bits.
const GROUP_KINDS: [&str; 6] = ["reguse", "regdef", "regdef-ec", "clobber", "imm", "mem"];
const ONE_OPERAND: i64 = 1 << 3;
const MOST_OPERANDS: usize = (1 << 13) - 1;
const TIED: i64 = 1 << 31;

impl Parser<'_> {
    /// `group` is the flag of the group that is open, if it was written in words.
    pub(super) fn inline_asm_operand(&mut self, group: &mut Option<OperandId>) -> Parsed {
        let start = self.token.span.start;
        let value = if let Some(kind) = GROUP_KINDS.iter().position(|kind| self.eat_word(kind)) {
            *group = Some(self.body.operands.next_idx());
            self.tie_after_constraint()? | (kind as i64 + 1)
        } else if let Some(first) = self.effect() {
            std::iter::from_fn(|| self.effect()).fold(first, |all, effect| all | effect)
        } else {
            self.operand()?;
            *group = group.filter(|&flag| self.join_group(flag));
            return Ok(());
        };
        let span = self.since(start);
        self.meet(Form::SymbolicInlineAsm, span);
        self.body.operands.push(Operand { span, kind: OperandKind::Immediate(value) });
        Ok(())
    }

    fn effect(&mut self) -> Option<i64> {
        EFFECTS.iter().find(|(word, _)| self.eat_word(word)).map(|&(_, bit)| bit)
    }

    /// A class's number depends on the back end, so the flag goes without one.
    fn tie_after_constraint(&mut self) -> Parsed<i64> {
        if self.eat(b':') {
            self.expect_kind(Kind::Word, "a register class or a memory constraint")?;
        }
        let mut tie = 0;
        if self.eat_word("tiedto") {
            self.expect(b':')?;
            let Some(group) = self.spelling().strip_prefix('$').and_then(|digits| digits.parse::<i16>().ok())
            else {
                return self.expected("a group such as `$0`");
            };
            self.bump();
            tie = TIED | i64::from(group.unsigned_abs()) << 16;
        }
        self.eat_word("foldable");
        Ok(tie)
    }

    /// Counts the last operand into the group of `flag`, unless it is one of those that follow all groups.
    fn join_group(&mut self, flag: OperandId) -> bool {
        let members = &self.body.operands[flag + 1..].raw;
        let is_implicit = |operand: &Operand| matches!(operand.kind, OperandKind::Register(register) if register.flags.contains(RegisterFlags::IMPLICIT));
        let joins = match members.last() {
            Some(Operand { kind: OperandKind::Reference { id, .. }, .. }) => {
                self.body.references[*id].kind != ReferenceKind::Metadata
            }
            last => last.is_some_and(|last| is_implicit(last) == is_implicit(&members[0])),
        };
        let joins = joins && members.len() <= MOST_OPERANDS;
        if let (true, OperandKind::Immediate(value)) = (joins, &mut self.body.operands[flag].kind) {
            *value += ONE_OPERAND;
        }
        joins
    }
}
