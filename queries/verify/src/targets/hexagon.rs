//! Hexagon.

use mir_machine::{Block, Function};
use mir_target::{PhysReg, Standard};

use super::TargetRules;

pub(super) struct Hexagon;

impl TargetRules for Hexagon {
    fn branches(&self) -> &[&str] {
        &["J2_jump", "J2_jumpt", "J2_jumpf", "J2_jumptnew", "J2_jumpfnew", "J2_jumptnewpt", "J2_jumpfnewpt"]
    }

    /// So is the register that points to a realigned stack.
    fn may_reserve(&self, function: &Function, register: PhysReg) -> bool {
        let subtarget = function.subtarget;
        let base = || {
            let name = function.root().get("machineFunctionInfo")?.get("stackAlignBaseReg")?;
            subtarget.register(name.as_str().strip_prefix('$')?)
        };
        subtarget.may_be_reserved(register) || base().is_some_and(|base| subtarget.overlap(base, register))
    }

    /// It gives up on a block that may throw, and looks into bundles in its own way.
    fn analyzes_branches(&self, block: Block) -> bool {
        !block.instructions().any(|it| it.standard() == Some(Standard::EH_LABEL) || it.is_inside_bundle())
    }
}
