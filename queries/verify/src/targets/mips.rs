//! Mips: bit fields, and indirect jumps under `+use-indirect-jump-hazard`.

use mir_machine::Instruction;
use mir_target::{InstrDesc, Subtarget};

use super::{TargetRules, ensure_in_range};
use crate::operands::leading;
use crate::verdict::Verdict;

pub(super) struct Mips {
    guards_jumps: bool,
}

impl Mips {
    pub fn new(subtarget: Subtarget) -> Mips {
        Mips { guards_jumps: subtarget.has_feature("use-indirect-jump-hazard") }
    }
}

impl TargetRules for Mips {
    fn check(&self, instruction: Instruction, _: InstrDesc) -> Verdict {
        let name = instruction.name();
        let (positions, sizes, ends) = match name {
            "EXT" | "EXT_MM" | "INS" | "INS_MM" | "DINS" => (0..=31, 1..=32, 1..=32),
            "DEXT" => (0..=31, 1..=32, 1..=63),
            "DEXTM" => (0..=31, 33..=64, 33..=64),
            "DINSM" => (0..=31, 2..=64, 33..=64),
            "DEXTU" | "DINSU" => (32..=63, 1..=32, 33..=64),
            "TAILCALLREG" | "PseudoIndirectBranch" | "JR" | "JR64" | "JALR" | "JALR64" | "JALRPseudo"
                if self.guards_jumps =>
            {
                return Err(finding!(
                    TARGET_RULE,
                    instruction,
                    "with `+use-indirect-jump-hazard`, use the hazard form of `{name}`"
                ));
            }
            _ => return Ok(()),
        };
        let [_, _, position, size] = leading(instruction);
        let (Some(first), Some(count)) = (position.immediate(), size.immediate()) else {
            return Err(finding!(
                OPERAND_KIND,
                instruction,
                "the position and size of `{name}` are immediates"
            ));
        };
        ensure_in_range(position, positions)?;
        ensure_in_range(size, sizes)?;
        let (end, least, most) = (first + count, ends.start(), ends.end());
        ensure!(
            ends.contains(&end),
            IMMEDIATE_RANGE,
            size,
            "`{name}` needs position plus size to be {least} to {most}, not {end}"
        );
        Ok(())
    }

    fn branches(&self) -> &[&str] {
        &["B", "J", "BEQ", "BNE", "BEQ64", "BNE64", "BGTZ", "BGEZ", "BLTZ", "BLEZ", "BC1T", "BC1F"]
    }
}
