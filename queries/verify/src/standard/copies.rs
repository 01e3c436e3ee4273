//! COPY and COPY_LANEMASK.

use mir_machine::{Instruction, Operand, Register};
use mir_syntax::body::{OperandKind, Type};
use mir_target::LaneMask;

use crate::operands::leading;
use crate::verdict::Verdict;

pub(super) fn check(instruction: Instruction) -> Verdict {
    let [to, from] = leading(instruction);
    let (ty, other) = match (to.ty(), from.ty()) {
        (Some(result), Some(source)) => {
            ensure!(result == source, GENERIC_TYPE, from, "a COPY cannot turn `{source}` into `{result}`");
            return Ok(());
        }
        (Some(ty), None) => (ty, from),
        (None, Some(ty)) => (ty, to),
        (None, None) => return Ok(()),
    };
    if !to.subregister().is_none()
        || !from.subregister().is_none()
        || instruction.function.subtarget.is_generic()
        || ty.has_pointers() && !instruction.function.knows_pointer_sizes()
    {
        return Ok(());
    }
    match other.size() {
        Some(size) if !holds(other, size, ty) => Err(finding!(
            GENERIC_TYPE,
            from,
            "a COPY cannot join `{ty}` and `{}`, which has {size} bits",
            other.name()
        )),
        _ => Ok(()),
    }
}

/// A physical register has the size of whichever of its classes takes the type.
fn holds(operand: Operand, size: u32, ty: Type) -> bool {
    let (subtarget, bits) = (operand.function.subtarget, operand.function.type_size(ty));
    let Some(Register::Physical(register)) = operand.register() else {
        return bits == u64::from(size) || bits == 0;
    };
    let fits =
        |class| bits == u64::from(subtarget.class_size(class)) && subtarget.class_contains(class, register);
    bits == u64::from(size) || bits == 0 || ty.is_scalable() || subtarget.classes().any(fits)
}

pub(super) fn check_lanemask(instruction: Instruction) -> Verdict {
    let [to, from, mask] = leading(instruction);
    let has_index = !to.subregister().is_none() || !from.subregister().is_none();
    ensure!(!has_index, INVALID_SUBREGISTER, instruction, "COPY_LANEMASK takes no subregister index");
    let &OperandKind::LaneMask(lanes) = mask.kind() else { return Ok(()) };
    ensure!(lanes != 0, OPERAND_KIND, mask, "COPY_LANEMASK must copy at least one lane");
    let subtarget = instruction.function.subtarget;
    let class = from.class().or_else(|| subtarget.minimal_class(from.physical_register()?));
    let Some(all) = class.map(|class| subtarget.class_lanes(class)) else { return Ok(()) };
    ensure!(
        all != LaneMask(lanes),
        OPERAND_KIND,
        mask,
        "these are all the lanes of `{}`; use COPY",
        from.name()
    );
    ensure!(all.contains(LaneMask(lanes)), OPERAND_KIND, mask, "`{}` has only the lanes {all}", from.name());
    Ok(())
}
