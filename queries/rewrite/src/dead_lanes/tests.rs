use expect_test::{Expect, expect};

fn check(body: &str, expected: Expect) {
    crate::tests::check(&super::PASS, "amdgcn gfx900", body, expected);
}

#[test]
fn an_unused_input_dies_together_with_its_read() {
    let body = "%lo:sreg_32 = S_MOV_B32 7
        early-clobber %hi:sreg_32 = S_MOV_B32 8 ; stays
        %wide:sgpr_128 = REG_SEQUENCE %lo, %subreg.sub0, killed %hi, %subreg.sub1
        S_ENDPGM 0, implicit %wide.sub0, implicit %wide.sub3";
    check(
        body,
        expect![[r#"
        would mark `%hi` dead: none of its lanes reaches an instruction that uses it
        would mark `%wide.sub3` undef: the lanes that it reads are never written
        - early-clobber %hi:sreg_32 = S_MOV_B32 8 ; stays
        - %wide:sgpr_128 = REG_SEQUENCE %lo, %subreg.sub0, killed %hi, %subreg.sub1
        - S_ENDPGM 0, implicit %wide.sub0, implicit %wide.sub3
        + dead early-clobber %hi:sreg_32 = S_MOV_B32 8 ; stays
        + %wide:sgpr_128 = REG_SEQUENCE %lo, %subreg.sub0, killed undef %hi, %subreg.sub1
        + S_ENDPGM 0, implicit %wide.sub0, implicit undef %wide.sub3
    "#]],
    );
}

#[test]
fn a_copy_between_register_files_takes_another_round() {
    check(
        "%0:sreg_64 = S_MOV_B64 7\n%1:vreg_64 = COPY %0\nS_ENDPGM 0",
        expect![[r#"
        would mark `%0` dead: none of its lanes reaches an instruction that uses it
        would mark `%1` dead: nothing reads it
        - %0:sreg_64 = S_MOV_B64 7
        - %1:vreg_64 = COPY %0
        + dead %0:sreg_64 = S_MOV_B64 7
        + dead %1:vreg_64 = COPY undef %0
    "#]],
    );
}

#[test]
fn a_bundle_is_marked_with_its_members() {
    let body = "%0:sreg_64 = IMPLICIT_DEF
        BUNDLE implicit %0 {
        S_NOP 1, implicit %0
        }
        S_ENDPGM 0";
    check(
        body,
        expect![[r#"
        would mark `%0` undef: the lanes that it reads are never written
        - BUNDLE implicit %0 {
        - S_NOP 1, implicit %0
        + BUNDLE implicit undef %0 {
        + S_NOP 1, implicit undef %0
    "#]],
    );
}

#[test]
fn a_sequence_that_writes_a_lane_twice_is_left_alone() {
    let body = "%0:sreg_32 = S_MOV_B32 7
        %1:sreg_64 = REG_SEQUENCE %0, %subreg.sub0, %0, %subreg.sub0
        S_ENDPGM 0, implicit %1.sub1";
    check(body, expect![[r#""#]]);
}

#[test]
fn values_that_go_through_copies_out_of_ssa_form_are_kept() {
    let body = "%0:sreg_32 = S_MOV_B32 7
        %1:sreg_32 = S_MOV_B32 0
        %1:sreg_32 = COPY %0
        S_ENDPGM 0, implicit %1";
    check(
        body,
        expect![[r#"
        would miscompile this: it marks `%0` dead, but the value is used through a copy that is not in SSA form
    "#]],
    );
}

#[test]
fn a_write_of_an_unused_lane_does_not_give_up_the_others() {
    let body = "undef %0.sub0:sreg_64 = S_MOV_B32 7
        %0.sub1:sreg_64 = S_MOV_B32 8
        S_ENDPGM 0, implicit %0.sub0";
    check(
        body,
        expect![[r#"
        would miscompile this: it marks `%0.sub1` undef, which gives up other lanes that are still used
    "#]],
    );
}

#[test]
fn a_target_without_subregister_liveness_is_told_so() {
    crate::tests::check(
        &super::PASS,
        "x86_64",
        "%0:gr32 = MOV32ri 1",
        expect![[r#"
        not run: this target does not track subregister liveness
    "#]],
    );
}
