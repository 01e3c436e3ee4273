//! A function as a graph of primitive operations on bit strings.
//!
//! Equal expressions are one node, and each constructor simplifies, so a value is recognised through copies,
//! subregisters, vectors and condition flags. A vector or a register tuple is its parts side by side. A node
//! comes after its operands, except that a `Loop` is given its operand later.

mod arithmetic;
mod conditions;
mod parts;

use index_vec::IndexVec;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::domain::{
    Binary, Comparison, Denormals, FloatMode, FloatOp, FpClasses, Outcomes, Promises, Unary, Word,
};

mir_syntax::index_type!(pub Node);

/// Stands where an operation has no operand, and for a value whose width is not known.
pub const NONE: Node = Node::from_raw_unchecked(0);

/// Facts this wide or less are kept in machine words.
pub const NARROW: u32 = 64;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    /// The low and the high half of a narrow constant. A wider one is a `Concat`.
    Constant(u32, u32),
    /// One fixed value of which nothing is known.
    Unknown,
    Unary(Unary),
    /// A third operand is a value that the other two are both made from.
    Binary(Binary, Promises),
    Compare(Comparison),
    SignExtend,
    Extract {
        offset: u32,
    },
    /// The low part, then the high part.
    Concat,
    /// A condition, the value if true, the value if false.
    Select,
    Float(FloatOp, FloatMode),
    FloatCompare(Outcomes, Denormals),
    IsClass(FpClasses),
    /// A value, where a condition is known to be true.
    Assume,
    /// A value, where the result is poison unless a condition is true.
    Given,
    /// A mask with a bit for each thread: the bit of this thread, and the mask of active threads.
    LaneMask,
    /// This thread's bit of a mask.
    Lane,
    /// Has a value only if control can get somewhere: the gate of a block, and the condition of an edge from it.
    Gate,
    /// A gate, the value if control came that way, and the value if it came another way, if there is one.
    Merge,
    /// A value that comes round a loop.
    Loop,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Expression {
    pub op: Op,
    pub operands: [Node; 3],
    pub width: u32,
}

/// What follows from a node's operands, worked out once.
#[derive(Clone, Copy, Default)]
struct Traits {
    /// Made from `undef`, so that two reads may differ.
    unstable: bool,
    /// How deeply `Concat`s nest.
    nesting: u8,
    /// Counts down along the operations that follow the upper bits of a product with a constant.
    nearness: u8,
}

pub struct Graph {
    expressions: IndexVec<Node, Expression>,
    traits: IndexVec<Node, Traits>,
    known: FxHashMap<Expression, Node>,
}

/// A few nodes near another.
pub type Nearby = SmallVec<Node, 24>;

impl std::ops::Index<Node> for Graph {
    type Output = Expression;

    #[inline]
    fn index(&self, node: Node) -> &Expression {
        &self.expressions[node]
    }
}

impl Graph {
    pub fn with_capacity(nodes: usize) -> Self {
        let mut graph = Self {
            expressions: IndexVec::with_capacity(nodes),
            traits: IndexVec::with_capacity(nodes),
            known: FxHashMap::with_capacity_and_hasher(nodes, Default::default()),
        };
        graph.expressions.push(Expression { op: Op::Unknown, operands: [NONE; 3], width: 0 });
        graph.traits.push(Traits::default());
        graph
    }

    /// The node that will be made next.
    pub fn next(&self) -> Node {
        self.expressions.next_idx()
    }

    /// Frees what only building needs.
    pub fn finish(&mut self) {
        self.known = FxHashMap::default();
    }

    #[inline]
    pub fn width(&self, node: Node) -> u32 {
        self[node].width
    }

    /// The low `width` bits of a number, with its sign repeated above.
    pub fn constant(&mut self, value: i128, width: u32) -> Node {
        if width > NARROW {
            let words: Vec<_> = (0..width)
                .step_by(NARROW as usize)
                .map(|offset| self.constant(value >> offset.min(127), NARROW.min(width - offset)))
                .collect();
            return self.concat(&words);
        }
        let value = value as u64 & u64::mask(width);
        self.intern(Op::Constant(value as u32, (value >> 32) as u32), &[], width)
    }

    pub fn truth(&mut self, truth: bool) -> Node {
        self.constant(truth.into(), 1)
    }

    /// The value of a constant that fits a word, however wide it is.
    #[inline]
    pub fn as_constant(&self, node: Node) -> Option<u64> {
        match self[node] {
            Expression { op: Op::Constant(low, high), .. } => Some(u64::from(high) << 32 | u64::from(low)),
            Expression { op: Op::Concat, operands: [low, high, _], width } if width > NARROW => {
                self.as_constant(high).filter(|&high| high == 0).and_then(|_| self.as_constant(low))
            }
            _ => None,
        }
    }

    pub fn unknown(&mut self, width: u32) -> Node {
        self.push(Op::Unknown, &[], width)
    }

    pub fn undefined(&mut self, width: u32) -> Node {
        let node = self.unknown(width);
        self.traits[node].unstable = node != NONE;
        node
    }

    pub fn float(&mut self, operation: FloatOp, mode: FloatMode, operands: &[Node], width: u32) -> Node {
        if width > NARROW || operands.iter().any(|&operand| self.width(operand) > NARROW) {
            return self.unknown(width);
        }
        // Not shared: two equal operations may give different NaNs.
        self.push(Op::Float(operation, mode), operands, width)
    }

    /// The value without the conditions that it was read under.
    #[inline]
    pub fn plain(&self, mut node: Node) -> Node {
        while matches!(self[node].op, Op::Assume | Op::Given) {
            node = self[node].operands[0];
        }
        node
    }

    /// Whether the two are equal on every execution.
    #[inline]
    pub fn same(&self, a: Node, b: Node) -> bool {
        self.plain(a) == self.plain(b) && self.is_stable(a)
    }

    #[inline]
    pub fn is_stable(&self, node: Node) -> bool {
        !self.traits[node].unstable
    }

    /// The operands that a node is a function of, in the same round of every loop.
    #[inline]
    pub fn inputs(&self, node: Node) -> &[Node] {
        let Expression { op, operands, .. } = &self[node];
        let count = match op {
            Op::Loop | Op::LaneMask | Op::Lane => 0,
            Op::Assume | Op::Given => 1,
            Op::Binary(..) => 2,
            _ => operands.iter().take_while(|&&operand| operand != NONE).count(),
        };
        &operands[..count]
    }

    /// The inputs that are computed, and are not poison, whenever the node has a value.
    #[inline]
    fn certain_inputs(&self, node: Node) -> &[Node] {
        match self[node].op {
            Op::Select => &self[node].operands[..1],
            Op::Merge | Op::Gate => &[],
            _ => self.inputs(node),
        }
    }

    /// A node and those it is made from by way of `inputs`, nearest first, as many as `limit`. Constants are
    /// left out.
    fn ancestors(&self, node: Node, limit: usize, inputs: impl Fn(&Self, Node) -> &[Node]) -> Nearby {
        let mut found = Nearby::new();
        let add = |found: &mut Nearby, node: Node| {
            let node = self.plain(node);
            if found.len() < limit && !matches!(self[node].op, Op::Constant(..)) && !found.contains(&node) {
                found.push(node);
            }
        };
        add(&mut found, node);
        let mut next = 0;
        while next < found.len() && found.len() < limit {
            inputs(self, found[next]).iter().for_each(|&input| add(&mut found, input));
            next += 1;
        }
        found
    }

    fn intern(&mut self, op: Op, operands: &[Node], width: u32) -> Node {
        let expression = Expression::new(op, operands, width);
        if width == 0 || operands.iter().any(|&operand| !self.is_stable(operand)) {
            return self.push(op, operands, width);
        }
        let next = self.next();
        let node = *self.known.entry(expression).or_insert(next);
        if node == next { self.push(op, operands, width) } else { node }
    }

    fn push(&mut self, op: Op, operands: &[Node], width: u32) -> Node {
        if width == 0 {
            return NONE;
        }
        let values = if matches!(op, Op::Gate) { &[] } else { operands };
        let unstable = values.iter().any(|&operand| !self.is_stable(operand));
        let nesting = match op {
            Op::Concat => 1 + self.traits[operands[0]].nesting.max(self.traits[operands[1]].nesting),
            _ => 0,
        };
        let expression = Expression::new(op, operands, width);
        self.traits.push(Traits { unstable, nesting, nearness: self.nearness(expression) });
        self.expressions.push(expression)
    }
}

impl Expression {
    #[inline]
    fn new(op: Op, given: &[Node], width: u32) -> Self {
        Self { op, operands: std::array::from_fn(|index| given.get(index).copied().unwrap_or(NONE)), width }
    }
}
