//! Where threads become active. A write of a per-thread register leaves the inactive threads as they were, so out
//! of SSA form it says nothing to a reader that more threads run.

use index_vec::{IndexVec, index_vec};
use mir_machine::{BlockId, Function, InstructionId, Operand, Register, Source};

use crate::semantics::{Conventions, is_per_thread};

/// A stretch of code in which no thread becomes active.
type Stretch = u32;

pub struct Stretches {
    /// The one in which each instruction reads and writes.
    instructions: IndexVec<InstructionId, Stretch>,
    /// The first and the last of each block.
    blocks: IndexVec<BlockId, Option<(Stretch, Stretch)>>,
    /// No loop leads to the ones before this.
    first_in_a_loop: Stretch,
}

#[derive(Clone, Copy)]
pub enum Reader {
    Instruction(InstructionId),
    EndOf(BlockId),
}

impl Stretches {
    /// `None` if the whole function is one.
    pub fn new(function: &Function, conventions: &Conventions) -> Option<Stretches> {
        if conventions.thread_registers.is_empty() || !function.instructions().any(conventions.wakes_threads)
        {
            return None;
        }
        let mut instructions = index_vec![0; function.body.instructions.len()];
        let mut blocks: IndexVec<BlockId, Option<(_, _)>> = index_vec![None; function.body.blocks.len()];
        let (mut count, mut first_in_a_loop) = (0, Stretch::MAX);
        let mut fresh = || {
            count += 1;
            count
        };
        for &block in function.dominators().reverse_postorder() {
            let mut before = function.cfg.predecessors(block).iter().map(|&from| Some(blocks[from]?.1));
            let is_header = before.clone().any(|last| last.is_none());
            let shared = before.next().flatten().filter(|&first| before.all(|other| other == Some(first)));
            let first = shared.unwrap_or_else(&mut fresh);
            if is_header {
                first_in_a_loop = first_in_a_loop.min(first);
            }
            let mut current = first;
            for instruction in function.block(block).instructions() {
                instructions[instruction.id] = current;
                if (conventions.wakes_threads)(instruction) {
                    current = fresh();
                }
            }
            blocks[block] = Some((first, current));
        }
        Some(Stretches { instructions, blocks, first_in_a_loop })
    }

    /// Whether the threads of a reader may have run this definition in different rounds of a loop. What holds of
    /// its value then still holds, but not how that relates to a register that the threads share.
    pub fn mixes_rounds(&self, def: Operand, reader: InstructionId) -> bool {
        let written = self.instructions[def.instruction().id];
        written >= self.first_in_a_loop
            && written != self.instructions[reader]
            && def.register().is_some_and(|register| is_per_thread(def.function, register))
    }

    /// What is left of a source for a reader. The only definition of a virtual register always holds, since the
    /// threads that skipped it have no value to lose.
    pub fn seen(&self, function: &Function, register: Register, source: Source, reader: Reader) -> Source {
        let written = match source {
            Source::Definition(def) => Some(self.instructions[function.operand(def).instruction().id]),
            Source::Merge(merge) => {
                self.blocks[function.reaching().merge(merge).block].map(|(first, _)| first)
            }
            _ => return source,
        };
        let read = match reader {
            Reader::Instruction(instruction) => Some(self.instructions[instruction]),
            Reader::EndOf(block) => self.blocks[block].map(|(_, last)| last),
        };
        let holds = written == read
            || !is_per_thread(function, register)
            || register.as_virtual().is_some_and(|id| function.only_definition(id).is_some());
        if holds { source } else { Source::Unknown }
    }
}
