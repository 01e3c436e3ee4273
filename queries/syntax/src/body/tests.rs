use expect_test::{Expect, expect};

use super::*;

fn read(text: &str) -> (Body, Vec<Diagnostic>) {
    let mut diagnostics = Vec::new();
    (parse(text, Span::new(0, text.len()), &mut diagnostics), diagnostics)
}

fn check_errors(text: &str, expected: Expect) {
    let errors = read(text).1.into_iter().map(|error| format!("[{}] {}\n", &text[error.span], error.message));
    expected.assert_eq(&errors.collect::<String>());
}

const EVERY_FORM: &str = r#"
bb.0.entry (align 16, landing-pad, call-frame-size 8):
  successors: %bb.1(0x40000000), %bb.2.exit
  liveins: $r0, $d1:0x3
  undef %0.lo:pair, dead %carry:_(<vscale x 2 x s1>) = nuw ADD killed $r0(tied-def 0), -1, _ ; why
  CALL target-flags(got, low) @"a b" + 4, &memcpy, csr_all, CustomRegMask($r1,$r2), 1 /* note */, i1 true
  X float 1.5, half 0xH3C00, intpred(eq), shufflemask(0, undef), %subreg.lo, blockaddress(@f, %ir-block.1)
  X !1, !DIExpression(DW_OP_plus_uconst, 4), debug-instr-number 2, debug-location !DILocation(line: 1, scope: !2)
  X %stack.0.x, %const.1 - 8 :: (volatile load store syncscope("a") seq_cst acquire (s32) on `ptr null`, align 4)
  CFI_INSTRUCTION offset $r4, -8
  BUNDLE {
    DELAY .id0_VALU_DEP_1
  }
"#;

#[test]
fn reads_every_form_with_any_line_ending() {
    for ending in ["\n", "\r\n", "\r"] {
        let (body, diagnostics) = read(&EVERY_FORM.replace('\n', ending));
        assert_eq!(diagnostics, []);
        let counts: Vec<_> = body.instructions.iter().map(|instruction| instruction.operands.len()).collect();
        assert_eq!(counts, [5, 6, 6, 2, 2, 1, 0, 1]);
        assert!(body.instructions.last().unwrap().inside_bundle);
    }
}

#[test]
fn no_prefix_panics_or_gives_a_cascade() {
    for end in 0..EVERY_FORM.len() {
        assert!(read(&EVERY_FORM[..end]).1.len() <= 2, "{}", &EVERY_FORM[..end]);
    }
}

#[test]
fn each_broken_line_gives_one_error() {
    check_errors(
        "bb.0.head (cold):
           %0:gpr =
           %1 = ADD %0 %0
           %2 = ADD %0, ...
           # note
           killed %3 = LI 0x10
           NOP implict $sp
           %4:_(s99999) = G_IMPLICIT_DEF
           LOAD :: (load (s32) from %stack.0 + 2, align 4)
           liveins: $r0
           NOP é
           NOP 1 /* open",
        expect![[r#"
            [.head (cold)] llc cannot read the block name `head (cold)`, though it prints it; the name is optional
            [] expected an opcode before the end of the line
            [%0] expected `,`, found `%0`
            [.] expected an operand, found `.`
            [#] a comment in a body starts with `;`, not `#`
            [killed] `killed` is for a use; a definition can be `dead`
            [0x10] llc reads immediates in decimal only
            [implict] `implict` is not a register flag; did you mean `implicit`?
            [99999] 99999 is out of range for a width
            [align 4] offset 2 is not aligned to 4; use `basealign`
            [liveins] `liveins:` belongs before the first instruction of its block
            [é] expected an operand, found `é`
            [/* open] this `/*` has no `*/`, which makes llc hang
        "#]],
    );
}

#[test]
fn a_broken_line_keeps_its_registers() {
    let text = "bb.0:\n  %0:gpr = ADD ), %1, $r2\n  RET";
    let (body, _) = read(text);
    let names: Vec<_> = body.operands.iter().map(|operand| &text[operand.span]).collect();
    assert_eq!(names, ["%0:gpr", "%1", "$r2"]);
    assert_eq!(
        body.instructions.iter().map(|instruction| instruction.broken).collect::<Vec<_>>(),
        [true, false]
    );
}

#[test]
fn implicit_operands_come_last() {
    let text = "bb.0:\n  CALL implicit $sp, csr_all";
    let names: Vec<_> = read(text).0.operands.iter().map(|operand| &text[operand.span]).collect();
    assert_eq!(names, ["csr_all", "implicit $sp"]);
}

#[test]
fn hot_types_stay_small() {
    assert_eq!((size_of::<Operand>(), size_of::<Instruction>()), (48, 64));
}

#[test]
fn shares_give_what_one_piece_gives_wherever_they_are_cut() {
    let block = "bb.1.loop (align 4):
        successors: %bb.1(0x1), %bb.2
        liveins: $r0, $r1:0x3
        %0:_(s32) = samesign G_LOAD %1(p0), debug-location !3 :: (load (s32) from %ir.p, !range !4)
        BL @f + 4, CustomRegMask($r4,$r5), implicit-def $r0, 7
        BUNDLE implicit $r0 {
          NOP
        }
        ; a comment
        %2 = ADD %0 %0
        NOP /* of two
        lines */
        liveins: $r2
        livein: $r2
        ";
    let text = block.repeat(2);
    let (whole, mut faults) = (Span::new(0, text.len()), Vec::new());
    let body = super::parse_in_one(&text, whole, &mut faults);
    let expected = format!("{body:?} {faults:?}");
    let starts: Vec<_> = crate::lines::lines_from(&text, 0).skip(1).map(|line| line.start).collect();
    let pairs = starts.iter().flat_map(|&first| starts.iter().map(move |&second| [first, second]));
    let mut joined = 0;
    for cuts in pairs.filter(|[first, second]| first < second) {
        let mut faults = Vec::new();
        if let Some(body) = super::shares::parse_cut(&text, whole, &cuts, &mut faults) {
            assert_eq!(format!("{body:?} {faults:?}"), expected, "{cuts:?}");
            joined += 1;
        }
    }
    assert!(joined > 100, "{joined}");
}
