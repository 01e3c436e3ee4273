//! AArch64. `$x12` and `$x13` are scratch, and `$x15` points below the stack, where `$x14` keeps a copy of it.

use fastrand::Rng;

use super::{Draw, Isa, Word};
use crate::tools::AARCH64;

#[test]
fn instructions_compute_what_is_claimed() {
    Isa {
        machine: AARCH64,
        triple: "aarch64",
        features: "+v8.4a,+fullfp16",
        pool: &["x9", "x10", "x11", "xzr", "q1", "q2", "q3"],
        others: &["x15", "nzcv"],
        set,
        get,
        ret: "RET undef $lr, implicit $x0",
        operand,
        prepare: |_, _| String::new(),
        runs,
    }
    .check();
}

/// qemu 7 has neither the short sequences of Armv8.9 nor its hinted branch.
fn runs(opcode: &str) -> bool {
    let is_short_sequence = ["ABS", "CNT", "CTZ", "SMAX", "SMIN", "UMAX", "UMIN"]
        .iter()
        .any(|name| opcode.strip_prefix(name).is_some_and(|rest| rest.starts_with(['W', 'X'])));
    !is_short_sequence && opcode != "BCcc"
}

fn set(register: &str, draw: &mut Draw) -> String {
    let mut word = |register: &str| {
        let Word { argument, mask, bits } = draw.word();
        format!(
            "$x8 = MOVi64imm {mask}\n${register} = ANDXrr $x{argument}, $x8
            $x8 = MOVi64imm {bits}\n${register} = EORXrr ${register}, $x8\n"
        )
    };
    let last = match register {
        "xzr" => return String::new(),
        "nzcv" => "$xzr = SUBSXrr $x12, $x13, implicit-def $nzcv".into(),
        "x15" => "$x14 = SUBXri $sp, 1024, 0\n$x15 = ORRXrr $xzr, $x14\nSTPXi $x12, $x13, $x15, 0".into(),
        "q1" | "q2" | "q3" => {
            format!("${register} = DUPv2i64gpr $x12\n${register} = INSvi64gpr ${register}, 1, $x13")
        }
        _ => return word(register),
    };
    word("x12") + &word("x13") + &last
}

fn get(register: &str) -> Vec<String> {
    match register {
        "nzcv" => {
            let bit =
                |cond| format!("\n$x0 = ADDXrr $x0, $x0\n$x0 = CSINCXr $x0, $x0, {cond}, implicit $nzcv");
            vec![format!("$x0 = MOVZXi 0, 0{}", (0..14).step_by(2).map(bit).collect::<String>())]
        }
        "x15" => vec!["$x0 = SUBXrr $x15, $x14".into()],
        "q1" | "q2" | "q3" => [0, 1].map(|lane| format!("$x0 = UMOVvi64 ${register}, {lane}")).into(),
        _ => vec![format!("$x0 = ORRXrr $xzr, ${register}")],
    }
}

fn operand(opcode: &str, name: &str, rng: &mut Rng) -> Option<String> {
    let width = if opcode.contains('X') && !opcode.starts_with("EXTRW") { 64 } else { 32 };
    let starts = |prefixes: &[&str]| prefixes.iter().any(|prefix| opcode.starts_with(prefix));
    let is_sum = starts(&["ADD", "SUB"]);
    let number = match name {
        "base" | "next" => return Some("$x15".into()),
        "index" => return Some(if opcode.ends_with('W') { "$wzr" } else { "$xzr" }.into()),
        "label" => return Some("target-flags(aarch64-page) &f0".into()),
        "offset" if opcode.starts_with("ST") || opcode.ends_with("post") => rng.i64(-8..8),
        "offset" => 0,
        "is_signed" | "is_scaled" => rng.i64(0..2),
        "cond" | "nzcv" => rng.i64(0..16),
        "immr" | "imms" | "lsb" => rng.i64(0..width),
        "bit" => rng.i64(width - 32..width),
        "extend" if opcode.ends_with("64") => rng.i64(0..2) << 5 | 3 << 3 | rng.i64(0..=4),
        "extend" => rng.i64(0..2) << 5 | rng.i64(0..3) << 3 | rng.i64(0..=4),
        "lane" if opcode.ends_with("idx0") => 0,
        "lane" | "from" => rng.i64(0..128 / element_size(opcode)),
        "bytes" => rng.i64(0..if opcode == "EXTv8i8" { 8 } else { 16 }),
        "imm" if opcode == "MOVi32imm" => (super::number(rng) as i32).into(),
        "imm" if opcode == "MOVi64imm" => super::number(rng),
        "imm" if starts(&["MOVZ", "MOVN", "MOVK"]) => rng.i64(0..1 << 16),
        "imm" if starts(&["CCM"]) => rng.i64(0..32),
        "imm" if is_sum => super::number(rng) & 0xfff,
        "imm" if opcode.ends_with("ri") => logical_immediate(width, rng),
        "imm" => rng.i64(0..256),
        "shift" if opcode.ends_with("rs") => rng.i64(0..if is_sum { 3 } else { 4 }) << 6 | rng.i64(0..width),
        "shift" if is_sum => 12 * rng.i64(0..2),
        "shift" if starts(&["MOVZ", "MOVN", "MOVK"]) => 16 * rng.i64(0..width / 16),
        "shift" if opcode.ends_with("msl") => 256 + 8 * rng.i64(1..=2),
        "shift" if starts(&["MOVI", "MVNI", "ORR", "BIC"]) => 8 * rng.i64(0..element_size(opcode) / 8),
        "shift" => rng.i64(0..element_size(opcode)) + i64::from(!opcode.contains("SHL")),
        _ => return None,
    };
    Some(number.to_string())
}

fn element_size(opcode: &str) -> i64 {
    [8, 16, 32].into_iter().find(|size| opcode.contains(&format!("i{size}"))).unwrap_or(64)
}

fn logical_immediate(width: i64, rng: &mut Rng) -> i64 {
    let size = width >> rng.u32(0..width.ilog2());
    i64::from(size == 64) << 12 | rng.i64(0..size) << 6 | -2 * size & 63 | rng.i64(0..size - 1)
}
