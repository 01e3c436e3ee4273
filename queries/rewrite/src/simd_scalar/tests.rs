use expect_test::{Expect, expect};

fn check_for(target: &str, body: &str, expected: Expect) {
    let body = format!("liveins: $d0, $q1, $x0\n%a:fpr64 = COPY $d0\n%q:fpr128 = COPY $q1\n{body}");
    crate::tests::check(&super::PASS, target, &body, expected);
}

fn check(body: &str, expected: Expect) {
    check_for("aarch64", body, expected);
}

#[test]
fn a_chain_stays_in_simd_registers_and_no_kill_comes_early() {
    let body = "%0:gpr64 = FMOVDXr killed %a
        %1:gpr64 = UMOVvi64 %q, 0
        %2:gpr64 = nsw SUBXrr %0, %1 ; the difference
        %3:gpr64 = ANDXrr %2, %0
        %4:gpr64 = EORXrr %2, %3
        $d0 = COPY %4";
    check(
        body,
        expect![[r#"
        would use `SUBv1i64`: it costs 0 copies between the register banks and gains 3
        would use `ANDv8i8`: it costs 0 copies between the register banks and gains 2
        would use `EORv8i8`: it costs 0 copies between the register banks and gains 3
        - %0:gpr64 = FMOVDXr killed %a
        - %1:gpr64 = UMOVvi64 %q, 0
        - %2:gpr64 = nsw SUBXrr %0, %1 ; the difference
        - %3:gpr64 = ANDXrr %2, %0
        - %4:gpr64 = EORXrr %2, %3
        + %5:fpr64 = SUBv1i64 %a, %q.dsub ; the difference
        + %6:fpr64 = ANDv8i8 %5, %a
        + %7:fpr64 = EORv8i8 %5, %6
        + %4:gpr64 = COPY killed %7
    "#]],
    );
}

#[test]
fn a_source_in_a_general_register_is_copied_over() {
    check(
        "%0:gpr64 = COPY %q.dsub\n%1:gpr64 = ORRXrr $x0, %0\n$d0 = COPY %1",
        expect![[r#"
        would use `ORRv8i8`: it costs 1 copy between the register banks and gains 2
        - %0:gpr64 = COPY %q.dsub
        - %1:gpr64 = ORRXrr $x0, %0
        + %2:fpr64 = COPY $x0
        + %3:fpr64 = ORRv8i8 killed %2, %q.dsub
        + %1:gpr64 = COPY killed %3
    "#]],
    );
}

#[test]
fn a_loss_shows_its_cost_and_gain() {
    check(
        "%0:gpr64 = COPY %a\n%1:gpr64 = ADDXrr $x0, %0\n$x0 = COPY %1",
        expect![[r#"
        not moved: it costs 2 copies between the register banks and gains 1
    "#]],
    );
}

#[test]
fn an_input_that_is_written_again_is_not_read_late() {
    check(
        "%0:gpr64 = COPY $d0\n$q0 = COPY %q\n%1:gpr64 = ADDXrr %0, $x0\n$d0 = COPY %1",
        expect![[r#"
        would miscompile this: it reads `$d0` here in place of its copy, after it is written again
    "#]],
    );
    check(
        "%0:gpr64 = COPY %a\n%a = COPY %q.dsub\n%1:gpr64 = ADDXrr %0, $x0\n$d0 = COPY %1",
        expect![[r#"
        would miscompile this: it reads `%a` here in place of its copy, after it is written again
    "#]],
    );
}

#[test]
fn a_later_write_is_not_taken_for_the_definition() {
    check(
        "%0:gpr64 = COPY %a\n%1:gpr64 = ADDXrr %0, $x0\n$x0 = COPY %q.dsub\n$d0 = COPY %1",
        expect![[r#"
            would miscompile this: it takes the value of `$x0` from the wrong write, the one
        "#]],
    );
}

#[test]
fn indices_are_not_dropped() {
    check(
        "%0:gpr64 = FMOVDXr %q.dsub\n%1:gpr64 = ADDXrr %0, $x0\n$d0 = COPY %1",
        expect![[r#"
        would miscompile this: it reads the wrong part of `%q`, the input of the copy
    "#]],
    );
}

#[test]
fn simd_is_not_used_where_there_is_none() {
    check_for(
        "aarch64  -neon",
        "%0:gpr64 = COPY %a\n%1:gpr64 = ADDXrr %0, $x0\n$d0 = COPY %1",
        expect![[r#"
        would miscompile this: it uses Advanced SIMD, which this function may not
    "#]],
    );
}
