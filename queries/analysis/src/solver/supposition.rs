//! What a value is, supposing something of another: first backwards to what that was made from, then
//! forwards again. Both walks are short, since they are made for every condition.

use smallvec::SmallVec;

use super::evaluate::Evaluator;
use crate::domain::{Binary, Fact, Side, Word};
use crate::graph::{Expression, NONE, Node, Op};

const BACKWARD_DEPTH: u32 = 6;
const FORWARD_DEPTH: u32 = 8;
/// How many nodes each walk may visit.
const STEPS: u32 = 24;

pub(super) struct Supposition<'a, W> {
    evaluator: Evaluator<'a>,
    /// The facts that are sharper than the solution's.
    facts: SmallVec<(Node, Fact<W>), 4>,
    /// The first of those nodes. No earlier node depends on any of them.
    earliest: Node,
    /// The nodes that the forward walk has been to.
    revised: SmallVec<Node, 24>,
    steps: u32,
}

/// The supposition cannot be true.
struct Contradiction;

impl<'a, W: Word> Supposition<'a, W> {
    /// Supposes that `subject` is within `supposed`, unless it cannot be.
    pub fn new(evaluator: Evaluator<'a>, subject: Node, supposed: Fact<W>) -> Option<Self> {
        let earliest = evaluator.graph.next();
        let mut this =
            Self { evaluator, facts: SmallVec::new(), earliest, revised: SmallVec::new(), steps: 0 };
        this.learn(subject, supposed, BACKWARD_DEPTH).ok()?;
        this.steps = 0;
        Some(this)
    }

    /// The fact of a node whose operands are solved.
    pub fn evaluate(&mut self, node: Node) -> Fact<W> {
        for &input in self.evaluator.graph.inputs(node) {
            self.revise(input, FORWARD_DEPTH);
        }
        self.evaluator.transfer(node, |input| self.fact(input))
    }

    fn fact(&self, node: Node) -> Fact<W> {
        self.facts
            .iter()
            .find(|(known, _)| *known == node)
            .map_or_else(|| self.evaluator.fact(node), |it| it.1)
    }

    fn record(&mut self, node: Node, fact: Fact<W>) {
        match self.facts.iter_mut().find(|(known, _)| *known == node) {
            Some(entry) => entry.1 = fact,
            None => self.facts.push((node, fact)),
        }
    }

    fn fits(&self, node: Node) -> bool {
        let graph = self.evaluator.graph;
        graph.inputs(node).iter().all(|&input| graph.width(input) <= W::BITS)
    }

    fn learn(&mut self, node: Node, supposed: Fact<W>, depth: u32) -> Result<(), Contradiction> {
        let graph = self.evaluator.graph;
        let Expression { op, operands: [a, b, c], .. } = graph[node];
        let old = self.fact(node);
        let new = old.meet(&supposed);
        if new.is_never() {
            return Err(Contradiction);
        }
        if new == old && op != Op::Gate || !graph.is_stable(node) {
            return Ok(());
        }
        self.record(node, new);
        self.earliest = self.earliest.min(node);
        self.steps += 1;
        if depth == 0 || self.steps > STEPS || !self.fits(node) {
            return Ok(());
        }
        let (depth, holds) = (depth - 1, new.as_constant() == Some(W::ONE));
        let in_word = |fact: Fact<W>| fact.cast::<u64>();
        match op {
            Op::Assume | Op::Given => self.learn(a, new, depth + 1)?,
            Op::Unary(operation) => self.learn(a, self.fact(a).before_unary(operation, &new), depth)?,
            Op::Binary(operation, _) => {
                for (side, operand, other) in [(Side::Left, a, b), (Side::Right, b, a)] {
                    if graph.as_constant(operand).is_none() {
                        let before =
                            self.fact(operand).before_binary(operation, side, &self.fact(other), &new);
                        // Division by zero has no result to go back from.
                        if !before.is_never()
                            || !matches!(operation, Binary::UDiv | Binary::SDiv | Binary::URem | Binary::SRem)
                        {
                            self.learn(operand, before, depth)?;
                        }
                    }
                }
            }
            Op::Compare(comparison) => {
                let comparison = if holds { comparison } else { comparison.negated() };
                self.learn(a, self.fact(a).such_that(comparison, &self.fact(b)), depth)?;
                if graph.as_constant(b).is_none() {
                    self.learn(b, self.fact(b).such_that(comparison.swapped(), &self.fact(a)), depth)?;
                }
            }
            Op::FloatCompare(outcomes, denormals) => {
                let outcomes = if holds { outcomes } else { !outcomes };
                for (outcomes, operand, other) in [(outcomes, a, b), (outcomes.swapped(), b, a)] {
                    let kept = in_word(self.fact(operand)).float_such_that(
                        outcomes,
                        denormals,
                        &in_word(self.fact(other)),
                    );
                    self.learn(operand, kept.cast(), depth)?;
                }
            }
            Op::Float(operation, mode) if !mode.no_signed_zeros => {
                if let Some(before) = in_word(new).before_sign_change(operation) {
                    self.learn(a, before.cast(), depth)?;
                }
            }
            Op::IsClass(classes) => {
                self.learn(a, self.fact(a).of_classes(if holds { classes } else { !classes }), depth)?
            }
            Op::SignExtend => self.learn(a, new.extracted(0, graph.width(a)), depth)?,
            Op::Extract { offset } => self.learn(a, self.fact(a).before_extract(offset, &new), depth)?,
            Op::Concat => {
                self.learn(a, new.extracted(0, graph.width(a)), depth)?;
                self.learn(b, new.extracted(graph.width(a), graph.width(b)), depth)?;
            }
            Op::Gate => self.learn(b, new, depth)?,
            Op::Select | Op::Merge => {
                let can = |arm| arm != NONE && !self.fact(arm).meet(&new).is_never();
                let first = self.fact(a).contains(W::ONE) && can(b);
                let second = (op == Op::Merge || self.fact(a).contains(W::ZERO)) && can(c);
                if first != second {
                    if first || op == Op::Select {
                        self.learn(a, Fact::truth(Some(first)), depth)?;
                    }
                    self.learn(if first { b } else { c }, new, depth)?;
                }
            }
            _ => {}
        }
        Ok(())
    }

    /// Brings a node up to date with the supposition. Returns whether its fact is sharper for it.
    fn revise(&mut self, node: Node, depth: u32) -> bool {
        if node < self.earliest {
            return false;
        }
        let graph = self.evaluator.graph;
        let inputs = graph.inputs(node);
        if depth > 0
            && self.steps < STEPS
            && !inputs.is_empty()
            && !self.revised.contains(&node)
            && self.fits(node)
        {
            self.revised.push(node);
            self.steps += 1;
            let depth = depth - u32::from(graph[node].op != Op::Assume);
            if inputs.iter().filter(|&&input| self.revise(input, depth)).count() > 0 {
                let old = self.fact(node);
                let new = old.meet(&self.evaluator.transfer(node, |input| self.fact(input)));
                // Nothing is left of a value that is poison here, but its users may not need it.
                if new != old && !new.is_never() {
                    self.record(node, new);
                }
            }
        }
        self.facts.iter().any(|(known, _)| *known == node)
    }
}
