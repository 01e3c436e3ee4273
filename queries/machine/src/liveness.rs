//! Who reads a definition, and where a register holds a value that is still to be read.

mod range;
#[cfg(test)]
mod tests;

use rustc_hash::FxHashSet;

pub use self::range::LiveRange;
use crate::{Function, Grouped, InstructionId, MergeId, Operand, OperandId, Part, Source};

/// The links of the reaching definitions, turned round.
pub(crate) struct Readers {
    of_instruction: Grouped<InstructionId, (Part, Reader)>,
    of_merge: Grouped<MergeId, Reader>,
}

#[derive(Clone, Copy)]
enum Reader {
    Operand(OperandId),
    Merge(MergeId),
}

impl<'f> Operand<'f> {
    /// The operands that may read what this definition writes, in layout order. Debug and `undef` uses read
    /// nothing.
    pub fn readers(self) -> Vec<Operand<'f>> {
        let function = self.function;
        let links = function.readers.get_or_init(|| Readers::new(function));
        let is_written = |part: Part| function.reaching().of(self.id).any(|reach| reach.part == part);
        let direct = links.of_instruction[self.instruction().id].iter().filter(|(part, _)| is_written(*part));
        let mut pending: Vec<_> = direct.map(|&(_, reader)| reader).collect();
        let (mut readers, mut seen) = (Vec::new(), FxHashSet::default());
        while let Some(reader) = pending.pop() {
            match reader {
                Reader::Operand(operand) => readers.push(operand),
                Reader::Merge(merge) if seen.insert(merge) => pending.extend(&links.of_merge[merge]),
                Reader::Merge(_) => {}
            }
        }
        readers.sort_unstable();
        readers.dedup();
        readers.into_iter().map(|id| function.operand(id)).collect()
    }
}

impl Readers {
    fn new(function: &Function) -> Readers {
        let reaching = function.reaching();
        let (mut of_instruction, mut of_merge) = (Vec::new(), Vec::new());
        let mut link = |source, part, reader| match source {
            Source::Definition(id) => {
                of_instruction.push((function.operand(id).instruction().id, (part, reader)))
            }
            Source::Merge(merge) => of_merge.push((merge, reader)),
            _ => {}
        };
        for operand in function.operands().filter(|&operand| is_read(operand)) {
            reaching
                .of(operand.id)
                .for_each(|reach| link(reach.source, reach.part, Reader::Operand(operand.id)));
        }
        for merge in (0..reaching.merge_count()).map(MergeId::new) {
            let part = reaching.merge(merge).part;
            reaching.inputs(merge).iter().for_each(|&(_, source)| link(source, part, Reader::Merge(merge)));
        }
        Readers {
            of_instruction: Grouped::new(function.body.instructions.len(), of_instruction.iter().copied()),
            of_merge: Grouped::new(reaching.merge_count(), of_merge.iter().copied()),
        }
    }
}

fn is_read(operand: Operand) -> bool {
    operand.is_use() && !operand.is_undef() && !operand.instruction().is_debug()
}
