//! Integer operations, with the identities that relate a value to itself.

use super::{Expression, Graph, NARROW, NONE, Node, Op};
use crate::domain::{Binary, Promises, Unary, Word};

/// How many nodes behind each operand are searched for one that both are made from.
const PIVOT_SEARCH: usize = 6;
/// How many operations may lie between the multiplication of a division and the remainder.
const QUOTIENT_REACH: u8 = 12;

impl Graph {
    pub fn unary(&mut self, operation: Unary, node: Node) -> Node {
        let Expression { op, operands: [inner, ..], width } = self[node];
        match self.as_constant(node) {
            _ if operation == Unary::SwapBytes && width % 8 != 0 => self.unknown(width),
            Some(value) if width <= NARROW => self.constant(operation.apply(value, width).into(), width),
            _ if op == Op::Unary(operation) && matches!(operation, Unary::SwapBytes | Unary::ReverseBits) => {
                inner
            }
            _ => self.intern(Op::Unary(operation), &[node], width),
        }
    }

    pub fn binary(&mut self, operation: Binary, a: Node, b: Node) -> Node {
        self.promised(operation, Promises::empty(), a, b)
    }

    /// The operands must have one width.
    pub fn promised(&mut self, operation: Binary, promises: Promises, mut a: Node, mut b: Node) -> Node {
        // A constant goes to the right, and otherwise the older operand.
        let rank = |node| (self.as_constant(node).is_none(), self.plain(node));
        if operation.commutes() && rank(a) < rank(b) {
            (a, b) = (b, a);
        }
        let simpler = match self.as_constant(b) {
            Some(constant) => self.with_constant(operation, promises, a, constant),
            None => self.with_itself(operation, a, b).or_else(|| self.combine_conditions(operation, a, b)),
        };
        simpler.or_else(|| self.part_by_part(operation, a, b)).unwrap_or_else(|| {
            let pivot = self.pivot(a, b);
            self.intern(Op::Binary(operation, promises), &[a, b, pivot], self.width(a))
        })
    }

    pub fn not(&mut self, node: Node) -> Node {
        let ones = self.constant(-1, self.width(node));
        self.binary(Binary::Xor, node, ones)
    }

    pub fn negate(&mut self, node: Node) -> Node {
        let zero = self.constant(0, self.width(node));
        self.binary(Binary::Sub, zero, node)
    }

    /// The operands, if the node is this operation.
    #[inline]
    pub fn as_binary(&self, node: Node, operation: Binary) -> Option<(Node, Node)> {
        let Expression { op, operands: [a, b, _], .. } = self[self.plain(node)];
        matches!(op, Op::Binary(found, _) if found == operation).then_some((a, b))
    }

    /// The other operand, if the node is this operation on `operand`.
    #[inline]
    pub fn beside(&self, node: Node, operation: Binary, operand: Node) -> Option<Node> {
        let (a, b) = self.as_binary(node, operation)?;
        if self.same(a, operand) {
            Some(b)
        } else {
            (operation.commutes() && self.same(b, operand)).then_some(a)
        }
    }

    fn with_constant(
        &mut self,
        operation: Binary,
        promises: Promises,
        a: Node,
        constant: u64,
    ) -> Option<Node> {
        use Binary::*;
        let width = self.width(a);
        let narrow = width <= NARROW;
        let ones = narrow && constant == u64::mask(width);
        if narrow && let Some(value) = self.as_constant(a) {
            return Some(self.constant(operation.apply(value, constant, width)?.into(), width));
        }
        Some(match (operation, constant) {
            (Add | Sub | Or | Xor | Shl | LShr | AShr | UMax, 0) => a,
            (Mul | UDiv, 1) => a,
            (And | Mul | UMin, 0) => self.constant(0, width),
            (And, _) if ones => a,
            (Or, _) if ones => self.constant(-1, width),
            (Shl | LShr, _) if !narrow => {
                let kept = width - constant.at_most(width);
                let zeros = self.constant(0, width - kept);
                let moved = self.extract(a, if operation == Shl { 0 } else { width - kept }, kept);
                self.concat(&if operation == Shl { [zeros, moved] } else { [moved, zeros] })
            }
            _ if !narrow || !promises.is_empty() => return None,
            (Xor, _) if ones && let Some(negated) = self.negated_condition(a) => negated,
            (And, _) if constant & (constant + 1) == 0 && self.is_extension(a) => {
                let kept = self.extract(a, 0, constant.length());
                self.zero_extend(kept, width)
            }
            (And, _) if self[a].op == Op::Concat && constant.length() <= self.width(self[a].operands[0]) => {
                let low = self[a].operands[0];
                let mask = self.constant(constant.into(), self.width(low));
                let kept = self.binary(And, low, mask);
                self.zero_extend(kept, width)
            }
            (Sub, _) => {
                let negated = self.constant(constant.negated(width).into(), width);
                self.binary(Add, a, negated)
            }
            (Add | Xor | And | Or, _) if self[a].op == Op::Binary(operation, promises) => {
                let [inner, first, _] = self[a].operands;
                let both =
                    self.constant(operation.apply(self.as_constant(first)?, constant, width)?.into(), width);
                self.binary(operation, inner, both)
            }
            _ => return None,
        })
    }

    fn with_itself(&mut self, operation: Binary, a: Node, b: Node) -> Option<Node> {
        use Binary::*;
        let width = self.width(a);
        if self.same(a, b) {
            return Some(match operation {
                And | Or | UMin | UMax | SMin | SMax => a,
                Sub | Xor | URem | SRem | LShr => self.constant(0, width),
                UDiv | SDiv => self.constant(1, width),
                Add if width > 1 => {
                    let one = self.constant(1, width);
                    self.binary(Shl, a, one)
                }
                _ => return None,
            });
        }
        for (outer, inner) in [(a, b), (b, a)] {
            let flipped = self.beside(outer, Xor, inner).filter(|&mask| self.as_constant(mask).is_some());
            match operation {
                Add if width <= NARROW
                    && flipped.and_then(|it| self.as_constant(it)) == Some(u64::mask(width)) =>
                {
                    return Some(self.constant(-1, width));
                }
                And if let Some(flipped) = flipped => {
                    let kept = self.not(flipped);
                    return Some(self.binary(And, inner, kept));
                }
                Or if let Some(flipped) = flipped => return Some(self.binary(Or, inner, flipped)),
                Xor if let Some(other) = self.beside(outer, Xor, inner) => return Some(other),
                And | Or if self.beside(outer, operation, inner).is_some() => return Some(outer),
                And if self.beside(outer, Or, inner).is_some() => return Some(inner),
                Or if self.beside(outer, And, inner).is_some() => return Some(inner),
                Add if let Some((other, taken)) = self.as_binary(outer, Sub)
                    && self.same(taken, inner) =>
                {
                    return Some(other);
                }
                // What is left of a value once some of its bits are taken away.
                Xor | Sub
                    if outer == b
                        && let Some(mask) = self.beside(outer, And, inner) =>
                {
                    let others = self.not(mask);
                    return Some(self.binary(And, inner, others));
                }
                Xor | Sub
                    if outer == a
                        && let Some(mask) = self.beside(outer, Or, inner) =>
                {
                    let others = self.not(inner);
                    return Some(self.binary(And, mask, others));
                }
                _ => {}
            }
        }
        (operation == Sub).then(|| self.difference(a, b))?
    }

    /// `a - b`, if the two share a term.
    pub(super) fn difference(&mut self, a: Node, b: Node) -> Option<Node> {
        if let Some(added) = self.beside(a, Binary::Add, b).or_else(|| self.beside(b, Binary::Sub, a)) {
            return Some(added);
        }
        if let Some(taken) = self.beside(b, Binary::Add, a).or_else(|| self.beside(a, Binary::Sub, b)) {
            return Some(self.negate(taken));
        }
        let (shared, added) = self.as_binary(a, Binary::Add)?;
        let taken = self.beside(b, Binary::Add, shared)?;
        self.as_constant(added).and(self.as_constant(taken))?;
        Some(self.binary(Binary::Sub, added, taken))
    }

    fn part_by_part(&mut self, operation: Binary, a: Node, b: Node) -> Option<Node> {
        if !matches!(operation, Binary::And | Binary::Or | Binary::Xor) {
            return None;
        }
        // Conditions are often combined after they have been widened.
        let widened = |node: Node| self[node].op == Op::Concat && self.width(self[node].operands[0]) == 1;
        let of_conditions = widened(a) && (widened(b) || self.as_constant(b).is_some());
        let seam = self.seam(a).or(self.seam(b)).or(of_conditions.then_some(1))?;
        let (a, b) = (self.halves(a, seam), self.halves(b, seam));
        let parts = [0, 1].map(|half| self.binary(operation, a[half], b[half]));
        Some(self.concat(&parts))
    }

    /// The latest value that both are made from. Taking its cases apart shows how the two are related. One of
    /// them must be certain to use it: the fact of an arm that was not chosen says nothing.
    fn pivot(&self, a: Node, b: Node) -> Node {
        if self.as_constant(a).or(self.as_constant(b)).is_some() || !self.is_stable(a) {
            return NONE;
        }
        let [mut shared, others] = [a, b].map(|side| self.ancestors(side, PIVOT_SEARCH, Self::inputs));
        shared.retain(|node| others.contains(node) && self.width(*node) <= NARROW);
        if shared.is_empty() {
            return NONE;
        }
        let certain = [a, b].map(|side| self.ancestors(side, PIVOT_SEARCH, Self::certain_inputs));
        shared.into_iter().filter(|node| certain.iter().any(|side| side.contains(node))).max().unwrap_or(NONE)
    }

    /// The nearest product with a constant whose upper bits a value is made from, as a quotient is.
    pub fn scaled_product(&self, mut node: Node) -> Option<Node> {
        if self.traits[node].nearness == 0 || !self.is_stable(node) {
            return None;
        }
        while self.traits[node].nearness < QUOTIENT_REACH {
            node = *self.inputs(node).iter().max_by_key(|&&input| self.traits[input].nearness)?;
        }
        self.product_in(self[node]).map(|product| if product == NONE { node } else { product })
    }

    pub(super) fn nearness(&self, expression: Expression) -> u8 {
        use Binary::*;
        let [a, b, _] = expression.operands.map(|operand| self.traits[operand].nearness.saturating_sub(1));
        match expression.op {
            _ if self.product_in(expression).is_some() => QUOTIENT_REACH,
            Op::Binary(Add | Sub | Mul | And | Or | Shl | LShr | AShr, _) | Op::Concat => a.max(b),
            Op::SignExtend | Op::Extract { .. } | Op::Assume | Op::Given => a,
            _ => 0,
        }
    }

    /// The product with a constant whose upper bits an expression takes; `NONE` if it multiplies by itself.
    fn product_in(&self, Expression { op, operands: [a, b, _], width }: Expression) -> Option<Node> {
        use Binary::*;
        match op {
            Op::Binary(UMulHigh | SMulHigh, _) if width <= NARROW => self.as_constant(b).map(|_| NONE),
            Op::Binary(LShr | AShr, _) | Op::Extract { offset: 1.. } if self.width(a) <= 2 * NARROW => {
                let (_, factor) = self.as_binary(a, Mul)?;
                self.as_constant(factor).map(|_| self.plain(a))
            }
            _ => None,
        }
    }
}
