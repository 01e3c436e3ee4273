//! What is known of each value of a function, at any stage from the IR translator to the last pass.
//!
//! A fact holds on every execution in which the value is not poison.

mod demand;
mod isolated;
mod reasons;
#[cfg(test)]
pub(crate) mod tests;
mod value;

use mir_machine::{BlockId, Function, Operand};
use mir_target::{BitRange, Standard};
pub use num_bigint::{BigInt, BigUint};

pub use self::isolated::{Shape, Term, decode, evaluate, literal, shape};
pub use self::reasons::{Decision, Reason};
pub use self::value::{Cell, Properties, Value};
pub use crate::domain::{Binary, Comparison, Format, FpClasses, Outcomes};
use crate::domain::{Fact, FloatOp, Huge, Word};
use crate::graph::{Expression, NARROW, NONE, Node, Op};
use crate::lower::{Lowered, lower};
pub use crate::semantics::{Description, condition_flags, describe, is_per_thread, operand_name};
use crate::solver::{Solution, solve};

/// How many selects and merges are looked through for an operation on floats.
const FLOAT_SEARCH: usize = 8;

pub struct Values {
    lowered: Lowered,
    solution: Solution,
}

impl Values {
    /// Solves the function. `poll` is called every millisecond or so, and may unwind to cancel the work.
    pub fn new(function: &Function, poll: &dyn Fn()) -> Values {
        let mut lowered = lower(function, poll);
        lowered.tests.sort_unstable_by_key(|&(instruction, _)| instruction);
        Values { solution: solve(&lowered.graph, poll), lowered }
    }

    /// What a register operand writes, or reads where it stands. For a vector, what holds of every element.
    /// `None` if it is no register or its width is not known.
    pub fn of(&self, operand: Operand) -> Option<Value> {
        let (node, count) = (self.node(operand)?, element_count(operand));
        let size = self.lowered.graph.width(node) / count;
        Some(self.join(operand, node, (0..count).map(|index| index * size), size))
    }

    /// Each element of a vector of fixed length; none for any other operand.
    pub fn elements(&self, operand: Operand) -> Vec<Value> {
        let is_fixed = operand.ty().is_some_and(|ty| ty.is_vector() && !ty.is_scalable());
        let Some(node) = self.node(operand).filter(|_| is_fixed) else { return Vec::new() };
        let count = element_count(operand);
        let size = self.lowered.graph.width(node) / count;
        (0..count).map(|index| self.join(operand, node, [index * size].into_iter(), size)).collect()
    }

    /// Some bits of an operand, such as those of a subregister.
    pub fn part(&self, operand: Operand, BitRange { offset, size }: BitRange) -> Option<Value> {
        let node = self.node(operand)?;
        (size > 0 && offset + size <= self.lowered.graph.width(node))
            .then(|| self.join(operand, node, [offset].into_iter(), size))
    }

    /// Whether the value is made as a float, and so is best shown as one.
    pub fn is_float(&self, operand: Operand) -> bool {
        let graph = &self.lowered.graph;
        let carried = |node: Node| match graph[node] {
            Expression { op: Op::Select | Op::Merge, operands: [_, first, second], .. } => [first, second],
            Expression {
                op: Op::Concat | Op::Loop | Op::Assume | Op::Given, operands: [first, ..], ..
            } => [first, NONE],
            _ => [NONE; 2],
        };
        let mut nodes = vec![self.lowered.nodes[operand.id]];
        for next in 0..FLOAT_SEARCH {
            nodes.extend(
                nodes
                    .get(next)
                    .into_iter()
                    .flat_map(|&node| carried(node))
                    .filter(|&node| node != NONE)
                    .collect::<Vec<_>>(),
            );
        }
        let is_constant = |origin: Operand| origin.instruction().standard() == Some(Standard::G_FCONSTANT);
        let gives_float = |&node: &Node| match graph[node].op {
            Op::Float(operation, _) => !matches!(operation, FloatOp::ToSigned | FloatOp::ToUnsigned),
            _ => false,
        };
        nodes.iter().any(gives_float) || self.origin(operand).is_some_and(is_constant)
    }

    pub fn may_run(&self, block: BlockId) -> bool {
        self.solution.is_open(self.lowered.gates[block])
    }

    /// Whether control can go along an edge of the CFG.
    pub fn may_take(&self, from: BlockId, to: BlockId) -> bool {
        self.lowered.edges.get(&(from, to)).is_some_and(|edge| self.solution.is_open(edge.gate))
    }

    fn node(&self, operand: Operand) -> Option<Node> {
        Some(self.lowered.nodes[operand.id]).filter(|&node| node != NONE)
    }

    /// What holds of the `size` bits at each of these offsets.
    fn join(&self, operand: Operand, node: Node, offsets: impl Iterator<Item = u32>, size: u32) -> Value {
        if self.may_run(operand.instruction().syntax().block) {
            self.value(node, offsets, size)
        } else {
            Value::never(size)
        }
    }

    fn value(&self, node: Node, offsets: impl Iterator<Item = u32>, size: u32) -> Value {
        fn joined<W: Word>(
            values: &Values,
            node: Node,
            offsets: impl Iterator<Item = u32>,
            size: u32,
        ) -> Value {
            Value::new(
                &offsets
                    .fold(Fact::<W>::never(size), |all, offset| all.join(&values.bits(node, offset, size))),
            )
        }
        match size {
            ..=NARROW => joined::<u64>(self, node, offsets, size),
            _ if size <= 128 => joined::<u128>(self, node, offsets, size),
            _ if size <= <Huge as Word>::BITS => joined::<Huge>(self, node, offsets, size),
            _ => {
                let offsets: Vec<_> = offsets.collect();
                let words = (0..size).step_by(NARROW as usize).map(|start| {
                    self.value(
                        node,
                        offsets.iter().map(|offset| offset + start).collect::<Vec<_>>().into_iter(),
                        NARROW.min(size - start),
                    )
                });
                Value::from_words(words)
            }
        }
    }

    fn bits<W: Word>(&self, node: Node, offset: u32, size: u32) -> Fact<W> {
        let graph = &self.lowered.graph;
        let Expression { op, operands: [low, high, _], width } = graph[node];
        let seam = graph.width(low);
        match op {
            _ if size == width => self.solution.fact(graph, node),
            Op::Concat if offset + size <= seam => self.bits(low, offset, size),
            Op::Concat if offset >= seam => self.bits(high, offset - seam, size),
            Op::Concat => {
                self.bits::<W>(low, offset, seam - offset).below(&self.bits(high, 0, offset + size - seam))
            }
            _ if width <= W::BITS => self.solution.fact::<W>(graph, node).extracted(offset, size),
            Op::Unknown => Fact::unknown(size),
            _ if width <= <Huge as Word>::BITS => self
                .solution
                .fact::<Huge>(graph, node)
                .extracted(offset, size)
                .map(|word| W::from_big(&word.to_big())),
            _ => Fact::unknown(size),
        }
    }
}

fn element_count(operand: Operand) -> u32 {
    operand
        .ty()
        .filter(|ty| !ty.is_scalable() && operand.subregister().is_none())
        .map_or(1, |ty| ty.element_count())
}
