//! AMDGPU's `si-optimize-exec-masking-pre-ra`: four clean-ups of the code that control flow lowering leaves.
//!
//! Blocks are visited in layout order, and each fold sees what the earlier ones erased.

mod else_branch;
mod end;
mod exec_copy;
mod kill;
mod negation;
#[cfg(test)]
mod tests;

use mir_machine::{
    Block, Function, Instruction, InstructionId, LiveRange, Operand, Properties, Register, VirtualId,
};
use mir_target::{Family, InstrFlags, PhysReg};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::pass::{is_selected, outside};
use crate::{Change, Input, Outcome, Pass, Refusal, Rewrite};

pub(crate) static PASS: Pass = Pass {
    name: "si-optimize-exec-masking-pre-ra",
    summary: "Folds AMDGPU's operations on the exec mask, and erases dead code before S_ENDPGM",
    is_local: false,
    obstacle: |function| outside(function, Family::Amdgpu),
    is_due: |function| {
        function.has(Properties::NO_PHIS) && !function.has(Properties::SSA) && is_selected(function)
    },
    run,
};

/// `None` if the code is nothing like the pattern.
type Fold = Option<Result<Rewrite, Refusal>>;

fn run(input: &Input) -> Outcome {
    let function = input.function;
    let mut outcome = Outcome::default();
    let Some(wave) = Wave::of(function) else { return outcome };
    let (erased, negated, jointly, ranges) = Default::default();
    let mut state = State { function, wave, erased, negated, jointly, ranges };
    for block in function.blocks() {
        let last = if block.successors().len() == 0 { end::erase } else { exec_copy::fold };
        for fold in [else_branch::fold, negation::fold, last] {
            fold(&mut state, block).into_iter().for_each(|verdict| outcome.add(verdict));
        }
    }
    let each = outcome.rewrites.iter().flat_map(|rewrite| rewrite.changes.iter().cloned());
    outcome.together = Some(each.chain(state.jointly).collect());
    outcome
}

/// The registers and opcodes of one wave size.
#[derive(Clone, Copy)]
struct Wave {
    exec: PhysReg,
    vcc: PhysReg,
    and: &'static str,
    and_not: &'static str,
    or_save_exec: &'static str,
    xor_terminator: &'static str,
}

impl Wave {
    fn of(function: &Function) -> Option<Wave> {
        let [exec, vcc, and, and_not, or_save_exec, xor_terminator] = if function.subtarget.wave_size() == 32
        {
            ["exec_lo", "vcc_lo", "S_AND_B32", "S_ANDN2_B32", "S_OR_SAVEEXEC_B32", "S_XOR_B32_term"]
        } else {
            ["exec", "vcc", "S_AND_B64", "S_ANDN2_B64", "S_OR_SAVEEXEC_B64", "S_XOR_B64_term"]
        };
        let (exec, vcc) = function.subtarget.register(exec).zip(function.subtarget.register(vcc))?;
        Some(Wave { exec, vcc, and, and_not, or_save_exec, xor_terminator })
    }

    fn is_exec(self, operand: Operand) -> bool {
        operand.physical_register() == Some(self.exec)
    }
}

struct State<'f> {
    function: &'f Function,
    wave: Wave,
    erased: FxHashSet<InstructionId>,
    /// The S_ANDs that have become S_ANDN2s.
    negated: FxHashSet<InstructionId>,
    /// What may go only once several rewrites are made.
    jointly: Vec<Change>,
    ranges: FxHashMap<Register, LiveRange<'f>>,
}

impl<'f> State<'f> {
    /// What is left of `block`, a bundle counting as one instruction.
    fn remaining(&self, block: Block<'f>) -> impl DoubleEndedIterator<Item = Instruction<'f>> {
        block.instructions().filter(|it| !it.is_inside_bundle() && !self.erased.contains(&it.id))
    }

    fn terminator(&self, block: Block<'f>, names: &[&str]) -> Option<Instruction<'f>> {
        let ending =
            self.remaining(block).rev().take_while(|it| it.is(InstrFlags::TERMINATOR) || it.is_debug());
        ending.filter(|it| names.contains(&it.name())).last()
    }

    fn remaining_uses(&self, register: VirtualId) -> impl Iterator<Item = Operand<'f>> {
        self.function.uses(register).filter(|it| !self.erased.contains(&it.instruction().id))
    }

    fn erase(&mut self, instruction: Instruction) -> Change {
        self.erased.extend(instruction.bundle().map(|member| member.id));
        Change::Erase(instruction.id)
    }

    fn range(&mut self, register: Register) -> &mut LiveRange<'f> {
        self.ranges.entry(register).or_insert_with(|| LiveRange::new(self.function, register))
    }

    fn exec_writer(&mut self, from: Instruction, to: Instruction) -> Option<Instruction<'f>> {
        self.range(Register::Physical(self.wave.exec)).writer_between(from, to)
    }

    fn exec_name(&self) -> String {
        self.function.register_name(Register::Physical(self.wave.exec))
    }
}
