//! Tells without a walk over the blocks that no read can follow a kill.

use mir_machine::{BlockId, Function, Instruction, Operand};

use super::phi_source;

/// Positions are in reverse postorder, in which only the edges of loops lead back.
pub(super) struct Order {
    /// By block; none if it is unreachable.
    positions: Vec<Option<usize>>,
    /// By position: the last one up to it that an edge from it or from a later one leads back to.
    headers: Vec<Option<usize>>,
}

impl Order {
    pub fn new(function: &Function) -> Order {
        let blocks = function.dominators().reverse_postorder();
        let mut positions = vec![None; function.body.blocks.len()];
        for (position, block) in blocks.iter().enumerate() {
            positions[block.index()] = Some(position);
        }
        let mut open = Vec::new();
        let headers = blocks.iter().enumerate().map(|(position, &block)| {
            let sources = function.cfg.predecessors(block).iter().filter_map(|from| positions[from.index()]);
            open.extend(sources.max().map(|latch| (position, latch)));
            while open.pop_if(|&mut (_, latch)| latch < position).is_some() {}
            open.last().map(|&(header, _)| header)
        });
        Order { headers: headers.collect(), positions }
    }

    /// Whether each path from `kill` to one of `reads` passes `writer`, which precedes them all. `kill` is the last
    /// of them in the layout.
    pub fn is_last<'f>(
        &self,
        kill: Operand,
        mut reads: impl Iterator<Item = Operand<'f>>,
        writer: Instruction,
    ) -> bool {
        let position = |block: BlockId| self.positions[block.index()];
        let Some(end) = position(kill.instruction().block().id) else { return false };
        self.headers[end] <= position(writer.block().id)
            && reads.all(|read| match phi_source(read) {
                Some(from) => position(from).is_some_and(|from| from < end) && read != kill,
                None => position(read.instruction().block().id).is_some_and(|block| block <= end),
            })
    }
}
