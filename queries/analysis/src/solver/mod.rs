//! The one solver: a fact for each node of a graph.
//!
//! It goes forwards and is optimistic: a loop starts as "never executed" and grows, with widening, until it
//! holds everything that comes round; then it is narrowed again. Nodes outside loops are evaluated once, and
//! each loop a bounded number of times, so the work is linear in the graph.

mod affine;
mod evaluate;
mod relations;
mod supposition;
#[cfg(test)]
mod tests;

use index_vec::{IndexVec, index_vec};
use num_bigint::BigUint;
use rustc_hash::FxHashMap;

use self::evaluate::Evaluator;
use crate::domain::{Fact, Huge, Word};
use crate::graph::{Expression, Graph, NARROW, NONE, Node, Op};

// How often a value may grow round a loop before each kind of widening sets in.
const WIDEN_AFTER: u8 = 4;
const HURRY_AFTER: u8 = 7;
const GIVE_UP_AFTER: u8 = 20;
/// After this many rounds, or so many evaluations for each of its nodes, every value of the loop is unknown.
const MOST_ROUNDS: u8 = 240;
const MOST_EVALUATIONS: usize = 24;
/// So many evaluations are granted to any loop.
const SMALL_LOOP: usize = 4096;
const NARROWING_ROUNDS: u32 = 2;
const NODES_BETWEEN_POLLS: usize = 4096;

pub struct Solution {
    narrow: IndexVec<Node, Fact<u64>>,
    wide: FxHashMap<Node, Fact<BigUint>>,
}

/// Solves the graph, calling `poll` now and then.
pub fn solve(graph: &Graph, poll: &dyn Fn()) -> Solution {
    let count = graph.next().index();
    let mut solver = Solver {
        graph,
        solution: Solution { narrow: index_vec![Fact::never(0); count], wide: FxHashMap::default() },
        marks: index_vec![UNSEEN; count],
        changed: index_vec![0; count],
        poll,
        evaluated: 0,
    };
    solver.marks[NONE] = SOLVED;
    for node in (1..count).map(Node::new) {
        match graph[node].op {
            _ if solver.marks[node] == SOLVED => {}
            Op::Loop => solver.components(node),
            _ => solver.settle(node),
        }
    }
    solver.solution
}

impl Solution {
    /// The node must fit the word.
    #[inline]
    pub fn fact<W: Word>(&self, graph: &Graph, node: Node) -> Fact<W> {
        if graph.width(node) <= NARROW { self.narrow[node].cast() } else { self.wide(graph, node) }
    }

    /// Whether control can pass a gate.
    pub fn is_open(&self, gate: Node) -> bool {
        !self.narrow[gate].is_never()
    }

    /// Wide values that are only carried about are not stored.
    fn wide<W: Word>(&self, graph: &Graph, node: Node) -> Fact<W> {
        match graph[node] {
            Expression { op: Op::Concat, operands: [low, high, _], .. } => {
                self.fact::<W>(graph, low).below(&self.fact(graph, high))
            }
            Expression { width, .. } => {
                self.wide.get(&node).map_or(Fact::unknown(width), |it| it.map(W::from_big))
            }
        }
    }

    /// Returns whether the fact changed.
    fn set<W: Word>(&mut self, node: Node, fact: Fact<W>) -> bool {
        if fact.width <= NARROW {
            let fact = fact.cast::<u64>();
            std::mem::replace(&mut self.narrow[node], fact) != fact
        } else {
            let fact = fact.map(|word| word.to_big());
            self.wide.insert(node, fact.clone()) != Some(fact)
        }
    }
}

const UNSEEN: u32 = 0;
const SOLVED: u32 = u32::MAX;

struct Solver<'a> {
    graph: &'a Graph,
    solution: Solution,
    /// `UNSEEN`, `SOLVED`, or the place on the search's stack, counting from 1.
    marks: IndexVec<Node, u32>,
    /// The round that has to see each node's latest change, while its loop is being solved.
    changed: IndexVec<Node, u8>,
    poll: &'a dyn Fn(),
    evaluated: usize,
}

/// How a newly computed fact replaces the old one.
#[derive(Clone, Copy)]
enum Update {
    Replace,
    Clear,
    /// It has grown so many times before.
    Grow(u8),
    Narrow,
    Forget,
}

impl Solver<'_> {
    fn settle(&mut self, node: Node) {
        self.update(node, Update::Replace);
        self.marks[node] = SOLVED;
    }

    /// Solves `root` and all it needs, one strongly connected component at a time (Tarjan's search).
    fn components(&mut self, root: Node) {
        let mut stack = vec![root];
        // A node, its next operand, and the lowest place on the stack that it reaches.
        let mut path = vec![(root, 0, 1)];
        self.marks[root] = 1;
        while let Some((node, next, lowest)) = path.last_mut() {
            if let Some(&operand) = self.graph[*node].operands.get(*next) {
                *next += 1;
                if self.marks[operand] == UNSEEN {
                    stack.push(operand);
                    self.marks[operand] = stack.len() as u32;
                    path.push((operand, 0, self.marks[operand]));
                } else {
                    *lowest = self.marks[operand].min(*lowest);
                }
                continue;
            }
            let (node, lowest) = (*node, *lowest);
            path.pop();
            if lowest == self.marks[node] {
                let start = lowest as usize - 1;
                self.component(&mut stack[start..]);
                stack.truncate(start);
            } else if let Some(parent) = path.last_mut() {
                parent.2 = parent.2.min(lowest);
            }
        }
    }

    fn component(&mut self, nodes: &mut [Node]) {
        if let [only] = *nodes {
            return self.settle(only);
        }
        nodes.sort_unstable();
        for &node in &*nodes {
            self.update(node, Update::Clear);
            self.marks[node] = SOLVED;
        }
        let (loops, body): (Vec<Node>, Vec<Node>) =
            nodes.iter().partition(|&&node| self.graph[node].op == Op::Loop);
        let has_widened = self.grow(&loops, &body);
        for _ in 0..if has_widened { NARROWING_ROUNDS } else { 0 } {
            if loops.iter().filter(|&&node| self.update(node, Update::Narrow)).count() == 0 {
                break;
            }
            self.evaluate_all(&body);
        }
        nodes.iter().for_each(|&node| self.changed[node] = 0);
    }

    /// Grows the values that come round until they hold all that the body makes of them. Returns whether any
    /// was widened.
    fn grow(&mut self, loops: &[Node], body: &[Node]) -> bool {
        let budget = self.evaluated + MOST_EVALUATIONS * (loops.len() + body.len()) + SMALL_LOOP;
        let mut growth = vec![0; loops.len()];
        // A fact may also depend on nodes further back, so only a round that skips none can be the last.
        let mut skips = false;
        for round in 1..=MOST_ROUNDS {
            for &node in body {
                if (!skips || self.is_stale(node, round)) && self.update(node, Update::Replace) {
                    self.changed[node] = round;
                }
            }
            let mut grown = false;
            for (&node, growth) in loops.iter().zip(&mut growth) {
                if (!skips || self.is_stale(node, round)) && self.update(node, Update::Grow(*growth)) {
                    (*growth, self.changed[node], grown) = (*growth + 1, round + 1, true);
                }
            }
            if !grown && !skips {
                return growth.iter().any(|&growth| growth > WIDEN_AFTER);
            }
            if self.evaluated > budget {
                break;
            }
            skips = grown;
        }
        for &node in loops {
            self.update(node, Update::Forget);
        }
        self.evaluate_all(body);
        true
    }

    fn is_stale(&self, node: Node, round: u8) -> bool {
        self.graph[node].operands.iter().any(|&operand| self.changed[operand] >= round)
    }

    fn evaluate_all(&mut self, nodes: &[Node]) {
        for &node in nodes {
            self.update(node, Update::Replace);
        }
    }

    /// Returns whether the node's fact changed.
    fn update(&mut self, node: Node, update: Update) -> bool {
        self.evaluated += 1;
        if self.evaluated.is_multiple_of(NODES_BETWEEN_POLLS) {
            (self.poll)();
        }
        let Expression { op, operands: [first, second, _], width } = self.graph[node];
        let widest = match op {
            Op::Concat | Op::Unknown if width > NARROW => return false,
            Op::Extract { .. } if self.graph[first].op == Op::Unknown => width,
            Op::Assume | Op::Given => width.max(self.graph.width(self.graph[second].operands[0]).min(128)),
            _ => width.max(self.graph.width(first)),
        };
        match widest {
            ..=64 => self.update_in::<u64>(node, update),
            65..=128 => self.update_in::<u128>(node, update),
            _ if widest <= <Huge as Word>::BITS => self.update_in::<Huge>(node, update),
            _ if width <= <Huge as Word>::BITS => self.solution.set(node, Fact::<Huge>::unknown(width)),
            _ => false,
        }
    }

    #[inline(never)]
    fn update_in<W: Word>(&mut self, node: Node, update: Update) -> bool {
        let width = self.graph.width(node);
        let new = || Evaluator::new(self.graph, &self.solution).evaluate::<W>(node);
        let old = || self.solution.fact::<W>(self.graph, node);
        let fact = match update {
            Update::Replace => new(),
            Update::Clear => Fact::never(width),
            Update::Narrow => old().meet(&new()),
            Update::Forget => Fact::unknown(width),
            Update::Grow(times) => match old().join(&new()) {
                joined if joined == old() => return false,
                _ if times >= GIVE_UP_AFTER => Fact::unknown(width),
                joined if times >= WIDEN_AFTER => joined.widened(&old(), times >= HURRY_AFTER),
                joined => joined,
            },
        };
        self.solution.set(node, fact)
    }
}
