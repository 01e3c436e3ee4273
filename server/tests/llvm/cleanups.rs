//! On what llc prints: the clean-ups leave a file that llc reads as the same, or for `strip-ir`, loads.

use std::collections::HashMap;

use mir_ide::{Settings, fix};

use crate::programs::{Program, Style};
use crate::tools::llc;

const TARGETS: [&str; 5] = [
    "-mtriple=aarch64-linux -global-isel -O0",
    "-mtriple=amdgcn-amd-amdhsa -mcpu=gfx900",
    "-mtriple=hexagon",
    "-mtriple=riscv64-linux -mattr=+m",
    "-mtriple=x86_64-linux",
];

#[test]
fn llc_reads_a_cleaned_reproducer_as_before() {
    let program = Program::new(1, 4, Style::Scalar);
    for target in TARGETS {
        let print =
            |options: &str, text: &str| String::from_utf8(llc(&format!("{target} {options}"), text)).unwrap();
        let read = |text: &str| print("-x mir -run-pass=none", text);
        let mir =
            format!("# RUN: llc {target} %s\n{}", print("-stop-before=phi-node-elimination", &program.text));
        let clean = |pass| {
            let fixed = fix::apply(pass, &mir, &Settings::default()).unwrap();
            assert!(fixed.left.is_empty() && fixed.text != mir, "{pass} {target}: {:?}", fixed.left);
            read(&fixed.text)
        };
        let before = read(&mir);
        for pass in ["renumber", "drop-defaults"] {
            assert_eq!(up_to_numbering(&clean(pass)), up_to_numbering(&before), "{pass} {target}");
        }
        let layout =
            |text: &str| text.lines().find(|line| line.contains("target datalayout")).map(String::from);
        assert_eq!(layout(&clean("strip-ir")).unwrap(), layout(&before).unwrap());
    }
}

/// The lines of the functions, with registers counted as they appear. The body repeats `registers:`.
fn up_to_numbering(printed: &str) -> Vec<String> {
    let functions = printed.split("\nname:").skip(1).flat_map(|function| {
        let mut numbers = HashMap::new();
        let lines = function.lines().skip_while(|line| !line.starts_with("registers:")).skip(1);
        let head = function.lines().take_while(|line| !line.starts_with("registers:"));
        head.chain(lines.skip_while(|line| line.starts_with(' '))).map(move |line| {
            let pieces = line.split('%').enumerate().map(|(position, piece)| {
                let rest = piece.trim_start_matches(|letter: char| letter.is_ascii_digit());
                let (digits, next) = (&piece[..piece.len() - rest.len()], numbers.len());
                if position == 0 || digits.is_empty() {
                    return piece.to_owned();
                }
                format!("{}{rest}", numbers.entry(digits).or_insert(next))
            });
            pieces.collect::<Vec<_>>().join("%")
        })
    });
    functions.collect()
}
