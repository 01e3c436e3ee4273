//! The generated inputs: what llc makes of random integer code, and three extreme shapes.

use fastrand::Rng;

use crate::compile::compile_to_mir;

const AMDGPU: &str = "-mtriple=amdgcn -mcpu=gfx900";
const SELECTED: &str = "-stop-after=finalize-isel";
const RISCV: &str = "# RUN: llc -mtriple=riscv64 -run-pass=none -o - %s\n";

type Generator = fn() -> String;

pub const ALL: &[(&str, Generator)] = &[
    ("small", || compile_to_mir(&module(3, 30), AMDGPU, SELECTED)),
    ("many", || compile_to_mir(&module(1000, 40), AMDGPU, SELECTED)),
    ("allocated", || compile_to_mir(&module(1000, 40), "-mtriple=x86_64", "-stop-after=prologepilog")),
    ("long", || {
        compile_to_mir(&module(1, 36_500), "-mtriple=aarch64", "-O0 -global-isel -stop-after=irtranslator")
    }),
    ("one-block", || one_block(100_000)),
    ("deep-loops", || deep_loops(20_000)),
    ("tiny-functions", || tiny_functions(50_000)),
];

/// Files of the size of a typical test, for three back ends.
pub fn test_tree() -> impl Iterator<Item = String> {
    let targets = [AMDGPU, "-mtriple=aarch64", "-mtriple=x86_64"];
    (0..300).map(move |n| compile_to_mir(&module(1 + n % 7, 10 + n % 23), targets[n % 3], SELECTED))
}

fn module(functions: usize, steps: usize) -> String {
    let mut random = Rng::with_seed(1);
    (0..functions).map(|number| ir_function(number, steps, &mut random)).collect()
}

/// Step `n` computes `%vn`, sometimes behind a branch or in a loop, and every few are stored.
fn ir_function(number: usize, steps: usize, random: &mut Rng) -> String {
    let mut text = format!("define i32 @f{number}(i32 %v0, i32 %limit, ptr %out) {{\nb0:\n");
    let mut block = 0;
    for n in 1..=steps {
        let last = format!("%v{}", n - 1);
        let other = match random.u8(..3) {
            0 => format!("%v{}", random.usize(n.saturating_sub(8)..n)),
            1 => "%limit".into(),
            _ => random.u32(1..0x1_0000).to_string(),
        };
        let operation = random.choice(["add", "sub", "mul", "and", "or", "xor"]).unwrap();
        let kind = random.u8(..12);
        text += &match kind {
            0 => format!(
                "  %c{n} = icmp ult i32 {last}, %limit\n  br i1 %c{n}, label %then{n}, label %b{n}\n\
                 then{n}:\n  store volatile i32 {last}, ptr %out\n  br label %b{n}\n\
                 b{n}:\n  %v{n} = phi i32 [{last}, %b{block}], [{other}, %then{n}]\n"
            ),
            1 => format!(
                "  br label %loop{n}\nloop{n}:\n  %p{n} = phi i32 [{last}, %b{block}], [%v{n}, %loop{n}]\n  \
                 %v{n} = add i32 %p{n}, 4\n  %c{n} = icmp ult i32 %v{n}, %limit\n  \
                 br i1 %c{n}, label %loop{n}, label %b{n}\nb{n}:\n"
            ),
            2 | 3 => format!("  %v{n} = lshr i32 {last}, {}\n", random.u8(1..8)),
            4 => format!(
                "  %c{n} = icmp slt i32 {last}, {other}\n  %v{n} = select i1 %c{n}, i32 {last}, i32 %limit\n"
            ),
            5 => format!("  store volatile i32 {last}, ptr %out\n  %v{n} = load volatile i32, ptr %out\n"),
            _ => format!("  %v{n} = {operation} i32 {last}, {other}\n"),
        };
        if kind < 2 {
            block = n;
        }
    }
    text + &format!("  ret i32 %v{steps}\n}}\n")
}

/// `code` follows `%0:gpr = COPY $x10`, and `result` is returned.
fn function(name: &str, code: &str, result: usize) -> String {
    format!(
        "---\nname: {name}\ntracksRegLiveness: true\nbody: |\n  bb.0:\n    liveins: $x10\n    %0:gpr = COPY $x10\n\
         {code}    $x10 = COPY %{result}\n    PseudoRET implicit $x10\n...\n"
    )
}

fn one_block(instructions: usize) -> String {
    let opcodes = ["ADDI", "ORI", "SLLI", "XORI", "SRLI"];
    let line =
        |n: usize| format!("    %{n}:gpr = {} %{}, {}\n", opcodes[n % opcodes.len()], n - 1, n % 7 + 1);
    RISCV.to_owned() + &function("f", &(1..=instructions).map(line).collect::<String>(), instructions)
}

/// Nests of loops, each with a header and a latch that counts.
fn deep_loops(blocks: usize) -> String {
    const DEPTH: usize = 50;
    let mut code = String::new();
    for first in (1..=blocks).step_by(2 * DEPTH) {
        let latch_of = |header: usize| 2 * (first + DEPTH) - 1 - header;
        for n in first..first + DEPTH {
            code +=
                &format!("  bb.{n}:\n    %{n}:gpr = PHI %{0}, %bb.{0}, %{1}, %bb.{1}\n", n - 1, latch_of(n));
        }
        for n in first + DEPTH..first + 2 * DEPTH {
            code += &format!(
                "  bb.{n}:\n    %{n}:gpr = ADDI %{}, 4\n    BLTU %{n}, %0, %bb.{}\n",
                n - 1,
                latch_of(n)
            );
        }
    }
    RISCV.to_owned() + &function("f", &format!("{code}  bb.{}:\n", blocks + 1), blocks)
}

fn tiny_functions(count: usize) -> String {
    let functions = (0..count).map(|number| function(&format!("f{number}"), "    %1:gpr = ANDI %0, 15\n", 1));
    RISCV.to_owned() + &functions.collect::<String>()
}
