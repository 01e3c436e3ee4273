//! Lowers a function to a graph: a node for each register operand, and a gate for each block and edge.

mod control;
mod reads;
mod threads;

use std::cell::OnceCell;

use index_vec::{IndexVec, index_vec};
use mir_machine::{Block, BlockId, Function, Instruction, InstructionId, Operand, OperandId};
use mir_target::InstrFlags;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use self::control::{Flow, Guard, GuardId};
use self::reads::{Deferred, Place, Sources};
use self::threads::Stretches;
use crate::graph::{Graph, NONE, Node};
use crate::semantics::{Conventions, Semantics, Test};

const INSTRUCTIONS_BETWEEN_POLLS: usize = 2048;
/// A vector of more elements than this is long. Each element takes nodes, so long ones share an allowance.
const SHORT_VECTOR: u32 = 16;
const ALLOWANCE: usize = 1 << 18;
const ALLOWANCE_FOR_EACH_INSTRUCTION: usize = 8;

pub struct Lowered {
    pub graph: Graph,
    /// What each register operand reads or writes; `NONE` if its width is not known.
    pub nodes: IndexVec<OperandId, Node>,
    /// The gate of each block.
    pub gates: IndexVec<BlockId, Node>,
    pub edges: FxHashMap<(BlockId, BlockId), Edge>,
    pub tests: Vec<(InstructionId, Test)>,
    /// The instructions that always give poison, each with the condition that it breaks.
    pub poisons: FxHashMap<InstructionId, &'static str>,
}

#[derive(Clone, Copy)]
pub struct Edge {
    pub gate: Node,
    /// What is true when it is taken.
    pub condition: Node,
    /// The branch that decides it.
    pub branch: Option<InstructionId>,
}

struct Lowering<'f> {
    function: &'f Function,
    semantics: Semantics<'f>,
    out: Lowered,
    /// Whether control may go where the CFG does not say.
    is_wild: bool,
    /// When each block is lowered.
    order: IndexVec<BlockId, u32>,
    guards: IndexVec<GuardId, Guard>,
    /// The latest condition that is true in all of each block.
    innermost: IndexVec<BlockId, Option<GuardId>>,
    /// The guards that compare a value itself, which are found however far out they are.
    comparing: FxHashMap<Node, SmallVec<GuardId, 2>>,
    /// The values of merges, and of registers on entry, after calls and after divergent loops.
    shared: FxHashMap<(Place, Sources), Node>,
    deferred: Vec<Deferred>,
    /// How many more elements of long vectors may be followed. After that they are unknown.
    allowance: usize,
    has_long_vectors: bool,
    stretches: Option<Stretches>,
    /// Each distinct register mask.
    masks: OnceCell<Vec<Operand<'f>>>,
}

pub fn lower(function: &Function, poll: &dyn Fn()) -> Lowered {
    let (blocks, dominators) = (function.body.blocks.len(), function.dominators());
    let unreached = || function.blocks().filter(|block| !dominators.is_reachable(block.id));
    let mut lowering = Lowering {
        function,
        semantics: Semantics::new(function),
        out: Lowered {
            graph: Graph::with_capacity(function.body.instructions.len() * 3 / 2),
            nodes: index_vec![NONE; function.body.operands.len()],
            gates: index_vec![NONE; blocks],
            edges: FxHashMap::with_capacity_and_hasher(blocks * 3 / 2, Default::default()),
            tests: Vec::new(),
            poisons: FxHashMap::default(),
        },
        is_wild: function.cfg.incomplete || unreached().any(|block| !block.syntax().flags.is_empty()),
        order: index_vec![u32::MAX; blocks],
        guards: IndexVec::new(),
        innermost: index_vec![None; blocks],
        comparing: FxHashMap::default(),
        shared: FxHashMap::default(),
        deferred: Vec::new(),
        has_long_vectors: function
            .virtuals
            .iter()
            .any(|it| it.ty.is_some_and(|ty| ty.element_count() > SHORT_VECTOR)),
        allowance: ALLOWANCE + ALLOWANCE_FOR_EACH_INSTRUCTION * function.body.instructions.len(),
        stretches: Stretches::new(function, Conventions::of(function.subtarget)),
        masks: OnceCell::new(),
    };
    for (turn, block) in
        (0..).zip(dominators.reverse_postorder().iter().map(|&id| function.block(id)).chain(unreached()))
    {
        lowering.order[block.id] = turn;
        lowering.block(block, poll);
    }
    while let Some(deferred) = lowering.deferred.pop() {
        lowering.close(deferred);
    }
    lowering.out.graph.finish();
    lowering.out
}

impl<'f> Lowering<'f> {
    fn block(&mut self, block: Block<'f>, poll: &dyn Fn()) {
        self.enter(block);
        let mut flow = Flow::default();
        for instruction in block.instructions() {
            if instruction.id.index().is_multiple_of(INSTRUCTIONS_BETWEEN_POLLS) {
                poll();
            }
            if self.has_long_vectors && !self.can_afford(instruction) {
                for operand in instruction.operands() {
                    self.out.nodes[operand.id] = self.out.graph.unknown(self.semantics.width(operand));
                }
                flow.is_opaque |= may_jump(instruction);
            } else if instruction.is_phi() {
                self.phi(instruction)
            } else {
                self.instruction(instruction, &mut flow)
            }
        }
        self.leave(block, flow);
    }

    /// Takes one for each element of the instruction's long vectors from the allowance, if it has that many.
    fn can_afford(&mut self, instruction: Instruction) -> bool {
        let lengths = instruction.operands().filter_map(|operand| Some(operand.ty()?.element_count()));
        let cost: usize = lengths.filter(|&length| length > SHORT_VECTOR).map(|length| length as usize).sum();
        self.allowance.checked_sub(cost).map(|left| self.allowance = left).is_some()
    }

    fn instruction(&mut self, instruction: Instruction<'f>, flow: &mut Flow) {
        let (block, reads_old) = (instruction.syntax().block, self.semantics.reads_old(instruction));
        for operand in
            instruction.operands().filter(|it| it.register().is_some() && (reads_old || !it.is_def()))
        {
            let node = self.read_again(operand).unwrap_or_else(|| self.read(operand));
            self.out.nodes[operand.id] = self.under_guards(node, block);
        }
        let nodes = &mut self.out.nodes[instruction.syntax().operands.range()].raw;
        let mut results: SmallVec<Node, 8> = nodes.as_ref().into();
        let effects = self.semantics.lower(&mut self.out.graph, instruction, &mut results);
        for (position, def) in instruction.operands().enumerate().filter(|(_, operand)| operand.is_def()) {
            // An old value that is still in its place may have been left there by an entry that says nothing of it.
            let is_given =
                results[position] != NONE && (position == 0 || results[position] != nodes[position]);
            nodes[position] = match effects {
                Ok(_) if is_given => results[position],
                Ok(_) if let Some(node) = self.semantics.alias(&mut self.out.graph, def, nodes) => node,
                _ => self.out.graph.unknown(self.semantics.width(def)),
            };
            nodes[position] = self.semantics.as_flagged(&mut self.out.graph, def, nodes[position]);
        }
        match effects {
            Ok(effects) => {
                self.out.tests.extend(effects.test.map(|test| (instruction.id, test)));
                self.out.poisons.extend(effects.broken.map(|condition| (instruction.id, condition)));
                flow.is_opaque |= effects.jumps.is_empty() && may_jump(instruction);
                flow.jumps
                    .extend(effects.jumps.into_iter().map(|(to, condition)| (to, condition, instruction.id)));
            }
            Err(_) => flow.is_opaque |= may_jump(instruction),
        }
    }
}

fn may_jump(instruction: Instruction) -> bool {
    instruction.is_broken()
        || instruction.is(InstrFlags::BRANCH | InstrFlags::INDIRECT_BRANCH)
        || instruction.target().is_some()
}
