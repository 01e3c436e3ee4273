use expect_test::{Expect, expect};

use super::{SAMPLE, changed_lines, in_body};
use crate::fix;

fn cleaned(pass: &str, text: &str) -> String {
    let apply = |text: &str| fix::apply(pass, text, &Default::default()).unwrap();
    let fixed = apply(text);
    assert_eq!(fixed.left, [""; 0]);
    assert_eq!(apply(&fixed.text).text, fixed.text, "a second run changes nothing");
    assert_eq!(apply(&text.replace('\n', "\r\n")).text, fixed.text.replace('\n', "\r\n"));
    fixed.text
}

fn check(pass: &str, text: &str, expect: Expect) {
    expect.assert_eq(&changed_lines(text, &cleaned(pass, text)));
}

/// A file with a module and a function `f`.
fn with_module(options: &str, module: &str, code: &str) -> String {
    let module: String = module.lines().map(|line| format!("  {line}\n")).collect();
    in_body("x", code).replace("-mtriple=x", options).replace("---\n", &format!("--- |\n{module}...\n---\n"))
}

#[test]
fn renumber_follows_the_body_and_keeps_names() {
    check(
        "renumber",
        SAMPLE,
        expect![[r#"
        - { id: 0, class: gr32, preferred-register: '' }
        - { id: 1, class: gr64, preferred-register: '' }
        - { id: 4, class: gr32, preferred-register: '' }
        - { reg: '$edi', virtual-reg: '%0' }
        - { id: 0, blocks: [ '%bb.1' ] }
        successors: %bb.1(0x60000000), %bb.2(0x20000000)
        %0 = COPY $edi
        %1 = COPY $rsi
        MOV32mr %stack.0.slot, 1, $noreg, 0, $noreg, %0 :: (store (s32) into %ir.slot)
        %2:gr64 = LEA64r $rip, 1, $noreg, %const.0, $noreg
        %3:gr64 = LEA64r $rip, 1, $noreg, %jump-table.0, $noreg
        TEST32rr %0, %0, implicit-def $eflags
        bb.1.loop:
        %sum:gr32 = MOV32rm %1, 1, $noreg, 0, $noreg :: (volatile load (s32) from %ir.p + 4, basealign 16, !range !0)
        JMP_1 %bb.1.loop
    "#]],
    );
}

#[test]
fn drop_defaults_moves_classes_inline() {
    check(
        "drop-defaults",
        SAMPLE,
        expect![[r#"
        - legalized:       false
        - isSSA:           true
        - registers:
        - - { id: 4, class: gr64, preferred-register: '' }
        - - { id: 7, class: gr32, preferred-register: '' }
        - - { id: 9, class: gr32, preferred-register: '' }
        - hasStackMap:     false
        - - { id: 0, name: slot, type: default, offset: 0, size: 4, alignment: 4,
        - stack-id: default, callee-saved-register: '' }
        - %7 = COPY $edi
        - %4 = COPY $rsi
        + - { id: 0, name: slot, size: 4, alignment: 4 }
        + %7:gr32 = COPY $edi
        + %4:gr64 = COPY $rsi
    "#]],
    );
}

#[test]
fn drop_defaults_keeps_comments_hints_and_what_the_body_does_not_imply() {
    let fields = "\
isSSA: false
noPhis: true # on purpose
registers:
  - { id: 0, class: gpr, preferred-register: '$x10' }
  - id: 1
    class: gpr
frameInfo:
  # nothing yet
  hasCalls: no
calleeSavedRegisters: []
body:";
    let text = in_body("riscv64", "%0 = ADDI undef %1, 1").replace("body:", fields);
    expect![[r#"
        # RUN: llc -mtriple=riscv64 -o - %s
        ---
        name: f
        isSSA: false
        # on purpose
        registers:
          - { id: 0, class: gpr, preferred-register: '$x10' }
          # nothing yet
        calleeSavedRegisters: []
        body: |
          bb.0:
            %0 = ADDI undef %1:gpr, 1
        ...
    "#]]
    .assert_eq(&cleaned("drop-defaults", &text));
}

#[test]
fn strip_ir_keeps_a_stub_of_the_callee() {
    check(
        "strip-ir",
        SAMPLE,
        expect![[r#"
        - @total = global i32 0, align 4
        - declare void @report(i32)
        - define i32 @pick(i32 %n, ptr %p) {
        - entry:
        - %slot = alloca i32
        - br label %loop
        - loop:
        - %v = load i32, ptr %p, !range !0
        - call void @report(i32 %v)
        - br label %loop
        - }
        - !0 = !{i32 0, i32 10}
        - - { id: 0, name: slot, type: default, offset: 0, size: 4, alignment: 4,
        - stack-id: default, callee-saved-register: '' }
        - bb.0.entry:
        - MOV32mr %stack.0.slot, 1, $noreg, 0, $noreg, %7 :: (store (s32) into %ir.slot)
        - bb.5.loop:
        - %sum:gr32 = MOV32rm %4, 1, $noreg, 0, $noreg :: (volatile load (s32) from %ir.p + 4, basealign 16, !range !0)
        - JMP_1 %bb.5.loop
        + declare void @report()
        + define void @pick() { unreachable }
        + - { id: 0, type: default, offset: 0, size: 4, alignment: 4, stack-id: default, callee-saved-register: '' }
        + bb.0:
        + MOV32mr %stack.0, 1, $noreg, 0, $noreg, %7 :: (store (s32))
        + bb.5:
        + %sum:gr32 = MOV32rm %4, 1, $noreg, 0, $noreg :: (volatile load (s32) from unknown-address + 4, basealign 16)
        + JMP_1 %bb.5
    "#]],
    );
}

#[test]
fn strip_ir_removes_a_module_that_nothing_needs_but_not_its_run_lines() {
    let module = "; ModuleID = 'a.c'\n; RUN: llc -mtriple=amdgcn-- -mcpu=gfx900 %s\ntarget triple = \"amdgcn--\"
define void @f(ptr addrspace(1) %p) \"target-cpu\"=\"gfx900\" {\n#dbg_label(!0, !0)\nret void }\n!0 = !DILocation(line: 1, scope: !0)";
    let code = "DBG_VALUE $noreg, $noreg, !0, !DIExpression(), debug-location !0\nS_NOP 0, debug-location !0 :: (load (s32) from %ir.p)";
    let text =
        with_module("-mtriple=amdgcn-- -mcpu=gfx900", module, code).replace("bb.0:", "bb.0 (%ir-block.0):");
    expect![[r#"
        # RUN: llc -mtriple=amdgcn-- -mcpu=gfx900 -o - %s
        # RUN: llc -mtriple=amdgcn-- -mcpu=gfx900 %s
        ---
        name: f
        body: |
          bb.0:
            S_NOP 0 :: (load (s32), addrspace 1)
        ...
    "#]]
    .assert_eq(&cleaned("strip-ir", &text));
}

#[test]
fn strip_ir_keeps_the_target_that_only_the_module_names() {
    let module = "target triple = \"riscv64\"\ndefine i32 @f(i32 %a) #0 { ret i32 %a }\nattributes #0 = { nounwind \"target-features\"=\"+v\" }";
    expect![[r##"
        # RUN: llc  -o - %s
        --- |
          target triple = "riscv64"
          define void @f() "target-features"="+v" { unreachable }
        ...
        ---
        name: f
        body: |
          bb.0:
            PseudoRET
        ...
    "##]]
    .assert_eq(&cleaned("strip-ir", &with_module("", module, "PseudoRET")));
}

#[test]
fn strip_ir_keeps_a_block_whose_address_is_taken() {
    let module = "define ptr @f() {\n  br label %1\n1:\n  ret ptr blockaddress(@f, %1)\n}";
    let code = "bb.1 (%ir-block.1, ir-block-address-taken %ir-block.1):\n$rax = MOV64ri blockaddress(@f, %ir-block.1)";
    expect![[r#"
        # RUN: llc -mtriple=x86_64-- -o - %s
        --- |
          define void @f() {
            store ptr blockaddress(@f, %block.1), ptr null
            unreachable
          block.1:
            unreachable
          }
        ...
        ---
        name: f
        body: |
          bb.0:
          bb.1 (ir-block-address-taken %ir-block.block.1):
            $rax = MOV64ri blockaddress(@f, %ir-block.block.1)
        ...
    "#]]
    .assert_eq(&cleaned("strip-ir", &with_module("-mtriple=x86_64--", module, code)));
}

#[test]
fn strip_ir_takes_both_names_from_a_label_that_has_two() {
    let text = with_module("-mtriple=x86_64--", "define void @f() {\nentry: ret void }", "RET 0");
    let text = text.replace("bb.0:", "bb.0.entry (%ir-block.entry, align 16):");
    assert_eq!(cleaned("strip-ir", &text), in_body("x86_64--", "RET 0").replace("bb.0:", "bb.0 (align 16):"));
}

#[test]
fn strip_ir_moves_call_sites_past_debug_instructions() {
    let module = "define void @f() { ret void }\n!0 = !DILabel(name: \"a\")";
    let text = with_module(
        "-mtriple=x86_64-- -emit-call-site-info",
        module,
        "DBG_LABEL !0\nCALL64pcrel32 @f, csr_64",
    );
    check(
        "strip-ir",
        &text.replace("body:", "callSites:\n  - { bb: 0, offset: 1 }\nbody:"),
        expect![[r#"
        - define void @f() { ret void }
        - !0 = !DILabel(name: "a")
        - - { bb: 0, offset: 1 }
        - DBG_LABEL !0
        + define void @f() { unreachable }
        + - { bb: 0, offset: 0 }
    "#]],
    );
}

#[test]
fn a_function_that_cannot_be_read_is_left_alone() {
    let text = in_body("riscv64", "%5:gpr = ADDI $x0 1");
    let fixed = fix::apply("renumber", &text, &Default::default()).unwrap();
    assert_eq!(fixed.text, text);
    expect!["`f` has an error to mend first: expected `,`, found `1`"].assert_eq(&fixed.left.concat());
}

#[test]
fn strip_ir_is_not_offered_for_its_own_stub() {
    let strip = crate::cleanup::Cleanup::named("strip-ir").unwrap();
    let is_offered = |text: &str| super::ask(text, |snapshot, _, start| snapshot.has_work_for(strip, start));
    assert_eq!([is_offered(SAMPLE), is_offered(&cleaned("strip-ir", SAMPLE))], [true, false]);
}

#[test]
fn strip_ir_keeps_what_changes_the_code() {
    let module = "@weak = extern_weak global i32\ndeclare dllimport void @imported()
define void @f() speculative_load_hardening { ret void }\n!0 = !{!\"a   b\"}";
    let code = "BL @imported\n$x0 = ADRP @weak\n%0:_(s64) = G_READ_REGISTER !0";
    expect![[r##"
        # RUN: llc -mtriple=aarch64-- -o - %s
        --- |
          @weak = extern_weak global i32
          declare dllimport void @imported()
          define void @f() speculative_load_hardening { unreachable }
          !0 = !{!"a   b"}
        ...
        ---
        name: f
        body: |
          bb.0:
            BL @imported
            $x0 = ADRP @weak
            %0:_(s64) = G_READ_REGISTER !0
        ...
    "##]]
    .assert_eq(&cleaned("strip-ir", &with_module("-mtriple=aarch64--", module, code)));
}

#[test]
fn strip_ir_removes_the_first_two_entries_of_an_item() {
    let stack = "stack:\n- name: a\n  debug-info-variable: ''\n  id: 0\n  size: 4\nbody:";
    let text = with_module("-mtriple=aarch64--", "define void @f() { %a = alloca i32\nret void }", "");
    assert!(cleaned("strip-ir", &text.replace("body:", stack)).contains("stack:\n- id: 0\n  size: 4\n"));
}

#[test]
fn a_clean_up_refuses_what_it_would_break() {
    let text = with_module("-mtriple=aarch64--", "define void @f() { %a = alloca i32\nret void }", "");
    let commented = text.replace("body:", "stack:\n- { id: 0, name: a, # slot\n    size: 4 }\nbody:");
    let quoted = "name: f\nregisters: [{ id: 5, class: gpr64 }]\nbody: \"bb.0:\\n  %5 = COPY $x0\"\n";
    let reasons = [("strip-ir", &*commented), ("renumber", quoted)].map(|(pass, text)| {
        let fixed = fix::apply(pass, text, &Default::default()).unwrap();
        assert_eq!(fixed.text, text);
        fixed.left.concat() + "\n"
    });
    expect![[r#"
        nothing is changed, since the result would have an error: the file has no IR module to define the alloca `a`
        the body of `f` is in quotes; write it after `|`
    "#]].assert_eq(&reasons.concat());
}
