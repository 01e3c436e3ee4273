//! The rules for convergence control tokens.

use mir_machine::{AsmEffects, Cfg, Function, Instruction, Operand};
use mir_syntax::body::InstructionFlags;
use mir_target::InstrFlags;
use mir_target::Standard::{CONVERGENCECTRL_ANCHOR, CONVERGENCECTRL_ENTRY, CONVERGENCECTRL_LOOP};

use crate::verdict::Verdict;

pub(crate) fn check(function: &Function) -> Verdict {
    if !function.instructions().any(makes_token) {
        return Ok(());
    }
    for block in function.blocks() {
        let mut follows_convergent = false;
        for instruction in block.instructions() {
            check_instruction(instruction, follows_convergent)?;
            follows_convergent |= is_convergent(instruction);
        }
    }
    Ok(())
}

fn makes_token(instruction: Instruction) -> bool {
    matches!(
        instruction.standard(),
        Some(CONVERGENCECTRL_ENTRY | CONVERGENCECTRL_ANCHOR | CONVERGENCECTRL_LOOP)
    )
}

fn is_convergent(instruction: Instruction) -> bool {
    instruction.asm_effects().is_some_and(|effects| effects.contains(AsmEffects::CONVERGENT))
        || !instruction.flags().contains(InstructionFlags::NO_CONVERGENT)
            && match instruction.is_inside_bundle() {
                true => instruction.is(InstrFlags::CONVERGENT),
                false => instruction.bundle().any(|member| member.is(InstrFlags::CONVERGENT)),
            }
}

fn check_instruction(instruction: Instruction, follows_convergent: bool) -> Verdict {
    let (function, name, opcode) = (instruction.function, instruction.name(), instruction.standard());
    let maker = |operand: Operand| Some(function.only_definition(operand.virtual_register()?)?.instruction());
    let mut tokens = instruction.uses().filter_map(maker).filter(|&maker| makes_token(maker));
    let token = tokens.next();
    ensure!(
        tokens.next().is_none(),
        CONVERGENCE,
        instruction,
        "an instruction can use only one convergence token"
    );
    if let Some(maker) = token {
        ensure!(
            is_convergent(instruction),
            CONVERGENCE,
            instruction,
            "`{name}` is not convergent, so it cannot use a token"
        );
        let is_available = function.dominators().precedes(maker, instruction);
        ensure!(is_available, CONVERGENCE, instruction, "the token is not defined on every path to here");
    }
    if !makes_token(instruction) {
        let is_controlled = token.is_some() || !is_convergent(instruction);
        ensure!(
            is_controlled,
            CONVERGENCE,
            instruction,
            "`{name}` needs a convergence token, since the function has some"
        );
        return Ok(());
    }
    let takes_token = opcode == Some(CONVERGENCECTRL_LOOP);
    ensure!(
        token.is_some() == takes_token,
        CONVERGENCE,
        instruction,
        "`{name}` takes {} token",
        if takes_token { "a" } else { "no" }
    );
    let is_placed = opcode != Some(CONVERGENCECTRL_ENTRY) || instruction.block().id == Cfg::ENTRY;
    ensure!(is_placed, CONVERGENCE, instruction, "`{name}` belongs in the entry block");
    let is_first = opcode == Some(CONVERGENCECTRL_ANCHOR) || !follows_convergent;
    ensure!(
        is_first,
        CONVERGENCE,
        instruction,
        "`{name}` must be the first convergent instruction of its block"
    );
    Ok(())
}
