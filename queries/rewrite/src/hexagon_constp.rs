//! `hexagon-constp`: conditional constant propagation over small sets of values.
//!
//! What the pass finds depends on its own lattice and on the order of its visits, so it has a solver of its
//! own; what an instruction computes comes from the shared semantics. Where LLVM takes a step that is wrong, the
//! function is solved again without such steps, and only the rewrites that both runs make are offered.

mod branches;
mod cell;
mod evaluate;
mod folds;
mod solver;
#[cfg(test)]
mod tests;

use mir_analysis::values;
use mir_machine::{Function, Operand};
use mir_target::Family;
use rustc_hash::FxHashMap;

use self::cell::Traits;
use self::solver::{Solution, Steps};
use crate::pass::{is_selected_ssa, outside};
use crate::{Input, Outcome, Pass, Refusal};

pub(crate) static PASS: Pass = Pass {
    name: "hexagon-constp",
    summary: "Propagates constants on Hexagon, and folds the instructions and branches that they decide",
    is_local: false,
    obstacle: |function| outside(function, Family::Hexagon),
    is_due: is_selected_ssa,
    run,
};

fn run(input: &Input) -> Outcome {
    let llvm = Solution::new(input.function, Steps::Llvm);
    let mut outcome = rewrites(input.function, &llvm);
    let Some((cause, fault)) = llvm.first_fault else { return outcome };
    let sound = rewrites(input.function, &Solution::new(input.function, Steps::Sound));
    let sound: FxHashMap<_, _> =
        sound.rewrites.iter().map(|rewrite| (rewrite.place, &rewrite.changes)).collect();
    for rewrite in
        outcome.rewrites.extract_if(.., |rewrite| sound.get(&rewrite.place) != Some(&&rewrite.changes))
    {
        let reason = format!("it would {}, because {fault}", rewrite.title);
        outcome.refusals.push(Refusal::miscompile(rewrite.place, reason).because_of(cause));
    }
    outcome
}

/// The pass's cell for the register of `operand`, if the value analysis knows more. That explains a fold that
/// LLVM misses.
pub fn weaker_cell(input: &Input, operand: Operand) -> Option<String> {
    let function = Some(input.function).filter(|function| PASS.fits(function))?;
    let definition = function.only_definition(operand.virtual_register()?)?;
    let ours = (input.values)().of(definition)?;
    let (solution, instruction) = (Solution::new(function, Steps::Llvm), definition.instruction());
    let theirs = solution.cell(definition);
    let is_weaker = match ours.cell() {
        values::Cell::Constants([_]) if evaluate::is_predicate(definition) => theirs.truth().is_none(),
        values::Cell::Constants(constants) => {
            theirs.values().is_none_or(|values| values.len() > constants.len())
        }
        values::Cell::Properties(properties) => [
            (values::Properties::NONZERO, Traits::NON_ZERO),
            (values::Properties::NONNEGATIVE, Traits::NON_NEGATIVE),
            (values::Properties::NONPOSITIVE, Traits::NON_POSITIVE),
        ]
        .into_iter()
        .any(|(ours, wanted)| properties.contains(ours) && !theirs.traits().contains(wanted)),
        values::Cell::Top | values::Cell::Bottom => false,
    };
    let is_evaluated = instruction.is_phi() || evaluate::rule(instruction).is_some();
    let why = if is_evaluated {
        String::new()
    } else {
        format!(", since it does not evaluate `{}`", instruction.name())
    };
    (is_weaker && solution.runs(instruction)).then(|| format!("{theirs}{why}"))
}

fn rewrites(function: &Function, solution: &Solution) -> Outcome {
    let mut outcome = Outcome::default();
    let mut folder = folds::Folder::new(solution);
    for block in function.blocks() {
        for instruction in block.instructions().filter(|&instruction| solution.runs(instruction)) {
            folder.fold(instruction).into_iter().for_each(|verdict| outcome.add(verdict));
        }
        branches::fold(solution, block).into_iter().for_each(|verdict| outcome.add(verdict));
    }
    outcome
}
