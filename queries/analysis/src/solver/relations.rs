//! How two values are ordered because one is made from the other, or because a condition said so.

use super::evaluate::Evaluator;
use crate::domain::{Binary, Comparison, Fact, Outcomes, Promises, Word};
use crate::graph::{Expression, Node, Op};

impl Evaluator<'_> {
    /// The ways in which `a` can be ordered against `b`.
    pub fn relation<W: Word>(
        self,
        a: Node,
        b: Node,
        signed: bool,
        fact: &impl Fn(Node) -> Fact<W>,
    ) -> Outcomes {
        if self.graph.as_constant(b).is_some() {
            return Outcomes::ORDERED;
        }
        self.assumed(a, b, signed)
            & self.derived(a, b, signed, fact)
            & self.derived(b, a, signed, fact).swapped()
            & self.mapped(a, b, fact)
    }

    /// `a - b`, where a condition may have said which is the greater.
    pub fn ordered_difference<W: Word>(
        self,
        [a, b]: [Node; 2],
        facts: [Fact<W>; 2],
        mut promises: Promises,
    ) -> Fact<W> {
        let order = self.assumed(a, b, false);
        promises.set(
            Promises::NO_UNSIGNED_WRAP,
            promises.contains(Promises::NO_UNSIGNED_WRAP) || !order.contains(Outcomes::LESS),
        );
        let difference = facts[0].promised(Binary::Sub, promises, &facts[1]);
        if order.contains(Outcomes::EQUAL) {
            return difference;
        }
        difference.such_that(Comparison::UNEQUAL, &Fact::constant(W::ZERO, difference.width))
    }

    fn assumed(self, a: Node, b: Node, signed: bool) -> Outcomes {
        let graph = self.graph;
        let said = graph.assumptions(a).chain(graph.assumptions(b)).filter_map(|condition| {
            let Expression { op: Op::Compare(comparison), operands: [x, y, _], .. } =
                graph[graph.plain(condition)]
            else {
                return None;
            };
            let outcomes = match comparison.outcomes {
                outcomes if comparison.signed == signed || comparison.is_equality() => outcomes,
                outcomes if outcomes.contains(Outcomes::EQUAL) => return None,
                _ => Outcomes::UNEQUAL,
            };
            if graph.same(x, a) && graph.same(y, b) {
                return Some(outcomes);
            }
            (graph.same(x, b) && graph.same(y, a)).then(|| outcomes.swapped())
        });
        said.fold(Outcomes::ORDERED, |all, next| all & next)
    }

    /// For an `a` that is an operation on `b`.
    fn derived<W: Word>(self, a: Node, b: Node, signed: bool, fact: &impl Fn(Node) -> Fact<W>) -> Outcomes {
        use Binary::*;
        let Expression { op: Op::Binary(operation, promises), operands: [_, right, _], width } =
            self.graph[self.graph.plain(a)]
        else {
            return Outcomes::ORDERED;
        };
        let zero = Fact::constant(W::ZERO, width);
        let Some(other) = self.graph.beside(a, operation, b) else {
            let is_divisor =
                operation == URem && !signed && self.graph.same(right, b) && !fact(b).contains(W::ZERO);
            return if is_divisor { Outcomes::LESS } else { Outcomes::ORDERED };
        };
        let (other, sign) = (fact(other), fact(other).outcomes(signed, &zero));
        match operation {
            Add | Sub => {
                let promise = if signed { Promises::NO_SIGNED_WRAP } else { Promises::NO_UNSIGNED_WRAP };
                match (
                    promises.contains(promise) || !can_wrap(operation, signed, &fact(b), &other),
                    operation,
                ) {
                    (true, Add) => sign,
                    (true, _) => sign.swapped(),
                    (false, _) => sign | Outcomes::UNEQUAL,
                }
            }
            Xor => sign | Outcomes::UNEQUAL,
            // `x * k - x` is `x * (k - 1)`, and an odd factor loses no bit.
            Mul if !other.hull().possible().has(W::ONE) && !fact(b).contains(W::ZERO) => Outcomes::UNEQUAL,
            Shl if !other.contains(W::ZERO) && !fact(b).contains(W::ZERO) => Outcomes::UNEQUAL,
            And | LShr if !signed => Outcomes::AT_MOST,
            UDiv | URem if !signed && !other.contains(W::ZERO) => Outcomes::AT_MOST,
            Or if !signed => Outcomes::AT_LEAST,
            _ => operation
                .bound()
                .filter(|bound| bound.signed == signed)
                .map_or(Outcomes::ORDERED, |it| it.outcomes),
        }
    }

    /// For `x + y` against `x + z` and the like, which are equal only if `y` and `z` are.
    fn mapped<W: Word>(self, a: Node, b: Node, fact: &impl Fn(Node) -> Fact<W>) -> Outcomes {
        let differ = [Binary::Add, Binary::Sub, Binary::Xor].into_iter().any(|operation| {
            let Some((x, y)) = self.graph.as_binary(a, operation) else { return false };
            let orders = [Some((x, y)), operation.commutes().then_some((y, x))];
            orders.into_iter().flatten().any(|(shared, own)| {
                let theirs = self.graph.beside(b, operation, shared);
                theirs.is_some_and(|theirs| fact(own).meet(&fact(theirs)).is_never())
            })
        });
        if differ { Outcomes::UNEQUAL } else { Outcomes::ORDERED }
    }
}

fn can_wrap<W: Word>(operation: Binary, signed: bool, a: &Fact<W>, b: &Fact<W>) -> bool {
    let sign = W::sign_bit(a.width);
    let bias = if signed { sign } else { W::ZERO };
    let ((a_min, a_max), (b_min, b_max)) = (a.extremes(bias), b.extremes(bias));
    [(a_min, b_min), (a_min, b_max), (a_max, b_min), (a_max, b_max)].into_iter().any(|(x, y)| {
        let rises = (operation == Binary::Add) != y.has(bias);
        let result = operation.apply(x, y, a.width).unwrap_or(x) ^ bias;
        if rises { result < x ^ bias } else { result > x ^ bias }
    })
}
