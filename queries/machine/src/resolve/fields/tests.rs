use std::sync::Arc;

use expect_test::{Expect, expect};
use mir_syntax::ir::Module;

use crate::{Context, Function, Target};

const MODULE: &str = "--- |\n define void @f() { %slot = alloca i8 ret void }\n !0 = !{}\n !1 = !DILocation(line: 1, scope: !0)";

fn check(triple: &str, fields: &str, body: &str, expected: Expect) {
    let target = Target { options: vec![format!("mtriple={triple}")], ..Target::new(triple, "", "") };
    let context = Context { module: Some(Arc::new(Module::parse(MODULE).0)), ..Context::new(target) };
    let function =
        Function::new(format!("name: f\n{fields}\nbody: |\n  bb.0:\n    {body}\n").into(), &context);
    let lines = function
        .diagnostics
        .iter()
        .map(|error| format!("[{}] {}\n", &function.text[error.span], error.message));
    expected.assert_eq(&lines.collect::<String>());
}

#[test]
fn stack_objects() {
    let fields = "frameInfo: { stackProtector: '0', functionContext: '%stack.7', savePoint: [ { point: '%bb.1' } ] }\n\
        stack:\n\
        - { id: 0, size: 1, name: slot, callee-saved-register: '', debug-info-location: '!1' }\n\
        - { id: 1, size: 1, name: slop, callee-saved-register: '$rbxx', stack-id: sgpr-spill }\n\
        - { id: 2, size: 1, debug-info-variable: '!0', debug-info-expression: '!DIExpression()' }";
    check(
        "x86_64",
        fields,
        "RET 0",
        expect![[r#"
        ['0'] expected a stack object such as `%stack.0`, found `0`
        [%stack.7] `stack:` has no entry for `%stack.7`
        [%bb.1] the function has no block `%bb.1`
        [rbxx] X86 has no register `rbxx`; did you mean `rbx`?
        [!0] `debug-info-variable` needs a `!DILocalVariable`, which `!0` is not
        [slop] the IR function has no alloca `slop`; did you mean `slot`?
        [sgpr-spill] X86 has no stack `sgpr-spill`
    "#]],
    );
}

#[test]
fn constants_and_metadata() {
    let fields = "constants:\n- { id: 0, value: 'double 1' }\n- { id: 1, value: 'float 0.5' }\n\
        - { id: 2, value: 'dub 1.0' }\n- { id: 3, value: '<2 x i8> <i8 1, i8 2>' }\n\
        machineMetadataNodes:\n- '!5 = distinct !{!5, !6, !0, !\"a\"}'\n- '!6 = !{!9}'\n- '!6 = !{}'\n- '!7 = !{i32 1}'";
    check(
        "x86_64",
        fields,
        "RET 0",
        expect![[r#"
        ['double 1'] `1` is not a value of type `double`; write it like `1.0`
        ['dub 1.0'] a constant starts with its type, as in `double 1.0`
        [!9] there is no metadata node `!9`
        [!6] `!6` is defined twice
        [i32] expected a metadata node such as `!0`, found `i32`
    "#]],
    );
}

#[test]
fn calls() {
    let fields = "callSites:\n- { bb: 0, offset: 0 }\n- { bb: 0, offset: 1 }\n- { bb: 0, offset: 2 }\n\
        calledGlobals:\n- { bb: 1, offset: 0, callee: g, flags: 0 }";
    check(
        "x86_64",
        fields,
        "CALL64pcrel32 @f, csr_64\n    RET 0",
        expect![[r#"
        [1] instruction 1 of `bb.0` is `RET`, not a call
        [2] `offset` counts instructions from 0, and `bb.0` has 2
        [1] `bb` counts blocks from 0, and the function has 1
        [g] the IR module has no global `@g`
        [callSites] llc refuses `callSites` unless its RUN line has `-emit-call-site-info`
    "#]],
    );
}

#[test]
fn amdgpu_function_info() {
    let fields = "machineFunctionInfo:\n  scratchRSrcReg: '$sgpr0'\n  frameOffsetReg: '$fp_reg'\n  stackPtrOffsetReg: ''\n  \
        scavengeFI: '%stack.0'\n  wwmReservedRegs: [ 7 ]\n  \
        argumentInfo: { queuePtr: { reg: '$sgpr4_sgpr5' }, workItemIDX: { reg: '$sgpr6' } }";
    check(
        "amdgcn",
        fields,
        "S_ENDPGM 0",
        expect![[r#"
        [''] expected a physical register such as `$name`, found ``
        [%stack.0] `stack:` has too few entries for `%stack.0`, which counts them from 0
        [7] expected a physical register such as `$name`, found `7`
        [$sgpr0] `scratchRSrcReg` needs a register of class `sgpr_128`, which `$sgpr0` is not
        [$sgpr6] `workItemIDX` needs a register of class `vgpr_32`, which `$sgpr6` is not
    "#]],
    );
}

#[test]
fn variables_that_share_a_slot_are_one_error() {
    let fields = "stack:\n- { id: 0, size: 8, debug-info-variable: '!4!5', debug-info-location: '!1!1' }";
    let expected = expect![[r#"
        [!4!5] llc printed the 2 variables of this slot run together, and reads back only one
    "#]];
    check("x86_64", fields, "RET 0", expected);
}
