use expect_test::{Expect, expect};
use mir_syntax::{Severity, apply_edits};

use super::{SAMPLE, ask, changed_lines, in_body, with_cursor};

fn check(marked: &str, new: &str, expect: Expect) {
    ask(marked, |snapshot, text, offset| match snapshot.rename(offset, new) {
        Ok(edits) => {
            let renamed = apply_edits(text, &edits);
            let findings = crate::batch::check(&renamed, &Default::default());
            assert_eq!(findings.iter().find(|finding| finding.severity == Severity::Error), None);
            expect.assert_eq(&changed_lines(text, &renamed));
        }
        Err(reason) => expect.assert_eq(&reason),
    });
}

#[test]
fn a_register_takes_a_number_or_a_name() {
    check(
        &with_cursor(SAMPLE, "%¦7 = "),
        "1",
        expect![[r#"
        - { id: 1, class: gr32, preferred-register: '' }
        - { reg: '$edi', virtual-reg: '%1' }
        %1 = COPY $edi
        MOV32mr %stack.0.slot, 1, $noreg, 0, $noreg, %1 :: (store (s32) into %ir.slot)
        TEST32rr %1, %1, implicit-def $eflags
    "#]],
    );
    check(
        &with_cursor(SAMPLE, "%s¦um"),
        "%value",
        expect![[r#"
        %value:gr32 = MOV32rm %4, 1, $noreg, 0, $noreg :: (volatile load (s32) from %ir.p + 4, basealign 16, !range !0)
        $edi = COPY %value
    "#]],
    );
}

#[test]
fn a_named_register_takes_its_class_out_of_the_list() {
    check(
        &with_cursor(SAMPLE, "%¦4 = "),
        "base",
        expect![[r#"
        - - { id: 4, class: gr64, preferred-register: '' }
        - %4 = COPY $rsi
        - %sum:gr32 = MOV32rm %4, 1, $noreg, 0, $noreg :: (volatile load (s32) from %ir.p + 4, basealign 16, !range !0)
        + %base:gr64 = COPY $rsi
        + %sum:gr32 = MOV32rm %base, 1, $noreg, 0, $noreg :: (volatile load (s32) from %ir.p + 4, basealign 16, !range !0)
    "#]],
    );
    check(
        &with_cursor(SAMPLE, "%¦7 = "),
        "count",
        expect!["a field refers to this register, and fields take only numbers"],
    );
}

#[test]
fn blocks_and_stack_objects_have_a_number_and_a_name() {
    check(
        &with_cursor(SAMPLE, "JMP_1 %b¦b.5"),
        "1.again",
        expect![[r#"
        br label %again
        again:
        br label %again
        - { id: 0, blocks: [ '%bb.1' ] }
        successors: %bb.1(0x60000000), %bb.2(0x20000000)
        bb.1.again:
        JMP_1 %bb.1.again
    "#]],
    );
    check(
        &with_cursor(SAMPLE, "%st¦ack.0"),
        "3",
        expect![[r#"
        - { id: 3, name: slot, type: default, offset: 0, size: 4, alignment: 4,
        MOV32mr %stack.3.slot, 1, $noreg, 0, $noreg, %7 :: (store (s32) into %ir.slot)
    "#]],
    );
    check(
        &with_cursor(SAMPLE, "%st¦ack.0"),
        "spare",
        expect![[r#"
        %spare = alloca i32
        - { id: 0, name: spare, type: default, offset: 0, size: 4, alignment: 4,
        MOV32mr %stack.0.spare, 1, $noreg, 0, $noreg, %7 :: (store (s32) into %ir.spare)
    "#]],
    );
    check(
        &with_cursor(SAMPLE, "b¦b.2:"),
        "exit",
        expect!["only a block or stack object that is named in the IR module can have a name; give a number"],
    );
}

#[test]
fn a_function_is_renamed_in_the_module_the_calls_and_the_labels_of_checks() {
    check(
        &with_cursor(SAMPLE, "name:            pi¦ck"),
        "choose",
        expect![[r#"
        # CHECK-LABEL: name: choose
        define i32 @choose(i32 %n, ptr %p) {
        name:            choose
    "#]],
    );
    check(
        &with_cursor(SAMPLE, "32 @re¦port"),
        "tell",
        expect![[r#"
        declare void @tell(i32)
        call void @tell(i32 %v)
        CALL64pcrel32 @tell, csr_64, implicit $rsp, implicit $ssp, implicit $edi
    "#]],
    );
    check(
        &in_body("aarch64", "BL @¦f, csr_aarch64_aapcs"),
        "g",
        expect![[r#"
        name: g
        BL @g, csr_aarch64_aapcs
    "#]],
    );
}

#[test]
fn clashes_and_unfit_names_are_refused() {
    check(&with_cursor(SAMPLE, "%¦7 = "), "09", expect!["`pick` already has a `%09`"]);
    check(&with_cursor(SAMPLE, "%¦20:"), "sum", expect!["`pick` already has a `%sum`"]);
    check(
        &with_cursor(SAMPLE, "%¦20:"),
        "a.b",
        expect![
            "`%a.b` is no register name: use a number, or a letter and then letters, digits, `_` and `-`"
        ],
    );
    check(&with_cursor(SAMPLE, "b¦b.2:"), "5", expect!["in `pick`, the number 5 is taken"]);
    check(&with_cursor(SAMPLE, "b¦b.5.loop:"), "entry", expect!["the IR module already has a `%entry`"]);
    check(
        &with_cursor(SAMPLE, "name:            pi¦ck"),
        "total",
        expect!["the IR module already has a `@total`"],
    );
    check(
        &with_cursor(SAMPLE, "COPY $¦edi"),
        "esi",
        expect!["`$edi` is a physical register, which the target names"],
    );
}
