//! The control-flow graph.

use index_vec::index_vec;
use mir_target::InstrFlags;

use crate::{Block, BlockId, Function, Grouped, Referent};

/// The edges as llc has them: a successor that is listed twice is there twice.
#[derive(Debug, Default)]
pub struct Cfg {
    block_count: usize,
    successors: Grouped<BlockId, BlockId>,
    predecessors: Grouped<BlockId, BlockId>,
    /// Whether an error may hide an edge.
    pub incomplete: bool,
}

impl Cfg {
    pub const ENTRY: BlockId = BlockId::from_raw_unchecked(0);

    pub(crate) fn new(function: &Function) -> Cfg {
        let mut edges = Vec::new();
        let mut incomplete = false;
        let mut last_source = index_vec![None; function.body.blocks.len()];
        for block in function.blocks() {
            let syntax = block.syntax();
            if syntax.successor_list.is_some() || !syntax.successors.is_empty() {
                incomplete |= syntax.broken;
                for successor in &syntax.successors {
                    match function.referents[successor.block] {
                        Referent::Block(target) => edges.push((block.id, target)),
                        _ => incomplete = true,
                    }
                }
            } else {
                incomplete |= block.has_errors();
                let is_new = |&target: &BlockId| last_source[target].replace(block.id) != Some(block.id);
                edges.extend(guessed_successors(block).filter(is_new).map(|target| (block.id, target)));
            }
        }
        Cfg { incomplete, ..Cfg::of_edges(function.body.blocks.len(), &edges) }
    }

    pub(crate) fn of_edges(block_count: usize, edges: &[(BlockId, BlockId)]) -> Cfg {
        Cfg {
            block_count,
            successors: Grouped::new(block_count, edges.iter().copied()),
            predecessors: Grouped::new(block_count, edges.iter().map(|&(from, to)| (to, from))),
            incomplete: false,
        }
    }

    pub fn block_count(&self) -> usize {
        self.block_count
    }

    pub fn successors(&self, block: BlockId) -> &[BlockId] {
        &self.successors[block]
    }

    /// In layout order.
    pub fn predecessors(&self, block: BlockId) -> &[BlockId] {
        &self.predecessors[block]
    }

    pub fn has_edge(&self, from: BlockId, to: BlockId) -> bool {
        self.predecessors(to).binary_search(&from).is_ok()
    }
}

/// Without a `successors:` line: the blocks that it names, and the next one unless it ends in a barrier.
fn guessed_successors(block: Block<'_>) -> impl Iterator<Item = BlockId> {
    let heads = block.instructions().filter(|instruction| !instruction.is_inside_bundle());
    let last = heads.clone().rfind(|instruction| !instruction.is_debug());
    let ends = last.is_some_and(|last| last.bundle().any(|member| member.is(InstrFlags::BARRIER)));
    let branches = heads.filter(|head| !head.is_phi() && !head.syntax().references.is_empty());
    let named = branches.flat_map(|branch| branch.operands()).filter_map(|operand| operand.block());
    named.chain(block.next().filter(|_| !ends).map(|next| next.id))
}
