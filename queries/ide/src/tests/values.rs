//! The part of a hover that tells of values.

use expect_test::{Expect, expect};

use super::{ask, in_body, with_cursor};

/// Checks the first section of the hover at each of the marked places.
fn check(triple: &str, code: &str, places: &[&str], expect: Expect) {
    let hovers = places.iter().map(|place| {
        let hover =
            ask(&with_cursor(&in_body(triple, code), place), |snapshot, _, offset| snapshot.hover(offset));
        let text = hover.unwrap().content.render("");
        let mut sections = text.split("\n---\n").filter(|section| !section.contains("```diff"));
        let lines =
            sections.next().unwrap().lines().filter(|line| !line.is_empty() && !line.starts_with("```"));
        lines.map(|line| format!("{}\n", line.trim_end())).collect::<String>()
    });
    expect.assert_eq(&hovers.collect::<Vec<_>>().join("\n"));
}

#[test]
fn generic_scalars() {
    let code = "%0:_(s32) = COPY $w0
%1:_(s32) = G_CONSTANT i32 240
%2:_(s32) = G_AND %0, %1
%3:_(s8) = G_TRUNC %2
%4:_(s32) = G_SHL %0, %1
%5:_(s32) = G_UITOFP %3
%6:_(s1) = G_ICMP intpred(ugt), %0, %1
$w1 = COPY %5
G_BRCOND %6, %bb.2
bb.1:
%7:_(s1) = G_ICMP intpred(slt), %0, %4
$w0 = COPY %0
bb.2:";
    check(
        "aarch64",
        code,
        &["%¦2:", "%¦4:", "%¦5:", "%¦7:", "$w0 = COPY %¦0"],
        expect![[r#"
        `%2` · s32 · G_AND, [line 8](#L8)
        **0 to 240**
        00000000 00000000 00000000 ????0000
        From `%0 & %1`.
        Its users need only bits 7:0.

        `%4` · s32 · G_SHL, [line 10](#L10)
        **Always poison**: `amount <u width(x)` is false. Like LLVM, mir-lsp takes it as 0.
        **0**
        00000000 00000000 00000000 00000000
        From `%0 << %1`.

        `%5` · s32 · G_UITOFP, [line 11](#L11)
        **0.0 to 240.0, pzero or pnorm**
        0?0000?? ???????? ???????? ????????
        From `uitofp(%3)`.

        `%7` · s1 · G_ICMP, [line 16](#L16)
        **0**
        **The condition is always false**: the left side is 0 to 240, the right 0.

        `%0` · s32 · COPY, [line 6](#L6)
        **0 to 240**
        00000000 00000000 00000000 ????????
        Narrowed by the branch on [line 14](#L14).
    "#]],
    );
}

#[test]
fn a_long_vector() {
    let code = "%0:_(s8) = G_CONSTANT i8 1
%1:_(s8) = G_CONSTANT i8 3
%2:_(<64 x s8>) = G_SPLAT_VECTOR %0
%3:_(s64) = G_CONSTANT i64 2
%4:_(<64 x s8>) = G_INSERT_VECTOR_ELT %2, %1, %3
%5:_(s8) = G_EXTRACT_VECTOR_ELT %4, %3
$b0 = COPY %5";
    check(
        "aarch64",
        code,
        &["%¦4:"],
        expect![[r#"
        `%4` · \<64 x s8> · G_INSERT_VECTOR_ELT, [line 10](#L10)
         0–1  00000001  1
           2  00000011  3
        3–63  00000001  1
         all  000000?1  1 or 3
        Its users need only element 2.
    "#]],
    );
}

#[test]
fn physical_registers_flags_and_encoded_immediates() {
    let code = "$w8 = ANDWri $w0, 7
$xzr = SUBSXri $x8, 300, 0, implicit-def $nzcv
$w0 = CSINCWr $w1, $w2, 3, implicit $nzcv";
    check(
        "aarch64",
        code,
        &["$¦w8", "$w0, ¦7", "$¦x8", "implicit $¦nzcv", "$¦w0 = "],
        expect![[r#"
        `$w8` · 32 bits · gpr32
        **0 to 255**
        00000000 00000000 00000000 ????????
        From `$w0 & 0xff`.

        `imm` · 7
        Stands for **255 = 0xff**
        00000000 00000000 00000000 11111111

        `$x8` · 64 bits · gpr64
        **0 to 255**
        00000000 00000000 00000000 00000000 00000000 00000000 00000000 ????????
        Written on [line 6](#L6).

        `$nzcv` · 32 bits · ccr
        **N = 1, Z = 0, C = 0, V = 0**
        From `$nzcv = SUBSXri`, [line 7](#L7).

        `$w0` · 32 bits · gpr32
        **The condition is always true**: the left side is 0 to 255, the right 300.
    "#]],
    );
}

#[test]
fn tuples_and_threads() {
    let code = "%0:vgpr_32 = V_AND_B32_e32 48, $vgpr0, implicit $exec
%1:vgpr_32 = V_MOV_B32_e32 1065353216, implicit $exec
%2:vreg_96 = REG_SEQUENCE %0, %subreg.sub0, %1, %subreg.sub1, $vgpr1, %subreg.sub2
S_ENDPGM 0, implicit %2, implicit %2.sub0";
    check(
        "amdgcn",
        code,
        &["%¦2:", "%2.su¦b0", "10653¦53216"],
        expect![[r#"
        `%2` · vreg_96 · REG_SEQUENCE, [line 8](#L8)
                 sub0  sub1  sub2
        defined   ●     ●     ●    0x3f
        used      ●     ●     ●    0x3f
        sub0  00000000 00000000 00000000 00??0000  0, 16, 32 or 48
        sub1  00111111 10000000 00000000 00000000  0x3f800000
        Holds for the wave's active lanes, where `$exec` is set.

        In `sub0`:
        **0, 16, 32 or 48**
        00000000 00000000 00000000 00??0000
        Holds for the wave's active lanes, where `$exec` is set.

        Means `1.0f`
        `src` · 1065353216 = 0x3f800000
        As a float: 1.0
        00111111 10000000 00000000 00000000
    "#]],
    );
}
