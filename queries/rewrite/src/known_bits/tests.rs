use expect_test::{Expect, expect};

fn check(target: &str, body: &str, expected: Expect) {
    crate::tests::check(&super::PASS, target, body, expected);
}

/// `%x` is unknown, and `%low` is its low four bits.
fn check_generic(body: &str, expected: Expect) {
    let start =
        "liveins: $w0\n%x:_(s32) = COPY $w0\n%15:_(s32) = G_CONSTANT i32 15\n%low:_(s32) = G_AND %x, %15";
    check("aarch64", &format!("{start}\n{body}"), expected);
}

#[test]
fn a_value_that_is_one_constant_becomes_it() {
    check_generic(
        "%0:_(s32) = exact G_LSHR %low, %15\n%1:_(s1) = G_ICMP intpred(ule), %low(s32), %15",
        expect![[r#"
            would make `%0` a constant: it is always 0
            would make `%1` a constant: it is always true
            - %0:_(s32) = exact G_LSHR %low, %15
            - %1:_(s1) = G_ICMP intpred(ule), %low(s32), %15
            + %0:_(s32) = G_CONSTANT i32 0
            + %1:_(s1) = G_CONSTANT i1 true
        "#]],
    );
}

#[test]
fn masks_and_extensions_that_change_nothing_become_copies() {
    let body = "%0:_(s32) = G_AND %15, %low
        %1:_(s32) = G_SEXT_INREG %low, 5
        %2:_(s32) = G_SEXT_INREG %low, 4
        %3:_(s8) = G_TRUNC killed %low
        %4:_(s32) = G_ZEXT %3
        %5:_(s8) = G_TRUNC %x
        %6:_(s32) = G_ZEXT %5";
    check_generic(
        body,
        expect![[r#"
        would make `%0` a copy of `%low`: the mask keeps every bit that `%low` can have
        would make `%1` a copy of `%low`: `%low` always fits in 5 bits, signed
        would make `%4` a copy of `%low`: `%low` always fits in 8 bits, unsigned
        - %0:_(s32) = G_AND %15, %low
        - %1:_(s32) = G_SEXT_INREG %low, 5
        + %0:_(s32) = COPY %low
        + %1:_(s32) = COPY %low
        - %3:_(s8) = G_TRUNC killed %low
        - %4:_(s32) = G_ZEXT %3
        + %3:_(s8) = G_TRUNC %low
        + %4:_(s32) = COPY %low
    "#]],
    );
}

#[test]
fn a_decided_select_and_branch_are_folded() {
    let body = "%no:_(s1) = G_CONSTANT i1 false
        %0:_(s32) = G_SELECT %no(s1), %low, %x
        G_BRCOND %no(s1), %bb.2
        bb.1:
        bb.2:
        %1:_(s32) = G_PHI %0(s32), %bb.0, %15(s32), %bb.1";
    check_generic(
        body,
        expect![[r#"
        would make `%0` a copy of `%x`: the condition is always false
        would fold the branch: control always goes on to `bb.1`
        would make `%1` a constant: it is always 15
        + successors: %bb.1
        - %0:_(s32) = G_SELECT %no(s1), %low, %x
        - G_BRCOND %no(s1), %bb.2
        + %0:_(s32) = COPY %x
        - %1:_(s32) = G_PHI %0(s32), %bb.0, %15(s32), %bb.1
        + %1:_(s32) = G_CONSTANT i32 15
    "#]],
    );
}

#[test]
fn poison_that_a_select_or_a_freeze_hides_is_not_let_out() {
    let body = "%bit:_(s1) = G_TRUNC %x
        %yes:_(s1) = G_CONSTANT i1 true
        %0:_(s1) = G_LSHR %yes, %bit(s1)
        %1:_(s1) = G_SELECT %bit(s1), %yes, %0
        %2:_(s32) = nuw G_SUB %15, %x
        %3:_(s32) = G_FREEZE %2
        %4:_(s32) = G_AND %3, %15";
    check_generic(
        body,
        expect![[r#"
        would make `%0` a constant: it is always true
        would make `%1` a constant: it is always true
        - %0:_(s1) = G_LSHR %yes, %bit(s1)
        - %1:_(s1) = G_SELECT %bit(s1), %yes, %0
        + %0:_(s1) = G_CONSTANT i1 true
        + %1:_(s1) = G_CONSTANT i1 true
    "#]],
    );
}

#[test]
fn after_the_legalizer_only_constants_known_to_be_legal_are_made() {
    let text = "name: f\nlegalized: true\nbody: |\n  bb.0:
    %0:_(s32) = G_CONSTANT i32 3
    %1:_(s8) = G_TRUNC %0
    %2:_(s32) = G_ADD %0, %0\n";
    let function = crate::tests::read("aarch64", text);
    let titles: Vec<_> =
        crate::tests::run(&super::PASS, &function).rewrites.into_iter().map(|it| it.title).collect();
    assert_eq!(titles, ["make `%2` a constant"]);
}

#[test]
fn selected_code_gets_its_own_opcodes() {
    let body = "liveins: $r0
        %0:intregs = COPY $r0
        %1:intregs = A2_andir %0, 6
        %2:intregs = A2_andir %1, 9
        %3:intregs = A2_andir %1, 7
        %4:predregs = C2_cmpgtui %1, 6
        J2_jumpf %4, %bb.2, implicit-def $pc
        J2_jump %bb.1, implicit-def $pc
        bb.1:
        bb.2:";
    check(
        "hexagon",
        body,
        expect![[r#"
        would make `%2` a constant: it is always 0
        would make `%3` a copy of `%1`: the mask keeps every bit that `%1` can have
        would make `%4` a constant: it is always 0
        would fold the branch: control always goes on to `bb.2`
        + successors: %bb.2
        - %2:intregs = A2_andir %1, 9
        - %3:intregs = A2_andir %1, 7
        - %4:predregs = C2_cmpgtui %1, 6
        - J2_jumpf %4, %bb.2, implicit-def $pc
        - J2_jump %bb.1, implicit-def $pc
        + %2:intregs = A2_tfrsi 0
        + %3:intregs = COPY %1
        + %4:predregs = PS_false
        + J2_jump %bb.2, implicit-def dead $pc
    "#]],
    );
}

#[test]
fn a_constant_in_a_landing_pad_follows_its_label() {
    let body = "successors: %bb.1
        %0:_(s32) = G_CONSTANT i32 3
        bb.1 (landing-pad):
        %1:_(s32) = G_PHI %0(s32), %bb.0
        EH_LABEL <mcsymbol .Lpad>
        $w0 = COPY %1";
    let function = crate::tests::function("aarch64", body);
    let edits = crate::tests::run(&super::PASS, &function).edits(&function);
    assert!(
        mir_syntax::apply_edits(&function.text, &edits).contains(".Lpad>\n  %1:_(s32) = G_CONSTANT i32 3\n")
    );
}

#[test]
fn an_undefined_input_is_not_let_through_a_mask() {
    let body = "%no:_(s32) = G_IMPLICIT_DEF
        %bit:_(s1) = G_TRUNC %x
        %0:_(s32) = G_SELECT %bit(s1), %no, %low
        %1:_(s32) = G_AND %0, %15";
    check_generic(body, expect![""]);
}

#[test]
fn out_of_ssa_form_no_block_is_cut_off_and_no_interval_falls_apart() {
    let body = "%0:gr32 = MOV32ri 7
        %0:gr32 = AND32ri %0, 3, implicit-def dead $eflags
        CMP32ri %0, 3, implicit-def $eflags
        %0:gr32 = NOT32r %0
        JCC_1 %bb.2, 4, implicit $eflags
        bb.1:
        $eax = COPY %0
        bb.2:";
    check(
        "x86_64",
        body,
        expect![[r#"
        would make `%0` a constant: it is always 3
        not folded: control always goes on to `bb.2`, but out of SSA form `bb.1` may not be left unreachable
        - %0:gr32 = AND32ri %0, 3, implicit-def dead $eflags
        + %0:gr32 = MOV32ri 3
    "#]],
    );
}

#[test]
fn a_wider_register_keeps_its_upper_bits_clear() {
    let mask =
        "liveins: $dil\n%0:gr32 = MOVZX32rr8 $dil\n%1:gr32 = AND32ri %0, 255, implicit-def dead $eflags";
    let widening = "%2:gr64 = SUBREG_TO_REG 0, %1, %subreg.sub_32bit";
    check(
        "x86_64",
        &format!("{mask}\n{widening}"),
        expect![[r#"
        not folded: the mask keeps every bit that `%0` can have, but a wider register may count on the upper bits that this clears
    "#]],
    );
    check(
        "x86_64",
        &format!("{mask}\nundef %2.sub_32bit:gr64 = COPY %1"),
        expect![[r#"
        not folded: the mask keeps every bit that `%0` can have, but a wider register may count on the upper bits that this clears
    "#]],
    );
    check(
        "x86_64",
        &format!("%0:gr32 = MOV32ri 0\n%1:gr32 = NOT32r %0\n{widening}"),
        expect![[r#"
        would make `%1` a constant: it is always 4294967295
        - %1:gr32 = NOT32r %0
        + %1:gr32 = MOV32ri 4294967295
    "#]],
    );
}

#[test]
fn flags_and_masks_that_are_read_keep_their_instruction() {
    let body = "%0:sreg_32 = S_MOV_B32 6
        %1:sreg_32 = S_AND_B32 %0, 1, implicit-def $scc
        S_NOP 0, implicit $scc
        %2:sreg_32 = S_AND_B32 %0, 1, implicit-def dead $scc
        %3:vgpr_32 = V_AND_B32_e64 %0, 2, implicit $exec
        %4:sreg_64 = S_MOV_B64 0
        %5:sreg_64 = S_AND_SAVEEXEC_B64 %4, implicit-def $exec, implicit-def dead $scc, implicit $exec
        %6:sreg_64 = S_AND_SAVEEXEC_B64 %4, implicit-def $exec, implicit-def dead $scc, implicit $exec";
    check(
        "amdgcn gfx900",
        body,
        expect![[r#"
        would make `%2` a constant: it is always 0
        would make `%3` a constant: it is always 2
        - %2:sreg_32 = S_AND_B32 %0, 1, implicit-def dead $scc
        - %3:vgpr_32 = V_AND_B32_e64 %0, 2, implicit $exec
        + %2:sreg_32 = S_MOV_B32 0
        + %3:vgpr_32 = V_MOV_B32_e32 2, implicit $exec
    "#]],
    );
}

#[test]
fn an_instruction_stays_if_a_live_in_or_a_symbol_needs_it() {
    let body = "%0:gr32 = MOV32ri 4
        %1:gr32 = ADD32ri %0, 1, implicit-def dead $eflags, pre-instr-symbol <mcsymbol .Lhere>
        %2:gr32 = ADD32ri %0, 2, implicit-def dead $eflags
        %3:gr32 = SUB32ri %0, 1, implicit-def $eflags
        bb.1:
        liveins: $eflags";
    check(
        "x86_64",
        body,
        expect![[r#"
        would make `%2` a constant: it is always 6
        - %2:gr32 = ADD32ri %0, 2, implicit-def dead $eflags
        + %2:gr32 = MOV32ri 6
    "#]],
    );
}
