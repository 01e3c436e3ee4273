//! Where threads become active. A write of a per-thread register leaves the inactive threads as they were, so out
//! of SSA form it says nothing to a reader that more threads run.

use index_vec::{IndexVec, index_vec};
use mir_machine::{BlockId, Function, InstructionId, Register, Source};

use crate::semantics::{Backend, is_per_thread};

/// A stretch of code in which no thread becomes active.
type Stretch = u32;

pub struct Stretches {
    /// The one in which each instruction reads and writes.
    instructions: IndexVec<InstructionId, Stretch>,
    /// The first and the last of each block.
    blocks: IndexVec<BlockId, Option<(Stretch, Stretch)>>,
}

#[derive(Clone, Copy)]
pub enum Reader {
    Instruction(InstructionId),
    EndOf(BlockId),
}

impl Stretches {
    /// `None` if the whole function is one.
    pub fn new(function: &Function, backend: &Backend) -> Option<Stretches> {
        if backend.thread_registers.is_empty() || !function.instructions().any(backend.wakes_threads) {
            return None;
        }
        let mut instructions = index_vec![0; function.body.instructions.len()];
        let mut blocks: IndexVec<BlockId, Option<(_, _)>> = index_vec![None; function.body.blocks.len()];
        let mut count = 0;
        let mut fresh = || {
            count += 1;
            count
        };
        for &block in function.dominators().reverse_postorder() {
            let mut before = function.cfg.predecessors(block).iter().map(|&from| Some(blocks[from]?.1));
            let shared = before.next().flatten().filter(|&first| before.all(|other| other == Some(first)));
            let first = shared.unwrap_or_else(&mut fresh);
            let mut current = first;
            for instruction in function.block(block).instructions() {
                instructions[instruction.id] = current;
                if (backend.wakes_threads)(instruction) {
                    current = fresh();
                }
            }
            blocks[block] = Some((first, current));
        }
        Some(Stretches { instructions, blocks })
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
