//! The target-independent opcodes that move bits about, whose operands a table cannot name.

use mir_machine::{Instruction, Operand};
use mir_syntax::body::Type;
use mir_target::Standard::{self, *};

use super::{Fault, Semantics};
use crate::graph::{Graph, NONE, Node};

/// How many instructions are looked at to show that a value is not poison, or was not merely copied.
const SEARCH: usize = 24;

/// One instruction with the nodes of its operands. Each method gives `None` where an operand does not fit.
pub(super) struct Site<'a, 'f> {
    pub semantics: &'a Semantics<'f>,
    pub graph: &'a mut Graph,
    pub instruction: Instruction<'f>,
    nodes: &'a mut [Node],
}

impl<'f> Semantics<'f> {
    /// `None` if the opcode is not one of these.
    pub(super) fn structural(
        &self,
        graph: &mut Graph,
        instruction: Instruction<'f>,
        opcode: Standard,
        nodes: &mut [Node],
    ) -> Option<Result<(), Fault>> {
        let mut site = Site { semantics: self, graph, instruction, nodes };
        let result = match opcode {
            COPY => site.copy(),
            KILL => site.kill(),
            G_IMPLICIT_DEF => site.width(0).map(|width| site.graph.undefined(width)),
            G_FREEZE => site.source(1).filter(|_| instruction.operand(1).is_some_and(is_never_poison)),
            EXTRACT_SUBREG => site.extract_subregister(),
            INSERT_SUBREG => site.source(1).and_then(|base| site.insert_subregister(base, 2)),
            SUBREG_TO_REG => site.subregister_to_register(),
            REG_SEQUENCE => site.sequence(),
            G_BITCAST => site.bitcast(),
            G_EXTRACT => site.extract(),
            G_INSERT => site.insert(),
            G_MERGE_VALUES | G_CONCAT_VECTORS | G_BUILD_VECTOR | G_BUILD_VECTOR_TRUNC => site.merge(opcode),
            G_UNMERGE_VALUES => return Some(site.unmerge().ok_or(Fault::Operand)),
            G_SPLAT_VECTOR => site.splat(),
            G_STEP_VECTOR => site.steps(),
            G_EXTRACT_VECTOR_ELT => site.extract_element(),
            G_INSERT_VECTOR_ELT => site.insert_element(),
            G_EXTRACT_SUBVECTOR => site.extract_subvector(),
            G_INSERT_SUBVECTOR => site.insert_subvector(),
            G_SHUFFLE_VECTOR => site.shuffle(),
            G_VECTOR_COMPRESS => site.compress(),
            _ => return None,
        };
        Some(result.and_then(|node| site.define(0, node)).ok_or(Fault::Operand))
    }
}

impl<'f> Site<'_, 'f> {
    pub fn source(&self, position: usize) -> Option<Node> {
        self.instruction.operand(position).filter(|operand| operand.is_use())?;
        Some(self.nodes[position]).filter(|&node| node != NONE)
    }

    pub fn width(&self, position: usize) -> Option<u32> {
        Some(self.semantics.width(self.instruction.operand(position)?)).filter(|&width| width > 0)
    }

    pub fn ty(&self, position: usize) -> Option<Type> {
        self.instruction.operand(position)?.ty()
    }

    pub fn number(&self, position: usize) -> Option<u32> {
        self.instruction.operand(position)?.immediate()?.try_into().ok()
    }

    fn define(&mut self, position: usize, node: Node) -> Option<()> {
        let fits =
            self.instruction.operand(position)?.is_def() && self.width(position)? == self.graph.width(node);
        fits.then(|| self.nodes[position] = node)
    }

    /// Whether the bits of all its operands can be laid side by side, whatever their types. That takes fixed
    /// sizes, and on a big-endian back end one size of element.
    fn is_flat(&self) -> bool {
        let function = self.semantics.function;
        let types = || self.instruction.explicit_operands().filter(|it| it.is_register()).map(Operand::ty);
        let Some(vector) = types().flatten().find(|ty| ty.is_vector()) else { return true };
        let alike = |ty: Option<Type>| {
            ty.is_some_and(|ty| function.element_size(ty) == function.element_size(vector))
        };
        !types().flatten().any(Type::is_scalable)
            && (!function.subtarget.data_layout().is_big_endian() || types().all(alike))
    }

    fn copy(&mut self) -> Option<Node> {
        let (source, width) = (self.source(1)?, self.width(0)?);
        if self.ty(0) != self.ty(1) && !self.is_flat() {
            return None;
        }
        Some(if self.semantics.conventions.copies_resize {
            self.graph.zero_extend(source, width)
        } else {
            source
        })
    }

    /// It changes no bit, so a physical register holds what it held.
    fn kill(&mut self) -> Option<Node> {
        self.instruction.operand(0)?.physical_register()?;
        Some(self.nodes[0])
    }

    fn range(&self, position: usize) -> Option<(u32, u32)> {
        let index = self.instruction.operand(position)?.subregister_index()?;
        self.semantics.function.subtarget.index_range(index).map(|range| (range.offset, range.size))
    }

    fn extract_subregister(&mut self) -> Option<Node> {
        let (offset, size) = self.range(2)?;
        self.graph.part(self.source(1)?, offset, size)
    }

    /// `base` with the register at `position` put at the index that follows it.
    fn insert_subregister(&mut self, base: Node, position: usize) -> Option<Node> {
        let (offset, size) = self.range(position + 1)?;
        let part = self.source(position).filter(|&part| self.graph.width(part) == size);
        let part = part.unwrap_or_else(|| self.graph.unknown(size));
        (offset + size <= self.graph.width(base)).then(|| self.graph.insert(base, part, offset))
    }

    /// The rest is zero only because the instruction that made the source cleared it; a copy does not.
    fn subregister_to_register(&mut self) -> Option<Node> {
        let (source, width) = (self.instruction.operand(2)?, self.width(0)?);
        let cleared = self.number(1)? == 0
            && (self.semantics.conventions.clears_above)(self.width(2)?)
            && is_computed(source);
        let base = if cleared { self.graph.constant(0, width) } else { self.graph.unknown(width) };
        self.insert_subregister(base, 2)
    }

    fn sequence(&mut self) -> Option<Node> {
        let mut parts = Vec::new();
        for position in (1..self.instruction.explicit_operands().count()).step_by(2) {
            let (offset, size) = self.range(position + 1)?;
            let part = self.source(position).filter(|&part| self.graph.width(part) == size);
            parts.push((offset, part.unwrap_or_else(|| self.graph.unknown(size))));
        }
        self.graph.assemble(&mut parts, self.width(0)?)
    }

    fn bitcast(&mut self) -> Option<Node> {
        let (to, from) = (self.ty(0)?, self.ty(1)?);
        if to.is_scalable() || from.is_scalable() {
            return self.source(1).filter(|_| to.element_count() == from.element_count());
        }
        if !self.semantics.function.subtarget.data_layout().is_big_endian() {
            return self.source(1);
        }
        // The first element is the most significant.
        let mut node = self.source(1).filter(|_| self.width(0) == self.width(1))?;
        for ty in [from, to] {
            let mut elements = self.graph.split(node, ty.element_count());
            elements.reverse();
            node = self.graph.concat(&elements);
        }
        Some(node)
    }

    fn extract(&mut self) -> Option<Node> {
        self.graph.part(self.source(1).filter(|_| self.is_flat())?, self.number(2)?, self.width(0)?)
    }

    fn insert(&mut self) -> Option<Node> {
        let (base, part, offset) = (self.source(1)?, self.source(2)?, self.number(3)?);
        let fits = offset.checked_add(self.graph.width(part))? <= self.graph.width(base);
        (fits && self.is_flat()).then(|| self.graph.insert(base, part, offset))
    }

    fn merge(&mut self, opcode: Standard) -> Option<Node> {
        let (ty, positions) = (self.ty(0)?, 1..self.instruction.explicit_operands().count());
        let mut parts: Vec<_> = positions.map(|position| self.source(position)).collect::<Option<_>>()?;
        if ty.is_scalable() {
            return self.graph.any_of(&parts);
        }
        if opcode == G_BUILD_VECTOR_TRUNC {
            let size = self.semantics.function.element_size(ty);
            parts = parts.into_iter().map(|part| self.graph.part(part, 0, size)).collect::<Option<_>>()?;
        }
        let total: u64 = parts.iter().map(|&part| u64::from(self.graph.width(part))).sum();
        (total == u64::from(self.width(0)?) && (opcode == G_BUILD_VECTOR_TRUNC || self.is_flat()))
            .then(|| self.graph.concat(&parts))
    }

    fn unmerge(&mut self) -> Option<()> {
        let count = self.instruction.explicit_operands().count().checked_sub(1)?;
        let (source, width) = (self.source(count)?, self.width(0)?);
        let scalable = self.ty(count)?.is_scalable() && self.ty(0)?.is_scalable();
        if !scalable
            && (!self.is_flat() || u64::from(width) * count as u64 != u64::from(self.graph.width(source)))
        {
            return None;
        }
        (0..count).try_for_each(|position| {
            let part = if scalable {
                self.graph.any_of(&[source])
            } else {
                self.graph.part(source, position as u32 * width, width)
            };
            self.define(position, part?)
        })
    }
}

/// Whether it is made only from constants and frozen values, by operations that never give poison.
fn is_never_poison(operand: Operand) -> bool {
    all_definitions(operand, |instruction| match instruction.standard()? {
        G_CONSTANT | G_FCONSTANT | G_FREEZE | G_FRAME_INDEX | G_GLOBAL_VALUE => Some(false),
        COPY | G_ADD | G_SUB | G_MUL | G_AND | G_OR | G_XOR | G_ZEXT | G_SEXT | G_TRUNC | G_SEXT_INREG
        | G_ICMP | G_SELECT | G_UMIN | G_UMAX | G_SMIN | G_SMAX | G_BUILD_VECTOR | G_MERGE_VALUES
        | G_UNMERGE_VALUES | G_BITCAST | G_CTPOP | G_CTLZ | G_CTTZ | G_BSWAP | G_BITREVERSE => {
            instruction.flags().is_empty().then_some(true)
        }
        _ => None,
    })
}

/// Whether an instruction of the back end wrote it, perhaps before copies and PHIs of the whole register.
fn is_computed(operand: Operand) -> bool {
    all_definitions(operand, |instruction| match instruction.standard() {
        None => Some(false),
        Some(COPY | PHI) => Some(true),
        Some(_) => None,
    })
}

/// Whether `judge` accepts each instruction that a value comes from. It says whether to go on to its operands.
fn all_definitions(operand: Operand, judge: impl Fn(Instruction) -> Option<bool>) -> bool {
    let (mut pending, mut seen) = (vec![operand], Vec::new());
    while let Some(operand) = pending.pop() {
        let whole =
            operand.virtual_register().filter(|_| operand.subregister().is_none() && !operand.is_undef());
        let Some(definition) = whole.and_then(|register| operand.function.only_definition(register)) else {
            return false;
        };
        let instruction = definition.instruction();
        match judge(instruction) {
            _ if seen.contains(&instruction) => continue,
            Some(goes_on) if seen.len() < SEARCH => pending.extend(instruction.uses().filter(|_| goes_on)),
            _ => return false,
        }
        seen.push(instruction);
    }
    true
}
