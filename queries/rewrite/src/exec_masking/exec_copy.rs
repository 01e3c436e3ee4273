//! A copy of the exec mask with one reader, which can as well read the mask itself.

use mir_machine::{Block, Instruction, Operand, Register};
use mir_syntax::body::RegisterFlags;
use mir_target::{PhysReg, Standard, SubRegIndex};

use super::kill::is_kill;
use super::{Fold, State};
use crate::change::{Argument, Name};
use crate::{Change, Refusal, Rewrite};

/// How far from the end of a block LLVM looks for the copy.
const WINDOW: usize = 10;
/// In an opcode's `TSFlags`.
const VECTOR_ALU: u64 = 1 << 1;

pub(super) fn fold<'f>(state: &mut State<'f>, block: Block<'f>) -> Fold {
    let is_exec_copy = |copy: &Instruction| {
        copy.standard() == Some(Standard::COPY)
            && copy.operand(0).is_some_and(|result| result.subregister().is_none())
            && copy.operand(1).is_some_and(|source| state.wave.is_exec(source))
    };
    let (distance, copy) = state.remaining(block).rev().enumerate().find(|(_, copy)| is_exec_copy(copy))?;
    let result = copy.operand(0)?;
    let saved = result.virtual_register().filter(|_| !is_split_off(result))?;
    let uses: Vec<_> = state.remaining_uses(saved).take(2).collect();
    let (name, exec) = (result.name(), state.exec_name());
    let miss = |reason: String, cause: Operand| {
        Some(Err(Refusal::miss(copy.span(), format!("not folded: {reason}")).because_of(cause.instruction())))
    };
    let read = match uses[..] {
        [] => return None,
        [read] => read,
        [_, second, ..] => return miss(format!("`{name}` has a second use"), second),
    };
    if read.instruction().block() != block {
        return miss("it has its use in another block".into(), read);
    }
    if let Some(reason) = illegality(read, state.wave.exec) {
        return miss(reason.into(), read);
    }
    if distance >= WINDOW {
        let reason = format!("not folded: LLVM looks only at the last {WINDOW} instructions of a block");
        return Some(Err(Refusal::miss(copy.span(), reason)));
    }

    let wrong = |reason: String, cause| Some(Err(Refusal::miscompile(copy.span(), reason).because_of(cause)));
    let others = state.function.mentions(saved).filter(|&other| other != result && !is_split_off(other));
    if let Some(other) = others.clone().find(|&other| other.is_def() && !is_kill(state, other, read)) {
        return wrong(
            format!("it makes a write of `{exec}` out of the other definition of `{name}`"),
            other.instruction(),
        );
    }
    if read.instruction().id <= copy.id {
        return wrong(
            format!("`{name}` holds the mask of an earlier trip when it is read"),
            read.instruction(),
        );
    }
    if let Some(writer) = state.exec_writer(copy, read.instruction()) {
        return wrong(
            format!("it reads `{exec}` in place of `{name}`, although the mask is written"),
            writer,
        );
    }
    let is_single = state.function.only_definition(saved).is_some();
    let mut changes = vec![state.erase(copy)];
    for operand in others {
        let is_next = (copy.id..=read.instruction().id).contains(&operand.instruction().id);
        let holds = is_next || is_single && state.exec_writer(copy, operand.instruction()).is_none();
        let part =
            state.function.subtarget.sub_register(state.wave.exec, operand.subregister()).filter(|_| holds);
        let flags = operand.flags() & (RegisterFlags::UNDEF | RegisterFlags::DEAD);
        let argument = part
            .map(|part| Argument::Register(Name::Old(Register::Physical(part)), SubRegIndex::NONE, flags));
        changes.push(Change::SetOperand(operand.id, argument.unwrap_or_else(|| Argument::text("$noreg"))));
    }
    let reason = format!("`{name}` has one use, and the mask is the same there");
    Some(Ok(Rewrite::new(copy.span(), format!("read `{exec}` in place of `{name}`"), reason, changes)))
}

/// Live intervals give a definition that nothing reads a register of its own.
fn is_split_off(operand: Operand) -> bool {
    let reads_itself =
        operand.instruction().operands().any(|it| it.register() == operand.register() && it.reads());
    operand.is_def() && !reads_itself && operand.readers().is_empty()
}

/// Why `exec` cannot stand where `read` does.
fn illegality(read: Operand, exec: PhysReg) -> Option<&'static str> {
    let (instruction, subtarget) = (read.instruction(), read.function.subtarget);
    let Some(info) = read.info().filter(|_| !read.is_implicit() && read.tied().is_none()) else {
        return Some("an implicit or tied operand, or one without a descriptor, uses it");
    };
    if info.class().is_some_and(|class| !subtarget.class_contains(class, exec)) {
        return Some("the mask is not in the class of the operand that uses it");
    }
    if instruction.desc()?.target_flags() & VECTOR_ALU == 0 {
        return None;
    }
    let is_wide_shift = ["V_LSHLREV_B64", "V_LSHRREV_B64", "V_ASHRREV_I64"]
        .iter()
        .any(|name| instruction.name().starts_with(name));
    let limit = if subtarget.has_feature("gfx10-insts") && !is_wide_shift { 2 } else { 1 };
    let scalars = instruction.operands().filter(|&other| other != read && uses_constant_bus(other));
    let mut sources: Vec<_> =
        scalars.map(|it| it.register().map(|register| (register, it.subregister())).ok_or(it.id)).collect();
    sources.push(Ok((Register::Physical(exec), SubRegIndex::NONE)));
    sources.sort_unstable();
    sources.dedup();
    (sources.len() > limit).then_some("the constant bus has no room for one more scalar source")
}

fn uses_constant_bus(operand: Operand) -> bool {
    let subtarget = operand.function.subtarget;
    let is_scalar =
        |register| !["vgpr", "agpr"].iter().any(|file| subtarget.register_name(register).starts_with(file));
    match operand.register() {
        _ if operand.is_def() => false,
        Some(Register::Virtual(_)) => {
            operand.class().is_some_and(|class| subtarget.class_members(class).all(is_scalar))
        }
        Some(Register::Physical(register)) if operand.is_implicit() => {
            ["m0", "vcc", "vcc_lo", "vcc_hi", "flat_scr"].contains(&subtarget.register_name(register))
        }
        Some(Register::Physical(register)) => {
            is_scalar(register) && !subtarget.register_name(register).starts_with("sgpr_null")
        }
        None => {
            operand.info().is_some_and(|info| info.class().is_some())
                && !operand.immediate().is_some_and(is_inline_constant)
        }
    }
}

fn is_inline_constant(value: i64) -> bool {
    let is_small_power = |float: f64| [0.5, 1.0, 2.0, 4.0].contains(&float.abs());
    (-16..=64).contains(&value)
        || is_small_power(f64::from_bits(value as u64))
        || i32::try_from(value).is_ok_and(|bits| is_small_power(f32::from_bits(bits as u32).into()))
}
