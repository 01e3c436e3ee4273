//! One instruction by itself, apart from what reaches it.

use mir_machine::{Instruction, Operand};
use num_bigint::BigUint;

use super::Value;
use crate::domain::Binary;
use crate::graph::{Expression, Graph, NONE, Node, Op};
use crate::semantics::{self, Semantics};

/// An instruction lowered into a graph of its own.
pub(super) struct Isolated<'f> {
    pub instruction: Instruction<'f>,
    pub graph: Graph,
    /// By the position of the operand.
    pub nodes: Vec<Node>,
    /// The first node that is no input.
    pub first_made: Node,
}

/// The one primitive that an instruction's first result is.
pub enum Shape<'f> {
    Binary(Binary, Term<'f>, Term<'f>),
    /// The values for a true and for a false condition.
    Select(Term<'f>, Term<'f>),
    /// The low `bits` of an operand, extended.
    Extension {
        source: Operand<'f>,
        bits: u32,
        signed: bool,
    },
}

#[derive(Clone, Copy)]
pub enum Term<'f> {
    Register(Operand<'f>),
    Constant(u64),
}

/// The first result of an instruction for the values that `input` gives its register operands, if they settle it.
pub fn evaluate<'f>(instruction: Instruction<'f>, input: impl Fn(Operand<'f>) -> Option<u64>) -> Option<u64> {
    let isolated = Isolated::new(instruction, |graph, operand, width| match input(operand) {
        Some(value) => graph.constant(value.into(), width),
        None => graph.unknown(width),
    })?;
    isolated.graph.as_constant(isolated.result()?)
}

pub fn shape(instruction: Instruction<'_>) -> Option<Shape<'_>> {
    let isolated = Isolated::new(instruction, |graph, _, width| graph.unknown(width))?;
    let graph = &isolated.graph;
    let extension = |low: Node, signed| {
        let whole = if graph[low].op == (Op::Extract { offset: 0 }) { graph[low].operands[0] } else { low };
        Some(Shape::Extension { source: isolated.operand(whole)?, bits: graph.width(low), signed })
    };
    let Expression { op, operands: [a, b, c], .. } = graph[isolated.result()?];
    match op {
        Op::Binary(operation, _) => Some(Shape::Binary(operation, isolated.term(a)?, isolated.term(b)?)),
        Op::Select => Some(Shape::Select(isolated.term(b)?, isolated.term(c)?)),
        Op::SignExtend => extension(a, true),
        Op::Concat if graph.as_constant(b) == Some(0) => extension(a, false),
        _ => None,
    }
}

/// The bits of an integer or floating-point immediate. One without a type takes 32 bits if they are enough.
pub fn literal(operand: Operand) -> Option<Value> {
    let mut graph = Graph::with_capacity(0);
    let node = Semantics::new(operand.function).constant(&mut graph, operand)?;
    let words = graph
        .leaves(node)
        .into_iter()
        .map(|(offset, word)| Some(BigUint::from(graph.as_constant(word)?) << offset));
    Some(Value::constant(words.sum::<Option<_>>()?, graph.width(node)))
}

/// What an encoded immediate stands for, if its instruction does not use it as it is written.
pub fn decode(operand: Operand) -> Option<Value> {
    semantics::decode(operand).map(|(bits, width)| Value::constant(bits.into(), width))
}

impl<'f> Isolated<'f> {
    /// `input` makes the node for each register that is read, given its width.
    pub fn new(
        instruction: Instruction<'f>,
        mut input: impl FnMut(&mut Graph, Operand<'f>, u32) -> Node,
    ) -> Option<Self> {
        let (semantics, mut graph) = (Semantics::new(instruction.function), Graph::with_capacity(0));
        let reads_old = semantics.reads_old(instruction);
        let nodes = instruction.operands().map(|operand| match semantics.width(operand) {
            0 => NONE,
            width if semantics.is_zero(operand) && operand.is_use() => graph.constant(0, width),
            width if operand.is_use() => input(&mut graph, operand, width),
            width => graph.unknown(if reads_old { width } else { 0 }),
        });
        let mut nodes: Vec<_> = nodes.collect();
        let first_made = graph.next();
        semantics.lower(&mut graph, instruction, &mut nodes).ok()?;
        Some(Self { instruction, graph, nodes, first_made })
    }

    fn result(&self) -> Option<Node> {
        Some(self.nodes[self.instruction.defs().next()?.position()]).filter(|&node| node != NONE)
    }

    fn operand(&self, node: Node) -> Option<Operand<'f>> {
        self.instruction.uses().find(|operand| self.nodes[operand.position()] == self.graph.plain(node))
    }

    fn term(&self, node: Node) -> Option<Term<'f>> {
        self.graph.as_constant(node).map(Term::Constant).or_else(|| self.operand(node).map(Term::Register))
    }
}
