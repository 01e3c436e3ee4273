//! RISC-V, with 32 and with 64 bits. `$x16` is scratch, and `$x12` points below the stack.

use fastrand::Rng;

use super::{Draw, Isa, Word};
use crate::tools::{Machine, RISCV, RISCV32};

#[test]
fn rv32_computes_what_is_claimed() {
    check::<32>(RISCV32, "riscv32");
}

#[test]
fn rv64_computes_what_is_claimed() {
    check::<64>(RISCV, "riscv64");
}

fn check<const XLEN: i64>(machine: Machine, triple: &'static str) {
    Isa {
        machine,
        triple,
        features: "+m,+a,+d,+c",
        pool: &["x13", "x14", "x15", "x0", "f10_d", "f11_d"],
        others: &["x12"],
        set: set::<XLEN>,
        get: get::<XLEN>,
        ret: "PseudoRET implicit $x10",
        operand: operand::<XLEN>,
        prepare: |_, _| String::new(),
        runs: runs::<XLEN>,
    }
    .check();
}

fn runs<const XLEN: i64>(opcode: &str) -> bool {
    let starts = |prefixes: &[&str]| prefixes.iter().any(|prefix| opcode.starts_with(prefix));
    let is_emitted = !starts(&["G_", "Select_", "Pseudo", "C_B", "C_J"])
        || starts(&["PseudoCC", "PseudoMovImm", "PseudoBR"]);
    let is_in_qemu_7 =
        !starts(&["TH_", "CZERO", "FLTQ", "FLEQ", "C_ZEXT", "C_SEXT", "C_NOT", "C_MUL", "C_LB", "C_LH"])
            && !(opcode.ends_with("_AQ") && !starts(&["LR", "AMO"]))
            && !(starts(&["F"]) && (opcode.contains("_H") || opcode.ends_with("INX")));
    let takes_a_word =
        opcode.ends_with('W') && !["LW", "C_LW"].contains(&opcode) && !starts(&["F", "LR", "AMO"]);
    let needs_64 = takes_a_word
        || opcode.ends_with("RV64")
        || ["LD", "C_LD", "LWU", "FMV_X_D", "FMV_D_X"].contains(&opcode);
    is_emitted && is_in_qemu_7 && if XLEN == 32 { !needs_64 } else { !opcode.ends_with("RV32") }
}

fn set<const XLEN: i64>(register: &str, draw: &mut Draw) -> String {
    let mut word = |register: &str| {
        let Word { argument, mask, bits } = draw.word();
        let [mask, bits] = [mask, bits].map(|number| number << (64 - XLEN) >> (64 - XLEN));
        format!(
            "$x16 = PseudoMovImm {mask}\n${register} = AND $x1{argument}, $x16
            $x16 = PseudoMovImm {bits}\n${register} = XOR ${register}, $x16\n"
        )
    };
    match register {
        "x0" => String::new(),
        "x12" => word("x17") + "$x12 = ADDI $x2, -64\nSW $x17, $x12, 0",
        "f10_d" | "f11_d" if XLEN == 32 => word("x17") + &format!("${} = FMV_W_X $x17", single(register)),
        "f10_d" | "f11_d" => word("x17") + &format!("${register} = FMV_D_X $x17"),
        _ => word(register),
    }
}

fn get<const XLEN: i64>(register: &str) -> Vec<String> {
    vec![match register {
        "f10_d" | "f11_d" if XLEN == 32 => format!("$x10 = FMV_X_W ${}", single(register)),
        "f10_d" | "f11_d" => format!("$x10 = FMV_X_D ${register}"),
        _ => format!("$x10 = ADDI ${register}, 0"),
    }]
}

fn single(double: &str) -> String {
    double.replace("_d", "_f")
}

fn operand<const XLEN: i64>(opcode: &str, name: &str, rng: &mut Rng) -> Option<String> {
    let is_shift = ["SLL", "SRL", "SRA"].iter().any(|shift| opcode.contains(shift));
    let number = match name {
        // The sources of an atomic operation have no names.
        "base" | "address" | "" => return Some("$x12".into()),
        "offset" | "rounding" => 0,
        "cc" => rng.i64(0..6),
        "imm" if opcode == "PseudoMovImm" => super::number(rng) << (64 - XLEN) >> (64 - XLEN),
        "imm" if opcode == "C_LUI" => rng.i64(1..32) + rng.i64(0..2) * 0xfffe0,
        "imm" if opcode.ends_with("LUI") => rng.i64(0..1 << 20),
        "imm" if opcode.starts_with("C_") => rng.i64(-32..32),
        "imm" if !is_shift => rng.i64(-2048..2048) >> rng.u32(..12),
        "imm" | "shamt" | "bit" => rng.i64(0..if opcode.ends_with("IW") { 32 } else { XLEN }),
        _ => return None,
    };
    Some(number.to_string())
}
