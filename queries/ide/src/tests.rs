//! Tests of whole files.

mod findings;
mod incremental;

/// A function that adds one, for RISC-V. Its `ADDI` is on its eighth line.
fn function(name: &str) -> String {
    format!(
        "---
name: {name}
tracksRegLiveness: true
body: |
  bb.0:
    liveins: $x10
    %0:gpr = COPY $x10
    %1:gpr = ADDI %0, 1
    $x10 = COPY %1
    PseudoRET implicit $x10
...
"
    )
}

const RUN: &str = "# RUN: llc -mtriple=riscv64 -run-pass=none -o - %s | FileCheck %s\n";
