use expect_test::{Expect, expect};
use mir_syntax::{TextEdit, apply_edits};

use super::{SAMPLE, ask, changed_lines, in_body, with_cursor};
use crate::{Role, Snapshot, Usage};

/// Shows the lines with usages: `<read>`, `[write]` and `{declaration}`.
fn check(marked: &str, find: fn(&Snapshot, u32) -> Vec<Usage>, expect: Expect) {
    ask(marked, |snapshot, text, offset| {
        let mark = |usage: &Usage| {
            let (open, close) = match usage.role {
                Role::Read => ('<', '>'),
                Role::Write => ('[', ']'),
                Role::Declaration => ('{', '}'),
            };
            TextEdit::replace(usage.span, format!("{open}{}{close}", &text[usage.span]))
        };
        let marks: Vec<_> = find(snapshot, offset).iter().map(mark).collect();
        expect.assert_eq(&changed_lines(text, &apply_edits(text, &marks)));
    });
}

fn definitions(snapshot: &Snapshot, offset: u32) -> Vec<Usage> {
    snapshot.definitions(offset).into_iter().map(|span| Usage { span, role: Role::Write }).collect()
}

const DIAMOND: &str = "\
liveins: $w0
%0:gpr32 = COPY $w0
$x1 = MOVi64imm 1
CBZW $w0, %bb.2
bb.1:
%0 = MOVi32imm 2
$w1 = MOVi32imm 3
bb.2:
$w2 = ORRWrr $w1, %0
%0 = MOVi32imm 4
$w1 = COPY %0
RET_ReallyLR implicit $x1";

#[test]
fn each_kind_of_name_leads_to_its_definition() {
    let places = [
        "COPY %s¦um",
        "MOV32rm %¦4",
        "JMP_1 %bb¦.5",
        "'%bb.¦5'",
        "'%¦7'",
        "%st¦ack.0",
        "%co¦nst.0",
        "%jump¦-table.0",
        "32 @re¦port",
        "%ir.¦p",
        "16, !range !¦0",
        "name: sl¦ot",
        "name:            pi¦ck",
        "@pi¦ck",
        "(i32 %¦v)",
    ];
    let found = places.map(|place| {
        ask(&with_cursor(SAMPLE, place), |snapshot, text, offset| {
            let [span] = snapshot.definitions(offset)[..] else { panic!("{place}") };
            format!("{place} -> {} on line {}\n", &text[span], snapshot.text().lines().line(span.start) + 1)
        })
    });
    expect![[r#"
        COPY %s¦um -> %sum on line 59
        MOV32rm %¦4 -> %4 on line 51
        JMP_1 %bb¦.5 -> bb.5.loop on line 58
        '%bb.¦5' -> bb.5.loop on line 58
        '%¦7' -> %7 on line 50
        %st¦ack.0 -> 0 on line 37
        %co¦nst.0 -> 0 on line 40
        %jump¦-table.0 -> 0 on line 44
        32 @re¦port -> @report on line 7
        %ir.¦p -> %p on line 9
        16, !range !¦0 -> !0 on line 20
        name: sl¦ot -> %slot on line 11
        name:            pi¦ck -> @pick on line 9
        @pi¦ck -> pick on line 23
        (i32 %¦v) -> %v on line 15
    "#]]
    .assert_eq(&found.concat());
}

#[test]
fn only_the_definitions_that_reach_a_use_count() {
    let diamond = in_body("aarch64", DIAMOND);
    check(
        &with_cursor(&diamond, "$w1, %¦0"),
        definitions,
        expect![[r#"
        [%0]:gpr32 = COPY $w0
        [%0] = MOVi32imm 2
    "#]],
    );
    check(
        &with_cursor(&diamond, "COPY %¦0"),
        definitions,
        expect![[r#"
        [%0] = MOVi32imm 4
    "#]],
    );
    check(
        &with_cursor(&diamond, "ORRWrr $¦w1"),
        definitions,
        expect![[r#"
        [$x1] = MOVi64imm 1
        [$w1] = MOVi32imm 3
    "#]],
    );
    check(
        &with_cursor(&diamond, "CBZW $¦w0"),
        definitions,
        expect![[r#"
        liveins: [$w0]
    "#]],
    );
}

#[test]
fn a_physical_register_is_followed_through_aliases_until_it_is_overwritten() {
    check(
        &with_cursor(&in_body("aarch64", DIAMOND), "$¦x1 = "),
        Snapshot::references,
        expect![[r#"
        [$x1] = MOVi64imm 1
        $w2 = ORRWrr <$w1>, %0
        RET_ReallyLR implicit <$x1>
    "#]],
    );
    check(
        &with_cursor(SAMPLE, "RET 0, $¦al"),
        Snapshot::references,
        expect![[r#"
        [$eax] = MOV32r0 implicit-def dead $eflags
        RET 0, <$al>
    "#]],
    );
    check(
        &with_cursor(SAMPLE, "COPY $¦edi"),
        Snapshot::references,
        expect![[r#"
        liveins: <$edi>, $rsi
        %7 = COPY <$edi>
    "#]],
    );
}

#[test]
fn references_reach_into_fields_and_the_module() {
    check(
        &with_cursor(SAMPLE, "%¦7 = "),
        Snapshot::references,
        expect![[r#"
        - { id: {7}, class: gr32, preferred-register: '' }
        - { reg: '$edi', virtual-reg: '<%7>' }
        [%7] = COPY $edi
        MOV32mr %stack.0.slot, 1, $noreg, 0, $noreg, <%7> :: (store (s32) into %ir.slot)
        TEST32rr <%7>, <%7>, implicit-def $eflags
    "#]],
    );
    check(
        &with_cursor(SAMPLE, "b¦b.5.loop:"),
        Snapshot::references,
        expect![[r#"
        - { id: 0, blocks: [ '<%bb.5>' ] }
        successors: <%bb.5>(0x60000000), %bb.2(0x20000000)
        {bb.5.loop}:
        JMP_1 <%bb.5.loop>
    "#]],
    );
    check(
        &with_cursor(SAMPLE, "void @re¦port"),
        Snapshot::references,
        expect![[r#"
        declare void {@report}(i32)
        call void <@report>(i32 %v)
        CALL64pcrel32 <@report>, csr_64, implicit $rsp, implicit $ssp, implicit $edi
    "#]],
    );
    check(
        &with_cursor(SAMPLE, "%ir.sl¦ot"),
        Snapshot::references,
        expect![[r#"
        {%slot} = alloca i32
        - { id: 0, name: <slot>, type: default, offset: 0, size: 4, alignment: 4,
        MOV32mr %stack.0.slot, 1, $noreg, 0, $noreg, %7 :: (store (s32) into <%ir.slot>)
    "#]],
    );
}

#[test]
fn highlights_stay_in_their_function() {
    let text = in_body("aarch64", "BL @¦f") + "---\nname: g\nbody: |\n  bb.0:\n    BL @f\n...\n";
    check(
        &text,
        Snapshot::highlights,
        expect![[r#"
        name: {f}
        BL <@f>
    "#]],
    );
    check(
        &text,
        Snapshot::references,
        expect![[r#"
        name: {f}
        BL <@f>
        BL <@f>
    "#]],
    );
}

#[test]
fn a_half_typed_line_without_a_target_still_leads_somewhere() {
    check(
        "name: f\nbody: |\n  bb.0:\n    %1:a = WHAT 1\n    %2 = ADD (, %¦1,\n",
        definitions,
        expect![[r#"
        [%1]:a = WHAT 1
    "#]],
    );
}
