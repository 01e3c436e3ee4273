use expect_test::{Expect, expect};

use super::{ask, function};
use crate::llc::{CheckUpdate, changed_functions};

fn check(run_line: &str, pass: Option<&str>, expect: Expect) {
    let text = format!("# RUN: {run_line}\n{}", function("f"));
    expect.assert_eq(&match ask(&text, |snapshot, _, _| snapshot.comparison(None, pass)) {
        Ok(it) => format!("{}\n{}\nleft out: {:?}", it.before.join(" "), it.after.join(" "), it.left_out),
        Err(reason) => reason,
    });
}

#[test]
fn a_run_line_gives_the_options_before_and_after_its_pass() {
    check(
        "llc -mtriple riscv64 -mattr=+m -run-pass=machine-cse %s -o %t | FileCheck %s",
        None,
        expect![[r#"
            -mtriple=riscv64 -mattr=+m -simplify-mir -run-pass=none
            -mtriple=riscv64 -mattr=+m -simplify-mir -run-pass=machine-cse
            left out: []"#]],
    );
    check(
        "llc -mtriple=riscv64 -start-after=greedy -filetype=obj < %s",
        None,
        expect![[r#"
        -mtriple=riscv64 -simplify-mir -run-pass=none
        -mtriple=riscv64 -simplify-mir -start-after=greedy -stop-after=stack-frame-layout
        left out: []"#]],
    );
    check(
        "llc -mtriple=riscv64 -passes=machine-cse %s",
        Some("machine-cp"),
        expect![[r#"
        -mtriple=riscv64 -simplify-mir -run-pass=none
        -mtriple=riscv64 -simplify-mir -run-pass=machine-cp
        left out: []"#]],
    );
    check(
        "true",
        Some("machine-cp"),
        expect![[r#"
        -mtriple=riscv64 -simplify-mir -run-pass=none
        -mtriple=riscv64 -simplify-mir -run-pass=machine-cp
        left out: []"#]],
    );
    check("true", None, expect!["no RUN line gives llc this file; choose a pass"]);
}

#[test]
fn options_that_load_code_or_write_files_are_left_out() {
    let options = "-load=a.so --load-pass-plugin b.so -pass-remarks-output=%t -exec-on-ir-change=sh -view-isel-dags \
        -new-option=/x -print-changed=dot-cfg -relocation-model=pic -amdgpu-load-store-vectorizer=0";
    check(
        &format!("llc -mtriple=riscv64 -run-pass=none {options} %s"),
        None,
        expect![[r#"
        -mtriple=riscv64 -relocation-model=pic -amdgpu-load-store-vectorizer=0 -simplify-mir -run-pass=none
        -mtriple=riscv64 -relocation-model=pic -amdgpu-load-store-vectorizer=0 -simplify-mir -run-pass=none
        left out: ["-load=a.so", "-load-pass-plugin=b.so", "-pass-remarks-output=%t", "-exec-on-ir-change=sh", "-view-isel-dags", "-new-option=/x", "-print-changed=dot-cfg"]"#]],
    );
    check(
        "llc -mtriple=riscv64 -run-pass=dot-machine-cfg %s",
        None,
        expect!["this RUN line's pass is not run, since it writes files: -run-pass=dot-machine-cfg"],
    );
}

#[test]
fn only_changed_functions_are_compared() {
    let before = function("same") + &function("changed");
    let after = function("same") + &function("changed").replace("%0, 1", "%0, 2") + &function("outlined");
    let changed = changed_functions(&before, &after);
    assert_eq!(
        changed.iter().map(|it| (&*it.name, it.before.is_empty())).collect::<Vec<_>>(),
        [("changed", false), ("outlined", true)]
    );
}

#[test]
fn the_script_sees_only_harmless_run_lines() {
    let text = "# RUN: touch x\r\n# RUN: llc -passes='a<b>' -mcpu=$(id) %s \\\r\n# RUN: | tee y | FileCheck -check-prefix=A %s\r\n";
    let update = CheckUpdate::new(text).unwrap();
    expect![[r#"
        # RUN: true
        # RUN: llc '-passes=a<b>' -o - %s | FileCheck --check-prefixes=A %s
    "#]]
    .assert_eq(&update.copy);
    assert_eq!(update.restore(&format!("# NOTE\n{}", update.copy)).unwrap(), format!("# NOTE\r\n{text}"));
    let noted = CheckUpdate::new(&format!("# NOTE: UTC_ARGS: --version 5 --llc-binary sh\n{text}"));
    expect!["the file asks the script for `--llc-binary`; run the script yourself if you trust it"]
        .assert_eq(&noted.err().unwrap());
}
