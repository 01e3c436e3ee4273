//! The ranges of immediates.

use std::ops::RangeInclusive;

use mir_machine::{Instruction, Operand};
use mir_target::{Immediates, InstrDesc};

use crate::verdict::Verdict;

/// Holds each operand to what the pack says that the back end's verifier accepts.
pub(crate) fn check_immediates(instruction: Instruction, desc: InstrDesc) -> Verdict {
    for (operand, info) in instruction.operands().zip(desc.operands()) {
        let Some(Immediates { least, most, step, nonzero, refuses_register, refuses_symbol }) =
            info.immediates()
        else {
            continue;
        };
        let name = instruction.name();
        if let Some(value) = operand.immediate() {
            ensure_in_range(operand, least..=most)?;
            ensure!(
                value % step == 0,
                IMMEDIATE_RANGE,
                operand,
                "`{name}` takes a multiple of {step} here, not {value}"
            );
            ensure!(value != 0 || !nonzero, IMMEDIATE_RANGE, operand, "`{name}` does not take 0 here");
        } else if !operand.is_immediate() {
            let is_refused = if operand.is_register() { refuses_register } else { refuses_symbol };
            ensure!(
                !is_refused,
                OPERAND_KIND,
                operand,
                "`{name}` needs an immediate from {least} to {most} here"
            );
        }
    }
    Ok(())
}

/// An operand that is no plain immediate passes.
pub(crate) fn ensure_in_range(operand: Operand, range: RangeInclusive<i64>) -> Verdict {
    match (operand.immediate().filter(|value| !range.contains(value)), *range.start(), *range.end()) {
        (None, ..) => Ok(()),
        (Some(value), least, most) => {
            let wanted =
                if most == i64::MAX { format!("at least {least}") } else { format!("{least} to {most}") };
            Err(finding!(
                IMMEDIATE_RANGE,
                operand,
                "`{}` takes {wanted} here, not {value}",
                operand.instruction().name()
            ))
        }
    }
}
