//! `mir-lsp check` and `mir-lsp explain`.

use expect_test::{expect, expect_file};
use serde_json::json;

use crate::command::{Project, VALID, misspelt};

#[test]
fn people_get_an_excerpt_and_a_summary() {
    let project = Project::new(&[("a.mir", &misspelt()), ("b.mir", VALID)]);
    let outcome = project.run("check a.mir b.mir");
    expect![[r#"
        error[unknown-opcode]: RISCV has no opcode `PseudoRETT`; did you mean `PseudoRET`?
          --> a.mir:11:5
           |
        11 |     PseudoRETT implicit $x10
           |     ^^^^^^^^^^
           |
           = help: Change to `PseudoRET`

        Checked 2 files: 1 error.
    "#]]
    .assert_eq(&(outcome.stdout + &outcome.stderr));
    assert_eq!(outcome.status, 1);
    assert_eq!(project.run("check b.mir").status, 0);
    let coloured = project.command("check a.mir").env("CLICOLOR_FORCE", "1").output().unwrap();
    assert!(coloured.stdout.contains(&0x1b));
}

#[test]
fn scripts_get_json_and_annotations() {
    let project = Project::new(&[]);
    expect![[r#"
        {"file":"<stdin>","line":11,"column":5,"end_line":11,"end_column":15,"severity":"error","code":"unknown-opcode","message":"RISCV has no opcode `PseudoRETT`; did you mean `PseudoRET`?","function":"add_one","expected":false,"fixes":["Change to `PseudoRET`"]}
    "#]].assert_eq(&project.run_with_input("check --format json -", &misspelt()).stdout);
    expect![[r#"
        ::error file=<stdin>,line=11,endLine=11,col=5,endColumn=15,title=unknown-opcode::RISCV has no opcode `PseudoRETT`; did you mean `PseudoRET`?
    "#]].assert_eq(&project.run_with_input("check --format github -", &misspelt()).stdout);
}

#[test]
fn sarif_has_rules_regions_and_fixes() {
    let project = Project::new(&[("my tests/é.mir", &misspelt())]);
    let log = project.run("check --format sarif .").json().remove(0);
    assert_eq!(log["version"], "2.1.0");
    let (rules, result) = (&log["runs"][0]["tool"]["driver"]["rules"], &log["runs"][0]["results"][0]);
    assert!(rules.as_array().unwrap().iter().any(|rule| rule["id"] == result["ruleId"]));
    let region = json!({"startLine": 11, "startColumn": 5, "endLine": 11, "endColumn": 15});
    let place = json!({"artifactLocation": {"uri": "my%20tests/%C3%A9.mir"}, "region": region});
    assert_eq!(result["locations"][0]["physicalLocation"], place);
    let replacement = json!({"deletedRegion": region, "insertedContent": {"text": "PseudoRET"}});
    assert_eq!(result["fixes"][0]["artifactChanges"][0]["replacements"], json!([replacement]));
}

#[test]
fn folders_are_walked_in_order_without_ignored_files() {
    let wrong = misspelt();
    let files = ["z.mir", "a/b.mir", "build/c.mir", "a/notes.txt", "m.mir"].map(|name| (name, &*wrong));
    let project = Project::new(&files);
    project.write(".gitignore", "build/\n");
    let found = project.run("check --format json . m.mir").column("file");
    assert_eq!(
        found,
        ["./a/b.mir", "./m.mir", "./z.mir"].map(|name| name.replace('/', std::path::MAIN_SEPARATOR_STR))
    );
}

#[test]
fn a_test_that_means_to_fail_does_not_fail_the_run() {
    let project = Project::new(&[("a.mir", &misspelt().replace("llc", "not llc"))]);
    let outcome = project.run("check --deny-warnings a.mir");
    assert_eq!((outcome.status, &*outcome.stdout), (0, ""));
    assert_eq!(outcome.stderr, "Checked 1 file: 1 expected error.\n");
    assert_eq!(project.run("check --format json a.mir").column("expected"), [true]);
}

#[test]
fn a_file_that_cannot_be_read_is_named_and_the_others_are_checked() {
    let project = Project::new(&[("a.mir", &misspelt()), ("empty/notes.txt", "")]);
    project.write("latin.mir", b"---\n# caf\xe9\n");
    std::fs::File::create(project.path("huge.mir")).unwrap().set_len(513 << 20).unwrap();
    let outcome = project.run("check --format json latin.mir missing.mir empty huge.mir a.mir");
    assert_eq!((outcome.status, outcome.column("file")), (2, vec![json!("a.mir")]));
    for cause in [
        "latin.mir: line 2 is not UTF-8",
        "missing.mir: ",
        "empty: no .mir file",
        "huge.mir: the file is larger",
    ] {
        assert!(outcome.stderr.contains(cause), "{}", outcome.stderr);
    }
}

#[cfg(unix)]
#[test]
fn a_link_that_leads_nowhere_is_named() {
    let project = Project::new(&[("a.mir", VALID)]);
    std::os::unix::fs::symlink("moved.mir", project.path("b.mir")).unwrap();
    let outcome = project.run("check .");
    assert!(outcome.status == 2 && outcome.stderr.starts_with("mir-lsp: ./b.mir: "), "{}", outcome.stderr);
}

#[cfg(unix)]
#[test]
fn names_and_text_cannot_forge_output() {
    let text = misspelt().replace("implicit $x10", "implicit $x10 ; \u{1b}[2J\u{9b}2J ##[error]forged");
    let project = Project::new(&[("a,b\n::error::\u{1b}[2J\u{9b}##[error].mir", &text)]);
    for format in ["human", "json", "github", "sarif"] {
        let stdout = project.run(&format!("check --format {format} .")).stdout;
        assert!(stdout.contains("PseudoRETT") && !stdout.contains(['\u{1b}', '\u{9b}']), "{stdout}");
        // The rest of an annotation's own line is its text.
        let mut others = stdout.lines().filter(|line| !line.starts_with("::error file=a%2Cb%0A%3A%3Aerror"));
        assert!(!others.any(|line| line.starts_with("::") || line.contains("##[")), "{stdout}");
    }
    project.write("::error::.mir", VALID.replace("ADDI", "NOTHING"));
    let stderr = project.run("fix --pass quick-fixes ::error::.mir ##[error].mir").stderr;
    assert!(!stderr.starts_with("::") && !stderr.contains("##["), "{stderr}");
}

#[test]
fn a_closed_pipe_ends_a_command_quietly() {
    let dump = include_str!("samples/x86-pipeline.log");
    let project = Project::new(&[("a.mir", &misspelt().repeat(20)), ("b.mir", &misspelt()), ("a.log", dump)]);
    for arguments in [
        "check a.mir",
        "check --format json a.mir",
        "check --format github a.mir",
        "check --format sarif a.mir",
        "fix --pass quick-fixes b.mir",
        "fix --pass quick-fixes --stdout b.mir",
        "fix --list",
        "facts b.mir",
        "facts --format json b.mir",
        "cfg b.mir",
        "dump list a.log",
        "dump diff a.log",
        "dump extract --section 1 a.log",
        "target list",
        "explain --markdown",
        "completions zsh",
        "--help",
    ] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let (cut_off, whole) =
            (project.command(arguments).stdout(writer).output().unwrap(), project.run(arguments));
        assert!(!whole.stdout.is_empty(), "{arguments}: {}", whole.stderr);
        let stderr = String::from_utf8(cut_off.stderr).unwrap();
        assert_eq!((cut_off.status.code(), stderr), (Some(whole.status), whole.stderr), "{arguments}");
    }
}

#[test]
fn the_version_names_the_built_in_releases() {
    let expected = format!("mir-lsp {} (LLVM 19, 20, 21, 22)\n", env!("CARGO_PKG_VERSION"));
    assert_eq!(Project::new(&[]).run("--version").stdout, expected);
}

#[test]
fn explain_knows_each_code() {
    let project = Project::new(&[]);
    assert!(
        project
            .run("explain duplicate-function")
            .stdout
            .starts_with("duplicate-function (error)\n\nTwo functions")
    );
    assert_eq!(project.run("explain no-such-code").status, 2);
}

/// `UPDATE_EXPECT=1 cargo test` writes the page again.
#[test]
fn the_manual_lists_each_code() {
    expect_file!["../../../docs/codes.md"].assert_eq(&Project::new(&[]).run("explain --markdown").stdout);
}
