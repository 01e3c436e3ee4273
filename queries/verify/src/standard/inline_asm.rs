//! The operands of inline assembly against its flag words.

use mir_machine::{AsmEffects, Instruction, Operand};
use mir_syntax::body::{OperandKind, ReferenceKind};
use mir_target::Standard;

use crate::operands::leading;
use crate::verdict::Verdict;

pub(super) fn check(instruction: Instruction) -> Verdict {
    let has_string =
        instruction.operand(0).is_some_and(|string| *string.kind() == OperandKind::ExternalSymbol);
    let Some(effects) = instruction.asm_effects().filter(|_| has_string) else {
        return Err(finding!(
            INLINE_ASM,
            instruction,
            "inline assembly starts with its string and its flags: `&\"nop\", 1`"
        ));
    };
    let [_, flags] = leading(instruction);
    ensure!(
        AsmEffects::all().contains(effects),
        INLINE_ASM,
        flags,
        "the flags of inline assembly are 0 to 63"
    );
    let mut next = 2;
    for (word, flag) in instruction.asm_groups() {
        let count = flag.operand_count();
        next = word.position() + 1 + count;
        ensure!(
            next <= instruction.operand_count(),
            INLINE_ASM,
            word,
            "this flag word announces {count} operands"
        );
    }
    next += usize::from(
        instruction.operand(next).and_then(Operand::reference_kind) == Some(ReferenceKind::Metadata),
    );
    for operand in instruction.operands().skip(next) {
        ensure!(
            operand.is_implicit(),
            INLINE_ASM,
            operand,
            "no flag word announces this operand, so it must be implicit"
        );
    }
    let (function, block) = (instruction.function, instruction.block());
    let may_branch = instruction.standard() == Some(Standard::INLINEASM_BR) && !function.cfg.incomplete;
    for operand in instruction.operands().filter(|_| may_branch) {
        let is_listed = operand.block().is_none_or(|target| function.cfg.has_edge(block.id, target));
        ensure!(
            is_listed,
            CONTROL_FLOW,
            operand,
            "`{}` is not a successor of `{}`",
            operand.text(),
            block.name()
        );
    }
    Ok(())
}
