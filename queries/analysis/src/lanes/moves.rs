//! Where COPY, PHI, REG_SEQUENCE, INSERT_SUBREG and EXTRACT_SUBREG put the lanes of each input.

use mir_machine::{Instruction, Operand, VirtualId};
use mir_target::{ClassFlags, LaneMask, Standard, SubRegIndex};

/// One input of such an instruction, on its way into a virtual register.
#[derive(Clone, Copy)]
pub struct Move<'f> {
    pub input: Operand<'f>,
    pub result: VirtualId,
    result_index: SubRegIndex,
    shape: Shape,
}

#[derive(Clone, Copy)]
enum Shape {
    Whole,
    /// The input becomes this part of the result.
    Into(SubRegIndex),
    /// The input becomes all but this part of the result.
    Around(SubRegIndex),
    /// This part of the input becomes the result.
    OutOf(SubRegIndex),
}

/// Whether the value of `definition` is made of the lanes of other registers.
pub(super) fn is_moved(definition: Operand) -> bool {
    definition.position() == 0 && only_moves(definition.instruction())
}

fn only_moves(instruction: Instruction) -> bool {
    use Standard::*;
    let has_index = |position| instruction.operand(position).and_then(Operand::subregister_index).is_some();
    !instruction.is_broken()
        && match instruction.standard() {
            Some(COPY | PHI | REG_SEQUENCE) => true,
            Some(INSERT_SUBREG) => has_index(3),
            Some(EXTRACT_SUBREG) => has_index(2),
            _ => false,
        }
}

impl<'f> Move<'f> {
    pub(super) fn of(input: Operand<'f>) -> Option<Move<'f>> {
        let instruction = Some(input.instruction()).filter(|&instruction| only_moves(instruction))?;
        let result = instruction.operand(0).filter(|result| result.is_def() && input.is_use())?;
        let index = |position| instruction.operand(position).and_then(Operand::subregister_index);
        let shape = match (instruction.standard()?, input.position()) {
            (Standard::REG_SEQUENCE, position) => index(position + 1).map_or(Shape::Whole, Shape::Into),
            (Standard::INSERT_SUBREG, 2) => Shape::Into(index(3)?),
            (Standard::INSERT_SUBREG, _) => Shape::Around(index(3)?),
            (Standard::EXTRACT_SUBREG, _) => Shape::OutOf(index(2)?),
            _ => Shape::Whole,
        };
        Some(Move { input, result: result.virtual_register()?, result_index: result.subregister(), shape })
    }

    pub(super) fn ignore_result_index(&mut self) {
        self.result_index = SubRegIndex::NONE;
    }

    /// Whether no register can serve as both ends, as from SGPR to VGPR, so that their lanes need not match.
    pub fn crosses_classes(&self) -> bool {
        let (function, subtarget) = (self.input.function, self.input.function.subtarget);
        let (Some(from), Some(to)) = (self.input.class(), function.class(self.result)) else { return true };
        let (from_index, to_index) = match self.shape {
            Shape::Into(index) => (self.input.subregister(), index),
            Shape::OutOf(index) => (subtarget.compose(index, self.input.subregister()), SubRegIndex::NONE),
            Shape::Whole | Shape::Around(_) => (self.input.subregister(), SubRegIndex::NONE),
        };
        from != to
            && !match (from_index.is_none(), to_index.is_none()) {
                (true, true) => subtarget.common_subclass(from, to).is_some(),
                (false, true) => subtarget.matching_super_class(from, to, from_index).is_some(),
                (true, false) => subtarget.matching_super_class(to, from, to_index).is_some(),
                (false, false) => subtarget.has_common_super_class(from, from_index, to, to_index),
            }
    }

    /// The lanes of the input operand that go to `lanes` of the result's register.
    pub fn backward(&self, lanes: LaneMask) -> LaneMask {
        let (function, subtarget) = (self.input.function, self.input.function.subtarget);
        let lanes = subtarget.reverse_compose_lanes(self.result_index, lanes);
        let is_covered = |class| subtarget.class_flags(class).contains(ClassFlags::COVERED_BY_SUB_REGS);
        match self.shape {
            Shape::Whole => lanes,
            Shape::Into(index) => subtarget.reverse_compose_lanes(index, lanes),
            Shape::OutOf(index) => subtarget.compose_lanes(index, lanes),
            Shape::Around(index) if function.class(self.result).is_some_and(is_covered) => {
                lanes & !subtarget.index_lanes(index)
            }
            // Some bits have no lane of their own, and any lane may stand for them.
            Shape::Around(_) => function.lanes(self.result),
        }
    }

    /// Turns lanes of the input operand into lanes of its register.
    pub(super) fn input_lanes(&self, lanes: LaneMask) -> LaneMask {
        self.input.function.subtarget.compose_lanes(self.input.subregister(), lanes)
    }

    /// The lanes of the result's register that `lanes` of the input's register go to.
    pub(super) fn forward(&self, lanes: LaneMask) -> LaneMask {
        self.place(self.input.function.subtarget.reverse_compose_lanes(self.input.subregister(), lanes))
    }

    /// The lanes of the result's register that `lanes` of the input operand go to.
    pub(super) fn place(&self, lanes: LaneMask) -> LaneMask {
        let subtarget = self.input.function.subtarget;
        let into = |index, lanes| subtarget.compose_lanes(index, lanes) & subtarget.index_lanes(index);
        let placed = match self.shape {
            Shape::Whole => lanes,
            Shape::Into(index) => into(index, lanes),
            Shape::Around(index) => lanes & !subtarget.index_lanes(index),
            Shape::OutOf(index) => subtarget.reverse_compose_lanes(index, lanes),
        };
        into(self.result_index, placed)
    }
}
