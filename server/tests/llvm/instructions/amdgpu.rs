//! AMDGPU has no emulator. Instead llc selects instructions for small functions, whose arguments then become constants:
//! what `facts` claims of the result must be what the same function computes on X86.

use std::fmt::Write;

use fastrand::Rng;

use super::{admits, facts, number};
use crate::programs::{INPUTS, Program};
use crate::tools::{X86, llc};

/// Each with the width of an element and of the whole.
const TYPES: [(&str, u32, u32); 4] =
    [("i16", 16, 16), ("i32", 32, 32), ("i64", 64, 64), ("<2 x i16>", 16, 32)];
/// A CPU, its features, and the last pass.
const STAGES: [[&str; 3]; 5] = [
    ["tahiti", "", "postrapseudos"],
    ["gfx900", "", "finalize-isel"],
    ["gfx900", "", "postrapseudos"],
    ["gfx1100", "+real-true16", "postrapseudos"],
    ["gfx1250", "", "postrapseudos"],
];
/// The rest hang on whether any thread is active, or on a half of a register that is left open.
const LEAST_PERCENT_KNOWN: usize = 90;

#[test]
fn selected_code_computes_what_is_claimed() {
    let program = program(&mut Rng::with_seed(1));
    let results = X86.results(&program, &llc(&format!("{} -O0 -filetype=obj", X86.options), &program.text));
    for (turn, [cpu, features, pass]) in STAGES.into_iter().enumerate() {
        for is_uniform in [false, true] {
            let arguments = if is_uniform { "(i64 inreg %a, i64 inreg %b)" } else { "(i64 %a, i64 %b)" };
            let shaders = program
                .text
                .replace("define i64", "define amdgpu_cs i64")
                .replace("(i64 %a, i64 %b)", arguments);
            let options =
                format!("-mtriple=amdgcn -mcpu={cpu} -mattr={features} -stop-after={pass} -simplify-mir");
            let mir = String::from_utf8(llc(&options, &shaders)).unwrap();
            let input = |function: usize| (function + 2 * turn + usize::from(is_uniform)) % INPUTS.len();
            let text = with_arguments(&mir, is_uniform, input);
            let mut known = 0;
            for (function, values) in
                facts(["amdgcn", cpu, features], &Program { text, ..program }).iter().enumerate()
            {
                let (claim, result) =
                    (values.as_array().unwrap().last().unwrap(), results[function][input(function)]);
                assert!(
                    admits(claim, result),
                    "f{function} gives {result:#x}, not {claim}, with {options}\n{shaders}"
                );
                known += usize::from(!claim["bits"].as_str().unwrap().contains('?'));
            }
            assert!(
                100 * known >= LEAST_PERCENT_KNOWN * program.function_count,
                "{known} known with {options}"
            );
        }
    }
}

/// A function for each operation on each type.
fn program(rng: &mut Rng) -> Program {
    let (mut text, mut function_count) = (String::new(), 0);
    for (ty, size, width) in TYPES {
        for operation in operations(ty, size) {
            writeln!(text, "define i64 @f{function_count}(i64 %a, i64 %b) nounwind {{").unwrap();
            let cast = |other: &'static str| if width == 64 { "bitcast" } else { other };
            for (name, argument) in [("x", "a"), ("y", "b"), ("z", "a")] {
                writeln!(
                    text,
                    "%{name}.wide = xor i64 %{argument}, {}\n%{name}.bits = {} i64 %{name}.wide to i{width}
                    %{name} = bitcast i{width} %{name}.bits to {ty}",
                    number(rng),
                    cast("trunc"),
                )
                .unwrap();
            }
            writeln!(
                text,
                "{operation}\n%bits = bitcast {ty} %r to i{width}\n%wide = {} i{width} %bits to i64\nret i64 %wide\n}}",
                cast("zext")
            )
            .unwrap();
            function_count += 1;
        }
    }
    Program { text, function_count }
}

/// Ways to make `%r` from `%x`, `%y` and `%z`.
fn operations(ty: &str, size: u32) -> Vec<String> {
    let constant = |number: u32| {
        if ty.starts_with('<') { format!("splat (i{size} {number})") } else { number.to_string() }
    };
    let binary = |name: &str, a: &str, b: &str| match name.strip_prefix('@') {
        Some(intrinsic) => format!("call {ty} @llvm.{intrinsic}({ty} {a}, {ty} {b})"),
        None => format!("{name} {ty} {a}, {b}"),
    };
    let mut all = Vec::new();
    for name in
        "add sub mul and or xor @umin @umax @smin @smax @uadd.sat @usub.sat @sadd.sat @ssub.sat".split(' ')
    {
        all.push(format!("%r = {}", binary(name, "%x", "%y")));
    }
    for pair in "add/add mul/add xor/add and/or or/or xor/and @umin/@umin @smax/@smax @smax/@smin @umin/@umax"
        .split(' ')
    {
        let (inner, outer) = pair.split_once('/').unwrap();
        all.push(format!("%p = {}\n%r = {}", binary(inner, "%x", "%y"), binary(outer, "%p", "%z")));
    }
    let amount = binary("and", "%y", &constant(size - 1));
    for name in ["shl", "lshr", "ashr"] {
        all.push(format!("%p = {amount}\n%r = {}", binary(name, "%x", "%p")));
        for (outer, operand) in [("add", "%z"), ("or", "%z"), ("and", &constant(255)), ("ashr", &constant(3))]
        {
            all.push(format!(
                "%p = {}\n%r = {}",
                binary(name, "%x", &constant(8)),
                binary(outer, "%p", operand)
            ));
        }
    }
    for name in ["ctpop", "bswap", "bitreverse"] {
        all.push(format!("%r = call {ty} @llvm.{name}({ty} %x)"));
    }
    for name in ["ctlz", "cttz", "abs"] {
        all.push(format!("%r = call {ty} @llvm.{name}({ty} %x, i1 false)"));
    }
    for name in ["fshl", "fshr"] {
        all.push(format!("%r = call {ty} @llvm.{name}({ty} %x, {ty} %z, {ty} %y)"));
    }
    let truth = ty.replace(&format!("i{size}"), "i1");
    for predicate in ["eq", "ne", "ult", "uge", "sgt", "sle"] {
        all.push(format!("%p = icmp {predicate} {ty} %x, %y\n%r = select {truth} %p, {ty} %z, {ty} %y"));
    }
    all.extend(["udiv", "srem"].map(|name| format!("%r = {}", binary(name, "%x", &constant(7)))));
    all
}

/// Sets the arguments of each function, and ends it with a copy of the result.
fn with_arguments(mir: &str, is_uniform: bool, input: impl Fn(usize) -> usize) -> String {
    let (mut text, mut function, mut is_starting) = (String::new(), 0, false);
    for line in mir.lines() {
        if is_starting && !line.contains("liveins:") && !line.contains("successors:") {
            let (a, b) = INPUTS[input(function)];
            for (register, word) in [a, a >> 32, b, b >> 32].map(|word| word as i32).into_iter().enumerate() {
                text += &match is_uniform {
                    true => format!("    $sgpr{register} = S_MOV_B32 {word}\n"),
                    false => format!("    $vgpr{register} = V_MOV_B32_e32 {word}, implicit $exec\n"),
                };
            }
            (function, is_starting) = (function + 1, false);
        }
        is_starting |= line.starts_with("  bb.0");
        if line.contains("SI_RETURN_TO_EPILOG") {
            text += "    $sgpr2_sgpr3 = S_MOV_B64 $sgpr0_sgpr1\n";
        }
        writeln!(text, "{line}").unwrap();
    }
    text
}
