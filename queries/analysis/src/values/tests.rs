//! Small functions that carry their facts as comments: `; 0000??11`, `; = 3 12`, `; 1..=9` or `; never`.

mod programs;

use mir_machine::{Context, Function, Target};

use super::{Value, Values};

/// `target` is a triple, and perhaps a CPU after a space.
pub(crate) fn function(target: &str, body: &str) -> Function {
    let (triple, cpu) = target.split_once(' ').unwrap_or((target, ""));
    let body: String = body.lines().map(|line| format!("  {}\n", line.trim())).collect();
    let label = if body.trim_start().starts_with("bb.") { "" } else { "  bb.0:\n" };
    Function::new(
        format!("name: f\nbody: |\n{label}{body}").into(),
        &Context::new(Target::new(triple, cpu, "")),
    )
}

/// Checks the first definition of each line that has a comment, in the form that the comment takes.
#[track_caller]
pub(crate) fn check(target: &str, body: &str) {
    let function = function(target, body);
    let values = Values::new(&function, &|| {});
    let mut checked = 0;
    for instruction in function.instructions() {
        let rest = function.text[instruction.span().end as usize..].lines().next().unwrap();
        let Some(expected) = rest.trim().strip_prefix("; ") else { continue };
        let def = instruction.defs().next().unwrap();
        let actual = match expected.split_once(" | ") {
            Some((first, _)) => {
                values.elements(def).iter().map(|it| spell(it, first)).collect::<Vec<_>>().join(" | ")
            }
            None => spell(&values.of(def).unwrap(), expected),
        };
        assert_eq!(actual, expected, "{instruction:?} {:?}", function.diagnostics);
        checked += 1;
    }
    assert_eq!(checked, body.matches("; ").count());
}

fn spell(value: &Value, like: &str) -> String {
    match &value.constants {
        _ if value.is_never() => "never".into(),
        Some(constants) if like.starts_with('=') => {
            constants.iter().fold("=".into(), |all, it| format!("{all} {}", value.as_signed(it)))
        }
        _ if like.contains("..=") => format!("{}..={}", value.signed.0, value.signed.1),
        _ if like.starts_with("is ") => format!("is {}", value.classes.names().collect::<Vec<_>>().join(" ")),
        _ if !value.has_known_bits() && !value.has_range() => "unknown".into(),
        _ => value.bits(),
    }
}

#[test]
fn known_bits_ranges_and_constants() {
    check(
        "aarch64",
        "%0:_(s32) = COPY $w0              ; unknown
        %1:_(s8) = G_TRUNC %0
        %2:_(s8) = G_CONSTANT i8 60
        %3:_(s8) = G_AND %1, %2            ; 00????00
        %4:_(s8) = G_CONSTANT i8 10
        %5:_(s8) = G_UREM %1, %4           ; 0..=9
        %6:_(s8) = G_SUB %5, %4            ; -10..=-1
        %7:_(s1) = G_ICMP intpred(ult), %5, %4  ; 1
        %8:_(s1) = G_ICMP intpred(eq), %1, %4
        %9:_(s8) = G_SELECT %8, %1, %2     ; = 10 60
        %10:_(s8) = G_SHL %9, %1           ; ???????0",
    );
}

#[test]
fn a_value_against_itself() {
    check(
        "aarch64",
        "%0:_(s64) = COPY $x0
        %1:_(s64) = COPY %0
        %2:_(s64) = G_SUB %0, %1           ; = 0
        %3:_(s64) = G_CONSTANT i64 -1
        %4:_(s64) = G_XOR %1, %3
        %5:_(s64) = G_AND %0, %4           ; = 0
        %6:_(s64) = G_ADD %0, %3
        %7:_(s1) = G_ICMP intpred(ne), %6, %1  ; 1
        %8:_(s1) = G_ICMP intpred(ult), %6, %1 ; unknown
        %9:_(s64) = G_IMPLICIT_DEF
        %10:_(s64) = G_SUB %9, %9          ; unknown",
    );
}

#[test]
fn a_loop_its_exit_and_a_branch_that_cannot_be_taken() {
    check(
        "aarch64",
        "bb.0:
        %0:_(s32) = G_CONSTANT i32 0
        %1:_(s32) = G_CONSTANT i32 4
        %2:_(s32) = G_CONSTANT i32 1000
        bb.1:
        %3:_(s32) = G_PHI %0, %bb.0, %4, %bb.1   ; 0..=996
        %4:_(s32) = G_ADD %3, %1
        %5:_(s1) = G_ICMP intpred(ult), %4, %2
        G_BRCOND %5, %bb.1
        bb.2:
        %6:_(s32) = COPY %4                ; = 1000
        %7:_(s1) = G_ICMP intpred(ugt), %3, %2
        G_BRCOND %7, %bb.4
        bb.3:
        RET_ReallyLR
        bb.4:
        %8:_(s32) = COPY %1                ; never",
    );
}

#[test]
fn an_irreducible_loop_ends() {
    check(
        "aarch64",
        "bb.0:
        %0:_(s8) = G_CONSTANT i8 2
        %1:_(s1) = G_IMPLICIT_DEF
        G_BRCOND %1, %bb.2
        bb.1:
        %2:_(s8) = G_PHI %0, %bb.0, %5, %bb.2    ; ???????0
        %3:_(s8) = G_ADD %2, %0
        bb.2:
        %4:_(s8) = G_PHI %0, %bb.0, %3, %bb.1
        %5:_(s8) = G_ADD %4, %0
        G_BR %bb.1",
    );
}

#[test]
fn vectors_by_element() {
    check(
        "aarch64",
        "%0:_(s8) = G_CONSTANT i8 1
        %1:_(s8) = G_CONSTANT i8 6
        %2:_(<2 x s8>) = G_BUILD_VECTOR %0, %1
        %3:_(<2 x s8>) = G_SHUFFLE_VECTOR %2, %2, shufflemask(3, 1)
        %4:_(<2 x s8>) = G_MUL %2, %3      ; = 6 | = 36
        %5:_(s16) = G_BITCAST %2           ; = 1537
        %6:_(s8) = G_VECREDUCE_ADD %4      ; = 42
        %7:_(s64) = COPY $x0
        %8:_(s8) = G_EXTRACT_VECTOR_ELT %4, %7  ; = 6 36
        %9:_(<vscale x 2 x s8>) = G_SPLAT_VECTOR %0
        %10:_(<vscale x 2 x s8>) = G_INSERT_VECTOR_ELT %9, %1, %7  ; = 1 6
        %11:_(s64) = G_CONSTANT i64 0
        %12:_(s8) = G_EXTRACT_VECTOR_ELT %10, %7
        %13:_(s8) = G_EXTRACT_VECTOR_ELT %10, %11
        %14:_(s8) = G_SUB %12, %13         ; = 0 5 -5",
    );
    check(
        "aarch64_be",
        "%0:_(s16) = G_CONSTANT i16 258
        %1:_(<2 x s8>) = G_BITCAST %0      ; = 1 | = 2",
    );
}

#[test]
fn any_width() {
    check(
        "aarch64",
        "%0:_(s200) = G_CONSTANT i200 1000000000000000000000000000000000000000000
        %1:_(s200) = G_CONSTANT i200 -1000000000000000000000
        %2:_(s200) = G_SDIV %0, %1         ; = -1000000000000000000000
        %3:_(s8192) = G_ZEXT %0
        %4:_(s8192) = G_CONSTANT i8192 139
        %5:_(s8192) = G_LSHR %3, %4        ; = 1",
    );
}

#[test]
fn float_classes() {
    check(
        "aarch64",
        "%0:_(s32) = COPY $w0
        %1:_(s32) = G_UITOFP %0            ; is pzero pnorm
        %2:_(s32) = G_FCONSTANT float -2.5
        %3:_(s32) = G_FSUB %2, %1          ; is nnorm
        %4:_(s32) = G_FSQRT %3             ; is qnan
        %5:_(s32) = nnan G_FFLOOR %0       ; is ninf nnorm nzero pzero pnorm pinf
        %6:_(s32) = G_FMUL %5, %5          ; is pzero psub pnorm pinf
        %7:_(s1) = G_FCMP floatpred(olt), %3, %1  ; 1
        %8:_(s32) = ninf nnan COPY $w1     ; is nnorm nsub nzero pzero psub pnorm
        %9:_(s32) = G_FSUB %8, %8          ; is pzero
        %10:_(s32) = G_FDIV %0, %0         ; is qnan pnorm",
    );
}

#[test]
fn poison_is_hidden_by_a_select_and_made_anything_by_a_freeze() {
    check(
        "aarch64",
        "%0:_(s64) = COPY $x0
        %1:_(s1) = G_TRUNC %0
        %2:_(s1) = G_CONSTANT i1 true
        %3:_(s1) = G_LSHR %2, %1
        %4:_(s1) = G_SELECT %1, %2, %3     ; 1
        %5:_(s1) = G_FREEZE %3             ; unknown
        %6:_(s64) = G_CONSTANT i64 -1
        %7:_(s64) = nuw G_MUL %0, %6
        %8:_(s8) = G_TRUNC %7              ; unknown",
    );
}

#[test]
fn an_immediate_has_the_width_of_its_register() {
    check(
        "hexagon",
        "%0:intregs = CONST32 3221225472
        %1:predregs = C2_cmpgti %0, 5      ; 00000000
        %2:intregs = C2_muxii %1, 11, 22   ; = 22",
    );
}

#[test]
fn physical_registers_by_parts_through_merges_and_calls() {
    check(
        "hexagon",
        "bb.0:
        $d0 = A2_combineii 0, 1
        $r16 = A2_tfrsi 9
        J2_jumpt $p0, %bb.2, implicit-def $pc
        bb.1:
        $r0 = A2_tfrsi 2
        bb.2:
        $d1 = COPY $d0                     ; = 1 2
        J2_call &g, hexagoncsr, implicit-def $pc, implicit-def $r31, implicit $r29
        $r4 = COPY $r3                     ; unknown
        $r5 = COPY $r16                    ; = 9",
    );
}

#[test]
fn bad_input_is_unknown() {
    check(
        "aarch64",
        "%0:_(s8) = G_CONSTANT i8 1
        %1:_(s8) = G_ADD %0                ; unknown
        %2:_(s8) = G_ADD %0, %9            ; unknown
        %3:_(s8) = G_NOTHING %0            ; unknown
        %4:_(s16) = G_ADD %0, %0           ; unknown
        %5:_(s8) = G_ADD %0, undef %0      ; unknown
        %6:_(s8) = G_ADD %6, %0            ; unknown
        %7:_(s8) = G_ADD %0, %0            ; = 2",
    );
}

#[test]
fn a_remainder_by_way_of_a_reciprocal() {
    check(
        "aarch64",
        "%0:_(s32) = COPY $w0
        %1:_(s64) = G_ZEXT %0
        %2:_(s64) = G_CONSTANT i64 3435973837
        %3:_(s64) = G_MUL %1, %2
        %4:_(s64) = G_CONSTANT i64 35
        %5:_(s64) = G_LSHR %3, %4
        %6:_(s32) = G_TRUNC %5
        %7:_(s32) = G_CONSTANT i32 10
        %8:_(s32) = G_MUL %6, %7
        %9:_(s32) = G_SUB %0, %8           ; 0..=9
        %10:_(s32) = G_CONSTANT i32 1431655766
        %11:_(s32) = G_SMULH %0, %10
        %12:_(s32) = G_CONSTANT i32 31
        %13:_(s32) = G_LSHR %11, %12
        %14:_(s32) = G_ADD %11, %13
        %15:_(s32) = G_CONSTANT i32 2
        %16:_(s32) = G_SHL %14, %15
        %17:_(s32) = G_SUB %14, %16
        %18:_(s32) = G_ADD %17, %0         ; -2..=2",
    );
}

#[test]
fn an_arm_that_was_not_chosen_says_nothing_of_its_operands() {
    check(
        "aarch64",
        "%0:_(s32) = COPY $w0
        %1:_(s2) = G_TRUNC %0
        %2:_(s2) = G_CONSTANT i2 1
        %3:_(s2) = nuw G_ADD %1, %2
        %4:_(s2) = G_CONSTANT i2 -1
        %5:_(s1) = G_ICMP intpred(eq), %1, %4
        %6:_(s2) = G_SELECT %5, %2, %3
        %7:_(s2) = G_SELECT %5, %4, %3
        %8:_(s2) = G_XOR %6, %7            ; unknown",
    );
}

#[test]
fn counted_loops_in_a_row_inside_another() {
    let mut body = String::from(
        "bb.0:
        %zero:_(s32) = G_CONSTANT i32 0
        %one:_(s32) = G_CONSTANT i32 1
        %limit:_(s32) = G_CONSTANT i32 100
        bb.1:
        %outer:_(s32) = G_PHI %zero, %bb.0, %next, %bb.14  ; 0..=100
        %goes_on:_(s1) = G_ICMP intpred(uge), %outer, %limit
        G_BRCOND %goes_on, %bb.15\n",
    );
    for n in 2..14 {
        body += &format!(
            "bb.{n}:
            %i{n}:_(s32) = G_PHI %zero, %bb.{}, %j{n}, %bb.{n}  ; 0..=99
            %j{n}:_(s32) = G_ADD %i{n}, %one
            %c{n}:_(s1) = G_ICMP intpred(ult), %j{n}, %limit
            G_BRCOND %c{n}, %bb.{n}\n",
            n - 1
        );
    }
    check("aarch64", &(body + "bb.14:\n%next:_(s32) = G_ADD %outer, %one\nG_BR %bb.1\nbb.15:"));
}

#[test]
fn long_vectors_are_followed_until_their_allowance_is_spent() {
    let mut body = "%one:_(s8) = G_CONSTANT i8 1\n%0:_(<1024 x s8>) = G_SPLAT_VECTOR %one\n".to_owned();
    for number in 1..=100 {
        let fact = match number {
            80 => "; = 81",
            100 => "; unknown",
            _ => "",
        };
        body += &format!("%{number}:_(<1024 x s8>) = G_ADD %{}, %0 {fact}\n", number - 1);
    }
    check("aarch64", &(body + "%two:_(s8) = G_ADD %one, %one ; = 2"));
}

#[test]
fn the_high_bits_of_a_stack_address_on_amdgpu() {
    let text = "name: f\nstack:\n- { id: 0, size: 4, alignment: 4 }\nbody: |\n  bb.0:\n    %0:_(p5) = G_FRAME_INDEX %stack.0\n";
    let function = Function::new(text.into(), &Context::new(Target::new("amdgcn", "gfx900", "")));
    let address = Values::new(&function, &|| {}).of(function.operands().next().unwrap());
    assert_eq!(address.unwrap().bits(), "000000000000000???????????????00");
}

#[test]
fn poison_that_is_masked_away_leaves_the_other_arm_possible() {
    check(
        "aarch64",
        "%0:_(s32) = COPY $w0
        %1:_(s32) = G_CONSTANT i32 -2147483648
        %2:_(s32) = nuw G_ADD %0, %1
        %3:_(s32) = G_CONSTANT i32 0
        %4:_(s1) = G_ICMP intpred(sge), %0, %3
        %5:_(s32) = G_SEXT %4
        %6:_(s32) = G_AND %2, %5
        %7:_(s1) = G_ICMP intpred(eq), %6, %3  ; = 0 -1",
    );
}

#[test]
fn flags_that_the_legalizer_left_on_promise_nothing() {
    let body = "%0:_(s1) = G_TRUNC %9:_(s32)
        %1:_(s32) = G_CONSTANT i32 0
        %2:_(s32) = G_CONSTANT i32 -1
        %3:_(s32) = nnan G_SELECT %0, %1, %2
        %4:_(s32) = G_SELECT %0, %1, %2
        %5:_(s32) = nuw G_ADD %4, %2";
    let plain = function("aarch64", body);
    let legalized = Function::new(format!("legalized: true\n{}", plain.text).into(), &plain.context);
    let spelled = [plain, legalized].map(|function| {
        let values = Values::new(&function, &|| {});
        let def = |position: usize| function.instruction(position.into()).operand(0).unwrap();
        [3, 5].map(|position| spell(&values.of(def(position)).unwrap(), "="))
    });
    assert_eq!(spelled, [["= 0", "= -1"], ["= 0 -1", "= -2 -1"]]);
}

#[test]
fn a_hint_and_a_mask_by_itself_need_every_bit() {
    let body = "%0:_(s32) = COPY $w0
        %1:_(s32) = G_CONSTANT i32 15
        %2:_(s32) = G_ASSERT_ZEXT %0, 8
        %3:_(s32) = G_AND %1, %1
        RET_ReallyLR implicit %2, implicit %3";
    let function = function("aarch64", body);
    let values = Values::new(&function, &|| {});
    for instruction in function.instructions().take(2) {
        assert_eq!(values.demanded(instruction.operand(0).unwrap()), Some(u32::MAX.into()));
    }
}
