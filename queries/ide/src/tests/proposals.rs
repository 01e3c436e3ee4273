use expect_test::{Expect, expect};
use mir_syntax::{Span, apply_edits};

use crate::{ActionKind, Cancellation, InlayKind, OpenFile, Settings, Snapshot, batch, fix};

const LANES: &str = "%0:vgpr_32 = V_MOV_B32_e32 1, implicit $exec
    %1:vgpr_32 = V_MOV_B32_e32 2, implicit $exec
    %7:vreg_128 = REG_SEQUENCE %0, %subreg.sub0, %1, %subreg.sub3
    S_ENDPGM 0, implicit %7.sub0_sub1";
const EXEC_WRITTEN: &str = "%0:sreg_64 = COPY $exec
    $exec = S_MOV_B64 1
    %1:sreg_64 = COPY %0
  bb.1:";

fn file(pass: &str, bodies: &[&str]) -> String {
    let functions = bodies
        .iter()
        .enumerate()
        .map(|(number, body)| format!("---\nname: f{number}\nbody: |\n  bb.0:\n    {body}\n...\n"));
    format!("# RUN: llc -mtriple=amdgcn -mcpu=gfx900 -run-pass={pass} %s\n{}", functions.collect::<String>())
}

fn ask<T>(text: &str, question: impl FnOnce(&Snapshot) -> T + Send) -> T {
    OpenFile::new(text, Settings::default().into())
        .unwrap()
        .query(&Cancellation::default(), question)
        .unwrap()
}

fn at(text: &str, needle: &str) -> u32 {
    text.find(needle).unwrap() as u32
}

/// The parts of the hover at `needle` that have `word`.
fn check_hover(text: &str, needle: &str, word: &str, expected: Expect) {
    let hover = ask(text, |snapshot| snapshot.hover(at(text, needle))).unwrap().content.render("f");
    let parts: Vec<_> = hover
        .split("\n\n---\n\n")
        .flat_map(|it| it.split("\n\n"))
        .skip_while(|it| !it.contains(word))
        .take(2)
        .filter(|it| !it.starts_with("```mir"))
        .collect();
    expected.assert_eq(&parts.join("\n"));
}

fn findings(text: &str) -> String {
    batch::check(text, &Settings::default())
        .iter()
        .map(|it| format!("{}: {}\n", it.diagnostic.code.name, it.diagnostic.message))
        .collect()
}

#[test]
fn a_hover_shows_lanes_and_the_rewrite() {
    let text = file("none", &[LANES]);
    check_hover(
        &text,
        "%7:",
        "defined",
        expect![[r#"
            ```text
                     sub0  sub1  sub2  sub3
            defined   ●     ·     ·     ●    0xc3
            used      ●     ●     ·     ·    0xf
            ```
            sub1 is read but never written. sub3 is written but never used."#]],
    );
    check_hover(
        &text,
        "%7:",
        "detect-dead-lanes",
        expect![[r#"
        **detect-dead-lanes** would mark `%1` dead: none of its lanes reaches an instruction that uses it.
        ```diff
        - %1:vgpr_32 = V_MOV_B32_e32 2, implicit $exec
        + dead %1:vgpr_32 = V_MOV_B32_e32 2, implicit $exec
        - %7:vreg_128 = REG_SEQUENCE %0, %subreg.sub0, %1, %subreg.sub3
        + %7:vreg_128 = REG_SEQUENCE %0, %subreg.sub0, undef %1, %subreg.sub3
        ```"#]],
    );
}

#[test]
fn out_of_ssa_form_a_hover_shows_written_and_live_lanes() {
    let body =
        "undef %0.sub0:sreg_64 = COPY $sgpr0\n    %0.sub1 = COPY $sgpr1\n    S_ENDPGM 0, implicit %0.sub0";
    check_hover(
        &file("none", &[body]),
        "%0.sub1",
        "written",
        expect![[r#"
        ```text
                    sub0  sub1
        written      ·     ●    0xc
        live after   ●     ·    0x3
        ```
        **si-optimize-exec-masking-pre-ra**: not erased: `S_ENDPGM` has implicit operands on [line 8](f#L8)."#]],
    );
}

#[test]
fn a_refusal_names_the_line_that_is_in_the_way() {
    let text = file("si-optimize-exec-masking-pre-ra", &["S_NOP 0", EXEC_WRITTEN]);
    expect![[r#"
        unsafe-rewrite: si-optimize-exec-masking-pre-ra would miscompile this: it reads `$exec` in place of `%0`, although the mask is written on line 13
    "#]].assert_eq(&findings(&text));
    check_hover(
        &text,
        "COPY $exec",
        "miscompile",
        expect![[r#"
            **si-optimize-exec-masking-pre-ra** would miscompile this: it reads `$exec` in place of `%0`, although the mask is written on [line 13](f#L13)."#]],
    );
}

#[test]
fn only_a_named_pass_has_diagnostics_but_any_that_fits_has_marks() {
    expect![[r#"
        rewrite: detect-dead-lanes would mark `%1` dead: none of its lanes reaches an instruction that uses it
    "#]]
    .assert_eq(&findings(&file("detect-dead-lanes", &[LANES])));
    let text = file("none", &[LANES, LANES]);
    assert_eq!(findings(&text), "");
    let marks = ask(&text, |snapshot| snapshot.inlay_hints(Span::new(0, at(&text, "name: f1") as usize)));
    let marks: Vec<_> = marks
        .iter()
        .filter(|it| it.kind == InlayKind::Rewrite)
        .map(|mark| (&*mark.label, mark.offset))
        .collect();
    assert_eq!(marks, [("⇒ mark %1 dead", at(&text, "\n    %7"))]);
}

#[test]
fn actions_cover_one_rewrite_the_function_and_the_file() {
    let body = format!("%9:sreg_32 = S_MOV_B32 0\n    {LANES}");
    let text = file("none", &[&body, &body]);
    let (actions, whole) = ask(&text, |snapshot| {
        let place = Span::at(at(&text, "REG_SEQUENCE"));
        assert_eq!(snapshot.passes_at(place), ["detect-dead-lanes"]);
        (snapshot.actions(ActionKind::Rewrite, place), snapshot.run_pass("detect-dead-lanes").unwrap())
    });
    let dead = |edits| apply_edits(&text, edits).matches("dead %").count();
    let effects: Vec<_> = actions.iter().map(|action| (&*action.title, dead(&action.edits))).collect();
    assert_eq!(
        effects,
        [("detect-dead-lanes: mark %1 dead", 1), ("detect-dead-lanes: rewrite the function f0", 2)]
    );
    assert_eq!(dead(&whole), 4);
}

#[test]
fn a_function_with_errors_is_left_and_fix_says_so() {
    let text = file("none", &[&LANES.replace("V_MOV_B32_e32 1", "V_MOV_B32_e32 1, 1"), LANES]);
    let fixed = fix::apply("detect-dead-lanes", &text, &Settings::default()).unwrap();
    assert_eq!(fixed.left, ["`f0` has errors, so it is not rewritten; `mir-lsp check` shows them"]);
    assert_eq!(fixed.text.find("dead %").map(|dead| dead > text.find("name: f1").unwrap()), Some(true));
}
