//! The target-independent opcodes that are not generic, and what holds for every instruction.

use mir_machine::{AsmEffects, Function, Instruction, Operand, Register};
use mir_syntax::body::{InstructionFlags, MemoryFlags, OperandKind, ReferenceKind, Type};
use mir_target::{InstrDesc, InstrFlags, LaneMask, Standard};
use rustc_hash::FxHashMap;

use crate::verdict::Verdict;

pub(crate) fn check(instruction: Instruction, desc: InstrDesc) -> Verdict {
    let name = instruction.name();
    if instruction.flags().contains(InstructionFlags::NO_CONVERGENT) {
        let is_convergent = desc.is(InstrFlags::CONVERGENT);
        ensure!(
            is_convergent,
            INVALID_FLAG,
            instruction,
            "`{name}` is not convergent, so it cannot be `noconvergent`"
        );
    }
    let is_numbered_meta = instruction.syntax().debug_number != 0 && desc.is(InstrFlags::META);
    ensure!(
        !is_numbered_meta,
        DEBUG_INFO,
        instruction,
        "`{name}` makes no code, so it cannot have a `debug-instr-number`"
    );
    check_memory_operands(instruction)?;
    match instruction.standard() {
        Some(Standard::COPY) => copy(instruction),
        Some(Standard::COPY_LANEMASK) => copy_lanemask(instruction),
        Some(Standard::REG_SEQUENCE) => reg_sequence(instruction),
        Some(Standard::INSERT_SUBREG) => insert_subreg(instruction),
        Some(Standard::INLINEASM | Standard::INLINEASM_BR) => inline_asm(instruction),
        Some(Standard::STATEPOINT) => statepoint(instruction),
        Some(Standard::DBG_VALUE | Standard::DBG_VALUE_LIST) if instruction.operand_count() == 4 => {
            let has_location = instruction.syntax().debug_location.is_some();
            ensure!(has_location, DEBUG_INFO, instruction, "`{name}` needs a `debug-location`");
            Ok(())
        }
        _ => Ok(()),
    }
}

pub(crate) fn check_debug_numbers(function: &Function) -> Verdict {
    let mut seen = FxHashMap::default();
    for instruction in function.instructions().filter(|instruction| !instruction.is_inside_bundle()) {
        let number = instruction.syntax().debug_number;
        let Some(first) = (number != 0).then(|| seen.insert(number, instruction)).flatten() else { continue };
        // Without a subprogram there is no debug information to get wrong.
        if !function.ir_header().contains("!dbg") {
            break;
        }
        return Err(finding!(
            DEBUG_INFO,
            instruction,
            "another instruction has `debug-instr-number {number}`"
        )
        .related(first.span(), "the first with this number"));
    }
    Ok(())
}

fn check_memory_operands(instruction: Instruction) -> Verdict {
    for operand in instruction.memory_operands() {
        for (access, flag, effect, verb) in [
            (MemoryFlags::LOAD, InstrFlags::MAY_LOAD, AsmEffects::MAY_LOAD, "load"),
            (MemoryFlags::STORE, InstrFlags::MAY_STORE, AsmEffects::MAY_STORE, "store"),
        ] {
            let may = |member: Instruction| {
                member.is(flag)
                    || member.is_broken()
                    || member.asm_effects().is_some_and(|all| all.contains(effect))
            };
            let fits = !operand.flags.contains(access) || instruction.bundle().any(may);
            ensure!(fits, MEMORY_OPERAND, operand.span, "`{}` does not {verb}", instruction.name());
        }
    }
    Ok(())
}

/// The first operands, of an instruction whose descriptor declares at least as many.
pub(crate) fn leading<'f, const N: usize>(instruction: Instruction<'f>) -> [Operand<'f>; N] {
    std::array::from_fn(|position| instruction.operand(position).expect("the operand count has been checked"))
}

fn copy(instruction: Instruction) -> Verdict {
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

fn copy_lanemask(instruction: Instruction) -> Verdict {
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

fn reg_sequence(instruction: Instruction) -> Verdict {
    let [result] = leading(instruction);
    let mut inputs = instruction.operands().skip(1);
    while let Some(value) = inputs.next() {
        ensure!(value.is_register(), OPERAND_KIND, value, "REG_SEQUENCE needs a register here");
        let Some(index) = inputs.next() else {
            return Err(finding!(
                OPERAND_COUNT,
                value,
                "`{}` needs a `%subreg.` index after it",
                value.name()
            ));
        };
        let is_index = index.subregister_index().is_some_and(|index| !index.is_none());
        ensure!(is_index, OPERAND_KIND, index, "REG_SEQUENCE needs a `%subreg.` index here");
    }
    let is_whole_virtual = result.physical_register().is_none() && result.subregister().is_none();
    ensure!(
        is_whole_virtual,
        OPERAND_KIND,
        result,
        "the result of REG_SEQUENCE must be a whole virtual register"
    );
    Ok(())
}

fn insert_subreg(instruction: Instruction) -> Verdict {
    let [_, _, value, index] = leading(instruction);
    let room = index.subregister_index().and_then(|index| instruction.function.subtarget.index_size(index));
    if let (Some(size), Some(room)) = (value.size(), room) {
        let (name, index) = (value.name(), index.text());
        ensure!(
            size <= room,
            INVALID_SUBREGISTER,
            value,
            "`{name}` has {size} bits, but `{index}` has only {room}"
        );
    }
    Ok(())
}

fn inline_asm(instruction: Instruction) -> Verdict {
    let has_string =
        instruction.operand(0).is_some_and(|string| *string.kind() == OperandKind::ExternalSymbol);
    let Some(effects) = instruction.asm_effects().filter(|_| has_string) else {
        return Err(finding!(
            INLINE_ASM,
            instruction,
            "inline assembly starts with its string and its flags: `&\"nop\", 1`"
        ));
    };
    let [_, flags] = leading(instruction);
    ensure!(
        AsmEffects::all().contains(effects),
        INLINE_ASM,
        flags,
        "the flags of inline assembly are 0 to 63"
    );
    let mut next = 2;
    for (word, flag) in instruction.asm_groups() {
        let count = flag.operand_count();
        next = word.position() + 1 + count;
        ensure!(
            next <= instruction.operand_count(),
            INLINE_ASM,
            word,
            "this flag word announces {count} operands"
        );
    }
    next += usize::from(
        instruction.operand(next).and_then(Operand::reference_kind) == Some(ReferenceKind::Metadata),
    );
    for operand in instruction.operands().skip(next) {
        ensure!(
            operand.is_implicit(),
            INLINE_ASM,
            operand,
            "no flag word announces this operand, so it must be implicit"
        );
    }
    let (function, block) = (instruction.function, instruction.block());
    let may_branch = instruction.standard() == Some(Standard::INLINEASM_BR) && !function.cfg.incomplete;
    for operand in instruction.operands().filter(|_| may_branch) {
        let is_listed = operand.block().is_none_or(|target| function.cfg.has_edge(block.id, target));
        ensure!(
            is_listed,
            CONTROL_FLOW,
            operand,
            "`{}` is not a successor of `{}`",
            operand.text(),
            block.name()
        );
    }
    Ok(())
}

fn statepoint(instruction: Instruction) -> Verdict {
    let results = instruction.operands().take_while(|operand| operand.is_def() && !operand.is_implicit());
    let mut header = instruction.operands().skip(results.clone().count()).take(3);
    if let Some(operand) = header.find(|operand| !operand.is_immediate()) {
        return Err(finding!(
            OPERAND_KIND,
            operand,
            "STATEPOINT starts with three immediates: id, patch bytes, argument count"
        ));
    }
    for result in results {
        ensure!(
            result.tied().is_some(),
            TIED_OPERANDS,
            result,
            "a result of STATEPOINT must be tied to a GC pointer"
        );
    }
    Ok(())
}
