//! What LLVM's machine verifier would reject, and what it accepts though the author is very likely wrong.
//!
//! An error here means that llc refuses the function; where that cannot be told, there is none. Each
//! instruction gets at most one, and no check rests on an instruction that already has an error.

#[macro_use]
mod verdict;

mod blocks;
mod call_frames;
pub mod codes;
mod convergence;
mod generic;
mod lints;
mod operands;
mod phis;
mod physical_liveness;
mod stack_protector;
mod standard;
mod targets;
#[cfg(test)]
mod tests;
mod virtual_liveness;

use mir_machine::{Function, Instruction, Properties};
use mir_syntax::{Diagnostic, Severity};
use rayon::prelude::*;

use crate::targets::TargetRules;
use crate::verdict::{Findings, Verdict};

/// The findings beyond the function's own `diagnostics`.
pub fn check(function: &Function) -> Vec<Diagnostic> {
    // llc does not verify a function that GlobalISel gave up on.
    if function.has(Properties::FAILED_ISEL) {
        return Vec::new();
    }
    let rules = &*targets::rules(function);
    let mut findings = Findings::new(function);
    let written = lints::WrittenLanes::new();
    let faults = on_all_cores(function.body.instructions.len(), |position| {
        let instruction = Some(function.instruction(position.into())).filter(|it| !it.is_broken())?;
        let verdict =
            check_instruction(instruction, rules).and_then(|()| lints::check(instruction, &written));
        Some((instruction, verdict.err()?))
    });
    for (instruction, diagnostic) in faults {
        match diagnostic.code.severity {
            Severity::Error => findings.reject(instruction, diagnostic),
            _ => findings.diagnostics.push(diagnostic),
        }
    }
    blocks::check(function, rules, &mut findings);
    phis::check(function, &mut findings);
    if function.has(Properties::TRACKS_LIVENESS) {
        physical_liveness::check(function, rules, &mut findings);
        virtual_liveness::check(function, &mut findings);
    }
    if findings.all_sound() {
        findings.diagnostics.extend(stack_protector::check(function).err());
        findings.diagnostics.extend(call_frames::check(function).err());
        findings.diagnostics.extend(convergence::check(function).err());
        findings.diagnostics.extend(standard::check_debug_numbers(function).err());
    }
    findings.diagnostics
}

/// What `find` gives for each position below `count`, in order. Only a long function is shared out.
fn on_all_cores<T: Send>(count: usize, find: impl Fn(usize) -> Option<T> + Sync) -> Vec<T> {
    const LEAST_SHARE: usize = 1000;
    if count < 2 * LEAST_SHARE {
        return (0..count).filter_map(find).collect();
    }
    (0..count).into_par_iter().with_min_len(LEAST_SHARE).filter_map(&find).collect()
}

fn check_instruction(instruction: Instruction, rules: &dyn TargetRules) -> Verdict {
    let Some(desc) = instruction.desc() else { return Ok(()) };
    operands::check(instruction, desc, rules)?;
    standard::check(instruction, desc)?;
    generic::check(instruction, desc, rules)?;
    rules.check(instruction, desc)
}
