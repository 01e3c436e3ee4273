//! Places a merge on the iterated dominance frontier of each part's writes.

use index_vec::{IndexVec, index_vec};

use super::parts::Parts;
use super::{MergeId, PartId};
use crate::{BlockId, Function, Grouped};

pub(super) fn place(function: &Function, parts: &Parts) -> IndexVec<MergeId, (BlockId, PartId)> {
    let mut merges = IndexVec::new();
    let writes = writes_seen_elsewhere(function, parts);
    if writes.is_empty() {
        return merges;
    }
    let writes = Grouped::new(parts.parts.len(), writes.iter().copied());
    let frontiers = dominance_frontiers(function);
    let is_reachable = |block: &BlockId| function.dominators().is_reachable(*block);
    let pads: Vec<_> = function
        .blocks()
        .filter(|block| block.is_entered_abnormally())
        .map(|block| block.id)
        .filter(is_reachable)
        .collect();
    let mut last_merged = index_vec![None; function.body.blocks.len()];
    let mut pending: Vec<BlockId> = Vec::new();
    for part in parts.parts.indices().filter(|&part| !writes[part].is_empty()) {
        pending.extend(&pads);
        pending.extend(writes[part].iter().flat_map(|&block| &frontiers[block]));
        while let Some(block) = pending.pop() {
            if last_merged[block].replace(part) != Some(part) {
                merges.push((block, part));
                pending.extend(&frontiers[block]);
            }
        }
    }
    merges
}

/// The blocks that write each part, leaving out the parts that no block looks at before writing them.
fn writes_seen_elsewhere(function: &Function, parts: &Parts) -> Vec<(PartId, BlockId)> {
    let mut writes = Vec::new();
    let mut last_writer = index_vec![None; parts.parts.len()];
    let mut crosses_blocks: IndexVec<PartId, bool> = index_vec![false; parts.parts.len()];
    for instruction in function.instructions() {
        let block = instruction.syntax().block;
        for slot in instruction.operands().flat_map(|operand| parts.open_slots(operand.id)) {
            let part = parts.slots[slot].0;
            crosses_blocks[part] |= last_writer[part] != Some(block) || instruction.is_phi();
        }
        parts.each_write(instruction, |part, _| {
            if last_writer[part].replace(block) != Some(block) {
                writes.push((part, block));
            }
        });
    }
    writes.retain(|&(part, _)| crosses_blocks[part]);
    writes
}

fn dominance_frontiers(function: &Function) -> Grouped<BlockId, BlockId> {
    let (cfg, dominators) = (&function.cfg, function.dominators());
    let mut pairs = Vec::new();
    let mut last_added = index_vec![None; cfg.block_count()];
    for &join in dominators.reverse_postorder() {
        for &from in cfg.predecessors(join).iter().filter(|&&from| dominators.is_reachable(from)) {
            let ancestors = std::iter::successors(Some(from), |&block| dominators.immediate(block));
            let on_frontier = ancestors.take_while(|&block| {
                Some(block) != dominators.immediate(join) && last_added[block].replace(join) != Some(join)
            });
            pairs.extend(on_frontier.map(|block| (block, join)));
        }
    }
    Grouped::new(cfg.block_count(), pairs.iter().copied())
}
