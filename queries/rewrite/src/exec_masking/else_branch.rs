//! At the start of an else block, the saved exec mask needs no masking with the new one, which contains it:
//!
//! ```text
//! %s = S_OR_SAVEEXEC x
//! %t = S_AND $exec, %s          =>    %t = S_OR_SAVEEXEC x
//! $exec = S_XOR_term $exec, %t        $exec = S_XOR_term $exec, %t
//! ```

use mir_machine::{Block, Instruction, Operand};

use super::{Fold, State};
use crate::change::Argument;
use crate::{Change, Refusal, Rewrite};

pub(super) fn fold<'f>(state: &mut State<'f>, block: Block<'f>) -> Fold {
    let wave = state.wave;
    let xor = state.terminator(block, &[wave.xor_terminator])?;
    let save = state.remaining(block).find(|it| it.name() == wave.or_save_exec && it.id < xor.id)?;
    let (xor_left, xor_right) = xor.operand(1).zip(xor.operand(2))?;
    let masked = if wave.is_exec(xor_right) { xor_left } else { xor_right }.register()?;
    let ands = state.remaining(block).filter(|it| {
        (save.id..xor.id).contains(&it.id)
            && it.name() == wave.and
            && it.operand(0).and_then(Operand::register) == Some(masked)
    });
    let and = ands.max_by_key(|and| (and.operand(1).is_some_and(|left| wave.is_exec(left)), and.id))?;
    let operands = [save.operand(0)?, and.operand(0)?, and.operand(1)?, and.operand(2)?];

    let exec = state.exec_name();
    let miss = |reason: String, cause| {
        Some(Err(Refusal::miss(and.span(), format!("not folded: {reason}")).because_of(cause)))
    };
    if state.remaining(block).next() != Some(save) {
        return miss(format!("something comes before the `{}`", save.name()), save);
    }
    if !wave.is_exec(xor_left) {
        return miss(format!("`{exec}` is not the left operand of the `{}`", xor.name()), xor);
    }
    if !wave.is_exec(operands[2]) {
        return Some(Err(Refusal::miss(and.span(), format!("not folded: `{exec}` is not the left operand"))));
    }
    if let Some(writer) = state.exec_writer(save, and) {
        return miss(format!("`{exec}` is written"), writer);
    }
    Some(check(state, operands).map(|()| {
        let [saved, result, ..] = operands;
        let changes = [Change::SetOperand(saved.id, Argument::like(result)), state.erase(and)];
        let reason = format!("`{exec}` contains `{}` since the `{}`", saved.name(), save.name());
        Rewrite::new(and.span(), format!("erase the `{}` of the else branch", and.name()), reason, changes)
    }))
}

/// What LLVM's pass takes for granted.
fn check(state: &State, [saved, result, _, right]: [Operand; 4]) -> Result<(), Refusal> {
    let (save, and) = (saved.instruction(), result.instruction());
    let wrong =
        |reason: String, cause: Instruction| Err(Refusal::miscompile(and.span(), reason).because_of(cause));
    let is_whole = [saved, result, right].iter().all(|operand| operand.subregister().is_none());
    let (Some(_), Some(masked), true) = (saved.virtual_register(), result.virtual_register(), is_whole)
    else {
        return wrong("it takes both masks for whole virtual registers, and renames the result".into(), save);
    };
    if right.register() != saved.register() || right.reaching_definition() != Some(saved) {
        return wrong(
            format!("it erases the mask with `{}`, which is not the value saved", right.text()),
            save,
        );
    }
    if let Some(reader) = and.defs().skip(1).flat_map(Operand::readers).next() {
        return wrong(
            format!("it erases this write of `{}`, which is read", reader.name()),
            reader.instruction(),
        );
    }
    if saved.register() == result.register() {
        return Ok(());
    }
    if let Some(reader) = saved.readers().into_iter().find(|&reader| reader != right) {
        return wrong(
            format!("it leaves no definition of `{}` for the read", saved.name()),
            reader.instruction(),
        );
    }
    let mut others = state.function.mentions(masked).map(Operand::instruction);
    match others.find(|other| save.id < other.id && other.id < and.id && !other.is_debug()) {
        Some(other) => {
            wrong(format!("it moves the write of `{}` above another mention", result.name()), other)
        }
        None => Ok(()),
    }
}
