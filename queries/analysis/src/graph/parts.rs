//! Taking values apart and putting them together.

use super::{Expression, Graph, NARROW, NONE, Node, Op};
use crate::domain::{Binary, Word};

/// Deeper than this a value of parts counts as unknown, which bounds every walk over parts.
const MOST_NESTING: u8 = 128;

impl Graph {
    /// `width` bits from `offset` on, which must lie inside the value.
    pub fn extract(&mut self, node: Node, offset: u32, width: u32) -> Node {
        let Expression { op, operands: [a, b, c], width: whole } = self[node];
        if width == whole || width == 0 {
            return if width == 0 { NONE } else { node };
        }
        let end = offset + width;
        match op {
            Op::Constant(..) => {
                return self.constant((self.as_constant(node).unwrap_or(0) >> offset).into(), width);
            }
            Op::Extract { offset: outer } => return self.extract(a, outer + offset, width),
            Op::Concat => {
                let seam = self.width(a);
                let low = self.extract(a, offset.min(seam), seam.min(end) - offset.min(seam));
                let high = self.extract(b, offset.saturating_sub(seam), seam.max(end) - offset.max(seam));
                return self.pair(low, high);
            }
            Op::SignExtend => {
                let from = offset.min(self.width(a) - 1);
                let kept = self.extract(a, from, self.width(a).min(end) - from);
                return self.sign_extend(kept, width);
            }
            Op::Assume if matches!(self[a].op, Op::Concat | Op::SignExtend) => {
                let part = self.extract(a, offset, width);
                return self.assume(part, b);
            }
            Op::Select if self.is_made_of_parts(b) && self.is_made_of_parts(c) => {
                let [b, c] = [b, c].map(|arm| self.extract(arm, offset, width));
                return self.select(a, b, c);
            }
            Op::Binary(operation, _) if self.is_made_of_parts(a) || whole > NARROW => {
                let amount = self.as_constant(b).map(|amount| amount.at_most(whole));
                match (operation, amount) {
                    _ if matches!(self[a].op, Op::Binary(..)) => {}
                    (Binary::LShr | Binary::AShr, Some(by)) if end + by <= whole => {
                        return self.extract(a, offset + by, width);
                    }
                    (Binary::Shl, Some(by)) if by <= offset => return self.extract(a, offset - by, width),
                    _ => {}
                }
            }
            _ => {}
        }
        self.intern(Op::Extract { offset }, &[node], width)
    }

    /// The same, if they do lie inside it.
    pub fn part(&mut self, node: Node, offset: u32, width: u32) -> Option<Node> {
        (width > 0 && offset.checked_add(width)? <= self.width(node))
            .then(|| self.extract(node, offset, width))
    }

    /// The elements of a vector; none if they cannot be of one size.
    pub fn split(&mut self, node: Node, count: u32) -> Vec<Node> {
        let size = self.width(node) / count;
        let count = if size > 0 && size * count == self.width(node) { count } else { 0 };
        (0..count).map(|index| self.extract(node, index * size, size)).collect()
    }

    /// Each part at its offset, with unknown bits between them, unless they overlap or stick out.
    pub fn assemble(&mut self, parts: &mut [(u32, Node)], width: u32) -> Option<Node> {
        parts.sort_unstable();
        let (mut all, mut end) = (Vec::new(), 0);
        for &(offset, part) in &*parts {
            all.extend([self.unknown(offset.checked_sub(end)?), part]);
            end = offset + self.width(part);
        }
        all.push(self.unknown(width.checked_sub(end)?));
        all.retain(|&part| part != NONE);
        Some(self.concat(&all))
    }

    /// The parts side by side, lowest first.
    pub fn concat(&mut self, parts: &[Node]) -> Node {
        match *parts {
            [] => NONE,
            [only] => only,
            _ => {
                let (low, high) = parts.split_at(parts.len() / 2);
                let (low, high) = (self.concat(low), self.concat(high));
                self.pair(low, high)
            }
        }
    }

    /// `node` with `part` in place of its bits from `offset` on.
    pub fn insert(&mut self, node: Node, part: Node, offset: u32) -> Node {
        let end = offset + self.width(part);
        let (low, high) = (self.extract(node, 0, offset), self.extract(node, end, self.width(node) - end));
        self.concat(&[low, part, high])
    }

    /// Extends with zeros, or truncates.
    pub fn zero_extend(&mut self, node: Node, width: u32) -> Node {
        self.resize(node, width, |graph, added| graph.constant(0, added))
    }

    /// Extends with unknown bits, or truncates.
    pub fn any_extend(&mut self, node: Node, width: u32) -> Node {
        self.resize(node, width, Graph::unknown)
    }

    /// Extends with the sign, or truncates.
    pub fn sign_extend(&mut self, node: Node, width: u32) -> Node {
        let Expression { op, operands: [inner, ..], width: from } = self[node];
        match (op, self.as_constant(node)) {
            _ if width <= from => self.extract(node, 0, width),
            (Op::Constant(..), Some(value)) => {
                self.constant((value.sign_extended(from, 64) as i64).into(), width)
            }
            (Op::SignExtend, _) => self.sign_extend(inner, width),
            _ => self.intern(Op::SignExtend, &[node], width),
        }
    }

    /// The parts that a value is made of, each with its offset.
    pub fn leaves(&self, node: Node) -> Vec<(u32, Node)> {
        let (mut leaves, mut pending) = (Vec::new(), vec![(0, node)]);
        while let Some((offset, node)) = pending.pop() {
            match self[node] {
                Expression { op: Op::Concat, operands: [low, high, _], .. } => {
                    pending.extend([(offset + self.width(low), high), (offset, low)]);
                }
                _ if node == NONE => {}
                _ => leaves.push((offset, node)),
            }
        }
        leaves
    }

    /// Where a wide value falls into two, so that an operation on each bit can be done on each part.
    pub(super) fn seam(&self, node: Node) -> Option<u32> {
        let Expression { op, operands: [low, ..], width } = self[node];
        (op == Op::Concat && width > NARROW).then(|| self.width(low))
    }

    pub(super) fn halves(&mut self, node: Node, seam: u32) -> [Node; 2] {
        [self.extract(node, 0, seam), self.extract(node, seam, self.width(node) - seam)]
    }

    pub(super) fn is_extension(&self, node: Node) -> bool {
        let Expression { op, operands: [_, high, _], .. } = self[node];
        op == Op::SignExtend || op == Op::Concat && matches!(self[high].op, Op::Constant(..) | Op::Unknown)
    }

    pub(super) fn is_made_of_parts(&self, node: Node) -> bool {
        matches!(self[self.plain(node)].op, Op::Concat | Op::Constant(..))
    }

    fn resize(&mut self, node: Node, width: u32, filler: impl Fn(&mut Self, u32) -> Node) -> Node {
        if width <= self.width(node) {
            return self.extract(node, 0, width);
        }
        let high = filler(self, width - self.width(node));
        self.pair(node, high)
    }

    fn pair(&mut self, low: Node, high: Node) -> Node {
        if low == NONE || high == NONE {
            return low.max(high);
        }
        let (seam, width) = (self.width(low), self.width(low) + self.width(high));
        match (self[low], self[high]) {
            (Expression { op: Op::Constant(..), .. }, Expression { op: Op::Constant(..), .. })
                if width <= NARROW =>
            {
                let [low, high] = [low, high].map(|part| self.as_constant(part).unwrap_or(0));
                self.constant((high << seam | low).into(), width)
            }
            (
                Expression { op: Op::Extract { offset }, operands: [whole, ..], .. },
                Expression { op: Op::Extract { offset: next }, operands: [other, ..], .. },
            ) if whole == other && offset + seam == next => self.extract(whole, offset, width),
            (
                Expression { op: Op::Concat, operands: [inner, top, _], .. },
                Expression { op: Op::Constant(..), .. },
            ) if width <= NARROW && self.as_constant(top).is_some() => {
                let high = self.pair(top, high);
                self.pair(inner, high)
            }
            _ if self.traits[low].nesting.max(self.traits[high].nesting) >= MOST_NESTING => {
                self.unknown(width)
            }
            _ => self.intern(Op::Concat, &[low, high], width),
        }
    }
}
