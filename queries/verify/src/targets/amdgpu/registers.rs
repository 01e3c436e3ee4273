//! The register files: copies between them, and the even alignment of vector tuples.

use mir_machine::{Instruction, Operand, Properties, Register};
use mir_syntax::releases::Rule;
use mir_target::{InstrDesc, OperandType, RegClass, Subtarget};

use super::Encoding;
use crate::operands::leading;
use crate::verdict::Verdict;

/// The bits of a class's `TSFlags` that say which files its registers come from.
const VGPR: u64 = 1 << 2;
const AGPR: u64 = 1 << 3;
const SGPR: u64 = 1 << 4;

fn files(subtarget: Subtarget, class: RegClass) -> u64 {
    subtarget.class_target_flags(class) & (VGPR | AGPR | SGPR)
}

fn class(operand: Operand) -> Option<RegClass> {
    match operand.register()? {
        Register::Virtual(_) => operand.class(),
        Register::Physical(register) => operand.function.subtarget.minimal_class(register),
    }
}

pub(super) fn is_scalar(operand: Operand) -> bool {
    class(operand).is_some_and(|class| files(operand.function.subtarget, class) == SGPR)
}

pub(super) fn is_vector(operand: Operand) -> bool {
    class(operand).is_some_and(|class| matches!(files(operand.function.subtarget, class), VGPR | AGPR))
}

/// In SSA form such a copy is still to be mended by `si-fix-sgpr-copies`.
pub(super) fn check_copy(copy: Instruction) -> Verdict {
    let [to, from] = leading(copy);
    let is_legal = copy.function.has(Properties::SSA) || !is_vector(from) || !is_scalar(to);
    ensure!(
        is_legal,
        TARGET_RULE,
        from,
        "out of SSA form a COPY cannot move a vector register to an SGPR; use V_READFIRSTLANE_B32"
    );
    Ok(())
}

pub(super) fn check_alignment(instruction: Instruction, desc: InstrDesc, encoding: Encoding) -> Verdict {
    let (subtarget, name) = (instruction.function.subtarget, instruction.name());
    // These are split into moves of single registers.
    if name.ends_with("_PSEUDO") || name.starts_with("SI_SPILL") {
        return Ok(());
    }
    // The data of a GWS operation and the address of an image operation are read as if they were pairs.
    let pairs_anyway = if encoding.contains(Encoding::MIMG) {
        let resource = desc
            .operands()
            .position(|info| info.class().is_some_and(|class| files(subtarget, class) == SGPR));
        resource.and_then(|position| position.checked_sub(1)).filter(|&position| position >= desc.def_count())
    } else {
        matches!(name, "DS_GWS_INIT" | "DS_GWS_SEMA_BR" | "DS_GWS_BARRIER").then_some(0)
    };
    for (operand, info) in
        instruction.operands().zip(desc.operands()).filter(|(operand, _)| is_vector(*operand))
    {
        let is_checked = instruction.function.follows(Rule::AlignedSources)
            || info.operand_type() == OperandType::Register
            || !info.accepts_literal()
            || name.starts_with("V_PK_");
        let is_tuple = is_checked && info.class().is_some() && operand.size().is_some_and(|size| size > 32);
        let may_be_odd = (is_tuple || pairs_anyway == Some(operand.position())) && may_start_odd(operand);
        ensure!(
            !may_be_odd,
            TARGET_RULE,
            operand,
            "on this GPU, `{}` must be sure to start at an even register",
            operand.name()
        );
    }
    Ok(())
}

fn may_start_odd(operand: Operand) -> bool {
    let subtarget = operand.function.subtarget;
    let offset = subtarget.index_range(operand.subregister()).map_or(0, |range| range.offset / 32) as u16;
    let is_odd = |register| (subtarget.encoding(register) + offset) % 2 == 1;
    match operand.class() {
        Some(class) => subtarget.class_members(class).take(2).any(is_odd),
        None => operand.physical_register().is_some_and(is_odd),
    }
}
