use expect_test::{Expect, expect};

use crate::Input;

/// `%x` is unknown.
fn check(body: &str, expected: Expect) {
    crate::tests::check(
        &super::PASS,
        "hexagon",
        &format!("liveins: $r0\n%x:intregs = COPY $r0\n{body}"),
        expected,
    );
}

/// Makes `%many` one of six positive values, too many for a cell, before anything reads it.
const MANY: &str = "%p:predregs = C2_cmpeqi %x, 0
    %1:intregs = A2_tfrsi 2
    %2:intregs = A2_tfrsi 4
    %3:intregs = A2_tfrsi 9
    J2_jumpt %p, %bb.3, implicit-def $pc
    bb.1:
    J2_jumpt %p, %bb.3, implicit-def $pc
    bb.2:
    bb.3:
    %few:intregs = PHI %1, %bb.0, %2, %bb.1, %3, %bb.2
    J2_jump %bb.4, implicit-def $pc
    bb.4:
    bb.5:
    bb.6:
    %many:intregs = A2_or %few, %few";

#[test]
fn constants_are_made_and_the_uses_move() {
    let body = "%0:intregs = A2_tfrsi -2
        %1:intregs = A2_andir %0, 127
        %2:doubleregs = REG_SEQUENCE %0, %subreg.isub_hi, %1, %subreg.isub_lo
        %3:intregs = A2_xor %2.isub_hi, %1
        $d0 = COPY killed %2
        DBG_VALUE %3, $noreg";
    check(
        body,
        expect![[r#"
        would replace `%1` by `A2_tfrsi`: `%1` is always 126
        would replace `%2` by `A2_combineii`: `%2` is always -8589934466
        + %4:intregs = A2_tfrsi 126
        - %2:doubleregs = REG_SEQUENCE %0, %subreg.isub_hi, %1, %subreg.isub_lo
        - %3:intregs = A2_xor %2.isub_hi, %1
        - $d0 = COPY killed %2
        - DBG_VALUE %3, $noreg
        + %5:doubleregs = A2_combineii -2, 126
        + %2:doubleregs = REG_SEQUENCE %0, %subreg.isub_hi, %4, %subreg.isub_lo
        + %6:intregs = A2_tfrsi -128
        + %3:intregs = A2_xor %5.isub_hi, %4
        + $d0 = COPY killed %5
        + DBG_VALUE %6, $noreg
    "#]],
    );
}

#[test]
fn factors_and_neutral_operands_are_folded_in_a_chain() {
    let body = "%0:intregs = A2_tfrsi 0
        %1:intregs = A2_tfrsi -3
        %2:intregs = A2_tfrsi 300
        %3:intregs = A2_or %0, killed %x
        %4:intregs = M2_maci %3, %3, %0
        %5:intregs = M2_maci %4, %1, %4
        %6:intregs = M2_maci %5, %5, %2
        $r0 = COPY %6";
    check(
        body,
        expect![[r#"
            would replace `%3` by `%x`: `%0` is always zero
            would replace `%4` by `%3`: `%0` is always zero
            would replace `%5` by `M2_macsin`: `%1` is always -3
            not folded: `%2` is always 300, which is not in -128..127
            - %3:intregs = A2_or %0, killed %x
            - %4:intregs = M2_maci %3, %3, %0
            - %5:intregs = M2_maci %4, %1, %4
            - %6:intregs = M2_maci %5, %5, %2
            + %3:intregs = A2_or %0, %x
            + %4:intregs = M2_maci %x, %x, %0
            + %7:intregs = M2_macsin %x, %x, 3
            + %5:intregs = M2_maci %x, %1, %x
            + %6:intregs = M2_maci %7, %7, %2
        "#]],
    );
}

#[test]
fn a_decided_branch_takes_its_dead_edge_and_phi_input_with_it() {
    let body = "%0:intregs = A2_tfrsi 5
        %p:predregs = C2_cmpgti %0, 4
        J2_jumpt %p, %bb.2, implicit-def dead $pc
        bb.1:
        successors: %bb.3(0x80000000)
        J2_jump %bb.3, implicit-def dead $pc
        bb.2:
        bb.3:
        %1:intregs = PHI %x, %bb.1, %0, %bb.2
        $r0 = COPY %1";
    check(
        body,
        expect![[r#"
        would replace `%p` by `PS_true`: `%p` is always true
        would fold the branch: control always goes on to `bb.2`
        would erase the branches of `bb.1`: the block never runs
        would replace `%1` by `A2_tfrsi`: `%1` is always 5
        + successors: %bb.2
        + %2:predregs = PS_true
        - J2_jumpt %p, %bb.2, implicit-def dead $pc
        + J2_jump %bb.2, implicit-def $pc
        - successors: %bb.3(0x80000000)
        - J2_jump %bb.3, implicit-def dead $pc
        + successors:
        - %1:intregs = PHI %x, %bb.1, %0, %bb.2
        - $r0 = COPY %1
        + %1:intregs = PHI %0, %bb.2
        + %3:intregs = A2_tfrsi 5
        + $r0 = COPY %3
    "#]],
    );
}

#[test]
fn properties_decide_a_compare_unless_llvm_inverts_it() {
    let compare =
        |sides| format!("{MANY}\n%k:intregs = A2_tfrsi -1\n%q:predregs = C2_cmpeq {sides}\n$p0 = COPY %q");
    check(
        &compare("%many, %k"),
        expect![[r#"
        would replace `%q` by `PS_false`: `%q` is always false
        + %4:predregs = PS_false
        - $p0 = COPY %q
        + $p0 = COPY %4
    "#]],
    );
    check(
        &compare("%k, %many"),
        expect![[r#"
        would miscompile this: it would replace `%q` by `PS_true`, because it evaluates `==` between a constant and a property cell as `!=`
    "#]],
    );
}

#[test]
fn a_predicate_has_eight_bits_and_is_tested_by_the_lowest() {
    let through = |value, reader| {
        format!("%0:intregs = A2_tfrsi {value}\n%p:predregs = COPY %0\n{reader}\n$r0 = COPY %1")
    };
    check(
        &through(-1, "%1:intregs = C2_muxii %p, 3, 4"),
        expect![[r#"
        would replace `%1` by `A2_tfrsi`: `%1` is always 3
        + %2:intregs = A2_tfrsi 3
        - $r0 = COPY %1
        + $r0 = COPY %2
    "#]],
    );
    check(
        &through(6, "%1:intregs = C2_muxii %p, 3, 4"),
        expect![[r#"
        would miscompile this: it would replace `%1` by `A2_tfrsi`, because it takes any non-zero predicate for true, although only bit 0 is tested
    "#]],
    );
    check(
        &through(-1, "%2:intregs = COPY %p\n%1:intregs = A2_orir %2, 1"),
        expect![[r#"
        would miscompile this: it would replace `%1` by `A2_tfrsi`, because it carries more than 8 bits through a predicate
    "#]],
    );
}

#[test]
fn nothing_is_concluded_from_a_register_without_a_value() {
    check(
        "%p:predregs = C2_cmpgti undef %0:intregs, 1\n$p0 = COPY %p",
        expect![[r#"
        would miscompile this: it would replace `%p` by `PS_true`, because it reasons from a register that has no value
    "#]],
    );
}

#[test]
fn a_register_is_not_forwarded_across_a_write() {
    check(
        "%0:intregs = A2_tfrsi -1\n%1:intregs = A2_and $r0, %0\n$r0 = COPY %0\n$r1 = COPY %1",
        expect![[r#"
            would miscompile this: it reads `$r0` in place of `%1`, after it is written again
        "#]],
    );
    check(
        "%0:intregs = A2_tfrsi -1\n%1:intregs = A2_and %x, %0\n%x = COPY %0\n$r1 = COPY %1",
        expect![[r#"
            would miscompile this: it reads `%x` in place of `%1`, after it is written again
        "#]],
    );
}

#[test]
fn what_was_applied_is_not_offered_again() {
    let text = "name: f\nregisters:\n  - { id: 0, class: intregs } # first\nbody: |\n  bb.0:
    %0 = A2_tfrsi 3
    %1:doubleregs = REG_SEQUENCE %0, %subreg.isub_lo, %0, %subreg.isub_hi ; both
    $d0 = COPY %1\n";
    let function = crate::tests::read("hexagon", &text.replace('\n', "\r\n"));
    let edits = crate::tests::run(&super::PASS, &function).offered_edits(&function);
    let after = mir_syntax::apply_edits(&function.text, &edits);
    assert_eq!(after.matches('\n').count(), after.matches("\r\n").count());
    expect![[r#"
        name: f
        registers:
          - { id: 0, class: intregs } # first
          - { id: 2, class: doubleregs }
        body: |
          bb.0:
            %0 = A2_tfrsi 3
            %2:doubleregs = A2_combineii 3, 3
            %1:doubleregs = REG_SEQUENCE %0, %subreg.isub_lo, %0, %subreg.isub_hi ; both
            $d0 = COPY %2
    "#]]
    .assert_eq(&after.replace('\r', ""));
    assert_eq!(crate::tests::run(&super::PASS, &crate::tests::read("hexagon", &after)).offered().count(), 0);
}

#[test]
fn a_cell_that_is_weaker_than_ours_is_told_of() {
    let text = "name: f\nbody: |\n  bb.0:\n    %0:intregs = A2_tfrsi 3\n    %1:intregs = A2_tfr %0\n";
    let function = crate::tests::read("hexagon", text);
    let values = mir_analysis::values::Values::new(&function, &|| {});
    let values = || &values;
    let remarks = function
        .operands()
        .filter(|it| it.is_def())
        .map(|it| super::weaker_cell(&Input::new(&function, &values), it));
    assert_eq!(
        remarks.collect::<Vec<_>>(),
        [None, Some("bottom, since it does not evaluate `A2_tfr`".into())]
    );
}

#[test]
fn a_zero_decides_a_mask_only_on_the_right() {
    let body = "%10:intregs = A2_tfrsi 0
        %11:intregs = IMPLICIT_DEF
        %12:intregs = A2_and %10, %11
        %13:intregs = A2_and %11, %10
        $r0 = A2_add %12, %13";
    check(
        body,
        expect![[r#"
        would replace `%13` by `A2_tfrsi`: `%13` is always 0
        + %14:intregs = A2_tfrsi 0
        - $r0 = A2_add %12, %13
        + $r0 = A2_add %12, %14
    "#]],
    );
}
