//! Files that are written for another LLVM than the one in use.

use expect_test::{Expect, expect};
use mir_target::Release;

use super::{changed_lines, in_body};
use crate::{Settings, batch, fix};

fn following(llvm: Option<&str>) -> Settings {
    Settings { llvm: llvm.map(Into::into), ..Settings::default() }
}

fn check(text: &str, llvm: Option<&str>, expected: Expect) {
    let findings = batch::check(text, &following(llvm)).into_iter();
    let lines = findings
        .map(|it| format!("{} {}: {}\n", it.severity.name(), it.diagnostic.code.name, it.diagnostic.message));
    expected.assert_eq(&lines.collect::<String>());
}

fn upgrade(text: &str, llvm: Option<&str>, expected: Expect) {
    let fixed = fix::apply("upgrade", text, &following(llvm)).unwrap();
    expected.assert_eq(&(changed_lines(text, &fixed.text) + &fixed.left.concat()));
}

fn with_fields(triple: &str, fields: &str) -> String {
    in_body(triple, "bb.1:").replace("body:", &format!("{fields}\nbody:"))
}

const OLD_FLOAT_ADD: &str = "$s0 = VADDS $s1, $s2, 14, $noreg";

#[test]
fn an_error_names_the_release_that_fits() {
    check(
        &in_body("armv7", OLD_FLOAT_ADD),
        None,
        expect![[r#"
        error missing-implicit-operand: `VADDS` needs `implicit $fpscr_rm` (the function is right for LLVM 21, which `--llvm 21` or the `llvm` setting chooses)
    "#]],
    );
    check(
        &in_body("x86_64", "%0:tilepair = IMPLICIT_DEF"),
        None,
        expect![[r#"
        error unknown-class: X86 has no register class or bank `tilepair` (the function is right for LLVM 21, which `--llvm 21` or the `llvm` setting chooses)
    "#]],
    );
    check(
        &with_fields("x86_64", "hasEHCatchret: false"),
        None,
        expect![[r#"
        error unknown-key: LLVM 22 has no key `hasEHCatchret`; LLVM 20 was the last (the function is right for LLVM 20, which `--llvm 20` or the `llvm` setting chooses)
    "#]],
    );
}

#[test]
fn no_release_is_named_where_it_is_fixed_or_none_fits() {
    check(
        &in_body("armv7", OLD_FLOAT_ADD),
        Some("22"),
        expect![[r#"
        error missing-implicit-operand: `VADDS` needs `implicit $fpscr_rm`
    "#]],
    );
    check(&in_body("armv7", OLD_FLOAT_ADD), Some("21"), expect![[""]]);
    check(
        &in_body("armv7", &format!("{OLD_FLOAT_ADD}\n$s0 = COPY $s99")),
        None,
        expect![[r#"
        error missing-implicit-operand: `VADDS` needs `implicit $fpscr_rm`
        error unknown-register: ARM has no register `s99`
    "#]],
    );
}

#[test]
fn each_release_has_its_own_rules() {
    let with_parameter = |parameter| {
        let module = format!("--- |\n  define void @f({parameter}) {{ ret void }}\n---\n");
        in_body("x86_64", "RET64").replace("---\n", &module)
    };
    let on_gfx90a =
        |code| in_body("amdgcn -mcpu=gfx90a", code).replace("body:", "stack: [{ id: 0, size: 4 }]\nbody:");
    for (text, releases) in [
        (with_parameter("ptr captures(none) %p"), 20..=22),
        (with_parameter("ptr %captures"), 19..=22),
        (on_gfx90a("$sgpr7 = S_ADD_I32 68, %stack.0, implicit-def $scc"), 20..=22),
        (
            on_gfx90a("$vgpr0 = V_CVT_I32_F64_e64 0, $vgpr1_vgpr2, 0, 0, implicit $exec, implicit $mode"),
            19..=21,
        ),
        (
            in_body(
                "aarch64",
                "%0:_(s8) = G_IMPLICIT_DEF\n%1:_(<2 x s8>) = G_SHUFFLE_VECTOR %0, %0, shufflemask(0, 1)",
            ),
            19..=21,
        ),
    ] {
        let loads = |major: &u32| batch::check(&text, &following(Some(&major.to_string()))).is_empty();
        assert_eq!(Vec::from_iter((19..=22).filter(loads)), Vec::from_iter(releases), "{text}");
    }
}

#[test]
fn on_trunk_what_may_have_changed_is_a_warning() {
    let code = "%0:newclass = NEW_OPCODE $x99\n%1:gpr = ADDI $x0, 1, 2\n$x10 = COPY %0\nPseudoBR %bb.7";
    check(
        &in_body("riscv64", code),
        Some("trunk"),
        expect![[r#"
        warning unknown-class: RISCV has no register class or bank `newclass`
        hint unknown-release: this file is for LLVM 23 but is checked with the back ends of 22.1.8, so errors that depend on the release are warnings; `mir-lsp target import --llvm-config PATH` takes those of your own build
        warning unknown-opcode: RISCV has no opcode `NEW_OPCODE`
        warning unknown-register: RISCV has no register `x99`
        warning other-release: the operands are not those of `ADDI` in LLVM 22.1.8
        error undefined-reference: the function has no block `%bb.7`
    "#]],
    );
}

#[test]
fn on_trunk_a_strange_word_may_be_a_new_keyword() {
    let code = "%0:_(s32) = G_IMPLICIT_DEF\n%1:_(s32) = newflag G_ADD %0, %0\n%2:_(s32) = G_ADD %0 %0";
    check(
        &in_body("riscv64", code),
        Some("trunk"),
        expect![[r#"
        warning syntax: `G_ADD` is not a register flag
        hint unknown-release: this file is for LLVM 23 but is checked with the back ends of 22.1.8, so errors that depend on the release are warnings; `mir-lsp target import --llvm-config PATH` takes those of your own build
        error syntax: expected `,`, found `%0`
    "#]],
    );
}

#[test]
fn trunk_has_its_own_syntax() {
    let code = "%0:_(f32) = G_IMPLICIT_DEF\n%1:vgpr_32 = V_MOV_B32_e32 0, implicit $exec\n\
                %2:vreg_64 = SUBREG_TO_REG %1, %subreg.sub0";
    check(&in_body("amdgpu9.00-amd-amdhsa", code), Some("trunk"), expect![[""]]);
}

#[test]
fn on_trunk_a_misfit_is_not_rewritten() {
    let code = "%0:intregs = A2_tfrsi 1\n%1:intregs = A2_andir %0, 3\n$r0 = COPY %1\nJ2_jumpr $r31, implicit-def $pc, implicit $r0";
    let is_rewritten = |code: &str| {
        let text = in_body("hexagon", code);
        fix::apply("hexagon-constp", &text, &following(Some("trunk"))).unwrap().text != text
    };
    assert!(is_rewritten(code));
    assert!(!is_rewritten(&code.replace("A2_tfrsi 1", "A2_tfrsi 1, 8")));
}

/// The pack of one release under the version of another, as a fork or trunk would give it.
fn imported(pack_of: u32, version: &str) -> Settings {
    let mut bytes =
        std::fs::read(format!("{}/../target/packs/llvm-{pack_of}.pack", env!("CARGO_MANIFEST_DIR"))).unwrap();
    // After a header of 16 bytes, which ends in the checksum: the major version, a length and the full version.
    bytes[16] = version[..2].parse().unwrap();
    bytes[18..24].copy_from_slice(version.as_bytes());
    let checksum = crc32fast::hash(&bytes[16..]);
    bytes[12..16].copy_from_slice(&checksum.to_le_bytes());
    Settings { local_release: Some(Release::from_pack(bytes).unwrap()), ..Settings::default() }
}

#[test]
fn an_import_brings_its_own_function_info() {
    let text = with_fields("aarch64", "machineFunctionInfo: { stackSizeSVE: 16, stackSizeXYZ: 1 }");
    let found = batch::check(&text, &imported(21, "20.1.0"));
    assert_eq!(Vec::from_iter(found.iter().map(|it| &text[it.diagnostic.span.range()])), ["stackSizeXYZ"]);
}

#[test]
fn an_import_of_trunk_settles_names_but_not_syntax() {
    let text = in_body("riscv64", "$x10 = NEW_OPCODE").replace("body:", "newKey: 1\nbody:");
    for version in ["23.1.0", "21.0.0"] {
        let found = batch::check(&text, &imported(21, version));
        let found = found.iter().map(|it| format!("{} {}", it.severity.name(), it.diagnostic.code.name));
        assert_eq!(
            Vec::from_iter(found),
            ["warning unknown-key", "hint unknown-release", "error unknown-opcode"]
        );
    }
}

#[test]
fn upgrade_carries_fields_forward() {
    let fields = "hasEHCatchret: false\nframeInfo:\n  savePoint: '%bb.1'\n  restorePoint: ''\n\
                  machineFunctionInfo: { stackSizeSVE: 16 }";
    upgrade(
        &with_fields("aarch64", fields),
        None,
        expect![[r#"
        hasEHContTarget: false
        savePoint: [{ point: '%bb.1' }]
        restorePoint: []
        machineFunctionInfo: { stackSizeZPR: 16 }
    "#]],
    );
    upgrade(
        &with_fields("aarch64", fields),
        Some("21"),
        expect![[r#"
        hasEHContTarget: false
    "#]],
    );
}

#[test]
fn upgrade_closes_a_gap_in_the_features_of_a_module() {
    let module =
        "--- |\n  define void @f() #0 { ret void }\n  attributes #0 = { \"target-features\"=\",+m,,+a\" }\n";
    let text = format!("# RUN: llc -mtriple=riscv64 %s\n{module}...\n---\nname: f\n...\n");
    upgrade(
        &text,
        None,
        expect![[r#"
        attributes #0 = { "target-features"="+m,+a" }
    "#]],
    );
    upgrade(&text, Some("21"), expect![""]);
}

#[test]
fn upgrade_renames_an_intrinsic_that_is_no_longer_experimental() {
    let code = "%0:_(<4 x s32>) = COPY $q0\n\
                %1:_(<4 x s32>) = G_INTRINSIC intrinsic(@llvm.experimental.vector.partial.reduce.add), %0, %0";
    upgrade(
        &in_body("aarch64", code),
        None,
        expect![[r#"
        %1:_(<4 x s32>) = G_INTRINSIC intrinsic(@llvm.vector.partial.reduce.add), %0, %0
    "#]],
    );
}

#[test]
fn upgrade_carries_instructions_forward() {
    upgrade(
        &in_body("armv7", &format!("{OLD_FLOAT_ADD} ; sum")),
        None,
        expect![[r#"
        $s0 = VADDS $s1, $s2, 14, $noreg, implicit $fpscr_rm ; sum
    "#]],
    );
    let code = "%0:vr = COPY $v8\n%1:vrnov0 = PseudoVMERGE_VIM_M1 $noreg, %0, 1, undef $v0, 4, 5";
    upgrade(
        &in_body("riscv64 -mattr=+v", code),
        None,
        expect![[r#"
        %0:vrnov0 = COPY $v8
    "#]],
    );
    upgrade(
        &in_body("aarch64", "%0:gpr64all = SUBREG_TO_REG 0, $w0, %subreg.sub_32"),
        Some("trunk"),
        expect![[r#"
            %0:gpr64all = SUBREG_TO_REG $w0, %subreg.sub_32
        "#]],
    );
}

#[test]
fn upgrade_leaves_what_was_never_right() {
    upgrade(
        &in_body("x86_64", "$eax = ADD32ri $eax, 1\n$eax = COPI $ebx"),
        None,
        expect!["errors are left that no mechanical change mends; `mir-lsp check` shows them"],
    );
}

#[test]
fn an_upgrade_is_the_quick_fix_of_its_error() {
    let findings =
        batch::check(&with_fields("x86_64", "frameInfo: { savePoint: '%bb.1' }"), &following(None));
    assert_eq!(findings[0].diagnostic.fixes[0].title, "Change to `[{ point: '%bb.1' }]`");
}
