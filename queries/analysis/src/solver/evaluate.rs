//! The fact of one node from the facts of its operands.

use super::Solution;
use super::supposition::Supposition;
use crate::domain::{Binary, Fact, Outcomes, Piece, Word};
use crate::graph::{Expression, Graph, NARROW, NONE, Node, Op};

#[derive(Clone, Copy)]
pub(super) struct Evaluator<'a> {
    pub graph: &'a Graph,
    solution: &'a Solution,
}

impl<'a> Evaluator<'a> {
    pub fn new(graph: &'a Graph, solution: &'a Solution) -> Self {
        Self { graph, solution }
    }

    #[inline]
    pub fn fact<W: Word>(self, node: Node) -> Fact<W> {
        self.solution.fact(self.graph, node)
    }

    pub fn evaluate<W: Word>(self, node: Node) -> Fact<W> {
        let Expression { op, operands: [value, condition, pivot], width } = self.graph[node];
        match op {
            Op::Assume | Op::Given => {
                let fact = match self.fact::<u64>(condition).listed() {
                    Some([] | [0]) => Fact::never(width),
                    Some([_]) => self.fact(value),
                    _ if let Expression { op: Op::IsClass(classes), operands: [tested, ..], .. } =
                        self.graph[condition]
                        && tested == value
                        && op == Op::Given =>
                    {
                        self.fact::<W>(value).of_classes(classes)
                    }
                    _ => Supposition::new(self, condition, Fact::truth(Some(true)))
                        .map_or(Fact::never(width), |mut supposition| supposition.evaluate(node)),
                };
                if op == Op::Given && fact.is_never() { self.fact(value) } else { fact }
            }
            Op::Binary(operation, _) => {
                let fact = match pivot {
                    NONE => self.transfer(node, |operand| self.fact(operand)),
                    _ => self.by_cases::<W>(node, pivot),
                };
                let is_sum = matches!(operation, Binary::Add | Binary::Sub) && width <= NARROW;
                match is_sum.then(|| self.graph.scaled_product(node)).flatten() {
                    Some(product) => self.cancelled(node, product, fact.cast::<u64>()).cast(),
                    None => fact,
                }
            }
            _ => self.transfer(node, |operand| self.fact(operand)),
        }
    }

    /// Applies the node's operation to the facts that `fact` gives for its operands.
    #[inline]
    pub fn transfer<W: Word>(self, node: Node, fact: impl Fn(Node) -> Fact<W>) -> Fact<W> {
        let Expression { op, operands: [a, b, c], width } = self.graph[node];
        let in_word = |node| fact(node).cast::<u64>();
        let truth = |outcomes: Outcomes, possible: Outcomes| {
            if possible.is_empty() { Fact::never(1) } else { Fact::truth(outcomes.decide(possible)) }
        };
        match op {
            Op::Constant(low, high) => Fact::constant(W::of(u64::from(high) << 32 | u64::from(low)), width),
            Op::Unknown | Op::Lane => Fact::unknown(width),
            Op::Unary(operation) => fact(a).unary(operation),
            Op::Binary(Binary::Mul, promises) if self.graph.same(a, b) => {
                // A square leaves 0 or 1 when divided by 4.
                let squares = Fact::of(Piece::bits(W::ZERO, W::mask(width) & !W::of(2)), width);
                fact(a).promised(Binary::Mul, promises, &fact(b)).meet(&squares)
            }
            Op::Binary(Binary::Sub, promises) if self.graph[a].op == Op::Assume => {
                self.ordered_difference([a, b], [fact(a), fact(b)], promises)
            }
            Op::Binary(operation, promises) if promises.is_empty() => fact(a).binary(operation, &fact(b)),
            Op::Binary(operation, promises) => fact(a).promised(operation, promises, &fact(b)),
            Op::Compare(comparison) => {
                let possible = fact(a).outcomes(comparison.signed, &fact(b));
                let related = possible & self.relation(a, b, comparison.signed, &fact);
                truth(comparison.outcomes, if related.is_empty() { possible } else { related })
            }
            Op::SignExtend => fact(a).sign_extended(width),
            Op::Extract { .. } if self.graph.width(a) > W::BITS => Fact::unknown(width),
            Op::Extract { offset } => fact(a).extracted(offset, width),
            Op::Concat => fact(a).below(&fact(b)),
            Op::Select => match in_word(a).listed() {
                Some([]) => Fact::never(width),
                Some([0]) => fact(c),
                Some([_]) => fact(b),
                _ => fact(b).join(&fact(c)),
            },
            Op::Float(operation, mode) => {
                let operands: Vec<_> = self.graph.inputs(node).iter().map(|&input| in_word(input)).collect();
                let squared = operands.len() > 1 && self.graph.same(a, b);
                Fact::float(operation, mode, &operands, squared, width).cast()
            }
            Op::FloatCompare(outcomes, denormals) => {
                let possible = in_word(a).float_outcomes(denormals, &in_word(b));
                truth(outcomes, if self.graph.same(a, b) { possible - Outcomes::UNEQUAL } else { possible })
            }
            Op::IsClass(classes) => match fact(a).classes() {
                possible if possible.is_empty() => Fact::never(1),
                possible if classes.contains(possible) => Fact::truth(Some(true)),
                possible => Fact::truth((!classes.intersects(possible)).then_some(false)),
            },
            Op::Assume | Op::Given => fact(a),
            Op::LaneMask if in_word(a).as_constant() == Some(0) => Fact::constant(W::ZERO, width),
            Op::LaneMask => Fact::unknown(width),
            Op::Gate if fact(a).is_never() || !fact(b).contains(W::ONE) => Fact::never(1),
            Op::Gate => Fact::truth(Some(true)),
            Op::Merge => {
                let others = if c == NONE { Fact::never(width) } else { fact(c) };
                if fact(a).is_never() { others } else { fact(b).join(&others) }
            }
            Op::Loop if a == NONE => Fact::unknown(width),
            Op::Loop => fact(a),
        }
    }

    /// Evaluates a node for each value of `pivot`, or else for each of its signs.
    fn by_cases<W: Word>(self, node: Node, pivot: Node) -> Fact<W> {
        let whole: Fact<W> = self.transfer(node, |operand| self.fact(operand));
        let cases: Fact<W> = self.fact(pivot);
        if whole.listed().is_some_and(|values| values.len() < 2) || cases.pieces().count() < 2 {
            return whole;
        }
        let joined = cases.pieces().fold(Fact::never(whole.width), |joined, case| {
            let supposition = Supposition::new(self, pivot, Fact::of(case, cases.width));
            supposition.map_or(joined, |mut supposition| joined.join(&supposition.evaluate(node)))
        });
        whole.meet(&joined)
    }
}
