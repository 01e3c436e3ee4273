//! Comparisons, selects, and the nodes that stand for control flow. A condition is one bit wide.

use super::{Expression, Graph, NARROW, NONE, Nearby, Node, Op};
use crate::domain::{Binary, Comparison, Denormals, Format, FpClasses, Outcomes};

/// How many nodes behind a condition it is taken to say something about.
const CONDITION_SEARCH: usize = 10;
/// How many nodes behind a value are searched for one of those.
const VALUE_SEARCH: usize = 12;
/// How many logical operations a lane's bit is followed through.
const LANE_SEARCH: u32 = 6;
/// A value that is copied through many conditions keeps only the latest few.
const MOST_ASSUMPTIONS: usize = 6;

impl Graph {
    /// The operands must have one width.
    pub fn compare(&mut self, mut comparison: Comparison, a: Node, b: Node) -> Node {
        comparison.signed &= !comparison.is_equality();
        let width = self.width(a);
        let possible = if self.same(a, b) { Outcomes::EQUAL } else { Outcomes::ORDERED };
        if let Some(truth) = comparison.outcomes.decide(possible) {
            return self.truth(truth);
        }
        match (self.as_constant(a), self.as_constant(b)) {
            (Some(a), Some(b)) if width <= NARROW => return self.truth(comparison.apply(a, b, width)),
            (Some(_), None) => return self.compare(comparison.swapped(), b, a),
            (None, Some(constant))
                if width <= NARROW
                    && let Some((condition, values)) = self.two_valued(a) =>
            {
                let [yes, no] = values.map(|value| self.truth(comparison.apply(value, constant, width)));
                return self.select(condition, yes, no);
            }
            (None, Some(0)) if comparison.is_equality() => {
                if let Some((x, y)) = self.as_binary(a, Binary::Sub).or(self.as_binary(a, Binary::Xor))
                    && self[a].op != Op::Assume
                    && self.as_binary(x, Binary::Sub).or(self.as_binary(x, Binary::Xor)).is_none()
                    && self.as_constant(y).is_none()
                {
                    return self.compare(comparison, x, y);
                }
            }
            _ => {}
        }
        self.intern(Op::Compare(comparison), &[a, b], 1)
    }

    pub fn float_compare(&mut self, outcomes: Outcomes, denormals: Denormals, a: Node, b: Node) -> Node {
        match outcomes.decide(Outcomes::all()) {
            Some(truth) => self.truth(truth),
            None if self.width(a) > NARROW => self.unknown(1),
            None => self.intern(Op::FloatCompare(outcomes, denormals), &[a, b], 1),
        }
    }

    pub fn is_class(&mut self, node: Node, classes: FpClasses) -> Node {
        if classes.is_empty() || classes.is_all() {
            return self.truth(classes.is_all());
        }
        self.intern(Op::IsClass(classes), &[node], 1)
    }

    /// The arms must have one width. Each is seen under what the condition says on its side.
    pub fn select(&mut self, condition: Node, yes: Node, no: Node) -> Node {
        if let Some(truth) = self.as_constant(condition) {
            return if truth == 1 { yes } else { no };
        }
        if self.same(yes, no) {
            return if yes == no { yes } else { self.plain(yes) };
        }
        if let Some(seam) = self.seam(yes).or(self.seam(no)) {
            let (yes, no) = (self.halves(yes, seam), self.halves(no, seam));
            let parts = [0, 1].map(|half| self.select(condition, yes[half], no[half]));
            return self.concat(&parts);
        }
        let width = self.width(yes);
        let (mut yes, mut no) = (yes, no);
        match (self.as_constant(yes), self.as_constant(no)) {
            (Some(1), Some(0)) => return self.zero_extend(condition, width),
            (Some(0), Some(1)) => {
                let negated = self.not(condition);
                return self.zero_extend(negated, width);
            }
            (Some(_), Some(_)) => {}
            _ => {
                let subjects = self.subjects(condition);
                if self.depends_on(yes, &subjects) {
                    yes = self.assume(yes, condition);
                }
                if self.depends_on(no, &subjects) {
                    let negated = self.not(condition);
                    no = self.assume(no, negated);
                }
            }
        }
        self.intern(Op::Select, &[condition, yes, no], width)
    }

    /// The value in a place where the condition is true.
    pub fn assume(&mut self, node: Node, condition: Node) -> Node {
        if let Some(seam) = self.seam(node) {
            let parts = self.halves(node, seam).map(|half| self.assume(half, condition));
            return self.concat(&parts);
        }
        if self.as_constant(node).or(self.as_constant(condition)).is_some()
            || !self.is_stable(condition)
            || self.assumptions(node).any(|assumed| assumed == condition)
        {
            return node;
        }
        self.under(Op::Assume, node, condition)
    }

    /// The value, for an operation that gives poison unless the condition is true.
    pub fn given(&mut self, node: Node, condition: Node) -> Node {
        if self.as_constant(node).or(self.as_constant(condition)).is_some() || self.seam(node).is_some() {
            return node;
        }
        self.under(Op::Given, node, condition)
    }

    fn under(&mut self, op: Op, node: Node, condition: Node) -> Node {
        let node = if self.assumptions(node).count() >= MOST_ASSUMPTIONS { self.plain(node) } else { node };
        self.intern(op, &[node, condition], self.width(node))
    }

    /// The value, for an operation that gives poison unless it is a float of these classes.
    pub fn of_classes(&mut self, node: Node, classes: FpClasses) -> Node {
        if classes.is_all() || Format::of_width(self.width(node)).is_none() {
            return node;
        }
        let allowed = self.is_class(node, classes);
        self.given(node, allowed)
    }

    /// The conditions that a value was read under, the latest first.
    pub fn assumptions(&self, node: Node) -> impl Iterator<Item = Node> {
        std::iter::successors(Some(self[node]), |expression| Some(self[expression.operands[0]]))
            .take_while(|expression| matches!(expression.op, Op::Assume | Op::Given))
            .map(|expression| expression.operands[1])
    }

    /// The values that a condition says something about.
    pub fn subjects(&self, condition: Node) -> Nearby {
        if self.is_stable(condition) {
            self.ancestors(condition, CONDITION_SEARCH, Self::inputs)
        } else {
            Nearby::new()
        }
    }

    /// The values that a condition could say something about, and so sharpen this one.
    pub fn sources(&self, node: Node) -> Nearby {
        self.ancestors(node, VALUE_SEARCH, Self::inputs)
    }

    pub fn depends_on(&self, node: Node, subjects: &[Node]) -> bool {
        !subjects.is_empty() && self.sources(node).iter().any(|source| subjects.contains(source))
    }

    /// A mask, `width` bits wide, in which each thread of `active` has its own `bit`.
    pub fn lane_mask(&mut self, bit: Node, active: Node, width: u32) -> Node {
        self.intern(Op::LaneMask, &[bit, active], width)
    }

    /// The bit of `mask` that belongs to this thread, which is one of `active`.
    pub fn lane(&mut self, mask: Node, active: Node) -> Node {
        self.lane_within(mask, active, LANE_SEARCH)
    }

    /// The way along an edge whose condition holds, from a block that has this gate.
    pub fn gate(&mut self, block: Node, condition: Node) -> Node {
        if self.as_constant(condition) == Some(1) {
            block
        } else {
            self.push(Op::Gate, &[block, condition], 1)
        }
    }

    /// The value that came in by one of these gates. There must be at least one, and all of one width.
    pub fn merge(&mut self, ways: &[(Node, Node)]) -> Node {
        let Some(&(_, first)) = ways.first() else { return NONE };
        if ways.iter().all(|&(_, value)| value == first) {
            return first;
        }
        if ways.iter().all(|&(_, value)| self.same(value, first)) {
            return self.plain(first);
        }
        if let Some(seam) = ways.iter().find_map(|&(_, value)| self.seam(value)) {
            let halves: Vec<_> = ways.iter().map(|&(gate, value)| (gate, self.halves(value, seam))).collect();
            let parts = [0, 1]
                .map(|half| self.merge(&halves.iter().map(|it| (it.0, it.1[half])).collect::<Vec<_>>()));
            return self.concat(&parts);
        }
        self.choice(ways)
    }

    /// The same without simplifying, so that it has no value unless one of the gates is open.
    pub fn choice(&mut self, ways: &[(Node, Node)]) -> Node {
        let width = ways.first().map_or(0, |&(_, value)| self.width(value));
        ways.iter().rfold(NONE, |others, &(gate, value)| self.push(Op::Merge, &[gate, value, others], width))
    }

    /// A new value of which is known only what holds for all of these, if they have one width.
    pub fn any_of(&mut self, values: &[Node]) -> Option<Node> {
        let (width, open) = (self.width(*values.first()?), self.truth(true));
        values.iter().all(|&value| self.width(value) == width).then(|| {
            let node = self.open_loop(width);
            self.close_loop(node, &values.iter().map(|&value| (open, value)).collect::<Vec<_>>());
            node
        })
    }

    /// A new value of which as much is known as of this one, part by part.
    pub fn another(&mut self, node: Node) -> Node {
        let parts = self.leaves(node).into_iter().filter_map(|(_, part)| match self.as_constant(part) {
            Some(_) => Some(part),
            None => self.any_of(&[part]),
        });
        let parts: Vec<_> = parts.collect();
        if parts.is_empty() { NONE } else { self.concat(&parts) }
    }

    /// A new value from the first to the second of one of these pairs, wrapping round if need be.
    pub fn any_within(&mut self, bounds: &[(Node, Node)]) -> Node {
        let values: Vec<_> = (bounds.iter())
            .map(|&(min, max)| {
                let (any, span) = (self.unknown(self.width(min)), self.binary(Binary::Sub, max, min));
                let offset = self.binary(Binary::UMin, any, span);
                self.binary(Binary::Add, min, offset)
            })
            .collect();
        self.any_of(&values).unwrap_or(NONE)
    }

    /// A value that comes round a loop. [`Graph::close_loop`] says from where.
    pub fn open_loop(&mut self, width: u32) -> Node {
        self.push(Op::Loop, &[], width)
    }

    pub fn close_loop(&mut self, node: Node, ways: &[(Node, Node)]) {
        self.expressions[node].operands[0] = self.choice(ways);
    }

    pub(super) fn negated_condition(&mut self, condition: Node) -> Option<Node> {
        let Expression { op, operands: [a, b, _], .. } = self[condition];
        Some(match op {
            Op::Compare(comparison) => self.intern(Op::Compare(comparison.negated()), &[a, b], 1),
            Op::FloatCompare(outcomes, denormals) => self.float_compare(!outcomes, denormals, a, b),
            Op::IsClass(classes) => self.is_class(a, !classes),
            _ => return None,
        })
    }

    /// Makes one comparison of two on the same operands, as a condition code does of its flags.
    pub(super) fn combine_conditions(&mut self, operation: Binary, a: Node, b: Node) -> Option<Node> {
        let (Op::Compare(first), Op::Compare(second)) = (self[a].op, self[b].op) else { return None };
        let [x, y, _] = self[a].operands;
        if self[b].operands != self[a].operands
            || !self.is_stable(a)
            || first.signed != second.signed && !first.is_equality() && !second.is_equality()
        {
            return None;
        }
        let outcomes = match operation {
            Binary::And => first.outcomes & second.outcomes,
            Binary::Or => first.outcomes | second.outcomes,
            Binary::Xor => first.outcomes ^ second.outcomes,
            _ => return None,
        };
        Some(self.compare(Comparison { outcomes, signed: first.signed || second.signed }, x, y))
    }

    /// For a value that a condition picks from two constants: the condition, and the value if true and if false.
    fn two_valued(&self, node: Node) -> Option<(Node, [u64; 2])> {
        let Expression { op, operands: [a, b, c], width } = self[node];
        match op {
            _ if width == 1 => Some((node, [1, 0])),
            Op::Select => Some((a, [self.as_constant(b)?, self.as_constant(c)?])),
            Op::Concat if self.width(a) == 1 && self.as_constant(b) == Some(0) => Some((a, [1, 0])),
            Op::SignExtend if self.width(a) == 1 => Some((a, [u64::MAX >> (64 - width), 0])),
            _ => None,
        }
    }

    fn lane_within(&mut self, mask: Node, active: Node, depth: u32) -> Node {
        let Expression { op, operands: [a, b, c], width } = self[self.plain(mask)];
        match op {
            _ if self.same(mask, active) => self.truth(true),
            Op::Constant(0, 0) => self.truth(false),
            Op::Constant(..) if self.as_constant(mask) == Some(u64::MAX >> (64 - width)) => self.truth(true),
            Op::LaneMask if self.same(b, active) => a,
            Op::Binary(operation @ (Binary::And | Binary::Or | Binary::Xor), _) if depth > 0 => {
                let [a, b] = [a, b].map(|operand| self.lane_within(operand, active, depth - 1));
                self.binary(operation, a, b)
            }
            Op::Select if depth > 0 => {
                let [b, c] = [b, c].map(|arm| self.lane_within(arm, active, depth - 1));
                self.select(a, b, c)
            }
            _ => self.intern(Op::Lane, &[mask], 1),
        }
    }
}
