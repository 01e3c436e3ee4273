//! Nothing that only writes registers matters once the program can only end.

use mir_machine::{AsmEffects, Block, Instruction, Operand};
use mir_syntax::body::{AtomicOrdering, MemoryFlags, RegisterFlags};
use mir_target::InstrFlags;
use rustc_hash::FxHashSet;

use super::{Fold, State};
use crate::{Change, Refusal, Rewrite};

pub(super) fn erase<'f>(state: &mut State<'f>, block: Block<'f>) -> Fold {
    let end = state.remaining(block).next_back().filter(|last| last.name() == "S_ENDPGM")?;
    let mut idle = Vec::new();
    let mut pending = vec![block];
    while let Some(block) = pending.pop() {
        let mut backwards = state.remaining(block).rev().peekable();
        backwards.next_if(|&last| last == end || is_jump(last));
        let mut backwards = backwards.filter(|instruction| !instruction.is_debug()).peekable();
        idle.extend(std::iter::from_fn(|| {
            backwards.next_if(|instruction| !instruction.bundle().any(matters))
        }));
        if backwards.peek().is_none() {
            pending.extend(block.predecessors().filter(|earlier| earlier.successors().len() == 1));
        }
    }
    let place = idle.first()?.span();
    if end.operand_count() > 1 {
        let is_unread = |definition: Operand| definition.is_dead() || definition.readers().is_empty();
        let miss = Refusal::miss(place, "not erased: `S_ENDPGM` has implicit operands").because_of(end);
        return idle[0].defs().all(is_unread).then_some(Err(miss));
    }
    let mut changes: Vec<_> = idle.iter().map(|&instruction| state.erase(instruction)).collect();
    changes.extend(newly_dead(state, &idle));
    let title = match idle.len() {
        1 => "erase the instruction before `S_ENDPGM`".into(),
        count => format!("erase {count} instructions before `S_ENDPGM`"),
    };
    Some(Ok(Rewrite::new(place, title, "the program ends before anything uses the results", changes)))
}

/// Marks the definitions whose readers all go.
fn newly_dead(state: &State, idle: &[Instruction]) -> Vec<Change> {
    let erased: FxHashSet<_> = idle.iter().flat_map(|head| head.bundle()).map(|member| member.id).collect();
    let is_erased = |operand: Operand| erased.contains(&operand.instruction().id);
    let mut seen = FxHashSet::default();
    let read = idle.iter().flat_map(|instruction| instruction.uses()).filter_map(Operand::virtual_register);
    let unread =
        read.filter(|&register| seen.insert(register) && state.function.uses(register).all(is_erased));
    let definitions = unread.filter_map(|register| state.function.only_definition(register));
    definitions.map(|definition| Change::AddFlag(definition.id, RegisterFlags::DEAD)).collect()
}

fn is_jump(instruction: Instruction) -> bool {
    instruction.is(InstrFlags::BRANCH)
        && instruction.is(InstrFlags::BARRIER)
        && !instruction.is(InstrFlags::INDIRECT_BRANCH)
}

fn matters(instruction: Instruction) -> bool {
    let asm = instruction.asm_effects().unwrap_or(AsmEffects::empty());
    let accesses = instruction.memory_operands();
    let is_ordered = accesses.is_empty()
        || accesses.iter().any(|access| {
            access.flags.contains(MemoryFlags::VOLATILE)
                || access.ordering.is_some_and(|it| it != AtomicOrdering::Unordered)
        });
    let effects = InstrFlags::MAY_STORE | InstrFlags::CALL | InstrFlags::UNMODELED_SIDE_EFFECTS;
    instruction.is(effects | InstrFlags::BARRIER | InstrFlags::BRANCH)
        || asm.intersects(AsmEffects::SIDE_EFFECT | AsmEffects::MAY_STORE)
        || (instruction.is(InstrFlags::MAY_LOAD) || asm.contains(AsmEffects::MAY_LOAD)) && is_ordered
}
