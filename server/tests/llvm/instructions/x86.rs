//! X86. `$r8`, `$r10` and `$r11` are scratch, and memory operands point below the stack through `$rdi`.

use fastrand::Rng;

use super::{Draw, Isa, Word, number};
use crate::tools::X86;

#[test]
fn instructions_compute_what_is_claimed() {
    Isa {
        machine: X86,
        triple: "x86_64",
        features: "+avx2,+bmi,+bmi2,+lzcnt,+movbe,+popcnt",
        pool: &["rax", "rcx", "rdx", "xmm1", "xmm2", "xmm3"],
        others: &["rdi", "eflags"],
        set,
        get,
        ret: "RET64 implicit $rax",
        operand,
        prepare,
        runs,
    }
    .check();
}

fn runs(opcode: &str) -> bool {
    let needs_apx = ["_ND", "_NF", "_EVEX"].iter().any(|suffix| opcode.contains(suffix));
    let is_wide = opcode.starts_with("AVX") || opcode.ends_with("Yrr");
    let is_lowered_earlier =
        opcode.starts_with("CMOV_") || opcode.ends_with("_DB") || opcode.contains("ImmSExt");
    let is_for_32_bit_mode = matches!(opcode, "LEA16r" | "LEA32r" | "JMP_2" | "JCC_2");
    let may_trap = opcode.contains("DIV") && opcode.ends_with('m');
    // qemu 7 inverts the carry of `blsi`.
    let is_emulated_wrongly = opcode.starts_with("BLSI");
    !(is_emulated_wrongly || needs_apx || is_wide || is_lowered_earlier || is_for_32_bit_mode || may_trap)
}

fn set(register: &str, draw: &mut Draw) -> String {
    let arguments = if register == "eflags" { ["rsi"; 2] } else { ["rdi", "rsi"] };
    let mut word = |register: &str| {
        let Word { argument, mask, bits } = draw.word();
        let argument = arguments[argument];
        format!(
            "${register} = MOV64ri {mask}\n${register} = AND64rr ${register}, ${argument}, implicit-def dead $eflags
            $r8 = MOV64ri {bits}\n${register} = XOR64rr ${register}, $r8, implicit-def dead $eflags\n"
        )
    };
    let last = match register {
        "eflags" => "CMP64rr $r10, $r11, implicit-def $eflags".into(),
        "rdi" => "$rdi = MOV64rr $rsp\n$rdi = AND64ri32 $rdi, -16, implicit-def dead $eflags
            MOV64mr $rdi, 1, $noreg, -64, $noreg, $r10\nMOV64mr $rdi, 1, $noreg, -56, $noreg, $r11"
            .into(),
        "rax" | "rcx" | "rdx" => return word(register),
        _ => format!("${register} = MOV64toPQIrr $r10\n${register} = PINSRQrri ${register}, $r11, 1"),
    };
    word("r10") + &word("r11") + &last
}

fn get(register: &str) -> Vec<String> {
    match register {
        "eflags" => {
            let bit = |cond| {
                format!("\n$r8b = SETCCr {cond}, implicit $eflags\n$rax = LEA64r $r8, 2, $rax, 0, $noreg")
            };
            vec![format!(
                "$rax = MOV64ri 0\n$r8 = MOV64ri 0{}",
                (0..16).step_by(2).map(bit).collect::<String>()
            )]
        }
        "rax" | "rcx" | "rdx" => vec![format!("$rax = MOV64rr ${register}")],
        _ => [0, 1].map(|lane| format!("$rax = PEXTRQrri ${register}, {lane}")).into(),
    }
}

fn operand(opcode: &str, name: &str, rng: &mut Rng) -> Option<String> {
    let is_lea = opcode.starts_with("LEA");
    let number = match name {
        "base" | "index" if is_lea && rng.u8(..4) > 0 => return None,
        "base" if !is_lea => return Some("$rdi".into()),
        "base" | "index" | "segment" => return Some("$noreg".into()),
        // A high byte cannot be encoded beside a 64-bit register.
        "a" if opcode.ends_with("X64rr8") => return Some("$cl".into()),
        "b" if opcode.contains("DIV") => return Some(format!("${}", parts(opcode).1)),
        "scale" => 1 << rng.u8(..4),
        "disp" if is_lea => (number(rng) as i32).into(),
        "disp" => -64,
        "cond" => rng.i64(0..16),
        "imm" if opcode == "MOV64ri" => number(rng),
        "imm" if opcode.ends_with("i8") || opcode.contains("8r") || opcode.contains("8m") => {
            (number(rng) as i8).into()
        }
        "imm" if opcode.contains("16") => (number(rng) as i16).into(),
        "imm" => (number(rng) as i32).into(),
        "count" | "n" if opcode.ends_with("ri") || opcode.ends_with("i8") => rng.i64(0..70),
        "lane" | "order" => rng.i64(0..256),
        _ => return None,
    };
    Some(number.to_string())
}

/// Makes the upper half of a dividend small beside the divisor, so that the quotient fits.
fn prepare(opcode: &str, rng: &mut Rng) -> String {
    if !opcode.contains("DIV") {
        return String::new();
    }
    let (width, divisor, high, low) = parts(opcode);
    let step = |operation: &str, register: &str, by: u32| {
        format!("${register} = {operation}{width}ri ${register}, {by}, implicit-def dead $eflags\n")
    };
    let is_signed = opcode.starts_with('I');
    let odd = "$cl = OR8ri $cl, 1, implicit-def dead $eflags\n".to_owned();
    let large = odd + &step("ROR", divisor, 1) + &step("SHR", divisor, 1);
    if rng.bool() {
        let negate = format!("${divisor} = NEG{width}r ${divisor}, implicit-def dead $eflags\n");
        return large
            + if rng.bool() { &negate } else { "" }
            + &step(if is_signed { "SAR" } else { "SHR" }, high, 4);
    }
    let extend = match is_signed {
        true => format!("${high} = MOV{width}rr ${low}\n") + &step("SAR", high, width - 1),
        false => format!("${high} = MOV{width}ri 0"),
    };
    large + &step("SHR", divisor, rng.u32(0..width - 1)) + &extend
}

/// The width of a division, and the registers of its divisor and of the two halves of its dividend.
fn parts(opcode: &str) -> (u32, &'static str, &'static str, &'static str) {
    match opcode.trim_start_matches('I') {
        "DIV8r" => (8, "cl", "ah", "al"),
        "DIV16r" => (16, "cx", "dx", "ax"),
        "DIV32r" => (32, "ecx", "edx", "eax"),
        _ => (64, "rcx", "rdx", "rax"),
    }
}
