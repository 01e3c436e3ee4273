//! The dominator tree, by the semi-NCA algorithm, which stays near linear on deeply nested loops.

use index_vec::{IndexVec, index_vec};

use crate::{BlockId, Cfg, Grouped, Instruction};

#[derive(Debug)]
pub struct Dominators {
    parents: IndexVec<BlockId, Option<BlockId>>,
    children: Grouped<BlockId, BlockId>,
    /// A block dominates those whose interval starts within its own. Empty if it is unreachable.
    intervals: IndexVec<BlockId, (u32, u32)>,
    reverse_postorder: Vec<BlockId>,
}

impl Dominators {
    pub(crate) fn new(cfg: &Cfg) -> Dominators {
        let search = Search::new(cfg);
        let immediate = search.immediate_dominators(cfg);
        let mut sizes = vec![1; immediate.len()];
        for number in (1..immediate.len()).rev() {
            sizes[immediate[number]] += sizes[number];
        }
        let mut parents = index_vec![None; cfg.block_count()];
        let mut intervals = index_vec![(0, 0); cfg.block_count()];
        let mut next_free = vec![0; immediate.len()];
        for (number, &block) in search.preorder.iter().enumerate() {
            let start = next_free[immediate[number]];
            next_free[immediate[number]] += sizes[number];
            next_free[number] = start + 1;
            intervals[block] = (start, start + sizes[number]);
            parents[block] = (number > 0).then(|| search.preorder[immediate[number]]);
        }
        let mut reverse_postorder = search.postorder;
        reverse_postorder.reverse();
        let pairs = reverse_postorder.iter().filter_map(|&block| Some((parents[block]?, block)));
        Dominators { children: Grouped::new(cfg.block_count(), pairs), parents, intervals, reverse_postorder }
    }

    /// Whether some path of the CFG leads to it from the entry.
    pub fn is_reachable(&self, block: BlockId) -> bool {
        self.intervals[block].1 > 0
    }

    pub fn immediate(&self, block: BlockId) -> Option<BlockId> {
        self.parents[block]
    }

    pub fn children(&self, block: BlockId) -> &[BlockId] {
        &self.children[block]
    }

    /// A block dominates itself and, as in LLVM, every unreachable block.
    pub fn dominates(&self, first: BlockId, second: BlockId) -> bool {
        let (start, end) = self.intervals[first];
        !self.is_reachable(second) || (start..end).contains(&self.intervals[second].0)
    }

    /// Whether `first` has always run by the time that `second` starts.
    pub fn precedes(&self, first: Instruction, second: Instruction) -> bool {
        let (from, to) = (first.block().id, second.block().id);
        if from == to { first.id < second.id } else { self.dominates(from, to) }
    }

    /// The reachable blocks.
    pub fn reverse_postorder(&self) -> &[BlockId] {
        &self.reverse_postorder
    }
}

/// A depth-first search from the entry. Blocks are numbered by their position in `preorder`.
struct Search {
    preorder: Vec<BlockId>,
    postorder: Vec<BlockId>,
    numbers: IndexVec<BlockId, Option<usize>>,
    parents: Vec<usize>,
}

impl Search {
    fn new(cfg: &Cfg) -> Search {
        let numbers = index_vec![None; cfg.block_count()];
        let mut search = Search { preorder: Vec::new(), postorder: Vec::new(), numbers, parents: Vec::new() };
        let mut path = Vec::new();
        let mut entering = (cfg.block_count() > 0).then_some((Cfg::ENTRY, 0));
        loop {
            if let Some((block, parent)) = entering {
                search.numbers[block] = Some(search.preorder.len());
                path.push((search.preorder.len(), cfg.successors(block).iter()));
                search.preorder.push(block);
                search.parents.push(parent);
            }
            let Some((number, successors)) = path.last_mut() else { return search };
            entering =
                successors.find(|&&block| search.numbers[block].is_none()).map(|&block| (block, *number));
            if entering.is_none() {
                search.postorder.push(search.preorder[*number]);
                path.pop();
            }
        }
    }

    fn immediate_dominators(&self, cfg: &Cfg) -> Vec<usize> {
        let count = self.preorder.len();
        let mut semi: Vec<usize> = (0..count).collect();
        // The least semidominator on the compressed path from each block up to its ancestor.
        let mut least = semi.clone();
        let mut ancestors = self.parents.clone();
        let mut path = Vec::new();
        for number in (1..count).rev() {
            for from in
                cfg.predecessors(self.preorder[number]).iter().filter_map(|&block| self.numbers[block])
            {
                let mut top = from;
                while ancestors[top] > number {
                    path.push(top);
                    top = ancestors[top];
                }
                while let Some(below) = path.pop() {
                    least[below] = least[below].min(least[top]);
                    ancestors[below] = ancestors[top];
                    top = below;
                }
                semi[number] = semi[number].min(least[from]);
            }
            least[number] = semi[number];
        }
        let mut immediate = self.parents.clone();
        for number in 1..count {
            while immediate[number] > semi[number] {
                immediate[number] = immediate[immediate[number]];
            }
        }
        immediate
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;

    fn reaches_without(cfg: &Cfg, avoided: BlockId, goal: BlockId) -> bool {
        let (mut seen, mut pending) = (vec![avoided], vec![Cfg::ENTRY]);
        while let Some(block) = pending.pop() {
            if !seen.contains(&block) {
                seen.push(block);
                pending.extend(cfg.successors(block));
            }
        }
        seen[1..].contains(&goal)
    }

    proptest! {
        #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), ..Config::default() })]

        #[test]
        fn a_dominator_lies_on_every_path(edges in prop::collection::vec((0..10usize, 0..10usize), 0..24)) {
            let edges: Vec<_> = edges.into_iter().map(|(from, to)| (from.into(), to.into())).collect();
            let cfg = Cfg::of_edges(10, &edges);
            let dominators = Dominators::new(&cfg);
            for (first, second) in (0..100usize).map(|pair| ((pair / 10).into(), (pair % 10).into())) {
                prop_assert_eq!(dominators.dominates(first, second), !reaches_without(&cfg, first, second));
            }
        }
    }
}
