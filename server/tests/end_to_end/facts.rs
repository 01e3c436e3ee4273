//! `mir-lsp facts`.

use expect_test::expect;
use serde_json::json;

use crate::command::Project;

const CONSTANTS: &str = include_str!("../../../docs/examples/constants.mir");

#[test]
fn the_listing_is_the_same_whatever_the_line_ends() {
    let project = Project::new(&[("a.mir", CONSTANTS), ("b.mir", &CONSTANTS.replace('\n', "\r\n"))]);
    let outcome = project.run("facts a.mir");
    expect![[r#"
        two_values:
          bb.0:
            %0:predregs = COPY $p0
            %1:intregs = A2_tfrsi 3
            J2_jumpt %0, %bb.2, implicit-def $pc
          bb.1:
            %2:intregs = A2_tfrsi 12
          bb.2:
            %3:intregs = PHI %1, %bb.0, %2, %bb.1  ; 3 or 12
            %4:intregs = A2_andir %3, 16           ; 0
            %5:predregs = C2_cmpgti %3, 0          ; -1; the condition is always true
            J2_jumpt %5, %bb.4, implicit-def $pc   ; always taken
          bb.3:                                    ; never runs
            $r1 = A2_tfrsi 0
          bb.4:
            $r0 = COPY %4                          ; 0
            PS_jmpret $r31, implicit-def $pc, implicit $r0
    "#]]
    .assert_eq(&outcome.stdout);
    assert_eq!((outcome.status, project.run("facts b.mir").stdout), (0, outcome.stdout));
}

#[test]
fn json_has_an_entry_for_each_definition() {
    let functions = Project::new(&[]).run_with_input("facts --format json -", CONSTANTS).json();
    let expected = json!({
        "name": "%3", "line": 17, "column": 5,
        "lanes": {"all": "0x1", "used": "0x1", "defined": "0x1"},
        "bits": "0000000000000000000000000000????", "sign_bits": 28, "nonzero": true,
        "cell": {"kind": "constants", "values": ["3", "12"]},
        "unsigned": ["3", "12"], "signed": ["3", "12"], "fp_classes": ["psub"],
    });
    assert_eq!((functions.len(), &functions[0]["values"][3]), (1, &expected));
    assert_eq!(functions[0]["values"][6]["cell"], json!({"kind": "top"}));
}

#[test]
fn a_function_that_is_not_there_is_named() {
    let outcome = Project::new(&[("a.mir", CONSTANTS)]).run("facts a.mir --function other");
    assert!(outcome.stderr.contains("a.mir has no machine function named other"), "{}", outcome.stderr);
    assert_eq!(outcome.status, 2);
}

#[test]
fn an_error_that_hides_facts_is_named() {
    let outcome =
        Project::new(&[("a.mir", &CONSTANTS.replace("A2_tfrsi 3", "A2_tfrsi\u{a0}3"))]).run("facts a.mir");
    assert!(
        outcome.stderr.contains("`two_values` has an error, so facts may be missing"),
        "{}",
        outcome.stderr
    );
    assert_eq!(outcome.status, 0);
}
