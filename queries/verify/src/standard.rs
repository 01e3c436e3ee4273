//! The target-independent opcodes that are not generic, and what holds for every instruction.

mod copies;
mod inline_asm;

use mir_machine::{AsmEffects, Function, Instruction};
use mir_syntax::body::{InstructionFlags, MemoryFlags};
use mir_target::{InstrDesc, InstrFlags, Standard};
use rustc_hash::FxHashMap;

use crate::operands::leading;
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
        Some(Standard::COPY) => copies::check(instruction),
        Some(Standard::COPY_LANEMASK) => copies::check_lanemask(instruction),
        Some(Standard::REG_SEQUENCE) => reg_sequence(instruction),
        Some(Standard::INSERT_SUBREG) => insert_subreg(instruction),
        Some(Standard::INLINEASM | Standard::INLINEASM_BR) => inline_asm::check(instruction),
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
