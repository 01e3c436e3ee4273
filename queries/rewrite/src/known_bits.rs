//! `known-bits`, our own pass: what the value analysis shows to be needless.
//!
//! Each rewrite replaces one instruction where it stands, by one that gives the same result whenever the old one
//! is not poison. The new instruction has no flags that could make poison.

mod branches;
mod constants;
mod identities;
#[cfg(test)]
mod tests;

use mir_machine::{Block, Function, Instruction, Operand, VirtualId};
use mir_syntax::Span;
use mir_syntax::body::InstructionFlags;
use mir_target::{InstrFlags, Standard};
use rustc_hash::FxHashSet;

use self::constants::Constants;
use crate::change::{Argument, Name, NewInstruction, keep_alive};
use crate::{Change, Input, Outcome, Pass, Refusal, Rewrite};

pub(crate) static PASS: Pass = Pass {
    name: "known-bits",
    summary: "Folds constant values, masks and extensions that change nothing, and decided selects and branches",
    is_local: true,
    obstacle: |_| None,
    is_due: |function| !function.virtuals.is_empty(),
    run,
};

fn run(input: &Input) -> Outcome {
    let (function, values) = (input.function, (input.values)());
    let (constants, widened) = (Constants::new(function), widened_registers(function));
    let mut outcome = Outcome::default();
    let is_asked = |span: Span| span.start <= input.scope.end && input.scope.start <= span.end;
    for block in function.blocks().filter(|block| is_asked(block.span()) && values.may_run(block.id)) {
        let asked = block.instructions().filter(|instruction| is_asked(instruction.span()));
        for result in asked.filter_map(only_result).filter(|&it| !holds_together(it)) {
            let (instruction, name) = (result.instruction(), result.register().map(Name::Old));
            let is_widened = result.virtual_register().is_some_and(|register| widened.contains(&register));
            if let Some((opcode, arguments, value)) = constants.replacement(values, result, is_widened) {
                let code = NewInstruction::new(instruction, name, opcode, arguments);
                let changes = [Change::Erase(instruction.id), code.beside(function)];
                let (title, reason) =
                    (format!("make `{}` a constant", result.name()), format!("it is always {value}"));
                outcome.add(Ok(Rewrite::new(instruction.span(), title, reason, changes)));
            } else if let Some((source, reason)) = identities::find(values, result) {
                outcome.add(copy(result, source, reason, is_widened));
            }
        }
        branches::fold(values, block).into_iter().for_each(|verdict| outcome.add(verdict));
    }
    outcome
}

fn copy(result: Operand, source: Operand, reason: String, is_widened: bool) -> Result<Rewrite, Refusal> {
    let instruction = result.instruction();
    if is_widened {
        let reason = format!(
            "not folded: {reason}, but a wider register may count on the upper bits that this clears"
        );
        return Err(Refusal::miss(instruction.span(), reason));
    }
    let mut changes = Vec::from(
        NewInstruction::new(instruction, result.register().map(Name::Old), "COPY", [Argument::like(source)])
            .in_place(),
    );
    if source.instruction() != instruction {
        changes.extend(keep_alive(source, instruction));
    }
    Ok(Rewrite::new(
        instruction.span(),
        format!("make `{}` a copy of `{}`", result.name(), source.name()),
        reason,
        changes,
    ))
}

/// The whole virtual register that `instruction` writes, if it does nothing else that matters.
fn only_result(instruction: Instruction<'_>) -> Option<Operand<'_>> {
    use Standard::*;
    let result = instruction
        .operand(0)
        .filter(|it| it.is_def() && it.virtual_register().is_some() && it.subregister().is_none())?;
    // These cost nothing, or are there to stop such a fold.
    let is_kept = match instruction.standard() {
        Some(G_CONSTANT_FOLD_BARRIER | G_ASSERT_SEXT | G_ASSERT_ZEXT | G_ASSERT_ALIGN) => true,
        Some(_) => !instruction.is_phi() && !instruction.is(InstrFlags::PRE_ISEL_OPCODE),
        None => false,
    };
    (!is_kept
        && !instruction.is(InstrFlags::TERMINATOR)
        && is_pure(instruction)
        && instruction.defs().skip(1).all(is_unread))
    .then_some(result)
}

/// Whether `result` continues a value that others read too. Without that link the register's live interval
/// could fall in two, which the verifier rejects.
fn holds_together(result: Operand) -> bool {
    let instruction = result.instruction();
    let is_last = |earlier: Operand| earlier.readers().iter().all(|read| read.instruction() == instruction);
    let mut own = instruction.uses().filter(|read| read.register() == result.register() && read.reads());
    !instruction.is_phi() && own.any(|read| !read.reaching_definition().is_some_and(is_last))
}

fn is_pure(instruction: Instruction) -> bool {
    let effects =
        InstrFlags::MAY_LOAD | InstrFlags::MAY_STORE | InstrFlags::CALL | InstrFlags::UNMODELED_SIDE_EFFECTS;
    let may_trap = instruction.is(InstrFlags::MAY_RAISE_FP_EXCEPTION)
        && !instruction.flags().contains(InstructionFlags::NO_FP_EXCEPT);
    // A debug reference would lose the instruction that it names by number.
    (!instruction.is(effects) || instruction.is_phi())
        && !may_trap
        && !instruction.is_bundled()
        && instruction.syntax().debug_number == 0
}

fn is_unread(definition: Operand) -> bool {
    let function = definition.function;
    match definition.physical_register() {
        Some(register) => {
            let mut live_out = definition.instruction().block().successors().flat_map(Block::live_ins);
            definition.is_dead()
                || !function.subtarget.may_be_reserved(register)
                    && definition.readers().is_empty()
                    && !live_out.any(|(listed, _)| function.subtarget.overlap(listed, register))
        }
        None => {
            definition.virtual_register().is_none_or(|register| function.mentions(register).nth(1).is_none())
        }
    }
}

/// The registers whose instruction is trusted to clear the bits above them, which a COPY need not do.
fn widened_registers(function: &Function) -> FxHashSet<VirtualId> {
    let mut pending: Vec<_> = function.instructions().filter(|&it| widens(it)).collect();
    let mut widened = FxHashSet::default();
    while let Some(instruction) = pending.pop() {
        let inputs = instruction
            .uses()
            .filter_map(Operand::virtual_register)
            .filter(|&register| widened.insert(register));
        let writers = inputs.flat_map(|register| function.definitions(register)).map(Operand::instruction);
        pending.extend(writers.filter(|writer| writer.is_phi() || writer.standard() == Some(Standard::COPY)));
    }
    widened
}

/// Whether it is a SUBREG_TO_REG, or the copy that the coalescer leaves of one.
fn widens(instruction: Instruction) -> bool {
    match instruction.standard() {
        Some(Standard::COPY) => instruction.defs().any(|it| it.is_implicit() || it.is_undef()),
        opcode => opcode == Some(Standard::SUBREG_TO_REG),
    }
}
