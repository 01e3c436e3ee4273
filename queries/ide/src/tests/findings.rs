use expect_test::{Expect, expect};

use super::{RUN, function};
use crate::analysis::contain;
use crate::report::Report;
use crate::{Lines, Settings, batch};

fn check(text: &str, expected: Expect) {
    let lines = Lines::new(text);
    let rows = batch::check(text, &Settings::default()).into_iter().map(|finding| {
        let (found, note) = (finding.diagnostic, if finding.expected { " (expected)" } else { "" });
        format!("{}: {}{note}: {}\n", lines.line(found.span.start) + 1, found.code.name, found.message)
    });
    expected.assert_eq(&rows.collect::<String>());
}

fn misspelt(name: &str) -> String {
    function(name).replace("ADDI", "NOTHING")
}

#[test]
fn a_function_is_defined_once() {
    check(
        &[RUN, &function("f"), &function("g"), &function("'f'")].concat(),
        expect![[r#"
        25: duplicate-function: the function `f` is defined twice
    "#]],
    );
}

#[test]
fn a_finding_for_only_some_targets_names_them() {
    let runs =
        "# RUN: llc -mtriple=riscv32 %s\n# RUN: llc -mtriple=aarch64 %s\n# RUN: llc -mtriple=riscv64 %s\n";
    check(
        &format!("{runs}name: f\nbody: |\n  bb.0:\n    RET_ReallyLR\n    NOTHING\n"),
        expect![[r#"
        7: unknown-opcode: RISCV has no opcode `RET_ReallyLR` (only with `-mtriple=riscv32` and `-mtriple=riscv64`)
        8: unknown-opcode: RISCV has no opcode `NOTHING`
    "#]],
    );
}

#[test]
fn an_error_is_expected_only_if_every_line_that_meets_it_expects_it() {
    let failing = "# RUN: not llc -mtriple=aarch64 %s\n";
    let text = "name: f\nbody: |\n  bb.0:\n    PseudoRET\n";
    check(
        &[RUN, failing, text].concat(),
        expect![[r#"
        6: unknown-opcode (expected): AArch64 has no opcode `PseudoRET` (only with `-mtriple=aarch64`)
    "#]],
    );
    check(
        &[RUN, failing, &misspelt("f")].concat().replace("aarch64", "riscv64"),
        expect![[r#"
            1: run-cannot-load: this RUN line expects llc to succeed, but llc cannot load the file
            10: unknown-opcode: RISCV has no opcode `NOTHING`
        "#]],
    );
    check(
        &[RUN, "# XFAIL: *\n", &misspelt("f")].concat(),
        expect![[r#"
        10: unknown-opcode (expected): RISCV has no opcode `NOTHING`
    "#]],
    );
}

#[test]
fn the_target_comes_from_the_run_line_then_the_module_then_the_opcodes() {
    let module =
        |triple| format!("--- |\n  target triple = \"{triple}\"\n  define void @f() {{ ret void }}\n...\n");
    check(&[RUN, &module("x86_64"), &function("f")].concat(), expect![""]);
    check(&["# RUN: llvm-reduce -mtriple=riscv64 %s\n", &function("f")].concat(), expect![""]);
    check(&["# RUN: llc %s\n", &module("riscv64"), &function("f")].concat(), expect![""]);
    check(
        &["# RUN: llc -march=riscv32 %s\n", &module("x86_64--linux"), &function("f")].concat(),
        expect![""],
    );
    check(
        &function("f"),
        expect![[r#"
        2: inferred-target: the file names no target; its opcodes look like RISCV's
    "#]],
    );
    check(
        &[&RUN.replace("riscv64", "z80"), "name: f\nbody: |\n  bb.0:\n    LD8 $a\n"].concat(),
        expect![[r#"
        2: unknown-target: no back end of LLVM 22 takes the triple `z80`
    "#]],
    );
}

#[test]
fn a_comment_silences_one_code_on_one_line() {
    let commented = |name, comment| misspelt(name).replace("%0, 1", &format!("%0, 1 ; {comment}"));
    let above = misspelt("h").replace("    %1:", "    ; mir-lsp: ignore syntax, unknown-opcode\n    %1:");
    let (right, wrong) =
        (commented("f", "mir-lsp: ignore unknown-opcode"), commented("g", "mir-lsp: ignore syntax"));
    let text = [RUN, &right, &wrong, &above.replace("PseudoRET", "NOTHING")].concat();
    for text in [text.replace('\n', "\r\n"), text] {
        check(
            &text,
            expect![[r#"
            20: unknown-opcode: RISCV has no opcode `NOTHING`
            34: unknown-opcode: RISCV has no opcode `NOTHING`
        "#]],
        );
    }
}

#[test]
fn a_prefix_that_no_run_line_uses_is_reported_once() {
    let checks = "# CHECK: name\n# OLD-LABEL: name\n# OLD-NEXT: body\n# NOTE: prose\n";
    check(
        &[RUN, checks, &function("f"), checks, &function("g")].concat(),
        expect![[r#"
        3: unused-check-prefix: no RUN line uses the prefix `OLD`, so these lines check nothing
    "#]],
    );
}

#[test]
fn a_file_of_another_language_gets_one_message() {
    check(
        &"fn main() -> () {\n    let mut _0: ();\n    bb0: { return; }\n}\n".repeat(50),
        expect![[r#"
        1: not-mir: this is rustc's MIR, not LLVM's Machine IR
    "#]],
    );
}

#[test]
fn a_panic_costs_one_function() {
    let (text, settings) = (function("f"), Settings::default());
    let summary = batch::File::new(&text, &settings).summary;
    let report =
        Report::of_function(&text.as_str().into(), &summary, || contain(|| panic!("slip {}", 1)), &|| {});
    let [(failure, _)] = &report.diagnostics[..] else { panic!() };
    assert_eq!((failure.code.name, &text.as_str()[failure.span]), ("internal-error", "f"));
    assert_eq!(failure.message, "mir-lsp failed here: slip 1");
}

#[test]
fn no_two_codes_share_a_name() {
    for code in crate::codes::all() {
        assert!(std::ptr::eq(crate::codes::named(code.name).unwrap(), code), "{}", code.name);
    }
}

#[test]
fn rare_spellings_of_fields_are_no_errors() {
    for fields in [
        "machineMetadataNodes: [\"!0 = !{!\\\"a\\\"}\"]",
        "liveins: [{ reg: \"\\x24x0\" }]",
        "registers: !!seq\n- id: 0\n  class: |-\n    gpr64",
        "frameInfo: &frame\n  hasCalls: true",
        "constants:\n- id: 0\n  value: i32\n    -1",
    ] {
        let text = super::in_body("aarch64", "").replace("body:", &format!("{fields}\nbody:"));
        assert_eq!(crate::batch::check(&text, &Default::default()), [], "{fields}");
    }
}

#[test]
fn an_abi_may_change_the_size_of_a_pointer() {
    let code = "%0:_(s32) = G_IMPLICIT_DEF\n%1:_(p0) = G_IMPLICIT_DEF\n%2:_(p0) = G_PTR_ADD %1, %0";
    let errors = |target| crate::batch::check(&super::in_body(target, code), &Default::default()).len();
    assert_eq!(["mips64", "mips64 -target-abi=n32", "powerpc64-unknown-lv2"].map(errors), [1, 0, 0]);
}

#[test]
fn a_field_that_is_indented_a_little_is_not_pushed_into_the_body() {
    let text = "# RUN: llc -mtriple=aarch64 %s\n---\nname: f\nbody: |\n  bb.0:\n tracksRegLiveness: true\n";
    assert_eq!(crate::fix::apply("quick-fixes", text, &Default::default()).unwrap().text, text);
}
