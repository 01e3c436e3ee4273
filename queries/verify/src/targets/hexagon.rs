//! Hexagon.

use mir_machine::Block;
use mir_target::Standard;

use super::BackEnd;

pub(super) struct Hexagon;

impl BackEnd for Hexagon {
    fn branches(&self) -> &[&str] {
        &["J2_jump", "J2_jumpt", "J2_jumpf", "J2_jumptnew", "J2_jumpfnew", "J2_jumptnewpt", "J2_jumpfnewpt"]
    }

    /// It gives up on a block that may throw, and looks into bundles in its own way.
    fn analyzes_branches(&self, block: Block) -> bool {
        !block.instructions().any(|it| it.standard() == Some(Standard::EH_LABEL) || it.is_inside_bundle())
    }
}
