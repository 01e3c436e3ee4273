//! How many scalar registers and literals an ALU instruction can read.

use std::ops::RangeInclusive;

use mir_machine::{Instruction, Operand};
use mir_syntax::body::ReferenceKind;
use mir_syntax::releases::Rule;
use mir_target::{InstrDesc, OperandInfo, OperandType};
use smallvec::SmallVec;

use super::registers::is_scalar;
use super::{Amdgpu, Encoding};
use crate::verdict::Verdict;

const VECTOR_ALU: Encoding = Encoding::VOP1
    .union(Encoding::VOP2)
    .union(Encoding::VOPC)
    .union(Encoding::VOP3)
    .union(Encoding::SDWA)
    .union(Encoding::DPP);

pub(super) fn check_inline_only(instruction: Instruction, desc: InstrDesc) -> Verdict {
    for (operand, info) in instruction.operands().zip(desc.operands()) {
        ensure!(
            operand.is_register() || info.accepts_literal() || !is_surely_literal(operand),
            IMMEDIATE_RANGE,
            operand,
            "`{}` takes only inline constants here, such as -16 to 64",
            instruction.name()
        );
    }
    Ok(())
}

impl Amdgpu {
    pub(super) fn check_constant_bus(
        &self,
        instruction: Instruction,
        desc: InstrDesc,
        encoding: Encoding,
    ) -> Verdict {
        let name = instruction.name();
        let is_vector = encoding.intersects(VECTOR_ALU) || name.starts_with("V_DUAL_");
        if !is_vector && !encoding.intersects(Encoding::SOP2 | Encoding::SOPC) {
            return Ok(());
        }
        // The K of V_FMAMK_F32 and its kin is a literal whatever its value.
        let has_constant =
            encoding.contains(Encoding::VOP2) && (name.contains("MK_F") || name.contains("AK_F"));
        let is_constant = |info: OperandInfo| {
            has_constant && info.class().is_none() && info.operand_type() != OperandType::Immediate
        };
        let mut literal = None::<Operand>;
        let mut readers = SmallVec::<Operand, 4>::new();
        for (operand, info) in instruction.operands().zip(desc.operands()).skip(desc.def_count()) {
            if is_constant(info) || info.class().is_some() && is_surely_literal(operand) {
                if let Some(first) = literal.replace(operand) {
                    let is_same = first.immediate() == operand.immediate();
                    ensure!(
                        is_same,
                        TARGET_RULE,
                        operand,
                        "`{name}` has room for one literal, and `{}` takes it",
                        first.text()
                    );
                    continue;
                }
                let has_room = !encoding.contains(Encoding::VOP3) || self.has_vop3_literals;
                ensure!(
                    has_room,
                    TARGET_RULE,
                    operand,
                    "before GFX10, `{name}` takes only inline constants, such as -16 to 64"
                );
                readers.push(operand);
            } else if is_vector
                && reads_bus(operand)
                && readers.iter().all(|other| other.register() != operand.register())
            {
                readers.push(operand);
            }
        }
        if !is_vector {
            return Ok(());
        }
        readers.extend(
            implicit_reader(instruction)
                .filter(|&implicit| !readers.iter().any(|&other| overlap(other, implicit))),
        );
        let is_wide_shift = ["V_LSHLREV_B64_e64", "V_LSHRREV_B64_e64", "V_ASHRREV_I64_e64"].contains(&name);
        let limit = if self.is_gfx10_or_later && !is_wide_shift { 2 } else { 1 };
        let Some(&excess) = readers.get(limit) else { return Ok(()) };
        let list =
            readers.iter().map(|operand| format!("`{}`", operand.name())).collect::<Vec<_>>().join(", ");
        Err(finding!(
            TARGET_RULE,
            excess,
            "`{name}` reads {list} over the constant bus, which carries only {limit} on this GPU"
        ))
    }
}

fn reads_bus(operand: Operand) -> bool {
    // The lane of V_WRITELANE_B32 may come through M0 for free.
    let is_free = operand.name().starts_with("$sgpr_null")
        || operand.name() == "$m0" && operand.instruction().name().starts_with("V_WRITELANE");
    is_scalar(operand)
        && !is_free
        && operand.size().is_some_and(|size| operand.class().is_some() || (32..=64).contains(&size))
}

/// Only the first counts.
fn implicit_reader(instruction: Instruction) -> Option<Operand> {
    let mut implicit = instruction.operands().filter(|operand| operand.is_implicit() && operand.is_use());
    let first = implicit
        .find(|operand| matches!(operand.name(), "$vcc" | "$vcc_lo" | "$vcc_hi" | "$m0" | "$flat_scr"));
    first.filter(|_| !instruction.name().starts_with("V_WRITELANE"))
}

fn overlap(first: Operand, second: Operand) -> bool {
    first
        .physical_register()
        .zip(second.physical_register())
        .is_some_and(|(a, b)| first.function.subtarget.overlap(a, b))
}

/// Whether it is an inline constant at no width that the opcode could mean.
fn is_surely_literal(operand: Operand) -> bool {
    const MAGNITUDES: [f64; 4] = [0.5, 1.0, 2.0, 4.0];
    const SMALL: RangeInclusive<i64> = -16..=64;
    let Some(value) = operand.immediate() else {
        return operand.reference_kind() == Some(ReferenceKind::Global)
            || operand.is_frame_index() && operand.function.follows(Rule::FrameIndexIsLiteral);
    };
    let is_double =
        MAGNITUDES.contains(&f64::from_bits(value as u64).abs()) || value == 0x3fc4_5f30_6dc9_c882;
    let is_float =
        MAGNITUDES.contains(&f32::from_bits(value as u32).abs().into()) || value as u32 == 0x3e22_f983;
    // Halves and bfloats, with 1/2π in each.
    let is_half = [0x3800, 0x3c00, 0x4000, 0x4400, 0x3f00, 0x3f80, 0x4080].contains(&(value & 0x7fff))
        || [0x3118, 0x3e22].contains(&(value & 0xffff));
    let is_short =
        (is_half || SMALL.contains(&(value as i16).into())) && operand.instruction().name().contains("16");
    !(SMALL.contains(&(value as i32).into()) || is_double || is_float || is_short)
}
