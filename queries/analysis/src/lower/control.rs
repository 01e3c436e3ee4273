//! Gates for blocks and edges, and the conditions that branches make true behind them.

use mir_machine::{Block, BlockId, Cfg, InstructionId};
use smallvec::SmallVec;

use super::{Edge, Lowering};
use crate::domain::Binary;
use crate::graph::{NONE, Nearby, Node};

/// How many of the enclosing conditions a read is checked against, and how many it may be seen under.
const GUARDS_SEARCHED: usize = 12;
const GUARDS_APPLIED: usize = 4;

mir_syntax::index_type!(pub GuardId);

/// A condition that is true in every block that some edge dominates.
pub struct Guard {
    condition: Node,
    subjects: Nearby,
    /// The first node that was made under it. Later ones are made from values that were read under it.
    start: Node,
    outer: Option<GuardId>,
    block: BlockId,
}

/// How a block ends.
#[derive(Default)]
pub struct Flow {
    pub jumps: SmallVec<(BlockId, Node, InstructionId), 2>,
    /// Whether it has a branch that is not understood.
    pub is_opaque: bool,
}

impl Lowering<'_> {
    pub(super) fn enter(&mut self, block: Block) {
        let dominators = self.function.dominators();
        // An edge back from a block that this one dominates cannot be the first to come here.
        let mut sources: SmallVec<_, 4> = block
            .predecessors()
            .map(|from| from.id)
            .filter(|&from| !dominators.dominates(block.id, from))
            .collect();
        sources.dedup();
        self.innermost[block.id] = dominators.immediate(block.id).and_then(|parent| self.innermost[parent]);
        let open = self.out.graph.truth(true);
        self.out.gates[block.id] = match sources[..] {
            _ if block.id == Cfg::ENTRY || self.is_wild => open,
            _ if !dominators.is_reachable(block.id) => {
                let never = self.out.graph.truth(false);
                self.out.graph.gate(open, never)
            }
            [only] if let Some(&edge) = self.out.edges.get(&(only, block.id)) => {
                self.guard(block.id, edge.condition);
                edge.gate
            }
            _ if sources.iter().all(|&from| self.is_forward(from, block.id)) => {
                let gates = sources.iter().map(|&from| (self.edge(from, block.id).gate, open));
                let gates: SmallVec<_, 4> = gates.collect();
                self.out.graph.choice(&gates)
            }
            // The head of an irreducible loop can be reached only through its dominator.
            _ => dominators.immediate(block.id).map_or(open, |parent| self.out.gates[parent]),
        };
    }

    pub(super) fn leave(&mut self, block: Block, flow: Flow) {
        let (graph, gate) = (&mut self.out.graph, self.out.gates[block.id]);
        let always = graph.truth(true);
        let mut ways: SmallVec<_, 3> = SmallVec::new();
        if !flow.is_opaque && !self.is_wild {
            let (mut goes_on, mut decider) = (always, None);
            for &(to, condition, branch) in &flow.jumps {
                decider = if condition == always { decider } else { Some(branch) };
                ways.push((to, graph.binary(Binary::And, goes_on, condition), decider));
                let stays = graph.not(condition);
                goes_on = graph.binary(Binary::And, goes_on, stays);
            }
            ways.extend(block.next().map(|next| (next.id, goes_on, decider)));
        }
        for successor in block.successors() {
            let leading =
                ways.iter().filter(|(to, ..)| *to == successor.id && !successor.is_entered_abnormally());
            let (condition, branch) = (leading.map(|&(_, condition, branch)| (condition, branch)))
                .reduce(|(first, branch), (second, _)| (graph.binary(Binary::Or, first, second), branch))
                .unwrap_or((always, None));
            self.out.edges.insert(
                (block.id, successor.id),
                Edge { gate: graph.gate(gate, condition), condition, branch },
            );
        }
    }

    pub(super) fn is_forward(&self, from: BlockId, to: BlockId) -> bool {
        self.order[from] < self.order[to]
    }

    /// An edge that the CFG lacks is taken whenever its source runs.
    pub(super) fn edge(&self, from: BlockId, to: BlockId) -> Edge {
        let always = Edge { gate: self.out.gates[from], condition: NONE, branch: None };
        self.out.edges.get(&(from, to)).copied().unwrap_or(always)
    }

    /// A value as it is seen in a block.
    #[inline]
    pub(super) fn under_guards(&mut self, mut node: Node, block: BlockId) -> Node {
        let graph = &mut self.out.graph;
        let guards = std::iter::successors(self.innermost[block], |&guard| self.guards[guard].outer);
        let mut guards =
            guards.map(|guard| &self.guards[guard]).take_while(|guard| node < guard.start).peekable();
        if guards.peek().is_none() || graph.as_constant(node).is_some() {
            return node;
        }
        let ancestors = graph.sources(node);
        let related = guards
            .by_ref()
            .take(GUARDS_SEARCHED)
            .filter(|guard| ancestors.iter().any(|it| guard.subjects.contains(it)));
        let mut conditions: SmallVec<_, GUARDS_APPLIED> =
            related.map(|guard| guard.condition).take(GUARDS_APPLIED).collect();
        if conditions.is_empty() && guards.next().is_some() {
            let direct = self.comparing.get(&graph.plain(node)).into_iter().flatten().rev();
            let enclosing = (direct.take(GUARDS_SEARCHED).map(|&guard| &self.guards[guard]))
                .filter(|guard| self.function.dominators().dominates(guard.block, block));
            conditions.extend(enclosing.map(|guard| guard.condition).take(GUARDS_APPLIED));
        }
        for &condition in conditions.iter().rev() {
            node = graph.assume(node, condition);
        }
        node
    }

    /// The gate of an edge, and a value as it is seen there.
    pub(super) fn along(&mut self, node: Node, from: BlockId, to: BlockId) -> (Node, Node) {
        let (node, Edge { gate, condition, .. }) = (self.under_guards(node, from), self.edge(from, to));
        let graph = &mut self.out.graph;
        let is_related = condition != NONE && graph.depends_on(node, &graph.subjects(condition));
        (gate, if is_related { graph.assume(node, condition) } else { node })
    }

    fn guard(&mut self, block: BlockId, condition: Node) {
        let subjects = self.out.graph.subjects(condition);
        if !subjects.is_empty() {
            for &compared in subjects.iter().skip(1).take(2) {
                self.comparing.entry(compared).or_default().push(self.guards.next_idx());
            }
            let (start, outer) = (self.out.graph.next(), self.innermost[block]);
            let guard = Guard { condition, subjects, start, outer, block };
            self.innermost[block] = Some(self.guards.push(guard));
        }
    }
}
