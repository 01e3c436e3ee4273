use expect_test::{Expect, expect};

/// `body` follows the definition of `%c`, and a block that reads `%t` follows it.
fn check(body: &str, expected: Expect) {
    let body = format!(
        "bb.0:\n%c:sreg_64_xexec = IMPLICIT_DEF\n%t:sreg_64 = IMPLICIT_DEF\nbb.1:\n{body}\nbb.2:\nS_NOP 0, implicit %t"
    );
    crate::tests::check(&super::PASS, "amdgcn gfx900", &body, expected);
}

fn check_else(between: &str, after: &str, expected: Expect) {
    let body = format!(
        "%s:sreg_64 = S_OR_SAVEEXEC_B64 %c, implicit-def $exec, implicit-def $scc, implicit $exec
        {between}
        %t:sreg_64 = S_AND_B64 $exec, %s, implicit-def $scc
        {after}
        $exec = S_XOR_B64_term $exec, %t, implicit-def $scc"
    );
    check(&body, expected);
}

fn check_negation(before_compare: &str, after_compare: &str, expected: Expect) {
    let body = format!(
        "%v:vgpr_32 = V_CNDMASK_B32_e64 0, 0, 0, 1, killed %c, implicit $exec
        {before_compare}
        %n:sreg_64 = V_CMP_NE_U32_e64 %v, 1, implicit $exec
        {after_compare}
        $vcc = S_AND_B64 %n, $exec, implicit-def dead $scc
        S_CBRANCH_VCCZ %bb.2, implicit $vcc"
    );
    check(&body, expected);
}

#[test]
fn the_mask_of_an_else_branch_goes() {
    check_else(
        "",
        "DBG_VALUE %s, $noreg",
        expect![[r#"
        would erase the `S_AND_B64` of the else branch: `$exec` contains `%s` since the `S_OR_SAVEEXEC_B64`
        - %s:sreg_64 = S_OR_SAVEEXEC_B64 %c, implicit-def $exec, implicit-def $scc, implicit $exec
        + %t:sreg_64 = S_OR_SAVEEXEC_B64 %c, implicit-def $exec, implicit-def $scc, implicit $exec
        - %t:sreg_64 = S_AND_B64 $exec, %s, implicit-def $scc
        - DBG_VALUE %s, $noreg
        + DBG_VALUE %s:sreg_64, $noreg
    "#]],
    );
}

#[test]
fn the_mask_of_an_else_branch_stays_if_it_matters() {
    check_else(
        "$exec_hi = S_MOV_B32 0",
        "",
        expect![[r#"
        not folded: `$exec` is written
    "#]],
    );
    check_else(
        "%s = S_MOV_B64 1",
        "",
        expect![[r#"
        would miscompile this: it erases the mask with `%s`, which is not the value saved
    "#]],
    );
    check_else(
        "S_NOP 0, implicit %t",
        "",
        expect![[r#"
        would miscompile this: it moves the write of `%t` above another mention
    "#]],
    );
    check_else(
        "",
        "S_NOP 0, implicit %s",
        expect![[r#"
        would miscompile this: it leaves no definition of `%s` for the read
    "#]],
    );
    check_else(
        "",
        "S_NOP 0, implicit $scc",
        expect![[r#"
        would miscompile this: it erases this write of `$scc`, which is read
    "#]],
    );
}

#[test]
fn a_negation_is_folded_and_its_condition_lives_on() {
    check_negation(
        "",
        "",
        expect![[r#"
        would fold the negation into `S_ANDN2_B64`: the select and the compare only negate `%c`
        - %v:vgpr_32 = V_CNDMASK_B32_e64 0, 0, 0, 1, killed %c, implicit $exec
        - %n:sreg_64 = V_CMP_NE_U32_e64 %v, 1, implicit $exec
        - $vcc = S_AND_B64 %n, $exec, implicit-def dead $scc
        + $vcc = S_ANDN2_B64 $exec, %c, implicit-def dead $scc
    "#]],
    );
    check_negation(
        "S_NOP 0, implicit %v",
        "",
        expect![[r#"
        would fold the negation into `S_ANDN2_B64`: the select and the compare only negate `%c`
        - %v:vgpr_32 = V_CNDMASK_B32_e64 0, 0, 0, 1, killed %c, implicit $exec
        + %v:vgpr_32 = V_CNDMASK_B32_e64 0, 0, 0, 1, %c, implicit $exec
        - %n:sreg_64 = V_CMP_NE_U32_e64 %v, 1, implicit $exec
        - $vcc = S_AND_B64 %n, $exec, implicit-def dead $scc
        + $vcc = S_ANDN2_B64 $exec, %c, implicit-def dead $scc
    "#]],
    );
}

#[test]
fn a_negation_stays_if_anything_changes_on_the_way() {
    check_negation(
        "%c = S_MOV_B64 0",
        "",
        expect![[r#"
        would miscompile this: it reads the condition `%c` here, after it is written
    "#]],
    );
    check_negation(
        "",
        "$exec = S_MOV_B64 -1",
        expect![[r#"
        would miscompile this: the compare gives 0 for lanes that are off, and `$exec` is then written
    "#]],
    );
    check_negation(
        "",
        "S_NOP 0, implicit %n",
        expect![[r#"
        would miscompile this: it erases the compare, although `%n` is also read
    "#]],
    );
}

#[test]
fn a_condition_in_vcc_survives_only_if_the_compare_goes() {
    let body = |reader| {
        format!(
            "$vcc = COPY %c
            %v:vgpr_32 = V_CNDMASK_B32_e64 0, 0, 0, 1, $vcc, implicit $exec
            V_CMP_NE_U32_e32 1, %v, implicit-def $vcc, implicit $exec
            {reader}
            $vcc = S_AND_B64 $exec, $vcc, implicit-def dead $scc
            S_CBRANCH_VCCNZ %bb.2, implicit $vcc"
        )
    };
    check(
        &body(""),
        expect![[r#"
        would fold the negation into `S_ANDN2_B64`: the select and the compare only negate `$vcc`
        - %v:vgpr_32 = V_CNDMASK_B32_e64 0, 0, 0, 1, $vcc, implicit $exec
        - V_CMP_NE_U32_e32 1, %v, implicit-def $vcc, implicit $exec
        - $vcc = S_AND_B64 $exec, $vcc, implicit-def dead $scc
        + $vcc = S_ANDN2_B64 $exec, $vcc, implicit-def dead $scc
    "#]],
    );
    check(
        &body("S_NOP 0, implicit $vcc"),
        expect![[r#"
        would miscompile this: it reads the condition `$vcc` here, after it is written
    "#]],
    );
}

#[test]
fn a_copy_of_the_mask_is_folded_in_wave32_too() {
    let body = "bb.0:\n%0:sreg_32 = COPY $exec_lo\n%1:sreg_32 = S_NOT_B32 %0, implicit-def $scc\nbb.1:";
    crate::tests::check(
        &super::PASS,
        "amdgcn gfx1100",
        body,
        expect![[r#"
        would read `$exec_lo` in place of `%0`: `%0` has one use, and the mask is the same there
        - %0:sreg_32 = COPY $exec_lo
        - %1:sreg_32 = S_NOT_B32 %0, implicit-def $scc
        + %1:sreg_32 = S_NOT_B32 $exec_lo, implicit-def $scc
    "#]],
    );
}

#[test]
fn a_copy_of_the_mask_stays_where_the_mask_cannot_stand_in() {
    let check = |rest: &str, expected| check(&format!("%e:sreg_64 = COPY $exec\n{rest}"), expected);
    check(
        "%t = V_CMP_LT_U64_e64 %c, %e, implicit $exec",
        expect![[r#"
            not folded: the constant bus has no room for one more scalar source
        "#]],
    );
    check(
        "INLINEASM &\"\", 1, 9, %e",
        expect![[r#"
            not folded: an implicit or tied operand, or one without a descriptor, uses it
        "#]],
    );
    check(
        "$exec_lo = S_MOV_B32 1\n%t = COPY %e",
        expect![[r#"
        would miscompile this: it reads `$exec` in place of `%e`, although the mask is written
    "#]],
    );
    check(
        "%e.sub0 = S_MOV_B32 1\n%t = COPY %e",
        expect![[r#"
        would miscompile this: it makes a write of `$exec` out of the other definition of `%e`
    "#]],
    );
}

#[test]
fn code_before_the_end_goes_up_to_the_last_effect() {
    let body = "bb.0:
        %0:sreg_32 = S_MOV_B32 1
        S_NOP 0
        %1:sreg_32 = COPY %0 ; a note
        S_BRANCH %bb.1
        bb.1:
        BUNDLE implicit-def $m0 {
        $m0 = S_MOV_B32 0
        }
        DBG_VALUE %1, $noreg
        S_ENDPGM 0";
    crate::tests::check(
        &super::PASS,
        "amdgcn gfx900",
        body,
        expect![[r#"
        would erase 2 instructions before `S_ENDPGM`: the program ends before anything uses the results
        - %0:sreg_32 = S_MOV_B32 1
        + dead %0:sreg_32 = S_MOV_B32 1
        - %1:sreg_32 = COPY %0 ; a note
        + ; a note
        - BUNDLE implicit-def $m0 {
        - $m0 = S_MOV_B32 0
        - }
        - DBG_VALUE %1, $noreg
        + DBG_VALUE %1:sreg_32, $noreg
    "#]],
    );
}

#[test]
fn what_live_intervals_split_is_no_miscompile() {
    check_negation(
        "",
        "S_NOP 0, implicit %n.sub0",
        expect![[r#"
        not folded: a part of `%n` is named by itself
    "#]],
    );
    let read = "%t:sreg_64 = S_AND_B64 %e, %c, implicit-def dead $scc";
    check(
        &format!("%e:sreg_64 = S_MOV_B64 0\n%e:sreg_64 = COPY $exec\n{read}"),
        expect![[r#"
        would read `$exec` in place of `%e`: `%e` has one use, and the mask is the same there
        - %e:sreg_64 = COPY $exec
        - %t:sreg_64 = S_AND_B64 %e, %c, implicit-def dead $scc
        + %t:sreg_64 = S_AND_B64 $exec, %c, implicit-def dead $scc
    "#]],
    );
    check(&format!("%e:sreg_64 = COPY $exec\n%e:sreg_64 = S_MOV_B64 0\n{read}"), expect![]);
}

#[test]
fn an_instruction_with_a_symbol_is_not_erased() {
    let body = "$sgpr0 = S_MOV_B32 0, post-instr-symbol <mcsymbol .Lhere>\nS_ENDPGM 0";
    crate::tests::check(
        &super::PASS,
        "amdgcn gfx900",
        body,
        expect![[r#"
        not run: it would erase an instruction that has a symbol
    "#]],
    );
}
