//! Each kind of quick fix, as a code action and through `fix --pass quick-fixes`.

use serde_json::{Value, json};

use crate::client::{Client, apply};
use crate::command::Project;

const RIGHT: &str = "\
# RUN: llc -mtriple=amdgcn -mcpu=gfx900 -run-pass=none -o - %s
---
name: f
tracksRegLiveness: true
body: |
  bb.0:
    successors: %bb.1, %bb.2
    liveins: $vgpr0, $sgpr0, $vgpr1
  ; a comment
    %0:vgpr_32 = COPY $vgpr0 ; another
    %1:vgpr_32 = V_ADD_U32_e32 %0, $vgpr1, implicit $exec
    %2:vreg_64 = REG_SEQUENCE %0, %subreg.sub0, %1, %subreg.sub1
    %3:vgpr_32 = COPY %2.sub1
    %4:vgpr_32 = COPY %1
    $vgpr2 = V_OR_B32_e32 $vgpr1, %4, implicit $exec
    S_CMP_EQ_U32 $sgpr0, 0, implicit-def $scc
    S_CBRANCH_SCC1 %bb.2, implicit $scc
  bb.1:
    liveins: $vgpr2
    S_NOP 0, implicit $vgpr2
  bb.2:
    S_ENDPGM 0, implicit %3, implicit %0
...
";

/// What is right, and the slip. Nothing else can be meant by these.
const CERTAIN: &[(&str, &str)] = &[
    ("V_ADD_U32_e32", "V_ADD_U32_e23"),
    ("COPY $vgpr0", "COPY $vgrp0"),
    ("COPY $vgpr0", "COPY vgpr0"),
    ("vreg_64", "verg_64"),
    ("%2.sub1", "%2.sbu1"),
    ("%subreg.sub0", "%subreg.sbu0"),
    ("tracksRegLiveness", "trackRegLiveness"),
    ("successors", "sucessors"),
    ("liveins: $vgpr2", "livein: $vgpr2"),
    ("implicit $exec", "implict $exec"),
    (", implicit $exec", ""),
    (", implicit-def $scc", ""),
    ("$sgpr0, $vgpr1", "$sgpr0"),
    ("    liveins: $vgpr2\n", ""),
    ("%bb.1, %bb.2", "%bb.1"),
    ("%1:vgpr_32", "%1"),
    ("%4:vgpr_32", "%4"),
    ("%0, $vgpr1", "%0, killed $vgpr1"),
    ("%0, $vgpr1", "killed %0, $vgpr1"),
    ("%0:vgpr_32", "dead %0:vgpr_32"),
    ("; a comment", "# a comment"),
    ("  ; a comment", "# a comment"),
    ("; another", "# another"),
];
/// Only a person can tell that the first fix is right.
const POSSIBLE: &[(&str, &str)] = &[("%3:vgpr_32", "%3"), ("COPY $vgpr0", "COPY %vgpr0")];

fn slipped((right, slip): (&str, &str)) -> String {
    assert!(RIGHT.contains(right), "{right}");
    RIGHT.replacen(right, slip, 1)
}

#[test]
fn each_slip_is_one_error_whose_first_action_mends_it() {
    let mut client = Client::with_file(RIGHT);
    assert_eq!(client.diagnostics(), [Value::Null; 0]);
    for &slip in CERTAIN.iter().chain(POSSIBLE) {
        let text = slipped(slip);
        client.replace((0, 0), (u32::MAX, 0), &text);
        let found = client.diagnostics();
        assert_eq!(found.len(), 1, "{slip:?}: {found:?}");
        let context = json!({"diagnostics": found, "only": ["quickfix"]});
        let params =
            json!({"textDocument": {"uri": client.uri}, "range": found[0]["range"], "context": context});
        let action = client.request("textDocument/codeAction", params)[0].take();
        assert_eq!(action["isPreferred"] == true, CERTAIN.contains(&slip), "{slip:?}: {action}");
        assert_eq!(apply(&text, &action["edit"]), RIGHT, "{slip:?}");
    }
}

#[test]
fn the_command_mends_only_what_is_certain() {
    let (project, slips) = (Project::new(&[]), || CERTAIN.iter().chain(POSSIBLE).copied().enumerate());
    slips().for_each(|(number, slip)| project.write(&format!("{number}.mir"), slipped(slip)));
    assert_eq!(project.run("fix --pass quick-fixes --write .").status, 1);
    for (number, slip) in slips() {
        let wanted = if number < CERTAIN.len() { RIGHT.into() } else { slipped(slip) };
        assert_eq!(
            std::fs::read_to_string(project.path(&format!("{number}.mir"))).unwrap(),
            wanted,
            "{slip:?}"
        );
    }
}

#[test]
fn a_slip_is_mended_however_often_it_recurs() {
    let repeated = |line: &str| RIGHT.replace("  bb.2:\n", &format!("{}  bb.2:\n", line.repeat(500)));
    let wrong = repeated("    S_NOPP\u{a0}0\n");
    let outcome = Project::new(&[]).run_with_input("fix --pass quick-fixes --stdout -", &wrong);
    assert_eq!(outcome.stdout, repeated("    S_NOP 0\n"));
}

#[test]
fn no_fix_marks_one_read_of_a_bundle_undef() {
    let (read, partial) = ("S_NOP 0, implicit %2.sub1", RIGHT.replace(", %1, %subreg.sub1", ""));
    let text = partial.replace(
        "%3:vgpr_32 = COPY %2.sub1",
        &format!("BUNDLE implicit %2.sub1 {{\n      {read}\n    }}\n    {read}\n    %3:vgpr_32 = COPY %0"),
    );
    let outcome = Project::new(&[]).run_with_input("check --format json -", &text);
    assert_eq!(outcome.column("code"), ["unwritten-lanes"; 3]);
    assert_eq!(outcome.column("fixes"), [Value::Null, Value::Null, json!(["Mark the read `undef`"])]);
}
