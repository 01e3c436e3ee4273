//! AArch64.

use mir_machine::Function;

use super::{Conventions, PLAIN, Table};
use crate::domain::Format;

static TABLE: Table = Table::new(
    include_str!("../tables/aarch64.sem"),
    &[("bitmask", bitmask), ("float_immediate", float_immediate)],
);

pub(super) static CONVENTIONS: Conventions = Conventions {
    table: &TABLE,
    zero_registers: &["wzr", "xzr"],
    flags: ("$nzcv", &[("N", 31), ("Z", 30), ("C", 29), ("V", 28)]),
    clears_above: |width| width <= 64,
    is_phantom: |name| name.ends_with("_hi"),
    class_width: |subtarget, class| match subtarget.class_name(class).get(..3) {
        Some("zpr" | "ppr" | "pnr" | "mpr") => 0,
        _ => subtarget.class_size(class),
    },
    ..PLAIN
};

/// The value of a logical immediate: a run of ones, rotated within an element that repeats to fill the register.
fn bitmask(_: &Function, arguments: &[i128]) -> Option<i128> {
    let &[encoded @ 0..0x2000, width] = arguments else { return None };
    let (n, immr, imms) = (encoded >> 12, encoded >> 6 & 63, encoded & 63);
    let size = 1 << (n << 6 | !imms & 63).checked_ilog2()?;
    let (length, rotation) = (imms % size + 1, immr % size);
    if size > width || length == size {
        return None;
    }
    let run = (1u128 << length) - 1;
    let element = (run >> rotation | run << (size - rotation)) & ((1 << size) - 1);
    Some((0..width / size).fold(0, |mask, _| mask << size | element as i128))
}

/// The bits of the float that eight bits stand for: a sign, an exponent from -3 to 4, and four bits of fraction.
fn float_immediate(_: &Function, arguments: &[i128]) -> Option<i128> {
    let &[encoded @ 0..0x100, width] = arguments else { return None };
    let exponent = (encoded >> 4 & 7 ^ 4) as i32 - 3;
    let magnitude = (1.0 + (encoded & 15) as f64 / 16.0) * 2f64.powi(exponent);
    let value = if encoded & 0x80 == 0 { magnitude } else { -magnitude };
    Some(Format::of_width(width.try_into().ok()?)?.encode(value).into())
}

#[cfg(test)]
mod tests {
    use crate::values::Values;
    use crate::values::tests::{check, function};

    #[test]
    fn generic_opcodes_of_the_back_end() {
        check(
            "aarch64",
            "%0:_(s64) = G_CONSTANT i64 1125912791875585
            %1:_(<4 x s16>) = G_BITCAST %0         ; = 1 | = 2 | = 3 | = 4
            %2:_(s32) = G_CONSTANT i32 -2
            %3:_(<4 x s16>) = G_DUP %2
            %4:_(<4 x s16>) = G_ZIP2 %1, %3        ; = 3 | = -2 | = 4 | = -2
            %5:_(<4 x s16>) = G_UZP2 %1, %3        ; = 2 | = 4 | = -2 | = -2
            %6:_(<4 x s16>) = G_TRN1 %1, %4        ; = 1 | = 3 | = 3 | = 4
            %7:_(s64) = G_CONSTANT i64 2
            %8:_(<4 x s16>) = G_EXT %1, %3, %7     ; = 2 | = 3 | = 4 | = -2
            %9:_(<4 x s16>) = G_REV32 %1           ; = 2 | = 1 | = 4 | = 3
            %10:_(<4 x s32>) = G_SMULL %1, %3      ; = -2 | = -4 | = -6 | = -8
            %11:_(<2 x s32>) = G_UADDLP %4         ; = 65537 | = 65538
            %12:_(<4 x s32>) = G_DUPLANE32 %10, %7 ; = -6
            %13:_(<4 x s16>) = G_VASHR %4, %7      ; = 0 | = -1 | = 1 | = -1
            %14:_(<8 x s8>) = COPY $d0
            %15:_(s32) = G_INTRINSIC intrinsic(@llvm.aarch64.neon.uaddlv), %14  ; 0..=2040",
        );
    }

    #[test]
    fn encoded_immediates() {
        check(
            "aarch64",
            "%0:gpr32sp = ORRWri $wzr, 7       ; = 255
            %1:gpr32sp = ORRWri $wzr, 60       ; = 1431655765
            %2:gpr64sp = ORRXri $xzr, 4161     ; = -9223372036854775807
            %3:gpr32sp = ORRWri $wzr, 4096     ; unknown
            %4:gpr32sp = ORRWri $wzr, 31       ; unknown
            %5:gpr32 = MOVNWi 1, 16            ; = -65537
            %6:gpr32 = MOVKWi %5, 5, 0         ; = -131067
            %7:gpr32 = ORRWrs $wzr, %0, 196    ; = -268435441
            %8:gpr32sp = ADDWrx %0, %0, 34     ; = 251
            %9:fpr32 = FMOVSi 112              ; = 1065353216
            %10:fpr64 = MOVID 5                ; = 16711935
            %11:fpr64 = MVNIv2s_msl 255, 272   ; = -72057589759737856",
        );
    }

    #[test]
    fn bit_fields_and_division() {
        check(
            "aarch64",
            "%0:gpr32 = COPY $w0
            %1:gpr32 = UBFMWri %0, 4, 6        ; 0..=7
            %2:gpr32 = SBFMWri %0, 30, 1       ; -8..=4
            %3:gpr32 = BFMWri $wzr, %0, 28, 1  ; 00000000000000000000000000??0000
            %4:gpr32 = UDIVWr %0, $wzr         ; = 0
            %5:gpr32 = UDIVWr %0, %0           ; = 0 1
            %6:gpr32 = MOVi32imm -2147483648
            %7:gpr32 = MOVi32imm -1
            %8:gpr32 = SDIVWr %6, %7           ; = -2147483648
            %9:gpr32 = LSRVWr %7, %7           ; = 1",
        );
    }

    #[test]
    fn a_condition_code_narrows_what_was_compared() {
        check(
            "aarch64",
            "%0:gpr32common = COPY $w0
            %1:gpr32 = SUBSWri %0, 9, 0, implicit-def $nzcv
            %2:gpr32 = CSELWr $wzr, %0, 8, implicit $nzcv  ; 0..=9
            %3:gpr32 = CSELWr %0, $wzr, 11, implicit $nzcv ; -2147483648..=8
            %4:gpr32 = CSINCWr $wzr, $wzr, 15, implicit $nzcv ; = 0
            %5:gpr32 = ADDSWri %0, 3, 0, implicit-def $nzcv
            %6:gpr32 = CSELWr %0, $wzr, 8, implicit $nzcv  ; -2..=0
            CCMPWi %2, 10, 0, 0, implicit-def $nzcv, implicit $nzcv
            %7:gpr32 = CSINCWr $wzr, $wzr, 2, implicit $nzcv ; = 1",
        );
    }

    #[test]
    fn a_narrow_write_clears_its_register_but_not_a_tuple() {
        check(
            "aarch64",
            "$w8 = MOVi32imm -1, implicit-def $x8
            $x0 = COPY $x8                     ; = 4294967295
            $d0 = MOVID 1, implicit-def $q0_q1
            $x0 = UMOVvi64 $q0, 0              ; = 255
            $x0 = UMOVvi64 $q1, 0              ; unknown
            undef %0.sub_32:gpr64 = MOVi32imm -1
            %1:gpr64 = COPY %0                 ; = 4294967295
            undef %2.dsub0:dd = MOVID 1
            %3:dd = COPY %2
            %4:fpr64 = COPY %3.dsub1           ; unknown",
        );
    }

    #[test]
    fn a_call_keeps_only_the_low_half_of_a_saved_vector_register() {
        check(
            "aarch64",
            "$q8 = MOVIv2d_ns 255
            $x0 = UMOVvi64 $q8, 1              ; = -1
            BL &g, csr_aarch64_aapcs, implicit-def $lr, implicit $sp
            $x0 = UMOVvi64 $q8, 1              ; unknown
            $x0 = FMOVDXr $d8                  ; = -1",
        );
    }

    #[test]
    fn a_scalable_register_has_no_width() {
        let function = function("aarch64", "$q0 = MOVIv2d_ns 255\n$z2 = COPY $z0");
        let copy = function.instructions().next_back().unwrap();
        assert!(Values::new(&function, &|| {}).of(copy.operand(0).unwrap()).is_none());
    }

    #[test]
    fn a_bfloat_is_not_taken_for_a_half() {
        let body = "%0:_(s16) = G_FCONSTANT bfloat 0xR3F80  ; unknown\n%1:_(s32) = G_FPEXT %0\n\
            %2:_(s32) = G_FCONSTANT float 1.875\n%3:_(s1) = G_FCMP floatpred(oeq), %1, %2  ; = 0 -1";
        check("aarch64", body);
    }

    #[test]
    fn the_registers_of_a_tuple_are_told_apart() {
        check(
            "aarch64",
            "%0:gpr64 = MOVi64imm 1
            %1:xseqpairsclass = INSERT_SUBREG undef %9:xseqpairsclass, %0, %subreg.subo64
            %2:gpr64 = COPY %1.sube64          ; unknown
            %3:gpr64 = COPY %1.subo64          ; = 1",
        );
    }
}
