//! The fields of particular encodings, and which GPUs have them.

use mir_machine::{Instruction, Operand};
use mir_target::{InstrDesc, InstrFlags, OperandInfo, OperandType};

use super::registers::is_vector;
use super::{Amdgpu, Encoding};
use crate::targets::ensure_in_range;
use crate::verdict::Verdict;

impl Amdgpu {
    pub(super) fn check_encoding(
        &self,
        instruction: Instruction,
        desc: InstrDesc,
        encoding: Encoding,
    ) -> Verdict {
        let name = instruction.name();
        let has = |feature| instruction.function.subtarget.has_feature(feature);
        let is_set = |field: &Operand| field.immediate().is_some_and(|value| value != 0);
        let mut fields = (instruction.operands().zip(desc.operands()))
            .filter(|(_, info)| info.operand_type() == OperandType::Immediate)
            .map(|(operand, _)| operand);
        if encoding.intersects(Encoding::MIMG | Encoding::VIMAGE | Encoding::VSAMPLE) {
            let is_described = !instruction.memory_operands().is_empty()
                || !desc.is(InstrFlags::MAY_LOAD | InstrFlags::MAY_STORE);
            ensure!(is_described, MEMORY_OPERAND, instruction, "an image instruction needs a memory operand");
        } else if encoding.contains(Encoding::SOPK) {
            fields.last().map_or(Ok(()), |field| ensure_in_range(field, -0x8000..=0xffff))?;
        } else if encoding.contains(Encoding::SDWA) {
            check_sdwa(instruction, desc)?;
        } else if encoding.contains(Encoding::DPP) && name.ends_with("_dpp") {
            let control =
                desc.operand_count().checked_sub(4).and_then(|position| instruction.operand(position));
            control.map_or(Ok(()), |control| self.check_dpp_control(control))?;
        } else if encoding.contains(Encoding::FLAT) {
            if let Some(offset) = fields.next().filter(is_set).filter(|_| name.starts_with("FLAT_")) {
                ensure!(
                    has("flat-inst-offsets"),
                    TARGET_RULE,
                    offset,
                    "this GPU has no offsets in flat instructions"
                );
            }
        } else if encoding.contains(Encoding::DS) {
            if let Some(gds) = fields.skip(1).last().filter(is_set) {
                ensure!(has("gds"), TARGET_RULE, gds, "this GPU has no GDS");
            }
        } else if encoding.contains(Encoding::SMRD)
            && desc.is(InstrFlags::MAY_STORE)
            && name.ends_with("_SGPR")
        {
            let offset =
                instruction.operands().take(desc.operand_count()).rfind(|operand| operand.is_register());
            if let Some(offset) = offset.filter(|offset| offset.name() != "$m0") {
                ensure!(
                    !has("volcanic-islands"),
                    TARGET_RULE,
                    offset,
                    "on GFX8 a scalar store takes its offset from `$m0`"
                );
            }
        }
        Ok(())
    }

    fn check_dpp_control(&self, control: Operand) -> Verdict {
        let is_new = self.is_gfx10_or_later;
        let (is_supported, what) = match control.immediate() {
            None | Some(0..=0xff | 0x101..=0x10f | 0x111..=0x11f | 0x121..=0x12f | 0x140 | 0x141) => {
                return Ok(());
            }
            Some(0x130 | 0x134 | 0x138 | 0x13c) => (!is_new, "a wavefront shift"),
            Some(0x142 | 0x143) => (!is_new, "a row broadcast"),
            Some(0x150..=0x15f) => {
                (is_new || control.function.subtarget.has_feature("gfx90a-insts"), "`row_share`")
            }
            Some(0x160..=0x16f) => (is_new, "`row_xmask`"),
            Some(other) => return Err(finding!(IMMEDIATE_RANGE, control, "{other} is no DPP control")),
        };
        ensure!(
            is_supported,
            TARGET_RULE,
            control,
            "this DPP control is {what}, which this GPU does not have"
        );
        Ok(())
    }
}

/// Each source follows its modifiers, and the selectors of the sources come last.
fn check_sdwa(instruction: Instruction, desc: InstrDesc) -> Verdict {
    let (subtarget, name) = (instruction.function.subtarget, instruction.name());
    ensure!(subtarget.has_feature("sdwa"), TARGET_RULE, instruction, "this GPU has no SDWA instructions");
    let declared = || instruction.operands().zip(desc.operands()).skip(desc.def_count());
    let is_modifiers =
        |info: OperandInfo| info.class().is_none() && matches!(info.operand_type(), OperandType::Target(_));
    let mut selectors = instruction.operands().take(desc.operand_count()).rev();
    for (modifiers, _) in declared().filter(|&(_, info)| is_modifiers(info)).take(2) {
        if let Some(source) =
            instruction.operand(modifiers.position() + 1).filter(|_| !subtarget.has_feature("sdwa-scalar"))
        {
            ensure!(
                is_vector(source),
                TARGET_RULE,
                source,
                "on GFX8 the sources of SDWA instructions are VGPRs"
            );
        }
        let is_from_byte = name.contains("_F32_FP8_") || name.contains("_F32_BF8_");
        ensure!(
            !is_from_byte || modifiers.immediate() == Some(0),
            TARGET_RULE,
            modifiers,
            "`{name}` takes no source modifiers"
        );
        selectors.next().map_or(Ok(()), |selector| ensure_in_range(selector, 0..=6))?;
    }
    Ok(())
}
