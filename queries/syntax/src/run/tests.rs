use super::{PassRole, check_prefixes, run_lines};

#[test]
fn reads_a_continued_line() {
    let text = "# RUN: not --crash llc --mtriple amdgcn -mcpu='gfx900' -mattr -a \\\r\n\
                # RUN:   -mattr=+b -run-pass=x,y -o - %s 2>&1|FileCheck -check-prefixes A,B %s\r\n";
    let [line] = &run_lines(text)[..] else { panic!("not one line") };
    let llc = line.llc.as_ref().unwrap();
    assert!(line.expects_failure && line.crashes && llc.reads_this_file);
    assert_eq!(
        [&llc.triple, &llc.cpu, &llc.attrs].map(|value| value.as_deref().unwrap()),
        ["amdgcn", "gfx900", "-a,+b"]
    );
    assert_eq!(llc.passes.iter().map(|pass| &*pass.name).collect::<Vec<_>>(), ["x", "y"]);
    assert_eq!(&text[llc.option("mtriple").unwrap().span], "--mtriple amdgcn");
    assert_eq!(line.prefixes.iter().map(|prefix| &*prefix.text).collect::<Vec<_>>(), ["A", "B"]);
}

#[test]
fn knows_whether_llc_gets_this_file() {
    let reads = |line: &str| run_lines(line)[0].llc.as_ref().map(|llc| llc.reads_this_file);
    assert_eq!(reads("; RUN: %llc_dwarf -x mir < %s"), Some(true));
    assert_eq!(reads("# RUN: %if asserts %{ env A=1 llc -verify-machineinstrs %s %}"), Some(true));
    assert_eq!(reads("# RUN: sed 's/a|b/c/' %s | llc -x mir | FileCheck %s"), Some(false));
    assert_eq!(reads("# RUN: llc %t/a.mir -o %s"), Some(false));
    assert_eq!(reads("# RUN: llvm-reduce --test llc %s"), None);
}

#[test]
fn reads_pipelines() {
    let lines =
        run_lines("# RUN: llc -passes='function(machine-function(a<x>,b))' -stop-after=c,2 %s | not grep x");
    let passes: Vec<_> =
        lines[0].llc.iter().flat_map(|llc| &llc.passes).map(|pass| (pass.role, &*pass.name)).collect();
    assert_eq!(passes, [(PassRole::Run, "a"), (PassRole::Run, "b"), (PassRole::StopAfter, "c")]);
    assert!(!lines[0].expects_failure);
}

#[test]
fn finds_check_prefixes() {
    let text = "# GFX9-LABEL: f\n  ;CHECK: a ; b\n; W-64-COUNT-2: c\n; no prefix: d\n";
    let found: Vec<_> = check_prefixes(text).map(|line| (&text[line.prefix], line.has_suffix)).collect();
    assert_eq!(found, [("GFX9", true), ("CHECK", false), ("W-64", true)]);
}
