//! What can be asked of a block.

use mir_syntax::body::BlockFlags;
use mir_target::{LaneMask, PhysReg};

use crate::{Block, Instruction, Referent, Register};

impl<'f> Block<'f> {
    /// `bb.3`
    pub fn name(self) -> String {
        format!("bb.{}", self.syntax().number.unwrap_or(self.id.raw()))
    }

    /// Those inside bundles too.
    pub fn instructions(
        self,
    ) -> impl DoubleEndedIterator<Item = Instruction<'f>> + ExactSizeIterator + Clone {
        self.syntax().instructions.iter().map(move |id| self.function.instruction(id))
    }

    pub fn phis(self) -> impl Iterator<Item = Instruction<'f>> + Clone {
        self.instructions().take_while(|instruction| instruction.is_phi())
    }

    pub fn successors(self) -> impl ExactSizeIterator<Item = Block<'f>> + Clone {
        self.function.cfg.successors(self.id).iter().map(move |&id| self.function.block(id))
    }

    pub fn predecessors(self) -> impl ExactSizeIterator<Item = Block<'f>> + Clone {
        self.function.cfg.predecessors(self.id).iter().map(move |&id| self.function.block(id))
    }

    /// The block after it in the layout.
    pub fn next(self) -> Option<Block<'f>> {
        (self.id != self.function.body.blocks.last_idx()).then(|| self.function.block(self.id + 1))
    }

    pub fn live_ins(self) -> impl Iterator<Item = (PhysReg, LaneMask)> + Clone {
        self.syntax().live_ins.iter().filter_map(move |live_in| {
            match self.function.referents[live_in.register] {
                Referent::Register(Register::Physical(register)) => {
                    Some((register, live_in.lanes.map_or(LaneMask::ALL, LaneMask)))
                }
                _ => None,
            }
        })
    }

    /// Whether control can come here from the middle of a predecessor.
    pub fn is_entered_abnormally(self) -> bool {
        self.syntax().flags.intersects(BlockFlags::LANDING_PAD | BlockFlags::INLINE_ASM_BRANCH_TARGET)
    }

    /// Whether its label, its lists or one of its instructions has an error.
    pub fn has_errors(self) -> bool {
        self.syntax().broken || self.instructions().any(Instruction::is_broken)
    }
}
