use expect_test::{Expect, expect};
use mir_machine::{Context, Function, Register, Target};

use super::Lanes;

/// Lists each register with its defined and its used lanes.
fn check(body: &str, expected: Expect) {
    let body: String = body.lines().map(|line| format!("  {}\n", line.trim())).collect();
    let context = Context::new(Target::new("amdgcn", "gfx900", ""));
    let function = Function::new(format!("name: f\nbody: |\n  bb.0:\n{body}").into(), &context);
    let lanes = Lanes::new(&function);
    let rows = function.virtuals.indices().map(|id| {
        format!(
            "{} {} {}\n",
            function.register_name(Register::Virtual(id)),
            lanes.of(id).defined,
            lanes.of(id).used
        )
    });
    expected.assert_eq(&rows.collect::<String>());
}

#[test]
fn lanes_follow_sequences_inserts_and_extracts() {
    let body = "%a:vreg_64 = COPY $vgpr0_vgpr1
        %b:vgpr_32 = COPY $vgpr2
        %wide:vreg_128 = REG_SEQUENCE %a, %subreg.sub2_sub3
        %more:vreg_128 = INSERT_SUBREG %wide, %b, %subreg.sub0
        %top:vreg_64 = EXTRACT_SUBREG %more, %subreg.sub1_sub2
        S_ENDPGM 0, implicit %top";
    check(
        body,
        expect![[r#"
        %a 0xf 0x3
        %b 0x3 0x0
        %wide 0xf0 0x3c
        %more 0xf3 0x3c
        %top 0xc 0xf
    "#]],
    );
}

#[test]
fn a_copy_between_register_files_reads_and_defines_everything() {
    let body = "%a:sreg_64 = IMPLICIT_DEF
        %b:vreg_64 = COPY %a
        S_ENDPGM 0, implicit %b.sub1";
    check(
        body,
        expect![[r#"
        %a 0x0 0xf
        %b 0xf 0xc
    "#]],
    );
}

#[test]
fn out_of_ssa_form_every_definition_counts_with_its_index() {
    let body = "%a:vreg_64 = COPY $vgpr0_vgpr1
        %b:vreg_64 = COPY $vgpr2_vgpr3
        undef %c.sub0:vreg_64 = COPY %a.sub1
        %c.sub1 = COPY %b.sub0
        S_ENDPGM 0, implicit %c.sub1";
    check(
        body,
        expect![[r#"
        %a 0xf 0x0
        %b 0xf 0x3
        %c 0xf 0xc
    "#]],
    );
}

#[test]
fn a_half_typed_line_may_read_and_write_anything_that_it_names() {
    check(
        "%a:vreg_64 = IMPLICIT_DEF\n%b:vreg_64 = COPY %a, (",
        expect![[r#"
        %a 0xf 0xf
        %b 0xf 0xf
    "#]],
    );
}

#[test]
fn an_implicit_result_of_an_undefined_copy_has_no_value_to_pass_on() {
    let body = "$sgpr0 = COPY undef $sgpr0, implicit-def %a:vreg_64
        %b:vreg_64 = COPY %a
        S_ENDPGM 0, implicit %b";
    check(
        body,
        expect![[r#"
        %a 0x0 0xf
        %b 0x0 0xf
    "#]],
    );
}
