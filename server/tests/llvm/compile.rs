//! Runs LLVM's programs. A missing one fails the test.

use std::io::Write;
use std::process::{Command, Output, Stdio};

/// The output of `command`, whose words are separated by spaces, for `input`. It has to succeed.
pub fn pipe(command: &str, input: &str) -> String {
    String::from_utf8(succeed(command, input).stdout).unwrap()
}

/// As [`pipe`], for standard error, where LLVM prints its dumps.
pub fn messages(command: &str, input: &str) -> String {
    String::from_utf8(succeed(command, input).stderr).unwrap()
}

fn succeed(command: &str, input: &str) -> Output {
    let output = run(command, input);
    assert!(output.status.success(), "`{command}`: {}", String::from_utf8_lossy(&output.stderr));
    output
}

/// As [`pipe`], but it may fail.
pub fn run(command: &str, input: &str) -> Output {
    let mut words = command.split_whitespace();
    let mut program = Command::new(words.next().unwrap());
    program.args(words).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    program.env("LLVM_DISABLE_SYMBOLIZATION", "1");
    let mut child = program.spawn().unwrap_or_else(|error| panic!("cannot run `{command}`: {error}"));
    let mut stdin = child.stdin.take().unwrap();
    std::thread::scope(|scope| {
        scope.spawn(move || stdin.write_all(input.as_bytes()));
        child.wait_with_output().unwrap()
    })
}

/// A test, with its RUN line, of what llc has made of the IR `module` when `stop` ends the pipeline.
pub fn compile_to_mir(module: &str, target: &str, stop: &str) -> String {
    let mir = pipe(&format!("llc-22 {target} {stop} -simplify-mir -o -"), module);
    format!("# RUN: llc {target} -run-pass=none -o - %s\n{mir}")
}
