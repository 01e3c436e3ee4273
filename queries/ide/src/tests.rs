//! Tests of whole files.

mod cleanup;
mod completion;
mod dump;
mod findings;
mod hover;
mod incremental;
mod inlay;
mod llc;
mod navigation;
mod releases;
mod rename;
mod structure;
mod values;

use crate::{Cancellation, OpenFile, Snapshot};
mod proposals;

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

/// Asks about the place of the `¦` in `marked`. The question also gets the text without the mark.
fn ask<T>(marked: &str, question: impl FnOnce(&Snapshot, &str, u32) -> T) -> T {
    let (offset, text) = (marked.find('¦').unwrap_or(0), marked.replace('¦', ""));
    let file = OpenFile::new(&text, Default::default()).unwrap();
    file.query(&Cancellation::default(), |snapshot| question(snapshot, &text, offset as u32)).unwrap()
}

/// A file with one function, `f`, whose first block starts with `code`.
fn in_body(triple: &str, code: &str) -> String {
    let code: String = code
        .lines()
        .map(|line| format!("{}{line}\n", if line.starts_with("bb.") { "  " } else { "    " }))
        .collect();
    format!("# RUN: llc -mtriple={triple} -o - %s\n---\nname: f\nbody: |\n  bb.0:\n{code}...\n")
}

/// `text` with the cursor where `marked` has it.
fn with_cursor(text: &str, marked: &str) -> String {
    assert!(text.contains(&marked.replace('¦', "")), "{marked}");
    text.replacen(&marked.replace('¦', ""), marked, 1)
}

/// The lines that differ in `new`, trimmed, after a `-` or a `+`.
fn changed_lines(old: &str, new: &str) -> String {
    let only_in = |one: &str, other: &str, sign| -> String {
        let lines = one.lines().filter(|line| other.lines().all(|it| it != *line));
        lines.map(|line| format!("{sign}{}\n", line.trim())).collect()
    };
    match old.lines().count() == new.lines().count() {
        true => only_in(new, old, ""),
        false => only_in(old, new, "- ") + &only_in(new, old, "+ "),
    }
}

/// A little of everything, as `llc -stop-before` might print it.
const SAMPLE: &str = include_str!("tests/sample.mir");
