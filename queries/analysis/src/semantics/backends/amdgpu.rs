//! AMDGPU.

use mir_machine::{Function, Instruction, Operand};
use mir_target::Subtarget;

use super::{Conventions, PLAIN, Table};
use crate::domain::Denormals;

static TABLE: Table = Table::new(
    include_str!("../tables/amdgpu.sem"),
    &[
        ("wave_size", |function, _| Some(function.subtarget.wave_size().into())),
        ("saturates", saturates),
        ("clears_high_half", clears_high_half),
        ("most_work_items", most_work_items),
        ("local_memory_size", local_memory_size),
    ],
);

pub(super) static CONVENTIONS: Conventions = Conventions {
    table: &TABLE,
    thread_registers: &["vgpr", "vreg", "agpr", "areg", "av_"],
    steady_registers: &["exec", "exec_lo"],
    stack_address_bits,
    wakes_threads,
    denormals,
    ..PLAIN
};

const LARGEST_WORK_GROUP: i128 = 1024;

/// The threads of a wave share its scratch memory, of which there is less than 8 MiB, or 64 MiB from GFX12.
fn stack_address_bits(subtarget: Subtarget) -> u32 {
    (if subtarget.has_feature("gfx12-insts") { 26 } else { 23 }) - subtarget.wave_size().ilog2()
}

/// Every write of `$exec` does, apart from those that keep a part of it.
fn wakes_threads(instruction: Instruction) -> bool {
    let is_exec = |operand: Operand| operand.name().starts_with("$exec");
    let masks_exec = |position| {
        let [written, read] = [0, position].map(|position| instruction.operand(position).map(Operand::name));
        written == read
    };
    instruction.defs().any(is_exec)
        && match instruction.name().trim_end_matches("_term") {
            "SI_IF" | "SI_LOOP" | "S_AND_SAVEEXEC_B32" | "S_AND_SAVEEXEC_B64" => false,
            "S_AND_B32" | "S_AND_B64" => !masks_exec(1) && !masks_exec(2),
            "S_ANDN2_B32" | "S_ANDN2_B64" => !masks_exec(1),
            name => !name.starts_with("V_CMPX_"),
        }
}

/// Whether `clamp` saturates an integer. What it does before GFX8 is left open.
fn saturates(function: &Function, clamp: &[i128]) -> Option<i128> {
    (clamp == [0] || function.subtarget.has_feature("int-clamp-insts")).then(|| clamp[0])
}

/// Whether a 16-bit operation of two sources writes zeros above its result, as in GFX8 and GFX9.
fn clears_high_half(function: &Function, _: &[i128]) -> Option<i128> {
    let has = |feature| function.subtarget.has_feature(feature);
    Some((has("16-bit-insts") && !has("gfx10-insts")).into())
}

/// How many work items a work group may have along an axis.
fn most_work_items(function: &Function, axis: &[i128]) -> Option<i128> {
    let required = || {
        let (_, rest) = function.ir_header().split_once("!reqd_work_group_size !")?;
        let number = rest.split(|character: char| !character.is_ascii_digit()).next()?.parse().ok()?;
        let size = function.context.module.as_ref()?.metadata(number)?.operands().nth(axis[0] as usize)?;
        size.rsplit(' ').next()?.parse().ok()
    };
    let flat = || {
        let (least, most) = function.ir()?.attribute("amdgpu-flat-work-group-size")?.split_once(',')?;
        let (least, most): (i128, i128) = (least.trim().parse().ok()?, most.trim().parse().ok()?);
        (1..=most).contains(&least).then_some(most)
    };
    Some(
        required()
            .or_else(flat)
            .filter(|size| (1..LARGEST_WORK_GROUP).contains(size))
            .unwrap_or(LARGEST_WORK_GROUP),
    )
}

/// In bytes, which the name of a feature ends with.
fn local_memory_size(function: &Function, _: &[i128]) -> Option<i128> {
    let sizes = function
        .subtarget
        .enabled_features()
        .filter_map(|feature| feature.name.split_once("localmemorysize")?.1.parse().ok());
    sizes.max()
}

/// The function's `mode` may flush where its attributes do not.
fn denormals(function: &Function, written: [Denormals; 2]) -> [Denormals; 2] {
    let mode = function.root().get("machineFunctionInfo").and_then(|info| info.get("mode"));
    let flushes = |key: &str| mode.and_then(|mode| mode.get(key)?.as_bool()) == Some(false);
    [(written[0], "fp32"), (written[1], "fp64-fp16")].map(|(written, format)| {
        let flushed = ["input", "output"].iter().any(|side| flushes(&format!("{format}-{side}-denormals")));
        if flushed && written == Denormals::Kept { Denormals::PreserveSign } else { written }
    })
}

#[cfg(test)]
mod tests {
    use crate::values::tests::check;

    #[test]
    fn amounts_wrap_and_counts_of_nothing_are_minus_one() {
        check(
            "amdgcn gfx900",
            "%0:vgpr_32 = V_LSHLREV_B32_e64 33, 3, implicit $exec     ; = 6
            %1:vgpr_32 = V_FFBH_U32_e64 0, implicit $exec             ; = -1
            %2:vgpr_32 = V_FFBH_I32_e64 -2, implicit $exec            ; = 31
            %3:vgpr_32 = V_BFE_I32_e64 -2147483648, 28, 8, implicit $exec  ; = -8
            %4:vgpr_32 = V_BFE_I32_e64 -1, 0, 32, implicit $exec      ; = 0
            %5:sreg_32 = S_BFE_U32 43981, 262152, implicit-def $scc   ; = 11
            %6:vgpr_32 = V_MUL_I32_I24_e32 16777215, %0, implicit $exec  ; = -6
            %7:vgpr_32 = V_PERM_B32_e64 1, 32770, 201851904, implicit $exec  ; = 16711938
            %8:vgpr_32 = V_BITOP3_B32_e64 240, 204, 170, 105, implicit $exec  ; = -151
            %9:sreg_32 = S_MOVK_I32 65535                             ; = -1",
        );
    }

    #[test]
    fn modifiers_and_clamp() {
        check(
            "amdgcn gfx900",
            "%0:vgpr_32 = V_ADD_U32_e64 -2, 5, 1, implicit $exec      ; = -1
            %1:vgpr_32 = V_SUB_U32_e64 2, 5, 1, implicit $exec        ; = 0
            %2:vgpr_32 = V_MAD_U32_U24_e64 2, 3, 4, 1, implicit $exec ; unknown
            %3:vgpr_32 = V_CNDMASK_B32_e64 0, 7, 2, %0, -1, implicit $exec  ; = 2147483647
            %4:vgpr_32 = V_MOV_B32_e32 305419896, implicit $exec
            %5:vgpr_32 = V_MOV_B32_sdwa 0, %4, 0, 1, 0, 3, implicit $exec   ; = 4608
            %6:vgpr_32 = V_MOV_B32_sdwa 0, %4, 0, 4, 2, 5, implicit $exec   ; ????????????????0001001000110100
            %7:vgpr_32 = V_PK_ADD_U16 4, %4, 0, 1, 0, 0, 0, 0, 0, implicit $exec  ; = 1450775093",
        );
        check(
            "amdgcn tahiti",
            "%0:vgpr_32, %1:sreg_64 = V_ADD_CO_U32_e64 -2, 5, 1, implicit $exec  ; unknown",
        );
    }

    #[test]
    fn only_two_generations_clear_the_high_half() {
        let product = "%0:vgpr_32 = V_MUL_LO_U16_e64 2, 3, implicit $exec";
        check("amdgcn gfx900", &format!("{product}  ; = 6"));
        check("amdgcn gfx1030", &format!("{product}  ; ????????????????0000000000000110"));
    }

    #[test]
    fn a_lane_mask_is_as_wide_as_the_wave() {
        let body = |half: &str| {
            format!(
                "%0:vgpr_32 = V_AND_B32_e32 3, $vgpr0, implicit $exec
                V_CMP_LT_U32_e32 4, %0, implicit-def $vcc, implicit $exec
                %1:vgpr_32 = V_CNDMASK_B32_e32 9, %0, implicit $vcc, implicit $exec  ; = 9
                %2:sreg_32 = COPY $vcc_hi  ; {half}
                %3:sreg_64 = V_CMP_GT_U32_e64 4, %0, implicit $exec  ; unknown"
            )
        };
        check("amdgcn gfx900", &body("= 0"));
        check("amdgcn gfx1030", &body("unknown"));
    }

    #[test]
    fn another_thread_has_the_same_facts_but_not_the_same_value() {
        check(
            "amdgcn gfx900",
            "%0:vgpr_32 = V_AND_B32_e32 7, $vgpr0, implicit $exec
            %1:sreg_32_xm0 = V_READFIRSTLANE_B32 %0, implicit $exec  ; 0..=7
            %2:vgpr_32 = V_SUB_U32_e32 %1, %0, implicit $exec        ; -7..=7
            %3:sreg_32 = V_READLANE_B32 %0, 5                        ; unknown",
        );
    }

    #[test]
    fn a_thread_that_left_a_loop_early_keeps_the_value_of_its_last_round() {
        check(
            "amdgcn gfx900",
            "bb.0:
            %0:sreg_32 = S_MOV_B32 0
            bb.1:
            successors: %bb.1, %bb.2
            %1:sreg_32 = PHI %0, %bb.0, %3, %bb.1
            %2:sreg_32 = S_ADD_I32 %1, 1, implicit-def $scc
            %3:sreg_32 = S_AND_B32 %2, 7, implicit-def $scc
            %4:vgpr_32 = V_MOV_B32_e32 %3, implicit $exec
            %5:vgpr_32 = V_SUB_U32_e32 %3, %4, implicit $exec  ; = 0
            SI_LOOP $sgpr0_sgpr1, %bb.1, implicit-def $exec, implicit-def $scc, implicit $exec
            S_BRANCH %bb.2
            bb.2:
            SI_END_CF $sgpr0_sgpr1, implicit-def $exec, implicit-def $scc, implicit $exec
            %6:vgpr_32 = V_SUB_U32_e32 %3, %4, implicit $exec  ; -7..=7
            %7:vgpr_32 = V_SUB_U32_e32 %4, %4, implicit $exec  ; = 0",
        );
    }

    #[test]
    fn threads_that_missed_a_write_keep_what_they_had() {
        check(
            "amdgcn gfx900",
            "$vgpr0 = V_MOV_B32_e32 0, implicit $exec
            $sgpr0_sgpr1 = S_AND_SAVEEXEC_B64 $vcc, implicit-def $exec, implicit-def $scc, implicit $exec
            $vgpr0 = V_ADD_U32_e32 1, $vgpr0, implicit $exec  ; = 1
            $sgpr2 = S_MOV_B32 2
            $exec = S_OR_B64 $exec, $sgpr0_sgpr1, implicit-def $scc
            $vgpr1 = COPY $vgpr0  ; unknown
            $vgpr2 = COPY $sgpr2  ; = 2",
        );
    }
}
