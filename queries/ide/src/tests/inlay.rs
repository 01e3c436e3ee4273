use expect_test::{Expect, expect};
use mir_syntax::{Span, TextEdit, apply_edits};

use super::in_body;
use crate::{Cancellation, InlayKind, InlaySettings, OpenFile, Settings};

/// The body with the hints of one kind in it, and no other kind switched on.
fn check(kind: InlayKind, triple: &str, code: &str, expected: Expect) {
    let inlay_hints = InlaySettings {
        facts: kind == InlayKind::Fact,
        operand_names: kind == InlayKind::OperandName,
        immediates: kind == InlayKind::Immediate,
        rewrites: kind == InlayKind::Rewrite,
    };
    let text = in_body(triple, code);
    let file = OpenFile::new(&text, Settings { inlay_hints, ..Settings::default() }.into()).unwrap();
    let hints = file.query(&Cancellation::default(), |it| it.inlay_hints(Span::new(0, text.len()))).unwrap();
    let edits: Vec<_> =
        hints.iter().map(|it| TextEdit::insert(it.offset, format!("‹{}›", it.label))).collect();
    let shown = apply_edits(&text, &edits);
    let body = shown.lines().skip(5).take(code.lines().count());
    expected.assert_eq(&body.map(|line| format!("{}\n", line.trim())).collect::<String>());
}

const GENERIC: &str = "%0:_(s32) = COPY $w0
%1:_(s32) = G_CONSTANT i32 255
%2:_(s32) = G_AND %0, %1 ; the low byte
%3:_(s1) = G_ICMP intpred(ule), %2, %1
G_BRCOND %3, %bb.2
bb.1:
%4:_(s32) = G_ADD %1, %1
bb.2:
RET_ReallyLR";

#[test]
fn facts_stand_at_the_end_of_the_line_unless_it_says_them() {
    check(
        InlayKind::Fact,
        "aarch64",
        GENERIC,
        expect![[r#"
            %0:_(s32) = COPY $w0
            %1:_(s32) = G_CONSTANT i32 255
            %2:_(s32) = G_AND %0, %1 ; the low byte‹; 0 to 255›
            %3:_(s1) = G_ICMP intpred(ule), %2, %1‹; 1; the condition is always true›
            G_BRCOND %3, %bb.2‹; always taken›
            bb.1:‹; never runs›
            %4:_(s32) = G_ADD %1, %1
            bb.2:
            RET_ReallyLR
        "#]],
    );
}

#[test]
fn facts_outlast_a_half_typed_line() {
    let code = "%0:_(s8) = G_LOAD %\n%1:_(s32) = G_ZEXT %0\n%2:_(s32) = G_AND %1,";
    check(
        InlayKind::Fact,
        "aarch64",
        code,
        expect![[r#"
            %0:_(s8) = G_LOAD %
            %1:_(s32) = G_ZEXT %0‹; 0 to 255›
            %2:_(s32) = G_AND %1,
        "#]],
    );
}

#[test]
fn a_line_has_one_mark_for_its_rewrites() {
    check(
        InlayKind::Rewrite,
        "aarch64",
        GENERIC,
        expect![[r#"
        %0:_(s32) = COPY $w0
        %1:_(s32) = G_CONSTANT i32 255
        %2:_(s32) = G_AND %0, %1 ; the low byte
        %3:_(s1) = G_ICMP intpred(ule), %2, %1‹⇒ make %3 a constant›
        G_BRCOND %3, %bb.2‹⇒ fold the branch›
        bb.1:
        %4:_(s32) = G_ADD %1, %1
        bb.2:
        RET_ReallyLR
    "#]],
    );
    let code = "%0:sreg_32 = S_MOV_B32 0
%1:sgpr_128 = REG_SEQUENCE %0, %subreg.sub0
%2:sreg_32 = IMPLICIT_DEF
S_ENDPGM 0, implicit %1.sub0, implicit %1.sub1, implicit %2";
    check(
        InlayKind::Rewrite,
        "amdgcn",
        code,
        expect![[r#"
            %0:sreg_32 = S_MOV_B32 0
            %1:sgpr_128 = REG_SEQUENCE %0, %subreg.sub0
            %2:sreg_32 = IMPLICIT_DEF
            S_ENDPGM 0, implicit %1.sub0, implicit %1.sub1, implicit %2‹⇒ mark %1.sub1 undef, and 1 more›
        "#]],
    );
}

#[test]
fn only_operands_that_do_not_speak_for_themselves_are_named() {
    check(
        InlayKind::OperandName,
        "aarch64",
        "$w0 = MOVi32imm 1\n$w0 = UBFMWri $w0, 4, 11\n$w0 = ADDWri $w0, 1, 12\n$w0 = ADDWri $w0, 1, 0",
        expect![[r#"
            $w0 = MOVi32imm 1
            $w0 = UBFMWri $w0, ‹immr:›4, ‹imms:›11
            $w0 = ADDWri $w0, 1, ‹shift:›12
            $w0 = ADDWri $w0, 1, 0
        "#]],
    );
    let code = "%0:intregs = A2_addi $r0, 1\n%1:intregs = S2_extractu %0, 8, 4";
    check(
        InlayKind::OperandName,
        "hexagon",
        code,
        expect![[r#"
            %0:intregs = A2_addi $r0, 1
            %1:intregs = S2_extractu %0, ‹count:›8, ‹offset:›4
        "#]],
    );
}

#[test]
fn immediates_of_any_back_end() {
    let code = "%0:gpr64 = SUBREG_TO_REG 0, $w0, 1
%1:gpr32 = MOVi32imm -65536
%2:gpr64 = MOVi64imm -65536
%3:gpr64 = MOVi64imm 65535
INLINEASM &\"\", 1, 10, def $x0, 13 /* imm */, 7";
    check(
        InlayKind::Immediate,
        "aarch64",
        code,
        expect![[r#"
            %0:gpr64 = SUBREG_TO_REG 0, $w0, 1‹= bsub›
            %1:gpr32 = MOVi32imm -65536‹= 0xffff0000›
            %2:gpr64 = MOVi64imm -65536‹= -0x10000›
            %3:gpr64 = MOVi64imm 65535
            INLINEASM &"", 1, 10‹= regdef›, def $x0, 13 /* imm */, 7
        "#]],
    );
}

#[test]
fn aarch64_immediates() {
    let code = "$w0 = ADDWrs $w0, $w1, 130
$w0 = ADDWrs $w0, $w1, 0
$x0 = ADDXrx $x0, $w1, 50
$x0 = LDRXui $sp, 3
STPQi $q0, $q1, $sp, -2
CCMPWi $w0, 5, 6, 1, implicit-def $nzcv, implicit $nzcv
$w0 = CSINCWr $w0, $w1, 11, implicit $nzcv
$w0 = CSINCWr $w0, $w1, 16, implicit $nzcv
Bcc 8, %bb.0, implicit $nzcv";
    check(
        InlayKind::Immediate,
        "aarch64",
        code,
        expect![[r#"
            $w0 = ADDWrs $w0, $w1, 130‹= asr #2›
            $w0 = ADDWrs $w0, $w1, 0
            $x0 = ADDXrx $x0, $w1, 50‹= sxtw #2›
            $x0 = LDRXui $sp, 3‹= 24 bytes›
            STPQi $q0, $q1, $sp, -2‹= -32 bytes›
            CCMPWi $w0, 5, 6‹= nZCv›, 1‹= ne›, implicit-def $nzcv, implicit $nzcv
            $w0 = CSINCWr $w0, $w1, 11‹= lt›, implicit $nzcv
            $w0 = CSINCWr $w0, $w1, 16, implicit $nzcv
            Bcc 8‹= hi›, %bb.0, implicit $nzcv
        "#]],
    );
}

#[test]
fn amdgpu_immediates() {
    let code = "$vgpr0 = V_MOV_B32_e32 1069547520, implicit $exec
$vgpr0 = V_MOV_B32_e32 1069547521, implicit $exec
$vgpr0 = V_ADD_F32_e64 1, $vgpr0, 2, -1082130432, 0, 0, implicit $mode, implicit $exec
S_WAITCNT 3952
S_WAITCNT 49279";
    check(
        InlayKind::Immediate,
        "amdgcn -mcpu=gfx900",
        code,
        expect![[r#"
            $vgpr0 = V_MOV_B32_e32 1069547520‹= 1.5f›, implicit $exec
            $vgpr0 = V_MOV_B32_e32 1069547521‹= 0x3fc00001›, implicit $exec
            $vgpr0 = V_ADD_F32_e64 1‹= neg›, $vgpr0, 2‹= abs›, -1082130432‹= -1.0›, 0, 0, implicit $mode, implicit $exec
            S_WAITCNT 3952‹= vmcnt(0)›
            S_WAITCNT 49279‹= lgkmcnt(0)›
        "#]],
    );
    check(
        InlayKind::Immediate,
        "amdgcn -mcpu=gfx1100",
        "S_WAITCNT 1015",
        expect![[r#"
            S_WAITCNT 1015‹= vmcnt(0)›
        "#]],
    );
    check(
        InlayKind::Immediate,
        "amdgcn",
        "S_WAITCNT 1015",
        expect![[r#"
        S_WAITCNT 1015
    "#]],
    );
}

#[test]
fn arm_riscv_and_x86_immediates() {
    let code = "$r0 = MOVi 1, 14, $noreg, $noreg\n$r0 = MOVi 1, 11, $cpsr, $noreg";
    check(
        InlayKind::Immediate,
        "armv7",
        code,
        expect![[r#"
            $r0 = MOVi 1, 14, $noreg, $noreg
            $r0 = MOVi 1, 11‹= lt›, $cpsr, $noreg
        "#]],
    );
    let code = "$x1 = PseudoVSETVLI $x2, 209, implicit-def $vl, implicit-def $vtype
$v8 = PseudoVADD_VV_M1 undef $v8, $v8, $v9, 4, 5, 1
$f0_f = FADD_S $f0_f, $f1_f, 1
$x1 = Select_GPR_Using_CC_GPR $x1, $x2, 4, $x3, $x4
$x1 = ADDI $x1, 5";
    check(
        InlayKind::Immediate,
        "riscv64 -mattr=+v",
        code,
        expect![[r#"
            $x1 = PseudoVSETVLI $x2, 209‹= e32, m2, ta, ma›, implicit-def $vl, implicit-def $vtype
            $v8 = PseudoVADD_VV_M1 undef $v8, $v8, $v9, 4, 5‹= e32›, 1‹= ta, mu›
            $f0_f = FADD_S $f0_f, $f1_f, 1‹= rtz›
            $x1 = Select_GPR_Using_CC_GPR $x1, $x2, 4‹= ltu›, $x3, $x4
            $x1 = ADDI $x1, 5
        "#]],
    );
    let code = "$al = SETCCr 2, implicit $eflags\n$eax = MOV32ri 2\nJCC_1 %bb.0, 15, implicit $eflags";
    check(
        InlayKind::Immediate,
        "x86_64",
        code,
        expect![[r#"
            $al = SETCCr 2‹= b›, implicit $eflags
            $eax = MOV32ri 2
            JCC_1 %bb.0, 15‹= g›, implicit $eflags
        "#]],
    );
}
