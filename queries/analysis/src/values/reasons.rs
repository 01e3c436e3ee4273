//! Why a condition is decided, and where a fact comes from.

use mir_machine::{Instruction, InstructionId, Operand};
use mir_target::Standard;

use super::{Comparison, Value, Values};
use crate::graph::{Expression, Node, Op};

/// How many copies are followed back to the instruction that made a value.
const MOST_COPIES: usize = 64;

/// A condition that comes out the same whenever its instruction runs.
pub struct Decision {
    pub truth: bool,
    pub reason: Reason,
}

pub enum Reason {
    /// The two sides are one value.
    Same,
    /// The facts of the two sides settle it.
    Sides { comparison: Comparison, left: Box<Value>, right: Box<Value> },
    /// An earlier branch compared the same two values.
    Repeated,
    /// One side is made from the other, or both from a third value.
    Related,
    /// The condition is no integer comparison that can be seen from here.
    Operands,
}

impl Values {
    /// The condition of a compare, select or conditional branch, if it is always true or always false.
    pub fn decision(&self, instruction: Instruction) -> Option<Decision> {
        let (tests, graph) = (&self.lowered.tests, &self.lowered.graph);
        let (_, test) = tests[tests.binary_search_by_key(&instruction.id, |&(id, _)| id).ok()?];
        let truth = self.solution.fact::<u64>(graph, test.condition).as_constant()? == 1;
        let compared = test.compared.or(match graph[graph.plain(test.condition)] {
            Expression { op: Op::Compare(comparison), operands: [a, b, _], .. } => Some((comparison, a, b)),
            _ => None,
        });
        let reason = match compared {
            None => Reason::Operands,
            Some((_, a, b)) if graph.same(a, b) && graph.as_constant(a).is_none() => Reason::Same,
            Some((comparison, a, b)) if self.facts_decide(comparison, a, b) => {
                let [left, right] =
                    [a, b].map(|side| Box::new(self.value(side, [0].into_iter(), graph.width(side))));
                Reason::Sides { comparison, left, right }
            }
            Some((_, a, b)) if self.were_compared(a, b) => Reason::Repeated,
            Some(_) => Reason::Related,
        };
        self.may_run(instruction.syntax().block).then_some(Decision { truth, reason })
    }

    /// The condition of its opcode that an instruction never meets, so that a result or an element is poison.
    pub fn broken_condition(&self, instruction: Instruction) -> Option<&'static str> {
        self.lowered.poisons.get(&instruction.id).copied()
    }

    /// The definition that made the value which an operand holds, behind any copies.
    pub fn origin<'f>(&self, operand: Operand<'f>) -> Option<Operand<'f>> {
        let first = if operand.is_def() { Some(operand) } else { operand.reaching_definition() };
        let copies = std::iter::successors(first, |def| {
            let copy = def.instruction();
            copy.operand(1).filter(|_| copy.standard() == Some(Standard::COPY))?.reaching_definition()
        });
        copies.take(MOST_COPIES).last()
    }

    /// The branches whose conditions say more of a value here than is known where it is defined.
    pub fn narrowing_branches(&self, operand: Operand) -> Vec<InstructionId> {
        let graph = &self.lowered.graph;
        let fact = |node: Node| self.value(node, [0].into_iter(), graph.width(node));
        let steps = std::iter::successors(self.node(operand), |&node| Some(graph[node].operands[0]));
        let narrowing = steps
            .take_while(|&node| graph[node].op == Op::Assume)
            .filter(|&node| fact(node) != fact(graph[node].operands[0]));
        let conditions: Vec<_> = narrowing.map(|node| graph[node].operands[1]).collect();
        let (dominators, here) = (operand.function.dominators(), operand.instruction().syntax().block);
        let edges = self.lowered.edges.iter().filter(|(_, edge)| conditions.contains(&edge.condition));
        let leading = edges.filter(|&(&(_, to), _)| dominators.dominates(to, here));
        let mut branches: Vec<_> = leading.filter_map(|(_, edge)| edge.branch).collect();
        branches.sort_unstable();
        branches.dedup();
        branches
    }

    fn were_compared(&self, a: Node, b: Node) -> bool {
        let graph = &self.lowered.graph;
        graph.assumptions(a).chain(graph.assumptions(b)).any(|condition| {
            let sides = graph[graph.plain(condition)].operands;
            [a, b].iter().all(|&own| sides.iter().any(|&side| graph.same(side, own)))
        })
    }

    fn facts_decide(&self, comparison: Comparison, a: Node, b: Node) -> bool {
        let graph = &self.lowered.graph;
        let fact = |node| self.solution.fact::<u128>(graph, node);
        graph.width(a) > 128
            || comparison.outcomes.decide(fact(a).outcomes(comparison.signed, &fact(b))).is_some()
    }
}
