//! What the IR says of values that come from outside: loads from the constant pool or with a `!range`, and `vscale`.

use mir_machine::{Instruction, Referent};
use mir_syntax::body::{MemoryOperand, OperandKind, ReferenceKind};
use mir_target::Standard;

use super::{Fault, Semantics, literals};
use crate::domain::Binary;
use crate::graph::{Graph, Node};

impl Semantics<'_> {
    /// The bits that are read for one element: `width` of them, or as many as the memory operand says.
    pub(super) fn loaded(
        &self,
        graph: &mut Graph,
        instruction: Instruction,
        width: Option<u32>,
    ) -> Result<Node, Fault> {
        let memory = match instruction.memory_operands() {
            [only] => Some(only),
            _ => None,
        };
        let result = instruction.operand(0).and_then(|def| def.ty());
        let element = memory.and_then(|memory| memory.ty).and_then(|ty| {
            let same_shape = result.is_none_or(|it| {
                (it.element_count(), it.is_scalable()) == (ty.element_count(), ty.is_scalable())
            });
            same_shape.then(|| self.function.element_size(ty))
        });
        let plain = result.filter(|_| instruction.standard() == Some(Standard::G_LOAD));
        let width = width.or(element).or(plain.map(|ty| self.function.element_size(ty)));
        let width = width.filter(|&width| width > 0).ok_or(Fault::Operand)?;
        if let Some(constant) = memory.and_then(|memory| self.pooled(graph, instruction, memory, width)) {
            return Ok(constant);
        }
        let ranges =
            memory.filter(|_| element == Some(width)).and_then(|memory| self.ranges(graph, memory, width));
        Ok(match ranges {
            Some(ranges) if !ranges.is_empty() => graph.any_within(&ranges),
            _ => graph.unknown(width),
        })
    }

    pub(super) fn vscale(&self, graph: &mut Graph, width: u32) -> Node {
        let range = self.function.ir().and_then(|ir| ir.attribute("vscale_range")).unwrap_or("1,0");
        let (min, max) = range.split_once(',').unwrap_or((range, range));
        match [min, max].map(|bound| bound.trim().parse::<u32>()) {
            [Ok(min), Ok(max)] if width >= 32 => {
                let bounds = (
                    graph.constant(min.into(), width),
                    graph.constant(if max == 0 { -1 } else { max.into() }, width),
                );
                graph.any_within(&[bounds])
            }
            _ => graph.unknown(width),
        }
    }

    /// The entry of the constant pool that an instruction names, if it loads all of it.
    fn pooled(
        &self,
        graph: &mut Graph,
        load: Instruction,
        memory: &MemoryOperand,
        width: u32,
    ) -> Option<Node> {
        let function = self.function;
        let constant = load.operands().find(|it| it.reference_kind() == Some(ReferenceKind::Constant))?;
        let (OperandKind::Reference { offset: 0, .. }, Referent::Entry(entry)) =
            (constant.kind(), constant.referent())
        else {
            return None;
        };
        // The same operand may name a slot of the GOT that holds the constant's address.
        let is_from_pool = function.text[memory.span].contains("from constant-pool") && memory.offset == 0;
        if !is_from_pool || function.subtarget.data_layout().is_big_endian() {
            return None;
        }
        literals::integers(graph, &function.text[function.tables.constants[entry as usize].value?], width)
    }

    /// The first and the last value of each pair of a `!range`.
    fn ranges(&self, graph: &mut Graph, memory: &MemoryOperand, width: u32) -> Option<Vec<(Node, Node)>> {
        let function = self.function;
        let reference = memory.range.filter(|&range| matches!(function.referents[range], Referent::Ir(_)))?;
        let node = function.context.module.as_ref()?.metadata(function.body.references[reference].number?)?;
        let bounds = node.operands().map(|operand| {
            let (ty, number) = operand.split_once(' ')?;
            literals::integer(
                graph,
                number.trim(),
                ty.strip_prefix('i')?.parse().ok().filter(|&it| it == width)?,
            )
        });
        let bounds: Vec<_> = bounds.collect::<Option<_>>()?;
        let one = graph.constant(1, width);
        Some(
            bounds
                .as_chunks::<2>()
                .0
                .iter()
                .map(|pair| (pair[0], graph.binary(Binary::Sub, pair[1], one)))
                .collect(),
        )
    }
}
