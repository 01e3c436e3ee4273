//! A conditional branch that always goes one way.

use mir_analysis::values::Values;
use mir_machine::{Block, Instruction, Properties};
use mir_target::{Family, InstrFlags, Standard};

use crate::change::{Argument, NewInstruction};
use crate::{Change, Refusal, Rewrite};

pub(super) fn fold(values: &Values, block: Block) -> Option<Result<Rewrite, Refusal>> {
    let ending =
        block.instructions().rev().filter(|it| !it.is_debug()).take_while(|it| it.is(InstrFlags::TERMINATOR));
    let ending: Vec<_> = ending.collect();
    let (branch, jump) = match ending[..] {
        [branch] => (branch, None),
        [jump, branch] if jump.is(InstrFlags::BARRIER) => (branch, Some(jump)),
        _ => return None,
    };
    let target = branch.target()?;
    let other = jump.map_or(block.next().map(|next| next.id), |jump| jump.target()?.block())?;
    let ways = [target.block()?, other];
    // The end of a hardware loop counts, and AMDGPU's structured branches write the mask.
    let is_plain =
        branch.defs().all(|it| it.name() == "$pc") && !ending.iter().any(|it| it.is_inside_bundle());
    values.decision(branch).filter(|_| is_plain && ways[0] != ways[1])?;
    let (kept, lost, mut changes) = match ways.map(|way| values.may_take(block.id, way)) {
        [true, false] => {
            let (opcode, rest) = jump_opcode(branch)?;
            let code = NewInstruction::new(
                branch,
                None,
                opcode,
                [Argument::text(format!("{}{rest}", target.text()))],
            );
            (
                ways[0],
                ways[1],
                code.in_place().into_iter().chain(jump.map(|jump| Change::Erase(jump.id))).collect(),
            )
        }
        [false, true] => (ways[1], ways[0], vec![Change::Erase(branch.id)]),
        _ => return None,
    };
    changes.push(Change::KeepSuccessors(
        block.id,
        block.successors().map(|it| it.id).filter(|&id| id != lost).collect(),
    ));
    let function = block.function;
    let reason = format!("control always goes on to `{}`", function.block(kept).name());
    // Out of SSA form no later pass removes a block that is cut off, and live intervals crash on its reads.
    if !function.has(Properties::SSA) && !values.may_run(lost) {
        let lost = function.block(lost).name();
        let reason =
            format!("not folded: {reason}, but out of SSA form `{lost}` may not be left unreachable");
        return Some(Err(Refusal::miss(branch.span(), reason)));
    }
    Some(Ok(Rewrite::new(branch.span(), "fold the branch", reason, changes)))
}

/// The jump that can stand for `branch`, and what follows its target.
fn jump_opcode(branch: Instruction) -> Option<(&'static str, &'static str)> {
    Some(match branch.function.subtarget.family() {
        _ if branch.standard() == Some(Standard::G_BRCOND) => ("G_BR", ""),
        Family::AArch64 => ("B", ""),
        Family::Amdgpu => ("S_BRANCH", ""),
        Family::Hexagon => ("J2_jump", ", implicit-def dead $pc"),
        Family::RiscV => ("PseudoBR", ""),
        Family::X86 => ("JMP_1", ""),
        _ => return None,
    })
}
