//! Folds the branches that are decided, and takes away those and the edges that never run.

use mir_machine::{Block, Instruction};

use super::solver::{Solution, ending, is_branch};
use crate::change::{Argument, NewInstruction};
use crate::{Change, Refusal, Rewrite};

pub(super) fn fold<'f>(solution: &Solution<'f>, block: Block<'f>) -> Option<Result<Rewrite, Refusal>> {
    if !solution.is_entered(block) {
        return cut_off(block).map(Ok);
    }
    let exit = match solution.exit(block) {
        Ok(exit) => exit,
        Err(undecided) => return miss(solution, block, undecided).map(Err),
    };
    let mut changes = Vec::new();
    let nop = |branch| NewInstruction::new(branch, None, "A2_nop", []).in_place();
    changes.extend(exit.passed.iter().copied().flat_map(nop));
    if let Some((branch, target)) = exit.taken {
        let jump = [Argument::like(branch.target()?), Argument::text("implicit-def $pc")];
        match block.next() {
            _ if branch.name() == "J2_jump" => {}
            Some(next) if next.id == target => changes.extend(nop(branch)),
            _ => changes.extend(NewInstruction::new(branch, None, "J2_jump", jump).in_place()),
        }
        changes.extend(
            ending(block)
                .filter(|&later| later.id > branch.id && is_branch(later))
                .map(|later| Change::Erase(later.id)),
        );
    }
    let first = ending(block).next().filter(|_| !changes.is_empty());
    let targets: Vec<_> = exit.targets(block).collect();
    let kept: Vec<_> =
        block.successors().map(|successor| successor.id).filter(|id| targets.contains(id)).collect();
    if first.is_none() && kept.len() == block.successors().len() {
        return None;
    }
    let goal = exit.taken.map(|(_, target)| block.function.block(target)).or(block.next());
    let reason = goal.map_or("no branch is ever taken".into(), |goal| {
        format!("control always goes on to `{}`", goal.name())
    });
    changes.push(Change::KeepSuccessors(block.id, kept));
    Some(Ok(match first {
        Some(branch) => Rewrite::new(branch.span(), "fold the branch", reason, changes),
        None => Rewrite::new(
            block.syntax().label,
            format!("take dead edges from `{}`", block.name()),
            reason,
            changes,
        ),
    }))
}

/// A block that never runs loses its branches, and at most falls through.
fn cut_off(block: Block) -> Option<Rewrite> {
    let branches: Vec<_> = block.instructions().filter(|&instruction| is_branch(instruction)).collect();
    let is_kept = |successor: &Block| Some(*successor) == block.next() || successor.is_entered_abnormally();
    let kept: Vec<_> = block.successors().filter(is_kept).map(|successor| successor.id).collect();
    let loses_edges = kept.len() < block.successors().len();
    let place =
        branches.first().map(|branch| branch.span()).or(loses_edges.then_some(block.syntax().label))?;
    let erased = branches.iter().map(|branch| Change::Erase(branch.id));
    let changes: Vec<_> = erased.chain([Change::KeepSuccessors(block.id, kept)]).collect();
    Some(Rewrite::new(
        place,
        format!("erase the branches of `{}`", block.name()),
        "the block never runs",
        changes,
    ))
}

fn miss(solution: &Solution, block: Block, undecided: Instruction) -> Option<Refusal> {
    let is_known = |branch: &Instruction| {
        branch.operand(0).is_some_and(|it| it.is_register() && solution.cell(it).truth().is_some())
    };
    let known = ending(block).find(is_known)?;
    Some(if known == undecided {
        Refusal::miss(known.span(), format!("not folded: the pass does not evaluate `{}`", known.name()))
    } else {
        Refusal::miss(known.span(), "not folded: another branch of the block is not decided")
            .because_of(undecided)
    })
}
