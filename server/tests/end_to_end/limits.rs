//! Input past the limits in the manual is refused, and large numbers within them cost nothing. The
//! shell caps the memory and the processor time of each command.
#![cfg(target_os = "linux")]

use std::process::Command;

use crate::command::{BINARY, Project};

const DEEP: usize = 100_000;

/// The exit status, and all that was printed.
fn run_capped(project: &Project, arguments: &str) -> (Option<i32>, String) {
    let mut shell = Command::new("sh");
    shell.args(["-c", r#"ulimit -d 262144 && ulimit -t 20 && exec "$@" 2>&1"#, "sh", BINARY]);
    // Each thread's stack counts as data.
    shell.args(arguments.split(' ')).current_dir(project.path("")).env("RAYON_NUM_THREADS", "2");
    let output = shell.output().unwrap();
    (output.status.code(), String::from_utf8(output.stdout).unwrap())
}

fn file(fields: &str, code: &str) -> Project {
    let body: String = code.lines().map(|line| format!("    {line}\n")).collect();
    let text = format!("# RUN: llc -mtriple=aarch64 %s\n---\nname: f\n{fields}\nbody: |\n  bb.0:\n{body}");
    Project::new(&[("a.mir", &text)])
}

#[test]
fn a_file_past_the_limit_is_not_read() {
    let project = Project::new(&[]);
    std::fs::File::create(project.path("a.mir")).unwrap().set_len((512 << 20) + 1).unwrap();
    for command in ["check", "facts", "cfg", "fix --pass renumber", "dump list"] {
        let (status, output) = run_capped(&project, &format!("{command} a.mir"));
        assert!(
            status == Some(2) && output.contains("larger than the limit of 512 MiB"),
            "{command}: {output}"
        );
    }
}

#[test]
fn nesting_widths_and_lengths_past_their_limits_are_errors() {
    let location = "!DILocation(line: 1, scope: !0, inlinedAt: ".repeat(DEEP / 10);
    for (fields, code, cause) in [
        (&*format!("stack: {}", "[".repeat(DEEP)), "", "deeper than 32 levels"),
        (&*format!("stack: {}", "{a: ".repeat(DEEP)), "", "deeper than 32 levels"),
        ("", &*format!("RET_ReallyLR debug-location {location}"), "more than 500 deep"),
        ("", "%0:_(s65536) = G_IMPLICIT_DEF", "65536 is out of range"),
        ("", "%0:_(s32) = G_CONSTANT i8388609 1", "i8388609 is out of range"),
        ("", "%0:_(<65536 x s32>) = G_IMPLICIT_DEF", "65536 is out of range"),
        ("", "%4294967296:_(s32) = G_IMPLICIT_DEF", "is out of range"),
    ] {
        let (status, output) = run_capped(&file(fields, code), "check --format json a.mir");
        assert!(status == Some(1) && output.contains(cause), "{cause}: {output:.500}");
    }
}

#[test]
fn the_largest_numbers_and_types_cost_nothing() {
    let project = file(
        "registers: [{id: 4000000000, class: _}]\nstack: [{id: 4000000000, size: 4000000000}]",
        "bb.4000000000:
         %4000000000:_(s65535) = G_CONSTANT i65535 -7
         %1:_(s65535) = G_MUL %4000000000, %4000000000
         %2:_(<65535 x s65535>) = G_IMPLICIT_DEF
         %3:_(<65535 x s65535>) = G_ADD %2, %2
         %4:_(p0) = G_FRAME_INDEX %stack.4000000000
         G_BR %bb.4000000000",
    );
    for command in ["check", "facts", "cfg", "fix --stdout --pass known-bits,renumber,drop-defaults"] {
        let (status, output) = run_capped(&project, &format!("{command} a.mir"));
        assert_eq!(status, Some(0), "{command}: {output:.500}");
    }
}

#[test]
fn the_report_of_one_long_line_grows_with_its_length() {
    let (status, output) = run_capped(&file("", &"}".repeat(20_000)), "check a.mir");
    assert!(status == Some(1) && output.contains("a.mir:7:20004"), "{output:.500}");
}
