//! `mir-lsp conformance` on C code that is compiled here, for many back ends and stages.

use std::fs;
use std::path::Path;
use std::process::Command;

use rayon::prelude::*;

use crate::compile::{compile_to_mir, pipe};

/// A triple, clang's other options and whether GlobalISel selects all of the source.
const TARGETS: &[(&str, &str, bool)] = &[
    ("aarch64-linux-gnu", "-g", true),
    ("amdgcn-amd-amdhsa", "-mcpu=gfx900 -nogpulib", true),
    ("armv7a-none-eabihf", "", false),
    ("hexagon", "", false),
    ("mipsel-linux-gnu", "", false),
    ("powerpc64le-linux-gnu", "", false),
    ("riscv64", "-march=rv64gcv", false),
    ("x86_64-linux-gnu", "-g -mavx2", false),
];
const STAGES: [&str; 4] = ["finalize-isel", "machine-scheduler", "prologepilog", "livedebugvalues"];
const GENERIC_STAGES: [&str; 3] = ["irtranslator", "legalizer", "regbankselect"];

#[test]
fn check_agrees_with_llc_on_compiled_code_and_on_slips_in_it() {
    let tree = tempfile::tempdir().unwrap();
    TARGETS.par_iter().for_each(|&(triple, options, has_generic)| {
        let clang =
            format!("clang-22 --target={triple} {options} -O2 -ffreestanding -S -emit-llvm -o - -x c -");
        let module = pipe(&clang, include_str!("sources/ledger.c"));
        let generic = GENERIC_STAGES.iter().filter(|_| has_generic).map(|stage| (stage, "-global-isel"));
        for (stage, selector) in STAGES.iter().map(|stage| (stage, "")).chain(generic) {
            let mir = compile_to_mir(
                &module,
                &format!("-mtriple={triple}"),
                &format!("{selector} -stop-after={stage}"),
            );
            fs::write(tree.path().join(format!("{triple}-{stage}.mir")), mir).unwrap();
        }
    });

    // llc cannot read all of its own output back.
    let report = conformance(tree.path(), &[]);
    let (agreed, total) = share(&report, "valid files with no error");
    assert!(agreed == total && total >= 25, "{report}");

    let report = conformance(tree.path(), &["--slips", "200"]);
    let bars = [
        ("valid files", 100),
        ("parser errors caught", 97),
        ("parser errors on", 97),
        ("verifier errors", 90),
    ];
    for (label, percent) in bars {
        let (agreed, total) = share(&report, label);
        assert!(total >= 10 && 100 * agreed >= percent * total, "{report}");
    }
}

fn conformance(tree: &Path, options: &[&str]) -> String {
    let mut command = Command::new(env!("CARGO_BIN_EXE_mir-lsp"));
    let output = command.args(["conformance", "--llc", "llc-22"]).args(options).arg(tree).output().unwrap();
    assert!(output.stderr.is_empty(), "{}", String::from_utf8_lossy(&output.stderr));
    let report = String::from_utf8(output.stdout).unwrap();
    println!("{report}");
    report
}

fn share(report: &str, label: &str) -> (usize, usize) {
    let row = report.lines().find(|row| row.starts_with(label)).unwrap_or_else(|| panic!("{report}"));
    let mut numbers = row.split_whitespace().filter_map(|word| word.parse().ok());
    (numbers.next().unwrap(), numbers.next().unwrap())
}
