//! Walks the dominator tree with the current source of each part, and links operands and merges to it.

use index_vec::{IndexVec, index_vec};
use mir_syntax::body::RegisterFlags;

use super::parts::{Parts, is_bundle_header};
use super::{MergeId, PartId, Source};
use crate::{Block, BlockId, Cfg, Function, Grouped, Instruction, InstructionId, OperandId};

type Input = (MergeId, (Option<BlockId>, Source));

/// Fills in the sources of `parts.slots` and returns the inputs of the merges.
pub(super) fn link(
    function: &Function,
    parts: &mut Parts,
    merges: &IndexVec<MergeId, (BlockId, PartId)>,
    merges_by_block: &Grouped<BlockId, MergeId>,
) -> Vec<Input> {
    let phis = function.instructions().filter(|instruction| instruction.is_phi());
    let phi_reads = phis.flat_map(Instruction::phi_inputs).map(|(value, from)| (from, value.id));
    let mut walk = Walk {
        current: index_vec![Source::Entry; parts.parts.len()],
        undo: Vec::new(),
        phi_reads: Grouped::new(function.body.blocks.len(), phi_reads),
        inputs: Vec::new(),
        parts,
        merges,
        merges_by_block,
    };
    let dominators = function.dominators();
    let mut pending: Vec<_> = function.blocks().take(1).map(|entry| (entry.id, 0)).collect();
    while let Some((block, writes_above)) = pending.pop() {
        walk.undo_to(writes_above);
        walk.block(function.block(block));
        walk.feed_successors(function.block(block));
        pending.extend(dominators.children(block).iter().map(|&child| (child, walk.undo.len())));
    }
    walk.undo.clear();
    walk.current.raw.fill(Source::Unknown);
    for block in function.blocks().filter(|block| !dominators.is_reachable(block.id)) {
        walk.block(block);
        walk.undo_to(0);
    }
    walk.inputs
}

struct Walk<'a> {
    parts: &'a mut Parts,
    merges: &'a IndexVec<MergeId, (BlockId, PartId)>,
    merges_by_block: &'a Grouped<BlockId, MergeId>,
    /// The inputs of PHIs, by the block at whose end they are read.
    phi_reads: Grouped<BlockId, OperandId>,
    current: IndexVec<PartId, Source>,
    undo: Vec<(PartId, Source)>,
    inputs: Vec<Input>,
}

impl Walk<'_> {
    fn block(&mut self, block: Block) {
        for &merge in &self.merges_by_block[block.id] {
            let part = self.merges[merge].1;
            self.undo.push((part, std::mem::replace(&mut self.current[part], Source::Merge(merge))));
            if block.is_entered_abnormally() {
                self.inputs.push((merge, (None, Source::Unknown)));
            } else if block.id == Cfg::ENTRY {
                self.inputs.push((merge, (None, Source::Entry)));
            }
        }
        for head in block.instructions().filter(|instruction| !instruction.is_inside_bundle()) {
            let mut last = head.id;
            for member in head.bundle() {
                last = member.id;
                self.read(member, head);
                if !is_bundle_header(member) {
                    self.write(member, |_| true);
                }
            }
            if is_bundle_header(head) {
                self.write(head, |old| !is_written_between(head, old, last));
            }
        }
        for &operand in &self.phi_reads[block.id] {
            for slot in self.parts.open_slots(operand) {
                self.parts.slots[slot].1 = self.current[self.parts.slots[slot].0];
            }
        }
    }

    fn read(&mut self, instruction: Instruction, head: Instruction) {
        for operand in instruction.operands().filter(|operand| operand.is_def() || !instruction.is_phi()) {
            // Whether such a read sees the old value or the new one depends on the processor.
            let may_race = instruction != head && !operand.flags().contains(RegisterFlags::INTERNAL);
            for slot in self.parts.open_slots(operand.id) {
                let source = self.current[self.parts.slots[slot].0];
                let races = may_race && is_written_between(head, source, instruction.id);
                self.parts.slots[slot].1 = if races { Source::Unknown } else { source };
            }
        }
    }

    fn write(&mut self, instruction: Instruction, replaces: impl Fn(Source) -> bool) {
        self.parts.each_write(instruction, |part, source| {
            if replaces(self.current[part]) {
                self.undo.push((part, std::mem::replace(&mut self.current[part], source)));
            }
        });
    }

    fn feed_successors(&mut self, block: Block) {
        for &merge in block.successors().flat_map(|successor| &self.merges_by_block[successor.id]) {
            self.inputs.push((merge, (Some(block.id), self.current[self.merges[merge].1])));
        }
    }

    fn undo_to(&mut self, length: usize) {
        for (part, source) in self.undo.drain(length..).rev() {
            self.current[part] = source;
        }
    }
}

fn is_written_between(first: Instruction, source: Source, last: InstructionId) -> bool {
    let writer = match source {
        Source::Definition(operand) => first.function.operand(operand).instruction().id,
        Source::Clobber(instruction) => instruction,
        _ => return false,
    };
    (first.id..=last).contains(&writer)
}
