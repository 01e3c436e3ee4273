use std::fmt::Write;

use expect_test::{Expect, expect};
use mir_syntax::apply_edits;

use crate::*;

fn function(triple: &str, fields: &str, body: &str) -> Function {
    let body: String = body.lines().map(|line| format!("  {}\n", line.trim())).collect();
    Function::new(
        format!("name: f\n{fields}body: |\n{body}").into(),
        &Context::new(Target::new(triple, "", "")),
    )
}

/// Lists each error, and under it the line as its certain fix leaves it.
fn check_errors(function: Function, expected: Expect) {
    let mut actual = String::new();
    for error in &function.diagnostics {
        writeln!(actual, "[{}] {}", &function.text[error.span], error.message).unwrap();
        for fix in error.fixes.iter().filter(|fix| fix.certain) {
            let fixed = apply_edits(&function.text, &fix.edits);
            let changed = fixed.lines().zip(function.text.lines()).find(|(new, old)| new != old).unwrap();
            writeln!(actual, "  => {}", changed.0.trim()).unwrap();
        }
    }
    expected.assert_eq(&actual);
}

/// Lists what reaches each operand of the last instruction.
fn check_origins(function: Function, expected: Expect) {
    assert_eq!(function.diagnostics, []);
    let mut actual = String::new();
    for operand in function.instructions().next_back().unwrap().uses() {
        let origins = function.reaching().origins(operand.id).into_iter().map(|source| match source {
            Source::Definition(id) => function.operand(id).instruction().text().to_owned(),
            Source::Clobber(id) => format!("clobbered by {}", function.instruction(id).name()),
            other => format!("{other:?}"),
        });
        writeln!(actual, "{}: {}", operand.text(), origins.collect::<Vec<_>>().join(" | ")).unwrap();
    }
    expected.assert_eq(&actual);
}

#[test]
fn names_are_checked_and_mended() {
    let body = "bb.0:
        successors: %bb.7
        %0:gr32 = MOV32rj 1
        %1:gr32x = COPY $eaxx
        %2 = MOV32ri 2
        %3:gr32 = ADD32rr %0, %9
        %4:gr8 = COPY %0.sub_8bits
        %0:gr64 = COPY eax
        JMP_1 %bb.7";
    check_errors(
        function("x86_64", "isSSA: true\n", body),
        expect![[r#"
        [%bb.7] the function has no block `%bb.7`
        [eax] a register is written `$eax`
          => %0:gr64 = COPY $eax
        [MOV32rj] X86 has no opcode `MOV32rj`
        [gr32x] X86 has no register class or bank `gr32x`
        [eaxx] X86 has no register `eaxx`; did you mean `eax`?
          => %1:gr32x = COPY $eax
        [sub_8bits] X86 has no subregister index `sub_8bits`; did you mean `sub_8bit`?
          => %4:gr8 = COPY %0.sub_8bit
        [gr64] `%0` is already `gr32`, so it cannot be `gr64`
        [%2] `%2` has no register class or bank
          => %2:gr32 = MOV32ri 2
        [%9] `%9` is never defined
        [ADD32rr] `ADD32rr` needs `implicit-def $eflags`
          => %3:gr32 = ADD32rr %0, %9, implicit-def $eflags
        [true] `isSSA` is true, but the function has a second definition of a register
    "#]],
    );
}

#[test]
fn without_a_back_end_only_its_names_are_unknown() {
    let function = function("", "", "bb.0:\n%0:gpr(s32) = COPY $w0\n%1:_(s32) = G_ADD %0, %0\nRET_ReallyLR");
    assert_eq!(function.diagnostics, []);
    assert_eq!(function.instructions().map(Instruction::is_broken).collect::<Vec<_>>(), [true, false, true]);
}

#[test]
fn successors_are_guessed_from_branches_and_fall_through() {
    let body = "bb.0:\nJCC_1 %bb.5, 4, implicit $eflags\nbb.9:\nJMP_1 %bb.0\nbb.5:\nRET 0";
    let function = function("x86_64", "", body);
    let names = |block: Block| block.successors().map(Block::name).collect::<Vec<_>>().join(" ");
    assert_eq!(function.blocks().map(names).collect::<Vec<_>>(), ["bb.5 bb.9", "bb.0", ""]);
}

#[test]
fn physical_definitions_reach_through_aliases_loops_and_calls() {
    let body = "bb.0:
        $ebx = MOV32ri 1
        $ecx = MOV32ri 2
        bb.1:
        $bl = MOV8ri 3
        JCC_1 %bb.3, 4, implicit $eflags
        bb.2:
        CALL64pcrel32 &g, csr_64
        JMP_1 %bb.1
        bb.3:
        RET 0, $ebx, $bl, $cx, $r12";
    check_origins(
        function("x86_64", "", body),
        expect![[r#"
        $ebx: $ebx = MOV32ri 1 | $bl = MOV8ri 3
        $bl: $bl = MOV8ri 3
        $cx: $ecx = MOV32ri 2 | clobbered by CALL64pcrel32
        $r12: Entry
    "#]],
    );
}

#[test]
fn lanes_are_tracked_apart_out_of_ssa() {
    let body = "bb.0:
        undef %0.sub0:vreg_96 = V_MOV_B32_e32 1, implicit $exec
        %0.sub1 = V_MOV_B32_e32 2, implicit $exec
        S_CBRANCH_EXECZ %bb.2, implicit $exec
        bb.1:
        %0.sub1 = V_MOV_B32_e32 3, implicit $exec
        bb.2:
        S_ENDPGM 0, implicit %0.sub0, implicit %0.sub1, implicit %0.sub2";
    check_origins(
        function("amdgcn", "", body),
        expect![[r#"
        implicit %0.sub0: undef %0.sub0:vreg_96 = V_MOV_B32_e32 1, implicit $exec
        implicit %0.sub1: %0.sub1 = V_MOV_B32_e32 2, implicit $exec | %0.sub1 = V_MOV_B32_e32 3, implicit $exec
        implicit %0.sub2: Undefined
    "#]],
    );
}

#[test]
fn a_bundled_read_sees_a_bundled_write_only_if_internal() {
    let body = "bb.0:
        BUNDLE implicit-def $r0 {
        $r0 = A2_tfrsi 1
        $r1 = A2_add internal $r0, $r0
        }";
    check_origins(
        function("hexagon", "", body),
        expect![[r#"
        internal $r0: $r0 = A2_tfrsi 1
        $r0: Unknown
    "#]],
    );
}
