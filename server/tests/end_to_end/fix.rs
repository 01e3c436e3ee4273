//! `mir-lsp fix`.

use std::fs;

use expect_test::expect;

use crate::command::{Project, VALID, misspelt};

#[test]
fn a_diff_changes_nothing() {
    let project = Project::new(&[("a.mir", &misspelt()), ("b.mir", VALID)]);
    let outcome = project.run("fix --pass quick-fixes a.mir b.mir");
    expect![[r#"
        --- a.mir
        +++ a.mir
        @@ -8,5 +8,5 @@
             %0:gpr = COPY $x10
             %1:gpr = ADDI %0, 1
             $x10 = COPY %1
        -    PseudoRETT implicit $x10
        +    PseudoRET implicit $x10
         ...
        Would change 1 of 2 files.
    "#]]
    .assert_eq(&(outcome.stdout + &outcome.stderr));
    assert_eq!(outcome.status, 1);
    assert_eq!(fs::read_to_string(project.path("a.mir")).unwrap(), misspelt());
    assert_eq!(project.run("fix --pass quick-fixes b.mir").status, 0);
}

#[test]
fn only_the_slip_changes() {
    let saved = |text: &str| format!("\u{feff}# café\n{text}# no line break").replace('\n', "\r\n");
    let outcome = Project::new(&[]).run_with_input("fix --pass quick-fixes --stdout -", &saved(&misspelt()));
    assert_eq!((outcome.status, outcome.stdout), (0, saved(VALID)));
}

#[test]
fn an_excluded_file_still_comes_out_whole_on_stdout() {
    let project = Project::new(&[("mir-lsp.toml", "exclude = ['*']"), ("a.mir", VALID)]);
    assert_eq!(project.run("fix --pass quick-fixes --stdout a.mir").stdout, VALID);
}

#[test]
fn an_error_that_the_test_expects_is_not_fixed() {
    let text = misspelt().replace("llc", "not llc");
    assert_eq!(Project::new(&[]).run_with_input("fix --pass quick-fixes --stdout -", &text).stdout, text);
}

#[test]
fn errors_without_a_fix_are_mentioned() {
    let outcome =
        Project::new(&[("a.mir", &VALID.replace("ADDI", "NOTHING"))]).run("fix --pass quick-fixes a.mir");
    assert!(
        outcome.status == 1 && outcome.stderr.starts_with("a.mir: errors are left"),
        "{}",
        outcome.stderr
    );
}

#[cfg(unix)]
#[test]
fn writing_follows_a_link_and_keeps_the_mode() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let project = Project::new(&[("real/a.mir", &misspelt()), ("locked.mir", &misspelt())]);
    fs::set_permissions(project.path("real/a.mir"), PermissionsExt::from_mode(0o750)).unwrap();
    fs::set_permissions(project.path("locked.mir"), PermissionsExt::from_mode(0o444)).unwrap();
    symlink("real/a.mir", project.path("link.mir")).unwrap();

    let outcome = project.run("fix --pass quick-fixes --write locked.mir link.mir");
    assert_eq!(
        outcome.stderr,
        "mir-lsp: locked.mir is left as it was: it is read-only\nChanged 1 of 2 files.\n"
    );
    assert_eq!(outcome.status, 2);
    assert!(project.path("link.mir").is_symlink());
    assert_eq!(fs::read_to_string(project.path("real/a.mir")).unwrap(), VALID);
    assert_eq!(fs::metadata(project.path("real/a.mir")).unwrap().permissions().mode() & 0o777, 0o750);
    assert_eq!(fs::read_dir(project.path("real")).unwrap().count(), 1);
    assert_eq!(fs::read_to_string(project.path("locked.mir")).unwrap(), misspelt());
}

#[test]
fn passes_are_listed_and_a_wrong_one_is_refused() {
    let project = Project::new(&[("a.mir", VALID)]);
    assert!(project.run("fix --list").stdout.lines().any(|line| line.starts_with("quick-fixes ")));
    for command in ["fix", "check"] {
        let outcome = project.run(&format!("{command} --pass quick-fixs a.mir"));
        assert!(
            outcome.status == 2 && outcome.stderr.contains("did you mean `quick-fixes`?"),
            "{}",
            outcome.stderr
        );
    }
}

#[test]
fn a_name_with_a_space_ends_in_a_tab_for_patch() {
    let diff = Project::new(&[("a b.mir", &misspelt())]).run("fix --pass quick-fixes .").stdout;
    assert!(diff.starts_with("--- ./a b.mir\t\n+++ ./a b.mir\t\n"), "{diff}");
}

#[test]
fn each_command_says_what_a_foreign_file_is() {
    let project = Project::new(&[("a.ll", "define void @f() {\n  ret void\n}\n")]);
    for command in ["fix --pass renumber", "facts", "cfg"] {
        let outcome = project.run(&format!("{command} a.ll"));
        assert!(outcome.status == 2 && outcome.stderr.contains("a.ll: this is plain LLVM IR"), "{command}");
    }
}
