//! Which bits of a value can matter to anything: backwards from its users, one instruction at a time.
//!
//! Demand starts at nothing and grows to a fixed point. Whatever is not understood demands every bit.

use index_vec::index_vec;
use mir_machine::{Instruction, Operand};
use mir_target::{InstrFlags, Standard};
use num_bigint::BigUint;

use super::Values;
use super::isolated::Isolated;
use super::value::mask;
use crate::domain::{Binary, Unary};
use crate::graph::{Expression, Graph, NONE, Node, Op};

/// How many reads are followed for one question. Definitions beyond them are wholly demanded.
const MOST_READS: usize = 96;

impl Values {
    /// The bits that a definition of a virtual register writes and some user depends on. The elements of a
    /// vector lie side by side, the first lowest.
    pub fn demanded(&self, def: Operand) -> Option<BigUint> {
        let function = def.function;
        if function.cfg.incomplete || def.ty().is_some_and(|ty| ty.is_scalable()) || !is_followed(def) {
            return None;
        }
        let (mut slice, mut reads) = (vec![(def, def.readers())], 0);
        let mut next = 0;
        while let Some((_, readers)) = slice.get(next) {
            reads += readers.len();
            if reads > MOST_READS {
                slice.truncate(next);
                break;
            }
            for later in readers.clone().into_iter().flat_map(|reader| reader.instruction().defs()) {
                if is_followed(later)
                    && slice.len() < MOST_READS
                    && slice.iter().all(|(known, _)| *known != later)
                {
                    slice.push((later, later.readers()));
                }
            }
            next += 1;
        }
        let mut demands = vec![BigUint::ZERO; slice.len()];
        for _ in 0..MOST_READS {
            let before = demands.clone();
            for (place, (def, readers)) in slice.iter().enumerate().rev() {
                let of = |later: Operand| match slice.iter().position(|(known, _)| *known == later) {
                    Some(place) => demands[place].clone(),
                    None if later.is_dead() => BigUint::ZERO,
                    None => mask(self.width(later)),
                };
                let all = mask(self.width(*def));
                let follows =
                    |other: Operand| slice.iter().any(|(known, _)| known.register() == other.register());
                let each = readers
                    .iter()
                    .map(|&reader| self.through(*def, reader, &of, &follows).unwrap_or_else(|| all.clone()));
                demands[place] = each.fold(demands[place].clone(), |demand, more| demand | more) & all;
            }
            if demands == before {
                return demands.into_iter().next();
            }
        }
        None
    }

    fn width(&self, operand: Operand) -> u32 {
        self.lowered.graph.width(self.lowered.nodes[operand.id])
    }

    /// What one reader needs of a definition, given what is needed of the reader's own results.
    /// `follows` says whether an operand may change with the definition that is asked about.
    fn through(
        &self,
        def: Operand,
        reader: Operand,
        of: &dyn Fn(Operand) -> BigUint,
        follows: &dyn Fn(Operand) -> bool,
    ) -> Option<BigUint> {
        let instruction = reader.instruction();
        let offset = match reader.subregister() {
            _ if !reader.is_use() => return None,
            index if index.is_none() => 0,
            index => def.function.subtarget.index_range(index)?.offset,
        };
        let read = match instruction.operand(0) {
            _ if self.width(reader) == 0 => return None,
            Some(result) if instruction.is_phi() && self.width(result) == self.width(reader) => {
                Some(of(result))
            }
            _ => self.of_operand(reader, of, follows),
        };
        Some(read.unwrap_or_else(|| mask(self.width(reader))) << offset)
    }

    fn of_operand(
        &self,
        reader: Operand,
        of: &dyn Fn(Operand) -> BigUint,
        follows: &dyn Fn(Operand) -> bool,
    ) -> Option<BigUint> {
        let (instruction, whole) = (reader.instruction(), &self.lowered.graph);
        if !only_computes(instruction) || instruction.defs().any(|def| self.width(def) == 0) {
            return None;
        }
        // The other operands keep the parts of them that are constants.
        let isolated = Isolated::new(instruction, |graph, operand, width| {
            let leaves =
                whole.leaves(self.lowered.nodes[operand.id]).into_iter().filter(|_| !follows(operand));
            let constants = leaves
                .filter_map(|(offset, leaf)| Some((offset, whole.as_constant(leaf)?, whole.width(leaf))));
            let mut parts: Vec<_> = constants
                .map(|(offset, value, width)| (offset, graph.constant(value.into(), width)))
                .collect();
            graph.assemble(&mut parts, width).unwrap_or(NONE)
        })?;
        let (graph, leaf) = (&isolated.graph, isolated.nodes[reader.position()]);
        let mut demands = index_vec![BigUint::ZERO; graph.next().index()];
        for def in instruction.defs() {
            match isolated.nodes[def.position()] {
                NONE if of(def) != BigUint::ZERO => return None,
                node => demands[node] |= of(def),
            }
        }
        for node in demands.indices().skip(1).rev() {
            let demand = std::mem::take(&mut demands[node]) & mask(graph.width(node));
            match graph[node].op {
                _ if node == leaf => return Some(demand),
                _ if demand == BigUint::ZERO => {}
                // What an entry leaves unknown may depend on anything.
                Op::Unknown if node >= isolated.first_made && !leaves_bits_undefined(instruction) => {
                    return None;
                }
                Op::Loop => return None,
                _ => graph[node]
                    .operands
                    .into_iter()
                    .zip(backwards(graph, node, demand))
                    .for_each(|(operand, more)| demands[operand] |= more),
            }
        }
        None
    }
}

/// What a node needs of each of its operands.
fn backwards(graph: &Graph, node: Node, demand: BigUint) -> [BigUint; 3] {
    let Expression { op, operands, width } = graph[node];
    let [all_of_first, all_of_second, all_of_third] = operands.map(|operand| mask(graph.width(operand)));
    let (first_width, constant) = (graph.width(operands[0]), graph.as_constant(operands[1]));
    let amount = constant.map(|amount| amount.min(width.into()) as u32);
    let with_sign = |moved: BigUint, width: u32| {
        let sign = BigUint::from(u8::from(moved.bits() > width.into())) << (width - 1);
        moved & mask(width) | sign
    };
    let (upwards, nothing) = (mask(demand.bits() as u32), BigUint::ZERO);
    let first = match (op, amount) {
        (Op::Binary(Binary::And, _), _) if let Some(constant) = constant => demand & BigUint::from(constant),
        (Op::Binary(Binary::Or, _), _) if let Some(constant) = constant => {
            demand & (all_of_first ^ BigUint::from(constant))
        }
        (Op::Binary(Binary::And | Binary::Or | Binary::Xor, _), _) => {
            return [demand.clone(), demand, nothing];
        }
        (Op::Binary(Binary::Add | Binary::Sub | Binary::Mul, _), _) => {
            return [upwards.clone(), upwards, nothing];
        }
        (Op::Binary(Binary::Shl, _), Some(amount)) => demand >> amount,
        (Op::Binary(Binary::Shl, _), None) => upwards,
        (Op::Binary(Binary::LShr, _), Some(amount)) => demand << amount,
        (Op::Binary(Binary::AShr, _), Some(amount)) => with_sign(demand << amount, width),
        (Op::Binary(Binary::LShr | Binary::AShr, _), None) => {
            all_of_first ^ mask(demand.trailing_zeros().unwrap_or(0) as u32)
        }
        (Op::Unary(Unary::SwapBytes), _) => (0..width / 8)
            .fold(nothing.clone(), |swapped, byte| swapped << 8 | (&demand >> (8 * byte)) & mask(8)),
        (Op::Unary(Unary::ReverseBits), _) => (0..width.into())
            .fold(nothing.clone(), |reversed, bit| (reversed << 1) + u8::from(demand.bit(bit))),
        (Op::SignExtend, _) => with_sign(demand, first_width),
        (Op::Extract { offset }, _) => demand << offset,
        (Op::Concat, _) => return [demand.clone(), demand >> first_width, nothing],
        (Op::Select, _) => return [all_of_first, demand.clone(), demand],
        (Op::Assume | Op::Given, _) => demand,
        (Op::Binary(..), _) => all_of_first,
        _ => return [all_of_first, all_of_second, all_of_third],
    };
    [first, all_of_second, nothing]
}

fn is_followed(def: Operand) -> bool {
    let register = def.virtual_register().map(|register| &def.function.virtuals[register]);
    def.is_def()
        && def.subregister().is_none()
        && register.is_some_and(|register| !register.in_broken_instruction)
}

/// Whether all that it does is to compute its results. A flag or a hint makes them poison for some values of any bit.
fn only_computes(instruction: Instruction) -> bool {
    let effects = InstrFlags::MAY_LOAD
        | InstrFlags::MAY_STORE
        | InstrFlags::UNMODELED_SIDE_EFFECTS
        | InstrFlags::TERMINATOR
        | InstrFlags::CALL;
    let is_hint = matches!(
        instruction.standard(),
        Some(Standard::G_ASSERT_ZEXT | Standard::G_ASSERT_SEXT | Standard::G_ASSERT_ALIGN)
    );
    !instruction.is(effects) && instruction.flags().is_empty() && !is_hint
}

fn leaves_bits_undefined(instruction: Instruction) -> bool {
    use Standard::*;
    matches!(instruction.standard(), Some(G_ANYEXT | G_SHUFFLE_VECTOR | SUBREG_TO_REG))
}
