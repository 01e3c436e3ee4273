//! Reaching definitions, in SSA form whatever the form of the function.
//!
//! Registers are cut into *parts* that no write splits: the units of a physical register, and runs of lanes
//! of a virtual one. Each part of each register operand has one *source*. Where paths with different sources
//! meet, a *merge* stands at the start of the block, like a PHI.

mod merges;
mod parts;
mod rename;

use index_vec::IndexVec;
use mir_target::{LaneMask, RegUnit};

use crate::{BlockId, Function, Grouped, InstructionId, Operand, OperandId, VirtualId};

mir_syntax::index_type!(pub MergeId);
mir_syntax::index_type!(PartId);

pub struct Reaching {
    parts: IndexVec<PartId, Part>,
    /// Where the slots of each operand start, and last of all where they end.
    starts: Vec<u32>,
    slots: Vec<(PartId, Source)>,
    merges: IndexVec<MergeId, Merge>,
    inputs: Grouped<MergeId, (Option<BlockId>, Source)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Part {
    /// Some registers are wider than their units say: `$eax` and `$rax` have the same ones.
    Unit(RegUnit),
    Lanes(VirtualId, LaneMask),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Source {
    /// Of several operands of one instruction that write a part, the first.
    Definition(OperandId),
    Merge(MergeId),
    /// Not written since the function was entered.
    Entry,
    /// Changed by a call.
    Clobber(InstructionId),
    /// Left without a value by a write of other lanes that is marked `undef`.
    Undefined,
    /// Not to be told: the block is unreachable or a landing pad, or a bundle both writes the part and reads
    /// it without `internal`.
    Unknown,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Reach {
    pub part: Part,
    pub source: Source,
}

#[derive(Clone, Copy, Debug)]
pub struct Merge {
    pub block: BlockId,
    pub part: Part,
}

impl Reaching {
    pub(crate) fn new(function: &Function) -> Reaching {
        let mut parts = parts::Parts::new(function);
        let merges = merges::place(function, &parts);
        let merges_by_block = Grouped::new(
            function.body.blocks.len(),
            merges.iter_enumerated().map(|(id, &(block, _))| (block, id)),
        );
        let inputs = rename::link(function, &mut parts, &merges, &merges_by_block);
        Reaching {
            inputs: Grouped::new(merges.len(), inputs.iter().copied()),
            merges: merges.iter().map(|&(block, part)| Merge { block, part: parts.parts[part] }).collect(),
            parts: parts.parts,
            starts: parts.starts,
            slots: parts.slots,
        }
    }

    /// What is in each part of a register operand just before its instruction runs; for an input of a PHI, at
    /// the end of the block that it comes from. For a definition, that is what it overwrites.
    pub fn of(&self, operand: OperandId) -> impl ExactSizeIterator<Item = Reach> + Clone {
        let slots =
            &self.slots[self.starts[operand.index()] as usize..self.starts[operand.index() + 1] as usize];
        slots.iter().map(|&(part, source)| Reach { part: self.parts[part], source })
    }

    /// The source of all the parts of `operand`, if they have the same one.
    pub fn only_source(&self, operand: OperandId) -> Option<Source> {
        let mut sources = self.of(operand).map(|reach| reach.source);
        sources.next().filter(|&first| sources.all(|source| source == first))
    }

    pub fn merge(&self, id: MergeId) -> Merge {
        self.merges[id]
    }

    pub fn merge_count(&self) -> usize {
        self.merges.len()
    }

    /// The source at the end of each reachable predecessor. An input from no block stands for entering the
    /// function, or for leaving a predecessor in its middle.
    pub fn inputs(&self, merge: MergeId) -> &[(Option<BlockId>, Source)] {
        &self.inputs[merge]
    }

    /// Every source that can reach `operand`, through any number of merges, sorted.
    pub fn origins(&self, operand: OperandId) -> Vec<Source> {
        let mut pending: Vec<_> = self.of(operand).map(|reach| reach.source).collect();
        let mut seen = rustc_hash::FxHashSet::default();
        while let Some(source) = pending.pop() {
            if let (true, Source::Merge(merge)) = (seen.insert(source), source) {
                pending.extend(self.inputs(merge).iter().map(|&(_, source)| source));
            }
        }
        let mut origins: Vec<_> =
            seen.into_iter().filter(|source| !matches!(source, Source::Merge(_))).collect();
        origins.sort_unstable();
        origins
    }
}

impl<'f> Operand<'f> {
    /// The one operand that wrote all of what this one reads. It may name a wider or a narrower register.
    pub fn reaching_definition(self) -> Option<Operand<'f>> {
        match self.function.reaching().only_source(self.id)? {
            Source::Definition(id) => Some(self.function.operand(id)),
            _ => None,
        }
    }
}
